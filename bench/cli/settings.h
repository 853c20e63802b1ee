/* What the command line asks for. */
#ifndef B3SOLVER_BENCH_SETTINGS_H
#define B3SOLVER_BENCH_SETTINGS_H

#include "harness/flags.h"

#include <b3solver/b3solver.h>

#define NOT_CHOSEN (-1)

typedef struct bench_settings {
    bench_cases cases; /* each with a known name and its size */
    b3solver_options options;
    int api; /* a bench_api, or NOT_CHOSEN */
    uint32_t capacity;
    int memory; /* a bench_memory, or NOT_CHOSEN */
    uint32_t flags;
    uint32_t substeps, max_substeps, iterations; /* 0 for the default */
    float cell_size;
    uint32_t seed, shuffle_seed, repeats, warm_steps, seconds;
    bool json, kernels, cold;
    const char *trace_path, *capture_path, *replay_path;
    bool answered; /* the help, the version or a list was printed, and nothing is left to run */
} bench_settings;

/* False once a usage error is printed. */
bool bench_read_settings(int argc, char **argv, bench_settings *settings);

/* The native API's defaults, with what the command line changes. */
b3solver_params bench_params(const bench_settings *settings);

/* For how long the case is stepped as a moving scene; 0 if it is not one. */
uint32_t bench_seconds_of(const bench_settings *settings, const bench_case *item);

typedef struct bench_stack_kind {
    const char *name, *summary;
    uint32_t default_size, max_size;
} bench_stack_kind;

/* NULL unless the scene is one of those simulated with Bullet's collision detection. */
const bench_stack_kind *bench_stack_kind_named(const char *name);

#endif
