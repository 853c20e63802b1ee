/* The kinds of case. Each prints one record, or the cause of its failure and returns false. */
#ifndef B3SOLVER_BENCH_CASES_H
#define B3SOLVER_BENCH_CASES_H

#include "settings.h"

#include "harness/output.h"
#include "harness/station.h"
#include "harness/workload.h"

typedef struct bench_run {
    bench_settings settings;
    bench_station station;
    bench_output out;
    FILE *trace_file; /* or NULL */
    uint32_t traced_cases;
    double copy_bytes_per_ms; /* 0 until it is measured */
    struct {
        double create_ms, first_solve_ms;
    } cold;
} bench_run;

/* Fills in what the caller of bench_load_workload sets, but for the solver. */
bool bench_plan_workload(const bench_run *run, const bench_case *item, const b3solver_scene *scene,
                         bench_workload *work);

/* Sets `cold` from the run's one scene. Call it before anything has used OpenCL. */
bool bench_time_cold_start(bench_run *run);

bool bench_run_scene(bench_run *run, const bench_case *item);
bool bench_run_moving(bench_run *run, const bench_case *item);
bool bench_run_stack(bench_run *run, const bench_case *item);
bool bench_run_primitives(bench_run *run, const bench_case *item);
bool bench_run_replay(bench_run *run);

#endif
