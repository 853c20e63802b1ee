/* One typed joint at a time: its limits, drives, friction, reports and breaking. */
#include "machine.h"

#include <stdlib.h>

#define TWIST B3SOLVER_AXIS_ABOUT_X

/* A bar along x, hinged about z at its end. Its inertia there is about mass * length^2 / 3. */
static b3solver_joint_axis *add_door(machine *m, double length, double mass, double rate)
{
    uint32_t door = add_bar(m, vec(length / 2, 0, 0), vec(length, length / 50, length), mass);
    set_turning(m, door, ORIGIN, vec(0, 0, rate));
    return &join(m, b3solver_hinge_joint, GROUND, door, ORIGIN, ACROSS)->axes[TWIST];
}

static double first_angle(const machine *m)
{
    return m->states[0].position[TWIST];
}

static void a_free_door_keeps_its_speed_and_counts_its_turns(void **state)
{
    machine *m = machine_create(state, 0);
    add_door(m, 0.9, 25, 6);
    assert_near(greatest(m, 600, widest_gap), 0, 1e-4);
    assert_near(m->states[0].speed[TWIST], 6, 0.006);
    assert_near(first_angle(m), 60, 0.06);
    assert_near(vec_length(vec_load(m->states[0].force)), 25 * 0.45 * 36, 1);
    free(m);
}

static void a_door_stops_dead_at_either_limit(void **state)
{
    static const float cases[][3] = {{25, 2, 1.5f}, {2, -40, -0.7f}, {200, 6, 4.5f}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        machine *m = machine_create(state, 0);
        b3solver_joint_axis *axis = add_door(m, 0.9, cases[i][0], cases[i][1]);
        axis->lower = -0.7f;
        axis->upper = fmaxf(cases[i][2], 0.1f);
        assert_true(greatest(m, 90, first_angle) < axis->upper + 1e-3);
        assert_near(first_angle(m), cases[i][2], 1e-3);
        assert_near(top_speed(m), 0, 1e-3);
        free(m);
    }
}

static void a_light_link_rests_at_its_limit_under_any_torque(void **state)
{
    machine *m = machine_create(state, 0);
    add_door(m, 0.05, 0.03, 2)->upper = 0.5f;
    machine_step(m, 30);
    m->accelerations[0].angular[2] = 5 * m->orientations[0].inverse_inertia[2];
    assert_near(greatest(m, 120, first_angle), 0.5, 0.005);
    assert_near(m->states[0].torque[2], -5, 0.01);
    free(m);
}

static void a_limit_bounces_wherever_in_a_step_it_is_met(void **state)
{
    for (int phase = 0; phase < 16; phase++) {
        machine *m = machine_create(state, 0);
        b3solver_joint_axis *axis = phase % 2 ? &add_door(m, 1, 5, 3)[0]
                                              : &join(m, b3solver_slider_joint, GROUND,
                                                      add_bob(m, ORIGIN, 0.2, 1), ORIGIN, ALONG)
                                                     ->axes[B3SOLVER_AXIS_X];
        m->velocities[0].linear[0] = phase % 2 ? 0 : 3;
        axis->upper = (float)(3 * DT * (10 + phase / 16.0));
        axis->bounce = 0.8f;
        machine_step(m, 30);
        assert_near(m->states[0].speed[phase % 2 ? TWIST : B3SOLVER_AXIS_X], -2.4, 0.005);
        free(m);
    }
}

static void friction_and_motors_give_their_greatest_force(void **state)
{
    machine *m = machine_create(state, 0);
    for (uint32_t i = 0; i < 3; i++)
        join(m, b3solver_hinge_joint, GROUND, add_bob(m, ORIGIN, 1, 2.5), ORIGIN, ACROSS);
    m->velocities[0].angular[2] = 3;
    m->joints[0].axes[TWIST].friction = m->joints[2].axes[TWIST].friction = 2;
    for (uint32_t i = 1; i < 3; i++) {
        m->joints[i].axes[TWIST].target_velocity = -7;
        m->joints[i].axes[TWIST].max_force = 5;
    }
    machine_step(m, 60);
    static const double early[] = {1, -5, -3}, late[] = {0, -7, -7};
    for (uint32_t i = 0; i < 3; i++)
        assert_near(m->states[i].speed[TWIST], early[i], 1e-3);
    machine_step(m, 120);
    for (uint32_t i = 0; i < 3; i++)
        assert_near(m->states[i].speed[TWIST], late[i], 1e-3);
    free(m);
}

static void a_spring_keeps_its_period_and_its_energy(void **state)
{
    machine *m = machine_create(state, 0);
    set_turning(m, add_bob(m, ALONG, 0.1, 1), ORIGIN, ACROSS);
    b3solver_joint_axis *axis =
        &join(m, b3solver_hinge_joint, GROUND, 0, ORIGIN, ACROSS)->axes[TWIST];
    axis->stiffness = (float)(1.004 * PI * PI);
    axis->max_force = INFINITY;
    machine_step(m, 1200);
    assert_near(first_angle(m), 0, 0.02); /* a thousandth of the 20 s */
    assert_near(m->states[0].speed[TWIST], 1, 0.01);
    free(m);
}

static void a_drive_gives_the_force_of_its_law(void **state)
{
    for (int run = 0; run < 3; run++) {
        machine *m = machine_create(state, G);
        b3solver_joint_axis *axis =
            &join(m, b3solver_slider_joint, GROUND, add_bob(m, ORIGIN, 0.2, 2), ORIGIN, UP)
                 ->axes[0];
        *axis = (b3solver_joint_axis){.lower = -INFINITY,
                                      .upper = INFINITY,
                                      .target_position = 0.3f,
                                      .target_velocity = 2,
                                      .stiffness = run == 1 ? 0 : 400,
                                      .damping = 50,
                                      .max_force = run == 2 ? 15 : INFINITY};
        machine_step(m, 120);
        if (run == 0)
            assert_near(m->places[0].y, 0.3 + (100 - 2 * G) / 400, 1e-4);
        else
            assert_near(velocity_of_part(m, 0).y, run == 1 ? 2 - 2 * G / 50 : 2 * (7.5 - G), 1e-3);
        free(m);
    }
}

/* Gravity pulls the arm out along each heading in turn, and a torque twists it. */
static void a_cone_holds_a_swing_within_its_ellipse(void **state)
{
    for (int degrees = 0; degrees < 360; degrees += 45) {
        machine *m = machine_create(state, 0);
        add_bar(m, vec(0.5, 0, 0), vec(1, 0.2, 0.2), 1);
        b3solver_typed_joint *joint =
            add_joint(m, b3solver_cone_twist_joint(GROUND, frame_of(m, GROUND, ORIGIN, ALONG), 0,
                                                   frame_of(m, 0, ORIGIN, ALONG), 0.9f, 0.3f));
        joint->cone[1] = 0.4f;
        vector pull = heading(degrees);
        vec_store(m->params.gravity, vec(0, G * pull.x, G * pull.z));
        m->orientations[0].angular_damping = m->orientations[0].linear_damping = 3;
        m->velocities[0].angular[0] = 5;
        machine_step(m, 240);
        const float *angles = m->states[0].position + TWIST;
        assert_near(hypot(angles[1] / 0.9, angles[2] / 0.4), 1, 0.005);
        assert_near(acos(direction_of(m, 0, ALONG).x), hypotf(angles[1], angles[2]), 1e-4);
        assert_near(angles[0], 0, 0.301);
        free(m);
    }
}

/* Each angle is locked at a value of its own. */
static void angles_mean_what_their_geometry_says(void **state)
{
    static const float angles[3] = {0.9f, -0.6f, 1.2f};
    for (uint32_t euler = 0; euler < 2; euler++) {
        machine *m = machine_create(state, 0);
        b3solver_typed_joint *joint =
            join(m, b3solver_weld_joint, GROUND, add_bar(m, ALONG, vec(1, 2, 3), 1), ORIGIN, ALONG);
        joint->geometry = euler ? B3SOLVER_GEOMETRY_EULER : B3SOLVER_GEOMETRY_SWING_TWIST;
        for (int i = 0; i < 3; i++)
            b3solver_limit_axis(joint, TWIST + i, angles[i], angles[i]);
        machine_step(m, 90);
        uint32_t model = add_bob(m, ORIGIN, 1, 1);
        turn_part(m, model, ALONG, angles[0]);
        if (euler) {
            turn_part(m, model, UP, angles[1]);
            turn_part(m, model, ACROSS, angles[2]);
        } else {
            turn_part(m, model, vec(0, angles[1], angles[2]), hypotf(angles[1], angles[2]));
        }
        assert_vector(m->places[0], direction_of(m, model, ALONG), 1e-4);
        assert_vector(direction_of(m, 0, UP), direction_of(m, model, UP), 1e-4);
        free(m);
    }
}

static void a_rope_is_slack_until_it_is_taut_and_a_rod_never_is(void **state)
{
    machine *m = machine_create(state, G);
    const b3solver_frame centre = b3solver_frame_at(0, 0, 0);
    add_joint(m, b3solver_distance_joint(GROUND, centre, add_bob(m, ORIGIN, 0.1, 1), centre, 0, 2));
    add_joint(
        m, b3solver_distance_joint(GROUND, centre, add_bob(m, vec(1, 2, 2), 0.1, 1), centre, 3, 3));
    machine_step(m, 30);
    assert_near(velocity_of_part(m, 0).y, -G / 2, ROUNDING);
    for (int step = 0; step < 300; step++) {
        machine_step(m, 1);
        assert_near(vec_length(m->places[1]), 3, 1e-3);
    }
    assert_vector(m->places[0], vec(0, -2, 0), 1e-4);
    assert_near(m->states[0].position[B3SOLVER_AXIS_X], 2, 1e-4);
    assert_near(m->states[0].force[1], G, 1e-3);
    free(m);
}

static void gears_keep_in_step(void **state)
{
    machine *m = machine_create(state, 0);
    for (uint32_t i = 0; i < 2; i++)
        join(m, b3solver_hinge_joint, GROUND, add_bob(m, vec(3 * i, 0, 0), 1, 2.5),
             vec(3 * i, 0, 0), i ? UP : ACROSS);
    add_joint(m, b3solver_gear_joint(0, m->joints[0].frame_b, 1, m->joints[1].frame_b, 2));
    m->accelerations[0].angular[2] = 5;
    machine_step(m, 300);
    assert_near(m->states[0].speed[TWIST], 25 / 1.25, 0.01);
    assert_near(m->states[0].position[TWIST], -2 * m->states[1].position[TWIST], 1e-3);
    free(m);
}

static void a_weld_reports_its_force_and_torque(void **state)
{
    machine *m = machine_create(state, G);
    uint32_t beam = add_bar(m, vec(2, 0, 0), vec(4, 0.2, 0.2), 3);
    turn_part(m, beam, ALONG, 1);
    join(m, b3solver_weld_joint, GROUND, beam, ORIGIN, vec(1, 2, 3));
    machine_step(m, 5);
    assert_vector(vec_load(m->states[0].force), vec(0, 3 * G, 0), 1e-3);
    assert_vector(vec_load(m->states[0].torque), vec(0, 0, 6 * G), 1e-3);
    free(m);
}

static void a_joint_breaks_within_the_step_and_gives_only_its_strength(void **state)
{
    machine *m = machine_create(state, 0);
    for (uint32_t i = 0; i < 4; i++) {
        b3solver_typed_joint *joint =
            join(m, b3solver_weld_joint, GROUND, add_bob(m, ORIGIN, 1, 2.5), ORIGIN, ALONG);
        joint->break_force = (float)(2.5 / DT);
        joint->break_torque = (float)(1 / DT);
        vec_store(i < 2 ? m->velocities[i].linear : m->velocities[i].angular,
                  vec_scale(heading(i < 2 ? 30 : 90), i % 2 ? 5 : 0.95));
    }
    machine_step(m, 1);
    for (int step = 0; step < 2; step++) {
        for (uint32_t i = 0; i < 4; i++) {
            assert_int_equal(m->states[i].broken, i % 2);
            assert_vector(i < 2 ? velocity_of_part(m, i) : spin_of_part(m, i),
                          vec_scale(heading(i < 2 ? 30 : 90), i % 2 ? 4 : 0), 1e-3);
        }
        machine_step(m, 3);
    }
    assert_vector(vec_load(m->states[1].force), ORIGIN, 0);
    free(m);
}

static void a_kinematic_body_carries_what_is_welded_to_it(void **state)
{
    machine *m = machine_create(state, G);
    set_turning(m, add_bar(m, ORIGIN, vec(1, 1, 1), 0), ORIGIN, vec(0, 5, 0));
    join(m, b3solver_weld_joint, 0, add_bar(m, vec(2, 0, 0), vec(1, 0.3, 0.1), 4), ALONG, ALONG);
    assert_near(greatest(m, 120, widest_gap), 0, 1e-3);
    assert_vector(m->places[1], vec_scale(heading(-10 * 180 / PI), 2), 1e-3);
    free(m);
}

/* Float positions are 6 cm apart out there. */
static void a_correction_keeps_a_far_joint_exact(void **state)
{
    machine *m = machine_create(state, G);
    const vector far = vec(1e6, 1e6, 0);
    add_bob(m, far, 1, 0);
    b3solver_typed_joint *joint =
        join(m, b3solver_ball_joint, 0, add_bob(m, vec_add(far, ALONG), 0.1, 1), far, ALONG);
    for (int step = 0; step < 120; step++) {
        /* GCC 12 drops a rounding to float and back when it does two at once. */
        volatile float x = (float)m->places[1].x, y = (float)m->places[1].y;
        vec_store(joint->gap_correction, vec_sub(m->places[1], vec(x, y, 0)));
        assert_near(greatest(m, 1, widest_gap), 0, 1e-4);
    }
    free(m);
}

static void a_joint_may_ask_for_more_substeps(void **state)
{
    machine *m = machine_create(state, 0);
    add_door(m, 1, 1, 1);
    m->joints[0].substeps = 20;
    machine_step(m, 1);
    b3solver_report report = B3SOLVER_REPORT_INIT;
    assert_ok(m->solver, b3solver_wait(m->solver, &report));
    assert_int_equal(report.substeps, 20);
    free(m);
}

int run_typed_joint_tests(b3solver *solver)
{
    const struct CMUnitTest typed_joints[] = {
        CASE(a_free_door_keeps_its_speed_and_counts_its_turns),
        CASE(a_door_stops_dead_at_either_limit),
        CASE(a_light_link_rests_at_its_limit_under_any_torque),
        CASE(a_limit_bounces_wherever_in_a_step_it_is_met),
        CASE(friction_and_motors_give_their_greatest_force),
        CASE(a_spring_keeps_its_period_and_its_energy),
        CASE(a_drive_gives_the_force_of_its_law),
        CASE(a_cone_holds_a_swing_within_its_ellipse),
        CASE(angles_mean_what_their_geometry_says),
        CASE(a_rope_is_slack_until_it_is_taut_and_a_rod_never_is),
        CASE(gears_keep_in_step),
        CASE(a_weld_reports_its_force_and_torque),
        CASE(a_joint_breaks_within_the_step_and_gives_only_its_strength),
        CASE(a_kinematic_body_carries_what_is_welded_to_it),
        CASE(a_correction_keeps_a_far_joint_exact),
        CASE(a_joint_may_ask_for_more_substeps),
    };
    return cmocka_run_group_tests(typed_joints, NULL, NULL);
}
