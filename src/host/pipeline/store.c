#include "stages/store.h"

#include "pipeline/check.h"
#include "support/integers.h"

enum { RESIDUAL_ITEMS = 65536 }; /* each ends with an atomic on the same word */

static const job_array impulse_arrays[] = {ARRAY_IMPULSES, ARRAY_ROW_IMPULSES};

/* A step of no time has no sweep to write its impulses. */
static uint64_t bytes_to_zero(const solve_job *job, job_array array)
{
    return job->params.dt == 0.0f && job_has(job, array) ? job_array_bytes(job, array) : 0;
}

static void on_device(solve_run *run)
{
    const solve_setup *setup = &run->plan.setup;
    if (run->job->params.flags & B3SOLVER_FLAG_RESIDUAL)
        LAUNCH(run->rt, KERNEL_MEASURE_RESIDUAL,
               b3solver_groups_for(run->rt, fewer(setup->unit_count, RESIDUAL_ITEMS), WIDE_GROUP),
               WIDE_GROUP, WORK_ARGS(run));
    uint32_t items = max_u32(max_u32(setup->body_count, setup->row_count), setup->unit_count);
    LAUNCH_EACH(run, KERNEL_STORE_RESULTS, items, WIDE_GROUP, CALLER_ARGS(run));
    for (int i = 0; i < 2; i++)
        b3solver_fill_mem(run->rt, run->job->device[impulse_arrays[i]], 0, 0,
                          bytes_to_zero(run->job, impulse_arrays[i]));
}

HOST_VERSION(measure_on_host, residual_stage(view))
HOST_VERSION(store_on_host, store_stage(view))

static void on_host(solve_run *run)
{
    if (run->job->params.flags & B3SOLVER_FLAG_RESIDUAL)
        measure_on_host(run);
    store_on_host(run);
    u32 *const arrays[] = {run->host.caller.impulses, run->host.caller.row_impulses};
    for (int i = 0; i < 2; i++)
        if (arrays[i])
            memset(arrays[i], 0, (size_t)bytes_to_zero(run->job, impulse_arrays[i]));
}

static void check(solve_run *run)
{
    const solve_job *job = run->job;
    for (job_array array = 0; array < ARRAY_COUNT; array++) {
        const array_kind *kind = &b3solver_array_kinds[array];
        if (kind->written && job_has(job, array))
            b3solver_expect_records(run, kind->name, job->device[array], 0,
                                    run->work->mirrors[array].data, job->counts[kind->per],
                                    kind->record_bytes);
    }
    /* The faults that follow can depend on which body owns a cell, and only steer guesses. */
    b3solver_expect_section(run, "the report, record", WORK_SCRATCH, 0, 1,
                            offsetof(solve_status, world_faults));
}

const stage b3solver_store_stage = {"store", on_device, on_host, check};
