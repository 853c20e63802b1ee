/* Launches a team, in as many slices as a display's watchdog calls for. */
#ifndef B3SOLVER_PIPELINE_SLICES_H
#define B3SOLVER_PIPELINE_SLICES_H

#include "pipeline/stage.h"

/* One launch. `value` is as sweep/team.h has it. */
void b3solver_launch_team(const target *on, kernel_id kernel, uint32_t groups, uint32_t size,
                          uint32_t value);

/* For the modes that take many phases in a launch. */
void b3solver_launch_slices(const solve_run *run, const target *on, kernel_id kernel,
                            uint32_t groups, uint32_t size, uint32_t value);

/* Whether one group may take the step in one launch, whatever its impacts. */
bool b3solver_fits_one_launch(const target *on);

#endif
