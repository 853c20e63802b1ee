#include "cache/cache.h"

#include "cache/matching.h"
#include "cl/launcher.h"
#include "cl/trace.h"
#include "support/float_mode.h"
#include "support/integers.h"

#include <b3solver/bullet3.h>

#include <string.h>

_Static_assert(sizeof(cache_entry) == 4 * ENTRY_WORDS, "saved layout");
_Static_assert(sizeof(cached_forces) == sizeof(b3solver_warm_start), "one layout");
_Static_assert(offsetof(b3solver_bullet3_contact, normal) == 16 * CACHE_NORMAL_QUAD &&
                   offsetof(b3solver_bullet3_contact, body_a) == 4 * CACHE_BODY_A_WORD &&
                   offsetof(b3solver_bullet3_contact, child_a) == 4 * CACHE_CHILD_A_WORD &&
                   offsetof(b3solver_bullet3_body, inverse_mass) == 4 * CACHE_INVERSE_MASS_WORD,
               "Bullet3's layouts");

enum { GROUP_SIZE = 64 };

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

static bool fit(runtime *rt, cache_buffer *buffer, uint64_t bytes, bool spare)
{
    if (rt->queue)
        return (spare ? b3solver_grow_buffer : b3solver_reserve_buffer)(rt, &buffer->device, bytes);
    return (spare ? b3solver_grow_host_buffer : b3solver_reserve_host_buffer)(rt, &buffer->host,
                                                                              bytes);
}

static void release(runtime *rt, cache_buffer *buffer)
{
    b3solver_release_buffer(rt, &buffer->device);
    b3solver_release_host_buffer(rt, &buffer->host);
}

bool b3solver_fit_cache_entries(warm_cache *cache, runtime *rt, uint32_t count, bool spare)
{
    cache_buffer *old = &cache->entries;
    uint64_t bytes = (uint64_t)count * sizeof(cache_entry);
    if (bytes <= old->device.capacity + old->host.capacity)
        return runtime_ok(rt);
    cache_buffer larger = {0};
    uint64_t kept = (uint64_t)cache->entry_count * sizeof(cache_entry);
    if (fit(rt, &larger, bytes, spare) && kept > 0) {
        if (rt->queue)
            b3solver_copy_mem(rt, larger.device.mem, 0, old->device.mem, 0, kept);
        else
            memcpy(larger.host.data, old->host.data, (size_t)kept);
    }
    release(rt, runtime_ok(rt) ? old : &larger);
    if (runtime_ok(rt))
        *old = larger;
    return runtime_ok(rt);
}

static bool fit_all(warm_cache *cache, runtime *rt, uint32_t contact_count, bool spare)
{
    uint64_t index = index_bytes(max_u32(contact_count, cache->entry_count));
    return b3solver_fit_cache_entries(cache, rt, contact_count, spare) &&
           fit(rt, &cache->index, index, spare) &&
           fit(rt, &cache->warm_starts, (uint64_t)contact_count * sizeof(cached_forces), spare);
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
    release(rt, &cache->entries);
    release(rt, &cache->index);
    release(rt, &cache->warm_starts);
    *cache = (warm_cache){0};
}

/* ---- Before and after a solve ---------------------------------------------------------------- */

static void recall_on_device(const warm_cache *cache, runtime *rt, const solve_job *job)
{
    const device_buffer *entries = &cache->entries.device, *index = &cache->index.device;
    const device_buffer *forces = &cache->warm_starts.device;
    uint32_t old = cache->entry_count, slots = cache_slot_count(old);
    uint32_t fresh = job->counts[PER_CONTACT];
    rt->stage = "cache";
    b3solver_fill_mem(rt, index->mem, 0, NO_ENTRY, (uint64_t)slots * sizeof(uint32_t));
    LAUNCH_ITEMS(rt, KERNEL_CACHE_INDEX, old, GROUP_SIZE, ARG_BUFFER(entries), ARG_BUFFER(index),
                 ARG_U32(slots), ARG_U32(old));
    LAUNCH_ITEMS(rt, KERNEL_CACHE_MATCH, fresh, GROUP_SIZE, ARG_BUFFER(entries), ARG_BUFFER(index),
                 ARG_U32(slots), ARG_U32(old), ARG_MEM(job->device[ARRAY_BULLET3_BODIES]),
                 ARG_U32(job->counts[PER_BODY]), ARG_MEM(job->device[ARRAY_BULLET3_CONTACTS]),
                 ARG_U32(fresh), ARG_BUFFER(forces));
    LAUNCH_ITEMS(rt, KERNEL_CACHE_SHARE, fresh, GROUP_SIZE, ARG_BUFFER(index), ARG_U32(slots),
                 ARG_U32(old), ARG_U32(fresh), ARG_BUFFER(forces));
}

static cache_entry describe_on_host(const solve_job *job, uint32_t which)
{
    cache_entry entry;
    describe_manifold(job->host[ARRAY_BULLET3_CONTACTS], which, job->host[ARRAY_BULLET3_BODIES],
                      job->counts[PER_BODY], &entry);
    return entry;
}

static void recall_on_host(const warm_cache *cache, const solve_job *job)
{
    const cache_entry *entries = cache->entries.host.data;
    cached_forces *forces = cache->warm_starts.host.data;
    uint32_t slots = cache_slot_count(cache->entry_count);
    cache_index index = view_cache_index(cache->index.host.data, slots, cache->entry_count);
    memset(index.slots, 0xFF, slots * sizeof(uint32_t));
    for (uint32_t i = 0; i < cache->entry_count; i++)
        index_entry(index, entries, i);
    for (uint32_t i = 0; i < job->counts[PER_CONTACT]; i++) {
        cache_entry fresh = describe_on_host(job, i);
        match_manifold(index, entries, &fresh, i, &forces[i]);
    }
    for (uint32_t i = 0; i < job->counts[PER_CONTACT]; i++)
        share_inheritance(index, &forces[i], i);
}

static void keep_on_device(const warm_cache *cache, runtime *rt, const solve_job *job)
{
    uint32_t count = job->counts[PER_CONTACT];
    rt->stage = "cache";
    LAUNCH_ITEMS(rt, KERNEL_CACHE_STORE, count, GROUP_SIZE, ARG_BUFFER(&cache->entries.device),
                 ARG_MEM(job->device[ARRAY_BULLET3_BODIES]), ARG_U32(job->counts[PER_BODY]),
                 ARG_MEM(job->device[ARRAY_BULLET3_CONTACTS]), ARG_U32(count),
                 ARG_BUFFER(&cache->warm_starts.device));
}

static void keep_on_host(const warm_cache *cache, const solve_job *job)
{
    cache_entry *entries = cache->entries.host.data;
    const cached_forces *forces = cache->warm_starts.host.data;
    for (uint32_t i = 0; i < job->counts[PER_CONTACT]; i++) {
        cache_entry fresh = describe_on_host(job, i);
        remember_manifold(&fresh, &forces[i], &entries[i]);
    }
}

static void run_on_host(const warm_cache *cache, runtime *rt, const solve_job *job,
                        void (*work)(const warm_cache *cache, const solve_job *job))
{
    uint64_t start_ns = b3solver_begin_host_stage(rt, "cache");
    fenv_t callers = enter_default_float_mode();
    work(cache, job);
    fesetenv(&callers);
    b3solver_end_host_stage(rt, start_ns);
}

void b3solver_recall_forces(warm_cache *cache, runtime *rt, solve_job *job)
{
    uint32_t count = job->counts[PER_CONTACT];
    if (!applies(cache, job) || count == 0 || !fit_all(cache, rt, count, true))
        return;
    job->device[ARRAY_WARM_STARTS] = cache->warm_starts.device.mem;
    job->host[ARRAY_WARM_STARTS] = cache->warm_starts.host.data;
    if (rt->queue)
        recall_on_device(cache, rt, job);
    else
        run_on_host(cache, rt, job, recall_on_host);
}

void b3solver_keep_forces(warm_cache *cache, runtime *rt, const solve_job *job)
{
    if (!applies(cache, job) || !runtime_ok(rt))
        return;
    if (rt->queue)
        keep_on_device(cache, rt, job);
    else
        run_on_host(cache, rt, job, keep_on_host);
    if (runtime_ok(rt))
        cache->entry_count = job->counts[PER_CONTACT];
}
