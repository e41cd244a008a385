/* Type tests and unchecked accessors. Nothing here allocates. */
#ifndef KN_VALUE_H
#define KN_VALUE_H

#include <string.h>

#include "float.h"

KN_INLINE JSValue kn_int(int32_t integer) {
    return (uint32_t)integer << 1;
}
KN_INLINE int32_t kn_int_value(JSValue value) {
    return (int32_t)value >> 1;
}
KN_INLINE bool kn_fits_int(int32_t integer) {
    return (int32_t)((uint32_t)integer ^ (uint32_t)integer << 1) >= 0;
}
KN_INLINE bool kn_is_nullish(JSValue value) {
    return (value | 4) == JS_NULL;
}

KN_INLINE uint32_t kn_header(const JSContext *ctx, JSValue reference) {
    return KN_CELL(KnValues, reference)->header;
}
KN_INLINE uint32_t kn_count(const JSContext *ctx, JSValue reference) {
    return kn_header(ctx, reference) >> 8;
}
KN_INLINE bool kn_is_kind(const JSContext *ctx, JSValue value, uint8_t kind) {
    return JS_IsPtr(value) && *KN_CELL(uint8_t, value) == kind;
}
KN_INLINE JSValue *kn_items(const JSContext *ctx, JSValue values) {
    return KN_CELL(KnValues, values)->items;
}
KN_INLINE uint8_t *kn_bytes(const JSContext *ctx, JSValue bytes) {
    return (uint8_t *)KN_CELL(KnBytes, bytes)->words;
}

KN_INLINE bool kn_is_object(const JSContext *ctx, JSValue value) {
    return JS_IsPtr(value) && (kn_header(ctx, value) & 1);
}
KN_INLINE bool kn_is_string(const JSContext *ctx, JSValue value) {
    return JS_IsPtr(value) && (kn_header(ctx, value) & (KN_STRING | 1)) == KN_STRING;
}
KN_INLINE bool kn_is_atom(const JSContext *ctx, JSValue value) {
    const uint32_t atom = KN_STRING | KN_STRING_ATOM;
    return JS_IsPtr(value) && (kn_header(ctx, value) & (atom | 1)) == atom;
}
KN_INLINE bool kn_is_double(const JSContext *ctx, JSValue value) {
    return kn_is_kind(ctx, value, KN_DOUBLE);
}
KN_INLINE bool kn_is_number(const JSContext *ctx, JSValue value) {
    return JS_IsInt(value) || kn_is_double(ctx, value);
}
KN_INLINE bool kn_is_symbol(const JSContext *ctx, JSValue value) {
    return kn_is_kind(ctx, value, KN_SYMBOL);
}
KN_INLINE bool kn_is_bigint(const JSContext *ctx, JSValue value) {
    return kn_is_kind(ctx, value, KN_BIGINT);
}

KN_INLINE uint64_t kn_double_bits(double number) {
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    return bits;
}
KN_INLINE double kn_double_from_bits(uint64_t bits) {
    double number;
    memcpy(&number, &bits, sizeof number);
    return number;
}
/* Cells and registers are aligned to 4 bytes only. */
KN_INLINE double kn_load_double(const void *words) {
    double number;
    memcpy(&number, __builtin_assume_aligned(words, 4), sizeof number);
    return number;
}
KN_INLINE void kn_store_double(void *words, double number) {
    memcpy(__builtin_assume_aligned(words, 4), &number, sizeof number);
}
KN_INLINE double kn_double_value(const JSContext *ctx, JSValue boxed) {
    return kn_load_double(KN_CELL(KnBytes, boxed)->words);
}
KN_INLINE double kn_number_value(const JSContext *ctx, JSValue number) {
    return JS_IsInt(number) ? kn_float_from_int(kn_int_value(number))
                            : kn_double_value(ctx, number);
}

/* A flash object's own shape says nothing of its overlay: use this only for the class. */
KN_INLINE KnShape *kn_shape(const JSContext *ctx, JSValue object) {
    return KN_CELL(KnShape, KN_CELL(KnObject, object)->shape);
}
/* The class id, or -1 for a primitive. */
KN_INLINE int kn_class_of(const JSContext *ctx, JSValue value) {
    return kn_is_object(ctx, value) ? kn_shape(ctx, value)->class_id : -1;
}
KN_INLINE JSValue *kn_fields(const JSContext *ctx, JSValue instance) {
    return KN_CELL(KnInstance, instance)->fields;
}
KN_INLINE bool kn_is_typed_class(int class_id) {
    return class_id >= JS_CLASS_UINT8C_ARRAY && class_id <= JS_CLASS_BIGUINT64_ARRAY;
}
KN_INLINE bool kn_is_error_class(int class_id) {
    return class_id >= JS_CLASS_ERROR && class_id <= JS_CLASS_INTERNAL_ERROR;
}
KN_INLINE bool kn_is_callable(const JSContext *ctx, JSValue value) {
    int class_id = kn_class_of(ctx, value);
    if (class_id == JS_CLASS_PROXY)
        return KN_CELL(KnProxy, value)->callability != kn_int(0);
    return class_id >= JS_CLASS_CLOSURE && class_id <= JS_CLASS_BOUND_FUNCTION;
}

/* The number of fields in each built-in class (classes.c). */
extern const uint8_t kn_class_fields[JS_CLASS_USER];

#endif
