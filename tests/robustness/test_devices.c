/* Devices, drivers and queues that are unlike the one at hand. */
#include "api/solver.h"
#include "shim.h"
#include "trial.h"

#include <stdlib.h>
#include <string.h>

static int reset_shim(void **state)
{
    (void)state;
    shim_reset();
    return 0;
}

static void expect_right_answer(b3solver *solver, trial input, bool in_buffers)
{
    trial expected = trial_solved(&input);
    assert_ok(solver, trial_solve(solver, &input, in_buffers, NULL));
    assert_trials_equal(&input, &expected);
    trial_free(&input);
    trial_free(&expected);
}

static void a_failed_build_gives_its_log(void **state)
{
    (void)state;
    char error[2048];
    kept_log log;
    b3solver_options options = test_options();
    options.error = error;
    options.error_size = sizeof error;
    trial_keep_log(&options, &log);
    shim.source = "__kernel void broken(void) { name_that_nobody_declared = 1; }";
    int64_t objects = shim.live_objects;
    b3solver *solver = NULL;
    assert_int_equal(b3solver_create(&options, &solver), B3SOLVER_ERROR_BUILD);
    assert_null(solver);
    assert_non_null(strstr(error, "name_that_nobody_declared"));
    assert_non_null(strstr(log.text, "name_that_nobody_declared"));
    assert_int_equal(shim.live_objects, objects);
}

static void without_a_platform_the_host_solves(void **state)
{
    (void)state;
    shim.no_platform = true;
    uint32_t count = 1;
    assert_int_equal(b3solver_count_devices(&count), B3SOLVER_OK);
    assert_int_equal(count, 0);

    b3solver_options options = B3SOLVER_OPTIONS_INIT;
    options.device = "gpu";
    b3solver *solver = NULL;
    assert_int_equal(b3solver_create(&options, &solver), B3SOLVER_ERROR_NO_DEVICE);
    options.device = getenv("B3SOLVER_DEVICE") ? "host" : NULL;
    solver = test_create_solver(&options);
    assert_null(b3solver_get_queue(solver));
    expect_right_answer(solver, trial_islands(false, 2), false);
    b3solver_device_problem problem = B3SOLVER_DEVICE_PROBLEM_INIT;
    assert_status(solver, b3solver_enqueue_contacts(solver, NULL, &problem, 0, NULL, NULL),
                  B3SOLVER_ERROR_NO_DEVICE);
    b3solver_destroy(solver);
}

/* The shim refuses larger groups, and the launcher more local memory. */
static void expect_small_device_to_work(size_t device_limit, size_t kernel_limit,
                                        cl_ulong local_memory)
{
    shim.device_group_limit = device_limit;
    shim.kernel_group_limit = kernel_limit;
    shim.local_memory = local_memory;
    b3solver_options options = test_options();
    options.tuning = B3SOLVER_TUNING_GPU;
    b3solver *solver = test_create_solver(&options);
    expect_right_answer(solver, trial_native("bricks", 14), true);
    expect_right_answer(solver, trial_islands(false, 4), true);
    expect_right_answer(solver, trial_bullet3("tray", 20), true);
    b3solver_destroy(solver);
}

static void groups_of_1(void **state)
{
    (void)state;
    expect_small_device_to_work(1, 0, 8192);
}

/* Here the limit is the kernels' own, below the device's, as when they need many registers. The
 * sort's local memory fits only a program for smaller groups. */
static void groups_of_64(void **state)
{
    (void)state;
    expect_small_device_to_work(256, 64, 16384);
}

static void groups_of_256(void **state)
{
    (void)state;
    expect_small_device_to_work(256, 0, 32768);
}

/* test_kernels runs the wider kernels under the simulator, which builds them quickly. */
static void a_cpus_vectors_set_the_lanes(void **state)
{
    (void)state;
    static const uint32_t widths[][2] = {{4, 8}, {8, 8}, {16, 16}, {32, 16}};
    b3solver_options options = test_options();
    options.tuning = B3SOLVER_TUNING_CPU;
    shim.source = STAND_IN_SOURCE;
    for (size_t i = 0; i < COUNT_OF(widths); i++) {
        shim.vector_floats = widths[i][0];
        b3solver *solver = test_create_solver(&options);
        assert_int_equal(solver->rt.lanes, widths[i][1]);
        b3solver_destroy(solver);
    }
}

static void an_out_of_order_queue_keeps_the_callers_order(void **state)
{
    cl_command_queue queue = trial_out_of_order_queue(*state);
    b3solver_options options = test_options();
    b3solver *solver = NULL;
    assert_int_equal(b3solver_create_on_queue(queue, &options, &solver), B3SOLVER_OK);
    clReleaseCommandQueue(queue); /* the solver retains it */
    for (int entry = 0; entry < ENTRY_POINTS; entry++)
        expect_right_answer(
            solver, IS_BULLET3(entry) ? trial_bullet3("bricks", 8) : trial_native("bricks", 8),
            IN_BUFFERS(entry));

    /* Bullet3's entry point takes no events, so it must order itself on both sides. */
    trial t = trial_bullet3("bricks", 8), expected = trial_solved(&t);
    trial_upload(solver, &t);
    cl_mem bodies = t.device[ARRAY_BULLET3_BODIES];
    size_t bytes = (size_t)job_array_bytes(&t, ARRAY_BULLET3_BODIES);
    void *solved = test_array(bytes, 1);
    test_write_buffer(solver, bodies, solved, bytes);
    cl_event gate = clCreateUserEvent(test_context(solver), NULL);
    clEnqueueWriteBuffer(queue, bodies, CL_FALSE, 0, bytes, BULLET3_BODIES(&t), 1, &gate, NULL);
    assert_ok(solver, trial_call(solver, &t));
    clEnqueueReadBuffer(queue, bodies, CL_FALSE, 0, bytes, solved, 0, NULL, NULL);
    clSetUserEventStatus(gate, CL_COMPLETE);
    assert_int_equal(clFinish(queue), CL_SUCCESS);
    assert_memory_equal(solved, BULLET3_BODIES(&expected), bytes);
    clReleaseEvent(gate);
    free(solved);
    trial_free(&t);
    trial_free(&expected);
    b3solver_destroy(solver);
}

static cl_int event_status(cl_event event)
{
    cl_int status = CL_COMPLETE;
    clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
    return status;
}

/* Nothing can run until the gate opens, and meanwhile every kind of waiting fails. The sizes grow,
 * so this holds even for calls that allocate. */
static void enqueued_calls_never_wait(void **state)
{
    (void)state;
    b3solver *solver = test_create_solver(NULL);
    assert_ok(solver, b3solver_enable_bullet3_cache(solver, 1));
    trial trials[] = {trial_islands(false, 2), trial_bullet3("bricks", 3),
                      trial_native("bricks", 6), trial_bullet3("bricks", 7)};
    trial expected = trial_solved(&trials[2]);
    for (size_t i = 0; i < COUNT_OF(trials); i++)
        trial_upload(solver, &trials[i]);
    cl_event gate = clCreateUserEvent(test_context(solver), NULL), done = NULL;

    shim.armed = shim.forbid_waiting = true;
    b3solver_device_problem problem = trial_device_problem(&trials[0]);
    b3solver_status status =
        b3solver_enqueue_contacts(solver, &trials[0].params, &problem, 1, &gate, &done);
    for (size_t i = 1; status == B3SOLVER_OK && i < COUNT_OF(trials); i++)
        status = trial_call(solver, &trials[i]);
    shim.armed = false;
    cl_int before_the_gate = event_status(done);
    clSetUserEventStatus(gate, CL_COMPLETE);

    assert_ok(solver, status);
    assert_true(before_the_gate > CL_COMPLETE);
    assert_ok(solver, b3solver_wait(solver, NULL));
    assert_int_equal(event_status(done), CL_COMPLETE);
    trial_download(solver, &trials[2]);
    assert_trials_equal(&trials[2], &expected);
    for (size_t i = 0; i < COUNT_OF(trials); i++)
        trial_free(&trials[i]);
    trial_free(&expected);
    clReleaseEvent(gate);
    clReleaseEvent(done);
    b3solver_destroy(solver);
}

static void expect_too_large(b3solver_status expected)
{
    b3solver *solver = test_create_solver(NULL);
    trial t = trial_native("bricks", 17), original = trial_copy(&t);
    for (int in_buffers = 0; in_buffers < 2; in_buffers++) {
        assert_refused(solver, trial_solve(solver, &t, in_buffers, NULL), expected, "bytes");
        assert_trials_equal(&t, &original);
        expect_right_answer(solver, trial_islands(false, 1), in_buffers);
    }
    trial_free(&t);
    trial_free(&original);
    b3solver_destroy(solver);
}

static void a_problem_past_the_devices_memory_is_refused(void **state)
{
    (void)state;
    shim.global_memory = 2 << 20;
    expect_too_large(B3SOLVER_ERROR_OUT_OF_MEMORY);
}

static void a_problem_past_the_largest_buffer_is_refused(void **state)
{
    (void)state;
    shim.largest_buffer = 1 << 20;
    expect_too_large(B3SOLVER_ERROR_LIMIT);
}

static void a_reset_gpu_is_lost_at_the_wait(void **state)
{
    (void)state;
    b3solver *solver = test_create_solver(NULL);
    trial t = trial_islands(false, 1);
    trial_upload(solver, &t);
    assert_ok(solver, trial_call(solver, &t));
    shim.reset = true;
    assert_refused(solver, b3solver_wait(solver, NULL), B3SOLVER_ERROR_LOST, "lost");
    assert_true(b3solver_is_lost(solver));
    assert_status(solver, trial_call(solver, &t), B3SOLVER_ERROR_LOST);
    shim.reset = false;
    trial_download(solver, &t);
    trial_free(&t);
    b3solver_destroy(solver);
}

/* Replaces the trial's buffers with ones that use host memory, `offset` bytes past a page. */
static void use_host_memory(b3solver *solver, trial *t, size_t offset, void *blocks[ARRAY_COUNT])
{
    enum { PAGE = 4096 };
    trial_upload(solver, t);
    for (caller_array array = 0; array < ARRAY_COUNT; array++) {
        size_t bytes = (size_t)job_array_bytes(t, array);
        if (!t->device[array])
            continue;
        char *start = blocks[array] = test_array(bytes + 2 * (size_t)PAGE, 1);
        start += PAGE - (uintptr_t)start % PAGE + offset;
        memcpy(start, t->host[array], bytes);
        test_release_buffer(t->device[array]);
        t->device[array] =
            clCreateBuffer(test_context(solver), CL_MEM_USE_HOST_PTR, bytes, start, NULL);
    }
}

static void expect_alignment(b3solver *solver, trial t, size_t offset, bool refused)
{
    trial expected = refused ? trial_copy(&t) : trial_solved(&t);
    void *blocks[ARRAY_COUNT] = {0};
    use_host_memory(solver, &t, offset, blocks);
    if (refused && solver->rt.device.type != B3SOLVER_DEVICE_DISCRETE_GPU) {
        assert_refused(solver, trial_call(solver, &t), B3SOLVER_ERROR_INVALID_ARGUMENT, "aligned");
    } else if (!refused) {
        assert_ok(solver, trial_call(solver, &t));
        assert_ok(solver, b3solver_wait(solver, NULL));
    }
    trial_download(solver, &t);
    assert_trials_equal(&t, &expected);
    trial_free(&t);
    trial_free(&expected);
    for (caller_array array = 0; array < ARRAY_COUNT; array++)
        free(blocks[array]);
}

static void host_memory_in_buffers_is_solved_or_refused_by_its_alignment(void **state)
{
    b3solver *solver = *state;
    size_t needed = solver->rt.lanes > 1 ? 4 : 16;
    expect_alignment(solver, trial_islands(false, 2), needed, false);
    expect_alignment(solver, trial_islands(true, 2), needed, false);
    expect_alignment(solver, trial_native("walkers", 2), needed, false);
    expect_alignment(solver, trial_islands(false, 2), needed / 2, true);
    b3solver_options options = test_options();
    options.tuning = B3SOLVER_TUNING_GPU;
    solver = test_create_solver(&options);
    expect_alignment(solver, trial_islands(true, 2), 4, true);
    b3solver_destroy(solver);
}

int main(void)
{
    test_program_needs_device();
#define TEST(name) cmocka_unit_test_teardown(name, reset_shim)
    const struct CMUnitTest tests[] = {
        TEST(a_failed_build_gives_its_log),
        TEST(without_a_platform_the_host_solves),

        TEST(an_out_of_order_queue_keeps_the_callers_order),
        TEST(enqueued_calls_never_wait),
        TEST(a_problem_past_the_devices_memory_is_refused),
        TEST(a_problem_past_the_largest_buffer_is_refused),
        TEST(a_reset_gpu_is_lost_at_the_wait),
        TEST(host_memory_in_buffers_is_solved_or_refused_by_its_alignment),
        TEST(groups_of_1),
        TEST(groups_of_64),
        TEST(groups_of_256),
        TEST(a_cpus_vectors_set_the_lanes),
    };
    return cmocka_run_group_tests(tests, test_setup_solver, test_teardown_solver);
}
