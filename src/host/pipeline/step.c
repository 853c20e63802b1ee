/* Launches the stages that read the caller's records, take the step and write the results. */
#include "pipeline/stage.h"
#include "support/integers.h"
#include "sweep/team.h"

enum {
    FEW_ITEMS = 65536, /* for a kernel that mostly has nothing to do, or that ends with an atomic */
    BLIND_PHASES = 8,  /* a pass, when nothing is known of them */
};

/* Whether the kernels for assume_plain, or for assume_cold_bullet3, can serve. */
static bool is_plain(const target *on)
{
    return !is_host(on) && !(on->setup->flags & (SETUP_SURFACES | SETUP_JOINTS));
}

static bool is_cold_bullet3(const target *on)
{
    return is_plain(on) && on->setup->format == FORMAT_BULLET3 && !on->setup->step.warm;
}

void b3solver_load(const solve_run *run, target *on)
{
    const problem_size *count = &run->plan.setup.count;
    b3solver_launch_each(on, KERNEL_LOAD_BODIES, max_u32(count->bodies + 1, count->rows), 0);
}

void b3solver_begin(const solve_run *run, target *on)
{
    const solve_setup *setup = &run->plan.setup;
    if (setup->step.ballast && on->arrays[ARRAY_WARM_STARTS])
        b3solver_launch_each(on, KERNEL_GATHER_LOADS, setup->count.contacts, 0);
    if (setup->step.integrator == INTEGRATE_SUBSTEPS)
        b3solver_launch_each(on, KERNEL_BEGIN_BODIES, setup->count.bodies, 0);
}

void b3solver_share(const solve_run *run, target *on)
{
    uint32_t units = run->plan.setup.count.units;
    bool likely = !run->earlier || run->earlier->crowd_count > 0;
    if (units > MAX_DEGREE)
        b3solver_launch_each(on, KERNEL_SHARE_CROWDS, likely ? units : min_u32(units, FEW_ITEMS),
                             0);
}

void b3solver_convert(const solve_run *run, target *on)
{
    uint32_t size = on->tuning->convert_group;
    launch_shape shape = {b3solver_groups_for(on, run->plan.setup.count.units, size), size, 0};
    on->kind->launch(on, is_cold_bullet3(on) ? KERNEL_CONVERT_COLD_BULLET3 : KERNEL_CONVERT_UNITS,
                     shape, 0);
}

static void launch_team(const target *on, uint32_t groups, uint32_t size, uint32_t value)
{
    kernel_id kernel = is_cold_bullet3(on) ? KERNEL_SOLVE_COLD_BULLET3
                       : is_plain(on)      ? KERNEL_SOLVE_PLAIN_STEP
                                           : KERNEL_SOLVE_STEP;
    size = b3solver_size_for(on, kernel, size);
    uint32_t bytes = sizeof(team_member) + size / 2 * sizeof(velocity_sum);
    on->kind->launch(on, kernel, (launch_shape){groups, size, bytes}, value);
}

void b3solver_solve(const solve_run *run, target *on)
{
    const tuning *t = on->tuning;
    const solve_setup *setup = &run->plan.setup;
    if (setup->flags & SETUP_APART)
        launch_team(on, world_bucket_count(setup),
                    max_u32(run->plan.usual_bucket / t->swept_an_item, t->least_group),
                    TEAM_BUCKETS);
    /* Groups that only wait slow the others down, so a GPU gets its most only if they have work. */
    uint32_t phases = 0, groups = t->team_groups_a_core * on->cores;
    uint32_t tasks = max_u32(setup->first_grid_buckets, setup->count.bodies / setup->task_bodies);
    if (t->wide_groups && tasks < 2 * groups)
        groups = min_u32(groups / 2, tasks);
    if (!run->plan.one_group && !is_host(on)) {
        if (on->rt->groups_can_wait) {
            launch_team(on, groups, t->sweep_group, TEAM_TICKETS);
            return;
        }
        phases = run->earlier ? run->earlier->phases : BLIND_PHASES * step_op_count(&setup->step);
    }
    for (uint32_t i = 0; i < phases && runtime_ok(on->rt); i++)
        launch_team(on, groups, t->sweep_group, TEAM_ONE_PHASE | i % 2 * TEAM_SECOND_RECORD);
    launch_team(on, 1, t->usual_group, TEAM_THE_REST | phases % 2 * TEAM_SECOND_RECORD);
}

void b3solver_store(const solve_run *run, target *on)
{
    static const caller_array impulses[] = {ARRAY_IMPULSES, ARRAY_ROW_IMPULSES};
    const problem_size *count = &run->plan.setup.count;
    if (run->job->params.flags & B3SOLVER_FLAG_RESIDUAL)
        b3solver_launch_each(on, KERNEL_MEASURE_RESIDUAL, min_u32(count->units, FEW_ITEMS), 0);
    b3solver_launch_each(on, KERNEL_STORE_RESULTS,
                         max_u32(max_u32(count->bodies, count->rows), count->units), 0);
    /* A step of no time has no sweep to write its impulses. */
    for (int i = 0; i < 2 && run->plan.setup.step.integrator == INTEGRATE_NOTHING; i++)
        if (on->arrays[impulses[i]])
            on->kind->fill(on, on->arrays[impulses[i]], 0, job_array_bytes(run->job, impulses[i]));
}
