/* What must never change the bits of an island that is solved as a tree. */
#include "suites.h"

enum { ROBOTS = 9, PARTS = 13, STEPS = 3 };

/* Robots that land, skid and meet their limits, each in its own way. Body 0 is the ground. */
static trial thrown_robots(uint64_t seed_of_first, uint64_t seed_of_others)
{
    trial t = trial_native("robots", ROBOTS);
    test_rng first = {seed_of_first}, others = {seed_of_others};
    for (uint32_t body = 1; body < t.counts[PER_BODY]; body++) {
        test_rng *rng = body <= PARTS ? &first : &others;
        for (int i = 0; i < 3; i++)
            VELOCITIES(&t)[body].linear[i] = test_random_between(rng, -2, 0.5f);
    }
    for (uint32_t i = 0; i < t.counts[PER_TYPED_JOINT]; i++) {
        b3solver_limit_axis(&TYPED_JOINTS(&t)[i], B3SOLVER_AXIS_ABOUT_X, -0.02f, 0.02f);
        TYPED_JOINTS(&t)[i].axes[B3SOLVER_AXIS_ABOUT_X].bounce = i % 2 ? 0.5f : 0;
    }
    t.params.max_substeps = 12;
    return t;
}

static void devices_and_orders_agree(void **state)
{
    solver_pair *pair = *state;
    trial input = thrown_robots(1, 2);
    input.params.flags = B3SOLVER_FLAG_CHECK;
    for (uint64_t step = 0; step < STEPS; step++) {
        trial expected = trial_solved(&input);
        assert_true(count_tree_joints(&expected) == input.counts[PER_TYPED_JOINT]);
        for (caller_array array = 0; array < ARRAY_COUNT; array++) {
            const array_kind *kind = &b3solver_array_kinds[array];
            if (!input.host[array] || (kind->per != PER_CONTACT && kind->per != PER_TYPED_JOINT))
                continue;
            test_rng rng = {step}, same = rng;
            test_shuffle(&rng, input.host[array], input.counts[kind->per], kind->record_bytes);
            test_shuffle(&same, expected.host[array], input.counts[kind->per], kind->record_bytes);
        }
        expect_solution(pair->device, &input, &expected, step % 2);
        trial_free(&input);
        input = expected;
    }
    trial_free(&input);
}

/* The second time, some of the others may break, and so are swept beside it. */
static void a_tree_does_not_depend_on_its_company(void **state)
{
    solver_pair *pair = *state;
    trial runs[2] = {thrown_robots(3, 4), thrown_robots(3, 5)};
    for (uint32_t i = PARTS; i < runs[1].counts[PER_TYPED_JOINT]; i += 2 * PARTS)
        TYPED_JOINTS(&runs[1])[i].break_force = 1e6f;
    for (int step = 0; step < 2 * STEPS; step++)
        assert_ok(pair->device, trial_call(pair->device, &runs[step % 2]));
    assert_in_range(count_tree_joints(&runs[1]), PARTS - 1, count_tree_joints(&runs[0]) - 1);
    assert_memory_equal(VELOCITIES(&runs[0]), VELOCITIES(&runs[1]),
                        (1 + PARTS) * sizeof(b3solver_motion));
    trial_free(&runs[0]);
    trial_free(&runs[1]);
}

int run_tree_tests(solver_pair *pair)
{
    const struct CMUnitTest trees[] = {
        cmocka_unit_test_prestate(devices_and_orders_agree, pair),
        cmocka_unit_test_prestate(a_tree_does_not_depend_on_its_company, pair),
    };
    return cmocka_run_group_tests(trees, NULL, NULL);
}
