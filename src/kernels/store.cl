#include "stages/store.h"

__kernel void measure_residual(WORK_ARGUMENTS)
{
    const solve_view view = WORK_VIEW;
    residual_stage(&view);
}

__kernel void store_results(WORK_ARGUMENTS, CALLER_ARGUMENTS)
{
    const solve_view view = CALLER_VIEW;
    store_stage(&view);
}
