#include "stages/batch.h"

#include "pipeline/check.h"

enum { BATCH_GROUP = 128 };

static uint32_t end_key(const solve_run *run)
{
    return run->plan.setup.unit_count > 0 ? phase_first_key(&run->plan.setup, PHASE_UNUSED)
                                          : MAX_BATCHES;
}

static void on_device(solve_run *run)
{
    LAUNCH(run->rt, KERNEL_BATCH_BUCKETS, end_key(run) - MAX_BATCHES,
           run->plan.alone ? WIDE_GROUP : BATCH_GROUP, WORK_ARGS(run), CALLER_ARGS(run),
           ARG_BUFFER(run->order), ARG_WORK(run, WORK_STARTS));
}

static void on_host(solve_run *run)
{
    for (uint32_t key = MAX_BATCHES; key < end_key(run); key++)
        batch_bucket_serially(&run->host, key);
}

/* The order within a batch is free, so this compares each slot's batch and each unit's key and
 * batch. The host then goes on with the device's order. */
static void check(solve_run *run)
{
    uint32_t count = run->plan.setup.unit_count;
    const u32 *theirs = b3solver_fetch(run, run->order->mem, 0, (uint64_t)count * sizeof(u32));
    u32 *ours = run->host.order, *slot_of = run->host.keys;
    for (uint32_t slot = 0; slot < count; slot++)
        slot_of[ours[slot] & ENTRY_UNIT] = slot;
    for (uint32_t key = 0, slot = 0; slot < count && runtime_ok(run->rt); slot++) {
        while (slot >= run->host.starts[key + 1])
            key++;
        u32 unit = theirs[slot] & ENTRY_UNIT;
        u32 place = unit < count ? slot_of[unit] : NONE;
        bool in_bucket = place >= run->host.starts[key] && place < run->host.starts[key + 1];
        if (b3solver_expect_word(run, "slot", slot, 0, theirs[slot],
                                 in_bucket ? ours[place] : ours[slot]) &&
            in_bucket) {
            b3solver_expect_word(run, "the batch of slot", slot, 0,
                                 theirs[slot] >> ENTRY_BATCH_SHIFT,
                                 ours[slot] >> ENTRY_BATCH_SHIFT);
            slot_of[unit] = NONE;
        }
    }
    if (runtime_ok(run->rt))
        memcpy(ours, theirs, count * sizeof(u32));
}

const stage b3solver_batch_stage = {"batch", on_device, on_host, check};
