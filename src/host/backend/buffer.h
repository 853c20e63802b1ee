/* Growable working memory, and transfers. A buffer starts as zeros and is released by its owner.
 * Like launches, everything here but release does nothing once the call has failed. */
#ifndef B3SOLVER_BACKEND_BUFFER_H
#define B3SOLVER_BACKEND_BUFFER_H

#include "backend/runtime.h"

typedef struct device_buffer {
    cl_mem mem; /* NULL while empty */
    uint64_t capacity;
    /* Unique to this allocation, since a driver may reuse handles. 0 if `mem` is not ours. */
    uint64_t generation;
} device_buffer;

typedef struct host_buffer {
    void *data;  /* NULL while empty; aligned to a cache line */
    void *block; /* as it was allocated */
    uint64_t capacity;
} host_buffer;

/* A pointer to a buffer that stands for the caller's `handle`, until the end of the block. */
#define BORROWED(handle) (&(device_buffer){.mem = (handle)})

/* Make the capacity at least `bytes`, without keeping the contents, and return whether the call is
 * still sound. `grow` leaves some room to spare where the limits allow; `reserve` leaves none.
 * Commands already enqueued keep the old memory. */
bool b3solver_grow_buffer(runtime *rt, device_buffer *buffer, uint64_t bytes);
bool b3solver_reserve_buffer(runtime *rt, device_buffer *buffer, uint64_t bytes);
void b3solver_release_buffer(runtime *rt, device_buffer *buffer);

bool b3solver_grow_host_buffer(runtime *rt, host_buffer *buffer, uint64_t bytes);
bool b3solver_reserve_host_buffer(runtime *rt, host_buffer *buffer, uint64_t bytes);
void b3solver_release_host_buffer(runtime *rt, host_buffer *buffer);

/* Host memory that is not working memory, or NULL with the call failed. */
void *b3solver_allocate_or_fail(runtime *rt, uint64_t bytes);

/* Likewise a buffer. */
cl_mem b3solver_create_mem(runtime *rt, uint64_t bytes);

/* As b3solver_check_cl, for a call that allocates `bytes`. */
bool b3solver_check_allocation(runtime *rt, cl_int result, const char *what, uint64_t bytes);

/* The working memory held on the solver's own back end, and the most that it may be. */
uint64_t b3solver_memory_held(const runtime *rt);
uint64_t b3solver_memory_budget(const runtime *rt);

/* Fails the call, with the size needed, if `total` bytes of working memory are over the budget. */
bool b3solver_check_budget(runtime *rt, uint64_t total);

/* Fails the call unless the caller's `mem` is a buffer of this context with at least `bytes` bytes,
 * which kernels may read and write as asked. With 0 bytes, anything passes. */
bool b3solver_check_mem(runtime *rt, const char *name, cl_mem mem, uint64_t bytes, bool read,
                        bool written);

typedef struct buffer_range {
    cl_mem mem;
    uint64_t offset, bytes;
} buffer_range;

/* The same for a part of a buffer that kernels read, whose offset they take as a count of words. */
bool b3solver_check_range(runtime *rt, const char *name, buffer_range range, uint32_t alignment,
                          bool written);

/* These enqueue and do not wait: host memory must stay valid until b3solver_finish. */
void b3solver_write_mem(runtime *rt, cl_mem to, uint64_t offset, const void *from, uint64_t bytes);
void b3solver_read_mem(runtime *rt, void *to, cl_mem from, uint64_t offset, uint64_t bytes);
/* A caller may have made a buffer that only the device can read. */
void b3solver_read_any_mem(runtime *rt, void *to, cl_mem from, uint64_t offset, uint64_t bytes);
void b3solver_copy_mem(runtime *rt, cl_mem to, uint64_t to_offset, cl_mem from,
                       uint64_t from_offset, uint64_t bytes);
/* `offset` and `bytes` are multiples of 4. */
void b3solver_fill_mem(runtime *rt, cl_mem to, uint64_t offset, uint32_t word, uint64_t bytes);

#endif
