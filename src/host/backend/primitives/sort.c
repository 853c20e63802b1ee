#include "backend/primitives/primitives.h"

#include "backend/launcher.h"
#include "backend/primitives/split.h"
#include "primitives/sort_limits.h"
#include "support/integers.h"

#include <string.h>

/* The most loads a work-item makes to sum the table itself: about what a launch would cost. */
enum { TABLE_LOADS = 64 };

static uint32_t pass_count(sort_order order)
{
    return divide_up(order.bit_count, SORT_DIGIT_BITS);
}

/* Even digits, since narrow ones scatter in longer runs. */
static uint32_t digit_bits(sort_order order)
{
    return divide_up(order.bit_count, pass_count(order));
}

/* The part of `order` that one pass does. */
static sort_order one_pass(sort_order order, uint32_t pass)
{
    uint32_t done = pass * digit_bits(order);
    return (sort_order){order.count, order.first_bit + done,
                        min_u32(digit_bits(order), order.bit_count - done),
                        order.index_values && pass == 0};
}

static void enqueue_pass(runtime *rt, sort_order pass, uint32_t from,
                         const device_buffer *const keys[2], const device_buffer *const values[2],
                         const device_buffer *table)
{
    work_split split = b3solver_split_work(rt, pass.count);
    uint32_t quads = SORT_QUADS(pass.bit_count);
    uint32_t size = b3solver_group_size(rt, KERNEL_SORT_SCATTER, MAX_GROUP_LIMIT);
    bool scan = rt->tuning->wide_groups && split.groups * divide_up(quads, size) > TABLE_LOADS;

    LAUNCH(rt, KERNEL_SORT_COUNT, split.groups, MAX_GROUP_LIMIT, ARG_BUFFER(keys[from]),
           ARG_U32(pass.count), ARG_U32(split.share), ARG_U32(pass.first_bit),
           ARG_U32(pass.bit_count), ARG_BUFFER(table));
    if (scan)
        LAUNCH(rt, KERNEL_SORT_SCAN_TABLE, quads, MAX_GROUP_LIMIT, ARG_BUFFER(table),
               ARG_U32(split.groups));
    LAUNCH(rt, KERNEL_SORT_SCATTER, split.groups, size, ARG_BUFFER(keys[from]),
           ARG_BUFFER(pass.index_values ? NULL : values[from]), ARG_BUFFER(keys[1 - from]),
           ARG_BUFFER(values[1 - from]), ARG_U32(pass.count), ARG_U32(split.share),
           ARG_U32(pass.first_bit), ARG_U32(pass.bit_count), ARG_BUFFER(table), ARG_U32(scan));
}

uint32_t b3solver_device_sort(runtime *rt, sort_order order, const device_buffer *const keys[2],
                              const device_buffer *const values[2], device_buffer *scratch)
{
    if (b3solver_split_work(rt, order.count).groups == 1) {
        LAUNCH(rt, KERNEL_SORT_ALONE, order.count > 0, MAX_GROUP_LIMIT, ARG_BUFFER(keys[0]),
               ARG_BUFFER(values[0]), ARG_BUFFER(keys[1]), ARG_BUFFER(values[1]),
               ARG_U32(order.index_values), ARG_U32(order.count), ARG_U32(order.first_bit),
               ARG_U32(order.first_bit + order.bit_count), ARG_U32(digit_bits(order)));
    } else {
        b3solver_grow_buffer(rt, scratch, b3solver_primitive_scratch_bytes(rt, order.count));
        for (uint32_t pass = 0; pass < pass_count(order); pass++)
            enqueue_pass(rt, one_pass(order, pass), pass % 2, keys, values, scratch);
    }
    return pass_count(order) % 2;
}

static void host_pass(sort_order pass, uint32_t from, uint32_t *const keys[2],
                      uint32_t *const values[2])
{
    uint32_t offsets[SORT_DIGITS], digits = 1u << pass.bit_count;
    const uint32_t *keys_in = keys[from], *values_in = pass.index_values ? NULL : values[from];
    uint32_t *keys_out = keys[1 - from], *values_out = values[1 - from];
    memset(offsets, 0, digits * sizeof offsets[0]);
    for (uint32_t i = 0; i < pass.count; i++)
        offsets[(keys_in[i] >> pass.first_bit) & (digits - 1)]++;
    b3solver_host_scan(offsets, offsets, digits);
    for (uint32_t i = 0; i < pass.count; i++) {
        uint32_t key = keys_in[i], to = offsets[(key >> pass.first_bit) & (digits - 1)]++;
        keys_out[to] = key;
        if (values_out)
            values_out[to] = values_in ? values_in[i] : i;
    }
}

uint32_t b3solver_host_sort(sort_order order, uint32_t *const keys[2], uint32_t *const values[2])
{
    for (uint32_t pass = 0; pass < pass_count(order); pass++)
        host_pass(one_pass(order, pass), pass % 2, keys, values);
    return pass_count(order) % 2;
}
