/* String, its iterator, and the global functions on text. */
#include "../builtins/regexp_flags.h"
#include "../builtins/string_magic.h"
#include "../include/kiln_tables.h"

#define STRING_METHOD_ATTRIBUTES (JS_PROP_WRITABLE | JS_PROP_CONFIGURABLE)

static const JSPropDef js_string_statics[] = {
    JS_CFUNC_DEF("fromCharCode", 1, js_string_from_char_code),
    JS_CFUNC_DEF("fromCodePoint", 1, js_string_from_code_point),
    JS_LIBRARY_DEF("raw", 1, stringRaw),
    JS_PROP_END,
};

static const JSPropDef js_string_prototype[] = {
    JS_PROP_DOUBLE_DEF("length", 0, 0),
    JS_CFUNC_DEF("charCodeAt", 1, js_string_char_code_at),
    JS_CFUNC_DEF("charAt", 1, js_string_char_at),
    JS_CFUNC_DEF("slice", 2, js_string_slice),
    JS_CFUNC_DEF("indexOf", 1, js_string_index_of),
    JS_CFUNC_DEF("substring", 2, js_string_substring),
    JS_CFUNC_DEF("split", 2, js_string_split),
    JS_CFUNC_MAGIC_DEF("replace", 2, js_string_replace, KN_STRING_FIRST_MATCH),
    JS_CFUNC_MAGIC_DEF("trim", 0, js_string_trim, KN_STRING_BOTH_ENDS),
    JS_CFUNC_MAGIC_DEF("toLowerCase", 0, js_string_convert_case, KN_CASE_LOWER),
    JS_CFUNC_MAGIC_DEF("toUpperCase", 0, js_string_convert_case, KN_CASE_UPPER),
    JS_CFUNC_MAGIC_DEF("startsWith", 1, js_string_contains, KN_STRING_START),
    JS_CFUNC_MAGIC_DEF("endsWith", 1, js_string_contains, KN_STRING_END),
    JS_CFUNC_MAGIC_DEF("includes", 1, js_string_contains, KN_STRING_ANYWHERE),
    JS_CFUNC_MAGIC_DEF("padStart", 1, js_string_pad, KN_STRING_START),
    JS_CFUNC_MAGIC_DEF("padEnd", 1, js_string_pad, KN_STRING_END),
    JS_CFUNC_MAGIC_DEF("match", 1, js_string_match, KN_REGEXP_MATCH),
    JS_CFUNC_MAGIC_DEF("search", 1, js_string_match, KN_REGEXP_SEARCH),
    JS_LIBRARY_DEF("matchAll", 1, stringMatchAll),
    JS_CFUNC_DEF("at", 1, js_string_at),
    JS_CFUNC_DEF("codePointAt", 1, js_string_code_point_at),
    JS_CFUNC_DEF("concat", 1, js_string_concat),
    JS_CFUNC_DEF("lastIndexOf", 1, js_string_last_index_of),
    JS_CFUNC_DEF("repeat", 1, js_string_repeat),
    JS_CFUNC_MAGIC_DEF("replaceAll", 2, js_string_replace, KN_STRING_EVERY_MATCH),
    JS_CFUNC_DEF("substr", 2, js_string_substr),
    JS_CFUNC_DEF("toString", 0, js_string_value_of),
    JS_CFUNC_DEF("valueOf", 0, js_string_value_of),
    JS_CFUNC_MAGIC_DEF("trimStart", 0, js_string_trim, KN_STRING_START),
    JS_CFUNC_MAGIC_DEF("trimEnd", 0, js_string_trim, KN_STRING_END),
    JS_PROP_ALIAS_DEF("trimLeft", "StringPrototype.trimStart", STRING_METHOD_ATTRIBUTES),
    JS_PROP_ALIAS_DEF("trimRight", "StringPrototype.trimEnd", STRING_METHOD_ATTRIBUTES),
    JS_CFUNC_MAGIC_DEF("toLocaleLowerCase", 0, js_string_convert_case, KN_CASE_LOWER),
    JS_CFUNC_MAGIC_DEF("toLocaleUpperCase", 0, js_string_convert_case, KN_CASE_UPPER),
    JS_CFUNC_DEF("localeCompare", 1, js_string_locale_compare),
    JS_CFUNC_DEF("normalize", 0, js_string_normalize),
    JS_CFUNC_DEF("isWellFormed", 0, js_string_is_well_formed),
    JS_CFUNC_DEF("toWellFormed", 0, js_string_to_well_formed),
    JS_LIBRARY_DEF("[Symbol.iterator]", 0, stringIterator),
    JS_PROP_END,
};

static const JSClassDef js_string_class =
    JS_CLASS_DEF("String", 1, js_string_constructor, JS_CLASS_STRING, js_string_statics,
                 js_string_prototype, NULL, NULL);

static const JSPropDef js_string_iterator_properties[] = {
    JS_LIBRARY_DEF("next", 0, stringIteratorNext),
    JS_PROP_STRING_DEF("[Symbol.toStringTag]", "String Iterator", JS_PROP_CONFIGURABLE),
    JS_PROP_END,
};

static const JSClassDef js_string_iterator_prototype =
    JS_PROTOTYPE_DEF("StringIteratorPrototype", JS_CLASS_STRING_ITERATOR,
                     js_string_iterator_properties, "IteratorPrototype");

static const JSPropDef js_global_object[] = {
    JS_PROP_CLASS_DEF("String", &js_string_class),
    JS_CFUNC_MAGIC_DEF("encodeURI", 1, js_encode_uri, KN_URI_WHOLE),
    JS_CFUNC_MAGIC_DEF("encodeURIComponent", 1, js_encode_uri, KN_URI_COMPONENT),
    JS_CFUNC_MAGIC_DEF("decodeURI", 1, js_decode_uri, KN_URI_WHOLE),
    JS_CFUNC_MAGIC_DEF("decodeURIComponent", 1, js_decode_uri, KN_URI_COMPONENT),
    JS_CFUNC_DEF("escape", 1, js_escape),
    JS_CFUNC_DEF("unescape", 1, js_unescape),
    JS_PROP_END,
};

static const JSPropDef js_library_private[] = {
    JS_PROP_CLASS_DEF("StringIteratorPrototype", &js_string_iterator_prototype),
    JS_CFUNC_DEF("nextCharacter", 2, js_string_next_character),
    JS_CFUNC_DEF("substitute", 4, js_string_substitute),
    JS_CFUNC_DEF("textSplit", 2, js_string_split_text),
    JS_PROP_ALIAS_DEF("textSlice", "StringPrototype.slice", 0),
    JS_PROP_ALIAS_DEF("textIndexOf", "StringPrototype.indexOf", 0),
    JS_PROP_ALIAS_DEF("textIncludes", "StringPrototype.includes", 0),
    JS_PROP_ALIAS_DEF("textStartsWith", "StringPrototype.startsWith", 0),
    JS_PROP_ALIAS_DEF("textEndsWith", "StringPrototype.endsWith", 0),
    JS_PROP_ALIAS_DEF("textReplace", "StringPrototype.replace", 0),
    JS_PROP_ALIAS_DEF("textReplaceAll", "StringPrototype.replaceAll", 0),
    JS_PROP_END,
};
