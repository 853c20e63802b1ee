/* Solvers share nothing, so each thread may create, use and destroy its own. */
#include "trial.h"

#include <pthread.h>

enum { THREADS = 5, STEPS = 20 };

/* cmocka's assertions work only on the main thread, so a worker just keeps its first failure. */
typedef struct worker {
    b3solver_options options;
    cl_command_queue queue; /* to adopt, or NULL */
    trial t;
    b3solver_status status;
} worker;

static void *work(void *argument)
{
    worker *self = argument;
    b3solver *solver = NULL;
    self->status = self->queue ? b3solver_create_on_queue(self->queue, &self->options, &solver)
                               : b3solver_create(&self->options, &solver);
    if (self->status == B3SOLVER_OK)
        self->status = b3solver_enable_bullet3_cache(solver, 1);
    for (int i = 0; self->status == B3SOLVER_OK && i < STEPS; i++)
        self->status = trial_call(solver, &self->t);
    b3solver_destroy(solver);
    return NULL;
}

static trial trial_for(uint32_t thread)
{
    return thread % 2 ? trial_bullet3("bricks", 3 + thread) : trial_islands(false, 5 + thread);
}

/* Two solvers have contexts of their own, two share a queue, and one is on the host. */
static void solvers_run_in_several_threads(void **state)
{
    worker workers[THREADS];
    pthread_t threads[THREADS];
    for (uint32_t i = 0; i < THREADS; i++) {
        workers[i] = (worker){.options = test_options(), .t = trial_for(i)};
        workers[i].queue = i == 2 || i == 3 ? b3solver_get_queue(*state) : NULL;
    }
    workers[THREADS - 1].options.device = "host";
    for (uint32_t i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, work, &workers[i]), 0);
    for (uint32_t i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);

    for (uint32_t i = 0; i < THREADS; i++) {
        worker alone = {.options = workers[THREADS - 1].options, .t = trial_for(i)};
        work(&alone);
        assert_int_equal(workers[i].status, B3SOLVER_OK);
        assert_trials_equal(&workers[i].t, &alone.t);
        trial_free(&workers[i].t);
        trial_free(&alone.t);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(solvers_run_in_several_threads)};
    return cmocka_run_group_tests(tests, test_setup_solver, test_teardown_solver);
}
