/* Runs a job whose arrays lie where the solver works: on its device, or on the host back end. */
#ifndef B3SOLVER_PIPELINE_PIPELINE_H
#define B3SOLVER_PIPELINE_PIPELINE_H

#include "pipeline/job.h"
#include "pipeline/outcome.h"

/* The work buffers that are the pipeline's, which are those before the cache's. */
enum { PIPELINE_BUFFERS = WORK_CACHE_ENTRIES };

/* It starts as zeros. No result depends on what one solve leaves here for the next. */
typedef struct pipeline {
    work_memory work[PIPELINE_BUFFERS];
    work_memory sort_table;
    /* For check mode: the host's copy of the job's arrays, and what it fetches to compare. */
    host_buffer mirrors[ARRAY_COUNT];
    host_buffer fetched;
    solve_outcome outcome;
} pipeline;

void b3solver_close_pipeline(pipeline *p, runtime *rt);

/* The working memory that a job needs, and making room for exactly that. */
uint64_t b3solver_pipeline_bytes(const runtime *rt, const solve_job *job);
void b3solver_reserve_pipeline(pipeline *p, runtime *rt, const solve_job *job, bool on_host);

/* On a device this only enqueues, unless the job asks for check mode. */
void b3solver_run_pipeline(pipeline *p, runtime *rt, const solve_job *job);

/* Fetches the outcome. b3solver_wait waits for that, so it follows all of a solve's kernels. */
void b3solver_end_pipeline(pipeline *p, runtime *rt, const solve_job *job);

#endif
