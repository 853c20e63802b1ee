#include "stages/load.h"

__kernel void load_bodies(WORK_ARGUMENTS, CALLER_ARGUMENTS)
{
    const solve_view view = CALLER_VIEW;
    load_stage(&view);
}
