#include "primitives.h"

#include "console.h"
#include "opencl.h"
#include "scenes/random.h"

#include <b3solver/primitives.h>

#include <stdlib.h>
#include <string.h>

/* About the manifolds of one cell, which is what the solver searches for. */
#define RUN_LENGTH 64u

bool bench_load_primitives(bench_primitives *work, b3solver *solver, uint32_t count, uint32_t seed)
{
    *work = (bench_primitives){.solver = solver, .count = count};
    for (int array = 0; array < WORDS_ARRAY_COUNT; array++) {
        work->host[array] = bench_allocate(count, sizeof(uint32_t));
        if (work->host[array] == NULL) {
            return false;
        }
    }
    uint64_t random = seed;
    for (uint32_t i = 0; i < count; i++) {
        work->host[WORDS_RANDOM][i] = draw_bits(&random);
        work->host[WORDS_ASCENDING][i] = i / RUN_LENGTH;
    }
    cl_command_queue queue = b3solver_get_queue(solver);
    for (int array = 0; queue != NULL && array < WORDS_ARRAY_COUNT; array++) {
        work->buffers[array] =
            bench_create_buffer(queue, count * sizeof(uint32_t), work->host[array]);
        if (work->buffers[array] == NULL) {
            return false;
        }
    }
    return true;
}

void bench_release_primitives(bench_primitives *work)
{
    for (int array = 0; array < WORDS_ARRAY_COUNT; array++) {
        free(work->host[array]);
        bench_release_buffer(work->buffers[array]);
    }
}

static bool restore_keys(void *user)
{
    const bench_primitives *work = user;
    primitive_array source = work->kind == PRIMITIVE_FIND_BOUNDS ? WORDS_ASCENDING : WORDS_RANDOM;
    size_t bytes = work->count * sizeof(uint32_t);
    cl_command_queue queue = b3solver_get_queue(work->solver);
    if (queue != NULL) {
        return bench_copy_buffer(queue, work->buffers[source], work->buffers[WORDS_KEYS], bytes);
    }
    memcpy(work->host[WORDS_KEYS], work->host[source], bytes);
    return true;
}

static uint32_t run_count(const bench_primitives *work)
{
    return (work->count - 1) / RUN_LENGTH + 1;
}

static b3solver_status run_on_device(const bench_primitives *work)
{
    cl_mem keys = work->buffers[WORDS_KEYS], values = work->buffers[WORDS_VALUES];
    switch (work->kind) {
    case PRIMITIVE_SORT_KEYS:
        return b3solver_enqueue_sort(work->solver, keys, NULL, work->count, 0, 32, 0, NULL, NULL);
    case PRIMITIVE_SORT_PAIRS:
        return b3solver_enqueue_sort(work->solver, keys, values, work->count, 0, 32, 0, NULL, NULL);
    case PRIMITIVE_SCAN:
        return b3solver_enqueue_scan(work->solver, keys, values, work->count, NULL, 0, NULL, NULL);
    case PRIMITIVE_FIND_BOUNDS:
        return b3solver_enqueue_find_bounds(work->solver, keys, work->count, run_count(work), NULL,
                                            NULL, values, 0, NULL, NULL);
    default:
        return b3solver_enqueue_fill(work->solver, values, 0, work->count, 1, 0, NULL, NULL);
    }
}

static b3solver_status run_on_host(const bench_primitives *work)
{
    uint32_t *keys = work->host[WORDS_KEYS], *values = work->host[WORDS_VALUES];
    switch (work->kind) {
    case PRIMITIVE_SORT_KEYS:
        return b3solver_sort(work->solver, keys, NULL, work->count, 0, 32);
    case PRIMITIVE_SORT_PAIRS:
        return b3solver_sort(work->solver, keys, values, work->count, 0, 32);
    case PRIMITIVE_SCAN:
        return b3solver_scan(work->solver, keys, values, work->count, NULL);
    case PRIMITIVE_FIND_BOUNDS:
        return b3solver_find_bounds(work->solver, keys, work->count, run_count(work), NULL, NULL,
                                    values);
    default:
        return b3solver_fill(work->solver, values, 0, work->count, 1);
    }
}

static bool run(void *user)
{
    const bench_primitives *work = user;
    bool on_device = work->buffers[WORDS_KEYS] != NULL;
    return bench_solver_ok(work->solver, on_device ? run_on_device(work) : run_on_host(work));
}

bench_task bench_primitive_task(bench_primitives *work, primitive_kind kind)
{
    static const char *const names[] = {"sort_keys", "sort_pairs", "scan", "find_bounds", "fill"};
    work->kind = kind;
    return (bench_task){.label = names[kind],
                        .user = work,
                        .prepare = restore_keys,
                        .run = run,
                        .queue = b3solver_get_queue(work->solver)};
}
