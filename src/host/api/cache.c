/* The public calls on the warm-start caches, and their saved form. */
#include "api/solver.h"
#include "cache/entry.h"
#include "storage/container.h"

#include <b3solver/bullet3.h>

#include <inttypes.h>
#include <string.h>

typedef struct saved_cache {
    uint32_t entry_count;
    uint32_t is_native; /* 0 in version 1 */
    uint32_t reserved[2];
} saved_cache;

/* Returns the section of the entries. */
static const section *plan_cache(const saved_cache *description, uint32_t version,
                                 container_layout *layout)
{
    b3solver_start_layout(layout, HOLDS_CACHE, sizeof *description);
    layout->header.version = version;
    b3solver_add_section(layout, ROLE_AFTER, 0,
                         (uint64_t)description->entry_count * sizeof(cache_entry));
    b3solver_place_sections(layout);
    return &layout->sections[1];
}

static b3solver_status enable(b3solver *solver, int kind, int enabled)
{
    b3solver_status status = enter_solver(solver);
    if (status != B3SOLVER_OK)
        return status;
    if (enabled)
        solver->caches[kind].enabled = true;
    else
        b3solver_release_cache(&solver->caches[kind], &solver->rt);
    return B3SOLVER_OK;
}

static b3solver_status clear(b3solver *solver, int kind)
{
    b3solver_status status = enter_solver(solver);
    if (status == B3SOLVER_OK)
        solver->caches[kind].entry_count = 0;
    return status;
}

static b3solver_status save(b3solver *solver, int kind, void *data, size_t capacity, size_t *bytes)
{
    b3solver_status status = enter_solver(solver);
    if (status != B3SOLVER_OK)
        return status;
    runtime *rt = &solver->rt;
    if (!bytes)
        return b3solver_fail(&rt->errors, B3SOLVER_ERROR_INVALID_ARGUMENT, "bytes is NULL");
    warm_cache *cache = &solver->caches[kind];
    b3solver_count_cache_entries(cache, rt);
    if (!runtime_ok(rt))
        return rt->errors.status;
    const saved_cache description = {.entry_count = cache->entry_count,
                                     .is_native = kind == NATIVE_CACHE};
    container_layout layout;
    const section *entries = plan_cache(&description, CONTAINER_VERSION, &layout);
    *bytes = (size_t)layout.header.total_bytes;
    if (!data)
        return B3SOLVER_OK;
    if (capacity < layout.header.total_bytes)
        return b3solver_fail(&rt->errors, B3SOLVER_ERROR_INVALID_ARGUMENT,
                             "capacity is %" PRIu64 " bytes, and the cache needs %" PRIu64,
                             (uint64_t)capacity, layout.header.total_bytes);

    b3solver_read_cache_entries(cache, rt, (unsigned char *)data + entries->offset);
    if (runtime_ok(rt))
        b3solver_seal_container(&layout, &description, data);
    return rt->errors.status;
}

/* Checks all but the entries, and returns where those start; NULL with the call failed. */
static const unsigned char *examine_cache(const byte_source *source, diagnostics *errors, int kind,
                                          saved_cache *description, uint32_t *version)
{
    container_layout layout, planned;
    bool sound =
        b3solver_read_layout(source, errors, &layout) &&
        (layout.header.kind == HOLDS_CACHE ||
         b3solver_refuse(source, errors, "holds something other than a cache")) &&
        b3solver_read_description(source, errors, &layout, description, sizeof *description);
    if (!sound)
        return NULL;
    *version = layout.header.version;
    const section *part = plan_cache(description, *version, &planned);
    if (description->entry_count > B3SOLVER_MAX_CONTACTS ||
        description->is_native > (*version > 1) || description->reserved[0] ||
        description->reserved[1])
        sound = b3solver_refuse(source, errors, "is inconsistent: its description is impossible");
    else if (description->is_native != (kind == NATIVE_CACHE))
        sound = b3solver_refuse(source, errors, "is for %s",
                                description->is_native ? "b3solver_restore_cache"
                                                       : "b3solver_restore_bullet3_cache");
    sound = sound && b3solver_match_layout(source, errors, &layout, &planned) &&
            b3solver_verify_sections(source, errors, &layout);
    return sound ? (const unsigned char *)source->memory + part->offset : NULL;
}

/* Version 1 has forces as the caller's order of the bodies had them, and in place of the world a 1
 * if that order was the reverse. */
static bool upgrade_entry(cache_entry *entry)
{
    uint32_t is_reversed = entry->world;
    entry->world = 0;
    if (is_reversed)
        reverse_forces(&entry->forces);
    return is_reversed <= 1;
}

static b3solver_status restore(b3solver *solver, int kind, const void *data, size_t bytes)
{
    b3solver_status status = enter_solver(solver);
    if (status != B3SOLVER_OK)
        return status;
    runtime *rt = &solver->rt;
    if (!data)
        return b3solver_fail(&rt->errors, B3SOLVER_ERROR_INVALID_ARGUMENT, "data is NULL");
    const byte_source source = b3solver_memory_source("the saved cache", data, bytes);
    saved_cache description;
    uint32_t version = 0;
    const unsigned char *saved = examine_cache(&source, &rt->errors, kind, &description, &version);
    if (!saved)
        return rt->errors.status;

    uint32_t count = description.entry_count;
    cache_entry *upgraded = version == 1 && count > 0
                                ? b3solver_allocate_or_fail(rt, (uint64_t)count * sizeof *upgraded)
                                : NULL;
    for (uint32_t i = 0; i < count && runtime_ok(rt); i++) {
        cache_entry entry;
        memcpy(&entry, saved + i * sizeof entry, sizeof entry);
        if (!is_sound_entry(&entry) || (upgraded && !upgrade_entry(&entry)))
            b3solver_refuse(&source, &rt->errors,
                            "is inconsistent: entry %" PRIu32 " is impossible", i);
        if (upgraded)
            upgraded[i] = entry;
    }
    if (runtime_ok(rt))
        b3solver_replace_cache_entries(&solver->caches[kind], rt,
                                       upgraded ? (const void *)upgraded : saved, count);
    b3solver_release(&rt->allocator, upgraded);
    return rt->errors.status;
}

b3solver_status b3solver_clear_cached_world(b3solver *solver, uint32_t world_id)
{
    b3solver_status status = enter_solver(solver);
    if (status != B3SOLVER_OK)
        return status;
    b3solver_forget_world(&solver->caches[NATIVE_CACHE], &solver->rt, world_id);
    return solver->rt.errors.status;
}

b3solver_status b3solver_enable_cache(b3solver *solver, int enabled)
{
    return enable(solver, NATIVE_CACHE, enabled);
}

b3solver_status b3solver_clear_cache(b3solver *solver)
{
    return clear(solver, NATIVE_CACHE);
}

b3solver_status b3solver_save_cache(b3solver *solver, void *data, size_t capacity, size_t *bytes)
{
    return save(solver, NATIVE_CACHE, data, capacity, bytes);
}

b3solver_status b3solver_restore_cache(b3solver *solver, const void *data, size_t bytes)
{
    return restore(solver, NATIVE_CACHE, data, bytes);
}

b3solver_status b3solver_enable_bullet3_cache(b3solver *solver, int enabled)
{
    return enable(solver, BULLET3_CACHE, enabled);
}

b3solver_status b3solver_clear_bullet3_cache(b3solver *solver)
{
    return clear(solver, BULLET3_CACHE);
}

b3solver_status b3solver_save_bullet3_cache(b3solver *solver, void *data, size_t capacity,
                                            size_t *bytes)
{
    return save(solver, BULLET3_CACHE, data, capacity, bytes);
}

b3solver_status b3solver_restore_bullet3_cache(b3solver *solver, const void *data, size_t bytes)
{
    return restore(solver, BULLET3_CACHE, data, bytes);
}
