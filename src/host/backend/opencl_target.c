#include "backend/launcher.h"
#include "backend/primitives/primitives.h"
#include "backend/target.h"
#include "support/integers.h"

/* In the order of ENTRY's parameters, in program.cl. */
static void launch_kernel(const target *on, kernel_id kernel, launch_shape shape, uint32_t value)
{
    device_buffer borrowed[ARRAY_COUNT];
    launch_argument arguments[3 + WORK_COUNT + ARRAY_COUNT] = {ARG_VALUE(*on->setup),
                                                               ARG_VALUE(value)};
    uint32_t count = 2;
    for (int i = 0; i < WORK_COUNT; i++)
        arguments[count++] = (launch_argument)ARG_BUFFER(on->work[i] ? &on->work[i]->device : NULL);
    for (int i = 0; i < ARRAY_COUNT; i++) {
        borrowed[i] = (device_buffer){.mem = on->arrays[i]};
        arguments[count++] = (launch_argument)ARG_BUFFER(&borrowed[i]);
    }
    arguments[count++] = (launch_argument)ARG_LOCAL(max_u32(shape.shared_bytes, sizeof(u64)));
    b3solver_launch(on->rt, kernel, shape.groups, shape.size, arguments, count);
}

static void group(target *on, uint32_t key_count, work_memory *table)
{
    work_memory *sides[2] = {on->work[WORK_ORDER], on->work[WORK_SPARE_ORDER]};
    const device_buffer *const keys[2] = {&on->work[WORK_KEYS]->device,
                                          &on->work[WORK_SPARE_KEYS]->device};
    const device_buffer *const order[2] = {&sides[0]->device, &sides[1]->device};
    uint32_t count = on->setup->capacity.units;
    uint32_t side =
        b3solver_device_sort(on->rt, (sort_order){count, 0, bit_width(key_count - 1), true}, keys,
                             order, &table->device);
    b3solver_device_bounds(on->rt, keys[side], count, key_count + 1, &on->work[WORK_STARTS]->device,
                           NULL, NULL);
    on->work[WORK_ORDER] = sides[side];
    on->work[WORK_SPARE_ORDER] = sides[1 - side];
}

static void fill(const target *on, void *memory, uint64_t offset, uint32_t word, uint64_t bytes)
{
    b3solver_fill_mem(on->rt, memory, offset, word, bytes);
}

const target_kind b3solver_opencl_target = {launch_kernel, group, fill};
