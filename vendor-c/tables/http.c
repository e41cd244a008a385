/* fetch, its classes, and kiln:http. */
#include "../builtins/http.h"
#include "../include/kiln_tables.h"

#define HTTP_TAG(name) JS_PROP_STRING_DEF("[Symbol.toStringTag]", name, JS_PROP_CONFIGURABLE)

/* clang-format off */
#define HTTP_MESSAGE_METHODS \
    JS_LIBRARY_GETSET_DEF("headers", messageHeaders, NULL), \
    JS_LIBRARY_GETSET_DEF("body", messageBody, NULL), \
    JS_LIBRARY_GETSET_DEF("bodyUsed", messageBodyUsed, NULL), \
    JS_LIBRARY_DEF("text", 0, messageText), \
    JS_LIBRARY_DEF("json", 0, messageJson), \
    JS_LIBRARY_DEF("bytes", 0, messageBytes), \
    JS_LIBRARY_DEF("arrayBuffer", 0, messageArrayBuffer), \
    JS_LIBRARY_DEF("formData", 0, messageFormData), \
    JS_LIBRARY_DEF("blob", 0, messageBlob)
/* clang-format on */

static const JSPropDef js_headers_methods[] = {
    JS_LIBRARY_DEF("append", 2, headersAppend),
    JS_LIBRARY_DEF("delete", 1, headersDelete),
    JS_LIBRARY_DEF("get", 1, headersGet),
    JS_LIBRARY_DEF("getSetCookie", 0, headersGetSetCookie),
    JS_LIBRARY_DEF("has", 1, headersHas),
    JS_LIBRARY_DEF("set", 2, headersSet),
    JS_LIBRARY_DEF("keys", 0, headersKeys),
    JS_LIBRARY_DEF("values", 0, headersValues),
    JS_LIBRARY_DEF("entries", 0, headersEntries),
    JS_LIBRARY_DEF("forEach", 1, headersForEach),
    JS_PROP_ALIAS_DEF("[Symbol.iterator]", "HeadersPrototype.entries",
                      JS_PROP_WRITABLE | JS_PROP_CONFIGURABLE),
    HTTP_TAG("Headers"),
    JS_PROP_END,
};
static const JSClassDef js_headers_class =
    JS_LIBRARY_CLASS_DEF("Headers", 0, constructHeaders, NULL, NULL, js_headers_methods, NULL);

static const JSPropDef js_request_methods[] = {
    JS_LIBRARY_GETSET_DEF("method", requestMethod, NULL),
    JS_LIBRARY_GETSET_DEF("url", requestUrl, NULL),
    JS_LIBRARY_GETSET_DEF("redirect", requestRedirect, NULL),
    JS_LIBRARY_GETSET_DEF("signal", requestSignal, NULL),
    HTTP_MESSAGE_METHODS,
    JS_LIBRARY_DEF("clone", 0, requestClone),
    HTTP_TAG("Request"),
    JS_PROP_END,
};
static const JSClassDef js_request_class =
    JS_LIBRARY_CLASS_DEF("Request", 1, constructRequest, NULL, NULL, js_request_methods, NULL);

static const JSPropDef js_response_statics[] = {
    JS_LIBRARY_DEF("json", 1, responseOfJson),
    JS_LIBRARY_DEF("redirect", 1, responseOfRedirect),
    JS_LIBRARY_DEF("error", 0, responseOfError),
    JS_PROP_END,
};
static const JSPropDef js_response_methods[] = {
    JS_LIBRARY_GETSET_DEF("status", responseStatus, NULL),
    JS_LIBRARY_GETSET_DEF("statusText", responseStatusText, NULL),
    JS_LIBRARY_GETSET_DEF("ok", responseOk, NULL),
    JS_LIBRARY_GETSET_DEF("redirected", responseRedirected, NULL),
    JS_LIBRARY_GETSET_DEF("type", responseType, NULL),
    JS_LIBRARY_GETSET_DEF("url", responseUrl, NULL),
    HTTP_MESSAGE_METHODS,
    JS_LIBRARY_DEF("clone", 0, responseClone),
    HTTP_TAG("Response"),
    JS_PROP_END,
};
static const JSClassDef js_response_class = JS_LIBRARY_CLASS_DEF(
    "Response", 0, constructResponse, NULL, js_response_statics, js_response_methods, NULL);

static const JSPropDef js_html_methods[] = {
    JS_LIBRARY_DEF("toString", 0, htmlToString),
    HTTP_TAG("TrustedHtml"),
    JS_PROP_END,
};
static const JSClassDef js_html_class =
    JS_LIBRARY_CLASS_DEF("TrustedHtml", 1, constructHtml, NULL, NULL, js_html_methods, NULL);

static const JSPropDef js_http_exports[] = {
    JS_LIBRARY_DEF("serve", 2, httpServe),
    JS_LIBRARY_DEF("html", 1, htmlTag),
    JS_PROP_CLASS_DEF("TrustedHtml", &js_html_class),
    JS_PROP_END,
};
static const JSClassDef js_http_module = JS_OBJECT_DEF("http", js_http_exports);

/* It takes no RAM until it is written. */
static const JSPropDef js_fetch_state_fields[] = {
    JS_PROP_UNDEFINED_DEF("pool", JS_PROP_WRITABLE),
    JS_PROP_END,
};
static const JSClassDef js_fetch_state = JS_OBJECT_DEF("state", js_fetch_state_fields);

static const JSPropDef js_library_private[] = {
    JS_PROP_CLASS_DEF("fetchState", &js_fetch_state),
    JS_CFUNC_DEF("scanHttp", 2, js_http_scan),
    JS_CFUNC_DEF("findField", 3, js_http_find_field),
    JS_CFUNC_DEF("latin1Text", 3, js_latin1_text),
    JS_CFUNC_DEF("putBytes", 4, js_put_bytes),
    JS_CFUNC_DEF("heapKibibytes", 0, js_heap_kibibytes),
    JS_CFUNC_DEF("hasHeapRoom", 1, js_has_heap_room),
    JS_PROP_END,
};

#ifndef KILN_NO_OPTIONAL
static const JSPropDef js_global_object[] = {
    JS_LIBRARY_DEF("fetch", 1, fetchResource),
    JS_PROP_CLASS_DEF("Headers", &js_headers_class),
    JS_PROP_CLASS_DEF("Request", &js_request_class),
    JS_PROP_CLASS_DEF("Response", &js_response_class),
    JS_PROP_END,
};

static const JSPropDef js_modules[] = {
    JS_PROP_CLASS_DEF("kiln:http", &js_http_module),
    JS_PROP_END,
};
#endif
