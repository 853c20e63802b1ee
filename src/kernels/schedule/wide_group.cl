/* Groups the units by key, from what key_counts.h leaves. It takes two launches at most, where a
 * sort and a search take up to seven. The order within a key is that of the atomics; the batch
 * stage sorts the buckets. */
#include "primitives/group.cl"
#include "schedule/batch.h"

/* For one group: turns each counter into its first slot. Few of the buckets of small islands may be
 * in use, so it scans only those. */
MATH void find_starts(const solve_view *view, __local u32 *scratch)
{
    __global u32 *counters = POOL(view, u32, key_counts);
    u32 end = end_of_buckets(view), idle = level_first_key(view->setup, LEVEL_UNUSED) - end;
    u32 used = end + EXTRA_COUNTERS, scanned = used + UNUSED_KEYS + 1, sum = 0, total;
    index_range own = share_of(LOCAL_ID, (scanned + LOCAL_SIZE - 1) / LOCAL_SIZE, scanned);
    for (u32 i = own.begin; i < own.end; i++)
        sum += counters[i < used ? i : i + idle];
    u32 slot = group_exclusive_sum(sum, scratch, &total);
    for (u32 i = own.begin; i < own.end; i++) {
        u32 at = i < used ? i : i + idle, count = counters[at];
        counters[at] = slot;
        if (at >= UNIT_KINDS * MAX_BATCHES)
            view->starts[at - EXTRA_COUNTERS] = slot;
        else if (at % UNIT_KINDS == 0)
            view->starts[at / UNIT_KINDS] = slot;
        slot += count;
    }
    GROUP_BARRIER();
    slot = view->starts[end + idle];
    FOR_EACH_IN_GROUP (i, idle)
        view->starts[end + i] = slot;
}

/* All the loads come first, since a compiler will not move one past a store. */
MATH void place_in_order(const solve_view *view, u32 count)
{
    u32 stride = get_global_size(0);
    for (u32 first = get_global_id(0); first < count; first += PLACED_AT_ONCE * stride) {
        u32 slots[PLACED_AT_ONCE];
        UNROLL
        for (u32 i = 0; i < PLACED_AT_ONCE; i++) {
            u32 unit = fewer(first + i * stride, count - 1);
            slots[i] = *counter_of(view, unit, view->keys[unit]) + view->spare_keys[unit];
        }
        UNROLL
        for (u32 i = 0; i < PLACED_AT_ONCE; i++)
            if (first + i * stride < count)
                view->order[slots[i]] = first + i * stride;
    }
}

/* Takes the place of finish_global_batches, and has its value, with GLOBAL_PLACES too. Local
 * memory has a word, and then GROUP_SUM_WORDS. */
KERNEL(close_keys)
{
    __local u32 *words = shared;
    finish_batching(view, view->value & GLOBAL_RANKED, words);
    find_starts(view, words + 1);
    place_in_order(view, view->value & GLOBAL_PLACES ? counts_of(view).units : 0);
}

KERNEL(place_units)
{
    place_in_order(view, counts_of(view).units);
}
