/* Symbol. */
#include "../include/kiln_tables.h"

static const JSPropDef js_symbol_statics[] = {
    JS_LIBRARY_DEF("for", 1, symbolFor),
    JS_CFUNC_DEF("keyFor", 1, js_symbol_key_for),
    JS_PROP_SYMBOL_DEF("asyncIterator"),
    JS_PROP_SYMBOL_DEF("hasInstance"),
    JS_PROP_SYMBOL_DEF("isConcatSpreadable"),
    JS_PROP_SYMBOL_DEF("iterator"),
    JS_PROP_SYMBOL_DEF("match"),
    JS_PROP_SYMBOL_DEF("matchAll"),
    JS_PROP_SYMBOL_DEF("replace"),
    JS_PROP_SYMBOL_DEF("search"),
    JS_PROP_SYMBOL_DEF("species"),
    JS_PROP_SYMBOL_DEF("split"),
    JS_PROP_SYMBOL_DEF("toPrimitive"),
    JS_PROP_SYMBOL_DEF("toStringTag"),
    JS_PROP_SYMBOL_DEF("unscopables"),
    JS_PROP_END,
};

static const JSPropDef js_symbol_prototype[] = {
    JS_CGETSET_DEF("description", js_symbol_description, NULL),
    JS_CFUNC_DEF("toString", 0, js_symbol_to_string),
    JS_CFUNC_DEF("valueOf", 0, js_symbol_value_of),
    JS_PROP_ALIAS_DEF("[Symbol.toPrimitive]", "primitiveOfSymbol", JS_PROP_CONFIGURABLE),
    JS_PROP_STRING_DEF("[Symbol.toStringTag]", "Symbol", JS_PROP_CONFIGURABLE),
    JS_PROP_END,
};

static const JSClassDef js_symbol_class =
    JS_CLASS_DEF("Symbol", 0, js_symbol_constructor, JS_CLASS_SYMBOL, js_symbol_statics,
                 js_symbol_prototype, NULL, NULL);

static const JSPropDef js_global_object[] = {
    JS_PROP_CLASS_DEF("Symbol", &js_symbol_class),
    JS_PROP_END,
};

static const JSPropDef js_library_private[] = {
    JS_CFUNC_DEF("primitiveOfSymbol", 1, js_symbol_value_of),
    JS_CFUNC_DEF("newRegisteredSymbol", 1, js_new_registered_symbol),
    JS_PROP_END,
};
