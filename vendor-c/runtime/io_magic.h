/* What the natives of the peripherals and the simulated board share with the library. */
#ifndef KN_IO_MAGIC_H
#define KN_IO_MAGIC_H

/* The operations of js_io_operate. */
enum {
    KN_IO_READ,
    KN_IO_WRITE,
    KN_IO_SEND,
    KN_IO_RECEIVE,
    KN_IO_DESELECT,
    KN_IO_COUNT,
    KN_IO_TAKE_EVENTS,
    KN_IO_CLOSE,
};

/* The operations of js_board_operate. */
enum {
    KN_BOARD_DRIVE,
    KN_BOARD_LEVEL,
    KN_BOARD_SET_ANALOG,
    KN_BOARD_PWM,
    KN_BOARD_USE_CHIP,
    KN_BOARD_RESET,
    KN_BOARD_FEED,
    KN_BOARD_ATTACH,
    /* The rest take a part. */
    KN_BOARD_DETACH,
    KN_BOARD_TAKE,
    KN_BOARD_ANSWER,
};

#endif
