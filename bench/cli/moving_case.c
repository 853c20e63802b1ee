/* Steps a scene whose contacts come and go, and reports the solver's time beside its accuracy. */
#include "cases.h"

#include "harness/console.h"
#include "harness/workload.h"

#include <math.h>
#include <stdlib.h>

enum { STEPS_A_SECOND = 60 };

/* What is noted at each step. */
typedef enum series { MS, MANIFOLDS, SUBSTEPS, CAPPED, SINK, GAP, SERIES_COUNT } series;

typedef struct history {
    uint32_t steps, runs;
    double *values[SERIES_COUNT];
    b3solver_scene_result end;
    uint32_t bodies, joints;
} history;

typedef struct spread {
    double least, median, most, mean;
} spread;

static spread spread_of(const history *log, series which)
{
    double *values = log->values[which], sum = 0.0;
    for (uint32_t i = 0; i < log->steps; i++) {
        sum += values[i];
    }
    double median = bench_median(values, log->steps);
    return (spread){values[0], median, values[log->steps - 1], sum / log->steps};
}

/* Allocates and compiles as a game would while it loads, and leaves no trace in the cache. */
static bool warm_up(const bench_workload *work, const bench_task *task)
{
    const b3solver_scene *scene = work->scene;
    b3solver_capacity capacity = B3SOLVER_CAPACITY_INIT;
    capacity.uses = (work->memory != MEMORY_DEVICE ? B3SOLVER_USE_HOST_ARRAYS : 0) |
                    (scene->orientations != NULL ? B3SOLVER_USE_ORIENTATIONS : 0);
    capacity.body_count = scene->body_count;
    capacity.contact_count = scene->contact_room;
    capacity.typed_joint_count = scene->typed_joint_count;
    bench_timing unused;
    return bench_solver_ok(work->solver, b3solver_enable_cache(work->solver, 1)) &&
           bench_solver_ok(work->solver, b3solver_reserve(work->solver, &capacity)) &&
           bench_time(task, 1, 1, &unused) &&
           bench_solver_ok(work->solver, b3solver_clear_cache(work->solver));
}

static bool take_step(bench_workload *work, const bench_task *task, history *log, uint32_t step)
{
    b3solver_report report = B3SOLVER_REPORT_INIT;
    double ms = 0.0;
    bench_progress("%s: step %u of %u", task->label, step + 1, log->steps);
    log->values[MANIFOLDS][step] = work->scene->contact_count;
    if (!bench_time_once(task, &ms) ||
        !bench_solver_ok(work->solver, b3solver_wait(work->solver, &report)) ||
        !bench_advance_workload(work)) {
        return false;
    }
    log->values[MS][step] = log->runs > 0 ? fmin(log->values[MS][step], ms) : ms;
    log->values[SUBSTEPS][step] = report.substeps;
    log->values[CAPPED][step] = report.capped_islands;
    log->values[SINK][step] = b3solver_scene_overlap(work->scene);
    log->values[GAP][step] = b3solver_scene_joint_gap(work->scene);
    return true;
}

static bool take_steps(bench_workload *work, const bench_case *item, history *log)
{
    char label[64];
    snprintf(label, sizeof label, "%s %u", item->name, item->size);
    bench_task task = bench_workload_task(work, label);
    bool ok = warm_up(work, &task);
    for (uint32_t step = 0; ok && step < log->steps; step++) {
        ok = take_step(work, &task, log, step);
    }
    uint64_t earlier = log->end.hash;
    log->bodies = work->scene->body_count;
    log->joints = work->scene->typed_joint_count;
    return ok && bench_measure_workload(work, &log->end) &&
           (log->runs++ == 0 || log->end.hash == earlier ||
            bench_fail("two runs of the same scene gave different results"));
}

static bool run_once(const bench_run *run, const bench_case *item, bench_workload *work,
                     history *log)
{
    b3solver_scene scene;
    *work = (bench_workload){0};
    bool ok = bench_create_scene(item->name, item->size, run->settings.seed, 0, &scene) &&
              bench_plan_workload(run, item, &scene, work) &&
              (b3solver_scene_add_collider(&scene) == B3SOLVER_OK ||
               bench_fail("out of memory for collision detection"));
    if (ok) {
        work->solver = bench_create_solver(&run->station);
        ok = work->solver != NULL && bench_load_workload(work, &scene) &&
             take_steps(work, item, log);
    }
    bench_release_workload(work);
    b3solver_destroy(work->solver);
    b3solver_scene_destroy(&scene);
    work->scene = NULL;
    return ok;
}

static void put_settings(bench_output *out, const bench_workload *work, const history *log)
{
    uint32_t least = work->params.substeps, most = work->params.max_substeps;
    if (most == 0) {
        most = least == 1 || least > B3SOLVER_DEFAULT_MAX_SUBSTEPS ? least
                                                                   : B3SOLVER_DEFAULT_MAX_SUBSTEPS;
    }
    bench_put_count(out, "bodies", log->bodies);
    bench_put_count(out, "joints", log->joints);
    bench_put_text(out, "memory", bench_memory_name(work->memory));
    bench_put_count(out, "substeps", least);
    bench_put_count(out, "max_substeps", most);
    bench_put_count(out, "iterations", work->params.iterations);
    bench_put_count(out, "steps", log->steps);
    bench_put_count(out, "repeats", log->runs);
}

static void put_figures(bench_output *out, const history *log)
{
    spread manifolds = spread_of(log, MANIFOLDS), ms = spread_of(log, MS);
    spread substeps = spread_of(log, SUBSTEPS), sink = spread_of(log, SINK);
    bench_put_count(out, "min_manifolds", (uint64_t)manifolds.least);
    bench_put_count(out, "manifolds", (uint64_t)manifolds.median);
    bench_put_count(out, "max_manifolds", (uint64_t)manifolds.most);
    bench_put_number(out, "median_ms", ms.median);
    bench_put_number(out, "mean_ms", ms.mean);
    bench_put_number(out, "max_ms", ms.most);
    bench_put_number(out, "mean_substeps", substeps.mean);
    bench_put_count(out, "most_substeps", (uint64_t)substeps.most);
    bench_put_count(out, "capped_islands", (uint64_t)spread_of(log, CAPPED).most);
    bench_put_number(out, "median_sink", sink.median);
    bench_put_number(out, "max_sink", sink.most);
    if (log->joints > 0) {
        spread gap = spread_of(log, GAP);
        bench_put_number(out, "median_joint_gap", gap.median);
        bench_put_number(out, "max_joint_gap", gap.most);
    }
    bench_put_number(out, "speed_rms", log->end.speed_rms);
    bench_put_hash(out, "hash", log->end.hash);
}

bool bench_run_moving(bench_run *run, const bench_case *item)
{
    history log = {.steps = bench_seconds_of(&run->settings, item) * STEPS_A_SECOND};
    double *values = bench_allocate((size_t)log.steps * SERIES_COUNT, sizeof *values);
    if (values == NULL) {
        return false;
    }
    for (size_t i = 0; i < SERIES_COUNT; i++) {
        log.values[i] = values + i * log.steps;
    }
    bench_workload work;
    bool ok = true;
    do {
        ok = run_once(run, item, &work, &log);
    } while (ok && log.runs < run->settings.repeats);
    if (ok) {
        bench_begin_record(&run->out, "moving", &run->station, item);
        put_settings(&run->out, &work, &log);
        put_figures(&run->out, &log);
        bench_end_record(&run->out);
    }
    free(values);
    return ok;
}
