/* Kernels in which the last group to finish does the work of the launch that would follow. A small
 * solve waits for the host to enqueue each launch, which takes longer than these do. They need
 * DEVICE_FENCE, so they serve only where groups can wait for each other. */
#include "exchange/share.h"
#include "schedule/keys.h"
#include "schedule/wide_batch.cl"
#include "schedule/wide_group.cl"

/* The last group then sees what all the others wrote. If it is not `wanted`, there is none. */
MATH bool is_last_group(const solve_view *view, bool wanted, __global u32 *arrivals,
                        __local u32 *word)
{
    GROUP_BARRIER();
    if (LOCAL_ID == 0 && wanted) {
        DEVICE_FENCE();
        *word = shared_add(arrivals, 1) + 1;
        DEVICE_FENCE();
    }
    GROUP_BARRIER();
    bool last = wanted && *word == view->groups;
    GROUP_BARRIER();
    return last;
}

KERNEL(index_and_close_keys)
{
    index_units_body(view, shared);
    close_counted_keys(view, is_last_group(view, true, &STATUS(view)->indexed_groups, shared),
                       shared);
}

KERNEL(batch_and_share)
{
    batch_buckets_body(view, shared);
    bool last =
        is_last_group(view, STATUS(view)->crowd_count > 0, &STATUS(view)->batched_groups, shared);
    for (u32 part = SHARE_WEIGH; part <= SHARE_SAMPLE; part++) {
        FOR_EACH_IN_GROUP (slot, last ? counts_of(view).units : 0)
            share_slot(view, slot, part == SHARE_WEIGH);
        GROUP_BARRIER();
    }
}
