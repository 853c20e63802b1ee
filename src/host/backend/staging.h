/* Host memory that the device copies at full speed; plain memory on the host back end. */
#ifndef B3SOLVER_BACKEND_STAGING_H
#define B3SOLVER_BACKEND_STAGING_H

#include "backend/runtime.h"

/* Aligned to 16 bytes, or NULL with the call failed. It waits for the queue. The memory lasts until
 * it is released or the runtime is closed. */
void *b3solver_allocate_pinned(runtime *rt, size_t bytes);

/* Fails the call if `memory` did not come from this runtime. */
void b3solver_release_pinned(runtime *rt, void *memory);
void b3solver_release_all_pinned(runtime *rt);

#endif
