/* Proxy. */
#include "../include/kiln_tables.h"

static const JSPropDef js_proxy_statics[] = {
    JS_LIBRARY_DEF("revocable", 2, proxyRevocable),
    JS_PROP_END,
};

static const JSClassDef js_proxy_class =
    JS_LIBRARY_CLASS_DEF("Proxy", 2, constructProxy, JS_CLASS_PROXY, js_proxy_statics, NULL, NULL);

static const JSPropDef js_global_object[] = {
    JS_PROP_CLASS_DEF("Proxy", &js_proxy_class),
    JS_PROP_END,
};
