/* The public API for values and objects. Unlike the rest of the engine, it runs the JavaScript
 * that an operation reaches. */
#include "frame.h"
#include "operators.h"
#include "shape.h"

JS_BOOL JS_IsNumber(JSContext *ctx, JSValue val) {
    return kn_is_number(ctx, val);
}

JS_BOOL JS_IsString(JSContext *ctx, JSValue val) {
    return kn_is_string(ctx, val);
}

JS_BOOL JS_IsSymbol(JSContext *ctx, JSValue val) {
    return kn_is_symbol(ctx, val);
}

JS_BOOL JS_IsBigInt(JSContext *ctx, JSValue val) {
    return kn_is_bigint(ctx, val);
}

JS_BOOL JS_IsObject(JSContext *ctx, JSValue val) {
    return kn_is_object(ctx, val);
}

JS_BOOL JS_IsArray(JSContext *ctx, JSValue val) {
    return kn_class_of(ctx, val) == JS_CLASS_ARRAY ||
           kn_class_of(ctx, val) == JS_CLASS_SPARSE_ARRAY;
}

JS_BOOL JS_IsError(JSContext *ctx, JSValue val) {
    return kn_is_error_class(kn_class_of(ctx, val));
}

JS_BOOL JS_IsFunction(JSContext *ctx, JSValue val) {
    return kn_is_callable(ctx, val);
}

int JS_GetClassID(JSContext *ctx, JSValue val) {
    return JS_IsArray(ctx, val) ? JS_CLASS_ARRAY : kn_class_of(ctx, val);
}

/* ---- Conversions ---- */

JSValue JS_ToString(JSContext *ctx, JSValue val) {
    return JS_IsException(val) ? val : kn_complete(ctx, kn_unary(ctx, val, KN_OP_TO_STRING));
}

JS_BOOL JS_ToBool(JSContext *ctx, JSValue val) {
    return kn_truthy(ctx, val);
}

int JS_ToNumber(JSContext *ctx, double *pres, JSValue val) {
    *pres = 0;
    if (kn_is_object(ctx, val))
        val = kn_complete(ctx, kn_unary(ctx, val, KN_OP_TO_NUMBER));
    return JS_IsException(val) ? -1 : kn_primitive_to_number(ctx, val, pres);
}

static int convert_to_int(JSContext *ctx, int *result, JSValue value, int32_t narrow(double)) {
    *result = kn_int_value(value);
    if (JS_IsInt(value))
        return 0;
    double number;
    int status = JS_ToNumber(ctx, &number, value);
    *result = narrow(number);
    return status;
}

int JS_ToInt32(JSContext *ctx, int *pres, JSValue val) {
    return convert_to_int(ctx, pres, val, kn_wrap_int32);
}

int JS_ToInt32Sat(JSContext *ctx, int *pres, JSValue val) {
    return convert_to_int(ctx, pres, val, kn_saturate_int32);
}

int JS_ToUint32(JSContext *ctx, uint32_t *pres, JSValue val) {
    int wrapped, status = JS_ToInt32(ctx, &wrapped, val);
    *pres = (uint32_t)wrapped;
    return status;
}

JSValue JS_Inspect(JSContext *ctx, JSValue val) {
    return kn_complete(ctx, kn_tail_call(ctx, KN_ROM(inspect), JS_UNDEFINED, 1, val));
}

void JS_PrintValue(JSContext *ctx, JSValue val) {
    JSValue text = JS_Inspect(ctx, val);
    if (JS_IsException(text))
        JS_GetException(ctx);
    else if (ctx->write)
        kn_write_string(ctx, text, ctx->write, ctx->opaque);
}

/* ---- Objects ---- */

JSValue JS_GetGlobalObject(JSContext *ctx) {
    return KN_ROM(globalThis);
}

JSValue JS_NewObject(JSContext *ctx) {
    return kn_new_object(ctx, 3);
}

JSValue JS_NewArray(JSContext *ctx, int initial_len) {
    if (initial_len < 0)
        return JS_ThrowRangeError(ctx, "invalid array length");
    JSValue array = kn_new_array(ctx, (uint32_t)initial_len);
    if (JS_IsException(array))
        return array;
    KN_CELL(KnArray, array)->length = kn_int(initial_len);
    for (int i = 0; i < initial_len; i++)
        kn_array_items(ctx, array)[i] = JS_UNDEFINED;
    return array;
}

JSValue JS_NewObjectClassUser(JSContext *ctx, int class_id) {
    if (class_id < JS_CLASS_USER || (uint32_t)class_id >= ctx->rom->class_count ||
        ctx->rom->class_shapes[class_id] == 0)
        return JS_ThrowTypeError(ctx, "no table defines the class id %d", class_id);
    JSValue object = kn_allocate(ctx, sizeof(KnUserObject));
    if (JS_IsException(object))
        return object;
    *KN_CELL(KnUserObject, object) =
        (KnUserObject){ctx->rom->class_shapes[class_id], JS_UNDEFINED, ctx->user_objects, {0}};
    return ctx->user_objects = object;
}

void JS_SetOpaque(JSContext *ctx, JSValue val, void *opaque) {
    if (kn_class_of(ctx, val) >= JS_CLASS_USER)
        memcpy(KN_CELL(KnUserObject, val)->opaque, &opaque, sizeof opaque);
}

void *JS_GetOpaque(JSContext *ctx, JSValue val) {
    void *opaque = NULL;
    if (kn_class_of(ctx, val) >= JS_CLASS_USER)
        memcpy(&opaque, KN_CELL(KnUserObject, val)->opaque, sizeof opaque);
    return opaque;
}

JSValue JS_NewCFunctionParams(JSContext *ctx, int func_idx, JSValue params) {
    if ((uint32_t)func_idx >= ctx->rom->declared_native_count)
        return JS_ThrowTypeError(ctx, "js_c_function_decl has no entry for index %d", func_idx);
    KN_KEEP(&params);
    JSValue function = kn_new_instance(ctx, JS_CLASS_C_FUNCTION, JS_UNDEFINED);
    if (!JS_IsException(function)) {
        KN_CELL(KnNative, function)->slot = ctx->rom->declared_native_names[func_idx];
        KN_CELL(KnNative, function)->index = kn_int(func_idx);
        KN_CELL(KnNative, function)->params = params;
    }
    return function;
}

JSValue js_call_host(JSContext *ctx, JSValue *this_val, int argc, JSValue *argv, JSValue params) {
    if (!ctx->hooks || !ctx->hooks->call)
        return JS_ThrowTypeError(ctx, "the host has no hook for its functions");
    return ctx->hooks->call(ctx, this_val, argc, argv, params);
}

/* ---- Properties ---- */

static JSValue access_property(JSContext *ctx, JSValue object, JSValue key, JSValue value,
                               KnOpcode opcode) {
    if (JS_IsException(object) || JS_IsException(key) || JS_IsException(value))
        return JS_EXCEPTION;
    JSValue result = kn_complete(ctx, kn_keyed(ctx, object, key, value, opcode));
    return opcode == KN_OP_SET_ELEM && !JS_IsException(result) ? JS_UNDEFINED : result;
}

static JSValue access_named(JSContext *ctx, JSValue object, const char *name, uint32_t index,
                            JSValue value, KnOpcode opcode) {
    KN_KEEP(&object, &value);
    JSValue key = name ? JS_NewString(ctx, name) : JS_NewUint32(ctx, index);
    return access_property(ctx, object, key, value, opcode);
}

JSValue JS_GetProperty(JSContext *ctx, JSValue this_obj, JSValue key) {
    return access_property(ctx, this_obj, key, JS_UNDEFINED, KN_OP_GET_ELEM);
}

JSValue JS_GetPropertyStr(JSContext *ctx, JSValue this_obj, const char *str) {
    return access_named(ctx, this_obj, str, 0, JS_UNDEFINED, KN_OP_GET_ELEM);
}

JSValue JS_GetPropertyUint32(JSContext *ctx, JSValue obj, uint32_t idx) {
    return access_named(ctx, obj, NULL, idx, JS_UNDEFINED, KN_OP_GET_ELEM);
}

JSValue JS_SetProperty(JSContext *ctx, JSValue this_obj, JSValue key, JSValue val) {
    return access_property(ctx, this_obj, key, val, KN_OP_SET_ELEM);
}

JSValue JS_SetPropertyStr(JSContext *ctx, JSValue this_obj, const char *str, JSValue val) {
    return access_named(ctx, this_obj, str, 0, val, KN_OP_SET_ELEM);
}

JSValue JS_SetPropertyUint32(JSContext *ctx, JSValue this_obj, uint32_t idx, JSValue val) {
    return access_named(ctx, this_obj, NULL, idx, val, KN_OP_SET_ELEM);
}

JSValue JS_GetKeys(JSContext *ctx, JSValue obj) {
    JSValue object = kn_to_object(ctx, obj);
    if (JS_IsException(object))
        return object;
    return kn_complete(ctx, kn_tail_call(ctx, KN_ROM(ownKeys), JS_UNDEFINED, 2, object,
                                         kn_int(KN_LIST_STRINGS | KN_LIST_ENUMERABLE_ONLY)));
}

/* ---- Promises ---- */

JSValue JS_NewPromiseCapability(JSContext *ctx, JSValue resolving_funcs[2]) {
    JSValue parts =
        kn_complete(ctx, kn_tail_call(ctx, KN_ROM(newPromiseCapability), JS_UNDEFINED, 0));
    if (JS_IsException(parts))
        return parts;
    kn_copy_values(resolving_funcs, kn_array_items(ctx, parts) + 1, 2);
    return kn_array_items(ctx, parts)[0];
}

JSPromiseStateEnum JS_PromiseState(JSContext *ctx, JSValue promise, JSValue *result) {
    if (kn_class_of(ctx, promise) != JS_CLASS_PROMISE)
        return JS_PROMISE_NONE;
    JSPromiseStateEnum state = (JSPromiseStateEnum)kn_int_value(kn_fields(ctx, promise)[0]);
    if (result && state != JS_PROMISE_PENDING)
        *result = kn_fields(ctx, promise)[1];
    return state;
}
