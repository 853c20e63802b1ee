/* Stands between a test program and OpenCL: it counts calls and objects, fails calls, and imitates
 * other devices. Linking it is enough, since it defines the OpenCL functions that the library uses.
 * It is not thread-safe. */
#ifndef B3SOLVER_TESTS_SHIM_H
#define B3SOLVER_TESTS_SHIM_H

#include "support.h"

/* Has the one kernel that a create asks for, and builds at once. */
#define STAND_IN_SOURCE "__kernel void sort_alone(void) {}"

#define FLAWED_NAME "Flawed GPU"

typedef enum shim_flaw {
    FLAW_NONE,
    FLAW_OLD_LANGUAGE,
    FLAW_LOCAL_MEMORY,
    FLAW_QUERIES,
    FLAW_CONTEXT
} shim_flaw;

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
    uint64_t buffers_created, sources_built, binaries_given;

    /* What to imitate; 0 for the real device's. */
    bool no_platform;
    shim_flaw flawed_gpu; /* each platform lists such a device before its own */
    bool refuse_binaries;
    bool reset;         /* clWaitForEvents and clFinish fail, as after a reset of the GPU */
    const char *driver; /* its version */
    const char *source; /* is built in place of the library's */
    size_t device_group_limit, kernel_group_limit;
    cl_uint vector_floats;
    cl_ulong local_memory, global_memory, largest_buffer;

    bool reuse;
} shim_state;

extern shim_state shim;

/* Hands out one context and one built program again and again, which makes creating a solver take
 * microseconds. All solvers must then have the test's options. */
void shim_reuse(void);

/* Releases what was kept for reuse, and clears all settings. */
void shim_reset(void);

#endif
