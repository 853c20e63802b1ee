/* Reports how well a stack stands. The simulation is in bench/stacks/, and needs Bullet. */
#include "cases.h"

#include "harness/console.h"

#ifdef B3SOLVER_BENCH_HAS_BULLET

#include "stacks/stacks.h"

static void show_progress(void *user, uint32_t done, uint32_t steps)
{
    const bench_case *item = user;
    bench_progress("%s %u: step %u of %u", item->name, item->size, done, steps);
}

bool bench_run_stack(bench_run *run, const bench_case *item)
{
    bench_case shown = *item;
    b3solver_params params = bench_params(&run->settings);
    b3solver_stack_run stack = {.scene = item->name,
                                .size = item->size,
                                .options = &run->settings.options,
                                .params = &params,
                                .progress = show_progress,
                                .progress_user = &shown};
    b3solver_stack_result result;
    b3solver_status status = b3solver_simulate_stack(&stack, &result);
    if (status != B3SOLVER_OK) {
        return bench_fail("%s (%s)", result.error, b3solver_status_name(status));
    }
    bench_output *out = &run->out;
    bench_begin_record(out, "stack", &run->station, item);
    bench_put_count(out, "bodies", result.cubes);
    bench_put_count(out, "substeps", params.substeps);
    bench_put_number(out, "mean_substeps", result.mean_substeps);
    bench_put_flag(out, "stands", result.stands != 0);
    bench_put_number(out, "sink", result.sink);
    bench_put_number(out, "drift", result.drift);
    bench_put_number(out, "jitter", result.jitter);
    bench_put_number(out, "mean_ms", result.solve_ms);
    bench_end_record(out);
    return true;
}

#else

bool bench_run_stack(bench_run *run, const bench_case *item)
{
    (void)run;
    return bench_fail("%s needs Bullet's collision detection, and this program was built without "
                      "it: install Bullet and configure with -Dbullet=enabled",
                      item->name);
}

#endif
