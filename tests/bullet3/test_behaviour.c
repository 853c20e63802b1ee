/* What docs/bullet3.md promises of the Bullet3 entry point, on cases with known answers. */
#include "both.h"
#include "support.h"

#include <math.h>

#define TOLERANCE 1e-4
#define HALF 32768 /* as a friction or a restitution */

enum { BYSTANDER, BALL, FLOOR, BODIES };

typedef struct pair {
    b3solver_bullet3_body bodies[BODIES];
    b3solver_bullet3_inertia inertias[BODIES];
    b3solver_bullet3_contact contact;
    int32_t static_index;
} pair;

/* A ball of mass 1 and radius 0.5 on a floor. Every field that is not to be read holds rubbish. */
static pair ball_on_floor(float vertical_speed, float distance)
{
    pair p = {.static_index = -1};
    for (int i = 0; i < BODIES; i++) {
        p.bodies[i] = (b3solver_bullet3_body){
            {3, 0, 4, NAN},           {0, 0, 0, 1}, {0, 0, 0, 7}, {0, 0, 0, NAN}, 99,
            i == FLOOR ? 0.0f : 1.0f, NAN,          NAN};
        for (int axis = 0; axis < 3; axis++) {
            p.inertias[i].local_inverse[axis][axis] = 10 * p.bodies[i].inverse_mass;
            p.inertias[i].local_inverse[axis][3] = p.inertias[i].world_inverse[axis][axis] = NAN;
        }
    }
    p.bodies[BALL].position[1] = 0.5f;
    p.bodies[BALL].linear_velocity[1] = vertical_speed;
    p.contact = (b3solver_bullet3_contact){.points = {{3, 0, 4, distance}, {NAN, NAN, NAN, NAN}},
                                           .normal = {0, 1, 0, 1},
                                           .batch = 12345,
                                           .body_a = BALL,
                                           .body_b = -FLOOR,
                                           .unused = {-1, -1}};
    return p;
}

/* Returns the ball's linear velocity. */
static const float *solve(void **state, const b3solver_params *params, pair *p)
{
    b3solver_scene_bullet3 records = {BODIES,    1,           p->static_index,
                                      p->bodies, p->inertias, &p->contact};
    solve_on_both(*state, params, &records);
    return p->bodies[BALL].linear_velocity;
}

static float rise(void **state, const b3solver_params *params, pair p)
{
    return solve(state, params, &p)[1];
}

static void overlap_past_the_slop_is_pushed_out_up_to_a_cap(void **state)
{
    assert_float_equal(rise(state, NULL, ball_on_floor(-1, -0.004f)), 0, TOLERANCE);
    assert_float_equal(rise(state, NULL, ball_on_floor(-1, -0.055f)), 0.6, TOLERANCE);
    assert_float_equal(rise(state, NULL, ball_on_floor(0, -2)), 3, TOLERANCE);
    b3solver_params params = B3SOLVER_PARAMS_INIT;
    params.dt = 1.0f / 30;
    params.max_push_speed = 1;
    assert_float_equal(rise(state, &params, ball_on_floor(0, -0.055f)), 0.3, TOLERANCE);
    assert_float_equal(rise(state, &params, ball_on_floor(0, -2)), 1, TOLERANCE);
}

static void a_gap_brakes_only_what_would_close_it(void **state)
{
    assert_float_equal(rise(state, NULL, ball_on_floor(-0.3f, 0.01f)), -0.3, TOLERANCE);
    assert_float_equal(rise(state, NULL, ball_on_floor(-0.9f, 0.01f)), -0.6, TOLERANCE);
    assert_float_equal(rise(state, NULL, ball_on_floor(2, 0)), 2, TOLERANCE);
}

static void restitution_is_the_manifolds_and_has_a_threshold(void **state)
{
    pair fast = ball_on_floor(-6, 0), slow = ball_on_floor(-0.5f, 0);
    assert_float_equal(rise(state, NULL, fast), 0, TOLERANCE);
    fast.contact.restitution = slow.contact.restitution = HALF;
    assert_float_equal(rise(state, NULL, fast), 3, TOLERANCE);
    assert_float_equal(rise(state, NULL, slow), 0, TOLERANCE);
    b3solver_params params = B3SOLVER_PARAMS_INIT;
    params.bounce_threshold = 0.1f;
    assert_float_equal(rise(state, &params, slow), 0.25, TOLERANCE);
}

static void friction_is_the_manifolds_and_the_same_in_every_direction(void **state)
{
    const uint16_t frictions[] = {0, HALF, UINT16_MAX};
    for (int i = 0; i < 9; i++) {
        float heading = 0.7f * (float)i, expected = 5 - (float)(i % 3) / 2;
        pair p = ball_on_floor(-1, 0);
        p.contact.friction = frictions[i % 3];
        p.bodies[BALL].linear_velocity[0] = 5 * cosf(heading);
        p.bodies[BALL].linear_velocity[2] = 5 * sinf(heading);
        const float *velocity = solve(state, NULL, &p);
        assert_float_equal(velocity[0], expected * cosf(heading), TOLERANCE);
        assert_float_equal(velocity[2], expected * sinf(heading), TOLERANCE);
    }
}

static void a_spinning_ball_keeps_its_spin(void **state)
{
    pair p = ball_on_floor(-1, 0);
    p.contact.friction = HALF;
    p.bodies[BALL].angular_velocity[1] = 10;
    solve(state, NULL, &p);
    assert_float_equal(p.bodies[BALL].angular_velocity[1], 10, TOLERANCE);
}

static void each_way_of_fixing_a_body_works(void **state)
{
    static const struct {
        int32_t index, static_index;
        float inverse_mass, common_speed;
    } ways[] = {{FLOOR, -1, 1, -1}, {FLOOR, -1, 0, 0}, {-FLOOR, -1, 1, 0}, {FLOOR, FLOOR, 1, 0}};
    for (size_t i = 0; i < 2 * COUNT_OF(ways); i++) {
        pair p = ball_on_floor(-2, 0);
        p.contact.body_b = ways[i / 2].index;
        p.static_index = ways[i / 2].static_index;
        p.bodies[FLOOR].inverse_mass = ways[i / 2].inverse_mass;
        if (i % 2 == 1) {
            p.contact.body_a = p.contact.body_b;
            p.contact.body_b = BALL;
            p.contact.normal[1] = -1;
        }
        assert_float_equal(solve(state, NULL, &p)[1], ways[i / 2].common_speed, TOLERANCE);
        assert_float_equal(p.bodies[FLOOR].linear_velocity[1], ways[i / 2].common_speed, TOLERANCE);
    }
}

static void a_kinematic_body_carries_and_keeps_its_velocity(void **state)
{
    for (int32_t sign = -1; sign <= 1; sign += 2) {
        pair p = ball_on_floor(0, 0);
        p.contact.body_b = sign * FLOOR;
        p.contact.friction = HALF;
        p.bodies[FLOOR].linear_velocity[0] = 7;
        p.bodies[FLOOR].linear_velocity[1] = 2;
        b3solver_bullet3_body before = p.bodies[FLOOR];
        const float *velocity = solve(state, NULL, &p);
        assert_float_equal(velocity[0], 1, TOLERANCE);
        assert_float_equal(velocity[1], 2, TOLERANCE);
        assert_memory_equal(&p.bodies[FLOOR], &before, sizeof before);
    }
}

/* A quarter turn about y brings the local inverse inertia of 1 to the z axis. */
static void inertia_follows_the_orientation_and_not_the_stale_copy(void **state)
{
    const float local[] = {1, 2, 12};
    pair p = ball_on_floor(-1, 0);
    for (int axis = 0; axis < 3; axis++) {
        p.inertias[BALL].local_inverse[axis][axis] = local[axis];
        p.inertias[BALL].world_inverse[axis][axis] = local[axis];
    }
    p.bodies[BALL].orientation[1] = p.bodies[BALL].orientation[3] = sqrtf(0.5f);
    p.contact.points[0][0] += 1;
    p.contact.points[0][1] += 0.5f;
    assert_float_equal(solve(state, NULL, &p)[1], -0.5, TOLERANCE);
    assert_float_equal(p.bodies[BALL].angular_velocity[2], 0.5, TOLERANCE);
}

static uint64_t hash_of_bricks(void **state, const b3solver_params *params)
{
    b3solver_scene scene;
    b3solver_scene_bullet3 records;
    assert_int_equal(b3solver_scene_create("bricks", 2, 1, 1, &scene), B3SOLVER_OK);
    assert_int_equal(b3solver_scene_to_bullet3(&scene, 1.0f / 60, &records), B3SOLVER_OK);
    solve_on_both(*state, params, &records);
    uint64_t hash = b3solver_scene_hash_bullet3(records.bodies, records.body_count);
    b3solver_scene_bullet3_destroy(&records);
    b3solver_scene_destroy(&scene);
    return hash;
}

static void defaults_are_one_step_of_four_iterations(void **state)
{
    uint64_t expected = hash_of_bricks(state, NULL);
    b3solver_params params = B3SOLVER_PARAMS_INIT;
    params.gravity[1] = -10; /* not used here, and nor are the four substeps */
    assert_int_equal(hash_of_bricks(state, &params), expected);
    params.iterations = 4;
    assert_int_equal(hash_of_bricks(state, &params), expected);
    params.iterations = 5;
    assert_int_not_equal(hash_of_bricks(state, &params), expected);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(overlap_past_the_slop_is_pushed_out_up_to_a_cap),
        cmocka_unit_test(a_gap_brakes_only_what_would_close_it),
        cmocka_unit_test(restitution_is_the_manifolds_and_has_a_threshold),
        cmocka_unit_test(friction_is_the_manifolds_and_the_same_in_every_direction),
        cmocka_unit_test(a_spinning_ball_keeps_its_spin),
        cmocka_unit_test(each_way_of_fixing_a_body_works),
        cmocka_unit_test(a_kinematic_body_carries_and_keeps_its_velocity),
        cmocka_unit_test(inertia_follows_the_orientation_and_not_the_stale_copy),
        cmocka_unit_test(defaults_are_one_step_of_four_iterations),
    };
    return cmocka_run_group_tests(tests, test_setup_solver, test_teardown_solver);
}
