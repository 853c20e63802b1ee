/* The warm-start cache: index, match and share before a solve, and store after it. */
#include "cache/matching.h"

__kernel void cache_index_entries(__global const cache_entry *entries, __global uint *index,
                                  uint slot_count, uint entry_count)
{
    uint i = get_global_id(0);
    if (i < entry_count)
        index_entry(view_cache_index(index, slot_count, entry_count), entries, i);
}

__kernel void cache_match(__global const cache_entry *entries, __global uint *index,
                          uint slot_count, uint entry_count, __global const uint *bodies,
                          uint body_count, __global const uint *contacts, uint contact_count,
                          __global cached_forces *warm_starts)
{
    uint i = get_global_id(0);
    if (i < contact_count) {
        cache_entry fresh;
        describe_manifold(contacts, i, bodies, body_count, &fresh);
        match_manifold(view_cache_index(index, slot_count, entry_count), entries, &fresh, i,
                       &warm_starts[i]);
    }
}

__kernel void cache_share(__global uint *index, uint slot_count, uint entry_count,
                          uint contact_count, __global cached_forces *warm_starts)
{
    uint i = get_global_id(0);
    if (i < contact_count)
        share_inheritance(view_cache_index(index, slot_count, entry_count), &warm_starts[i], i);
}

__kernel void cache_store(__global cache_entry *entries, __global const uint *bodies,
                          uint body_count, __global const uint *contacts, uint contact_count,
                          __global const cached_forces *warm_starts)
{
    uint i = get_global_id(0);
    if (i < contact_count) {
        cache_entry fresh;
        describe_manifold(contacts, i, bodies, body_count, &fresh);
        remember_manifold(&fresh, &warm_starts[i], &entries[i]);
    }
}
