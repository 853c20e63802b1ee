#ifndef B3SOLVER_API_MEMORY_H
#define B3SOLVER_API_MEMORY_H

#include "api/solver.h"

/* All the working memory that a job needs. */
uint64_t b3solver_job_bytes(const b3solver *solver, const solve_job *job);

#endif
