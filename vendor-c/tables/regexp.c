/* RegExp, and the iterator of matchAll. */
#include "../builtins/regexp_flags.h"
#include "../include/kiln_tables.h"

static const JSPropDef js_regexp_statics[] = {
    JS_LIBRARY_GETSET_DEF("[Symbol.species]", returnThis, NULL),
    JS_CGETSET_DEF("$1", js_regexp_get_last_match, NULL),
    JS_CGETSET_DEF("$2", js_regexp_get_last_match, NULL),
    JS_CGETSET_DEF("$3", js_regexp_get_last_match, NULL),
    JS_CGETSET_DEF("lastMatch", js_regexp_get_last_match, NULL),
    JS_PROP_END,
};

static const JSPropDef js_regexp_prototype[] = {
    JS_CFUNC_DEF("exec", 1, js_regexp_exec),
    JS_CFUNC_MAGIC_DEF("test", 1, js_regexp_method, KN_REGEXP_TEST),
    JS_LIBRARY_DEF("toString", 0, regExpToString),
    JS_LIBRARY_GETSET_DEF("source", regExpSource, NULL),
    JS_LIBRARY_GETSET_DEF("flags", regExpFlags, NULL),
    JS_CGETSET_MAGIC_DEF("hasIndices", js_regexp_get_flag, NULL, KN_REGEXP_HAS_INDICES),
    JS_CGETSET_MAGIC_DEF("global", js_regexp_get_flag, NULL, KN_REGEXP_GLOBAL),
    JS_CGETSET_MAGIC_DEF("ignoreCase", js_regexp_get_flag, NULL, KN_REGEXP_IGNORE_CASE),
    JS_CGETSET_MAGIC_DEF("multiline", js_regexp_get_flag, NULL, KN_REGEXP_MULTILINE),
    JS_CGETSET_MAGIC_DEF("dotAll", js_regexp_get_flag, NULL, KN_REGEXP_DOT_ALL),
    JS_CGETSET_MAGIC_DEF("unicode", js_regexp_get_flag, NULL, KN_REGEXP_UNICODE),
    JS_CGETSET_MAGIC_DEF("sticky", js_regexp_get_flag, NULL, KN_REGEXP_STICKY),
    JS_CFUNC_MAGIC_DEF("[Symbol.match]", 1, js_regexp_method, KN_REGEXP_MATCH),
    JS_LIBRARY_DEF("[Symbol.matchAll]", 1, regExpMatchAll),
    JS_CFUNC_MAGIC_DEF("[Symbol.replace]", 2, js_regexp_method, KN_REGEXP_REPLACE),
    JS_CFUNC_MAGIC_DEF("[Symbol.search]", 1, js_regexp_method, KN_REGEXP_SEARCH),
    JS_CFUNC_MAGIC_DEF("[Symbol.split]", 2, js_regexp_method, KN_REGEXP_SPLIT),
    JS_PROP_END,
};

static const JSClassDef js_regexp_class = JS_LIBRARY_CLASS_DEF(
    "RegExp", 2, regExpConstructor, JS_CLASS_REGEXP, js_regexp_statics, js_regexp_prototype, NULL);

static const JSPropDef js_regexp_iterator_properties[] = {
    JS_LIBRARY_DEF("next", 0, regExpIteratorNext),
    JS_PROP_STRING_DEF("[Symbol.toStringTag]", "RegExp String Iterator", JS_PROP_CONFIGURABLE),
    JS_PROP_END,
};

static const JSClassDef js_regexp_iterator_prototype =
    JS_PROTOTYPE_DEF("RegExpStringIteratorPrototype", JS_CLASS_REGEXP_STRING_ITERATOR,
                     js_regexp_iterator_properties, "IteratorPrototype");

static const JSPropDef js_global_object[] = {
    JS_PROP_CLASS_DEF("RegExp", &js_regexp_class),
    JS_PROP_END,
};

static const JSPropDef js_library_private[] = {
    JS_PROP_CLASS_DEF("RegExpStringIteratorPrototype", &js_regexp_iterator_prototype),
    JS_CFUNC_DEF("newRegExp", 2, js_regexp_new),
    JS_CFUNC_DEF("regExpFlagBits", 1, js_regexp_flag_bits),
    JS_CFUNC_DEF("runRegExp", 4, js_regexp_run),
    JS_CFUNC_DEF("resumeRegExpJob", 1, js_regexp_resume_job),
    JS_PROP_ALIAS_DEF("regExpBuiltinExec", "RegExpPrototype.exec", 0),
    JS_PROP_END,
};
