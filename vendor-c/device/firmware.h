/* What the files of the portable firmware share. */
#ifndef KN_FIRMWARE_H
#define KN_FIRMWARE_H

#include "../include/kiln_device.h"
#include "../runtime/runtime.h"

#define KN_NAME_BYTES (KILN_PACKAGE_MAX_NAME + 1)
#define KN_REASON_BYTES 160
/* No package can have this name. */
#define KN_SCRATCH_NAME "(repl)"
/* Crashes in a row that end in safe mode, of one app or of the device. */
#define KN_MOST_CRASHES 5
/* Enough for an error, the names of the modules, and the verifier's bitmap of a long function. */
#define KN_SMALL_HEAP 3072
#define KN_MILLISECOND 1000LL

typedef struct {
    /* A KilnStatus. */
    uint8_t status;
    char text[KN_REASON_BYTES];
} KnProblem;

/* The pointers are into the package. */
typedef struct {
    KilnAppOptions options;
    /* Of all but the signature. */
    uint8_t digest[KILN_DIGEST_BYTES];
} KnPackage;

typedef enum {
    KN_SOURCE_DEPLOYED,
    KN_SOURCE_TRIAL,
    KN_SOURCE_RELOAD,
    KN_SOURCE_TEMPORARY,
} KnSource;

/* An upload in RAM. A line's image must outlive its context, and its link data follows it. */
typedef struct KnParcel {
    struct KnParcel *next;
    uint32_t size;
    uint32_t words[];
} KnParcel;

typedef enum {
    KN_LINE_NONE,
    KN_LINE_WAITING,
    KN_LINE_RUNNING,
} KnLineState;

typedef struct {
    /* Newest first. */
    KnParcel *images;
    JSGCRef shared;
    KilnSlot keep_alive;
    /* When an app that is still busy is cut off, or 0. */
    int64_t interrupt_due;
    /* A KnLineState. */
    uint8_t state;
    bool awaits;
} KnRepl;

/* An app that has a heap. The runtime's apps are all residents. */
typedef struct {
    KilnApp app;
    char name[KN_NAME_BYTES];
    KilnAppSlot slot;
    /* What keeps the slot, where no record does. */
    KilnStage *stage;
    char *environment;
    int64_t trial_due;
    KnRepl repl;
    /* The first line of its latest uncaught error. */
    char failure[KN_REASON_BYTES];
    /* A KnSource, and the rights that were signed. */
    uint8_t source, rights;
    /* A run has ended since the last step, in this KilnState. */
    bool ended;
    uint8_t ended_as;
    /* It is stopped for its crashes. */
    bool held;
} KnResident;

typedef struct {
    bool open;
    /* A KilnPurpose. */
    uint8_t purpose;
    uint32_t size, link_size, received;
    uint8_t digest[KILN_DIGEST_BYTES];
    char app[KN_NAME_BYTES];
    /* One of these holds it. */
    KilnStage *stage;
    KnParcel *parcel;
} KnUpload;

/* Whole records lie in `bytes`, from the position `oldest` to the position `end`. */
typedef struct {
    uint8_t *bytes;
    uint32_t oldest, end, sent;
    /* Where the newest record starts. */
    uint32_t newest;
    bool following;
} KnLog;

/* Stuffing adds a byte for each 254 and one more, and a frame lies between two zeros. */
#define KN_STUFFING_BYTES (KILN_FRAME_BYTES / 254 + 2)

typedef struct {
    uint8_t incoming[KILN_FRAME_BYTES];
    uint8_t outgoing[KN_STUFFING_BYTES + KILN_FRAME_BYTES + 1];
    /* The bytes of the frame so far; it is one too many if the frame is too long. */
    uint32_t length;
    /* The bytes left of this run, and whether a zero is owed before the next. */
    uint8_t run;
    bool owes_zero;
} KnFramer;

typedef struct {
    uint32_t id;
    bool open, has_nonce;
    uint8_t nonce[KILN_NONCE_BYTES];
    /* When the host last sent anything, and anything but FOLLOW. */
    int64_t heard, asked;
    /* The last request that changed something, by its checksum, and what was replied. */
    bool has_last;
    uint32_t last_checksum, last_position;
    KnProblem last_outcome;
} KnSession;

typedef struct {
    KilnDevice device;
    KilnRuntime *runtime;
    KilnStore store;
    bool has_key, safe_mode;
    uint8_t key[KILN_KEY_BYTES];
    uint32_t boot_id;
    /* Resets in a row that a crash caused, as they are in flash. */
    uint8_t crashes;
    /* A restart or a sleep has been asked for: when, and what kiln_device_run will give. */
    bool leaving, leaving_now;
    int64_t left, departure;
    /* Why the last function that gave false did so. */
    KnProblem problem;
    KnSession session;
    KnUpload upload;
    KnLog log;
    KnFramer framer;
} KnFirmware;

KN_INLINE KnFirmware *kn_firmware_of(const KilnApp *app) {
    return app->options.opaque;
}

KN_INLINE int64_t kn_uptime(const KnFirmware *firmware) {
    return kiln_now(firmware->runtime);
}

KN_INLINE int64_t kn_sooner(int64_t first, int64_t second) {
    return first < second ? first : second;
}

KN_INLINE void kn_put_little(uint8_t *bytes, uint32_t value, uint32_t size) {
    for (uint32_t i = 0; i < size; i++)
        bytes[i] = (uint8_t)(value >> 8 * i);
}

#define KN_FORMAT(index) __attribute__((format(printf, index, index + 1)))

/* ---- support.c. A function that gives false or NULL has set the problem. ---- */

void kn_append_format(KnMessage *message, const char *format, ...) KN_FORMAT(2);
void kn_append_bytes(KnMessage *message, const void *bytes, size_t size);
bool kn_refuse(KnFirmware *firmware, KilnStatus status, const char *format, ...) KN_FORMAT(3);
bool kn_stored(KnFirmware *firmware, KilnStoreResult result);
/* Takes the first line of what JS_WriteError gives. */
void kn_summarize_error(JSContext *ctx, JSValue error, char summary[KN_REASON_BYTES]);
void *kn_take_memory(KnFirmware *firmware, size_t size);
/* The size leaves out JS_HOST_OVERHEAD. */
void *kn_take_heap(KnFirmware *firmware, size_t size);
/* NULL is ignored. */
void kn_give_back(KnFirmware *firmware, void *memory);
void kn_drop_stage(KnFirmware *firmware, KilnStage *stage);
/* A context with no app, whose memory is given back by kn_give_back. */
JSContext *kn_borrow_context(KnFirmware *firmware, size_t size);
/* Whether enough is left to check another upload. What stays in RAM must leave that. */
bool kn_has_spare_memory(KnFirmware *firmware);
const char *kn_reset_reason(const KnFirmware *firmware);

/* ---- frames.c ---- */

/* Takes one byte from the line. Gives the size of the frame that it completes, without the checksum
 * that follows it, or 0. */
uint32_t kn_unstuff(KnFramer *framer, uint8_t byte);
/* Gives the room for the body. Nothing may be logged until the frame is sent. */
KnMessage kn_begin_frame(KnFirmware *firmware, uint32_t kind, uint32_t id);
void kn_append_word(KnMessage *body, uint32_t word);
bool kn_send_frame(KnFirmware *firmware, const KnMessage *body);

/* ---- records.c ---- */

void kn_log_text(KnFirmware *firmware, KilnRecordKind kind, const char *app, const void *text,
                 size_t size);
void kn_log_event(KnFirmware *firmware, KilnRecordKind kind, const char *app, const char *text);
/* Writes a value as JS_WriteError does. */
void kn_log_error(KilnApp *app, KilnRecordKind kind, JSValue error);
/* Where the next record will start. No text joins the last one after this. */
uint32_t kn_log_position(KnLog *log);
void kn_rewind_log(KnLog *log, uint32_t position);
void kn_flush_log(KnFirmware *firmware);

/* ---- package.c ---- */

bool kn_is_app_name(const char *name);
/* Checks its form, and that it is for the app unless that is NULL. */
bool kn_read_package(KnFirmware *firmware, const uint8_t *bytes, uint32_t size, const char *app,
                     KnPackage *package);
bool kn_check_signature(KnFirmware *firmware, const uint8_t digest[KILN_DIGEST_BYTES],
                        const uint8_t *signature, const char *subject);
/* Reads a slot's package, checks its signature if asked, and links its image. */
bool kn_open_slot(KnFirmware *firmware, const KilnAppSlot *slot, const char *app, bool check,
                  KnPackage *package);

/* ---- residents.c ---- */

void kn_create_runtime(KnFirmware *firmware);
const char *kn_source_name(KnSource source);
KnResident *kn_find_resident(const KnFirmware *firmware, const char *name);
/* The slot is NULL for an app with no image. */
KnResident *kn_start_resident(KnFirmware *firmware, const KnPackage *package,
                              const KilnAppSlot *slot, KnSource source);
/* NULL is ignored. */
void kn_evict(KnResident *resident);
void kn_evict_all(KnFirmware *firmware);
bool kn_erase_app_data(KnFirmware *firmware, const char *name);
/* Acts on what the last step did. Gives when it is next needed. */
int64_t kn_tend_residents(KnFirmware *firmware);

/* ---- deploy.c ---- */

/* Starts the app's active slot, and logs why if it cannot. */
bool kn_start_deployed(KnFirmware *firmware, const char *name);
/* The same, unless in safe mode, when its replacement has failed. It keeps the problem, and gives
 * false. */
bool kn_restore_deployed(KnFirmware *firmware, const char *name);
bool kn_begin_trial(KnFirmware *firmware, const KnPackage *package, const KilnAppSlot *slot);
void kn_confirm(KnResident *resident);
/* Ends the app's trial, if it has one, and evicts it. Gives whether it had. */
bool kn_roll_back(KnFirmware *firmware, const char *name, const char *reason);
/* The device is about to restart or sleep, through no fault of this app's. */
void kn_suspend_trial(KnResident *resident);
void kn_append_rollback_reason(const KnFirmware *firmware, const char *name, KnMessage *message);
void kn_count_crash(KnFirmware *firmware, const char *culprit, const char *cause);
void kn_forget_crashes(KnFirmware *firmware);
void kn_enter_safe_mode(KnFirmware *firmware, const char *reason);
void kn_leave_safe_mode(KnFirmware *firmware);
void kn_boot_apps(KnFirmware *firmware);

/* ---- repl.c ---- */

/* It keeps the parcel if it gives true. */
bool kn_submit_line(KnFirmware *firmware, const char *app, KnParcel *image, bool awaits);
void kn_interrupt_line(KnResident *resident);
/* Gives when it is next needed. */
int64_t kn_tend_line(KnResident *resident);
/* The app's run has ended. */
void kn_end_lines(KnResident *resident);
/* Frees the images, once their context has gone. */
void kn_free_lines(KnResident *resident);

/* ---- commands.c ---- */

bool kn_begin_upload(KnFirmware *firmware, const uint8_t *fields, uint32_t size);
bool kn_take_chunk(KnFirmware *firmware, uint32_t offset, const uint8_t *bytes, uint32_t size);
bool kn_commit_upload(KnFirmware *firmware);
void kn_drop_upload(KnFirmware *firmware);
bool kn_control(KnFirmware *firmware, const uint8_t *fields, uint32_t size);
/* Copies a field of a request, which must fit with a NUL and have none. */
bool kn_copy_field(KnFirmware *firmware, char *text, size_t capacity, const uint8_t *bytes,
                   size_t size);

/* ---- queries.c. Each appends to a reply. ---- */

void kn_describe_device(KnFirmware *firmware, KnMessage *reply);
bool kn_describe_app(KnFirmware *firmware, uint32_t index, KnMessage *reply);
bool kn_list_modules(KnFirmware *firmware, uint32_t first, KnMessage *reply);
bool kn_list_variables(KnFirmware *firmware, const uint8_t *fields, uint32_t size,
                       KnMessage *reply);

/* ---- session.c ---- */

/* Serves what has come. Gives when it is next needed. */
int64_t kn_serve_link(KnFirmware *firmware);

/* ---- firmware.c ---- */

/* Has the device restart, for a negative time, or sleep. */
void kn_leave(KnFirmware *firmware, int64_t sleep_us);

#endif
