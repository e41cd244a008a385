/* The constants that the runtime's natives share with the tables and the library. */
#ifndef KN_RUNTIME_MAGIC_H
#define KN_RUNTIME_MAGIC_H

/* Why an idle app has not finished. */
enum {
    KN_AWAITS_INPUT = 1,
    KN_AWAITS_MESSAGE = 2,
};

enum {
    KN_CONTROL_PAUSE,
    KN_CONTROL_RESUME,
    KN_CONTROL_STOP,
    KN_CONTROL_RESTART,
};

#endif
