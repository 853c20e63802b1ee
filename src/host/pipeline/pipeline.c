#include "pipeline/pipeline.h"

#include "cl/trace.h"
#include "pipeline/stage.h"
#include "support/float_mode.h"
#include "support/integers.h"

static const stage *const full_step[] = {
    &b3solver_load_stage,           /* check and copy the bodies */
    &b3solver_link_stage,           /* find each unit's bodies */
    &b3solver_cells_stage,          /* give each unit a grid and a cell */
    &b3solver_global_batches_stage, /* batch those that fit none */
    &b3solver_group_stage,          /* bring each cell's units together */
    &b3solver_batch_stage,          /* sort and batch them */
    &b3solver_convert_stage,        /* make constraints */
    &b3solver_solve_stage,          /* projected Gauss-Seidel */
    &b3solver_store_stage,          /* write the results */
    NULL,
};
static const stage *const step_of_no_time[] = {&b3solver_load_stage, &b3solver_store_stage, NULL};

enum {
    CPU_ITEMS_A_GROUP = 256,
    CPU_LEAST_SHARED = 2048, /* waking another thread costs about as much as this many items */
    CPU_GROUPS_A_CORE = 16,  /* drivers deal groups out in uneven runs */
};

uint32_t b3solver_groups_for(const runtime *rt, uint32_t count, uint32_t size)
{
    if (!rt->cpu_tuning)
        return divide_up(count, min_u32(size, rt->group_limit));
    count = apparent_size(rt, count);
    if (count <= CPU_LEAST_SHARED)
        return count > 0;
    return min_u32(count / CPU_ITEMS_A_GROUP,
                   CPU_GROUPS_A_CORE * max_u32(rt->device.compute_units, 1));
}

void b3solver_close_pipeline(pipeline *p, runtime *rt)
{
    for (int i = 0; i < WORK_BUFFER_COUNT; i++) {
        b3solver_release_buffer(rt, &p->device[i]);
        b3solver_release_host_buffer(rt, &p->host[i]);
    }
    for (int i = 0; i < ARRAY_COUNT; i++)
        b3solver_release_host_buffer(rt, &p->mirrors[i]);
    b3solver_release_host_buffer(rt, &p->fetched);
    b3solver_close_outcome(&p->outcome);
}

uint64_t b3solver_pipeline_bytes(const runtime *rt, const solve_job *job)
{
    solve_plan plan = b3solver_plan_job(rt, job);
    uint64_t total = 0;
    for (int i = 0; i < WORK_BUFFER_COUNT; i++)
        total += plan.bytes[i];
    return total;
}

void b3solver_reserve_pipeline(pipeline *p, runtime *rt, const solve_job *job)
{
    solve_plan plan = b3solver_plan_job(rt, job);
    for (int i = 0; i < WORK_BUFFER_COUNT; i++) {
        if (rt->queue)
            b3solver_reserve_buffer(rt, &p->device[i], plan.bytes[i]);
        else
            b3solver_reserve_host_buffer(rt, &p->host[i], plan.bytes[i]);
    }
}

/* The host's copy of an array: the job's own, or in check mode one fetched from the device. */
static u32 *host_array(solve_run *run, job_array array)
{
    const solve_job *job = run->job;
    if (!job_has(job, array))
        return NULL;
    if (!job->on_device)
        return job->host[array];
    host_buffer *mirror = &run->work->mirrors[array];
    b3solver_grow_host_buffer(run->rt, mirror, job_array_bytes(job, array));
    if (b3solver_array_kinds[array].read)
        b3solver_read_mem(run->rt, mirror->data, job->device[array], 0,
                          job_array_bytes(job, array));
    return mirror->data;
}

static void prepare_host(solve_run *run)
{
    host_buffer *work = run->work->host;
    for (int i = 0; i < WORK_SORT_TABLE; i++)
        b3solver_grow_host_buffer(run->rt, &work[i], run->plan.bytes[i]);
    run->host = (solve_view){
        .setup = &run->plan.setup,
        .scratch = work[WORK_SCRATCH].data,
        .pool = work[WORK_POOL].data,
        .keys = work[WORK_KEYS].data,
        .spare_keys = work[WORK_KEYS_SPARE].data,
        .starts = work[WORK_STARTS].data,
        .caller = {host_array(run, bodies_array(run->job)), host_array(run, ARRAY_BULLET3_INERTIAS),
                   host_array(run, ARRAY_VELOCITIES), host_array(run, ARRAY_ACCELERATIONS),
                   host_array(run, ARRAY_WORLD_IDS), host_array(run, ARRAY_POSE_CHANGES),
                   host_array(run, contacts_array(run->job)), host_array(run, ARRAY_SURFACES),
                   host_array(run, ARRAY_WARM_STARTS), host_array(run, ARRAY_IMPULSES),
                   host_array(run, ARRAY_JOINTS), host_array(run, ARRAY_ROWS),
                   host_array(run, ARRAY_ROW_WARM_STARTS), host_array(run, ARRAY_ROW_IMPULSES)},
    };
    if (run->job->on_device)
        b3solver_finish(run->rt);
}

static void prepare_device(solve_run *run)
{
    pipeline *p = run->work;
    for (int i = 0; i < WORK_BUFFER_COUNT; i++)
        b3solver_grow_buffer(run->rt, &p->device[i], run->plan.bytes[i]);
    b3solver_poll_outcome(&p->outcome);
    run->earlier = p->outcome.any_known ? &p->outcome.known : NULL;
    b3solver_plan_worlds(&run->plan, run->rt, &p->outcome);
}

static void run_on_host(solve_run *run, const stage *s)
{
    uint64_t start_ns = b3solver_begin_host_stage(run->rt, s->name);
    fenv_t callers = enter_default_float_mode();
    s->on_host(run);
    fesetenv(&callers);
    if (!run->job->on_device)
        b3solver_end_host_stage(run->rt, start_ns);
}

void b3solver_run_pipeline(pipeline *p, runtime *rt, const solve_job *job)
{
    solve_run run = {.rt = rt, .work = p, .job = job, .plan = b3solver_plan_job(rt, job)};
    bool on_device = job->on_device;
    bool on_host = !on_device || (job->params.flags & B3SOLVER_FLAG_CHECK);
    if (on_device)
        prepare_device(&run);
    if (on_host)
        prepare_host(&run);

    const stage *const *stages = job->params.dt > 0.0f ? full_step : step_of_no_time;
    for (; *stages && runtime_ok(rt); stages++) {
        rt->stage = (*stages)->name;
        if (on_device)
            (*stages)->on_device(&run);
        if (on_host)
            run_on_host(&run, *stages);
        if (on_device && on_host)
            (*stages)->check(&run);
    }
}

void b3solver_end_pipeline(pipeline *p, runtime *rt)
{
    p->outcome.launches = rt->launches;
    if (rt->queue)
        b3solver_enqueue_outcome(&p->outcome, rt, &p->device[WORK_SCRATCH]);
    else if (runtime_ok(rt))
        memcpy(&p->outcome.known, p->host[WORK_SCRATCH].data, sizeof p->outcome.known);
}
