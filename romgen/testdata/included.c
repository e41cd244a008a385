#include "kiln.h"

#define COUNTER_CLASS (JS_CLASS_USER + 2)
#define COUNTER_STEP 41

static JSValue give_magic(JSContext *ctx, JSValue *this_val, int argc, JSValue *argv, int magic) {
    return JS_NewInt32(ctx, magic);
}

static JSValue new_counter(JSContext *ctx, JSValue *this_val, int argc, JSValue *argv) {
    return JS_NewObjectClassUser(ctx, COUNTER_CLASS);
}

static double twice(double number) {
    return 2 * number;
}

#include "../generated/rom.c"
