/* Decides, before anything runs, how a job's memory is laid out and its work is dealt out. */
#ifndef B3SOLVER_PIPELINE_PLAN_H
#define B3SOLVER_PIPELINE_PLAN_H

#include "pipeline/pipeline.h"

typedef struct solve_plan {
    solve_setup setup;
    /* Each grows with every count, so a reserve serves all less. */
    uint64_t bytes[PIPELINE_BUFFERS], sort_table_bytes;
    uint32_t key_count;
    uint32_t usual_bucket; /* a size that few buckets exceed */
    bool one_group;        /* runs the whole step */
} solve_plan;

solve_plan b3solver_plan_job(const runtime *rt, const solve_job *job);

/* Its last two steps. */
enum { LEAST_WORLD_SPAN = 16 };
void b3solver_plan_world_span(solve_plan *plan, const runtime *rt, const solve_job *job);
void b3solver_plan_memory(solve_plan *plan, const runtime *rt);

/* Gives each group whole worlds, if that suited earlier solves of about this size. It needs no more
 * memory, and a wrong guess costs time and changes no result. */
void b3solver_plan_worlds(solve_plan *plan, const runtime *rt, const solve_outcome *outcome);

#endif
