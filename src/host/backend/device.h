/* Listing, describing and choosing devices. Each function returns the call's status. */
#ifndef B3SOLVER_BACKEND_DEVICE_H
#define B3SOLVER_BACKEND_DEVICE_H

#include "backend/opencl.h"
#include "support/diagnostics.h"

#include <stdbool.h>

#define NVIDIA_PLATFORM "NVIDIA CUDA"
#define POCL_PLATFORM "Portable Computing Language"

enum { MAX_DEVICES = 256 };

/* The devices of all platforms, in the order of their public indices. */
typedef struct device_list {
    uint32_t count;
    cl_device_id ids[MAX_DEVICES];
} device_list;

typedef struct device_facts {
    b3solver_device_info info; /* info.id is NULL for the host */
    cl_platform_id platform;
    cl_device_type types; /* a simulator may claim several */
    const char *lack;     /* why it cannot run the kernels, to follow its name; or NULL */
    bool rounds_correctly;
    bool has_watchdog; /* or may have */
    uint32_t max_group_size;
    uint32_t vector_floats; /* in one of its registers */
    uint64_t local_memory_bytes;
} device_facts;

b3solver_status b3solver_list_devices(diagnostics *errors, device_list *list);

b3solver_status b3solver_inspect_device(diagnostics *errors, cl_device_id id, device_facts *facts);

/* It starts as zeros, apart from `request`, which is as b3solver_options.device. */
typedef struct device_choice {
    const char *request;
    bool was_asked_for; /* by the request or by the environment */
    bool tried[MAX_DEVICES];
    device_facts facts;
} device_choice;

/* Chooses the best device that matches and that this choice has not tried. */
b3solver_status b3solver_choose_device(diagnostics *errors, device_choice *choice);

/* How well a device meets a request other than an index: the highest wins, and 0 never does. */
int b3solver_rank_device(const device_facts *facts, const char *request);

#endif
