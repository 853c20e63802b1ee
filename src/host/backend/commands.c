/* The brackets around a call's commands, and what happens when one of them fails. */
#include "backend/runtime.h"

#include "backend/error.h"
#include "backend/trace.h"

#include <inttypes.h>

b3solver_status b3solver_enter(runtime *rt)
{
    /* A lost solver keeps the message that says how it was lost. */
    rt->errors.status = rt->lost ? B3SOLVER_ERROR_LOST : B3SOLVER_OK;
    return rt->errors.status;
}

/* Losing the device outranks whatever failed before it in the same call. */
static void lose(runtime *rt, cl_int result, const char *what)
{
    if (rt->lost)
        return;
    rt->lost = true;
    rt->errors.status = B3SOLVER_OK;
    b3solver_fail(&rt->errors, B3SOLVER_ERROR_LOST, "the device is lost: %s failed with %s (%d)",
                  what, b3solver_cl_error_name(result), (int)result);
}

bool b3solver_check_cl(runtime *rt, cl_int result, const char *what)
{
    if (result == CL_SUCCESS)
        return true;
    b3solver_status status = b3solver_cl_status(result);
    if (status == B3SOLVER_ERROR_LOST)
        lose(rt, result, what);
    else if (status == B3SOLVER_ERROR_OUT_OF_MEMORY)
        /* Drivers allocate at first use, so any command can be the one that runs out. */
        b3solver_fail(&rt->errors, status,
                      "%s failed with %s (%d), with %" PRIu64 " bytes of working memory needed",
                      what, b3solver_cl_error_name(result), (int)result, rt->device_bytes);
    return b3solver_cl_succeeded(&rt->errors, result, what);
}

static void enqueue_barrier(runtime *rt, uint32_t wait_count, const cl_event *wait_list)
{
    cl_int result = clEnqueueBarrierWithWaitList(rt->queue, wait_count, wait_list, NULL);
    if (wait_count > 0 && (result == CL_INVALID_EVENT_WAIT_LIST || result == CL_INVALID_EVENT ||
                           result == CL_INVALID_CONTEXT))
        b3solver_fail(&rt->errors, B3SOLVER_ERROR_INVALID_ARGUMENT,
                      "wait_list holds something other than events of the solver's context: %s",
                      b3solver_cl_error_name(result));
    b3solver_check_cl(rt, result, "clEnqueueBarrierWithWaitList");
}

bool b3solver_require_device(runtime *rt)
{
    if (!rt->queue)
        b3solver_fail(&rt->errors, B3SOLVER_ERROR_NO_DEVICE,
                      "this call needs an OpenCL device, and the solver runs on the host");
    return runtime_ok(rt);
}

void b3solver_begin_commands(runtime *rt, uint32_t wait_count, const cl_event *wait_list)
{
    rt->launches = 0;
    if (!b3solver_require_device(rt))
        return;
    if (wait_count > 0 && !wait_list) {
        b3solver_fail(&rt->errors, B3SOLVER_ERROR_INVALID_ARGUMENT,
                      "wait_list is NULL, but wait_count is %u", (unsigned)wait_count);
        return;
    }
    if (wait_count > 0)
        enqueue_barrier(rt, wait_count, wait_list);
    if (rt->out_of_order && runtime_ok(rt))
        enqueue_barrier(rt, 0, NULL);
}

void b3solver_after_command(runtime *rt, cl_int result, const char *what)
{
    if (b3solver_check_cl(rt, result, what) && rt->out_of_order)
        enqueue_barrier(rt, 0, NULL);
}

b3solver_status b3solver_end_commands(runtime *rt, cl_event *done)
{
    cl_event marker = NULL;
    if (rt->queue && runtime_ok(rt) && done)
        b3solver_check_cl(rt, clEnqueueMarkerWithWaitList(rt->queue, 0, NULL, &marker),
                          "clEnqueueMarkerWithWaitList");
    if (rt->queue && !rt->lost)
        b3solver_check_cl(rt, clFlush(rt->queue), "clFlush");
    b3solver_report_traces(rt);
    if (marker && !runtime_ok(rt)) {
        clReleaseEvent(marker);
        marker = NULL;
    }
    if (done)
        *done = marker;
    return rt->errors.status;
}

b3solver_status b3solver_finish(runtime *rt)
{
    if (!rt->queue)
        return rt->errors.status;
    /* Drivers report a dead device with all sorts of codes. What tells it from a passing failure is
     * that the queue cannot be drained at a second attempt. */
    if (!b3solver_check_cl(rt, clFinish(rt->queue), "clFinish")) {
        cl_int again = clFinish(rt->queue);
        if (again != CL_SUCCESS)
            lose(rt, again, "clFinish");
    }
    b3solver_report_traces(rt);
    return rt->errors.status;
}
