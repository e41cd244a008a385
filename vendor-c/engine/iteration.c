/* The iteration instructions. What needs no iterator object stands for its own iterator, with a
 * cursor in a register: an array, a typed array, a string, a Map or a Set. So does an iterator over
 * one of them but a string, or a generator, which need no record. The library has the protocol for
 * all else. */
#include "../builtins/collection.h"
#include "../builtins/unicode.h"
#include "frame.h"
#include "generator.h"
#include "operators.h"
#include "shape.h"

/* What has ended stays so, however it grows. */
#define ENDED_CURSOR kn_int(-1)

/* The prototype of the iterator that a value of this class may stand for, or undefined. */
static JSValue implied_iterator_prototype(const JSContext *ctx, JSValue value, int class_id) {
    if (class_id == JS_CLASS_ARRAY || class_id == JS_CLASS_SPARSE_ARRAY ||
        kn_is_typed_class(class_id))
        return KN_ROM(ArrayIteratorPrototype);
    if (class_id == JS_CLASS_MAP)
        return KN_ROM(MapIteratorPrototype);
    if (class_id == JS_CLASS_SET)
        return KN_ROM(SetIteratorPrototype);
    return kn_is_string(ctx, value) ? KN_ROM(StringIteratorPrototype) : JS_UNDEFINED;
}

/* The original `next` of an iterator that C can step, or undefined. */
static JSValue steppable_next(const JSContext *ctx, int class_id) {
    return class_id == JS_CLASS_ARRAY_ITERATOR ? KN_ROM(originalArrayNext)
           : class_id == JS_CLASS_MAP_ITERATOR ? KN_ROM(originalMapNext)
           : class_id == JS_CLASS_SET_ITERATOR ? KN_ROM(originalSetNext)
                                               : JS_UNDEFINED;
}

/* The original Symbol.iterator method of a value that may stand for its iterator. */
static JSValue original_iterator_method(const JSContext *ctx, int class_id) {
    return class_id < 0                  ? KN_ROM(stringIterator)
           : class_id == JS_CLASS_MAP    ? KN_ROM(mapEntries)
           : class_id == JS_CLASS_SET    ? KN_ROM(setValues)
           : kn_is_typed_class(class_id) ? KN_ROM(typedValues)
                                         : KN_ROM(arrayValues);
}

static bool stands_for_its_iterator(JSContext *ctx, JSValue value) {
    int class_id = kn_class_of(ctx, value);
    JSValue next = steppable_next(ctx, class_id), key = KN_ROM(symbolIterator);
    if (next != JS_UNDEFINED) {
        return kn_is_pristine(ctx, KN_ROM(IteratorPrototype)) &&
               kn_peek(ctx, value, key) == kn_peek(ctx, KN_ROM(IteratorPrototype), key) &&
               kn_peek(ctx, value, KN_ATOM(next)) == next;
    }
    JSValue prototype = implied_iterator_prototype(ctx, value, class_id);
    return prototype != JS_UNDEFINED && kn_is_pristine(ctx, prototype) &&
           !(kn_is_typed_class(class_id) && kn_is_detached(ctx, value)) &&
           kn_peek(ctx, class_id < 0 ? KN_ROM(StringPrototype) : value, key) ==
               original_iterator_method(ctx, class_id);
}

/* For the library: whether opening an iteration of the argument would run none of a program. */
KN_NATIVE(js_iterates_unobserved) {
    return JS_NewBool(stands_for_its_iterator(ctx, argv[0]));
}

/* For the library: whether an iterator with this `next` needs no record. */
KN_NATIVE(js_steps_itself) {
    int class_id = kn_class_of(ctx, argv[0]);
    JSValue next = class_id == JS_CLASS_GENERATOR ? KN_ROM(originalGeneratorNext)
                                                  : steppable_next(ctx, class_id);
    return JS_NewBool(next != JS_UNDEFINED && next == argv[1]);
}

JSValue kn_iteration_open(JSContext *ctx, JSValue iterable) {
    if (kn_iterates_plainly(ctx, iterable) || kn_is_plain_generator(ctx, iterable) ||
        stands_for_its_iterator(ctx, iterable))
        return iterable;
    return kn_tail_call(ctx, KN_ROM(iteratorOpen), JS_UNDEFINED, 1, iterable);
}

static JSValue next_of_array(JSContext *ctx, JSValue array, JSValue *cursor) {
    JSValue index = *cursor, length = kn_peek(ctx, array, KN_ATOM(length));
    if (index >= (JS_IsInt(length) ? length : kn_int(KN_INT_MAX)))
        return KN_HOLE;
    *cursor = index + kn_int(1);
    return kn_get(ctx, array, index);
}

static JSValue next_of_typed_array(JSContext *ctx, JSValue array, JSValue *cursor) {
    uint32_t index = *cursor >> 1;
    if (index >= kn_typed_length(ctx, array))
        return kn_is_detached(ctx, array) ? kn_throw_detached(ctx) : KN_HOLE;
    *cursor += kn_int(1);
    return kn_typed_element(ctx, array, index);
}

static JSValue next_of_string(JSContext *ctx, JSValue string, JSValue *cursor) {
    KnText text = kn_text(ctx, string);
    uint32_t start = *cursor >> 1, end = start + 1;
    if (start >= text.length)
        return KN_HOLE;
    if (!text.wide) {
        *cursor += kn_int(1);
        return kn_latin1_character(ctx, text.bytes[start]);
    }
    end += kn_splits_pair(&text, end);
    *cursor = kn_int((int32_t)end);
    return kn_substring(ctx, string, start, end);
}

JSValue kn_iteration_next(JSContext *ctx, JSValue iterator, JSValue *cursor) {
    if (!JS_IsInt(*cursor) || *cursor == ENDED_CURSOR)
        return KN_HOLE;
    int class_id = kn_class_of(ctx, iterator);
    JSValue value;
    if (class_id == JS_CLASS_SPARSE_ARRAY && kn_is_indirect(ctx, iterator) &&
        (value = kn_frozen_item(ctx, iterator, *cursor)) != KN_HOLE) {
        *cursor += kn_int(1);
    } else if (class_id == JS_CLASS_MAP || class_id == JS_CLASS_SET) {
        int kind = class_id == JS_CLASS_MAP ? KN_ITERATE_ENTRIES : KN_ITERATE_KEYS;
        value = kn_collection_step(ctx, iterator, cursor, kind);
    } else if (kn_is_typed_class(class_id)) {
        value = next_of_typed_array(ctx, iterator, cursor);
    } else if (kn_is_string(ctx, iterator)) {
        value = next_of_string(ctx, iterator, cursor);
    } else if (class_id == JS_CLASS_MAP_ITERATOR || class_id == JS_CLASS_SET_ITERATOR) {
        value = kn_collection_iterator_step(ctx, iterator);
    } else if (class_id == JS_CLASS_ARRAY_ITERATOR) {
        value = kn_array_iterator_step(ctx, iterator);
        if (value == KN_TAIL_CALL)
            return kn_tail_call(ctx, KN_ROM(protocolStep), JS_UNDEFINED, 2, iterator,
                                KN_ROM(originalArrayNext));
    } else if (class_id == JS_CLASS_ARRAY || class_id == JS_CLASS_SPARSE_ARRAY) {
        value = next_of_array(ctx, iterator, cursor);
    } else {
        return kn_tail_call(ctx, KN_ROM(iteratorStep), JS_UNDEFINED, 1, iterator);
    }
    if (value == KN_HOLE)
        *cursor = ENDED_CURSOR;
    return value;
}

JSValue kn_iteration_close(JSContext *ctx, JSValue iterator, JSValue quietly) {
    /* Every array pattern ends here. No prototype has a `return` until one has an overlay. */
    if (!ctx->rom_overlaid && kn_is_plain_array(ctx, iterator))
        return JS_UNDEFINED;
    int class_id = kn_class_of(ctx, iterator);
    if (class_id == JS_CLASS_GENERATOR &&
        kn_fields(ctx, iterator)[KN_GENERATOR_COROUTINE] == JS_UNDEFINED)
        return JS_UNDEFINED;
    bool is_iterator =
        class_id == JS_CLASS_GENERATOR || steppable_next(ctx, class_id) != JS_UNDEFINED;
    JSValue holder = is_iterator ? iterator : implied_iterator_prototype(ctx, iterator, class_id);
    if (holder == JS_UNDEFINED)
        return kn_tail_call(ctx, KN_ROM(iteratorClose), JS_UNDEFINED, 2, iterator, quietly);
    if (kn_peek(ctx, holder, KN_ATOM(return )) == JS_UNDEFINED)
        return JS_UNDEFINED;
    if (is_iterator)
        return kn_tail_call(ctx, KN_ROM(closeIterator), JS_UNDEFINED, 2, iterator, quietly);
    return kn_tail_call(ctx, KN_ROM(closeImpliedIterator), JS_UNDEFINED, 3, iterator, quietly,
                        original_iterator_method(ctx, class_id));
}

JSValue kn_new_iterator_result(JSContext *ctx, JSValue value, bool done) {
    KN_KEEP(&value);
    JSValue shape = kn_literal_shape(ctx, kn_shape(ctx, KN_ROM(iteratorResultKeys))->keys);
    const uint32_t size = sizeof(KnObject) + 2 * sizeof(JSValue);
    if (JS_IsException(shape) || !KN_RESERVE(size, &shape))
        return JS_EXCEPTION;
    JSValue result = kn_take(ctx, size);
    KnObject *object = kn_heap_pointer(ctx, result - 1);
    object->shape = shape;
    object->slots[0] = value;
    object->slots[1] = JS_NewBool(done);
    return result;
}
