/* What bytes.c and library/bytes.ts agree on. */
#ifndef KN_BYTES_H
#define KN_BYTES_H

enum {
    /* The most units or bytes that one call converts, so that a long text can be preempted. */
    KN_UTF8_STEP = 512
};

#endif
