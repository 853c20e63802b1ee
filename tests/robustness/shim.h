/* Stands between a test program and OpenCL: it counts calls and objects, fails calls, and imitates
 * other devices. Linking it is enough, since it defines the OpenCL functions that the library uses.
 * It is not thread-safe. */
#ifndef B3SOLVER_TESTS_SHIM_H
#define B3SOLVER_TESTS_SHIM_H

#include "support.h"

typedef struct shim_state {
    /* Calls are numbered, and may fail, only while this is set. */
    bool armed;
    uint64_t calls;
    uint64_t fail_call; /* counted from 1; 0 for none */
    bool keep_failing;  /* every later call fails too, as on a device that is gone */
    cl_int fail_with;
    const char *failed; /* the first function that was failed, or NULL */

    /* While armed, a call that would wait for the device fails instead. */
    bool forbid_waiting;

    int64_t live_objects; /* creations and retains, less releases */
    uint64_t buffers_created;

    /* What to imitate; 0 for the real device's. */
    bool no_platform;
    const char *source; /* is built in place of the library's */
    size_t device_group_limit, kernel_group_limit;
    cl_uint vector_floats;
    cl_ulong local_memory, global_memory, largest_buffer;

    /* Hands out one context and one built program again and again, which makes creating a solver
     * take microseconds. All solvers must then have the same options. */
    bool reuse;
} shim_state;

extern shim_state shim;

/* Releases what was kept for reuse, and clears all settings. */
void shim_reset(void);

#endif
