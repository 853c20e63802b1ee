#include "pipeline/pipeline.h"

#include "backend/program.h"
#include "backend/trace.h"
#include "pipeline/stage.h"
#include "support/float_mode.h"

typedef struct stage {
    const char *name;
    stage_launch *launch;
    stage_check *check;
} stage;

/* A step of no time has only the first and the last. */
static const stage stages[] = {
    {"load", b3solver_load, b3solver_check_load},               /* check and copy the bodies */
    {"link", b3solver_link, b3solver_check_link},               /* find each unit's bodies */
    {"islands", b3solver_find_islands, b3solver_check_islands}, /* size the islands */
    {"cells", b3solver_find_cells, b3solver_check_cells},       /* give each unit a cell */
    {"global", b3solver_batch_globally, b3solver_check_global}, /* batch those that fit none */
    {"group", b3solver_group, b3solver_check_group},            /* bring a cell's units together */
    {"batch", b3solver_batch, b3solver_check_batch},            /* sort and batch them */
    {"share", b3solver_share, b3solver_check_share},            /* split crowded bodies' mass */
    {"convert", b3solver_convert, b3solver_check_convert},      /* make constraints */
    {"begin", b3solver_begin, b3solver_check_begin},            /* choose the substeps */
    {"solve", b3solver_solve, b3solver_check_solve},            /* projected Gauss-Seidel */
    {"store", b3solver_store, b3solver_check_store},            /* write the results */
};

enum { LAST_STAGE = sizeof stages / sizeof *stages - 1 };

void b3solver_close_pipeline(pipeline *p, runtime *rt)
{
    for (int i = 0; i < PIPELINE_BUFFERS; i++)
        b3solver_release_memory(rt, &p->work[i]);
    b3solver_release_memory(rt, &p->sort_table);
    for (int i = 0; i < ARRAY_COUNT; i++)
        b3solver_release_host_buffer(rt, &p->mirrors[i]);
    b3solver_release_host_buffer(rt, &p->fetched);
    b3solver_close_outcome(&p->outcome);
}

uint64_t b3solver_pipeline_bytes(const runtime *rt, const solve_job *job)
{
    solve_plan plan = b3solver_plan_job(rt, job, NULL);
    uint64_t total = plan.sort_table_bytes;
    for (int i = 0; i < PIPELINE_BUFFERS; i++)
        total += plan.bytes[i];
    return total;
}

static void fit_work(pipeline *p, runtime *rt, const solve_plan *plan, bool on_host, bool spare)
{
    for (int i = 0; i < PIPELINE_BUFFERS; i++)
        b3solver_fit_memory(rt, on_host, &p->work[i], plan->bytes[i], spare);
    b3solver_fit_memory(rt, on_host, &p->sort_table, on_host ? 0 : plan->sort_table_bytes, spare);
}

void b3solver_reserve_pipeline(pipeline *p, runtime *rt, const solve_job *job, bool on_host)
{
    solve_plan plan = b3solver_plan_job(rt, job, NULL);
    fit_work(p, rt, &plan, on_host, false);
    target on = b3solver_make_target(rt, on_host, &plan.setup);
    b3solver_build_step(&on);
    if (!on_host && job_has(job, ARRAY_BODY_STATUSES))
        b3solver_get_kernel(rt, KERNEL_FINISH_BODIES);
}

/* The host's copy of an array: the job's own, or in check mode one fetched from the device. */
static void *host_array(solve_run *run, caller_array array)
{
    const solve_job *job = run->job;
    if (!job->on_device)
        return job->host[array];
    host_buffer *mirror = &run->work->mirrors[array];
    b3solver_grow_host_buffer(run->rt, mirror, job_array_bytes(job, array));
    if (b3solver_array_kinds[array].read)
        b3solver_read_array(run->rt, job, array, mirror->data);
    return mirror->data;
}

static target prepare_target(solve_run *run, bool on_host)
{
    target made = b3solver_make_target(run->rt, on_host, &run->plan.setup);
    fit_work(run->work, run->rt, &run->plan, on_host, true);
    for (int i = 0; i < PIPELINE_BUFFERS; i++)
        made.work[i] = &run->work->work[i];
    for (caller_array array = 0; array < ARRAY_COUNT; array++)
        if (job_has(run->job, array))
            made.arrays[array] = on_host ? host_array(run, array) : run->job->device[array];
    return made;
}

static void run_stages(solve_run *run, target *on, bool checks)
{
    runtime *rt = run->rt;
    for (int i = 0; i <= LAST_STAGE && runtime_ok(rt);
         i += run->job->params.dt > 0.0f ? 1 : LAST_STAGE) {
        uint64_t began = b3solver_begin_stage(rt, stages[i].name);
        stages[i].launch(run, on);
        b3solver_end_stage(rt, began);
        if (checks) {
            stages[i].launch(run, &run->host);
            stages[i].check(run);
        }
    }
}

void b3solver_run_pipeline(pipeline *p, runtime *rt, const solve_job *job)
{
    solve_run run = {.rt = rt, .work = p, .job = job};
    if (job->on_device) {
        b3solver_poll_outcome(&p->outcome);
        run.earlier = p->outcome.any_known ? &p->outcome.known : NULL;
    }
    run.plan = b3solver_plan_job(rt, job, run.earlier);
    bool checks = job->on_device && (job->params.flags & B3SOLVER_FLAG_CHECK);
    target *on = job->on_device ? &run.device : &run.host;
    *on = prepare_target(&run, !job->on_device);
    b3solver_build_step(on);
    if (checks) {
        run.host = prepare_target(&run, true);
        b3solver_finish(rt);
    }
    /* Changing the mode for each launch would show in a small solve's time. */
    on->runs_alone = !job->on_device && on->cores == 1;
    if (on->runs_alone) {
        float_mode callers = enter_default_float_mode();
        run_stages(&run, on, checks);
        restore_float_mode(&callers);
    } else {
        run_stages(&run, on, checks);
    }
}

void b3solver_end_pipeline(pipeline *p, runtime *rt, const solve_job *job)
{
    p->outcome.launches = job->on_device ? rt->launches : 0;
    if (job->on_device)
        b3solver_enqueue_outcome(&p->outcome, rt, &p->work[WORK_SCRATCH].device);
    else if (runtime_ok(rt))
        memcpy(&p->outcome.known, p->work[WORK_SCRATCH].host.data, sizeof p->outcome.known);
}
