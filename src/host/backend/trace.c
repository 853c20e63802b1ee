#include "backend/trace.h"

#include "backend/launcher.h"
#include "support/clock.h"

uint64_t b3solver_begin_stage(runtime *rt, const char *name)
{
    rt->stage = name;
    return rt->trace ? b3solver_clock_ns() : 0;
}

void b3solver_end_stage(runtime *rt, uint64_t began)
{
    if (rt->trace && !rt->queue)
        rt->trace(rt->trace_user,
                  &(b3solver_launch_info){rt->stage, "host", began, b3solver_clock_ns(), 1, 1});
}

cl_event *b3solver_begin_traced_launch(runtime *rt, const launch *work)
{
    if (!rt->profiling)
        b3solver_finish(rt); /* so that earlier transfers are not timed with the kernel */
    pending_trace *entry = &rt->pending[rt->pending_count];
    entry->info = (b3solver_launch_info){
        .stage = rt->stage,
        .kernel = b3solver_kernel_name(work->kernel),
        .start_ns = b3solver_clock_ns(),
        .group_count = work->group_count,
        .group_size = work->group_size,
    };
    return &entry->event;
}

void b3solver_end_traced_launch(runtime *rt)
{
    if (++rt->pending_count == MAX_PENDING_TRACES || !rt->profiling)
        b3solver_report_traces(rt);
}

static bool read_time(runtime *rt, cl_event event, cl_profiling_info name, uint64_t *time)
{
    cl_int result = clGetEventProfilingInfo(event, name, sizeof *time, time, NULL);
    return b3solver_check_cl(rt, result, "clGetEventProfilingInfo");
}

static bool measure(runtime *rt, pending_trace *entry)
{
    if (!b3solver_check_cl(rt, clWaitForEvents(1, &entry->event), "clWaitForEvents"))
        return false;
    entry->info.end_ns = b3solver_clock_ns();
    return !rt->profiling ||
           (read_time(rt, entry->event, CL_PROFILING_COMMAND_START, &entry->info.start_ns) &&
            read_time(rt, entry->event, CL_PROFILING_COMMAND_END, &entry->info.end_ns));
}

void b3solver_report_traces(runtime *rt)
{
    for (uint32_t i = 0; i < rt->pending_count; i++) {
        if (rt->trace && !rt->lost && measure(rt, &rt->pending[i]))
            rt->trace(rt->trace_user, &rt->pending[i].info);
        clReleaseEvent(rt->pending[i].event);
    }
    rt->pending_count = 0;
}
