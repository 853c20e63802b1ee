#include "backend/launcher.h"

#include "backend/program.h"
#include "backend/trace.h"
#include "support/integers.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* Stands for a NULL buffer among the generations. */
#define NO_BUFFER UINT64_MAX

static void fail_kernel_call(runtime *rt, cl_int result, const char *call, kernel_id kernel)
{
    char what[128];
    snprintf(what, sizeof what, "%s for %s", call, b3solver_kernel_name(kernel));
    b3solver_check_cl(rt, result, what);
}

static cl_int set_argument(cl_kernel kernel, uint32_t index, const launch_argument *argument)
{
    if (argument->kind != ARGUMENT_BUFFER)
        return clSetKernelArg(kernel, index, argument->bytes, argument->data);
    cl_mem mem = argument_mem(argument);
    return clSetKernelArg(kernel, index, sizeof(cl_mem), &mem);
}

/* Stores what identifies the argument at `*offset` in the slot, and returns whether the same was
 * there before. A kernel's arguments have fixed sizes, so each keeps its offset. */
static bool remember(kernel_slot *slot, size_t *offset, const launch_argument *argument)
{
    uint64_t key = argument->bytes;
    const void *identity = &key;
    size_t size = sizeof key;
    if (argument->kind == ARGUMENT_BUFFER) {
        const device_buffer *buffer = argument->data;
        key = buffer && buffer->mem ? buffer->generation : NO_BUFFER;
    } else if (argument->kind == ARGUMENT_VALUE) {
        identity = argument->data;
        size = argument->bytes;
    }
    size_t start = *offset;
    *offset += size;
    if (*offset > BOUND_BYTES)
        return false;
    bool same = memcmp(slot->bound + start, identity, size) == 0;
    memcpy(slot->bound + start, identity, size);
    /* Generation 0 is a caller's buffer, whose handle may since have been freed and reused. */
    return same && key != 0;
}

static bool bind_arguments(runtime *rt, kernel_slot *slot, const launch *work)
{
    uint32_t known = slot->bound_count;
    slot->bound_count = 0;
    size_t offset = 0;
    for (uint32_t i = 0; i < work->argument_count; i++) {
        if (remember(slot, &offset, &work->arguments[i]) && i < known)
            continue;
        cl_int result = set_argument(slot->handle, i, &work->arguments[i]);
        if (result != CL_SUCCESS) {
            char call[48];
            snprintf(call, sizeof call, "clSetKernelArg %u", (unsigned)i);
            fail_kernel_call(rt, result, call, work->kernel);
            return false;
        }
    }
    slot->bound_count = work->argument_count;
    return true;
}

static bool within_limits(runtime *rt, const kernel_slot *slot, const launch *work)
{
    uint64_t local_bytes = slot->local_bytes;
    for (uint32_t i = 0; i < work->argument_count; i++)
        local_bytes += work->arguments[i].kind == ARGUMENT_LOCAL ? work->arguments[i].bytes : 0;
    if (local_bytes > rt->local_memory_bytes)
        b3solver_fail(&rt->errors, B3SOLVER_ERROR_LIMIT,
                      "%s needs %" PRIu64 " bytes of local memory, and the device has %" PRIu64,
                      b3solver_kernel_name(work->kernel), local_bytes, rt->local_memory_bytes);
    uint64_t items = (uint64_t)work->group_count * work->group_size;
    if (items > UINT32_MAX)
        b3solver_fail(&rt->errors, B3SOLVER_ERROR_LIMIT,
                      "%s needs %" PRIu64 " work-items, more than 32 bits can number",
                      b3solver_kernel_name(work->kernel), items);
    return runtime_ok(rt);
}

static void enqueue(runtime *rt, cl_kernel kernel, const launch *work)
{
    size_t local = work->group_size, global = local * work->group_count;
    cl_event *event = rt->trace ? b3solver_begin_traced_launch(rt, work) : NULL;
    cl_int result =
        clEnqueueNDRangeKernel(rt->queue, kernel, 1, NULL, &global, &local, 0, NULL, event);
    if (result != CL_SUCCESS) {
        fail_kernel_call(rt, result, "clEnqueueNDRangeKernel", work->kernel);
        return;
    }
    rt->launches++;
    b3solver_after_command(rt, result, "clEnqueueNDRangeKernel");
    if (event)
        b3solver_end_traced_launch(rt);
}

uint32_t b3solver_group_size(runtime *rt, kernel_id kernel, uint32_t wanted)
{
    const kernel_slot *slot = b3solver_get_kernel(rt, kernel);
    return slot ? floor_power_of_two(min_u32(wanted, slot->group_limit)) : 1;
}

void b3solver_launch(runtime *rt, kernel_id kernel, uint32_t groups, uint32_t wanted_size,
                     const launch_argument *arguments, uint32_t argument_count)
{
    kernel_slot *slot = groups > 0 ? b3solver_get_kernel(rt, kernel) : NULL;
    if (!slot)
        return;
    const launch work = {kernel, groups, b3solver_group_size(rt, kernel, wanted_size),
                         argument_count, arguments};
    if (rt->observer)
        rt->observer(rt->observer_user, rt, &work, false);
    if (within_limits(rt, slot, &work) && bind_arguments(rt, slot, &work))
        enqueue(rt, slot->handle, &work);
    if (rt->observer && runtime_ok(rt))
        rt->observer(rt->observer_user, rt, &work, true);
}

void b3solver_launch_items(runtime *rt, kernel_id kernel, uint32_t items, uint32_t wanted_size,
                           const launch_argument *arguments, uint32_t argument_count)
{
    if (items == 0)
        return;
    uint32_t size = b3solver_group_size(rt, kernel, wanted_size);
    b3solver_launch(rt, kernel, divide_up(items, size), size, arguments, argument_count);
}
