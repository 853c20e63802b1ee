/* What each stage must leave the same on the device and on the host. Where the device is free to
 * choose, a check tests what must hold, and the host goes on with the device's choice. */
#include "pipeline/compare.h"
#include "sweep/constraints.h"

/* Compares a section of the scratch that has `quads` of floats a record, from quad `skipped` on. */
static void expect_floats(solve_run *run, const char *what, uint32_t first, uint32_t count,
                          uint32_t quads, uint32_t skipped)
{
    uint32_t words = 4 * quads;
    const u32 *on_host = b3solver_host_view(&run->host).scratch + 4 * (size_t)first;
    const u32 *on_device =
        b3solver_fetch_section(run, WORK_SCRATCH, first, (uint64_t)count * words);
    for (size_t at = 0; at < (size_t)count * words && runtime_ok(run->rt); at++)
        if (at % words >= 4 * skipped)
            b3solver_expect_float(run, what, (uint32_t)(at / words), (uint32_t)(at % words),
                                  on_device[at], load_word(on_host, at));
}

/* Crowds are numbered in the order of atomics. */
void b3solver_check_load(solve_run *run)
{
    const solve_view host = b3solver_host_view(&run->host);
    const solve_setup *setup = host.setup;
    const u32 compared = KIND_FIXED | KIND_CROWDED | KIND_CAUSE;
    const u32 *kinds =
        b3solver_fetch_section(run, WORK_SCRATCH, setup->scratch.kinds, setup->count.bodies);
    for (uint32_t body = 0; body < setup->count.bodies && runtime_ok(run->rt); body++)
        b3solver_expect_word(run, "the kind of body", body, 0, kinds[body] & compared,
                             SCRATCH(&host, u32, kinds)[body] & compared);
    expect_floats(run, "body", setup->scratch.motions, setup->count.bodies, BODY_QUADS, 0);
}

void b3solver_check_link(solve_run *run)
{
    const solve_setup *setup = &run->plan.setup;
    b3solver_expect_section(run, "the bodies of unit", WORK_POOL, setup->pool.links,
                            setup->count.units, sizeof(unit_links));
    b3solver_expect_section(run, "size bin", WORK_POOL, setup->pool.size_bins, SIZE_BINS,
                            sizeof(u32));
}

void b3solver_check_begin(solve_run *run)
{
    const solve_setup *setup = &run->plan.setup;
    b3solver_check_load(run);
    if (setup->step.integrator == INTEGRATE_SUBSTEPS)
        expect_floats(run, "the travel of body", setup->scratch.travels, setup->count.bodies,
                      TRAVEL_QUADS, 0);
}

/* The keys are compared after the global batches, when all of them are final. */
void b3solver_check_cells(solve_run *run)
{
    b3solver_check_load(run);
    b3solver_check_link(run);
}

/* Which bucket a cell joins depends on the order of atomics, so only a key's level is compared. */
void b3solver_check_global(solve_run *run)
{
    const solve_view host = b3solver_host_view(&run->host);
    const u32 *keys = b3solver_fetch_section(run, WORK_KEYS, 0, host.setup->count.units);
    for (uint32_t unit = 0; unit < host.setup->count.units && runtime_ok(run->rt); unit++) {
        if (host.keys[unit] < MAX_BATCHES)
            b3solver_expect_word(run, "the batch of unit", unit, 0, keys[unit], host.keys[unit]);
        else
            b3solver_expect_word(run, "the grid of unit", unit, 0,
                                 level_of_key(host.setup, keys[unit]),
                                 level_of_key(host.setup, host.keys[unit]));
        host.keys[unit] = keys[unit];
    }
}

void b3solver_check_group(solve_run *run)
{
    b3solver_expect_section(run, "slot", WORK_ORDER, 0, run->plan.setup.count.units, sizeof(u32));
    b3solver_expect_section(run, "the start of key", WORK_STARTS, 0, run->plan.key_count + 1,
                            sizeof(u32));
}

void b3solver_check_share(solve_run *run)
{
    uint32_t count = run->plan.setup.count.units;
    b3solver_expect_section(run, "body A of slot", WORK_KEYS, 0, count, sizeof(u32));
    b3solver_expect_section(run, "body B of slot", WORK_SPARE_KEYS, 0, count, sizeof(u32));
}

/* The order within a batch is free, so this compares each slot's batch and each unit's key and
 * batch. */
void b3solver_check_batch(solve_run *run)
{
    const solve_view host = b3solver_host_view(&run->host);
    uint32_t count = host.setup->count.units;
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

static size_t device_record_word(const solve_run *run, uint32_t slot, uint32_t word)
{
    size_t quads = quads_for_flags(run->plan.setup.flags);
    uint32_t lanes = run->rt->lanes;
    if (lanes > 1)
        return (slot / lanes * quads * 4 + word) * lanes + slot % lanes;
    return ((slot / GPU_TILE_SLOTS * quads + word / 4) * GPU_TILE_SLOTS + slot % GPU_TILE_SLOTS) *
               4 +
           word % 4;
}

void b3solver_check_convert(solve_run *run)
{
    const solve_view host = b3solver_host_view(&run->host);
    const solve_setup *setup = host.setup;
    uint32_t count = setup->count.units;
    b3solver_check_share(run);
    b3solver_expect_section(run, "the detail of slot", WORK_SPARE_ORDER, 0, count, sizeof(u32));
    b3solver_expect_section(run, "the fault of unit", WORK_SCRATCH, setup->scratch.causes, count,
                            1);
    const u32 *records =
        b3solver_fetch_section(run, WORK_POOL, 0, run->plan.bytes[WORK_POOL] / sizeof(u32));
    for (uint32_t slot = 0; slot < count && runtime_ok(run->rt); slot++) {
        unit_name unit = name_of(&host, host.order[slot] & ENTRY_UNIT);
        for (uint32_t word = 0; unit.kind == UNIT_CONTACT && word < 4 * record_quads(&host); word++)
            b3solver_expect_float(run, "contact", unit.index, word,
                                  records[device_record_word(run, slot, word)],
                                  load_word(record_start(&host, slot), word));
    }
    /* Of a row that is not solved only the last quad, its state, is ever written. */
    expect_floats(run, "row", setup->scratch.rows, setup->count.rows, ROW_QUADS, ROW_QUADS - 1);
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
        if (kind->written && job_has(job, array))
            b3solver_expect_records(run, kind->name, job->device[array], 0, run->host.arrays[array],
                                    job->counts[kind->per], kind->record_bytes);
    }
    /* What follows can depend on which body owns a cell, and only steers guesses. */
    b3solver_expect_section(run, "the report, record", WORK_SCRATCH, 0, 1,
                            offsetof(solve_status, world_faults));
}
