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

/* Indices are quicker to load one by one than to take out of a vector, but compilers do that
 * wherever they can see through the store. */
typedef struct lane_indices {
    u32 of[LANES];
} lane_indices;

MATH void spread_lanes(lane_indices *spread, wu32 words)
{
#if LANES == 16 /* a load cannot take the upper half of a store that is under way */
    _mm256_storeu_si256((__m256i *)spread->of, _mm512_castsi512_si256((__m512i)words));
    _mm256_storeu_si256((__m256i *)spread->of + 1, _mm512_extracti64x4_epi64((__m512i)words, 1));
#else
    store_lanes(spread->of, words);
#endif
    __asm__("" : "+m"(*spread));
}

MATH four_floats load_four(const u32 *base, u32 index)
{
    four_floats loaded;
    memcpy(&loaded, base + 4 * (size_t)index, sizeof loaded);
    return loaded;
}

/* The quads of every fourth lane, from the one whose index `first` points at. */
MATH real load_quads(const u32 *base, const u32 *first)
{
#if LANES == 4
    return load_four(base, first[0]);
#elif LANES == 8
    return _mm256_set_m128(load_four(base, first[4]), load_four(base, first[0]));
#else
    real all = _mm512_castps128_ps512(load_four(base, first[0]));
    all = _mm512_insertf32x4(all, load_four(base, first[4]), 1);
    all = _mm512_insertf32x4(all, load_four(base, first[8]), 2);
    return _mm512_insertf32x4(all, load_four(base, first[12]), 3);
#endif
}

MATH void gather_quads(const u32 *base, wu32 first, u32 count, real *words)
{
    lane_indices at;
    spread_lanes(&at, first);
    UNROLL
    for (u32 lane = 0; lane < 4; lane++) {
        UNROLL
        for (u32 i = 0; i < count; i++)
            words[4 * i + lane] = load_quads(base + 4 * i, at.of + lane);
    }
    UNROLL
    for (u32 i = 0; i < count; i++)
        set_quad_at(words, i, transposed(quad_at(words, i)));
}

/* The other lanes write to the stack, which costs less than a branch for each. */
MATH void scatter_two_quads(u32 *base, const lane_indices *at, u32 bits, u32 count,
                            const real *words)
{
    real rows[8];
    u32 unused[8];
    UNROLL
    for (u32 i = 0; i < count; i++)
        set_quad_at(rows, i, transposed(quad_at(words, i)));
    UNROLL
    for (u32 lane = 0; lane < LANES; lane++) {
        u32 *to = base + 4 * (size_t)at->of[lane];
        __asm__("" : "+r"(to));
        to = bits >> lane & 1 ? to : unused;
        __asm__("" : "+r"(to));
        UNROLL
        for (u32 i = 0; i < count; i++)
            memcpy(to + 4 * i, (const float *)(rows + 4 * i + lane % 4) + lane / 4 * 4,
                   sizeof(four_floats));
    }
}

MATH void scatter_quads(u32 *base, wu32 first, mask lanes, u32 count, const real *words)
{
    lane_indices at;
    spread_lanes(&at, first);
    u32 bits = lane_bits(lanes);
    UNROLL
    for (u32 i = 0; i < count; i += 2)
        scatter_two_quads(base + 4 * i, &at, bits, fewer(count - i, 2), words + 4 * i);
}

MATH wquad gather_quad(const u32 *base, wu32 first, u32 part)
{
    real words[4];
    gather_quads(base + 4 * part, first, 1, words);
    return quad_at(words, 0);
}

MATH void scatter_quad(u32 *base, wu32 first, u32 part, mask lanes, wquad q)
{
    real words[4];
    set_quad_at(words, 0, q);
    scatter_quads(base + 4 * part, first, lanes, 1, words);
}

#define WORDS_OF_LANES(of) ((wu32){EACH_LANE(of)})
#define LANE(words, digit) (words)[0x##digit]
#define WORD_AT_INDEX(digit) load_word(base, LANE(at.of, digit))
#define BYTE_AT_INDEX(digit) base[LANE(at.of, digit)]

MATH wu32 gather_word(const u32 *base, wu32 index)
{
    lane_indices at;
    spread_lanes(&at, index);
    return WORDS_OF_LANES(WORD_AT_INDEX);
}

MATH wu32 gather_byte(const u8 *base, wu32 index)
{
    lane_indices at;
    spread_lanes(&at, index);
    return WORDS_OF_LANES(BYTE_AT_INDEX);
}

MATH real words_to_real(wu32 words)
{
    return __builtin_convertvector((mask)words, real);
}

MATH real truncated(real value)
{
    return __builtin_convertvector(__builtin_convertvector(value, mask), real);
}

#endif
