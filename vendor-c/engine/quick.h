/* The quick paths that the interpreter and compiled code share. None of them collects. */
#ifndef KN_QUICK_H
#define KN_QUICK_H

#include "cache.h"
#include "frame.h"
#include "operators.h"
#include "shape.h"

/* ---- Tests ---- */

/* True of JS_EXCEPTION and KN_TAIL_CALL, and of two constants that are rare as results. */
#define KN_IS_UNUSUAL(value) (((value) | 12) == 31)

KN_INLINE bool kn_is_truthy(const JSContext *ctx, JSValue value) {
    if (JS_IsInt(value))
        return value != 0;
    if (value & 2)
        return value == JS_TRUE;
    return kn_header(ctx, value) & 1 || kn_truthy(ctx, value);
}

KN_INLINE bool kn_has_type(const JSContext *ctx, JSValue value, uint32_t type) {
    if (JS_IsInt(value))
        return type == KN_TYPE_NUMBER;
    if (value & 2)
        return type == (JS_IsBool(value)   ? KN_TYPE_BOOLEAN
                        : value == JS_NULL ? KN_TYPE_OBJECT
                                           : KN_TYPE_UNDEFINED);
    uint32_t header = kn_header(ctx, value);
    if (header & 1)
        return type >= KN_TYPE_FUNCTION &&
               (type == KN_TYPE_ANY_OBJECT ||
                kn_is_callable(ctx, value) == (type == KN_TYPE_FUNCTION));
    return type == (header & KN_STRING ? KN_TYPE_STRING : kn_type_of(ctx, value));
}

/* A number that fits a tagged integer is never boxed, except for -0. */
KN_INLINE bool kn_equals_int(const JSContext *ctx, JSValue value, JSValue integer) {
    return value == integer ||
           (KN_UNLIKELY(JS_IsPtr(value) && integer == 0) && kn_strictly_equal(ctx, value, integer));
}

KN_INLINE bool kn_equals_atom(const JSContext *ctx, JSValue value, JSValue atom) {
    if (value == atom)
        return true;
    if (!JS_IsPtr(value))
        return false;
    /* Only a string of the same length that is no atom needs a closer look. */
    uint32_t difference = kn_header(ctx, value) ^ kn_header(ctx, atom);
    return (difference & (~0xffu | KN_STRING | KN_STRING_ATOM | 1)) == KN_STRING_ATOM &&
           kn_compare_strings(ctx, value, atom) == 0;
}

KN_INLINE bool kn_are_strictly_equal(const JSContext *ctx, JSValue left, JSValue right) {
    if (left == right)
        return !JS_IsPtr(left) || kn_header(ctx, left) != KN_DOUBLE ||
               kn_strictly_equal(ctx, left, right);
    if (!JS_IsPtr(left))
        return left == 0 && JS_IsPtr(right) && kn_strictly_equal(ctx, left, right);
    if (!JS_IsPtr(right))
        return right == 0 && kn_strictly_equal(ctx, left, right);
    uint32_t first = kn_header(ctx, left), second = kn_header(ctx, right);
    const uint32_t atom = KN_STRING | KN_STRING_ATOM;
    if ((first | second) & 1 || (first ^ second) >> 8 || (first & second & atom) == atom)
        return false;
    return first & second & KN_STRING ? kn_compare_strings(ctx, left, right) == 0
                                      : kn_strictly_equal(ctx, left, right);
}

/* ---- Tagged integers ----
 *
 * One is twice its value, so most operations work on it as it is. Each function gives false if the
 * result needs a box, as -0 does. */

KN_INLINE bool kn_add_ints(JSValue left, JSValue right, JSValue *result) {
    return !__builtin_add_overflow((int32_t)left, (int32_t)right, (int32_t *)result);
}
KN_INLINE bool kn_sub_ints(JSValue left, JSValue right, JSValue *result) {
    return !__builtin_sub_overflow((int32_t)left, (int32_t)right, (int32_t *)result);
}
KN_INLINE bool kn_mul_by_positive(JSValue left, JSValue right, JSValue *result) {
    return !__builtin_mul_overflow((int32_t)left, kn_int_value(right), (int32_t *)result);
}
KN_INLINE bool kn_mul_ints(JSValue left, JSValue right, JSValue *result) {
    return kn_mul_by_positive(left, right, result) &&
           (*result != 0 || (int32_t)(left | right) >= 0);
}
KN_INLINE bool kn_div_ints(JSValue left, JSValue right, JSValue *result) {
    if ((int32_t)right <= 0 || (int32_t)left % (int32_t)right != 0)
        return false;
    *result = kn_int((int32_t)left / (int32_t)right);
    return true;
}
KN_INLINE bool kn_mod_by_positive(JSValue left, JSValue right, JSValue *result) {
    *result = (JSValue)((int32_t)left % (int32_t)right);
    return (int32_t)left >= 0 || *result != 0;
}
KN_INLINE bool kn_mod_ints(JSValue left, JSValue right, JSValue *result) {
    return (int32_t)right > 0 && kn_mod_by_positive(left, right, result);
}
KN_INLINE bool kn_and_ints(JSValue left, JSValue right, JSValue *result) {
    *result = left & right;
    return true;
}
KN_INLINE bool kn_or_ints(JSValue left, JSValue right, JSValue *result) {
    *result = left | right;
    return true;
}
KN_INLINE bool kn_xor_ints(JSValue left, JSValue right, JSValue *result) {
    *result = left ^ right;
    return true;
}

/* A shift's count is untagged, and below 32. */
KN_INLINE uint32_t kn_shift_count(JSValue integer) {
    return integer >> 1 & 31;
}
KN_INLINE bool kn_shl_int(JSValue left, uint32_t count, JSValue *result) {
    *result = left << count;
    return (int32_t)*result >> count == (int32_t)left;
}
KN_INLINE bool kn_sar_int(JSValue left, uint32_t count, JSValue *result) {
    *result = (JSValue)((int32_t)left >> count & ~1);
    return true;
}
KN_INLINE bool kn_shr_int(JSValue left, uint32_t count, JSValue *result) {
    uint32_t bits = (uint32_t)kn_int_value(left) >> count;
    *result = bits << 1;
    return bits <= KN_INT_MAX;
}

KN_INLINE bool kn_neg_int(JSValue operand, JSValue *result) {
    *result = -operand;
    return operand << 1 != 0;
}
KN_INLINE bool kn_bit_not_int(JSValue operand, JSValue *result) {
    *result = operand ^ ~1u;
    return true;
}
KN_INLINE bool kn_inc_int(JSValue operand, JSValue *result) {
    *result = operand + kn_int(1);
    return (int32_t)*result != INT32_MIN;
}
KN_INLINE bool kn_dec_int(JSValue operand, JSValue *result) {
    *result = operand - kn_int(1);
    return operand != kn_int(KN_INT_MIN);
}

/* ---- Properties ---- */

KN_INLINE void kn_write_own(const JSContext *ctx, JSValue object, uint32_t place, JSValue value,
                            JSValue next_shape) {
    KnObject *cell = KN_CELL(KnObject, object);
    *(JSValue *)((char *)cell + place) = value;
    if (next_shape != 0)
        cell->shape = next_shape;
}

/* For a write entry whose place is above KN_PLACE_ACCESSOR. */
KN_INLINE void kn_write_cached(const JSContext *ctx, const KnCacheEntry *entry, JSValue object,
                               JSValue value) {
    if (KN_LIKELY(entry->place > 0))
        kn_write_own(ctx, object, (uint32_t)entry->place, value, entry->extra);
    else
        *kn_cached_slot(ctx, entry, kn_cell(ctx, object)) = value;
}

/* The offset of the slot that a transition adds, or 0 if that is not in a plain object itself. A
 * transition exists only from a shape that lacks the key. */
KN_INLINE uint32_t kn_transition_place(const JSContext *ctx, const KnCacheEntry *entry) {
    const KnShape *next = KN_CELL(KnShape, entry->extra);
    return next->flags == 0 && next->class_id == JS_CLASS_OBJECT ? next->count * sizeof(JSValue)
                                                                 : 0;
}

/* ---- Arrays ---- */

KN_INLINE bool kn_is_ordinary_array(const JSContext *ctx, JSValue value) {
    return JS_IsPtr(value) && kn_header(ctx, value) == ctx->array_shape;
}
/* The index is tagged. */
#define KN_ELEMENT(array, index)                                                                   \
    (*(JSValue *)((char *)kn_items(ctx, (array)->elements) + (index)*2))

/* Reads at a tagged index of a dense array, unless a prototype may have that element. */
KN_INLINE bool kn_read_dense(const JSContext *ctx, const KnArray *array, JSValue index,
                             JSValue *value) {
    if (KN_LIKELY(index < array->length && (*value = KN_ELEMENT(array, index)) != KN_HOLE))
        return true;
    *value = JS_UNDEFINED;
    return (int32_t)index >= 0 && !ctx->indexed_prototypes;
}

/* A step of a loop over an array that has no hole there. */
KN_INLINE bool kn_step_array(const JSContext *ctx, JSValue iterator, JSValue *cursor,
                             JSValue *item) {
    JSValue index = *cursor;
    if (KN_UNLIKELY(!kn_is_ordinary_array(ctx, iterator) || !JS_IsInt(index)))
        return false;
    const KnArray *array = KN_CELL(KnArray, iterator);
    if (index >= array->length) {
        *cursor = kn_int(-1);
        *item = KN_HOLE;
        return true;
    }
    if (KN_UNLIKELY((*item = KN_ELEMENT(array, index)) == KN_HOLE))
        return false;
    *cursor = index + kn_int(1);
    return true;
}

/* Stores at a tagged index of a dense array, unless that needs more room. */
KN_INLINE bool kn_store_within(const JSContext *ctx, KnArray *array, JSValue index, JSValue value) {
    if (KN_UNLIKELY(index >= array->length)) {
        if (index >> 1 >= kn_count(ctx, array->elements))
            return false;
        array->length = index + kn_int(1);
    }
    KN_ELEMENT(array, index) = value;
    return true;
}

/* ---- These two are kn_take for a closure, whose captures the caller writes, and for a box ---- */

KN_INLINE JSValue kn_take_closure(JSContext *ctx, JSValue code, uint32_t flags, uint32_t captures) {
    JSValue function = kn_take(ctx, sizeof(KnClosure) + captures * sizeof(JSValue));
    KnClosure *closure = kn_heap_pointer(ctx, function - 1);
    closure->shape = ctx->rom->function_shapes[flags & KN_FUNCTION_KIND];
    closure->slot = JS_UNDEFINED;
    closure->code = code;
    return function;
}

KN_INLINE JSValue kn_take_box(JSContext *ctx, JSValue value) {
    JSValue box = kn_take(ctx, sizeof(KnBox));
    *(KnBox *)kn_heap_pointer(ctx, box - 1) = (KnBox){KN_BOX, value};
    return box;
}

/* ---- Calls. The stack has room. ---- */

/* Writes the header of a frame that lies `distance` bytes below its caller's. */
KN_INLINE JSValue *kn_open_frame(JSValue *caller, JSValue function, uint32_t distance,
                                 KnAddress return_pc, uint32_t link_bits) {
    JSValue *frame = (JSValue *)((char *)caller - distance);
    frame[KN_FRAME_CALLEE] = function;
    frame[KN_FRAME_RETURN_PC] = return_pc;
    frame[KN_FRAME_LINK] = distance | link_bits;
    return frame;
}

/* The same, and fills all but the first four registers. */
KN_INLINE JSValue *kn_push_frame(JSValue *caller, JSValue function, uint32_t distance,
                                 KnAddress return_pc, uint32_t link_bits) {
    const JSValue *frame = (JSValue *)((char *)caller - distance);
    for (JSValue *word = caller - 3; word > frame + KN_MIN_REGISTERS; word -= 4)
        word[-1] = word[-2] = word[-3] = word[-4] = JS_UNDEFINED;
    return kn_open_frame(caller, function, distance, return_pc, link_bits);
}

KN_INLINE void kn_pass(JSValue *frame, JSValue receiver, JSValue first, JSValue second,
                       JSValue third) {
    frame[0] = receiver;
    frame[1] = first;
    frame[2] = second;
    frame[3] = third;
}

/* `list` is an instruction's count of registers, and then the registers. */
KN_INLINE void kn_pass_listed(JSValue *frame, JSValue receiver, const JSValue *caller,
                              const uint8_t *list, uint32_t count) {
    kn_pass(frame, receiver, JS_UNDEFINED, JS_UNDEFINED, JS_UNDEFINED);
    for (uint32_t i = count; i > 0; i--)
        frame[i] = *(const JSValue *)((const char *)caller + list[i]);
}

#define KN_NATIVE_FRAME_BYTES (KN_FRAME_HEADER_BYTES + (1 + KN_NATIVE_ARGUMENTS) * sizeof(JSValue))

KN_INLINE bool kn_is_simple_native(const JSCFunctionDef *def) {
    return def->def_type <= JS_CFUNC_constructor_magic && def->arg_count <= KN_NATIVE_ARGUMENTS;
}

/* Runs a simple native on a staged frame that has `this` and three arguments. */
KN_INLINE JSValue kn_run_native(JSContext *ctx, const JSCFunctionDef *def, JSValue *frame,
                                uint32_t argc) {
    frame[4] = JS_UNDEFINED;
    ctx->frame = kn_heap_address(ctx, frame);
    return def->def_type & 1 ? def->func.generic_magic(ctx, frame, (int)argc, frame + 1, def->magic)
                             : def->func.generic(ctx, frame, (int)argc, frame + 1);
}

#endif
