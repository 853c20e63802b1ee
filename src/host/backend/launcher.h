/* The one way in which kernels are launched:
 *
 *     LAUNCH(rt, KERNEL_X, groups, 64, ARG_BUFFER(&scratch), ARG_MEM(bodies), ARG_U32(n + 1));
 *
 * The group size is the one wanted. The launch uses b3solver_group_size of it, which may be less,
 * so kernels read get_local_size. A launch of no groups, or after a failure, does nothing. */
#ifndef B3SOLVER_BACKEND_LAUNCHER_H
#define B3SOLVER_BACKEND_LAUNCHER_H

#include "backend/buffer.h"

typedef enum argument_kind { ARGUMENT_BUFFER, ARGUMENT_VALUE, ARGUMENT_LOCAL } argument_kind;

typedef struct launch_argument {
    argument_kind kind;
    const void *data; /* a device_buffer or NULL; the value; nothing for local memory */
    size_t bytes;     /* of the value or the local memory */
} launch_argument;

typedef struct launch {
    kernel_id kernel;
    uint32_t group_count;
    uint32_t group_size;
    uint32_t argument_count;
    const launch_argument *arguments;
} launch;

/* clang-format off */
#define ARG_BUFFER(pointer) {ARGUMENT_BUFFER, 1 ? (pointer) : (const device_buffer *)NULL, 0}
#define ARG_MEM(handle) {ARGUMENT_BUFFER, BORROWED(handle), 0} /* the caller's, or NULL */
#define ARG_VALUE(lvalue) {ARGUMENT_VALUE, &(lvalue), sizeof(lvalue)}
#define ARG_U32(x) {ARGUMENT_VALUE, &(uint32_t){(uint32_t)(x)}, sizeof(uint32_t)}
#define ARG_F32(x) {ARGUMENT_VALUE, &(float){(x)}, sizeof(float)}
#define ARG_LOCAL(bytes) {ARGUMENT_LOCAL, NULL, (bytes)}
/* clang-format on */

#define ARGUMENT_LIST(...)                                                                         \
    (const launch_argument[]){__VA_ARGS__},                                                        \
        sizeof((const launch_argument[]){__VA_ARGS__}) / sizeof(launch_argument)

#define LAUNCH(rt, kernel, groups, group_size, ...)                                                \
    b3solver_launch(rt, kernel, groups, group_size, ARGUMENT_LIST(__VA_ARGS__))

/* Launches enough groups for `items` work-items; the kernel ignores those past the end. */
#define LAUNCH_ITEMS(rt, kernel, items, group_size, ...)                                           \
    b3solver_launch_items(rt, kernel, items, group_size, ARGUMENT_LIST(__VA_ARGS__))

void b3solver_launch(runtime *rt, kernel_id kernel, uint32_t groups, uint32_t wanted_size,
                     const launch_argument *arguments, uint32_t argument_count);
void b3solver_launch_items(runtime *rt, kernel_id kernel, uint32_t items, uint32_t wanted_size,
                           const launch_argument *arguments, uint32_t argument_count);

/* The largest power of two, at most `wanted`, that this kernel can be launched with. Never 0. */
uint32_t b3solver_group_size(runtime *rt, kernel_id kernel, uint32_t wanted);

const char *b3solver_kernel_name(kernel_id kernel);

/* KERNEL_COUNT if there is none of that name. */
kernel_id b3solver_find_kernel(const char *name);

/* The memory behind an ARGUMENT_BUFFER, or NULL. */
static inline cl_mem argument_mem(const launch_argument *argument)
{
    const device_buffer *buffer = argument->data;
    return buffer ? buffer->mem : NULL;
}

#endif
