/* The tables from which `kiln romgen` builds a ROM. Only romgen reads them; docs/romgen.md says
 * how.
 *
 * A file gives its globals in an array named js_global_object, the objects that can be imported in
 * js_modules, and the natives that JS_NewCFunctionParams may use in js_c_function_decl. */
#ifndef KILN_TABLES_H
#define KILN_TABLES_H

#include "kiln.h"

enum {
    JS_DEF_END,
    JS_DEF_CFUNC,
    JS_DEF_CGETSET,
    JS_DEF_PROP_DOUBLE,
    JS_DEF_PROP_UNDEFINED,
    JS_DEF_PROP_STRING,
    JS_DEF_PROP_NULL,
    JS_DEF_CLASS,
    JS_DEF_LIBRARY,
    JS_DEF_LIBRARY_GETSET,
    JS_DEF_LIBRARY_OMIT,
    JS_DEF_ALIAS,
    JS_DEF_SYMBOL,
    JS_DEF_PROP_TRUE,
};

/* The `flags` of a JS_PROP_*_DEF. With 0 the property is read-only and not enumerable. Functions,
 * classes and objects are writable and configurable, and accessors configurable. */
enum {
    JS_PROP_WRITABLE = 1,
    JS_PROP_ENUMERABLE = 2,
    JS_PROP_CONFIGURABLE = 4,
};

typedef struct JSClassDef JSClassDef;

/* A name such as "[Symbol.iterator]" means that well-known symbol. */
typedef struct JSPropDef {
    int type;
    const char *name;
    int flags;
    int length;
    /* C text: a function or getter, a setter, a JSCFunctionDefEnum's suffix, an expression. */
    const char *function, *setter, *signature, *magic;
    double number;
    const char *text;
    const JSClassDef *class_def;
} JSPropDef;

/* A class, or without a class_id a plain object. */
struct JSClassDef {
    const char *name;
    int length;
    const char *signature, *function, *class_id;
    const JSPropDef *own, *prototype;
    const JSClassDef *parent;
    const char *finalizer;
    /* A plain object's prototype, by its name in the library. NULL means Object.prototype. */
    const char *inherits;
};

/* clang-format off */
#define JS_PROP_END {JS_DEF_END}
#define JS_CFUNC_DEF(key, argc, f) \
    {JS_DEF_CFUNC, key, .length = argc, .function = #f, .signature = "generic", .magic = "0"}
#define JS_CFUNC_MAGIC_DEF(key, argc, f, m) \
    {JS_DEF_CFUNC, key, .length = argc, .function = #f, .signature = "generic_magic", .magic = #m}
#define JS_CFUNC_SPECIAL_DEF(key, argc, kind, f) \
    {JS_DEF_CFUNC, key, .length = argc, .function = #f, .signature = #kind, .magic = "0"}
#define JS_CGETSET_DEF(key, get, set) \
    {JS_DEF_CGETSET, key, .function = #get, .setter = #set, .signature = "generic", .magic = "0"}
#define JS_CGETSET_MAGIC_DEF(key, get, set, m) \
    {JS_DEF_CGETSET, key, .function = #get, .setter = #set, .signature = "generic_magic", .magic = #m}
#define JS_PROP_CLASS_DEF(key, definition) {JS_DEF_CLASS, key, .class_def = definition}
#define JS_PROP_DOUBLE_DEF(key, value, attributes) {JS_DEF_PROP_DOUBLE, key, attributes, .number = value}
#define JS_PROP_STRING_DEF(key, value, attributes) {JS_DEF_PROP_STRING, key, attributes, .text = value}
#define JS_PROP_UNDEFINED_DEF(key, attributes) {JS_DEF_PROP_UNDEFINED, key, attributes}
#define JS_PROP_NULL_DEF(key, attributes) {JS_DEF_PROP_NULL, key, attributes}

#define JS_CLASS_DEF(name, argc, f, id, statics, methods, parent, finalizer) \
    {name, argc, "constructor", #f, #id, statics, methods, parent, #finalizer}
/* The constructor's magic is the class id. */
#define JS_CLASS_MAGIC_DEF(name, argc, f, id, statics, methods, parent, finalizer) \
    {name, argc, "constructor_magic", #f, #id, statics, methods, parent, #finalizer}
#define JS_OBJECT_DEF(name, properties) {name, .own = properties}

/* ---- For the standard library ---- */

/* A function that library/ exports. It takes this name and length. */
#define JS_LIBRARY_DEF(key, argc, f) {JS_DEF_LIBRARY, key, .length = argc, .function = #f}
/* If one function is both getter and setter, it is anonymous and frozen, like %ThrowTypeError%. */
#define JS_LIBRARY_GETSET_DEF(key, get, set) \
    {JS_DEF_LIBRARY_GETSET, key, .function = #get, .setter = #set}
#define JS_LIBRARY_CLASS_DEF(name, argc, f, id, statics, methods, parent) \
    {name, argc, "library", #f, #id, statics, methods, parent}
/* In js_library_private: KN_ROM(f) is undefined, so that the export takes no room. */
#define JS_LIBRARY_OMIT_DEF(f) {JS_DEF_LIBRARY_OMIT, #f}
/* The value at a path from a name in the library, such as "ArrayPrototype.values". A private
 * function, or an export in no table, takes the name of its first alias in an object. */
#define JS_PROP_ALIAS_DEF(key, path, attributes) {JS_DEF_ALIAS, key, attributes, .text = path}
#define JS_PROP_TRUE_DEF(key, attributes) {JS_DEF_PROP_TRUE, key, attributes}
/* The well-known symbol of this name. */
#define JS_PROP_SYMBOL_DEF(key) {JS_DEF_SYMBOL, key}
/* An object that inherits from a name in the library, or from "null". With a class id other than
 * NULL, it is the prototype of that class. */
#define JS_PROTOTYPE_DEF(name, id, properties, parent) \
    {name, .signature = "prototype", .class_id = #id, .own = properties, .inherits = parent}
/* clang-format on */

#endif
