/* Converts a native's arguments. An object is left to the library, which then repeats the call. */
#include "frame.h"
#include "operators.h"

static int retry_converted(JSContext *ctx, const JSValue *argument, KnConversion conversion) {
    int32_t position = (int32_t)(argument - kn_frame(ctx, ctx->frame));
    ctx->pending.arguments[0] = kn_int(position << KN_CONVERSION_BITS | (int32_t)conversion);
    ctx->exception = KN_RETRY;
    return -1;
}

static int replace_argument(JSValue *argument, JSValue converted) {
    if (JS_IsException(converted))
        return -1;
    *argument = converted;
    return 0;
}

int kn_number_argument(JSContext *ctx, JSValue *argument, double *number) {
    if (kn_is_object(ctx, *argument))
        return retry_converted(ctx, argument, KN_CONVERT_NUMBER);
    return kn_primitive_to_number(ctx, *argument, number);
}

int kn_integer_argument_slow(JSContext *ctx, JSValue *argument, int32_t *integer) {
    double number = 0;
    if (*argument != JS_UNDEFINED && kn_number_argument(ctx, argument, &number) < 0)
        return -1;
    *integer = kn_saturate_int32(number);
    return 0;
}

int kn_int32_argument(JSContext *ctx, JSValue *argument, int32_t *integer) {
    *integer = kn_int_value(*argument);
    if (JS_IsInt(*argument))
        return 0;
    double number;
    if (kn_number_argument(ctx, argument, &number) < 0)
        return -1;
    *integer = kn_wrap_int32(number);
    return 0;
}

int kn_position_argument(JSContext *ctx, JSValue *argument, uint32_t length, uint32_t absent,
                         uint32_t *position) {
    int32_t relative;
    *position = absent;
    if (*argument == JS_UNDEFINED)
        return 0;
    if (kn_integer_argument(ctx, argument, &relative) < 0)
        return -1;
    if (relative < 0)
        *position = -(uint32_t)relative > length ? 0 : length + (uint32_t)relative;
    else
        *position = (uint32_t)relative > length ? length : (uint32_t)relative;
    return 0;
}

int kn_string_argument_slow(JSContext *ctx, JSValue *argument) {
    if (kn_is_object(ctx, *argument))
        return retry_converted(ctx, argument, KN_CONVERT_STRING);
    return replace_argument(argument, kn_primitive_to_string(ctx, *argument));
}

int kn_key_argument(JSContext *ctx, JSValue *argument) {
    if (kn_is_object(ctx, *argument))
        return retry_converted(ctx, argument, KN_CONVERT_KEY);
    return replace_argument(argument, kn_primitive_to_key(ctx, *argument));
}

int kn_primitive_argument(JSContext *ctx, JSValue *argument) {
    return kn_is_object(ctx, *argument) ? retry_converted(ctx, argument, KN_CONVERT_PRIMITIVE) : 0;
}
