/* Moves records between memory and lanes. With one lane these are plain loads and stores; with
 * more, a gather loads a quad for each lane and transposes them. */
#ifndef B3SOLVER_LANES_LANES_H
#define B3SOLVER_LANES_LANES_H

#include "lanes/memory.h"

/* Runs a statement for each lane that is set, one by one. */
#define FOR_EACH_LANE(lane, lanes)                                                                 \
    for (u32 lane = ANY(lanes) ? 0 : LANES; (lane) < LANES; (lane)++)                              \
        if (lane_is_set(lanes, lane))

typedef struct wquad {
    real x, y, z, w;
} wquad;

#if LANES > 1

typedef OF_LANES(uint) wu32;

#define EVERY_LANE ((mask)(-1))
#define ALL(lanes) (!ANY(~(lanes)))
#define real_bits REAL_BITS
#define bits_real BITS_REAL

/* EACH_LANE lists of(0), of(1) and so on, in hexadecimal. */
#define EIGHT_LANES(of) of(0), of(1), of(2), of(3), of(4), of(5), of(6), of(7)
#if LANES == 8
#define EACH_LANE(of) EIGHT_LANES(of)
#else
#define EACH_LANE(of) EIGHT_LANES(of), of(8), of(9), of(a), of(b), of(c), of(d), of(e), of(f)
#endif
#define LANE_NUMBER(digit) 0x##digit
#define LANE_NUMBERS ((wu32)(EACH_LANE(LANE_NUMBER)))

MATH u32 lane_word(wu32 words, u32 lane)
{
    u32 spread[LANES];
    OF_LANES(vstore)(words, 0, spread);
    return spread[lane];
}

MATH bool lane_is_set(mask lanes, u32 lane)
{
    return lane_word(OF_LANES(as_uint)(lanes), lane) != 0;
}

/* A quad of eight lanes. */
typedef struct octet {
    float8 x, y, z, w;
} octet;

/* Transposes the low halves of four vectors, and their high halves, as two 4x4 matrices. */
MATH octet transposed(float8 a, float8 b, float8 c, float8 d)
{
    float8 ab_low = (float8)(a.s0, b.s0, a.s1, b.s1, a.s4, b.s4, a.s5, b.s5);
    float8 ab_high = (float8)(a.s2, b.s2, a.s3, b.s3, a.s6, b.s6, a.s7, b.s7);
    float8 cd_low = (float8)(c.s0, d.s0, c.s1, d.s1, c.s4, d.s4, c.s5, d.s5);
    float8 cd_high = (float8)(c.s2, d.s2, c.s3, d.s3, c.s6, d.s6, c.s7, d.s7);
    octet result = {(float8)(ab_low.s01, cd_low.s01, ab_low.s45, cd_low.s45),
                    (float8)(ab_low.s23, cd_low.s23, ab_low.s67, cd_low.s67),
                    (float8)(ab_high.s01, cd_high.s01, ab_high.s45, cd_high.s45),
                    (float8)(ab_high.s23, cd_high.s23, ab_high.s67, cd_high.s67)};
    return result;
}

MATH octet gather_octet(GLOBAL const u32 *base, uint8 first)
{
    return transposed((float8)(load_float4(base, first.s0), load_float4(base, first.s4)),
                      (float8)(load_float4(base, first.s1), load_float4(base, first.s5)),
                      (float8)(load_float4(base, first.s2), load_float4(base, first.s6)),
                      (float8)(load_float4(base, first.s3), load_float4(base, first.s7)));
}

MATH void scatter_octet(GLOBAL u32 *base, uint8 first, int8 lanes, octet rows)
{
#define STORE_LANE(lane, row)                                                                      \
    if (lanes.lane)                                                                                \
    store_float4(base, first.lane, row)
    STORE_LANE(s0, rows.x.lo);
    STORE_LANE(s1, rows.y.lo);
    STORE_LANE(s2, rows.z.lo);
    STORE_LANE(s3, rows.w.lo);
    STORE_LANE(s4, rows.x.hi);
    STORE_LANE(s5, rows.y.hi);
    STORE_LANE(s6, rows.z.hi);
    STORE_LANE(s7, rows.w.hi);
#undef STORE_LANE
}

/* Quad `part` of the records that start at quads `first`. */
MATH wquad gather_quad(GLOBAL const u32 *base, wu32 first, u32 part)
{
#if LANES == 8
    octet all = gather_octet(base + 4 * part, first);
    wquad result = {all.x, all.y, all.z, all.w};
#else
    octet lo = gather_octet(base + 4 * part, first.lo),
          hi = gather_octet(base + 4 * part, first.hi);
    wquad result = {(real)(lo.x, hi.x), (real)(lo.y, hi.y), (real)(lo.z, hi.z), (real)(lo.w, hi.w)};
#endif
    return result;
}

MATH void scatter_quad(GLOBAL u32 *base, wu32 first, u32 part, mask lanes, wquad q)
{
#if LANES == 8
    scatter_octet(base + 4 * part, first, lanes, transposed(q.x, q.y, q.z, q.w));
#else
    scatter_octet(base + 4 * part, first.lo, lanes.lo, transposed(q.x.lo, q.y.lo, q.z.lo, q.w.lo));
    scatter_octet(base + 4 * part, first.hi, lanes.hi, transposed(q.x.hi, q.y.hi, q.z.hi, q.w.hi));
#endif
}

#define AT_INDEX(digit) base[index.s##digit]

MATH wu32 gather_word(GLOBAL const u32 *base, wu32 index)
{
    return (wu32)(EACH_LANE(AT_INDEX));
}

MATH wu32 gather_byte(GLOBAL const u8 *base, wu32 index)
{
    return (wu32)(EACH_LANE(AT_INDEX));
}

MATH real words_to_real(wu32 words)
{
    return OF_LANES(convert_float)(OF_LANES(as_int)(words));
}

#else

typedef u32 wu32;

#define LANE_NUMBERS 0u
#define EVERY_LANE 1
#define ALL(lanes) (lanes)
#define real_bits float_bits
#define bits_real bits_float

MATH u32 lane_word(wu32 words, u32 lane)
{
    (void)lane;
    return words;
}

MATH bool lane_is_set(mask lanes, u32 lane)
{
    (void)lane;
    return lanes != 0;
}

MATH wquad gather_quad(GLOBAL const u32 *base, wu32 first, u32 part)
{
    fquad loaded = load_quad(base, (size_t)first + part);
    wquad result = {loaded.x, loaded.y, loaded.z, loaded.w};
    return result;
}

MATH void scatter_quad(GLOBAL u32 *base, wu32 first, u32 part, mask lanes, wquad value)
{
    fquad stored = {value.x, value.y, value.z, value.w};
    if (lanes)
        store_quad(base, (size_t)first + part, stored);
}

MATH wu32 gather_word(GLOBAL const u32 *base, wu32 index)
{
    return load_word(base, index);
}

MATH wu32 gather_byte(GLOBAL const u8 *base, wu32 index)
{
    return base[index];
}

MATH real words_to_real(wu32 words)
{
    return (float)words;
}

#endif

/* How many quads a lane of a record made of `real`s has. It must be a whole number. */
#define QUADS_OF(record)                                                                           \
    ((u32)(sizeof(record) / (sizeof(wquad)) *                                                      \
           sizeof(char[sizeof(record) % sizeof(wquad) ? -1 : 1])))

/* The words of a record that is made of `real`s, a quad at a time. */
MATH wquad quad_at(const real *words, u32 index)
{
    wquad q = {words[4 * index], words[4 * index + 1], words[4 * index + 2], words[4 * index + 3]};
    return q;
}

MATH void set_quad_at(real *words, u32 index, wquad q)
{
    words[4 * index] = q.x;
    words[4 * index + 1] = q.y;
    words[4 * index + 2] = q.z;
    words[4 * index + 3] = q.w;
}

/* Stays 0 while every quad passed in is finite, and becomes NaN otherwise. */
MATH real poison(real sum, wquad q)
{
    return wfused(q.w, 0.0f, wfused(q.z, 0.0f, wfused(q.y, 0.0f, wfused(q.x, 0.0f, sum))));
}

/* The word of the first lane that is set, which other lanes can load through without harm. */
MATH u32 first_set_word(wu32 words, mask lanes)
{
    FOR_EACH_LANE (lane, lanes)
        return lane_word(words, lane);
    return 0;
}

MATH wu32 with_lane(wu32 words, u32 lane, u32 word)
{
    return LANE_NUMBERS == lane ? (wu32)word : words;
}

MATH float lane_float(real values, u32 lane)
{
    return bits_float(lane_word(real_bits(values), lane));
}

MATH wquad wquad_make(wvec3 xyz, real w)
{
    wquad made = {xyz.x, xyz.y, xyz.z, w};
    return made;
}

MATH wvec3 wquad_xyz(wquad q)
{
    return wvec3_make(q.x, q.y, q.z);
}

/* The quad in the given lanes, and zeros in the others. */
MATH wquad wquad_keep(mask lanes, wquad q)
{
    real zero = 0.0f;
    return wquad_make(wvec3_select(lanes, wquad_xyz(q), wvec3_zero()), lanes ? q.w : zero);
}

#endif
