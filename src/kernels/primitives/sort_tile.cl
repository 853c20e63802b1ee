/* The heart of a radix pass: moving a range of keys, in order, to where their digits go. */
#include "primitives/group.cl"
#include "primitives/sort_limits.h"

typedef struct sort_pass {
    __global const uint *keys_in;
    __global const uint *values_in; /* null gives each key its index */
    __global uint *keys_out;
    __global uint *values_out; /* null sorts keys alone */
    uint shift, bits;
} sort_pass;

static uint digit_of(uint key, uint shift, uint bits)
{
    return (key >> shift) & ((1u << bits) - 1);
}

#if GROUP_LIMIT == 1

#define SORT_TILE_WORDS 1

/* `offsets` holds where the next key of each digit goes, and is kept current. */
static void scatter_range(sort_pass pass, index_range range, __local uint *offsets,
                          __local uint *tile_memory, __local uint *scratch)
{
    for (size_t i = range.begin; i < range.end; i++) {
        uint key = pass.keys_in[i];
        uint to = offsets[digit_of(key, pass.shift, pass.bits)]++;
        pass.keys_out[to] = key;
        if (pass.values_out)
            pass.values_out[to] = pass.values_in ? pass.values_in[i] : (uint)i;
    }
}

#else

/* A group first sorts a tile of keys by digit in local memory, so that its writes are in runs. What
 * it sorts are tags: a digit, above the key's index in the tile. It ranks them by half a digit at a
 * time with counters private to each work-item (Merrill and Grimshaw 2011), which is stable and
 * needs neither atomics nor lanes in lock-step. */
#define SORT_KEYS_PER_ITEM 8
#define SORT_TAG_SHIFT 16
#define SORT_TILE (SORT_KEYS_PER_ITEM * GROUP_LIMIT)

/* Skips a word in every 32, so that work-items that each walk a run use different banks. */
#define SPREAD(index) ((index) + (index) / 32)

/* The tags, then either 32 16-bit counters a work-item or the tile's keys and values. */
#define SORT_TAG_WORDS SPREAD(SORT_TILE)
#define SORT_TILE_WORDS (SORT_TAG_WORDS + SPREAD(16 * GROUP_LIMIT))

/* Turns counts into starts, in the order of value and then work-item. A word packs the counter of
 * one value from the lower half of the range with one from the upper half. */
static void scan_counters(__local uint *counters, uint rows, __local uint *scratch)
{
    uint first = get_local_id(0) * rows, sum = 0, total;
    for (uint i = first; i < first + rows; i++)
        sum += counters[SPREAD(i)];
    sum = group_exclusive_sum(sum, scratch, &total);
    sum += total << 16;
    for (uint i = first; i < first + rows; i++) {
        uint word = counters[SPREAD(i)];
        counters[SPREAD(i)] = sum;
        sum += word;
    }
}

/* Sorts the tags, stably, by 1 to 5 bits. */
static void sort_tags(__local uint *tags, __local uint *counters, uint shift, uint bits,
                      __local uint *scratch)
{
    uint item = get_local_id(0), size = get_local_size(0), rows = 1u << (bits - 1);
    uint mine[SORT_KEYS_PER_ITEM];
    for (uint row = 0; row < rows; row++)
        counters[SPREAD(row * size + item)] = 0;
#pragma unroll
    for (uint i = 0; i < SORT_KEYS_PER_ITEM; i++) {
        mine[i] = tags[SPREAD(item * SORT_KEYS_PER_ITEM + i)];
        uint value = digit_of(mine[i], shift, bits);
        counters[SPREAD((value & (rows - 1)) * size + item)] += value < rows ? 1u : 1u << 16;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    scan_counters(counters, rows, scratch);
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
    for (uint i = 0; i < SORT_KEYS_PER_ITEM; i++) {
        uint value = digit_of(mine[i], shift, bits), half_shift = value < rows ? 0 : 16;
        __local uint *counter = counters + SPREAD((value & (rows - 1)) * size + item);
        uint word = *counter;
        *counter = word + (1u << half_shift);
        tags[SPREAD((word >> half_shift) & 0xFFFF)] = mine[i];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
}

static uint tag_digit(__local const uint *tags, uint place)
{
    return tags[SPREAD(place)] >> SORT_TAG_SHIFT;
}

/* Writes out a sorted tile. The first of each run rebases its digit's offset so that adding a place
 * in the tile gives the destination, and the last moves it past the run. */
static void write_tile(sort_pass pass, uint count, __local const uint *tags,
                       __local const uint *staged, __local uint *offsets)
{
    uint item = get_local_id(0), size = get_local_size(0);
    for (uint place = item; place < count; place += size) {
        if (place == 0 || tag_digit(tags, place - 1) != tag_digit(tags, place))
            offsets[tag_digit(tags, place)] -= place;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint place = item; place < count; place += size) {
        uint tag = tags[SPREAD(place)];
        uint from = tag & ((1u << SORT_TAG_SHIFT) - 1), to = offsets[tag >> SORT_TAG_SHIFT] + place;
        pass.keys_out[to] = staged[from];
        if (pass.values_out)
            pass.values_out[to] = staged[SORT_TILE + from];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint place = item; place < count; place += size) {
        if (place + 1 == count || tag_digit(tags, place + 1) != tag_digit(tags, place))
            offsets[tag_digit(tags, place)] += place + 1;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
}

static void scatter_tile(sort_pass pass, uint first, uint count, __local uint *offsets,
                         __local uint *tile_memory, __local uint *scratch)
{
    __local uint *tags = tile_memory, *counters = tile_memory + SORT_TAG_WORDS;
    uint item = get_local_id(0), size = get_local_size(0);
    uint keys[SORT_KEYS_PER_ITEM], values[SORT_KEYS_PER_ITEM];
#pragma unroll
    for (uint i = 0; i < SORT_KEYS_PER_ITEM; i++) {
        /* Places past the end take the highest digit, and so stay last. */
        uint place = i * size + item;
        keys[i] = place < count ? pass.keys_in[first + place] : UINT_MAX;
        values[i] = place < count && pass.values_in ? pass.values_in[first + place] : first + place;
    }
#pragma unroll
    for (uint i = 0; i < SORT_KEYS_PER_ITEM; i++) {
        uint place = i * size + item;
        tags[SPREAD(place)] = digit_of(keys[i], pass.shift, pass.bits) << SORT_TAG_SHIFT | place;
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    /* The bit above an odd digit is zero, so both halves can have the same width. */
    uint half_bits = (pass.bits + 1) / 2;
    sort_tags(tags, counters, SORT_TAG_SHIFT, half_bits, scratch);
    sort_tags(tags, counters, SORT_TAG_SHIFT + half_bits, half_bits, scratch);

#pragma unroll
    for (uint i = 0; i < SORT_KEYS_PER_ITEM; i++) {
        counters[i * size + item] = keys[i];
        counters[SORT_TILE + i * size + item] = values[i];
    }
    write_tile(pass, count, tags, counters, offsets);
}

static void scatter_range(sort_pass pass, index_range range, __local uint *offsets,
                          __local uint *tile_memory, __local uint *scratch)
{
    uint tile = SORT_KEYS_PER_ITEM * get_local_size(0);
    for (uint first = range.begin; first < range.end; first += tile)
        scatter_tile(pass, first, min(tile, range.end - first), offsets, tile_memory, scratch);
}

#endif
