/* The natives that tables.c names. The pins are an array in memory. */
#include "board.h"

typedef struct {
    int claimed, level;
} Pin;

static Pin pins[BOARD_PIN_COUNT];

/* Throws, and returns NULL, unless the value is a Pin or a Led. */
static Pin *pin_of(JSContext *ctx, JSValue value) {
    int class_id = JS_GetClassID(ctx, value);
    if (class_id == BOARD_CLASS_PIN || class_id == BOARD_CLASS_LED)
        return JS_GetOpaque(ctx, value);
    JS_ThrowTypeError(ctx, "this is not a Pin");
    return NULL;
}

JSValue board_new_pin(JSContext *ctx, JSValue *this_val, int argc, JSValue *argv, int class_id) {
    if (!(argc & FRAME_CF_CTOR))
        return JS_ThrowTypeError(ctx, "a Pin is made with new");
    int number;
    if (JS_ToInt32(ctx, &number, argv[0]))
        return JS_EXCEPTION;
    if (number < 0 || number >= BOARD_PIN_COUNT || pins[number].claimed)
        return JS_ThrowRangeError(ctx, "pin %d is not free", number);
    JSValue object = JS_NewObjectClassUser(ctx, class_id);
    if (JS_IsException(object))
        return object;
    pins[number] = (Pin){.claimed = 1};
    JS_SetOpaque(ctx, object, &pins[number]);
    return object;
}

void board_free_pin(JSContext *ctx, void *opaque) {
    ((Pin *)opaque)->claimed = 0;
}

JSValue board_pin_number(JSContext *ctx, JSValue *this_val, int argc, JSValue *argv) {
    Pin *pin = pin_of(ctx, *this_val);
    return pin ? JS_NewInt32(ctx, (int32_t)(pin - pins)) : JS_EXCEPTION;
}

JSValue board_pin_get_level(JSContext *ctx, JSValue *this_val, int argc, JSValue *argv) {
    Pin *pin = pin_of(ctx, *this_val);
    return pin ? JS_NewBool(pin->level) : JS_EXCEPTION;
}

JSValue board_led_switch(JSContext *ctx, JSValue *this_val, int argc, JSValue *argv, int level) {
    Pin *pin = pin_of(ctx, *this_val);
    if (!pin)
        return JS_EXCEPTION;
    pin->level = level;
    return JS_UNDEFINED;
}

JSValue board_pin_set_level(JSContext *ctx, JSValue *this_val, int argc, JSValue *argv) {
    return board_led_switch(ctx, this_val, argc, argv, JS_ToBool(ctx, argv[0]));
}

/* Returns a function that holds the pin. */
JSValue board_pin_toggler(JSContext *ctx, JSValue *this_val, int argc, JSValue *argv) {
    if (!pin_of(ctx, *this_val))
        return JS_EXCEPTION;
    return JS_NewCFunctionParams(ctx, BOARD_CFUNCTION_toggler, *this_val);
}

JSValue board_toggle(JSContext *ctx, JSValue *this_val, int argc, JSValue *argv, JSValue params) {
    Pin *pin = JS_GetOpaque(ctx, params);
    pin->level = !pin->level;
    return JS_NewBool(pin->level);
}

/* Collects first, which frees the pins that the program no longer holds. */
JSValue board_claimed(JSContext *ctx, JSValue *this_val, int argc, JSValue *argv) {
    JS_GC(ctx);
    int32_t count = 0;
    for (int i = 0; i < BOARD_PIN_COUNT; i++)
        count += pins[i].claimed;
    return JS_NewInt32(ctx, count);
}
