#include "pipeline/plan.h"

#include "common/constraints.h"
#include "math/step_setup.h"
#include "support/float_mode.h"
#include "support/integers.h"

enum {
    SIZE_SAMPLES = 1024, /* pairs that choose the cell size: this many to twice as many */

    PART_ENTRIES = 512, /* of a crowded body's list, for a group to sum */

    /* Up to these sizes launches cost more than a single group's time. */
    GPU_ALONE_UNITS = ONE_CELL_UNITS,
    CPU_ALONE_UNITS = 3072,

    /* A GPU's buckets are small until there are enough to fill it, and then fill a group's batches.
     * A CPU's are as large as stays in its cache, since long batches fill its vectors. */
    GPU_SMALL_BUCKET = 48,
    GPU_BUCKETS_A_CORE = 6,
    GPU_FULL_BUCKET = 384,
    CPU_SMALL_BUCKET = 512,
    CPU_BUCKETS_A_CORE = 16,
    CPU_FULL_BUCKET = 2048,
    LATER_SHARE = 2, /* the first grid has this many times the buckets of each other */
};

static void choose_buckets(const runtime *rt, solve_plan *plan)
{
    solve_setup *setup = &plan->setup;
    uint32_t units = apparent_size(rt, setup->unit_count);
    uint32_t cores = max_u32(rt->device.compute_units, 1);
    bool cpu = rt->cpu_tuning || !rt->queue;
    uint32_t alone = cpu ? CPU_ALONE_UNITS : GPU_ALONE_UNITS;
    uint32_t buckets = 1;
    if (units > alone && cpu)
        buckets = max_u32(units / CPU_FULL_BUCKET,
                          min_u32(units / CPU_SMALL_BUCKET, CPU_BUCKETS_A_CORE * cores));
    else if (units > alone)
        buckets = max_u32(units / GPU_FULL_BUCKET,
                          min_u32(units / GPU_SMALL_BUCKET, GPU_BUCKETS_A_CORE * cores));
    setup->first_grid_buckets = max_u32(buckets, 1);
    plan->usual_bucket = 2 * setup->unit_count / setup->first_grid_buckets;
    setup->later_buckets = divide_up(setup->first_grid_buckets, LATER_SHARE);
    /* A CPU's compiler takes minutes over a wide group's kernel with that many barriers. */
    plan->fuses = cpu || rt->device.type != B3SOLVER_DEVICE_CPU;
    plan->alone = plan->fuses && units <= alone && setup->body_count <= 4 * alone;
    plan->key_count = phase_first_key(setup, PHASE_UNUSED) + 1;
}

static u32 setup_flags(const solve_job *job)
{
    uint32_t asked = job->params.flags;
    bool steps = !job->bullet3 && job->params.dt > 0.0f;
    return (job->bullet3 ? SETUP_BULLET3 : 0) | (asked & B3SOLVER_FLAG_NO_SORT ? 0 : SETUP_SORT) |
           (asked & B3SOLVER_FLAG_GLOBAL_BATCHES ? SETUP_GLOBAL_BATCHES : 0) |
           (job_has(job, ARRAY_SURFACES) ? SETUP_SURFACES : 0) | (steps ? SETUP_TRAVEL : 0) |
           (job->counts[PER_JOINT] > 0 ? SETUP_JOINTS : 0) |
           (steps || job_has(job, ARRAY_WARM_STARTS) ? SETUP_NOTES : 0);
}

solve_plan b3solver_plan_job(const runtime *rt, const solve_job *job)
{
    solve_plan plan = {
        .setup = {.flags = setup_flags(job),
                  .body_count = job->counts[PER_BODY],
                  .static_index = job->static_index < 0 ? NONE : (u32)job->static_index,
                  .dt = job->params.dt,
                  .cell_size = job->params.cell_size}};
    solve_setup *setup = &plan.setup;
    if (setup->dt > 0.0f) { /* a step of no time has no constraints to solve */
        bool warm = job_has(job, ARRAY_WARM_STARTS) || job_has(job, ARRAY_ROW_WARM_STARTS);
        fenv_t callers = enter_default_float_mode();
        setup->step = step_constants_of(&job->params, job->bullet3, warm);
        fesetenv(&callers);
        setup->contact_count = job->counts[PER_CONTACT];
        setup->unit_count = setup->contact_count + job->counts[PER_JOINT];
        setup->row_count = job->counts[PER_ROW];
    }
    if (setup->cell_size == 0.0f && setup->unit_count <= ONE_CELL_UNITS)
        setup->cell_size = ONE_CELL_SIZE;
    setup->sample_mask = floor_power_of_two(setup->unit_count / SIZE_SAMPLES) - 1;
    setup->part_entries = PART_ENTRIES >> rt->size_shift;
    setup->table_size = setup->body_count + setup->body_count / 4 + 1;
    setup->record_quads = setup->flags & SETUP_SURFACES ? PART_END
                          : setup->flags & SETUP_NOTES  ? PART_EXTRA
                                                        : PART_BOUNCE;
    choose_buckets(rt, &plan);
    b3solver_plan_world_span(&plan, rt, job);
    b3solver_plan_memory(&plan, rt);
    return plan;
}
