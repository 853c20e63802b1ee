/* Kinematic, locked, turned and broken bodies, and their changes of pose. */
#include "rig.h"

static void platform_carries_a_cube(void **state)
{
    rig r = rig_create(state, 2);
    uint32_t platform = add_box(&r, vec(0, -0.5, 0), vec(4, 1, 4), 0);
    uint32_t cube = add_cube(&r, vec(0, 0.5, 0));
    add_base(&r, cube, platform);
    set_velocity(&r, platform, vec(1, 2, 0), NO_SPIN);
    set_velocity(&r, cube, vec(1, 2, 0), NO_SPIN);
    for (int step = 1; step <= 30; step++) {
        rig_step(&r, 1);
        assert_vector(linear_of(&r, platform), vec(1, 2, 0), 0);
        assert_vector(linear_of(&r, cube), vec(1, 2, 0), 2 * ROUNDING);
        assert_near(impulse_of(&r, 0), G * DT, 2 * ROUNDING);
        assert_vector(r.travels[platform], vec_scale(vec(1, 2, 0), step * DT), ROUNDING);
        assert_vector(r.travels[cube], r.travels[platform], SLOP + ROUNDING);
    }
    rig_destroy(&r);
}

/* The second wheel's normal is off by what rounding leaves in a real engine. */
static void wheel_on_an_axle_ignores_the_ground(void **state)
{
    rig r = rig_create(state, 2);
    for (uint32_t i = 0; i < 2; i++) {
        r.bodies[add_cube(&r, UP)] = (b3solver_body){.inverse_inertia = {0, 0, 6}};
        add_point(&r, i, GROUND, UP, 0.5);
        set_velocity(&r, i, vec(0, 0, 0), vec(0, 0, 1));
    }
    r.contacts[1].normal[0] = -1e-7f;
    set_gap(&r, 1, -0.01);
    rig_step(&r, 2);
    for (uint32_t i = 0; i < 2; i++) {
        assert_near(impulse_of(&r, i), 0, 0);
        assert_vector(linear_of(&r, i), vec(0, 0, 0), 0);
        assert_vector(angular_of(&r, i), vec(0, 0, 1), 0);
    }
    rig_destroy(&r);
}

static void locked_cubes_slide_like_free_ones(void **state)
{
    rig r = rig_create(state, 2);
    for (uint32_t i = 0; i < 2; i++) {
        add_stack(&r, vec(0, 0, 3 * i), 1);
        vec_store(r.bodies[i].inverse_inertia, vec_scale(vec(1, 1, 1), i ? 1e-40 : 0));
        set_velocity(&r, i, vec(5, 0, 0), NO_SPIN);
    }
    r.bodies[0].inverse_mass[2] = 0;
    vec_store(r.accelerations[0].linear, vec(0, 0, 7));
    vec_store(r.accelerations[0].angular, vec(7, 7, 7));
    rig_step(&r, 1);
    for (uint32_t i = 0; i < 2; i++) {
        assert_vector(linear_of(&r, i), vec(5 - 0.5 * G * DT, 0, 0), 5 * ROUNDING);
        assert_vector(angular_of(&r, i), NO_SPIN, 1e-30);
    }
    assert_near(linear_of(&r, 0).z, 0, 0);
    rig_destroy(&r);
}

/* Inverse inertia (1, 2, 12) turned 90 degrees about y, and then the whole scene by any angle. */
static void inertia_is_taken_in_world_axes(void **state)
{
    rig r = rig_create(state, 8);
    r.params.gravity[1] = 0;
    for (uint32_t i = 0; i < 8; i++) {
        vector x = heading(25 * i), z = heading(25 * i + 90);
        float *inertia = r.bodies[add_cube(&r, vec(3 * i, 0, 0))].inverse_inertia;
        vec_store(inertia, vec(12 * x.x * x.x + z.x * z.x, 2, 12 * x.z * x.z + z.z * z.z));
        inertia[4] = (float)(12 * x.x * x.z + z.x * z.z);
        r.contacts[add_point(&r, i, GROUND, UP, 0)].friction = 0;
        vec_store(r.contacts[i].points[0].anchor_a, x);
        set_velocity(&r, i, vec(0, -1, 0), NO_SPIN);
    }
    rig_step(&r, 1);
    for (uint32_t i = 0; i < 8; i++) {
        assert_near(impulse_of(&r, i), 0.5, ROUNDING);
        assert_vector(linear_of(&r, i), vec(0, -0.5, 0), ROUNDING);
        assert_vector(angular_of(&r, i), vec_scale(heading(25 * i + 90), 0.5), ROUNDING);
    }
    rig_destroy(&r);
}

static void free_body_falls_and_turns(void **state)
{
    const double rates[] = {0, 1e-3, 1, 40, 500, 3000};
    const vector axis = vec(0.48, 0.6, -0.64);
    rig r = rig_create(state, COUNT_OF(rates));
    for (uint32_t i = 0; i < COUNT_OF(rates); i++)
        set_velocity(&r, add_cube(&r, vec(3 * i, 0, 0)), vec(3, 0, 0), vec_scale(axis, rates[i]));
    rig_step(&r, 1);
    for (uint32_t i = 0; i < COUNT_OF(rates); i++) {
        double half_angle = rates[i] * DT / 2;
        assert_vector(linear_of(&r, i), vec(3, -G * DT, 0), ROUNDING);
        assert_vector(r.travels[i], vec(3 * DT, -G * DT * (DT + SUBSTEP) / 2, 0), ROUNDING * DT);
        assert_vector(vec_load(r.changes[i].rotation), vec_scale(axis, sin(half_angle)), ROUNDING);
        assert_near(r.changes[i].rotation[3], cos(half_angle), ROUNDING);
    }
    rig_destroy(&r);
}

static void nan_stays_in_its_body(void **state)
{
    rig rigs[2];
    for (int i = 0; i < 2; i++) {
        rig *r = &rigs[i];
        *r = rig_create(state, 3);
        uint32_t ground = add_box(r, vec(0, -0.5, 0), vec(9, 1, 9), 0);
        add_base(r, add_cube(r, vec(0, 0.5, 0)), ground);
        add_base(r, add_cube(r, vec(2, 0.5, 0)), ground);
        set_velocity(r, 2, vec(1, -1, 0), vec(0, 1, 0));
    }
    rig *clean = &rigs[0], *broken = &rigs[1];
    rig_step(clean, 1);
    broken->velocities[1].linear[0] = NAN;
    b3solver_problem problem = rig_problem(broken);
    assert_status(*state, b3solver_solve_contacts(*state, &broken->params, &problem),
                  B3SOLVER_ERROR_BAD_RECORDS);
    b3solver_report report = B3SOLVER_REPORT_INIT;
    assert_status(*state, b3solver_wait(*state, &report), B3SOLVER_ERROR_BAD_RECORDS);
    assert_int_equal(report.first_bad_kind, B3SOLVER_RECORD_BODY);
    assert_int_equal(report.first_bad_index, 1);
    assert_still(broken, 0, 0);
    assert_memory_equal(&broken->velocities[2], &clean->velocities[2], sizeof(b3solver_motion));
    rig_destroy(clean);
    rig_destroy(broken);
}

int run_body_tests(b3solver *solver)
{
    const struct CMUnitTest bodies[] = {
        CASE(platform_carries_a_cube),           CASE(wheel_on_an_axle_ignores_the_ground),
        CASE(locked_cubes_slide_like_free_ones), CASE(inertia_is_taken_in_world_axes),
        CASE(free_body_falls_and_turns),         CASE(nan_stays_in_its_body),
    };
    return cmocka_run_group_tests(bodies, NULL, NULL);
}
