/* Runs a job whose arrays lie where the solver works: on its device, or on the host back end. */
#ifndef B3SOLVER_PIPELINE_PIPELINE_H
#define B3SOLVER_PIPELINE_PIPELINE_H

#include "cl/buffer.h"
#include "pipeline/job.h"
#include "pipeline/outcome.h"

typedef enum work_buffer {
    WORK_SCRATCH,
    WORK_POOL,
    WORK_KEYS, /* the two sides of the radix sort */
    WORK_KEYS_SPARE,
    WORK_ORDER,
    WORK_ORDER_SPARE,
    WORK_STARTS,
    WORK_SORT_TABLE,
    WORK_BUFFER_COUNT
} work_buffer;

/* It starts as zeros. No result depends on what one solve leaves here for the next. */
typedef struct pipeline {
    device_buffer device[WORK_BUFFER_COUNT];
    host_buffer host[WORK_BUFFER_COUNT];
    /* For check mode: the host's copy of the job's arrays, and what it fetches to compare. */
    host_buffer mirrors[ARRAY_COUNT];
    host_buffer fetched;
    solve_outcome outcome;
} pipeline;

void b3solver_close_pipeline(pipeline *p, runtime *rt);

/* The working memory that a job needs, and making room for exactly that. */
uint64_t b3solver_pipeline_bytes(const runtime *rt, const solve_job *job);
void b3solver_reserve_pipeline(pipeline *p, runtime *rt, const solve_job *job);

/* On a device this only enqueues, unless the job asks for check mode. */
void b3solver_run_pipeline(pipeline *p, runtime *rt, const solve_job *job);

/* Fetches the outcome. b3solver_wait waits for that, so it follows all of a solve's kernels. */
void b3solver_end_pipeline(pipeline *p, runtime *rt);

#endif
