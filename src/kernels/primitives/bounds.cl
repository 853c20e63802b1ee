/* Where each key value's run lies in sorted keys. Work is dealt out by key value, so a long gap
 * between keys costs no more than any other stretch of the table. */
#include "primitives/group.cl"

/* The first index from `low` to `high` whose key is at least `key`. */
static uint bisect_keys(__global const uint *keys, uint low, uint high, uint key)
{
    while (low < high) {
        uint middle = low + (high - low) / 2;
        bool below = keys[middle] < key;
        low = below ? middle + 1 : low;
        high = below ? high : middle;
    }
    return low;
}

/* The same when the answer is likely to be near `low`. */
static uint gallop_keys(__global const uint *keys, uint low, uint high, uint key)
{
    uint step = 1;
    for (; step <= high - low && keys[low + step - 1] < key; step *= 2)
        low += step;
    return bisect_keys(keys, low, min(low + step - 1, high), key);
}

/* Each work-item takes `share` consecutive key values. Any of the outputs may be null. */
DEVICE_KERNEL find_bounds(__global const uint *keys, uint count, uint key_count, uint share,
                          __global uint *lower, __global uint *upper, __global uint *counts)
{
    BEGIN_KERNEL();
    index_range range = share_of(get_global_id(0), share, key_count);
    uint begin = range.begin < range.end ? bisect_keys(keys, 0, count, range.begin) : 0;
    for (uint key = range.begin; key < range.end; key++) {
        bool end_needed = upper || counts || key + 1 < range.end;
        uint end = end_needed ? gallop_keys(keys, begin, count, key + 1) : begin;
        if (lower)
            lower[key] = begin;
        if (upper)
            upper[key] = end;
        if (counts)
            counts[key] = end - begin;
        begin = end;
    }
}
