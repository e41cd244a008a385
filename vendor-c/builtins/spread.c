/* Spreading into an array literal or an argument list. */
#include "../engine/native.h"

KN_NATIVE(js_append_spread) {
    JSValue holder = kn_current_value(ctx, argv[1]);
    if (kn_class_of(ctx, argv[0]) != JS_CLASS_ARRAY || !kn_iterates_plainly(ctx, holder))
        return kn_fall_back(ctx, KN_ROM(appendIterated));
    argv[1] = holder;
    uint32_t length = kn_array_length(ctx, argv[0]), count = kn_array_length(ctx, argv[1]);
    if (kn_array_reserve(ctx, argv[0], length + count))
        return JS_EXCEPTION;
    JSValue *target = kn_array_items(ctx, argv[0]) + length;
    const JSValue *source = kn_array_items(ctx, argv[1]);
    for (uint32_t i = 0; i < count; i++)
        target[i] = source[i] == KN_HOLE ? JS_UNDEFINED : source[i];
    KN_CELL(KnArray, argv[0])->length = kn_int((int32_t)(length + count));
    kn_charge(ctx, count / 16);
    return argv[0];
}
