/* Object, Reflect, Boolean, and the values that are globals. */
#include "../engine/object.h"
#include "../include/kiln_tables.h"

static const JSPropDef js_object_statics[] = {
    JS_LIBRARY_DEF("assign", 2, objectAssign),
    JS_CFUNC_DEF("create", 2, js_object_create),
    JS_LIBRARY_DEF("defineProperties", 2, objectDefineProperties),
    JS_LIBRARY_DEF("defineProperty", 3, objectDefineProperty),
    JS_CFUNC_MAGIC_DEF("entries", 1, js_object_values, 1),
    JS_LIBRARY_DEF("freeze", 1, objectFreeze),
    JS_LIBRARY_DEF("fromEntries", 1, objectFromEntries),
    JS_LIBRARY_DEF("getOwnPropertyDescriptor", 2, objectGetOwnPropertyDescriptor),
    JS_LIBRARY_DEF("getOwnPropertyDescriptors", 1, objectGetOwnPropertyDescriptors),
    JS_CFUNC_MAGIC_DEF("getOwnPropertyNames", 1, js_object_keys, KN_LIST_STRINGS),
    JS_CFUNC_MAGIC_DEF("getOwnPropertySymbols", 1, js_object_keys, KN_LIST_SYMBOLS),
    JS_LIBRARY_DEF("getPrototypeOf", 1, objectGetPrototypeOf),
    JS_CFUNC_DEF("hasOwn", 2, js_object_has_own),
    JS_CFUNC_DEF("is", 2, js_object_is),
    JS_LIBRARY_DEF("isExtensible", 1, objectIsExtensible),
    JS_LIBRARY_DEF("isFrozen", 1, objectIsFrozen),
    JS_LIBRARY_DEF("isSealed", 1, objectIsSealed),
    JS_CFUNC_MAGIC_DEF("keys", 1, js_object_keys, KN_LIST_STRINGS | KN_LIST_ENUMERABLE_ONLY),
    JS_LIBRARY_DEF("preventExtensions", 1, objectPreventExtensions),
    JS_LIBRARY_DEF("seal", 1, objectSeal),
    JS_LIBRARY_DEF("setPrototypeOf", 2, objectSetPrototypeOf),
    JS_CFUNC_MAGIC_DEF("values", 1, js_object_values, 0),
    JS_PROP_END,
};

static const JSPropDef js_object_prototype[] = {
    JS_CFUNC_MAGIC_DEF("hasOwnProperty", 1, js_object_has_own_property, 0),
    JS_LIBRARY_DEF("isPrototypeOf", 1, objectIsPrototypeOf),
    JS_CFUNC_MAGIC_DEF("propertyIsEnumerable", 1, js_object_has_own_property, 1),
    JS_LIBRARY_DEF("toLocaleString", 0, objectToLocaleString),
    JS_LIBRARY_DEF("toString", 0, objectToString),
    JS_LIBRARY_DEF("valueOf", 0, objectValueOf),
    JS_LIBRARY_GETSET_DEF("__proto__", objectGetProto, objectSetProto),
    JS_PROP_END,
};

static const JSClassDef js_object_class = JS_LIBRARY_CLASS_DEF(
    "Object", 1, constructObject, JS_CLASS_OBJECT, js_object_statics, js_object_prototype, NULL);

static const JSPropDef js_reflect_properties[] = {
    JS_LIBRARY_DEF("apply", 3, reflectApply),
    JS_LIBRARY_DEF("construct", 2, reflectConstruct),
    JS_LIBRARY_DEF("defineProperty", 3, reflectDefineProperty),
    JS_LIBRARY_DEF("deleteProperty", 2, reflectDeleteProperty),
    JS_LIBRARY_DEF("get", 2, reflectGet),
    JS_LIBRARY_DEF("getOwnPropertyDescriptor", 2, reflectGetOwnPropertyDescriptor),
    JS_LIBRARY_DEF("getPrototypeOf", 1, reflectGetPrototypeOf),
    JS_LIBRARY_DEF("has", 2, reflectHas),
    JS_LIBRARY_DEF("isExtensible", 1, reflectIsExtensible),
    JS_LIBRARY_DEF("ownKeys", 1, reflectOwnKeys),
    JS_LIBRARY_DEF("preventExtensions", 1, reflectPreventExtensions),
    JS_LIBRARY_DEF("set", 3, reflectSet),
    JS_LIBRARY_DEF("setPrototypeOf", 2, reflectSetPrototypeOf),
    JS_PROP_STRING_DEF("[Symbol.toStringTag]", "Reflect", JS_PROP_CONFIGURABLE),
    JS_PROP_END,
};

static const JSClassDef js_reflect_object = JS_OBJECT_DEF("Reflect", js_reflect_properties);

static const JSPropDef js_boolean_prototype[] = {
    JS_CFUNC_DEF("toString", 0, js_boolean_to_string),
    JS_CFUNC_DEF("valueOf", 0, js_boolean_value_of),
    JS_PROP_END,
};

static const JSClassDef js_boolean_class = JS_CLASS_DEF(
    "Boolean", 1, js_boolean_constructor, JS_CLASS_BOOLEAN, NULL, js_boolean_prototype, NULL, NULL);

static const JSPropDef js_global_object[] = {
    JS_PROP_CLASS_DEF("Object", &js_object_class),
    JS_PROP_CLASS_DEF("Reflect", &js_reflect_object),
    JS_PROP_CLASS_DEF("Boolean", &js_boolean_class),
    JS_PROP_UNDEFINED_DEF("undefined", 0),
    JS_PROP_DOUBLE_DEF("NaN", __builtin_nan(""), 0),
    JS_PROP_DOUBLE_DEF("Infinity", __builtin_inf(), 0),
    JS_PROP_ALIAS_DEF("globalThis", "globalThis", JS_PROP_WRITABLE | JS_PROP_CONFIGURABLE),
    JS_PROP_ALIAS_DEF("global", "globalThis", JS_PROP_WRITABLE | JS_PROP_CONFIGURABLE),
    JS_PROP_END,
};

static const JSPropDef js_library_private[] = {
    JS_PROP_ALIAS_DEF("isSameValue", "Object.is", 0),
    JS_CFUNC_MAGIC_DEF("addHidden", 3, js_add_property, KN_WRITABLE | KN_CONFIGURABLE),
    JS_CFUNC_MAGIC_DEF("addReadOnly", 3, js_add_property, KN_CONFIGURABLE),
    JS_CFUNC_DEF("restrictShared", 2, js_restrict_shared),
    JS_CFUNC_DEF("assignRecord", 2, js_assign_record),
    JS_CFUNC_DEF("copyProperties", 3, js_copy_properties),
    JS_CFUNC_DEF("forInKeys", 1, js_for_in_keys),
    JS_CFUNC_DEF("forInHas", 2, js_for_in_has),
    JS_PROP_END,
};
