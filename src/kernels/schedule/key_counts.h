/* With SETUP_COUNTS_KEYS, wide groups count the keys as they give them out. A unit's number among
 * those of its counter then waits in the spare keys for wide_group.cl. */
#ifndef B3SOLVER_SCHEDULE_KEY_COUNTS_H
#define B3SOLVER_SCHEDULE_KEY_COUNTS_H

#include "work/view.h"

#define EXTRA_COUNTERS ((UNIT_KINDS - 1) * MAX_BATCHES)
#define PLACED_AT_ONCE 8 /* units that a work-item puts in their slots */

MATH bool counts_keys(const solve_view *view)
{
#ifdef WIDE_GROUPS
    return has_flag(view, SETUP_COUNTS_KEYS);
#else
    (void)view;
    return false;
#endif
}

/* A global batch is not sorted later, so it has a counter for each kind of unit. */
MATH GLOBAL u32 *counter_of(const solve_view *view, u32 unit, u32 key)
{
    return POOL(view, u32, key_counts) +
           (key < MAX_BATCHES ? UNIT_KINDS * key + name_of(view, unit).kind : key + EXTRA_COUNTERS);
}

MATH void give_key(const solve_view *view, u32 unit, u32 key)
{
    view->keys[unit] = key;
    if (counts_keys(view))
        view->spare_keys[unit] = shared_add(counter_of(view, unit, key), 1);
}

#endif
