/* Proxy. */
#include "../include/kiln_tables.h"

#ifdef KILN_NO_PROXY

static const JSPropDef js_proxy_statics[] = {
    JS_LIBRARY_DEF("revocable", 2, refuseProxy),
    JS_PROP_END,
};

static const JSClassDef js_proxy_class =
    JS_LIBRARY_CLASS_DEF("Proxy", 2, refuseProxy, JS_CLASS_PROXY, js_proxy_statics, NULL, NULL);

/* No proxy can exist, so the engine never calls these. */
static const JSPropDef js_library_private[] = {
    JS_LIBRARY_OMIT_DEF(proxyGet),
    JS_LIBRARY_OMIT_DEF(proxySet),
    JS_LIBRARY_OMIT_DEF(proxyHas),
    JS_LIBRARY_OMIT_DEF(proxyDelete),
    JS_LIBRARY_OMIT_DEF(proxyOwnDescriptor),
    JS_LIBRARY_OMIT_DEF(proxyOwnAttributes),
    JS_LIBRARY_OMIT_DEF(proxyDefineOwn),
    JS_LIBRARY_OMIT_DEF(proxyOwnKeys),
    JS_LIBRARY_OMIT_DEF(proxyGetPrototypeOf),
    JS_LIBRARY_OMIT_DEF(proxySetPrototypeOf),
    JS_LIBRARY_OMIT_DEF(proxyIsExtensible),
    JS_LIBRARY_OMIT_DEF(proxyPreventExtensions),
    JS_LIBRARY_OMIT_DEF(proxyApply),
    JS_LIBRARY_OMIT_DEF(proxyConstruct),
    JS_PROP_END,
};

#else

static const JSPropDef js_proxy_statics[] = {
    JS_LIBRARY_DEF("revocable", 2, proxyRevocable),
    JS_PROP_END,
};

static const JSClassDef js_proxy_class =
    JS_LIBRARY_CLASS_DEF("Proxy", 2, constructProxy, JS_CLASS_PROXY, js_proxy_statics, NULL, NULL);

#endif

static const JSPropDef js_global_object[] = {
    JS_PROP_CLASS_DEF("Proxy", &js_proxy_class),
    JS_PROP_END,
};
