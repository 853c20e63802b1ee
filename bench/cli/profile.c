#include "profile.h"

#include "harness/console.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define TRACED_RUNS 3u
#define MAX_NAMES 128u

typedef struct launch_sum {
    const char *name;
    double ms, launches;
} launch_sum;

static double duration_ms(const b3solver_launch_info *launch)
{
    return (double)(launch->end_ns - launch->start_ns) * 1e-6;
}

static void record_launch(void *user, const b3solver_launch_info *launch)
{
    bench_profile *profile = user;
    if (profile->count == profile->capacity) {
        size_t capacity = 2 * profile->capacity + 64;
        b3solver_launch_info *grown = realloc(profile->launches, capacity * sizeof *grown);
        if (grown == NULL) {
            profile->incomplete = true;
            return;
        }
        profile->launches = grown;
        profile->capacity = capacity;
    }
    profile->launches[profile->count++] = *launch;
}

static double total_ms(const bench_profile *profile)
{
    double total = 0.0;
    for (size_t i = 0; i < profile->count; i++) {
        total += duration_ms(&profile->launches[i]);
    }
    return total;
}

static int compare_profiles(const void *left, const void *right)
{
    double a = total_ms(left), b = total_ms(right);
    return (a > b) - (a < b);
}

/* Each case is a process of its own, whose clock starts at 0. */
static void write_trace(bench_run *run, const char *label, const bench_profile *profile)
{
    FILE *file = run->trace_file;
    uint32_t process = ++run->traced_cases;
    fprintf(file,
            "%s\n{\"ph\": \"M\", \"name\": \"process_name\", \"pid\": %u, \"args\": {\"name\": ",
            process > 1 ? "," : "", process);
    bench_write_json_string(file, label);
    fputs("}}", file);
    for (size_t i = 0; i < profile->count; i++) {
        const b3solver_launch_info *launch = &profile->launches[i];
        fprintf(file,
                ",\n{\"ph\": \"X\", \"name\": \"%s\", \"cat\": \"%s\", \"pid\": %u, \"tid\": 1, "
                "\"ts\": %.3f, \"dur\": %.3f, \"args\": {\"groups\": %u, \"group_size\": %u}}",
                launch->kernel, launch->stage, process,
                (double)(launch->start_ns - profile->launches->start_ns) * 1e-3,
                duration_ms(launch) * 1e3, launch->group_count, launch->group_size);
    }
}

static bool trace_once(b3solver *tracer, const bench_task *task, bench_profile *profile)
{
    double unused = 0.0;
    bool ok = bench_solver_ok(tracer, b3solver_set_trace(tracer, record_launch, profile)) &&
              bench_time_once(task, &unused);
    b3solver_set_trace(tracer, NULL, NULL);
    return ok && (!profile->incomplete || bench_fail("out of memory for the trace"));
}

bool bench_take_profile(bench_run *run, const bench_task *task, bench_profile *profile)
{
    bench_profile runs[TRACED_RUNS] = {0};
    uint32_t count = run->settings.repeats == 1 ? 1 : TRACED_RUNS;
    double unused = 0.0;
    bench_progress("%s: tracing", task->label);
    bool ok = bench_time_once(task, &unused); /* lets the tracer's memory grow */
    for (uint32_t i = 0; ok && i < count; i++) {
        ok = trace_once(run->station.tracer, task, &runs[i]);
    }
    qsort(runs, count, sizeof *runs, compare_profiles);
    for (uint32_t i = 0; i < count; i++) {
        if (i != count / 2) {
            free(runs[i].launches);
        }
    }
    *profile = runs[count / 2];
    if (ok && run->trace_file != NULL) {
        write_trace(run, task->label, profile);
    }
    return ok;
}

/* In the order of first appearance. Returns how many names there are. */
static size_t sum_launches(const bench_profile *profile, bool by_kernel, launch_sum *sums)
{
    size_t count = 0;
    for (size_t i = 0; i < profile->count; i++) {
        const b3solver_launch_info *launch = &profile->launches[i];
        const char *name = by_kernel ? launch->kernel : launch->stage;
        size_t place = 0;
        while (place < count && strcmp(sums[place].name, name) != 0) {
            place++;
        }
        if (place == count && count < MAX_NAMES) {
            sums[count++] = (launch_sum){.name = name};
        }
        if (place < count) {
            sums[place].ms += duration_ms(launch);
            sums[place].launches++;
        }
    }
    return count;
}

static void put_sums(bench_run *run, const bench_profile *profile, bool by_kernel,
                     const traffic_model *model)
{
    const char *const columns[] = {"ms", "launches", model != NULL ? "floor_ms" : NULL,
                                   "floor_share", NULL};
    launch_sum sums[MAX_NAMES];
    size_t count = sum_launches(profile, by_kernel, sums);
    bench_begin_table(&run->out, by_kernel ? "kernels" : "stages", columns);
    for (const launch_sum *sum = sums; sum < sums + count; sum++) {
        double bytes = model != NULL ? bench_stage_bytes(model, sum->name) : NAN;
        double floor_ms = bytes / run->copy_bytes_per_ms;
        bench_put_row(&run->out, sum->name,
                      (double[]){sum->ms, sum->launches, floor_ms, floor_ms / sum->ms});
    }
    bench_end_table(&run->out);
}

void bench_put_profile(bench_run *run, const bench_profile *profile, const traffic_model *model)
{
    put_sums(run, profile, false, model);
    if (run->settings.kernels) {
        put_sums(run, profile, true, NULL);
    }
}

static bool fail_trace(const bench_run *run)
{
    return bench_fail("cannot write %s: %s", run->settings.trace_path, strerror(errno));
}

bool bench_open_trace(bench_run *run)
{
    if (run->settings.trace_path == NULL) {
        return true;
    }
    run->trace_file = fopen(run->settings.trace_path, "w");
    return (run->trace_file != NULL && fputs("{\"traceEvents\": [", run->trace_file) >= 0) ||
           fail_trace(run);
}

bool bench_close_trace(bench_run *run)
{
    if (run->trace_file == NULL) {
        return true;
    }
    bool written = fputs("\n]}\n", run->trace_file) >= 0 && !ferror(run->trace_file);
    return (fclose(run->trace_file) == 0 && written) || fail_trace(run);
}
