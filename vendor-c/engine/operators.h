/* What instructions do beyond the interpreter's quick paths. Each function takes any values, and
 * returns a value, JS_EXCEPTION or KN_TAIL_CALL. */
#ifndef KN_OPERATORS_H
#define KN_OPERATORS_H

#include "conversions.h"
#include "native.h"

/* KN_OP_ADD to KN_OP_SHR. */
JSValue kn_binary(JSContext *ctx, JSValue left, JSValue right, KnOpcode opcode);
/* KN_OP_NEG to KN_OP_TYPE_OF. */
JSValue kn_unary(JSContext *ctx, JSValue operand, KnOpcode opcode);
/* Whether a conditional jump, from KN_OP_JUMP_IF_EQUAL to KN_OP_JUMP_IF_NOT_AT_LEAST, is taken. */
JSValue kn_compare(JSContext *ctx, JSValue left, JSValue right, KnOpcode opcode);
/* The KN_TYPE of what typeof gives. */
uint32_t kn_type_of(const JSContext *ctx, JSValue value);

/* An instruction with a key in a register (keyed.c). For KN_OP_IN the key is still second. */
JSValue kn_keyed(JSContext *ctx, JSValue object, JSValue key, JSValue value, KnOpcode opcode);
JSValue kn_instance_of(JSContext *ctx, JSValue value, JSValue constructor);
JSValue kn_get_global(JSContext *ctx, KnKey name);
JSValue kn_set_global(JSContext *ctx, KnKey name, JSValue value);

JSValue kn_throw_uninitialized(JSContext *ctx, JSValue name);

/* iteration.c */
JSValue kn_iteration_open(JSContext *ctx, JSValue iterable);
JSValue kn_iteration_next(JSContext *ctx, JSValue iterator, JSValue *cursor);
JSValue kn_iteration_close(JSContext *ctx, JSValue iterator, JSValue quietly);

#endif
