/* The items of the array through which repl.c and library/repl.ts share a line. */
#ifndef KN_LINE_H
#define KN_LINE_H

enum {
    KN_LINE_MAIN,
    KN_LINE_EXPORTS,
    KN_LINE_AWAITS,
    KN_LINE_TEXT,
    /* Undefined until the line has ended. */
    KN_LINE_THREW,
    KN_LINE_ITEMS,
};

#endif
