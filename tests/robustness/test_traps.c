/* A game that traps floating-point exceptions from its start, and so before any driver's threads
 * exist. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */

#include "trial.h"

#include <fenv.h>
#include <math.h>

#define TRAPS (FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW)

static void nothing_traps_and_the_mode_is_kept(void **state)
{
    (void)state;
    trial input = trial_native("robots", 2);
    input.params.max_substeps = 4;
    VELOCITIES(&input)[2].linear[0] = NAN;
    if (feenableexcept(TRAPS) < 0)
        skip();
    uint32_t devices = 0;
    assert_int_equal(b3solver_count_devices(&devices), B3SOLVER_OK);
    b3solver *solvers[] = {test_create_solver(NULL), test_create_host_solver()};
    for (size_t i = 0; i < COUNT_OF(solvers); i++) {
        trial t = trial_copy(&input);
        assert_status(solvers[i], trial_call(solvers[i], &t), B3SOLVER_ERROR_BAD_RECORDS);
        t.params.dt = NAN;
        assert_refused(solvers[i], trial_call(solvers[i], &t), B3SOLVER_ERROR_INVALID_ARGUMENT,
                       "dt");
        assert_int_equal(fegetexcept(), TRAPS);
        trial_free(&t);
        b3solver_destroy(solvers[i]);
    }
    fedisableexcept(TRAPS);
    trial_free(&input);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(nothing_traps_and_the_mode_is_kept)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
