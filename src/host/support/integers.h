#ifndef B3SOLVER_SUPPORT_INTEGERS_H
#define B3SOLVER_SUPPORT_INTEGERS_H

#include <stdint.h>

static inline uint32_t min_u32(uint32_t a, uint32_t b)
{
    return a < b ? a : b;
}

static inline uint32_t max_u32(uint32_t a, uint32_t b)
{
    return a > b ? a : b;
}

static inline uint64_t min_u64(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static inline uint32_t divide_up(uint32_t a, uint32_t b)
{
    return a / b + (a % b != 0);
}

/* The largest power of two that is at most x, or 1. */
static inline uint32_t floor_power_of_two(uint32_t x)
{
    uint32_t power = 1;
    while (power <= x / 2)
        power *= 2;
    return power;
}

/* How many bits it takes to write x. */
static inline uint32_t bit_width(uint32_t x)
{
    uint32_t bits = 0;
    for (; x != 0; x >>= 1)
        bits++;
    return bits;
}

#endif
