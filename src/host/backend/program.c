#include "backend/program.h"

#include "backend/error.h"
#include "backend/launcher.h"
#include "backend/program_store.h"
#include "support/float_mode.h"
#include "support/integers.h"

#include <stdio.h>
#include <string.h>

#define KERNEL_NAME(id, name) #name,
static const char *const kernel_names[KERNEL_COUNT] = {EVERY_KERNEL(KERNEL_NAME)};

#define IS_GENERAL(id, name) [KERNEL_##id] = PROGRAM_GENERAL,
#define IS_PLAIN(id, name) [KERNEL_##id] = PROGRAM_PLAIN,
#define IS_BULLET3(id, name) [KERNEL_##id] = PROGRAM_BULLET3,
#define IS_OPTIONAL(id, name) [KERNEL_##id] = PROGRAM_OPTIONAL,
static const unsigned char wide_programs[KERNEL_COUNT] = {
    MANIFOLD_KERNELS(IS_OPTIONAL) OPTIONAL_KERNELS(IS_OPTIONAL) GENERAL_KERNELS(IS_GENERAL)
        HELD_JOINT_KERNELS(IS_GENERAL) PLAIN_KERNELS(IS_PLAIN) BULLET3_KERNELS(IS_BULLET3)};

const char *b3solver_kernel_name(kernel_id kernel)
{
    return kernel_names[kernel];
}

kernel_id b3solver_find_kernel(const char *name)
{
    int kernel = 0;
    while (kernel < KERNEL_COUNT && strcmp(kernel_names[kernel], name) != 0)
        kernel++;
    return (kernel_id)kernel;
}

static void fail_with_log(runtime *rt, cl_program program, cl_int result)
{
    char heading[512];
    snprintf(heading, sizeof heading, "the kernels did not build for %s: %s. Build log:\n",
             rt->device.name, b3solver_cl_error_name(result));
    size_t start = strlen(heading), size = 0;
    cl_device_id device = rt->device.id;
    char *text = NULL;
    if (clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size) == CL_SUCCESS)
        text = b3solver_allocate(&rt->allocator, (uint64_t)start + size + 1);
    if (text) {
        memcpy(text, heading, start + 1);
        cl_int read =
            clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, size, text + start, NULL);
        text[read == CL_SUCCESS ? start + size : start] = '\0';
    }
    b3solver_fail_text(&rt->errors, B3SOLVER_ERROR_BUILD, text ? text : heading);
    b3solver_release(&rt->allocator, text);
}

static cl_program compile(runtime *rt, const char *options)
{
    const char *source = (const char *)b3solver_program_source;
    cl_int result = CL_SUCCESS;
    cl_program program =
        clCreateProgramWithSource(rt->context, 1, &source, &b3solver_program_source_size, &result);
    if (!b3solver_check_cl(rt, result, "clCreateProgramWithSource"))
        return NULL;
    result = clBuildProgram(program, 1, &rt->device.id, options, NULL, NULL);
    if (result == CL_SUCCESS)
        return program;
    if (b3solver_cl_status(result) == B3SOLVER_ERROR_OPENCL)
        fail_with_log(rt, program, result);
    else
        b3solver_check_cl(rt, result, "clBuildProgram");
    clReleaseProgram(program);
    return NULL;
}

static void build_options(const runtime *rt, unsigned number, char options[BUILD_OPTIONS_BYTES])
{
    /* -w, because some drivers print a count of warnings on the caller's terminal. */
    snprintf(options, BUILD_OPTIONS_BYTES,
             "-cl-std=CL1.2 -w -D PROGRAM=%u -D LANES=%u -D GROUP_LIMIT=%u%s%s", number,
             (unsigned)rt->lanes, (unsigned)rt->group_limit,
             rt->rounds_correctly ? " -cl-fp32-correctly-rounded-divide-sqrt" : "",
             number == PROGRAM_PLAIN && rt->builds_relay ? " -D RELAYS" : "");
}

static cl_program make_program(runtime *rt, unsigned number)
{
    static const char *const names[PROGRAM_COUNT] = {"common", "general", "plain", "Bullet3",
                                                     "optional"};
    char options[BUILD_OPTIONS_BYTES];
    build_options(rt, number, options);
    bool stores = rt->program_folder[0] != '\0';
    cl_program program = stores ? b3solver_fetch_program(rt, options) : NULL;
    if (program)
        return program;
    b3solver_log(&rt->errors, B3SOLVER_LOG_INFO, "compiling the %s kernels for %s", names[number],
                 rt->device.name);
    program = compile(rt, options);
    if (program && stores)
        b3solver_keep_program(rt, options, program);
    rt->newly_kept[number] = program && stores;
    return program;
}

void b3solver_keep_launched_kernels(runtime *rt)
{
    float_mode callers = enter_default_float_mode();
    for (unsigned number = 0; number < PROGRAM_COUNT && runtime_ok(rt); number++) {
        if (!rt->programs[number] || !rt->newly_kept[number])
            continue;
        char options[BUILD_OPTIONS_BYTES];
        build_options(rt, number, options);
        cl_program program = compile(rt, options);
        if (program) {
            b3solver_keep_program(rt, options, program);
            clReleaseProgram(program);
        }
    }
    restore_float_mode(&callers);
}

static cl_program program_of(runtime *rt, kernel_id kernel)
{
    unsigned number = wide_programs[kernel];
    if (rt->group_limit == 1 && number != PROGRAM_OPTIONAL)
        number = PROGRAM_COMMON;
    if (!rt->programs[number]) {
        float_mode callers = enter_default_float_mode(); /* for the driver's compiler */
        rt->programs[number] = make_program(rt, number);
        restore_float_mode(&callers);
    }
    return rt->programs[number];
}

static bool query_kernel(runtime *rt, cl_kernel kernel, cl_kernel_work_group_info name, void *out,
                         size_t size)
{
    cl_int result = clGetKernelWorkGroupInfo(kernel, rt->device.id, name, size, out, NULL);
    return b3solver_check_cl(rt, result, "clGetKernelWorkGroupInfo");
}

static void create_kernel(runtime *rt, kernel_slot *slot, cl_program program, const char *name)
{
    cl_int result = CL_SUCCESS;
    cl_kernel kernel = clCreateKernel(program, name, &result);
    char what[128];
    snprintf(what, sizeof what, "clCreateKernel for %s", name);
    if (!b3solver_check_cl(rt, result, what))
        return;
    size_t limit = 1;
    cl_ulong local_bytes = 0;
    if (!query_kernel(rt, kernel, CL_KERNEL_WORK_GROUP_SIZE, &limit, sizeof limit) ||
        !query_kernel(rt, kernel, CL_KERNEL_LOCAL_MEM_SIZE, &local_bytes, sizeof local_bytes)) {
        clReleaseKernel(kernel);
        return;
    }
    slot->handle = kernel;
    slot->group_limit = floor_power_of_two((uint32_t)min_u64(limit, rt->group_limit));
    slot->local_bytes = local_bytes;
}

kernel_slot *b3solver_get_kernel(runtime *rt, kernel_id kernel)
{
    kernel_slot *slot = &rt->kernels[kernel];
    cl_program program = !slot->handle && runtime_ok(rt) ? program_of(rt, kernel) : NULL;
    if (program)
        create_kernel(rt, slot, program, kernel_names[kernel]);
    return runtime_ok(rt) ? slot : NULL;
}

void b3solver_release_programs(runtime *rt)
{
    for (int i = 0; i < KERNEL_COUNT; i++) {
        if (rt->kernels[i].handle)
            clReleaseKernel(rt->kernels[i].handle);
    }
    memset(rt->kernels, 0, sizeof rt->kernels);
    for (int i = 0; i < PROGRAM_COUNT; i++) {
        if (rt->programs[i])
            clReleaseProgram(rt->programs[i]);
        rt->programs[i] = NULL;
    }
}
