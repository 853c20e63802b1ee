/* What each stage must leave the same on the device and on the host. Where the device is free to
 * choose, a check tests what must hold, and the host goes on with the device's choice. */
#include "backend/host_kernels.h"
#include "pipeline/compare.h"
#include "schedule/islands.h"
#include "sweep/joint_rows.h"
#include "sweep/joint_tiles.h"

/* Crowds are numbered in the order of atomics. */
void b3solver_check_load(solve_run *run)
{
    const solve_view host = b3solver_host_view(&run->host);
    const solve_setup *setup = host.setup;
    const u32 compared = KIND_FIXED | KIND_CROWDED | KIND_CAUSE;
    const u32 *kinds =
        b3solver_fetch_section(run, WORK_SCRATCH, setup->scratch.kinds, setup->capacity.bodies);
    for (uint32_t body = 0; body < setup->capacity.bodies && runtime_ok(run->rt); body++)
        b3solver_expect_word(run, "the kind of body", body, 0, kinds[body] & compared,
                             SCRATCH(&host, u32, kinds)[body] & compared);
    uint32_t words = 4 * BODY_QUADS;
    const u32 *motions = b3solver_fetch_section(run, WORK_SCRATCH, setup->scratch.motions,
                                                (uint64_t)setup->capacity.bodies * words);
    for (size_t at = 0; at < (size_t)setup->capacity.bodies * words && runtime_ok(run->rt); at++)
        b3solver_expect_float(run, "body", (uint32_t)(at / words), (uint32_t)(at % words),
                              motions[at], load_word(SCRATCH(&host, u32, motions), at));
}

void b3solver_check_link(solve_run *run)
{
    const solve_setup *setup = &run->plan.setup;
    b3solver_expect_section(run, "the bodies of unit", WORK_POOL, setup->pool.links,
                            setup->capacity.units, sizeof(unit_links));
    b3solver_expect_section(run, "size bin", WORK_POOL, setup->pool.size_bins, SIZE_BINS,
                            sizeof(u32));
}

void b3solver_check_islands(solve_run *run)
{
    const solve_setup *setup = &run->plan.setup;
    if (setup->step.integrator == INTEGRATE_SUBSTEPS)
        b3solver_expect_section(run, "the island of body", WORK_POOL, setup->pool.roots,
                                setup->capacity.bodies, sizeof(u32));
}

void b3solver_check_begin(solve_run *run)
{
    const solve_view host = b3solver_host_view(&run->host);
    uint32_t bodies = moves_bodies(&host) ? host.setup->capacity.bodies : 0;
    const uint32_t words = sizeof(island) / sizeof(u32);
    const u32 *islands = b3solver_fetch_section(run, WORK_SCRATCH, host.setup->scratch.islands,
                                                (uint64_t)bodies * words);
    for (uint32_t body = 0; body < bodies && runtime_ok(run->rt); body++)
        for (uint32_t i = 0;
             i < words && (SCRATCH(&host, u32, body_islands)[body] & LINK_BODY) == body; i++)
            b3solver_expect_word(run, "the island of body", body, i,
                                 islands[(size_t)body * words + i],
                                 load_word(SCRATCH(&host, u32, islands), (size_t)body * words + i));
    b3solver_check_load(run);
}

static void adopt_section(solve_run *run, work_buffer buffer, uint32_t first, uint64_t words)
{
    const u32 *theirs = b3solver_fetch_section(run, buffer, first, words);
    if (theirs && words > 0)
        memcpy((fquad *)run->host.work[buffer]->host.data + first, theirs,
               (size_t)words * sizeof(u32));
}

/* Which bucket a small island joins depends on the order of atomics. The host takes the device's
 * places, and seats its bodies again. */
static void adopt_packing(solve_run *run, const solve_view *host, const solve_setup *setup)
{
    adopt_section(run, WORK_POOL, setup->pool.island_sizes,
                  (uint64_t)setup->capacity.bodies * sizeof(island_size) / sizeof(u32));
    adopt_section(run, WORK_SCRATCH, setup->scratch.island_buckets,
                  4 * (uint64_t)(setup->scratch.motions - setup->scratch.island_buckets));
    for (uint32_t bucket = 0; bucket < setup->island_buckets; bucket++)
        SCRATCH(host, island_bucket, island_buckets)[bucket].first_crowd = 0;
    for (uint32_t body = 0; body < setup->capacity.bodies && runtime_ok(run->rt); body++)
        seat_body(host, body);
}

/* The keys are compared after the global batches, when all of them are final. */
void b3solver_check_cells(solve_run *run)
{
    const solve_view host = b3solver_host_view(&run->host);
    const solve_setup *setup = host.setup;
    b3solver_check_load(run);
    b3solver_check_link(run);
    if (moves_bodies(&host))
        adopt_packing(run, &host, setup);
}

/* Which bucket a cell joins depends on the order of atomics, so only a key's level is compared. */
void b3solver_check_global(solve_run *run)
{
    const solve_view host = b3solver_host_view(&run->host);
    const u32 *keys = b3solver_fetch_section(run, WORK_KEYS, 0, host.setup->capacity.units);
    for (uint32_t unit = 0; unit < host.setup->capacity.units && runtime_ok(run->rt); unit++) {
        if (host.keys[unit] < MAX_BATCHES)
            b3solver_expect_word(run, "the batch of unit", unit, 0, keys[unit], host.keys[unit]);
        else
            b3solver_expect_word(run, "the grid of unit", unit, 0,
                                 level_of_key(host.setup, keys[unit]),
                                 level_of_key(host.setup, host.keys[unit]));
        host.keys[unit] = keys[unit];
    }
}

/* Where keys are counted the order within one is free, and each unit must be once among its slots.
 */
void b3solver_check_group(solve_run *run)
{
    const solve_view host = b3solver_host_view(&run->host);
    uint32_t count = host.setup->capacity.units;
    b3solver_expect_section(run, "the start of key", WORK_STARTS, 0, count_of_keys(host.setup) + 1,
                            sizeof(u32));
    if (!has_flag(&host, SETUP_COUNTS_KEYS)) {
        b3solver_expect_section(run, "slot", WORK_ORDER, 0, count, sizeof(u32));
        return;
    }
    const u32 *theirs = b3solver_fetch_section(run, WORK_ORDER, 0, count);
    u32 *key_of = host.spare_order;
    for (uint32_t unit = 0; unit < count && runtime_ok(run->rt); unit++)
        key_of[unit] = host.keys[unit];
    for (uint32_t slot = 0; slot < count && runtime_ok(run->rt); slot++) {
        u32 unit = theirs[slot], ours = host.order[slot];
        bool fits = unit < count && key_of[unit] == host.keys[ours];
        if (b3solver_expect_word(run, "slot", slot, 0, unit, fits ? unit : ours))
            key_of[unit] = NONE;
    }
}

void b3solver_check_share(solve_run *run)
{
    uint32_t count = run->plan.setup.capacity.units;
    b3solver_expect_section(run, "body A of slot", WORK_KEYS, 0, count, sizeof(u32));
    b3solver_expect_section(run, "body B of slot", WORK_SPARE_KEYS, 0, count, sizeof(u32));
}

/* The order within a batch is free, so this compares each slot's batch and each unit's key and
 * batch. */
void b3solver_check_batch(solve_run *run)
{
    const solve_view host = b3solver_host_view(&run->host);
    uint32_t count = host.setup->capacity.units;
    const u32 *theirs = b3solver_fetch_section(run, WORK_ORDER, 0, count);
    u32 *ours = host.order, *slot_of = host.spare_order;
    for (uint32_t slot = 0; slot < count && runtime_ok(run->rt); slot++)
        slot_of[ours[slot] & ENTRY_UNIT] = slot;
    for (uint32_t key = 0, slot = 0; slot < count && runtime_ok(run->rt); slot++) {
        while (slot >= host.starts[key + 1])
            key++;
        u32 unit = theirs[slot] & ENTRY_UNIT;
        u32 place = unit < count ? slot_of[unit] : NONE;
        bool in_bucket = place >= host.starts[key] && place < host.starts[key + 1];
        if (b3solver_expect_word(run, "slot", slot, 0, theirs[slot],
                                 in_bucket ? ours[place] : ours[slot]) &&
            in_bucket) {
            b3solver_expect_word(run, "the batch of slot", slot, 0,
                                 theirs[slot] >> ENTRY_BATCH_SHIFT,
                                 ours[slot] >> ENTRY_BATCH_SHIFT);
            slot_of[unit] = NONE;
        }
    }
    for (uint32_t slot = 0; slot < count && runtime_ok(run->rt); slot++) {
        ours[slot] = theirs[slot];
        store_links(&host, slot, POOL(&host, unit_links, links)[ours[slot] & ENTRY_UNIT]);
    }
    b3solver_check_share(run);
}

/* `tile_slots` is for one lane. */
static size_t record_word_at(const solve_run *run, uint32_t lanes, uint32_t tile_slots,
                             uint32_t slot, uint32_t word)
{
    size_t quads = quads_for_flags(run->plan.setup.flags);
    if (lanes > 1)
        return (slot / lanes * quads * 4 + word) * lanes + slot % lanes;
    return ((slot / tile_slots * quads + word / 4) * tile_slots + slot % tile_slots) * 4 + word % 4;
}

static bool is_always_written(const solve_view *view, uint32_t part)
{
    if (part < PART_DRIFT || part >= PART_EXTRA)
        return true;
    if (part < PART_TOTALS)
        return part < PART_IMPACT && has_flag(view, SETUP_DRIFT);
    return has_flag(view, part < PART_SPRING ? SETUP_TOTALS : SETUP_SPRING);
}

static void expect_solved_rows(solve_run *run, const solve_view *host)
{
    uint32_t count = host->setup->capacity.rows, words = 4 * ROW_QUADS;
    const u32 *rows = b3solver_fetch_section(run, WORK_SCRATCH, host->setup->scratch.rows,
                                             (uint64_t)count * words);
    for (uint32_t row = 0; row < count && runtime_ok(run->rt); row++)
        for (uint32_t i = 0; i < words && (SCRATCH(host, u32, row_claims)[row] & ROW_IS_SOLVED);
             i++)
            b3solver_expect_float(run, "row", row, i, rows[(size_t)row * words + i],
                                  load_word(SCRATCH(host, u32, rows), (size_t)row * words + i));
}

/* Each side has its own tiles. Only the elements in use are written. */
static void expect_typed_joints(solve_run *run, const solve_view *host)
{
    const problem_size *count = &host->setup->capacity;
    const scratch_sections *at = &host->setup->scratch;
    if (count->typed_joints == 0)
        return;
    size_t tile_words = 4 * (size_t)(at->typed_joints - at->joint_tiles);
    const u32 *theirs =
        b3solver_fetch_section(run, WORK_SCRATCH, at->joint_tiles,
                               tile_words + (uint64_t)count->typed_joints * 4 * JOINT_QUADS);
    const joint_tile *tiles = SCRATCH(host, joint_tile, joint_tiles);
    const u32 *ours = SCRATCH(host, u32, typed_joints);
    uint32_t lanes = run->rt->host_kernels->lanes;
    for (uint32_t slot = 0; slot < counts_of(host).units && runtime_ok(run->rt); slot++) {
        unit_name unit = name_of(host, host->order[slot] & ENTRY_UNIT);
        if (unit.kind != UNIT_TYPED_JOINT ||
            (host->keys[slot] & host->spare_keys[slot] & LINK_FIXED))
            continue;
        uint32_t count_word = offsetof(typed_joint, header.element_count) / sizeof(u32);
        uint32_t words = 4 * JOINT_ELEMENT(ours[joint_word_at(tiles, lanes, slot, count_word)]);
        for (uint32_t i = 0; i < words; i++)
            b3solver_expect_float(run, "typed joint", unit.index, i,
                                  theirs[tile_words + joint_word_at((const joint_tile *)theirs,
                                                                    run->rt->lanes, slot, i)],
                                  ours[joint_word_at(tiles, lanes, slot, i)]);
    }
}

void b3solver_check_convert(solve_run *run)
{
    const solve_view host = b3solver_host_view(&run->host);
    const solve_setup *setup = host.setup;
    uint32_t count = setup->capacity.units;
    b3solver_check_share(run);
    b3solver_expect_section(run, "the detail of slot", WORK_SPARE_ORDER, 0, count, sizeof(u32));
    b3solver_expect_section(run, "the fault of unit", WORK_SCRATCH, setup->scratch.causes, count,
                            1);
    const u32 *records =
        b3solver_fetch_section(run, WORK_POOL, 0, run->plan.bytes[WORK_POOL] / sizeof(u32));
    for (uint32_t slot = 0; slot < count && runtime_ok(run->rt); slot++) {
        unit_name unit = name_of(&host, host.order[slot] & ENTRY_UNIT);
        for (uint32_t word = 0; unit.kind == UNIT_CONTACT && word < 4 * record_quads(&host); word++)
            if (is_always_written(&host, word / 4))
                b3solver_expect_float(
                    run, "contact", unit.index, word,
                    records[record_word_at(run, run->rt->lanes, GPU_TILE_SLOTS, slot, word)],
                    load_word(host.pool,
                              record_word_at(run, run->rt->host_kernels->lanes, 1, slot, word)));
    }
    expect_solved_rows(run, &host);
    expect_typed_joints(run, &host);
}

void b3solver_check_solve(solve_run *run)
{
    b3solver_check_convert(run);
    b3solver_check_begin(run);
}

void b3solver_check_store(solve_run *run)
{
    const solve_job *job = run->job;
    for (caller_array array = 0; array < ARRAY_COUNT; array++) {
        const array_kind *kind = &b3solver_array_kinds[array];
        if (is_written(job->params.flags, array) && job_has(job, array))
            b3solver_expect_records(run, kind->name, job->device[array], job->offsets[array],
                                    run->host.arrays[array], job_records(job, array),
                                    kind->record_bytes);
    }
    b3solver_expect_section(run, "the report, record", WORK_SCRATCH, 0, 1,
                            offsetof(solve_status, largest_bucket));
}
