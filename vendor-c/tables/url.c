/* URL, URLSearchParams and FormData. */
#include "../include/kiln_tables.h"

#define URL_TAG(name) JS_PROP_STRING_DEF("[Symbol.toStringTag]", name, JS_PROP_CONFIGURABLE)
#define URL_SHARED(name) JS_PROP_ALIAS_DEF(name, "URLSearchParamsPrototype." name, URL_METHOD)
#define URL_METHOD (JS_PROP_WRITABLE | JS_PROP_CONFIGURABLE)

static const JSPropDef js_url_statics[] = {
    JS_LIBRARY_DEF("canParse", 1, urlCanParse),
    JS_LIBRARY_DEF("parse", 1, urlParse),
    JS_PROP_END,
};
static const JSPropDef js_url_methods[] = {
    JS_LIBRARY_GETSET_DEF("href", urlHref, urlSetHref),
    JS_LIBRARY_GETSET_DEF("origin", urlOrigin, NULL),
    JS_LIBRARY_GETSET_DEF("protocol", urlProtocol, urlSetProtocol),
    JS_LIBRARY_GETSET_DEF("username", urlUsername, urlSetUsername),
    JS_LIBRARY_GETSET_DEF("password", urlPassword, urlSetPassword),
    JS_LIBRARY_GETSET_DEF("host", urlHost, urlSetHost),
    JS_LIBRARY_GETSET_DEF("hostname", urlHostname, urlSetHostname),
    JS_LIBRARY_GETSET_DEF("port", urlPort, urlSetPort),
    JS_LIBRARY_GETSET_DEF("pathname", urlPathname, urlSetPathname),
    JS_LIBRARY_GETSET_DEF("search", urlSearch, urlSetSearch),
    JS_LIBRARY_GETSET_DEF("searchParams", urlSearchParams, NULL),
    JS_LIBRARY_GETSET_DEF("hash", urlHash, urlSetHash),
    JS_LIBRARY_DEF("toString", 0, urlToString),
    JS_LIBRARY_DEF("toJSON", 0, urlToJson),
    URL_TAG("URL"),
    JS_PROP_END,
};
static const JSClassDef js_url_class =
    JS_LIBRARY_CLASS_DEF("URL", 1, constructUrl, NULL, js_url_statics, js_url_methods, NULL);

static const JSPropDef js_params_methods[] = {
    JS_LIBRARY_GETSET_DEF("size", formSize, NULL),
    JS_LIBRARY_DEF("append", 2, formAppend),
    JS_LIBRARY_DEF("delete", 1, formDelete),
    JS_LIBRARY_DEF("get", 1, formGet),
    JS_LIBRARY_DEF("getAll", 1, formGetAll),
    JS_LIBRARY_DEF("has", 1, formHas),
    JS_LIBRARY_DEF("set", 2, formSet),
    JS_LIBRARY_DEF("sort", 0, formSort),
    JS_LIBRARY_DEF("keys", 0, formKeys),
    JS_LIBRARY_DEF("values", 0, formValues),
    JS_LIBRARY_DEF("entries", 0, formEntries),
    JS_LIBRARY_DEF("forEach", 1, formForEach),
    JS_LIBRARY_DEF("toString", 0, formToString),
    JS_PROP_ALIAS_DEF("[Symbol.iterator]", "URLSearchParamsPrototype.entries", URL_METHOD),
    URL_TAG("URLSearchParams"),
    JS_PROP_END,
};
static const JSClassDef js_params_class = JS_LIBRARY_CLASS_DEF(
    "URLSearchParams", 0, constructSearchParams, NULL, NULL, js_params_methods, NULL);

static const JSPropDef js_form_data_methods[] = {
    URL_SHARED("append"),
    URL_SHARED("delete"),
    URL_SHARED("get"),
    URL_SHARED("getAll"),
    URL_SHARED("has"),
    URL_SHARED("set"),
    URL_SHARED("keys"),
    URL_SHARED("values"),
    URL_SHARED("entries"),
    URL_SHARED("forEach"),
    JS_PROP_ALIAS_DEF("[Symbol.iterator]", "URLSearchParamsPrototype.entries", URL_METHOD),
    URL_TAG("FormData"),
    JS_PROP_END,
};
static const JSClassDef js_form_data_class =
    JS_LIBRARY_CLASS_DEF("FormData", 0, constructFormData, NULL, NULL, js_form_data_methods, NULL);

static const JSPropDef js_library_private[] = {
    JS_CFUNC_DEF("spanText", 3, js_span_text),
    JS_PROP_ALIAS_DEF("originalParseInt", "parseInt", 0),
    JS_PROP_ALIAS_DEF("originalRandom", "Math.random", 0),
    JS_PROP_ALIAS_DEF("originalNumberToString", "NumberPrototype.toString", 0),
    JS_PROP_ALIAS_DEF("originalToUpperCase", "StringPrototype.toUpperCase", 0),
    JS_PROP_ALIAS_DEF("originalLastIndexOf", "StringPrototype.lastIndexOf", 0),
    JS_PROP_ALIAS_DEF("originalShift", "ArrayPrototype.shift", 0),
    JS_PROP_ALIAS_DEF("originalSort", "ArrayPrototype.sort", 0),
    JS_PROP_END,
};

#ifndef KILN_NO_OPTIONAL
static const JSPropDef js_global_object[] = {
    JS_PROP_CLASS_DEF("URL", &js_url_class),
    JS_PROP_CLASS_DEF("URLSearchParams", &js_params_class),
    JS_PROP_CLASS_DEF("FormData", &js_form_data_class),
    JS_PROP_END,
};
#endif
