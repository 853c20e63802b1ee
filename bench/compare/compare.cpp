/* b3solver-compare: Bullet3's GPU solver and ours in turn, on the same buffers and queue. */
#include "bullet3.hpp"

#include "harness/console.h"
#include "harness/opencl.h"
#include "harness/output.h"
#include "harness/primitives.h"
#include "harness/workload.h"

#include <Bullet3OpenCL/ParallelPrimitives/b3PrefixScanCL.h>
#include <Bullet3OpenCL/ParallelPrimitives/b3RadixSort32CL.h>

#include <algorithm>
#include <cstring>
#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace
{

enum Side { BULLET3, OURS, SIDES };

struct Settings {
    bench_cases cases = {};
    b3solver_options options = B3SOLVER_OPTIONS_INIT;
    uint32_t size = 0, repeats = 0, seed = 1, shuffle_seed = 1;
    bool json = false, help = false;
};

struct Run {
    Settings settings;
    bench_station station = {};
    bench_output out = {};
    b3solver *solver = nullptr;
    std::unique_ptr<Bullet3Solver> theirs;
};

/* Bullet3's version of one of our tasks. */
struct Rival {
    std::function<bool()> prepare;
    std::function<void()> run;

    bench_task beside(bench_task task)
    {
        task.user = this;
        task.prepare = [](void *user) { return static_cast<Rival *>(user)->prepare(); };
        task.run = [](void *user) {
            static_cast<Rival *>(user)->run();
            return true;
        };
        return task;
    }
};

void put_solves(bench_output *out, const bench_timing *timings,
                const b3solver_scene_result *results)
{
    static const char *const columns[] = {"median_ms", "residual_rms", "residual_max", "speed_rms",
                                          nullptr};
    bench_put_count(out, "repeats", timings->repeats);
    bench_put_number(out, "speedup", timings[BULLET3].median_ms / timings[OURS].median_ms);
    bench_put_number(out, "residual_ratio",
                     results[OURS].residual_rms / results[BULLET3].residual_rms);
    bench_put_hash(out, "hash", results[OURS].hash);
    bench_begin_table(out, "solvers", columns);
    for (Side side : {BULLET3, OURS}) {
        const double row[] = {timings[side].median_ms, results[side].residual_rms,
                              results[side].residual_max, results[side].speed_rms};
        bench_put_row(out, side == OURS ? "b3solver" : "bullet3", row);
    }
    bench_end_table(out);
}

bool compare_solves(Run &run, const bench_case &item, bench_workload &work)
{
    const std::string label = item.name + (" " + std::to_string(item.size));
    if (!run.theirs || run.theirs->capacity() < work.records.contact_count) {
        bench_progress("%s: building Bullet3's kernels", label.c_str());
        const uint32_t usual = static_cast<uint32_t>(b3Config().m_maxContactCapacity);
        run.theirs.reset(
            new Bullet3Solver(run.station.queue, std::max(usual, work.records.contact_count)));
    }
    const bench_task ours = bench_workload_task(&work, label.c_str());
    Rival rival = {[&] { return ours.prepare(ours.user); },
                   [&] {
                       run.theirs->solve(work.records, work.arrays[SLOT_BODIES].buffer,
                                         work.arrays[SLOT_INERTIAS].buffer,
                                         work.arrays[SLOT_CONTACTS].buffer);
                   }};
    const bench_task tasks[SIDES] = {rival.beside(ours), ours};
    b3solver_scene_result results[SIDES];
    bench_timing timings[SIDES];
    for (Side side : {BULLET3, OURS}) {
        double unused = 0;
        if (!bench_time_once(&tasks[side], &unused) ||
            !bench_measure_workload(&work, &results[side]))
            return false;
    }
    if (!bench_time(tasks, SIDES, run.settings.repeats, timings) ||
        !bench_solver_ok(run.solver, b3solver_wait(run.solver, nullptr)))
        return false;
    bench_begin_record(&run.out, "compare", &run.station, &item);
    bench_put_count(&run.out, "manifolds", work.records.contact_count);
    put_solves(&run.out, timings, results);
    bench_end_record(&run.out);
    return true;
}

bool compare_scene(Run &run, const bench_case &item)
{
    b3solver_scene scene;
    bench_workload work = {};
    work.api = API_BULLET3;
    work.memory = MEMORY_DEVICE;
    work.params = B3SOLVER_PARAMS_INIT;
    work.params.substeps = 1;
    work.params.iterations = 4;
    work.solver = run.solver;
    work.restores_contacts = true;
    const bool ok = bench_create_scene(item.name, item.size, run.settings.seed,
                                       run.settings.shuffle_seed, &scene) &&
                    bench_load_workload(&work, &scene) && compare_solves(run, item, work);
    bench_release_workload(&work);
    b3solver_scene_destroy(&scene);
    return ok;
}

/* Bullet3's scan keeps one sum for each 256 words in a local array of 2,048. With a million words
 * it faults on a GPU. */
const uint32_t BULLET3_SCAN_LIMIT = 500000;

/* Bullet3's sorts and scan, on its own arrays of the same words. */
class Bullet3Primitives
{
public:
    Bullet3Primitives(const bench_station &station, const bench_primitives &work)
        : m_context(bench_context_of(station.queue)), m_count(static_cast<int>(work.count)),
          m_sort(m_context, station.device.id, station.queue, m_count),
          m_scan(m_context, station.device.id, station.queue, m_count),
          m_random_keys(m_context, station.queue), m_keys(m_context, station.queue),
          m_sums(m_context, station.queue), m_random_pairs(m_context, station.queue),
          m_pairs(m_context, station.queue)
    {
        std::vector<b3SortData> pairs(work.count);
        for (uint32_t i = 0; i < work.count; i++)
            pairs[i].m_key = work.host[WORDS_RANDOM][i];
        m_random_pairs.resize(work.count);
        m_random_pairs.copyFromHostPointer(pairs.data(), work.count);
        m_random_keys.resize(work.count);
        m_random_keys.copyFromHostPointer(work.host[WORDS_RANDOM], work.count);
        m_sums.resize(work.count);
    }

    Rival rival(primitive_kind kind)
    {
        const auto restore = [this] {
            m_keys.copyFromOpenCLArray(m_random_keys);
            m_pairs.copyFromOpenCLArray(m_random_pairs);
            return true;
        };
        if (kind == PRIMITIVE_SORT_KEYS)
            return {restore, [this] { m_sort.execute(m_keys); }};
        if (kind == PRIMITIVE_SORT_PAIRS)
            return {restore, [this] { m_sort.execute(m_pairs); }};
        return {restore, [this] { m_scan.execute(m_keys, m_sums, m_count); }};
    }

    /* The sorted keys or the sums, from the latest run. */
    std::vector<uint32_t> result(primitive_kind kind)
    {
        std::vector<uint32_t> words(m_sums.size());
        if (kind == PRIMITIVE_SORT_PAIRS) {
            std::vector<b3SortData> pairs(words.size());
            m_pairs.copyToHostPointer(pairs.data(), pairs.size());
            for (size_t i = 0; i < words.size(); i++)
                words[i] = pairs[i].m_key;
        } else {
            (kind == PRIMITIVE_SCAN ? m_sums : m_keys)
                .copyToHostPointer(words.data(), words.size());
        }
        return words;
    }

private:
    cl_context m_context;
    int m_count;
    b3RadixSort32CL m_sort;
    b3PrefixScanCL m_scan;
    b3OpenCLArray<unsigned int> m_random_keys, m_keys, m_sums;
    b3OpenCLArray<b3SortData> m_random_pairs, m_pairs;
};

bool time_primitives(Run &run, const bench_case &item, bench_primitives &work)
{
    static const char *const columns[] = {"bullet3_ms", "b3solver_ms", "speedup", "agree", nullptr};
    const primitive_kind kinds[] = {PRIMITIVE_SORT_KEYS, PRIMITIVE_SORT_PAIRS, PRIMITIVE_SCAN};
    Bullet3Primitives theirs(run.station, work);
    std::vector<std::vector<double>> rows;
    for (primitive_kind kind : kinds) {
        Rival rival = theirs.rival(kind);
        const bench_task ours = bench_primitive_task(&work, kind);
        const bench_task tasks[SIDES] = {rival.beside(ours), ours};
        bench_timing timings[SIDES];
        std::vector<uint32_t> words(work.count);
        if (!bench_time(tasks, SIDES, run.settings.repeats, timings) ||
            !bench_read_buffer(run.station.queue,
                               work.buffers[kind == PRIMITIVE_SCAN ? WORDS_VALUES : WORDS_KEYS],
                               words.data(), words.size() * sizeof(uint32_t)))
            return false;
        const double bullet3_ms = timings[BULLET3].median_ms, our_ms = timings[OURS].median_ms;
        rows.push_back(
            {bullet3_ms, our_ms, bullet3_ms / our_ms, words == theirs.result(kind) ? 1.0 : 0.0});
    }
    bench_begin_record(&run.out, "compare_primitives", &run.station, &item);
    bench_begin_table(&run.out, "primitives", columns);
    for (size_t i = 0; i < rows.size(); i++)
        bench_put_row(&run.out, bench_primitive_task(&work, kinds[i]).label, rows[i].data());
    bench_end_table(&run.out);
    bench_end_record(&run.out);
    return true;
}

bool compare_primitives(Run &run, const bench_case &item)
{
    bench_primitives work;
    const bool ok = bench_load_primitives(&work, run.solver, item.size, run.settings.seed) &&
                    time_primitives(run, item, work);
    bench_release_primitives(&work);
    return ok;
}

bool is_primitives(const bench_case &item)
{
    return std::strcmp(item.name, PRIMITIVES_CASE) == 0;
}

bool check_case(bench_case &item, uint32_t size)
{
    if (is_primitives(item))
        return bench_choose_size(&item, size, BULLET3_SCAN_LIMIT, BULLET3_SCAN_LIMIT);
    const b3solver_scene_kind *kind = b3solver_scene_kind_named(item.name);
    if (!kind || kind->native_only)
        return bench_fail("'%s' is not a scene that Bullet3's solver can take", item.name);
    return bench_choose_size(&item, size, kind->default_size, kind->max_size);
}

bool read_settings(int argc, char **argv, Settings &s)
{
    const bench_flag flags[] = {
        {FLAG_CASES, "--scene", "NAME[:SIZE],...", "b3solver-bench's scenes, or primitives",
         &s.cases, 0, 0},
        {FLAG_COUNT, "--size", "N", "size of the scenes that name none", &s.size, 1, UINT32_MAX},
        {FLAG_TEXT, "--device", "gpu|cpu|INDEX|NAME", "an OpenCL device", &s.options.device, 0, 0},
        {FLAG_COUNT, "--seed", "N", "seed of the scene", &s.seed, 0, UINT32_MAX},
        {FLAG_COUNT, "--shuffle", "N", "seed of the order", &s.shuffle_seed, 0, UINT32_MAX},
        {FLAG_COUNT, "--repeats", "N", "timed runs of each solver", &s.repeats, 1, 1000000},
        {FLAG_SWITCH, "--json", nullptr, "print one JSON object a case", &s.json, 0, 0},
        {FLAG_SWITCH, "--help", nullptr, "print this", &s.help, 0, 0},
        {},
    };
    bool ok = bench_parse_flags(flags, argc, argv) &&
              (s.cases.count > 0 || bench_add_cases(&s.cases, "bricks"));
    for (uint32_t i = 0; ok && i < s.cases.count; i++)
        ok = check_case(s.cases.items[i], s.size);
    if (ok && s.help) {
        std::puts("Usage: b3solver-compare [OPTION]...\n"
                  "Times Bullet3's GPU solver and b3solver in turn on the same buffers.\n");
        bench_print_flags(flags);
    }
    return ok;
}

bool run_cases(Run &run)
{
    if (!run.station.queue)
        return bench_fail("Bullet3's solver needs an OpenCL device, not the host back end");
    run.solver = bench_create_solver(&run.station);
    start_bullet3();
    bool ok = run.solver != nullptr;
    for (uint32_t i = 0; ok && i < run.settings.cases.count; i++) {
        const bench_case &item = run.settings.cases.items[i];
        ok = is_primitives(item) ? compare_primitives(run, item) : compare_scene(run, item);
    }
    run.theirs.reset();
    b3solver_destroy(run.solver);
    return ok;
}

} // namespace

int main(int argc, char **argv)
{
    Run run;
    if (!read_settings(argc, argv, run.settings))
        return BENCH_EXIT_USAGE;
    if (run.settings.help)
        return bench_exit_status(true);
    run.out.json = run.settings.json;
    const bool ok = bench_open_station(&run.station, &run.settings.options) && run_cases(run);
    bench_close_station(&run.station);
    return bench_exit_status(ok);
}
