#ifndef B3SOLVER_API_REPORT_H
#define B3SOLVER_API_REPORT_H

#include "api/solver.h"

/* Waits for the latest solve, and fails the call if that solve failed or left records out. */
b3solver_status b3solver_conclude(b3solver *solver);

#endif
