/* COUNTER_CLASS and COUNTER_STEP are known only to included.c. */
#include <math.h>

#include "kiln_tables.h"

#define FLAG(bit) (1 << (bit))

static const JSPropDef counter_prototype[] = {
    JS_CFUNC_MAGIC_DEF("step", 0, give_magic, COUNTER_STEP),
    JS_CFUNC_MAGIC_DEF("flags", 0, give_magic, FLAG(1) | FLAG(4)),
    JS_CGETSET_MAGIC_DEF("minus", give_magic, NULL, -7),
    JS_PROP_STRING_DEF("[Symbol.toStringTag]", "Counter", JS_PROP_CONFIGURABLE),
    JS_PROP_ALIAS_DEF("join", "ArrayPrototype.join", 0),
    JS_PROP_END,
};

static const JSClassDef counter_class =
    JS_CLASS_DEF("Counter", 2, new_counter, COUNTER_CLASS, NULL, counter_prototype, NULL, NULL);

static const JSPropDef value_properties[] = {
    JS_PROP_DOUBLE_DEF("half", 1.0 / 2, JS_PROP_ENUMERABLE),
    JS_PROP_DOUBLE_DEF("whole", 7 / 2, JS_PROP_ENUMERABLE),
    JS_PROP_DOUBLE_DEF("big", 0x80000000u, JS_PROP_ENUMERABLE | JS_PROP_WRITABLE),
    JS_PROP_DOUBLE_DEF("low", -INFINITY, JS_PROP_ENUMERABLE),
    JS_PROP_DOUBLE_DEF("nan", NAN, JS_PROP_ENUMERABLE),
    JS_PROP_DOUBLE_DEF("zero", -0.0, 0),
    JS_PROP_STRING_DEF("*/ \"é\"", "温度 😀", JS_PROP_ENUMERABLE),
    JS_PROP_STRING_DEF("度", "12", JS_PROP_ENUMERABLE),
    JS_PROP_NULL_DEF("12", JS_PROP_ENUMERABLE),
    JS_PROP_UNDEFINED_DEF("nothing", JS_PROP_ENUMERABLE),
    JS_PROP_END,
};

static const JSClassDef values = JS_OBJECT_DEF("values", value_properties);

static const JSPropDef js_global_object[] = {
    JS_PROP_CLASS_DEF("Counter", &counter_class),
    JS_PROP_CLASS_DEF("values", &values),
    JS_CFUNC_SPECIAL_DEF("twice", 1, f_f, twice),
    JS_PROP_END,
};
