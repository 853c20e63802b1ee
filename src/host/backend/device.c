#include "backend/device.h"

#include "backend/error.h"
#include "support/float_mode.h"
#include "support/integers.h"
#include "support/version.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_PLATFORMS = 64, TEXT_BYTES = 1024, MAX_DIMENSIONS = 16, LEAST_LOCAL_BYTES = 8192 };

/* One broken driver must not hide the devices of the others. */
static void list_platform(diagnostics *errors, cl_platform_id platform, device_list *list)
{
    cl_uint room = MAX_DEVICES - list->count, found = 0;
    cl_int result =
        clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, room, list->ids + list->count, &found);
    if (result == CL_SUCCESS)
        list->count += min_u32(found, room);
    else if (result != CL_DEVICE_NOT_FOUND)
        b3solver_log(errors, B3SOLVER_LOG_WARNING,
                     "skipped an OpenCL platform: clGetDeviceIDs failed with %s",
                     b3solver_cl_error_name(result));
}

b3solver_status b3solver_list_devices(diagnostics *errors, device_list *list)
{
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint count = 0;
    list->count = 0;
    if (!b3solver_load_opencl()) {
        b3solver_log(errors, B3SOLVER_LOG_INFO, "this machine has no loader for OpenCL 1.2");
        return errors->status;
    }
    float_mode callers = enter_default_float_mode(); /* a driver's threads inherit it */
    cl_int result = clGetPlatformIDs(MAX_PLATFORMS, platforms, &count);
    if (result == NO_PLATFORM_RESULT || !b3solver_cl_succeeded(errors, result, "clGetPlatformIDs"))
        count = 0;
    for (uint32_t i = 0; i < min_u32(count, MAX_PLATFORMS) && list->count < MAX_DEVICES; i++)
        list_platform(errors, platforms[i], list);
    restore_float_mode(&callers);
    return errors->status;
}

static void query(diagnostics *errors, cl_device_id id, cl_device_info name, void *out, size_t size)
{
    if (errors->status == B3SOLVER_OK)
        b3solver_cl_succeeded(errors, clGetDeviceInfo(id, name, size, out, NULL),
                              "clGetDeviceInfo");
}

/* A driver refuses a buffer that is too short, so names are fetched whole and then cut. */
static void query_names(diagnostics *errors, device_facts *facts)
{
    b3solver_device_info *info = &facts->info;
    char text[TEXT_BYTES] = "";
    query(errors, info->id, CL_DEVICE_NAME, text, sizeof text);
    snprintf(info->name, sizeof info->name, "%.*s", (int)sizeof info->name - 1, text);
    query(errors, info->id, CL_DRIVER_VERSION, text, sizeof text);
    snprintf(info->driver, sizeof info->driver, "%.*s", (int)sizeof info->driver - 1, text);
    if (errors->status != B3SOLVER_OK)
        return;
    cl_int result = clGetPlatformInfo(facts->platform, CL_PLATFORM_NAME, sizeof text, text, NULL);
    b3solver_cl_succeeded(errors, result, "clGetPlatformInfo");
    snprintf(info->platform, sizeof info->platform, "%.*s", (int)sizeof info->platform - 1, text);
}

static void query_limits(diagnostics *errors, device_facts *facts)
{
    b3solver_device_info *info = &facts->info;
    size_t group = 1, items[MAX_DIMENSIONS] = {1};
    query(errors, info->id, CL_DEVICE_MAX_COMPUTE_UNITS, &info->compute_units, sizeof(cl_uint));
    query(errors, info->id, CL_DEVICE_GLOBAL_MEM_SIZE, &info->memory_bytes, sizeof(cl_ulong));
    query(errors, info->id, CL_DEVICE_MAX_MEM_ALLOC_SIZE, &info->max_allocation_bytes,
          sizeof(cl_ulong));
    query(errors, info->id, CL_DEVICE_LOCAL_MEM_SIZE, &facts->local_memory_bytes, sizeof(cl_ulong));
    query(errors, info->id, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT, &facts->vector_floats,
          sizeof(cl_uint));
    query(errors, info->id, CL_DEVICE_MAX_WORK_GROUP_SIZE, &group, sizeof group);
    query(errors, info->id, CL_DEVICE_MAX_WORK_ITEM_SIZES, items, sizeof items);
    facts->max_group_size = (uint32_t)min_u64(min_u64(group, items[0]), UINT32_MAX);
}

static uint32_t classify(cl_device_type types, cl_bool shares_host_memory)
{
    if (types & CL_DEVICE_TYPE_GPU)
        return shares_host_memory ? B3SOLVER_DEVICE_INTEGRATED_GPU : B3SOLVER_DEVICE_DISCRETE_GPU;
    return types & CL_DEVICE_TYPE_CPU ? B3SOLVER_DEVICE_CPU : B3SOLVER_DEVICE_OTHER;
}

/* Only NVIDIA's driver says. */
static bool may_have_watchdog(diagnostics *errors, const device_facts *facts)
{
    enum { KERNEL_EXEC_TIMEOUT_NV = 0x4005 };
    cl_bool timed = (facts->types & CL_DEVICE_TYPE_GPU) != 0;
    if (strcmp(facts->info.platform, NVIDIA_PLATFORM) == 0)
        query(errors, facts->info.id, KERNEL_EXEC_TIMEOUT_NV, &timed, sizeof timed);
    return timed;
}

static const char *find_lack(diagnostics *errors, const device_facts *facts)
{
    cl_bool available = CL_FALSE, compiler = CL_FALSE, little_endian = CL_FALSE;
    char language[TEXT_BYTES] = "";
    cl_device_id id = facts->info.id;
    query(errors, id, CL_DEVICE_AVAILABLE, &available, sizeof available);
    query(errors, id, CL_DEVICE_COMPILER_AVAILABLE, &compiler, sizeof compiler);
    query(errors, id, CL_DEVICE_ENDIAN_LITTLE, &little_endian, sizeof little_endian);
    if (!available)
        return "is unavailable";
    if (!compiler)
        return "has no compiler";
    query(errors, id, CL_DEVICE_OPENCL_C_VERSION, language, sizeof language);
    if (strstr(language, "OpenCL C 1.0") || strstr(language, "OpenCL C 1.1"))
        return "lacks OpenCL C 1.2";
    if (!little_endian)
        return "is big-endian";
    if (facts->local_memory_bytes < LEAST_LOCAL_BYTES)
        return "has less than 8 KiB of local memory";
    return NULL;
}

b3solver_status b3solver_inspect_device(diagnostics *errors, cl_device_id id, device_facts *facts)
{
    *facts = (device_facts){.info = {.size = sizeof facts->info, .id = id}};
    cl_bool unified = CL_FALSE;
    cl_device_fp_config floats = 0;
    query(errors, id, CL_DEVICE_PLATFORM, &facts->platform, sizeof(cl_platform_id));
    query(errors, id, CL_DEVICE_TYPE, &facts->types, sizeof facts->types);
    query(errors, id, CL_DEVICE_HOST_UNIFIED_MEMORY, &unified, sizeof unified);
    query(errors, id, CL_DEVICE_SINGLE_FP_CONFIG, &floats, sizeof floats);
    query_limits(errors, facts);
    query_names(errors, facts);

    facts->info.type = classify(facts->types, unified);
    facts->has_watchdog = may_have_watchdog(errors, facts);
    facts->lack = find_lack(errors, facts);
    facts->rounds_correctly = (floats & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0;
    /* The fma function is correctly rounded on every device, in software if need be. */
    facts->info.exact =
        facts->rounds_correctly && (floats & CL_FP_DENORM) && (floats & CL_FP_ROUND_TO_NEAREST);
    return errors->status;
}

/* Not tolower, which depends on the caller's locale. */
static int lower_case(char c)
{
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

static bool starts_with(const char *text, const char *prefix)
{
    for (; *prefix; text++, prefix++) {
        if (lower_case(*text) != lower_case(*prefix))
            return false;
    }
    return true;
}

static bool is_word(const char *text, const char *word)
{
    return starts_with(text, word) && strlen(text) == strlen(word);
}

static bool contains(const char *text, const char *part)
{
    while (*text && !starts_with(text, part))
        text++;
    return *text != '\0';
}

int b3solver_rank_device(const device_facts *facts, const char *request)
{
    bool gpu = facts->types & CL_DEVICE_TYPE_GPU, cpu = facts->types & CL_DEVICE_TYPE_CPU;
    bool matches = false;
    if (!*request)
        matches = gpu || cpu;
    else if (is_word(request, "gpu"))
        matches = gpu;
    else if (is_word(request, "cpu"))
        matches = cpu;
    else
        matches = contains(facts->info.name, request);
    if (!matches || facts->lack)
        return 0;
    return facts->info.type == B3SOLVER_DEVICE_DISCRETE_GPU ? 3 : gpu ? 2 : 1;
}

/* A longer number is part of a name, such as "4090". */
static bool is_index(const char *request)
{
    size_t digits = strspn(request, "0123456789");
    return digits >= 1 && digits <= 2 && request[digits] == '\0';
}

static void describe_host(device_facts *facts)
{
    *facts = (device_facts){0};
    facts->info = (b3solver_device_info){
        .size = sizeof facts->info,
        .type = B3SOLVER_DEVICE_HOST,
        .compute_units = 1,
        .exact = 1,
        .name = "host",
        .platform = "b3solver",
        .driver = B3SOLVER_VERSION_TEXT,
    };
}

/* One broken device must not spoil the choice of a healthy one. Adds it to the list in `names`. */
static int rank_listed(diagnostics *errors, const char *request, const device_list *list,
                       uint32_t index, device_facts *facts, char names[TEXT_BYTES])
{
    diagnostics own = {0};
    if (b3solver_inspect_device(&own, list->ids[index], facts) != B3SOLVER_OK)
        facts->lack = "cannot be described";
    const char *name = *facts->info.name ? facts->info.name : "a device";
    size_t used = strlen(names);
    if (!facts->lack) {
        snprintf(names + used, TEXT_BYTES - used, "%u: %s, ", (unsigned)index, name);
        return is_index(request) ? strtoul(request, NULL, 10) == index
                                 : b3solver_rank_device(facts, request);
    }
    char cause[TEXT_BYTES / 4];
    snprintf(cause, sizeof cause, "%s%s%.128s", facts->lack, *own.message ? ": " : "", own.message);
    snprintf(names + used, TEXT_BYTES - used, "%u: %s (which %s), ", (unsigned)index, name, cause);
    b3solver_log(errors, B3SOLVER_LOG_WARNING, "passed over %s, which %s", name, cause);
    return 0;
}

/* Leaves the choice alone if nothing matches, and lists what there is in `names`. */
static void search(diagnostics *errors, const char *request, device_choice *choice,
                   char names[TEXT_BYTES])
{
    device_list list;
    b3solver_list_devices(errors, &list);
    int best = 0;
    uint32_t chosen = 0;
    for (uint32_t i = 0; i < list.count; i++) {
        if (choice->tried[i])
            continue;
        device_facts facts;
        int rank = rank_listed(errors, request, &list, i, &facts, names);
        choice->tried[i] = rank == 0;
        if (rank > best) {
            best = rank;
            chosen = i;
            choice->facts = facts;
        }
    }
    choice->tried[chosen] |= best > 0;
}

b3solver_status b3solver_choose_device(diagnostics *errors, device_choice *choice)
{
    bool from_environment = !choice->request || !*choice->request;
    const char *request = from_environment ? getenv("B3SOLVER_DEVICE") : choice->request;
    if (!request)
        request = "";
    choice->was_asked_for = *request != '\0';

    describe_host(&choice->facts);
    if (is_word(request, "host"))
        return errors->status;
    char names[TEXT_BYTES] = "";
    search(errors, request, choice, names);
    if (!*request && errors->status != B3SOLVER_OK) { /* the log has had the loader's failure */
        errors->status = B3SOLVER_OK;
        errors->message[0] = '\0';
    }
    if (choice->facts.info.id || !*request)
        return errors->status;
    return b3solver_fail(errors, B3SOLVER_ERROR_NO_DEVICE,
                         "no device matches \"%s\"%s; the choices are %shost%s", request,
                         from_environment ? " (from B3SOLVER_DEVICE)" : "", names,
                         *names ? "" : ", since no OpenCL driver offers a device");
}
