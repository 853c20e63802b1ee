/* The program that holds every kernel, and the kernels made from it. */
#ifndef B3SOLVER_BACKEND_PROGRAM_H
#define B3SOLVER_BACKEND_PROGRAM_H

#include "backend/runtime.h"

/* src/kernels/program.cl with its includes, from stringify. */
extern const unsigned char b3solver_program_source[];
extern const size_t b3solver_program_source_size;

/* Builds `source` for the runtime's device, tuning and group limit. Returns NULL, with the call
 * failed and the build log in its message, if that cannot be done. */
cl_program b3solver_build_program(runtime *rt, const char *source, size_t size);

/* The kernel's slot, filled at first use; NULL once the call has failed. */
kernel_slot *b3solver_get_kernel(runtime *rt, kernel_id kernel);

void b3solver_release_program(runtime *rt);

#endif
