/* The library's primitives as tasks on random words. */
#ifndef B3SOLVER_BENCH_PRIMITIVES_H
#define B3SOLVER_BENCH_PRIMITIVES_H

#include "harness/timing.h"

#ifdef __cplusplus
extern "C" {
#endif

#define PRIMITIVES_CASE "primitives"
#define PRIMITIVES_DEFAULT_COUNT 1000000u
#define PRIMITIVES_MAX_COUNT B3SOLVER_MAX_CONTACTS

typedef enum primitive_kind {
    PRIMITIVE_SORT_KEYS,
    PRIMITIVE_SORT_PAIRS,
    PRIMITIVE_SCAN,
    PRIMITIVE_FIND_BOUNDS,
    PRIMITIVE_FILL,
    PRIMITIVE_COUNT
} primitive_kind;

/* Each has `count` words. A task's keys start as a copy of one of the first two. */
typedef enum primitive_array {
    WORDS_RANDOM,
    WORDS_ASCENDING,
    WORDS_KEYS,
    WORDS_VALUES, /* also the output of all but the sorts */
    WORDS_ARRAY_COUNT
} primitive_array;

typedef struct bench_primitives {
    b3solver *solver;
    uint32_t count;
    primitive_kind kind; /* the one that the task runs */
    uint32_t *host[WORDS_ARRAY_COUNT];
    cl_mem buffers[WORDS_ARRAY_COUNT]; /* NULL on the host back end */
} bench_primitives;

/* Release them whether or not they loaded. */
bool bench_load_primitives(bench_primitives *work, b3solver *solver, uint32_t count, uint32_t seed);
void bench_release_primitives(bench_primitives *work);

/* Its label is the primitive's name. It serves until the next call. */
bench_task bench_primitive_task(bench_primitives *work, primitive_kind kind);

#ifdef __cplusplus
}
#endif

#endif
