/* Rows: rigid links, limits, motors, springs and dampers. */
#include "rig.h"

/* A mass of 1 with one vertical row to the world. Body and row have the same index. */
static b3solver_row *add_hanger(rig *r)
{
    uint32_t ball = add_ball(r, vec(2 * r->body_count, 0, 0), 0.5, 1);
    return &r->rows[add_link(r, ball, GROUND, UP)];
}

static void weight_hangs_from_a_cube_on_a_ledge(void **state)
{
    rig r = rig_create(state, 2);
    add_stack(&r, vec(0, 0, 0), 1);
    add_link(&r, add_ball(&r, vec(0, -2, 0), 0.5, 1), 0, UP);
    rig_step(&r, 60);
    assert_still(&r, 0, ROUNDING);
    assert_still(&r, 1, ROUNDING);
    assert_near(r.row_impulses[0], G * DT, ROUNDING);
    assert_near(r.row_warm_starts[0].force, G, G * ROUNDING);
    assert_near(impulse_of(&r, 0), 2 * G * DT, ROUNDING);
    assert_near(r.rows[0].position_error, 0, GIVE);
    rig_destroy(&r);
}

static void rigid_row_closes_its_error_and_leaves_no_speed(void **state)
{
    rig r = rig_create(state, 1);
    add_hanger(&r)->position_error = 0.3f;
    for (int step = 0; step < 60; step++) {
        double error = r.rows[0].position_error;
        rig_step(&r, 1);
        assert_still(&r, 0, ROUNDING);
        assert_near(r.rows[0].position_error, (1 - PUSH_SHARE) * error, error / 1000 + ROUNDING);
    }
    assert_near(r.travels[0].y, -0.3, ROUNDING);
    rig_destroy(&r);
}

static void limit_acts_only_once_reached(void **state)
{
    rig r = rig_create(state, 2);
    b3solver_row *lower = add_hanger(&r), *upper = add_hanger(&r);
    lower->lower_impulse = upper->upper_impulse = 0;
    lower->position_error = 0.2f;
    upper->position_error = -0.2f;
    upper->linear_a[1] = -1;
    rig_step(&r, 11);
    for (uint32_t i = 0; i < 2; i++)
        assert_near(linear_of(&r, i).y, -11 * G * DT, ROUNDING);
    rig_step(&r, 20);
    for (uint32_t i = 0; i < 2; i++) {
        assert_still(&r, i, ROUNDING);
        assert_near(r.travels[i].y, -0.2, ROUNDING);
        set_velocity(&r, i, vec(0, 2, 0), NO_SPIN);
    }
    rig_step(&r, 1);
    for (uint32_t i = 0; i < 2; i++)
        assert_near(linear_of(&r, i).y, 2 - G * DT, ROUNDING);
    rig_destroy(&r);
}

static void motor_reaches_its_speed_within_its_bounds(void **state)
{
    rig r = rig_create(state, 1);
    b3solver_row *motor = add_hanger(&r);
    motor->flags = B3SOLVER_ROW_VELOCITY_ONLY;
    motor->target_velocity = 2;
    motor->upper_impulse = 0.5f;
    rig_step(&r, 3);
    assert_near(r.row_impulses[0], 0.5, 0);
    assert_near(linear_of(&r, 0).y, 3 * (0.5 - G * DT), ROUNDING);
    rig_step(&r, 10);
    assert_near(linear_of(&r, 0).y, 2, ROUNDING);
    assert_near(r.row_impulses[0], G * DT, ROUNDING);
    rig_destroy(&r);
}

static void spring_and_damper_give_their_forces(void **state)
{
    const uint32_t substeps[] = {1, 4};
    for (size_t run = 0; run < COUNT_OF(substeps); run++) {
        rig r = rig_create(state, 2);
        r.params.substeps = substeps[run];
        b3solver_row *spring = add_hanger(&r), *damper = add_hanger(&r);
        spring->stiffness = 100;
        spring->damping = damper->damping = 20;
        rig_step(&r, 120);
        assert_near(r.travels[0].y, -G / 100, ROUNDING);
        assert_near(linear_of(&r, 1).y, -G / 20, ROUNDING);
        rig_destroy(&r);
    }
}

static void short_steps_do_not_throw_a_chain(void **state)
{
    enum { LINKS = 10 };
    const float shorts[] = {1e-6f, 1e-4f, 1e-3f, 1 / 240.0f};
    for (size_t run = 0; run < 2 * COUNT_OF(shorts); run++) {
        rig r = rig_create(state, LINKS);
        for (uint32_t i = 0; i < LINKS; i++)
            add_link(&r, add_ball(&r, vec(0, -1.0 * i, 0), 0.5, 1), i > 0 ? i - 1 : GROUND, UP);
        rig_step(&r, run % 2 ? 6 : 60);
        for (int step = 0; step < 12; step++) {
            r.params.dt = step % 4 < 2 ? shorts[run / 2] : (float)DT;
            rig_step(&r, 1);
            for (uint32_t i = 0; i < LINKS; i++)
                assert_still(&r, i, G * DT);
        }
        rig_destroy(&r);
    }
}

static void a_nudged_hub_only_slows(void **state)
{
    for (uint32_t spokes = 8; spokes <= 64; spokes *= 8) {
        rig r = rig_create(state, spokes + 1);
        r.params.gravity[1] = 0;
        add_cube(&r, vec(0, 0, 0));
        for (uint32_t i = 0; i < spokes; i++)
            add_link(&r, add_cube(&r, heading(360.0 * i / spokes)), 0, vec(1, 0, 0));
        set_velocity(&r, 1, vec(0.01, 0, 0), NO_SPIN);
        for (int step = 0; step < 120; step++) {
            rig_step(&r, 1);
            assert_true(fastest_speed(&r) < 0.01);
        }
        for (uint32_t i = 0; i <= spokes; i++)
            assert_vector(linear_of(&r, i), vec(0.01 / (spokes + 1), 0, 0), 0.01 * ROUNDING);
        rig_destroy(&r);
    }
}

static void joint_hertz_makes_a_row_a_spring(void **state)
{
    rig r = rig_create(state, 1);
    add_hanger(&r);
    r.params.joint_hertz = 5;
    r.params.joint_damping_ratio = 1;
    rig_step(&r, 120);
    assert_near(r.travels[0].y, -G / pow(2 * PI * 5, 2), ROUNDING);
    assert_still(&r, 0, ROUNDING);
    rig_destroy(&r);
}

/* The ball between has a mass of 1, and the load takes the island to far more substeps. */
static void joint_hertz_holds_under_a_heavy_load(void **state)
{
    const double load = 400, frequency = 2 * PI * 20;
    rig r = rig_create(state, 2);
    add_hanger(&r);
    add_link(&r, add_ball(&r, vec(0, -1, 0), 0.5, load), 0, UP);
    r.params.joint_hertz = 20;
    rig_step(&r, 600);
    double stretch = (load + 1) * G / (frequency * frequency);
    assert_near(r.travels[0].y, -stretch, 2 * GIVE);
    rig_destroy(&r);
}

static float *slack_of(const rig *r)
{
    return &r->row_warm_starts[0].internal[1];
}

/* The upper row starts far out, and the load raises the count while it is. */
static void slack_is_taken_up_to_the_last(void **state)
{
    rig r = rig_create(state, 2);
    add_hanger(&r)->position_error = -0.1f;
    add_link(&r, add_ball(&r, vec(0, -1, 0), 0.5, 400), 0, UP);
    rig_step(&r, 10);
    assert_true(*slack_of(&r) < -GIVE);
    rig_step(&r, 170);
    assert_near(r.rows[0].position_error, 0, GIVE);
    rig_step(&r, 900);
    assert_true(*slack_of(&r) == 0);
    rig_destroy(&r);
}

/* As when the caller puts a body back where it belongs. */
static void slack_does_not_pull_a_row_out_of_place(void **state)
{
    rig r = rig_create(state, 1);
    add_hanger(&r);
    rig_step(&r, 10);
    *slack_of(&r) = -0.1f;
    rig_step(&r, 10);
    assert_near(r.travels[0].y, 0, ROUNDING);
    rig_destroy(&r);
}

int run_joint_tests(b3solver *solver)
{
    const struct CMUnitTest joints[] = {
        CASE(weight_hangs_from_a_cube_on_a_ledge),
        CASE(rigid_row_closes_its_error_and_leaves_no_speed),
        CASE(limit_acts_only_once_reached),
        CASE(motor_reaches_its_speed_within_its_bounds),
        CASE(spring_and_damper_give_their_forces),
        CASE(a_nudged_hub_only_slows),
        CASE(joint_hertz_makes_a_row_a_spring),
        CASE(joint_hertz_holds_under_a_heavy_load),
        CASE(slack_is_taken_up_to_the_last),
        CASE(slack_does_not_pull_a_row_out_of_place),
        CASE(short_steps_do_not_throw_a_chain),
    };
    return cmocka_run_group_tests(joints, NULL, NULL);
}
