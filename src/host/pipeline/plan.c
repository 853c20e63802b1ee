#include "pipeline/plan.h"

#include "common/constraints.h"
#include "math/step_setup.h"
#include "primitives/primitives.h"
#include "stages/crowd_sums.h"
#include "stages/worlds.h"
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

    /* A bucket of worlds is to stay in a cache for the whole step. */
    GPU_WORLD_BUCKET = 80,
    CPU_WORLD_BUCKET = 512,
    LEAST_WORLD_SPAN = 16,
    /* Every group that has worlds of its own looks through all of these for its share. */
    FEW_GLOBAL_UNITS = 256,
    FEW_CROWDS = 64,
};

/* Hands out the next `bytes` of a buffer, in whole cache lines. Returns where they start, in quads.
 */
static u32 take(uint64_t *used, uint64_t bytes)
{
    uint64_t start = *used;
    *used += (bytes + 127) / 128 * 128;
    return (u32)(start / sizeof(quad));
}

static uint64_t most_crowds(const solve_setup *setup)
{
    return min_u64(UINT64_C(2) * setup->unit_count / (MAX_DEGREE + 1), setup->body_count);
}

/* This holds for every span, and with or without ids, so that it grows with the counts alone. */
static uint64_t most_world_buckets(const solve_setup *setup)
{
    return setup->flags & SETUP_TRAVEL ? divide_up(setup->body_count, LEAST_WORLD_SPAN) : 0;
}

static uint64_t lay_out_scratch(solve_setup *setup)
{
    uint64_t bodies = setup->body_count + UINT64_C(1), units = setup->unit_count;
    uint64_t travellers = setup->flags & SETUP_TRAVEL ? bodies : 0;
    uint64_t used = 0;
    scratch_sections *at = &setup->scratch;
    take(&used, sizeof(solve_status));
    at->motions = take(&used, bodies * BODY_QUADS * sizeof(quad));
    at->travels = take(&used, travellers * TRAVEL_QUADS * sizeof(quad));
    at->histories = take(&used, travellers * HISTORY_WORDS * sizeof(u32));
    at->kinds = take(&used, bodies * sizeof(u32));
    at->causes = take(&used, units);
    at->runs = take(&used, units);
    at->crowds = take(&used, most_crowds(setup) * sizeof(crowd));
    at->crowd_entries = take(&used, 2 * units * sizeof(u32));
    uint64_t parts = 2 * units * (LEAST_PARTS + 1) / LEAST_PARTS / setup->part_entries;
    at->part_crowds = take(&used, parts * sizeof(u32));
    at->part_sums = take(&used, parts * sizeof(velocity_sum));
    at->rows = take(&used, (uint64_t)setup->row_count * ROW_QUADS * sizeof(quad));
    at->row_claims = take(&used, (uint64_t)setup->row_count * sizeof(u32));
    at->world_starts = take(&used, most_world_buckets(setup) * sizeof(u32));
    return used;
}

static uint64_t lay_out_pool(solve_setup *setup)
{
    uint64_t bodies = setup->body_count + UINT64_C(1), units = setup->unit_count;
    uint64_t used = 0;
    pool_sections *at = &setup->pool;
    at->size_bins = take(&used, SIZE_BINS * sizeof(u32));
    at->degrees = take(&used, bodies * sizeof(u32));
    at->loads = take(&used, setup->step.ballast ? bodies * sizeof(body_load) : 0);
    at->cells = take(&used, bodies * GRID_COUNT * sizeof(cell));
    at->batch_masks = take(&used, bodies * GRID_COUNT * sizeof(u64));
    at->global_masks = take(&used, bodies * sizeof(u64));
    at->cell_table = take(&used, (uint64_t)setup->table_size * GRID_COUNT * sizeof(u32));
    at->list_heads = take(&used, bodies * sizeof(u32));
    at->links = take(&used, units * sizeof(unit_links));
    at->cell_owners = take(&used, bodies * GRID_COUNT * sizeof(u32));
    at->body_buckets = take(&used, setup->flags & SETUP_TRAVEL ? bodies * sizeof(u32) : 0);
    at->crowd_shapes = take(&used, most_crowds(setup) * sizeof(crowd_shape));
    at->list_next = take(&used, 2 * units * sizeof(u32));
    at->global_units = take(&used, units * sizeof(u32));
    at->global_ranks = take(&used, units * sizeof(u32));
    at->sort_entries = take(&used, 2 * units * sizeof(sort_entry));
    uint64_t records = (uint64_t)divide_up(setup->unit_count, GPU_TILE_SLOTS) * GPU_TILE_SLOTS *
                       setup->record_quads * sizeof(quad);
    return records > used ? records : used;
}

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

static void choose_world_span(const runtime *rt, const solve_job *job, solve_plan *plan)
{
    solve_setup *setup = &plan->setup;
    if (!rt->queue || !job_has(job, ARRAY_WORLD_IDS) || !plan->fuses || plan->alone ||
        setup->unit_count == 0 || (setup->flags & SETUP_GLOBAL_BATCHES))
        return;
    uint64_t bodies = setup->body_count, units = max_u32(setup->unit_count, setup->body_count / 2);
    uint32_t wanted = (rt->cpu_tuning ? CPU_WORLD_BUCKET : GPU_WORLD_BUCKET) >> rt->size_shift;
    setup->world_span = max_u32((uint32_t)(wanted * bodies / units), LEAST_WORLD_SPAN);
    setup->world_reach =
        max_u32((uint32_t)(MAX_WORLD_BUCKET * bodies / units) / setup->world_span, 2) - 1;
}

static bool is_about(uint32_t earlier, uint32_t now)
{
    return earlier > now - now / 8 - 1 && earlier <= now + now / 8;
}

void b3solver_plan_worlds(solve_plan *plan, const runtime *rt, const solve_outcome *outcome)
{
    solve_setup *setup = &plan->setup;
    const solve_status *earlier = &outcome->known;
    if (is_about(outcome->faulty_world_bodies, setup->body_count))
        setup->world_span = 0;
    uint32_t enough = rt->cpu_tuning ? rt->device.compute_units >> rt->size_shift : 1;
    if (setup->world_span == 0 || !outcome->any_known ||
        !is_about(earlier->world_bodies, setup->body_count) || earlier->world_buckets < enough ||
        earlier->global_count > FEW_GLOBAL_UNITS || earlier->crowd_count > FEW_CROWDS)
        return;
    setup->flags |= SETUP_APART;
    setup->first_grid_buckets = setup->later_buckets = world_bucket_count(setup);
    plan->usual_bucket = setup->unit_count / max_u32(earlier->world_buckets, 1);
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
    choose_world_span(rt, job, &plan);

    plan.bytes[WORK_SCRATCH] = lay_out_scratch(setup);
    plan.bytes[WORK_POOL] = lay_out_pool(setup);
    for (int side = WORK_KEYS; side <= WORK_ORDER_SPARE; side++)
        plan.bytes[side] = ((uint64_t)setup->unit_count + rt->lanes) * sizeof(u32);
    plan.bytes[WORK_STARTS] =
        (plan.key_count + PHASE_ANCHORED * most_world_buckets(setup) + 1) * sizeof(u32);
    plan.bytes[WORK_SORT_TABLE] = b3solver_primitive_scratch_bytes(rt, setup->unit_count);
    return plan;
}
