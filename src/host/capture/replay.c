/* Runs a capture again. What happens goes into a second capture, which is compared with
 * the first. */
#include "api/report.h"
#include "api/solve.h"
#include "api/solver.h"
#include "backend/program.h"
#include "capture/snapshot.h"
#include "support/clock.h"

#include <inttypes.h>
#include <string.h>

/* Fills what is only written, so that a record which a replay skips cannot pass for a result. */
enum { UNWRITTEN_BYTE = 0xA5 };

/* A capture with the inputs of `golden`, whose outputs start as a run's arrays must. */
static b3solver_capture *prepare_outcome(runtime *rt, const b3solver_capture *golden)
{
    b3solver_capture *outcome =
        b3solver_new_capture(rt, golden->layout.header.kind, &golden->description);
    for (uint32_t i = 1; outcome && i < golden->layout.header.section_count; i++) {
        const section *part = &golden->layout.sections[i];
        const void *before = b3solver_capture_section(golden, ROLE_BEFORE, part->id);
        if (before)
            memcpy(outcome->image + part->offset, before, (size_t)part->bytes);
        else
            memset(outcome->image + part->offset, UNWRITTEN_BYTE, (size_t)part->bytes);
    }
    return outcome;
}

/* Where an array or a buffer lives during a run. */
static void *working_copy(const b3solver_capture *outcome, uint32_t id)
{
    void *written = b3solver_capture_section(outcome, ROLE_AFTER, id);
    return written ? written : b3solver_capture_section(outcome, ROLE_BEFORE, id);
}

/* A write rather than a copy at creation, which a driver may put off until the timed run. */
static cl_mem upload(runtime *rt, const void *data, uint64_t bytes)
{
    cl_mem mem = b3solver_create_mem(rt, bytes);
    b3solver_write_mem(rt, mem, 0, data, bytes);
    return mem;
}

/* ---- Solves ---------------------------------------------------------------------------------- */

static solve_job rebuild_job(runtime *rt, const b3solver_capture *outcome, bool on_device)
{
    const saved_solve *solve = &outcome->description.solve;
    solve_job job = {
        .params = params_of_saved(solve),
        .bullet3 = solve->bullet3 != 0,
        .on_device = on_device,
        .replayed = true,
        .static_index = solve->static_index,
    };
    for (job_count per = 0; per < COUNT_KINDS; per++)
        job.counts[per] = saved_count(solve, per);
    for (caller_array array = 0; array < ARRAY_COUNT; array++) {
        void *data = working_copy(outcome, array);
        if (!on_device)
            job.host[array] = data;
        else if (data)
            job.device[array] = upload(rt, data, job_array_bytes(&job, array));
    }
    return job;
}

static uint64_t run_solve(b3solver *solver, uint32_t placement, b3solver_capture *outcome)
{
    runtime *rt = &solver->rt;
    saved_solve *solve = &outcome->description.solve;
    if (placement != B3SOLVER_REPLAY_AS_CAPTURED)
        solve->on_device = placement == B3SOLVER_REPLAY_DEVICE_BUFFERS;
    solve->on_device = solve->on_device && rt->queue;
    solve_job job = rebuild_job(rt, outcome, solve->on_device);

    uint64_t elapsed = 0;
    b3solver_report report = B3SOLVER_REPORT_INIT;
    b3solver_status status = b3solver_finish(rt);
    if (status == B3SOLVER_OK) {
        uint64_t start = b3solver_clock_ns();
        status = b3solver_run_job(solver, &job, 0, NULL, NULL);
        if (status_has_outputs(status))
            status = b3solver_wait_for_latest(solver, &report);
        elapsed = b3solver_clock_ns() - start;
    }
    if (status_has_outputs(status)) {
        b3solver_enter(rt); /* bad records are part of the result */
        b3solver_snapshot_solve_outputs(rt, &job, status, &report, outcome);
    }
    for (caller_array array = 0; array < ARRAY_COUNT; array++) {
        if (job.device[array])
            clReleaseMemObject(job.device[array]);
    }
    return elapsed;
}

/* ---- Launches -------------------------------------------------------------------------------- */

static launch_argument rebuild_argument(runtime *rt, const b3solver_capture *outcome,
                                        uint32_t index, device_buffer *buffers)
{
    const saved_argument *saved = &outcome->description.launch.arguments[index];
    const void *data = working_copy(outcome, index);
    if (saved->kind == SAVED_CONSTANT)
        return (launch_argument){ARGUMENT_VALUE, data, (size_t)saved->bytes};
    if (saved->kind == SAVED_LOCAL)
        return (launch_argument){ARGUMENT_LOCAL, NULL, (size_t)saved->bytes};
    if (saved->kind == SAVED_BUFFER)
        buffers[index].mem = upload(rt, data, saved->bytes);
    return (launch_argument){ARGUMENT_BUFFER,
                             &buffers[saved->kind == SAVED_ALIAS ? saved->alias_of : index], 0};
}

static bool fits_kernel(runtime *rt, kernel_id kernel, const saved_launch *saved)
{
    const kernel_slot *slot = b3solver_get_kernel(rt, kernel);
    cl_uint argument_count = 0;
    if (!slot || !b3solver_check_cl(rt,
                                    clGetKernelInfo(slot->handle, CL_KERNEL_NUM_ARGS,
                                                    sizeof argument_count, &argument_count, NULL),
                                    "clGetKernelInfo"))
        return false;
    if (argument_count != saved->argument_count)
        b3solver_fail(&rt->errors, B3SOLVER_ERROR_FORMAT,
                      "the launch has %" PRIu32 " arguments, and %s takes %u",
                      saved->argument_count, saved->kernel, (unsigned)argument_count);
    if (rt->lanes != saved->lanes || rt->group_limit != saved->group_limit ||
        b3solver_group_size(rt, kernel, saved->group_size) != saved->group_size)
        b3solver_fail(&rt->errors, B3SOLVER_ERROR_LIMIT,
                      "%s cannot run %s as it was captured: in work-groups of %" PRIu32
                      ", built with LANES=%" PRIu32 " and GROUP_LIMIT=%" PRIu32,
                      rt->device.name, saved->kernel, saved->group_size, saved->lanes,
                      saved->group_limit);
    return runtime_ok(rt);
}

static uint64_t launch_again(runtime *rt, kernel_id kernel, b3solver_capture *outcome)
{
    const saved_launch *saved = &outcome->description.launch;
    if (!fits_kernel(rt, kernel, saved))
        return 0;
    device_buffer buffers[MAX_SAVED_ARGUMENTS] = {0};
    launch_argument arguments[MAX_SAVED_ARGUMENTS];
    b3solver_begin_commands(rt, 0, NULL);
    for (uint32_t i = 0; i < saved->argument_count; i++)
        arguments[i] = rebuild_argument(rt, outcome, i, buffers);
    b3solver_finish(rt);

    uint64_t start = b3solver_clock_ns();
    rt->stage = "replay";
    rt->kernels[kernel].bound_count = 0; /* nothing that was bound before counts */
    b3solver_launch(rt, kernel, saved->group_count, saved->group_size, arguments,
                    saved->argument_count);
    b3solver_finish(rt);
    uint64_t elapsed = b3solver_clock_ns() - start;

    const launch work = {kernel, saved->group_count, saved->group_size, saved->argument_count,
                         arguments};
    b3solver_snapshot_launch_outputs(rt, &work, outcome);
    for (uint32_t i = 0; i < saved->argument_count; i++) {
        if (buffers[i].mem)
            clReleaseMemObject(buffers[i].mem);
    }
    return elapsed;
}

static bool is_relay(kernel_id kernel, const b3solver_capture *outcome)
{
    const saved_launch *saved = &outcome->description.launch;
    solve_setup setup;
    if (kernel != KERNEL_SOLVE_PLAIN_STEP || saved->argument_count == 0 ||
        saved->arguments[0].kind != SAVED_CONSTANT || saved->arguments[0].bytes != sizeof setup)
        return false;
    memcpy(&setup, working_copy(outcome, 0), sizeof setup);
    return setup.flags & SETUP_RELAY;
}

/* Builds the kernels again with the capture's defines, on the same queue. */
static uint64_t launch_retuned(runtime *rt, kernel_id kernel, b3solver_capture *outcome)
{
    runtime *retuned = b3solver_allocate_or_fail(rt, sizeof *retuned);
    if (!retuned)
        return 0;
    memset(retuned, 0, sizeof *retuned);
    retuned->allocator = rt->allocator;
    retuned->wanted_lanes = outcome->description.launch.lanes;
    retuned->trace = rt->trace;
    retuned->trace_user = rt->trace_user;
    b3solver_options options = B3SOLVER_OPTIONS_INIT;
    options.tuning =
        outcome->description.launch.lanes > 1 ? B3SOLVER_TUNING_CPU : B3SOLVER_TUNING_GPU;
    options.program_folder = rt->program_folder;
    options.max_group_size = outcome->description.launch.group_limit;

    uint64_t elapsed = 0;
    if (b3solver_open_runtime(retuned, &options, rt->queue) == B3SOLVER_OK) {
        retuned->builds_relay |= is_relay(kernel, outcome);
        elapsed = launch_again(retuned, kernel, outcome);
    }
    b3solver_close_runtime(retuned);
    if (!runtime_ok(retuned))
        b3solver_fail_text(&rt->errors, retuned->errors.status, retuned->errors.message);
    rt->lost = retuned->lost;
    b3solver_release(&rt->allocator, retuned);
    return elapsed;
}

static uint64_t run_launch(runtime *rt, const b3solver_capture *golden, b3solver_capture *outcome)
{
    const saved_launch *saved = &golden->description.launch;
    kernel_id kernel = b3solver_find_kernel(saved->kernel);
    if (kernel == KERNEL_COUNT || saved->source_bytes != b3solver_program_source_size ||
        saved->source_checksum != b3solver_source_checksum())
        b3solver_fail(&rt->errors, B3SOLVER_ERROR_FORMAT,
                      "this launch of %s was captured from other kernel source, in release %s, and "
                      "can run only there",
                      saved->kernel, golden->description.origin.version);
    if (!b3solver_require_device(rt))
        return 0;
    bool same_build = saved->lanes == rt->lanes && saved->group_limit == rt->group_limit &&
                      (rt->builds_relay || !is_relay(kernel, outcome));
    return same_build ? launch_again(rt, kernel, outcome) : launch_retuned(rt, kernel, outcome);
}

b3solver_status b3solver_replay(b3solver *solver, const b3solver_capture *capture,
                                uint32_t placement, uint64_t *elapsed_ns,
                                b3solver_capture **outcome)
{
    if (outcome)
        *outcome = NULL;
    b3solver_status status = enter_solver(solver);
    if (status != B3SOLVER_OK)
        return status;
    runtime *rt = &solver->rt;
    if (!capture)
        return b3solver_fail(&rt->errors, B3SOLVER_ERROR_INVALID_ARGUMENT, "capture is NULL");
    if (placement > B3SOLVER_REPLAY_DEVICE_BUFFERS)
        return b3solver_fail(&rt->errors, B3SOLVER_ERROR_INVALID_ARGUMENT,
                             "placement is %" PRIu32 ", which is none of B3SOLVER_REPLAY_*",
                             placement);
    b3solver_capture *again = prepare_outcome(rt, capture);
    if (!again)
        return rt->errors.status;

    uint64_t elapsed =
        holds_solve(capture) ? run_solve(solver, placement, again) : run_launch(rt, capture, again);
    if (elapsed_ns)
        *elapsed_ns = elapsed;
    if (runtime_ok(rt)) {
        b3solver_find_difference(&rt->errors, capture, again);
        if (outcome) {
            b3solver_seal_capture(again);
            *outcome = again;
            again = NULL;
        }
    }
    b3solver_free_capture(again);
    return rt->errors.status;
}
