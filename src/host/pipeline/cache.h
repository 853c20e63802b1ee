/* A warm-start cache. It lies where the latest solve that used it ran. */
#ifndef B3SOLVER_PIPELINE_CACHE_H
#define B3SOLVER_PIPELINE_CACHE_H

#include "pipeline/job.h"

enum { NATIVE_CACHE, BULLET3_CACHE, CACHE_KINDS }; /* as solve_job.bullet3 */

/* It starts as zeros. Only `entries` lasts from one solve to the next. */
typedef struct warm_cache {
    bool enabled;
    bool left_on_host;    /* by a solver that has a device */
    uint32_t entry_count; /* or more than there are, after a solve with counts on the device */
    work_memory entries, index, warm_starts;
} warm_cache;

/* Gives the job its warm starts, if the cache is on and the job has none. That brings the cache
 * to where the job's arrays lie, and waits only to bring it to the host. */
void b3solver_recall_forces(warm_cache *cache, runtime *rt, solve_job *job);

/* Keeps what that job, which has run or is enqueued, writes there. After a failure the cache stays
 * as it was. */
void b3solver_keep_forces(warm_cache *cache, runtime *rt, const solve_job *job);

/* For planning memory: the job with the warm starts that it would be given marked as present. */
solve_job b3solver_as_cached(const warm_cache *cache, const solve_job *job);

/* The cache's own working memory for the job, and making room for exactly that. */
uint64_t b3solver_cache_bytes(const warm_cache *cache, const solve_job *job);
void b3solver_reserve_cache(warm_cache *cache, runtime *rt, const solve_job *job, bool on_host);

/* How many entries the job would bring from the device to the host. */
uint32_t b3solver_entries_to_fetch(const warm_cache *cache, const solve_job *job);

void b3solver_forget_world(warm_cache *cache, runtime *rt, uint32_t world);

/* These wait for the device. After the first, `entry_count` is exact. A replacement that finds no
 * memory leaves the cache as it was. */
void b3solver_count_cache_entries(warm_cache *cache, runtime *rt);
void b3solver_read_cache_entries(const warm_cache *cache, runtime *rt, void *entries);
void b3solver_replace_cache_entries(warm_cache *cache, runtime *rt, const void *entries,
                                    uint32_t count);

/* Also turns it off. */
void b3solver_release_cache(warm_cache *cache, runtime *rt);

#endif
