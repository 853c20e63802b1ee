/* The one way in which stages run anything. A target is the OpenCL device or the host, together
 * with the memory that kernels see there. After a failure, everything here does nothing. */
#ifndef B3SOLVER_BACKEND_TARGET_H
#define B3SOLVER_BACKEND_TARGET_H

#include "backend/buffer.h"
#include "work/view.h"

typedef enum work_buffer {
#define WORK_ID(id, field) WORK_##id,
    WORK_BUFFERS(WORK_ID) WORK_COUNT
} work_buffer;

/* A buffer on either target, or in check mode on both. It starts as zeros. */
typedef struct work_memory {
    device_buffer device;
    host_buffer host;
} work_memory;

typedef struct launch_shape {
    uint32_t groups;
    uint32_t size; /* the one wanted; a kernel may get less */
    uint32_t shared_bytes;
} launch_shape;

typedef struct target target;

typedef struct target_kind {
    void (*launch)(const target *on, kernel_id kernel, launch_shape shape, uint32_t value);
    /* Sorts the units by key into WORK_ORDER, and finds where each of `key_count` keys starts. */
    void (*group)(target *on, uint32_t key_count, work_memory *table);
    /* `memory` is a cl_mem or a pointer, as in `arrays`. Every byte of `word` is the same. */
    void (*fill)(const target *on, void *memory, uint64_t offset, uint32_t word, uint64_t bytes);
} target_kind;

extern const target_kind b3solver_opencl_target, b3solver_host_target;

struct target {
    const target_kind *kind;
    runtime *rt;
    const tuning *tuning;
    uint32_t cores;
    bool runs_alone; /* on the calling thread, which is in the default floating-point mode */
    const solve_setup *setup;
    work_memory *work[WORK_COUNT]; /* NULL where absent */
    void *arrays[ARRAY_COUNT];     /* a cl_mem or a pointer; NULL where absent */
};

/* One with no memory yet. */
target b3solver_make_target(runtime *rt, bool on_host, const solve_setup *setup);

static inline bool is_host(const target *on)
{
    return on->kind == &b3solver_host_target;
}

/* As b3solver_grow_buffer with `spare`, or else b3solver_reserve_buffer. */
bool b3solver_fit_memory(runtime *rt, bool on_host, work_memory *memory, uint64_t bytes,
                         bool spare);
void b3solver_release_memory(runtime *rt, work_memory *memory);

/* How many groups of `size` should share a FOR_EACH over `count` items. */
uint32_t b3solver_groups_for(const target *on, uint32_t count, uint32_t size);

/* The size of group that the kernel gets if it asks for `wanted`. */
uint32_t b3solver_size_for(const target *on, kernel_id kernel, uint32_t wanted);

/* Launches a kernel that has a FOR_EACH over about `count` items, and no local memory. */
void b3solver_launch_each(const target *on, kernel_id kernel, uint32_t count, uint32_t value);

/* What kernels see on the host. */
solve_view b3solver_host_view(const target *on);

#endif
