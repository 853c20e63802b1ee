/* The programs, and the kernels made from them. */
#ifndef B3SOLVER_BACKEND_PROGRAM_H
#define B3SOLVER_BACKEND_PROGRAM_H

#include "backend/runtime.h"

/* src/kernels/program.cl with its includes, from stringify. */
extern const unsigned char b3solver_program_source[];
extern const size_t b3solver_program_source_size;

/* The kernel's slot, filled at first use, which may build its program; NULL once the call has
 * failed. A failed build leaves its log in the message. */
kernel_slot *b3solver_get_kernel(runtime *rt, kernel_id kernel);

/* PoCL compiles a kernel again at its first launch. That code is in its own cache and in the binary
 * of any later build, so this builds and keeps the newly kept programs once more. */
void b3solver_keep_launched_kernels(runtime *rt);

void b3solver_release_programs(runtime *rt);

#endif
