/* Conversions and comparisons of primitives. native.h has those of arguments of any type. */
#ifndef KN_CONVERT_H
#define KN_CONVERT_H

#include "text.h"

/* True of most numbers that no tagged integer holds: an integer of 31 bits ends in 22 zero bits. */
KN_INLINE bool kn_surely_needs_box(double number) {
    return (uint32_t)kn_double_bits(number) << 10 != 0;
}
/* kn_take for a number that needs a box. */
KN_INLINE JSValue kn_take_double(JSContext *ctx, double number) {
    JSValue boxed = kn_take(ctx, sizeof(KnDouble));
    KnBytes *cell = kn_heap_pointer(ctx, boxed - 1);
    cell->header = KN_DOUBLE;
    kn_store_double(cell->words, number);
    return boxed;
}
/* A tagged integer where the number fits one. */
JSValue kn_new_number(JSContext *ctx, double number);
KN_INLINE JSValue kn_new_int32(JSContext *ctx, int32_t integer) {
    return KN_LIKELY(kn_fits_int(integer)) ? kn_int(integer) : JS_NewInt32(ctx, integer);
}

bool kn_truthy(const JSContext *ctx, JSValue value);
/* ToInt32. */
int32_t kn_wrap_int32(double number);
/* ToIntegerOrInfinity, clamped. */
int32_t kn_saturate_int32(double number);
KN_INLINE int32_t kn_number_to_int32(const JSContext *ctx, JSValue number) {
    return JS_IsInt(number) ? kn_int_value(number) : kn_wrap_int32(kn_double_value(ctx, number));
}
/* Returns 0, or -1 after throwing for a symbol or a BigInt. */
int kn_primitive_to_number(JSContext *ctx, JSValue primitive, double *number);
JSValue kn_primitive_to_string(JSContext *ctx, JSValue primitive);
KnKey kn_primitive_to_key(JSContext *ctx, JSValue primitive);
/* The class that ToObject gives, or JS_CLASS_OBJECT where it throws. */
int kn_wrapper_class(const JSContext *ctx, JSValue primitive);
/* ToObject, of any value. */
JSValue kn_to_object(JSContext *ctx, JSValue value);

/* These take any values, and never allocate. */
bool kn_strictly_equal(const JSContext *ctx, JSValue left, JSValue right);
bool kn_same_value(const JSContext *ctx, JSValue left, JSValue right);
bool kn_same_value_zero(const JSContext *ctx, JSValue left, JSValue right);

/* ---- Numbers as text (builtins/number_format.c, builtins/number_parse.c) ---- */

#define KN_NUMBER_CHARS 32
/* Number::toString. Each returns the length, and writes no NUL. */
uint32_t kn_format_int(char buffer[KN_NUMBER_CHARS], int32_t integer);
uint32_t kn_format_double(char buffer[KN_NUMBER_CHARS], double number);
uint32_t kn_format_number(const JSContext *ctx, char buffer[KN_NUMBER_CHARS], JSValue number);
/* StringToNumber. */
double kn_text_to_number(const KnText *text);
/* WhiteSpace or LineTerminator. */
bool kn_is_space(uint32_t unit);

/* ---- Arithmetic (builtins/math.c, builtins/bignum.c) ---- */

/* These stand in for the compiler's 64-bit routines, which take 4 KB on a 32-bit machine. */
uint64_t kn_divide_long(uint64_t dividend, uint32_t divisor);
double kn_float_from_long(int64_t integer);

double kn_power(double base, double exponent);
double kn_remainder(double dividend, double divisor);

/* ---- BigInt (builtins/bigint*.c) ---- */

/* `opcode` is KN_OP_ADD to KN_OP_SHR, or with `right` unused KN_OP_NEG, BIT_NOT, INC or DEC. */
JSValue kn_bigint_operate(JSContext *ctx, int opcode, JSValue left, JSValue right);
/* Compares with a BigInt or a number: -1, 0, 1, or 2 for NaN. Never allocates. */
int kn_bigint_compare(const JSContext *ctx, JSValue bigint, JSValue numeric);
JSValue kn_bigint_to_string(JSContext *ctx, JSValue bigint, uint32_t radix);
/* StringToBigInt: undefined if the text is no integer. */
JSValue kn_string_to_bigint(JSContext *ctx, JSValue string);
/* ToBigInt. */
JSValue kn_primitive_to_bigint(JSContext *ctx, JSValue primitive);
JSValue kn_bigint_from_bits(JSContext *ctx, uint64_t bits, bool is_signed);
/* The low 64 bits. */
uint64_t kn_bigint_bits(const JSContext *ctx, JSValue bigint);

#endif
