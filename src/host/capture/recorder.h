/* Decides which solve or launch to capture, at the wish of the caller or of the environment, and
 * keeps the failures of capturing apart from the call that is being captured. */
#ifndef B3SOLVER_CAPTURE_RECORDER_H
#define B3SOLVER_CAPTURE_RECORDER_H

#include "backend/runtime.h"
#include "pipeline/job.h"

#include <b3solver/capture.h>

typedef enum request_kind { REQUEST_NONE, REQUEST_SOLVE, REQUEST_LAUNCH } request_kind;

/* The values of B3SOLVER_CAPTURE_AT. */
typedef enum capture_moment { AT_NEVER, AT_FIRST, AT_NUMBER, AT_BAD, AT_EVERY } capture_moment;

/* It starts as zeros. */
typedef struct capture_recorder {
    request_kind request;
    kernel_id kernel; /* KERNEL_COUNT for any */
    uint32_t skip;
    b3solver_capture *result; /* of the request; NULL until then, or if it failed */
    diagnostics failure;

    capture_moment moment;
    uint64_t solves_left; /* for AT_NUMBER, counting the one to save */
    char *path;

    bool for_file;            /* the environment wants the solve in progress */
    b3solver_capture *solve;  /* in progress */
    b3solver_capture *launch; /* in progress */
} capture_recorder;

/* Reads the environment. It may fail the call only for lack of memory. */
void b3solver_open_recorder(capture_recorder *recorder, runtime *rt);
void b3solver_close_recorder(capture_recorder *recorder, runtime *rt);

/* Call the first once a job's inputs are ready or enqueued, and the second last of all, whatever
 * became of the job. They leave the call's status as it is, unless they find the device lost. */
void b3solver_record_inputs(b3solver *solver, solve_job *job, bool given_in_buffers);
void b3solver_record_outputs(b3solver *solver, const solve_job *job);

#endif
