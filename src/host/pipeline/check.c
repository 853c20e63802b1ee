#include "pipeline/check.h"

#include "common/constraints.h"
#include "support/integers.h"

const void *b3solver_fetch(solve_run *run, cl_mem mem, uint64_t offset, uint64_t bytes)
{
    host_buffer *fetched = &run->work->fetched;
    if (!b3solver_grow_host_buffer(run->rt, fetched, bytes + 1))
        return NULL;
    b3solver_read_mem(run->rt, fetched->data, mem, offset, bytes);
    return b3solver_finish(run->rt) == B3SOLVER_OK ? fetched->data : NULL;
}

/* Devices differ in the NaNs that they make and in the signs of zeros. Neither reaches the caller.
 */
static uint32_t canonical(uint32_t bits)
{
    uint32_t magnitude = bits & 0x7FFFFFFFu;
    return magnitude > 0x7F800000u ? NONE : magnitude == 0 ? 0 : bits;
}

bool b3solver_expect_word(solve_run *run, const char *what, uint32_t index, uint32_t word,
                          uint32_t on_device, uint32_t on_host)
{
    if (on_device != on_host)
        b3solver_fail(
            &run->rt->errors, B3SOLVER_ERROR_MISMATCH,
            "stage \"%s\" differs at %s %u, word %u: 0x%08x on the device, 0x%08x on the host",
            run->rt->stage, what, (unsigned)index, (unsigned)word, (unsigned)on_device,
            (unsigned)on_host);
    return runtime_ok(run->rt);
}

static void expect_float(solve_run *run, const char *what, uint32_t index, uint32_t word,
                         uint32_t on_device, uint32_t on_host)
{
    if (canonical(on_device) != canonical(on_host))
        b3solver_expect_word(run, what, index, word, on_device, on_host);
}

void b3solver_expect_records(solve_run *run, const char *what, cl_mem mem, uint64_t offset,
                             const void *on_host, uint32_t count, uint32_t record_bytes)
{
    uint64_t bytes = (uint64_t)count * record_bytes;
    const unsigned char *on_device = b3solver_fetch(run, mem, offset, bytes);
    uint32_t step = min_u32(record_bytes, sizeof(u32));
    for (uint64_t at = 0; at < bytes && runtime_ok(run->rt); at += step) {
        uint32_t theirs = 0, ours = 0;
        memcpy(&theirs, on_device + at, step);
        memcpy(&ours, (const unsigned char *)on_host + at, step);
        if (theirs != ours)
            b3solver_expect_word(run, what, (uint32_t)(at / record_bytes),
                                 (uint32_t)(at % record_bytes / step), theirs, ours);
    }
}

void b3solver_expect_section(solve_run *run, const char *what, work_buffer buffer, uint32_t first,
                             uint32_t count, uint32_t record_bytes)
{
    uint64_t offset = (uint64_t)first * sizeof(quad);
    const unsigned char *on_host = run->work->host[buffer].data;
    b3solver_expect_records(run, what, run->work->device[buffer].mem, offset, on_host + offset,
                            count, record_bytes);
}

/* Compares a section of the scratch that has `quads` of floats a body. */
static void expect_body_floats(solve_run *run, const char *what, uint32_t first, uint32_t quads)
{
    uint32_t count = run->plan.setup.body_count, words = 4 * quads;
    const u32 *on_host = run->host.scratch + 4 * (size_t)first;
    const u32 *on_device =
        b3solver_fetch(run, run->work->device[WORK_SCRATCH].mem, (uint64_t)first * sizeof(quad),
                       (uint64_t)count * quads * sizeof(quad));
    for (uint32_t at = 0; at < count * words && runtime_ok(run->rt); at++)
        expect_float(run, what, at / words, at % words, on_device[at], load_word(on_host, at));
}

/* Crowds are numbered in the order of atomics, which is free. */
static void expect_kinds(solve_run *run)
{
    const solve_setup *setup = &run->plan.setup;
    const u32 compared = KIND_FIXED | KIND_CROWDED | KIND_CAUSE;
    const u32 *on_device = b3solver_fetch(run, run->work->device[WORK_SCRATCH].mem,
                                          (uint64_t)setup->scratch.kinds * sizeof(quad),
                                          (uint64_t)setup->body_count * sizeof(u32));
    for (uint32_t body = 0; body < setup->body_count && runtime_ok(run->rt); body++)
        b3solver_expect_word(run, "the kind of body", body, 0, on_device[body] & compared,
                             SCRATCH(&run->host, u32, kinds)[body] & compared);
}

void b3solver_expect_bodies(solve_run *run, bool travelled)
{
    const solve_setup *setup = &run->plan.setup;
    expect_kinds(run);
    expect_body_floats(run, "body", setup->scratch.motions, BODY_QUADS);
    if (travelled && (setup->flags & SETUP_TRAVEL))
        expect_body_floats(run, "the travel of body", setup->scratch.travels, TRAVEL_QUADS);
}

static size_t device_record_word(const solve_run *run, uint32_t slot, uint32_t word)
{
    size_t quads = run->plan.setup.record_quads;
    uint32_t lanes = run->rt->lanes;
    if (lanes > 1)
        return (slot / lanes * quads * 4 + word) * lanes + slot % lanes;
    return ((slot / GPU_TILE_SLOTS * quads + word / 4) * GPU_TILE_SLOTS + slot % GPU_TILE_SLOTS) *
               4 +
           word % 4;
}

void b3solver_expect_links(solve_run *run)
{
    uint32_t count = run->plan.setup.unit_count;
    b3solver_expect_section(run, "body A of slot", WORK_KEYS, 0, count, sizeof(u32));
    b3solver_expect_section(run, "body B of slot", WORK_KEYS_SPARE, 0, count, sizeof(u32));
}

void b3solver_expect_constraints(solve_run *run)
{
    const solve_setup *setup = &run->plan.setup;
    b3solver_expect_links(run);
    b3solver_expect_section(run, "the detail of slot", spare_order_buffer(run), 0,
                            setup->unit_count, sizeof(u32));
    b3solver_expect_section(run, "the fault of unit", WORK_SCRATCH, setup->scratch.causes,
                            setup->unit_count, 1);
    const u32 *on_device =
        b3solver_fetch(run, run->work->device[WORK_POOL].mem, 0, run->plan.bytes[WORK_POOL]);
    for (uint32_t slot = 0; slot < setup->unit_count && runtime_ok(run->rt); slot++) {
        uint32_t unit = run->host.order[slot] & ENTRY_UNIT;
        uint32_t words = unit < setup->contact_count ? 4 * setup->record_quads : 0;
        for (uint32_t word = 0; word < words; word++)
            expect_float(run, "contact", unit, word, on_device[device_record_word(run, slot, word)],
                         load_word(record_start(&run->host, slot), word));
    }
    const u32 *rows = b3solver_fetch(run, run->work->device[WORK_SCRATCH].mem,
                                     (uint64_t)setup->scratch.rows * sizeof(quad),
                                     (uint64_t)setup->row_count * ROW_QUADS * sizeof(quad));
    /* Of a row that is not solved only the last quad, its state, is ever written. */
    for (uint32_t row = 0; row < setup->row_count && runtime_ok(run->rt); row++)
        for (uint32_t word = 4 * (ROW_QUADS - 1); word < 4 * ROW_QUADS; word++)
            expect_float(run, "row", row, word, rows[(size_t)row * 4 * ROW_QUADS + word],
                         load_word(row_words(&run->host, row), word));
}
