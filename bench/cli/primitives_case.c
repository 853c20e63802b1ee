/* Times each of the primitives. */
#include "cases.h"
#include "traffic.h"

#include "harness/primitives.h"

static void put_primitives(bench_run *run, bench_primitives *work, const bench_timing *timings)
{
    /* Each word of input read once and each word of output written once. */
    static const double bytes_per_item[PRIMITIVE_COUNT] = {8, 16, 8, 4, 4};
    static const char *const columns[] = {"median_ms", "items_per_second", "floor_ms",
                                          "floor_share", NULL};
    bench_put_number(&run->out, "copy_gb_per_second", run->copy_bytes_per_ms * 1e-6);
    bench_begin_table(&run->out, "primitives", columns);
    for (primitive_kind kind = 0; kind < PRIMITIVE_COUNT; kind++) {
        double ms = timings[kind].median_ms;
        double floor_ms = work->count * bytes_per_item[kind] / run->copy_bytes_per_ms;
        bench_put_row(&run->out, bench_primitive_task(work, kind).label,
                      (double[]){ms, work->count / ms * 1e3, floor_ms, floor_ms / ms});
    }
    bench_end_table(&run->out);
}

bool bench_run_primitives(bench_run *run, const bench_case *item)
{
    b3solver *solver = bench_create_solver(&run->station);
    bench_primitives work = {0};
    bench_timing timings[PRIMITIVE_COUNT];
    bool ok = solver != NULL && bench_measure_bandwidth(run) &&
              bench_load_primitives(&work, solver, item->size, run->settings.seed);
    for (primitive_kind kind = 0; ok && kind < PRIMITIVE_COUNT; kind++) {
        bench_task task = bench_primitive_task(&work, kind);
        ok = bench_time(&task, 1, run->settings.repeats, &timings[kind]);
    }
    if (ok) {
        bench_begin_record(&run->out, "primitives", &run->station, item);
        put_primitives(run, &work, timings);
        bench_end_record(&run->out);
    }
    bench_release_primitives(&work);
    b3solver_destroy(solver);
    return ok;
}
