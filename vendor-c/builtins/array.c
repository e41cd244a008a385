/* Array, and the methods that have a fast path on dense arrays. Each falls back to its general
 * version in the library before any side effect. That includes an object as a position, because
 * converting it could change the array. */
#include "array.h"

static void move_array_items(JSValue *target, const JSValue *source, uint32_t count) {
    if (target < source) {
        kn_copy_values(target, source, count);
    } else {
        target += count;
        for (const JSValue *from = source + count; from != source;) {
            *--target = *--from;
            /* Keeps the compiler from calling memmove, which may copy bytes. */
            __asm__("" : "+r"(target));
        }
    }
}

KN_INLINE void set_dense_length(JSContext *ctx, JSValue array, uint32_t length) {
    KN_CELL(KnArray, array)->length = kn_int((int32_t)length);
}

/* Whether ArraySpeciesCreate would make a plain array, unobserved. */
KN_INLINE bool has_array_species(JSContext *ctx, JSValue value) {
    return kn_is_plain_array(ctx, value) && kn_is_pristine(ctx, KN_ROM(ArrayPrototype)) &&
           kn_is_pristine(ctx, KN_ROM(Array));
}

/* The same for a root, which it may replace as KN_OPEN_ARRAY does. */
KN_FROZEN_TEST bool opens_with_species(JSContext *ctx, JSValue *array, bool writes) {
    return has_array_species(ctx, *array) ||
           (KN_SNAPSHOTS && has_array_species(ctx, kn_current_value(ctx, *array)) &&
            kn_frozen_open_array(ctx, array, writes));
}

/* `array` points at a root. */
static JSValue copy_dense_range(JSContext *ctx, const JSValue *array, uint32_t start,
                                uint32_t count) {
    if (!kn_has_room(ctx, kn_array_size(count)) && !kn_reserve_slow(ctx, kn_array_size(count)))
        return JS_EXCEPTION;
    JSValue copy = kn_take_array(ctx, count, count);
    kn_copy_values(kn_array_items(ctx, copy), kn_array_items(ctx, *array) + start, count);
    kn_charge_elements(ctx, count);
    return copy;
}

/* Replaces `removed` elements from `start` on with `items`. `array` and `items` point at roots. */
static int replace_dense_range(JSContext *ctx, const JSValue *array, uint32_t start,
                               uint32_t removed, const JSValue *items, uint32_t added) {
    uint32_t length = kn_array_length(ctx, *array);
    uint32_t new_length = length - removed + added;
    uint32_t after = length - start - removed;
    if (added < removed && start < after) {
        JSValue *elements = kn_array_items(ctx, *array);
        move_array_items(elements + (removed - added), elements, start);
        kn_array_drop_front(ctx, *array, removed - added);
        kn_charge_elements(ctx, start);
    } else if (added != removed) {
        if (kn_array_reserve(ctx, *array, new_length) < 0)
            return -1;
        JSValue *gap = kn_array_items(ctx, *array) + start;
        move_array_items(gap + added, gap + removed, after);
        kn_charge_elements(ctx, after);
        if (added < removed)
            kn_array_truncate(ctx, *array, new_length);
        else
            set_dense_length(ctx, *array, new_length);
    }
    move_array_items(kn_array_items(ctx, *array) + start, items, added);
    return 0;
}

int kn_range_arguments(JSContext *ctx, JSValue *arguments, uint32_t length, uint32_t *start,
                       uint32_t *end) {
    if (kn_array_position(ctx, &arguments[0], length, 0, start) < 0 ||
        kn_array_position(ctx, &arguments[1], length, length, end) < 0)
        return -1;
    if (*end < *start)
        *end = *start;
    return 0;
}

/* ---- Creation ---- */

/* ArrayCreate. A length that the heap could not fill makes a sparse array. */
static JSValue new_array_of_length(JSContext *ctx, JSValue length) {
    uint32_t count = length >> 1;
    if (JS_IsInt(length) && count <= KN_MAX_COUNT && count <= ctx->heap_size / 5) {
        JSValue array = kn_new_array(ctx, count);
        if (array != JS_EXCEPTION)
            set_dense_length(ctx, array, count);
        return array;
    }
    return kn_tail_call(ctx, KN_ROM(newLongArray), JS_UNDEFINED, 1, length);
}

KN_NATIVE(js_array_constructor) {
    argc &= ~FRAME_CF_CTOR;
    if (argc == 1 && kn_is_number(ctx, argv[0]))
        return new_array_of_length(ctx, argv[0]);
    return kn_new_array_from(ctx, argv, (uint32_t)argc);
}

/* (original, length): ArraySpeciesCreate. */
KN_NATIVE(js_array_create_like) {
    if (opens_with_species(ctx, &argv[0], false))
        return new_array_of_length(ctx, argv[1]);
    return kn_fall_back(ctx, KN_ROM(createArrayOfSpecies));
}

KN_NATIVE(js_array_is_array) {
    int class_id = kn_class_of(ctx, argv[0]);
    if (class_id == JS_CLASS_PROXY)
        return kn_fall_back(ctx, KN_ROM(isArray));
    return JS_NewBool(class_id == JS_CLASS_ARRAY || class_id == JS_CLASS_SPARSE_ARRAY);
}

KN_NATIVE(js_get_species) {
    return *this_val;
}

/* ---- Adding and removing ---- */

KN_NATIVE(js_array_unshift) {
    if (!KN_OPEN_ARRAY(this_val, true))
        return kn_fall_back(ctx, KN_ROM(arrayUnshift));
    if (replace_dense_range(ctx, this_val, 0, 0, argv, (uint32_t)argc) < 0)
        return JS_EXCEPTION;
    return KN_CELL(KnArray, *this_val)->length;
}

KN_NATIVE(js_array_splice) {
    if (kn_is_object(ctx, argv[0]) || kn_is_object(ctx, argv[1]) ||
        !opens_with_species(ctx, this_val, true))
        return kn_fall_back(ctx, KN_ROM(arraySplice));
    uint32_t length = kn_array_length(ctx, *this_val), start;
    int32_t wanted = argc == 1 ? INT32_MAX : 0;
    if (kn_array_position(ctx, &argv[0], length, 0, &start) < 0 ||
        (argc > 1 && kn_integer_argument(ctx, &argv[1], &wanted) < 0))
        return JS_EXCEPTION;
    uint32_t removed = wanted < 0 ? 0 : (uint32_t)wanted;
    if (removed > length - start)
        removed = length - start;
    argv[0] = copy_dense_range(ctx, this_val, start, removed);
    uint32_t added = argc > 2 ? (uint32_t)argc - 2 : 0;
    if (argv[0] == JS_EXCEPTION ||
        replace_dense_range(ctx, this_val, start, removed, argv + 2, added) < 0)
        return JS_EXCEPTION;
    return argv[0];
}

/* ---- Copying ---- */

KN_NATIVE(js_array_slice) {
    if (kn_is_object(ctx, argv[0]) || kn_is_object(ctx, argv[1]) ||
        !opens_with_species(ctx, this_val, false))
        return kn_fall_back(ctx, KN_ROM(arraySlice));
    uint32_t start, end;
    if (kn_range_arguments(ctx, argv, kn_array_length(ctx, *this_val), &start, &end) < 0)
        return JS_EXCEPTION;
    return copy_dense_range(ctx, this_val, start, end - start);
}

/* How many elements a value adds to a concatenation; over KN_MAX_COUNT if C cannot tell. */
static uint32_t concatenated_length(JSContext *ctx, JSValue value) {
    if (!kn_is_object(ctx, value))
        return 1;
    value = kn_current(ctx, value);
    int class_id = kn_shape(ctx, value)->class_id;
    if (class_id == JS_CLASS_SPARSE_ARRAY ||
        kn_peek(ctx, value, KN_ROM(symbolIsConcatSpreadable)) != JS_UNDEFINED)
        return KN_MAX_COUNT + 1;
    return class_id == JS_CLASS_ARRAY ? kn_array_length(ctx, value) : 1;
}

KN_NATIVE(js_array_concat) {
    uint32_t total = has_array_species(ctx, kn_current_value(ctx, *this_val))
                         ? concatenated_length(ctx, *this_val)
                         : UINT32_MAX;
    for (int i = 0; i < argc && total <= KN_MAX_COUNT; i++)
        total += concatenated_length(ctx, argv[i]);
    if (total > KN_MAX_COUNT)
        return kn_fall_back(ctx, KN_ROM(arrayConcat));
    JSValue result = kn_new_array(ctx, total);
    if (result == JS_EXCEPTION)
        return result;
    JSValue *target = kn_array_items(ctx, result);
    for (int i = -1; i < argc; i++) {
        JSValue part = i < 0 ? *this_val : argv[i];
        JSValue holder = kn_current_value(ctx, part);
        if (kn_class_of(ctx, holder) == JS_CLASS_ARRAY) {
            uint32_t count = kn_array_length(ctx, holder);
            move_array_items(target, kn_array_items(ctx, holder), count);
            target += count;
        } else {
            *target++ = part;
        }
    }
    set_dense_length(ctx, result, total);
    kn_charge_elements(ctx, total);
    return result;
}

/* ---- Changing in place ---- */

KN_NATIVE(js_array_reverse) {
    if (!kn_is_fast_array(ctx, *this_val))
        return kn_fall_back(ctx, KN_ROM(arrayReverse));
    uint32_t length = kn_array_length(ctx, *this_val);
    JSValue *low = kn_array_items(ctx, *this_val), *high = low + length;
    while (high - low > 1) {
        JSValue item = *--high;
        *high = *low;
        *low++ = item;
    }
    kn_charge_elements(ctx, length);
    return *this_val;
}

KN_NATIVE(js_array_fill) {
    if (!kn_is_fast_array(ctx, *this_val) || kn_is_object(ctx, argv[1]) ||
        kn_is_object(ctx, argv[2]))
        return kn_fall_back(ctx, KN_ROM(arrayFill));
    uint32_t start, end;
    if (kn_range_arguments(ctx, argv + 1, kn_array_length(ctx, *this_val), &start, &end) < 0)
        return JS_EXCEPTION;
    JSValue *items = kn_array_items(ctx, *this_val), value = argv[0];
    for (uint32_t i = start; i < end; i++)
        items[i] = value;
    kn_charge_elements(ctx, end - start);
    return *this_val;
}

/* ---- Reading ---- */

KN_NATIVE(js_array_at) {
    if (!JS_IsInt(argv[0]) || !KN_OPEN_ARRAY(this_val, false))
        return kn_fall_back(ctx, KN_ROM(arrayAt));
    uint32_t length = kn_array_length(ctx, *this_val);
    int32_t relative = kn_int_value(argv[0]);
    uint32_t index = (uint32_t)relative + (relative < 0 ? length : 0);
    return index < length ? kn_hole_as_undefined(kn_array_items(ctx, *this_val)[index])
                          : JS_UNDEFINED;
}

/* Only a native can tell an absent initial value from undefined without making an array. */
KN_NATIVE(js_array_reduce) {
    return kn_tail_call(ctx, KN_ROM(arrayReduce), *this_val, 2, argv[0],
                        argc > 1 ? argv[1] : KN_HOLE);
}

KN_NATIVE(js_array_join) {
    JSValue given = *this_val;
    if (kn_is_object(ctx, argv[0]) || !KN_OPEN_ARRAY(this_val, false))
        return kn_fall_back(ctx, KN_ROM(arrayJoin));
    bool replaced = KN_SNAPSHOTS && *this_val != given;
    if (argv[0] == JS_UNDEFINED)
        argv[0] = kn_latin1_character(ctx, ',');
    if (kn_string_argument(ctx, &argv[0]) < 0)
        return JS_EXCEPTION;
    uint32_t length = kn_array_length(ctx, *this_val);
    if (length == 0)
        return kn_empty_string(ctx);

    /* Measure the strings first, so that joining only strings allocates once. */
    uint32_t separator_length = kn_string_length(ctx, argv[0]);
    uint64_t size = (uint64_t)separator_length * (length - 1);
    uint32_t headers = separator_length ? kn_header(ctx, argv[0]) : 0;
    bool only_strings = true;
    const JSValue *items = kn_array_items(ctx, *this_val);
    for (uint32_t i = 0; i < length; i++) {
        if (kn_is_string(ctx, items[i])) {
            size += kn_string_length(ctx, items[i]);
            headers |= kn_header(ctx, items[i]);
        } else if (kn_is_object(ctx, items[i])) {
            if (replaced)
                *this_val = given;
            return kn_fall_back(ctx, KN_ROM(arrayJoin));
        } else {
            only_strings = false;
        }
    }
    kn_charge(ctx, length);
    bool wide = headers & KN_STRING_WIDE;
    uint32_t measured = size > KN_MAX_COUNT ? KN_MAX_COUNT + 1 : (uint32_t)size;

    if (only_strings) {
        JSValue result = kn_new_flat_string(ctx, measured, wide);
        if (result == JS_EXCEPTION)
            return result;
        uint8_t *target = kn_flat_bytes(ctx, result);
        KnText separator = kn_text(ctx, argv[0]);
        items = kn_array_items(ctx, *this_val);
        for (uint32_t i = 0; i < length; i++) {
            if (i > 0 && separator_length > 0) {
                kn_copy_text(target, wide, &separator, 0, separator_length);
                target += separator_length << wide;
            }
            KnText text = kn_text(ctx, items[i]);
            kn_copy_text(target, wide, &text, 0, text.length);
            target += text.length << wide;
        }
        return result;
    }

    KN_BUILDER(builder);
    kn_builder_reserve(ctx, &builder, measured, wide);
    for (uint32_t i = 0; i < length && builder.storage != JS_EXCEPTION; i++) {
        if (i > 0)
            kn_append_value(ctx, &builder, argv[0]);
        JSValue item = kn_hole_as_undefined(kn_array_items(ctx, *this_val)[i]);
        if (!kn_is_nullish(item))
            kn_append_value(ctx, &builder, item);
    }
    return kn_builder_finish(ctx, &builder);
}

/* (object, index, end): an index below `end` such that no element lies after `index` and up to it.
 * It crosses a long gap in a sparse array in the time that a look at every key takes. */
KN_COLD KN_NATIVE(js_array_end_of_gap) {
    argv[0] = kn_current_value(ctx, argv[0]);
    if (kn_class_of(ctx, argv[0]) != JS_CLASS_SPARSE_ARRAY || ctx->indexed_prototypes ||
        kn_in_rom(ctx, argv[0]))
        return argv[1];
    const KnShape *shape = kn_shape(ctx, argv[0]);
    uint32_t last = (uint32_t)kn_number_to_int32(ctx, argv[1]), index;
    uint32_t next = (uint32_t)kn_number_to_int32(ctx, argv[2]);
    for (uint32_t probes = shape->count / 4; probes > 0 && last < KN_INT_MAX; probes--, last++) {
        if (last + 1 == next || kn_has(ctx, argv[0], kn_int((int32_t)last + 1)) == JS_TRUE)
            return kn_int((int32_t)last);
    }
    for (uint32_t i = 0; i < shape->count; i++) {
        KnKey key = kn_shape_keys(ctx, shape)[i];
        if (key != KN_HOLE && kn_array_index(ctx, key, &index) && index > last && index < next)
            next = index;
    }
    kn_charge(ctx, shape->count);
    return JS_NewUint32(ctx, next - 1);
}

/* ---- For sort (library/array_sort.ts) ---- */

/* A copy of a dense array that has no hole and no undefined, or else undefined. */
KN_NATIVE(js_array_copy_if_packed) {
    argv[0] = kn_current_value(ctx, argv[0]);
    if (kn_class_of(ctx, argv[0]) != JS_CLASS_ARRAY)
        return JS_UNDEFINED;
    uint32_t length = kn_array_length(ctx, argv[0]);
    const JSValue *items = kn_array_items(ctx, argv[0]);
    for (uint32_t i = 0; i < length; i++) {
        if (kn_hole_as_undefined(items[i]) == JS_UNDEFINED)
            return JS_UNDEFINED;
    }
    return copy_dense_range(ctx, &argv[0], 0, length);
}

/* (list, count): a copy of the first `count` items. */
KN_NATIVE(js_array_copy_list_front) {
    return copy_dense_range(ctx, &argv[0], 0, argv[1] >> 1);
}

/* (target, source, start, count), between lists that are long enough. */
KN_NATIVE(js_array_copy_to_front) {
    move_array_items(kn_array_items(ctx, argv[0]), kn_array_items(ctx, argv[1]) + (argv[2] >> 1),
                     argv[3] >> 1);
    return JS_UNDEFINED;
}

/* (array, list): if the array is still dense and as long as the list, it takes the list's items. */
KN_NATIVE(js_array_overwrite) {
    if (!KN_OPEN_ARRAY(&argv[0], true) ||
        kn_array_length(ctx, argv[0]) != kn_array_length(ctx, argv[1]))
        return JS_FALSE;
    KN_CELL(KnArray, argv[0])->elements = KN_CELL(KnArray, argv[1])->elements;
    return JS_TRUE;
}

/* The order of a sort without a comparator. */
KN_NATIVE(js_array_compare_as_text) {
    if (kn_string_argument(ctx, &argv[0]) < 0 || kn_string_argument(ctx, &argv[1]) < 0)
        return JS_EXCEPTION;
    return kn_int(kn_compare_strings(ctx, argv[0], argv[1]) < 0 ? -1 : 0);
}
