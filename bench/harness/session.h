/* The chosen device, opened once for all the cases of a run. */
#ifndef B3SOLVER_BENCH_SESSION_H
#define B3SOLVER_BENCH_SESSION_H

#include <b3solver/b3solver.h>

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct bench_session {
    b3solver_options options;
    b3solver_device_info device;
    /* Owns the context. Its queue has profiling, which costs time, so it serves traces alone. */
    b3solver *tracer;
    cl_command_queue queue; /* a plain one in that context; NULL on the host back end */
} bench_session;

/* Close the session whether or not it opened. */
bool bench_open_session(bench_session *session, const b3solver_options *options);
void bench_close_session(bench_session *session);

/* A new solver on the session's queue, or NULL once the failure is printed. */
b3solver *bench_create_solver(const bench_session *session);

#ifdef __cplusplus
}
#endif

#endif
