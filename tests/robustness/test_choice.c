/* Choosing among devices of which some cannot work. The shim lists a second one, as a GPU. */
#define _POSIX_C_SOURCE 200809L /* NOLINT(bugprone-reserved-identifier) */

#include "api/solver.h"
#include "shim.h"
#include "trial.h"

#include <stdlib.h>
#include <string.h>

static char error[1024];
static kept_log told;

static int reset(void **state)
{
    (void)state;
    shim_reset();
    shim.source = STAND_IN_SOURCE;
    return unsetenv("B3SOLVER_DEVICE");
}

static b3solver_status try_device(const char *request, b3solver_device_info *chosen)
{
    b3solver_options options = B3SOLVER_OPTIONS_INIT;
    options.device = request;
    options.error = error;
    options.error_size = sizeof error;
    trial_keep_log(&options, &told);
    b3solver *solver = NULL;
    int64_t objects = shim.live_objects;
    b3solver_status status = b3solver_create(&options, &solver);
    *chosen = (b3solver_device_info)B3SOLVER_DEVICE_INFO_INIT;
    b3solver_get_device(solver, chosen);
    b3solver_destroy(solver);
    assert_int_equal(shim.live_objects, objects);
    return status;
}

static void expect_passed_over(shim_flaw flaw, const char *cause, b3solver_status when_named)
{
    b3solver_device_info chosen;
    shim.flawed_gpu = flaw;
    assert_int_equal(try_device(NULL, &chosen), B3SOLVER_OK);
    assert_string_equal(error, "");
    assert_non_null(chosen.id);
    assert_string_not_equal(chosen.name, FLAWED_NAME);
    assert_non_null(strstr(told.text, "passed over"));
    assert_non_null(strstr(told.text, cause));
    assert_int_equal(try_device("cpu", &chosen), B3SOLVER_OK);

    assert_int_equal(try_device(FLAWED_NAME, &chosen), when_named);
    assert_non_null(strstr(error, cause));
    setenv("B3SOLVER_DEVICE", FLAWED_NAME, 1);
    assert_int_equal(try_device(NULL, &chosen), when_named);
}

static void an_old_language(void **state)
{
    (void)state;
    expect_passed_over(FLAW_OLD_LANGUAGE, "OpenCL C 1.2", B3SOLVER_ERROR_NO_DEVICE);
}

static void too_little_local_memory(void **state)
{
    (void)state;
    expect_passed_over(FLAW_LOCAL_MEMORY, "local memory", B3SOLVER_ERROR_NO_DEVICE);
}

static void queries_that_fail(void **state)
{
    (void)state;
    expect_passed_over(FLAW_QUERIES, "CL_OUT_OF_RESOURCES", B3SOLVER_ERROR_NO_DEVICE);
}

static void a_context_that_cannot_be_made(void **state)
{
    (void)state;
    expect_passed_over(FLAW_CONTEXT, "CL_DEVICE_NOT_AVAILABLE", B3SOLVER_ERROR_LOST);
}

static void where_no_device_builds_the_default_is_the_host(void **state)
{
    (void)state;
    b3solver_device_info chosen;
    shim.source = "misspelt";
    assert_int_equal(try_device(NULL, &chosen), B3SOLVER_OK);
    assert_int_equal(chosen.type, B3SOLVER_DEVICE_HOST);
    assert_non_null(strstr(told.text, "misspelt"));
}

int main(void)
{
    test_program_needs_device();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(an_old_language, reset),
        cmocka_unit_test_setup(too_little_local_memory, reset),
        cmocka_unit_test_setup(queries_that_fail, reset),
        cmocka_unit_test_setup(a_context_that_cannot_be_made, reset),
        cmocka_unit_test_setup(where_no_device_builds_the_default_is_the_host, reset),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
