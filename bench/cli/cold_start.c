/* Times a start with nothing compiled. A driver reads its settings once, and keeps in memory what
 * it has built, so this takes a process of its own. */
#include "cases.h"

#include "harness/console.h"

#ifdef _WIN32

bool bench_time_cold_start(bench_run *run)
{
    (void)run;
    return bench_fail("--cold needs fork, which Windows lacks");
}

#else

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* Of PoCL, NVIDIA, Intel's GPUs, AMD's ROCm and Mesa. */
static bool turn_off_driver_caches(void)
{
    static const char *const variables[][2] = {{"POCL_KERNEL_CACHE", "0"},
                                               {"CUDA_CACHE_DISABLE", "1"},
                                               {"NEO_CACHE_PERSISTENT", "0"},
                                               {"AMD_COMGR_CACHE", "0"},
                                               {"MESA_SHADER_CACHE_DISABLE", "true"}};
    for (size_t i = 0; i < sizeof variables / sizeof *variables; i++) {
        if (setenv(variables[i][0], variables[i][1], 1) != 0) {
            return bench_fail("cannot set %s: %s", variables[i][0], strerror(errno));
        }
    }
    return true;
}

static bool start_cold(bench_run *run)
{
    const bench_case *item = run->settings.cases.items;
    b3solver_scene scene = {0};
    bench_workload work = {0};
    bool ok =
        turn_off_driver_caches() && bench_create_scene(item->name, item->size, run->settings.seed,
                                                       run->settings.shuffle_seed, &scene);
    double begun = bench_now_ms();
    ok = ok && bench_open_cold_station(&run->station, &run->settings.options);
    run->cold.create_ms = bench_now_ms() - begun;
    work.solver = run->station.tracer;
    ok = ok && bench_plan_workload(run, item, &scene, &work) && bench_load_workload(&work, &scene);
    if (ok) {
        bench_task task = bench_workload_task(&work, item->name);
        ok = bench_time_once(&task, &run->cold.first_solve_ms);
    }
    bench_release_workload(&work);
    bench_close_station(&run->station);
    b3solver_scene_destroy(&scene);
    return ok;
}

bool bench_time_cold_start(bench_run *run)
{
    const ssize_t bytes = sizeof run->cold;
    int ends[2];
    if (pipe(ends) != 0) {
        return bench_fail("cannot make a pipe: %s", strerror(errno));
    }
    pid_t child = fork();
    if (child == 0) {
        _exit(!(start_cold(run) && write(ends[1], &run->cold, sizeof run->cold) == bytes));
    }
    bool ok = child > 0 || bench_fail("cannot start a process: %s", strerror(errno));
    close(ends[1]);
    if (ok) {
        ok = read(ends[0], &run->cold, sizeof run->cold) == bytes ||
             bench_fail("the cold start failed");
        waitpid(child, NULL, 0);
    }
    close(ends[0]);
    return ok;
}

#endif
