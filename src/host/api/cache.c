/* The public calls on the warm-start cache, and its saved form. */
#include "api/solver.h"
#include "cache/matching.h"
#include "storage/container.h"

#include <b3solver/bullet3.h>

#include <inttypes.h>
#include <string.h>

typedef struct saved_cache {
    uint32_t entry_count;
    uint32_t reserved[3];
} saved_cache;

/* Returns the section of the entries. */
static const section *plan_cache(const saved_cache *description, container_layout *layout)
{
    b3solver_start_layout(layout, HOLDS_CACHE, sizeof *description);
    b3solver_add_section(layout, ROLE_AFTER, 0,
                         (uint64_t)description->entry_count * sizeof(cache_entry));
    b3solver_place_sections(layout);
    return &layout->sections[1];
}

b3solver_status b3solver_enable_bullet3_cache(b3solver *solver, int enabled)
{
    b3solver_status status = enter_solver(solver);
    if (status != B3SOLVER_OK)
        return status;
    if (enabled)
        solver->cache.enabled = true;
    else
        b3solver_release_cache(&solver->cache, &solver->rt);
    return B3SOLVER_OK;
}

b3solver_status b3solver_clear_bullet3_cache(b3solver *solver)
{
    b3solver_status status = enter_solver(solver);
    if (status == B3SOLVER_OK)
        solver->cache.entry_count = 0;
    return status;
}

b3solver_status b3solver_save_bullet3_cache(b3solver *solver, void *data, size_t capacity,
                                            size_t *bytes)
{
    b3solver_status status = enter_solver(solver);
    if (status != B3SOLVER_OK)
        return status;
    runtime *rt = &solver->rt;
    if (!bytes)
        return b3solver_fail(&rt->errors, B3SOLVER_ERROR_INVALID_ARGUMENT, "bytes is NULL");
    const saved_cache description = {.entry_count = solver->cache.entry_count};
    container_layout layout;
    const section *entries = plan_cache(&description, &layout);
    *bytes = (size_t)layout.header.total_bytes;
    if (!data)
        return B3SOLVER_OK;
    if (capacity < layout.header.total_bytes)
        return b3solver_fail(&rt->errors, B3SOLVER_ERROR_INVALID_ARGUMENT,
                             "capacity is %" PRIu64 " bytes, and the cache needs %" PRIu64,
                             (uint64_t)capacity, layout.header.total_bytes);

    unsigned char *to = (unsigned char *)data + entries->offset;
    if (rt->queue)
        b3solver_read_mem(rt, to, solver->cache.entries.device.mem, 0, entries->bytes);
    else if (entries->bytes > 0)
        memcpy(to, solver->cache.entries.host.data, (size_t)entries->bytes);
    if (b3solver_finish(rt) == B3SOLVER_OK)
        b3solver_seal_container(&layout, &description, data);
    return rt->errors.status;
}

/* Checks every byte, and returns where the entries start; NULL with the call failed. */
static const unsigned char *examine_cache(const byte_source *source, diagnostics *errors,
                                          saved_cache *description)
{
    container_layout layout, planned;
    bool sound =
        b3solver_read_layout(source, errors, &layout) &&
        (layout.header.kind == HOLDS_CACHE ||
         b3solver_refuse(source, errors, "holds something other than a cache")) &&
        b3solver_read_description(source, errors, &layout, description, sizeof *description);
    if (!sound)
        return NULL;
    const section *part = plan_cache(description, &planned);
    if (description->entry_count > B3SOLVER_MAX_CONTACTS || description->reserved[0] ||
        description->reserved[1] || description->reserved[2])
        sound = b3solver_refuse(source, errors, "is inconsistent: its description is impossible");
    sound = sound && b3solver_match_layout(source, errors, &layout, &planned) &&
            b3solver_verify_sections(source, errors, &layout);

    const unsigned char *entries = (const unsigned char *)source->memory + part->offset;
    for (uint32_t i = 0; sound && i < description->entry_count; i++) {
        cache_entry entry;
        memcpy(&entry, entries + i * sizeof entry, sizeof entry);
        sound =
            is_sound_entry(&entry) ||
            b3solver_refuse(source, errors, "is inconsistent: entry %" PRIu32 " is impossible", i);
    }
    return sound ? entries : NULL;
}

b3solver_status b3solver_restore_bullet3_cache(b3solver *solver, const void *data, size_t bytes)
{
    b3solver_status status = enter_solver(solver);
    if (status != B3SOLVER_OK)
        return status;
    runtime *rt = &solver->rt;
    warm_cache *cache = &solver->cache;
    if (!data)
        return b3solver_fail(&rt->errors, B3SOLVER_ERROR_INVALID_ARGUMENT, "data is NULL");
    const byte_source source = b3solver_memory_source("the saved cache", data, bytes);
    saved_cache description;
    const unsigned char *entries = examine_cache(&source, &rt->errors, &description);
    if (!entries || !b3solver_fit_cache_entries(cache, rt, description.entry_count, true))
        return rt->errors.status;

    size_t entry_bytes = description.entry_count * sizeof(cache_entry);
    if (rt->queue)
        b3solver_write_mem(rt, cache->entries.device.mem, 0, entries, entry_bytes);
    else if (entry_bytes > 0)
        memcpy(cache->entries.host.data, entries, entry_bytes);
    /* After a failed transfer nobody knows which entries are there. */
    bool whole = b3solver_finish(rt) == B3SOLVER_OK;
    cache->entry_count = whole ? description.entry_count : 0;
    cache->enabled = cache->enabled || whole;
    return rt->errors.status;
}
