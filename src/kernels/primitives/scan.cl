/* Exclusive prefix sums in two launches: each group sums its share, then each scans its share
 * starting from the sums before it. A share is a multiple of 8 words. */
#include "primitives/group.cl"

/* The group's sum over a range, given to every work-item. */
static uint sum_range(__global const uint *words, index_range range, __local uint *scratch)
{
    uint sum = 0, total;
#if GROUP_LIMIT > 1
#pragma unroll 8
#endif
    for (size_t i = range.begin + get_local_id(0); i < range.end; i += get_local_size(0))
        sum += words[i];
    group_exclusive_sum(sum, scratch, &total);
    return total;
}

DEVICE_KERNEL scan_sum(__global const uint *input, uint count, uint share, __global uint *sums)
{
    __local uint scratch[GROUP_SUM_WORDS];
    BEGIN_KERNEL();
    uint sum = sum_range(input, share_of(get_group_id(0), share, count), scratch);
    if (get_local_id(0) == 0)
        sums[get_group_id(0)] = sum;
}

#if GROUP_LIMIT == 1

/* Scans a range starting from `sum`, and returns the sum at its end. */
static uint scan_range(__global const uint *input, __global uint *output, index_range range,
                       uint sum, __local uint *scratch)
{
    for (size_t i = range.begin; i < range.end; i++) {
        uint word = input[i];
        output[i] = sum;
        sum += word;
    }
    return sum;
}

#else

/* Whole quads move as vectors, so that neighbouring work-items fill whole cache sectors. */
static uint4 load_four(__global const uint *words, uint at, uint end)
{
    if (at + 4 <= end)
        return *(__global const uint4 *)(words + at);
    return (uint4)(at < end ? words[at] : 0, at + 1 < end ? words[at + 1] : 0,
                   at + 2 < end ? words[at + 2] : 0, 0);
}

static void store_four(__global uint *words, uint at, uint end, uint4 four)
{
    if (at + 4 <= end) {
        *(__global uint4 *)(words + at) = four;
        return;
    }
    if (at < end)
        words[at] = four.x;
    if (at + 1 < end)
        words[at + 1] = four.y;
    if (at + 2 < end)
        words[at + 2] = four.z;
}

static uint scan_range(__global const uint *input, __global uint *output, index_range range,
                       uint sum, __local uint *scratch)
{
    for (uint tile = range.begin; tile < range.end; tile += 8 * get_local_size(0)) {
        uint at = tile + 8 * get_local_id(0), total;
        uint4 low = load_four(input, at, range.end), high = load_four(input, at + 4, range.end);
        uint own = sum_quad(low) + sum_quad(high);
        uint before = sum + group_exclusive_sum(own, scratch, &total);
        store_four(output, at, range.end, before + scan_quad(low));
        store_four(output, at + 4, range.end, before + sum_quad(low) + scan_quad(high));
        sum += total;
    }
    return sum;
}

#endif

/* `output` may be `input`. `sums` is not read by a lone group, and `total` may be null. */
DEVICE_KERNEL scan_write(__global const uint *input, __global uint *output, uint count, uint share,
                         __global const uint *sums, __global uint *total, uint total_index)
{
    __local uint scratch[GROUP_SUM_WORDS];
    BEGIN_KERNEL();
    uint group = get_group_id(0);
    index_range earlier = {0, group};
    uint sum = sum_range(sums, earlier, scratch);
    sum = scan_range(input, output, share_of(group, share, count), sum, scratch);
    if (total && group + 1 == get_num_groups(0) && get_local_id(0) == 0)
        total[total_index] = sum;
}
