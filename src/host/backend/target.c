#include "backend/target.h"

#include "backend/launcher.h"
#include "support/integers.h"

/* Waking threads costs more than a small problem does. */
static uint32_t threads_for(const runtime *rt, problem_size count)
{
    uint32_t size = count.units + count.bodies / 4 + TYPED_JOINT_VISITS * count.typed_joints;
    return min_u32(max_u32(apparent_size(rt, size) / HOST_THREAD_UNITS, 1), rt->threads.count);
}

target b3solver_make_target(runtime *rt, bool on_host, const solve_setup *setup)
{
    return (target){.kind = on_host ? &b3solver_host_target : &b3solver_opencl_target,
                    .rt = rt,
                    .tuning = on_host ? &b3solver_host_tuning : rt->tuning,
                    .cores = on_host ? threads_for(rt, setup->capacity)
                                     : max_u32(rt->device.compute_units, 1),
                    .setup = setup};
}

solve_view b3solver_host_view(const target *on)
{
    solve_view view = {.setup = on->setup,
                       .groups = 1,
                       .flags = on->setup->flags,
                       .integrator = on->setup->step.integrator,
                       .has_impacts = true,
                       .caller.format = on->setup->format};
#define SET_WORK(id, field)                                                                        \
    view.field = on->work[WORK_##id] ? on->work[WORK_##id]->host.data : NULL;
#define SET_ARRAY(id, field, name, record, per, uses) view.caller.field = on->arrays[ARRAY_##id];
    WORK_BUFFERS(SET_WORK)
    EVERY_CALLER_ARRAY(SET_ARRAY)
    return view;
}

bool b3solver_fit_memory(runtime *rt, bool on_host, work_memory *memory, uint64_t bytes, bool spare)
{
    if (on_host)
        return (spare ? b3solver_grow_host_buffer : b3solver_reserve_host_buffer)(rt, &memory->host,
                                                                                  bytes);
    return (spare ? b3solver_grow_buffer : b3solver_reserve_buffer)(rt, &memory->device, bytes);
}

void b3solver_release_memory(runtime *rt, work_memory *memory)
{
    b3solver_release_buffer(rt, &memory->device);
    b3solver_release_host_buffer(rt, &memory->host);
}

uint32_t b3solver_groups_for(const target *on, uint32_t count, uint32_t size)
{
    const tuning *t = on->tuning;
    if (t->wide_groups)
        return divide_up(count, min_u32(size, on->rt->group_limit));
    count = apparent_size(on->rt, count);
    if (count <= t->least_shared_items || (is_host(on) && on->cores == 1))
        return count > 0;
    return min_u32(count / t->items_a_group, t->groups_a_core * on->cores);
}

uint32_t b3solver_size_for(const target *on, kernel_id kernel, uint32_t wanted)
{
    return on->tuning->wide_groups ? b3solver_group_size(on->rt, kernel, wanted) : 1;
}

void b3solver_launch_each(const target *on, kernel_id kernel, uint32_t count, uint32_t value)
{
    uint32_t size = on->tuning->usual_group;
    on->kind->launch(on, kernel, (launch_shape){b3solver_groups_for(on, count, size), size, 0},
                     value);
}
