#include "kiln.h"

JSValue js_board_revision(JSContext *ctx, JSValue *this_val, int argc, JSValue *argv) {
    return JS_NewInt32(ctx, 3);
}
