#include "stages/batch.h"

#include "pipeline/check.h"
#include "pipeline/knob.h"

enum { BATCH_GROUP = 128 };

static uint32_t end_key(const solve_run *run)
{
    return run->plan.setup.unit_count > 0 ? phase_first_key(&run->plan.setup, PHASE_UNUSED)
                                          : MAX_BATCHES;
}

static void on_device(solve_run *run)
{
    LAUNCH(run->rt, KERNEL_BATCH_BUCKETS, end_key(run) - MAX_BATCHES,
           run->plan.alone ? WIDE_GROUP : KNOB(BATCH_GROUP), WORK_ARGS(run), CALLER_ARGS(run),
           ARG_BUFFER(run->order), ARG_WORK(run, WORK_STARTS));
}

static void on_host(solve_run *run)
{
    for (uint32_t key = MAX_BATCHES; key < end_key(run); key++)
        batch_bucket_serially(&run->host, key);
}

static void check(solve_run *run)
{
    b3solver_expect_records(run, "slot", run->order->mem, 0, run->host.order,
                            run->plan.setup.unit_count, sizeof(u32));
}

const stage b3solver_batch_stage = {"batch", on_device, on_host, check};
