#include "stages/convert.h"

__kernel void convert_units(WORK_ARGUMENTS, CALLER_ARGUMENTS)
{
    const solve_view view = CALLER_VIEW;
    convert_stage(&view);
}
