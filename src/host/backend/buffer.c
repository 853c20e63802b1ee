#include "backend/buffer.h"

#include "backend/error.h"
#include "support/integers.h"

#include <inttypes.h>

uint64_t b3solver_memory_held(const runtime *rt)
{
    return rt->queue ? rt->device_bytes : rt->host_bytes;
}

uint64_t b3solver_memory_budget(const runtime *rt)
{
    uint64_t budget = rt->queue ? rt->device.memory_bytes : UINT64_MAX;
    return rt->memory_limit != 0 ? min_u64(budget, rt->memory_limit) : budget;
}

bool b3solver_check_budget(runtime *rt, uint64_t total)
{
    uint64_t budget = b3solver_memory_budget(rt);
    if (total > budget)
        b3solver_fail(&rt->errors, B3SOLVER_ERROR_OUT_OF_MEMORY,
                      "%" PRIu64 " bytes of working memory are needed, and %s %" PRIu64, total,
                      budget == rt->memory_limit ? "options.memory_limit is" : "the device has",
                      budget);
    return runtime_ok(rt);
}

/* A buffer that has had to grow is likely to grow again, and gets more spare room than a new one.
 * Spare room in one buffer must never be what makes the next one fail, so there is none under the
 * caller's limit, or once memory is half full. */
static uint64_t with_spare(const runtime *rt, uint64_t bytes, uint64_t capacity)
{
    uint64_t half = b3solver_memory_budget(rt) / 2;
    if (rt->memory_limit != 0 || bytes > half || b3solver_memory_held(rt) > half - bytes)
        return bytes;
    return bytes + bytes / (capacity > 0 ? 8 : 64);
}

static bool resize_buffer(runtime *rt, device_buffer *buffer, uint64_t needed, uint64_t wanted)
{
    if (needed <= buffer->capacity || !b3solver_require_device(rt))
        return runtime_ok(rt);
    uint64_t largest = min_u64(rt->device.max_allocation_bytes, SIZE_MAX);
    uint64_t total = rt->device_bytes - buffer->capacity + needed;
    if (b3solver_check_budget(rt, total) && needed > largest)
        b3solver_fail(&rt->errors, B3SOLVER_ERROR_LIMIT,
                      "a buffer of %" PRIu64
                      " bytes is needed, and the device's largest is %" PRIu64,
                      needed, largest);
    if (!runtime_ok(rt))
        return false;

    b3solver_release_buffer(rt, buffer); /* first, so that the peak holds only one of the two */
    uint64_t bytes = min_u64(wanted, largest);
    cl_int result = CL_SUCCESS;
    cl_mem mem = clCreateBuffer(rt->context, CL_MEM_READ_WRITE, (size_t)bytes, NULL, &result);
    if (!b3solver_check_allocation(rt, result, "clCreateBuffer", bytes))
        return false;
    *buffer = (device_buffer){mem, bytes, ++rt->generation};
    rt->device_bytes += bytes;
    return true;
}

bool b3solver_check_allocation(runtime *rt, cl_int result, const char *what, uint64_t bytes)
{
    if (result == CL_OUT_OF_RESOURCES || result == CL_INVALID_BUFFER_SIZE ||
        b3solver_cl_status(result) == B3SOLVER_ERROR_OUT_OF_MEMORY)
        b3solver_fail(&rt->errors, B3SOLVER_ERROR_OUT_OF_MEMORY,
                      "%s failed with %s: %" PRIu64 " bytes are needed beyond the %" PRIu64 " held",
                      what, b3solver_cl_error_name(result), bytes, rt->device_bytes);
    return b3solver_check_cl(rt, result, what);
}

bool b3solver_grow_buffer(runtime *rt, device_buffer *buffer, uint64_t bytes)
{
    return resize_buffer(rt, buffer, bytes, with_spare(rt, bytes, buffer->capacity));
}

bool b3solver_reserve_buffer(runtime *rt, device_buffer *buffer, uint64_t bytes)
{
    return resize_buffer(rt, buffer, bytes, bytes);
}

void b3solver_release_buffer(runtime *rt, device_buffer *buffer)
{
    if (buffer->mem)
        clReleaseMemObject(buffer->mem);
    rt->device_bytes -= buffer->capacity;
    *buffer = (device_buffer){0};
}

void *b3solver_allocate_or_fail(runtime *rt, uint64_t bytes)
{
    void *memory = runtime_ok(rt) ? b3solver_allocate(&rt->allocator, bytes) : NULL;
    if (!memory)
        b3solver_fail(&rt->errors, B3SOLVER_ERROR_OUT_OF_MEMORY,
                      "%" PRIu64 " bytes of host memory are needed and could not be allocated",
                      bytes);
    return memory;
}

static bool resize_host_buffer(runtime *rt, host_buffer *buffer, uint64_t needed, uint64_t wanted)
{
    if (needed <= buffer->capacity || !runtime_ok(rt))
        return runtime_ok(rt);
    if (!rt->queue && !b3solver_check_budget(rt, rt->host_bytes - buffer->capacity + needed))
        return false;
    b3solver_release_host_buffer(rt, buffer);
    enum { LINE_BYTES = 64 };
    buffer->block = b3solver_allocate_or_fail(rt, wanted + LINE_BYTES - 1);
    if (!buffer->block)
        return false;
    buffer->data = (char *)buffer->block + (0 - (uintptr_t)buffer->block) % LINE_BYTES;
    buffer->capacity = wanted;
    rt->host_bytes += wanted;
    return true;
}

bool b3solver_grow_host_buffer(runtime *rt, host_buffer *buffer, uint64_t bytes)
{
    return resize_host_buffer(rt, buffer, bytes, with_spare(rt, bytes, buffer->capacity));
}

bool b3solver_reserve_host_buffer(runtime *rt, host_buffer *buffer, uint64_t bytes)
{
    return resize_host_buffer(rt, buffer, bytes, bytes);
}

void b3solver_release_host_buffer(runtime *rt, host_buffer *buffer)
{
    b3solver_release(&rt->allocator, buffer->block);
    rt->host_bytes -= buffer->capacity;
    *buffer = (host_buffer){0};
}

static bool refuse(runtime *rt, const char *name, const char *cause)
{
    b3solver_fail(&rt->errors, B3SOLVER_ERROR_INVALID_ARGUMENT, "%s %s", name, cause);
    return false;
}

static bool query_mem(runtime *rt, const char *name, cl_mem mem, cl_mem_info field, void *out,
                      size_t size)
{
    cl_int result = clGetMemObjectInfo(mem, field, size, out, NULL);
    if (result == CL_INVALID_MEM_OBJECT)
        return refuse(rt, name, "is not a memory object: CL_INVALID_MEM_OBJECT");
    return b3solver_check_cl(rt, result, "clGetMemObjectInfo");
}

/* Kernels of one lane move aligned quads. A discrete GPU works on an aligned copy. */
static bool check_alignment(runtime *rt, const char *name, cl_mem mem)
{
    unsigned needed = rt->lanes > 1 ? 4 : 16;
    void *memory = NULL;
    if (query_mem(rt, name, mem, CL_MEM_HOST_PTR, &memory, sizeof memory) &&
        rt->device.type != B3SOLVER_DEVICE_DISCRETE_GPU && (uintptr_t)memory % needed != 0)
        b3solver_fail(&rt->errors, B3SOLVER_ERROR_INVALID_ARGUMENT,
                      "%s uses host memory (CL_MEM_USE_HOST_PTR) that is not aligned to %u bytes",
                      name, needed);
    return runtime_ok(rt);
}

bool b3solver_check_mem(runtime *rt, const char *name, cl_mem mem, uint64_t bytes, bool read,
                        bool written)
{
    if (!b3solver_require_device(rt) || bytes == 0)
        return runtime_ok(rt);
    if (!mem)
        return refuse(rt, name, "is NULL");

    cl_context context = NULL;
    cl_mem_object_type type = 0;
    cl_mem_flags flags = 0;
    size_t size = 0;
    if (!query_mem(rt, name, mem, CL_MEM_CONTEXT, &context, sizeof(cl_context)) ||
        !query_mem(rt, name, mem, CL_MEM_TYPE, &type, sizeof type) ||
        !query_mem(rt, name, mem, CL_MEM_FLAGS, &flags, sizeof flags) ||
        !query_mem(rt, name, mem, CL_MEM_SIZE, &size, sizeof size))
        return false;
    if (context != rt->context)
        return refuse(rt, name, "belongs to another context than the solver's");
    if (type != CL_MEM_OBJECT_BUFFER)
        return refuse(rt, name, "is not a plain buffer");
    if (written && (flags & CL_MEM_READ_ONLY))
        return refuse(rt, name, "is read-only (CL_MEM_READ_ONLY), and this call writes it");
    if (read && (flags & CL_MEM_WRITE_ONLY))
        return refuse(rt, name, "is write-only (CL_MEM_WRITE_ONLY), and this call reads it");
    if ((flags & CL_MEM_USE_HOST_PTR) && !check_alignment(rt, name, mem))
        return false;
    if (size < bytes)
        b3solver_fail(&rt->errors, B3SOLVER_ERROR_INVALID_ARGUMENT,
                      "%s is too small: it holds %" PRIu64 " bytes, and its count needs %" PRIu64,
                      name, (uint64_t)size, bytes);
    return runtime_ok(rt);
}

bool b3solver_check_range(runtime *rt, const char *name, buffer_range range, uint32_t alignment,
                          bool written)
{
    if (range.offset % alignment != 0 || range.offset / sizeof(uint32_t) > UINT32_MAX)
        b3solver_fail(&rt->errors, B3SOLVER_ERROR_INVALID_ARGUMENT,
                      "the offset of %s is %" PRIu64 ", and must be a multiple of %u below 16 GiB",
                      name, range.offset, (unsigned)alignment);
    /* Kernels add to the impulses, so they read whatever they write. */
    return b3solver_check_mem(rt, name, range.mem, range.bytes > 0 ? range.offset + range.bytes : 0,
                              true, written);
}

/* OpenCL 1.2 makes an error of an empty command. */
static bool worth_enqueuing(const runtime *rt, uint64_t bytes)
{
    return bytes > 0 && runtime_ok(rt);
}

void b3solver_write_mem(runtime *rt, cl_mem to, uint64_t offset, const void *from, uint64_t bytes)
{
    if (!worth_enqueuing(rt, bytes))
        return;
    cl_int result = clEnqueueWriteBuffer(rt->queue, to, CL_FALSE, (size_t)offset, (size_t)bytes,
                                         from, 0, NULL, NULL);
    b3solver_after_command(rt, result, "clEnqueueWriteBuffer");
}

void b3solver_read_mem(runtime *rt, void *to, cl_mem from, uint64_t offset, uint64_t bytes)
{
    if (!worth_enqueuing(rt, bytes))
        return;
    cl_int result = clEnqueueReadBuffer(rt->queue, from, CL_FALSE, (size_t)offset, (size_t)bytes,
                                        to, 0, NULL, NULL);
    b3solver_after_command(rt, result, "clEnqueueReadBuffer");
}

cl_mem b3solver_create_mem(runtime *rt, uint64_t bytes)
{
    if (!runtime_ok(rt))
        return NULL;
    cl_int result = CL_SUCCESS;
    cl_mem mem = clCreateBuffer(rt->context, CL_MEM_READ_WRITE, (size_t)bytes, NULL, &result);
    return b3solver_check_allocation(rt, result, "clCreateBuffer", bytes) ? mem : NULL;
}

void b3solver_read_any_mem(runtime *rt, void *to, cl_mem from, uint64_t offset, uint64_t bytes)
{
    cl_mem_flags flags = 0;
    if (!worth_enqueuing(rt, bytes) ||
        !query_mem(rt, "a buffer", from, CL_MEM_FLAGS, &flags, sizeof flags))
        return;
    if (!(flags & (CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_WRITE_ONLY))) {
        b3solver_read_mem(rt, to, from, offset, bytes);
        return;
    }
    cl_mem readable = b3solver_create_mem(rt, bytes);
    b3solver_copy_mem(rt, readable, 0, from, offset, bytes);
    b3solver_read_mem(rt, to, readable, 0, bytes);
    if (readable)
        clReleaseMemObject(readable);
}

void b3solver_copy_mem(runtime *rt, cl_mem to, uint64_t to_offset, cl_mem from,
                       uint64_t from_offset, uint64_t bytes)
{
    if (!worth_enqueuing(rt, bytes))
        return;
    cl_int result = clEnqueueCopyBuffer(rt->queue, from, to, (size_t)from_offset, (size_t)to_offset,
                                        (size_t)bytes, 0, NULL, NULL);
    b3solver_after_command(rt, result, "clEnqueueCopyBuffer");
}

void b3solver_fill_mem(runtime *rt, cl_mem to, uint64_t offset, uint32_t word, uint64_t bytes)
{
    if (!worth_enqueuing(rt, bytes))
        return;
    cl_int result = clEnqueueFillBuffer(rt->queue, to, &word, sizeof word, (size_t)offset,
                                        (size_t)bytes, 0, NULL, NULL);
    b3solver_after_command(rt, result, "clEnqueueFillBuffer");
}
