#include "stages/global_batches.h"

__kernel void rank_global_units(WORK_ARGUMENTS, CALLER_ARGUMENTS)
{
    const solve_view view = CALLER_VIEW;
    FOR_EACH (at, STATUS(&view)->global_count)
        rank_global_unit(&view, at);
}

__kernel void batch_global_round(WORK_ARGUMENTS)
{
    const solve_view view = WORK_VIEW;
    FOR_EACH (at, STATUS(&view)->global_count)
        try_global_unit(&view, at);
}

/* One group does whatever the launches before it, if any, left undone. */
__kernel void finish_global_batches(WORK_ARGUMENTS, CALLER_ARGUMENTS, u32 ranked)
{
    const solve_view view = CALLER_VIEW;
    __local u32 last_waiting_round;
    if (LOCAL_ID == 0)
        last_waiting_round = 0;
    FOR_EACH_IN_GROUP (at, ranked ? 0 : STATUS(&view)->global_count)
        rank_global_unit(&view, at);
    u32 round = 0;
    do {
        round++;
        GROUP_BARRIER();
        if (try_global_units(&view, LOCAL_ID, LOCAL_SIZE))
            atomic_xchg(&last_waiting_round, round);
        GROUP_BARRIER();
    } while (last_waiting_round == round);
}
