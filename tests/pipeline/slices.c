/* Under a display's watchdog a step is cut into short launches, and keeps its bits. */
#include "suites.h"
#include "sweep/team.h"

enum { PASSES = 7 };

typedef struct watchdog {
    b3solver *solver;
    uint32_t passes, longest; /* so far, and the most in one launch */
} watchdog;

static void time_launch(void *user, runtime *rt, const launch *work, bool after)
{
    (void)rt;
    watchdog *dog = user;
    if (!after || work->kernel < KERNEL_SOLVE_STEP)
        return;
    solve_status status;
    test_read_buffer(dog->solver, dog->solver->pipeline.work[WORK_SCRATCH].device.mem, &status,
                     sizeof status);
    if (status.passes - dog->passes > dog->longest)
        dog->longest = status.passes - dog->passes;
    dog->passes = status.passes;
}

static void expect_short_launches(b3solver *solver, trial input)
{
    watchdog dog = {solver, 0, 0};
    uint32_t usual = solver->rt.most_passes;
    solver->rt.most_passes = PASSES;
    solver->pipeline.outcome.any_known = false;
    solver->rt.observer = time_launch;
    solver->rt.observer_user = &dog;
    expect_hosts_solution(solver, &input);
    solver->rt.observer = NULL;
    solver->rt.most_passes = usual;
    trial_free(&input);
    assert_true(dog.passes > 4 * PASSES);
    assert_in_range(dog.longest, 1, PASSES + 1); /* a sweep there and back may be one phase */
}

static trial with_effort(trial t, uint32_t substeps, uint32_t iterations)
{
    t.params.substeps = t.params.max_substeps = substeps;
    t.params.iterations = iterations;
    return t;
}

static void many_substeps_and_iterations_make_no_launch_longer(void **state)
{
    b3solver *solver = ((solver_pair *)*state)->device;
    test_need_device(solver);
    expect_short_launches(solver, with_effort(trial_native("bricks", 9), 12, 2));
    expect_short_launches(solver, with_effort(trial_native("stacks", 300), 12, 2));
    expect_short_launches(solver, with_effort(trial_native("walkers", 3), 12, 2));
    expect_short_launches(solver, with_effort(trial_bullet3("bricks", 3), 1, 60));
    expect_short_launches(solver, with_effort(trial_bullet3("bricks", 11), 1, 60));
}

/* These have impacts, crowds, and both small and large islands. */
static void a_pause_anywhere_keeps_the_bits(void **state)
{
    b3solver *solver = ((solver_pair *)*state)->device;
    uint32_t usual = solver->rt.most_passes;
    for (uint32_t i = 0; i < 6; i++) {
        tangle shape = {.seed = i,
                        .bodies = 1800,
                        .contacts = 3400,
                        .joints = i % 3 == 1 ? 50 : 0,
                        .hubs = 2,
                        .worlds = i % 3 == 1 ? 40 : 0,
                        .bullet3 = i % 3 == 2};
        trial input = with_effort(tangle_trial(shape), shape.bullet3 ? 1 : 3, 0);
        solver->rt.most_passes = 1 + i / 3 * 4;
        expect_hosts_solution(solver, &input);
        solver->rt.most_passes = usual;
        trial_free(&input);
    }
}

int run_slice_tests(solver_pair *pair)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(many_substeps_and_iterations_make_no_launch_longer, pair),
        cmocka_unit_test_prestate(a_pause_anywhere_keeps_the_bits, pair),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
