/* What instructions do beyond the interpreter's quick paths. Each function takes any values, and
 * returns a value, JS_EXCEPTION or KN_TAIL_CALL. */
#ifndef KN_OPERATORS_H
#define KN_OPERATORS_H

#include "conversions.h"
#include "float.h"
#include "native.h"

/* Reads a number. Returns false for any other value. */
KN_INLINE bool kn_read_double(const JSContext *ctx, JSValue value, double *number) {
    if (JS_IsInt(value))
        *number = kn_float_from_int(kn_int_value(value));
    else if (KN_LIKELY(!(value & 2) && kn_header(ctx, value) == KN_DOUBLE))
        *number = kn_double_value(ctx, value);
    else
        return false;
    return true;
}

/* KN_OP_ADD to KN_OP_POW. */
KN_INLINE double kn_operate_on_doubles(double left, double right, KnOpcode opcode) {
    if (opcode == KN_OP_ADD)
        return kn_float_add(left, right);
    if (opcode == KN_OP_MUL)
        return kn_float_mul(left, right);
    if (opcode == KN_OP_SUB)
        return kn_float_sub(left, right);
    if (opcode == KN_OP_DIV)
        return kn_float_div(left, right);
    return opcode == KN_OP_MOD ? kn_remainder(left, right) : kn_power(left, right);
}

/* KN_OP_AND to KN_OP_SHR. Only the last has an unsigned result. */
KN_INLINE uint32_t kn_operate_on_bits(uint32_t left, uint32_t right, KnOpcode opcode) {
    if (opcode <= KN_OP_XOR)
        return opcode == KN_OP_AND  ? left & right
               : opcode == KN_OP_OR ? left | right
                                    : left ^ right;
    if (opcode == KN_OP_SAR)
        return (uint32_t)((int32_t)left >> (right & 31));
    return opcode == KN_OP_SHL ? left << (right & 31) : left >> (right & 31);
}

/* The ordering jumps are <, <=, > and >=, each followed by its negation. */
enum {
    KN_RELATION_NEGATED = 1,
    KN_RELATION_OR_EQUAL = 2,
    KN_RELATION_SWAPPED = 4
};

KN_INLINE bool kn_doubles_relate(double left, double right, KnOpcode opcode) {
    uint32_t relation = opcode - KN_OP_JUMP_IF_LESS;
    double first = relation & KN_RELATION_SWAPPED ? right : left;
    double second = relation & KN_RELATION_SWAPPED ? left : right;
    bool holds = relation & KN_RELATION_OR_EQUAL ? kn_float_at_most(first, second)
                                                 : kn_float_less(first, second);
    return holds != (relation & KN_RELATION_NEGATED);
}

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
