/* The host back end's vectors and threads, and the small solves that a device leaves to it. */
#include "engine.h"

#include "api/solver.h"
#include "backend/host_kernels.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_THREADS = 7, SHAPES = 7 };

/* Islands large and small, crowds, global batches, joints and both formats. The last is large
 * enough for several threads to group its units, and has no sort to hide their order. */
static trial tangle_of(uint32_t number)
{
    static const tangle shapes[SHAPES] = {
        {.bodies = 1500, .contacts = 4200, .hubs = 3, .plain = true},
        {.bodies = 900, .contacts = 2100, .joints = 200, .typed_joints = 40, .rich = true},
        {.bodies = 2000, .contacts = 3500, .worlds = 50, .placing = PLACED_EQUALLY},
        {.bodies = 1200, .contacts = 3300, .placing = PLACED_AT_RANDOM},
        {.bodies = 3000, .contacts = 7500, .hubs = 4, .bullet3 = true},
        {.bodies = 3, .contacts = 1},
        {.bodies = 9000, .contacts = 3 * HOST_GROUPED_UNITS + 1, .bullet3 = true}};
    tangle shape = shapes[number];
    shape.seed = 100 + number;
    trial made = tangle_trial(shape);
    made.params.max_substeps = made.bullet3 ? 0 : 5;
    made.params.flags |= number == SHAPES - 1 ? B3SOLVER_FLAG_NO_SORT : 0;
    return made;
}

static b3solver *create_host(b3solver_options options)
{
    b3solver *solver = NULL;
    options.device = "host";
    assert_int_equal(b3solver_create(&options, &solver), B3SOLVER_OK);
    solver->rt.hurries_impacts = true;
    return solver;
}

/* The reference is the portable code on one thread. */
static void expect_same_bits(b3solver **solvers, size_t count)
{
    b3solver_options options = B3SOLVER_OPTIONS_INIT;
    options.thread_count = 1;
    b3solver *portable = create_host(options);
    portable->rt.host_kernels = b3solver_choose_host_kernels(1);
    for (uint32_t number = 0; number < SHAPES; number++) {
        trial input = tangle_of(number), expected = trial_copy(&input);
        assert_ok(portable, trial_solve(portable, &expected, false, NULL));
        for (size_t i = 0; i < count; i++)
            expect_solution(solvers[i], &input, &expected, false);
        trial_free(&input);
        trial_free(&expected);
    }
    b3solver_destroy(portable);
    for (size_t i = 0; i < count; i++)
        b3solver_destroy(solvers[i]);
}

static void every_width_of_vector_gives_the_same_bits(void **state)
{
    (void)state;
    b3solver *solvers[3];
    size_t count = 0;
    for (uint32_t lanes = 4; lanes <= MOST_LANES; lanes *= 2) {
        if (b3solver_choose_host_kernels(lanes)->lanes != lanes)
            continue;
        solvers[count] = create_host((b3solver_options)B3SOLVER_OPTIONS_INIT);
        solvers[count++]->rt.host_kernels = b3solver_choose_host_kernels(lanes);
    }
    if (count == 0)
        skip();
    expect_same_bits(solvers, count);
}

/* A job system with every worker busy elsewhere. */
static void run_backwards(void *user, uint32_t count, b3solver_task_fn *task, void *data)
{
    uint32_t *most = user;
    *most = count > *most ? count : *most;
    while (count > 0)
        task(data, --count);
}

typedef struct errand {
    b3solver_task_fn *task;
    void *data;
    uint32_t index;
} errand;

static void *run_errand(void *given)
{
    const errand *e = given;
    e->task(e->data, e->index);
    return NULL;
}

static void run_on_new_threads(void *user, uint32_t count, b3solver_task_fn *task, void *data)
{
    pthread_t threads[MOST_THREADS];
    errand errands[MOST_THREADS];
    uint32_t *most = user;
    assert_in_range(count, 1, MOST_THREADS);
    *most = count > *most ? count : *most;
    for (uint32_t i = 0; i < count; i++) {
        errands[i] = (errand){task, data, i};
        assert_int_equal(pthread_create(&threads[i], NULL, run_errand, &errands[i]), 0);
    }
    for (uint32_t i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
}

static void threads_change_no_bit(void **state)
{
    (void)state;
    b3solver_run_tasks_fn *const systems[] = {run_backwards, run_on_new_threads, NULL};
    uint32_t most[3] = {0};
    b3solver *solvers[3];
    for (int i = 0; i < 3; i++) {
        b3solver_options options = B3SOLVER_OPTIONS_INIT;
        options.thread_count = systems[i] ? MOST_THREADS : 3;
        options.run_tasks = systems[i];
        options.tasks_user = &most[i];
        solvers[i] = create_host(options);
    }
    expect_same_bits(solvers, 3);
    assert_int_equal(most[0], MOST_THREADS);
    assert_int_equal(most[1], MOST_THREADS);
}

static void bad_thread_options_are_refused(void **state)
{
    (void)state;
    char error[256];
    b3solver *solver = NULL;
    b3solver_options options = B3SOLVER_OPTIONS_INIT;
    options.error = error;
    options.error_size = sizeof error;
    options.run_tasks = run_backwards;
    assert_int_equal(b3solver_create(&options, &solver), B3SOLVER_ERROR_INVALID_ARGUMENT);
    assert_string_equal(error, "options->run_tasks needs a thread_count");
    options.thread_count = B3SOLVER_MAX_THREADS + 1;
    assert_int_equal(b3solver_create(&options, &solver), B3SOLVER_ERROR_INVALID_ARGUMENT);
    assert_string_equal(error, "options->thread_count is 1025, and the most is 1024");
}

/* The device is the default one, whatever the tests were told to use. */
static b3solver *create_unnamed(counted_memory *memory)
{
    const char *named = getenv("B3SOLVER_DEVICE");
    char *kept = named ? strdup(named) : NULL;
    b3solver *solver = NULL;
    b3solver_options options = B3SOLVER_OPTIONS_INIT;
    trial_count_memory(&options, memory);
    test_set_variable("B3SOLVER_DEVICE", NULL);
    b3solver_status status = b3solver_create(&options, &solver);
    test_set_variable("B3SOLVER_DEVICE", kept);
    free(kept);
    assert_int_equal(status, B3SOLVER_OK);
    return solver;
}

/* The cache follows the solves from the host to the device and back, and nothing is allocated. */
static void a_small_solve_is_left_to_the_host(void **state)
{
    static const struct {
        bool is_large, in_buffers, on_host;
    } steps[] = {{false, false, true}, {false, false, true}, {false, true, false},
                 {false, false, true}, {true, false, false}, {false, false, false},
                 {false, false, true}};
    counted_memory memory = {0};
    b3solver *solver = create_unnamed(&memory);
    trial small = trial_native("stacks", 20), large = trial_native("stacks", 700);
    drop_array(&small, ARRAY_WARM_STARTS);
    drop_array(&large, ARRAY_WARM_STARTS);
    b3solver_capacity capacity = B3SOLVER_CAPACITY_INIT;
    capacity.uses = B3SOLVER_USE_HOST_ARRAYS | B3SOLVER_USE_SURFACES | B3SOLVER_USE_IMPULSES;
    capacity.body_count = large.counts[PER_BODY];
    capacity.contact_count = large.counts[PER_CONTACT];
    assert_ok(solver, b3solver_enable_cache(solver, 1));
    assert_ok(solver, b3solver_reserve(solver, &capacity));
    assert_ok(HOST(state), b3solver_enable_cache(HOST(state), 1));
    uint64_t allocations = memory.calls;
    for (size_t i = 0; i < sizeof steps / sizeof *steps; i++) {
        const trial *input = steps[i].is_large ? &large : &small;
        trial expected = trial_copy(input);
        assert_ok(HOST(state), trial_solve(HOST(state), &expected, false, NULL));
        b3solver_report report = expect_solution(solver, input, &expected, steps[i].in_buffers);
        assert_int_equal(report.launches == 0, steps[i].on_host || !b3solver_get_queue(solver));
        trial_free(&expected);
    }
    assert_int_equal(memory.calls, allocations);
    assert_ok(HOST(state), b3solver_enable_cache(HOST(state), 0));
    b3solver_destroy(solver);
    assert_int_equal(memory.live, 0);

    if (b3solver_get_queue(DEVICE(state))) /* which was asked for by name */
        assert_true(expect_hosts_solution(DEVICE(state), &small).launches > 0);
    assert_int_equal(DEVICE(state)->rt.host_units, 0);
    trial_free(&small);
    trial_free(&large);
}

int run_host_tests(solver_pair *pair)
{
    const struct CMUnitTest tests[] = {
        CASE(every_width_of_vector_gives_the_same_bits), CASE(threads_change_no_bit),
        CASE(bad_thread_options_are_refused), CASE(a_small_solve_is_left_to_the_host)};
    return cmocka_run_group_tests_name("host", tests, NULL, NULL);
}
