/* What the work-items of one group do together, at any group size up to GROUP_LIMIT. */
#ifndef B3SOLVER_PRIMITIVES_GROUP_CL
#define B3SOLVER_PRIMITIVES_GROUP_CL

#include "lanes/group.h"

#define GROUP_SUM_SEGMENT 16
#define GROUP_SUM_SEGMENTS ((GROUP_LIMIT + GROUP_SUM_SEGMENT - 1) / GROUP_SUM_SEGMENT)
/* Each segment is followed by its total, which also spreads the segments over the memory banks. */
#define GROUP_SUM_WORDS (GROUP_SUM_SEGMENTS * (GROUP_SUM_SEGMENT + 1))

/* Returns the sum of `value` over the work-items before this one, and sets *total to the sum over
 * all. Every work-item of the group calls it. `scratch` has GROUP_SUM_WORDS words, and is free
 * again on return. Two serial levels take three barriers where a tree would take sixteen. */
static uint group_exclusive_sum(uint value, __local uint *scratch, uint *total)
{
#if GROUP_LIMIT == 1
    *total = value;
    return 0;
#else
    uint item = get_local_id(0), size = get_local_size(0);
    uint segment = item / GROUP_SUM_SEGMENT;
    scratch[item + segment] = value;
    barrier(CLK_LOCAL_MEM_FENCE);

    if (item * GROUP_SUM_SEGMENT < size) {
        __local uint *words = scratch + item * (GROUP_SUM_SEGMENT + 1);
        uint sum = 0;
#pragma unroll
        for (uint i = 0; i < GROUP_SUM_SEGMENT; i++) {
            uint word = i < size ? words[i] : 0;
            words[i] = sum;
            sum += word;
        }
        words[GROUP_SUM_SEGMENT] = sum;
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    uint before = scratch[item + segment], all = 0;
#pragma unroll
    for (uint i = 0; i < GROUP_SUM_SEGMENTS; i++) {
        uint last = i * (GROUP_SUM_SEGMENT + 1) + GROUP_SUM_SEGMENT;
        uint sum = i * GROUP_SUM_SEGMENT < size ? scratch[last] : 0;
        before += i < segment ? sum : 0;
        all += sum;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    *total = all;
    return before;
#endif
}

static uint sum_quad(uint4 four)
{
    return four.x + four.y + four.z + four.w;
}

static uint4 scan_quad(uint4 four)
{
    return (uint4)(0, four.x, four.x + four.y, four.x + four.y + four.z);
}

typedef struct index_range {
    uint begin, end;
} index_range;

/* Part number `part` of `count` items that are dealt out `share` at a time. It may be empty. */
static index_range share_of(uint part, uint share, uint count)
{
    uint begin = min(part * share, count);
    index_range range = {begin, min(begin + share, count)};
    return range;
}

#endif
