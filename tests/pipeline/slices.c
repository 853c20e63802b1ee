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

/* Returns whether the solve was hurried. If not, it has the host's bits. */
static bool solve_watched(b3solver *solver, const trial *input, bool in_buffers)
{
    watchdog dog = {solver, 0, 0};
    uint32_t usual = solver->rt.most_passes;
    trial found = trial_copy(input), expected = trial_solved(input);
    b3solver_report report = B3SOLVER_REPORT_INIT;
    solver->rt.most_passes = PASSES;
    solver->rt.observer = time_launch;
    solver->rt.observer_user = &dog;
    b3solver_status status = trial_solve(solver, &found, in_buffers, &report);
    solver->rt.observer = NULL;
    solver->rt.most_passes = usual;
    assert_int_equal(status, B3SOLVER_OK);
    assert_true(dog.passes > 4 * PASSES);
    assert_in_range(dog.longest, 1, PASSES + 1); /* a sweep there and back may be one phase */
    if (!report.hurried)
        assert_trials_equal(&found, &expected);
    trial_free(&found);
    trial_free(&expected);
    return report.hurried;
}

static void expect_short_launches(b3solver *solver, trial input)
{
    solver->pipeline.outcome.any_known = false;
    assert_false(solve_watched(solver, &input, true));
    trial_free(&input);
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

/* Bouncy bricks that land: the impact takes many rounds. */
static trial landing(uint32_t size)
{
    trial t = with_effort(trial_native("bricks", size), 2, 1);
    for (uint32_t i = 0; i < t.counts[PER_CONTACT]; i++)
        CONTACTS(&t)[i].restitution = 0.9f;
    for (uint32_t i = 1; i < t.counts[PER_BODY]; i++)
        VELOCITIES(&t)[i].linear[1] = -10.0f;
    return t;
}

static void long_impacts_make_no_launch_longer(void **state)
{
    b3solver *solver = ((solver_pair *)*state)->device;
    test_need_device(solver);
    for (uint32_t size = 2; size <= 7; size += 5) { /* a small island, and a large one */
        trial input = landing(size);
        solver->pipeline.outcome.any_known = false;
        assert_false(solve_watched(solver, &input, false));
        solver->pipeline.outcome.any_known = false;
        assert_true(solve_watched(solver, &input, true));
        solve_watched(solver, &input, true); /* each has more room than the last */
        assert_false(solve_watched(solver, &input, true));
        trial_free(&input);
    }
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
        cmocka_unit_test_prestate(long_impacts_make_no_launch_longer, pair),
        cmocka_unit_test_prestate(a_pause_anywhere_keeps_the_bits, pair),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
