/* What every test program shares. It includes cmocka and OpenCL, and is valid C and C++.
 *
 * Environment:
 *   B3SOLVER_DEVICE               the device under test; "cpu" if unset
 *   B3SOLVER_TEST_TUNING          "gpu" or "cpu"
 *   B3SOLVER_TEST_MAX_GROUP_SIZE  as b3solver_options.max_group_size
 *   B3SOLVER_TEST_SEEDS           "COUNT" or "FIRST,COUNT": the random scenes to try
 *   B3SOLVER_TEST_SMALL           if set, keep sizes small enough for a simulator */
#ifndef B3SOLVER_TESTS_SUPPORT_H
#define B3SOLVER_TESTS_SUPPORT_H

#include "backend/opencl.h"

#include <b3solver/b3solver.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

#include <cmocka.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* ---- Solvers --------------------------------------------------------------------------------- */

/* The default options, with the device, tuning and group size that the environment asks for. */
b3solver_options test_options(void);

/* These fail the test, with the cause, rather than return NULL, and print the device's name. */
b3solver *test_create_solver(const b3solver_options *options); /* NULL for test_options() */
b3solver *test_create_host_solver(void);

/* A cmocka set-up and tear-down that keep a solver in *state. Building the kernels takes a while,
 * so prefer one for the group to one for each test. */
int test_setup_solver(void **state);
int test_teardown_solver(void **state);

/* On the host back end, the first skips the test and the second the whole program, saying why. */
void test_need_device(const b3solver *solver);
void test_program_needs_device(void);

bool test_is_small(void);

/* The first `usual` seeds, or those of B3SOLVER_TEST_SEEDS. */
typedef struct test_seeds {
    uint32_t first, end;
} test_seeds;

test_seeds test_choose_seeds(uint32_t usual);

/* Sets a variable of the environment, or with NULL removes it. */
void test_set_variable(const char *name, const char *value);

/* On another status, these fail the test with the solver's message. */
#define assert_status(solver, call, expected)                                                      \
    test_expect(solver, call, expected, "", __FILE__, __LINE__)
#define assert_ok(solver, call) assert_status(solver, call, B3SOLVER_OK)
/* Also requires that the message contains `words`. */
#define assert_refused(solver, call, expected, words)                                              \
    test_expect(solver, call, expected, words, __FILE__, __LINE__)

void test_expect(const b3solver *solver, b3solver_status status, b3solver_status expected,
                 const char *words, const char *file, int line);

/* ---- Device buffers -------------------------------------------------------------------------- */

cl_context test_context(const b3solver *solver);

/* A buffer in the solver's context, holding `data` if that is not NULL; NULL for 0 bytes. */
cl_mem test_create_buffer(const b3solver *solver, const void *data, size_t bytes);

/* These wait for the transfer. */
void test_write_buffer(const b3solver *solver, cl_mem buffer, const void *data, size_t bytes);
void test_read_buffer(const b3solver *solver, cl_mem buffer, void *data, size_t bytes);

void test_release_buffer(cl_mem buffer); /* NULL is harmless */

/* ---- Data ------------------------------------------------------------------------------------ */

/* Zeroed memory for `count` items, to be freed with free. Never NULL. */
void *test_array(size_t count, size_t item_bytes);

/* Seed it by setting `state` to any number. The sequence is the same on every platform. */
typedef struct test_rng {
    uint64_t state;
} test_rng;

uint32_t test_random(test_rng *rng);
uint32_t test_random_below(test_rng *rng, uint32_t limit);
float test_random_between(test_rng *rng, float low, float high);
void test_shuffle(test_rng *rng, void *items, size_t count, size_t item_bytes);

#ifdef __cplusplus
}
#endif

#endif
