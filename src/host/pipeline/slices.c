/* Only the device knows how long a step is. A call that blocks anyway asks it after each slice. One
 * that may not wait enqueues a generous number, and the device cuts short any impact that would
 * outlast them. */
#include "pipeline/slices.h"

#include "support/integers.h"
#include "sweep/team.h"
#include "trees/records.h"

enum { LEAST_SLICES = 4, GROWTH = 4 /* from an earlier step's passes */ };

void b3solver_launch_team(const target *on, kernel_id kernel, uint32_t groups, uint32_t size,
                          uint32_t value)
{
    size = b3solver_size_for(on, kernel, size);
    uint32_t bytes = sizeof(team_member) + size / 2 * sizeof(velocity_sum);
    on->kind->launch(on, kernel, (launch_shape){groups, size, bytes}, value);
}

/* With every impact as long as it can be. */
static uint64_t longest_step(const step_constants *k)
{
    uint64_t impacts = 0, moments = k->integrator == INTEGRATE_SUBSTEPS ? k->most_substeps + 1 : 1;
    for (uint32_t round = 0; round < k->impact_rounds; round++)
        impacts += 2 * sweeps_of_round(k, round) + 1;
    return quiet_passes(k, k->most_substeps) + moments * impacts;
}

/* 0 if the step needs no slices. */
static uint32_t passes_a_slice(const target *on, bool one_group)
{
    if (is_host(on) || on->rt->most_passes == 0)
        return 0;
    const problem_size *size = &on->setup->capacity;
    uint64_t visits = size->units + size->rows + size->bodies / 4 + 1 +
                      (uint64_t)TYPED_JOINT_VISITS * size->typed_joints;
    uint64_t allowed = (uint64_t)WATCHED_VISITS * (one_group ? 1 : divide_up(on->cores, 4));
    /* A pass may climb a tree and come down again, a link at a time. */
    uint32_t depth = min_u32(size->typed_joints, MOST_TREE_LINKS);
    uint32_t most = on->rt->most_passes / (1 + depth / WATCHED_TREE_DEPTH);
    uint32_t each = max_u32((uint32_t)min_u64(allowed / visits, most), 1);
    return longest_step(&on->setup->step) > each ? each : 0;
}

bool b3solver_fits_one_launch(const target *on)
{
    return passes_a_slice(on, true) == 0;
}

/* Room for the most substeps and one impact, and for far more than an earlier step had. */
static uint32_t slices_to_enqueue(const solve_run *run, uint32_t each)
{
    const step_constants *k = &run->plan.setup.step;
    uint32_t passes = max_u32(quiet_passes(k, k->most_substeps) + k->impact_sweeps,
                              run->earlier ? GROWTH * run->earlier->passes : 0);
    uint64_t wanted = max_u32(passes, LEAST_SLICES * each);
    return divide_up((uint32_t)min_u64(wanted, longest_step(k)), each);
}

/* Waits for the latest launch, and returns whether it has left any of the step undone. */
static bool has_paused(const target *on)
{
    cl_mem scratch = on->work[WORK_SCRATCH]->device.mem;
    uint32_t paused = 0;
    b3solver_read_mem(on->rt, &paused, scratch, offsetof(solve_status, paused), sizeof paused);
    b3solver_finish(on->rt);
    if (paused)
        b3solver_fill_mem(on->rt, scratch, offsetof(solve_status, paused), 0, sizeof paused);
    return paused;
}

void b3solver_launch_slices(const solve_run *run, const target *on, kernel_id kernel,
                            uint32_t groups, uint32_t size, uint32_t value)
{
    uint32_t mode = value & TEAM_MODE, each = passes_a_slice(on, mode == TEAM_THE_REST);
    if (each == 0) {
        b3solver_launch_team(on, kernel, groups, size, value);
        return;
    }
    bool asks =
        run->job->blocks || run->job->replayed || (run->job->params.flags & B3SOLVER_FLAG_CHECK);
    uint32_t count = asks ? UINT32_MAX : slices_to_enqueue(run, each);
    solve_setup setup = *on->setup;
    bool may_overrun = !asks && (uint64_t)count * each < longest_step(&setup.step);
    setup.most_passes = may_overrun ? count * each : 0;
    target sliced = *on;
    sliced.setup = &setup;
    value |= TEAM_SLICED;
    for (uint32_t left = count; runtime_ok(on->rt); value ^= TEAM_SECOND_RECORD) {
        uint32_t passes = --left > 0 ? each : 0;
        b3solver_launch_team(&sliced, kernel, groups, size, value | passes << TEAM_PASSES_SHIFT);
        if (left == 0 || (asks && !has_paused(on)))
            break;
    }
}
