/* What a solver owns in order to run anything: queue, program, limits, errors and allocator. On the
 * host back end `queue` is NULL, and errors, host buffers, staging and stage tracing still work.
 *
 * A public call that uses the device has this shape:
 *
 *     if (b3solver_enter(rt) != B3SOLVER_OK || validate(...) != B3SOLVER_OK)
 *         return rt->errors.status;
 *     b3solver_begin_commands(rt, wait_count, wait_list);
 *     ... grow buffers, copy and LAUNCH, with no checks ...
 *     return b3solver_end_commands(rt, done);    or, to wait:    return b3solver_finish(rt);
 */
#ifndef B3SOLVER_BACKEND_RUNTIME_H
#define B3SOLVER_BACKEND_RUNTIME_H

#include "backend/opencl.h"
#include "backend/tuning.h"
#include "kernel_list.h"
#include "storage/file.h"
#include "support/allocator.h"
#include "support/diagnostics.h"
#include "support/threads.h"

#include <stdbool.h>

#define KERNEL_ID(id, name) KERNEL_##id,
typedef enum kernel_id { EVERY_KERNEL(KERNEL_ID) KERNEL_COUNT } kernel_id;

enum { LEAST_LANES = 8, MOST_LANES = 16 }; /* under CPU tuning */
enum { MAX_GROUP_LIMIT = 256, BOUND_BYTES = 1024, MAX_PENDING_TRACES = 256 };

typedef struct kernel_slot {
    cl_kernel handle;     /* NULL until first use */
    uint32_t group_limit; /* a power of two, at most the runtime's */
    uint32_t bound_count; /* how many leading arguments `bound` describes */
    uint64_t local_bytes; /* declared inside the kernel */
    unsigned char bound[BOUND_BYTES];
} kernel_slot;

typedef struct pending_trace {
    b3solver_launch_info info;
    cl_event event;
} pending_trace;

struct launch;
struct runtime;

/* Called before each launch and again after it is enqueued. It may read and write buffers and
 * finish the queue. A failure recorded before the launch stops it. */
typedef void launch_observer(void *user, struct runtime *rt, const struct launch *launch,
                             bool after);

typedef struct runtime {
    diagnostics errors;
    host_allocator allocator;
    bool lost;

    b3solver_device_info device;
    cl_context context;
    cl_command_queue queue; /* NULL on the host back end */
    bool out_of_order;
    bool profiling;

    const struct host_kernels *host_kernels;
    host_threads threads;
    uint32_t host_units; /* a device leaves problems of up to this size to the host; 0 for none */

    const tuning *tuning;
    bool groups_can_wait; /* for each other, within a launch: see DEVICE_FENCE */
    bool builds_relay;    /* into the plain program: see sweep/relay.h */
    uint32_t most_passes; /* in one launch, where a watchdog may be timing it; else 0 */
    bool rounds_correctly;
    uint32_t wanted_lanes; /* 0 for the device's own */
    uint32_t lanes;        /* the kernels' LANES */
    uint32_t group_limit;  /* the kernels' GROUP_LIMIT */
    uint64_t local_memory_bytes;
    cl_program programs[PROGRAM_COUNT]; /* each NULL until first use */
    bool newly_kept[PROGRAM_COUNT];
    char program_folder[MAX_PATH_BYTES]; /* "" for none */
    kernel_slot kernels[KERNEL_COUNT];

    uint64_t memory_limit; /* the caller's; 0 for none */
    uint64_t device_bytes; /* held by device buffers */
    uint64_t host_bytes;   /* held by host buffers */
    uint64_t generation;   /* of the newest device buffer */
    struct staging_block *staging;

    uint32_t launches; /* since b3solver_begin_commands */
    const char *stage; /* a string literal; names the launches that follow in traces */
    b3solver_trace_fn *trace;
    void *trace_user;
    uint32_t pending_count;
    pending_trace pending[MAX_PENDING_TRACES];
    launch_observer *observer;
    void *observer_user;
    bool hurries_impacts; /* only in tests, since a simulator takes a second for a sweep */
    uint32_t size_shift;  /* 0, except in tests: see apparent_size */
} runtime;

/* The size by which work is dealt out. A test can magnify it, so that a problem small enough for a
 * simulator takes the paths of a large one. */
static inline uint32_t apparent_size(const runtime *rt, uint32_t count)
{
    return count << rt->size_shift;
}

/* Opens the device that `options` names, or adopts `queue` if that is not NULL, and builds the
 * common program. `rt` starts as zeros, apart from its allocator, its log and any `wanted_lanes`.
 * Close it even after a failure.
 */
b3solver_status b3solver_open_runtime(runtime *rt, const b3solver_options *options,
                                      cl_command_queue queue);

/* Waits for the queue, then releases all but the buffers, which their owners release first. */
void b3solver_close_runtime(runtime *rt);

/* Starts a public call: clears the last call's status, unless the device is lost. */
b3solver_status b3solver_enter(runtime *rt);

static inline bool runtime_ok(const runtime *rt)
{
    return rt->errors.status == B3SOLVER_OK;
}

/* Whether `result` is CL_SUCCESS. If not, fails the call with the status that the code stands for
 * and a message that names it and `what`, and notes a lost device. */
bool b3solver_check_cl(runtime *rt, cl_int result, const char *what);

/* Fails the call on the host back end. Returns whether the call is still sound. */
bool b3solver_require_device(runtime *rt);

/* Orders the commands that follow after the events and after all that is on the queue. Fails the
 * call on the host back end, and on a list that does not match its count. */
void b3solver_begin_commands(runtime *rt, uint32_t wait_count, const cl_event *wait_list);

/* Follows every enqueue: checks `result`, and keeps commands in order on an out-of-order queue. */
void b3solver_after_command(runtime *rt, cl_int result, const char *what);

/* Flushes, reports traced launches, and returns the call's status. It waits only when tracing.
 * `done` may be NULL; it receives an event, or NULL after a failure. */
b3solver_status b3solver_end_commands(runtime *rt, cl_event *done);

/* Waits for the queue, reports traced launches, and returns the call's status. It waits even after
 * a failure, so that no transfer outlives the caller's arrays. */
b3solver_status b3solver_finish(runtime *rt);

#endif
