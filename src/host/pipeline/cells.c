#include "pipeline/check.h"
#include "stages/keys.h"
#include "support/integers.h"

/* A wide group's work-item takes one more body for each of these, up to MOST_SPAN. */
enum { BODIES_A_SPAN = 32768, MOST_SPAN = 3 };

static void launch_placing(solve_run *run)
{
    runtime *rt = run->rt;
    uint32_t bodies = run->plan.setup.body_count;
    uint32_t span = fewer(1 + apparent_size(rt, bodies) / BODIES_A_SPAN, MOST_SPAN);
    uint32_t size = b3solver_group_size(rt, KERNEL_PLACE_BODIES, WIDE_GROUP);
    uint32_t groups = rt->cpu_tuning ? b3solver_groups_for(rt, bodies, size)
                                     : divide_up(GRID_COUNT * divide_up(bodies, span), size);
    LAUNCH(rt, KERNEL_PLACE_BODIES, groups, size, WORK_ARGS(run), CALLER_ARGS(run), ARG_U32(span));
}

static void on_device(solve_run *run)
{
    const solve_setup *setup = &run->plan.setup;
    launch_placing(run);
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
