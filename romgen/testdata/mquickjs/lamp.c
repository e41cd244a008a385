enum { JS_DEF_END, JS_DEF_CFUNC, JS_DEF_CGETSET, JS_DEF_PROP_DOUBLE, JS_DEF_PROP_STRING, JS_DEF_CLASS };

typedef struct JSPropDef {
    int def_type;
    const char *name;
    union {
        struct { const char *func_name, *cproto_name; int length; } func;
        struct { const char *get_func_name, *cproto_name; } getset;
        const struct JSClassDef *class1;
        const char *str;
        double f64;
    } u;
} JSPropDef;

typedef struct JSClassDef {
    const char *name, *func_name, *cproto_name, *class_id, *finalizer_name;
    const JSPropDef *class_props, *proto_props;
} JSClassDef;

static const JSPropDef methods[] = {
    {JS_DEF_CFUNC, "on", {.func = {"lamp_on", "generic", 1}}},
    {JS_DEF_CGETSET, "lit", {.getset = {"lamp_lit", "generic"}}},
    {JS_DEF_PROP_DOUBLE, "w", {.f64 = 0.5}},
    {JS_DEF_PROP_STRING, "kind", {.str = KIND}},
    {JS_DEF_END},
};

static const JSClassDef lamp = {"Lamp", "new_lamp", "constructor", "LAMP", "free_lamp", 0, methods};
static const JSPropDef globals[] = {{JS_DEF_CLASS, "Lamp", {.class1 = &lamp}}, {JS_DEF_END}};

int main(int argc, char **argv) {
    return build_atoms("lamp_library", globals, ((void *)0), argc, argv);
}
