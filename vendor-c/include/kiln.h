/* The Kiln engine's public API. docs/c-api.md explains its use.
 *
 * The collector moves objects. Any call that takes a context and can allocate makes every JSValue
 * and every pointer into the heap stale, except those in a JSGCRef and a native function's
 * this_val and argv. */
#ifndef KILN_H
#define KILN_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct JSContext JSContext;
typedef struct JSSTDLibraryDef JSSTDLibraryDef;
typedef struct JSProfiler JSProfiler;

/* Low bits: x0 is a 31-bit integer, 01 a reference, 11 one of the constants below. */
typedef uint32_t JSValue;
typedef uint32_t JSWord;
#define JS_BOOL int

#define JS_UNDEFINED ((JSValue)3)
#define JS_NULL ((JSValue)7)
#define JS_FALSE ((JSValue)11)
#define JS_TRUE ((JSValue)15)
#define JS_UNINITIALIZED ((JSValue)19)
/* The call failed: JS_GetException has the error. */
#define JS_EXCEPTION ((JSValue)23)
/* The budget ran out: JS_Resume goes on. */
#define JS_SUSPENDED ((JSValue)31)

#define JS_VALUE_GET_INT(value) ((int32_t)(value) >> 1)

typedef enum {
    JS_CLASS_OBJECT,
    JS_CLASS_ARRAY,
    JS_CLASS_SPARSE_ARRAY,
    JS_CLASS_CLOSURE,
    JS_CLASS_C_FUNCTION,
    JS_CLASS_BOUND_FUNCTION,
    JS_CLASS_PROXY,
    JS_CLASS_STRING,

    JS_CLASS_UINT8C_ARRAY,
    JS_CLASS_INT8_ARRAY,
    JS_CLASS_UINT8_ARRAY,
    JS_CLASS_INT16_ARRAY,
    JS_CLASS_UINT16_ARRAY,
    JS_CLASS_INT32_ARRAY,
    JS_CLASS_UINT32_ARRAY,
    JS_CLASS_FLOAT32_ARRAY,
    JS_CLASS_FLOAT64_ARRAY,
    JS_CLASS_BIGINT64_ARRAY,
    JS_CLASS_BIGUINT64_ARRAY,
    JS_CLASS_DATA_VIEW,
    JS_CLASS_ARRAY_BUFFER,
    JS_CLASS_TYPED_ARRAY,

    JS_CLASS_NUMBER,
    JS_CLASS_BOOLEAN,
    JS_CLASS_SYMBOL,
    JS_CLASS_BIGINT,
    JS_CLASS_DATE,
    JS_CLASS_REGEXP,
    JS_CLASS_ARGUMENTS,

    JS_CLASS_ERROR,
    JS_CLASS_EVAL_ERROR,
    JS_CLASS_RANGE_ERROR,
    JS_CLASS_REFERENCE_ERROR,
    JS_CLASS_SYNTAX_ERROR,
    JS_CLASS_TYPE_ERROR,
    JS_CLASS_URI_ERROR,
    JS_CLASS_AGGREGATE_ERROR,
    JS_CLASS_INTERNAL_ERROR,

    JS_CLASS_MAP,
    JS_CLASS_SET,
    JS_CLASS_WEAK_MAP,
    JS_CLASS_WEAK_SET,
    JS_CLASS_PROMISE,
    JS_CLASS_GENERATOR,
    JS_CLASS_ASYNC_GENERATOR,
    JS_CLASS_ARRAY_ITERATOR,
    JS_CLASS_STRING_ITERATOR,
    JS_CLASS_MAP_ITERATOR,
    JS_CLASS_SET_ITERATOR,
    JS_CLASS_REGEXP_STRING_ITERATOR,
    /* An instance of a class that the library alone implements, such as EventTarget. */
    JS_CLASS_BRANDED,

    /* A user's classes count up from here, to 255 at most. */
    JS_CLASS_USER
} JSObjectClassEnum;

/* The entries of a user's js_c_function_decl table count up from JS_CFUNCTION_USER. */
typedef enum {
    JS_CFUNCTION_host,
    JS_CFUNCTION_USER
} JSCFunctionEnum;

typedef JSValue JSCFunction(JSContext *ctx, JSValue *this_val, int argc, JSValue *argv);
/* Runs inside a collection, so it must not call the engine. */
typedef void (*JSCFinalizer)(JSContext *ctx, void *opaque);
typedef void JSWriteFunc(void *opaque, const void *buf, size_t buf_len);
/* Returns non-zero to stop the running code with an error that it cannot catch. */
typedef int JSInterruptHandler(JSContext *ctx, void *opaque);

/* ---- Contexts ---- */

/* The standard library without user tables. */
extern const JSSTDLibraryDef js_stdlib;

/* A 64-bit host needs this much more than a device for the same usable heap. */
#define JS_HOST_OVERHEAD (sizeof(void *) == 8 ? 8448 : 0)
#define JS_MIN_HEAP_SIZE 640
#define JS_MAX_HEAP_SIZE (1024 * 1024 * 1024)

/* Returns NULL unless the buffer is aligned for a pointer and its size, less JS_HOST_OVERHEAD, is
 * within the limits above. */
JSContext *JS_NewContext(void *mem_start, size_t mem_size, const JSSTDLibraryDef *stdlib_def);
/* Runs the finalizers. The buffer is the caller's again. */
void JS_FreeContext(JSContext *ctx);
void JS_SetContextOpaque(JSContext *ctx, void *opaque);
void *JS_GetContextOpaque(JSContext *ctx);
void JS_SetInterruptHandler(JSContext *ctx, JSInterruptHandler *interrupt_handler);
void JS_SetRandomSeed(JSContext *ctx, uint64_t seed);
/* Receives console.log's output as UTF-8, with the context's opaque pointer. */
void JS_SetLogFunc(JSContext *ctx, JSWriteFunc *write_func);

/* What the engine can ask of its embedder. Any member may be NULL. */
typedef struct {
    /* Milliseconds since 1970, for Date. */
    double (*now)(void *opaque);
    /* Milliseconds on a clock that never goes back, for performance.now. */
    double (*monotonic)(void *opaque);
    /* Receives console.error's and console.warn's output in place of the log function. */
    JSWriteFunc *write_error;
    /* Compiles and loads a script for eval and new Function; returns what JS_LoadImage does. */
    JSValue (*compile)(JSContext *ctx, JSValue source);
    /* The body of every function made by JS_NewCFunctionParams(ctx, JS_CFUNCTION_host, params). */
    JSValue (*call)(JSContext *ctx, JSValue *this_val, int argc, JSValue *argv, JSValue params);
    /* See kiln_profile.h. */
    JSProfiler *profiler;
} JSHostHooks;

/* The table must outlive the context. */
void JS_SetHostHooks(JSContext *ctx, const JSHostHooks *hooks);

/* ---- Memory ---- */

typedef struct JSGCRef {
    JSValue val;
    struct JSGCRef *prev;
} JSGCRef;

/* Roots in stack order. */
JSValue *JS_PushGCRef(JSContext *ctx, JSGCRef *ref);
JSValue JS_PopGCRef(JSContext *ctx, JSGCRef *ref);
#define JS_PUSH_VALUE(ctx, name) (*JS_PushGCRef(ctx, &name##_ref) = name)
#define JS_POP_VALUE(ctx, name) (name = JS_PopGCRef(ctx, &name##_ref))
/* Roots in any order. */
JSValue *JS_AddGCRef(JSContext *ctx, JSGCRef *ref);
void JS_DeleteGCRef(JSContext *ctx, JSGCRef *ref);

void JS_GC(JSContext *ctx);

typedef struct {
    uint32_t heap_size;
    /* The context, cells and stack. It includes garbage, unless JS_GC has just run. */
    uint32_t used;
    /* Caches and the collector's tables, which are a share of any heap. The rest is free. */
    uint32_t reserved;
    uint32_t collections;
} JSMemoryUsage;

void JS_GetMemoryUsage(JSContext *ctx, JSMemoryUsage *usage);

/* ---- Values ---- */

static inline JS_BOOL JS_IsInt(JSValue value) {
    return (value & 1) == 0;
}
static inline JS_BOOL JS_IsPtr(JSValue value) {
    return ((value - 1) & 3) == 0;
}
static inline JS_BOOL JS_IsBool(JSValue value) {
    return (value | 4) == JS_TRUE;
}
static inline JS_BOOL JS_IsNull(JSValue value) {
    return value == JS_NULL;
}
static inline JS_BOOL JS_IsUndefined(JSValue value) {
    return value == JS_UNDEFINED;
}
static inline JS_BOOL JS_IsUninitialized(JSValue value) {
    return value == JS_UNINITIALIZED;
}
static inline JS_BOOL JS_IsException(JSValue value) {
    return value == JS_EXCEPTION;
}
static inline JSValue JS_NewBool(int value) {
    return value ? JS_TRUE : JS_FALSE;
}

JS_BOOL JS_IsNumber(JSContext *ctx, JSValue val);
JS_BOOL JS_IsString(JSContext *ctx, JSValue val);
JS_BOOL JS_IsSymbol(JSContext *ctx, JSValue val);
JS_BOOL JS_IsBigInt(JSContext *ctx, JSValue val);
JS_BOOL JS_IsObject(JSContext *ctx, JSValue val);
JS_BOOL JS_IsArray(JSContext *ctx, JSValue val);
JS_BOOL JS_IsError(JSContext *ctx, JSValue val);
JS_BOOL JS_IsFunction(JSContext *ctx, JSValue val);

JSValue JS_NewFloat64(JSContext *ctx, double d);
JSValue JS_NewInt32(JSContext *ctx, int32_t val);
JSValue JS_NewUint32(JSContext *ctx, uint32_t val);
JSValue JS_NewInt64(JSContext *ctx, int64_t val);
/* The text is UTF-8, and may be what JS_ToCString just gave. A malformed sequence becomes U+FFFD.
 */
JSValue JS_NewStringLen(JSContext *ctx, const char *buf, size_t buf_len);
JSValue JS_NewString(JSContext *ctx, const char *buf);

typedef struct {
    uint8_t buf[32];
} JSCStringBuf;

/* Returns NUL-terminated UTF-8, which lies in buf or in the heap, or NULL on an exception. */
const char *JS_ToCStringLen(JSContext *ctx, size_t *plen, JSValue val, JSCStringBuf *buf);
const char *JS_ToCString(JSContext *ctx, JSValue val, JSCStringBuf *buf);
JSValue JS_ToString(JSContext *ctx, JSValue val);
JS_BOOL JS_ToBool(JSContext *ctx, JSValue val);
/* These return 0, or -1 on an exception. */
int JS_ToInt32(JSContext *ctx, int *pres, JSValue val);
int JS_ToUint32(JSContext *ctx, uint32_t *pres, JSValue val);
int JS_ToInt32Sat(JSContext *ctx, int *pres, JSValue val);
int JS_ToNumber(JSContext *ctx, double *pres, JSValue val);

/* ---- Objects ---- */

JSValue JS_GetGlobalObject(JSContext *ctx);
JSValue JS_NewObject(JSContext *ctx);
JSValue JS_NewArray(JSContext *ctx, int initial_len);
JSValue JS_NewObjectClassUser(JSContext *ctx, int class_id);
/* Makes a function from entry func_idx of js_c_function_decl, which receives params. */
JSValue JS_NewCFunctionParams(JSContext *ctx, int func_idx, JSValue params);
/* Returns -1 for a primitive. */
int JS_GetClassID(JSContext *ctx, JSValue val);
void JS_SetOpaque(JSContext *ctx, JSValue val, void *opaque);
void *JS_GetOpaque(JSContext *ctx, JSValue val);

JSValue JS_GetProperty(JSContext *ctx, JSValue this_obj, JSValue key);
JSValue JS_GetPropertyStr(JSContext *ctx, JSValue this_obj, const char *str);
JSValue JS_GetPropertyUint32(JSContext *ctx, JSValue obj, uint32_t idx);
JSValue JS_SetProperty(JSContext *ctx, JSValue this_obj, JSValue key, JSValue val);
JSValue JS_SetPropertyStr(JSContext *ctx, JSValue this_obj, const char *str, JSValue val);
JSValue JS_SetPropertyUint32(JSContext *ctx, JSValue this_obj, uint32_t idx, JSValue val);
/* Object.keys. */
JSValue JS_GetKeys(JSContext *ctx, JSValue obj);

/* Returns the bytes of an ArrayBuffer, typed array or DataView, which lie in the heap, or NULL on
 * an exception. It allocates if they must first be copied out of a snapshot. */
uint8_t *JS_GetArrayBuffer(JSContext *ctx, size_t *psize, JSValue obj);
/* The same for reading. It never allocates, and a snapshot's bytes stay in flash. */
const uint8_t *JS_ReadArrayBuffer(JSContext *ctx, size_t *psize, JSValue obj);
JSValue JS_NewArrayBufferCopy(JSContext *ctx, const uint8_t *buf, size_t len);
/* Returns a pending promise, and stores its resolve and reject functions. */
JSValue JS_NewPromiseCapability(JSContext *ctx, JSValue resolving_funcs[2]);

typedef enum {
    JS_PROMISE_NONE = -1,
    JS_PROMISE_PENDING,
    JS_PROMISE_FULFILLED,
    JS_PROMISE_REJECTED
} JSPromiseStateEnum;

/* Stores a settled promise's value or reason in *result. */
JSPromiseStateEnum JS_PromiseState(JSContext *ctx, JSValue promise, JSValue *result);

/* ---- Errors ---- */

JSValue JS_Throw(JSContext *ctx, JSValue obj);
/* The format takes %s, %.*s, %c, %d, %i, %u, %x, %p and %f, with widths and the l and z sizes. */
JSValue JS_ThrowError(JSContext *ctx, JSObjectClassEnum error_num, const char *fmt, ...)
    __attribute__((format(printf, 3, 4)));
#define JS_ThrowTypeError(ctx, ...) JS_ThrowError(ctx, JS_CLASS_TYPE_ERROR, __VA_ARGS__)
#define JS_ThrowReferenceError(ctx, ...) JS_ThrowError(ctx, JS_CLASS_REFERENCE_ERROR, __VA_ARGS__)
#define JS_ThrowInternalError(ctx, ...) JS_ThrowError(ctx, JS_CLASS_INTERNAL_ERROR, __VA_ARGS__)
#define JS_ThrowRangeError(ctx, ...) JS_ThrowError(ctx, JS_CLASS_RANGE_ERROR, __VA_ARGS__)
#define JS_ThrowSyntaxError(ctx, ...) JS_ThrowError(ctx, JS_CLASS_SYNTAX_ERROR, __VA_ARGS__)
JSValue JS_ThrowOutOfMemory(JSContext *ctx);
/* Takes the pending exception. */
JSValue JS_GetException(JSContext *ctx);
/* Whether this is the error that the engine throws for a full heap or stack. */
JS_BOOL JS_IsOutOfMemory(JSContext *ctx, JSValue error);
/* Writes a thrown value as UTF-8: an error's name, message and stack, with a final newline. It
 * runs no JavaScript and allocates nothing, so it works in a full heap. */
void JS_WriteError(JSContext *ctx, JSValue error, JSWriteFunc *write, void *opaque);

/* Returns the string that console.log prints for a value. */
JSValue JS_Inspect(JSContext *ctx, JSValue val);
/* Writes that string to the log function. */
void JS_PrintValue(JSContext *ctx, JSValue val);
/* For host functions written for MQuickJS. There is one format. */
#define JS_DUMP_LONG 1
static inline void JS_PrintValueF(JSContext *ctx, JSValue val, int flags) {
    (void)flags;
    JS_PrintValue(ctx, val);
}

/* ---- Images ---- */

JS_BOOL JS_IsBytecode(const uint8_t *buf, size_t buf_len);
/* The size of the link data that loading derives from an image, a multiple of 16; 0 if its header
 * is bad. */
size_t JS_LinkDataSize(const uint8_t *buf, size_t buf_len);
/* Verifies and links an image, and returns its main function, for JS_Run. The image runs where it
 * lies and is never written. Link data goes to link_data, which is only read after this call, or
 * into the context's buffer if that is NULL. Both are 4-byte aligned and outlive the context. */
JSValue JS_LoadImage(JSContext *ctx, const uint8_t *buf, size_t buf_len, void *link_data);
/* JS_LoadImage with the length that the image states, and link data in the context's buffer. */
JSValue JS_LoadBytecode(JSContext *ctx, const uint8_t *buf);

/* Link data in flash. It is derived once, and then serves each context that has the same ROM and
 * the same images loaded, while the image and the link data keep their addresses. Here
 * link_data is never NULL. */

/* Gets each byte once and in order, at most 256 at a time; offset and size are multiples of 16.
 * On return the bytes can be read at their address. Returns 0 if it failed. */
typedef JS_BOOL JSLinkWriter(void *opaque, size_t offset, const void *bytes, size_t size);
/* Verifies an image and writes its link data, in RAM that does not grow with the image. It loads
 * nothing. Returns undefined or JS_EXCEPTION. Link data that was cut short is never accepted. */
JSValue JS_LinkImage(JSContext *ctx, const uint8_t *buf, size_t buf_len, const void *link_data,
                     JSLinkWriter *write, void *opaque);
/* Whether the link data fits, and is undamaged. It reads only the header of the image. */
JS_BOOL JS_IsLinked(JSContext *ctx, const uint8_t *buf, size_t buf_len, const void *link_data);
/* JS_LoadImage with link data that exists. It throws unless that fits, but does not read it all. */
JSValue JS_LoadLinkedImage(JSContext *ctx, const uint8_t *buf, size_t buf_len,
                           const void *link_data);

/* ---- Running ---- */

/* Runs a loaded image, once. A module gives its exports, or a promise of them if it awaits. An
 * image with a snapshot gives what its exported main function does. */
JSValue JS_Run(JSContext *ctx, JSValue val);
/* Runs promise jobs until none is left. A rejection that nothing handled is thrown. */
JSValue JS_RunJobs(JSContext *ctx);

/* To call: JS_StackCheck(argc + 2); push the arguments last to first, the function, then this. */
int JS_StackCheck(JSContext *ctx, uint32_t len);
void JS_PushArg(JSContext *ctx, JSValue val);
/* Added to JS_Call's argument count for `new`, and to a native constructor's argc. */
#define FRAME_CF_CTOR (1 << 16)
JSValue JS_Call(JSContext *ctx, int call_flags);

/* These stop with JS_SUSPENDED after `budget` ticks. A tick is a call or a taken jump. While a run
 * is suspended the context takes any other call, but no second budgeted run. */
JSValue JS_RunBudget(JSContext *ctx, JSValue val, uint32_t budget);
JSValue JS_RunJobsBudget(JSContext *ctx, uint32_t budget);
JSValue JS_CallBudget(JSContext *ctx, int call_flags, uint32_t budget);
JSValue JS_Resume(JSContext *ctx, uint32_t budget);
/* Drops a suspended run. Its finally blocks do not run. */
void JS_Abandon(JSContext *ctx);

#ifdef __cplusplus
}
#endif

#endif
