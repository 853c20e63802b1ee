/* Making and destroying a solver, and the calls that concern only the handle. */
#include "api/solver.h"

#include "backend/staging.h"
#include "support/float_mode.h"
#include "support/sized.h"

#include <stdio.h>
#include <string.h>

static b3solver_status check_options(diagnostics *errors, const b3solver_options *options)
{
    if (options->tuning > B3SOLVER_TUNING_CPU)
        b3solver_fail(errors, B3SOLVER_ERROR_INVALID_ARGUMENT,
                      "options->tuning is %u, which is none of B3SOLVER_TUNING_*",
                      (unsigned)options->tuning);
    if (!options->allocate != !options->release)
        b3solver_fail(errors, B3SOLVER_ERROR_INVALID_ARGUMENT,
                      "options->allocate and options->release must be given together");
    if (options->profiling > 1)
        b3solver_fail(errors, B3SOLVER_ERROR_INVALID_ARGUMENT,
                      "options->profiling is %u, not 0 or 1", (unsigned)options->profiling);
    if (options->thread_count > B3SOLVER_MAX_THREADS)
        b3solver_fail(errors, B3SOLVER_ERROR_INVALID_ARGUMENT,
                      "options->thread_count is %u, and the most is %u",
                      (unsigned)options->thread_count, B3SOLVER_MAX_THREADS);
    if (options->run_tasks && options->thread_count == 0)
        b3solver_fail(errors, B3SOLVER_ERROR_INVALID_ARGUMENT,
                      "options->run_tasks needs a thread_count");
    if (options->reserved != 0)
        b3solver_fail(errors, B3SOLVER_ERROR_INVALID_ARGUMENT, "options->reserved is not 0");
    if (options->program_folder && strlen(options->program_folder) >= MAX_PATH_BYTES)
        b3solver_fail(errors, B3SOLVER_ERROR_INVALID_ARGUMENT,
                      "options->program_folder is longer than %d bytes", MAX_PATH_BYTES - 1);
    return errors->status;
}

static b3solver *open_solver(diagnostics *errors, const b3solver_options *options,
                             cl_command_queue queue)
{
    const host_allocator allocator = {options->allocate, options->release, options->allocator_user};
    b3solver *solver = b3solver_allocate(&allocator, sizeof *solver);
    if (!solver) {
        b3solver_fail(
            errors, B3SOLVER_ERROR_OUT_OF_MEMORY,
            "%u bytes of host memory are needed for the solver and could not be allocated",
            (unsigned)sizeof *solver);
        return NULL;
    }
    memset(solver, 0, sizeof *solver);
    solver->rt.allocator = allocator;
    solver->rt.errors = *errors;
    if (b3solver_open_runtime(&solver->rt, options, queue) == B3SOLVER_OK)
        b3solver_open_outcome(&solver->pipeline.outcome, &solver->rt);
    if (runtime_ok(&solver->rt))
        b3solver_open_recorder(&solver->recorder, &solver->rt);
    if (runtime_ok(&solver->rt))
        return solver;
    *errors = solver->rt.errors;
    b3solver_destroy(solver);
    return NULL;
}

static b3solver_status create(const b3solver_options *given, bool adopt, cl_command_queue queue,
                              b3solver **out)
{
    /* Where to report is taken first, so that a complaint about the options reaches the caller. */
    b3solver_options options = B3SOLVER_OPTIONS_INIT;
    const struct_sizes sizes = GROWN(b3solver_options, program_folder);
    if (given && size_is_plausible(given->size, sizes.least))
        memcpy(&options, given, sizes.least);
    diagnostics errors = {.log = options.log, .log_user = options.log_user};
    if (given)
        b3solver_copy_in(&errors, "options", &options, sizes, given);
    if (adopt && !queue)
        b3solver_fail(&errors, B3SOLVER_ERROR_INVALID_ARGUMENT, "queue is NULL");

    float_mode callers = enter_default_float_mode(); /* for the driver's compiler and threads */
    if (!out)
        b3solver_fail(&errors, B3SOLVER_ERROR_INVALID_ARGUMENT, "out is NULL");
    else if (check_options(&errors, &options) != B3SOLVER_OK)
        *out = NULL;
    else
        *out = open_solver(&errors, &options, queue);
    restore_float_mode(&callers);
    if (options.error)
        snprintf(options.error, options.error_size, "%s", errors.message);
    return errors.status;
}

b3solver_status b3solver_create(const b3solver_options *options, b3solver **out)
{
    return create(options, false, NULL, out);
}

b3solver_status b3solver_create_on_queue(cl_command_queue queue, const b3solver_options *options,
                                         b3solver **out)
{
    return create(options, true, queue, out);
}

static void release_primitive_memory(runtime *rt, primitive_memory *memory)
{
    for (int side = 0; side < 2; side++) {
        b3solver_release_buffer(rt, &memory->keys[side]);
        b3solver_release_buffer(rt, &memory->values[side]);
    }
    b3solver_release_buffer(rt, &memory->scratch);
    b3solver_release_host_buffer(rt, &memory->host);
}

void b3solver_destroy(b3solver *solver)
{
    if (!solver)
        return;
    runtime *rt = &solver->rt;
    b3solver_enter(rt);
    if (rt->programs[PROGRAM_COMMON])
        b3solver_finish(rt); /* a transfer may still be using host memory that is released below */

    b3solver_close_pipeline(&solver->pipeline, rt);
    for (int array = 0; array < ARRAY_COUNT; array++)
        b3solver_release_buffer(rt, &solver->copies[array]);
    release_primitive_memory(rt, &solver->primitives);
    for (int kind = 0; kind < CACHE_KINDS; kind++)
        b3solver_release_cache(&solver->caches[kind], rt);
    b3solver_close_recorder(&solver->recorder, rt);
    b3solver_close_runtime(rt);
    const host_allocator allocator = rt->allocator;
    b3solver_release(&allocator, solver);
}

const char *b3solver_last_error(const b3solver *solver)
{
    return solver ? solver->rt.errors.message : "the solver is NULL";
}

b3solver_status b3solver_get_device(const b3solver *solver, b3solver_device_info *info)
{
    if (!solver)
        return B3SOLVER_ERROR_INVALID_ARGUMENT;
    return b3solver_copy_out(NULL, "info", info, &solver->rt.device,
                             UNCHANGED(b3solver_device_info));
}

cl_command_queue b3solver_get_queue(const b3solver *solver)
{
    return solver ? solver->rt.queue : NULL;
}

int b3solver_is_lost(const b3solver *solver)
{
    return solver && solver->rt.lost;
}

b3solver_status b3solver_alloc_staging(b3solver *solver, size_t bytes, void **memory)
{
    if (memory)
        *memory = NULL;
    b3solver_status status = enter_solver(solver);
    if (status != B3SOLVER_OK)
        return status;
    if (!memory)
        return b3solver_fail(&solver->rt.errors, B3SOLVER_ERROR_INVALID_ARGUMENT, "memory is NULL");
    *memory = b3solver_allocate_pinned(&solver->rt, bytes);
    return solver->rt.errors.status;
}

b3solver_status b3solver_free_staging(b3solver *solver, void *memory)
{
    b3solver_status status = enter_solver(solver);
    if (status != B3SOLVER_OK || !memory)
        return status;
    b3solver_release_pinned(&solver->rt, memory);
    return b3solver_end_commands(&solver->rt, NULL);
}

b3solver_status b3solver_set_trace(b3solver *solver, b3solver_trace_fn *trace, void *user)
{
    b3solver_status status = enter_solver(solver);
    if (status != B3SOLVER_OK)
        return status;
    solver->rt.trace = trace;
    solver->rt.trace_user = user;
    return B3SOLVER_OK;
}
