/* Once small worlds are known, each group takes its own through the whole step. That saves
 * launches, and neither it nor a wrong guess changes a bit. */
#include "suites.h"
#include "sweep/team.h"

enum { WORLD_BODIES = 25, WORLDS = 120 };

static trial many_worlds(tangle shape)
{
    shape.worlds = WORLDS;
    shape.bodies = WORLDS * WORLD_BODIES;
    shape.contacts = 2 * shape.bodies;
    trial input = tangle_trial(shape);
    input.params.substeps = 2;
    input.params.flags = B3SOLVER_FLAG_CHECK;
    input.params.cell_size = 64.0f;
    return input;
}

static void note_buckets(void *user, runtime *rt, const launch *work, bool after)
{
    (void)rt;
    *(bool *)user |= after && work->kernel >= KERNEL_SOLVE_STEP &&
                     work->kernel <= KERNEL_SOLVE_PLAIN_STEP &&
                     *(const uint32_t *)work->arguments[1].data == TEAM_BUCKETS;
}

/* Returns whether the solve kept the worlds apart. */
static bool solves_apart(b3solver *solver, const trial *input)
{
    bool apart = false;
    solver->rt.observer = note_buckets;
    solver->rt.observer_user = &apart;
    expect_hosts_solution(solver, input);
    solver->rt.observer = NULL;
    return apart;
}

static b3solver *without_guesses(void **state, const trial *input)
{
    b3solver *solver = ((solver_pair *)*state)->device;
    solver->pipeline.outcome.any_known = false;
    solver->pipeline.outcome.faulty_world_bodies = 0;
    assert_false(solves_apart(solver, input));
    return solver;
}

/* A device may have too many cores for so few worlds. */
static bool can_keep_apart(const b3solver *solver, const trial *input)
{
    solve_plan plan = b3solver_plan_job(&solver->rt, input);
    b3solver_plan_worlds(&plan, &solver->rt, &solver->pipeline.outcome);
    assert_true((plan.setup.flags & SETUP_APART) ||
                (solver->rt.lanes > 1 && solver->rt.device.compute_units > 8));
    return plan.setup.flags & SETUP_APART;
}

static void known_worlds_take_one_launch(void **state)
{
    static const tangle shapes[] = {
        {.seed = 1, .plain = true},
        {.seed = 2, .joints = 300},
        {.seed = 3, .joints = 100, .hubs = 3},
    };
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        trial input = many_worlds(shapes[i]);
        /* These two are left to the global batches. */
        BODIES(&input)[40].position[0] = BODIES(&input)[1000].position[1] = 500.0f;
        b3solver *solver = without_guesses(state, &input);
        bool apart = can_keep_apart(solver, &input);
        b3solver_report report = expect_hosts_solution(solver, &input);
        assert_true(solves_apart(solver, &input) == apart);
        assert_true(report.global_count > 0 && report.crowded_bodies >= shapes[i].hubs);
        trial_free(&input);
    }
}

static void join_two_worlds(trial *t)
{
    for (uint32_t i = 0; i < 8; i++) {
        CONTACTS(t)[i].body_a = 1 + i;
        CONTACTS(t)[i].body_b = t->counts[PER_BODY] - 1 - i;
    }
}

static void move_the_shared_ground(trial *t)
{
    VELOCITIES(t)[0].linear[1] = 0.5f;
}

static void make_one_world(trial *t)
{
    for (uint32_t i = 0; i < t->counts[PER_BODY]; i++)
        *(uint32_t *)trial_record(t, ARRAY_WORLD_IDS, i) = 7;
}

static void interleave_the_ids(trial *t)
{
    for (uint32_t i = 0; i < t->counts[PER_BODY]; i++)
        *(uint32_t *)trial_record(t, ARRAY_WORLD_IDS, i) %= 2;
}

static void a_wrong_guess_is_harmless_and_not_repeated(void **state)
{
    static void (*const surprises[])(trial *) = {join_two_worlds, move_the_shared_ground,
                                                 make_one_world, interleave_the_ids};
    for (size_t i = 0; i < COUNT_OF(surprises); i++) {
        trial input = many_worlds((tangle){.seed = 4 + i, .joints = 50});
        trial changed = trial_copy(&input);
        surprises[i](&changed);
        b3solver *solver = without_guesses(state, &input);
        bool apart = can_keep_apart(solver, &input);
        assert_true(solves_apart(solver, &changed) == apart);
        assert_false(solves_apart(solver, &input));
        assert_false(solves_apart(solver, &changed));
        trial_free(&input);
        trial_free(&changed);
    }
}

int run_apart_tests(solver_pair *pair)
{
    const struct CMUnitTest apart[] = {
        cmocka_unit_test_prestate(known_worlds_take_one_launch, pair),
        cmocka_unit_test_prestate(a_wrong_guess_is_harmless_and_not_repeated, pair),
    };
    return cmocka_run_group_tests(apart, NULL, NULL);
}
