#include "stages/load.h"

#include "pipeline/check.h"
#include "support/integers.h"

static void on_device(solve_run *run)
{
    const solve_setup *setup = &run->plan.setup;
    LAUNCH_EACH(run, KERNEL_LOAD_BODIES, max_u32(setup->body_count + 1, setup->row_count),
                WIDE_GROUP, CALLER_ARGS(run));
}

HOST_VERSION(on_host, load_stage(view))

static void check(solve_run *run)
{
    b3solver_expect_bodies(run, false);
}

const stage b3solver_load_stage = {"load", on_device, on_host, check};
