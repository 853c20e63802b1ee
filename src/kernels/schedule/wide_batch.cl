/* The determinism sort and the batching of one bucket, by a wide group. */
#include "schedule/bucket_sort.cl"

#define ENDS_AHEAD 3 /* fit_first reads this many past the last */

/* What a group keeps of a bucket once it is sorted. The first two take the place of the keys. */
typedef struct local_bucket {
    __local u32 *ends;  /* a unit: see local_ends; 0 once it has its batch */
    __local u32 *notes; /* a unit */
    __local u32 *entries;
    __local u32 *table; /* a local number: its body, and later the batches taken there */
    u32 count, table_size;
} local_bucket;

/* A small number for each of the bucket's bodies: its place in a hash table, from 1 on. */
MATH u32 local_number(local_bucket b, u32 body)
{
    for (u32 at = 1 + hash_below(body * 0x9E3779B1u, b.table_size - 1);;
         at = at + 1 == b.table_size ? 1 : at + 1) {
        u32 found = atomic_cmpxchg(b.table + at, NONE, body);
        if (found == NONE || found == body)
            return at;
    }
}

/* Both ends' places in the table, in bytes, in one word. A unit that owns one body names it twice,
 * and one that owns none stays in batch 0. */
MATH u32 local_ends(local_bucket b, unit_links links)
{
    if (!is_owned(links.a) && !is_owned(links.b))
        return 0;
    return local_number(b, is_owned(links.a) ? links.a : links.b) << 2 |
           local_number(b, is_owned(links.b) ? links.b : links.a) << 18;
}

MATH __local u32 *batches_at(local_bucket b, u32 offset)
{
    return (__local u32 *)((__local u8 *)b.table + offset);
}

/* The one serial part, kept as short as it can be. It notes for each unit the bit of the first of
 * 32 batches that is free at its bodies, or 0. */
MATH void fit_first(local_bucket b)
{
    u32 ends = b.ends[0], next = b.ends[1], after = b.ends[2], at_a = 0, at_b = 0;
    _Pragma("unroll 4") for (u32 i = 0; i < b.count; i++)
    {
        u32 a = ends & 0xFFFFu, other = ends >> 16, next_a = next & 0xFFFFu, next_b = next >> 16;
        /* The next unit's masks are asked for now, and corrected below. */
        u32 at_next_a = *batches_at(b, next_a), at_next_b = *batches_at(b, next_b);
        ends = next;
        next = after;
        after = b.ends[i + ENDS_AHEAD];
        u32 taken = at_a | at_b, bit = ~taken & (taken + 1);
        *batches_at(b, a) = at_a | bit;
        *batches_at(b, other) = at_b | bit;
        b.notes[i] = bit;
        at_a = at_next_a | (next_a == a || next_a == other ? bit : 0);
        at_b = at_next_b | (next_b == a || next_b == other ? bit : 0);
    }
}

/* Gives out the 32 batches from `first_batch`, and counts the units that are left over. */
MATH void fit_round(local_bucket b, u32 first_batch, __local u32 *left_over)
{
    FOR_EACH_IN_GROUP (i, b.table_size)
        b.table[i] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (LOCAL_ID == 0 && b.count > 0)
        fit_first(b);
    barrier(CLK_LOCAL_MEM_FENCE);
    FOR_EACH_IN_GROUP (i, b.count) {
        if (b.ends[i] != 0 && b.notes[i] == 0) {
            atomic_inc(left_over);
        } else if (b.ends[i] != 0) {
            b.entries[i] |= (first_batch + 31 - LEADING_ZEROS(b.notes[i])) << ENTRY_BATCH_SHIFT;
            b.ends[i] = 0;
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
}

/* Units of one batch share no body, so the order of each kind within it is left to the atomics. */
MATH void place_by_batch(const solve_view *view, local_bucket b, u32 first_slot,
                         __local u32 *places)
{
    for (u32 kind = UNIT_CONTACT; kind < kinds_of_unit(view); kind++) {
        FOR_EACH_IN_GROUP (i, b.count)
            if (is_of_kind(view, b.entries[i], kind))
                b.notes[i] = atomic_inc(places + (b.entries[i] >> ENTRY_BATCH_SHIFT));
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    for (u32 batch = 0, first = 0; LOCAL_ID == 0 && first < b.count; batch++) {
        u32 size = places[batch];
        write_runs(view, first_slot + first, size);
        places[batch] = first_slot + first;
        first += size;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    FOR_EACH_IN_GROUP (i, b.count) {
        u32 entry = b.entries[i], slot = places[entry >> ENTRY_BATCH_SHIFT] + b.notes[i];
        view->order[slot] = entry;
        store_links(view, slot, POOL(view, unit_links, links)[entry & ENTRY_UNIT]);
    }
}

/* A bucket takes one of two paths, by its size. The other runs with a count of 0, so that every
 * barrier is reached by all or by none. */
MATH void batch_bucket(const solve_view *view, u32 key, __local void *shared)
{
    u32 capacity = view->value;
    __local u32 *places = shared, *left_over = places + MAX_BATCHES;
    __local u64 *memory = (__local u64 *)shared + LOCAL_BUCKET_BYTES / sizeof(u64);
    u32 first = view->starts[key], size = view->starts[key + 1] - first;
    bool sorts = has_flag(view, SETUP_SORT);
    u32 count =
        size + ENDS_AHEAD <= capacity && view->setup->capacity.bodies < KEY_BODY - 1 ? size : 0;
    u32 large_count = size - count;
    __global sort_entry *large = bucket_entries(view, first);
    __local u32 *words = (__local u32 *)memory;
    local_bucket b = {words,
                      words + capacity,
                      words + 2 * capacity,
                      words + 3 * capacity,
                      count,
                      fewer(3 * count, 2 * capacity)};

    if (LOCAL_ID == 0) {
        *left_over = 0;
        shared_raise(&STATUS(view)->largest_bucket, size);
    }
    FOR_EACH_IN_GROUP (i, count)
        memory[i] =
            sorts ? local_key(view, view->order[first + i], i) : (u64)i << KEY_PLACE_BITS | i;
    FOR_EACH_IN_GROUP (i, large_count)
        large[i] = entry_of_unit(view, view->order[first + i]);
    FOR_EACH_IN_GROUP (i, b.table_size)
        b.table[i] = NONE;
    FOR_EACH_IN_GROUP (i, MAX_BATCHES)
        places[i] = 0;
    GROUP_BARRIER();

    sort_keys(memory, sorts ? count : 0);
    sort_in_place(view, large, sorts ? large_count : 0);
    FOR_EACH_IN_GROUP (i, count)
        settle_unit(view, memory, count, i, view->order + first, b.entries);
    GROUP_BARRIER();

    FOR_EACH_IN_GROUP (i, count + ENDS_AHEAD)
        b.ends[i] = i < count ? local_ends(b, POOL(view, unit_links, links)[b.entries[i]]) : 0;
    if (LOCAL_ID == 0 && large_count > 0)
        batch_sorted_serially(view, key, large);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (u32 batch = 0; batch < (*left_over > 0 ? MAX_BATCHES : 32); batch += 32)
        fit_round(b, batch, left_over);
    place_by_batch(view, b, first, places);
}

/* The first key from this one on, in steps of the launch, that has any units. */
MATH u32 next_bucket(const solve_view *view, u32 key, u32 end)
{
    while (key < end && view->starts[key] == view->starts[key + 1])
        key += view->groups;
    return key;
}

/* The value is how many units local memory has room for. */
KERNEL(batch_buckets)
{
    settle_outside_buckets(view);
    u32 end = end_of_buckets(view);
    for (u32 key = next_bucket(view, MAX_BATCHES + view->group, end); key < end;
         key = next_bucket(view, key + view->groups, end)) {
        batch_bucket(view, key, shared);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}
