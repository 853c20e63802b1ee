#include "session.h"

#include "console.h"
#include "opencl.h"

static b3solver *create(b3solver_options options, cl_command_queue queue)
{
    char error[4096] = "";
    options.error = error;
    options.error_size = sizeof error;
    b3solver *solver = NULL;
    b3solver_status status = queue != NULL ? b3solver_create_on_queue(queue, &options, &solver)
                                           : b3solver_create(&options, &solver);
    if (status != B3SOLVER_OK) {
        bench_fail("%s (%s)", error, b3solver_status_name(status));
    }
    return solver;
}

bool bench_open_session(bench_session *session, const b3solver_options *options)
{
    *session = (bench_session){.options = *options, .device = B3SOLVER_DEVICE_INFO_INIT};
    b3solver_options profiled = *options;
    profiled.profiling = 1;
    bench_progress("building the kernels");
    session->tracer = create(profiled, NULL);
    if (session->tracer == NULL ||
        !bench_solver_ok(session->tracer, b3solver_get_device(session->tracer, &session->device))) {
        return false;
    }
    if (session->device.type == B3SOLVER_DEVICE_HOST) {
        return true;
    }
    cl_int error = CL_SUCCESS;
    cl_context context = bench_context_of(b3solver_get_queue(session->tracer));
    session->queue = clCreateCommandQueue(context, session->device.id, 0, &error);
    return bench_opencl_ok(error, "create a queue");
}

void bench_close_session(bench_session *session)
{
    if (session->queue != NULL) {
        clReleaseCommandQueue(session->queue);
    }
    b3solver_destroy(session->tracer);
}

b3solver *bench_create_solver(const bench_session *session)
{
    return create(session->options, session->queue);
}
