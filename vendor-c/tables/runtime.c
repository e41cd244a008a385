/* What the engine gives the library and compiled code. */
#include "../engine/conversions.h"
#include "../engine/object.h"
#include "../include/kiln_tables.h"

/* The errors that need no memory. The engine reads each one's message from its first slot. */
#define SPARE_ERROR(name, message, parent)                                                         \
    static const JSPropDef js_##name##_properties[] = {                                            \
        JS_PROP_STRING_DEF("message", message, JS_PROP_WRITABLE | JS_PROP_CONFIGURABLE),           \
        JS_PROP_END,                                                                               \
    };                                                                                             \
    static const JSClassDef js_##name =                                                            \
        JS_PROTOTYPE_DEF(#name, NULL, js_##name##_properties, parent)

SPARE_ERROR(out_of_memory, "out of memory", "InternalErrorPrototype");
SPARE_ERROR(stack_overflow, "stack overflow", "RangeErrorPrototype");
SPARE_ERROR(interrupted, "interrupted", "InternalErrorPrototype");

static const JSPropDef js_library_private[] = {
    JS_PROP_CLASS_DEF("outOfMemoryError", &js_out_of_memory),
    JS_PROP_CLASS_DEF("stackOverflowError", &js_stack_overflow),
    JS_PROP_CLASS_DEF("interruptedError", &js_interrupted),

    JS_CFUNC_DEF("getGlobal", 1, js_get_global),
    JS_CFUNC_DEF("setGlobal", 2, js_set_global),
    JS_CFUNC_DEF("peekGlobal", 1, js_peek_global),
    JS_CFUNC_DEF("applyArray", 3, js_apply_array),
    JS_CFUNC_DEF("applyArguments", 4, js_apply_arguments),
    JS_PROP_ALIAS_DEF("assume", "returnThis", 0),
    JS_CFUNC_DEF("constructArray", 3, js_construct_array),
    JS_CFUNC_DEF("constructWith", 4, js_construct_with),
    JS_CFUNC_DEF("makeArguments", 1, js_make_arguments),
    JS_CFUNC_DEF("sliceArguments", 2, js_slice_arguments),
    JS_CFUNC_DEF("compileScript", 1, js_compile_script),
    JS_CFUNC_DEF("defineMethod", 4, js_define_method),
    JS_CFUNC_DEF("superBase", 1, js_super_base),
    JS_CFUNC_DEF("getSuper", 3, js_get_for),
    JS_CFUNC_MAGIC_DEF("setSuper", 4, js_set_for, 1),
    JS_CFUNC_DEF("derivedResult", 2, js_derived_result),
    JS_CFUNC_DEF("newPrivateName", 1, js_new_private_name),
    JS_CFUNC_DEF("definePrivate", 3, js_define_private),
    JS_CFUNC_DEF("hasPrivate", 2, js_has_private),
    JS_CFUNC_DEF("execute", 4, js_execute),

    JS_CFUNC_DEF("newInstance", 2, js_new_instance),
    JS_CFUNC_DEF("newError", 2, js_new_error),
    JS_CFUNC_DEF("toObject", 1, js_to_object),
    JS_CFUNC_DEF("isConstructor", 1, js_is_constructor),
    JS_CFUNC_DEF("iteratesPlainly", 1, js_iterates_plainly),
    JS_CFUNC_DEF("viewLength", 1, js_view_length),
#ifdef KILN_NO_OPTIONAL
    JS_PROP_ALIAS_DEF("currentCell", "toObject", 0),
    JS_PROP_ALIAS_DEF("thawedCell", "toObject", 0),
    JS_LIBRARY_OMIT_DEF(startSnapshot),
#else
    JS_CFUNC_DEF("currentCell", 1, js_current_cell),
    JS_CFUNC_DEF("thawedCell", 1, js_thawed_cell),
#endif
    JS_CFUNC_DEF("activeCalls", 1, js_active_calls),
    JS_CFUNC_DEF("isPristine", 1, js_is_pristine),
    JS_CFUNC_DEF("throwAbout", 3, js_throw_about),
    JS_CFUNC_DEF("descriptionOf", 1, js_description_of),
    JS_CFUNC_DEF("getPrototypeOf", 1, js_get_prototype_of),
    JS_CFUNC_DEF("setPrototypeOf", 2, js_set_prototype_of),
    JS_CFUNC_DEF("isExtensible", 1, js_is_extensible),
    JS_CFUNC_DEF("preventExtensions", 1, js_prevent_extensions),
    JS_CFUNC_DEF("getFor", 3, js_get_for),
    JS_CFUNC_MAGIC_DEF("setFor", 4, js_set_for, 0),
    JS_CFUNC_DEF("deleteOwn", 2, js_delete_own),
    JS_CFUNC_DEF("ownAttributes", 2, js_own_attributes),
    JS_CFUNC_DEF("ownDescriptor", 2, js_own_descriptor),
    JS_CFUNC_DEF("defineOwn", 4, js_define_own),
    JS_CFUNC_DEF("ownKeys", 2, js_own_keys),
    JS_PROP_END,
};
