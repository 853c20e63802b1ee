/* Built once for each LANES, with the instructions that it needs. */
#include "backend/host_kernels.h"

#include "pipeline.h"

#define DEFINE_KERNEL(id, name)                                                                    \
    OUTLINED void name##_group(solve_view view)                                                    \
    {                                                                                              \
        team_member shared; /* the most that a group of one needs */                               \
        name##_body(&view, &shared);                                                               \
    }
HOST_KERNELS(DEFINE_KERNEL)

static void run(kernel_id kernel, const solve_view *view)
{
#define KERNEL_CASE(id, name)                                                                      \
    case KERNEL_##id:                                                                              \
        name##_group(*view);                                                                       \
        break;
    switch (kernel) {
        HOST_KERNELS(KERNEL_CASE)
    default:
        break;
    }
}

#define KERNELS_OF(lanes) b3solver_kernels_##lanes
#define OWN_KERNELS(lanes) KERNELS_OF(lanes)
const host_kernels OWN_KERNELS(LANES) = {LANES, run};
