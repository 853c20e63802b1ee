/* The kernels compiled as C, once for each kind of vector that the processor may have. */
#ifndef B3SOLVER_BACKEND_HOST_KERNELS_H
#define B3SOLVER_BACKEND_HOST_KERNELS_H

#include "backend/runtime.h"
#include "work/view.h"

typedef struct host_kernels {
    uint32_t lanes;
    /* Runs one group. */
    void (*run)(kernel_id kernel, const solve_view *view);
} host_kernels;

/* The build has those for which it defines HOST_HAS_4_LANES and so on, and always the first. */
extern const host_kernels b3solver_kernels_1, b3solver_kernels_4, b3solver_kernels_8,
    b3solver_kernels_16;

/* The widest that this processor can run, with at most so many lanes. */
const host_kernels *b3solver_choose_host_kernels(uint32_t most_lanes);

#endif
