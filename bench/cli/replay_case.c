/* Times a captured solve or launch, and checks every run against the saved result. */
#include "cases.h"
#include "profile.h"

#include "harness/console.h"
#include "harness/workload.h"

#include <b3solver/capture.h>

#include <stdlib.h>
#include <string.h>

typedef struct replay {
    b3solver *solver;
    b3solver_capture *capture;
    b3solver_capture_info info;
    uint32_t placement;
    uint64_t elapsed_ns;
    char mismatch[512]; /* the first, or "" */
} replay;

static bool replay_into(replay *job, b3solver_capture **outcome)
{
    b3solver_status status =
        b3solver_replay(job->solver, job->capture, job->placement, &job->elapsed_ns, outcome);
    if (status == B3SOLVER_ERROR_MISMATCH && job->mismatch[0] == '\0') {
        snprintf(job->mismatch, sizeof job->mismatch, "%s", b3solver_last_error(job->solver));
    }
    return status == B3SOLVER_ERROR_MISMATCH || bench_solver_ok(job->solver, status);
}

static bool replay_once(void *job)
{
    return replay_into(job, NULL);
}

/* The hash that the scene's own run would print; 0 for a launch or a solve without outputs. */
static uint64_t hash_outcome(const b3solver_capture *outcome, const b3solver_capture_info *info)
{
    b3solver_capture_item item = B3SOLVER_CAPTURE_ITEM_INIT;
    for (uint32_t i = 0; b3solver_get_capture_item(outcome, i, &item) == B3SOLVER_OK; i++) {
        if (item.after != NULL && strcmp(item.name, info->bullet3 ? "bodies" : "velocities") == 0) {
            return info->bullet3 ? b3solver_scene_hash_bullet3(item.after, info->body_count)
                                 : b3solver_scene_hash(item.after, info->body_count);
        }
    }
    return 0;
}

static bool load(const bench_run *run, replay *job)
{
    int memory = run->settings.memory;
    job->placement = memory == NOT_CHOSEN      ? B3SOLVER_REPLAY_AS_CAPTURED
                     : memory == MEMORY_DEVICE ? B3SOLVER_REPLAY_DEVICE_BUFFERS
                                               : B3SOLVER_REPLAY_HOST_ARRAYS;
    job->solver = bench_create_solver(&run->station);
    bench_progress("reading the capture");
    return job->solver != NULL &&
           bench_solver_ok(
               job->solver,
               b3solver_load_capture(job->solver, run->settings.replay_path, &job->capture)) &&
           bench_solver_ok(job->solver, b3solver_describe_capture(job->capture, &job->info));
}

static void put_capture(bench_run *run, const replay *job, const b3solver_capture *outcome)
{
    bench_output *out = &run->out;
    bench_put_text(out, "file", run->settings.replay_path);
    bench_put_text(out, "captured_on", job->info.device);
    bench_put_text(out, "captured_by", job->info.version);
    bench_put_flag(out, "matches", job->mismatch[0] == '\0');
    if (job->info.kind == B3SOLVER_CAPTURE_LAUNCH) {
        bench_put_text(out, "kernel", job->info.kernel);
        return;
    }
    bench_put_count(out, "bodies", job->info.body_count);
    bench_put_count(out, "manifolds", job->info.contact_count);
    bench_put_count(out, "joints", job->info.joint_count + job->info.typed_joint_count);
    bench_put_text(out, "api", job->info.bullet3 ? "bullet3" : "native");
    bench_put_hash(out, "hash", hash_outcome(outcome, &job->info));
}

/* Equal bits are promised only within a release. */
static bool judge(const replay *job)
{
    if (job->mismatch[0] == '\0') {
        return true;
    }
    if (strcmp(job->info.version, b3solver_version()) == 0) {
        return bench_fail("%s", job->mismatch);
    }
    bench_clear_progress();
    fprintf(stderr,
            "note: the saved result is from another release, %s, so that of %s is expected to "
            "differ: %s\n",
            job->info.version, b3solver_version(), job->mismatch);
    return true;
}

bool bench_run_replay(bench_run *run)
{
    replay job = {.info = B3SOLVER_CAPTURE_INFO_INIT};
    bench_task task = {
        .label = "replay", .user = &job, .run = replay_once, .own_ns = &job.elapsed_ns};
    b3solver_capture *outcome = NULL;
    bench_timing timing;
    bench_profile profile = {0};
    bool ok = load(run, &job) && replay_into(&job, &outcome) &&
              bench_time(&task, 1, run->settings.repeats, &timing);
    b3solver *timed = job.solver;
    job.solver = run->station.tracer;
    ok = ok && bench_take_profile(run, &task, &profile);
    if (ok) {
        bench_begin_record(&run->out, "replay", &run->station, NULL);
        put_capture(run, &job, outcome);
        bench_put_timing(&run->out, &timing);
        bench_put_profile(run, &profile, NULL);
        bench_end_record(&run->out);
    }
    free(profile.launches);
    ok = ok && judge(&job);
    b3solver_free_capture(outcome);
    b3solver_free_capture(job.capture);
    b3solver_destroy(timed);
    return ok;
}
