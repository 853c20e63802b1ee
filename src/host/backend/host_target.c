/* The kernels compiled as C, with one lane and groups of one, and run by the calling thread. */
#include "backend/primitives/primitives.h"
#include "backend/target.h"
#include "pipeline.h"
#include "support/float_mode.h"
#include "support/integers.h"

typedef void host_kernel(solve_view *view, void *shared);

/* A kernel is fast only as one function. Without the FMA instruction fmaf is a slow call with the
 * same result, so x86 gets a second copy for the processors that have it. */
#if defined(__x86_64__) && defined(__GNUC__) && !defined(__FMA__)
#define FAST_COPY __attribute__((target("fma"), flatten))
#define ON_THIS_CPU(name) (__builtin_cpu_supports("fma") ? name##_fast : name##_body)
#elif defined(__GNUC__)
#define FAST_COPY __attribute__((flatten))
#define ON_THIS_CPU(name) name##_fast
#else
#define FAST_COPY
#define ON_THIS_CPU(name) name##_fast
#endif

#define DEFINE_FAST_COPY(id, name)                                                                 \
    FAST_COPY static void name##_fast(solve_view *view, void *shared)                              \
    {                                                                                              \
        solve_view own = *view;                                                                    \
        name##_body(&own, shared);                                                                 \
    }
HOST_KERNELS(DEFINE_FAST_COPY)

static host_kernel *find_kernel(kernel_id kernel)
{
#define KERNEL_CASE(id, name)                                                                      \
    case KERNEL_##id:                                                                              \
        return ON_THIS_CPU(name);
    switch (kernel) {
        HOST_KERNELS(KERNEL_CASE)
    default:
        return NULL;
    }
}

static void launch_kernel(const target *on, kernel_id kernel, launch_shape shape, uint32_t value)
{
    team_member shared; /* the most that a group of one needs */
    solve_view view = b3solver_host_view(on);
    view.groups = shape.groups;
    view.value = value;
    host_kernel *run = find_kernel(kernel);
    fenv_t callers = enter_default_float_mode();
    for (; view.group < shape.groups && runtime_ok(on->rt); view.group++)
        run(&view, &shared);
    fesetenv(&callers);
}

static void group(target *on, uint32_t key_count, work_memory *table)
{
    (void)table;
    work_memory *sides[2] = {on->work[WORK_ORDER], on->work[WORK_SPARE_ORDER]};
    uint32_t *const keys[2] = {on->work[WORK_KEYS]->host.data,
                               on->work[WORK_SPARE_KEYS]->host.data};
    uint32_t *const order[2] = {sides[0]->host.data, sides[1]->host.data};
    uint32_t count = on->setup->capacity.units;
    uint32_t side =
        b3solver_host_sort((sort_order){count, 0, bit_width(key_count - 1), true}, keys, order);
    b3solver_host_bounds(keys[side], count, key_count + 1, on->work[WORK_STARTS]->host.data, NULL,
                         NULL);
    on->work[WORK_ORDER] = sides[side];
    on->work[WORK_SPARE_ORDER] = sides[1 - side];
}

static void fill(const target *on, void *memory, uint64_t offset, uint32_t word, uint64_t bytes)
{
    if (bytes > 0 && runtime_ok(on->rt))
        memset((char *)memory + offset, (unsigned char)word, (size_t)bytes);
}

const target_kind b3solver_host_target = {launch_kernel, group, fill};
