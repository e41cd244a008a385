/* What http.c and library/http_wire.ts agree on. */
#ifndef KN_HTTP_H
#define KN_HTTP_H

/* The elements of the Int32Array that is a parser. */
enum {
    KN_HTTP_STATE,
    /* The index of the next byte of the input. */
    KN_HTTP_POSITION,
    /* How many more bytes may come that are not a body's data. */
    KN_HTTP_ROOM,
    /* What is left of the current chunk. */
    KN_HTTP_CHUNK,
    KN_HTTP_PARSER_LENGTH
};

/* A head starts at KN_HTTP_HEAD and a chunked body at KN_HTTP_SIZE_START. Both end with fields. */
enum {
    KN_HTTP_HEAD,
    KN_HTTP_FIELD_START,
    KN_HTTP_NAME,
    KN_HTTP_LINE,
    KN_HTTP_LINE_END,
    KN_HTTP_LAST_LINE_END,
    KN_HTTP_SIZE_START,
    KN_HTTP_SIZE,
    KN_HTTP_AFTER_SIZE,
    KN_HTTP_EXTENSION,
    KN_HTTP_SIZE_END,
    KN_HTTP_DATA,
    KN_HTTP_AFTER_DATA,
    KN_HTTP_DATA_END,
    /* The parser stops in these. */
    KN_HTTP_DONE,
    KN_HTTP_MALFORMED,
    KN_HTTP_TOO_LONG
};

enum {
    /* The most bytes between two chunks' data, or after the last. */
    KN_HTTP_MAX_FRAMING = 4096
};

#endif
