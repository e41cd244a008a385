/* Symbol. library/symbol.ts has the registry. */
#include "../engine/native.h"

/* `description` is a root. */
static JSValue make_symbol(JSContext *ctx, const JSValue *description, uint32_t flags) {
    JSValue symbol = kn_allocate(ctx, sizeof(KnSymbol));
    if (symbol != JS_EXCEPTION)
        *KN_CELL(KnSymbol, symbol) = (KnSymbol){KN_HEADER(KN_SYMBOL, flags), *description};
    return symbol;
}

static JSValue throw_not_symbol(JSContext *ctx, JSValue value) {
    return kn_throw_about(ctx, JS_CLASS_TYPE_ERROR, "% is not a symbol", value);
}

KN_NATIVE(js_symbol_constructor) {
    if (argc & FRAME_CF_CTOR)
        return JS_ThrowTypeError(ctx, "Symbol is not a constructor");
    if (argv[0] != JS_UNDEFINED && kn_string_argument(ctx, &argv[0]))
        return JS_EXCEPTION;
    return make_symbol(ctx, &argv[0], 0);
}

KN_NATIVE(js_new_registered_symbol) {
    return make_symbol(ctx, &argv[0], KN_SYMBOL_REGISTERED);
}

KN_NATIVE(js_symbol_key_for) {
    if (!kn_is_symbol(ctx, argv[0]))
        return throw_not_symbol(ctx, argv[0]);
    bool registered = kn_count(ctx, argv[0]) & KN_SYMBOL_REGISTERED;
    return registered ? KN_CELL(KnSymbol, argv[0])->description : JS_UNDEFINED;
}

KN_NATIVE(js_symbol_value_of) {
    if (kn_class_of(ctx, *this_val) == JS_CLASS_SYMBOL)
        return kn_fields(ctx, *this_val)[0];
    return kn_is_symbol(ctx, *this_val) ? *this_val : throw_not_symbol(ctx, *this_val);
}

KN_NATIVE(js_symbol_description) {
    JSValue symbol = js_symbol_value_of(ctx, this_val, argc, argv);
    return symbol == JS_EXCEPTION ? symbol : KN_CELL(KnSymbol, symbol)->description;
}

KN_NATIVE(js_symbol_to_string) {
    JSValue description = js_symbol_description(ctx, this_val, argc, argv);
    if (description == JS_EXCEPTION)
        return description;
    KN_KEEP(&description);
    KN_BUILDER(text);
    kn_append_ascii(ctx, &text, "Symbol(");
    if (description != JS_UNDEFINED)
        kn_append_value(ctx, &text, description);
    kn_append_unit(ctx, &text, ')');
    return kn_builder_finish(ctx, &text);
}
