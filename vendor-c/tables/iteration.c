/* The prototypes of iterators and generators. */
#include "../engine/cells.h"
#include "../engine/generator.h"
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
    JS_CFUNC_MAGIC_DEF("next", 1, js_generator_resume, KN_RUNNING),
    JS_CFUNC_MAGIC_DEF("return", 1, js_generator_resume, KN_RETURNING),
    JS_CFUNC_MAGIC_DEF("throw", 1, js_generator_resume, KN_THROWING),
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

/* The engine makes result objects with this one's keys, as it does a literal's. */
static const JSPropDef js_iterator_result_properties[] = {
    JS_PROP_UNDEFINED_DEF("value", KN_PLAIN),
    JS_PROP_UNDEFINED_DEF("done", KN_PLAIN),
    JS_PROP_END,
};

static const JSClassDef js_iterator_result =
    JS_OBJECT_DEF("IteratorResult", js_iterator_result_properties);

static const JSPropDef js_library_private[] = {
    JS_PROP_CLASS_DEF("iteratorResultKeys", &js_iterator_result),
    JS_PROP_ALIAS_DEF("originalGeneratorNext", "GeneratorPrototype.next", 0),
    JS_PROP_ALIAS_DEF("originalIteratorMethod", "IteratorPrototype[Symbol.iterator]", 0),
    JS_CFUNC_DEF("stepsItself", 2, js_steps_itself),
    JS_PROP_CLASS_DEF("IteratorPrototype", &js_iterator_prototype),
    JS_PROP_CLASS_DEF("AsyncIteratorPrototype", &js_async_iterator_prototype),
    JS_PROP_CLASS_DEF("GeneratorPrototype", &js_generator_prototype),
    JS_PROP_CLASS_DEF("AsyncGeneratorPrototype", &js_async_generator_prototype),
    JS_CFUNC_DEF("iteratesUnobserved", 1, js_iterates_unobserved),
    JS_CFUNC_DEF("appendSpread", 2, js_append_spread),
    JS_PROP_END,
};
