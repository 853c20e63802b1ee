/* Moves words between memory and the host's vectors. */
#ifndef B3SOLVER_LANES_C_GATHER_H
#define B3SOLVER_LANES_C_GATHER_H

MATH u32 lane_word(wu32 words, u32 lane)
{
    return words[lane];
}

MATH bool lane_is_set(mask lanes, u32 lane)
{
    return lanes[lane] != 0;
}

MATH wu32 load_lanes(const u32 *words)
{
    wu32 loaded;
    memcpy(&loaded, words, sizeof loaded);
    return loaded;
}

MATH void store_lanes(u32 *words, wu32 values)
{
    memcpy(words, &values, sizeof values);
}

#define load_aligned_lanes load_lanes
#define store_aligned_lanes store_lanes

/* Transposes each quarter, or half, or all of four vectors as a 4x4 matrix. */
MATH wquad transposed(wquad q)
{
#ifdef __aarch64__
    real xz_low = vzip1q_f32(q.x, q.z), xz_high = vzip2q_f32(q.x, q.z);
    real yw_low = vzip1q_f32(q.y, q.w), yw_high = vzip2q_f32(q.y, q.w);
    return (wquad){vzip1q_f32(xz_low, yw_low), vzip2q_f32(xz_low, yw_low),
                   vzip1q_f32(xz_high, yw_high), vzip2q_f32(xz_high, yw_high)};
#else
    real xy_low = X86(unpacklo_ps)(q.x, q.y), xy_high = X86(unpackhi_ps)(q.x, q.y);
    real zw_low = X86(unpacklo_ps)(q.z, q.w), zw_high = X86(unpackhi_ps)(q.z, q.w);
    return (wquad){X86(shuffle_ps)(xy_low, zw_low, 0x44), X86(shuffle_ps)(xy_low, zw_low, 0xEE),
                   X86(shuffle_ps)(xy_high, zw_high, 0x44),
                   X86(shuffle_ps)(xy_high, zw_high, 0xEE)};
#endif
}

typedef float four_floats __attribute__((vector_size(16)));

MATH four_floats load_four(const u32 *base, u32 index)
{
    four_floats loaded;
    memcpy(&loaded, base + 4 * (size_t)index, sizeof loaded);
    return loaded;
}

/* The quads of every fourth lane from this one on. */
MATH real load_quads(const u32 *base, wu32 first, u32 lane)
{
#if LANES == 4
    return load_four(base, first[lane]);
#elif LANES == 8
    return _mm256_set_m128(load_four(base, first[lane + 4]), load_four(base, first[lane]));
#else
    real all = _mm512_castps128_ps512(load_four(base, first[lane]));
    all = _mm512_insertf32x4(all, load_four(base, first[lane + 4]), 1);
    all = _mm512_insertf32x4(all, load_four(base, first[lane + 8]), 2);
    return _mm512_insertf32x4(all, load_four(base, first[lane + 12]), 3);
#endif
}

MATH void store_quads(u32 *base, wu32 first, u32 lane, mask lanes, real all)
{
    UNROLL
    for (u32 i = 0; i < LANES; i += 4)
        if (lanes[lane + i])
            memcpy(base + 4 * (size_t)first[lane + i], (const float *)&all + i,
                   sizeof(four_floats));
}

MATH wquad gather_quad(const u32 *base, wu32 first, u32 part)
{
    base += 4 * part;
    return transposed((wquad){load_quads(base, first, 0), load_quads(base, first, 1),
                              load_quads(base, first, 2), load_quads(base, first, 3)});
}

MATH void scatter_quad(u32 *base, wu32 first, u32 part, mask lanes, wquad q)
{
    wquad rows = transposed(q);
    base += 4 * part;
    store_quads(base, first, 0, lanes, rows.x);
    store_quads(base, first, 1, lanes, rows.y);
    store_quads(base, first, 2, lanes, rows.z);
    store_quads(base, first, 3, lanes, rows.w);
}

MATH real words_to_real(wu32 words)
{
    return __builtin_convertvector((mask)words, real);
}

MATH real truncated(real value)
{
    return __builtin_convertvector(__builtin_convertvector(value, mask), real);
}

#define WORDS_OF_LANES(of) ((wu32){EACH_LANE(of)})
#define LANE(words, digit) (words)[0x##digit]

#endif
