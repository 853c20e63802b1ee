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
    COUNT_KINDS
} job_count;

typedef struct array_kind {
    const char *name;
    uint32_t record_bytes;
    job_count per;
    bool read, written;
    bool native, bullet3; /* the entry points that may have it */
    bool required;        /* by those, when its count is not 0 */
} array_kind;

extern const array_kind b3solver_array_kinds[ARRAY_COUNT];

typedef struct solve_job {
    b3solver_params params;
    bool bullet3;
    bool on_device; /* the arrays are in `device` rather than `host` */
    bool replayed;  /* from a capture, which has any warm starts that the cache gave it */
    int32_t static_index;
    uint32_t counts[COUNT_KINDS];
    void *host[ARRAY_COUNT]; /* NULL where absent */
    cl_mem device[ARRAY_COUNT];
} solve_job;

static inline uint64_t job_array_bytes(const solve_job *job, caller_array array)
{
    const array_kind *kind = &b3solver_array_kinds[array];
    return (uint64_t)job->counts[kind->per] * kind->record_bytes;
}

/* Whether the array was given and holds at least one record. */
static inline bool job_has(const solve_job *job, caller_array array)
{
    bool given = job->on_device ? job->device[array] != NULL : job->host[array] != NULL;
    return given && job_array_bytes(job, array) > 0;
}

#endif
