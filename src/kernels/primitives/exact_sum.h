/* A sum of floats that has the same bits in whatever order they are added or merged.
 *
 * Exponents are cut into fixed bins of 32 bits, and each term is split exactly between them. Only
 * the highest bin reached and the one below it are kept, as integers with no carry between them, so
 * the error is at most 2^-32 of the largest term, a term. The method is Demmel and Nguyen's
 * reproducible summation. */
#ifndef B3SOLVER_PRIMITIVES_EXACT_SUM_H
#define B3SOLVER_PRIMITIVES_EXACT_SUM_H

#include "lanes/portable.h"

/* All zero is the empty sum. Bin b counts units of 2^(32 b - 182). */
typedef struct exact_sum {
    i64 high, low;
    i64 bin; /* of `high` */
} exact_sum;

MATH exact_sum exact_merge(exact_sum a, exact_sum b)
{
    exact_sum upper = a.bin >= b.bin ? a : b;
    exact_sum lower = a.bin >= b.bin ? b : a;
    if (upper.bin == lower.bin) {
        upper.high += lower.high;
        upper.low += lower.low;
    } else if (upper.bin == lower.bin + 1) {
        upper.low += lower.high;
    }
    return upper;
}

/* Denormal terms count as zero. */
MATH exact_sum exact_add(exact_sum sum, float term)
{
    u32 bits = float_bits(term);
    u32 exponent = (bits >> 23) & 0xFFu;
    u64 mantissa = exponent == 0 ? 0 : (bits & 0x7FFFFFu) | 0x800000u;
    u32 top = exponent + 55; /* the leading bit's place above bin 0's unit */
    u64 both = mantissa << (top % 32 + 9);
    i64 sign = bits >> 31 ? -1 : 1;
    exact_sum one = {sign * (i64)(both >> 32), sign * (i64)(both & 0xFFFFFFFFu), top / 32};
    return exact_merge(sum, one);
}

MATH float exact_value(exact_sum sum)
{
    float units = FMA((float)sum.low, 0x1p-32f, (float)sum.high);
    /* The unit can be outside float's range, but its square root cannot. */
    float root = bits_float((u32)(16 * sum.bin - 91 + 127) << 23);
    return units * root * root;
}

#endif
