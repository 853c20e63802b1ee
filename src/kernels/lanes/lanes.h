/* Moves records between memory and lanes. With one lane these are plain loads and stores; with
 * more, a gather loads a quad for each lane and transposes them. */
#ifndef B3SOLVER_LANES_LANES_H
#define B3SOLVER_LANES_LANES_H

#include "lanes/memory.h"

/* Runs a statement for each lane that is set, one by one. */
#ifdef HOST_VECTORS
/* NOLINTBEGIN(bugprone-macro-parentheses): `lane` is a name to declare */
#define FOR_EACH_LANE(lane, lanes)                                                                 \
    for (u32 left_of_##lane = lane_bits(lanes), lane = 0;                                          \
         left_of_##lane != 0 && ((lane) = (u32)__builtin_ctz(left_of_##lane), true);               \
         left_of_##lane &= left_of_##lane - 1)
/* NOLINTEND(bugprone-macro-parentheses) */
#else
#define FOR_EACH_LANE(lane, lanes)                                                                 \
    for (u32 lane = ANY(lanes) ? 0 : LANES; (lane) < LANES; (lane)++)                              \
        if (lane_is_set(lanes, lane))
#endif

typedef struct wquad {
    real x, y, z, w;
} wquad;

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

#if LANES > 1

#define EVERY_LANE WIDE_MASK(-1)
#define ALL(lanes) (!ANY(~(lanes)))
#define real_bits REAL_BITS
#define bits_real BITS_REAL

/* EACH_LANE lists of(0), of(1) and so on, in hexadecimal. */
#define EIGHT_LANES(of) of(0), of(1), of(2), of(3), of(4), of(5), of(6), of(7)
#if LANES == 4
#define EACH_LANE(of) of(0), of(1), of(2), of(3)
#elif LANES == 8
#define EACH_LANE(of) EIGHT_LANES(of)
#else
#define EACH_LANE(of) EIGHT_LANES(of), of(8), of(9), of(a), of(b), of(c), of(d), of(e), of(f)
#endif
#define LANE_NUMBER(digit) 0x##digit
#define LANE_NUMBERS WORDS_OF_LANES(LANE_NUMBER)

/* gather_quad and scatter_quad move quad `part` of the records that start at quads `first`. */
#ifdef __OPENCL_C_VERSION__
#include "lanes/opencl_gather.h"
#else
#include "lanes/c_gather.h"
#endif

#else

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

MATH real truncated(real value)
{
    return (float)(i32)value;
}

#endif

/* As gather_quad, where the lanes are likely to want the same one. */
MATH wquad gather_often_equal(GLOBAL const u32 *base, wu32 first)
{
    if (LANES == 1 || ANY(first != lane_word(first, 0)))
        return gather_quad(base, first, 0);
    fquad one = load_quad(base, lane_word(first, 0));
    wquad all = {WIDE(one.x), WIDE(one.y), WIDE(one.z), WIDE(one.w)};
    return all;
}

/* A plain condition may not meet a mask in `and` or `or`. */
MATH mask lanes_if(bool condition)
{
    return condition ? EVERY_LANE : NO_LANE;
}

/* How many quads a lane of a record made of `real`s has. It must be a whole number. */
#define QUADS_OF(record)                                                                           \
    ((u32)(sizeof(record) / (sizeof(wquad)) *                                                      \
           sizeof(char[sizeof(record) % sizeof(wquad) ? -1 : 1])))

#ifndef HOST_VECTORS
/* These move `count` neighbouring quads of each lane's record. */
MATH void gather_quads(GLOBAL const u32 *base, wu32 first, u32 count, real *words)
{
    UNROLL
    for (u32 i = 0; i < count; i++)
        set_quad_at(words, i, gather_quad(base, first, i));
}

MATH void scatter_quads(GLOBAL u32 *base, wu32 first, mask lanes, u32 count, const real *words)
{
    UNROLL
    for (u32 i = 0; i < count; i++)
        scatter_quad(base, first, i, lanes, quad_at(words, i));
}
#endif

MATH void scatter_pair(GLOBAL u32 *base, wu32 first, mask lanes, wquad one, wquad next)
{
    real words[8];
    set_quad_at(words, 0, one);
    set_quad_at(words, 1, next);
    scatter_quads(base, first, lanes, 2, words);
}

/* Stays 0 while every quad passed in is finite, and becomes NaN otherwise. */
MATH real poison(real sum, wquad q)
{
    real zero = WIDE(0.0f);
    return FMA(q.w, zero, FMA(q.z, zero, FMA(q.y, zero, FMA(q.x, zero, sum))));
}

/* The word of the first lane that is set. */
MATH u32 first_set_word(wu32 words, mask lanes)
{
    FOR_EACH_LANE (lane, lanes)
        return lane_word(words, lane);
    return 0;
}

/* The lanes' own indices, and in the others one that is safe to read. There must be one. */
MATH wu32 safe_indices(wu32 indices, mask lanes)
{
    return PICK(lanes, indices, WIDE_WORD(first_set_word(indices, lanes)));
}

MATH wu32 with_lane(wu32 words, u32 lane, u32 word)
{
    return PICK(LANE_NUMBERS == lane, WIDE_WORD(word), words);
}

MATH float lane_float(real values, u32 lane)
{
    return bits_float(lane_word(real_bits(values), lane));
}

MATH real with_lane_float(real values, u32 lane, float value)
{
    return PICK(LANE_NUMBERS == lane, WIDE(value), values);
}

MATH vec3 lane_vec3(wvec3 v, u32 lane)
{
    return vec3_make(lane_float(v.x, lane), lane_float(v.y, lane), lane_float(v.z, lane));
}

MATH wvec3 with_lane_vec3(wvec3 values, u32 lane, vec3 v)
{
    return wvec3_select(LANE_NUMBERS == lane, wvec3_make(WIDE(v.x), WIDE(v.y), WIDE(v.z)), values);
}

/* For small counts. */
MATH u32 greatest_word(wu32 words)
{
    u32 greatest = lane_word(words, 0);
    while (ANY(words > greatest))
        greatest++;
    return greatest;
}

MATH mask finite_lanes(real values)
{
    return ABS(values) <= FLT_MAX;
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
    real zero = WIDE(0.0f);
    return wquad_make(wvec3_select(lanes, wquad_xyz(q), wvec3_zero()), PICK(lanes, q.w, zero));
}

#endif
