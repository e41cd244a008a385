/* What the C that `kiln build --aot` generates is written in. docs/aot.md explains it.
 *
 * Before including this, a file defines FUNCTION_COUNT, and BLOCK: the first of the image's statics
 * that are its own. A register is a local `rN` while it is tagged or a raw word, `fN` while it is
 * an unboxed double, and fp[N] in the frame. */
#ifndef KN_COMPILED_H
#define KN_COMPILED_H

#include "../builtins/number.h"
#include "../builtins/string_methods.h"
#include "compiled_support.h"
#include "typed_element.h"

/* A program may compare a variable with itself. */
#pragma GCC diagnostic ignored "-Wtautological-compare"

static const KnCompiledFunction functions[FUNCTION_COUNT];

#define FAILS(condition) KN_UNLIKELY(!(condition))
/* In the checking mode. */
#define COUNTED(guard, condition) (FAILS(condition) && ++kiln_failed_guards[guard])

#define INT(integer) kn_int(integer)
#define SIGNED(value) ((int32_t)(value))
#define STATIC(index) (kn_statics(ctx)[KN_LIBRARY_STATICS + (index)])
#define WORD(index) STATIC(BLOCK + (index))
#define SITE(Type, index) ((Type *)&WORD(index))
#define CONSTANT(index) (((const JSValue *)kn_pointer(ctx, WORD(0)))[index])
#define FUNCTION(index) (WORD(1) + (index) * (uint32_t)sizeof(KnCode))
#define CAPTURE(index) (KN_CELL(KnClosure, fp[KN_FRAME_CALLEE])->captures[index])
#define INSTRUCTION_AT(pc) ((const uint8_t *)kn_pointer(ctx, ctx->compiled_image) + (pc))

/* On a 64-bit host a reference is turned into a pointer once, in `pN`. */
#if KN_SEGMENTED
#define DECODE(index) (p##index = kn_cell(ctx, r##index))
#define CELL(index) p##index
#else
#define DECODE(index) ((void)0)
#define CELL(index) KN_CELL(char, r##index)
#endif
#define HEADER(cell) (*(KnWord *)(cell))

/* An operation of the engine, as the rest of an instruction. */
#define SLOWLY(pc, mode, operation)                                                                \
    (kn_stop_at(ctx, fp, pc), v = (operation),                                                     \
     KN_UNLIKELY(v == KN_TAIL_CALL) ? kn_settle(ctx, fp, v, KN_RETURN_##mode) : v)
#define CHECK()                                                                                    \
    if (KN_UNLIKELY(JS_IsException(v)))                                                            \
    return v
#define FINISH_CALL()                                                                              \
    if (KN_UNLIKELY(JS_IsException(v)) && JS_IsException(v = kn_finish_call(ctx, fp)))             \
    return v
#define TICK() (--ctx->budget >= 0)
#define STACK_HAS(bytes) ((bytes) <= kn_heap_address(ctx, fp) - ctx->stack_limit)

KN_INLINE void kn_fill(JSValue *word, const JSValue *end, JSValue value) {
    for (; word < end; word++) {
        *word = value;
        /* Most runs are too short for memset. */
        __asm__("" : "+r"(word));
    }
}

/* ---- Numbers ---- */

KN_INLINE bool kn_in_range(JSValue value, int32_t low, int32_t high) {
    return JS_IsInt(value) && (int32_t)value >= (int32_t)kn_int(low) &&
           (int32_t)value <= (int32_t)kn_int(high);
}

/* These give false where that would need a collection. */
KN_INLINE bool kn_box(JSContext *ctx, double number, JSValue *result) {
    if (KN_UNLIKELY(!kn_has_room(ctx, sizeof(KnDouble))))
        return false;
    *result = KN_LIKELY(kn_surely_needs_box(number)) ? kn_take_double(ctx, number)
                                                     : kn_new_number(ctx, number);
    return true;
}
KN_INLINE bool kn_box_word(JSContext *ctx, uint32_t word, bool is_signed, JSValue *result) {
    if (KN_LIKELY(is_signed ? kn_fits_int((int32_t)word) : word <= KN_INT_MAX))
        *result = word << 1;
    else if (kn_has_room(ctx, sizeof(KnDouble)))
        *result = is_signed ? JS_NewInt32(ctx, (int32_t)word) : JS_NewUint32(ctx, word);
    else
        return false;
    return true;
}

/* These give false for a value whose conversion can throw or call. */
KN_INLINE bool kn_unbox(JSContext *ctx, JSValue value, double *number) {
    if (KN_LIKELY(kn_read_double(ctx, value, number)))
        return true;
    double converted;
    bool plain = kn_plain_number(ctx, value, &converted);
    *number = converted;
    return plain;
}
KN_INLINE bool kn_unbox_word(JSContext *ctx, JSValue value, uint32_t *word) {
    double number;
    if (KN_LIKELY(JS_IsInt(value)))
        *word = (uint32_t)kn_int_value(value);
    else if (kn_is_double(ctx, value))
        *word = (uint32_t)kn_wrap_int32(kn_double_value(ctx, value));
    else if (kn_plain_number(ctx, value, &number))
        *word = (uint32_t)kn_wrap_int32(number);
    else
        return false;
    return true;
}

/* Math.min or Math.max. Gives false for NaN, and for zeros of both signs. */
KN_INLINE bool kn_float_extreme(double left, double right, bool greatest, double *result) {
    bool less = kn_float_less(left, right);
    *result = less == greatest ? right : left;
    return less || kn_float_less(right, left) || kn_double_bits(left) == kn_double_bits(right);
}

/* == of two objects, or with null or undefined. */
KN_INLINE bool kn_equal_by_identity(const JSContext *ctx, JSValue left, JSValue right,
                                    JSValue *equal) {
    if (kn_is_nullish(left) || kn_is_nullish(right))
        *equal = (left | 4) == (right | 4);
    else if (kn_is_object(ctx, left) && kn_is_object(ctx, right))
        *equal = left == right;
    else
        return false;
    return true;
}

/* ---- Properties ---- */

KN_INLINE JSValue *kn_own_slot(char *cell, uint32_t place) {
    return (JSValue *)(cell + 1 + place);
}

KN_INLINE bool kn_read_own(char *cell, const KnReadSite *site, JSValue *value) {
    if (HEADER(cell) != site->shape)
        return false;
    *value = *kn_own_slot(cell, site->place);
    return true;
}

KN_INLINE bool kn_read_any(const JSContext *ctx, char *cell, const KnReadSite *site,
                           JSValue *value) {
    if (HEADER(cell) != site->shape)
        return false;
    uint32_t place = site->place;
    if (place % 4 == 0)
        *value = *(const JSValue *)kn_pointer(ctx, place);
    else if (place & 1)
        *value = *kn_own_slot(cell, place);
    else
        *value = *(const JSValue *)(KN_CELL(char, *(JSValue *)(cell + (uint8_t)place - 2)) +
                                    (place >> 8));
    return true;
}

/* The same where the receiver may be a string, which shares the entries of String objects. */
KN_INLINE bool kn_read_method(const JSContext *ctx, char *cell, const KnReadSite *site,
                              JSValue *value) {
    if ((HEADER(cell) & (KN_STRING | 1)) != KN_STRING)
        return kn_read_any(ctx, cell, site, value);
    if (site->shape != ctx->string_shape || site->place % 4 != 0)
        return false;
    *value = *(const JSValue *)kn_pointer(ctx, site->place);
    return true;
}

KN_INLINE bool kn_string_size(const char *cell, JSValue *length) {
    *length = HEADER(cell) >> 8 << 1;
    return (HEADER(cell) & (KN_STRING | 1)) == KN_STRING;
}

KN_INLINE bool kn_array_size_of(const JSContext *ctx, const char *cell, JSValue *length) {
    if (HEADER(cell) != ctx->array_shape)
        return false;
    *length = ((const KnArray *)cell)->length;
    return true;
}

KN_INLINE bool kn_write_field(char *cell, const KnWriteSite *site, JSValue value) {
    if (HEADER(cell) != site->shape)
        return false;
    JSValue shape = site->extra;
    *kn_own_slot(cell, site->place) = value;
    HEADER(cell) = shape;
    return true;
}

KN_INLINE bool kn_has_private(const char *cell, JSValue name, const KnWriteSite *site) {
    return HEADER(cell) == site->shape && name == site->extra;
}

#define GLOBAL_IS_CACHED(index) JS_IsInt(WORD(index))
#define GLOBAL(index) (*(JSValue *)kn_pointer(ctx, WORD(index)))

/* ---- Elements. An index is a tagged integer. ---- */

KN_INLINE bool kn_read_array(const JSContext *ctx, const char *cell, JSValue index,
                             JSValue *value) {
    const KnArray *array = (const KnArray *)cell;
    return array->shape == ctx->array_shape && index < array->length &&
           (*value = KN_ELEMENT(array, index)) != KN_HOLE;
}

KN_INLINE bool kn_write_array(const JSContext *ctx, char *cell, JSValue index, JSValue value) {
    return HEADER(cell) == ctx->array_shape && !ctx->indexed_prototypes &&
           kn_store_within(ctx, (KnArray *)cell, index, value);
}

KN_INLINE bool kn_define_in_array(const JSContext *ctx, char *cell, JSValue index, JSValue value) {
    return HEADER(cell) == ctx->array_shape && kn_store_within(ctx, (KnArray *)cell, index, value);
}

KN_INLINE bool kn_push(const JSContext *ctx, JSValue array, JSValue value, JSValue *length) {
    if (!JS_IsPtr(array))
        return false;
    KnArray *cell = KN_CELL(KnArray, array);
    if (cell->shape != ctx->array_shape || !kn_write_array(ctx, (char *)cell, cell->length, value))
        return false;
    *length = cell->length;
    return true;
}

/* `shape` is that of a typed array of the class that is expected. */
KN_INLINE bool kn_has_typed(const char *cell, JSValue shape, JSValue index) {
    return HEADER(cell) == shape && index < ((const KnTypedArray *)cell)->length;
}

KN_INLINE void *kn_typed_at(const JSContext *ctx, const char *cell, JSValue index, uint32_t size) {
    const KnTypedArray *typed = (const KnTypedArray *)cell;
    uint8_t *bytes = kn_bytes(ctx, typed->data);
    /* The offset and the index are both doubled, and an offset is a multiple of the size. */
    return size == 1 ? bytes + ((typed->offset + index) >> 1)
                     : bytes + (typed->offset >> 1) + index * (size / 2);
}

KN_INLINE bool kn_character_at(const JSContext *ctx, JSValue string, JSValue index,
                               JSValue *value) {
    int32_t unit = kn_string_unit_at(ctx, string, index);
    *value = kn_latin1_character(ctx, (uint8_t)unit);
    return (uint32_t)unit < 256;
}

KN_INLINE bool kn_code_at(const JSContext *ctx, JSValue string, JSValue index, JSValue *value) {
    int32_t unit = kn_string_unit_at(ctx, string, index);
    *value = kn_int(unit);
    return unit >= 0;
}

/* ---- Calls ---- */

KN_NATIVE(js_function_apply);
KN_NATIVE(js_function_call);
KN_NATIVE(js_array_push);
KN_NATIVE(js_array_reduce);
KN_NATIVE(js_math_abs);
KN_NATIVE(js_math_imul);
KN_NATIVE_MAGIC(js_math_extreme);
KN_NATIVE_MAGIC(js_math_function);
KN_NATIVE_MAGIC(js_math_round);
KN_NATIVE(js_string_char_at);
KN_NATIVE(js_string_char_code_at);

#define ARRAY_FOR_EACH KN_ROM(arrayForEach)
#define ARRAY_MAP KN_ROM(arrayMap)
#define ARRAY_FILTER KN_ROM(arrayFilter)
#define ARRAY_SOME KN_ROM(arraySome)
#define ARRAY_EVERY KN_ROM(arrayEvery)

#define IS_NATIVE(function, index, native, magic)                                                  \
    (KN_LIKELY((function) == WORD(index)) ||                                                       \
     kn_recognise(ctx, function, &WORD(index), (void (*)(void))native, magic))

#define OPEN_FRAME(function, bytes, pc, link_bits)                                                 \
    kn_open_frame(fp, function, bytes, ctx->compiled_image + (pc), link_bits)

/* The entry in `functions` of a closure of this image, or NULL. */
KN_INLINE const KnCompiledFunction *kn_find_function(const JSContext *ctx, JSValue function) {
    if (KN_UNLIKELY(!JS_IsPtr(function)))
        return NULL;
    uint32_t offset = function - WORD(1);
    if (offset >= sizeof functions) {
        if (!kn_is_object(ctx, function) || kn_shape(ctx, function)->class_id != JS_CLASS_CLOSURE)
            return NULL;
        offset = KN_CELL(KnClosure, function)->code - WORD(1);
        if (offset >= sizeof functions)
            return NULL;
    }
    return (const KnCompiledFunction *)((const char *)functions + offset);
}

KN_INLINE JSValue kn_call_few(JSContext *ctx, JSValue *fp, uint32_t pc, uint32_t count,
                              JSValue function, JSValue receiver, JSValue first, JSValue second,
                              JSValue third) {
    const KnCompiledFunction *target = kn_find_function(ctx, function);
    if (KN_UNLIKELY(!target || !STACK_HAS(target->call_bytes)))
        return kn_call_any(ctx, fp, pc * 4 + count, function, receiver, first, second, third);
    JSValue *frame = OPEN_FRAME(function, target->call_bytes, pc, 0);
    kn_pass(frame, receiver, first, second, third);
    return target->run(ctx, frame, 3);
}

#define KN_SHARED static KN_NOINLINE KN_UNUSED
#define KN_CALLER JSContext *ctx, JSValue *fp, uint32_t pc, JSValue function, JSValue receiver

KN_SHARED JSValue kn_call0(KN_CALLER) {
    return kn_call_few(ctx, fp, pc, 0, function, receiver, JS_UNDEFINED, JS_UNDEFINED,
                       JS_UNDEFINED);
}
KN_SHARED JSValue kn_call1(KN_CALLER, JSValue first) {
    return kn_call_few(ctx, fp, pc, 1, function, receiver, first, JS_UNDEFINED, JS_UNDEFINED);
}
KN_SHARED JSValue kn_call2(KN_CALLER, JSValue first, JSValue second) {
    return kn_call_few(ctx, fp, pc, 2, function, receiver, first, second, JS_UNDEFINED);
}
KN_SHARED JSValue kn_call3(KN_CALLER, JSValue first, JSValue second, JSValue third) {
    return kn_call_few(ctx, fp, pc, 3, function, receiver, first, second, third);
}

/* Whether kn_apply can pass the elements of this array. */
KN_INLINE bool kn_is_short_list(const JSContext *ctx, JSValue array) {
    return kn_is_plain_array(ctx, array) && kn_array_length(ctx, array) <= 3;
}

KN_SHARED JSValue kn_apply(KN_CALLER, JSValue array) {
    uint32_t count = kn_array_length(ctx, array);
    const JSValue *items = kn_array_items(ctx, array);
#define ITEM(index) (index < count && items[index] != KN_HOLE ? items[index] : JS_UNDEFINED)
    return kn_call_few(ctx, fp, pc, count, function, receiver, ITEM(0), ITEM(1), ITEM(2));
#undef ITEM
}

/* These two start a call whose caller then writes `count` arguments, and calls kn_run. They give
 * NULL where call.c must do it. */
KN_INLINE JSValue *kn_begin_call(KN_CALLER, uint32_t count, const KnCompiledFunction **found) {
    const KnCompiledFunction *target = *found = kn_find_function(ctx, function);
    if (KN_UNLIKELY(!target || !STACK_HAS(target->call_bytes) ||
                    target->call_bytes < KN_FRAME_HEADER_BYTES + (1 + count) * sizeof(JSValue)))
        return NULL;
    JSValue *frame = OPEN_FRAME(function, target->call_bytes, pc, 0);
    frame[0] = receiver;
    return frame;
}

/* A new instance from what the site remembers, or 0. It leaves room for `extra` bytes more. */
KN_INLINE JSValue kn_take_instance(JSContext *ctx, JSValue new_target, const KnNewSite *site,
                                   uint32_t extra) {
    if (!JS_IsPtr(new_target))
        return 0;
    const KnInstance *target = KN_CELL(KnInstance, new_target);
    if (target->shape != site->target_shape ||
        *(const JSValue *)(KN_CELL(char, target->slot) + site->offset) != site->prototype)
        return 0;
    uint32_t slots = KN_CELL(KnShape, site->shape)->inline_slots;
    if (kn_shape(ctx, site->prototype)->instance_slots > slots ||
        !kn_has_room(ctx, sizeof(KnObject) + slots * sizeof(JSValue) + extra))
        return 0;
    return kn_take_object(ctx, site->shape, slots);
}

/* kn_take_instance if the function has that code. The site has been filled only for a closure. */
KN_SHARED JSValue kn_quick_instance(JSContext *ctx, JSValue function, JSValue code,
                                    const KnNewSite *site) {
    bool matches = JS_IsPtr(function) && kn_header(ctx, function) == site->target_shape &&
                   KN_CELL(KnClosure, function)->code == code;
    return matches ? kn_take_instance(ctx, function, site, 0) : 0;
}

/* The array of a function that takes `arguments` or a rest parameter. There is room for it. */
KN_INLINE JSValue kn_gather_listed(JSContext *ctx, const JSValue *fp, const uint8_t *list,
                                   uint32_t count) {
    JSValue array = kn_take_array(ctx, count, count);
    JSValue *items = kn_heap_pointer(ctx, array - 1 + sizeof(KnArray) + sizeof(KnValues));
    for (uint32_t i = 0; i < count; i++)
        items[i] = *(const JSValue *)((const char *)fp + list[1 + i]);
    return array;
}

/* `new`, with arguments that the frame holds and the instruction lists. */
KN_SHARED JSValue kn_construct(JSContext *ctx, JSValue *fp, uint32_t pc, uint32_t count,
                               JSValue function, JSValue new_target, KnNewSite *site) {
    const KnCompiledFunction *target = kn_find_function(ctx, function);
    JSValue receiver = 0;
    if (KN_LIKELY(target && STACK_HAS(target->construct_bytes))) {
        if (!(target->flags & KN_FUNCTION_DERIVED))
            receiver = kn_take_instance(ctx, new_target, site, kn_array_size(count));
        else if (kn_is_object(ctx, new_target) && kn_has_room(ctx, kn_array_size(count)))
            receiver = KN_HOLE;
    }
    if (KN_UNLIKELY(receiver == 0))
        return kn_construct_listed(ctx, fp, pc, count, function, new_target, site);
    JSValue *frame = OPEN_FRAME(function, target->construct_bytes, pc, KN_LINK_CONSTRUCT);
    const uint8_t *list = INSTRUCTION_AT(pc) - 2 - count;
    uint32_t flags = target->flags,
             passed = count < target->parameters ? count : target->parameters;
    kn_pass_listed(frame, receiver, fp, list, passed);
    JSValue *next = frame + 1 + target->parameters;
    if (flags & (KN_FUNCTION_ARGUMENTS | KN_FUNCTION_REST)) {
        uint32_t skipped = flags & KN_FUNCTION_REST ? passed : 0;
        *next++ = kn_gather_listed(ctx, fp, list + skipped, count - skipped);
    }
    if (flags & KN_FUNCTION_NEW_TARGET)
        *next = new_target;
    JSValue result = target->run(ctx, frame, passed < 3 ? 3 : (int)passed);
    if (KN_UNLIKELY(JS_IsException(result)))
        return kn_finish_call(ctx, fp);
    return KN_UNLIKELY(kn_is_object(ctx, result)) ? result : frame[0];
}

#endif
