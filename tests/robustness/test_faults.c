/* Fails every OpenCL call and every allocation of a solver's life in turn. */
#include "shim.h"
#include "trial.h"

#include <b3solver/capture.h>

#include <string.h>

/* One life of a solver, in which at most one fault strikes. */
typedef struct life {
    b3solver_options options;
    counted_memory memory;
    char error[512];
    cl_command_queue queue; /* to adopt, or NULL */
    b3solver *solver;
    const trial *input, *expected; /* of the story's problem */
    bool in_buffers;
    b3solver_capture *capture;
    unsigned char saved_cache[8192];
    size_t saved_bytes;
} life;

/* A step may be repeated after a failure. When it succeeds, it checks its own result. */
typedef b3solver_status step(life *now);

typedef enum fault { FAULT_ALLOCATION, FAULT_CALL, FAULT_FOR_GOOD } fault;

/* Only the library's calls are numbered and failed, not the test's own. */
#define ARMED(call) (shim.armed = true, disarm(call))

static b3solver_status disarm(b3solver_status status)
{
    shim.armed = false;
    return status;
}

/* ---- Steps ----------------------------------------------------------------------------------- */

static b3solver_status create(life *now)
{
    b3solver_status status =
        ARMED(now->queue ? b3solver_create_on_queue(now->queue, &now->options, &now->solver)
                         : b3solver_create(&now->options, &now->solver));
    assert_true((status == B3SOLVER_OK) == (now->solver != NULL));
    if (status != B3SOLVER_OK)
        assert_int_equal(now->memory.live, 0);
    return status;
}

static b3solver_status solve(life *now)
{
    trial t = trial_copy(now->input);
    if (now->in_buffers)
        trial_upload(now->solver, &t);
    b3solver_status status = ARMED(trial_call(now->solver, &t));
    if (status == B3SOLVER_OK)
        status = ARMED(b3solver_wait(now->solver, NULL));
    trial_download(now->solver, &t);
    if (status == B3SOLVER_OK && now->expected)
        assert_trials_equal(&t, now->expected);
    trial_free(&t);
    return status;
}

static b3solver_status reserve(life *now)
{
    b3solver_capacity capacity = B3SOLVER_CAPACITY_INIT;
    capacity.uses = B3SOLVER_USE_HOST_ARRAYS;
    capacity.body_count = capacity.contact_count = 1000;
    return ARMED(b3solver_reserve(now->solver, &capacity));
}

static b3solver_status stage(life *now)
{
    void *kept = NULL, *freed = NULL;
    b3solver_status status = ARMED(b3solver_alloc_staging(now->solver, 64, &kept));
    if (status == B3SOLVER_OK)
        status = ARMED(b3solver_alloc_staging(now->solver, 64, &freed));
    return status == B3SOLVER_OK ? ARMED(b3solver_free_staging(now->solver, freed)) : status;
}

static void ignore_launch(void *user, const b3solver_launch_info *launch)
{
    (void)user;
    (void)launch;
}

static b3solver_status trace(life *now)
{
    return ARMED(b3solver_set_trace(now->solver, ignore_launch, NULL));
}

static b3solver_status solve_and_save_cache(life *now)
{
    assert_ok(now->solver, b3solver_enable_bullet3_cache(now->solver, 1));
    assert_ok(now->solver, b3solver_clear_bullet3_cache(now->solver));
    b3solver_status status = solve(now);
    if (status != B3SOLVER_OK)
        return status;
    return ARMED(b3solver_save_bullet3_cache(now->solver, now->saved_cache, sizeof now->saved_cache,
                                             &now->saved_bytes));
}

static b3solver_status restore_cache_and_solve(life *now)
{
    assert_ok(now->solver, b3solver_enable_bullet3_cache(now->solver, 0));
    b3solver_status status =
        ARMED(b3solver_restore_bullet3_cache(now->solver, now->saved_cache, now->saved_bytes));
    now->expected = NULL; /* a warm solve has other bits */
    return status == B3SOLVER_OK ? solve(now) : status;
}

static b3solver_status solve_and_take(life *now)
{
    b3solver_status status = solve(now);
    return status == B3SOLVER_OK ? ARMED(b3solver_take_capture(now->solver, &now->capture))
                                 : status;
}

static b3solver_status capture_solve(life *now)
{
    assert_ok(now->solver, b3solver_capture_next_solve(now->solver));
    return solve_and_take(now);
}

static b3solver_status capture_launch(life *now)
{
    assert_ok(now->solver, b3solver_capture_next_launch(now->solver, NULL, 0));
    return solve_and_take(now);
}

static b3solver_status replay(life *now)
{
    return ARMED(
        b3solver_replay(now->solver, now->capture, B3SOLVER_REPLAY_AS_CAPTURED, NULL, NULL));
}

/* ---- Lives ----------------------------------------------------------------------------------- */

static void expect_lost_for_good(life *now)
{
    trial t = trial_copy(now->input);
    for (int again = 0; again < 2; again++) {
        assert_refused(now->solver, trial_call(now->solver, &t), B3SOLVER_ERROR_LOST, "lost");
        assert_status(now->solver, b3solver_wait(now->solver, NULL), B3SOLVER_ERROR_LOST);
    }
    assert_trials_equal(&t, now->input);
    trial_free(&t);
}

/* Returns whether the solver lives on. */
static bool take_step(life *now, step *next)
{
    b3solver_status status = next(now);
    if (status == B3SOLVER_OK)
        return true;
    const char *message = now->solver ? b3solver_last_error(now->solver) : now->error;
    bool explained =
        now->memory.refused ? status == B3SOLVER_ERROR_OUT_OF_MEMORY : shim.failed != NULL;
    if (!explained || !*message || status == B3SOLVER_ERROR_BAD_RECORDS ||
        status == B3SOLVER_ERROR_MISMATCH)
        fail_msg("%s \"%s\" after call %u, %s, failed", b3solver_status_name(status), message,
                 (unsigned)shim.fail_call, shim.failed ? shim.failed : "an allocation");
    if (now->solver)
        assert_int_equal(b3solver_is_lost(now->solver), status == B3SOLVER_ERROR_LOST);
    if (b3solver_is_lost(now->solver)) {
        assert_true(shim.keep_failing);
        expect_lost_for_good(now);
    }
    if (shim.keep_failing)
        return false;
    status = next(now);
    if (status != B3SOLVER_OK)
        fail_msg("no recovery from call %u, %s: %s", (unsigned)shim.fail_call,
                 shim.failed ? shim.failed : "an allocation", b3solver_last_error(now->solver));
    return true;
}

/* Returns whether the fault struck, which it does until `number` is past the last call. */
static bool live(const life *plan, step *const *steps, fault kind, uint64_t number)
{
    static const cl_int codes[] = {CL_OUT_OF_RESOURCES, CL_OUT_OF_HOST_MEMORY,
                                   CL_MEM_OBJECT_ALLOCATION_FAILURE};
    life now = *plan;
    now.options.error = now.error;
    now.options.error_size = sizeof now.error;
    trial_count_memory(&now.options, &now.memory);
    now.memory.refuse_call = kind == FAULT_ALLOCATION ? number : 0;
    int64_t objects = shim.live_objects;
    shim.calls = 0;
    shim.failed = NULL;
    shim.fail_call = kind == FAULT_ALLOCATION ? 0 : number;
    shim.keep_failing = kind == FAULT_FOR_GOOD;
    shim.fail_with = codes[number % COUNT_OF(codes)];

    while (*steps && take_step(&now, *steps))
        steps++;
    shim.armed = true;
    b3solver_destroy(now.solver);
    shim.armed = false;
    b3solver_free_capture(now.capture);
    if (now.memory.live != 0 || shim.live_objects != objects)
        fail_msg("%d blocks and %d objects leaked after call %u, %s", (int)now.memory.live,
                 (int)(shim.live_objects - objects), (unsigned)number,
                 shim.failed ? shim.failed : "an allocation");
    return shim.failed || now.memory.refused;
}

static trial solved_with_cache(const trial *input)
{
    b3solver *host = test_create_host_solver();
    trial t = trial_copy(input);
    assert_ok(host, b3solver_enable_bullet3_cache(host, 1));
    assert_ok(host, trial_call(host, &t));
    b3solver_destroy(host);
    return t;
}

static void fail_everything(life plan, bool bullet3, step *const *steps)
{
    trial input = trial_islands(bullet3, 1);
    trial expected =
        steps[1] == solve_and_save_cache ? solved_with_cache(&input) : trial_solved(&input);
    plan.input = &input;
    plan.expected = &expected;
    uint64_t struck[3] = {0};
    for (fault kind = FAULT_ALLOCATION; kind <= FAULT_FOR_GOOD; kind++) {
        while (live(&plan, steps, kind, struck[kind] + 1))
            struck[kind]++;
    }
    print_message("failed %u allocations and %u calls\n", (unsigned)struck[FAULT_ALLOCATION],
                  (unsigned)struck[FAULT_CALL]);
    assert_true(struck[FAULT_ALLOCATION] > 0);
    assert_true(struck[FAULT_CALL] > 0 || strcmp(plan.options.device, "host") == 0);
    trial_free(&input);
    trial_free(&expected);
}

#define STEPS(...) ((step *const[]){create, __VA_ARGS__, NULL})

static void in_host_arrays(void **state)
{
    (void)state;
    fail_everything((life){.options = test_options()}, false, STEPS(stage, solve, reserve, solve));
}

static void in_buffers_on_an_out_of_order_queue(void **state)
{
    life plan = {.options = test_options(), .in_buffers = true};
    plan.queue = trial_out_of_order_queue(*state);
    fail_everything(plan, false, STEPS(solve));
    clReleaseCommandQueue(plan.queue);
}

static void with_the_cache(void **state)
{
    (void)state;
    fail_everything((life){.options = test_options(), .in_buffers = true}, true,
                    STEPS(solve_and_save_cache, restore_cache_and_solve));
}

static void while_capturing_a_solve(void **state)
{
    (void)state;
    fail_everything((life){.options = test_options(), .in_buffers = true}, true,
                    STEPS(capture_solve, replay));
}

static void while_tracing_and_capturing_a_launch(void **state)
{
    (void)state;
    life plan = {.options = test_options()};
    plan.options.profiling = 1;
    fail_everything(plan, true, STEPS(trace, capture_launch, replay));
}

static void on_the_host_back_end(void **state)
{
    (void)state;
    life plan = {.options = B3SOLVER_OPTIONS_INIT};
    plan.options.device = "host";
    fail_everything(plan, false, STEPS(stage, solve, reserve, capture_solve, replay));
    fail_everything(plan, true, STEPS(solve_and_save_cache, restore_cache_and_solve));
}

int main(void)
{
    test_program_needs_device();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(in_host_arrays),
        cmocka_unit_test(in_buffers_on_an_out_of_order_queue),
        cmocka_unit_test(with_the_cache),
        cmocka_unit_test(while_capturing_a_solve),
        cmocka_unit_test(while_tracing_and_capturing_a_launch),
        cmocka_unit_test(on_the_host_back_end),
    };
    shim_reuse();
    int failures = cmocka_run_group_tests(tests, test_setup_solver, test_teardown_solver);
    shim_reset();
    return failures;
}
