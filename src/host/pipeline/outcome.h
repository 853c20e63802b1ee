/* Brings a solve's counters back from the device without waiting for them. They make the report,
 * and tell later solves how many launches the global batches are worth. */
#ifndef B3SOLVER_PIPELINE_OUTCOME_H
#define B3SOLVER_PIPELINE_OUTCOME_H

#include "backend/buffer.h"
#include "work/layout.h"

/* It starts as zeros. */
typedef struct solve_outcome {
    /* Two pinned places to read into, so that one can land while solves keep using the other. */
    solve_status *landing;
    cl_event reads[2];
    uint32_t latest; /* the place of the latest solve */

    solve_status known; /* of the newest solve that is known to be complete */
    bool any_known;
    bool unreported; /* some solve was enqueued since the last wait */
    uint32_t launches;
    b3solver_status failure; /* if the latest solve could not be run to its end */
} solve_outcome;

void b3solver_open_outcome(solve_outcome *outcome, runtime *rt);
void b3solver_close_outcome(solve_outcome *outcome);

/* Takes in whatever has landed. */
void b3solver_poll_outcome(solve_outcome *outcome);

/* Follows a solve's last kernel. */
void b3solver_enqueue_outcome(solve_outcome *outcome, runtime *rt, const device_buffer *scratch);

/* Waits until `known` is the latest solve's. */
void b3solver_await_outcome(solve_outcome *outcome, runtime *rt);

#endif
