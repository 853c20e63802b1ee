#include "support/threads.h"

#include "lanes/atomics.h"
#include "support/integers.h"

#ifdef _OPENMP
#include <omp.h>
#endif
#ifdef _WIN32
#include <windows.h>
#else
#include <sched.h>
#endif

host_threads b3solver_threads_of(const b3solver_options *options)
{
    host_threads threads = {options->thread_count, options->run_tasks, options->tasks_user};
    if (threads.run_tasks)
        return threads;
#ifdef _OPENMP
    if (threads.count == 0)
        threads.count = min_u32((uint32_t)omp_get_max_threads(), B3SOLVER_MAX_THREADS);
#else
    threads.count = 1;
#endif
    return threads;
}

void b3solver_run_on_threads(const host_threads *threads, uint32_t count, b3solver_task_fn *task,
                             void *data)
{
    if (count == 1) {
        task(data, 0);
    } else if (threads->run_tasks) {
        threads->run_tasks(threads->user, count, task, data);
    } else {
        int i; /* as MSVC's OpenMP wants it */
#ifdef _OPENMP
        /* Always all of them, since OpenMP may end the threads that a smaller team leaves out. */
#pragma omp parallel for num_threads(threads->count)
#endif
        for (i = 0; i < (int)count; i++)
            task(data, (uint32_t)i);
    }
}

void b3solver_yield_core(void)
{
#ifdef _WIN32
    SwitchToThread();
#else
    sched_yield();
#endif
}
