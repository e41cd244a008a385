/* Loads and stores the elements of typed arrays. */
#include "typed_element.h"

uint32_t kn_typed_shift(int class_id) {
    static const uint8_t shifts[] = {0, 0, 0, 1, 1, 2, 2, 2, 3, 3, 3, 0};
    return shifts[class_id - JS_CLASS_UINT8C_ARRAY];
}

JSValue kn_typed_load(JSContext *ctx, int class_id, const void *element) {
    if (class_id <= JS_CLASS_INT32_ARRAY)
        return kn_new_int32(ctx, (int32_t)kn_load_integer(class_id, element));
    if (class_id == JS_CLASS_UINT32_ARRAY)
        return JS_NewUint32(ctx, kn_load_integer(class_id, element));
    if (class_id <= JS_CLASS_FLOAT64_ARRAY)
        return kn_new_number(ctx, kn_load_float(class_id, element));
    const KnWord *words = element;
    return kn_bigint_from_bits(ctx, words[0] | (uint64_t)words[1] << 32,
                               class_id == JS_CLASS_BIGINT64_ARRAY);
}

JSValue kn_typed_convert(JSContext *ctx, int class_id, JSValue primitive) {
    if (class_id >= JS_CLASS_BIGINT64_ARRAY)
        return kn_primitive_to_bigint(ctx, primitive);
    if (kn_is_number(ctx, primitive))
        return primitive;
    double number;
    return kn_primitive_to_number(ctx, primitive, &number) < 0 ? JS_EXCEPTION
                                                               : kn_new_number(ctx, number);
}

static uint8_t clamp_to_byte(const JSContext *ctx, JSValue number) {
    if (JS_IsInt(number))
        return kn_int_value(number) < 0 ? 0 : number > kn_int(255) ? 255 : (uint8_t)(number >> 1);
    double value = kn_double_value(ctx, number);
    if (!kn_float_less(0, value))
        return 0;
    /* Adding 2^52 rounds to the even integer, and leaves it in the low bits. */
    return kn_float_less(value, 255) ? (uint8_t)kn_double_bits(kn_float_add(value, 0x1p52)) : 255;
}

void kn_typed_store(const JSContext *ctx, int class_id, void *element, JSValue numeric) {
    if (class_id == JS_CLASS_UINT8C_ARRAY) {
        *(uint8_t *)element = clamp_to_byte(ctx, numeric);
    } else if (class_id <= JS_CLASS_UINT32_ARRAY) {
        kn_store_integer(class_id, element, (uint32_t)kn_number_to_int32(ctx, numeric));
    } else if (class_id <= JS_CLASS_FLOAT64_ARRAY) {
        kn_store_float(class_id, element, kn_number_value(ctx, numeric));
    } else {
        uint64_t bits = kn_bigint_bits(ctx, numeric);
        ((KnWord *)element)[0] = (uint32_t)bits;
        ((KnWord *)element)[1] = (uint32_t)(bits >> 32);
    }
}
