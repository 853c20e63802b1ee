/* All of the library's host memory comes from here, so that the caller's allocator sees it. */
#ifndef B3SOLVER_SUPPORT_ALLOCATOR_H
#define B3SOLVER_SUPPORT_ALLOCATOR_H

#include <b3solver/b3solver.h>

/* All zero means malloc and free. */
typedef struct host_allocator {
    b3solver_allocate_fn *allocate;
    b3solver_release_fn *release;
    void *user;
} host_allocator;

/* Uninitialised memory, or NULL if there is none or `bytes` does not fit a size_t. */
void *b3solver_allocate(const host_allocator *allocator, uint64_t bytes);

/* NULL is harmless. */
void b3solver_release(const host_allocator *allocator, void *memory);

#endif
