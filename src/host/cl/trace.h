/* Times launches and host stages for b3solver_set_trace. It costs nothing while no trace is set. */
#ifndef B3SOLVER_CL_TRACE_H
#define B3SOLVER_CL_TRACE_H

#include "cl/runtime.h"

/* Bracket a stage of the host back end; pass the first one's result to the second. `stage` is a
 * string literal. Device stages only set rt->stage. */
uint64_t b3solver_begin_host_stage(runtime *rt, const char *stage);
void b3solver_end_host_stage(runtime *rt, uint64_t start_ns);

/* Bracket the enqueuing of a kernel. The first says where its event goes; the second is called only
 * if it was enqueued. */
cl_event *b3solver_begin_traced_launch(runtime *rt, const struct launch *work);
void b3solver_end_traced_launch(runtime *rt);

/* Waits for the launches that are not yet reported, and reports them. */
void b3solver_report_traces(runtime *rt);

#endif
