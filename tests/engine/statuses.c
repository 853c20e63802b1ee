/* Moving bodies in place, their statuses, and bad steps that a clean one follows. */
#include "engine.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void rotate(const float q[4], const double v[3], double out[3])
{
    double across[3];
    for (int i = 0; i < 3; i++)
        across[i] = 2 * (q[(i + 1) % 3] * v[(i + 2) % 3] - q[(i + 2) % 3] * v[(i + 1) % 3]);
    for (int i = 0; i < 3; i++)
        out[i] = v[i] + q[3] * across[i] + q[(i + 1) % 3] * across[(i + 2) % 3] -
                 q[(i + 2) % 3] * across[(i + 1) % 3];
}

static double inverse_inertia_about(const b3solver_body *body, const double v[3])
{
    const float *m = body->inverse_inertia;
    return m[0] * v[0] * v[0] + m[1] * v[1] * v[1] + m[2] * v[2] * v[2] +
           2 * (m[3] * v[0] * v[1] + m[4] * v[0] * v[2] + m[5] * v[1] * v[2]);
}

static void expect_moved(const trial *before, const trial *after, uint32_t i)
{
    const b3solver_pose_change *change = trial_record(after, ARRAY_POSE_CHANGES, i);
    const b3solver_body *old = &BODIES(before)[i], *now = &BODIES(after)[i];
    for (int axis = 0; axis < 3; axis++)
        assert_true(now->position[axis] == old->position[axis] + change->translation[axis]);
    assert_memory_equal(now->inverse_mass, old->inverse_mass, sizeof old->inverse_mass);
    double own[3] = {0.3, -0.5, 0.8}, was[3] = {0.3, -0.5, 0.8}, expected[3], found[3];
    if (ORIENTATIONS(before))
        rotate(ORIENTATIONS(before)[i].rotation, own, was);
    rotate(change->rotation, was, expected);
    if (ORIENTATIONS(before)) {
        rotate(ORIENTATIONS(after)[i].rotation, own, found);
        for (int axis = 0; axis < 3; axis++)
            assert_float_equal(found[axis], expected[axis], 1e-6);
    }
    if (ORIENTATIONS(before) && ORIENTATIONS(before)[i].inverse_inertia[0] > 0)
        assert_memory_equal(now->inverse_inertia, old->inverse_inertia,
                            sizeof old->inverse_inertia);
    else
        assert_float_equal(inverse_inertia_about(now, expected), inverse_inertia_about(old, was),
                           2e-5);
}

static void bodies_are_moved_by_their_pose_changes(void **state)
{
    for (uint32_t round = 0; round < 4; round++) {
        trial input = tangle_trial((tangle){
            .seed = 2, .bodies = 40, .contacts = 30, .typed_joints = round % 2, .rich = true});
        trial t = trial_copy(&input), expected = trial_solved(&input);
        assert_ok(DEVICE(state), trial_solve(DEVICE(state), &t, round / 2, NULL));
        assert_trials_equal(&t, &expected);
        for (uint32_t i = 0; i < t.counts[PER_BODY]; i++)
            expect_moved(&input, &t, i);
        trial_free(&input);
        trial_free(&expected);
        trial_free(&t);
    }
}

static void a_locked_axis_stays_the_worlds(void **state)
{
    b3solver_body body = {{0, 0, 0}, {1, 1, 1}, {0, 2, 3}}, before = body;
    b3solver_motion velocity = {.angular = {0, 5, 7}};
    b3solver_params params = B3SOLVER_PARAMS_INIT;
    b3solver_problem problem = B3SOLVER_PROBLEM_INIT;
    params.flags = B3SOLVER_FLAG_MOVE_BODIES;
    problem.body_count = 1;
    problem.bodies = &body;
    problem.velocities = &velocity;
    assert_ok(HOST(state), b3solver_solve_contacts(HOST(state), &params, &problem));
    assert_memory_equal(&body, &before, sizeof body);
    trial t = trial_bullet3("stacks", 1);
    t.params.flags = B3SOLVER_FLAG_MOVE_BODIES;
    assert_refused(HOST(state), trial_call(HOST(state), &t), B3SOLVER_ERROR_INVALID_ARGUMENT,
                   "MOVE_BODIES");
    trial_free(&t);
}

/* Pairs of balls that hold hands with no gravity, on a fixed body 0. Every second pair starts a
 * world. */
enum { PAIRS = 6, BALLS = 2 * PAIRS + 1 };

static trial pairs_of_balls(void)
{
    trial t = {.params = B3SOLVER_PARAMS_INIT, .counts = {BALLS, 2 * PAIRS}};
    const caller_array arrays[] = {ARRAY_BODIES, ARRAY_VELOCITIES, ARRAY_WORLD_IDS,
                                   ARRAY_BODY_STATUSES, ARRAY_CONTACTS};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        trial_give_array(&t, arrays[i], NULL);
    t.params.substeps = t.params.iterations = 1;
    for (uint32_t i = 1; i < BALLS; i++) {
        BODIES(&t)[i] = (b3solver_body){{(float)i, 0, 0}, {1, 1, 1}, {10, 10, 10}};
        *(uint32_t *)trial_record(&t, ARRAY_WORLD_IDS, i) = UINT32_MAX - (i - 1) / 4;
        CONTACTS(&t)
        [i - 1] = (b3solver_contact){.body_a = i,
                                     .body_b = i % 2 ? 0 : i - 1,
                                     .normal = {0, 1, 0},
                                     .point_count = 1,
                                     .points[0].separation = 1};
    }
    return t;
}

static uint32_t bodies_with(const trial *t, uint32_t flag)
{
    uint32_t set = 0;
    for (uint32_t i = 1; i < BALLS; i++)
        set |= STATUSES(t)[i].flags & flag ? 1u << (i - 1) : 0;
    return set;
}

static void an_island_rests_once_all_its_bodies_have_been_still(void **state)
{
    b3solver *both[] = {HOST(state), DEVICE(state)};
    for (int which = 0; which < 2; which++) {
        trial t = pairs_of_balls();
        VELOCITIES(&t)[2].linear[0] = 0.06f;
        VELOCITIES(&t)[3].linear[0] = 0.04f;
        VELOCITIES(&t)[5].angular[1] = 0.1f;
        t.params.dt = 0.125f;
        for (int step = 1; step <= 7; step++) {
            STATUSES(&t)[12].flags |= step == 3 ? B3SOLVER_BODY_RESET : 0;
            assert_ok(both[which], trial_solve(both[which], &t, step % 2, NULL));
            assert_int_equal(bodies_with(&t, B3SOLVER_BODY_AT_REST), step < 4   ? 0
                                                                     : step < 6 ? 0x3CC
                                                                                : 0xFCC);
        }
        assert_true(STATUSES(&t)[1].still_time == 0.875f && STATUSES(&t)[2].still_time == 0.0f);
        assert_int_equal(STATUSES(&t)[0].island, B3SOLVER_NO_BODY);
        for (uint32_t i = 1; i < BALLS; i += 2) {
            assert_in_range(STATUSES(&t)[i].island, i, i + 1);
            assert_int_equal(STATUSES(&t)[i].island, STATUSES(&t)[i + 1].island);
        }
        t.params.dt = 0.0f;
        trial before = trial_copy(&t);
        assert_ok(both[which], trial_solve(both[which], &t, true, NULL));
        assert_trials_equal(&t, &before);
        trial_free(&before);
        trial_free(&t);
    }
}

static void bad_bodies_and_worlds_are_flagged_anywhere(void **state)
{
    trial t = pairs_of_balls();
    VELOCITIES(&t)[2].linear[0] = NAN;
    CONTACTS(&t)[10].friction = -1;
    trial expected = trial_copy(&t);
    assert_status(HOST(state), trial_call(HOST(state), &expected), B3SOLVER_ERROR_BAD_RECORDS);
    assert_status(DEVICE(state), trial_solve(DEVICE(state), &t, true, NULL),
                  B3SOLVER_ERROR_BAD_RECORDS);
    assert_trials_equal(&t, &expected);
    assert_int_equal(bodies_with(&t, B3SOLVER_BODY_LEFT_OUT), 0x002);
    assert_int_equal(bodies_with(&t, B3SOLVER_BODY_BAD_LINK), 0x403);
    assert_int_equal(bodies_with(&t, B3SOLVER_BODY_BAD_WORLD), 0xF0F);
    assert_int_equal(STATUSES(&t)[2].cause, B3SOLVER_CAUSE_NOT_FINITE);
    assert_int_equal(STATUSES(&t)[0].flags, 0);

    VELOCITIES(&t)[2].linear[0] = CONTACTS(&t)[10].friction = 0;
    assert_ok(DEVICE(state), trial_solve(DEVICE(state), &t, true, NULL));
    assert_int_equal(bodies_with(&t, UINT32_MAX), 0);
    assert_int_equal(STATUSES(&t)[2].cause, B3SOLVER_CAUSE_NONE);
    trial_free(&expected);
    trial_free(&t);
}

static void a_clean_step_does_not_hide_a_bad_one(void **state)
{
    b3solver *solver = DEVICE(state);
    test_need_device(solver);
    trial clean = pairs_of_balls(), first = trial_copy(&clean), second = trial_copy(&clean);
    trial large = trial_native("stacks", 2000); /* which needs new memory */
    CONTACTS(&first)[7].friction = -1;
    CONTACTS(&second)[3].normal[1] = 0;
    trial *order[] = {&clean, &first, &large, &second};
    for (size_t i = 0; i < COUNT_OF(order); i++) {
        trial_upload(solver, order[i]);
        assert_ok(solver, trial_call(solver, order[i]));
    }
    for (int i = 0; i < 5; i++)
        assert_ok(solver, trial_call(solver, &clean));
    trial blocking = pairs_of_balls();
    assert_ok(solver, trial_call(solver, &blocking));

    b3solver_report report = B3SOLVER_REPORT_INIT;
    assert_refused(solver, b3solver_wait(solver, &report), B3SOLVER_ERROR_BAD_RECORDS,
                   "in an earlier solve, contact 7 ");
    assert_true(report.bad_earlier == 1 && report.bad_contacts == 1 &&
                report.first_bad_cause == B3SOLVER_CAUSE_MATERIAL);
    assert_ok(solver, trial_call(solver, &clean));
    assert_ok(solver, trial_call(solver, &clean));
    assert_ok(solver, b3solver_wait(solver, &report));
    assert_true(report.bad_earlier == 0 && report.bad_contacts == 0);
    trial_free(&blocking);
    for (size_t i = 0; i < COUNT_OF(order); i++)
        trial_free(order[i]);
}

int run_status_tests(solver_pair *pair)
{
    const struct CMUnitTest tests[] = {
        CASE(bodies_are_moved_by_their_pose_changes),
        CASE(a_locked_axis_stays_the_worlds),
        CASE(an_island_rests_once_all_its_bodies_have_been_still),
        CASE(bad_bodies_and_worlds_are_flagged_anywhere),
        CASE(a_clean_step_does_not_hide_a_bad_one),
    };
    return cmocka_run_group_tests_name("statuses", tests, NULL, NULL);
}
