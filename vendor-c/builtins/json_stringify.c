/* JSON.stringify of plain data: whatever can be written without running a program's code. Reading
 * it has no effect, so at the first toJSON, getter or proxy the writer gives up, and the library
 * starts again. Each open container has a JsonLevel on the stack. */
#include "date.h"
#include "json.h"

typedef struct KN_ALIASED {
    JSValue container;
    /* An object's keys as an array, unless its shape has them in the right order. */
    JSValue keys;
    /* A tagged integer. */
    JSValue next;
} JsonLevel;

#define JSON_LEVEL_WORDS 3
/* Where there is room, the output starts this large. What it does not use is given back. */
#define JSON_FIRST_CAPACITY 512

typedef enum {
    JSON_GOING,
    JSON_DONE,
    JSON_NOT_PLAIN,
    JSON_FAILED,
} JsonStatus;

typedef struct {
    JSContext *ctx;
    KnBuilder out;
    /* Roots: the key and the value to write next, either of which may be KN_HOLE, and the
     * indentation of one level. */
    JSValue key, value, gap;
    uint32_t depth;
    bool indents;
    /* The innermost container has no member yet. */
    bool empty;
} JsonWriter;

/* Where `count` Latin-1 characters can be written with no more checks, or NULL. */
KN_INLINE uint8_t *json_room(JsonWriter *writer, uint32_t count) {
    KnBuilder *out = &writer->out;
    if (out->wide || (out->capacity - out->length < count &&
                      !kn_builder_reserve(writer->ctx, out, count, false)))
        return NULL;
    return kn_flat_bytes(writer->ctx, out->storage) + out->length;
}

static KN_NOINLINE void write_json_unit(JsonWriter *writer, uint32_t unit) {
    kn_append_unit(writer->ctx, &writer->out, unit);
}

static void write_json_escape(JsonWriter *writer, uint32_t unit) {
    write_json_unit(writer, '\\');
    for (const char *escape = KN_JSON_ESCAPES; *escape; escape += 2) {
        if (unit == (uint8_t)escape[1]) {
            write_json_unit(writer, (uint8_t)escape[0]);
            return;
        }
    }
    write_json_unit(writer, 'u');
    for (int shift = 12; shift >= 0; shift -= 4)
        write_json_unit(writer, (uint8_t)kn_digit_character(unit >> shift & 15));
}

KN_INLINE bool is_plain_json_unit(uint32_t unit) {
    return KN_LIKELY(unit > '\\') || (unit >= ' ' && unit != '"' && unit != '\\');
}

static KN_NOINLINE void write_general_string(JsonWriter *writer, const JSValue *string,
                                             uint8_t suffix) {
    JSContext *ctx = writer->ctx;
    write_json_unit(writer, '"');
    for (uint32_t start = 0;;) {
        KnText text = kn_text(ctx, *string);
        uint32_t end = start, unit;
        for (; is_plain_json_unit(unit = kn_unit_or_zero(&text, end)); end++) {
            if (unit >> 11 != 0xd800 >> 11)
                continue;
            if (unit >= 0xdc00 || kn_unit_or_zero(&text, end + 1) >> 10 != 0xdc00 >> 10)
                break;
            end++;
        }
        kn_append_range(ctx, &writer->out, *string, start, end);
        if (end == text.length)
            break;
        write_json_escape(writer, unit);
        start = end + 1;
    }
    write_json_unit(writer, '"');
    if (suffix)
        write_json_unit(writer, suffix);
}

/* Writes a string in quotes, then `suffix` unless that is 0. `string` is a root. */
KN_INLINE void write_json_string(JsonWriter *writer, const JSValue *string, uint8_t suffix) {
    JSContext *ctx = writer->ctx;
    uint8_t *out = json_room(writer, kn_string_length(ctx, *string) + 3);
    KnText text = kn_text(ctx, *string);
    if (KN_LIKELY(out && !text.wide)) {
        const uint8_t *cursor = text.bytes, *end = cursor + text.length;
        *out++ = '"';
        while (cursor != end && is_plain_json_unit(*cursor))
            *out++ = *cursor++;
        if (KN_LIKELY(cursor == end)) {
            out[0] = '"';
            out[1] = suffix;
            writer->out.length += text.length + 2 + (suffix != 0);
            return;
        }
    }
    write_general_string(writer, string, suffix);
}

static KN_NOINLINE void write_json_number(JsonWriter *writer, JSValue number) {
    JSContext *ctx = writer->ctx;
    KnBuilder *out = &writer->out;
    char buffer[KN_NUMBER_CHARS];
    bool in_place = !out->wide && out->capacity - out->length >= KN_NUMBER_CHARS;
    char *text = in_place ? (char *)kn_flat_bytes(ctx, out->storage) + out->length : buffer;
    uint32_t length = JS_IsInt(number) ? kn_format_int(text, kn_int_value(number))
                                       : kn_format_double(text, kn_double_value(ctx, number));
    if (in_place)
        out->length += length;
    else
        kn_append_latin1(ctx, out, buffer, length);
}

static KN_NOINLINE void write_json_line_break(JsonWriter *writer) {
    JSContext *ctx = writer->ctx;
    write_json_unit(writer, '\n');
    for (uint32_t i = 0; i < writer->depth; i++)
        kn_append_range(ctx, &writer->out, writer->gap, 0, kn_string_length(ctx, writer->gap));
}

/* Whether a shape lists all of an object's keys, and in the standard's order. */
static bool shape_has_json_order(const JSContext *ctx, JSValue object) {
    const KnShape *shape = kn_shape(ctx, object);
    if (shape->class_id != JS_CLASS_OBJECT || !kn_in_heap(ctx, object))
        return false;
    const KnKey *keys = kn_shape_keys(ctx, shape);
    for (uint32_t i = 0; i < shape->count; i++)
        if (JS_IsInt(keys[i]))
            return false;
    return true;
}

KN_INLINE JsonStatus open_json_container(JsonWriter *writer, int class_id) {
    JSContext *ctx = writer->ctx;
    const JsonLevel *levels = (const JsonLevel *)kn_json_top(ctx);
    for (uint32_t i = 0; i < writer->depth; i++) {
        if (levels[i].container == writer->value) {
            JS_ThrowTypeError(ctx, "Converting circular structure to JSON");
            return JSON_FAILED;
        }
    }
    kn_charge(ctx, writer->depth / 16);
    if (writer->depth == KN_JSON_MAX_DEPTH) {
        JS_ThrowRangeError(ctx, "JSON.stringify: nested more than %d deep", KN_JSON_MAX_DEPTH);
        return JSON_FAILED;
    }
    bool is_array = class_id == JS_CLASS_ARRAY;
    writer->key = JS_UNDEFINED;
    if (!is_array && !shape_has_json_order(ctx, writer->value)) {
        uint32_t filter = KN_LIST_STRINGS | KN_LIST_ENUMERABLE_ONLY | KN_LIST_AS_KEYS;
        writer->key = kn_own_keys(ctx, writer->value, filter);
    }
    if (writer->key == JS_EXCEPTION || !kn_json_reserve(ctx, JSON_LEVEL_WORDS))
        return JSON_FAILED;
    ctx->pushed += sizeof(JsonLevel);
    *(JsonLevel *)kn_json_top(ctx) =
        (JsonLevel){writer->value, is_array ? JS_NULL : writer->key, 0};
    writer->depth++;
    writer->empty = true;
    write_json_unit(writer, is_array ? '[' : '{');
    return JSON_GOING;
}

/* Writes what comes before a member's value. */
KN_INLINE void write_json_prefix(JsonWriter *writer) {
    if (!writer->empty)
        kn_append_unit(writer->ctx, &writer->out, ',');
    writer->empty = false;
    if (KN_UNLIKELY(writer->indents) && writer->depth)
        write_json_line_break(writer);
    if (writer->key == KN_HOLE)
        return;
    if (KN_UNLIKELY(JS_IsInt(writer->key))) {
        write_json_unit(writer, '"');
        write_json_number(writer, writer->key);
        kn_append_ascii(writer->ctx, &writer->out, "\":");
    } else {
        write_json_string(writer, &writer->key, ':');
    }
    if (KN_UNLIKELY(writer->indents))
        write_json_unit(writer, ' ');
}

static bool is_plain_json_object(JSContext *ctx, JSValue object, int class_id) {
    switch (class_id) {
    case JS_CLASS_PROXY:
    case JS_CLASS_SPARSE_ARRAY:
    case JS_CLASS_STRING:
    case JS_CLASS_NUMBER:
    case JS_CLASS_BOOLEAN:
    case JS_CLASS_BIGINT:
        return false;
    default:
        return kn_peek(ctx, object, KN_ATOM(toJSON)) == JS_UNDEFINED;
    }
}

/* What toJSON would make of a Date that no program has changed, or KN_HOLE for any other object. */
static KN_NOINLINE JSValue date_as_json(JSContext *ctx, JSValue object) {
    if (kn_header(ctx, object) != ctx->rom->class_shapes[JS_CLASS_DATE] ||
        !kn_is_pristine(ctx, KN_ROM(DatePrototype)))
        return KN_HOLE;
    JSValue time = kn_fields(ctx, object)[0];
    return kn_is_finite(kn_number_value(ctx, time)) ? kn_format_date(ctx, time, KN_DATE_AS_ISO)
                                                    : JS_NULL;
}

/* Writes the key, unless it is KN_HOLE, and the value or its opening bracket. */
KN_INLINE JsonStatus write_json_member(JsonWriter *writer) {
    JSContext *ctx = writer->ctx;
    JSValue value = writer->value;
    int class_id = kn_class_of(ctx, value);
    if (KN_SNAPSHOTS && class_id == JS_CLASS_SPARSE_ARRAY)
        class_id = kn_class_of(ctx, kn_current(ctx, value));
    if (class_id >= 0 && !is_plain_json_object(ctx, value, class_id)) {
        value = writer->value = date_as_json(ctx, value);
        if (value == KN_HOLE || value == JS_EXCEPTION)
            return value == KN_HOLE ? JSON_NOT_PLAIN : JSON_FAILED;
        class_id = -1;
    }
    if (kn_is_bigint(ctx, value))
        return JSON_NOT_PLAIN;
    if (value == JS_UNDEFINED || kn_is_symbol(ctx, value) ||
        (class_id > 0 && kn_is_callable(ctx, value))) {
        if (writer->key != KN_HOLE || !writer->depth)
            return JSON_GOING;
        writer->value = JS_NULL;
        class_id = -1;
    }
    write_json_prefix(writer);
    value = writer->value;
    if (class_id >= 0)
        return open_json_container(writer, class_id);
    if (JS_IsInt(value) || (kn_is_double(ctx, value) && kn_is_finite(kn_double_value(ctx, value))))
        write_json_number(writer, value);
    else if (kn_is_string(ctx, value))
        write_json_string(writer, &writer->value, 0);
    else
        kn_append_latin1(ctx, &writer->out,
                         value == JS_TRUE    ? "true"
                         : value == JS_FALSE ? "false"
                                             : "null",
                         value == JS_FALSE ? 5 : 4);
    return JSON_GOING;
}

/* These three find the next member. They return JSON_DONE if there is none. Other code may have
 * run while the context was suspended, so they rely on nothing that was read before. */

static JsonStatus next_json_element(JsonWriter *writer, JsonLevel *level) {
    JSContext *ctx = writer->ctx;
    uint32_t index = level->next >> 1;
    JSValue array = kn_current(ctx, level->container);
    if (kn_class_of(ctx, array) != JS_CLASS_ARRAY)
        return JSON_NOT_PLAIN;
    if (index >= kn_array_length(ctx, array))
        return JSON_DONE;
    level->next += kn_int(1);
    writer->key = KN_HOLE;
    writer->value = kn_array_items(ctx, array)[index];
    if (writer->value != KN_HOLE)
        return JSON_GOING;
    writer->value = JS_UNDEFINED;
    return ctx->indexed_prototypes ? JSON_NOT_PLAIN : JSON_GOING;
}

static JsonStatus next_json_slot(JsonWriter *writer, JsonLevel *level) {
    JSContext *ctx = writer->ctx;
    const KnShape *shape = kn_shape(ctx, level->container);
    for (uint32_t index = level->next >> 1; index < shape->count; index++) {
        KnKey key = kn_shape_keys(ctx, shape)[index];
        uint32_t attributes = kn_shape_attributes(ctx, shape)[index];
        if (!kn_is_string(ctx, key) || !(attributes & KN_ENUMERABLE))
            continue;
        level->next = kn_int((int32_t)index + 1);
        writer->key = key;
        writer->value = *kn_slot(ctx, level->container, shape, index);
        return attributes & KN_ACCESSOR ? JSON_NOT_PLAIN : JSON_GOING;
    }
    return JSON_DONE;
}

static KN_NOINLINE JsonStatus next_json_listed(JsonWriter *writer, JsonLevel *level) {
    JSContext *ctx = writer->ctx;
    uint32_t index = level->next >> 1;
    if (index >= kn_array_length(ctx, level->keys))
        return JSON_DONE;
    level->next += kn_int(1);
    writer->key = kn_array_items(ctx, level->keys)[index];
    KnProperty property;
    int found = kn_get_own(ctx, level->container, writer->key, &property);
    if (found < 0)
        return JSON_FAILED;
    if (!found || property.flags & KN_ACCESSOR)
        return JSON_NOT_PLAIN;
    writer->value = property.value;
    return JSON_GOING;
}

static void close_json_level(JsonWriter *writer, uint32_t bracket) {
    kn_json_drop(writer->ctx, JSON_LEVEL_WORDS);
    writer->depth--;
    if (writer->indents && !writer->empty)
        write_json_line_break(writer);
    writer->empty = false;
    write_json_unit(writer, bracket);
}

/* Writes the present member and those after it, until the output reaches `pause`. */
static JsonStatus write_json_members(JsonWriter *writer, uint32_t pause) {
    for (;;) {
        JsonStatus status = writer->value == KN_HOLE ? JSON_GOING : write_json_member(writer);
        writer->value = KN_HOLE;
        if (writer->out.storage == JS_EXCEPTION)
            return JSON_FAILED;
        if (status != JSON_GOING)
            return status;
        if (!writer->depth)
            return JSON_DONE;
        if (writer->out.length >= pause)
            return JSON_GOING;
        JsonLevel *level = (JsonLevel *)kn_json_top(writer->ctx);
        status = level->keys == JS_UNDEFINED ? next_json_slot(writer, level)
                 : level->keys == JS_NULL    ? next_json_element(writer, level)
                                             : next_json_listed(writer, level);
        if (status == JSON_DONE)
            close_json_level(writer, level->keys == JS_NULL ? ']' : '}');
        else if (status != JSON_GOING)
            return status;
    }
}

static JSValue save_json_writer(JsonWriter *writer, uint32_t base) {
    JSContext *ctx = writer->ctx;
    if (!kn_json_reserve(ctx, 3))
        return JS_EXCEPTION;
    kn_json_push(ctx, JS_NewBool(writer->empty));
    kn_json_push(ctx, kn_int((int32_t)writer->out.length));
    kn_json_push(ctx, writer->out.storage);
    return kn_json_save(ctx, base);
}

static JsonStatus restore_json_writer(JsonWriter *writer, const JSValue *saved) {
    JSContext *ctx = writer->ctx;
    writer->depth = (kn_array_length(ctx, *saved) - 3) / JSON_LEVEL_WORDS;
    if (!kn_json_restore(ctx, saved))
        return JSON_FAILED;
    const JSValue *top = kn_json_top(ctx);
    KnText storage = kn_text(ctx, top[0]);
    writer->out = (KnBuilder){top[0], top[1] >> 1, storage.length, storage.wide};
    writer->value = KN_HOLE;
    writer->empty = top[2] == JS_TRUE;
    kn_json_drop(ctx, 3);
    return JSON_GOING;
}

/* writePlainJson(value, gap, state) gives what JSON.stringify does; or null if the value is not
 * plain; or, once the budget is spent, the state to pass next time. */
KN_NATIVE(js_json_write_plain) {
    JsonWriter writer = {.ctx = ctx,
                         .out = {.storage = kn_empty_string(ctx)},
                         .key = KN_HOLE,
                         .value = argv[0],
                         .gap = argv[1],
                         .indents = kn_string_length(ctx, argv[1]) != 0,
                         .empty = true};
    KN_KEEP(&writer.out.storage, &writer.key, &writer.value, &writer.gap);
    uint32_t base = ctx->pushed;
    JsonStatus status = JSON_GOING;
    if (argv[2] != JS_UNDEFINED)
        status = restore_json_writer(&writer, argv + 2);
    else if (kn_is_object(ctx, argv[0]) && kn_has_room(ctx, 2 * JSON_FIRST_CAPACITY))
        kn_builder_reserve(ctx, &writer.out, JSON_FIRST_CAPACITY, false);
    for (bool spent = false; status == JSON_GOING && !spent;) {
        uint32_t start = writer.out.length;
        status = write_json_members(&writer, start + KN_JSON_STRIDE + ctx->pushed);
        spent = kn_charge(ctx, (writer.out.length - start) / 4);
    }
    JSValue result = JS_EXCEPTION;
    if (status == JSON_GOING)
        result = save_json_writer(&writer, base);
    else if (status == JSON_NOT_PLAIN)
        result = JS_NULL;
    else if (status == JSON_DONE)
        result = writer.empty ? JS_UNDEFINED : kn_builder_finish(ctx, &writer.out);
    ctx->pushed = base;
    return result;
}
