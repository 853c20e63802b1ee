#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for RTLD_NEXT */

#include "shim.h"

#include "backend/error.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

shim_state shim;

static cl_context kept_context;
/* With shim.reuse, each program is built once. Later ones stay unbuilt, and take their kernels from
 * the one with the same options. */
enum { MOST_KEPT = 8 };
static struct kept_program {
    char options[128];
    cl_program built;
} kept_programs[MOST_KEPT];
static struct stand_in {
    cl_program unbuilt, built;
} stand_ins[MOST_KEPT];          /* the latest first */
static cl_device_id real_device; /* which answers for the flawed one */

#define FLAWED_DEVICE ((cl_device_id)&shim)

typedef void any_function(void);

static any_function *find_real(const char *name)
{
    void *address = dlsym(RTLD_NEXT, name);
    any_function *function;
    memcpy(&function, &address, sizeof function);
    return function;
}

#define REAL(name) ((__typeof__(name) *)find_real(#name))

static bool fails(const char *name)
{
    if (!shim.armed)
        return false;
    if (++shim.calls != shim.fail_call && !(shim.failed && shim.keep_failing))
        return false;
    if (!shim.failed)
        shim.failed = name;
    return true;
}

static bool refuses_wait(bool waits)
{
    return waits && shim.armed && shim.forbid_waiting;
}

static void *refuse_object(cl_int *result)
{
    if (result)
        *result = shim.fail_with;
    return NULL;
}

static void *count_object(void *object)
{
    shim.live_objects += object != NULL;
    return object;
}

static cl_int count_event(cl_int result, const cl_event *event)
{
    shim.live_objects += result == CL_SUCCESS && event;
    return result;
}

static cl_program built_for(cl_program program)
{
    for (int i = 0; i < MOST_KEPT; i++)
        if (stand_ins[i].unbuilt == program)
            return stand_ins[i].built;
    return program;
}

void shim_reuse(void)
{
    setenv("B3SOLVER_TEST_TUNING", "cpu", 1); /* which has the fewest programs */
    shim.reuse = true;
}

void shim_reset(void)
{
    for (int i = 0; i < MOST_KEPT && kept_programs[i].built; i++)
        REAL(clReleaseProgram)(kept_programs[i].built);
    if (kept_context)
        REAL(clReleaseContext)(kept_context);
    memset(kept_programs, 0, sizeof kept_programs);
    kept_context = NULL;
    shim = (shim_state){.live_objects = shim.live_objects};
}

/* Parameters are named for brevity here, not as in OpenCL's header. */
/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name,bugprone-macro-parentheses) */

#define PLAIN(name, parameters, arguments)                                                         \
    cl_int name parameters                                                                         \
    {                                                                                              \
        return fails(#name) ? shim.fail_with : REAL(name) arguments;                               \
    }

#define QUERY(name, type)                                                                          \
    PLAIN(name, (type object, cl_uint field, size_t size, void *out, size_t *used),                \
          (object, field, size, out, used))

#define CREATOR(type, name, parameters, arguments)                                                 \
    type name parameters                                                                           \
    {                                                                                              \
        return fails(#name) ? refuse_object(result) : count_object(REAL(name) arguments);          \
    }

#define EVENTS cl_uint count, const cl_event *list, cl_event *event

#define COMMAND(name, waits, parameters, arguments)                                                \
    cl_int name parameters                                                                         \
    {                                                                                              \
        if (refuses_wait(waits))                                                                   \
            return CL_INVALID_OPERATION;                                                           \
        return fails(#name) ? shim.fail_with : count_event(REAL(name) arguments, event);           \
    }

/* A release that fails still releases: the library could do nothing more about it. */
#define COUNTED(noun, type)                                                                        \
    cl_int clRetain##noun(type object)                                                             \
    {                                                                                              \
        if (fails("clRetain" #noun))                                                               \
            return shim.fail_with;                                                                 \
        shim.live_objects++;                                                                       \
        return REAL(clRetain##noun)(object);                                                       \
    }                                                                                              \
    cl_int clRelease##noun(type object)                                                            \
    {                                                                                              \
        shim.live_objects--;                                                                       \
        cl_int result = REAL(clRelease##noun)(object);                                             \
        return fails("clRelease" #noun) ? shim.fail_with : result;                                 \
    }

/* clang-format off */
COUNTED(Context, cl_context)
COUNTED(CommandQueue, cl_command_queue)
COUNTED(Program, cl_program)
COUNTED(Kernel, cl_kernel)
COUNTED(MemObject, cl_mem)
COUNTED(Event, cl_event)

QUERY(clGetPlatformInfo, cl_platform_id)
QUERY(clGetCommandQueueInfo, cl_command_queue)
QUERY(clGetMemObjectInfo, cl_mem)
QUERY(clGetKernelInfo, cl_kernel)
QUERY(clGetProgramInfo, cl_program)
QUERY(clGetEventInfo, cl_event)
QUERY(clGetEventProfilingInfo, cl_event)

PLAIN(clGetProgramBuildInfo,
      (cl_program program, cl_device_id device, cl_uint field, size_t size, void *out, size_t *used),
      (program, device, field, size, out, used))
PLAIN(clSetKernelArg, (cl_kernel kernel, cl_uint index, size_t size, const void *value),
      (kernel, index, size, value))
PLAIN(clFlush, (cl_command_queue queue), (queue))

CREATOR(cl_command_queue, clCreateCommandQueue,
        (cl_context context, cl_device_id device, cl_command_queue_properties flags, cl_int *result),
        (context, device, flags, result))
CREATOR(cl_kernel, clCreateKernel, (cl_program program, const char *name, cl_int *result),
        (built_for(program), name, result))
CREATOR(cl_event, clCreateUserEvent, (cl_context context, cl_int *result), (context, result))

COMMAND(clEnqueueBarrierWithWaitList, false, (cl_command_queue queue, EVENTS),
        (queue, count, list, event))
COMMAND(clEnqueueMarkerWithWaitList, false, (cl_command_queue queue, EVENTS),
        (queue, count, list, event))
COMMAND(clEnqueueReadBuffer, blocks,
        (cl_command_queue queue, cl_mem mem, cl_bool blocks, size_t at, size_t size, void *to, EVENTS),
        (queue, mem, blocks, at, size, to, count, list, event))
COMMAND(clEnqueueWriteBuffer, blocks,
        (cl_command_queue queue, cl_mem mem, cl_bool blocks, size_t at, size_t size,
         const void *from, EVENTS),
        (queue, mem, blocks, at, size, from, count, list, event))
COMMAND(clEnqueueCopyBuffer, false,
        (cl_command_queue queue, cl_mem from, cl_mem to, size_t from_at, size_t to_at, size_t size,
         EVENTS),
        (queue, from, to, from_at, to_at, size, count, list, event))
COMMAND(clEnqueueFillBuffer, false,
        (cl_command_queue queue, cl_mem mem, const void *pattern, size_t width, size_t at,
         size_t size, EVENTS),
        (queue, mem, pattern, width, at, size, count, list, event))
/* clang-format on */

/* As with a release, the mapping goes even if the call fails. */
cl_int clEnqueueUnmapMemObject(cl_command_queue queue, cl_mem mem, void *mapping, EVENTS)
{
    cl_int result = REAL(clEnqueueUnmapMemObject)(queue, mem, mapping, count, list, event);
    return fails(__func__) ? shim.fail_with : count_event(result, event);
}

void *clEnqueueMapBuffer(cl_command_queue queue, cl_mem mem, cl_bool blocks, cl_map_flags flags,
                         size_t at, size_t size, EVENTS, cl_int *result)
{
    if (refuses_wait(blocks)) {
        *result = CL_INVALID_OPERATION;
        return NULL;
    }
    if (fails(__func__))
        return refuse_object(result);
    return REAL(clEnqueueMapBuffer)(queue, mem, blocks, flags, at, size, count, list, event,
                                    result);
}

/* A device that is gone touches no more memory, so there the real one is waited for regardless. */
#define WAIT(name, after_reset, parameters, arguments)                                             \
    cl_int name parameters                                                                         \
    {                                                                                              \
        if (refuses_wait(true))                                                                    \
            return CL_INVALID_OPERATION;                                                           \
        bool failing = fails(#name);                                                               \
        cl_int result = !failing || shim.keep_failing ? REAL(name) arguments : CL_SUCCESS;         \
        return shim.reset ? after_reset : failing ? shim.fail_with : result;                       \
    }

WAIT(clFinish, CL_OUT_OF_RESOURCES, (cl_command_queue queue), (queue))
WAIT(clWaitForEvents, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
     (cl_uint count, const cl_event *list), (count, list))

cl_int clGetPlatformIDs(cl_uint room, cl_platform_id *platforms, cl_uint *found)
{
    if (shim.no_platform)
        return NO_PLATFORM_RESULT;
    return fails(__func__) ? shim.fail_with : REAL(clGetPlatformIDs)(room, platforms, found);
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id *ids,
                      cl_uint *found)
{
    if (fails(__func__))
        return shim.fail_with;
    if (shim.flawed_gpu == FLAW_NONE)
        return REAL(clGetDeviceIDs)(platform, type, room, ids, found);
    cl_int result = REAL(clGetDeviceIDs)(platform, type, room - 1, ids + 1, found);
    if (result == CL_SUCCESS) {
        real_device = ids[1];
        ids[0] = FLAWED_DEVICE;
        ++*found;
    }
    return result;
}

static cl_int describe_flawed_device(cl_uint field, size_t size, void *out, size_t *used)
{
    if (shim.flawed_gpu == FLAW_QUERIES)
        return CL_OUT_OF_RESOURCES;
    cl_int result = REAL(clGetDeviceInfo)(real_device, field, size, out, used);
    if (field == CL_DEVICE_NAME)
        snprintf(out, size, FLAWED_NAME);
    if (field == CL_DEVICE_TYPE)
        *(cl_device_type *)out = CL_DEVICE_TYPE_GPU;
    if (field == CL_DEVICE_HOST_UNIFIED_MEMORY)
        *(cl_bool *)out = CL_FALSE;
    if (field == CL_DEVICE_OPENCL_C_VERSION && shim.flawed_gpu == FLAW_OLD_LANGUAGE)
        snprintf(out, size, "OpenCL C 1.1 ");
    if (field == CL_DEVICE_LOCAL_MEM_SIZE && shim.flawed_gpu == FLAW_LOCAL_MEMORY)
        *(cl_ulong *)out = 1024;
    return result;
}

cl_int clGetDeviceInfo(cl_device_id device, cl_uint field, size_t size, void *out, size_t *used)
{
    if (fails(__func__))
        return shim.fail_with;
    if (device == FLAWED_DEVICE)
        return describe_flawed_device(field, size, out, used);
    cl_int result = REAL(clGetDeviceInfo)(device, field, size, out, used);
    cl_ulong bytes = field == CL_DEVICE_LOCAL_MEM_SIZE       ? shim.local_memory
                     : field == CL_DEVICE_GLOBAL_MEM_SIZE    ? shim.global_memory
                     : field == CL_DEVICE_MAX_MEM_ALLOC_SIZE ? shim.largest_buffer
                                                             : 0;
    if (out && bytes != 0)
        memcpy(out, &bytes, sizeof bytes);
    if (out && field == CL_DRIVER_VERSION && shim.driver)
        snprintf(out, size, "%s", shim.driver);
    if (out && field == CL_DEVICE_MAX_WORK_GROUP_SIZE && shim.device_group_limit != 0)
        memcpy(out, &shim.device_group_limit, sizeof(size_t));
    if (out && field == CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT && shim.vector_floats != 0)
        memcpy(out, &shim.vector_floats, sizeof(cl_uint));
    return result;
}

static size_t group_limit(void)
{
    return shim.kernel_group_limit != 0 ? shim.kernel_group_limit : shim.device_group_limit;
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device, cl_uint field, size_t size,
                                void *out, size_t *used)
{
    if (fails(__func__))
        return shim.fail_with;
    cl_int result = REAL(clGetKernelWorkGroupInfo)(kernel, device, field, size, out, used);
    size_t *limit = out;
    if (field == CL_KERNEL_WORK_GROUP_SIZE && group_limit() != 0 && *limit > group_limit())
        *limit = group_limit();
    return result;
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                              const size_t *offset, const size_t *global, const size_t *local,
                              EVENTS)
{
    if (fails(__func__))
        return shim.fail_with;
    /* OpenCL 1.2 refuses an empty launch, though later versions allow it. */
    if (global[0] == 0)
        return CL_INVALID_GLOBAL_WORK_SIZE;
    if (group_limit() != 0 && local[0] > group_limit())
        return CL_INVALID_WORK_GROUP_SIZE;
    return count_event(REAL(clEnqueueNDRangeKernel)(queue, kernel, dimensions, offset, global,
                                                    local, count, list, event),
                       event);
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *data,
                      cl_int *result)
{
    if (fails(__func__))
        return refuse_object(result);
    shim.buffers_created += shim.armed;
    return count_object(REAL(clCreateBuffer)(context, flags, size, data, result));
}

cl_context clCreateContext(const cl_context_properties *properties, cl_uint count,
                           const cl_device_id *devices,
                           void(CL_CALLBACK *notify)(const char *, const void *, size_t, void *),
                           void *user, cl_int *result)
{
    if (fails(__func__))
        return refuse_object(result);
    if (devices[0] == FLAWED_DEVICE) {
        *result = CL_DEVICE_NOT_AVAILABLE;
        return NULL;
    }
    if (!shim.reuse)
        return count_object(
            REAL(clCreateContext)(properties, count, devices, notify, user, result));
    if (!kept_context)
        kept_context = REAL(clCreateContext)(properties, count, devices, notify, user, result);
    *result = REAL(clRetainContext)(kept_context);
    return count_object(kept_context);
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char **sources,
                                     const size_t *sizes, cl_int *result)
{
    if (fails(__func__))
        return refuse_object(result);
    shim.sources_built++;
    if (shim.source)
        return count_object(
            REAL(clCreateProgramWithSource)(context, 1, &shim.source, NULL, result));
    return count_object(REAL(clCreateProgramWithSource)(context, count, sources, sizes, result));
}

cl_program clCreateProgramWithBinary(cl_context context, cl_uint count, const cl_device_id *devices,
                                     const size_t *sizes, const unsigned char **binaries,
                                     cl_int *each, cl_int *result)
{
    shim.binaries_given++;
    if (shim.refuse_binaries) {
        *result = CL_INVALID_BINARY;
        return NULL;
    }
    return count_object(
        REAL(clCreateProgramWithBinary)(context, count, devices, sizes, binaries, each, result));
}

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id *devices,
                      const char *options, void(CL_CALLBACK *notify)(cl_program, void *),
                      void *user)
{
    if (fails(__func__))
        return shim.fail_with;
    struct kept_program *kept = kept_programs;
    while (kept->built && strcmp(kept->options, options) != 0 &&
           kept < kept_programs + MOST_KEPT - 1)
        kept++;
    bool is_kept = kept->built && !shim.source;
    memmove(stand_ins + 1, stand_ins, sizeof stand_ins - sizeof *stand_ins);
    stand_ins[0] = (struct stand_in){program, is_kept ? kept->built : program};
    if (is_kept)
        return CL_SUCCESS;
    cl_int result = REAL(clBuildProgram)(program, count, devices, options, notify, user);
    if (shim.reuse && !shim.source && result == CL_SUCCESS &&
        REAL(clRetainProgram)(program) == CL_SUCCESS) {
        kept->built = program;
        snprintf(kept->options, sizeof kept->options, "%s", options);
    }
    return result;
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name,bugprone-macro-parentheses) */
