#include "stages/store.h"

__kernel void measure_residual(WORK_ARGUMENTS)
{
    const solve_view view = WORK_VIEW(0, 0, 0);
    residual_stage(&view);
}

__kernel void store_results(WORK_ARGUMENTS, CALLER_ARGUMENTS, __global const u32 *starts)
{
    const solve_view view = CALLER_VIEW(0, 0, starts);
    store_stage(&view);
}
