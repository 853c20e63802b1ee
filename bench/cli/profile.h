/* The launches of one traced solve: summed by stage or kernel, or written as a Chrome trace. */
#ifndef B3SOLVER_BENCH_PROFILE_H
#define B3SOLVER_BENCH_PROFILE_H

#include "cases.h"
#include "traffic.h"

typedef struct bench_profile {
    b3solver_launch_info *launches; /* the caller frees it */
    size_t count, capacity;
    bool incomplete;
} bench_profile;

/* Traces a few runs of a task that uses the station's tracer, keeps the median one, and adds that
 * to the trace file, if there is one. */
bool bench_take_profile(bench_run *run, const bench_task *task, bench_profile *profile);

/* The table of stages and, if asked for, of kernels. Without a `model` there are no floors. */
void bench_put_profile(bench_run *run, const bench_profile *profile, const traffic_model *model);

/* Without --trace these do nothing. */
bool bench_open_trace(bench_run *run);
bool bench_close_trace(bench_run *run);

#endif
