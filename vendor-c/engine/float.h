/* Arithmetic on doubles, in one place so that a target without hardware for it can do better than
 * its compiler's routines. */
#ifndef KN_FLOAT_H
#define KN_FLOAT_H

#include "value.h"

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
KN_INLINE bool kn_float_less(double left, double right) {
    return left < right;
}
KN_INLINE bool kn_float_at_most(double left, double right) {
    return left <= right;
}
KN_INLINE double kn_float_from_int(int32_t integer) {
    return integer;
}

#endif
