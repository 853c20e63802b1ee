/* Loads and stores for code that compiles both as C and as OpenCL C. Records move in quads of four
 * 32-bit words. */
#ifndef B3SOLVER_LANES_MEMORY_H
#define B3SOLVER_LANES_MEMORY_H

#include "lanes/atomics.h"
#include "lanes/vector.h"

typedef struct fquad {
    float x, y, z, w;
} fquad;

#ifdef __OPENCL_C_VERSION__

typedef uchar u8;

/* For code that is rarely run and often called. */
#define OUTLINED static __attribute__((noinline))
/* For large code that is called from several places. A CPU's driver compiles each kernel three
 * times over, with all that is inlined in it. */
#if LANES > 1 || defined(__x86_64__) || defined(__aarch64__)
#define SHARED_CODE OUTLINED
#else
#define SHARED_CODE MATH
#endif
#define LEADING_ZEROS(x) clz(x)
#define COUNT_ONES(x) popcount(x)

MATH float4 load_float4(GLOBAL const u32 *base, size_t index)
{
#if LANES > 1 /* a CPU may be given host memory that is not aligned */
    return as_float4(vload4(index, base));
#else
    return as_float4(((GLOBAL const uint4 *)base)[index]);
#endif
}

MATH void store_float4(GLOBAL u32 *base, size_t index, float4 value)
{
#if LANES > 1
    vstore4(as_uint4(value), index, base);
#else
    ((GLOBAL uint4 *)base)[index] = as_uint4(value);
#endif
}

MATH fquad load_quad(GLOBAL const u32 *base, size_t index)
{
    float4 words = load_float4(base, index);
    fquad loaded = {words.x, words.y, words.z, words.w};
    return loaded;
}

MATH void store_quad(GLOBAL u32 *base, size_t index, fquad value)
{
    store_float4(base, index, (float4)(value.x, value.y, value.z, value.w));
}

MATH u32 load_word(GLOBAL const u32 *base, size_t index)
{
    return base[index];
}

MATH void store_word(GLOBAL u32 *base, size_t index, u32 value)
{
    base[index] = value;
}

#else

#include <stddef.h>
#include <string.h>

typedef uint8_t u8;

#define SHARED_CODE OUTLINED
#ifdef _MSC_VER
#include <intrin.h>

#define OUTLINED static __declspec(noinline)
#define LEADING_ZEROS(x) leading_zeros(x)
#define COUNT_ONES(x) count_ones(x)

MATH u32 leading_zeros(u32 word)
{
    unsigned long highest = 0;
    _BitScanReverse(&highest, word);
    return 31 - highest;
}

/* MSVC's own needs an instruction that not every processor has. */
MATH u32 count_ones(u32 word)
{
    u32 count = 0;
    for (; word != 0; word &= word - 1)
        count++;
    return count;
}
#else
#define OUTLINED static __attribute__((noinline, unused))
#define LEADING_ZEROS(x) ((u32)__builtin_clz(x))
#define COUNT_ONES(x) ((u32)__builtin_popcount(x))
#endif

/* The caller's records have types of their own, which only memcpy may read as words. */
MATH fquad load_quad(const u32 *base, size_t index)
{
    fquad loaded;
    memcpy(&loaded, base + 4 * index, sizeof loaded);
    return loaded;
}

MATH void store_quad(u32 *base, size_t index, fquad value)
{
    memcpy(base + 4 * index, &value, sizeof value);
}

MATH u32 load_word(const u32 *base, size_t index)
{
    u32 loaded;
    memcpy(&loaded, base + index, sizeof loaded);
    return loaded;
}

MATH void store_word(u32 *base, size_t index, u32 value)
{
    memcpy(base + index, &value, sizeof value);
}

#endif

#if LANES > 1 && defined(__clang__) && (defined(__x86_64__) || defined(__aarch64__))
#define PREFETCH_AT(pointer, locality)                                                             \
    __builtin_prefetch((const void *)(size_t)(pointer), 0, locality)
#elif !defined(__OPENCL_C_VERSION__) && defined(__GNUC__)
#define PREFETCH_AT(pointer, locality) __builtin_prefetch(pointer, 0, locality)
#else
#define PREFETCH_AT(pointer, locality) ((void)(pointer))
#endif
#define PREFETCH(pointer) PREFETCH_AT(pointer, 3)
/* Into an outer cache: the first can wait for only a few lines at once, and then stalls the core.
 */
#define PREFETCH_MANY(pointer) PREFETCH_AT(pointer, 1)

#define WORDS_OF(type) ((u32)(sizeof(type) / sizeof(u32)))

MATH fquad quad_make(vec3 xyz, float w)
{
    fquad made = {xyz.x, xyz.y, xyz.z, w};
    return made;
}

MATH vec3 quad_xyz(fquad q)
{
    return vec3_make(q.x, q.y, q.z);
}

MATH bool vec3_is_finite(vec3 v)
{
    return is_finite(v.x) && is_finite(v.y) && is_finite(v.z);
}

MATH bool quad_is_finite(fquad q)
{
    return vec3_is_finite(quad_xyz(q)) && is_finite(q.w);
}

/* Results that have overflowed are written as zeros, so that they cannot spoil the next step.
 *
 * Every result has 0 added, which turns -0 into 0. Compilers fold a negation into a fused
 * multiply-add in ways that change the sign of a zero, and nothing else. */
MATH u32 finite_bits(float value)
{
    return is_finite(value) ? float_bits(value + 0.0f) : 0;
}

MATH u32 fewer(u32 a, u32 b)
{
    return a < b ? a : b;
}

/* Folds a word into a hash. */
MATH u32 mixed(u32 hash, u32 word)
{
    u32 x = (hash ^ word) * 0x9E3779B1u;
    x = (x ^ (x >> 15)) * 0x85EBCA77u;
    return x ^ (x >> 13);
}

/* Spreads a hash evenly over 0 to count - 1. */
MATH u32 hash_below(u32 hash, u32 count)
{
    return (u32)(((u64)hash * count) >> 32);
}

#endif
