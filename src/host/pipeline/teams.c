/* Launches the solve stage: the teams of work-groups that sweep/team.h takes through a step. */
#include "pipeline/slices.h"
#include "support/integers.h"
#include "sweep/held_islands.h"

/* When nothing is known of a step, this many are enqueued for each substep and iteration. */
enum { BLIND_PHASES = 32 };

static bool has_joints(const target *on)
{
    return on->setup->flags & SETUP_JOINTS;
}

/* The buckets that do not fit, or have an impact, wait for the rest, so among a few they decide. */
static bool is_worth_holding(const solve_run *run, const target *on)
{
    const solve_status *earlier = run->earlier;
    if (!run->plan.holds_islands || is_host(on))
        return false;
    return !earlier || earlier->island_places >= on->tuning->held_places ||
           (earlier->island_places > 0 && !earlier->struck_buckets &&
            earlier->largest_bucket <= on->tuning->held[has_joints(on)].group);
}

static void hold_islands(const target *on, uint32_t groups)
{
    kernel_id kernel = has_joints(on) ? KERNEL_SOLVE_HELD_JOINTS : KERNEL_SOLVE_HELD_ISLANDS;
    uint32_t items =
        b3solver_size_for(on, kernel, shifted_size(on->rt, on->tuning->held[has_joints(on)].group));
    on->kind->launch(on, kernel, (launch_shape){groups, items, held_bytes(items, has_joints(on))},
                     0);
}

/* Only if the device still has room for all the groups at once. */
static bool is_worth_parting(const target *on, uint32_t groups, uint32_t size)
{
    return has_joints(on) && on->setup->capacity.contacts > 0 &&
           (uint64_t)groups * 2 * size <= (uint64_t)on->cores * on->tuning->parted_items_a_core &&
           b3solver_size_for(on, b3solver_team_kernel(on), 2 * size) == 2 * size;
}

/* A group should have about a work-item for each unit of a batch. */
static void solve_small_islands(const solve_run *run, const target *on)
{
    const tuning *t = on->tuning;
    const solve_setup *setup = &run->plan.setup;
    uint32_t groups = b3solver_island_groups(run, on), bucket = setup->capacity.units;
    if (run->earlier && !run->plan.one_group)
        bucket = run->earlier->largest_bucket;
    uint32_t size = max_u32(min_u32(bucket / t->swept_an_item, t->usual_group), t->least_group);
    bool holds = is_worth_holding(run, on);
    if (holds)
        hold_islands(on, groups);
    size = b3solver_size_for(on, b3solver_team_kernel(on), size);
    bool parts = is_worth_parting(on, groups, size);
    b3solver_launch_slices(run, on, b3solver_team_kernel(on), groups, parts ? 2 * size : size,
                           TEAM_BUCKETS | (holds ? TEAM_SLICED : 0) |
                               (parts ? TEAM_PARTS_KINDS : 0));
}

/* Groups that only wait slow the others down, so a GPU gets its most only if they have work. */
static uint32_t large_team_groups(const target *on)
{
    const tuning *t = on->tuning;
    const solve_setup *setup = on->setup;
    uint32_t most = min_u32(t->team_groups_a_core * on->cores, MOST_TEAM_GROUPS);
    if (!t->wide_groups)
        return most;
    if (setup->flags & SETUP_RELAY)
        return min_u32(most, divide_up(setup->capacity.units, t->sweep_group) + 2 * GRID_COUNT);
    uint32_t tasks =
        max_u32(setup->first_grid_buckets, setup->capacity.bodies / setup->task_bodies / 4);
    return tasks < 2 * most ? min_u32(most / 2, tasks) : most;
}

static void launch_large_team(const solve_run *run, const target *on, kernel_id kernel)
{
    const tuning *t = on->tuning;
    const solve_setup *setup = &run->plan.setup;
    uint32_t groups = large_team_groups(on);
    if (is_host(on)) {
        b3solver_launch_team(on, kernel, on->cores, 1, TEAM_TICKETS);
        return;
    }
    if (on->rt->groups_can_wait) {
        b3solver_launch_slices(run, on, kernel, groups, t->sweep_group, TEAM_TICKETS);
        return;
    }
    uint32_t phases = run->earlier
                          ? run->earlier->phases + run->earlier->phases / 4
                          : BLIND_PHASES * setup->step.least_substeps * setup->step.iterations;
    for (uint32_t i = 0; i < phases && runtime_ok(on->rt); i++)
        b3solver_launch_team(on, kernel, groups, t->sweep_group,
                             TEAM_ONE_PHASE | i % 2 * TEAM_SECOND_RECORD);
    b3solver_launch_slices(run, on, kernel, 1, t->usual_group,
                           TEAM_THE_REST | phases % 2 * TEAM_SECOND_RECORD);
}

static void solve_the_rest(const solve_run *run, const target *on)
{
    uint32_t size = on->tuning->usual_group;
    if (run->plan.one_group || (is_host(on) && on->cores == 1)) {
        b3solver_launch_slices(run, on, b3solver_team_kernel(on), 1, size, TEAM_THE_REST);
    } else if (b3solver_team_kernel(on) == KERNEL_SOLVE_COLD_BULLET3 &&
               !(run->earlier && run->earlier->has_bounces) && b3solver_fits_one_launch(on)) {
        launch_large_team(run, on, KERNEL_SOLVE_QUIET_BULLET3);
        b3solver_launch_team(on, KERNEL_SOLVE_COLD_BULLET3, 1, size,
                             TEAM_THE_REST | TEAM_IF_STRUCK);
    } else {
        launch_large_team(run, on, b3solver_team_kernel(on));
    }
}

/* The two do not depend on each other. The one that is likely to have work goes first, so that the
 * device need not wait while the host enqueues the other. */
void b3solver_solve(const solve_run *run, target *on)
{
    const solve_setup *setup = &run->plan.setup;
    bool has_islands =
        setup->step.integrator == INTEGRATE_SUBSTEPS && !(setup->flags & SETUP_GLOBAL_BATCHES);
    bool has_rest = setup->capacity.units > (has_islands ? SMALL_ISLAND_LOAD / 2 : 0);
    bool rest_first = run->earlier && run->earlier->large_islands > 0;
    if (has_rest && rest_first)
        solve_the_rest(run, on);
    if (has_islands)
        solve_small_islands(run, on);
    if (has_rest && !rest_first)
        solve_the_rest(run, on);
}
