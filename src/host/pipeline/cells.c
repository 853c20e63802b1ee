#include "pipeline/check.h"
#include "stages/keys.h"

static void on_device(solve_run *run)
{
    const solve_setup *setup = &run->plan.setup;
    LAUNCH_EACH(run, KERNEL_PLACE_BODIES, setup->body_count, WIDE_GROUP, CALLER_ARGS(run));
    LAUNCH_EACH(run, KERNEL_INDEX_UNITS, setup->unit_count, WIDE_GROUP, CALLER_ARGS(run));
}

MATH void index_cells(const solve_view *view)
{
    place_bodies_serially(view, 0);
    FOR_EACH (unit, view->setup->unit_count)
        index_unit(view, unit);
}

HOST_VERSION(on_host, index_cells(view))

/* The keys are compared after the global batches, when all of them are final. */
static void check(solve_run *run)
{
    const solve_setup *setup = &run->plan.setup;
    b3solver_expect_bodies(run, true);
    b3solver_expect_section(run, "the bodies of unit", WORK_POOL, setup->pool.links,
                            setup->unit_count, sizeof(unit_links));
}

const stage b3solver_cells_stage = {"cells", on_device, on_host, check};
