#include "backend/primitives/split.h"

#include "backend/primitives/primitives.h"
#include "primitives/sort_limits.h"
#include "support/integers.h"

enum {
    TILE = 2048,      /* what a full group takes in one step */
    MOST_GROUPS = 512 /* fills the largest GPUs once, and bounds the sort's table */
};

/* Never falls as `count` rises, so memory reserved for one count serves all smaller ones. */
static uint32_t most_groups(const runtime *rt, uint32_t count)
{
    uint32_t tiles = divide_up(count, rt->tuning->primitive_tile);
    uint32_t limit = min_u32(MOST_GROUPS, rt->tuning->primitive_groups_a_core *
                                              max_u32(rt->device.compute_units, 1));
    /* Sharing out two tiles would save less than the extra launches cost. */
    return tiles <= 2 ? 1 : min_u32(tiles, limit);
}

work_split b3solver_split_work(const runtime *rt, uint32_t count)
{
    uint32_t tiles = max_u32(divide_up(count, TILE), 1);
    uint32_t tiles_a_group = divide_up(tiles, most_groups(rt, count));
    return (work_split){divide_up(tiles, tiles_a_group), tiles_a_group * TILE};
}

uint64_t b3solver_primitive_scratch_bytes(const runtime *rt, uint32_t count)
{
    uint32_t groups = most_groups(rt, count);
    return rt->queue && groups > 1 ? (groups + UINT64_C(1)) * SORT_DIGITS * sizeof(uint32_t) : 0;
}
