/* The typed arrays' constructors, and the methods that work on their bytes. */
#include "array.h"

int kn_require_typed(JSContext *ctx, JSValue value) {
    int class_id = kn_class_of(ctx, value);
    if (!kn_is_typed_class(class_id))
        kn_throw_about(ctx, JS_CLASS_TYPE_ERROR, "% is not a typed array", value);
    else if (kn_is_detached(ctx, value))
        kn_throw_detached(ctx);
    else
        return class_id;
    return -1;
}

KN_INLINE bool is_bigint_class(int class_id) {
    return class_id >= JS_CLASS_BIGINT64_ARRAY;
}

JSValue kn_element_argument(JSContext *ctx, JSValue *argument, int class_id) {
    if (JS_IsInt(*argument) && !is_bigint_class(class_id))
        return *argument;
    if (kn_primitive_argument(ctx, argument) < 0)
        return JS_EXCEPTION;
    return kn_typed_convert(ctx, class_id, *argument);
}

JSValue kn_typed_element(JSContext *ctx, JSValue view, uint32_t index) {
    int class_id = kn_shape(ctx, view)->class_id;
    return kn_typed_load(ctx, class_id,
                         kn_typed_bytes(ctx, view) + (index << kn_typed_shift(class_id)));
}

/* An element's bits, with no regard for its type. */
static uint64_t load_element_bits(const uint8_t *bytes, uint32_t shift, uint32_t index) {
    const void *element = bytes + (index << shift);
    if (shift < 2)
        return shift == 0 ? bytes[index] : *(const KnUnit *)element;
    const KnWord *words = element;
    return shift == 2 ? words[0] : (uint64_t)words[1] << 32 | words[0];
}

static void store_element_bits(uint8_t *bytes, uint32_t shift, uint32_t index, uint64_t bits) {
    void *element = bytes + (index << shift);
    KnWord *words = element;
    if (shift == 0) {
        bytes[index] = (uint8_t)bits;
    } else if (shift == 1) {
        *(KnUnit *)element = (uint16_t)bits;
    } else {
        words[0] = (uint32_t)bits;
        if (shift == 3)
            words[1] = (uint32_t)(bits >> 32);
    }
}

static JSValue new_typed_array(JSContext *ctx, int class_id, uint32_t length) {
    JSValue data = kn_new_buffer_data(ctx, length, kn_typed_shift(class_id));
    return kn_new_view(ctx, class_id, JS_UNDEFINED, data, 0, length);
}

/* A new array with part of another's elements. `view` points at a root. */
static JSValue copy_typed_range(JSContext *ctx, const JSValue *view, uint32_t start,
                                uint32_t count) {
    int class_id = kn_shape(ctx, *view)->class_id;
    uint32_t shift = kn_typed_shift(class_id);
    JSValue copy = new_typed_array(ctx, class_id, count);
    if (copy != JS_EXCEPTION)
        kn_copy_bytes(kn_typed_bytes(ctx, copy), kn_typed_bytes(ctx, *view) + (start << shift),
                      count << shift);
    return copy;
}

/* Whether a dense array's elements can be converted without running any JavaScript. */
static bool holds_only_primitives(JSContext *ctx, JSValue array) {
    const JSValue *items = kn_array_items(ctx, array);
    for (uint32_t i = kn_array_length(ctx, array); i > 0; i--) {
        if (items[i - 1] == KN_HOLE || kn_is_object(ctx, items[i - 1]))
            return false;
    }
    return true;
}

/* Stores the elements of a typed array, or of a dense array of primitives, from `offset` on. Both
 * point at roots, and `source` may be overwritten. */
static int store_typed_elements(JSContext *ctx, const JSValue *target, uint32_t offset,
                                JSValue *source) {
    int class_id = kn_shape(ctx, *target)->class_id,
        source_class = kn_shape(ctx, *source)->class_id;
    uint32_t shift = kn_typed_shift(class_id), count = kn_typed_length(ctx, *source);
    if (source_class == class_id) {
        memmove(kn_typed_bytes(ctx, *target) + (offset << shift), kn_typed_bytes(ctx, *source),
                count << shift);
        kn_charge_elements(ctx, count);
        return 0;
    }
    bool typed = source_class != JS_CLASS_ARRAY;
    if (typed && is_bigint_class(class_id) != is_bigint_class(source_class)) {
        JS_ThrowTypeError(ctx, "cannot mix typed arrays of BigInts and of numbers");
        return -1;
    }
    if (typed && kn_view_data(ctx, *source) == kn_view_data(ctx, *target)) {
        *source = copy_typed_range(ctx, source, 0, count);
        if (*source == JS_EXCEPTION)
            return -1;
    }
    for (uint32_t i = 0; i < count; i++) {
        JSValue value = typed ? kn_typed_element(ctx, *source, i) : kn_array_items(ctx, *source)[i];
        if (!typed && (!JS_IsInt(value) || is_bigint_class(class_id)))
            value = kn_typed_convert(ctx, class_id, value);
        if (value == JS_EXCEPTION)
            return -1;
        kn_typed_store(ctx, class_id, kn_typed_bytes(ctx, *target) + ((offset + i) << shift),
                       value);
    }
    kn_charge(ctx, count / 2);
    return 0;
}

/* ---- Creation ---- */

/* (buffer, offset, length) */
static KN_COLD JSValue new_typed_over_buffer(JSContext *ctx, int class_id, JSValue *argv) {
    uint32_t shift = kn_typed_shift(class_id), misaligned = (1u << shift) - 1, offset, length = 0;
    bool to_end = argv[2] == JS_UNDEFINED;
    if (kn_index_argument(ctx, &argv[1], &offset) < 0)
        return JS_EXCEPTION;
    if (offset & misaligned)
        return JS_ThrowRangeError(ctx, "the offset must be a multiple of %d", 1 << shift);
    if (!to_end && kn_index_argument(ctx, &argv[2], &length) < 0)
        return JS_EXCEPTION;
    if (kn_is_detached(ctx, argv[0]))
        return kn_throw_detached(ctx);
    uint32_t size = KN_CELL(KnArrayBuffer, kn_current(ctx, argv[0]))->length >> 1;
    if (to_end && (size & misaligned))
        return JS_ThrowRangeError(ctx, "the buffer's length must be a multiple of %d", 1 << shift);
    if (offset > size || length > (size - offset) >> shift)
        return JS_ThrowRangeError(ctx, "the typed array would not fit in its buffer");
    return kn_new_view(ctx, class_id, JS_UNDEFINED, argv[0], offset,
                       to_end ? (size - offset) >> shift : length);
}

KN_NATIVE_MAGIC(js_typed_constructor) {
    if (!(argc & FRAME_CF_CTOR))
        return JS_ThrowTypeError(ctx, "a typed array's constructor requires 'new'");
    int source_class = kn_class_of(ctx, argv[0]);
    if (source_class < 0) {
        uint32_t length;
        if (kn_index_argument(ctx, &argv[0], &length) < 0)
            return JS_EXCEPTION;
        return new_typed_array(ctx, magic, length);
    }
    if (source_class == JS_CLASS_ARRAY_BUFFER)
        return new_typed_over_buffer(ctx, magic, argv);
    if (kn_is_typed_class(source_class)) {
        if (kn_is_detached(ctx, argv[0]))
            return kn_throw_detached(ctx);
    } else if (!kn_iterates_plainly(ctx, argv[0]) || !holds_only_primitives(ctx, argv[0])) {
        return kn_tail_call(ctx, KN_ROM(typedArrayFromObject), JS_UNDEFINED, 2, kn_int(magic),
                            argv[0]);
    }
    argv[1] = new_typed_array(ctx, magic, kn_typed_length(ctx, argv[0]));
    if (argv[1] == JS_EXCEPTION || store_typed_elements(ctx, &argv[1], 0, &argv[0]) < 0)
        return JS_EXCEPTION;
    return argv[1];
}

KN_COLD KN_NATIVE(js_typed_abstract_constructor) {
    return JS_ThrowTypeError(ctx, "TypedArray is an abstract class");
}

/* Whether the species of a typed array is its class's constructor, and nothing can see the look-up.
 * `view` points at a root. */
static bool has_typed_species(JSContext *ctx, const JSValue *view) {
    const KnShape *shape = kn_shape(ctx, kn_current(ctx, *view));
    JSValue prototype = KN_CELL(KnShape, ctx->rom->class_shapes[shape->class_id])->prototype;
    if (shape->count != 0 || shape->prototype != prototype)
        return false;
    if (!ctx->rom_overlaid)
        return true;
    if (!kn_is_pristine(ctx, prototype) || !kn_is_pristine(ctx, KN_ROM(TypedArray)))
        return false;
    JSValue constructor = kn_peek(ctx, prototype, KN_ATOM(constructor));
    KnProperty species;
    return kn_is_object(ctx, constructor) && kn_is_pristine(ctx, constructor) &&
           kn_get_own(ctx, constructor, KN_ROM(symbolSpecies), &species) == 0;
}

/* (exemplar, length): TypedArraySpeciesCreate. */
KN_COLD KN_NATIVE(js_typed_create_like) {
    if (!has_typed_species(ctx, &argv[0]))
        return kn_fall_back(ctx, KN_ROM(createTypedOfSpecies));
    return new_typed_array(ctx, kn_shape(ctx, argv[0])->class_id, argv[1] >> 1);
}

/* The length of a typed array that is not detached. */
KN_NATIVE(js_typed_validate) {
    if (kn_require_typed(ctx, argv[0]) < 0)
        return JS_EXCEPTION;
    return kn_view_length(ctx, argv[0]);
}

KN_NATIVE(js_typed_subarray) {
    int class_id = kn_class_of(ctx, *this_val);
    if (!kn_is_typed_class(class_id))
        return kn_throw_about(ctx, JS_CLASS_TYPE_ERROR, "% is not a typed array", *this_val);
    JSValue buffer = kn_view_buffer(ctx, *this_val);
    if (buffer == JS_EXCEPTION)
        return buffer;
    if (kn_is_object(ctx, argv[0]) || kn_is_object(ctx, argv[1]) ||
        kn_is_detached(ctx, *this_val) || !has_typed_species(ctx, this_val))
        return kn_fall_back(ctx, KN_ROM(typedSubarray));
    uint32_t start, end;
    if (kn_range_arguments(ctx, argv, kn_typed_length(ctx, *this_val), &start, &end) < 0)
        return JS_EXCEPTION;
    const KnTypedArray *view = KN_CELL(KnTypedArray, *this_val);
    return kn_new_view(ctx, class_id, JS_UNDEFINED, view->buffer,
                       (view->offset >> 1) + (start << kn_typed_shift(class_id)), end - start);
}

KN_COLD KN_NATIVE(js_typed_slice) {
    if (kn_require_typed(ctx, *this_val) < 0)
        return JS_EXCEPTION;
    if (kn_is_object(ctx, argv[0]) || kn_is_object(ctx, argv[1]) ||
        !has_typed_species(ctx, this_val))
        return kn_fall_back(ctx, KN_ROM(typedSlice));
    uint32_t start, end;
    if (kn_range_arguments(ctx, argv, kn_typed_length(ctx, *this_val), &start, &end) < 0)
        return JS_EXCEPTION;
    return copy_typed_range(ctx, this_val, start, end - start);
}

/* ---- Changing in place ---- */

KN_NATIVE(js_typed_set) {
    if (!kn_is_typed_class(kn_class_of(ctx, *this_val)))
        return kn_throw_about(ctx, JS_CLASS_TYPE_ERROR, "% is not a typed array", *this_val);
    int32_t offset = 0;
    if (argv[1] != JS_UNDEFINED && kn_integer_argument(ctx, &argv[1], &offset) < 0)
        return JS_EXCEPTION;
    if (offset < 0)
        return kn_throw_about(ctx, JS_CLASS_RANGE_ERROR, "% is not a valid offset", argv[1]);
    int source_class = kn_class_of(ctx, argv[0]);
    bool typed = kn_is_typed_class(source_class);
    if (kn_is_detached(ctx, *this_val) || (typed && kn_is_detached(ctx, argv[0])))
        return kn_throw_detached(ctx);
    if ((!typed && (source_class != JS_CLASS_ARRAY || !holds_only_primitives(ctx, argv[0]))) ||
        (uint32_t)offset + kn_typed_length(ctx, argv[0]) > kn_typed_length(ctx, *this_val))
        return kn_fall_back(ctx, KN_ROM(typedSet));
    if (!kn_open_view(ctx, this_val))
        return JS_EXCEPTION;
    return store_typed_elements(ctx, this_val, (uint32_t)offset, &argv[0]) < 0 ? JS_EXCEPTION
                                                                               : JS_UNDEFINED;
}

KN_COLD KN_NATIVE(js_typed_fill) {
    int class_id = kn_require_typed(ctx, *this_val);
    if (class_id < 0 || !kn_open_view(ctx, this_val))
        return JS_EXCEPTION;
    JSValue numeric = kn_element_argument(ctx, &argv[0], class_id);
    if (numeric == JS_EXCEPTION)
        return numeric;
    uint32_t element[2], start, end, shift = kn_typed_shift(class_id);
    kn_typed_store(ctx, class_id, element, numeric);
    if (kn_range_arguments(ctx, argv + 1, kn_typed_length(ctx, *this_val), &start, &end) < 0)
        return JS_EXCEPTION;
    uint8_t *bytes = kn_typed_bytes(ctx, *this_val) + (start << shift);
    uint32_t size = (end - start) << shift;
    if (shift == 0) {
        memset(bytes, *(uint8_t *)element, size);
    } else if (size > 0) {
        /* Each copy doubles the part that is filled. */
        kn_copy_bytes(bytes, element, 1u << shift);
        for (uint32_t filled = 1u << shift; filled < size; filled *= 2)
            kn_copy_bytes(bytes + filled, bytes, size - filled < filled ? size - filled : filled);
    }
    kn_charge_elements(ctx, size / 4);
    return *this_val;
}

KN_COLD KN_NATIVE(js_typed_copy_within) {
    int class_id = kn_require_typed(ctx, *this_val);
    if (class_id < 0 || !kn_open_view(ctx, this_val))
        return JS_EXCEPTION;
    uint32_t length = kn_typed_length(ctx, *this_val), shift = kn_typed_shift(class_id);
    uint32_t target, start, end;
    if (kn_position_argument(ctx, &argv[0], length, 0, &target) < 0 ||
        kn_range_arguments(ctx, argv + 1, length, &start, &end) < 0)
        return JS_EXCEPTION;
    uint32_t count = end - start < length - target ? end - start : length - target;
    uint8_t *bytes = kn_typed_bytes(ctx, *this_val);
    memmove(bytes + (target << shift), bytes + (start << shift), count << shift);
    kn_charge_elements(ctx, count);
    return *this_val;
}

KN_COLD KN_NATIVE(js_typed_reverse) {
    int class_id = kn_require_typed(ctx, *this_val);
    if (class_id < 0 || !kn_open_view(ctx, this_val))
        return JS_EXCEPTION;
    uint32_t length = kn_typed_length(ctx, *this_val), size = 1u << kn_typed_shift(class_id);
    uint8_t *low = kn_typed_bytes(ctx, *this_val), *high = low + length * size;
    for (uint32_t pairs = length / 2; pairs > 0; pairs--, low += size) {
        high -= size;
        for (uint32_t i = 0; i < size; i++) {
            uint8_t byte = low[i];
            low[i] = high[i];
            high[i] = byte;
        }
    }
    kn_charge_elements(ctx, length * size);
    return *this_val;
}

/* ---- Searching ---- */

/* indexOf and includes, of a small integer among integers. */
KN_NATIVE_MAGIC(js_typed_search) {
    int class_id = kn_require_typed(ctx, *this_val);
    if (class_id < 0)
        return JS_EXCEPTION;
    bool includes = magic == KN_SEARCH_INCLUDES;
    if (class_id >= JS_CLASS_FLOAT32_ARRAY || !JS_IsInt(argv[0]) ||
        (argv[1] != JS_UNDEFINED && !JS_IsInt(argv[1])))
        return kn_fall_back(ctx, includes ? KN_ROM(typedIncludes) : KN_ROM(typedIndexOf));
    uint32_t length = kn_typed_length(ctx, *this_val), shift = kn_typed_shift(class_id), index;
    kn_position_argument(ctx, &argv[1], length, 0, &index);
    uint32_t wanted = 0, start = index;
    kn_typed_store(ctx, class_id, &wanted, argv[0]);
    bool negative_unsigned = class_id == JS_CLASS_UINT32_ARRAY && kn_int_value(argv[0]) < 0;
    if (negative_unsigned || kn_typed_load(ctx, class_id, &wanted) != argv[0])
        index = length;
    const uint8_t *bytes = kn_typed_bytes(ctx, *this_val);
    if (shift == 0) {
        while (index < length && bytes[index] != wanted)
            index++;
    } else {
        while (index < length && load_element_bits(bytes, shift, index) != wanted)
            index++;
    }
    kn_charge_elements(ctx, index - start);
    return includes ? JS_NewBool(index < length) : kn_int(index < length ? (int32_t)index : -1);
}

/* ---- Sorting without a comparator ---- */

/* Recodes the elements so that their order is that of unsigned integers, or changes them back. */
static KN_COLD void recode_for_sorting(uint8_t *bytes, int class_id, uint32_t length, bool back) {
    uint32_t shift = kn_typed_shift(class_id);
    bool floating = class_id == JS_CLASS_FLOAT32_ARRAY || class_id == JS_CLASS_FLOAT64_ARRAY;
    bool is_signed = class_id == JS_CLASS_INT8_ARRAY || class_id == JS_CLASS_INT16_ARRAY ||
                     class_id == JS_CLASS_INT32_ARRAY || class_id == JS_CLASS_BIGINT64_ARRAY;
    if (!floating && !is_signed)
        return;
    uint64_t sign = (uint64_t)1 << ((8u << shift) - 1);
    uint64_t infinity = shift == 2 ? 0x7f800000 : 0x7ff0000000000000;
    for (uint32_t i = 0; i < length; i++) {
        uint64_t bits = load_element_bits(bytes, shift, i);
        /* Without its sign, a NaN sorts last. */
        if (floating && !back && (bits & ~sign) > infinity)
            bits &= ~sign;
        bool negative = ((bits & sign) != 0) != back;
        store_element_bits(bytes, shift, i, floating && negative ? ~bits : bits ^ sign);
    }
}

/* Puts `bits` in its place in the heap of `length` elements whose root is vacant. */
static void sift_element_down(uint8_t *bytes, uint32_t shift, uint32_t root, uint32_t length,
                              uint64_t bits) {
    for (uint32_t child; (child = 2 * root + 1) < length; root = child) {
        uint64_t larger = load_element_bits(bytes, shift, child);
        uint64_t sibling = child + 1 < length ? load_element_bits(bytes, shift, child + 1) : 0;
        if (sibling > larger) {
            larger = sibling;
            child++;
        }
        if (larger <= bits)
            break;
        store_element_bits(bytes, shift, root, larger);
    }
    store_element_bits(bytes, shift, root, bits);
}

/* Heapsort needs no memory, and equal numbers cannot be told apart. */
KN_COLD KN_NATIVE(js_typed_sort_numerically) {
    if (!kn_open_view(ctx, &argv[0]))
        return JS_EXCEPTION;
    int class_id = kn_shape(ctx, argv[0])->class_id;
    uint32_t length = kn_typed_length(ctx, argv[0]), shift = kn_typed_shift(class_id);
    uint8_t *bytes = kn_typed_bytes(ctx, argv[0]);
    recode_for_sorting(bytes, class_id, length, false);
    for (uint32_t root = length / 2; root-- > 0;)
        sift_element_down(bytes, shift, root, length, load_element_bits(bytes, shift, root));
    for (uint32_t last = length; last-- > 1;) {
        uint64_t bits = load_element_bits(bytes, shift, last);
        store_element_bits(bytes, shift, last, load_element_bits(bytes, shift, 0));
        sift_element_down(bytes, shift, 0, last, bits);
    }
    recode_for_sorting(bytes, class_id, length, true);
    kn_charge(ctx, length * 4);
    return argv[0];
}
