/* With SETUP_COUNTS_KEYS, wide groups count the keys as they give them out. A unit's number among
 * those of its counter then waits in the spare keys for wide_group.cl. */
#ifndef B3SOLVER_SCHEDULE_KEY_COUNTS_H
#define B3SOLVER_SCHEDULE_KEY_COUNTS_H

#include "work/view.h"

#define EXTRA_COUNTERS ((UNIT_KINDS - 1) * MAX_BATCHES)
#define COUNTER_WORDS 8  /* apart, since the atomics on one cache line take turns */
#define LOADED_AT_ONCE 8 /* by a work-item of wide_group.cl */

MATH bool counts_keys(const solve_view *view)
{
#ifdef WIDE_GROUPS
    return has_flag(view, SETUP_COUNTS_KEYS);
#else
    (void)view;
    return false;
#endif
}

MATH GLOBAL u32 *counter_at(const solve_view *view, u32 counter)
{
    return POOL(view, u32, key_counts) + (size_t)COUNTER_WORDS * counter;
}

/* A global batch is not sorted later, so it has a counter for each kind of unit. */
MATH GLOBAL u32 *counter_of(const solve_view *view, u32 unit, u32 key)
{
    return counter_at(view, key < MAX_BATCHES ? UNIT_KINDS * key + name_of(view, unit).kind
                                              : key + EXTRA_COUNTERS);
}

MATH void give_key(const solve_view *view, u32 unit, u32 key)
{
    view->keys[unit] = key;
    if (counts_keys(view))
        view->spare_keys[unit] = shared_add(counter_of(view, unit, key), 1);
}

#endif
