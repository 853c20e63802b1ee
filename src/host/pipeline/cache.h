/* The warm-start cache of the Bullet3 entry points. It lies where the solver works: on its device,
 * or in host memory on the host back end. */
#ifndef B3SOLVER_PIPELINE_CACHE_H
#define B3SOLVER_PIPELINE_CACHE_H

#include "pipeline/job.h"

/* It starts as zeros. Only `entries` lasts from one solve to the next. */
typedef struct warm_cache {
    bool enabled;
    uint32_t entry_count;
    work_memory entries, index, warm_starts;
} warm_cache;

/* Gives the job its warm starts, if the cache is on and the job is one of its kind. The job's
 * arrays lie where the cache does. */
void b3solver_recall_forces(warm_cache *cache, runtime *rt, solve_job *job);

/* Keeps what the solve, which has run or is enqueued, writes there. After a failure the cache stays
 * as it was. */
void b3solver_keep_forces(warm_cache *cache, runtime *rt, const solve_job *job);

/* For planning memory: the job with the warm starts that it would be given marked as present. */
solve_job b3solver_as_cached(const warm_cache *cache, const solve_job *job);

/* The cache's own working memory for the job, and making room for exactly that. */
uint64_t b3solver_cache_bytes(const warm_cache *cache, const solve_job *job);
void b3solver_reserve_cache(warm_cache *cache, runtime *rt, const solve_job *job);

/* Makes room for entries, keeping those that are there whether or not it succeeds. */
bool b3solver_fit_cache_entries(warm_cache *cache, runtime *rt, uint32_t count, bool spare);

/* Also turns it off. */
void b3solver_release_cache(warm_cache *cache, runtime *rt);

#endif
