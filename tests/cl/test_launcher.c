/* Launching, ordering and tracing, with the fill kernel as the guinea pig. */
#include "support.h"

#include "api/solver.h"
#include "backend/launcher.h"

#include <b3solver/primitives.h>

enum { WORDS = 100 };

static runtime *begin(b3solver *solver)
{
    assert_int_equal(b3solver_enter(&solver->rt), B3SOLVER_OK);
    b3solver_begin_commands(&solver->rt, 0, NULL);
    return &solver->rt;
}

static void fill(runtime *rt, const device_buffer *words, uint32_t value)
{
    LAUNCH(rt, KERNEL_FILL, 1, 256, ARG_BUFFER(words), ARG_U32(0), ARG_U32(WORDS), ARG_U32(WORDS),
           ARG_VALUE(value));
}

static void assert_filled(const b3solver *solver, cl_mem mem, uint32_t value)
{
    uint32_t words[WORDS];
    test_read_buffer(solver, mem, words, sizeof words);
    for (int i = 0; i < WORDS; i++)
        assert_int_equal(words[i], value);
}

static cl_mem zeros(const b3solver *solver)
{
    const uint32_t words[WORDS] = {0};
    return test_create_buffer(solver, words, sizeof words);
}

/* Drivers hand out a freed handle again, so equal handles must not pass for equal buffers. */
static void changed_arguments_reach_the_kernel(void **state)
{
    runtime *rt = begin(*state);
    device_buffer own = {0};
    for (uint32_t round = 0; round < 8; round++) {
        b3solver_reserve_buffer(rt, &own, WORDS * sizeof(uint32_t));
        fill(rt, &own, 1);
        fill(rt, &own, 2);
        assert_filled(*state, own.mem, 2);
        b3solver_release_buffer(rt, &own);
    }
    for (uint32_t round = 0; round < 8; round++) {
        cl_mem callers = zeros(*state);
        fill(rt, BORROWED(callers), 2);
        assert_filled(*state, callers, 2);
        test_release_buffer(callers);
    }
    assert_ok(*state, b3solver_finish(rt));
    assert_int_equal(rt->launches, 24);
}

static void a_failure_sticks_until_the_next_call(void **state)
{
    runtime *rt = begin(*state);
    cl_mem mem = zeros(*state);
    uint64_t too_wide = 0;
    LAUNCH(rt, KERNEL_FILL, 1, 1, ARG_MEM(mem), ARG_VALUE(too_wide));
    fill(rt, BORROWED(mem), 1);
    cl_event done = NULL;
    assert_refused(*state, b3solver_end_commands(rt, &done), B3SOLVER_ERROR_OPENCL,
                   "clSetKernelArg 1 for fill_words failed with CL_INVALID_ARG_SIZE");
    assert_null(done);
    assert_filled(*state, mem, 0);

    fill(begin(*state), BORROWED(mem), 1);
    assert_ok(*state, b3solver_finish(rt));
    assert_filled(*state, mem, 1);
    test_release_buffer(mem);
}

static void limits_are_checked_before_the_driver_sees_them(void **state)
{
    runtime *rt = begin(*state);
    LAUNCH(rt, KERNEL_FILL, 0, 64, ARG_MEM(NULL));
    LAUNCH_ITEMS(rt, KERNEL_FILL, 0, 64, ARG_MEM(NULL));
    assert_ok(*state, b3solver_finish(rt));
    LAUNCH(rt, KERNEL_FILL, 1, 64, ARG_LOCAL((size_t)rt->local_memory_bytes + 1));
    assert_refused(*state, b3solver_finish(rt), B3SOLVER_ERROR_LIMIT, "local memory");
    assert_int_equal(rt->launches, 0);
}

static void every_kernel_fits_the_least_that_opencl_promises(void **state)
{
    runtime *rt = begin(*state);
    for (int i = 0; i < KERNEL_COUNT; i++) {
        assert_int_equal(b3solver_find_kernel(b3solver_kernel_name(i)), i);
        assert_in_range(b3solver_group_size(rt, i, 1000), 1, rt->group_limit);
        assert_in_range(rt->kernels[i].local_bytes, 0, 32768);
        b3solver_enter(rt); /* a kernel may exist under the other tuning alone */
    }
    assert_int_equal(b3solver_find_kernel("no_such_kernel"), KERNEL_COUNT);
}

typedef struct trace_tally {
    uint32_t launches;
    b3solver_launch_info last;
} trace_tally;

static void tally(void *user, const b3solver_launch_info *info)
{
    trace_tally *seen = user;
    assert_true(info->start_ns >= seen->last.start_ns && info->end_ns >= info->start_ns);
    seen->launches++;
    seen->last = *info;
}

static void check_tracing(b3solver *solver)
{
    trace_tally seen = {0};
    cl_mem mem = zeros(solver);
    assert_ok(solver, b3solver_set_trace(solver, tally, &seen));
    runtime *rt = begin(solver);
    rt->stage = "testing";
    for (uint32_t i = 0; i < MAX_PENDING_TRACES + 10; i++)
        fill(rt, BORROWED(mem), i);
    LAUNCH_ITEMS(rt, KERNEL_FILL, 17, 12, ARG_MEM(mem), ARG_U32(0), ARG_U32(0), ARG_U32(0),
                 ARG_U32(0));
    assert_ok(solver, b3solver_end_commands(rt, NULL));
    assert_int_equal(seen.launches, MAX_PENDING_TRACES + 11);
    assert_string_equal(seen.last.stage, "testing");
    assert_string_equal(seen.last.kernel, "fill_words");
    assert_int_equal(seen.last.group_size, rt->group_limit < 8 ? rt->group_limit : 8);
    assert_int_equal(seen.last.group_count, (17 + seen.last.group_size - 1) / seen.last.group_size);

    assert_ok(solver, b3solver_set_trace(solver, NULL, NULL));
    fill(begin(solver), BORROWED(mem), 0);
    assert_ok(solver, b3solver_finish(rt));
    assert_int_equal(seen.launches, MAX_PENDING_TRACES + 11);
    test_release_buffer(mem);
}

static void traces_come_in_order_with_and_without_profiling(void **state)
{
    check_tracing(*state);
    b3solver_options options = test_options();
    options.profiling = 1;
    b3solver *profiled = test_create_solver(&options);
    check_tracing(profiled);
    b3solver_destroy(profiled);
}

static void watch(void *user, runtime *rt, const launch *work, bool after)
{
    b3solver_read_mem(rt, (uint32_t *)user + after, argument_mem(&work->arguments[0]), 0, 4);
}

static void an_observer_sees_buffers_before_and_after(void **state)
{
    runtime *rt = begin(*state);
    uint32_t seen[2] = {1, 1};
    cl_mem mem = zeros(*state);
    rt->observer = watch;
    rt->observer_user = seen;
    fill(rt, BORROWED(mem), 5);
    rt->observer = NULL;
    assert_ok(*state, b3solver_finish(rt));
    assert_int_equal(seen[0], 0);
    assert_int_equal(seen[1], 5);
    test_release_buffer(mem);
}

/* The calls return while the event that they wait for is still unset. */
static void check_ordering(b3solver *solver)
{
    cl_mem mem = zeros(solver);
    cl_event gate = clCreateUserEvent(test_context(solver), NULL), done = NULL;
    assert_ok(solver, b3solver_enqueue_fill(solver, mem, 0, WORDS, 1, 1, &gate, NULL));
    for (uint32_t value = 2; value < 20; value++)
        assert_ok(solver, b3solver_enqueue_fill(solver, mem, 0, WORDS, value, 0, NULL, NULL));
    assert_ok(solver, b3solver_enqueue_fill(solver, NULL, 0, 0, 0, 0, NULL, &done));
    cl_int progress = CL_COMPLETE;
    clGetEventInfo(done, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof progress, &progress, NULL);
    assert_true(progress > CL_COMPLETE);

    assert_int_equal(clSetUserEventStatus(gate, CL_COMPLETE), CL_SUCCESS);
    assert_int_equal(clWaitForEvents(1, &done), CL_SUCCESS);
    assert_filled(solver, mem, 19);
    clReleaseEvent(done);
    clReleaseEvent(gate);
    test_release_buffer(mem);
}

static void work_waits_for_its_events_on_either_kind_of_queue(void **state)
{
    b3solver *owner = *state, *solver = NULL;
    check_ordering(owner);
    cl_command_queue queue = clCreateCommandQueue(test_context(owner), owner->rt.device.id,
                                                  CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, NULL);
    if (!queue)
        skip();
    const b3solver_options options = test_options();
    assert_int_equal(b3solver_create_on_queue(queue, &options, &solver), B3SOLVER_OK);
    check_ordering(solver);
    b3solver_destroy(solver);
    clReleaseCommandQueue(queue);
}

int main(void)
{
    test_program_needs_device();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(changed_arguments_reach_the_kernel),
        cmocka_unit_test(a_failure_sticks_until_the_next_call),
        cmocka_unit_test(limits_are_checked_before_the_driver_sees_them),
        cmocka_unit_test(every_kernel_fits_the_least_that_opencl_promises),
        cmocka_unit_test(traces_come_in_order_with_and_without_profiling),
        cmocka_unit_test(an_observer_sees_buffers_before_and_after),
        cmocka_unit_test(work_waits_for_its_events_on_either_kind_of_queue),
    };
    return cmocka_run_group_tests(tests, test_setup_solver, test_teardown_solver);
}
