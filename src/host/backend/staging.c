#include "backend/staging.h"

#include "backend/buffer.h"
#include "support/integers.h"

enum { STAGING_ALIGNMENT = 16 };

/* On the host back end the memory follows its block in one allocation. */
typedef struct staging_block {
    struct staging_block *next;
    void *memory;
    cl_mem mem;
} staging_block;

/* Drivers page-lock a buffer made with CL_MEM_ALLOC_HOST_PTR, and recognise its mapping when that
 * is the host side of a transfer. The buffer itself is never given to a kernel. */
static bool map_pinned(runtime *rt, staging_block *block, size_t bytes)
{
    cl_int result = CL_SUCCESS;
    block->mem = clCreateBuffer(rt->context, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, bytes, NULL,
                                &result);
    if (!b3solver_check_allocation(rt, result, "clCreateBuffer", bytes))
        return false;
    block->memory = clEnqueueMapBuffer(rt->queue, block->mem, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE,
                                       0, bytes, 0, NULL, NULL, &result);
    if (b3solver_check_allocation(rt, result, "clEnqueueMapBuffer", bytes))
        return true;
    clReleaseMemObject(block->mem);
    return false;
}

void *b3solver_allocate_pinned(runtime *rt, size_t bytes)
{
    uint64_t inline_bytes = rt->queue ? 0 : min_u64(bytes, INT64_MAX) + STAGING_ALIGNMENT;
    staging_block *block = b3solver_allocate_or_fail(rt, sizeof *block + inline_bytes);
    if (!block)
        return NULL;
    *block = (staging_block){.next = rt->staging};
    if (!rt->queue) {
        char *start = (char *)(block + 1);
        block->memory = start + (0 - (uintptr_t)start) % STAGING_ALIGNMENT;
    } else if (!map_pinned(rt, block, bytes > 0 ? bytes : 1)) {
        b3solver_release(&rt->allocator, block);
        return NULL;
    }
    rt->staging = block;
    return block->memory;
}

static void release_block(runtime *rt, staging_block **link)
{
    staging_block *block = *link;
    *link = block->next;
    if (block->mem) {
        cl_int result =
            clEnqueueUnmapMemObject(rt->queue, block->mem, block->memory, 0, NULL, NULL);
        b3solver_after_command(rt, result, "clEnqueueUnmapMemObject");
        clReleaseMemObject(block->mem);
    }
    b3solver_release(&rt->allocator, block);
}

void b3solver_release_pinned(runtime *rt, void *memory)
{
    staging_block **link = &rt->staging;
    while (*link && (*link)->memory != memory)
        link = &(*link)->next;
    if (*link)
        release_block(rt, link);
    else
        b3solver_fail(&rt->errors, B3SOLVER_ERROR_INVALID_ARGUMENT,
                      "memory did not come from b3solver_alloc_staging on this solver");
}

void b3solver_release_all_pinned(runtime *rt)
{
    while (rt->staging)
        release_block(rt, &rt->staging);
}
