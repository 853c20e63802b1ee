#include "stages/link.h"

__kernel void link_units(WORK_ARGUMENTS, CALLER_ARGUMENTS, u32 counts)
{
    const solve_view view = CALLER_VIEW;
    FOR_EACH (unit, setup.unit_count) {
        unit_links links = link_unit(&view, unit);
        if (counts)
            count_unit(&view, unit, links, LAUNCH_SIZE == 1);
    }
}

/* For a single work-item. */
__kernel void count_units(WORK_ARGUMENTS, CALLER_ARGUMENTS)
{
    const solve_view view = CALLER_VIEW;
    FOR_EACH (unit, setup.unit_count)
        count_unit(&view, unit, POOL(&view, unit_links, links)[unit], true);
}
