/* Makes the arrays and objects that describe a match. */
#include "regexp.h"

KN_INLINE JSValue result_group(JSContext *ctx, const KnRegExpMatch *match, uint32_t number) {
    const uint32_t *group = kn_match_registers(ctx, match) + number * 2;
    if (group[1] == KN_RE_UNSET_REGISTER)
        return JS_UNDEFINED;
    return kn_substring(ctx, match->subject, group[0], group[1]);
}

JSValue kn_match_group(JSContext *ctx, const KnRegExpMatch *match, uint32_t number) {
    return result_group(ctx, match, number);
}

/* Stores each group's text in a dense array that has the length for them. */
static JSValue result_fill(JSContext *ctx, const KnRegExpMatch *match, JSValue array) {
    KN_KEEP(&array);
    uint32_t count = kn_regexp_program(ctx, match->regexp)->group_count;
    for (uint32_t i = 0; i < count; i++) {
        JSValue group = result_group(ctx, match, i);
        if (JS_IsException(group))
            return group;
        kn_array_items(ctx, array)[i] = group;
    }
    return array;
}

/* An array of holes. */
static JSValue result_new_array(JSContext *ctx, uint32_t length) {
    JSValue array = kn_new_array(ctx, length);
    if (!JS_IsException(array))
        KN_CELL(KnArray, array)->length = kn_int((int32_t)length);
    return array;
}

/* A KN_VALUES cell with each group's name as a key, or KN_HOLE. */
static KN_COLD JSValue result_group_keys(JSContext *ctx, const KnRegExpMatch *match) {
    JSValue program = kn_fields(ctx, match->regexp)[KN_REGEXP_PROGRAM_FIELD];
    JSValue keys = kn_recall(ctx, program, KN_ATOM(groups));
    if (keys != KN_HOLE)
        return keys;
    KN_KEEP(&program, &keys);
    keys = kn_new_values(ctx, KN_CELL(KnRegExpProgram, program)->group_count);
    if (JS_IsException(keys))
        return keys;
    for (uint32_t offset = KN_CELL(KnRegExpProgram, program)->names;;) {
        const KnUnit *entry = kn_regexp_code(KN_CELL(KnRegExpProgram, program)) + offset;
        if (entry[0] == 0)
            break;
        uint32_t number = entry[0], length = entry[1];
        KN_BUILDER(builder);
        for (offset += 2; length > 0; length--)
            kn_append_code_point(ctx, &builder,
                                 kn_regexp_code(KN_CELL(KnRegExpProgram, program))[offset++]);
        JSValue name = kn_builder_finish(ctx, &builder);
        KnKey key = JS_IsException(name) ? name : kn_intern(ctx, name);
        if (JS_IsException(key))
            return key;
        kn_items(ctx, keys)[number] = key;
    }
    kn_remember(ctx, program, KN_ATOM(groups), keys);
    return keys;
}

/* The items of a dense array by their groups' names, or undefined if there are no names. */
static KN_NOINLINE JSValue result_by_name(JSContext *ctx, const KnRegExpMatch *match,
                                          JSValue array) {
    if (kn_regexp_program(ctx, match->regexp)->names == 0)
        return JS_UNDEFINED;
    JSValue keys = JS_UNDEFINED, object = JS_UNDEFINED;
    KN_KEEP(&array, &keys, &object);
    keys = result_group_keys(ctx, match);
    if (JS_IsException(keys))
        return keys;
    object = kn_new_instance(ctx, JS_CLASS_OBJECT, JS_NULL);
    for (uint32_t i = 1; i < kn_count(ctx, keys) && !JS_IsException(object); i++) {
        KnKey key = kn_items(ctx, keys)[i];
        if (key != KN_HOLE &&
            kn_add_property(ctx, object, key, kn_array_items(ctx, array)[i], KN_PLAIN))
            return JS_EXCEPTION;
    }
    return object;
}

static KN_COLD JSValue result_indices(JSContext *ctx, const KnRegExpMatch *match) {
    JSValue array = result_new_array(ctx, kn_regexp_program(ctx, match->regexp)->group_count);
    if (JS_IsException(array))
        return array;
    KN_KEEP(&array);
    for (uint32_t i = 0; i < kn_array_length(ctx, array); i++) {
        const uint32_t *group = kn_match_registers(ctx, match) + i * 2;
        JSValue ends[] = {kn_int((int32_t)group[0]), kn_int((int32_t)group[1])};
        JSValue pair =
            group[1] == KN_RE_UNSET_REGISTER ? JS_UNDEFINED : kn_new_array_from(ctx, ends, 2);
        if (JS_IsException(pair))
            return pair;
        kn_array_items(ctx, array)[i] = pair;
    }
    JSValue groups = result_by_name(ctx, match, array);
    if (JS_IsException(groups) || kn_add_property(ctx, array, KN_ATOM(groups), groups, KN_PLAIN))
        return JS_EXCEPTION;
    return array;
}

/* The properties of a match array, which all lie in its spilled slot. */
enum {
    RESULT_INDEX,
    RESULT_INPUT,
    RESULT_GROUPS,
    RESULT_PROPERTY_COUNT
};

/* Makes a match array the long way, and remembers its shape. */
static KN_COLD JSValue result_first_array(JSContext *ctx, uint32_t length) {
    JSValue array = result_new_array(ctx, length);
    if (JS_IsException(array))
        return array;
    KN_KEEP(&array);
    if (kn_add_property(ctx, array, KN_ATOM(index), JS_UNDEFINED, KN_PLAIN) ||
        kn_add_property(ctx, array, KN_ATOM(input), JS_UNDEFINED, KN_PLAIN) ||
        kn_add_property(ctx, array, KN_ATOM(groups), JS_UNDEFINED, KN_PLAIN))
        return JS_EXCEPTION;
    if (!(kn_shape(ctx, array)->flags & KN_SHAPE_OWNED))
        kn_remember(ctx, KN_ATOM(input), KN_ATOM(groups), KN_CELL(KnArray, array)->shape);
    return array;
}

/* A match array of holes, whose properties are undefined. */
KN_INLINE JSValue result_blank_array(JSContext *ctx, uint32_t length) {
    const uint32_t property_bytes = 4 + RESULT_PROPERTY_COUNT * 4;
    uint32_t bytes = (uint32_t)sizeof(KnArray) + property_bytes + 4 + length * 4;
    JSValue shape = kn_recall(ctx, KN_ATOM(input), KN_ATOM(groups));
    if (shape == KN_HOLE || !kn_has_room(ctx, bytes))
        return result_first_array(ctx, length);
    JSValue array = kn_take(ctx, bytes);
    JSValue properties = array + (uint32_t)sizeof(KnArray), elements = properties + property_bytes;
    *KN_CELL(KnArray, array) = (KnArray){shape, properties, kn_int((int32_t)length), elements};
    KN_CELL(KnValues, properties)->header = KN_HEADER(KN_VALUES, RESULT_PROPERTY_COUNT);
    for (uint32_t i = 0; i < RESULT_PROPERTY_COUNT; i++)
        kn_items(ctx, properties)[i] = JS_UNDEFINED;
    KN_CELL(KnValues, elements)->header = KN_HEADER(KN_VALUES, length);
    for (uint32_t i = 0; i < length; i++)
        kn_items(ctx, elements)[i] = KN_HOLE;
    return array;
}

static KN_NOINLINE JSValue result_add_extras(JSContext *ctx, const KnRegExpMatch *match,
                                             JSValue array) {
    KN_KEEP(&array);
    JSValue groups = result_by_name(ctx, match, array);
    if (JS_IsException(groups))
        return groups;
    kn_items(ctx, KN_CELL(KnArray, array)->slot)[RESULT_GROUPS] = groups;
    if (!(kn_regexp_program(ctx, match->regexp)->flags & KN_REGEXP_HAS_INDICES))
        return array;
    JSValue indices = result_indices(ctx, match);
    if (JS_IsException(indices) || kn_add_property(ctx, array, KN_ATOM(indices), indices, KN_PLAIN))
        return JS_EXCEPTION;
    return array;
}

JSValue kn_match_array(JSContext *ctx, const KnRegExpMatch *match) {
    const KnRegExpProgram *program = kn_regexp_program(ctx, match->regexp);
    bool has_extras = program->names || program->flags & KN_REGEXP_HAS_INDICES;
    JSValue array = result_blank_array(ctx, program->group_count);
    if (JS_IsException(array))
        return array;
    JSValue *properties = kn_items(ctx, KN_CELL(KnArray, array)->slot);
    properties[RESULT_INDEX] = kn_int((int32_t)kn_match_registers(ctx, match)[0]);
    properties[RESULT_INPUT] = match->subject;
    array = result_fill(ctx, match, array);
    return has_extras && !JS_IsException(array) ? result_add_extras(ctx, match, array) : array;
}

JSValue kn_match_arguments(JSContext *ctx, const KnRegExpMatch *match) {
    const KnRegExpProgram *program = kn_regexp_program(ctx, match->regexp);
    uint32_t count = program->group_count;
    bool named = program->names;
    JSValue array = result_new_array(ctx, count + 2 + named);
    if (JS_IsException(array))
        return array;
    kn_array_items(ctx, array)[count] = kn_int((int32_t)kn_match_registers(ctx, match)[0]);
    kn_array_items(ctx, array)[count + 1] = match->subject;
    array = result_fill(ctx, match, array);
    if (!named || JS_IsException(array))
        return array;
    KN_KEEP(&array);
    JSValue groups = result_by_name(ctx, match, array);
    if (JS_IsException(groups))
        return groups;
    kn_array_items(ctx, array)[count + 2] = groups;
    return array;
}
