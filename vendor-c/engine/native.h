/* All that a built-in written in C needs.
 *
 * this_val and argv are roots that a native may overwrite. argv has at least four entries, padded
 * with undefined. A constructor sees FRAME_CF_CTOR in argc when called by `new`, and makes an
 * instance with its class's own prototype; the engine gives a subclass's instance the right one.
 *
 * Built-ins never use the public functions that can run JavaScript (JS_Call, JS_GetProperty*,
 * JS_To*), because code that runs under C cannot be preempted. */
#ifndef KN_NATIVE_H
#define KN_NATIVE_H

#include <stdarg.h>

#include "convert.h"
#include "object.h"

#define KN_NATIVE(name)                                                                            \
    JSValue name(JSContext *ctx KN_UNUSED, JSValue *this_val KN_UNUSED, int argc KN_UNUSED,        \
                 JSValue *argv KN_UNUSED)
#define KN_NATIVE_MAGIC(name)                                                                      \
    JSValue name(JSContext *ctx KN_UNUSED, JSValue *this_val KN_UNUSED, int argc KN_UNUSED,        \
                 JSValue *argv KN_UNUSED, int magic)

/* ---- Handing over to JavaScript ---- */

/* "My result is that of the call in ctx->pending." It may be dropped. */
#define KN_TAIL_CALL ((JSValue)27)

/* Returns KN_TAIL_CALL. Takes up to KN_PENDING_ARGUMENTS JSValue arguments. */
JSValue kn_tail_call(JSContext *ctx, JSValue function, JSValue receiver, int count, ...);
/* The same with the elements of a dense array, holes as undefined. Constructs unless new_target is
 * undefined. */
JSValue kn_tail_apply(JSContext *ctx, JSValue function, JSValue receiver, JSValue array,
                      JSValue new_target);
/* Calls a library function in this native's place, with its `this` and arguments as they now are,
 * and by `new` if this call was. */
JSValue kn_fall_back(JSContext *ctx, JSValue function);

/* ---- Converting arguments ----
 *
 * `argument` is this_val or points into argv. Each returns 0, or -1: then return JS_EXCEPTION at
 * once. If the argument is an object, that is no real exception: the library converts it, and calls
 * the native again from the start with the result in its place. So convert in the standard's order,
 * before any side effect, and read an object's state only after the last conversion. */

int kn_number_argument(JSContext *ctx, JSValue *argument, double *number);
/* ToIntegerOrInfinity, clamped to the range of int32_t. */
int kn_integer_argument_slow(JSContext *ctx, JSValue *argument, int32_t *integer);
KN_INLINE int kn_integer_argument(JSContext *ctx, JSValue *argument, int32_t *integer) {
    if (KN_UNLIKELY(!JS_IsInt(*argument)))
        return kn_integer_argument_slow(ctx, argument, integer);
    *integer = kn_int_value(*argument);
    return 0;
}
/* ToInt32. */
int kn_int32_argument(JSContext *ctx, JSValue *argument, int32_t *integer);
/* A position in [0, length], counted from the end if negative; `absent` if undefined. */
int kn_position_argument(JSContext *ctx, JSValue *argument, uint32_t length, uint32_t absent,
                         uint32_t *position);

/* These three replace the argument with the result. */
int kn_string_argument_slow(JSContext *ctx, JSValue *argument);
KN_INLINE int kn_string_argument(JSContext *ctx, JSValue *argument) {
    return KN_LIKELY(kn_is_string(ctx, *argument)) ? 0 : kn_string_argument_slow(ctx, argument);
}
int kn_key_argument(JSContext *ctx, JSValue *argument);
/* ToPrimitive with the hint "number". */
int kn_primitive_argument(JSContext *ctx, JSValue *argument);

/* ---- Errors (error.c) ---- */

typedef struct {
    char *text;
    uint32_t length, capacity;
} KnMessage;

/* Appends what fits, with no NUL. The format is as for JS_ThrowError. */
void kn_format_list(KnMessage *message, const char *format, va_list *arguments);

/* Throws an error whose message has `subject`, described briefly, in place of its one '%'. */
JSValue kn_throw_about(JSContext *ctx, int class_id, const char *message, JSValue subject);
/* The same for a name, which is not put in quotes. */
JSValue kn_throw_naming(JSContext *ctx, int class_id, const char *message, JSValue name);
/* An error with the current stack as its trace, and no message. `prototype` is as for
 * kn_new_instance. Constructors that are running for it are left out of the trace. */
JSValue kn_new_error(JSContext *ctx, int class_id, JSValue prototype);
/* A line "\n    at name (file:line:column)" for each frame of a trace. */
JSValue kn_format_trace(JSContext *ctx, JSValue trace);

#endif
