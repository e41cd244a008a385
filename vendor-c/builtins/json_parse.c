/* JSON.parse without a reviver.
 *
 * An open container's members wait on the stack, so that it can be made at its final size. Below
 * them lie the state of the container around it, and the container itself once it has too many
 * members to wait for. */
#include "json.h"

/* The most values, or keys and values, that wait. */
#define JSON_BATCH 32

typedef enum {
    JSON_IN_NOTHING,
    JSON_IN_ARRAY,
    JSON_IN_OBJECT,
} JsonPlace;

typedef struct {
    JSContext *ctx;
    const JSValue *source;
    /* Refreshed after every allocation. */
    KnText text;
    uint32_t position;
    JsonPlace place;
    uint32_t waiting;
} JsonParser;

bool kn_json_restore(JSContext *ctx, const JSValue *saved) {
    uint32_t count = kn_array_length(ctx, *saved);
    if (!kn_json_reserve(ctx, count))
        return false;
    ctx->pushed += count * 4;
    memcpy(kn_json_top(ctx), kn_array_items(ctx, *saved), count * 4);
    kn_array_truncate(ctx, *saved, 0);
    return true;
}

KN_INLINE void refresh_source(JsonParser *parser) {
    parser->text.bytes = kn_text(parser->ctx, *parser->source).bytes;
}

static KN_COLD JSValue throw_json_syntax(JsonParser *parser, const char *expected) {
    JSContext *ctx = parser->ctx;
    int position = (int)parser->position;
    if (parser->position >= parser->text.length)
        return JS_ThrowSyntaxError(ctx, "Unexpected end of JSON input at position %d: expected %s",
                                   position, expected);
    unsigned unit = kn_text_at(parser->text, parser->position);
    return JS_ThrowSyntaxError(ctx,
                               unit > ' ' && unit <= '~'
                                   ? "Unexpected '%c' in JSON at position %d: expected %s"
                                   : "Unexpected \\u%04x in JSON at position %d: expected %s",
                               unit, position, expected);
}

static KN_NOINLINE uint32_t skip_json_spaces(JsonParser *parser) {
    for (;; parser->position++) {
        uint32_t unit = kn_unit_or_zero(&parser->text, parser->position);
        if (unit != ' ' && unit != '\n' && unit != '\t' && unit != '\r')
            return unit;
    }
}

/* Moves to the next token, and returns its first unit. */
KN_INLINE uint32_t peek_json_token(JsonParser *parser) {
    uint32_t unit = kn_unit_or_zero(&parser->text, parser->position);
    return KN_LIKELY(unit > ' ') ? unit : skip_json_spaces(parser);
}

/* Reads the escape whose backslash has been read. Returns its unit, or -1 at the mistake. */
static int32_t read_json_escape(const KnText *text, uint32_t *position) {
    uint32_t letter = kn_unit_or_zero(text, *position);
    if (letter == 'u') {
        uint32_t unit = 0;
        for (int i = 0; i < 4; i++) {
            uint32_t digit = kn_digit_in_radix(kn_unit_or_zero(text, ++*position));
            if (digit >= 16)
                return -1;
            unit = unit * 16 + digit;
        }
        ++*position;
        return (int32_t)unit;
    }
    for (const char *escape = KN_JSON_ESCAPES; *escape; escape += 2) {
        if (letter == (uint8_t)escape[0]) {
            ++*position;
            return escape[1];
        }
    }
    return -1;
}

/* Any string, in two passes: one checks and measures it, and one copies it. */
static KN_NOINLINE JSValue parse_general_string(JsonParser *parser) {
    JSContext *ctx = parser->ctx;
    uint32_t position = parser->position, length = 0, all_bits = 0, unit;
    for (; (unit = kn_unit_or_zero(&parser->text, parser->position)) != '"'; length++) {
        if (unit < ' ')
            return throw_json_syntax(parser, "'\"' or an escape");
        parser->position++;
        int32_t meaning =
            unit == '\\' ? read_json_escape(&parser->text, &parser->position) : (int32_t)unit;
        if (meaning < 0)
            return throw_json_syntax(parser, "a valid escape");
        all_bits |= (uint32_t)meaning;
    }
    parser->position++;

    bool wide = all_bits > 0xff;
    JSValue string = kn_new_flat_string(ctx, length, wide);
    if (string == JS_EXCEPTION)
        return string;
    refresh_source(parser);
    uint8_t *out = kn_flat_bytes(ctx, string);
    for (uint32_t i = 0; i < length; i++) {
        unit = kn_text_at(parser->text, position++);
        if (unit == '\\')
            unit = (uint32_t)read_json_escape(&parser->text, &position);
        if (wide)
            ((KnUnit *)(void *)out)[i] = (uint16_t)unit;
        else
            out[i] = (uint8_t)unit;
    }
    return string;
}

/* Where the string that starts at `start` closes, if it is Latin-1 without escapes; or else 0. */
KN_INLINE uint32_t find_plain_string_end(const KnText *text, uint32_t start) {
    if (text->wide)
        return 0;
    const uint8_t *end = text->bytes + text->length;
    for (const uint8_t *cursor = text->bytes + start; cursor != end; cursor++) {
        uint32_t byte = *cursor;
        if (KN_LIKELY(byte > '\\') || (byte > '"' && byte != '\\'))
            continue;
        if (byte == '"')
            return (uint32_t)(cursor - text->bytes);
        if (byte == '\\' || byte < ' ')
            break;
    }
    return 0;
}

/* The result is a copy: a slice would keep the whole source alive. */
static JSValue parse_json_string(JsonParser *parser) {
    JSContext *ctx = parser->ctx;
    uint32_t start = ++parser->position, end = find_plain_string_end(&parser->text, start);
    if (!end)
        return parse_general_string(parser);
    parser->position = end + 1;
    if (end - start < 2)
        return end == start ? kn_empty_string(ctx)
                            : kn_latin1_character(ctx, parser->text.bytes[start]);
    JSValue string = kn_new_flat_string(ctx, end - start, false);
    if (string != JS_EXCEPTION) {
        refresh_source(parser);
        kn_copy_bytes(kn_flat_bytes(ctx, string), parser->text.bytes + start, end - start);
    }
    return string;
}

/* Reads a key and its colon. */
static KnKey parse_json_key(JsonParser *parser) {
    if (peek_json_token(parser) != '"')
        return throw_json_syntax(parser, "a property name in double quotes");
    uint32_t start = ++parser->position, end = find_plain_string_end(&parser->text, start);
    KnKey key;
    if (end) {
        parser->position = end + 1;
        key = kn_intern_range(parser->ctx, *parser->source, start, end);
    } else if ((key = parse_general_string(parser)) != JS_EXCEPTION) {
        key = kn_intern(parser->ctx, key);
    }
    if (key == JS_EXCEPTION)
        return key;
    refresh_source(parser);
    if (peek_json_token(parser) != ':')
        return throw_json_syntax(parser, "':'");
    parser->position++;
    return key;
}

/* Returns whether there was any. */
static bool skip_json_digits(JsonParser *parser) {
    uint32_t start = parser->position;
    while (kn_is_decimal_digit(kn_unit_or_zero(&parser->text, parser->position)))
        parser->position++;
    return parser->position != start;
}

/* Checks the fraction and the exponent, and reads the whole number from `start`. */
static KN_NOINLINE JSValue parse_json_double(JsonParser *parser, uint32_t start) {
    bool valid = true;
    if (kn_unit_or_zero(&parser->text, parser->position) == '.') {
        parser->position++;
        valid = skip_json_digits(parser);
    }
    if (valid && (kn_unit_or_zero(&parser->text, parser->position) | 0x20) == 'e') {
        parser->position++;
        kn_scan_sign(&parser->text, &parser->position);
        valid = skip_json_digits(parser);
    }
    if (!valid)
        return throw_json_syntax(parser, "a digit");
    return kn_new_number(parser->ctx, kn_scan_decimal(&parser->text, &start));
}

static JSValue parse_json_number(JsonParser *parser, bool negative) {
    const KnText text = parser->text;
    uint32_t start = parser->position, first = start + negative, end = first, value = 0, unit;
    for (; kn_is_decimal_digit(unit = kn_unit_or_zero(&text, end)); end++)
        value = value * 10 + (unit - '0');
    parser->position = end;
    if (end == first)
        return throw_json_syntax(parser, negative ? "a digit" : "a value");
    if (end - first > 1 && kn_text_at(text, first) == '0') {
        parser->position = first + 1;
        return throw_json_syntax(parser, "no digit after a leading zero");
    }
    if (unit == '.' || (unit | 0x20) == 'e' || end - first > 9 || (negative && !value))
        return parse_json_double(parser, start);
    return kn_int(negative ? -(int32_t)value : (int32_t)value);
}

static JSValue parse_json_word(JsonParser *parser, const char *word, JSValue value) {
    for (const char *letter = word + 1; *letter; letter++)
        if (kn_unit_or_zero(&parser->text, ++parser->position) != (uint8_t)*letter)
            return throw_json_syntax(parser, word);
    parser->position++;
    return value;
}

/* Makes an object of the waiting members, or returns undefined if its keys need more care: they
 * are few, but may be repeated or integers. */
static JSValue make_json_object(JSContext *ctx, uint32_t waiting) {
    if (!kn_json_reserve(ctx, waiting))
        return JS_EXCEPTION;
    uint32_t count = waiting / 2;
    const JSValue *member = kn_json_top(ctx) + waiting;
    JSValue *keys = kn_json_top(ctx) - waiting, *values = keys + count;
    for (uint32_t i = 0; i < count; i++) {
        KnKey key = keys[i] = *--member;
        values[i] = *--member;
        const KnKey *same = keys;
        while (*same != key)
            same++;
        if (same != keys + i || JS_IsInt(key))
            return JS_UNDEFINED;
    }
    ctx->pushed += waiting * 4;
    JSValue object = kn_new_object_from(ctx, keys, values, count);
    kn_json_drop(ctx, waiting);
    return object;
}

static JSValue make_json_array(JSContext *ctx, uint32_t waiting) {
    JSValue *items = kn_json_top(ctx);
    for (uint32_t i = 0; i < waiting / 2; i++) {
        JSValue item = items[i];
        items[i] = items[waiting - 1 - i];
        items[waiting - 1 - i] = item;
    }
    return kn_new_array_from(ctx, items, waiting);
}

static KN_NOINLINE bool add_json_members(JsonParser *parser, const JSValue *container) {
    JSContext *ctx = parser->ctx;
    for (const JSValue *member = container; member != container - parser->waiting;) {
        JSValue first = *--member;
        if (parser->place == JSON_IN_ARRAY
                ? kn_array_append(ctx, *container, first) < 0
                : kn_create_property(ctx, *container, first, *--member) == JS_EXCEPTION)
            return false;
    }
    return true;
}

/* Moves the waiting members into their container, which is then at the top of the stack. */
static bool flush_json_members(JsonParser *parser) {
    JSContext *ctx = parser->ctx;
    uint32_t waiting = parser->waiting;
    JSValue *container = kn_json_top(ctx) + waiting;
    bool filled = false;
    if (*container == JS_UNDEFINED) {
        JSValue made = parser->place == JSON_IN_ARRAY ? make_json_array(ctx, waiting)
                                                      : make_json_object(ctx, waiting);
        filled = made != JS_UNDEFINED;
        if (!filled)
            made = kn_new_object(ctx, waiting / 2);
        if (made == JS_EXCEPTION)
            return false;
        *container = made;
    }
    if (!filled && !add_json_members(parser, container))
        return false;
    kn_json_drop(ctx, waiting);
    parser->waiting = 0;
    return true;
}

KN_INLINE void push_json_place(JsonParser *parser) {
    kn_json_push(parser->ctx, kn_int((int32_t)(parser->waiting << 2 | parser->place)));
}

KN_INLINE void pop_json_place(JsonParser *parser) {
    uint32_t state = *kn_json_top(parser->ctx) >> 1;
    kn_json_drop(parser->ctx, 1);
    parser->place = (JsonPlace)(state & 3);
    parser->waiting = state >> 2;
}

static JSValue close_json_container(JsonParser *parser) {
    JSContext *ctx = parser->ctx;
    parser->position++;
    if (!flush_json_members(parser))
        return JS_EXCEPTION;
    JSValue container = *kn_json_top(ctx);
    /* A long array gives back the room that it grew into. */
    if (parser->place == JSON_IN_ARRAY && kn_array_length(ctx, container) > JSON_BATCH)
        KN_CELL(KnValues, KN_CELL(KnArray, container)->elements)->header =
            KN_HEADER(KN_VALUES, kn_array_length(ctx, container));
    kn_json_drop(ctx, 1);
    pop_json_place(parser);
    return container;
}

KN_INLINE uint32_t json_closer(const JsonParser *parser) {
    return parser->place == JSON_IN_ARRAY ? ']' : '}';
}

/* Returns a value, or KN_HOLE after opening a container that is not empty. */
KN_INLINE JSValue parse_json_value(JsonParser *parser) {
    uint32_t unit = peek_json_token(parser);
    switch (unit) {
    case '"':
        return parse_json_string(parser);
    case 't':
        return parse_json_word(parser, "true", JS_TRUE);
    case 'f':
        return parse_json_word(parser, "false", JS_FALSE);
    case 'n':
        return parse_json_word(parser, "null", JS_NULL);
    case '[':
    case '{':
        push_json_place(parser);
        kn_json_push(parser->ctx, JS_UNDEFINED);
        parser->place = unit == '[' ? JSON_IN_ARRAY : JSON_IN_OBJECT;
        parser->waiting = 0;
        parser->position++;
        return peek_json_token(parser) == json_closer(parser) ? close_json_container(parser)
                                                              : KN_HOLE;
    default:
        return parse_json_number(parser, unit == '-');
    }
}

/* Parses members up to `pause`. Returns the result, or KN_HOLE before the next member. */
static JSValue parse_json_members(JsonParser *parser, uint32_t pause) {
    JSContext *ctx = parser->ctx;
    while (parser->position < pause) {
        if (parser->waiting == JSON_BATCH && !flush_json_members(parser))
            return JS_EXCEPTION;
        /* A collection may take back room that is not in use, so the key's slot is taken now. */
        if (parser->place == JSON_IN_OBJECT) {
            if (!kn_json_reserve(ctx, 1))
                return JS_EXCEPTION;
            kn_json_push(ctx, JS_UNDEFINED);
            parser->waiting++;
            refresh_source(parser);
            KnKey key = parse_json_key(parser);
            if (key == JS_EXCEPTION)
                return key;
            *kn_json_top(ctx) = key;
        }
        if (!kn_json_reserve(ctx, 3))
            return JS_EXCEPTION;
        kn_json_push(ctx, JS_UNDEFINED);
        parser->waiting++;
        refresh_source(parser);
        for (JSValue value = parse_json_value(parser); value != KN_HOLE;
             value = close_json_container(parser)) {
            if (value == JS_EXCEPTION)
                return value;
            *kn_json_top(ctx) = value;
            refresh_source(parser);
            uint32_t unit = peek_json_token(parser);
            if (parser->place == JSON_IN_NOTHING)
                return parser->position == parser->text.length
                           ? value
                           : throw_json_syntax(parser, "the end");
            if (unit == ',') {
                parser->position++;
                break;
            }
            if (unit != json_closer(parser))
                return throw_json_syntax(parser, parser->place == JSON_IN_ARRAY ? "',' or ']'"
                                                                                : "',' or '}'");
        }
    }
    return KN_HOLE;
}

/* Returns the result, or KN_HOLE after saving its state in argv[1]. */
static JSValue run_json_parser(JSContext *ctx, JSValue *argv, bool resuming) {
    uint32_t base = ctx->pushed;
    if (resuming && !kn_json_restore(ctx, argv + 1))
        return JS_EXCEPTION;
    JsonParser parser = {.ctx = ctx, .source = argv, .text = kn_text(ctx, argv[0])};
    if (resuming) {
        parser.position = *kn_json_top(ctx) >> 1;
        kn_json_drop(ctx, 1);
        pop_json_place(&parser);
    }
    JSValue result;
    bool spent;
    do {
        uint32_t start = parser.position;
        result = parse_json_members(&parser, start + KN_JSON_STRIDE + ctx->pushed);
        spent = kn_charge(ctx, (parser.position - start) / 2);
    } while (result == KN_HOLE && !spent);

    if (result == KN_HOLE) {
        JSValue saved = JS_EXCEPTION;
        if (kn_json_reserve(ctx, 2)) {
            push_json_place(&parser);
            kn_json_push(ctx, kn_int((int32_t)parser.position));
            saved = kn_json_save(ctx, base);
        }
        if (saved == JS_EXCEPTION)
            result = saved;
        else
            argv[1] = saved;
    }
    ctx->pushed = base;
    return result;
}

KN_NATIVE(js_json_parse) {
    if (kn_string_argument(ctx, argv))
        return JS_EXCEPTION;
    if (kn_is_callable(ctx, argv[1]))
        return kn_fall_back(ctx, KN_ROM(parseJsonAndRevive));
    JSValue result = run_json_parser(ctx, argv, false);
    if (result != KN_HOLE)
        return result;
    return kn_tail_call(ctx, KN_ROM(finishJsonParse), JS_UNDEFINED, 2, argv[0], argv[1]);
}

/* resumeJsonParse(text, state) gives the result, or undefined after refilling `state`. */
KN_NATIVE(js_json_resume_parse) {
    argv[2] = argv[1];
    JSValue result = run_json_parser(ctx, argv, true);
    if (result != KN_HOLE)
        return result;
    KnArray *state = KN_CELL(KnArray, argv[2]);
    state->length = KN_CELL(KnArray, argv[1])->length;
    state->elements = KN_CELL(KnArray, argv[1])->elements;
    return JS_UNDEFINED;
}
