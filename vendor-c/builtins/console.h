/* Where the console's output goes. */
#ifndef KN_CONSOLE_H
#define KN_CONSOLE_H

enum {
    KN_CONSOLE_OUTPUT,
    KN_CONSOLE_ERRORS,
};

#endif
