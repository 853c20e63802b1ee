/* The one way in which everything here is timed. */
#ifndef B3SOLVER_BENCH_TIMING_H
#define B3SOLVER_BENCH_TIMING_H

#include <b3solver/b3solver.h>

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Each function prints its own failure. */
typedef struct bench_task {
    const char *label; /* for the progress line */
    void *user;
    bool (*prepare)(void *user); /* optional, and not timed */
    bool (*run)(void *user);
    cl_command_queue queue; /* finished before and after each run; NULL if `run` waits itself */
    const uint64_t *own_ns; /* optional: where `run` leaves a time that it took itself */
} bench_task;

typedef struct bench_timing {
    uint32_t repeats;
    double median_ms, min_ms, max_ms;
    double call_ms;    /* the median time until `run` returned */
    double cores_used; /* the process's CPU time over wall time */
} bench_timing;

/* From an arbitrary origin. */
double bench_now_ms(void);

/* Sorts the values. */
double bench_median(double *values, uint32_t count);

/* Runs the task once; `ms` receives the time until it had finished. */
bool bench_time_once(const bench_task *task, double *ms);

/* Times the tasks in turn, so that a change in the machine's speed meets them alike, after rounds
 * that warm up. With `repeats` at 0 it takes as many as fit a short time. */
bool bench_time(const bench_task *tasks, uint32_t task_count, uint32_t repeats,
                bench_timing *timings);

#ifdef __cplusplus
}
#endif

#endif
