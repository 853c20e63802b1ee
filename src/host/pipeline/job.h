/* One solve, whichever entry point it came through. Its arrays form a table, so that validation,
 * copying, checking and capture each need one loop. */
#ifndef B3SOLVER_PIPELINE_JOB_H
#define B3SOLVER_PIPELINE_JOB_H

#include "backend/target.h"

typedef enum job_count {
    PER_BODY,
    PER_CONTACT,
    PER_JOINT,
    PER_ROW,
    PER_TYPED_JOINT,
    COUNT_KINDS,
    PER_CALL = COUNT_KINDS /* there is always one */
} job_count;

typedef struct array_kind {
    const char *name;
    uint32_t record_bytes;
    job_count per;
    bool read, written;
    bool is_pose;         /* it is written with B3SOLVER_FLAG_MOVE_BODIES */
    bool native, bullet3; /* the entry points that may have it */
    bool required;        /* by those, when its count is not 0 */
} array_kind;

extern const array_kind b3solver_array_kinds[ARRAY_COUNT];

typedef struct solve_job {
    b3solver_params params;
    bool bullet3;
    bool on_device; /* the arrays are in `device` rather than `host` */
    bool blocks;    /* the call waits for the device before it returns */
    bool replayed;  /* from a capture, which has any warm starts that the cache gave it */
    bool cached;    /* its warm starts are the cache's */
    int32_t static_index;
    uint32_t counts[COUNT_KINDS];
    void *host[ARRAY_COUNT]; /* NULL where absent */
    cl_mem device[ARRAY_COUNT];
    uint64_t offsets[ARRAY_COUNT]; /* in those buffers, in bytes */
} solve_job;

static inline bool is_written(uint32_t flags, caller_array array)
{
    const array_kind *kind = &b3solver_array_kinds[array];
    return kind->written || (kind->is_pose && (flags & B3SOLVER_FLAG_MOVE_BODIES));
}

static inline uint32_t job_records(const solve_job *job, caller_array array)
{
    job_count per = b3solver_array_kinds[array].per;
    return per == PER_CALL ? 1 : job->counts[per];
}

static inline uint64_t job_array_bytes(const solve_job *job, caller_array array)
{
    return (uint64_t)job_records(job, array) * b3solver_array_kinds[array].record_bytes;
}

/* Whether the array was given and holds at least one record. */
static inline bool job_has(const solve_job *job, caller_array array)
{
    bool given = job->on_device ? job->device[array] != NULL : job->host[array] != NULL;
    return given && job_array_bytes(job, array) > 0;
}

/* So many eighths of a record cost about as much as a manifold. */
static inline uint32_t eighths_a_unit(job_count per)
{
    return per == PER_BODY ? 32 : per == PER_TYPED_JOINT ? 8 / TYPED_JOINT_VISITS : 8;
}

/* Cuts the job's capacities down to the counts in use, if it has an array of those. That changes no
 * result. With buffers it waits for the device. */
void b3solver_trim_job(runtime *rt, solve_job *job);

/* Copies what the job has of an array to the host. With buffers it only enqueues. */
void b3solver_read_array(runtime *rt, const solve_job *job, caller_array array, void *to);

/* Puts the job's capacities, offsets and format in a setup. */
void b3solver_describe_arrays(const solve_job *job, solve_setup *setup);

#endif
