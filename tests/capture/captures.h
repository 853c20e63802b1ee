/* What the tests of capturing share. */
#ifndef B3SOLVER_TESTS_CAPTURES_H
#define B3SOLVER_TESTS_CAPTURES_H

#include "reseal.h"
#include "trial.h"

#include <b3solver/capture.h>

/* These solve a copy of `input`. The caller frees the capture. */
b3solver_capture *capture_solve(b3solver *solver, const trial *input, bool in_buffers);
b3solver_capture *capture_launch(b3solver *solver, const trial *input, const char *kernel,
                                 uint32_t skip);

b3solver_capture_info describe(const b3solver_capture *capture);
b3solver_capture_item item_of(const b3solver_capture *capture, uint32_t index);

/* A copy of the capture's file, which the caller frees. */
unsigned char *copy_bytes(const b3solver_capture *capture);

/* The capture with bits flipped in the byte that `place` points to, and its checksums mended. */
b3solver_capture *altered(b3solver *solver, const b3solver_capture *capture, const void *place);

/* A folder of the test's own, as a cmocka set-up and tear-down. Removing it fails if any file but
 * scratch_path() is left in it. */
int make_scratch(void **state);
int remove_scratch(void **state);
const char *scratch_folder(void);
const char *scratch_path(void);

#endif
