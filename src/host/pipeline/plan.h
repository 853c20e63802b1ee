/* Decides, before anything runs, how a job's memory is laid out and its work is dealt out. */
#ifndef B3SOLVER_PIPELINE_PLAN_H
#define B3SOLVER_PIPELINE_PLAN_H

#include "pipeline/pipeline.h"

typedef struct solve_plan {
    solve_setup setup;
    /* Each grows with every count, so a reserve serves all less. */
    uint64_t bytes[PIPELINE_BUFFERS], sort_table_bytes;
    uint32_t usual_bucket; /* a size that few buckets exceed */
    bool holds_islands;    /* small ones are cut for sweep/held_islands.h */
    bool one_group;        /* runs the whole step */
} solve_plan;

/* `earlier` are the counters of an earlier solve, or NULL for the plan that needs most memory. */
solve_plan b3solver_plan_job(const runtime *rt, const solve_job *job, const solve_status *earlier);

/* The most places that small islands can take: see schedule/islands.h. */
static inline uint32_t island_places_for(problem_size size)
{
    return size.units + fewer(size.units, size.bodies);
}

/* One of the tuning's sizes, which tests shrink. */
static inline uint32_t shifted_size(const runtime *rt, uint32_t size)
{
    return size >> rt->size_shift > 0 ? size >> rt->size_shift : 1;
}

/* A launch that holds islands cannot pause for a watchdog. */
bool b3solver_can_hold_islands(const runtime *rt, bool has_joints);

static inline uint32_t most_units_with_held_joints(const runtime *rt)
{
    return rt->tuning->held_joint_units_a_core * rt->device.compute_units;
}

/* The most units whose sweeps may be a relay: see sweep/relay.h. */
static inline uint32_t most_relayed_units(const runtime *rt)
{
    bool can = rt->builds_relay && rt->groups_can_wait && rt->group_limit > 1;
    return can ? rt->tuning->relay_units_a_core * rt->device.compute_units : 0;
}

/* How many buckets the small islands can take, at a tuning's number of places each. */
uint32_t b3solver_island_buckets(const solve_setup *setup, const runtime *rt, uint32_t places);

/* The last step of b3solver_plan_job. */
void b3solver_plan_memory(solve_plan *plan, const runtime *rt);

#endif
