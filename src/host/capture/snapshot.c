#include "capture/snapshot.h"

#include "backend/program.h"
#include "storage/checksum.h"

#include <stdio.h>
#include <string.h>

static b3solver_capture *unless_failed(const runtime *rt, b3solver_capture *capture)
{
    if (runtime_ok(rt))
        return capture;
    b3solver_free_capture(capture);
    return NULL;
}

/* ---- Solves ---------------------------------------------------------------------------------- */

static void copy_arrays(runtime *rt, const solve_job *job, section_role role,
                        b3solver_capture *capture)
{
    for (caller_array array = 0; array < ARRAY_COUNT; array++) {
        void *to = b3solver_capture_section(capture, role, array);
        if (to)
            b3solver_read_array(rt, job, array, to);
    }
    if (job->on_device)
        b3solver_finish(rt);
}

b3solver_capture *b3solver_snapshot_solve_inputs(runtime *rt, const solve_job *job)
{
    capture_description description = {0};
    saved_solve *solve = &description.solve;
    memcpy(solve->params, &job->params, sizeof solve->params);
    solve->params[0] = sizeof solve->params;
    solve->max_substeps = job->params.max_substeps;
    solve->rest_speed = job->params.rest_speed;
    solve->rest_time = job->params.rest_time;
    memcpy(solve->counts, job->counts, sizeof solve->counts);
    solve->typed_joint_count = job->counts[PER_TYPED_JOINT];
    solve->bullet3 = job->bullet3;
    solve->static_index = job->static_index;
    for (caller_array array = 0; array < ARRAY_COUNT; array++)
        solve->arrays |= (uint32_t)job_has(job, array) << array;

    b3solver_capture *capture = b3solver_new_capture(rt, HOLDS_SOLVE, &description);
    if (capture)
        copy_arrays(rt, job, ROLE_BEFORE, capture);
    return unless_failed(rt, capture);
}

void b3solver_snapshot_solve_outputs(runtime *rt, const solve_job *job, b3solver_status status,
                                     const b3solver_report *report, b3solver_capture *capture)
{
    saved_solve *solve = &capture->description.solve;
    solve->status = status;
    solve->bad_bodies = report->bad_bodies;
    solve->bad_contacts = report->bad_contacts;
    solve->bad_joints = report->bad_joints;
    solve->first_bad_kind = report->first_bad_kind;
    solve->first_bad_index = report->first_bad_index;
    solve->first_bad_cause = report->first_bad_cause;
    if (status_has_outputs(status)) {
        copy_arrays(rt, job, ROLE_AFTER, capture);
        return;
    }
    for (caller_array array = 0; array < ARRAY_COUNT; array++) {
        void *unwritten = b3solver_capture_section(capture, ROLE_AFTER, array);
        if (unwritten)
            memset(unwritten, 0, (size_t)job_array_bytes(job, array));
    }
}

/* ---- Launches -------------------------------------------------------------------------------- */

uint32_t b3solver_source_checksum(void)
{
    checksum_tables tables;
    b3solver_make_checksum_tables(&tables);
    return b3solver_checksum(&tables, 0, b3solver_program_source, b3solver_program_source_size);
}

static saved_argument describe_argument(runtime *rt, const launch *work, uint32_t index)
{
    const launch_argument *argument = &work->arguments[index];
    if (argument->kind != ARGUMENT_BUFFER)
        return (saved_argument){argument->kind == ARGUMENT_VALUE ? SAVED_CONSTANT : SAVED_LOCAL, 0,
                                argument->bytes};
    cl_mem mem = argument_mem(argument);
    if (!mem)
        return (saved_argument){SAVED_NULL, 0, 0};
    for (uint32_t i = 0; i < index; i++) {
        if (work->arguments[i].kind == ARGUMENT_BUFFER && argument_mem(&work->arguments[i]) == mem)
            return (saved_argument){SAVED_ALIAS, i, 0};
    }
    size_t bytes = 0;
    b3solver_check_cl(rt, clGetMemObjectInfo(mem, CL_MEM_SIZE, sizeof bytes, &bytes, NULL),
                      "clGetMemObjectInfo");
    return (saved_argument){SAVED_BUFFER, 0, bytes};
}

static void copy_arguments(runtime *rt, const launch *work, section_role role,
                           b3solver_capture *capture)
{
    for (uint32_t i = 0; i < work->argument_count; i++) {
        const saved_argument *saved = &capture->description.launch.arguments[i];
        void *to = b3solver_capture_section(capture, role, i);
        if (to && saved->kind == SAVED_BUFFER)
            b3solver_read_any_mem(rt, to, argument_mem(&work->arguments[i]), 0, saved->bytes);
        else if (to)
            memcpy(to, work->arguments[i].data, (size_t)saved->bytes);
    }
    b3solver_finish(rt);
}

b3solver_capture *b3solver_snapshot_launch_inputs(runtime *rt, const launch *work)
{
    const char *name = b3solver_kernel_name(work->kernel);
    if (work->argument_count > MAX_SAVED_ARGUMENTS) {
        b3solver_fail(&rt->errors, B3SOLVER_ERROR_LIMIT, "%s has too many arguments to save", name);
        return NULL;
    }
    capture_description description = {0};
    saved_launch *saved = &description.launch;
    snprintf(saved->kernel, sizeof saved->kernel, "%s", name);
    saved->source_checksum = b3solver_source_checksum();
    saved->source_bytes = (uint32_t)b3solver_program_source_size;
    saved->lanes = rt->lanes;
    saved->group_limit = rt->group_limit;
    saved->group_count = work->group_count;
    saved->group_size = work->group_size;
    saved->argument_count = work->argument_count;
    for (uint32_t i = 0; i < work->argument_count; i++)
        saved->arguments[i] = describe_argument(rt, work, i);

    b3solver_capture *capture = b3solver_new_capture(rt, HOLDS_LAUNCH, &description);
    if (capture)
        copy_arguments(rt, work, ROLE_BEFORE, capture);
    return unless_failed(rt, capture);
}

void b3solver_snapshot_launch_outputs(runtime *rt, const launch *work, b3solver_capture *capture)
{
    copy_arguments(rt, work, ROLE_AFTER, capture);
}
