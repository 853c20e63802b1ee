/* The determinism sort and the batching, a work-group a bucket. */
#include "stages/batch.h"

#if GROUP_LIMIT == 1

__kernel void batch_buckets(WORK_ARGUMENTS, CALLER_ARGUMENTS, __global u32 *order,
                            __global const u32 *starts)
{
    const solve_view view = CALLER_VIEW(0, order, starts);
    batch_bucket_serially(&view, MAX_BATCHES + get_group_id(0));
}

#else

/* What fits in 32 KB of local memory. */
#define LOCAL_UNITS ONE_CELL_UNITS
#define LOCAL_BODIES 2048

/* A bitonic network in which every comparator puts the lesser entry first, so that a count that is
 * no power of two needs no padding. A macro, since it serves both local and global memory. */
#define BITONIC_SORT(view, entries, count, fence)                                                  \
    for (u32 run = 1; run < (count); run *= 2) {                                                   \
        for (u32 gap = run; gap > 0; gap /= 2) {                                                   \
            for (u32 pair = LOCAL_ID; pair + (pair & ~(gap - 1)) < (count); pair += LOCAL_SIZE) {  \
                u32 low = pair + (pair & ~(gap - 1));                                              \
                u32 high = gap == run ? low ^ (2 * run - 1) : low + gap;                           \
                if (high < (count)) {                                                              \
                    sort_entry x = (entries)[low];                                                 \
                    sort_entry y = (entries)[high];                                                \
                    if (comes_before(view, y, x)) {                                                \
                        (entries)[low] = y;                                                        \
                        (entries)[high] = x;                                                       \
                    }                                                                              \
                }                                                                                  \
            }                                                                                      \
            barrier(fence);                                                                        \
        }                                                                                          \
    }

/* A small number for each of the bucket's bodies: its place in a hash table. */
MATH u32 local_number(__local u32 *table, u32 table_size, u32 body)
{
    for (u32 at = hash_below(body * 0x9E3779B1u, table_size);;
         at = at + 1 == table_size ? 0 : at + 1) {
        u32 found = atomic_cmpxchg(table + at, NONE, body);
        if (found == NONE || found == body)
            return at;
    }
}

/* Both ends' numbers in one word. A unit that owns one body names it twice, and one that owns none
 * names the mask after the last, which is full. */
MATH u32 local_numbers(__local u32 *table, u32 table_size, unit_links links)
{
    if (!is_owned(links.a) && !is_owned(links.b))
        return LOCAL_BODIES | LOCAL_BODIES << 16;
    return local_number(table, table_size, is_owned(links.a) ? links.a : links.b) |
           local_number(table, table_size, is_owned(links.b) ? links.b : links.a) << 16;
}

/* The one serial part, kept as short as it can be. It replaces each entry's local numbers, in `a`,
 * with the batches that were taken at its bodies when its turn came, in `a` and `b`. */
MATH void fit_first(__local sort_entry *entries, u32 count, __local u64 *masks)
{
    u32 ends = count > 0 ? entries[0].a : 0;
    u32 next = count > 1 ? entries[1].a : 0;
    u64 at_a = count > 0 ? masks[ends & 0xFFFFu] : 0, at_b = at_a;
    _Pragma("unroll 4") for (u32 i = 0; i < count; i++)
    {
        u32 a = ends & 0xFFFFu, b = ends >> 16, next_a = next & 0xFFFFu, next_b = next >> 16;
        /* The next unit's masks are asked for now, and corrected below. */
        u64 at_next_a = masks[next_a], at_next_b = masks[next_b];
        ends = next;
        next = i + 2 < count ? entries[i + 2].a : 0;
        u64 taken = at_a | at_b;
        u64 bit = ~taken & (taken + 1);
        masks[a] = at_a | bit;
        masks[b] = at_b | bit;
        entries[i].a = (u32)taken;
        entries[i].b = (u32)(taken >> 32);
        at_a = at_next_a | (next_a == a || next_a == b ? bit : 0);
        at_b = at_next_b | (next_b == a || next_b == b ? bit : 0);
    }
}

/* Units of one batch share no body, so their order within it is left to the atomics. */
MATH void place_by_batch(__local sort_entry *entries, u32 count, __local u32 *places,
                         __global u32 *order)
{
    FOR_EACH_IN_GROUP (i, count) {
        u64 taken = (u64)entries[i].b << 32 | entries[i].a;
        entries[i].a = ~taken == 0 ? 0 : first_free_batch(taken);
        entries[i].b = atomic_inc(places + entries[i].a);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (u32 batch = 0, first = 0; LOCAL_ID == 0 && first < count; batch++) {
        u32 size = places[batch];
        places[batch] = first;
        first += size;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    FOR_EACH_IN_GROUP (i, count)
        order[places[entries[i].a] + entries[i].b] = entries[i].unit | entries[i].a
                                                                           << ENTRY_BATCH_SHIFT;
}

/* A bucket takes one of two paths, by its size. The other runs with a count of 0, so that every
 * barrier is reached by all or by none. */
__kernel void batch_buckets(WORK_ARGUMENTS, CALLER_ARGUMENTS, __global u32 *order,
                            __global const u32 *starts)
{
    const solve_view view = CALLER_VIEW(0, order, starts);
    __local sort_entry entries[LOCAL_UNITS];
    __local u64 masks[LOCAL_BODIES + 1];
    __local u32 places[MAX_BATCHES];
    __local u32 *table = (__local u32 *)masks;
    u32 key = MAX_BATCHES + get_group_id(0);
    u32 first = starts[key];
    u32 size = starts[key + 1] - first;
    if (size == 0)
        return;
    bool fits = size <= LOCAL_UNITS && fewer(2 * size, setup.body_count) <= LOCAL_BODIES;
    u32 count = fits ? size : 0;
    u32 large_count = size - count;
    u32 table_size = fewer(3 * count, LOCAL_BODIES);
    __global sort_entry *large = bucket_entries(&view, first);

    FOR_EACH_IN_GROUP (i, count)
        entries[i] = entry_of_unit(&view, order[first + i]);
    FOR_EACH_IN_GROUP (i, large_count)
        large[i] = entry_of_unit(&view, order[first + i]);
    FOR_EACH_IN_GROUP (i, table_size)
        table[i] = NONE;
    FOR_EACH_IN_GROUP (i, MAX_BATCHES)
        places[i] = 0;
    GROUP_BARRIER();

    bool sorted = has_flag(&view, SETUP_SORT);
    BITONIC_SORT(&view, entries, sorted ? count : 0, CLK_LOCAL_MEM_FENCE)
    BITONIC_SORT(&view, large, sorted ? large_count : 0, CLK_GLOBAL_MEM_FENCE)
    FOR_EACH_IN_GROUP (i, count)
        if (i > 0 && is_duplicate(&view, entries[i - 1], entries[i]))
            leave_out_duplicate(&view, entries[i].unit);
    barrier(CLK_LOCAL_MEM_FENCE);

    FOR_EACH_IN_GROUP (i, count)
        entries[i].a =
            local_numbers(table, table_size, SCRATCH(&view, unit_links, links)[entries[i].unit]);
    barrier(CLK_LOCAL_MEM_FENCE);
    FOR_EACH_IN_GROUP (i, table_size)
        masks[i] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    if (LOCAL_ID == 0) {
        masks[LOCAL_BODIES] = ~(u64)0;
        fit_first(entries, count, masks);
        if (large_count > 0)
            batch_sorted_serially(&view, key, large);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    place_by_batch(entries, count, places, order + first);
}

#endif
