/* The host back end's threads: the caller's job system, or else OpenMP's where the build has it. */
#ifndef B3SOLVER_SUPPORT_THREADS_H
#define B3SOLVER_SUPPORT_THREADS_H

#include <b3solver/b3solver.h>

typedef struct host_threads {
    uint32_t count;
    b3solver_run_tasks_fn *run_tasks; /* NULL for the library's own */
    void *user;
} host_threads;

host_threads b3solver_threads_of(const b3solver_options *options);

/* As b3solver_run_tasks_fn, for at most `threads->count` tasks. */
void b3solver_run_on_threads(const host_threads *threads, uint32_t count, b3solver_task_fn *task,
                             void *data);

#endif
