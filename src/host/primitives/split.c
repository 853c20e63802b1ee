#include "primitives/split.h"

#include "primitives/primitives.h"
#include "primitives/sort_limits.h"
#include "support/integers.h"

enum {
    GPU_TILE = 2048,      /* what a full group takes in one step */
    GPU_GROUPS = 512,     /* fills the largest GPUs once, and bounds the sort's table */
    CPU_TILE = 16384,     /* about as much work as waking a thread */
    CPU_GROUPS_A_CORE = 4 /* so that a core that is busy elsewhere holds up little */
};

/* Never falls as `count` rises, so memory reserved for one count serves all smaller ones. */
static uint32_t most_groups(const runtime *rt, uint32_t count)
{
    uint32_t tiles = divide_up(count, rt->cpu_tuning ? CPU_TILE : GPU_TILE);
    uint32_t limit = GPU_GROUPS;
    if (rt->cpu_tuning)
        limit = min_u32(limit, CPU_GROUPS_A_CORE * max_u32(rt->device.compute_units, 1));
    /* Sharing out two tiles would save less than the extra launches cost. */
    return tiles <= 2 ? 1 : min_u32(tiles, limit);
}

work_split b3solver_split_work(const runtime *rt, uint32_t count)
{
    uint32_t tiles = max_u32(divide_up(count, GPU_TILE), 1);
    uint32_t tiles_a_group = divide_up(tiles, most_groups(rt, count));
    return (work_split){divide_up(tiles, tiles_a_group), tiles_a_group * GPU_TILE};
}

uint64_t b3solver_primitive_scratch_bytes(const runtime *rt, uint32_t count)
{
    uint32_t groups = most_groups(rt, count);
    return rt->queue && groups > 1 ? (groups + UINT64_C(1)) * SORT_DIGITS * sizeof(uint32_t) : 0;
}
