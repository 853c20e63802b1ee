/* The kinds of case. Each prints one record, or the cause of its failure and returns false. */
#ifndef B3SOLVER_BENCH_CASES_H
#define B3SOLVER_BENCH_CASES_H

#include "settings.h"

#include "harness/output.h"
#include "harness/station.h"
#include "harness/timing.h"

typedef struct bench_run {
    bench_settings settings;
    bench_station station;
    bench_output out;
    FILE *trace_file; /* or NULL */
    uint32_t traced_cases;
    double copy_bytes_per_ms; /* 0 until it is measured */
} bench_run;

bool bench_run_scene(bench_run *run, const bench_case *item);
bool bench_run_stack(bench_run *run, const bench_case *item);
bool bench_run_primitives(bench_run *run, const bench_case *item);
bool bench_run_replay(bench_run *run);

#endif
