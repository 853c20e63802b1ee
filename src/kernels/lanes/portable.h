/* What lets the maths compile both as C11 and as OpenCL C 1.2, with the same bits from each.
 *
 * The maths uses only operations that IEEE 754 rounds exactly: + - * /, SQRT, FMA, comparisons and
 * ?:. Contraction is off on both sides, so every fused operation is written out.
 *
 * Units are solved in lanes: `real` is one float, or a vector where the build sets LANES to 4, 8
 * or 16. Code over `real` never branches on a lane. C has no ?:, && or ! for vectors, and does not
 * widen a number to one. So such code selects with PICK, combines masks with `and`, `or` and `not`,
 * and widens with WIDE. Both sides of those are always evaluated. */
#ifndef B3SOLVER_LANES_PORTABLE_H
#define B3SOLVER_LANES_PORTABLE_H

#ifndef LANES
#define LANES 1
#endif

#ifdef __OPENCL_C_VERSION__

#pragma OPENCL FP_CONTRACT OFF

#define GLOBAL __global
#define QUAD_ALIGNED __attribute__((aligned(16)))
#define MATH static inline __attribute__((always_inline))
#define MAYBE_UNUSED
#define FMA(a, b, c) fma(a, b, c)
#define SQRT(x) sqrt(x)
#define ABS(x) fabs(x)
#if LANES > 1 && defined(__clang__) /* or it may unroll in part, before a count is inlined */
#define UNROLL _Pragma("clang loop unroll(full)")
#else
#define UNROLL _Pragma("unroll")
#endif

typedef uint u32;
typedef int i32;
typedef ulong u64;
typedef long i64;

MATH u32 float_bits(float value)
{
    return as_uint(value);
}

MATH float bits_float(u32 bits)
{
    return as_float(bits);
}

#else

#include "lanes/c_fused.h"

#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>

/* GCC has only the build's flag for this. */
#if defined(__clang__)
#pragma STDC FP_CONTRACT OFF
#elif defined(_MSC_VER)
#pragma fp_contract(off)
#endif

#define GLOBAL
#define QUAD_ALIGNED
/* Vectors are fast only where they stay in registers. Under a sanitizer, inlining and unrolling
 * take minutes and are of no use. */
#ifdef __has_feature
#if __has_feature(address_sanitizer)
#define ALWAYS_INLINE
#define UNROLL
#endif
#endif
#if LANES > 1 && defined(__OPTIMIZE__) && !defined(ALWAYS_INLINE)
#define ALWAYS_INLINE always_inline,
#endif
#ifndef ALWAYS_INLINE
#define ALWAYS_INLINE
#endif
#ifdef __GNUC__
#define MATH static inline __attribute__((ALWAYS_INLINE unused))
#define MAYBE_UNUSED __attribute__((unused))
#ifndef UNROLL
#define UNROLL _Pragma("GCC unroll 64")
#endif
#else
#define MATH static inline
#define MAYBE_UNUSED
#define UNROLL
#endif
#if LANES == 1
#define FMA(a, b, c) FUSED_ONE(a, b, c)
#define SQRT(x) sqrtf(x)
#define ABS(x) fabsf(x)
#endif

typedef uint32_t u32;
typedef int32_t i32;
typedef uint64_t u64;
typedef int64_t i64;

typedef union float_or_bits {
    float value;
    u32 bits;
} float_or_bits;

MATH u32 float_bits(float value)
{
    float_or_bits both = {.value = value};
    return both.bits;
}

MATH float bits_float(u32 bits)
{
    float_or_bits both = {.bits = bits};
    return both.value;
}

#endif

#define PICK_ONE(which, yes, no) ((which) ? (yes) : (no))

#if LANES > 1 && !defined(__OPENCL_C_VERSION__)
#define HOST_VECTORS
#include "lanes/c_vectors.h"
#else
#define WIDE(value) ((real)(value))
#define WIDE_WORD(word) ((wu32)(word))
#define WIDE_MASK(bits) ((mask)(bits))
#define not !
#if defined(__OPENCL_C_VERSION__) && LANES == 1
/* A GPU's compiler makes branches of ?: and &&, and cannot then overlap what they part. */
#define PICK(which, yes, no) select(no, yes, (int)(which))
#define and &
#define or |
#else
#define PICK PICK_ONE
#define and &&
#define or ||
#endif
#endif

#if LANES > 1 && defined(__OPENCL_C_VERSION__)
#define JOINED(a, b) a##b
#define JOINED_VALUES(a, b) JOINED(a, b)
#define OF_LANES(name) JOINED_VALUES(name, LANES) /* float8 for float, and so on */
typedef OF_LANES(float) real;
typedef OF_LANES(int) mask;
typedef OF_LANES(uint) wu32;
#define REAL_BITS(value) OF_LANES(as_uint)(value)
#define BITS_REAL(bits) OF_LANES(as_float)(bits)

/* A driver's own any() may test lane after lane, with a branch for each. */
MATH bool any_lane(mask lanes)
{
#if LANES == 16
    int8 eight = lanes.lo | lanes.hi;
#else
    int8 eight = lanes;
#endif
    int4 four = eight.lo | eight.hi;
    int2 two = four.lo | four.hi;
    return (two.x | two.y) < 0;
}
#elif LANES == 1
typedef float real;
typedef int mask;
typedef u32 wu32;
#define REAL_BITS(value) float_bits(value)
#define BITS_REAL(bits) bits_float(bits)
#endif

#if LANES > 1
#define ANY(lanes) any_lane(lanes)
#else
#define ANY(lanes) (lanes)
#endif
#define NO_LANE WIDE_MASK(0)

#ifndef LESSER_LANES
#define LESSER_LANES(a, b) PICK((a) < (b), a, b)
#define GREATER_LANES(a, b) PICK((a) > (b), a, b)
#endif

MATH bool is_finite(float value)
{
    return (float_bits(value) & 0x7F800000u) != 0x7F800000u;
}

#endif
