/* RegExp's natives. Each method is quick while nothing that it would look up has been changed, and
 * otherwise falls back to the standard's steps in library/regexp.ts. */
#include "regexp.h"

/* Sets this memo's key apart from any other on the same string. */
#define REGEXP_MEMO_TAG 0x2f2f00

/* Returns the flags as bits, or -1 after a throw. */
static int32_t regexp_parse_flags(JSContext *ctx, JSValue string) {
    static const char letters[] = "dgimsuy";
    KnText text = kn_text(ctx, string);
    int32_t flags = 0;
    for (uint32_t i = 0; i < text.length; i++) {
        uint32_t letter = kn_text_at(text, i), bit = 0;
        while (letters[bit] && (uint32_t)letters[bit] != letter)
            bit++;
        if (!letters[bit] || flags & 1 << bit) {
            kn_throw_about(ctx, JS_CLASS_SYNTAX_ERROR,
                           letter == 'v' ? "Kiln leaves out the v flag of regular expressions, in %"
                                         : "invalid regular expression flags %",
                           string);
            return -1;
        }
        flags |= 1 << bit;
    }
    return flags;
}

/* Makes an instance the long way, and remembers its shape. */
static KN_COLD JSValue regexp_first_instance(JSContext *ctx) {
    JSValue regexp = kn_new_instance(ctx, JS_CLASS_REGEXP, JS_UNDEFINED);
    KN_KEEP(&regexp);
    if (JS_IsException(regexp) ||
        kn_add_property(ctx, regexp, KN_ATOM(lastIndex), kn_int(0), KN_WRITABLE))
        return JS_EXCEPTION;
    if (!(kn_shape(ctx, regexp)->flags & (KN_SHAPE_OWNED | KN_SHAPE_SPILLED)))
        kn_remember(ctx, KN_ATOM(lastIndex), kn_int(REGEXP_MEMO_TAG),
                    KN_CELL(KnInstance, regexp)->shape);
    return regexp;
}

/* newRegExp(source, flags), which every evaluation of a literal calls. */
KN_NATIVE(js_regexp_new) {
    if (kn_string_argument(ctx, &argv[0]) || kn_string_argument(ctx, &argv[1]))
        return JS_EXCEPTION;
    int32_t flags = regexp_parse_flags(ctx, argv[1]);
    if (flags < 0)
        return JS_EXCEPTION;
    JSValue memo_key = kn_int(REGEXP_MEMO_TAG + 1 + flags), *program = &argv[1];
    *program = kn_recall(ctx, argv[0], memo_key);
    if (*program == KN_HOLE) {
        JSValue compiled = kn_regexp_compile(ctx, argv[0], (uint32_t)flags);
        if (JS_IsException(compiled))
            return compiled;
        *program = compiled;
        kn_remember(ctx, argv[0], memo_key, compiled);
    }
    const uint32_t bytes = sizeof(KnInstance) + 2 * sizeof(JSValue);
    JSValue shape = kn_recall(ctx, KN_ATOM(lastIndex), kn_int(REGEXP_MEMO_TAG)), regexp;
    if (shape != KN_HOLE && kn_has_room(ctx, bytes)) {
        regexp = kn_take(ctx, bytes);
        KN_CELL(KnInstance, regexp)->shape = shape;
        KN_CELL(KnInstance, regexp)->slot = kn_int(0);
    } else if (JS_IsException(regexp = regexp_first_instance(ctx))) {
        return regexp;
    }
    kn_fields(ctx, regexp)[KN_REGEXP_SOURCE_FIELD] = argv[0];
    kn_fields(ctx, regexp)[KN_REGEXP_PROGRAM_FIELD] = *program;
    return regexp;
}

static KN_COLD JSValue regexp_wrong_receiver(JSContext *ctx, JSValue receiver) {
    return kn_throw_about(ctx, JS_CLASS_TYPE_ERROR, "% is not a RegExp", receiver);
}

/* regExpFlagBits(regexp) */
KN_NATIVE(js_regexp_flag_bits) {
    return kn_int(kn_regexp_program(ctx, argv[0])->flags);
}

KN_NATIVE_MAGIC(js_regexp_get_flag) {
    if (kn_class_of(ctx, *this_val) == JS_CLASS_REGEXP)
        return JS_NewBool(kn_regexp_program(ctx, *this_val)->flags & magic);
    return *this_val == KN_ROM(RegExpPrototype) ? JS_UNDEFINED
                                                : regexp_wrong_receiver(ctx, *this_val);
}

KN_NATIVE(js_regexp_get_last_match) {
    return JS_ThrowTypeError(ctx, "Kiln leaves out RegExp.$1 and its like: use the result of exec");
}

/* ---- Matching ---- */

KN_INLINE bool regexp_is_index(JSValue value) {
    return (value & 0x80000001u) == 0;
}

/* Where RegExpBuiltinExec starts, given lastIndex as a tagged integer that is not negative. */
KN_INLINE uint32_t regexp_start(const JSContext *ctx, JSValue regexp, JSValue last_index) {
    return kn_regexp_program(ctx, regexp)->flags & (KN_REGEXP_GLOBAL | KN_REGEXP_STICKY)
               ? last_index >> 1
               : 0;
}

KN_NATIVE(js_regexp_exec) {
    if (kn_class_of(ctx, *this_val) != JS_CLASS_REGEXP)
        return regexp_wrong_receiver(ctx, *this_val);
    if (kn_string_argument(ctx, &argv[0]))
        return JS_EXCEPTION;
    JSValue last_index = *kn_regexp_last_index(ctx, *this_val);
    if (KN_UNLIKELY(!regexp_is_index(last_index)))
        return kn_fall_back(ctx, KN_ROM(regExpExecFromAnyIndex));
    return kn_regexp_run(ctx, KN_REGEXP_EXEC, *this_val, argv[0], JS_UNDEFINED,
                         regexp_start(ctx, *this_val, last_index));
}

/* runRegExp(operation, regexp, subject, index): the index is at most one beyond the end. */
KN_NATIVE(js_regexp_run) {
    return kn_regexp_run(ctx, (KnRegExpOperation)(argv[0] >> 1), argv[1], argv[2], JS_UNDEFINED,
                         regexp_start(ctx, argv[1], argv[3]));
}

/* Whether every property that the methods read or write is as it was made. */
KN_INLINE bool regexp_is_plain(const JSContext *ctx, JSValue value) {
    if (kn_class_of(ctx, value) != JS_CLASS_REGEXP)
        return false;
    const KnShape *shape = kn_shape(ctx, kn_current(ctx, value));
    return shape->count == 1 && shape->prototype == KN_ROM(RegExpPrototype) &&
           kn_is_pristine(ctx, shape->prototype) && kn_regexp_last_index_is_writable(ctx, value);
}

/* Whether a replacement may hold $<name>. */
static bool regexp_may_name_groups(const JSContext *ctx, JSValue replacement) {
    KnText text = kn_text(ctx, replacement);
    for (uint32_t i = 1; i < text.length; i++) {
        if (kn_text_at(text, i) == '<' && kn_text_at(text, i - 1) == '$')
            return true;
    }
    return false;
}

JSValue kn_regexp_try(JSContext *ctx, KnRegExpOperation operation, JSValue regexp, JSValue subject,
                      JSValue argument) {
    if (!regexp_is_plain(ctx, regexp) || !kn_is_string(ctx, subject))
        return KN_HOLE;
    JSValue *last_index = kn_regexp_last_index(ctx, regexp);
    /* A frozen one can be reset here only if that changes nothing. */
    if (*last_index != 0 &&
        (!regexp_is_index(*last_index) || kn_is_frozen(ctx, kn_current(ctx, regexp))))
        return KN_HOLE;
    const KnRegExpProgram *program = kn_regexp_program(ctx, regexp);
    bool global = program->flags & KN_REGEXP_GLOBAL;
    uint32_t start = regexp_start(ctx, regexp, *last_index);
    switch (operation) {
    case KN_REGEXP_MATCH:
        if (!global)
            operation = KN_REGEXP_EXEC;
        else if (start != 0)
            *last_index = start = 0;
        break;
    case KN_REGEXP_REPLACE: {
        bool calls = kn_is_callable(ctx, argument);
        if (calls ? !global && program->flags & KN_REGEXP_STICKY
                  : !kn_is_string(ctx, argument) ||
                        (program->names && regexp_may_name_groups(ctx, argument)))
            return KN_HOLE;
        if (global && start != 0)
            *last_index = start = 0;
        if (calls)
            return kn_tail_call(ctx, KN_ROM(regExpReplaceByCalling), regexp, 3, subject, argument,
                                kn_int(program->flags));
        break;
    }
    case KN_REGEXP_SPLIT:
        if (argument == JS_UNDEFINED)
            argument = kn_int(KN_INT_MAX);
        if (!regexp_is_index(argument) || argument == kn_int(0) ||
            !kn_is_pristine(ctx, KN_ROM(RegExp)))
            return KN_HOLE;
        start = 0;
        break;
    case KN_REGEXP_SEARCH:
        start = 0;
        break;
    default:
        break;
    }
    return kn_regexp_run(ctx, operation, regexp, subject, argument, start);
}

/* test, and the methods with symbols for names. */
KN_NATIVE_MAGIC(js_regexp_method) {
    JSValue result = kn_regexp_try(ctx, (KnRegExpOperation)magic, *this_val, argv[0], argv[1]);
    if (KN_LIKELY(result != KN_HOLE))
        return result;
    if (!kn_is_object(ctx, *this_val))
        return regexp_wrong_receiver(ctx, *this_val);
    return kn_fall_back(ctx, magic == KN_REGEXP_TEST      ? KN_ROM(regExpTest)
                             : magic == KN_REGEXP_MATCH   ? KN_ROM(regExpMatch)
                             : magic == KN_REGEXP_REPLACE ? KN_ROM(regExpReplace)
                             : magic == KN_REGEXP_SEARCH  ? KN_ROM(regExpSearch)
                                                          : KN_ROM(regExpSplit));
}

/* String.prototype.match and search. */
KN_NATIVE_MAGIC(js_string_match) {
    JSValue result = kn_regexp_try(ctx, (KnRegExpOperation)magic, argv[0], *this_val, JS_UNDEFINED);
    if (KN_LIKELY(result != KN_HOLE))
        return result;
    return kn_tail_call(ctx, KN_ROM(stringMatchBy), *this_val, 2, argv[0],
                        magic == KN_REGEXP_MATCH ? KN_ROM(symbolMatch) : KN_ROM(symbolSearch));
}
