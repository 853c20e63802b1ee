#include "pipeline/outcome.h"

#include "backend/staging.h"

void b3solver_open_outcome(solve_outcome *outcome, runtime *rt)
{
    if (rt->queue)
        outcome->landing = b3solver_allocate_pinned(rt, 2 * sizeof *outcome->landing);
}

static void forget_read(solve_outcome *outcome, uint32_t place)
{
    if (outcome->reads[place])
        clReleaseEvent(outcome->reads[place]);
    outcome->reads[place] = NULL;
}

void b3solver_close_outcome(solve_outcome *outcome)
{
    forget_read(outcome, 0);
    forget_read(outcome, 1);
}

static void take_in(solve_outcome *outcome, uint32_t place)
{
    outcome->known = outcome->landing[place];
    outcome->any_known = true;
    forget_read(outcome, place);
    if (place == outcome->latest)
        forget_read(outcome, 1 - place);
}

static void poll_place(solve_outcome *outcome, uint32_t place)
{
    cl_int state = CL_QUEUED;
    if (!outcome->reads[place] ||
        clGetEventInfo(outcome->reads[place], CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state,
                       &state, NULL) != CL_SUCCESS)
        return;
    if (state == CL_COMPLETE)
        take_in(outcome, place);
    else if (state < 0)
        forget_read(outcome, place);
}

void b3solver_poll_outcome(solve_outcome *outcome)
{
    poll_place(outcome, 1 - outcome->latest);
    poll_place(outcome, outcome->latest);
}

void b3solver_enqueue_outcome(solve_outcome *outcome, runtime *rt, const device_buffer *scratch)
{
    if (!runtime_ok(rt))
        return;
    uint32_t place = outcome->reads[1 - outcome->latest] ? outcome->latest : 1 - outcome->latest;
    forget_read(outcome, place);
    cl_event read = NULL;
    cl_int result = clEnqueueReadBuffer(rt->queue, scratch->mem, CL_FALSE, 0, sizeof(solve_status),
                                        &outcome->landing[place], 0, NULL, &read);
    outcome->reads[place] = result == CL_SUCCESS ? read : NULL;
    outcome->latest = place;
    b3solver_after_command(rt, result, "clEnqueueReadBuffer");
}

void b3solver_await_outcome(solve_outcome *outcome, runtime *rt)
{
    cl_event *read = &outcome->reads[outcome->latest];
    if (*read && b3solver_check_cl(rt, clWaitForEvents(1, read), "clWaitForEvents"))
        take_in(outcome, outcome->latest);
}
