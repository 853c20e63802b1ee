/* Sort, scan, bound search and fill on 32-bit words, as the pipeline uses them. Each has a device
 * version, which only enqueues and reports through the runtime, and a host version with the same
 * results. Counts are at most B3SOLVER_MAX_ITEMS. Arguments are not checked here. */
#ifndef B3SOLVER_BACKEND_PRIMITIVES_PRIMITIVES_H
#define B3SOLVER_BACKEND_PRIMITIVES_PRIMITIVES_H

#include "backend/buffer.h"

/* The scratch that a sort or scan of up to `count` words needs. They grow it themselves, so this
 * matters only for reserving. One buffer can serve any number of them. */
uint64_t b3solver_primitive_scratch_bytes(const runtime *rt, uint32_t count);

/* A stable sort by bits first_bit to first_bit + bit_count - 1, where bit_count is at least 1. The
 * input is in keys[0] and values[0]. Both sides are overwritten, and the sort returns which of the
 * two holds the result. */
typedef struct sort_order {
    uint32_t count;
    uint32_t first_bit;
    uint32_t bit_count;
    bool index_values; /* the values are 0 to count - 1, and values[0] is not read */
} sort_order;

/* Both `values` are NULL to sort keys alone. */
uint32_t b3solver_device_sort(runtime *rt, sort_order order, const device_buffer *const keys[2],
                              const device_buffer *const values[2], device_buffer *scratch);
uint32_t b3solver_host_sort(sort_order order, uint32_t *const keys[2], uint32_t *const values[2]);

/* output[i] is the sum of the input before i, modulo 2^32; they may be the same array. The sum of
 * all goes to word `total_index` of `total`, which may be NULL, or `output` past its count. */
void b3solver_device_scan(runtime *rt, const device_buffer *input, const device_buffer *output,
                          uint32_t count, const device_buffer *total, uint32_t total_index,
                          device_buffer *scratch);
uint32_t b3solver_host_scan(const uint32_t *input, uint32_t *output, uint32_t count);

/* For each k below key_count, in `count` ascending keys: lower[k] is how many are less than k,
 * upper[k] how many are at most k, and counts[k] how many equal k. Any output may be NULL. For the
 * starts of K runs and the end of the last, ask for `lower` with a key_count of K + 1. */
void b3solver_device_bounds(runtime *rt, const device_buffer *keys, uint32_t count,
                            uint32_t key_count, const device_buffer *lower,
                            const device_buffer *upper, const device_buffer *counts);
void b3solver_host_bounds(const uint32_t *keys, uint32_t count, uint32_t key_count, uint32_t *lower,
                          uint32_t *upper, uint32_t *counts);

void b3solver_device_fill(runtime *rt, const device_buffer *words, uint32_t first, uint32_t count,
                          uint32_t value);
void b3solver_host_fill(uint32_t *words, uint32_t first, uint32_t count, uint32_t value);

#endif
