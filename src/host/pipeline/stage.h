/* What the stages share. Each has a device version, which enqueues kernels; a host version on the
 * same per-record code; and a check that compares what the two leave behind. */
#ifndef B3SOLVER_PIPELINE_STAGE_H
#define B3SOLVER_PIPELINE_STAGE_H

#include "cl/launcher.h"
#include "common/view.h"
#include "pipeline/plan.h"

typedef struct solve_run {
    runtime *rt;
    pipeline *work;
    const solve_job *job;
    solve_plan plan;
    const solve_status *earlier; /* the counters of an earlier solve, or NULL */
    uint32_t side;               /* of the sort that holds the order, once grouped */
    solve_view host;
} solve_run;

typedef struct stage {
    const char *name;
    void (*on_device)(solve_run *run);
    void (*on_host)(solve_run *run);
    void (*check)(solve_run *run);
} stage;

extern const stage b3solver_load_stage, b3solver_link_stage, b3solver_cells_stage,
    b3solver_global_batches_stage, b3solver_group_stage, b3solver_batch_stage,
    b3solver_convert_stage, b3solver_solve_stage, b3solver_store_stage;

/* ---- Launching ------------------------------------------------------------------------------- */

enum { WIDE_GROUP = 256 };

static inline cl_mem caller_mem(const solve_run *run, job_array array)
{
    return job_has(run->job, array) ? run->job->device[array] : NULL;
}

static inline job_array bodies_array(const solve_job *job)
{
    return job->bullet3 ? ARRAY_BULLET3_BODIES : ARRAY_BODIES;
}

static inline job_array contacts_array(const solve_job *job)
{
    return job->bullet3 ? ARRAY_BULLET3_CONTACTS : ARRAY_CONTACTS;
}

/* Whether the call is one that the kernels for plain_setup, or for rigid_setup, can serve. */
static inline bool is_plain(const solve_run *run)
{
    return !(run->plan.setup.flags & (SETUP_SURFACES | SETUP_JOINTS));
}

static inline bool is_rigid(const solve_run *run)
{
    return run->plan.setup.step.bullet3 && !run->plan.setup.step.warm;
}

static inline work_buffer order_buffer(const solve_run *run)
{
    return run->side ? WORK_ORDER_SPARE : WORK_ORDER;
}

static inline work_buffer spare_order_buffer(const solve_run *run)
{
    return run->side ? WORK_ORDER : WORK_ORDER_SPARE;
}

/* The kernels' WORK_ARGUMENTS and CALLER_ARGUMENTS. */
#define ARG_WORK(run, which) ARG_BUFFER(&(run)->work->device[which])
#define ARG_CALLER(run, array) ARG_MEM(caller_mem(run, array))
#define WORK_ARGS(run)                                                                             \
    ARG_VALUE((run)->plan.setup), ARG_WORK(run, WORK_SCRATCH), ARG_WORK(run, WORK_POOL),           \
        ARG_WORK(run, WORK_KEYS), ARG_WORK(run, WORK_KEYS_SPARE),                                  \
        ARG_WORK(run, order_buffer(run)), ARG_WORK(run, spare_order_buffer(run)),                  \
        ARG_WORK(run, WORK_STARTS)
#define CALLER_ARGS(run)                                                                           \
    ARG_CALLER(run, bodies_array((run)->job)), ARG_CALLER(run, ARRAY_BULLET3_INERTIAS),            \
        ARG_CALLER(run, ARRAY_VELOCITIES), ARG_CALLER(run, ARRAY_ACCELERATIONS),                   \
        ARG_CALLER(run, ARRAY_WORLD_IDS), ARG_CALLER(run, ARRAY_POSE_CHANGES),                     \
        ARG_CALLER(run, contacts_array((run)->job)), ARG_CALLER(run, ARRAY_SURFACES),              \
        ARG_CALLER(run, ARRAY_WARM_STARTS), ARG_CALLER(run, ARRAY_IMPULSES),                       \
        ARG_CALLER(run, ARRAY_JOINTS), ARG_CALLER(run, ARRAY_ROWS),                                \
        ARG_CALLER(run, ARRAY_ROW_WARM_STARTS), ARG_CALLER(run, ARRAY_ROW_IMPULSES)

/* How many groups of `size` should share a FOR_EACH over `count` items. */
uint32_t b3solver_groups_for(const runtime *rt, uint32_t count, uint32_t size);

#define LAUNCH_EACH(run, kernel, count, size, ...)                                                 \
    LAUNCH((run)->rt, kernel, b3solver_groups_for((run)->rt, count, size), size, WORK_ARGS(run),   \
           __VA_ARGS__)

/* ---- On the host ----------------------------------------------------------------------------- */

/* Defines `name`, which runs a statement on `view`. Without the FMA instruction fmaf is a slow
 * call with the same result, so x86 gets a second copy for the processors that have it. */
#define HOST_STATEMENT(name, attributes, statement)                                                \
    attributes static void name(solve_run *run)                                                    \
    {                                                                                              \
        const solve_view *view = &run->host;                                                       \
        statement;                                                                                 \
    }
#if defined(__x86_64__) && defined(__GNUC__) && !defined(__FMA__)
#define HOST_VERSION(name, statement)                                                              \
    HOST_STATEMENT(name##_with_fma, __attribute__((target("fma"), flatten)), statement)            \
    HOST_STATEMENT(name##_without_fma, , statement)                                                \
    static void name(solve_run *run)                                                               \
    {                                                                                              \
        (__builtin_cpu_supports("fma") ? name##_with_fma : name##_without_fma)(run);               \
    }
#elif defined(__GNUC__)
#define HOST_VERSION(name, statement) HOST_STATEMENT(name, __attribute__((flatten)), statement)
#else
#define HOST_VERSION(name, statement) HOST_STATEMENT(name, , statement)
#endif

#endif
