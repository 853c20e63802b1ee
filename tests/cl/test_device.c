/* Listing and choosing devices, and creating solvers on them. */
#include "support.h"

#include "api/solver.h"
#include "backend/device.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char error[512];

static b3solver_status try_create(b3solver_options options)
{
    options.error = error;
    options.error_size = sizeof error;
    b3solver *solver = (b3solver *)error;
    b3solver_status status = b3solver_create(&options, &solver);
    assert_true((status == B3SOLVER_OK) == (solver != NULL));
    b3solver_destroy(solver);
    return status;
}

static cl_device_id choose(const char *request)
{
    diagnostics errors = {0};
    device_choice choice = {.request = request};
    assert_int_equal(b3solver_choose_device(&errors, &choice), B3SOLVER_OK);
    return choice.facts.info.id;
}

static void ranking_prefers_discrete_then_integrated_then_cpu(void **state)
{
    (void)state;
    const device_facts discrete = {
        .info = {.type = B3SOLVER_DEVICE_DISCRETE_GPU, .name = "RTX 4090"},
        .types = CL_DEVICE_TYPE_GPU};
    const device_facts integrated = {
        .info = {.type = B3SOLVER_DEVICE_INTEGRATED_GPU, .name = "Iris"},
        .types = CL_DEVICE_TYPE_GPU};
    const device_facts cpu = {.info = {.type = B3SOLVER_DEVICE_CPU, .name = "a CPU beside a GPU"},
                              .types = CL_DEVICE_TYPE_CPU};
    const device_facts other = {.info = {.type = B3SOLVER_DEVICE_OTHER, .name = "FPGA"},
                                .types = CL_DEVICE_TYPE_ACCELERATOR};
    device_facts unavailable = discrete;
    unavailable.lack = "is unavailable";

    assert_true(b3solver_rank_device(&discrete, "") > b3solver_rank_device(&integrated, ""));
    assert_true(b3solver_rank_device(&integrated, "") > b3solver_rank_device(&cpu, ""));
    assert_true(b3solver_rank_device(&cpu, "") > 0);
    assert_true(b3solver_rank_device(&discrete, "gpu") > b3solver_rank_device(&integrated, "GPU"));
    assert_true(b3solver_rank_device(&integrated, "GPU") > 0);
    assert_true(b3solver_rank_device(&other, "fpga") > 0);
    assert_true(b3solver_rank_device(&discrete, "4090") > 0);
    assert_int_equal(b3solver_rank_device(&other, ""), 0);
    assert_int_equal(b3solver_rank_device(&cpu, "gpu"), 0);
    assert_int_equal(b3solver_rank_device(&discrete, "cpu"), 0);
    assert_int_equal(b3solver_rank_device(&discrete, "4090 Ti"), 0);
    assert_int_equal(b3solver_rank_device(&unavailable, "gpu"), 0);
}

static void every_listed_device_is_found_by_index_and_name(void **state)
{
    (void)state;
    uint32_t count = 0;
    b3solver_device_info info = B3SOLVER_DEVICE_INFO_INIT;
    assert_int_equal(b3solver_count_devices(&count), B3SOLVER_OK);
    assert_true(count > 0);
    for (uint32_t i = 0; i < count; i++) {
        assert_int_equal(b3solver_describe_device(i, &info), B3SOLVER_OK);
        assert_true(info.compute_units > 0 && info.max_allocation_bytes > 0 && info.platform[0]);
        char index[16];
        snprintf(index, sizeof index, "%u", i);
        assert_ptr_equal(choose(index), info.id);
        assert_non_null(choose(info.name + 1));
    }
    assert_int_equal(b3solver_describe_device(count, &info), B3SOLVER_ERROR_NO_DEVICE);
    assert_int_equal(b3solver_describe_device(0, NULL), B3SOLVER_ERROR_INVALID_ARGUMENT);
    assert_int_equal(b3solver_count_devices(NULL), B3SOLVER_ERROR_INVALID_ARGUMENT);
}

static void a_missing_device_is_an_error_that_lists_the_choices(void **state)
{
    const char *name = ((b3solver *)*state)->rt.device.name;
    const char *requests[] = {"no such device", "99", "-1x"};
    for (size_t i = 0; i < COUNT_OF(requests); i++) {
        b3solver_options options = test_options();
        options.device = requests[i];
        assert_int_equal(try_create(options), B3SOLVER_ERROR_NO_DEVICE);
        assert_non_null(strstr(error, requests[i]));
        assert_non_null(strstr(error, name));
    }
}

static void the_environment_chooses_only_when_the_caller_does_not(void **state)
{
    (void)state;
    char original[256];
    snprintf(original, sizeof original, "%s", test_options().device);
    test_set_variable("B3SOLVER_DEVICE", "Host");
    assert_null(choose(NULL));
    assert_null(choose(""));
    assert_non_null(choose("0"));
    test_set_variable("B3SOLVER_DEVICE", "no such device");
    assert_int_equal(try_create((b3solver_options)B3SOLVER_OPTIONS_INIT), B3SOLVER_ERROR_NO_DEVICE);
    assert_non_null(strstr(error, "B3SOLVER_DEVICE"));
    test_set_variable("B3SOLVER_DEVICE", NULL);
    assert_non_null(choose(NULL));
    test_set_variable("B3SOLVER_DEVICE", original);
}

static void bad_options_are_named(void **state)
{
    (void)state;
    const b3solver_status invalid = B3SOLVER_ERROR_INVALID_ARGUMENT;
    b3solver_options options = test_options();
    options.tuning = 3;
    assert_int_equal(try_create(options), invalid);
    assert_non_null(strstr(error, "tuning"));
    options = test_options();
    options.size = 0;
    assert_int_equal(try_create(options), invalid);

    b3solver *solver = NULL;
    assert_int_equal(b3solver_create(NULL, NULL), invalid);
    assert_int_equal(b3solver_create_on_queue(NULL, NULL, &solver), invalid);
    assert_string_equal(b3solver_status_name(B3SOLVER_ERROR_FORMAT), "B3SOLVER_ERROR_FORMAT");
    assert_non_null(b3solver_status_name((b3solver_status)1000));
    b3solver_destroy(NULL);
}

static void structs_from_a_newer_header_work_until_a_new_field_is_set(void **state)
{
    struct {
        b3solver_options known;
        uint64_t newer;
    } options = {B3SOLVER_OPTIONS_INIT, 0};
    options.known.size = sizeof options;
    options.known.device = "host";
    b3solver *solver = NULL;
    assert_int_equal(b3solver_create(&options.known, &solver), B3SOLVER_OK);
    b3solver_destroy(solver);
    options.newer = 1;
    assert_int_equal(b3solver_create(&options.known, &solver), B3SOLVER_ERROR_INVALID_ARGUMENT);

    struct {
        b3solver_device_info known;
        uint64_t newer;
    } info = {B3SOLVER_DEVICE_INFO_INIT, 1};
    info.known.size = sizeof info;
    assert_int_equal(b3solver_get_device(*state, &info.known), B3SOLVER_OK);
    assert_int_equal(info.known.size, sizeof info);
    assert_int_equal(info.newer, 0);
    assert_non_null(info.known.id);
}

static void an_adopted_queue_is_retained(void **state)
{
    b3solver *owner = *state, *solver = NULL;
    cl_command_queue queue =
        clCreateCommandQueue(test_context(owner), owner->rt.device.id, 0, NULL);
    b3solver_options options = test_options();
    options.device = "ignored on a queue";
    assert_int_equal(b3solver_create_on_queue(queue, &options, &solver), B3SOLVER_OK);
    clReleaseCommandQueue(queue);
    assert_ptr_equal(b3solver_get_queue(solver), queue);
    assert_ptr_equal(solver->rt.device.id, owner->rt.device.id);
    assert_ok(solver, b3solver_finish(&solver->rt));
    b3solver_destroy(solver);
}

int main(void)
{
    test_program_needs_device();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ranking_prefers_discrete_then_integrated_then_cpu),
        cmocka_unit_test(every_listed_device_is_found_by_index_and_name),
        cmocka_unit_test(a_missing_device_is_an_error_that_lists_the_choices),
        cmocka_unit_test(the_environment_chooses_only_when_the_caller_does_not),
        cmocka_unit_test(bad_options_are_named),
        cmocka_unit_test(structs_from_a_newer_header_work_until_a_new_field_is_set),
        cmocka_unit_test(an_adopted_queue_is_retained),
    };
    return cmocka_run_group_tests(tests, test_setup_solver, test_teardown_solver);
}
