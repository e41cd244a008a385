/* The numbers of the link between a host and a device, for both ends. docs/link.md is the protocol.
 */
#ifndef KILN_LINK_H
#define KILN_LINK_H

enum {
    KILN_LINK_VERSION = 1,
    /* The kind and the id, and the checksum. */
    KILN_FRAME_HEAD = 3,
    KILN_FRAME_TAIL = 4,
    /* The most that a DATA frame carries, and the longest frame before it is stuffed. */
    KILN_CHUNK_BYTES = 1024,
    KILN_FRAME_BYTES = KILN_FRAME_HEAD + 4 + KILN_CHUNK_BYTES + KILN_FRAME_TAIL,
    KILN_NONCE_BYTES = 16,
    KILN_DIGEST_BYTES = 32,
    KILN_SIGNATURE_BYTES = 64,
    /* The part of an image that BEGIN carries. */
    KILN_IMAGE_HEAD_BYTES = 64,
    /* A record's kind, the sizes of its name and its text, and its time. */
    KILN_RECORD_HEAD = 8,
};

/* Times, in milliseconds. */
enum {
    /* A host that has sent nothing for this long is sent no more records. */
    KILN_FOLLOW_LEASE_MS = 2000,
    /* After this long it has gone: its upload and its temporary apps are dropped. */
    KILN_SESSION_LEASE_MS = 10000,
};

typedef enum {
    KILN_FRAME_HELLO = 0x01,
    KILN_FRAME_MODULES = 0x02,
    KILN_FRAME_APP = 0x03,
    KILN_FRAME_VARIABLES = 0x04,
    KILN_FRAME_FOLLOW = 0x05,
    KILN_FRAME_DATA = 0x06,
    KILN_FRAME_COMMIT = 0x07,

    /* These have a nonce and a signature. */
    KILN_FRAME_BEGIN = 0x10,
    KILN_FRAME_CONTROL = 0x11,

    /* A device sends these unasked. */
    KILN_FRAME_BOOTED = 0x70,
    KILN_FRAME_RECORDS = 0x71,

    /* Added to the kind of a request, in its reply. */
    KILN_FRAME_REPLY = 0x80,
} KilnFrameKind;

typedef enum {
    KILN_STATUS_OK,
    KILN_STATUS_MALFORMED,
    KILN_STATUS_NO_KEY,
    KILN_STATUS_STALE_NONCE,
    KILN_STATUS_BAD_SIGNATURE,
    KILN_STATUS_NOT_FOUND,
    KILN_STATUS_NO_UPLOAD,
    KILN_STATUS_NO_SPACE,
    KILN_STATUS_NO_MEMORY,
    KILN_STATUS_BAD_IMAGE,
    KILN_STATUS_FAILED,
} KilnStatus;

typedef enum {
    KILN_UPLOAD_DEPLOY,
    KILN_UPLOAD_RELOAD,
    KILN_UPLOAD_RUN,
    KILN_UPLOAD_LINE,
    KILN_UPLOAD_AWAITED_LINE,
    KILN_UPLOAD_VARIABLE,
} KilnPurpose;

typedef enum {
    KILN_CONTROL_STOP,
    KILN_CONTROL_RESTART,
    KILN_CONTROL_REMOVE,
    KILN_CONTROL_INTERRUPT,
    KILN_CONTROL_RECOVER,
    KILN_CONTROL_RESTART_DEVICE,
} KilnControl;

typedef enum {
    /* Streams: a record has any piece of the text. The first three are those of KilnStream. */
    KILN_RECORD_OUTPUT,
    KILN_RECORD_ERRORS,
    KILN_RECORD_REPORT,
    KILN_RECORD_RESULT,

    /* Events: a record is the whole event. */
    KILN_RECORD_BOOTED = 0x10,
    KILN_RECORD_STARTED,
    KILN_RECORD_FINISHED,
    KILN_RECORD_FAILED,
    KILN_RECORD_STOPPED,
    KILN_RECORD_CONFIRMED,
    KILN_RECORD_ROLLED_BACK,
    KILN_RECORD_SAFE_MODE,
    KILN_RECORD_LEAVING,
    KILN_RECORD_LINE_RETURNED,
    KILN_RECORD_LINE_THREW,
} KilnRecordKind;

/* A package: these fields, at these offsets, then the image, then the signature. */
enum {
    /* "KPKG" */
    KILN_PACKAGE_MAGIC = 0x474b504b,
    KILN_PACKAGE_VERSION = 1,

    KILN_PACKAGE_AT_VERSION = 4,
    KILN_PACKAGE_AT_SIZE = 8,
    KILN_PACKAGE_AT_IMAGE_OFFSET = 12,
    KILN_PACKAGE_AT_HEAP = 16,
    KILN_PACKAGE_AT_MAILBOX = 20,
    KILN_PACKAGE_AT_NAME = 24,
    KILN_PACKAGE_AT_SETTINGS = 56,

    KILN_PACKAGE_MAX_NAME = KILN_PACKAGE_AT_SETTINGS - KILN_PACKAGE_AT_NAME - 1,
    KILN_PACKAGE_IMAGE_ALIGNMENT = 16,
};

#endif
