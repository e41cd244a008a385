/* kiln:cbor. */
#include "../include/kiln_tables.h"

static const JSClassDef js_tagged_class =
    JS_LIBRARY_CLASS_DEF("Tagged", 2, constructTagged, NULL, NULL, NULL, NULL);
static const JSClassDef js_simple_class =
    JS_LIBRARY_CLASS_DEF("Simple", 1, constructSimple, NULL, NULL, NULL, NULL);

static const JSPropDef js_cbor_exports[] = {
    JS_LIBRARY_DEF("encode", 1, cborEncode),
    JS_LIBRARY_DEF("decode", 1, cborDecode),
    JS_PROP_CLASS_DEF("Tagged", &js_tagged_class),
    JS_PROP_CLASS_DEF("Simple", &js_simple_class),
    JS_PROP_END,
};
static const JSClassDef js_cbor_module = JS_OBJECT_DEF("cbor", js_cbor_exports);

#ifndef KILN_NO_OPTIONAL
static const JSPropDef js_modules[] = {
    JS_PROP_CLASS_DEF("kiln:cbor", &js_cbor_module),
    JS_PROP_END,
};
#endif
