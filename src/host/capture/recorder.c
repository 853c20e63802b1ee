#include "capture/recorder.h"

#include "api/report.h"
#include "capture/snapshot.h"
#include "storage/file.h"

#include <stdlib.h>
#include <string.h>

/* Puts the captured call's diagnostics away in `saved`, and starts afresh with no log. */
static void step_aside(runtime *rt, diagnostics *saved)
{
    *saved = rt->errors;
    rt->errors.status = B3SOLVER_OK;
    rt->errors.log = NULL;
}

/* Undoes that, and keeps any failure since then as the request's, if `requested`. */
static void step_back(b3solver *solver, const diagnostics *saved, bool requested)
{
    runtime *rt = &solver->rt;
    const diagnostics ours = rt->errors;
    rt->errors = *saved;
    if (ours.status == B3SOLVER_OK)
        return;
    if (requested) {
        solver->recorder.failure = ours;
        solver->recorder.request = REQUEST_NONE;
    }
    b3solver_log(&rt->errors, B3SOLVER_LOG_WARNING, "capturing failed: %s", ours.message);
    if (ours.status == B3SOLVER_ERROR_LOST && saved->status != B3SOLVER_ERROR_LOST) {
        rt->errors.status = B3SOLVER_OK;
        b3solver_fail_text(&rt->errors, ours.status, ours.message);
    }
}

static void drop(b3solver_capture **capture)
{
    b3solver_free_capture(*capture);
    *capture = NULL;
}

/* Makes `*capture` the result of the request. */
static void deliver(capture_recorder *recorder, b3solver_capture **capture)
{
    recorder->result = *capture;
    recorder->request = REQUEST_NONE;
    *capture = NULL;
}

static void end_request(capture_recorder *recorder, runtime *rt)
{
    drop(&recorder->result);
    drop(&recorder->launch);
    recorder->request = REQUEST_NONE;
    recorder->failure.status = B3SOLVER_OK;
    rt->observer = NULL;
}

/* ---- The environment ------------------------------------------------------------------------- */

static capture_moment parse_moment(const char *text, uint64_t *number)
{
    if (!text || !*text || strcmp(text, "first") == 0)
        return AT_FIRST;
    if (strcmp(text, "bad") == 0)
        return AT_BAD;
    if (strcmp(text, "every") == 0)
        return AT_EVERY;
    if (text[strspn(text, "0123456789")] != '\0')
        return AT_NEVER;
    *number = strtoull(text, NULL, 10);
    return *number > 0 ? AT_NUMBER : AT_NEVER;
}

void b3solver_open_recorder(capture_recorder *recorder, runtime *rt)
{
    const char *path = getenv("B3SOLVER_CAPTURE");
    if (!path || !*path)
        return;
    recorder->path = b3solver_allocate_or_fail(rt, strlen(path) + 1);
    if (!recorder->path)
        return;
    memcpy(recorder->path, path, strlen(path) + 1);
    const char *moment = getenv("B3SOLVER_CAPTURE_AT");
    recorder->moment = parse_moment(moment, &recorder->solves_left);
    if (recorder->moment == AT_NEVER)
        b3solver_log(
            &rt->errors, B3SOLVER_LOG_WARNING,
            "nothing will be captured: B3SOLVER_CAPTURE_AT is \"%s\", not a number from 1, "
            "\"first\", \"bad\" or \"every\"",
            moment);
}

void b3solver_close_recorder(capture_recorder *recorder, runtime *rt)
{
    end_request(recorder, rt);
    b3solver_release(&rt->allocator, recorder->path);
}

/* Whether the environment may want this solve. */
static bool is_moment(capture_recorder *recorder, const solve_job *job)
{
    capture_moment moment = recorder->moment;
    if (moment == AT_NEVER || moment == AT_BAD || moment == AT_EVERY)
        return moment != AT_NEVER;
    bool now =
        moment == AT_NUMBER
            ? --recorder->solves_left == 0
            : job->counts[PER_CONTACT] + job->counts[PER_JOINT] + job->counts[PER_TYPED_JOINT] > 0;
    if (now)
        recorder->moment = AT_NEVER;
    return now;
}

static void save_for_environment(capture_recorder *recorder, const runtime *rt,
                                 const b3solver_capture *capture)
{
    if (recorder->moment == AT_BAD)
        recorder->moment = AT_NEVER;
    diagnostics errors = {0};
    if (b3solver_replace_file(&errors, recorder->path, capture->image,
                              (size_t)capture->layout.header.total_bytes) == B3SOLVER_OK)
        b3solver_log(&rt->errors, B3SOLVER_LOG_INFO, "saved a solve to %s", recorder->path);
    else
        b3solver_log(&rt->errors, B3SOLVER_LOG_WARNING, "capturing failed: %s", errors.message);
}

/* ---- Solves ---------------------------------------------------------------------------------- */

void b3solver_record_inputs(b3solver *solver, solve_job *job, bool given_in_buffers)
{
    capture_recorder *recorder = &solver->recorder;
    if (!runtime_ok(&solver->rt))
        return;
    recorder->for_file = is_moment(recorder, job);
    bool requested = recorder->request == REQUEST_SOLVE;
    if (!recorder->for_file && !requested)
        return;
    diagnostics saved;
    step_aside(&solver->rt, &saved);
    b3solver_trim_job(&solver->rt, job); /* what lies past the counts is no part of the result */
    recorder->solve = b3solver_snapshot_solve_inputs(&solver->rt, job);
    if (recorder->solve)
        recorder->solve->description.solve.on_device = given_in_buffers;
    step_back(solver, &saved, requested);
}

/* Returns how the solve ended, given how the call that made it is ending. */
static b3solver_status await_solve(b3solver *solver, b3solver_status call, b3solver_report *report)
{
    if (!status_has_outputs(call))
        return call;
    b3solver_status status = b3solver_wait_for_latest(solver, report);
    if (status == B3SOLVER_ERROR_BAD_RECORDS)
        solver->rt.errors.status = B3SOLVER_OK;
    return status;
}

void b3solver_record_outputs(b3solver *solver, const solve_job *job)
{
    capture_recorder *recorder = &solver->recorder;
    runtime *rt = &solver->rt;
    if (!recorder->solve)
        return;
    diagnostics saved;
    step_aside(rt, &saved);
    b3solver_report report = B3SOLVER_REPORT_INIT;
    b3solver_status status = await_solve(solver, saved.status, &report);
    bool requested = recorder->request == REQUEST_SOLVE;
    bool for_file = recorder->for_file && (recorder->moment != AT_BAD || status != B3SOLVER_OK);
    if (requested || for_file)
        b3solver_snapshot_solve_outputs(rt, job, status, &report, recorder->solve);
    /* A solve that lost the device is worth keeping: its inputs may do so again. Any other failure
     * since stepping aside is the capture's own. */
    bool whole = runtime_ok(rt) || status == B3SOLVER_ERROR_LOST;
    step_back(solver, &saved, requested && !whole);

    if (whole && (requested || for_file))
        b3solver_seal_capture(recorder->solve);
    if (whole && for_file)
        save_for_environment(recorder, rt, recorder->solve);
    if (whole && requested)
        deliver(recorder, &recorder->solve);
    drop(&recorder->solve);
}

/* ---- Launches -------------------------------------------------------------------------------- */

static bool is_chosen(capture_recorder *recorder, const launch *work)
{
    if (recorder->kernel != KERNEL_COUNT && recorder->kernel != work->kernel)
        return false;
    if (recorder->skip == 0)
        return true;
    recorder->skip--;
    return false;
}

static void observe_launch(void *user, runtime *rt, const launch *work, bool after)
{
    b3solver *solver = user;
    capture_recorder *recorder = &solver->recorder;
    if (!after)
        drop(&recorder->launch); /* of a launch that then failed */
    if (recorder->request != REQUEST_LAUNCH || !runtime_ok(rt) ||
        !(after ? recorder->launch != NULL : is_chosen(recorder, work)))
        return;
    diagnostics saved;
    step_aside(rt, &saved);
    if (after)
        b3solver_snapshot_launch_outputs(rt, work, recorder->launch);
    else
        recorder->launch = b3solver_snapshot_launch_inputs(rt, work);
    if (after && runtime_ok(rt)) {
        b3solver_seal_capture(recorder->launch);
        deliver(recorder, &recorder->launch);
    }
    step_back(solver, &saved, true);
}

/* ---- Requests -------------------------------------------------------------------------------- */

b3solver_status b3solver_capture_next_solve(b3solver *solver)
{
    b3solver_status status = enter_solver(solver);
    if (status != B3SOLVER_OK)
        return status;
    end_request(&solver->recorder, &solver->rt);
    solver->recorder.request = REQUEST_SOLVE;
    return B3SOLVER_OK;
}

b3solver_status b3solver_capture_next_launch(b3solver *solver, const char *kernel, uint32_t skip)
{
    b3solver_status status = enter_solver(solver);
    if (status != B3SOLVER_OK)
        return status;
    runtime *rt = &solver->rt;
    if (!b3solver_require_device(rt))
        return rt->errors.status;
    kernel_id chosen = kernel ? b3solver_find_kernel(kernel) : KERNEL_COUNT;
    if (kernel && chosen == KERNEL_COUNT)
        return b3solver_fail(&rt->errors, B3SOLVER_ERROR_INVALID_ARGUMENT,
                             "no kernel is named \"%s\": b3solver_set_trace lists them", kernel);
    capture_recorder *recorder = &solver->recorder;
    end_request(recorder, rt);
    recorder->request = REQUEST_LAUNCH;
    recorder->kernel = chosen;
    recorder->skip = skip;
    rt->observer = observe_launch;
    rt->observer_user = solver;
    return B3SOLVER_OK;
}

b3solver_status b3solver_take_capture(b3solver *solver, b3solver_capture **out)
{
    if (!solver)
        return B3SOLVER_ERROR_INVALID_ARGUMENT;
    capture_recorder *recorder = &solver->recorder;
    diagnostics *errors = &solver->rt.errors;
    b3solver_enter(&solver->rt);
    if (!out)
        return b3solver_fail(errors, B3SOLVER_ERROR_INVALID_ARGUMENT, "out is NULL");
    *out = recorder->result;
    recorder->result = NULL;
    if (recorder->failure.status != B3SOLVER_OK)
        b3solver_fail(errors, recorder->failure.status, "capturing failed: %s",
                      recorder->failure.message);
    else if (!*out)
        b3solver_fail(errors, B3SOLVER_ERROR_INVALID_ARGUMENT, "there is no capture to take: %s",
                      recorder->request == REQUEST_NONE ? "none was asked for"
                      : recorder->request == REQUEST_SOLVE
                          ? "no solve has run since it was asked for"
                          : "the launch asked for has not happened");
    end_request(recorder, &solver->rt);
    /* Even a lost solver hands over the solve that lost it. */
    return *out ? B3SOLVER_OK : errors->status;
}
