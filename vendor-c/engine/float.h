/* Arithmetic on doubles. Without hardware for it, float.c's versions are used, which take about
 * half the instructions of the compiler's. Both give IEEE 754's results, rounded to nearest. */
#ifndef KN_FLOAT_H
#define KN_FLOAT_H

#include "context.h"

#ifndef KN_SOFT_FLOAT
#if (defined(__riscv) && __riscv_xlen == 32 && !defined(__riscv_d)) || defined(__XTENSA__)
#define KN_SOFT_FLOAT 1
#else
#define KN_SOFT_FLOAT 0
#endif
#endif

#if KN_SOFT_FLOAT

double kn_float_add(double left, double right);
double kn_float_mul(double left, double right);
double kn_float_div(double left, double right);
double kn_float_sqrt(double number);
double kn_float_from_int(int32_t integer);

KN_INLINE double kn_float_sub(double left, double right) {
    return kn_float_add(left, -right);
}
bool kn_float_less(double left, double right);
bool kn_float_at_most(double left, double right);

#else

KN_INLINE double kn_float_add(double left, double right) {
    return left + right;
}
KN_INLINE double kn_float_sub(double left, double right) {
    return left - right;
}
KN_INLINE double kn_float_mul(double left, double right) {
    return left * right;
}
KN_INLINE double kn_float_div(double left, double right) {
    return left / right;
}
KN_INLINE double kn_float_sqrt(double number) {
    return __builtin_sqrt(number);
}
KN_INLINE double kn_float_from_int(int32_t integer) {
    return integer;
}
KN_INLINE bool kn_float_less(double left, double right) {
    return left < right;
}
KN_INLINE bool kn_float_at_most(double left, double right) {
    return left <= right;
}

#endif

KN_INLINE bool kn_float_equal(double left, double right) {
    return kn_float_at_most(left, right) && kn_float_at_most(right, left);
}
KN_INLINE bool kn_float_is_nan(double number) {
    return !kn_float_at_most(number, number);
}

#endif
