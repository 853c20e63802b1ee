/* Lays out a solve's memory from its counts alone. common/layout.h describes the sections. */
#include "pipeline/plan.h"
#include "primitives/primitives.h"
#include "stages/crowd_sums.h"
#include "support/integers.h"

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

void b3solver_plan_memory(solve_plan *plan, const runtime *rt)
{
    solve_setup *setup = &plan->setup;
    plan->bytes[WORK_SCRATCH] = lay_out_scratch(setup);
    plan->bytes[WORK_POOL] = lay_out_pool(setup);
    for (int side = WORK_KEYS; side <= WORK_ORDER_SPARE; side++)
        plan->bytes[side] = ((uint64_t)setup->unit_count + rt->lanes) * sizeof(u32);
    plan->bytes[WORK_STARTS] =
        (plan->key_count + PHASE_ANCHORED * most_world_buckets(setup) + 1) * sizeof(u32);
    plan->bytes[WORK_SORT_TABLE] = b3solver_primitive_scratch_bytes(rt, setup->unit_count);
}
