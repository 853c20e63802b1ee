/* b3solver-bench: see docs/bench.md. */
#include "cases.h"
#include "files.h"
#include "profile.h"

#include "harness/console.h"
#include "harness/primitives.h"

#include <string.h>

static bool run_case(bench_run *run, const bench_case *item)
{
    if (strcmp(item->name, PRIMITIVES_CASE) == 0) {
        return bench_run_primitives(run, item);
    }
    if (bench_seconds_of(&run->settings, item) > 0) {
        return bench_run_moving(run, item);
    }
    return bench_stack_kind_named(item->name) != NULL ? bench_run_stack(run, item)
                                                      : bench_run_scene(run, item);
}

/* A case that fails does not cost the later ones their turn. */
static bool run_cases(bench_run *run)
{
    if (run->settings.replay_path != NULL) {
        return bench_run_replay(run);
    }
    bool ok = true;
    for (uint32_t i = 0; i < run->settings.cases.count; i++) {
        const bench_case *item = &run->settings.cases.items[i];
        if (!run_case(run, item)) {
            ok = bench_fail("%s %u failed", item->name, item->size);
        }
    }
    return ok;
}

int main(int argc, char **argv)
{
    bench_run run = {0};
    if (!bench_read_settings(argc, argv, &run.settings) || !bench_check_files(&run.settings)) {
        return BENCH_EXIT_USAGE;
    }
    if (run.settings.answered) {
        return bench_exit_status(true);
    }
    run.out.json = run.settings.json;
    bool ok = (!run.settings.cold || bench_time_cold_start(&run)) &&
              bench_open_station(&run.station, &run.settings.options) && bench_open_trace(&run) &&
              run_cases(&run);
    ok = bench_close_trace(&run) && ok;
    bench_close_station(&run.station);
    return bench_exit_status(ok);
}
