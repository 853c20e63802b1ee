#include "backend/program.h"

#include "backend/error.h"
#include "backend/launcher.h"
#include "support/integers.h"

#include <stdio.h>
#include <string.h>

static const char *const kernel_names[KERNEL_COUNT] = {
#define ON_BOTH(id, name) #name,
#define ON_DEVICE ON_BOTH
#include "backend/kernel_list.h"
};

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

cl_program b3solver_build_program(runtime *rt, const char *source, size_t size)
{
    cl_int result = CL_SUCCESS;
    cl_program program = clCreateProgramWithSource(rt->context, 1, &source, &size, &result);
    if (!b3solver_check_cl(rt, result, "clCreateProgramWithSource"))
        return NULL;

    /* -w, because some drivers print a count of warnings on the caller's terminal. */
    char options[160];
    snprintf(options, sizeof options, "-cl-std=CL1.2 -w -D LANES=%u -D GROUP_LIMIT=%u%s",
             (unsigned)rt->lanes, (unsigned)rt->group_limit,
             rt->rounds_correctly ? " -cl-fp32-correctly-rounded-divide-sqrt" : "");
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

static bool query_kernel(runtime *rt, cl_kernel kernel, cl_kernel_work_group_info name, void *out,
                         size_t size)
{
    cl_int result = clGetKernelWorkGroupInfo(kernel, rt->device.id, name, size, out, NULL);
    return b3solver_check_cl(rt, result, "clGetKernelWorkGroupInfo");
}

static void create_kernel(runtime *rt, kernel_slot *slot, const char *name)
{
    cl_int result = CL_SUCCESS;
    cl_kernel kernel = clCreateKernel(rt->program, name, &result);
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
    if (!slot->handle && runtime_ok(rt))
        create_kernel(rt, slot, kernel_names[kernel]);
    return runtime_ok(rt) ? slot : NULL;
}

void b3solver_release_program(runtime *rt)
{
    for (int i = 0; i < KERNEL_COUNT; i++) {
        if (rt->kernels[i].handle)
            clReleaseKernel(rt->kernels[i].handle);
    }
    memset(rt->kernels, 0, sizeof rt->kernels);
    if (rt->program)
        clReleaseProgram(rt->program);
    rt->program = NULL;
}
