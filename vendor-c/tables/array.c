/* Array and its iterators. */
#include "../builtins/array.h"
#include "../include/kiln_tables.h"

static const JSPropDef js_array_statics[] = {
    JS_CFUNC_DEF("isArray", 1, js_array_is_array),
    JS_LIBRARY_DEF("from", 1, arrayFrom),
    JS_LIBRARY_DEF("of", 0, arrayOf),
    JS_CGETSET_DEF("[Symbol.species]", js_get_species, NULL),
    JS_PROP_END,
};

#define UNSCOPABLE(key)                                                                            \
    JS_PROP_TRUE_DEF(key, JS_PROP_WRITABLE | JS_PROP_ENUMERABLE | JS_PROP_CONFIGURABLE)

static const JSPropDef js_array_unscopable_names[] = {
    UNSCOPABLE("at"),
    UNSCOPABLE("copyWithin"),
    UNSCOPABLE("entries"),
    UNSCOPABLE("fill"),
    UNSCOPABLE("find"),
    UNSCOPABLE("findIndex"),
    UNSCOPABLE("findLast"),
    UNSCOPABLE("findLastIndex"),
    UNSCOPABLE("flat"),
    UNSCOPABLE("flatMap"),
    UNSCOPABLE("includes"),
    UNSCOPABLE("keys"),
    UNSCOPABLE("toReversed"),
    UNSCOPABLE("toSorted"),
    UNSCOPABLE("toSpliced"),
    UNSCOPABLE("values"),
    JS_PROP_END,
};

static const JSClassDef js_array_unscopables =
    JS_PROTOTYPE_DEF("unscopables", NULL, js_array_unscopable_names, "null");

static const JSPropDef js_array_methods[] = {
    JS_CFUNC_DEF("push", 1, js_array_push),
    JS_CFUNC_DEF("pop", 0, js_array_pop),
    JS_CFUNC_DEF("shift", 0, js_array_shift),
    JS_CFUNC_DEF("unshift", 1, js_array_unshift),
    JS_CFUNC_DEF("slice", 2, js_array_slice),
    JS_CFUNC_DEF("splice", 2, js_array_splice),
    JS_CFUNC_DEF("concat", 1, js_array_concat),
    JS_CFUNC_DEF("join", 1, js_array_join),
    JS_CFUNC_DEF("reverse", 0, js_array_reverse),
    JS_CFUNC_DEF("fill", 1, js_array_fill),
    JS_CFUNC_DEF("at", 1, js_array_at),
    JS_CFUNC_DEF("reduce", 1, js_array_reduce),
    JS_CFUNC_MAGIC_DEF("indexOf", 1, js_array_search, KN_SEARCH_INDEX),
    JS_CFUNC_MAGIC_DEF("includes", 1, js_array_search, KN_SEARCH_INCLUDES),
    JS_LIBRARY_DEF("forEach", 1, arrayForEach),
    JS_LIBRARY_DEF("map", 1, arrayMap),
    JS_LIBRARY_DEF("filter", 1, arrayFilter),
    JS_LIBRARY_DEF("some", 1, arraySome),
    JS_LIBRARY_DEF("every", 1, arrayEvery),
    JS_LIBRARY_DEF("find", 1, arrayFind),
    JS_LIBRARY_DEF("findIndex", 1, arrayFindIndex),
    JS_LIBRARY_DEF("findLast", 1, arrayFindLast),
    JS_LIBRARY_DEF("findLastIndex", 1, arrayFindLastIndex),
    JS_LIBRARY_DEF("reduceRight", 1, arrayReduceRight),
    JS_LIBRARY_DEF("lastIndexOf", 1, arrayLastIndexOf),
    JS_LIBRARY_DEF("sort", 1, arraySort),
    JS_LIBRARY_DEF("toSorted", 1, arrayToSorted),
    JS_LIBRARY_DEF("toReversed", 0, arrayToReversed),
    JS_LIBRARY_DEF("with", 2, arrayWith),
    JS_LIBRARY_DEF("toLocaleString", 0, arrayToLocaleString),
    JS_LIBRARY_DEF("toSpliced", 2, arrayToSpliced),
    JS_LIBRARY_DEF("copyWithin", 2, arrayCopyWithin),
    JS_LIBRARY_DEF("flat", 0, arrayFlat),
    JS_LIBRARY_DEF("flatMap", 1, arrayFlatMap),
    JS_LIBRARY_DEF("toString", 0, arrayToString),
    JS_CFUNC_MAGIC_DEF("keys", 0, js_array_iterate, KN_ITERATE_KEYS),
    JS_CFUNC_MAGIC_DEF("values", 0, js_array_iterate, KN_ITERATE_VALUES),
    JS_CFUNC_MAGIC_DEF("entries", 0, js_array_iterate, KN_ITERATE_ENTRIES),
    JS_PROP_ALIAS_DEF("[Symbol.iterator]", "ArrayPrototype.values",
                      JS_PROP_WRITABLE | JS_PROP_CONFIGURABLE),
    JS_PROP_ALIAS_DEF("[Symbol.unscopables]", "arrayUnscopables", JS_PROP_CONFIGURABLE),
    JS_PROP_END,
};

static const JSClassDef js_array_class =
    JS_CLASS_DEF("Array", 1, js_array_constructor, JS_CLASS_ARRAY, js_array_statics,
                 js_array_methods, NULL, NULL);

static const JSPropDef js_array_iterator_methods[] = {
    JS_CFUNC_DEF("next", 0, js_array_iterator_next),
    JS_PROP_STRING_DEF("[Symbol.toStringTag]", "Array Iterator", JS_PROP_CONFIGURABLE),
    JS_PROP_END,
};

static const JSClassDef js_array_iterator_prototype = JS_PROTOTYPE_DEF(
    "ArrayIterator", JS_CLASS_ARRAY_ITERATOR, js_array_iterator_methods, "IteratorPrototype");

static const JSPropDef js_global_object[] = {
    JS_PROP_CLASS_DEF("Array", &js_array_class),
    JS_PROP_END,
};

static const JSPropDef js_library_private[] = {
    JS_PROP_CLASS_DEF("ArrayIteratorPrototype", &js_array_iterator_prototype),
    JS_PROP_CLASS_DEF("arrayUnscopables", &js_array_unscopables),
    JS_PROP_ALIAS_DEF("arrayValues", "ArrayPrototype.values", 0),
    JS_PROP_ALIAS_DEF("originalArrayNext", "ArrayIteratorPrototype.next", 0),
    JS_CFUNC_DEF("createArrayLike", 2, js_array_create_like),
    JS_CFUNC_DEF("endOfGap", 3, js_array_end_of_gap),
    JS_CFUNC_DEF("copyIfPacked", 1, js_array_copy_if_packed),
    JS_CFUNC_DEF("copyListFront", 2, js_array_copy_list_front),
    JS_CFUNC_DEF("copyToFront", 4, js_array_copy_to_front),
    JS_CFUNC_DEF("overwriteElements", 2, js_array_overwrite),
    JS_CFUNC_DEF("compareAsText", 2, js_array_compare_as_text),
    JS_PROP_END,
};
