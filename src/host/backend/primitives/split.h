/* How a primitive deals its words out to work-groups. Results never depend on it. */
#ifndef B3SOLVER_BACKEND_PRIMITIVES_SPLIT_H
#define B3SOLVER_BACKEND_PRIMITIVES_SPLIT_H

#include "backend/runtime.h"

typedef struct work_split {
    uint32_t groups; /* at least 1 */
    uint32_t share;  /* words a group; a multiple of 8 */
} work_split;

work_split b3solver_split_work(const runtime *rt, uint32_t count);

#endif
