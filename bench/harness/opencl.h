/* The few OpenCL calls that the programs make themselves. Each prints its own failure. */
#ifndef B3SOLVER_BENCH_OPENCL_H
#define B3SOLVER_BENCH_OPENCL_H

#ifdef __APPLE__
#include <OpenCL/opencl.h>
#else
#include <CL/cl.h>
#endif

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

cl_context bench_context_of(cl_command_queue queue);

/* NULL on failure. Without `contents` it is filled with zeros. */
cl_mem bench_create_buffer(cl_command_queue queue, size_t bytes, const void *contents);
void bench_release_buffer(cl_mem buffer);

/* Only the read and the write wait. */
bool bench_copy_buffer(cl_command_queue queue, cl_mem from, cl_mem to, size_t bytes);
bool bench_read_buffer(cl_command_queue queue, cl_mem from, void *to, size_t bytes);
bool bench_write_buffer(cl_command_queue queue, cl_mem to, const void *from, size_t bytes);

/* A NULL queue is always finished. */
bool bench_finish(cl_command_queue queue);

#ifdef __cplusplus
}
#endif

#endif
