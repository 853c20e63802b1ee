/* The chosen device, opened once for all the cases of a run. */
#ifndef B3SOLVER_BENCH_STATION_H
#define B3SOLVER_BENCH_STATION_H

#include <b3solver/b3solver.h>

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct bench_station {
    b3solver_options options;
    char program_folder[4096];
    b3solver_device_info device;
    /* Owns the context. Its queue has profiling, which costs time, so it serves traces alone. */
    b3solver *tracer;
    cl_command_queue queue; /* a plain one in that context; NULL on the host back end */
} bench_station;

/* Close the station whether or not it opened. */
bool bench_open_station(bench_station *station, const b3solver_options *options);
/* The same, but it neither reads nor keeps compiled kernels. */
bool bench_open_cold_station(bench_station *station, const b3solver_options *options);
void bench_close_station(bench_station *station);

/* A new solver on the station's queue, or NULL once the failure is printed. */
b3solver *bench_create_solver(const bench_station *station);

#ifdef __cplusplus
}
#endif

#endif
