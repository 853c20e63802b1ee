/* Every check of a solve's arguments. Records are checked by the pipeline, as it reads them. */
#ifndef B3SOLVER_API_VALIDATE_H
#define B3SOLVER_API_VALIDATE_H

#include "backend/runtime.h"
#include "pipeline/job.h"

#define REFUSE(rt, ...) b3solver_fail(&(rt)->errors, B3SOLVER_ERROR_INVALID_ARGUMENT, __VA_ARGS__)

/* The range of a host array has no `mem`, and its address as the offset. */
static inline bool ranges_overlap(buffer_range a, buffer_range b)
{
    return a.mem == b.mem && a.offset < b.offset + b.bytes && b.offset < a.offset + a.bytes;
}

/* These fail the call with the cause, and return whether it is still sound. */
bool b3solver_validate_counts(runtime *rt, const solve_job *job);
bool b3solver_validate_job(runtime *rt, const solve_job *job);

#endif
