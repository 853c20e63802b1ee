/* Launches the stages that read the caller's records and write the results. */
#include "backend/program.h"
#include "exchange/finish.h"
#include "pipeline/stage.h"
#include "support/integers.h"
#include "sweep/constraints.h"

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
    const problem_size *count = &run->plan.setup.capacity;
    b3solver_launch_each(on, KERNEL_LOAD_BODIES, max_u32(count->bodies + 1, count->rows),
                         run->work->outcome.unreported && !is_host(on));
}

void b3solver_begin(const solve_run *run, target *on)
{
    const solve_setup *setup = &run->plan.setup;
    if (setup->flags & SETUP_TYPED_JOINTS) {
        b3solver_launch_each(on, KERNEL_LIST_TREE_UNITS, setup->capacity.units, 0);
        b3solver_launch_each(on, KERNEL_PLANT_TREES, setup->capacity.bodies, 0);
    }
    uint32_t stops = setup->flags & SETUP_RELAY ? 2 * setup->capacity.units : 0;
    if (setup->step.integrator == INTEGRATE_SUBSTEPS)
        b3solver_launch_each(on, KERNEL_BEGIN_BODIES, max_u32(setup->capacity.bodies, stops), 0);
}

static kernel_id convert_kernel(const target *on)
{
    if (is_cold_bullet3(on))
        return KERNEL_CONVERT_COLD_BULLET3;
    return is_wide_and_plain(on) ? KERNEL_CONVERT_PLAIN_UNITS : KERNEL_CONVERT_UNITS;
}

kernel_id b3solver_team_kernel(const target *on)
{
    if (!is_wide_and_plain(on))
        return KERNEL_SOLVE_STEP;
    return is_cold_bullet3(on) ? KERNEL_SOLVE_COLD_BULLET3 : KERNEL_SOLVE_PLAIN_STEP;
}

static kernel_id store_kernel(const target *on)
{
    if (!is_wide_and_plain(on))
        return KERNEL_STORE_RESULTS;
    return is_cold_bullet3(on) ? KERNEL_STORE_BULLET3_RESULTS : KERNEL_STORE_PLAIN_RESULTS;
}

void b3solver_build_step(const target *on)
{
    if (!is_host(on))
        b3solver_get_kernel(on->rt, b3solver_team_kernel(on));
}

void b3solver_convert(const solve_run *run, target *on)
{
    uint32_t size = on->tuning->convert_group;
    if (run->plan.setup.capacity.typed_joints > 0)
        b3solver_launch_each(on, KERNEL_PLACE_JOINT_TILES,
                             divide_up(run->plan.setup.capacity.units, GPU_TILE_SLOTS), 0);
    launch_shape shape = {b3solver_groups_for(on, run->plan.setup.capacity.units, size), size, 0};
    on->kind->launch(on, convert_kernel(on), shape, 0);
}

static void finish_bodies(const solve_run *run, const target *on)
{
    uint32_t bodies = on->setup->capacity.bodies;
    bool has_statuses = job_has(run->job, ARRAY_BODY_STATUSES);
    if (has_statuses || (on->setup->flags & SETUP_MOVES_BODIES))
        b3solver_launch_each(on, KERNEL_FINISH_BODIES, bodies, FINISH_MOVE);
    for (uint32_t part = FINISH_GATHER; has_statuses && part <= FINISH_SPREAD; part++)
        b3solver_launch_each(on, KERNEL_FINISH_BODIES, bodies, part);
}

void b3solver_store(const solve_run *run, target *on)
{
    static const caller_array impulses[] = {ARRAY_IMPULSES, ARRAY_ROW_IMPULSES};
    const problem_size *count = &run->plan.setup.capacity;
    if (run->job->params.flags & B3SOLVER_FLAG_RESIDUAL)
        b3solver_launch_each(on, KERNEL_MEASURE_RESIDUAL, min_u32(count->units, FEW_ITEMS), 0);
    b3solver_launch_each(on, store_kernel(on),
                         max_u32(max_u32(count->bodies, count->rows),
                                 max_u32(count->units, job_has(run->job, ARRAY_COUNTS))),
                         0);
    /* A step of no time has no sweep to write its impulses. */
    for (int i = 0; i < 2 && run->plan.setup.step.integrator == INTEGRATE_NOTHING; i++)
        if (on->arrays[impulses[i]])
            on->kind->fill(on, on->arrays[impulses[i]],
                           is_host(on) ? 0 : run->job->offsets[impulses[i]], 0,
                           job_array_bytes(run->job, impulses[i]));
    finish_bodies(run, on);
}
