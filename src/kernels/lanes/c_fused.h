/* The host's fused multiply-add of single floats. MinGW's fmaf rounds several times, so it serves
 * only where the compiler puts an instruction in its place. */
#ifndef B3SOLVER_LANES_C_FUSED_H
#define B3SOLVER_LANES_C_FUSED_H

#include <math.h>
#include <stdint.h>

/* The product of two floats is exact in a double. An inexact sum is then moved to its odd
 * neighbour, after which rounding to a float is as if done once. */
static inline float fused_in_doubles(float a, float b, float c)
{
    double product = (double)a * b;
    union {
        double value;
        uint64_t bits;
    } sum = {product + c};
    double of_c = sum.value - product;
    double lost = (product - (sum.value - of_c)) + (c - of_c);
    if ((lost > 0 || lost < 0) && sum.bits % 2 == 0)
        sum.bits = (lost > 0) == (sum.value > 0) ? sum.bits + 1 : sum.bits - 1;
    return (float)sum.value;
}

#if defined(__MINGW32__) && !(defined(__FMA__) && defined(__OPTIMIZE__))
#define FUSED_ONE fused_in_doubles
#else
#define FUSED_ONE fmaf
#endif

#endif
