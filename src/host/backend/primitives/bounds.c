#include "backend/primitives/primitives.h"

#include "backend/launcher.h"
#include "backend/primitives/split.h"
#include "support/integers.h"

void b3solver_device_bounds(runtime *rt, const device_buffer *keys, uint32_t count,
                            uint32_t key_count, const device_buffer *lower,
                            const device_buffer *upper, const device_buffer *counts)
{
    /* A GPU hides the latency of a search for each key; a CPU does better to walk from the last. */
    uint32_t share = rt->tuning->wide_groups ? 1 : b3solver_split_work(rt, key_count).share;
    LAUNCH_ITEMS(rt, KERNEL_FIND_BOUNDS, divide_up(key_count, share), 128, ARG_BUFFER(keys),
                 ARG_U32(count), ARG_U32(key_count), ARG_U32(share), ARG_BUFFER(lower),
                 ARG_BUFFER(upper), ARG_BUFFER(counts));
}

void b3solver_host_bounds(const uint32_t *keys, uint32_t count, uint32_t key_count, uint32_t *lower,
                          uint32_t *upper, uint32_t *counts)
{
    uint32_t end = 0;
    for (uint32_t key = 0; key < key_count; key++) {
        uint32_t begin = end;
        while (end < count && keys[end] <= key)
            end++;
        if (lower)
            lower[key] = begin;
        if (upper)
            upper[key] = end;
        if (counts)
            counts[key] = end - begin;
    }
}
