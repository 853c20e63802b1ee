/* Times launches and host stages for b3solver_set_trace. It costs nothing while no trace is set. */
#ifndef B3SOLVER_BACKEND_TRACE_H
#define B3SOLVER_BACKEND_TRACE_H

#include "backend/runtime.h"

/* Bracket a stage, whose name is a string literal; pass the first one's result to the second. The
 * name goes with the launches in between. A trace of the host back end has an entry a stage. */
uint64_t b3solver_begin_stage(runtime *rt, const char *name);
void b3solver_end_stage(runtime *rt, uint64_t began);

/* Bracket the enqueuing of a kernel. The first says where its event goes; the second is called only
 * if it was enqueued. */
cl_event *b3solver_begin_traced_launch(runtime *rt, const struct launch *work);
void b3solver_end_traced_launch(runtime *rt);

/* Waits for the launches that are not yet reported, and reports them. */
void b3solver_report_traces(runtime *rt);

#endif
