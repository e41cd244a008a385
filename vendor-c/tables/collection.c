/* Map, Set, WeakMap and WeakSet. */
#include "../builtins/collection.h"
#include "../include/kiln_tables.h"

static const JSPropDef js_collection_statics[] = {
    JS_CGETSET_DEF("[Symbol.species]", js_get_species, NULL),
    JS_PROP_END,
};

static const JSPropDef js_map_methods[] = {
    JS_CFUNC_MAGIC_DEF("get", 1, js_collection_get, JS_CLASS_MAP),
    JS_CFUNC_MAGIC_DEF("set", 2, js_collection_add, JS_CLASS_MAP),
    JS_CFUNC_MAGIC_DEF("has", 1, js_collection_has, JS_CLASS_MAP),
    JS_CFUNC_MAGIC_DEF("delete", 1, js_collection_delete, JS_CLASS_MAP),
    JS_CFUNC_MAGIC_DEF("clear", 0, js_collection_clear, JS_CLASS_MAP),
    JS_CGETSET_MAGIC_DEF("size", js_collection_size, NULL, JS_CLASS_MAP),
    JS_LIBRARY_DEF("forEach", 1, mapForEach),
    JS_CFUNC_MAGIC_DEF("keys", 0, js_collection_iterate,
                       JS_CLASS_MAP + KN_COLLECTION_KIND * KN_ITERATE_KEYS),
    JS_CFUNC_MAGIC_DEF("values", 0, js_collection_iterate,
                       JS_CLASS_MAP + KN_COLLECTION_KIND * KN_ITERATE_VALUES),
    JS_CFUNC_MAGIC_DEF("entries", 0, js_collection_iterate,
                       JS_CLASS_MAP + KN_COLLECTION_KIND * KN_ITERATE_ENTRIES),
    JS_PROP_ALIAS_DEF("[Symbol.iterator]", "MapPrototype.entries",
                      JS_PROP_WRITABLE | JS_PROP_CONFIGURABLE),
    JS_PROP_STRING_DEF("[Symbol.toStringTag]", "Map", JS_PROP_CONFIGURABLE),
    JS_PROP_END,
};

static const JSClassDef js_map_class = JS_LIBRARY_CLASS_DEF(
    "Map", 0, constructMap, JS_CLASS_MAP, js_collection_statics, js_map_methods, NULL);

static const JSPropDef js_map_iterator_methods[] = {
    JS_CFUNC_MAGIC_DEF("next", 0, js_collection_iterator_next, JS_CLASS_MAP_ITERATOR),
    JS_PROP_STRING_DEF("[Symbol.toStringTag]", "Map Iterator", JS_PROP_CONFIGURABLE),
    JS_PROP_END,
};

static const JSClassDef js_map_iterator_prototype = JS_PROTOTYPE_DEF(
    "MapIterator", JS_CLASS_MAP_ITERATOR, js_map_iterator_methods, "IteratorPrototype");

static const JSPropDef js_set_methods[] = {
    JS_CFUNC_MAGIC_DEF("add", 1, js_collection_add, JS_CLASS_SET),
    JS_CFUNC_MAGIC_DEF("has", 1, js_collection_has, JS_CLASS_SET),
    JS_CFUNC_MAGIC_DEF("delete", 1, js_collection_delete, JS_CLASS_SET),
    JS_CFUNC_MAGIC_DEF("clear", 0, js_collection_clear, JS_CLASS_SET),
    JS_CGETSET_MAGIC_DEF("size", js_collection_size, NULL, JS_CLASS_SET),
    JS_LIBRARY_DEF("forEach", 1, setForEach),
    JS_PROP_ALIAS_DEF("keys", "SetPrototype.values", JS_PROP_WRITABLE | JS_PROP_CONFIGURABLE),
    JS_CFUNC_MAGIC_DEF("values", 0, js_collection_iterate,
                       JS_CLASS_SET + KN_COLLECTION_KIND * KN_ITERATE_VALUES),
    JS_CFUNC_MAGIC_DEF("entries", 0, js_collection_iterate,
                       JS_CLASS_SET + KN_COLLECTION_KIND * KN_ITERATE_ENTRIES),
    JS_PROP_ALIAS_DEF("[Symbol.iterator]", "SetPrototype.values",
                      JS_PROP_WRITABLE | JS_PROP_CONFIGURABLE),
    JS_PROP_STRING_DEF("[Symbol.toStringTag]", "Set", JS_PROP_CONFIGURABLE),
    JS_PROP_END,
};

static const JSClassDef js_set_class = JS_LIBRARY_CLASS_DEF(
    "Set", 0, constructSet, JS_CLASS_SET, js_collection_statics, js_set_methods, NULL);

static const JSPropDef js_set_iterator_methods[] = {
    JS_CFUNC_MAGIC_DEF("next", 0, js_collection_iterator_next, JS_CLASS_SET_ITERATOR),
    JS_PROP_STRING_DEF("[Symbol.toStringTag]", "Set Iterator", JS_PROP_CONFIGURABLE),
    JS_PROP_END,
};

static const JSClassDef js_set_iterator_prototype = JS_PROTOTYPE_DEF(
    "SetIterator", JS_CLASS_SET_ITERATOR, js_set_iterator_methods, "IteratorPrototype");

static const JSPropDef js_weak_map_methods[] = {
    JS_CFUNC_MAGIC_DEF("get", 1, js_collection_get, JS_CLASS_WEAK_MAP),
    JS_CFUNC_MAGIC_DEF("set", 2, js_collection_add, JS_CLASS_WEAK_MAP),
    JS_CFUNC_MAGIC_DEF("has", 1, js_collection_has, JS_CLASS_WEAK_MAP),
    JS_CFUNC_MAGIC_DEF("delete", 1, js_collection_delete, JS_CLASS_WEAK_MAP),
    JS_PROP_STRING_DEF("[Symbol.toStringTag]", "WeakMap", JS_PROP_CONFIGURABLE),
    JS_PROP_END,
};

static const JSClassDef js_weak_map_class = JS_LIBRARY_CLASS_DEF(
    "WeakMap", 0, constructWeakMap, JS_CLASS_WEAK_MAP, NULL, js_weak_map_methods, NULL);

static const JSPropDef js_weak_set_methods[] = {
    JS_CFUNC_MAGIC_DEF("add", 1, js_collection_add, JS_CLASS_WEAK_SET),
    JS_CFUNC_MAGIC_DEF("has", 1, js_collection_has, JS_CLASS_WEAK_SET),
    JS_CFUNC_MAGIC_DEF("delete", 1, js_collection_delete, JS_CLASS_WEAK_SET),
    JS_PROP_STRING_DEF("[Symbol.toStringTag]", "WeakSet", JS_PROP_CONFIGURABLE),
    JS_PROP_END,
};

static const JSClassDef js_weak_set_class = JS_LIBRARY_CLASS_DEF(
    "WeakSet", 0, constructWeakSet, JS_CLASS_WEAK_SET, NULL, js_weak_set_methods, NULL);

static const JSPropDef js_global_object[] = {
    JS_PROP_CLASS_DEF("Map", &js_map_class),
    JS_PROP_CLASS_DEF("Set", &js_set_class),
    JS_PROP_CLASS_DEF("WeakMap", &js_weak_map_class),
    JS_PROP_CLASS_DEF("WeakSet", &js_weak_set_class),
    JS_PROP_END,
};

static const JSPropDef js_library_private[] = {
    JS_PROP_CLASS_DEF("MapIteratorPrototype", &js_map_iterator_prototype),
    JS_PROP_CLASS_DEF("SetIteratorPrototype", &js_set_iterator_prototype),
    JS_PROP_ALIAS_DEF("mapEntries", "MapPrototype.entries", 0),
    JS_PROP_ALIAS_DEF("setValues", "SetPrototype.values", 0),
    JS_PROP_ALIAS_DEF("originalMapNext", "MapIteratorPrototype.next", 0),
    JS_PROP_ALIAS_DEF("originalSetNext", "SetIteratorPrototype.next", 0),
    JS_CFUNC_DEF("newCollection", 2, js_collection_new),
    JS_CFUNC_DEF("openCollection", 2, js_collection_open),
    JS_CFUNC_DEF("nextEntry", 1, js_collection_next_entry),
    JS_PROP_END,
};
