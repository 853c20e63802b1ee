/* Check mode's means of comparing the device's memory with the host's. After a failure they do
 * nothing. */
#ifndef B3SOLVER_PIPELINE_CHECK_H
#define B3SOLVER_PIPELINE_CHECK_H

#include "pipeline/stage.h"

/* Waits for a copy of part of a buffer, which lasts until the next fetch. NULL on failure. */
const void *b3solver_fetch(solve_run *run, cl_mem mem, uint64_t offset, uint64_t bytes);

/* Fails the call, naming the current stage, unless the two words are the same. `what` names
 * a kind of record. Returns whether the call is still sound. */
bool b3solver_expect_word(solve_run *run, const char *what, uint32_t index, uint32_t word,
                          uint32_t on_device, uint32_t on_host);

/* Compares `count` records of a buffer, from `offset`, with the host's. */
void b3solver_expect_records(solve_run *run, const char *what, cl_mem mem, uint64_t offset,
                             const void *on_host, uint32_t count, uint32_t record_bytes);

/* The same for a section of the scratch or the pool, which starts at quad `first`. */
void b3solver_expect_section(solve_run *run, const char *what, work_buffer buffer, uint32_t first,
                             uint32_t count, uint32_t record_bytes);

void b3solver_expect_bodies(solve_run *run, bool travelled);
void b3solver_expect_links(solve_run *run);
void b3solver_expect_constraints(solve_run *run);

#endif
