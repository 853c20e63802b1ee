#include "pipeline/cache.h"

#include "backend/program.h"
#include "backend/trace.h"
#include "cache/matching.h"
#include "support/integers.h"

#include <string.h>

_Static_assert(sizeof(cache_entry) == 4 * ENTRY_WORDS, "saved layout");
_Static_assert(sizeof(cached_forces) == sizeof(b3solver_warm_start), "one layout");

enum { HEAD_BYTES = CACHE_HEAD_WORDS * sizeof(uint32_t) };

/* A replay brings the warm starts that it had. */
static bool applies(const warm_cache *cache, const solve_job *job)
{
    bool has_own = job->on_device ? job->device[ARRAY_WARM_STARTS] != NULL
                                  : job->host[ARRAY_WARM_STARTS] != NULL;
    return cache->enabled && !has_own && !job->replayed;
}

/* ---- Memory ---------------------------------------------------------------------------------- */

static uint64_t index_bytes(uint32_t count)
{
    return sizeof(uint32_t) * (cache_slot_count(count) + 3 * (uint64_t)count);
}

static uint64_t entries_bytes(uint32_t count)
{
    return count > 0 ? HEAD_BYTES + (uint64_t)count * sizeof(cache_entry) : 0;
}

/* Keeps those that are there, whether or not it succeeds. */
static bool fit_entries(warm_cache *cache, runtime *rt, uint32_t count, bool spare)
{
    work_memory *old = &cache->entries;
    uint64_t bytes = entries_bytes(count);
    if (bytes <= old->device.capacity + old->host.capacity)
        return runtime_ok(rt);
    work_memory larger = {0};
    uint64_t kept = entries_bytes(cache->entry_count);
    if (b3solver_fit_memory(rt, !rt->queue, &larger, bytes, spare) && kept > 0) {
        if (rt->queue)
            b3solver_copy_mem(rt, larger.device.mem, 0, old->device.mem, 0, kept);
        else
            memcpy(larger.host.data, old->host.data, (size_t)kept);
    }
    b3solver_release_memory(rt, runtime_ok(rt) ? old : &larger);
    if (runtime_ok(rt))
        *old = larger;
    return runtime_ok(rt);
}

static bool fit_all(warm_cache *cache, runtime *rt, uint32_t contact_count, bool spare)
{
    uint64_t index = index_bytes(max_u32(contact_count, cache->entry_count));
    return fit_entries(cache, rt, contact_count, spare) &&
           b3solver_fit_memory(rt, !rt->queue, &cache->index, index, spare) &&
           b3solver_fit_memory(rt, !rt->queue, &cache->warm_starts,
                               (uint64_t)contact_count * sizeof(cached_forces), spare);
}

solve_job b3solver_as_cached(const warm_cache *cache, const solve_job *job)
{
    solve_job warm = *job;
    if (applies(cache, job))
        warm.device[ARRAY_WARM_STARTS] = warm.host[ARRAY_WARM_STARTS] = (void *)cache;
    return warm;
}

uint64_t b3solver_cache_bytes(const warm_cache *cache, const solve_job *job)
{
    uint32_t count = job->counts[PER_CONTACT];
    if (!applies(cache, job))
        return 0;
    return entries_bytes(count) + (uint64_t)count * sizeof(cached_forces) + index_bytes(count);
}

void b3solver_reserve_cache(warm_cache *cache, runtime *rt, const solve_job *job)
{
    if (applies(cache, job) && fit_all(cache, rt, job->counts[PER_CONTACT], false) && rt->queue)
        b3solver_get_kernel(rt, KERNEL_CACHE_MATCH);
}

void b3solver_release_cache(warm_cache *cache, runtime *rt)
{
    b3solver_release_memory(rt, &cache->entries);
    b3solver_release_memory(rt, &cache->index);
    b3solver_release_memory(rt, &cache->warm_starts);
    *cache = (warm_cache){0};
}

/* ---- Before and after a solve ---------------------------------------------------------------- */

static solve_setup setup_for_cache(const solve_job *job)
{
    solve_setup setup = {0};
    b3solver_describe_arrays(job, &setup);
    return setup;
}

static target target_for_cache(warm_cache *cache, runtime *rt, const solve_job *job,
                               const solve_setup *setup)
{
    target on = b3solver_make_target(rt, !rt->queue, setup);
    on.work[WORK_CACHE_ENTRIES] = &cache->entries;
    on.work[WORK_CACHE_INDEX] = &cache->index;
    for (caller_array array = 0; array < ARRAY_COUNT; array++)
        on.arrays[array] = rt->queue ? job->device[array] : job->host[array];
    return on;
}

void b3solver_recall_forces(warm_cache *cache, runtime *rt, solve_job *job)
{
    uint32_t count = job->counts[PER_CONTACT], old = cache->entry_count;
    job->cached = applies(cache, job);
    if (!job->cached || count == 0 || !fit_all(cache, rt, count, true))
        return;
    job->device[ARRAY_WARM_STARTS] = cache->warm_starts.device.mem;
    job->host[ARRAY_WARM_STARTS] = cache->warm_starts.host.data;
    const solve_setup setup = setup_for_cache(job);
    const target on = target_for_cache(cache, rt, job, &setup);
    uint64_t began = b3solver_begin_stage(rt, "cache");
    on.kind->fill(&on, rt->queue ? cache->index.device.mem : cache->index.host.data, 0, NO_ENTRY,
                  (uint64_t)cache_slot_count(old) * sizeof(uint32_t));
    b3solver_launch_each(&on, KERNEL_CACHE_INDEX, old, old);
    b3solver_launch_each(&on, KERNEL_CACHE_MATCH, count, old);
    b3solver_launch_each(&on, KERNEL_CACHE_SHARE, count, old);
    b3solver_end_stage(rt, began);
}

void b3solver_keep_forces(warm_cache *cache, runtime *rt, const solve_job *job)
{
    if (!job->cached || !runtime_ok(rt))
        return;
    const solve_setup setup = setup_for_cache(job);
    const target on = target_for_cache(cache, rt, job, &setup);
    uint64_t began = b3solver_begin_stage(rt, "cache");
    b3solver_launch_each(&on, KERNEL_CACHE_STORE, setup.capacity.contacts, 0);
    b3solver_end_stage(rt, began);
    if (runtime_ok(rt))
        cache->entry_count = setup.capacity.contacts;
}

/* ---- Between solves -------------------------------------------------------------------------- */

void b3solver_forget_world(warm_cache *cache, runtime *rt, uint32_t world)
{
    const solve_job none = {0};
    const solve_setup setup = setup_for_cache(&none);
    const target on = target_for_cache(cache, rt, &none, &setup);
    if (rt->queue)
        b3solver_begin_commands(rt, 0, NULL);
    uint64_t began = b3solver_begin_stage(rt, "cache");
    b3solver_launch_each(&on, KERNEL_CACHE_FORGET, cache->entry_count, world);
    b3solver_end_stage(rt, began);
    b3solver_end_commands(rt, NULL);
}

static void read_part(const warm_cache *cache, runtime *rt, void *to, size_t offset, size_t bytes)
{
    if (rt->queue)
        b3solver_read_mem(rt, to, cache->entries.device.mem, offset, bytes);
    else if (bytes > 0)
        memcpy(to, (const char *)cache->entries.host.data + offset, bytes);
    b3solver_finish(rt);
}

static void write_part(warm_cache *cache, runtime *rt, size_t offset, const void *from,
                       size_t bytes)
{
    if (rt->queue)
        b3solver_write_mem(rt, cache->entries.device.mem, offset, from, bytes);
    else
        memcpy((char *)cache->entries.host.data + offset, from, bytes);
}

void b3solver_count_cache_entries(warm_cache *cache, runtime *rt)
{
    uint32_t count = 0;
    read_part(cache, rt, &count, 0, cache->entry_count > 0 ? sizeof count : 0);
    if (runtime_ok(rt))
        cache->entry_count = min_u32(count, cache->entry_count);
}

void b3solver_read_cache_entries(const warm_cache *cache, runtime *rt, void *entries)
{
    read_part(cache, rt, entries, HEAD_BYTES, cache->entry_count * sizeof(cache_entry));
}

void b3solver_replace_cache_entries(warm_cache *cache, runtime *rt, const void *entries,
                                    uint32_t count)
{
    if (!fit_entries(cache, rt, count, true))
        return;
    if (count > 0) {
        write_part(cache, rt, 0, &count, sizeof count);
        write_part(cache, rt, HEAD_BYTES, entries, count * sizeof(cache_entry));
    }
    /* After a failed transfer nobody knows which entries are there. */
    bool whole = b3solver_finish(rt) == B3SOLVER_OK;
    cache->entry_count = whole ? count : 0;
    cache->enabled = cache->enabled || whole;
}
