/* Sliding, sticking, spinning, rolling and conveyors. */
#include "rig.h"

/* The speed that friction of 0.5 takes in a step. */
#define BRAKING (0.5 * G * DT)
/* A visit solves friction and the tilt that it causes in turn, so a step in which friction takes
 * hold or lets go is not exact. */
#define FIRST_STEP (0.02 * BRAKING)

static void boxes_slide_straight_on_any_heading(void **state)
{
    rig r = rig_create(state, 48);
    for (uint32_t i = 0; i < 48; i++) {
        vector sides = i < 24 ? vec(1, 1, 1) : vec(2, 0.2, 0.5);
        add_face(&r, add_box(&r, vec(3 * i, 0, 0), sides, 1), GROUND, sides.y / 2,
                 vec(sides.x / 2, 0, 0), vec(0, 0, sides.z / 2));
        set_velocity(&r, i, vec_scale(heading(15.5 * i), 5), NO_SPIN);
    }
    for (int step = 1; step <= 30; step++) {
        rig_step(&r, 1);
        for (uint32_t i = 0; i < 48; i++)
            assert_vector(linear_of(&r, i), vec_scale(heading(15.5 * i), 5 - step * BRAKING),
                          FIRST_STEP);
    }
    rig_destroy(&r);
}

static vector downhill(double slope_degrees, double azimuth)
{
    double slope = slope_degrees * PI / 180;
    return vec_add(vec_scale(heading(azimuth), cos(slope)), vec(0, -sin(slope), 0));
}

/* The cube's edges are oblique to the line of fall. */
static uint32_t add_cube_on_slope(rig *r, vector position, double slope_degrees, double azimuth)
{
    vector down = downhill(slope_degrees, azimuth), level = heading(azimuth + 90);
    return add_face(r, add_cube(r, position), GROUND, 0.5,
                    vec_add(vec_scale(down, 0.4), vec_scale(level, 0.3)),
                    vec_add(vec_scale(down, -0.3), vec_scale(level, 0.4)));
}

/* Eight azimuths at the origin, and the same at 1e4 and 1e6. */
static rig slope_rig(void **state, double slope_degrees)
{
    const double shifts[] = {0, 1e4, 1e6};
    rig r = rig_create(state, 24);
    for (int i = 0; i < 24; i++) {
        double shift = shifts[i / 8];
        add_cube_on_slope(&r, vec(shift + 3 * i, shift, shift), slope_degrees, 47 * (i % 8));
    }
    return r;
}

static void cube_holds_on_a_gentle_slope(void **state)
{
    rig r = slope_rig(state, 20);
    rig_step(&r, 3600);
    for (uint32_t i = 0; i < r.body_count; i++) {
        assert_vector(r.travels[i], vec(0, 0, 0), 0.001);
        assert_vector(r.travels[i], r.travels[i % 8], 0);
    }
    rig_destroy(&r);
}

static void cube_slides_down_a_steep_slope(void **state)
{
    rig r = slope_rig(state, 30);
    rig_step(&r, 30);
    vector starts[24];
    for (uint32_t i = 0; i < 24; i++)
        starts[i] = linear_of(&r, i);
    rig_step(&r, 60);
    for (uint32_t i = 0; i < 24; i++)
        assert_vector(vec_sub(linear_of(&r, i), starts[i]),
                      vec_scale(downhill(30, 47 * (i % 8)), 0.66987), ROUNDING);
    rig_destroy(&r);
}

static void friction_above_one_holds_on_a_steep_slope(void **state)
{
    rig r = rig_create(state, 2);
    for (uint32_t i = 0; i < 2; i++) {
        add_face(&r, add_box(&r, vec(3 * i, 0, 0), vec(1, 0.1, 1), 1), GROUND, 0.05,
                 vec_scale(downhill(60, 0), 0.5), vec(0, 0, 0.5));
        r.contacts[i].friction = i ? 1.6f : 1.9f; /* tan 60 is 1.73 */
    }
    rig_step(&r, 60);
    assert_still(&r, 0, ROUNDING);
    assert_near(vec_length(linear_of(&r, 1)), G * (sqrt(0.75) - 1.6 * 0.5), 1.6 * FIRST_STEP);
    rig_destroy(&r);
}

static void spin_slows_by_the_patch_or_the_spin_friction(void **state)
{
    rig r = rig_create(state, 4);
    r.has_surfaces = true;
    for (uint32_t i = 0; i < 4; i++) {
        if (i % 2 == 0)
            add_point(&r, add_ball(&r, vec(3 * i, 0.5, 0), 0.5, 1), GROUND, UP, 0.5);
        else
            add_base(&r, add_cube(&r, vec(3 * i, 0.5, 0)), GROUND);
        set_velocity(&r, i, vec(0, 0, 0), vec(0, 10, 0));
    }
    r.surfaces[0].spin_friction = 0.01f;
    r.contacts[2].friction = r.contacts[3].friction = 0;
    rig_step(&r, 12);
    const double rates[] = {1, 30 * sqrt(0.5), 0, 0};
    for (uint32_t i = 0; i < 4; i++)
        assert_vector(angular_of(&r, i), vec(0, 10 - rates[i] * 12 * DT, 0), 10 * ROUNDING);
    assert_near(r.impulses[1].twist, -rates[1] / 6 * DT, ROUNDING);
    rig_destroy(&r);
}

static void rolling_resistance_brakes_in_a_straight_line(void **state)
{
    rig r = rig_create(state, 1);
    r.has_surfaces = true;
    add_point(&r, add_ball(&r, UP, 0.5, 1), GROUND, UP, 0.5);
    r.surfaces[0].rolling_friction = 0.01f;
    vector axle = vec_cross(UP, heading(30));
    set_velocity(&r, 0, vec_scale(heading(30), 2), vec_scale(axle, 4));
    rig_step(&r, 60);
    assert_vector(linear_of(&r, 0), vec_scale(heading(30), 2 - 1 / 7.0), 10 * ROUNDING);
    assert_vector(vec_load(r.impulses[0].rolling), vec_scale(axle, -0.1 * DT), ROUNDING * DT);
    rig_destroy(&r);
}

static void ball_of_any_size_slides_into_a_roll(void **state)
{
    const double radii[] = {0.5, 0.005, 0.0005, 50};
    rig r = rig_create(state, 4);
    for (uint32_t i = 0; i < 4; i++) {
        double radius = radii[i], mass = 8 * radius * radius * radius;
        add_point(&r, add_ball(&r, vec(0, radius, 200 * i), radius, mass), GROUND, UP, radius);
        set_velocity(&r, i, vec(7, 0, 0), NO_SPIN);
    }
    for (int step = 1; step <= 30; step++) {
        rig_step(&r, 1);
        double lost = fmin(step * BRAKING, 2);
        for (uint32_t i = 0; i < 4; i++) {
            /* The smallest takes fifteen times the substeps, and each rounds. */
            double tolerance = 7 * ROUNDING * (radii[i] < 0.001 ? 4 : 1);
            assert_near(linear_of(&r, i).x, 7 - lost, tolerance);
            assert_near(angular_of(&r, i).z * radii[i], -2.5 * lost, tolerance);
        }
    }
    rig_destroy(&r);
}

static void conveyor_takes_a_cube_along(void **state)
{
    rig r = rig_create(state, 2);
    r.has_surfaces = true;
    for (uint32_t i = 0; i < 2; i++) {
        add_base(&r, add_cube(&r, vec(0, 0.5, 3 * i)), GROUND);
        r.surfaces[i].velocity[0] = i ? -2 : 2;
    }
    swap_bodies(&r, 1);
    for (int step = 1; step <= 60; step++) {
        rig_step(&r, 1);
        for (uint32_t i = 0; i < 2; i++)
            assert_vector(linear_of(&r, i), vec(fmin(step * BRAKING, 2), 0, 0), FIRST_STEP);
    }
    assert_vector(linear_of(&r, 0), vec(2, 0, 0), 2 * ROUNDING);
    rig_destroy(&r);
}

/* The manifold of a leaning rod also has a point at the raised end. */
static void point_across_a_wide_gap_changes_nothing(void **state)
{
    rig r = rig_create(state, 2);
    for (uint32_t i = 0; i < 2; i++) {
        add_point(&r, add_cube(&r, vec(0, 0.5, 3 * i)), GROUND, UP, 0.5);
        r.contacts[i].points[0].anchor_a[0] = -0.3f;
        set_velocity(&r, i, vec(0, 0, 1), NO_SPIN);
    }
    r.contacts[1].points[r.contacts[1].point_count++] =
        (b3solver_point){.anchor_a = {0.3f, 0.5f, 0}, .separation = 1};
    rig_step(&r, 2);
    assert_vector(linear_of(&r, 1), linear_of(&r, 0), ROUNDING);
    assert_vector(angular_of(&r, 1), angular_of(&r, 0), ROUNDING);
    rig_destroy(&r);
}

int run_friction_tests(b3solver *solver)
{
    const struct CMUnitTest friction[] = {
        CASE(boxes_slide_straight_on_any_heading),
        CASE(cube_holds_on_a_gentle_slope),
        CASE(cube_slides_down_a_steep_slope),
        CASE(friction_above_one_holds_on_a_steep_slope),
        CASE(spin_slows_by_the_patch_or_the_spin_friction),
        CASE(rolling_resistance_brakes_in_a_straight_line),
        CASE(ball_of_any_size_slides_into_a_roll),
        CASE(conveyor_takes_a_cube_along),
        CASE(point_across_a_wide_gap_changes_nothing),
    };
    return cmocka_run_group_tests(friction, NULL, NULL);
}
