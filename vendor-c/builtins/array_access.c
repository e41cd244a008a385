/* The methods of Array that programs call for single elements. They fall back to the library as
 * those of array.c do. */
#include "array.h"

/* For an array that is not fast. A frozen one is thawed, and the native runs again on its holder.
 */
static JSValue thaw_or_fall_back(JSContext *ctx, JSValue *this_val, int argc, JSValue *argv,
                                 JSCFunction *native, JSValue general) {
    if (KN_SNAPSHOTS && kn_frozen_open_array(ctx, this_val, true))
        return native(ctx, this_val, argc, argv);
    return kn_fall_back(ctx, general);
}

static KN_NOINLINE KN_NATIVE(push_and_grow) {
    if (!kn_is_fast_array(ctx, *this_val))
        return thaw_or_fall_back(ctx, this_val, argc, argv, push_and_grow, KN_ROM(arrayPush));
    for (int i = 0; i < argc; i++) {
        if (kn_array_append(ctx, *this_val, argv[i]) < 0)
            return JS_EXCEPTION;
    }
    return KN_CELL(KnArray, *this_val)->length;
}

KN_NATIVE(js_array_push) {
    if (KN_LIKELY(argc == 1 && kn_is_plain_array(ctx, *this_val))) {
        KnArray *array = KN_CELL(KnArray, *this_val);
        uint32_t length = array->length >> 1;
        if (KN_LIKELY(length < kn_count(ctx, array->elements))) {
            kn_items(ctx, array->elements)[length] = argv[0];
            return array->length += kn_int(1);
        }
    }
    return push_and_grow(ctx, this_val, argc, argv);
}

KN_NATIVE(js_array_pop) {
    if (!kn_is_fast_array(ctx, *this_val))
        return thaw_or_fall_back(ctx, this_val, argc, argv, js_array_pop, KN_ROM(arrayPop));
    KnArray *array = KN_CELL(KnArray, *this_val);
    if (array->length == 0)
        return JS_UNDEFINED;
    array->length -= kn_int(1);
    JSValue *last = kn_items(ctx, array->elements) + (array->length >> 1);
    JSValue item = *last;
    *last = KN_HOLE;
    return kn_hole_as_undefined(item);
}

KN_NATIVE(js_array_shift) {
    if (!kn_is_fast_array(ctx, *this_val))
        return thaw_or_fall_back(ctx, this_val, argc, argv, js_array_shift, KN_ROM(arrayShift));
    if (kn_array_length(ctx, *this_val) == 0)
        return JS_UNDEFINED;
    JSValue item = kn_array_items(ctx, *this_val)[0];
    kn_array_drop_front(ctx, *this_val, 1);
    return kn_hole_as_undefined(item);
}

/* The first item before `end` that is `wanted` by SameValueZero, or `end`. */
KN_INLINE const JSValue *find_array_item(JSContext *ctx, const JSValue *item, const JSValue *end,
                                         JSValue wanted) {
    if (wanted == kn_int(0) || kn_is_double(ctx, wanted)) {
        /* Zero has two forms. */
        while (item != end &&
               ((JS_IsInt(*item) && *item != kn_int(0)) || !kn_same_value_zero(ctx, *item, wanted)))
            item++;
    } else if (kn_equals_by_identity(ctx, wanted)) {
        while (item != end && *item != wanted)
            item++;
    } else {
        while (item != end && *item != wanted && !kn_has_same_content(ctx, *item, wanted))
            item++;
    }
    return item;
}

/* indexOf and includes. The two disagree on NaN and on holes. */
KN_NATIVE_MAGIC(js_array_search) {
    JSValue wanted = argv[0];
    bool includes = magic == KN_SEARCH_INCLUDES;
    if ((argv[1] != JS_UNDEFINED && !JS_IsInt(argv[1])) || wanted == JS_UNDEFINED ||
        !KN_OPEN_ARRAY(this_val, false))
        return kn_fall_back(ctx, includes ? KN_ROM(arrayIncludes) : KN_ROM(arrayIndexOf));
    uint32_t length = kn_array_length(ctx, *this_val), start;
    kn_array_position(ctx, &argv[1], length, 0, &start);
    const JSValue *items = kn_array_items(ctx, *this_val), *end = items + length;
    const JSValue *found = find_array_item(ctx, items + start, end, wanted);
    kn_charge_elements(ctx, (uint32_t)(found - items) - start);
    if (includes)
        return JS_NewBool(found != end);
    if (found == end || (kn_is_double(ctx, wanted) && !kn_strictly_equal(ctx, wanted, wanted)))
        return kn_int(-1);
    return kn_int((int32_t)(found - items));
}
