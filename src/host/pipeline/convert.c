#include "stages/convert.h"

#include "pipeline/check.h"

enum { CONVERT_GROUP = 64 };

static void on_device(solve_run *run)
{
    LAUNCH_EACH(run, is_rigid(run) ? KERNEL_CONVERT_RIGID : KERNEL_CONVERT_UNITS,
                run->plan.setup.unit_count, CONVERT_GROUP, CALLER_ARGS(run));
}

HOST_VERSION(on_host, convert_stage(view))

const stage b3solver_convert_stage = {"convert", on_device, on_host, b3solver_expect_constraints};
