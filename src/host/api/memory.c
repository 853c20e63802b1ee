/* How much working memory a problem needs, and reserving it. */
#include "api/memory.h"

#include "api/validate.h"
#include "support/integers.h"
#include "support/sized.h"

#define KNOWN_USES                                                                                 \
    (B3SOLVER_USE_HOST_ARRAYS | B3SOLVER_USE_SURFACES | B3SOLVER_USE_IMPULSES |                    \
     B3SOLVER_USE_BULLET3 | B3SOLVER_USE_ORIENTATIONS | B3SOLVER_USE_MATERIALS |                   \
     B3SOLVER_USE_BODY_STATUSES)

static uint64_t copy_bytes(const b3solver *solver, const solve_job *job, caller_array array)
{
    return solver->rt.queue && !job->on_device && job_has(job, array) ? job_array_bytes(job, array)
                                                                      : 0;
}

uint64_t b3solver_job_bytes(const b3solver *solver, const solve_job *job)
{
    const warm_cache *cache = &solver->caches[job->bullet3];
    solve_job warm = b3solver_as_cached(cache, job);
    uint64_t total = b3solver_pipeline_bytes(&solver->rt, &warm) + b3solver_cache_bytes(cache, job);
    for (caller_array array = 0; array < ARRAY_COUNT; array++)
        total += copy_bytes(solver, job, array);
    return total;
}

static bool capacity_has(uint32_t uses, caller_array array)
{
    const array_kind *kind = &b3solver_array_kinds[array];
    if (uses & B3SOLVER_USE_BULLET3)
        return kind->bullet3 && kind->required;
    if (array == ARRAY_SURFACES)
        return uses & B3SOLVER_USE_SURFACES;
    if (array == ARRAY_ORIENTATIONS)
        return uses & B3SOLVER_USE_ORIENTATIONS;
    if (array == ARRAY_MATERIALS)
        return uses & B3SOLVER_USE_MATERIALS;
    if (array == ARRAY_BODY_STATUSES)
        return uses & B3SOLVER_USE_BODY_STATUSES;
    if (array == ARRAY_IMPULSES || array == ARRAY_ROW_IMPULSES)
        return uses & B3SOLVER_USE_IMPULSES;
    return kind->native;
}

/* The largest job within a capacity. Its arrays only mark what is present, and are never used. */
static b3solver_status job_of_capacity(b3solver *solver, const b3solver_capacity *given,
                                       solve_job *job)
{
    b3solver_capacity c;
    b3solver_status status = enter_solver(solver);
    if (status == B3SOLVER_OK)
        status = b3solver_copy_in(&solver->rt.errors, "capacity", &c,
                                  GROWN(b3solver_capacity, typed_joint_count), given);
    if (status != B3SOLVER_OK)
        return status;
    *job = (solve_job){
        .params = B3SOLVER_PARAMS_INIT,
        .bullet3 = c.uses & B3SOLVER_USE_BULLET3,
        .on_device = !(c.uses & B3SOLVER_USE_HOST_ARRAYS),
        .counts = {c.body_count, c.contact_count, c.joint_count, c.row_count, c.typed_joint_count},
    };
    for (caller_array array = 0; array < ARRAY_COUNT; array++)
        job->device[array] = job->host[array] = capacity_has(c.uses, array) ? solver : NULL;
    if (solver->caches[job->bullet3].enabled)
        job->device[ARRAY_WARM_STARTS] = job->host[ARRAY_WARM_STARTS] = NULL;
    if (c.uses & ~KNOWN_USES)
        b3solver_fail(&solver->rt.errors, B3SOLVER_ERROR_INVALID_ARGUMENT,
                      "capacity->uses has the unknown bits 0x%x", (unsigned)(c.uses & ~KNOWN_USES));
    b3solver_validate_counts(&solver->rt, job);
    return solver->rt.errors.status;
}

b3solver_status b3solver_query_memory(b3solver *solver, const b3solver_capacity *capacity,
                                      uint64_t *bytes)
{
    solve_job job;
    b3solver_status status = job_of_capacity(solver, capacity, &job);
    if (status != B3SOLVER_OK)
        return status;
    if (!bytes)
        return b3solver_fail(&solver->rt.errors, B3SOLVER_ERROR_INVALID_ARGUMENT, "bytes is NULL");
    *bytes = b3solver_job_bytes(solver, &job);
    return B3SOLVER_OK;
}

static void reserve_work(b3solver *solver, const solve_job *job, bool on_host)
{
    warm_cache *cache = &solver->caches[job->bullet3];
    solve_job warm = b3solver_as_cached(cache, job);
    b3solver_reserve_pipeline(&solver->pipeline, &solver->rt, &warm, on_host);
    b3solver_reserve_cache(cache, &solver->rt, job, on_host);
}

b3solver_status b3solver_reserve(b3solver *solver, const b3solver_capacity *capacity)
{
    solve_job job;
    b3solver_status status = job_of_capacity(solver, capacity, &job);
    if (status != B3SOLVER_OK)
        return status;
    runtime *rt = &solver->rt;
    b3solver_check_budget(rt, b3solver_job_bytes(solver, &job));
    reserve_work(solver, &job, !rt->queue);
    if (!job.on_device && rt->host_units > 0) {
        solve_job small = job;
        for (job_count per = 0; per < COUNT_KINDS; per++)
            small.counts[per] = min_u32(job.counts[per], rt->host_units * eighths_a_unit(per) / 8);
        reserve_work(solver, &small, true);
    }
    for (caller_array array = 0; array < ARRAY_COUNT; array++)
        b3solver_reserve_buffer(rt, &solver->copies[array], copy_bytes(solver, &job, array));
    return rt->errors.status;
}
