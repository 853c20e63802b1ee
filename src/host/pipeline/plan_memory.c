/* Lays out a solve's memory from its capacities alone. work/layout.h describes the sections. */
#include "backend/primitives/primitives.h"
#include "pipeline/plan.h"
#include "schedule/key_counts.h"
#include "support/integers.h"
#include "sweep/team.h"

/* Hands out the next `bytes` of a buffer, in whole cache lines. Returns where they start,
 * in quads. */
static u32 take(uint64_t *used, uint64_t bytes)
{
    uint64_t start = *used;
    *used += (bytes + 127) / 128 * 128;
    return (u32)(start / sizeof(fquad));
}

static uint64_t most_crowds(const solve_setup *setup)
{
    return min_u64(UINT64_C(2) * setup->capacity.units / (MAX_DEGREE + 1), setup->capacity.bodies);
}

uint32_t b3solver_island_buckets(const solve_setup *setup, const runtime *rt, uint32_t places)
{
    bool moves = setup->step.integrator == INTEGRATE_SUBSTEPS;
    return moves ? divide_up(island_places_for(setup->capacity), shifted_size(rt, places)) : 0;
}

/* A call with less in it may have smaller buckets, and must fit in the same memory. */
static uint32_t most_held_buckets(const solve_setup *setup, const runtime *rt, bool has_joints)
{
    if (!b3solver_can_hold_islands(rt, has_joints))
        return 0;
    solve_setup held = *setup;
    if (has_joints)
        held.capacity.units = min_u32(held.capacity.units, most_units_with_held_joints(rt));
    return b3solver_island_buckets(&held, rt, rt->tuning->held[has_joints].bucket);
}

static uint32_t most_island_buckets(const solve_setup *setup, const runtime *rt)
{
    return max_u32(b3solver_island_buckets(setup, rt, rt->tuning->contact_island_bucket),
                   most_held_buckets(setup, rt, true));
}

/* Those that one launch may leave to another. */
static uint32_t most_paused_buckets(const solve_setup *setup, const runtime *rt)
{
    if (rt->most_passes != 0)
        return most_island_buckets(setup, rt);
    return max_u32(most_held_buckets(setup, rt, false), most_held_buckets(setup, rt, true));
}

static uint64_t lay_out_scratch(solve_setup *setup, const runtime *rt)
{
    uint64_t bodies = setup->capacity.bodies + UINT64_C(1), units = setup->capacity.units;
    bool moves = setup->step.integrator == INTEGRATE_SUBSTEPS;
    uint64_t movers = moves ? bodies : 0;
    uint64_t used = 0;
    scratch_sections *at = &setup->scratch;
    take(&used, sizeof(solve_status));
    at->progress = take(&used, sizeof(team_progress));
    if (!moves) /* all is one island, which starts as zeros */
        at->islands = take(&used, sizeof(island));
    at->bucket_phases = take(&used, most_paused_buckets(setup, rt) * sizeof(phase));
    bool trees = setup->flags & SETUP_TYPED_JOINTS;
    at->tree_bodies = take(&used, trees ? bodies * sizeof(tree_body) : 0);
    at->bucket_trees =
        take(&used, trees ? most_island_buckets(setup, rt) * sizeof(tree_bucket) : 0);
    at->island_buckets = take(&used, (most_island_buckets(setup, rt) + 1) * sizeof(island_bucket));
    at->members = take(&used, moves ? island_places_for(setup->capacity) * sizeof(u32) : 0);
    at->motions = take(&used, bodies * BODY_QUADS * sizeof(fquad));
    at->moves = take(&used, movers * MOTION_QUADS * sizeof(fquad));
    at->stamps = take(&used, bodies * sizeof(u32));
    at->degrees = take(&used, movers);
    at->poses = take(&used, movers * POSE_QUADS * sizeof(fquad));
    at->histories = take(&used, movers * sizeof(fquad));
    at->history_ends = take(&used, movers * 2 * sizeof(u32));
    if (moves)
        at->islands = take(&used, bodies * sizeof(island));
    at->body_islands = take(&used, movers * sizeof(u32));
    at->slot_islands = take(&used, moves ? (units + MOST_LANES) * sizeof(u32) : 0);
    uint64_t typed = setup->capacity.typed_joints,
             joints = units - setup->capacity.contacts - typed;
    at->joint_splits = take(&used, joints * sizeof(u32));
    at->joint_pivots = take(&used, joints * MOTION_QUADS * sizeof(fquad));
    at->turnings = take(&used, setup->flags & SETUP_JOINTS ? movers * sizeof(turn_count) : 0);
    at->spins = take(&used, setup->flags & SETUP_ORIENTATIONS ? movers * sizeof(fquad) : 0);
    at->kinds = take(&used, bodies * sizeof(u32));
    at->causes = take(&used, units);
    at->runs = take(&used, units);
    at->crowds = take(&used, most_crowds(setup) * sizeof(crowd));
    at->crowd_entries = take(&used, 2 * units * sizeof(u32));
    uint64_t parts = 2 * units * (LEAST_PARTS + 1) / LEAST_PARTS / setup->part_entries;
    at->part_crowds = take(&used, parts * sizeof(u32));
    at->part_sums = take(&used, parts * sizeof(velocity_sum));
    uint32_t relayed = moves ? min_u32(setup->capacity.units, most_relayed_units(rt)) : 0;
    uint64_t stops = UINT64_C(2) * divide_up(relayed, RELAY_TILE) * RELAY_TILE;
    at->first_stops = take(&used, stops > 0 ? bodies * sizeof(u32) : 0);
    at->next_stops = take(&used, stops * sizeof(u32));
    at->routes = take(&used, stops * 2 * sizeof(u32));
    at->tile_batches = take(&used, divide_up(relayed, RELAY_TILE) * sizeof(u64));
    at->inboxes = take(&used, stops * INBOX_QUADS * sizeof(fquad));
    at->rows = take(&used, (uint64_t)setup->capacity.rows * ROW_QUADS * sizeof(fquad));
    at->row_claims = take(&used, (uint64_t)setup->capacity.rows * sizeof(u32));
    at->joint_tiles =
        take(&used, typed > 0 ? (units / LEAST_JOINT_TILE + 1) * sizeof(joint_tile) : 0);
    at->next_ends = take(&used, trees ? 2 * units * sizeof(u32) : 0);
    at->slot_links = take(&used, trees ? (units + MOST_LANES) * sizeof(u32) : 0);
    at->tree_links =
        take(&used, min_u64(LINKS_A_JOINT * typed, units + units / 2) * sizeof(tree_link));
    if (used / sizeof(fquad) > UINT32_MAX) /* no memory is so large, so the solve is refused */
        return UINT64_MAX / (2 * PIPELINE_BUFFERS);
    /* Last, since its end may lie past what a section's start can say. */
    at->typed_joints = take(&used, typed * JOINT_QUADS * sizeof(fquad));
    return used;
}

static uint64_t most_keys(const solve_setup *setup, const runtime *rt)
{
    return count_of_keys(setup) - setup->island_buckets + most_island_buckets(setup, rt);
}

static uint64_t lay_out_pool(solve_setup *setup, const runtime *rt)
{
    uint64_t bodies = setup->capacity.bodies + UINT64_C(1), units = setup->capacity.units;
    uint64_t movers = setup->step.integrator == INTEGRATE_SUBSTEPS ? bodies : 0, used = 0;
    pool_sections *at = &setup->pool;
    at->size_bins = take(&used, SIZE_BINS * sizeof(u32));
    at->key_counts = take(&used, rt->group_limit > 1 ? (most_keys(setup, rt) + EXTRA_COUNTERS + 1) *
                                                           COUNTER_WORDS * sizeof(u32)
                                                     : 0);
    at->degrees = take(&used, bodies * sizeof(u32));
    at->island_sizes = take(&used, movers * sizeof(island_size));
    at->cells = take(&used, bodies * GRID_COUNT * sizeof(cell));
    at->batch_masks = take(&used, bodies * GRID_COUNT * sizeof(u64));
    at->global_masks = take(&used, bodies * sizeof(u64));
    at->cell_table = take(&used, (uint64_t)setup->table_size * GRID_COUNT * sizeof(u32));
    at->list_heads = take(&used, bodies * sizeof(u32));
    at->links = take(&used, units * sizeof(unit_links));
    at->cell_owners = take(&used, bodies * GRID_COUNT * sizeof(u32));
    at->parents = take(&used, movers * sizeof(u32));
    at->roots = take(&used, movers * sizeof(u32));
    at->ranks = take(&used, movers * sizeof(u32));
    at->list_next = take(&used, 2 * units * sizeof(u32));
    at->global_units = take(&used, units * sizeof(u32));
    at->global_ranks = take(&used, units * sizeof(u32));
    at->sort_entries = take(&used, 2 * units * sizeof(sort_entry));
    uint64_t records = (uint64_t)divide_up(setup->capacity.units, GPU_TILE_SLOTS) * GPU_TILE_SLOTS *
                       quads_for_flags(setup->flags) * sizeof(fquad);
    return records > used ? records : used;
}

void b3solver_plan_memory(solve_plan *plan, const runtime *rt)
{
    solve_setup *setup = &plan->setup;
    plan->bytes[WORK_SCRATCH] = lay_out_scratch(setup, rt);
    plan->bytes[WORK_POOL] = lay_out_pool(setup, rt);
    for (int side = WORK_KEYS; side <= WORK_SPARE_ORDER; side++)
        plan->bytes[side] = ((uint64_t)setup->capacity.units + MOST_LANES) * sizeof(u32);
    plan->bytes[WORK_STARTS] = (most_keys(setup, rt) + 1) * sizeof(u32);
    plan->bytes[WORK_FAULTS] = sizeof(fault_list);
    plan->sort_table_bytes = b3solver_primitive_scratch_bytes(rt, setup->capacity.units);
}
