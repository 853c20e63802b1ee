/* A stable radix sort, least significant digit first. In a pass each group counts the digits of its
 * share of the keys into its row of a table, and then scatters that share. A large table is scanned
 * in between; a small one is summed by each scattering group, which saves a launch. */
#include "primitives/sort_tile.cl"

static void count_digits(__global const uint *keys, index_range range, uint shift, uint bits,
                         __local uint *counts)
{
    uint item = get_local_id(0), size = get_local_size(0);
    for (uint digit = item; digit < 4 * SORT_QUADS(bits); digit += size)
        counts[digit] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
#if GROUP_LIMIT == 1
    for (size_t i = range.begin; i < range.end; i++)
        counts[digit_of(keys[i], shift, bits)]++;
#else
    for (uint first = range.begin + item; first < range.end; first += SORT_KEYS_PER_ITEM * size) {
        /* All the loads come first, since a compiler will not move one past an atomic. */
        uint mine[SORT_KEYS_PER_ITEM];
#pragma unroll
        for (uint i = 0; i < SORT_KEYS_PER_ITEM; i++)
            mine[i] = keys[min(first + i * size, range.end - 1)];
#pragma unroll
        for (uint i = 0; i < SORT_KEYS_PER_ITEM; i++) {
            if (first + i * size < range.end)
                atomic_inc(counts + digit_of(mine[i], shift, bits));
        }
    }
#endif
    barrier(CLK_LOCAL_MEM_FENCE);
}

DEVICE_KERNEL sort_count(__global const uint *keys, uint count, uint share, uint shift, uint bits,
                         __global uint4 *table)
{
    __local uint counts[SORT_DIGITS];
    BEGIN_KERNEL();
    uint group = get_group_id(0), quads = SORT_QUADS(bits);
    count_digits(keys, share_of(group, share, count), shift, bits, counts);
    for (uint four = get_local_id(0); four < quads; four += get_local_size(0))
        table[group * quads + four] = vload4(four, counts);
}

/* The work-item's consecutive part of `count` things. */
static index_range item_share(uint count)
{
    uint size = get_local_size(0);
    return share_of(get_local_id(0), (count + size - 1) / size, count);
}

/* A group scans four columns of the table, and leaves their totals in one more row. */
DEVICE_KERNEL sort_scan_table(__global uint4 *table, uint rows)
{
    __local uint scratch[GROUP_SUM_WORDS];
    BEGIN_KERNEL();
    __global uint4 *column = table + get_group_id(0);
    uint quads = get_num_groups(0), total;
    index_range mine = item_share(rows);
    uint4 sum = 0;
    for (uint row = mine.begin; row < mine.end; row++)
        sum += column[row * quads];
    uint x = group_exclusive_sum(sum.x, scratch, &total);
    uint y = group_exclusive_sum(sum.y, scratch, &total);
    uint z = group_exclusive_sum(sum.z, scratch, &total);
    uint w = group_exclusive_sum(sum.w, scratch, &total);
    sum = (uint4)(x, y, z, w);
    for (uint row = mine.begin; row < mine.end; row++) {
        uint4 counts = column[row * quads];
        column[row * quads] = sum;
        sum += counts;
    }
    if (get_local_id(0) + 1 == get_local_size(0))
        column[rows * quads] = sum;
}

/* Each work-item has set its own quads of `offsets` as if no keys came before them, and `sum` is
 * how many keys have its digits. This adds the keys of lower digits. */
static void finish_offsets(__local uint *offsets, index_range mine, uint sum, __local uint *scratch)
{
    uint total, before = group_exclusive_sum(sum, scratch, &total);
    for (uint digit = 4 * mine.begin; digit < 4 * mine.end; digit++)
        offsets[digit] += before;
    barrier(CLK_LOCAL_MEM_FENCE);
}

static uint4 sum_column(__global const uint4 *column, uint quads, uint begin, uint end)
{
    uint4 sum = 0;
#pragma unroll 8
    for (uint row = begin; row < end; row++)
        sum += column[row * quads];
    return sum;
}

DEVICE_KERNEL sort_scatter(__global const uint *keys_in, __global const uint *values_in,
                           __global uint *keys_out, __global uint *values_out, uint count,
                           uint share, uint shift, uint bits, __global const uint4 *table,
                           uint table_is_scanned)
{
    __local uint offsets[SORT_DIGITS], tile_memory[SORT_TILE_WORDS], scratch[GROUP_SUM_WORDS];
    BEGIN_KERNEL();
    uint group = get_group_id(0), rows = get_num_groups(0), quads = SORT_QUADS(bits), sum = 0;
    index_range mine = item_share(quads);
    for (uint four = mine.begin; four < mine.end; four++) {
        __global const uint4 *column = table + four;
        uint4 before =
            table_is_scanned ? column[group * quads] : sum_column(column, quads, 0, group);
        uint4 all = table_is_scanned ? column[rows * quads]
                                     : before + sum_column(column, quads, group, rows);
        vstore4(sum + scan_quad(all) + before, four, offsets);
        sum += sum_quad(all);
    }
    finish_offsets(offsets, mine, sum, scratch);

    sort_pass pass = {keys_in, values_in, keys_out, values_out, shift, bits};
    scatter_range(pass, share_of(group, share, count), offsets, tile_memory, scratch);
}

/* Every pass in one group, for so few keys that launches would cost more than the work. */
DEVICE_KERNEL sort_alone(__global uint *keys, __global uint *values, __global uint *other_keys,
                         __global uint *other_values, uint index_values, uint count, uint first_bit,
                         uint end_bit, uint digit_bits)
{
    __local uint offsets[SORT_DIGITS], tile_memory[SORT_TILE_WORDS], scratch[GROUP_SUM_WORDS];
    BEGIN_KERNEL();
    index_range all = {0, count};
    uint passes = (end_bit - first_bit + digit_bits - 1) / digit_bits;
    for (uint number = 0; number < passes; number++) {
        bool back = number % 2 == 1;
        sort_pass pass;
        pass.keys_in = back ? other_keys : keys;
        pass.values_in = back ? other_values : number == 0 && index_values ? 0 : values;
        pass.keys_out = back ? keys : other_keys;
        pass.values_out = back ? values : other_values;
        pass.shift = first_bit + number * digit_bits;
        pass.bits = min(digit_bits, end_bit - pass.shift);

        count_digits(pass.keys_in, all, pass.shift, pass.bits, offsets);
        index_range mine = item_share(SORT_QUADS(pass.bits));
        uint sum = 0;
        for (uint four = mine.begin; four < mine.end; four++) {
            uint4 counts = vload4(four, offsets);
            vstore4(sum + scan_quad(counts), four, offsets);
            sum += sum_quad(counts);
        }
        finish_offsets(offsets, mine, sum, scratch);
        scatter_range(pass, all, offsets, tile_memory, scratch);
        barrier(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE);
    }
}
