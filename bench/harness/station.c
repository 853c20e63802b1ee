#include "station.h"

#include "console.h"
#include "opencl.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Returns false if the user has no cache folder. */
static bool find_program_folder(char *path, size_t bytes)
{
    static const char *const places[][2] = {{"XDG_CACHE_HOME", ""},
                                            {"LOCALAPPDATA", ""},
#ifdef __APPLE__
                                            {"HOME", "/Library/Caches"},
#endif
                                            {"HOME", "/.cache"}};
    for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
        const char *base = getenv(places[i][0]);
        if (base != NULL && *base != '\0') {
            return (size_t)snprintf(path, bytes, "%s%s/b3solver", base, places[i][1]) < bytes;
        }
    }
    return false;
}

static void tell_user(void *user, uint32_t level, const char *message)
{
    (void)user;
    static const char compiling[] = "compiling";
    if (level == B3SOLVER_LOG_WARNING || strncmp(message, compiling, strlen(compiling)) == 0) {
        bench_clear_progress();
        fprintf(stderr, "%s%s\n", level == B3SOLVER_LOG_WARNING ? "warning: " : "", message);
    }
}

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

static bool open_device(bench_station *station)
{
    station->options.log = tell_user;
    b3solver_options profiled = station->options;
    profiled.profiling = 1;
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

bool bench_open_station(bench_station *station, const b3solver_options *options)
{
    *station = (bench_station){.options = *options, .device = B3SOLVER_DEVICE_INFO_INIT};
    if (find_program_folder(station->program_folder, sizeof station->program_folder)) {
        station->options.program_folder = station->program_folder;
    }
    return open_device(station);
}

bool bench_open_cold_station(bench_station *station, const b3solver_options *options)
{
    *station = (bench_station){.options = *options, .device = B3SOLVER_DEVICE_INFO_INIT};
    return open_device(station);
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
