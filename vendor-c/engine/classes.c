/* How many fields each built-in class has. The code that implements a class names them. */
#include "value.h"

const uint8_t kn_class_fields[JS_CLASS_USER] = {
    /* A sparse array keeps the room, in case it becomes dense again. */
    [JS_CLASS_ARRAY... JS_CLASS_SPARSE_ARRAY] = 2,
    [JS_CLASS_CLOSURE] = 1,
    [JS_CLASS_C_FUNCTION] = 2,
    [JS_CLASS_BOUND_FUNCTION] = 3,
    [JS_CLASS_PROXY] = 3,

    [JS_CLASS_UINT8C_ARRAY... JS_CLASS_DATA_VIEW] = 4,
    [JS_CLASS_ARRAY_BUFFER] = 2,

    /* The primitive value. */
    [JS_CLASS_STRING] = 1,
    [JS_CLASS_NUMBER... JS_CLASS_DATE] = 1,

    [JS_CLASS_REGEXP] = 2,

    /* The trace. */
    [JS_CLASS_ERROR... JS_CLASS_INTERNAL_ERROR] = 1,

    [JS_CLASS_MAP... JS_CLASS_WEAK_SET] = 5,

    /* The JSPromiseStateEnum, then the result once it is settled. */
    [JS_CLASS_PROMISE] = 3,
    [JS_CLASS_GENERATOR] = 3,
    [JS_CLASS_ASYNC_GENERATOR] = 3,

    [JS_CLASS_ARRAY_ITERATOR] = 3,
    [JS_CLASS_STRING_ITERATOR] = 2,
    [JS_CLASS_MAP_ITERATOR... JS_CLASS_SET_ITERATOR] = 3,
    [JS_CLASS_REGEXP_STRING_ITERATOR] = 4,

    /* The class, and its state. */
    [JS_CLASS_BRANDED] = 2,
};
