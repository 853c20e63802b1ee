/* The parallel building blocks of the solver, for the caller's own use: sort, scan, bound search
 * and fill, all on 32-bit unsigned words. Results are the same on every device and on the host.
 *
 * Each comes in two forms. The one on host arrays works on any back end and returns when it is
 * done. The one named `enqueue` takes buffers of the solver's context, and treats `wait_list` and
 * `done` as b3solver_enqueue_contacts does; it fails with B3SOLVER_ERROR_NO_DEVICE on the host back
 * end. A buffer made with CL_MEM_USE_HOST_PTR must be aligned to 16 bytes.
 *
 * An array whose count is 0 may be NULL. Arrays must not overlap unless that is stated. Bad
 * arguments are refused with nothing written. Working memory is the solver's and grows
 * on demand. */
#ifndef B3SOLVER_PRIMITIVES_H
#define B3SOLVER_PRIMITIVES_H

#include <b3solver/b3solver.h>

#ifdef __cplusplus
extern "C" {
#endif

#define B3SOLVER_MAX_ITEMS 0x40000000u /* the largest of any count or index below */

/* Sorts `keys` in place into ascending order of their `bit_count` bits from `first_bit` up, and
 * keeps the order of keys that are equal in those. `values`, which may be NULL, move with their
 * keys. first_bit + bit_count is at most 32; each ten bits cost a pass over the data. */
B3SOLVER_API b3solver_status b3solver_sort(b3solver *solver, uint32_t *keys, uint32_t *values,
                                           uint32_t count, uint32_t first_bit, uint32_t bit_count);
B3SOLVER_API b3solver_status b3solver_enqueue_sort(b3solver *solver, cl_mem keys, cl_mem values,
                                                   uint32_t count, uint32_t first_bit,
                                                   uint32_t bit_count, uint32_t wait_count,
                                                   const cl_event *wait_list, cl_event *done);

/* The host-array forms below run on the calling thread whatever the device, since copying the
 * arrays would take longer than the work. */

/* Sets output[i] to the sum of the input before i, modulo 2^32. `output` may be `input`. `total`
 * may be NULL; its one word receives the sum of all. */
B3SOLVER_API b3solver_status b3solver_scan(b3solver *solver, const uint32_t *input,
                                           uint32_t *output, uint32_t count, uint32_t *total);
B3SOLVER_API b3solver_status b3solver_enqueue_scan(b3solver *solver, cl_mem input, cl_mem output,
                                                   uint32_t count, cl_mem total,
                                                   uint32_t wait_count, const cl_event *wait_list,
                                                   cl_event *done);

/* Finds the run of each value k below `key_count` in `count` ascending keys: lower[k] is how many
 * keys are less than k, upper[k] how many are at most k, and counts[k] how many equal k. Each
 * output has key_count words, or is NULL. Keys may be key_count or more. If they are not in order
 * the outputs mean nothing, but stay between 0 and `count`. */
B3SOLVER_API b3solver_status b3solver_find_bounds(b3solver *solver, const uint32_t *keys,
                                                  uint32_t count, uint32_t key_count,
                                                  uint32_t *lower, uint32_t *upper,
                                                  uint32_t *counts);
B3SOLVER_API b3solver_status b3solver_enqueue_find_bounds(
    b3solver *solver, cl_mem keys, uint32_t count, uint32_t key_count, cl_mem lower, cl_mem upper,
    cl_mem counts, uint32_t wait_count, const cl_event *wait_list, cl_event *done);

/* Sets `count` words, from index `first`, to `value`. */
B3SOLVER_API b3solver_status b3solver_fill(b3solver *solver, uint32_t *words, uint32_t first,
                                           uint32_t count, uint32_t value);
B3SOLVER_API b3solver_status b3solver_enqueue_fill(b3solver *solver, cl_mem words, uint32_t first,
                                                   uint32_t count, uint32_t value,
                                                   uint32_t wait_count, const cl_event *wait_list,
                                                   cl_event *done);

#ifdef __cplusplus
}
#endif

#endif
