/* Runs kernels on the host, in groups of one that the threads share out. */
#include "backend/host_kernels.h"
#include "backend/target.h"
#include "support/float_mode.h"
#include "support/integers.h"

const host_kernels *b3solver_choose_host_kernels(uint32_t most_lanes)
{
#ifdef HOST_HAS_16_LANES
    if (most_lanes >= 16 && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw"))
        return &b3solver_kernels_16;
#endif
#ifdef HOST_HAS_8_LANES
    if (most_lanes >= 8 && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        return &b3solver_kernels_8;
#endif
#if defined(HOST_HAS_4_LANES) && defined(__aarch64__)
    if (most_lanes >= 4)
        return &b3solver_kernels_4;
#elif defined(HOST_HAS_4_LANES)
    if (most_lanes >= 4 && __builtin_cpu_supports("fma"))
        return &b3solver_kernels_4;
#endif
    (void)most_lanes;
    return &b3solver_kernels_1;
}

typedef struct host_launch {
    const host_kernels *kernels;
    kernel_id kernel;
    solve_view view;
    uint32_t next_group;
} host_launch;

static void take_groups(host_launch *work)
{
    solve_view view = work->view;
    while ((view.group = shared_add(&work->next_group, 1)) < view.groups)
        work->kernels->run(work->kernel, &view);
}

static void take_groups_as_task(void *work, uint32_t task)
{
    (void)task;
    float_mode callers = enter_default_float_mode();
    take_groups(work);
    restore_float_mode(&callers);
}

static void launch_kernel(const target *on, kernel_id kernel, launch_shape shape, uint32_t value)
{
    if (shape.groups == 0 || !runtime_ok(on->rt))
        return;
    host_launch work = {on->rt->host_kernels, kernel, b3solver_host_view(on), 0};
    work.view.groups = shape.groups;
    work.view.value = value;
    if (on->runs_alone)
        take_groups(&work);
    else
        b3solver_run_on_threads(&on->rt->threads, min_u32(shape.groups, on->cores),
                                take_groups_as_task, &work);
}

/* A counting sort. Each task takes a stretch of the units, and has a row with a word for each key.
 */
typedef struct host_grouping {
    const uint32_t *keys;
    uint32_t *order, *rows;
    uint32_t count, key_count, tasks;
} host_grouping;

static void count_keys(void *data, uint32_t task)
{
    const host_grouping g = *(const host_grouping *)data;
    uint32_t *row = g.rows + (size_t)task * g.key_count;
    memset(row, 0, g.key_count * sizeof *row);
    for (uint32_t unit = stretch_start(g.count, task, g.tasks),
                  end = stretch_start(g.count, task + 1, g.tasks);
         unit < end; unit++)
        row[g.keys[unit]]++;
}

static void place_units(void *data, uint32_t task)
{
    const host_grouping g = *(const host_grouping *)data;
    uint32_t *next = g.rows + (size_t)task * g.key_count;
    for (uint32_t unit = stretch_start(g.count, task, g.tasks),
                  end = stretch_start(g.count, task + 1, g.tasks);
         unit < end; unit++)
        g.order[next[g.keys[unit]]++] = unit;
}

/* The rows lie in the spare keys. A lone row lies in the starts, one key up, and ends as them. */
static void group(target *on, uint32_t key_count, work_memory *table)
{
    (void)table;
    if (!runtime_ok(on->rt))
        return;
    solve_view view = b3solver_host_view(on);
    uint32_t count = on->setup->capacity.units;
    uint32_t worth = apparent_size(on->rt, count) / HOST_GROUPED_UNITS;
    uint32_t tasks = max_u32(min_u32(min_u32(worth, on->cores), count / key_count), 1);
    host_grouping g = {view.keys, view.order, tasks > 1 ? view.spare_keys : view.starts + 1,
                       count,     key_count,  tasks};
    b3solver_run_on_threads(&on->rt->threads, tasks, count_keys, &g);
    uint32_t slot = view.starts[0] = 0;
    for (uint32_t key = 0; key < key_count; key++) {
        for (uint32_t task = 0; task < tasks; task++) {
            uint32_t *word = g.rows + (size_t)task * key_count + key, size = *word;
            *word = slot;
            slot += size;
        }
        if (tasks > 1)
            view.starts[key + 1] = slot;
    }
    b3solver_run_on_threads(&on->rt->threads, tasks, place_units, &g);
}

static void fill(const target *on, void *memory, uint64_t offset, uint32_t word, uint64_t bytes)
{
    if (bytes > 0 && runtime_ok(on->rt))
        memset((char *)memory + offset, (unsigned char)word, (size_t)bytes);
}

const target_kind b3solver_host_target = {launch_kernel, group, fill};
