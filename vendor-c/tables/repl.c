/* What device/repl.c needs of the ROM. */
#include "../device/line.h"
#include "../include/kiln_tables.h"

static const JSPropDef js_library_private[] = {
#ifndef KILN_NO_OPTIONAL
    JS_LIBRARY_DEF("lineRunner", 1, runLine),
#else
    JS_PROP_UNDEFINED_DEF("lineRunner", 0),
#endif
    JS_PROP_END,
};
