/* The handle behind every public call. */
#ifndef B3SOLVER_API_SOLVER_H
#define B3SOLVER_API_SOLVER_H

#include "capture/recorder.h"
#include "pipeline/cache.h"
#include "pipeline/pipeline.h"

/* The working memory of the public primitives. */
typedef struct primitive_memory {
    device_buffer keys[2], values[2], scratch;
    host_buffer host;
} primitive_memory;

/* It starts as zeros. b3solver_destroy releases each member. */
struct b3solver {
    runtime rt;
    pipeline pipeline;
    device_buffer copies[ARRAY_COUNT]; /* of the caller's host arrays */
    primitive_memory primitives;
    warm_cache caches[CACHE_KINDS];
    capture_recorder recorder;
};

/* Starts a public call, on a handle that may be NULL. */
static inline b3solver_status enter_solver(b3solver *solver)
{
    return solver ? b3solver_enter(&solver->rt) : B3SOLVER_ERROR_INVALID_ARGUMENT;
}

#endif
