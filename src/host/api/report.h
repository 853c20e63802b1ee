#ifndef B3SOLVER_API_REPORT_H
#define B3SOLVER_API_REPORT_H

#include "api/solver.h"

/* As b3solver_wait, but it leaves the bad records of earlier solves for that to report. */
b3solver_status b3solver_wait_for_latest(b3solver *solver, b3solver_report *report);

#endif
