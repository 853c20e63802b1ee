#ifndef B3SOLVER_API_SOLVE_H
#define B3SOLVER_API_SOLVE_H

#include "api/solver.h"

/* What every entry point comes to, once it has entered the solver. It validates the job and runs
 * it. With host arrays it waits, and returns what b3solver_wait would; with buffers it enqueues. */
b3solver_status b3solver_run_job(b3solver *solver, const solve_job *given, uint32_t wait_count,
                                 const cl_event *wait_list, cl_event *done);

#endif
