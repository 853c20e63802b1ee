/* Small islands take their whole step in one launch, and no island's bits depend on the others. */
#include "suites.h"
#include "sweep/team.h"

#include <string.h>

static void count_team_launches(void *user, runtime *rt, const launch *work, bool after)
{
    (void)rt;
    uint32_t *launches = user;
    if (after && (work->kernel == KERNEL_SOLVE_STEP || work->kernel == KERNEL_SOLVE_PLAIN_STEP))
        launches[*(const uint32_t *)work->arguments[1].data & TEAM_MODE]++;
}

static const solve_status *status_of(const b3solver *solver)
{
    return &solver->pipeline.outcome.known;
}

static void small_islands_take_one_launch_with_or_without_ids(void **state)
{
    b3solver *solver = ((solver_pair *)*state)->device;
    for (uint32_t i = 0; i < 4; i++) {
        tangle shape = {.seed = i,
                        .bodies = 3000,
                        .contacts = 6000,
                        .joints = i / 2 * 300,
                        .hubs = i,
                        .worlds = 120,
                        .plain = i < 2};
        trial input = tangle_trial(shape);
        input.params.flags = B3SOLVER_FLAG_CHECK;
        if (i % 2)
            drop_array(&input, ARRAY_WORLD_IDS);
        uint32_t launches[TEAM_MODE + 1] = {0};
        solver->rt.observer = count_team_launches;
        solver->rt.observer_user = launches;
        b3solver_report report = expect_hosts_solution(solver, &input);
        solver->rt.observer = NULL;
        assert_int_equal(launches[TEAM_BUCKETS], b3solver_get_queue(solver) ? 1 : 0);
        assert_int_equal(status_of(solver)->large_islands, 0);
        assert_true(report.substeps > input.params.substeps && report.crowded_bodies >= shape.hubs);
        trial_free(&input);
    }
}

static void count_parted_launches(void *user, runtime *rt, const launch *work, bool after)
{
    (void)rt;
    if (after && work->kernel == KERNEL_SOLVE_STEP)
        *(uint32_t *)user += (*(const uint32_t *)work->arguments[1].data & TEAM_PARTS_KINDS) != 0;
}

/* The device claims a GPU's cores, so that it has room to spare. */
static void manifolds_and_joints_side_by_side_have_the_hosts_bits(void **state)
{
    b3solver *solver = ((solver_pair *)*state)->device;
    runtime *rt = &solver->rt;
    if (!rt->tuning->wide_groups || rt->group_limit < 2 * rt->tuning->least_group)
        skip();
    uint32_t cores = rt->device.compute_units, parted = 0;
    for (uint32_t seed = 0; seed < 3; seed++) {
        tangle shape = {.seed = seed, .bodies = 60, .contacts = 60, .joints = 20, .worlds = 6};
        shape.typed_joints = 15 * seed;
        shape.hubs = seed == 2;
        trial input = tangle_trial(shape);
        input.params.flags = B3SOLVER_FLAG_CHECK;
        input.params.max_substeps = 20;
        rt->device.compute_units = 64;
        rt->observer = count_parted_launches;
        rt->observer_user = &parted;
        expect_hosts_solution(solver, &input);
        rt->observer = NULL;
        rt->device.compute_units = cores;
        trial_free(&input);
    }
    assert_true(parted >= 3);
}

/* Of a small island of 160 balls, one of which moves down at `speed`. */
static uint32_t passes_of_a_heap(b3solver *solver, uint32_t ball, float speed)
{
    trial pile = trial_native("pile", 4);
    VELOCITIES(&pile)[ball].linear[1] = -speed;
    assert_ok(solver, trial_call(solver, &pile));
    assert_int_equal(status_of(solver)->large_islands, 0);
    trial_free(&pile);
    return status_of(solver)->passes;
}

/* Without harmless_change it takes up to 25, and solved exactly 55. */
static void a_heaps_slight_impact_takes_few_passes(void **state)
{
    b3solver *solver = ((solver_pair *)*state)->host;
    uint32_t calm = passes_of_a_heap(solver, 1, 0.0f), most = 0;
    for (uint32_t ball = 10; ball < 160; ball += 20) {
        uint32_t passes = passes_of_a_heap(solver, ball, 0.7f);
        most = passes > most ? passes : most;
    }
    assert_in_range(most, calm + 1, calm + 16);
}

/* Chains of these many links, whose bodies are numbered in a scrambled order. */
static trial chains(const uint32_t *links, uint32_t count)
{
    enum { BODIES = 4001 /* a prime */ };
    trial t = tangle_trial((tangle){.bodies = BODIES + 1, .contacts = BODIES, .hubs = BODIES});
    uint32_t made = 0, place = 0;
    for (uint32_t chain = 0; chain < count; chain++, place++) {
        for (uint32_t i = 0; i < links[chain]; i++, place++) {
            b3solver_contact *link = &CONTACTS(&t)[made++];
            link->body_a = 1 + place * 1237 % BODIES;
            link->body_b = 1 + (place + 1) * 1237 % BODIES;
            link->point_count = 1;
        }
    }
    assert_true(place <= BODIES);
    t.counts[PER_CONTACT] = made;
    return t;
}

static void an_island_is_large_just_past_the_limit(void **state)
{
    b3solver *solver = ((solver_pair *)*state)->device;
    const uint32_t most = SMALL_ISLAND_LOAD / 2;
    const uint32_t cases[][4] = {
        {most, 1, 30, 0}, {most + 1, 1, 30, 1}, {most + 1, most, most + 9, 2}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        trial input = chains(cases[i], 3);
        expect_hosts_solution(solver, &input);
        assert_int_equal(status_of(solver)->large_islands, cases[i][3]);
        trial_free(&input);
    }
}

/* The later chains are made a hundred times as fast, which changes their impacts and substeps. */
static void an_island_does_not_depend_on_its_company(void **state)
{
    b3solver *solver = ((solver_pair *)*state)->device;
    static const uint32_t cases[][3] = {{20, 30, 1500}, {1500, 30, 1500}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        trial alone = chains(cases[i], 1), together = chains(cases[i], 3);
        alone.params.cell_size = together.params.cell_size = 4.0f;
        for (uint32_t k = cases[i][0]; k < together.counts[PER_CONTACT]; k++)
            VELOCITIES(&together)[CONTACTS(&together)[k].body_a].linear[1] *= 100.0f;
        assert_ok(solver, trial_call(solver, &alone));
        assert_ok(solver, trial_call(solver, &together));
        assert_memory_equal(alone.host[ARRAY_IMPULSES], together.host[ARRAY_IMPULSES],
                            cases[i][0] * sizeof(b3solver_impulse));
        assert_memory_equal(alone.host[ARRAY_WARM_STARTS], together.host[ARRAY_WARM_STARTS],
                            cases[i][0] * sizeof(b3solver_warm_start));
        trial_free(&alone);
        trial_free(&together);
    }
}

/* A GPU has a kernel for Bullet3's records that leaves impacts to another, and chooses by the last
 * solve. */
static void a_bounce_that_was_not_expected_changes_no_bits(void **state)
{
    b3solver *solver = ((solver_pair *)*state)->device;
    trial bouncy =
        tangle_trial((tangle){.seed = 9, .bodies = 1500, .contacts = 4000, .bullet3 = true});
    trial dull = trial_copy(&bouncy);
    for (uint32_t i = 0; i < dull.counts[PER_CONTACT]; i++)
        BULLET3_CONTACTS(&dull)[i].restitution = 0;
    for (int i = 0; i < 5; i++) {
        bool bounces = i == 2 || i == 3;
        expect_hosts_solution(solver, bounces ? &bouncy : &dull);
        assert_int_equal(status_of(solver)->began_struck, bounces);
    }
    trial_free(&bouncy);
    trial_free(&dull);
}

/* Every small body in a heap would otherwise have an impact in every step. */
static void a_speed_that_gravity_explains_is_no_impact(void **state)
{
    b3solver *solver = ((solver_pair *)*state)->device;
    for (int steps_of_fall = 1; steps_of_fall <= 3; steps_of_fall += 2) {
        b3solver_params params = B3SOLVER_PARAMS_INIT;
        params.flags = B3SOLVER_FLAG_GLOBAL_BATCHES;
        params.gravity[1] = -10.0f;
        b3solver_body bead = {.inverse_mass = {1, 1, 1}, .inverse_inertia = {1e5f, 1e5f, 1e5f}};
        b3solver_motion velocity = {.linear = {0, -10.0f * params.dt * (float)steps_of_fall, 0}};
        b3solver_contact ground = {.body_b = B3SOLVER_NO_BODY,
                                   .normal = {0, 1, 0},
                                   .point_count = 1,
                                   .points = {{.anchor_a = {0, -0.005f, 0}}}};
        b3solver_problem problem = B3SOLVER_PROBLEM_INIT;
        problem.body_count = problem.contact_count = 1;
        problem.bodies = &bead;
        problem.velocities = &velocity;
        problem.contacts = &ground;
        assert_ok(solver, b3solver_solve_contacts(solver, &params, &problem));
        assert_int_equal(status_of(solver)->began_struck, steps_of_fall == 3);
    }
}

int run_island_tests(solver_pair *pair)
{
    const struct CMUnitTest islands[] = {
        cmocka_unit_test_prestate(small_islands_take_one_launch_with_or_without_ids, pair),
        cmocka_unit_test_prestate(manifolds_and_joints_side_by_side_have_the_hosts_bits, pair),
        cmocka_unit_test_prestate(a_heaps_slight_impact_takes_few_passes, pair),
        cmocka_unit_test_prestate(an_island_is_large_just_past_the_limit, pair),
        cmocka_unit_test_prestate(an_island_does_not_depend_on_its_company, pair),
        cmocka_unit_test_prestate(a_bounce_that_was_not_expected_changes_no_bits, pair),
        cmocka_unit_test_prestate(a_speed_that_gravity_explains_is_no_impact, pair),
    };
    return cmocka_run_group_tests(islands, NULL, NULL);
}
