/* The numbers that RegExp's natives, its table and its library share. */
#ifndef KN_REGEXP_FLAGS_H
#define KN_REGEXP_FLAGS_H

/* In the order of the letters "dgimsuy". */
enum {
    KN_REGEXP_HAS_INDICES = 1,
    KN_REGEXP_GLOBAL = 2,
    KN_REGEXP_IGNORE_CASE = 4,
    KN_REGEXP_MULTILINE = 8,
    KN_REGEXP_DOT_ALL = 16,
    KN_REGEXP_UNICODE = 32,
    KN_REGEXP_STICKY = 64,
};

/* An instance's fields. lastIndex is its first property. */
enum {
    KN_REGEXP_SOURCE_FIELD,
    KN_REGEXP_PROGRAM_FIELD,
};

typedef enum {
    KN_REGEXP_TEST,
    KN_REGEXP_EXEC,
    KN_REGEXP_SEARCH,
    /* The arguments for a replacer function. */
    KN_REGEXP_ARGUMENTS,
    KN_REGEXP_MATCH,
    KN_REGEXP_REPLACE,
    KN_REGEXP_SPLIT,
} KnRegExpOperation;

#endif
