#include "support/allocator.h"

#include <stdlib.h>

void *b3solver_allocate(const host_allocator *allocator, uint64_t bytes)
{
    if (bytes > (uint64_t)PTRDIFF_MAX)
        return NULL;
    size_t size = bytes > 0 ? (size_t)bytes : 1; /* so that NULL always means failure */
    return allocator->allocate ? allocator->allocate(allocator->user, size) : malloc(size);
}

void b3solver_release(const host_allocator *allocator, void *memory)
{
    if (!memory)
        return;
    if (allocator->release)
        allocator->release(allocator->user, memory);
    else
        free(memory);
}
