/* The least memory traffic that each stage could have, and the speed of the device's memory.
 * docs/bench.md states the model. */
#ifndef B3SOLVER_BENCH_TRAFFIC_H
#define B3SOLVER_BENCH_TRAFFIC_H

#include "cases.h"

typedef struct traffic_model {
    bool native;
    double bodies, manifolds, rows;
    double sweeps; /* passes over all the constraints */
} traffic_model;

/* NaN for a stage that the model does not know. */
double bench_stage_bytes(const traffic_model *model, const char *stage);
double bench_total_bytes(const traffic_model *model);

/* Sets run->copy_bytes_per_ms, which counts bytes both read and written, unless it is known. */
bool bench_measure_bandwidth(bench_run *run);

#endif
