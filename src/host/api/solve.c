/* The entry points that solve, and the path that they share. */
#include "api/solve.h"

#include "api/memory.h"
#include "api/report.h"
#include "api/validate.h"
#include "support/sized.h"

#include <b3solver/bullet3.h>

/* The job with its arrays copied to the device. */
static solve_job upload(b3solver *solver, const solve_job *job)
{
    solve_job placed = *job;
    placed.on_device = placed.blocks = true;
    for (caller_array array = 0; array < ARRAY_COUNT; array++) {
        uint64_t bytes = job_has(job, array) ? job_array_bytes(job, array) : 0;
        device_buffer *copy = &solver->copies[array];
        b3solver_grow_buffer(&solver->rt, copy, bytes);
        placed.device[array] = bytes > 0 ? copy->mem : NULL;
        if (b3solver_array_kinds[array].read)
            b3solver_write_mem(&solver->rt, copy->mem, 0, job->host[array], bytes);
    }
    return placed;
}

static void download(runtime *rt, const solve_job *job, const solve_job *placed)
{
    for (caller_array array = 0; array < ARRAY_COUNT; array++)
        if (is_written(job->params.flags, array) && job_has(job, array))
            b3solver_read_mem(rt, job->host[array], placed->device[array], 0,
                              job_array_bytes(job, array));
}

/* Not if the device's own work is asked for, or if a report of its is still to come. */
static bool is_left_to_host(const b3solver *solver, const solve_job *job)
{
    const runtime *rt = &solver->rt;
    const solve_outcome *outcome = &solver->pipeline.outcome;
    uint64_t units = 0;
    for (job_count per = 0; per < COUNT_KINDS; per++)
        units += UINT64_C(8) * job->counts[per] / eighths_a_unit(per);
    return !job->on_device && units < rt->host_units &&
           b3solver_entries_to_fetch(&solver->caches[job->bullet3], job) < rt->host_units &&
           !(job->params.flags & B3SOLVER_FLAG_CHECK) && !job->replayed && !rt->trace &&
           !rt->observer && !outcome->unreported && !outcome->reads[outcome->latest];
}

b3solver_status b3solver_run_job(b3solver *solver, const solve_job *given, uint32_t wait_count,
                                 const cl_event *wait_list, cl_event *done)
{
    runtime *rt = &solver->rt;
    if (!b3solver_validate_job(rt, given) ||
        !b3solver_check_budget(rt, b3solver_job_bytes(solver, given)))
        return rt->errors.status;
    solve_job trimmed = *given, *job = &trimmed;
    if (!job->on_device)
        b3solver_trim_job(rt, job);
    bool uses_device = rt->queue && !is_left_to_host(solver, job);
    if (uses_device)
        b3solver_begin_commands(rt, wait_count, wait_list);
    if (job->on_device && (job->params.flags & B3SOLVER_FLAG_CHECK))
        b3solver_trim_job(rt, job);
    if (!runtime_ok(rt))
        return rt->errors.status;

    warm_cache *cache = &solver->caches[job->bullet3];
    bool copied = uses_device && !job->on_device;
    solve_job placed = copied ? upload(solver, job) : *job;
    b3solver_recall_forces(cache, rt, &placed);
    b3solver_record_inputs(solver, &placed, job->on_device);
    b3solver_run_pipeline(&solver->pipeline, rt, &placed);
    b3solver_keep_forces(cache, rt, &placed);
    b3solver_end_pipeline(&solver->pipeline, rt, &placed);
    if (copied) {
        download(rt, job, &placed);
        b3solver_finish(rt);
    } else if (job->on_device) {
        b3solver_end_commands(rt, done);
    }
    solver->pipeline.outcome.failure = rt->errors.status;
    solver->pipeline.outcome.unreported |= job->on_device && !job->replayed && runtime_ok(rt);
    if (!job->on_device && runtime_ok(rt))
        b3solver_wait_for_latest(solver, NULL);
    b3solver_record_outputs(solver, &placed);
    return rt->errors.status;
}

/* Enters the solver, and copies the parameters or their defaults. */
static bool take_params(b3solver *solver, const b3solver_params *params, b3solver_params *chosen)
{
    const b3solver_params defaults = B3SOLVER_PARAMS_INIT;
    return enter_solver(solver) == B3SOLVER_OK &&
           b3solver_copy_in(&solver->rt.errors, "params", chosen,
                            GROWN(b3solver_params, max_substeps),
                            params ? params : &defaults) == B3SOLVER_OK;
}

/* A later release can give the field a meaning only if this one insists on 0. */
static bool reserved_is_zero(b3solver *solver, uint32_t reserved)
{
    if (reserved != 0)
        b3solver_fail(&solver->rt.errors, B3SOLVER_ERROR_INVALID_ARGUMENT,
                      "problem->reserved or reserved2 is not 0");
    return reserved == 0;
}

static b3solver_status refusal(const b3solver *solver)
{
    return solver ? solver->rt.errors.status : B3SOLVER_ERROR_INVALID_ARGUMENT;
}

/* Either kind of problem has the same fields. The job's table has no use for const. */
#define NATIVE_COUNTS(p)                                                                           \
    {                                                                                              \
        (p).body_count, (p).contact_count, (p).joint_count, (p).row_count, (p).typed_joint_count   \
    }
#define FIELD_OF_P(id, field, name, record, per, uses) [ARRAY_##id] = (void *)p.field,
#define ARRAYS_OF_P                                                                                \
    {                                                                                              \
        CALLER_ARRAYS(FIELD_OF_P, SKIP_ARRAY)                                                      \
    }

b3solver_status b3solver_solve_contacts(b3solver *solver, const b3solver_params *params,
                                        const b3solver_problem *problem)
{
    b3solver_params chosen;
    b3solver_problem p;
    if (!take_params(solver, params, &chosen) ||
        b3solver_copy_in(&solver->rt.errors, "problem", &p, GROWN(b3solver_problem, orientations),
                         problem) != B3SOLVER_OK ||
        !reserved_is_zero(solver, p.reserved | p.reserved2))
        return refusal(solver);
    solve_job job = {
        .params = chosen, .static_index = -1, .counts = NATIVE_COUNTS(p), .host = ARRAYS_OF_P};
    return b3solver_run_job(solver, &job, 0, NULL, NULL);
}

static bool take_offsets(b3solver *solver, const b3solver_offsets *given, solve_job *job)
{
    b3solver_offsets offsets = B3SOLVER_OFFSETS_INIT;
    diagnostics *errors = &solver->rt.errors;
    if (given && b3solver_copy_in(errors, "offsets", &offsets, UNCHANGED(b3solver_offsets),
                                  given) != B3SOLVER_OK)
        return false;
    if (offsets.reserved != 0)
        b3solver_fail(errors, B3SOLVER_ERROR_INVALID_ARGUMENT, "offsets->reserved is not 0");
#define TAKE_OFFSET(id, field, name, record, per, uses)                                            \
    job->offsets[ARRAY_##id] = job->device[ARRAY_##id] ? offsets.field : 0;
    CALLER_ARRAYS(TAKE_OFFSET, SKIP_ARRAY)
    return runtime_ok(&solver->rt);
}

b3solver_status b3solver_enqueue_contacts(b3solver *solver, const b3solver_params *params,
                                          const b3solver_device_problem *problem,
                                          uint32_t wait_count, const cl_event *wait_list,
                                          cl_event *done)
{
    b3solver_params chosen;
    b3solver_device_problem p;
    if (done)
        *done = NULL;
    if (!take_params(solver, params, &chosen) ||
        b3solver_copy_in(&solver->rt.errors, "problem", &p,
                         GROWN(b3solver_device_problem, orientations), problem) != B3SOLVER_OK ||
        !reserved_is_zero(solver, p.reserved | p.reserved2))
        return refusal(solver);
    solve_job job = {.params = chosen,
                     .on_device = true,
                     .static_index = -1,
                     .counts = NATIVE_COUNTS(p),
                     .device = ARRAYS_OF_P};
    return take_offsets(solver, p.offsets, &job)
               ? b3solver_run_job(solver, &job, wait_count, wait_list, done)
               : refusal(solver);
}

b3solver_status b3solver_solve_contacts_bullet3(b3solver *solver, const b3solver_params *params,
                                                uint32_t body_count, cl_mem bodies, cl_mem inertias,
                                                uint32_t contact_count, cl_mem contacts,
                                                int32_t static_index)
{
    solve_job job = {
        .bullet3 = true,
        .on_device = true,
        .static_index = static_index,
        .counts = {body_count, contact_count},
        .device = {[ARRAY_BULLET3_BODIES] = bodies,
                   [ARRAY_BULLET3_INERTIAS] = inertias,
                   [ARRAY_BULLET3_CONTACTS] = contacts},
    };
    return take_params(solver, params, &job.params) ? b3solver_run_job(solver, &job, 0, NULL, NULL)
                                                    : refusal(solver);
}

b3solver_status b3solver_solve_contacts_bullet3_host(
    b3solver *solver, const b3solver_params *params, uint32_t body_count,
    b3solver_bullet3_body *bodies, const b3solver_bullet3_inertia *inertias, uint32_t contact_count,
    const b3solver_bullet3_contact *contacts, int32_t static_index)
{
    solve_job job = {
        .bullet3 = true,
        .static_index = static_index,
        .counts = {body_count, contact_count},
        .host = {[ARRAY_BULLET3_BODIES] = bodies,
                 [ARRAY_BULLET3_INERTIAS] = (void *)inertias,
                 [ARRAY_BULLET3_CONTACTS] = (void *)contacts},
    };
    return take_params(solver, params, &job.params) ? b3solver_run_job(solver, &job, 0, NULL, NULL)
                                                    : refusal(solver);
}
