/* Every check of a solve's arguments. Records are checked by the pipeline, as it reads them. */
#ifndef B3SOLVER_API_VALIDATE_H
#define B3SOLVER_API_VALIDATE_H

#include "backend/runtime.h"
#include "pipeline/job.h"

/* These fail the call with the cause, and return whether it is still sound. */
bool b3solver_validate_counts(runtime *rt, const solve_job *job);
bool b3solver_validate_job(runtime *rt, const solve_job *job);

#endif
