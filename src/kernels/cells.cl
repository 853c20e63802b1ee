#include "stages/cells.h"
#include "stages/load.h"

__kernel void place_bodies(WORK_ARGUMENTS, CALLER_ARGUMENTS)
{
    const solve_view view = CALLER_VIEW(0, 0, 0);
    float cell_size = chosen_cell_size(&view);
    FOR_EACH (body, setup.body_count) {
        begin_body(&view, body);
        place_body(&view, body, cell_size);
    }
}

__kernel void index_units(WORK_ARGUMENTS, CALLER_ARGUMENTS, __global u32 *keys)
{
    const solve_view view = CALLER_VIEW(keys, 0, 0);
    FOR_EACH (unit, setup.unit_count)
        index_unit(&view, unit);
}
