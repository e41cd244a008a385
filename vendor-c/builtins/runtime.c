/* The runtime functions of compiler/isa that are written in C. An image may pass them anything. */
#include "../engine/frame.h"
#include "../engine/operators.h"
#include "../engine/shape.h"

#define METHOD_ATTRIBUTES (KN_WRITABLE | KN_CONFIGURABLE)

static JSValue status_result(int status) {
    return status < 0 ? JS_EXCEPTION : JS_UNDEFINED;
}

static bool require_object_operand(JSContext *ctx, JSValue value) {
    if (!kn_is_object(ctx, value))
        kn_throw_about(ctx, JS_CLASS_TYPE_ERROR, "% is not an object", value);
    return kn_is_object(ctx, value);
}

static bool require_dense_operand(JSContext *ctx, JSValue value) {
    if (kn_class_of(ctx, value) == JS_CLASS_ARRAY)
        return true;
    kn_throw_about(ctx, JS_CLASS_TYPE_ERROR, "% is no list of arguments", value);
    return false;
}

KN_NATIVE(js_return_undefined) {
    return JS_UNDEFINED;
}

/* ---- Globals ---- */

KN_NATIVE(js_get_global) {
    return kn_key_argument(ctx, &argv[0]) < 0 ? JS_EXCEPTION : kn_get_global(ctx, argv[0]);
}

KN_NATIVE(js_set_global) {
    return kn_key_argument(ctx, &argv[0]) < 0 ? JS_EXCEPTION : kn_set_global(ctx, argv[0], argv[1]);
}

KN_NATIVE(js_peek_global) {
    return kn_keyed(ctx, KN_ROM(globalThis), argv[0], JS_UNDEFINED, KN_OP_GET_ELEM);
}

/* ---- Calls ---- */

KN_NATIVE(js_function_call) {
    if (argc > KN_NATIVE_ARGUMENTS)
        return kn_tail_call(ctx, *this_val, argv[0], KN_LATER_ARGUMENTS);
    ctx->pending =
        (KnPendingCall){*this_val, argv[0], {argv[1], argv[2], argv[3]}, argc > 0 ? argc - 1 : 0};
    return KN_TAIL_CALL;
}

/* An arguments object's length, callee and iterator come before its elements. */
#define ARGUMENTS_NAMED 3

/* A short list goes by the interpreter's quick path. */
static JSValue apply_few(JSContext *ctx, JSValue function, JSValue receiver, const JSValue *items,
                         uint32_t count) {
    ctx->pending.function = function;
    ctx->pending.receiver = receiver;
    ctx->pending.count = (int32_t)count;
    for (uint32_t i = 0; i < count; i++)
        ctx->pending.arguments[i] = items[i] == KN_HOLE ? JS_UNDEFINED : items[i];
    return KN_TAIL_CALL;
}

static JSValue apply_dense(JSContext *ctx, JSValue function, JSValue receiver, JSValue array) {
    uint32_t count = kn_array_length(ctx, array);
    return count > KN_PENDING_ARGUMENTS
               ? kn_tail_apply(ctx, function, receiver, array, JS_UNDEFINED)
               : apply_few(ctx, function, receiver, kn_array_items(ctx, array), count);
}

KN_NATIVE(js_function_apply) {
    if (KN_OPEN_ARRAY(&argv[1], false))
        return apply_dense(ctx, *this_val, argv[0], argv[1]);
    if (kn_is_nullish(argv[1]))
        return kn_tail_call(ctx, *this_val, argv[0], 0);
    if (kn_class_of(ctx, argv[1]) == JS_CLASS_ARGUMENTS) {
        /* With the shape that it was made with, it has exactly `length` plain elements. */
        JSValue length = kn_peek(ctx, argv[1], KN_ATOM(length));
        if (length <= kn_int(KN_PENDING_ARGUMENTS) &&
            kn_recall(ctx, KN_ATOM(callee), length) == kn_header(ctx, argv[1]))
            return apply_few(ctx, *this_val, argv[0],
                             kn_items(ctx, KN_CELL(KnInstance, argv[1])->slot) + ARGUMENTS_NAMED,
                             length >> 1);
    }
    return kn_tail_call(ctx, KN_ROM(applyArrayLike), JS_UNDEFINED, 3, *this_val, argv[0], argv[1]);
}

KN_NATIVE(js_apply_array) {
    return require_dense_operand(ctx, argv[2]) ? apply_dense(ctx, argv[0], argv[1], argv[2])
                                               : JS_EXCEPTION;
}

KN_NATIVE(js_apply_arguments) {
    if (!require_dense_operand(ctx, argv[3]))
        return JS_EXCEPTION;
    if (kn_class_of(ctx, argv[0]) == JS_CLASS_C_FUNCTION &&
        kn_native_def(ctx, argv[0])->func.generic == js_function_apply)
        return apply_dense(ctx, argv[1], argv[2], argv[3]);
    return kn_fall_back(ctx, KN_ROM(applyArgumentsObject));
}

KN_NATIVE(js_construct_array) {
    if (!kn_is_object(ctx, argv[2]))
        return kn_throw_about(ctx, JS_CLASS_TYPE_ERROR, "% is not a constructor", argv[2]);
    if (!require_dense_operand(ctx, argv[1]))
        return JS_EXCEPTION;
    return kn_tail_apply(ctx, argv[0], JS_UNDEFINED, argv[1], argv[2]);
}

KN_NATIVE(js_slice_arguments) {
    if (!require_dense_operand(ctx, argv[0]))
        return JS_EXCEPTION;
    uint32_t length = kn_array_length(ctx, argv[0]), start = argv[1] >> 1;
    uint32_t count = start < length ? length - start : 0;
    JSValue rest = kn_new_array(ctx, count);
    if (JS_IsException(rest) || count == 0)
        return rest;
    kn_copy_values(kn_array_items(ctx, rest), kn_array_items(ctx, argv[0]) + start, count);
    KN_CELL(KnArray, rest)->length = kn_int((int32_t)count);
    return rest;
}

/* Adds the properties one by one, and remembers the shape that they lead to. */
static JSValue build_arguments(JSContext *ctx, const JSValue *array, const JSValue *callee,
                               JSValue *object) {
    uint32_t count = kn_array_length(ctx, *array);
    bool stored =
        kn_store_new(ctx, *object, KN_ATOM(length), kn_int((int32_t)count), METHOD_ATTRIBUTES) &&
        kn_store_new(ctx, *object, KN_ATOM(callee), *callee, KN_ACCESSOR) &&
        kn_store_new(ctx, *object, KN_ROM(symbolIterator), KN_ROM(arrayValues), METHOD_ATTRIBUTES);
    for (uint32_t i = 0; stored && i < count; i++)
        stored = kn_store_new(ctx, *object, kn_int((int32_t)i), kn_array_items(ctx, *array)[i],
                              KN_PLAIN);
    if (!stored)
        return JS_EXCEPTION;
    if (!(kn_shape(ctx, *object)->flags & KN_SHAPE_OWNED))
        kn_remember(ctx, KN_ATOM(callee), kn_int((int32_t)count), kn_header(ctx, *object));
    return *object;
}

KN_NATIVE(js_make_arguments) {
    if (!require_dense_operand(ctx, argv[0]))
        return JS_EXCEPTION;
    JSValue *object = &argv[1], *callee = &argv[2];
    uint32_t count = kn_array_length(ctx, argv[0]);
    *object = kn_new_instance(ctx, JS_CLASS_ARGUMENTS, JS_UNDEFINED);
    if (JS_IsException(*object) || JS_IsException(*callee = kn_new_values(ctx, 2)))
        return JS_EXCEPTION;
    kn_items(ctx, *callee)[0] = kn_items(ctx, *callee)[1] = KN_ROM(throwRestricted);
    argv[3] = kn_recall(ctx, KN_ATOM(callee), kn_int((int32_t)count));
    if (argv[3] == KN_HOLE)
        return build_arguments(ctx, &argv[0], callee, object);
    JSValue spill = kn_new_values(ctx, ARGUMENTS_NAMED + count);
    if (JS_IsException(spill))
        return spill;
    JSValue *values = kn_items(ctx, spill);
    values[0] = kn_int((int32_t)count);
    values[1] = *callee;
    values[2] = KN_ROM(arrayValues);
    kn_copy_values(values + ARGUMENTS_NAMED, kn_array_items(ctx, argv[0]), count);
    KN_CELL(KnInstance, *object)->shape = argv[3];
    KN_CELL(KnInstance, *object)->slot = spill;
    return *object;
}

KN_NATIVE(js_compile_script) {
    if (!ctx->hooks || !ctx->hooks->compile)
        return JS_ThrowError(
            ctx, JS_CLASS_EVAL_ERROR,
            "eval and new Function need the compiler, which a device does not have");
    return ctx->hooks->compile(ctx, argv[0]);
}

/* ---- Classes ---- */

KN_NATIVE(js_super_base) {
    if (!require_object_operand(ctx, argv[0]))
        return JS_EXCEPTION;
    return kn_prototype_of(ctx, argv[0]);
}

KN_NATIVE(js_derived_result) {
    if (kn_is_object(ctx, argv[0]))
        return argv[0];
    if (argv[0] != JS_UNDEFINED)
        return JS_ThrowTypeError(ctx,
                                 "a derived constructor may return only an object or undefined");
    return argv[1] == KN_HOLE ? kn_throw_uninitialized(ctx, KN_ATOM(this)) : argv[1];
}

/* (object, key, function, flags). Naming after a computed key is left to the library. */
KN_NATIVE(js_define_method) {
    uint32_t flags = argv[3] >> 1;
    if (flags & KN_METHOD_NEEDS_NAME)
        return kn_fall_back(ctx, KN_ROM(defineNamedMethod));
    if (!require_object_operand(ctx, argv[0]) || kn_key_argument(ctx, &argv[1]) < 0)
        return JS_EXCEPTION;
    KnProperty method = {argv[2], argv[2],
                         KN_CONFIGURABLE | KN_HAS_CONFIGURABLE | KN_HAS_ENUMERABLE};
    method.flags |= flags & KN_METHOD_ENUMERABLE ? KN_ENUMERABLE : 0;
    method.flags |= flags & KN_METHOD_GETTER   ? KN_HAS_GETTER
                    : flags & KN_METHOD_SETTER ? KN_HAS_SETTER
                                               : KN_HAS_DATA | KN_WRITABLE;
    int allowed = kn_define_own(ctx, argv[0], argv[1], method);
    if (allowed == 0)
        return kn_throw_about(ctx, JS_CLASS_TYPE_ERROR, "cannot define property %", argv[1]);
    return status_result(allowed);
}

KN_NATIVE(js_new_private_name) {
    JSValue name = kn_allocate(ctx, sizeof(KnSymbol));
    if (!JS_IsException(name))
        *KN_CELL(KnSymbol, name) = (KnSymbol){KN_HEADER(KN_SYMBOL, KN_SYMBOL_PRIVATE),
                                              kn_is_string(ctx, argv[0]) ? argv[0] : JS_UNDEFINED};
    return name;
}

KN_NATIVE(js_has_private) {
    if (!require_object_operand(ctx, argv[0]))
        return JS_EXCEPTION;
    KnOwn own;
    return JS_NewBool(kn_is_symbol(ctx, argv[1]) &&
                      kn_find_own(ctx, argv[0], argv[1], &own) == KN_OWN_STORED);
}

KN_NATIVE(js_define_private) {
    JSValue has = js_has_private(ctx, this_val, argc, argv);
    if (has == JS_TRUE || (has == JS_FALSE && !kn_is_symbol(ctx, argv[1])))
        return kn_throw_about(ctx, JS_CLASS_TYPE_ERROR,
                              "the object already has the private member %", argv[1]);
    return JS_IsException(has)
               ? has
               : status_result(kn_add_property(ctx, argv[0], argv[1], argv[2], KN_WRITABLE));
}
