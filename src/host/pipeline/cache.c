#include "pipeline/cache.h"

#include "backend/trace.h"
#include "cache/matching.h"
#include "support/integers.h"

#include <string.h>

_Static_assert(sizeof(cache_entry) == 4 * ENTRY_WORDS, "saved layout");
_Static_assert(sizeof(cached_forces) == sizeof(b3solver_warm_start), "one layout");

/* A replay brings the warm starts that it had. */
static bool applies(const warm_cache *cache, const solve_job *job)
{
    return cache->enabled && job->bullet3 && !job->replayed;
}

/* ---- Memory ---------------------------------------------------------------------------------- */

static uint64_t index_bytes(uint32_t count)
{
    return sizeof(uint32_t) * (cache_slot_count(count) + 3 * (uint64_t)count);
}

bool b3solver_fit_cache_entries(warm_cache *cache, runtime *rt, uint32_t count, bool spare)
{
    work_memory *old = &cache->entries;
    uint64_t bytes = (uint64_t)count * sizeof(cache_entry);
    if (bytes <= old->device.capacity + old->host.capacity)
        return runtime_ok(rt);
    work_memory larger = {0};
    uint64_t kept = (uint64_t)cache->entry_count * sizeof(cache_entry);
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
    return b3solver_fit_cache_entries(cache, rt, contact_count, spare) &&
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
    return (uint64_t)count * (sizeof(cache_entry) + sizeof(cached_forces)) + index_bytes(count);
}

void b3solver_reserve_cache(warm_cache *cache, runtime *rt, const solve_job *job)
{
    if (applies(cache, job))
        fit_all(cache, rt, job->counts[PER_CONTACT], false);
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
    return (solve_setup){
        .format = FORMAT_BULLET3,
        .count = {.bodies = job->counts[PER_BODY], .contacts = job->counts[PER_CONTACT]}};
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
    if (!applies(cache, job) || count == 0 || !fit_all(cache, rt, count, true))
        return;
    job->device[ARRAY_WARM_STARTS] = cache->warm_starts.device.mem;
    job->host[ARRAY_WARM_STARTS] = cache->warm_starts.host.data;
    const solve_setup setup = setup_for_cache(job);
    const target on = target_for_cache(cache, rt, job, &setup);
    uint64_t began = b3solver_begin_stage(rt, "cache");
    on.kind->fill(&on, rt->queue ? cache->index.device.mem : cache->index.host.data, NO_ENTRY,
                  (uint64_t)cache_slot_count(old) * sizeof(uint32_t));
    b3solver_launch_each(&on, KERNEL_CACHE_INDEX, old, old);
    b3solver_launch_each(&on, KERNEL_CACHE_MATCH, count, old);
    b3solver_launch_each(&on, KERNEL_CACHE_SHARE, count, old);
    b3solver_end_stage(rt, began);
}

void b3solver_keep_forces(warm_cache *cache, runtime *rt, const solve_job *job)
{
    if (!applies(cache, job) || !runtime_ok(rt))
        return;
    const solve_setup setup = setup_for_cache(job);
    const target on = target_for_cache(cache, rt, job, &setup);
    uint64_t began = b3solver_begin_stage(rt, "cache");
    b3solver_launch_each(&on, KERNEL_CACHE_STORE, setup.count.contacts, 0);
    b3solver_end_stage(rt, began);
    if (runtime_ok(rt))
        cache->entry_count = setup.count.contacts;
}
