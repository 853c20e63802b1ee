/* The determinism sort of one bucket, by a wide group. Both sorts are bitonic networks in which
 * every comparator puts the lesser entry first, so a count that is no power of two needs no
 * padding. */
#include "schedule/batch.h"

/* In local memory a unit is one number: its two bodies, and then its place in the bucket. */
#define KEY_BODY_BITS 26
#define KEY_BODY ((1u << KEY_BODY_BITS) - 1)
#define KEY_PLACE_BITS 12

/* A unit that owns no body is sorted only to meet its duplicates. There may be any number of those
 * between the same two bodies, so their contents spread them out. */
MATH u64 local_key(const solve_view *view, u32 unit, u32 place)
{
    unit_links links = POOL(view, unit_links, links)[unit];
    sort_entry entry = entry_of_unit(view, unit);
    u64 key = (u64)(entry.a & KEY_BODY) << KEY_BODY_BITS | (entry.b & KEY_BODY);
    if (!is_owned(links.a) && !is_owned(links.b))
        key = unit_digest(view, unit);
    return key << KEY_PLACE_BITS | place;
}

MATH void order_keys(u64 *low, u64 *high)
{
    u64 x = *low, y = *high;
    *low = x < y ? x : y;
    *high = x < y ? y : x;
}

/* Two layers of the network at once, on four keys: those 2 * `gap` apart or, with `flips`, mirrored
 * in their block, and then those `gap` apart. */
MATH void sort_layers(__local u64 *keys, u32 count, u32 gap, bool flips)
{
    for (u32 four = LOCAL_ID; four + 3 * (four & ~(gap - 1)) < count; four += LOCAL_SIZE) {
        u32 low = four + 3 * (four & ~(gap - 1));
        u32 high = flips ? (low + gap) ^ (4 * gap - 1) : low + 2 * gap;
        u32 at[4] = {low, low + gap, high, high + gap};
        u64 key[4];
        UNROLL
        for (u32 i = 0; i < 4; i++)
            key[i] = at[i] < count ? keys[at[i]] : ULONG_MAX;
        u64 third = flips ? key[3] : key[2], fourth = flips ? key[2] : key[3];
        order_keys(&key[0], &third);
        order_keys(&key[1], &fourth);
        key[2] = third;
        key[3] = fourth;
        order_keys(&key[0], &key[1]);
        order_keys(&key[2], &key[3]);
        UNROLL
        for (u32 i = 0; i < 4; i++)
            if (at[i] < count)
                keys[at[i]] = key[i];
    }
}

/* Where a merge has an odd number of layers, one is done twice, which changes nothing. Sorted runs
 * of four come from doing the first pair of layers twice. */
MATH void sort_keys(__local u64 *keys, u32 count)
{
    for (u32 run = 1, gap = 1; run < count;) {
        sort_layers(keys, count, gap, 2 * gap >= run);
        barrier(CLK_LOCAL_MEM_FENCE);
        run *= gap == 1 ? 2 : 1;
        gap = gap == 1 ? run / 2 : max(gap / 4, 1u);
    }
}

MATH u32 unit_of_key(__global const u32 *units, u64 key)
{
    return units[(u32)key & ((1u << KEY_PLACE_BITS) - 1)];
}

/* Writes the unit of sorted key `at` to `sorted`, ranking it among those of the same bodies. */
MATH void settle_unit(const solve_view *view, __local const u64 *keys, u32 count, u32 at,
                      __global const u32 *units, __local u32 *sorted)
{
    u64 bodies = keys[at] >> KEY_PLACE_BITS;
    u32 unit = unit_of_key(units, keys[at]), first = at;
    while (first > 0 && keys[first - 1] >> KEY_PLACE_BITS == bodies)
        first--;
    u32 place = first;
    bool duplicate = false;
    for (u32 i = first; i < count && keys[i] >> KEY_PLACE_BITS == bodies; i++) {
        u32 other = unit_of_key(units, keys[i]);
        int order = i == at ? 1 : compare_contents(view, other, unit);
        duplicate |= order == 0 && other < unit;
        place += order < 0 || (order == 0 && other < unit);
    }
    sorted[place] = unit;
    if (duplicate)
        leave_out_duplicate(view, unit);
}

/* For a bucket that does not fit in local memory. */
MATH void sort_in_place(const solve_view *view, __global sort_entry *entries, u32 count)
{
    for (u32 run = 1; run < count; run *= 2) {
        for (u32 gap = run; gap > 0; gap /= 2) {
            for (u32 pair = LOCAL_ID; pair + (pair & ~(gap - 1)) < count; pair += LOCAL_SIZE) {
                u32 low = pair + (pair & ~(gap - 1));
                u32 high = gap == run ? low ^ (2 * run - 1) : low + gap;
                if (high < count && comes_before(view, entries[high], entries[low])) {
                    sort_entry first = entries[high];
                    entries[high] = entries[low];
                    entries[low] = first;
                }
            }
            barrier(CLK_GLOBAL_MEM_FENCE);
        }
    }
}
