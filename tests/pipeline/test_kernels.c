/* Reaches every kernel of the pipeline with as little work as it can, so that a simulator can look
 * for races and stray accesses. Check mode compares each stage with the host's. */
#include "api/solver.h"
#include "cl/launcher.h"
#include "tangle.h"

#include <stdlib.h>

typedef struct tour {
    b3solver *solver;
    bool launched[KERNEL_COUNT];
} tour;

static void note_launch(void *user, runtime *rt, const launch *work, bool after)
{
    (void)rt;
    (void)after;
    ((tour *)user)->launched[work->kernel] = true;
}

static int start_tour(void **state)
{
    tour *t = *state = test_array(1, sizeof *t);
    t->solver = test_create_solver(NULL);
    t->solver->rt.observer = note_launch;
    t->solver->rt.observer_user = t;
    return 0;
}

static int end_tour(void **state)
{
    b3solver_destroy(((tour *)*state)->solver);
    free(*state);
    return 0;
}

static b3solver_report solve_checked(const tour *t, tangle shape, uint32_t flags, float cell_size)
{
    trial input = tangle_trial(shape);
    input.params.flags = flags | B3SOLVER_FLAG_CHECK;
    input.params.substeps = input.params.iterations = 1;
    input.params.contact_hertz = 30.0f;
    input.params.cell_size = cell_size;
    b3solver_report report = expect_hosts_solution(t->solver, &input);
    trial_free(&input);
    return report;
}

static void one_group_runs_a_small_step(void **state)
{
    tangle shape = {.seed = 1, .bodies = 50, .contacts = 130, .joints = 12, .hubs = 2};
    b3solver_report report = solve_checked(*state, shape, B3SOLVER_FLAG_RESIDUAL, 3.0f);
    assert_true(report.crowded_bodies >= 2 && report.global_count > 0);
}

/* Bodies that touch nothing are the cheapest way out of the one-group path. */
static uint32_t bodies_for_many_launches(const tour *t)
{
    return most_for_one_group(t->solver, PER_BODY) + 1;
}

static void many_launches_solve_plain_contacts(void **state)
{
    tangle shape = {.seed = 2, .contacts = 100, .hubs = 1, .plain = true};
    shape.bodies = bodies_for_many_launches(*state);
    b3solver_report report = solve_checked(*state, shape, 0, 4.0f);
    assert_true(report.crowded_bodies == 1 && report.global_count > 0);
}

static void many_launches_solve_surfaces_and_joints(void **state)
{
    tangle shape = {.seed = 3, .contacts = 150, .joints = 20, .hubs = 2};
    shape.bodies = bodies_for_many_launches(*state);
    b3solver_report report = solve_checked(*state, shape, 0, 4.0f);
    assert_true(report.crowded_bodies == 2 && report.global_count > 0);
}

static void many_buckets_solve_bullet3s_records(void **state)
{
    tangle shape = {.seed = 4, .bodies = 1000, .contacts = 3100, .hubs = 2, .bullet3 = true};
    b3solver_report report = solve_checked(*state, shape, 0, 0.0f);
    assert_true(report.crowded_bodies >= 2 && report.global_count > 0);
}

static void rounds_of_launches_make_global_batches(void **state)
{
    tangle shape = {.seed = 5, .bodies = 1500, .contacts = 2300, .bullet3 = true};
    assert_true(solve_checked(*state, shape, B3SOLVER_FLAG_GLOBAL_BATCHES, 0.0f).global_batches >
                4);
}

static void a_bucket_outgrows_local_memory(void **state)
{
    tangle shape = {.seed = 6, .bodies = 2500, .contacts = 1250, .bullet3 = true};
    assert_int_equal(solve_checked(*state, shape, 0, 0.0f).global_count, 0);
}

static void that_was_every_kernel(void **state)
{
    const tour *t = *state;
    for (kernel_id kernel = KERNEL_LOAD_BODIES; kernel < KERNEL_COUNT; kernel++) {
        if (!t->launched[kernel] && (kernel != KERNEL_COUNT_UNITS || t->solver->rt.cpu_tuning))
            fail_msg("%s was not launched", b3solver_kernel_name(kernel));
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_group_runs_a_small_step),
        cmocka_unit_test(many_launches_solve_plain_contacts),
        cmocka_unit_test(many_launches_solve_surfaces_and_joints),
        cmocka_unit_test(many_buckets_solve_bullet3s_records),
        cmocka_unit_test(rounds_of_launches_make_global_batches),
        cmocka_unit_test(a_bucket_outgrows_local_memory),
        cmocka_unit_test(that_was_every_kernel),
    };
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    return cmocka_run_group_tests(tests, start_tour, end_tour);
}
