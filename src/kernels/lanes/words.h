/* Moves the words of some lanes, and touches no memory for the others. Those load as zeros. */
#ifndef B3SOLVER_LANES_WORDS_H
#define B3SOLVER_LANES_WORDS_H

#include "lanes/lanes.h"

/* How many words a lane of a record made of `real`s has. */
#define REALS_OF(record) ((u32)(sizeof(record) / sizeof(real)))

/* Unrolls a loop in code that is inlined only where there are no vectors. */
#if LANES == 1 && defined(__OPENCL_C_VERSION__)
#define UNROLL_ALONE UNROLL
#else
#define UNROLL_ALONE
#endif

/* The first word of a quad a lane. Its index need not fit 32 bits. */
MATH real gather_from_quads(GLOBAL const u32 *base, wu32 quads)
{
#if LANES > 1
#define FIRST_OF_QUAD(digit) load_word(base, 4 * (size_t)LANE(quads, digit))
    return bits_real(WORDS_OF_LANES(FIRST_OF_QUAD));
#else
    return bits_real(load_word(base, 4 * (size_t)quads));
#endif
}

/* `count` words of each lane's record, in an array of records of `each` words, which are whole
 * quads. */
SHARED_CODE void read_lane_words(GLOBAL const u32 *first, u32 each, const wu32 *records,
                                 const mask *lanes, u32 count, real *words)
{
    UNROLL_ALONE
    for (u32 i = 0; i < count; i++)
        words[i] = WIDE(0.0f);
    if (!ANY(*lanes))
        return;
    wu32 quads = safe_indices(*records, *lanes) * (each / 4);
    u32 whole = LANES > 1 ? count / 4 : 0; /* a GPU's quads must be aligned */
    for (u32 i = 0; i < whole; i++)
        set_quad_at(words, i, wquad_keep(*lanes, gather_quad(first, quads, i)));
    UNROLL_ALONE
    for (u32 i = 4 * whole; i < count; i++)
        words[i] = PICK(*lanes, gather_from_quads(first + i, quads), WIDE(0.0f));
}

MATH void read_words(GLOBAL const u32 *first, u32 each, wu32 records, mask lanes, u32 count,
                     real *words)
{
    read_lane_words(first, each, &records, &lanes, count, words);
}

MATH real read_word(GLOBAL const u32 *first, u32 each, wu32 records, mask lanes)
{
    real word;
    read_words(first, each, records, lanes, 1, &word);
    return word;
}

SHARED_CODE void write_lane_words(GLOBAL u32 *first, u32 each, const wu32 *records,
                                  const mask *lanes, const wu32 *word)
{
    FOR_EACH_LANE (lane, *lanes)
        store_word(first, (size_t)((const u32 *)records)[lane] * each, ((const u32 *)word)[lane]);
}

MATH void write_word(GLOBAL u32 *first, u32 each, wu32 records, mask lanes, wu32 word)
{
    write_lane_words(first, each, &records, &lanes, &word);
}

/* As finite_bits. */
MATH wu32 finite_words(real values)
{
    return real_bits(PICK(finite_lanes(values), values + 0.0f, WIDE(0.0f)));
}

/* load_some_quad and store_some_quad move a quad whose words are vectors, `stride` words apart. */
#if LANES > 1 && defined(__AVX__) && !defined(__OPENCL_C_VERSION__)
#define HAS_MASKED_MOVES /* which are as quick as whole ones */

MATH real load_some(const u32 *words, mask lanes)
{
#if LANES == 16
    return _mm512_maskz_loadu_ps(_mm512_movepi32_mask((__m512i)lanes), words);
#elif LANES == 8
    return _mm256_maskload_ps((const float *)words, (__m256i)lanes);
#else
    return _mm_maskload_ps((const float *)words, (__m128i)lanes);
#endif
}

MATH void store_some(u32 *words, mask lanes, real values)
{
#if LANES == 16
    _mm512_mask_storeu_ps(words, _mm512_movepi32_mask((__m512i)lanes), values);
#elif LANES == 8
    _mm256_maskstore_ps((float *)words, (__m256i)lanes, values);
#else
    _mm_maskstore_ps((float *)words, (__m128i)lanes, values);
#endif
}

MATH wquad load_some_quad(const u32 *words, size_t stride, mask lanes)
{
    return (wquad){load_some(words, lanes), load_some(words + stride, lanes),
                   load_some(words + 2 * stride, lanes), load_some(words + 3 * stride, lanes)};
}

MATH void store_some_quad(u32 *words, size_t stride, mask lanes, wquad q)
{
    UNROLL
    for (u32 i = 0; i < 4; i++)
        if (LANES < 16 && ALL(lanes)) /* AVX's masked stores are slow on some processors */
            store_lanes(words + i * stride, real_bits(((const real *)&q)[i]));
        else
            store_some(words + i * stride, lanes, ((const real *)&q)[i]);
}

#elif LANES > 1

OUTLINED void load_lane_by_lane(GLOBAL const u32 *words, size_t stride, const mask *lanes, wquad *q)
{
    q->x = q->y = q->z = q->w = WIDE(0.0f);
    FOR_EACH_LANE (lane, *lanes)
        for (u32 i = 0; i < 4; i++)
            ((float *)q)[i * LANES + lane] = bits_float(words[i * stride + lane]);
}

OUTLINED void store_lane_by_lane(GLOBAL u32 *words, size_t stride, const mask *lanes,
                                 const wquad *q)
{
    FOR_EACH_LANE (lane, *lanes)
        for (u32 i = 0; i < 4; i++)
            words[i * stride + lane] = float_bits(((const float *)q)[i * LANES + lane]);
}

MATH wquad load_some_quad(GLOBAL const u32 *words, size_t stride, mask lanes)
{
    if (ALL(lanes)) {
        wquad all = {bits_real(load_lanes(words)), bits_real(load_lanes(words + stride)),
                     bits_real(load_lanes(words + 2 * stride)),
                     bits_real(load_lanes(words + 3 * stride))};
        return all;
    }
    mask some = lanes;
    wquad q;
    load_lane_by_lane(words, stride, &some, &q);
    return q;
}

MATH void store_some_quad(GLOBAL u32 *words, size_t stride, mask lanes, wquad q)
{
    if (ALL(lanes)) {
        store_lanes(words, real_bits(q.x));
        store_lanes(words + stride, real_bits(q.y));
        store_lanes(words + 2 * stride, real_bits(q.z));
        store_lanes(words + 3 * stride, real_bits(q.w));
        return;
    }
    mask some = lanes;
    wquad copy = q;
    store_lane_by_lane(words, stride, &some, &copy);
}

#endif

#endif
