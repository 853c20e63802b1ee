#include "pipeline/plan.h"

#include "physics/step_setup.h"
#include "support/float_mode.h"
#include "support/integers.h"

enum {
    SIZE_SAMPLES = 1024, /* pairs that choose the cell size: this many to twice as many */
    LATER_SHARE = 2,     /* the first grid has this many times the buckets of each other */
};

static void choose_buckets(const runtime *rt, solve_plan *plan)
{
    solve_setup *setup = &plan->setup;
    uint32_t units = apparent_size(rt, setup->count.units);
    uint32_t cores = max_u32(rt->device.compute_units, 1);
    const tuning *t = rt->tuning;
    uint32_t buckets = 1, full = setup->step.integrator == INTEGRATE_SUBSTEPS
                                     ? t->full_substep_bucket
                                     : t->full_bucket;
    if (units > t->one_group_units)
        buckets =
            max_u32(units / full, min_u32(units / t->small_bucket, t->buckets_a_core * cores));
    setup->first_grid_buckets = max_u32(buckets, 1);
    plan->usual_bucket = 2 * setup->count.units / setup->first_grid_buckets;
    setup->later_buckets = divide_up(setup->first_grid_buckets, LATER_SHARE);
    plan->one_group = units <= t->one_group_units && setup->count.bodies <= 4 * t->one_group_units;
    if (setup->step.integrator == INTEGRATE_SUBSTEPS) {
        setup->bucket_places = max_u32(t->island_bucket >> rt->size_shift, 1);
        setup->island_buckets = divide_up(island_places_for(setup->capacity), setup->bucket_places);
    } else {
        setup->bucket_places = 1;
    }
    plan->key_count = level_first_key(setup, LEVEL_UNUSED) + 1;
}

static u32 setup_flags(const solve_job *job)
{
    uint32_t asked = job->params.flags;
    bool steps = !job->bullet3 && job->params.dt > 0.0f;
    return (asked & B3SOLVER_FLAG_NO_SORT ? 0 : SETUP_SORT) |
           (asked & B3SOLVER_FLAG_GLOBAL_BATCHES ? SETUP_GLOBAL_BATCHES : 0) |
           (job_has(job, ARRAY_SURFACES) ? SETUP_SURFACES : 0) |
           (job->counts[PER_JOINT] > 0 ? SETUP_JOINTS : 0) |
           (job->counts[PER_TYPED_JOINT] > 0 ? SETUP_JOINTS | SETUP_TYPED_JOINTS : 0) |
           (job_has(job, ARRAY_ORIENTATIONS) ? SETUP_ORIENTATIONS : 0) |
           (steps || job_has(job, ARRAY_WARM_STARTS) ? SETUP_DRIFT : 0) |
           (job_has(job, ARRAY_IMPULSES) ? SETUP_TOTALS : 0);
}

solve_plan b3solver_plan_job(const runtime *rt, const solve_job *job)
{
    solve_plan plan = {
        .setup = {.flags = setup_flags(job),
                  .format = job->bullet3 ? FORMAT_BULLET3 : FORMAT_NATIVE,
                  .count.bodies = job->counts[PER_BODY],
                  .static_index = job->static_index < 0 ? NONE : (u32)job->static_index,
                  .cell_size = job->params.cell_size}};
    solve_setup *setup = &plan.setup;
    if (job->params.dt > 0.0f) { /* a step of no time has no constraints to solve */
        bool warm = job_has(job, ARRAY_WARM_STARTS) || job_has(job, ARRAY_ROW_WARM_STARTS);
        fenv_t callers = enter_default_float_mode();
        setup->step = step_constants_of(
            &job->params, job->bullet3 ? INTEGRATE_VELOCITIES : INTEGRATE_SUBSTEPS, warm);
        fesetenv(&callers);
        if (rt->hurries_impacts)
            setup->step.impact_sweeps = setup->step.impact_rounds = 2;
        setup->flags |= setup->step.contact.frequency > 0.0f ? SETUP_SPRING : 0;
        setup->count.contacts = job->counts[PER_CONTACT];
        setup->step.turns_joints = (setup->flags & SETUP_JOINTS) != 0;
        setup->count.typed_joints = job->counts[PER_TYPED_JOINT];
        setup->count.units =
            setup->count.contacts + job->counts[PER_JOINT] + setup->count.typed_joints;
        setup->count.rows = job->counts[PER_ROW];
    }
    if (setup->cell_size == 0.0f && setup->count.units <= ONE_CELL_UNITS)
        setup->cell_size = ONE_CELL_SIZE;
    setup->sample_mask = floor_power_of_two(setup->count.units / SIZE_SAMPLES) - 1;
    setup->capacity = setup->count;
    setup->part_entries = rt->tuning->part_entries >> rt->size_shift;
    setup->task_slots = max_u32(rt->tuning->task_slots >> rt->size_shift, 1);
    setup->task_bodies = max_u32(rt->tuning->task_bodies >> rt->size_shift, MOST_LANES);
    setup->table_size = setup->capacity.bodies + setup->capacity.bodies / 4 + 1;
    choose_buckets(rt, &plan);
    b3solver_plan_memory(&plan, rt);
    return plan;
}
