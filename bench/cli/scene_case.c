/* Times the solve of one generated scene. */
#include "cases.h"
#include "profile.h"

#include "harness/console.h"
#include "harness/workload.h"

#include <b3solver/capture.h>

#include <stdlib.h>

typedef struct scene_figures {
    double create_ms, first_solve_ms;
    bench_timing timing;
    b3solver_report report;
    b3solver_scene_result result;
    bench_profile profile;
} scene_figures;

bool bench_plan_workload(const bench_run *run, const bench_case *item, const b3solver_scene *scene,
                         bench_workload *work)
{
    const bench_settings *settings = &run->settings;
    bool native = settings->api == API_NATIVE || b3solver_scene_kind_named(item->name)->native_only;
    bench_memory usual = run->station.queue != NULL ? MEMORY_DEVICE : MEMORY_MALLOC;
    work->api = native ? API_NATIVE : API_BULLET3;
    work->memory = settings->memory == NOT_CHOSEN ? usual : (bench_memory)settings->memory;
    work->capacity = settings->capacity;
    work->params = bench_params(settings);
    work->params.substeps = native ? work->params.substeps : 1;
    if (work->params.iterations == 0) {
        work->params.iterations = work->params.substeps == 1 ? 4 : 1;
    }
    for (int axis = 0; axis < 3; axis++) {
        work->params.gravity[axis] = scene->gravity[axis];
    }
    return work->memory != MEMORY_DEVICE || run->station.queue != NULL ||
           bench_fail("the host back end has no device memory: use --memory malloc");
}

/* Runs the first solve, and for the native API the steps that gather a warm start. */
static bool start(const bench_run *run, bench_workload *work, const bench_task *task,
                  scene_figures *figures)
{
    bench_progress("%s: first solve", task->label);
    bool ok = bench_time_once(task, &figures->first_solve_ms);
    uint32_t steps = work->api == API_NATIVE ? run->settings.warm_steps : 0;
    for (uint32_t step = 1; ok && step <= steps; step++) {
        double unused = 0.0;
        bench_progress("%s: warm step %u of %u", task->label, step, steps);
        ok = bench_advance_workload(work) && bench_time_once(task, &unused);
    }
    return ok;
}

static bool time_solves(const bench_run *run, const bench_workload *work, const bench_task *task,
                        scene_figures *figures)
{
    b3solver_scene_result first;
    return bench_measure_workload(work, &first) &&
           bench_time(task, 1, run->settings.repeats, &figures->timing) &&
           bench_solver_ok(work->solver, b3solver_wait(work->solver, &figures->report)) &&
           bench_measure_workload(work, &figures->result) &&
           (figures->result.hash == first.hash ||
            bench_fail("two solves of the same input gave different results"));
}

static bool capture_solve(b3solver *solver, const bench_task *task, const char *path)
{
    b3solver_capture *capture = NULL;
    double unused = 0.0;
    bench_progress("%s: capturing", task->label);
    bool ok = bench_solver_ok(solver, b3solver_capture_next_solve(solver)) &&
              bench_time_once(task, &unused) &&
              bench_solver_ok(solver, b3solver_take_capture(solver, &capture)) &&
              bench_solver_ok(solver, b3solver_save_capture(solver, capture, path));
    b3solver_free_capture(capture);
    return ok;
}

static bool trace_solves(bench_run *run, bench_workload *work, const char *label,
                         bench_profile *profile)
{
    b3solver *timed = work->solver;
    work->solver = run->station.tracer;
    bench_task task = bench_workload_task(work, label);
    bool ok = bench_take_profile(run, &task, profile);
    work->solver = timed;
    return ok;
}

static bool measure(bench_run *run, const bench_case *item, bench_workload *work,
                    scene_figures *figures)
{
    char label[64];
    snprintf(label, sizeof label, "%s %u", item->name, item->size);
    const char *capture_path = run->settings.capture_path;
    bench_task task = bench_workload_task(work, label);
    return start(run, work, &task, figures) && time_solves(run, work, &task, figures) &&
           (capture_path == NULL || capture_solve(work->solver, &task, capture_path)) &&
           trace_solves(run, work, label, &figures->profile) && bench_measure_bandwidth(run);
}

static void put_problem(bench_output *out, const bench_workload *work)
{
    bench_put_count(out, "bodies", work->scene->body_count);
    bench_put_count(out, "manifolds", work->scene->contact_count);
    bench_put_count(out, "joints", work->scene->joint_count + work->scene->typed_joint_count);
    bench_put_text(out, "api", work->api == API_NATIVE ? "native" : "bullet3");
    bench_put_text(out, "memory", bench_memory_name(work->memory));
    if (work->capacity > 0) {
        bench_put_count(out, "capacity", work->capacity);
    }
    bench_put_count(out, "substeps", work->params.substeps);
    bench_put_count(out, "iterations", work->params.iterations);
}

static traffic_model model_of(const bench_workload *work, const b3solver_report *report)
{
    /* A native substep sweeps there and back. So does relaxing, which the last one cannot skip. */
    double each = work->api == API_NATIVE ? 2.0 * report->substeps + 2.0 : 1.0;
    return (traffic_model){.native = work->api == API_NATIVE,
                           .bodies = work->scene->body_count,
                           .manifolds = work->scene->contact_count,
                           .rows = work->scene->row_count + 6.0 * work->scene->typed_joint_count,
                           .sweeps = each * work->params.iterations};
}

static void put_figures(bench_run *run, const bench_workload *work, const scene_figures *figures)
{
    bench_output *out = &run->out;
    traffic_model model = model_of(work, &figures->report);
    bench_put_timing(out, &figures->timing);
    bench_put_number(out, "manifolds_per_second",
                     model.manifolds / figures->timing.median_ms * 1e3);
    bench_put_number(out, "call_ms", figures->timing.call_ms);
    bench_put_number(out, "cores_used", figures->timing.cores_used);
    bench_put_number(out, "create_ms", figures->create_ms);
    bench_put_number(out, "first_solve_ms", figures->first_solve_ms);
    if (run->settings.cold) {
        bench_put_number(out, "cold_create_ms", run->cold.create_ms);
        bench_put_number(out, "cold_first_solve_ms", run->cold.first_solve_ms);
    }
    bench_put_count(out, "launches", figures->report.launches);
    bench_put_count(out, "memory_bytes", figures->report.memory_bytes);
    bench_put_number(out, "bytes_per_manifold",
                     (double)figures->report.memory_bytes / model.manifolds);
    bench_put_number(out, "cell_size", figures->report.cell_size);
    bench_put_count(out, "global_count", figures->report.global_count);
    bench_put_count(out, "global_batches", figures->report.global_batches);
    bench_put_count(out, "crowded_bodies", figures->report.crowded_bodies);
    if (work->api == API_NATIVE) {
        bench_put_count(out, "most_substeps", figures->report.substeps);
        bench_put_count(out, "capped_islands", figures->report.capped_islands);
        bench_put_number(out, "sink", bench_workload_sink(work));
    }
    if (work->scene->typed_joint_count > 0) {
        bench_put_number(out, "joint_gap", work->joint_gap);
    }
    bench_put_number(out, "residual_rms", figures->result.residual_rms);
    bench_put_number(out, "residual_max", figures->result.residual_max);
    bench_put_number(out, "speed_rms", figures->result.speed_rms);
    bench_put_hash(out, "hash", figures->result.hash);
    bench_put_number(out, "copy_gb_per_second", run->copy_bytes_per_ms * 1e-6);
    bench_put_number(out, "floor_ms", bench_total_bytes(&model) / run->copy_bytes_per_ms);
    bench_put_profile(run, &figures->profile, &model);
}

bool bench_run_scene(bench_run *run, const bench_case *item)
{
    b3solver_scene scene;
    bench_workload work = {0};
    scene_figures figures = {.report = B3SOLVER_REPORT_INIT};
    bool ok = bench_create_scene(item->name, item->size, run->settings.seed,
                                 run->settings.shuffle_seed, &scene) &&
              bench_plan_workload(run, item, &scene, &work);
    if (ok) {
        /* A solver's memory never shrinks, so only a new one shows what this case needs. */
        double begun = bench_now_ms();
        work.solver = bench_create_solver(&run->station);
        figures.create_ms = bench_now_ms() - begun;
        ok = work.solver != NULL && bench_load_workload(&work, &scene) &&
             measure(run, item, &work, &figures);
    }
    if (ok) {
        bench_begin_record(&run->out, "solve", &run->station, item);
        put_problem(&run->out, &work);
        put_figures(run, &work, &figures);
        bench_end_record(&run->out);
    }
    free(figures.profile.launches);
    bench_release_workload(&work);
    b3solver_destroy(work.solver);
    b3solver_scene_destroy(&scene);
    return ok;
}
