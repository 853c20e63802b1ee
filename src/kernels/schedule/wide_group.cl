/* Groups the units by key, from what key_counts.h leaves. It takes two launches at most, where a
 * sort and a search take up to seven. The order within a key is that of the atomics; the batch
 * stage sorts the buckets. */
#include "primitives/group.cl"
#include "schedule/batch.h"

MATH void set_first_slot(const solve_view *view, u32 counter, u32 slot)
{
    *counter_at(view, counter) = slot;
    if (counter >= UNIT_KINDS * MAX_BATCHES)
        view->starts[counter - EXTRA_COUNTERS] = slot;
    else if (counter % UNIT_KINDS == 0)
        view->starts[counter / UNIT_KINDS] = slot;
}

/* For one group: turns each counter into its first slot, skipping the buckets that are not in use.
 * Here and below, a work-item's loads come first, since a compiler will not move one past a store.
 */
MATH void find_starts(const solve_view *view, bool acts, __local u32 *scratch)
{
    u32 end = end_of_buckets(view), idle = level_first_key(view->setup, LEVEL_UNUSED) - end;
    u32 used = end + EXTRA_COUNTERS, count = acts ? used + UNUSED_KEYS + 1 : 0, before = 0;
    u32 each = fewer((count + LOCAL_SIZE - 1) / LOCAL_SIZE, LOADED_AT_ONCE);
    for (u32 tile = 0; tile < count; tile += each * LOCAL_SIZE) {
        u32 first = tile + each * LOCAL_ID, own_end = fewer(first + each, count), sum = 0, total;
        u32 counters[LOADED_AT_ONCE], sizes[LOADED_AT_ONCE];
        UNROLL
        for (u32 i = 0; i < LOADED_AT_ONCE; i++) {
            counters[i] = first + i < used ? first + i : first + i + idle;
            sizes[i] = first + i < own_end ? *counter_at(view, counters[i]) : 0;
            sum += sizes[i];
        }
        u32 slot = before + group_exclusive_sum(sum, scratch, &total);
        UNROLL
        for (u32 i = 0; i < LOADED_AT_ONCE; slot += sizes[i++])
            if (first + i < own_end)
                set_first_slot(view, counters[i], slot);
        before += total;
    }
    GROUP_BARRIER();
    u32 slot = acts ? view->starts[end + idle] : 0;
    FOR_EACH_IN_GROUP (i, acts ? idle : 0)
        view->starts[end + i] = slot;
}

MATH void place_in_order(const solve_view *view, u32 count, u32 item, u32 items)
{
    for (u32 first = item; first < count; first += LOADED_AT_ONCE * items) {
        u32 slots[LOADED_AT_ONCE];
        UNROLL
        for (u32 i = 0; i < LOADED_AT_ONCE; i++) {
            u32 unit = fewer(first + i * items, count - 1);
            slots[i] = *counter_of(view, unit, view->keys[unit]) + view->spare_keys[unit];
        }
        UNROLL
        for (u32 i = 0; i < LOADED_AT_ONCE; i++)
            if (first + i * items < count)
                view->order[slots[i]] = first + i * items;
    }
}

/* For one group that `acts`; any other only passes the barriers. Local memory has a word, and then
 * GROUP_SUM_WORDS. */
MATH void close_counted_keys(const solve_view *view, bool acts, __local u32 *words)
{
    finish_batching(view, acts ? STATUS(view)->global_count : 0, view->value & GLOBAL_RANKED,
                    words);
    find_starts(view, acts, words + 1);
    place_in_order(view, acts && (view->value & GLOBAL_PLACES) ? counts_of(view).units : 0,
                   LOCAL_ID, LOCAL_SIZE);
}

/* Takes the place of finish_global_batches. */
KERNEL(close_keys)
{
    close_counted_keys(view, true, shared);
}

KERNEL(place_units)
{
    place_in_order(view, counts_of(view).units, get_global_id(0), get_global_size(0));
}
