/* Opening and closing a runtime. */
#include "backend/runtime.h"

#include "backend/device.h"
#include "backend/host_kernels.h"
#include "backend/program.h"
#include "backend/staging.h"
#include "support/integers.h"

#include <stdio.h>
#include <string.h>

static bool create_queue(runtime *rt, const device_facts *facts, bool profiling)
{
    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                                (cl_context_properties)facts->platform, 0};
    cl_int result = CL_SUCCESS;
    rt->context = clCreateContext(properties, 1, &facts->info.id, NULL, NULL, &result);
    if (!b3solver_check_cl(rt, result, "clCreateContext"))
        return false;
    rt->profiling = profiling;
    rt->queue = clCreateCommandQueue(rt->context, facts->info.id,
                                     profiling ? CL_QUEUE_PROFILING_ENABLE : 0, &result);
    return b3solver_check_cl(rt, result, "clCreateCommandQueue");
}

static bool query_queue(runtime *rt, cl_command_queue queue, cl_command_queue_info name, void *out,
                        size_t size)
{
    cl_int result = clGetCommandQueueInfo(queue, name, size, out, NULL);
    if (result == CL_INVALID_COMMAND_QUEUE)
        b3solver_fail(&rt->errors, B3SOLVER_ERROR_INVALID_ARGUMENT,
                      "queue is not a command queue: CL_INVALID_COMMAND_QUEUE");
    return b3solver_check_cl(rt, result, "clGetCommandQueueInfo");
}

static bool adopt_queue(runtime *rt, cl_command_queue queue, device_facts *facts)
{
    cl_device_id device = NULL;
    cl_context context = NULL;
    cl_command_queue_properties properties = 0;
    if (!query_queue(rt, queue, CL_QUEUE_DEVICE, &device, sizeof(cl_device_id)) ||
        !query_queue(rt, queue, CL_QUEUE_CONTEXT, &context, sizeof(cl_context)) ||
        !query_queue(rt, queue, CL_QUEUE_PROPERTIES, &properties, sizeof properties) ||
        b3solver_inspect_device(&rt->errors, device, facts) != B3SOLVER_OK)
        return false;
    if (facts->lack) {
        b3solver_fail(&rt->errors, B3SOLVER_ERROR_NO_DEVICE, "the queue's device, %s, %s",
                      facts->info.name, facts->lack);
        return false;
    }
    rt->out_of_order = (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0;
    rt->profiling = (properties & CL_QUEUE_PROFILING_ENABLE) != 0;

    if (!b3solver_check_cl(rt, clRetainContext(context), "clRetainContext"))
        return false;
    rt->context = context;
    if (!b3solver_check_cl(rt, clRetainCommandQueue(queue), "clRetainCommandQueue"))
        return false;
    rt->queue = queue;
    return true;
}

static bool is_pocl(const runtime *rt)
{
    return strcmp(rt->device.platform, POCL_PLATFORM) == 0;
}

static void tune(runtime *rt, const b3solver_options *options, const device_facts *facts)
{
    rt->device = facts->info;
    rt->host_kernels = b3solver_choose_host_kernels(MOST_LANES);
    rt->threads = b3solver_threads_of(options);
    if (!rt->queue)
        rt->device.compute_units = rt->threads.count;
    rt->rounds_correctly = facts->rounds_correctly;
    rt->local_memory_bytes = facts->local_memory_bytes;
    rt->memory_limit = options->memory_limit;
    bool is_cpu = facts->info.type == B3SOLVER_DEVICE_CPU || !rt->queue;
    bool as_cpu = options->tuning == B3SOLVER_TUNING_AUTO || !rt->queue
                      ? is_cpu
                      : options->tuning == B3SOLVER_TUNING_CPU;
    rt->tuning = !rt->queue ? &b3solver_host_tuning
                 : as_cpu   ? &b3solver_cpu_tuning
                            : &b3solver_gpu_tuning;
    rt->groups_can_wait =
        as_cpu == is_cpu &&
        (is_cpu ? is_pocl(rt) : strcmp(rt->device.platform, NVIDIA_PLATFORM) == 0);
    rt->builds_relay = rt->groups_can_wait && !as_cpu;
    rt->most_passes = facts->has_watchdog ? WATCHED_PASSES : 0;
    uint32_t limit = min_u32(MAX_GROUP_LIMIT, facts->max_group_size);
    if (options->max_group_size != 0)
        limit = min_u32(limit, options->max_group_size);
    rt->group_limit = as_cpu ? 1 : floor_power_of_two(limit);
    uint32_t width = rt->wanted_lanes != 0 ? rt->wanted_lanes : facts->vector_floats;
    uint32_t lanes = width >= MOST_LANES ? MOST_LANES : LEAST_LANES;
    rt->lanes = as_cpu && rt->queue ? lanes : 1;
}

/* The sort needs the most local memory. Only the driver can say how much: some count it twice. */
static void fit_groups(runtime *rt)
{
    const kernel_slot *sort = b3solver_get_kernel(rt, KERNEL_SORT_ALONE);
    while (sort && sort->local_bytes > rt->local_memory_bytes && rt->group_limit > 1) {
        b3solver_release_programs(rt);
        rt->group_limit /= 2;
        sort = b3solver_get_kernel(rt, KERNEL_SORT_ALONE);
    }
    if (sort && sort->local_bytes > rt->local_memory_bytes)
        b3solver_fail(&rt->errors, B3SOLVER_ERROR_LIMIT, "%s has too little local memory",
                      rt->device.name);
}

static void start(runtime *rt, const b3solver_options *options, const device_facts *facts)
{
    tune(rt, options, facts);
    if (rt->queue)
        fit_groups(rt);
}

/* A device that nobody asked for gives way to the next best, and in the end to the host. */
static void open_device(runtime *rt, const b3solver_options *options)
{
    device_choice choice = {.request = options->device};
    while (b3solver_choose_device(&rt->errors, &choice) == B3SOLVER_OK) {
        const device_facts *facts = &choice.facts;
        if (!facts->info.id || create_queue(rt, facts, options->profiling != 0))
            start(rt, options, facts);
        if (runtime_ok(rt) && !choice.was_asked_for && rt->device.exact)
            rt->host_units = rt->tuning->host_units / 8 * min_u32(rt->host_kernels->lanes, 8);
        if (runtime_ok(rt) || choice.was_asked_for)
            return;
        b3solver_log(&rt->errors, B3SOLVER_LOG_WARNING, "passed over %s: %s", facts->info.name,
                     rt->errors.message);
        b3solver_close_runtime(rt);
        rt->lost = false;
        rt->errors.status = B3SOLVER_OK;
        rt->errors.message[0] = '\0';
    }
}

b3solver_status b3solver_open_runtime(runtime *rt, const b3solver_options *options,
                                      cl_command_queue queue)
{
    device_facts facts;
    rt->stage = "";
    if (options->program_folder)
        snprintf(rt->program_folder, sizeof rt->program_folder, "%s", options->program_folder);
    if (!queue)
        open_device(rt, options);
    else if (!b3solver_load_opencl())
        b3solver_fail(&rt->errors, B3SOLVER_ERROR_NO_DEVICE,
                      "this machine has no loader for OpenCL 1.2");
    else if (adopt_queue(rt, queue, &facts))
        start(rt, options, &facts);
    if (!runtime_ok(rt))
        return rt->errors.status;
    b3solver_log(&rt->errors, B3SOLVER_LOG_INFO, "using %s (%s, driver %s)", rt->device.name,
                 rt->device.platform, rt->device.driver);
    if (!rt->device.exact)
        b3solver_log(&rt->errors, B3SOLVER_LOG_WARNING,
                     "%s lacks denormals or correctly rounded division, so its results may differ "
                     "in their last bits from other devices'",
                     rt->device.name);
    return B3SOLVER_OK;
}

void b3solver_close_runtime(runtime *rt)
{
    /* Without a program the solver enqueued nothing, and the caller's own work is not
     * waited for. */
    b3solver_release_all_pinned(rt);
    if (rt->programs[PROGRAM_COMMON])
        b3solver_finish(rt);
    if (is_pocl(rt))
        b3solver_keep_launched_kernels(rt);
    b3solver_release_programs(rt);
    if (rt->queue)
        clReleaseCommandQueue(rt->queue);
    if (rt->context)
        clReleaseContext(rt->context);
    rt->queue = NULL;
    rt->context = NULL;
}
