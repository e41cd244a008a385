/* Compares engine/float.c with this machine's hardware. Prints each difference, then the number of
 * operand pairs, which is the only argument. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "engine/value.h"

static uint64_t random_bits(void) {
    static uint64_t state = 1;
    state = state * 6364136223846793005u + 1442695040888963407u;
    return (state ^ state >> 32) * 0x9e3779b97f4a7c15u ^ state >> 29;
}

static int random_below(int limit) {
    return (int)((random_bits() >> 33) % (unsigned)limit);
}

/* Long runs of ones and zeros provoke carries, ties and cancellation. */
static double random_double(int exponent) {
    uint64_t mantissa = random_below(3) ? 0 : random_bits();
    for (int runs = random_below(4); runs--;)
        mantissa ^= ((uint64_t)1 << random_below(53)) - 1;
    uint64_t head = (uint64_t)(random_below(2) << 11 | (exponent & 0x7ff));
    return kn_double_from_bits(head << 52 | mantissa << 12 >> 12);
}

static int differences;

static void check(const char *name, double left, double right, double got, double want) {
    if (kn_double_bits(got) == kn_double_bits(want) || (isnan(got) && isnan(want)))
        return;
    printf("%s(%a, %a) = %a, want %a\n", name, left, right, got, want);
    if (++differences == 10)
        exit(1);
}

int main(int argc, char **argv) {
    long count = argc > 1 ? atol(argv[1]) : 0, done = 0;
    for (; done < count; done++) {
        static const int centres[] = {0, 64, 512, 1023, 1023, 1023, 1534, 2046};
        int exponent = random_below(4) ? centres[random_below(8)] + random_below(5) - 2
                                       : random_below(2048);
        int spread = random_below(3) ? random_below(2) ? 2 : 60 : 1024;
        double left = random_double(exponent);
        double right = random_double(exponent + random_below(2 * spread + 1) - spread);
        check("add", left, right, kn_float_add(left, right), left + right);
        check("sub", left, right, kn_float_sub(left, right), left - right);
        check("mul", left, right, kn_float_mul(left, right), left * right);
        check("div", left, right, kn_float_div(left, right), left / right);
        check("div", left * right, right, kn_float_div(left * right, right), left * right / right);
        check("less", left, right, kn_float_less(left, right), left < right);
        check("at_most", left, right, kn_float_at_most(left, right), left <= right);
        check("sqrt", left, 0, kn_float_sqrt(left), sqrt(left));
        check("sqrt", left * left, 0, kn_float_sqrt(left * left), sqrt(left * left));
        int32_t integer = (int32_t)(random_bits() >> 32) >> random_below(32);
        check("from_int", integer, 0, kn_float_from_int(integer), integer);
    }
    printf("%ld\n", done);
    return differences != 0;
}
