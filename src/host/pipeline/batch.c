#include "stages/batch.h"

#include "pipeline/check.h"
#include "support/integers.h"

enum {
    LEAST_GROUP = 32,
    MOST_GROUP = 128,
    UNITS_AN_ITEM = 2,
    OTHER_LOCAL_BYTES = 512, /* what the kernel declares itself, and more */
    CAPACITY_STEP = 64,
};

static uint32_t end_key(const solve_run *run)
{
    return run->plan.setup.unit_count > 0 ? phase_first_key(&run->plan.setup, PHASE_UNUSED)
                                          : MAX_BATCHES;
}

/* How many units a group gets local memory for. The less, the more groups a GPU runs at once. A
 * larger bucket is batched slowly, so this leaves room above the largest of an earlier solve. */
static uint32_t local_capacity(const solve_run *run)
{
    const runtime *rt = run->rt;
    if (rt->group_limit == 1)
        return 1;
    uint64_t room = rt->local_memory_bytes - min_u64(rt->local_memory_bytes, OTHER_LOCAL_BYTES);
    uint32_t wanted = run->plan.setup.unit_count;
    if (run->earlier && !run->plan.alone)
        wanted =
            min_u32(wanted, max_u32(run->earlier->largest_bucket, run->plan.usual_bucket) / 2 * 3);
    wanted = (wanted / CAPACITY_STEP + 2) * CAPACITY_STEP;
    return max_u32(CAPACITY_STEP,
                   (uint32_t)min_u64(min_u32(wanted, MOST_LOCAL_UNITS), room / LOCAL_UNIT_BYTES));
}

static void on_device(solve_run *run)
{
    uint32_t capacity = local_capacity(run);
    uint32_t size =
        max_u32(min_u32(run->plan.usual_bucket / UNITS_AN_ITEM, MOST_GROUP), LEAST_GROUP);
    LAUNCH(run->rt, KERNEL_BATCH_BUCKETS, end_key(run) - MAX_BATCHES,
           run->plan.alone ? WIDE_GROUP : size, WORK_ARGS(run), CALLER_ARGS(run),
           ARG_LOCAL((size_t)capacity * LOCAL_UNIT_BYTES), ARG_U32(capacity));
}

static void on_host(solve_run *run)
{
    settle_outside_buckets(&run->host);
    for (uint32_t key = MAX_BATCHES; key < end_key(run); key++)
        batch_bucket_serially(&run->host, key);
}

/* The order within a batch is free, so this compares each slot's batch and each unit's key and
 * batch. The host then goes on with the device's order. */
static void check(solve_run *run)
{
    uint32_t count = run->plan.setup.unit_count;
    const u32 *theirs = b3solver_fetch(run, run->work->device[order_buffer(run)].mem, 0,
                                       (uint64_t)count * sizeof(u32));
    u32 *ours = run->host.order, *slot_of = run->host.spare_order;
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
    for (uint32_t slot = 0; slot < count && runtime_ok(run->rt); slot++) {
        ours[slot] = theirs[slot];
        store_links(&run->host, slot, POOL(&run->host, unit_links, links)[ours[slot] & ENTRY_UNIT]);
    }
    b3solver_expect_links(run);
}

const stage b3solver_batch_stage = {"batch", on_device, on_host, check};
