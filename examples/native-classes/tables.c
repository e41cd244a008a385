/* Read by `kiln romgen`, not by the C compiler. */
#include "board.h"
#include "kiln_tables.h"

static const JSPropDef pin_statics[] = {
    JS_PROP_DOUBLE_DEF("COUNT", BOARD_PIN_COUNT, 0),
    JS_PROP_END,
};

static const JSPropDef pin_prototype[] = {
    JS_CGETSET_DEF("number", board_pin_number, NULL),
    JS_CGETSET_DEF("level", board_pin_get_level, board_pin_set_level),
    JS_CFUNC_DEF("toggler", 0, board_pin_toggler),
    JS_PROP_END,
};

static const JSClassDef pin_class = JS_CLASS_MAGIC_DEF(
    "Pin", 1, board_new_pin, BOARD_CLASS_PIN, pin_statics, pin_prototype, NULL, board_free_pin);

static const JSPropDef led_prototype[] = {
    JS_CFUNC_MAGIC_DEF("on", 0, board_led_switch, 1),
    JS_CFUNC_MAGIC_DEF("off", 0, board_led_switch, 0),
    JS_PROP_END,
};

static const JSClassDef led_class = JS_CLASS_MAGIC_DEF(
    "Led", 1, board_new_pin, BOARD_CLASS_LED, NULL, led_prototype, &pin_class, board_free_pin);

static const JSPropDef gpio_properties[] = {
    JS_PROP_CLASS_DEF("Pin", &pin_class),
    JS_PROP_CLASS_DEF("Led", &led_class),
    JS_CFUNC_DEF("claimed", 0, board_claimed),
    JS_PROP_END,
};

static const JSClassDef gpio_object = JS_OBJECT_DEF("gpio", gpio_properties);

static const JSPropDef board_properties[] = {
    JS_PROP_STRING_DEF("name", "example", JS_PROP_ENUMERABLE),
    JS_PROP_CLASS_DEF("gpio", &gpio_object),
    JS_PROP_END,
};

static const JSClassDef board_object = JS_OBJECT_DEF("board", board_properties);

static const JSPropDef js_global_object[] = {
    JS_PROP_CLASS_DEF("board", &board_object),
    JS_PROP_END,
};

/* In the order of the BOARD_CFUNCTION enumerators. */
static const JSPropDef js_c_function_decl[] = {
    JS_CFUNC_SPECIAL_DEF("toggle", 0, generic_params, board_toggle),
    JS_PROP_END,
};
