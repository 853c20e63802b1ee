#include "stages/convert.h"

__kernel void convert_units(WORK_ARGUMENTS, CALLER_ARGUMENTS)
{
    const solve_view view = CALLER_VIEW;
    convert_stage(&view);
}

__kernel void convert_rigid(WORK_ARGUMENTS, CALLER_ARGUMENTS)
{
    const solve_setup known = rigid_setup(&setup);
    solve_view view = CALLER_VIEW_OF(known);
    view.caller.warm_starts = view.caller.impulses = 0;
    convert_stage(&view);
}
