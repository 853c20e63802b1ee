/* Lanes for the host: the vectors of GCC and clang, with what their C lacks. */
#ifndef B3SOLVER_LANES_C_VECTORS_H
#define B3SOLVER_LANES_C_VECTORS_H

typedef float real __attribute__((vector_size(4 * LANES)));
typedef i32 mask __attribute__((vector_size(4 * LANES)));
typedef u32 wu32 __attribute__((vector_size(4 * LANES)));

#ifdef __aarch64__
#include <arm_neon.h>
#define FUSED_LANES(a, b, c) vfmaq_f32(c, a, b)
#define ROOT_OF_LANES vsqrtq_f32
#else
#include <immintrin.h>
#if LANES == 16
#define X86(name) _mm512_##name
#elif LANES == 8
#define X86(name) _mm256_##name
#else
#define X86(name) _mm_##name
#endif
#define FUSED_LANES X86(fmadd_ps)
#define ROOT_OF_LANES X86(sqrt_ps)
/* These treat NaN and the sign of 0 just as a comparison and a choice do. */
#define LESSER_LANES X86(min_ps)
#define GREATER_LANES X86(max_ps)
#endif

#define REAL_BITS(value) ((wu32)(value))
#define BITS_REAL(bits) ((real)(bits))
#define WIDE(value) ((value) - (real){0})
#define WIDE_WORD(word) ((u32)(word) + (wu32){0})
#define WIDE_MASK(bits) ((bits) + (mask){0})

/* A bit for each lane that is set. */
MATH u32 lane_bits(mask lanes)
{
#ifdef __aarch64__
    return vaddvq_u32((wu32)lanes & (wu32){1, 2, 4, 8});
#elif LANES == 16
    return _mm512_movepi32_mask((__m512i)lanes);
#else
    return (u32)X86(movemask_ps)((real)lanes);
#endif
}

MATH bool any_lane(mask lanes)
{
    return lane_bits(lanes) != 0;
}

MATH real pick_real(mask lanes, real yes, real no)
{
#ifdef __aarch64__
    return vbslq_f32((wu32)lanes, yes, no);
#elif LANES == 16 /* GCC makes one masked move of the sum, but two instructions of an or */
    return (real)(((mask)yes & lanes) + ((mask)no & ~lanes));
#else
    return X86(blendv_ps)(no, yes, (real)lanes);
#endif
}

MATH wu32 pick_words(mask lanes, wu32 yes, wu32 no)
{
    return (wu32)pick_real(lanes, (real)yes, (real)no);
}

MATH real fused_lanes(real a, real b, real c)
{
    return FUSED_LANES(a, b, c);
}

MATH real root_of_lanes(real value)
{
    return ROOT_OF_LANES(value);
}

MATH real size_of_lanes(real value)
{
    return BITS_REAL(REAL_BITS(value) & 0x7FFFFFFFu);
}

#define PICK(lanes, yes, no) _Generic((yes), real : pick_real, wu32 : pick_words)(lanes, yes, no)
#define FMA(a, b, c) _Generic((a), real : fused_lanes, default : FUSED_ONE)(a, b, c)
#define SQRT(x) _Generic((x), real : root_of_lanes, default : sqrtf)(x)
#define ABS(x) _Generic((x), real : size_of_lanes, default : fabsf)(x)
/* NOLINTBEGIN(bugprone-macro-parentheses): they are operators */
#define and &
#define or |
/* NOLINTEND(bugprone-macro-parentheses) */
#define not ~

#endif
