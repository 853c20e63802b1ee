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

static bool lies_on_host(const warm_cache *cache, const runtime *rt)
{
    return !rt->queue || cache->left_on_host;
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

static void grow_host_entries(host_buffer *old, runtime *rt, uint64_t bytes, uint64_t kept,
                              bool spare)
{
    work_memory larger = {0};
    if (!b3solver_fit_memory(rt, true, &larger, bytes, spare))
        return;
    if (kept > 0)
        memcpy(larger.host.data, old->data, (size_t)kept);
    b3solver_release_host_buffer(rt, old);
    *old = larger.host;
}

static void grow_device_entries(device_buffer *old, runtime *rt, uint64_t bytes, uint64_t kept,
                                bool spare)
{
    work_memory larger = {0};
    b3solver_fit_memory(rt, false, &larger, bytes, spare);
    b3solver_copy_mem(rt, larger.device.mem, 0, old->mem, 0, kept);
    b3solver_release_buffer(rt, runtime_ok(rt) ? old : &larger.device);
    if (runtime_ok(rt))
        *old = larger.device;
}

/* Keeps those that are there, whether or not it succeeds. */
static bool fit_entries(warm_cache *cache, runtime *rt, bool on_host, uint32_t count, bool spare)
{
    work_memory *entries = &cache->entries;
    uint64_t bytes = entries_bytes(count);
    uint64_t kept = on_host == lies_on_host(cache, rt) ? entries_bytes(cache->entry_count) : 0;
    if (on_host && bytes > entries->host.capacity) {
        if (entries->device.mem)
            b3solver_finish(rt); /* the old ones may be on their way to the device */
        grow_host_entries(&entries->host, rt, bytes, kept, spare);
    } else if (!on_host && bytes > entries->device.capacity) {
        grow_device_entries(&entries->device, rt, bytes, kept, spare);
    }
    return runtime_ok(rt);
}

static bool fit_all(warm_cache *cache, runtime *rt, bool on_host, uint32_t contact_count,
                    bool spare)
{
    uint64_t index = index_bytes(max_u32(contact_count, cache->entry_count));
    return fit_entries(cache, rt, on_host, contact_count, spare) &&
           b3solver_fit_memory(rt, on_host, &cache->index, index, spare) &&
           b3solver_fit_memory(rt, on_host, &cache->warm_starts,
                               (uint64_t)contact_count * sizeof(cached_forces), spare);
}

static bool move_entries(warm_cache *cache, runtime *rt, bool to_host)
{
    if (to_host == lies_on_host(cache, rt) ||
        !fit_entries(cache, rt, to_host, cache->entry_count, true))
        return runtime_ok(rt);
    work_memory *entries = &cache->entries;
    if (to_host) {
        b3solver_read_mem(rt, entries->host.data, entries->device.mem, 0,
                          entries_bytes(cache->entry_count));
        b3solver_finish(rt);
    } else {
        b3solver_write_mem(rt, entries->device.mem, 0, entries->host.data,
                           entries_bytes(cache->entry_count));
    }
    if (runtime_ok(rt))
        cache->left_on_host = to_host;
    return runtime_ok(rt);
}

uint32_t b3solver_entries_to_fetch(const warm_cache *cache, const solve_job *job)
{
    return applies(cache, job) && !cache->left_on_host ? cache->entry_count : 0;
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

void b3solver_reserve_cache(warm_cache *cache, runtime *rt, const solve_job *job, bool on_host)
{
    if (applies(cache, job) && fit_all(cache, rt, on_host, job->counts[PER_CONTACT], false) &&
        !on_host)
        b3solver_get_kernel(rt, KERNEL_CACHE_MATCH);
}

void b3solver_release_cache(warm_cache *cache, runtime *rt)
{
    if (cache->entries.host.data && cache->entries.device.mem)
        b3solver_finish(rt);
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
    target on = b3solver_make_target(rt, lies_on_host(cache, rt), setup);
    on.work[WORK_CACHE_ENTRIES] = &cache->entries;
    on.work[WORK_CACHE_INDEX] = &cache->index;
    for (caller_array array = 0; array < ARRAY_COUNT; array++)
        on.arrays[array] = is_host(&on) ? job->host[array] : job->device[array];
    return on;
}

void b3solver_recall_forces(warm_cache *cache, runtime *rt, solve_job *job)
{
    uint32_t count = job->counts[PER_CONTACT], old = cache->entry_count;
    job->cached = applies(cache, job);
    if (!job->cached || !move_entries(cache, rt, !job->on_device) || count == 0 ||
        !fit_all(cache, rt, !job->on_device, count, true))
        return;
    job->device[ARRAY_WARM_STARTS] = cache->warm_starts.device.mem;
    job->host[ARRAY_WARM_STARTS] = cache->warm_starts.host.data;
    const solve_setup setup = setup_for_cache(job);
    const target on = target_for_cache(cache, rt, job, &setup);
    uint64_t began = b3solver_begin_stage(rt, "cache");
    on.kind->fill(&on, job->on_device ? cache->index.device.mem : cache->index.host.data, 0,
                  NO_ENTRY, (uint64_t)cache_slot_count(old) * sizeof(uint32_t));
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
    if (!lies_on_host(cache, rt))
        b3solver_read_mem(rt, to, cache->entries.device.mem, offset, bytes);
    else if (bytes > 0)
        memcpy(to, (const char *)cache->entries.host.data + offset, bytes);
    b3solver_finish(rt);
}

static void write_part(warm_cache *cache, runtime *rt, size_t offset, const void *from,
                       size_t bytes)
{
    if (!lies_on_host(cache, rt))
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
    if (!fit_entries(cache, rt, lies_on_host(cache, rt), count, true))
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
