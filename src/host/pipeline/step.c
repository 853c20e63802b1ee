/* Launches the stages that read the caller's records, take the step and write the results. */
#include "exchange/share.h"
#include "pipeline/stage.h"
#include "support/integers.h"
#include "sweep/team.h"

/* When nothing is known of a step, this many are enqueued for each substep and iteration. */
enum { BLIND_PHASES = 32 };

/* Whether the kernels for assume_plain, or for assume_cold_bullet3, can serve. */
static bool is_plain(const target *on)
{
    return !is_host(on) && !(on->setup->flags & SETUP_NOT_PLAIN);
}

static bool is_wide_and_plain(const target *on)
{
    return is_plain(on) && on->rt->group_limit > 1;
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
    if (setup->step.integrator == INTEGRATE_SUBSTEPS)
        b3solver_launch_each(on, KERNEL_BEGIN_BODIES, setup->count.bodies, 0);
}

void b3solver_share(const solve_run *run, target *on)
{
    uint32_t units = run->plan.setup.count.units;
    if (units <= MAX_DEGREE)
        return;
    if (run->plan.one_group || (run->earlier && run->earlier->crowd_count == 0)) {
        b3solver_launch_each(on, KERNEL_SHARE_CROWDS, 1, SHARE_WEIGH | SHARE_SAMPLE);
    } else {
        b3solver_launch_each(on, KERNEL_SHARE_CROWDS, units, SHARE_WEIGH);
        b3solver_launch_each(on, KERNEL_SHARE_CROWDS, units, SHARE_SAMPLE);
    }
}

void b3solver_convert(const solve_run *run, target *on)
{
    uint32_t size = on->tuning->convert_group;
    launch_shape shape = {b3solver_groups_for(on, run->plan.setup.count.units, size), size, 0};
    on->kind->launch(on,
                     is_cold_bullet3(on)     ? KERNEL_CONVERT_COLD_BULLET3
                     : is_wide_and_plain(on) ? KERNEL_CONVERT_PLAIN_UNITS
                                             : KERNEL_CONVERT_UNITS,
                     shape, 0);
}

static kernel_id team_kernel(const target *on)
{
    if (!is_wide_and_plain(on))
        return KERNEL_SOLVE_STEP;
    return is_cold_bullet3(on) ? KERNEL_SOLVE_COLD_BULLET3 : KERNEL_SOLVE_PLAIN_STEP;
}

static void launch_team(const target *on, kernel_id kernel, uint32_t groups, uint32_t size,
                        uint32_t value)
{
    size = b3solver_size_for(on, kernel, size);
    uint32_t bytes = sizeof(team_member) + size / 2 * sizeof(velocity_sum);
    on->kind->launch(on, kernel, (launch_shape){groups, size, bytes}, value);
}

/* A group should have about a work-item for each unit of a batch. */
static void solve_small_islands(const solve_run *run, const target *on)
{
    const tuning *t = on->tuning;
    const solve_setup *setup = &run->plan.setup;
    uint32_t groups = b3solver_island_groups(run, on), bucket = setup->count.units;
    if (run->earlier && !run->plan.one_group)
        bucket = run->earlier->largest_bucket;
    uint32_t size = max_u32(min_u32(bucket / t->swept_an_item, t->usual_group), t->least_group);
    bool many = run->earlier && run->earlier->island_places >
                                    t->team_groups_a_core * on->cores * setup->bucket_places;
    launch_team(on, team_kernel(on), groups, many ? t->least_group : size, TEAM_BUCKETS);
}

static void launch_large_team(const solve_run *run, const target *on, kernel_id kernel)
{
    const tuning *t = on->tuning;
    const solve_setup *setup = &run->plan.setup;
    /* Groups that only wait slow the others down, so a GPU gets its most only if they have work. */
    uint32_t groups = min_u32(t->team_groups_a_core * on->cores, MOST_TEAM_GROUPS);
    uint32_t tasks =
        max_u32(setup->first_grid_buckets, setup->count.bodies / setup->task_bodies / 4);
    if (t->wide_groups && tasks < 2 * groups)
        groups = min_u32(groups / 2, tasks);
    if (on->rt->groups_can_wait) {
        launch_team(on, kernel, groups, t->sweep_group, TEAM_TICKETS);
        return;
    }
    uint32_t phases = run->earlier
                          ? run->earlier->phases + run->earlier->phases / 4
                          : BLIND_PHASES * setup->step.least_substeps * setup->step.iterations;
    for (uint32_t i = 0; i < phases && runtime_ok(on->rt); i++)
        launch_team(on, kernel, groups, t->sweep_group,
                    TEAM_ONE_PHASE | i % 2 * TEAM_SECOND_RECORD);
    launch_team(on, kernel, 1, t->usual_group, TEAM_THE_REST | phases % 2 * TEAM_SECOND_RECORD);
}

static void solve_the_rest(const solve_run *run, const target *on)
{
    uint32_t size = on->tuning->usual_group;
    if (run->plan.one_group || is_host(on)) {
        launch_team(on, team_kernel(on), 1, size, TEAM_THE_REST);
    } else if (team_kernel(on) == KERNEL_SOLVE_COLD_BULLET3 &&
               !(run->earlier && run->earlier->has_bounces)) {
        launch_large_team(run, on, KERNEL_SOLVE_QUIET_BULLET3);
        launch_team(on, KERNEL_SOLVE_COLD_BULLET3, 1, size, TEAM_THE_REST | TEAM_IF_STRUCK);
    } else {
        launch_large_team(run, on, team_kernel(on));
    }
}

void b3solver_solve(const solve_run *run, target *on)
{
    const solve_setup *setup = &run->plan.setup;
    bool has_islands =
        setup->step.integrator == INTEGRATE_SUBSTEPS && !(setup->flags & SETUP_GLOBAL_BATCHES);
    if (has_islands)
        solve_small_islands(run, on);
    if (setup->count.units > (has_islands ? SMALL_ISLAND_LOAD / 2 : 0))
        solve_the_rest(run, on);
}

void b3solver_store(const solve_run *run, target *on)
{
    static const caller_array impulses[] = {ARRAY_IMPULSES, ARRAY_ROW_IMPULSES};
    const problem_size *count = &run->plan.setup.count;
    if (run->job->params.flags & B3SOLVER_FLAG_RESIDUAL)
        b3solver_launch_each(on, KERNEL_MEASURE_RESIDUAL, min_u32(count->units, FEW_ITEMS), 0);
    b3solver_launch_each(on,
                         is_wide_and_plain(on) ? KERNEL_STORE_PLAIN_RESULTS : KERNEL_STORE_RESULTS,
                         max_u32(max_u32(count->bodies, count->rows), count->units), 0);
    /* A step of no time has no sweep to write its impulses. */
    for (int i = 0; i < 2 && run->plan.setup.step.integrator == INTEGRATE_NOTHING; i++)
        if (on->arrays[impulses[i]])
            on->kind->fill(on, on->arrays[impulses[i]], 0, job_array_bytes(run->job, impulses[i]));
}
