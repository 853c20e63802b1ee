/* Copies the state of a solve or a launch into a capture. Each function waits for the device. */
#ifndef B3SOLVER_CAPTURE_SNAPSHOT_H
#define B3SOLVER_CAPTURE_SNAPSHOT_H

#include "backend/launcher.h"
#include "capture/capture.h"

/* These return a capture that holds the inputs, or NULL with the call failed. */
b3solver_capture *b3solver_snapshot_solve_inputs(runtime *rt, const solve_job *job);
b3solver_capture *b3solver_snapshot_launch_inputs(runtime *rt, const launch *work);

/* These add the outputs. `status` is how the solve ended, and `report` what it reported. */
void b3solver_snapshot_solve_outputs(runtime *rt, const solve_job *job, b3solver_status status,
                                     const b3solver_report *report, b3solver_capture *capture);
void b3solver_snapshot_launch_outputs(runtime *rt, const launch *work, b3solver_capture *capture);

/* Identifies the kernels of this release. */
uint32_t b3solver_source_checksum(void);

#endif
