/* The prototypes of iterators and generators. */
#include "../include/kiln_tables.h"

static const JSPropDef js_iterator_methods[] = {
    JS_LIBRARY_DEF("[Symbol.iterator]", 0, returnThis),
    JS_PROP_END,
};

static const JSClassDef js_iterator_prototype = JS_OBJECT_DEF("Iterator", js_iterator_methods);

static const JSPropDef js_async_iterator_methods[] = {
    JS_LIBRARY_DEF("[Symbol.asyncIterator]", 0, returnThis),
    JS_PROP_END,
};

static const JSClassDef js_async_iterator_prototype =
    JS_OBJECT_DEF("AsyncIterator", js_async_iterator_methods);

static const JSPropDef js_generator_methods[] = {
    JS_PROP_ALIAS_DEF("constructor", "GeneratorFunctionPrototype", JS_PROP_CONFIGURABLE),
    JS_LIBRARY_DEF("next", 1, generatorNext),
    JS_LIBRARY_DEF("return", 1, generatorReturn),
    JS_LIBRARY_DEF("throw", 1, generatorThrow),
    JS_PROP_STRING_DEF("[Symbol.toStringTag]", "Generator", JS_PROP_CONFIGURABLE),
    JS_PROP_END,
};

static const JSClassDef js_generator_prototype =
    JS_PROTOTYPE_DEF("Generator", JS_CLASS_GENERATOR, js_generator_methods, "IteratorPrototype");

static const JSPropDef js_async_generator_methods[] = {
    JS_PROP_ALIAS_DEF("constructor", "AsyncGeneratorFunctionPrototype", JS_PROP_CONFIGURABLE),
    JS_LIBRARY_DEF("next", 1, asyncGeneratorNext),
    JS_LIBRARY_DEF("return", 1, asyncGeneratorReturn),
    JS_LIBRARY_DEF("throw", 1, asyncGeneratorThrow),
    JS_PROP_STRING_DEF("[Symbol.toStringTag]", "AsyncGenerator", JS_PROP_CONFIGURABLE),
    JS_PROP_END,
};

static const JSClassDef js_async_generator_prototype =
    JS_PROTOTYPE_DEF("AsyncGenerator", JS_CLASS_ASYNC_GENERATOR, js_async_generator_methods,
                     "AsyncIteratorPrototype");

static const JSPropDef js_library_private[] = {
    JS_PROP_CLASS_DEF("IteratorPrototype", &js_iterator_prototype),
    JS_PROP_CLASS_DEF("AsyncIteratorPrototype", &js_async_iterator_prototype),
    JS_PROP_CLASS_DEF("GeneratorPrototype", &js_generator_prototype),
    JS_PROP_CLASS_DEF("AsyncGeneratorPrototype", &js_async_generator_prototype),
    JS_CFUNC_DEF("iteratesUnobserved", 1, js_iterates_unobserved),
    JS_CFUNC_DEF("appendSpread", 2, js_append_spread),
    JS_PROP_END,
};
