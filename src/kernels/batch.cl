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

#define LOCAL_UNITS 1024
#define LOCAL_BODIES (2 * LOCAL_UNITS)
#define NOT_OWNED 0xFFFFu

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
MATH u32 local_number(__local u32 *table, u32 table_size, u32 link)
{
    if (!is_owned(link))
        return NOT_OWNED;
    for (u32 at = hash_below(link * 0x9E3779B1u, table_size);;
         at = at + 1 == table_size ? 0 : at + 1) {
        u32 found = atomic_cmpxchg(table + at, NONE, link);
        if (found == NONE || found == link)
            return at;
    }
}

/* Reads the two local numbers from each entry's `a`, and leaves in its `b` the batch and the place
 * within it. Leaves each batch's first place in `places`. */
MATH void fit_first(__local sort_entry *entries, u32 count, __local u32 *masks, __local u32 *places)
{
    for (u32 i = 0; i < count; i++) {
        u32 a = entries[i].a & 0xFFFFu;
        u32 b = entries[i].a >> 16;
        u32 word = 0;
        u32 at_a, at_b;
        for (;; word = LOCAL_BODIES) {
            at_a = a == NOT_OWNED ? 0 : masks[word + a];
            at_b = b == NOT_OWNED ? 0 : masks[word + b];
            if ((at_a | at_b) != NONE)
                break;
        }
        u32 bit = ~(at_a | at_b) & ((at_a | at_b) + 1);
        if (a != NOT_OWNED)
            masks[word + a] = at_a | bit;
        if (b != NOT_OWNED)
            masks[word + b] = at_b | bit;
        u32 batch = (word ? 63 : 31) - clz(bit);
        entries[i].b = batch << ENTRY_BATCH_SHIFT | places[batch]++;
    }
    for (u32 batch = 0, first = 0; first < count; batch++) {
        u32 size = places[batch];
        places[batch] = first;
        first += size;
    }
}

/* A bucket takes one of two paths, by its size. The other runs with a count of 0, so that every
 * barrier is reached by all or by none. */
__kernel void batch_buckets(WORK_ARGUMENTS, CALLER_ARGUMENTS, __global u32 *order,
                            __global const u32 *starts)
{
    const solve_view view = CALLER_VIEW(0, order, starts);
    __local sort_entry entries[LOCAL_UNITS];
    __local u32 masks[2 * LOCAL_BODIES];
    __local u32 places[MAX_BATCHES];
    u32 key = MAX_BATCHES + get_group_id(0);
    u32 first = starts[key];
    u32 size = starts[key + 1] - first;
    u32 count = size <= LOCAL_UNITS ? size : 0;
    u32 large_count = size - count;
    u32 table_size = fewer(3 * count, LOCAL_BODIES);
    __global sort_entry *large = bucket_entries(&view, first);

    FOR_EACH_IN_GROUP (i, count)
        entries[i] = entry_of_unit(&view, order[first + i]);
    FOR_EACH_IN_GROUP (i, large_count)
        large[i] = entry_of_unit(&view, order[first + i]);
    FOR_EACH_IN_GROUP (i, table_size)
        masks[i] = NONE;
    FOR_EACH_IN_GROUP (i, MAX_BATCHES)
        places[i] = 0;
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

    bool sorted = has_flag(&view, SETUP_SORT);
    BITONIC_SORT(&view, entries, sorted ? count : 0, CLK_LOCAL_MEM_FENCE)
    BITONIC_SORT(&view, large, sorted ? large_count : 0, CLK_GLOBAL_MEM_FENCE)
    FOR_EACH_IN_GROUP (i, count)
        if (i > 0 && is_duplicate(&view, entries[i - 1], entries[i]))
            leave_out_duplicate(&view, entries[i].unit);
    barrier(CLK_LOCAL_MEM_FENCE);

    FOR_EACH_IN_GROUP (i, count) {
        unit_links links = SCRATCH(&view, unit_links, links)[entries[i].unit];
        entries[i].a = local_number(masks, table_size, links.a) |
                       local_number(masks, table_size, links.b) << 16;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    FOR_EACH_IN_GROUP (i, table_size)
        masks[i] = masks[LOCAL_BODIES + i] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    if (LOCAL_ID == 0 && large_count > 0)
        batch_sorted_serially(&view, key, large);
    if (LOCAL_ID == 0)
        fit_first(entries, count, masks, places);
    barrier(CLK_LOCAL_MEM_FENCE);
    FOR_EACH_IN_GROUP (i, count) {
        u32 fit = entries[i].b;
        order[first + places[fit >> ENTRY_BATCH_SHIFT] + (fit & ENTRY_UNIT)] =
            entries[i].unit | (fit & ~ENTRY_UNIT);
    }
}

#endif
