/* Listing, describing and choosing devices. Each function returns the call's status. */
#ifndef B3SOLVER_BACKEND_DEVICE_H
#define B3SOLVER_BACKEND_DEVICE_H

#include "backend/opencl.h"
#include "support/diagnostics.h"

#include <stdbool.h>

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
    bool usable;          /* available, and has a compiler */
    bool rounds_correctly;
    uint32_t max_group_size;
    uint32_t vector_floats; /* in one of its registers */
    uint64_t local_memory_bytes;
} device_facts;

b3solver_status b3solver_list_devices(diagnostics *errors, device_list *list);

b3solver_status b3solver_inspect_device(diagnostics *errors, cl_device_id id, device_facts *facts);

/* `request` is as b3solver_options.device. */
b3solver_status b3solver_choose_device(diagnostics *errors, const char *request,
                                       device_facts *chosen);

/* How well a device meets a request other than an index: the highest wins, and 0 never does. */
int b3solver_rank_device(const device_facts *facts, const char *request);

#endif
