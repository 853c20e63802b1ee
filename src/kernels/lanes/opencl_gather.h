/* Moves words between memory and OpenCL's vectors. */
#ifndef B3SOLVER_LANES_OPENCL_GATHER_H
#define B3SOLVER_LANES_OPENCL_GATHER_H

#define WORDS_OF_LANES(of) ((wu32)(EACH_LANE(of)))
#define LANE(words, digit) (words).s##digit

#define load_lanes(words) OF_LANES(vload)(0, words)
#define store_lanes(words, values) OF_LANES(vstore)(values, 0, words)
#define load_aligned_lanes(words) (*(GLOBAL const wu32 *)(words))
#define store_aligned_lanes(words, values) (*(GLOBAL wu32 *)(words) = (values))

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

#define WORD_AT_INDEX(digit) load_word(base, LANE(index, digit))
#define BYTE_AT_INDEX(digit) base[LANE(index, digit)]

MATH wu32 gather_word(GLOBAL const u32 *base, wu32 index)
{
    return WORDS_OF_LANES(WORD_AT_INDEX);
}

MATH wu32 gather_byte(GLOBAL const u8 *base, wu32 index)
{
    return WORDS_OF_LANES(BYTE_AT_INDEX);
}

MATH real words_to_real(wu32 words)
{
    return OF_LANES(convert_float)(OF_LANES(as_int)(words));
}

MATH real truncated(real value)
{
    return OF_LANES(convert_float)(OF_LANES(convert_int)(value));
}

#endif
