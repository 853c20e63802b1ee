#include "timing.h"

#include "console.h"
#include "opencl.h"

#include <stdlib.h>
#include <time.h>

/* Long enough for an idle GPU to raise its clocks. */
#define WARM_UP_MS 50.0
#define AUTO_MS 300.0
#define AUTO_MIN_REPEATS 7u
#define AUTO_MAX_REPEATS 501u

typedef struct sample {
    double total_ms, call_ms, cpu_ms;
} sample;

static double clock_ms(clockid_t which)
{
    struct timespec now = {0};
    clock_gettime(which, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec * 1e-6;
}

double bench_now_ms(void)
{
    return clock_ms(CLOCK_MONOTONIC);
}

static int compare_doubles(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

double bench_median(double *values, uint32_t count)
{
    qsort(values, count, sizeof *values, compare_doubles);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

static bool take_sample(const bench_task *task, sample *taken)
{
    if ((task->prepare != NULL && !task->prepare(task->user)) || !bench_finish(task->queue)) {
        return false;
    }
    double cpu_start = clock_ms(CLOCK_PROCESS_CPUTIME_ID), start = bench_now_ms();
    bool ok = task->run(task->user);
    taken->call_ms = bench_now_ms() - start;
    ok = ok && bench_finish(task->queue);
    taken->total_ms = task->own_ns != NULL ? (double)*task->own_ns * 1e-6 : bench_now_ms() - start;
    taken->cpu_ms = clock_ms(CLOCK_PROCESS_CPUTIME_ID) - cpu_start;
    return ok;
}

bool bench_time_once(const bench_task *task, double *ms)
{
    sample taken = {0};
    bool ok = take_sample(task, &taken);
    *ms = taken.total_ms;
    return ok;
}

static bool take_round(const bench_task *tasks, uint32_t task_count, sample *samples)
{
    bool ok = true;
    for (uint32_t i = 0; ok && i < task_count; i++) {
        ok = take_sample(&tasks[i], &samples[i]);
    }
    return ok;
}

static bool warm_up(const bench_task *tasks, uint32_t task_count, sample *unused)
{
    bench_progress("%s: warming up", tasks->label);
    double start = bench_now_ms();
    bool ok = true;
    do {
        ok = take_round(tasks, task_count, unused);
    } while (ok && bench_now_ms() - start < WARM_UP_MS);
    return ok;
}

/* `samples` are `stride` apart; `values` is scratch for `count` numbers. */
static bench_timing summarise(const sample *samples, size_t stride, uint32_t count, double *values)
{
    bench_timing timing = {.repeats = count};
    double wall_ms = 0.0, cpu_ms = 0.0;
    for (uint32_t i = 0; i < count; i++) {
        values[i] = samples[i * stride].call_ms;
        wall_ms += samples[i * stride].total_ms;
        cpu_ms += samples[i * stride].cpu_ms;
    }
    timing.cores_used = cpu_ms / wall_ms;
    timing.call_ms = bench_median(values, count);
    for (uint32_t i = 0; i < count; i++) {
        values[i] = samples[i * stride].total_ms;
    }
    timing.median_ms = bench_median(values, count);
    timing.min_ms = values[0];
    timing.max_ms = values[count - 1];
    return timing;
}

bool bench_time(const bench_task *tasks, uint32_t task_count, uint32_t repeats,
                bench_timing *timings)
{
    uint32_t fewest = repeats > 0 ? repeats : AUTO_MIN_REPEATS;
    uint32_t most = repeats > 0 ? repeats : AUTO_MAX_REPEATS;
    sample *samples = bench_allocate((size_t)most * task_count, sizeof *samples);
    double *values = bench_allocate(most, sizeof *values);
    bool ok = samples != NULL && values != NULL && warm_up(tasks, task_count, samples);

    double deadline = bench_now_ms() + AUTO_MS;
    uint32_t rounds = 0;
    for (; ok && rounds < most && (rounds < fewest || bench_now_ms() < deadline); rounds++) {
        bench_progress("%s: run %u", tasks->label, rounds + 1);
        ok = take_round(tasks, task_count, &samples[(size_t)rounds * task_count]);
    }
    for (uint32_t i = 0; ok && i < task_count; i++) {
        timings[i] = summarise(&samples[i], task_count, rounds, values);
    }
    free(samples);
    free(values);
    return ok;
}
