#include "traffic.h"

#include "harness/console.h"
#include "harness/opencl.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Sizes that no cache holds. */
#define GPU_COPY_BYTES ((size_t)512 << 20)
#define CPU_COPY_BYTES ((size_t)64 << 20)
#define COPY_REPEATS 3u

typedef struct stage_traffic {
    const char *stage;
    bool each_sweep;
    /* Bytes read and written: through the Bullet3 entry point, then through the native one. */
    double per_body[2], per_manifold[2];
    double per_row;
} stage_traffic;

static const stage_traffic stages[] = {
    {"load", false, {80 + 48 + 64, 48 + 32 + 64}, {0, 0}, 0},
    {"link", false, {0, 0}, {32 + 8, 32 + 8}, 0},
    {"islands", false, {0, 8 + 8}, {0, 0}, 0},
    {"cells", false, {12, 12}, {8 + 4, 8 + 4}, 0},
    {"global", false, {0, 0}, {0, 0}, 0},
    {"group", false, {0, 0}, {4 + 4, 4 + 4}, 0},
    {"batch", false, {0, 0}, {12 + 4, 12 + 4}, 0},
    {"share", false, {0, 0}, {0, 0}, 0},
    {"convert", false, {64, 64}, {112 + 160, 176 + 64 + 160}, 80 + 80},
    {"begin", false, {0, 64 + 56}, {0, 0}, 0},
    {"solve", true, {32 + 32, 32 + 32}, {160, 160}, 80},
    {"store", false, {32 + 32, 32 + 64}, {0, 32 + 64}, 4 + 4},
};

#define STAGE_COUNT (sizeof stages / sizeof *stages)

static double bytes_of(const traffic_model *model, const stage_traffic *stage)
{
    double once = model->bodies * stage->per_body[model->native] +
                  model->manifolds * stage->per_manifold[model->native] +
                  model->rows * stage->per_row;
    return stage->each_sweep ? once * model->sweeps : once;
}

double bench_stage_bytes(const traffic_model *model, const char *stage)
{
    for (size_t i = 0; i < STAGE_COUNT; i++) {
        if (strcmp(stages[i].stage, stage) == 0) {
            return bytes_of(model, &stages[i]);
        }
    }
    return NAN;
}

double bench_total_bytes(const traffic_model *model)
{
    double total = 0.0;
    for (size_t i = 0; i < STAGE_COUNT; i++) {
        total += bytes_of(model, &stages[i]);
    }
    return total;
}

typedef struct copy_test {
    size_t bytes;
    cl_command_queue queue;
    cl_mem from, to;
    char *host; /* the source, then the destination */
} copy_test;

static bool copy(void *user)
{
    const copy_test *test = user;
    if (test->queue != NULL) {
        return bench_copy_buffer(test->queue, test->from, test->to, test->bytes);
    }
    memcpy(test->host + test->bytes, test->host, test->bytes);
    return true;
}

static bool allocate_copy(copy_test *test)
{
    if (test->queue != NULL) {
        test->from = bench_create_buffer(test->queue, test->bytes, NULL);
        test->to = bench_create_buffer(test->queue, test->bytes, NULL);
        return test->from != NULL && test->to != NULL;
    }
    test->host = bench_allocate(2, test->bytes);
    if (test->host != NULL) {
        memset(test->host, 1, test->bytes); /* pages never written would all be one page of zeros */
    }
    return test->host != NULL;
}

bool bench_measure_bandwidth(bench_run *run)
{
    if (run->copy_bytes_per_ms > 0.0) {
        return true;
    }
    const b3solver_device_info *device = &run->station.device;
    copy_test test = {.queue = run->station.queue};
    test.bytes = device->type == B3SOLVER_DEVICE_DISCRETE_GPU ? GPU_COPY_BYTES : CPU_COPY_BYTES;
    while (test.queue != NULL && test.bytes > device->max_allocation_bytes / 4) {
        test.bytes /= 2;
    }
    bench_task task = {.label = "copy bandwidth", .user = &test, .run = copy, .queue = test.queue};
    bench_timing timing;
    bool ok = allocate_copy(&test) && bench_time(&task, 1, COPY_REPEATS, &timing);
    if (ok) {
        run->copy_bytes_per_ms = 2.0 * (double)test.bytes / timing.min_ms;
    }
    bench_release_buffer(test.from);
    bench_release_buffer(test.to);
    free(test.host);
    return ok;
}
