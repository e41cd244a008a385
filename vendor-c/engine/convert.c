/* Converts and compares primitives. */
#include "float.h"
#include "native.h"

#define DOUBLE_BIAS 1023

static JSValue box_double(JSContext *ctx, uint32_t low, uint32_t high) {
    JSValue boxed = kn_allocate(ctx, sizeof(KnDouble));
    if (KN_LIKELY(!JS_IsException(boxed)))
        *(KnDouble *)kn_heap_pointer(ctx, boxed - 1) = (KnDouble){KN_DOUBLE, low, high};
    return boxed;
}

/* This and the next two work on bits, since most targets have no hardware for doubles. */
JSValue kn_new_number(JSContext *ctx, double number) {
    uint64_t bits = kn_double_bits(number);
    uint32_t low = (uint32_t)bits, high = (uint32_t)(bits >> 32);
    if (KN_LIKELY(kn_surely_needs_box(number)))
        return box_double(ctx, low, high);
    if ((low | high) == 0)
        return kn_int(0);
    uint32_t exponent = (high >> 20 & 0x7ff) - DOUBLE_BIAS;
    uint32_t digits = 0x80000000u | high << 11 | low >> 21;
    if (exponent > 30 || digits << exponent << 1 != 0)
        return box_double(ctx, low, high);
    int32_t integer = (int32_t)(digits >> (31 - exponent));
    if (high >> 31)
        integer = -integer;
    return kn_fits_int(integer) ? kn_int(integer) : box_double(ctx, low, high);
}

/* `size` is at least 2^30. */
static JSValue box_large_integer(JSContext *ctx, uint32_t size, uint32_t sign) {
    uint32_t top_bit = size >> 31, fraction = size << (2 - top_bit);
    return box_double(ctx, fraction << 20,
                      sign | (DOUBLE_BIAS + 30 + top_bit) << 20 | fraction >> 12);
}

int32_t kn_wrap_int32(double number) {
    uint64_t bits = kn_double_bits(number);
    uint32_t low = (uint32_t)bits, high = (uint32_t)(bits >> 32), size;
    uint32_t exponent = (high >> 20 & 0x7ff) - DOUBLE_BIAS;
    if (exponent <= 31)
        size = (0x80000000u | high << 11 | low >> 21) >> (31 - exponent);
    else if (exponent < 52)
        size = high << (exponent - 20) | low >> (52 - exponent);
    else
        size = exponent < 84 ? low << (exponent - 52) : 0;
    return (int32_t)(high >> 31 ? -size : size);
}

int32_t kn_saturate_int32(double number) {
    uint32_t high = (uint32_t)(kn_double_bits(number) >> 32);
    if ((high >> 20 & 0x7ff) < DOUBLE_BIAS + 31)
        return kn_wrap_int32(number);
    return kn_float_is_nan(number) ? 0 : high >> 31 ? INT32_MIN : INT32_MAX;
}

JSValue JS_NewFloat64(JSContext *ctx, double d) {
    return kn_new_number(ctx, d);
}

JSValue JS_NewInt32(JSContext *ctx, int32_t val) {
    if (kn_fits_int(val))
        return kn_int(val);
    return box_large_integer(ctx, val < 0 ? -(uint32_t)val : (uint32_t)val,
                             (uint32_t)val & 0x80000000u);
}

JSValue JS_NewUint32(JSContext *ctx, uint32_t val) {
    return val <= KN_INT_MAX ? kn_int((int32_t)val) : box_large_integer(ctx, val, 0);
}

JSValue JS_NewInt64(JSContext *ctx, int64_t val) {
    return val == (int32_t)val ? JS_NewInt32(ctx, (int32_t)val)
                               : kn_new_number(ctx, kn_float_from_long(val));
}

static bool is_nan_bits(const KnDouble *number) {
    return (number->high << 1 | (number->low != 0)) > 0xffe00000u;
}

static bool is_zero_bits(const KnDouble *number) {
    return (number->high << 1 | number->low) == 0;
}

bool kn_truthy(const JSContext *ctx, JSValue value) {
    if (!JS_IsPtr(value))
        return JS_IsInt(value) ? value != 0 : value == JS_TRUE;
    uint32_t header = kn_header(ctx, value);
    if (header & 1)
        return true;
    if (header & KN_STRING)
        return header >> 8 != 0;
    if (header == KN_DOUBLE)
        return !is_nan_bits(KN_CELL(KnDouble, value)) && !is_zero_bits(KN_CELL(KnDouble, value));
    return (uint8_t)header != KN_BIGINT || kn_bigint_compare(ctx, value, kn_int(0)) != 0;
}

int kn_primitive_to_number(JSContext *ctx, JSValue primitive, double *number) {
    if (JS_IsInt(primitive)) {
        *number = kn_float_from_int(kn_int_value(primitive));
    } else if (!JS_IsPtr(primitive)) {
        bool numeric = JS_IsBool(primitive) || primitive == JS_NULL;
        *number = !numeric ? __builtin_nan("") : primitive == JS_TRUE ? 1.0 : 0.0;
    } else if (kn_is_double(ctx, primitive)) {
        *number = kn_double_value(ctx, primitive);
    } else if (kn_is_string(ctx, primitive)) {
        KnText text = kn_text(ctx, primitive);
        kn_charge(ctx, 4 + text.length / 2);
        *number = kn_text_to_number(&text);
    } else {
        kn_throw_about(ctx, JS_CLASS_TYPE_ERROR, "cannot convert % to a number", primitive);
        return -1;
    }
    return 0;
}

uint32_t kn_format_number(const JSContext *ctx, char buffer[KN_NUMBER_CHARS], JSValue number) {
    return JS_IsInt(number) ? kn_format_int(buffer, kn_int_value(number))
                            : kn_format_double(buffer, kn_double_value(ctx, number));
}

JSValue kn_primitive_to_string(JSContext *ctx, JSValue primitive) {
    if (kn_is_string(ctx, primitive))
        return primitive;
    if (kn_is_number(ctx, primitive)) {
        char digits[KN_NUMBER_CHARS];
        return kn_new_latin1(ctx, digits, kn_format_number(ctx, digits, primitive));
    }
    if (JS_IsBool(primitive))
        return primitive == JS_TRUE ? KN_ATOM(true) : KN_ATOM(false);
    if (!JS_IsPtr(primitive))
        return primitive == JS_NULL ? KN_ATOM(null) : KN_ATOM(undefined);
    if (kn_is_bigint(ctx, primitive))
        return kn_bigint_to_string(ctx, primitive, 10);
    return kn_throw_about(ctx, JS_CLASS_TYPE_ERROR, "cannot convert % to a string", primitive);
}

KnKey kn_primitive_to_key(JSContext *ctx, JSValue primitive) {
    if (kn_is_string(ctx, primitive))
        return kn_intern(ctx, primitive);
    if ((JS_IsInt(primitive) && kn_int_value(primitive) >= 0) || kn_is_symbol(ctx, primitive))
        return primitive;
    JSValue string = kn_primitive_to_string(ctx, primitive);
    return JS_IsException(string) ? string : kn_intern(ctx, string);
}

int kn_wrapper_class(const JSContext *ctx, JSValue primitive) {
    if (kn_is_string(ctx, primitive))
        return JS_CLASS_STRING;
    if (kn_is_number(ctx, primitive))
        return JS_CLASS_NUMBER;
    if (kn_is_symbol(ctx, primitive))
        return JS_CLASS_SYMBOL;
    if (kn_is_bigint(ctx, primitive))
        return JS_CLASS_BIGINT;
    return JS_IsBool(primitive) ? JS_CLASS_BOOLEAN : JS_CLASS_OBJECT;
}

JSValue kn_to_object(JSContext *ctx, JSValue value) {
    if (kn_is_object(ctx, value))
        return value;
    int class_id = kn_wrapper_class(ctx, value);
    if (class_id == JS_CLASS_OBJECT)
        return kn_throw_about(ctx, JS_CLASS_TYPE_ERROR, "cannot convert % to an object", value);
    KN_KEEP(&value);
    JSValue wrapper = kn_new_instance(ctx, class_id, JS_UNDEFINED);
    if (!JS_IsException(wrapper))
        kn_fields(ctx, wrapper)[0] = value;
    return wrapper;
}

bool kn_same_value(const JSContext *ctx, JSValue left, JSValue right) {
    if (left == right)
        return true;
    if (!JS_IsPtr(left) || !JS_IsPtr(right))
        return false;
    if (kn_is_string(ctx, left))
        return kn_is_string(ctx, right) && kn_strings_equal(ctx, left, right);
    if (kn_is_double(ctx, left) && kn_is_double(ctx, right)) {
        const KnDouble *first = KN_CELL(KnDouble, left), *second = KN_CELL(KnDouble, right);
        return (first->low == second->low && first->high == second->high) ||
               (is_nan_bits(first) && is_nan_bits(second));
    }
    return kn_is_bigint(ctx, left) && kn_is_bigint(ctx, right) &&
           kn_bigint_compare(ctx, left, right) == 0;
}

KN_INLINE bool is_zero(const JSContext *ctx, JSValue value) {
    return value == kn_int(0) ||
           (kn_is_double(ctx, value) && is_zero_bits(KN_CELL(KnDouble, value)));
}

bool kn_same_value_zero(const JSContext *ctx, JSValue left, JSValue right) {
    return is_zero(ctx, left) ? is_zero(ctx, right) : kn_same_value(ctx, left, right);
}

bool kn_strictly_equal(const JSContext *ctx, JSValue left, JSValue right) {
    if (kn_is_double(ctx, left) && is_nan_bits(KN_CELL(KnDouble, left)))
        return false;
    return kn_same_value_zero(ctx, left, right);
}
