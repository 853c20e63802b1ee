#include "stages/convert.h"

__kernel void convert_units(WORK_ARGUMENTS, CALLER_ARGUMENTS, __global u32 *order)
{
    const solve_view view = CALLER_VIEW(0, order, 0);
    convert_stage(&view);
}
