#include "station.h"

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

bool bench_open_station(bench_station *station, const b3solver_options *options)
{
    *station = (bench_station){.options = *options, .device = B3SOLVER_DEVICE_INFO_INIT};
    b3solver_options profiled = *options;
    profiled.profiling = 1;
    bench_progress("building the kernels");
    station->tracer = create(profiled, NULL);
    if (station->tracer == NULL ||
        !bench_solver_ok(station->tracer, b3solver_get_device(station->tracer, &station->device))) {
        return false;
    }
    if (station->device.type == B3SOLVER_DEVICE_HOST) {
        return true;
    }
    cl_int error = CL_SUCCESS;
    cl_context context = bench_context_of(b3solver_get_queue(station->tracer));
    station->queue = clCreateCommandQueue(context, station->device.id, 0, &error);
    return bench_opencl_ok(error, "create a queue");
}

void bench_close_station(bench_station *station)
{
    if (station->queue != NULL) {
        clReleaseCommandQueue(station->queue);
    }
    b3solver_destroy(station->tracer);
}

b3solver *bench_create_solver(const bench_station *station)
{
    return create(station->options, station->queue);
}
