#include "stages/cells.h"

/* A GPU's group takes its cells' numbers from the shared counters in one go: an atomic for each
 * cell would take longer than all the rest. */
__kernel void place_bodies(WORK_ARGUMENTS, CALLER_ARGUMENTS)
{
    const solve_view view = CALLER_VIEW;
#ifndef WIDE_GROUPS
    place_bodies_serially(&view);
#else
    __local u32 counts[GRID_COUNT];
    float cell_size = chosen_cell_size(&view);
    for (u32 first = get_group_id(0) * LOCAL_SIZE; first < setup.body_count;
         first += get_global_size(0)) {
        u32 body = first + LOCAL_ID, owned = 0, places[GRID_COUNT];
        FOR_EACH_IN_GROUP (grid, GRID_COUNT)
            counts[grid] = 0;
        if (body < setup.body_count) {
            begin_body(&view, body);
            owned = place_body(&view, body, cell_size, false);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        UNROLL
        for (u32 grid = 0; grid < GRID_COUNT; grid++)
            places[grid] = owned >> grid & 1 ? atomic_inc(counts + grid) : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        FOR_EACH_IN_GROUP (grid, GRID_COUNT)
            counts[grid] = atomic_add(STATUS(&view)->cell_counts + grid, counts[grid]);
        barrier(CLK_LOCAL_MEM_FENCE);
        UNROLL
        for (u32 grid = 0; grid < GRID_COUNT; grid++)
            if (owned >> grid & 1)
                cell_of_owner(&view, body, grid)->number = counts[grid] + places[grid];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
#endif
}

__kernel void index_units(WORK_ARGUMENTS, CALLER_ARGUMENTS)
{
    const solve_view view = CALLER_VIEW;
    FOR_EACH (unit, setup.unit_count)
        index_unit(&view, unit);
}
