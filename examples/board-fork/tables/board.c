#include "../include/kiln_tables.h"

static const JSPropDef js_global_object[] = {
    JS_CFUNC_DEF("boardRevision", 0, js_board_revision),
    JS_PROP_END,
};
