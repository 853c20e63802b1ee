#include "stages/keys.h"

/* In a wide group each work-item puts `span` bodies in one grid. The group takes its cells' numbers
 * from the shared counters in one go: an atomic for each cell would take longer than all the rest.
 */
__kernel void place_bodies(WORK_ARGUMENTS, CALLER_ARGUMENTS, u32 span)
{
    const solve_view view = CALLER_VIEW;
#ifndef WIDE_GROUPS
    place_bodies_serially(&view, get_global_id(0));
#else
    __local u32 counts[GRID_COUNT];
    float cell_size = chosen_cell_size(&view);
    FOR_EACH_IN_GROUP (grid, GRID_COUNT)
        counts[grid] = 0;
    FOR_EACH (body, setup.body_count)
        prepare_body(&view, body, cell_size);
    u32 grid = get_global_id(0) % GRID_COUNT;
    u32 first = fewer(get_global_id(0) / GRID_COUNT * span, setup.body_count);
    body_range own = {first, fewer(span, setup.body_count - first)};
    u32 owned = fill_cells(&view, own, grid, cell_size);
    barrier(CLK_LOCAL_MEM_FENCE);
    u32 place = owned > 0 ? atomic_add(counts + grid, owned) : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    FOR_EACH_IN_GROUP (each, GRID_COUNT)
        counts[each] = atomic_add(STATUS(&view)->cell_counts + each, counts[each]);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (u32 body = first; owned > 0 && body < first + own.count; body++)
        if (*owner_of_body(&view, body, grid) == body)
            cell_of_owner(&view, body, grid)->number += counts[grid] + place;
#endif
}

__kernel void index_units(WORK_ARGUMENTS, CALLER_ARGUMENTS)
{
    const solve_view view = CALLER_VIEW;
    FOR_EACH (unit, setup.unit_count)
        index_unit(&view, unit);
}
