/* Sorts one bucket's units and batches them by first fit, with one thread. The bucket's part of the
 * order ends up by batch, and within a batch by kind and then in sorted order. The stage also
 * settles what is in no bucket. */
#ifndef B3SOLVER_SCHEDULE_BATCH_H
#define B3SOLVER_SCHEDULE_BATCH_H

#include "schedule/global_batches.h"
#include "work/heads.h"

#define RADIX_SORTED_UNITS 32 /* fewer sort faster by merging */
#define INSERTED_UNITS 12     /* and up to this many by insertion */

/* What a wide group needs in local memory for a unit, and the most units that it can hold. */
#define LOCAL_UNIT_BYTES 20
#define MOST_LOCAL_UNITS 4096
#define LOCAL_BUCKET_BYTES (4 * MAX_BATCHES + 8) /* besides */

MATH void counts_to_places(u32 *counts, u32 count, u32 first)
{
    for (u32 i = 0; i < count; i++) {
        u32 size = counts[i];
        counts[i] = first;
        first += size;
    }
}

/* Two entries a slot, so each bucket has room to merge. */
MATH GLOBAL sort_entry *bucket_entries(const solve_view *view, u32 first_slot)
{
    return POOL(view, sort_entry, sort_entries) + 2 * (size_t)first_slot;
}

MATH void merge_runs(const solve_view *view, GLOBAL const sort_entry *from, GLOBAL sort_entry *to,
                     u32 left, u32 middle, u32 end)
{
    u32 at = left;
    u32 right = middle;
    while (left < middle && right < end) {
        u32 take_right = comes_before(view, from[right], from[left]);
        to[at++] = from[left + ((right - left) & (0u - take_right))];
        right += take_right;
        left += 1 - take_right;
    }
    while (left < middle)
        to[at++] = from[left++];
    while (right < end)
        to[at++] = from[right++];
}

/* Leaves the result in `entries`. */
MATH void merge_sort(const solve_view *view, GLOBAL sort_entry *entries, GLOBAL sort_entry *spare,
                     u32 count)
{
    for (u32 run = 1; run < count; run *= 2) {
        for (u32 left = 0; left < count; left += 2 * run)
            merge_runs(view, entries, spare, left, fewer(left + run, count),
                       fewer(left + 2 * run, count));
        for (u32 i = 0; i < count; i++)
            entries[i] = spare[i];
    }
}

MATH void sort_by_digit(GLOBAL const sort_entry *from, GLOBAL sort_entry *to, u32 count, u32 shift)
{
    u32 places[256] = {0};
    for (u32 i = 0; i < count; i++)
        places[from[i].a >> shift & 0xFFu]++;
    counts_to_places(places, 256, 0);
    for (u32 i = 0; i < count; i++)
        to[places[from[i].a >> shift & 0xFFu]++] = from[i];
}

MATH void insertion_sort(const solve_view *view, GLOBAL sort_entry *entries, u32 count)
{
    for (u32 i = 1; i < count; i++) {
        sort_entry entry = entries[i];
        u32 place = i;
        for (; place > 0 && comes_before(view, entry, entries[place - 1]); place--)
            entries[place] = entries[place - 1];
        entries[place] = entry;
    }
}

/* Sorts by the first body with a radix sort, and then each run of the same body by the rest. The
 * value that stands for a fixed body sorts last in any digits that can hold body_count + 1.
 * Returns the half of `entries` that holds the result. */
MATH GLOBAL sort_entry *sort_bucket(const solve_view *view, GLOBAL sort_entry *entries, u32 count)
{
    GLOBAL sort_entry *spare = entries + count;
    if (count < RADIX_SORTED_UNITS) {
        merge_sort(view, entries, spare, count);
        return entries;
    }
    u32 digits = (39 - LEADING_ZEROS(view->setup->capacity.bodies + 1)) / 8;
    for (u32 pass = 0; pass < digits; pass++) {
        GLOBAL sort_entry *sorted = spare;
        sort_by_digit(entries, sorted, count, pass * 8);
        spare = entries;
        entries = sorted;
    }
    for (u32 first = 0, end = 1; first < count; first = end++) {
        while (end < count && entries[first].a == entries[end].a)
            end++;
        if (end - first > INSERTED_UNITS)
            merge_sort(view, entries + first, spare, end - first);
        else
            insertion_sort(view, entries + first, end - first);
    }
    return entries;
}

/* Cuts the batch that has `size` slots from `first` on into runs. */
MATH void write_runs(const solve_view *view, u32 first, u32 size)
{
    GLOBAL u8 *runs = SCRATCH(view, u8, runs) + first;
    for (u32 length; size > 0; size -= length, runs += length) {
        length = fewer(size, MAX_RUN);
        runs[0] = runs[length - 1] = (u8)(length - 1);
    }
}

/* A batch keeps each kind of unit together, so that a vector or a warp seldom has two. */
MATH u32 kinds_of_unit(const solve_view *view)
{
    return has_flag(view, SETUP_JOINTS) ? UNIT_KINDS : 1;
}

MATH bool is_of_kind(const solve_view *view, u32 entry, u32 kind)
{
    return !has_flag(view, SETUP_JOINTS) || name_of(view, entry & ENTRY_UNIT).kind == kind;
}

MATH void batch_sorted_serially(const solve_view *view, u32 key, GLOBAL sort_entry *sorted)
{
    u32 first = view->starts[key];
    u32 count = view->starts[key + 1] - first;
    u32 grid = fewer(level_of_key(view->setup, key), LEVEL_LAST_GRID) - LEVEL_FIRST_GRID;
    GLOBAL u64 *masks = POOL(view, u64, batch_masks) + (size_t)grid * view->setup->capacity.bodies;
    u32 places[MAX_BATCHES] = {0};
    sort_entry previous = {NONE, NONE, 0};
    for (u32 i = 0; i < count; i++) {
        sort_entry entry = sorted[i];
        if (is_duplicate(view, previous, entry))
            leave_out_duplicate(view, entry.unit);
        previous = entry;
        unit_links links = POOL(view, unit_links, links)[entry.unit];
        u64 at_a = is_owned(links.a) ? masks[links.a] : 0;
        u64 at_b = is_owned(links.b) ? masks[links.b] : 0;
        u32 batch = first_free_batch(at_a | at_b);
        if (is_owned(links.a))
            masks[links.a] = at_a | (u64)1 << batch;
        if (is_owned(links.b))
            masks[links.b] = at_b | (u64)1 << batch;
        places[batch]++;
        sort_entry batched = {links.a, links.b, entry.unit | batch << ENTRY_BATCH_SHIFT};
        sorted[i] = batched;
    }
    for (u32 batch = 0, slot = first; slot < first + count; slot += places[batch++])
        write_runs(view, slot, places[batch]);
    counts_to_places(places, MAX_BATCHES, first);
    for (u32 kind = UNIT_CONTACT; kind < kinds_of_unit(view); kind++)
        for (u32 i = 0; i < count; i++) {
            if (!is_of_kind(view, sorted[i].unit, kind))
                continue;
            unit_links links = {sorted[i].a, sorted[i].b};
            u32 slot = places[sorted[i].unit >> ENTRY_BATCH_SHIFT]++;
            view->order[slot] = sorted[i].unit;
            store_links(view, slot, links);
        }
}

MATH void batch_bucket_serially(const solve_view *view, u32 key)
{
    u32 first = view->starts[key];
    u32 count = view->starts[key + 1] - first;
    if (count == 0)
        return;
    shared_raise(&STATUS(view)->largest_bucket, count);
    GLOBAL sort_entry *entries = bucket_entries(view, first);
    for (u32 i = 0; i < count; i++) {
        PREFETCH(POOL(view, unit_links, links) + view->order[first + fewer(i + 16, count - 1)]);
        PREFETCH(entries + count + i);
        PREFETCH(view->keys + first + i);
        PREFETCH(view->spare_keys + first + i);
        entries[i] = entry_of_unit(view, view->order[first + i]);
    }
    if (has_flag(view, SETUP_SORT))
        entries = sort_bucket(view, entries, count);
    batch_sorted_serially(view, key, entries);
}

/* For a whole launch: the heads of the slots that are in no bucket. */
MATH void settle_outside_buckets(const solve_view *view)
{
    FOR_EACH (view, slot, view->starts[MAX_BATCHES])
        store_links(view, slot, POOL(view, unit_links, links)[view->order[slot]]);
    u32 unused = view->starts[level_first_key(view->setup, LEVEL_UNUSED)];
    FOR_EACH (view, i, tile_count(view) * LANES - unused) {
        store_links(view, unused + i, no_links(view));
        if (unused + i >= counts_of(view).units)
            view->order[unused + i] = 0;
    }
}

/* The key after the last bucket that is in use. */
MATH u32 end_of_buckets(const solve_view *view)
{
    return level_first_key(view->setup, LEVEL_ISLANDS) + island_bucket_count(view);
}

#ifndef WIDE_GROUPS
KERNEL(batch_buckets)
{
    settle_outside_buckets(view);
    for (u32 key = MAX_BATCHES + view->group; key < end_of_buckets(view); key += view->groups)
        batch_bucket_serially(view, key);
}
#endif

#endif
