#include "stages/global_batches.h"

#include "pipeline/check.h"

enum {
    FEW_UNITS = 2048, /* one group batches this many faster than launches could */
    /* Chains of waiting in a scrambled pile are seldom longer. A CPU's runs resolve several links
     * of a chain in one round. */
    GPU_ROUNDS = 36,
    CPU_ROUNDS = 12,
};

/* The launches here only save time: finish_global_batches gives the same result without them. */
static void on_device(solve_run *run)
{
    const solve_setup *setup = &run->plan.setup;
    bool guessed = run->earlier && !(setup->flags & SETUP_GLOBAL_BATCHES);
    uint32_t expected = fewer(guessed ? run->earlier->global_count : NONE, setup->unit_count);
    bool many = apparent_size(run->rt, expected) > FEW_UNITS;
    if (many) {
        LAUNCH_EACH(run, KERNEL_RANK_GLOBAL_UNITS, expected, WIDE_GROUP, CALLER_ARGS(run));
        for (uint32_t round = 0; round < (run->rt->cpu_tuning ? CPU_ROUNDS : GPU_ROUNDS); round++)
            LAUNCH(run->rt, KERNEL_BATCH_GLOBAL_ROUND,
                   b3solver_groups_for(run->rt, expected, WIDE_GROUP), WIDE_GROUP, WORK_ARGS(run));
    }
    LAUNCH(run->rt, KERNEL_FINISH_GLOBAL_BATCHES, setup->unit_count > 0, WIDE_GROUP, WORK_ARGS(run),
           CALLER_ARGS(run), ARG_U32(many));
}

static void on_host(solve_run *run)
{
    FOR_EACH (at, STATUS(&run->host)->global_count)
        rank_global_unit(&run->host, at);
    for (bool waiting = true; waiting;)
        waiting = try_global_units(&run->host, 0, 1);
}

/* Which bucket a cell joins depends on the order of atomics, and no result depends on it. So only a
 * key's phase is compared, and the host then goes on with the device's keys. */
static void check(solve_run *run)
{
    const solve_setup *setup = &run->plan.setup;
    const u32 *keys = b3solver_fetch(run, run->work->device[WORK_KEYS].mem, 0,
                                     (uint64_t)setup->unit_count * sizeof(u32));
    for (uint32_t unit = 0; unit < setup->unit_count && runtime_ok(run->rt); unit++) {
        u32 *ours = &run->host.keys[unit];
        if (*ours < MAX_BATCHES)
            b3solver_expect_word(run, "the batch of unit", unit, 0, keys[unit], *ours);
        else
            b3solver_expect_word(run, "the grid of unit", unit, 0, phase_of_key(setup, keys[unit]),
                                 phase_of_key(setup, *ours));
        *ours = keys[unit];
    }
}

const stage b3solver_global_batches_stage = {"global", on_device, on_host, check};
