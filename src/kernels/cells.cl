#include "stages/keys.h"

#ifdef WIDE_GROUPS
/* Returns a bit for each grid in which the body owns its cell, which then needs a number. The four
 * first probes are in flight together. */
MATH u32 place_body(const solve_view *view, u32 body, float cell_size)
{
    u32 load = cell_load_of(view, body), owners[GRID_COUNT], owned = 0;
    if (load == 0)
        return 0;
    grid_place place = place_of_body(view, body, cell_size);
    UNROLL
    for (u32 grid = 0; grid < GRID_COUNT; grid++)
        owners[grid] = probe(view, grid, first_probe(view, cell_in_grid(place, grid)), body);
    UNROLL
    for (u32 grid = 0; grid < GRID_COUNT; grid++) {
        owners[grid] =
            find_owner(view, body, cell_in_grid(place, grid), grid, cell_size, owners[grid]);
        shared_add(&cell_of_owner(view, owners[grid], grid)->load, load);
        owned |= (u32)(owners[grid] == body) << grid;
    }
    *(__global uint4 *)owner_of_body(view, body, 0) =
        (uint4)(owners[0], owners[1], owners[2], owners[3]);
    return owned;
}
#endif

/* A GPU's group takes its cells' numbers from the shared counters in one go: an atomic for each
 * cell would take longer than all the rest. */
__kernel void place_bodies(WORK_ARGUMENTS, CALLER_ARGUMENTS)
{
    const solve_view view = CALLER_VIEW;
#ifndef WIDE_GROUPS
    place_bodies_serially(&view, get_global_id(0));
#else
    __local u32 counts[GRID_COUNT];
    float cell_size = chosen_cell_size(&view);
    for (u32 first = get_group_id(0) * LOCAL_SIZE; first < setup.body_count;
         first += get_global_size(0)) {
        u32 body = first + LOCAL_ID, owned = 0, places[GRID_COUNT];
        FOR_EACH_IN_GROUP (grid, GRID_COUNT)
            counts[grid] = 0;
        if (body < setup.body_count) {
            prepare_body(&view, body, cell_size);
            owned = place_body(&view, body, cell_size);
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
