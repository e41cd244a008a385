/* What the optional globals and modules share. None of it is in a ROM that does not use it. */
#include "../builtins/bytes.h"
#include "../include/kiln_tables.h"

static const JSPropDef js_library_private[] = {
    JS_CFUNC_DEF("bufferOfView", 1, js_bytes_buffer_of),
    JS_CFUNC_DEF("newViewLike", 3, js_bytes_view_like),
    JS_CFUNC_DEF("bytesOf", 1, js_bytes_of),
    JS_CFUNC_DEF("moveBytes", 5, js_bytes_move),
    JS_CFUNC_DEF("encodeUtf8Step", 4, js_bytes_encode_step),
    JS_CFUNC_DEF("decodeUtf8Step", 4, js_bytes_decode_step),
    JS_PROP_ALIAS_DEF("originalFromCharCode", "String.fromCharCode", 0),
    JS_PROP_ALIAS_DEF("originalToLowerCase", "StringPrototype.toLowerCase", 0),
    JS_PROP_ALIAS_DEF("originalTrim", "StringPrototype.trim", 0),
    JS_PROP_ALIAS_DEF("originalMapGet", "MapPrototype.get", 0),
    JS_PROP_ALIAS_DEF("originalMapSet", "MapPrototype.set", 0),
    JS_PROP_ALIAS_DEF("originalMapHas", "MapPrototype.has", 0),
    JS_PROP_ALIAS_DEF("originalMapDelete", "MapPrototype.delete", 0),
    JS_PROP_ALIAS_DEF("originalSetAdd", "SetPrototype.add", 0),
    JS_PROP_ALIAS_DEF("originalSetHas", "SetPrototype.has", 0),
    JS_PROP_ALIAS_DEF("originalSetDelete", "SetPrototype.delete", 0),
    JS_PROP_ALIAS_DEF("originalBigIntToString", "BigIntPrototype.toString", 0),
    JS_PROP_ALIAS_DEF("originalGetFloat32", "DataViewPrototype.getFloat32", 0),
    JS_PROP_ALIAS_DEF("originalGetFloat64", "DataViewPrototype.getFloat64", 0),
    JS_PROP_ALIAS_DEF("originalSetFloat32", "DataViewPrototype.setFloat32", 0),
    JS_PROP_ALIAS_DEF("originalSetFloat64", "DataViewPrototype.setFloat64", 0),
    JS_PROP_ALIAS_DEF("originalFround", "Math.fround", 0),
    JS_PROP_ALIAS_DEF("monotonicTime", "performance.now", 0),
    JS_PROP_END,
};
