#include "stages/link.h"

#include "pipeline/check.h"

static void on_device(solve_run *run)
{
    runtime *rt = run->rt;
    uint32_t groups = b3solver_groups_for(rt, run->plan.setup.unit_count, WIDE_GROUP);
    bool counts_apart = rt->cpu_tuning && groups > 1;
    LAUNCH(rt, KERNEL_LINK_UNITS, groups, WIDE_GROUP, WORK_ARGS(run), CALLER_ARGS(run),
           ARG_U32(!counts_apart));
    if (counts_apart)
        LAUNCH(rt, KERNEL_COUNT_UNITS, 1, 1, WORK_ARGS(run), CALLER_ARGS(run));
}

static void on_host(solve_run *run)
{
    FOR_EACH (unit, run->plan.setup.unit_count)
        count_unit(&run->host, unit, link_unit(&run->host, unit), true);
}

static void check(solve_run *run)
{
    const solve_setup *setup = &run->plan.setup;
    b3solver_expect_section(run, "the bodies of unit", WORK_POOL, setup->pool.links,
                            setup->unit_count, sizeof(unit_links));
    b3solver_expect_section(run, "size bin", WORK_POOL, setup->pool.size_bins, SIZE_BINS,
                            sizeof(u32));
}

const stage b3solver_link_stage = {"link", on_device, on_host, check};
