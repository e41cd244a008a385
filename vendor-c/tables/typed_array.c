/* ArrayBuffer, DataView and the typed arrays. */
#include "../builtins/array.h"
#include "../include/kiln_tables.h"

static const JSPropDef js_buffer_statics[] = {
    JS_CFUNC_DEF("isView", 1, js_buffer_is_view),
    JS_CGETSET_DEF("[Symbol.species]", js_get_species, NULL),
    JS_PROP_END,
};

static const JSPropDef js_buffer_methods[] = {
    JS_CGETSET_MAGIC_DEF("byteLength", js_view_get, NULL, JS_CLASS_ARRAY_BUFFER + KN_VIEW_LENGTH),
    JS_LIBRARY_DEF("slice", 2, bufferSlice),
    JS_CGETSET_MAGIC_DEF("detached", js_view_get, NULL, JS_CLASS_ARRAY_BUFFER + KN_VIEW_DETACHED),
    JS_LIBRARY_DEF("transfer", 0, bufferTransfer),
    JS_PROP_STRING_DEF("[Symbol.toStringTag]", "ArrayBuffer", JS_PROP_CONFIGURABLE),
    JS_PROP_END,
};

static const JSClassDef js_buffer_class =
    JS_LIBRARY_CLASS_DEF("ArrayBuffer", 1, constructArrayBuffer, JS_CLASS_ARRAY_BUFFER,
                         js_buffer_statics, js_buffer_methods, NULL);

static const JSPropDef js_data_view_methods[] = {
    JS_CGETSET_MAGIC_DEF("buffer", js_view_get, NULL, JS_CLASS_DATA_VIEW + KN_VIEW_BUFFER),
    JS_CGETSET_MAGIC_DEF("byteLength", js_view_get, NULL, JS_CLASS_DATA_VIEW + KN_VIEW_BYTE_LENGTH),
    JS_CGETSET_MAGIC_DEF("byteOffset", js_view_get, NULL, JS_CLASS_DATA_VIEW + KN_VIEW_BYTE_OFFSET),
    JS_CFUNC_MAGIC_DEF("getInt8", 1, js_data_view_access, JS_CLASS_INT8_ARRAY),
    JS_CFUNC_MAGIC_DEF("setInt8", 2, js_data_view_access, JS_CLASS_INT8_ARRAY + KN_VIEW_STORE),
    JS_CFUNC_MAGIC_DEF("getUint8", 1, js_data_view_access, JS_CLASS_UINT8_ARRAY),
    JS_CFUNC_MAGIC_DEF("setUint8", 2, js_data_view_access, JS_CLASS_UINT8_ARRAY + KN_VIEW_STORE),
    JS_CFUNC_MAGIC_DEF("getInt16", 1, js_data_view_access, JS_CLASS_INT16_ARRAY),
    JS_CFUNC_MAGIC_DEF("setInt16", 2, js_data_view_access, JS_CLASS_INT16_ARRAY + KN_VIEW_STORE),
    JS_CFUNC_MAGIC_DEF("getUint16", 1, js_data_view_access, JS_CLASS_UINT16_ARRAY),
    JS_CFUNC_MAGIC_DEF("setUint16", 2, js_data_view_access, JS_CLASS_UINT16_ARRAY + KN_VIEW_STORE),
    JS_CFUNC_MAGIC_DEF("getInt32", 1, js_data_view_access, JS_CLASS_INT32_ARRAY),
    JS_CFUNC_MAGIC_DEF("setInt32", 2, js_data_view_access, JS_CLASS_INT32_ARRAY + KN_VIEW_STORE),
    JS_CFUNC_MAGIC_DEF("getUint32", 1, js_data_view_access, JS_CLASS_UINT32_ARRAY),
    JS_CFUNC_MAGIC_DEF("setUint32", 2, js_data_view_access, JS_CLASS_UINT32_ARRAY + KN_VIEW_STORE),
    JS_CFUNC_MAGIC_DEF("getFloat32", 1, js_data_view_access, JS_CLASS_FLOAT32_ARRAY),
    JS_CFUNC_MAGIC_DEF("setFloat32", 2, js_data_view_access,
                       JS_CLASS_FLOAT32_ARRAY + KN_VIEW_STORE),
    JS_CFUNC_MAGIC_DEF("getFloat64", 1, js_data_view_access, JS_CLASS_FLOAT64_ARRAY),
    JS_CFUNC_MAGIC_DEF("setFloat64", 2, js_data_view_access,
                       JS_CLASS_FLOAT64_ARRAY + KN_VIEW_STORE),
    JS_CFUNC_MAGIC_DEF("getBigInt64", 1, js_data_view_access, JS_CLASS_BIGINT64_ARRAY),
    JS_CFUNC_MAGIC_DEF("setBigInt64", 2, js_data_view_access,
                       JS_CLASS_BIGINT64_ARRAY + KN_VIEW_STORE),
    JS_CFUNC_MAGIC_DEF("getBigUint64", 1, js_data_view_access, JS_CLASS_BIGUINT64_ARRAY),
    JS_CFUNC_MAGIC_DEF("setBigUint64", 2, js_data_view_access,
                       JS_CLASS_BIGUINT64_ARRAY + KN_VIEW_STORE),
    JS_PROP_STRING_DEF("[Symbol.toStringTag]", "DataView", JS_PROP_CONFIGURABLE),
    JS_PROP_END,
};

static const JSClassDef js_data_view_class = JS_LIBRARY_CLASS_DEF(
    "DataView", 1, constructDataView, JS_CLASS_DATA_VIEW, NULL, js_data_view_methods, NULL);

static const JSPropDef js_typed_statics[] = {
    JS_LIBRARY_DEF("from", 1, typedFrom),
    JS_LIBRARY_DEF("of", 0, typedOf),
    JS_CGETSET_DEF("[Symbol.species]", js_get_species, NULL),
    JS_PROP_END,
};

static const JSPropDef js_typed_methods[] = {
    JS_CGETSET_MAGIC_DEF("length", js_view_get, NULL, JS_CLASS_TYPED_ARRAY + KN_VIEW_LENGTH),
    JS_CGETSET_MAGIC_DEF("buffer", js_view_get, NULL, JS_CLASS_TYPED_ARRAY + KN_VIEW_BUFFER),
    JS_CGETSET_MAGIC_DEF("byteLength", js_view_get, NULL,
                         JS_CLASS_TYPED_ARRAY + KN_VIEW_BYTE_LENGTH),
    JS_CGETSET_MAGIC_DEF("byteOffset", js_view_get, NULL,
                         JS_CLASS_TYPED_ARRAY + KN_VIEW_BYTE_OFFSET),
    JS_CFUNC_DEF("set", 1, js_typed_set),
    JS_CFUNC_DEF("subarray", 2, js_typed_subarray),
    JS_CFUNC_DEF("slice", 2, js_typed_slice),
    JS_CFUNC_DEF("fill", 1, js_typed_fill),
    JS_CFUNC_DEF("copyWithin", 2, js_typed_copy_within),
    JS_CFUNC_DEF("reverse", 0, js_typed_reverse),
    JS_CFUNC_MAGIC_DEF("indexOf", 1, js_typed_search, KN_SEARCH_INDEX),
    JS_CFUNC_MAGIC_DEF("includes", 1, js_typed_search, KN_SEARCH_INCLUDES),
    JS_LIBRARY_DEF("forEach", 1, typedForEach),
    JS_LIBRARY_DEF("map", 1, typedMap),
    JS_LIBRARY_DEF("filter", 1, typedFilter),
    JS_LIBRARY_DEF("some", 1, typedSome),
    JS_LIBRARY_DEF("every", 1, typedEvery),
    JS_LIBRARY_DEF("find", 1, typedFind),
    JS_LIBRARY_DEF("findIndex", 1, typedFindIndex),
    JS_LIBRARY_DEF("findLast", 1, typedFindLast),
    JS_LIBRARY_DEF("findLastIndex", 1, typedFindLastIndex),
    JS_LIBRARY_DEF("reduceRight", 1, typedReduceRight),
    JS_LIBRARY_DEF("lastIndexOf", 1, typedLastIndexOf),
    JS_LIBRARY_DEF("sort", 1, typedSort),
    JS_LIBRARY_DEF("toSorted", 1, typedToSorted),
    JS_LIBRARY_DEF("toReversed", 0, typedToReversed),
    JS_LIBRARY_DEF("with", 2, typedWith),
    JS_LIBRARY_DEF("toLocaleString", 0, typedToLocaleString),
    JS_LIBRARY_DEF("reduce", 1, typedReduce),
    JS_LIBRARY_DEF("at", 1, typedAt),
    JS_LIBRARY_DEF("join", 1, typedJoin),
    JS_CFUNC_MAGIC_DEF("keys", 0, js_typed_iterate, KN_ITERATE_KEYS),
    JS_CFUNC_MAGIC_DEF("values", 0, js_typed_iterate, KN_ITERATE_VALUES),
    JS_CFUNC_MAGIC_DEF("entries", 0, js_typed_iterate, KN_ITERATE_ENTRIES),
    JS_PROP_ALIAS_DEF("toString", "ArrayPrototype.toString",
                      JS_PROP_WRITABLE | JS_PROP_CONFIGURABLE),
    JS_PROP_ALIAS_DEF("[Symbol.iterator]", "TypedArrayPrototype.values",
                      JS_PROP_WRITABLE | JS_PROP_CONFIGURABLE),
    JS_LIBRARY_GETSET_DEF("[Symbol.toStringTag]", typedArrayName, NULL),
    JS_PROP_END,
};

static const JSClassDef js_typed_class =
    JS_CLASS_DEF("TypedArray", 0, js_typed_abstract_constructor, JS_CLASS_TYPED_ARRAY,
                 js_typed_statics, js_typed_methods, NULL, NULL);

static const JSPropDef js_elements_of_1[] = {
    JS_PROP_DOUBLE_DEF("BYTES_PER_ELEMENT", 1, 0),
    JS_PROP_END,
};

static const JSPropDef js_elements_of_2[] = {
    JS_PROP_DOUBLE_DEF("BYTES_PER_ELEMENT", 2, 0),
    JS_PROP_END,
};

static const JSPropDef js_elements_of_4[] = {
    JS_PROP_DOUBLE_DEF("BYTES_PER_ELEMENT", 4, 0),
    JS_PROP_END,
};

static const JSPropDef js_elements_of_8[] = {
    JS_PROP_DOUBLE_DEF("BYTES_PER_ELEMENT", 8, 0),
    JS_PROP_END,
};

#define TYPED_CLASS(name, id, size)                                                                \
    JS_CLASS_MAGIC_DEF(name, 3, js_typed_constructor, id, size, size, &js_typed_class, NULL)

static const JSClassDef js_int8_class =
    TYPED_CLASS("Int8Array", JS_CLASS_INT8_ARRAY, js_elements_of_1);
static const JSClassDef js_uint8_class =
    TYPED_CLASS("Uint8Array", JS_CLASS_UINT8_ARRAY, js_elements_of_1);
static const JSClassDef js_uint8clamped_class =
    TYPED_CLASS("Uint8ClampedArray", JS_CLASS_UINT8C_ARRAY, js_elements_of_1);
static const JSClassDef js_int16_class =
    TYPED_CLASS("Int16Array", JS_CLASS_INT16_ARRAY, js_elements_of_2);
static const JSClassDef js_uint16_class =
    TYPED_CLASS("Uint16Array", JS_CLASS_UINT16_ARRAY, js_elements_of_2);
static const JSClassDef js_int32_class =
    TYPED_CLASS("Int32Array", JS_CLASS_INT32_ARRAY, js_elements_of_4);
static const JSClassDef js_uint32_class =
    TYPED_CLASS("Uint32Array", JS_CLASS_UINT32_ARRAY, js_elements_of_4);
static const JSClassDef js_float32_class =
    TYPED_CLASS("Float32Array", JS_CLASS_FLOAT32_ARRAY, js_elements_of_4);
static const JSClassDef js_float64_class =
    TYPED_CLASS("Float64Array", JS_CLASS_FLOAT64_ARRAY, js_elements_of_8);
static const JSClassDef js_bigint64_class =
    TYPED_CLASS("BigInt64Array", JS_CLASS_BIGINT64_ARRAY, js_elements_of_8);
static const JSClassDef js_biguint64_class =
    TYPED_CLASS("BigUint64Array", JS_CLASS_BIGUINT64_ARRAY, js_elements_of_8);

static const JSPropDef js_global_object[] = {
    JS_PROP_CLASS_DEF("ArrayBuffer", &js_buffer_class),
    JS_PROP_CLASS_DEF("DataView", &js_data_view_class),
    JS_PROP_CLASS_DEF("Int8Array", &js_int8_class),
    JS_PROP_CLASS_DEF("Uint8Array", &js_uint8_class),
    JS_PROP_CLASS_DEF("Uint8ClampedArray", &js_uint8clamped_class),
    JS_PROP_CLASS_DEF("Int16Array", &js_int16_class),
    JS_PROP_CLASS_DEF("Uint16Array", &js_uint16_class),
    JS_PROP_CLASS_DEF("Int32Array", &js_int32_class),
    JS_PROP_CLASS_DEF("Uint32Array", &js_uint32_class),
    JS_PROP_CLASS_DEF("Float32Array", &js_float32_class),
    JS_PROP_CLASS_DEF("Float64Array", &js_float64_class),
    JS_PROP_CLASS_DEF("BigInt64Array", &js_bigint64_class),
    JS_PROP_CLASS_DEF("BigUint64Array", &js_biguint64_class),
    JS_PROP_END,
};

static const JSPropDef js_library_private[] = {
    JS_PROP_CLASS_DEF("TypedArray", &js_typed_class),
    JS_CFUNC_DEF("newArrayBuffer", 2, js_buffer_new),
    JS_CFUNC_DEF("requireAttached", 1, js_buffer_require_attached),
    JS_CFUNC_DEF("copyBufferBytes", 4, js_buffer_copy),
    JS_CFUNC_DEF("detachBuffer", 1, js_buffer_detach),
    JS_CFUNC_DEF("newDataView", 4, js_data_view_new),
    JS_CFUNC_DEF("validateTyped", 1, js_typed_validate),
    JS_CFUNC_DEF("createTypedLike", 2, js_typed_create_like),
    JS_CFUNC_DEF("sortNumerically", 1, js_typed_sort_numerically),
    JS_PROP_ALIAS_DEF("typedValues", "TypedArrayPrototype.values", 0),
    JS_PROP_ALIAS_DEF("reverseTyped", "TypedArrayPrototype.reverse", 0),
    JS_PROP_END,
};
