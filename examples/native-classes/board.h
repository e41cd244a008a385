/* What the tables and the natives both need. */
#ifndef BOARD_H
#define BOARD_H

#include "kiln.h"

enum {
    BOARD_CLASS_PIN = JS_CLASS_USER,
    BOARD_CLASS_LED
};

enum {
    BOARD_CFUNCTION_toggler = JS_CFUNCTION_USER
};

enum {
    BOARD_PIN_COUNT = 22
};

extern const JSSTDLibraryDef board_library;

#endif
