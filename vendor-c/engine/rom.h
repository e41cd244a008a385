/* What romgen writes. The generated tables include only this header.
 *
 * A ROM object has an owned, watched shape with one inline slot, spilled if it has properties. A
 * ROM function without properties of its own has a lazy shape that it shares with heap functions.
 * No keys cell in ROM has a hash index. */
#ifndef KN_ROM_H
#define KN_ROM_H

#include "cells.h"

/* The address of byte `offset` of the ROM's words, as a constant expression. On a 64-bit host the
 * ROM is segment 0. */
#if UINTPTR_MAX > UINT32_MAX
#define KN_ROM_ADDRESS(words, offset) ((uint32_t)(offset))
#else
#define KN_ROM_ADDRESS(words, offset) ((uint32_t)(uintptr_t)((const char *)(words) + (offset)))
#endif

/* Static variables follow the context, the library's first. A constant that names one is its byte
 * offset from the first, plus this bias: it is then neither an integer, a reference nor a constant
 * such as null. */
#define KN_STATIC_BIAS 67
#define KN_STATIC(index) ((uint32_t)(index)*4 + KN_STATIC_BIAS)

typedef enum {
    JS_CFUNC_generic,
    JS_CFUNC_generic_magic,
    JS_CFUNC_constructor,
    JS_CFUNC_constructor_magic,
    JS_CFUNC_generic_params,
    JS_CFUNC_f_f,
} JSCFunctionDefEnum;

typedef union {
    JSCFunction *generic;
    JSValue (*generic_magic)(JSContext *ctx, JSValue *this_val, int argc, JSValue *argv, int magic);
    JSCFunction *constructor;
    JSValue (*constructor_magic)(JSContext *ctx, JSValue *this_val, int argc, JSValue *argv,
                                 int magic);
    JSValue (*generic_params)(JSContext *ctx, JSValue *this_val, int argc, JSValue *argv,
                              JSValue params);
    double (*f_f)(double argument);
} JSCFunctionType;

typedef struct {
    JSCFunctionType func;
    uint8_t def_type;
    uint8_t arg_count;
    int16_t magic;
} JSCFunctionDef;

/* The first cells of every ROM, as byte offsets. */
enum {
    /* An empty KN_VALUES cell, an empty KN_KEYS cell, and a KN_BOX that holds undefined. */
    KN_ROM_EMPTY_VALUES = 0,
    KN_ROM_EMPTY_KEYS = 4,
    KN_ROM_UNDEFINED_BOX = 8,
    KN_ROM_EMPTY_STRING = 16,
    /* The 256 Latin-1 strings of one character, 8 bytes each. All but the digits are atoms. */
    KN_ROM_CHARACTERS = 24,
};

/* What taking and loading a snapshot need to know. */
typedef struct {
    /* A checksum of the library's sources, never 0. */
    uint32_t library;
    /* Pairs of a name's hash and a function or object that no program can reach. */
    const uint32_t *private_values;
    uint32_t private_count;
    /* A bit for each native, set if it touches nothing outside the heap. */
    const uint8_t *pure_natives;
    uint32_t native_count;
} KnRomSnapshots;

struct JSSTDLibraryDef {
    const JSWord *words;
    uint32_t word_count;
    /* The other atoms lie side by side, in an image's string order. These divide them into short
     * runs: each refers to a run's first atom, and one more to the end of the last run. */
    const JSValue *atom_marks;
    uint32_t atom_run_count;
    /* Indexed by the enumerators of names_generated.h. */
    const JSValue *names;
    /* Indexed by KnRuntimeFunction. */
    const JSValue *runtime;
    /* For each class id: the shared shape of a new instance, with no keys, one inline slot and the
     * class's prototype (Object.prototype if it has none); 0 for an id that is not in use. A
     * sparse array has Array.prototype and a proxy null. The three function classes have
     * Function.prototype, and JS_CLASS_CLOSURE and JS_CLASS_C_FUNCTION are lazy. */
    const JSValue *class_shapes;
    uint32_t class_count;
    /* Indexed by class id less JS_CLASS_USER; NULL where there is none. */
    const JSCFinalizer *finalizers;
    /* The lazy closure shape for each KN_FUNCTION_KIND. The first is JS_CLASS_CLOSURE's. */
    JSValue function_shapes[4];
    /* JS_CFUNCTION_host, then js_c_function_decl's entries in order, then all the others. */
    const JSCFunctionDef *natives;
    /* How many of them JS_NewCFunctionParams may use, and their names. */
    uint32_t declared_native_count;
    const JSValue *declared_native_names;
    uint32_t static_count;
    /* Differs between ROMs, so that link data is not used with another. */
    uint32_t checksum;
    /* NULL with KILN_NO_OPTIONAL. */
    const KnRomSnapshots *snapshots;
};

#endif
