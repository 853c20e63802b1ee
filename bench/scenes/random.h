/* SplitMix64 (Steele, Lea and Flood, 2014). The state is any 64-bit seed. */
#ifndef B3SOLVER_BENCH_RANDOM_H
#define B3SOLVER_BENCH_RANDOM_H

#include <stdint.h>

static inline uint64_t scramble_bits(uint64_t bits)
{
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9u;
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EBu;
    return bits ^ (bits >> 31);
}

static inline uint32_t draw_bits(uint64_t *state)
{
    *state += 0x9E3779B97F4A7C15u;
    return (uint32_t)(scramble_bits(*state) >> 32);
}

static inline uint32_t draw_below(uint64_t *state, uint32_t limit)
{
    return (uint32_t)(((uint64_t)draw_bits(state) * limit) >> 32);
}

static inline double draw_between(uint64_t *state, double low, double high)
{
    return low + (high - low) * (draw_bits(state) / 4294967296.0);
}

#endif
