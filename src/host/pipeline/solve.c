#include "stages/solve.h"

#include "pipeline/check.h"
#include "support/integers.h"

enum {
    SWEEP_GROUP = 64,
    ALONE_GROUP = 256,
    LEAST_WORLD_GROUP = 32,
    WORLD_UNITS_AN_ITEM = 3,
    SMALL_BATCH = 512,  /* a global batch up to this size is not worth a launch of its own */
    BLIND_BATCHES = 16, /* global batches that are launched when nothing is known of them */
    CROWD_GROUPS_A_CORE = 2,
    PART_GROUP = 128,
};

static kernel_id sweep_kernel(const solve_run *run, step_pass pass)
{
    if (!is_plain(run))
        return KERNEL_SWEEP_FULL;
    if (pass.kind == OP_WARM)
        return KERNEL_SWEEP_WARM;
    return run->job->bullet3 ? KERNEL_SWEEP_RIGID : KERNEL_SWEEP_PLAIN;
}

/* Launches `runs` runs of `parts` groups; each run takes `key_count` keys. */
static void launch_sweep(solve_run *run, step_pass pass, uint32_t first_key, uint32_t runs,
                         uint32_t key_count, uint32_t parts, uint32_t size)
{
    LAUNCH(run->rt, sweep_kernel(run, pass), runs * parts, size, WORK_ARGS(run), ARG_VALUE(pass),
           ARG_U32(first_key), ARG_U32(key_count), ARG_U32(parts));
}

/* Going by an earlier solve. A wrong guess costs time and changes no result. */
static uint32_t expected_batch_size(const solve_run *run, uint32_t batch)
{
    const solve_setup *setup = &run->plan.setup;
    const solve_status *earlier = run->earlier;
    if (!earlier || (earlier->global_count == 0 && (setup->flags & SETUP_GLOBAL_BATCHES)))
        return batch < BLIND_BATCHES ? setup->unit_count / BLIND_BATCHES : 0;
    return fewer(earlier->global_ends[batch] - (batch > 0 ? earlier->global_ends[batch - 1] : 0),
                 setup->unit_count);
}

static bool is_large_batch(const solve_run *run, uint32_t batch)
{
    return apparent_size(run->rt, expected_batch_size(run, batch)) > SMALL_BATCH;
}

/* Large batches get a launch each, and one group takes all that follow them. */
static void sweep_global_batches(solve_run *run, step_pass pass)
{
    uint32_t batch = 0;
    for (; batch + 1 < MAX_BATCHES && is_large_batch(run, batch); batch++)
        launch_sweep(run, pass, batch, 1, 1,
                     b3solver_groups_for(run->rt, expected_batch_size(run, batch), SWEEP_GROUP),
                     SWEEP_GROUP);
    launch_sweep(run, pass, batch, 1, MAX_BATCHES - batch, 1, WIDE_GROUP);
}

/* Whether one group is likely to be enough for the crowded bodies and the global batches. */
static bool little_between(const solve_run *run)
{
    return run->plan.fuses && run->earlier && run->earlier->crowd_count <= 1 &&
           !is_large_batch(run, 0);
}

static void sweep_grids(solve_run *run, step_pass pass)
{
    const solve_setup *setup = &run->plan.setup;
    for (uint32_t place = PHASE_FIRST_GRID; place <= PHASE_LAST_GRID; place++) {
        uint32_t phase = phase_at(setup, place);
        /* Even with one level of batches, the last grid has the units between crowded bodies. */
        if (phase == PHASE_LAST_GRID || !(setup->flags & SETUP_GLOBAL_BATCHES))
            launch_sweep(run, pass, phase_first_key(setup, phase), phase_buckets(setup, phase), 1,
                         1, SWEEP_GROUP);
    }
}

/* Returns the pass, marked if the parts are summed. */
static step_pass sum_crowd_parts(solve_run *run, step_pass pass)
{
    uint32_t parts = run->earlier ? run->earlier->crowd_parts : 0;
    if (parts == 0 || !visits_phases(pass))
        return pass;
    LAUNCH(run->rt, KERNEL_SUM_CROWD_PARTS, parts, PART_GROUP, WORK_ARGS(run), ARG_VALUE(pass));
    pass.flags |= SWEEP_PARTED;
    return pass;
}

static void sum_crowds(solve_run *run, step_pass pass)
{
    uint32_t groups = CROWD_GROUPS_A_CORE * max_u32(run->rt->device.compute_units, 1);
    if (run->earlier)
        groups = fewer(groups, run->earlier->crowd_count + 1);
    LAUNCH(run->rt, KERNEL_SUM_CROWDS, groups, WIDE_GROUP, WORK_ARGS(run), ARG_VALUE(pass));
}

/* Returns whether it has also done the global batches of `next`, which may be NULL. Both that and
 * the crowded bodies are usually empty, and launches are the cost of a small problem. */
static bool sweep_all(solve_run *run, step_pass pass, bool begun, const step_pass *next)
{
    if (visits_phases(pass) && !begun)
        sweep_global_batches(run, pass);
    if (visits_phases(pass))
        sweep_grids(run, pass);
    pass = sum_crowd_parts(run, pass);
    if (!next || !visits_phases(*next) || (pass.flags & SWEEP_CLOSES) || !little_between(run)) {
        sum_crowds(run, pass);
        return false;
    }
    LAUNCH(run->rt, KERNEL_BETWEEN_SWEEPS, 1, WIDE_GROUP, WORK_ARGS(run), ARG_VALUE(pass),
           ARG_VALUE(*next));
    return true;
}

static void launch_step(solve_run *run, uint32_t task, uint32_t groups, uint32_t size)
{
    kernel_id kernel = is_plain(run) ? KERNEL_SOLVE_PLAIN_ALONE : KERNEL_SOLVE_ALONE;
    size = b3solver_group_size(run->rt, kernel, size);
    LAUNCH(run->rt, kernel, groups, size, WORK_ARGS(run), CALLER_ARGS(run), ARG_U32(task),
           ARG_LOCAL(divide_up(size, 2) * sizeof(velocity_sum)));
}

static void solve_alone(solve_run *run)
{
    if (is_rigid(run))
        LAUNCH(run->rt, KERNEL_SOLVE_RIGID_ALONE, 1, ALONE_GROUP, WORK_ARGS(run));
    else
        launch_step(run, TASK_WHOLE, 1, ALONE_GROUP);
}

static void solve_worlds(solve_run *run)
{
    launch_step(run, TASK_OWN_WORLDS, world_bucket_count(&run->plan.setup),
                max_u32(run->plan.usual_bucket / WORLD_UNITS_AN_ITEM, LEAST_WORLD_GROUP));
    launch_step(run, TASK_CROSSED_WORLDS, 1, ALONE_GROUP);
}

static void solve_pass_by_pass(solve_run *run)
{
    const solve_setup *setup = &run->plan.setup;
    bool tallies = job_has(run->job, ARRAY_IMPULSES) || job_has(run->job, ARRAY_ROW_IMPULSES);
    uint32_t closed = 0;
    uint32_t count = step_op_count(&setup->step);
    bool begun = false;
    for (uint32_t op = 0; op < count && runtime_ok(run->rt); op++) {
        step_pass pass = step_op(&setup->step, op), next = step_op(&setup->step, op + 1);
        if (pass.kind == OP_BODIES)
            LAUNCH_EACH(run, KERNEL_ADVANCE_BODIES, setup->body_count, WIDE_GROUP,
                        ARG_U32(pass.flags));
        else if (setup->unit_count > 0)
            begun = sweep_all(run, pass, begun, op + 1 < count ? &next : NULL);
        if (tallies && (pass.flags & SWEEP_CLOSES)) {
            LAUNCH_EACH(run, KERNEL_TALLY_IMPULSES, setup->unit_count, WIDE_GROUP, CALLER_ARGS(run),
                        ARG_U32(closed == 0));
            closed++;
        }
    }
}

static void on_device(solve_run *run)
{
    if (run->plan.setup.flags & SETUP_APART)
        solve_worlds(run);
    else if (run->plan.alone)
        solve_alone(run);
    else
        solve_pass_by_pass(run);
}

HOST_VERSION(on_host, solve_step(view, whole_step(), false, NULL))

static void check(solve_run *run)
{
    b3solver_expect_constraints(run);
    b3solver_expect_bodies(run, true);
}

const stage b3solver_solve_stage = {"solve", on_device, on_host, check};
