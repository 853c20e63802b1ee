/* Cars on wheel joints. Body 0 is the chassis, and it drives along z. */
#include "machine.h"

#include <stdlib.h>

#define SPIN B3SOLVER_AXIS_ABOUT_X
#define STEERING B3SOLVER_AXIS_ABOUT_Y
#define RADIUS 0.35
#define CHASSIS 1200.0
#define WHEEL 20.0
#define RIDE (3 * PI) /* rad/s */
#define DAMPING_RATIO 0.3

/* Its wheels are `height` above the ground. The front pair, joints 2 and 3, steers. */
static machine *make_car(void **state, double height, bool sprung)
{
    machine *m = machine_create(state, G);
    add_bar(m, vec(0, height + 0.7, 0), vec(1.6, 0.6, 3.6), CHASSIS);
    for (uint32_t i = 0; i < 4; i++) {
        vector hub = vec(i % 2 ? 0.85 : -0.85, height + RADIUS, i / 2 ? 1.3 : -1.3);
        uint32_t wheel = add_wheel(m, hub, RADIUS, WHEEL);
        b3solver_typed_joint *joint =
            add_joint(m, b3solver_wheel_joint(0, frame_of(m, 0, hub, ALONG), wheel,
                                              frame_of(m, wheel, hub, ALONG),
                                              (float)(CHASSIS / 4 * RIDE * RIDE),
                                              (float)(CHASSIS / 2 * DAMPING_RATIO * RIDE)));
        b3solver_limit_axis(joint, B3SOLVER_AXIS_Y, sprung ? -0.3f : 0, sprung ? 0.3f : 0);
        if (i / 2) {
            b3solver_limit_axis(joint, STEERING, -0.6f, 0.6f);
            joint->axes[STEERING].max_force = 1e4f;
        }
    }
    return m;
}

static void drive(machine *m, double speed, double torque)
{
    for (uint32_t i = 0; i < 4; i++) {
        m->joints[i].axes[SPIN].target_velocity = (float)(speed / RADIUS);
        m->joints[i].axes[SPIN].max_force = (float)torque;
    }
}

static double dip(const machine *m)
{
    return 0.7 - m->places[0].y;
}

static double turning(const machine *m)
{
    return vec_length(spin_of_part(m, 0));
}

static void a_suspension_dips_and_settles_as_a_damped_spring(void **state)
{
    machine *m = make_car(state, 0, true);
    double sag = G / (RIDE * RIDE);
    assert_near(greatest(m, 60, dip) / sag,
                1 + exp(-PI * DAMPING_RATIO / sqrt(1 - DAMPING_RATIO * DAMPING_RATIO)), 0.02);
    machine_step(m, 180);
    assert_near(dip(m) / sag, 1, 0.01);
    assert_near(top_speed(m), 0, 0.001);
    free(m);
}

static void a_car_that_is_dropped_level_lands_level(void **state)
{
    for (int run = 0; run < 4; run++) {
        machine *m = make_car(state, run / 2 ? 3 : 0.5, run % 2);
        assert_near(greatest(m, 180, turning), 0, 0.05);
        assert_near(hypot(m->places[0].x, m->places[0].z), 0, 0.005);
        assert_vector(direction_of(m, 0, ACROSS), ACROSS, 0.002);
        free(m);
    }
}

static void a_car_holds_on_a_slope_and_then_climbs_by_its_torque(void **state)
{
    machine *m = make_car(state, 0, true);
    vec_store(m->params.gravity, vec(0, -G * cos(0.15), -G * sin(0.15)));
    drive(m, 0, 1e5);
    machine_step(m, 240);
    vector parked = m->places[0];
    machine_step(m, 240);
    assert_vector(m->places[0], parked, 0.001);
    drive(m, 100, 300);
    machine_step(m, 120);
    double before = velocity_of_part(m, 0).z, mass = CHASSIS + 4 * WHEEL;
    machine_step(m, 60);
    assert_near((velocity_of_part(m, 0).z - before) * (mass + 1.6 * WHEEL),
                4 * 300 / RADIUS - mass * G * sin(0.15), 10);
    free(m);
}

static void a_car_runs_straight_at_200_km_an_hour(void **state)
{
    const double speed = 200 / 3.6;
    machine *m = make_car(state, 0, true);
    machine_step(m, 120);
    for (uint32_t i = 0; i < m->body_count; i++) {
        m->velocities[i].linear[2] = (float)speed;
        m->velocities[i].angular[0] = i > 0 ? (float)(speed / RADIUS) : 0;
    }
    machine_step(m, 600);
    assert_near(velocity_of_part(m, 0).z / speed, 1, 0.001);
    assert_near(m->places[0].x, 0, 0.05);
    for (uint32_t i = 0; i < 4; i++) {
        assert_vector(direction_of(m, i + 1, ALONG), direction_of(m, 0, ALONG), 0.001);
        assert_near(hypotf(m->states[i].position[0], m->states[i].position[2]), 0, 0.001);
    }
    free(m);
}

static void wheels_on_general_rows_stay_on_their_axles(void **state)
{
    const double speed = 80 / 3.6;
    machine *m = make_car(state, 0, false);
    m->as_rows = true;
    for (uint32_t i = 0; i < m->body_count; i++) {
        m->velocities[i].linear[2] = (float)speed;
        m->velocities[i].angular[0] = i > 0 ? (float)(speed / RADIUS) : 0;
        b3solver_limit_axis(&m->joints[i], STEERING, 0, 0);
    }
    assert_near(greatest(m, 300, widest_gap), 0, GIVE);
    assert_near(velocity_of_part(m, 0).z / speed, 1, 0.001);
    free(m);
}

static void a_car_turns_as_it_is_steered(void **state)
{
    machine *m = make_car(state, 0, true);
    drive(m, 3, 200);
    for (uint32_t i = 0; i < 4; i++)
        m->joints[i].axes[SPIN].max_force *= i == 0 ? 4 : 0;
    for (uint32_t i = 2; i < 4; i++) {
        b3solver_joint_axis *axis = &m->joints[i].axes[STEERING];
        axis->target_position = (float)atan(2.6 / (i == 2 ? 10.85 : 9.15));
        axis->stiffness = 1e5f;
        axis->damping = 1e3f;
    }
    machine_step(m, 360);
    assert_near(spin_of_part(m, 0).y, 3 / 10.85, 0.005);
    free(m);
}

static void a_fast_wheel_follows_a_chassis_that_yaws(void **state)
{
    machine *m = machine_create(state, 0);
    const vector hub = vec(1, -0.4, 1.4);
    add_bar(m, ORIGIN, vec(1.8, 0.8, 4), 1500);
    join(m, b3solver_hinge_joint, 0, add_bar(m, hub, vec(0.3, 0.7, 0.7), 20), hub, ALONG);
    m->velocities[0].angular[1] = 0.5f;
    m->velocities[1].angular[0] = 120;
    for (int step = 0; step < 300; step++) {
        machine_step(m, 1);
        assert_vector(direction_of(m, 1, ALONG), direction_of(m, 0, ALONG), 0.005);
    }
    assert_near(vec_length(spin_of_part(m, 1)), 120, 0.2);
    free(m);
}

int run_vehicle_tests(b3solver *solver)
{
    const struct CMUnitTest vehicles[] = {
        CASE(a_suspension_dips_and_settles_as_a_damped_spring),
        CASE(a_car_that_is_dropped_level_lands_level),
        CASE(a_car_holds_on_a_slope_and_then_climbs_by_its_torque),
        CASE(a_car_runs_straight_at_200_km_an_hour),
        CASE(wheels_on_general_rows_stay_on_their_axles),
        CASE(a_car_turns_as_it_is_steered),
        CASE(a_fast_wheel_follows_a_chassis_that_yaws),
    };
    return cmocka_run_group_tests(vehicles, NULL, NULL);
}
