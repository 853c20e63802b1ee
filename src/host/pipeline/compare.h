/* Check mode's means of comparing the device's memory with the host's. After a failure they do
 * nothing. */
#ifndef B3SOLVER_PIPELINE_COMPARE_H
#define B3SOLVER_PIPELINE_COMPARE_H

#include "pipeline/stage.h"

/* Waits for a copy of a section of the device's buffer, which starts at quad `first`. It lasts
 * until the next call here. NULL on failure. */
const u32 *b3solver_fetch_section(solve_run *run, work_buffer buffer, uint32_t first,
                                  uint64_t words);

/* Fails the call, naming the current stage, unless the two words are the same. `what` names
 * a kind of record. Returns whether the call is still sound. */
bool b3solver_expect_word(solve_run *run, const char *what, uint32_t index, uint32_t word,
                          uint32_t on_device, uint32_t on_host);

/* The same for the bits of floats, whose NaNs and signs of zero may differ. */
void b3solver_expect_float(solve_run *run, const char *what, uint32_t index, uint32_t word,
                           uint32_t on_device, uint32_t on_host);

/* Compares `count` records of a buffer, from `offset`, with the host's. */
void b3solver_expect_records(solve_run *run, const char *what, cl_mem mem, uint64_t offset,
                             const void *on_host, uint32_t count, uint32_t record_bytes);

/* The same for a section of the scratch or the pool, which starts at quad `first`. */
void b3solver_expect_section(solve_run *run, const char *what, work_buffer buffer, uint32_t first,
                             uint32_t count, uint32_t record_bytes);

#endif
