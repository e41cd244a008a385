/* The magic numbers of String's natives, and of the global functions on text. */
#ifndef KN_STRING_MAGIC_H
#define KN_STRING_MAGIC_H

enum {
    KN_STRING_START = 1,
    KN_STRING_END = 2,
    KN_STRING_BOTH_ENDS = 3,
    KN_STRING_ANYWHERE = 4,
};

enum {
    KN_STRING_FIRST_MATCH,
    KN_STRING_EVERY_MATCH,
};

enum {
    KN_CASE_LOWER,
    KN_CASE_UPPER,
};

enum {
    KN_URI_WHOLE,
    KN_URI_COMPONENT,
};

#endif
