/* The elements of typed arrays, unboxed. Compiled code passes a constant class. */
#ifndef KN_TYPED_ELEMENT_H
#define KN_TYPED_ELEMENT_H

#include "native.h"

/* For the classes up to JS_CLASS_UINT32_ARRAY. A signed element is extended. */
KN_INLINE uint32_t kn_load_integer(int class_id, const void *element) {
    switch (class_id) {
    case JS_CLASS_INT8_ARRAY:
        return (uint32_t) * (const int8_t *)element;
    case JS_CLASS_INT16_ARRAY:
        return (uint32_t)(int16_t) * (const KnUnit *)element;
    case JS_CLASS_UINT16_ARRAY:
        return *(const KnUnit *)element;
    case JS_CLASS_INT32_ARRAY:
    case JS_CLASS_UINT32_ARRAY:
        return *(const KnWord *)element;
    default:
        return *(const uint8_t *)element;
    }
}

/* The same, but not for the class that clamps. */
KN_INLINE void kn_store_integer(int class_id, void *element, uint32_t bits) {
    if (class_id <= JS_CLASS_UINT8_ARRAY)
        *(uint8_t *)element = (uint8_t)bits;
    else if (class_id <= JS_CLASS_UINT16_ARRAY)
        *(KnUnit *)element = (uint16_t)bits;
    else
        *(KnWord *)element = bits;
}

KN_INLINE double kn_load_float(int class_id, const void *element) {
    if (class_id == JS_CLASS_FLOAT64_ARRAY)
        return kn_load_double(element);
    float number;
    memcpy(&number, __builtin_assume_aligned(element, 4), sizeof number);
    return number;
}

KN_INLINE void kn_store_float(int class_id, void *element, double number) {
    if (class_id == JS_CLASS_FLOAT64_ARRAY) {
        kn_store_double(element, number);
        return;
    }
    float narrowed = (float)number;
    memcpy(__builtin_assume_aligned(element, 4), &narrowed, sizeof narrowed);
}

#endif
