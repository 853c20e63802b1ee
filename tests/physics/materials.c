/* Soft contacts, friction that differs by direction, capped impulses and scaled masses. */
#include "rig.h"

static rig material_rig(void **state, uint32_t capacity)
{
    rig r = rig_create(state, capacity);
    r.has_materials = true;
    return r;
}

static void zeros_change_no_bit(void **state)
{
    rig with = material_rig(state, 4), without = rig_create(state, 4);
    rig *both[] = {&with, &without};
    for (int i = 0; i < 2; i++) {
        add_stack(both[i], vec(0, 0, 0), 4);
        set_velocity(both[i], 3, vec(1, -4, 0), UP);
        rig_step(both[i], 20);
    }
    assert_memory_equal(with.velocities, without.velocities, 4 * sizeof *with.velocities);
    rig_destroy(&with);
    rig_destroy(&without);
}

static void a_soft_contact_sinks_by_load_over_stiffness(void **state)
{
    enum { CASES = 8 };
    rig r = material_rig(state, CASES);
    for (uint32_t i = 0; i < CASES; i++) {
        add_base(&r, add_cube(&r, vec(3 * i, 0.5, 0)), GROUND);
        r.materials[i].stiffness = (float)pow(10, 1 + i);
        r.materials[i].damping = i % 2 ? 2.0f : 5.0f;
    }
    rig_step(&r, 600);
    for (uint32_t i = 0; i < CASES; i++) {
        assert_near(r.travels[i].y, -G / (4 * r.materials[i].stiffness), GIVE / 2);
        assert_still(&r, i, 1e-3);
    }
    rig_destroy(&r);
}

/* It leaves after half a period, with exp(-pi z / sqrt(1 - z^2)) of its speed if the damper could
 * pull. An implicit step adds a damping ratio of half the frequency times the substep. */
static void a_soft_contact_bounces_as_a_spring_does(void **state)
{
    const double frequency = 10, ratio = frequency * SUBSTEP / 2;
    rig r = material_rig(state, 1);
    r.params.gravity[1] = 0;
    add_point(&r, add_ball(&r, vec(0, 0.5, 0), 0.5, 1), GROUND, UP, 0.5);
    r.contacts[0].restitution = 1;
    r.materials[0].stiffness = (float)(frequency * frequency);
    set_velocity(&r, 0, vec(0, -2, 0), NO_SPIN);
    int touching = 0;
    double deepest = 0;
    for (int step = 0; step < 60; step++) {
        rig_step(&r, 1);
        touching += r.travels[0].y < 0;
        deepest = fmin(deepest, r.travels[0].y);
    }
    assert_near(touching * DT, PI / frequency, DT);
    assert_near(deepest, -2 / frequency * exp(-PI * ratio / 2), 0.005);
    assert_near(linear_of(&r, 0).y, 2 * exp(-PI * ratio), 0.05);
    rig_destroy(&r);
}

static void a_damper_alone_lets_a_body_sink_at_a_steady_speed(void **state)
{
    rig r = material_rig(state, 1);
    add_base(&r, add_cube(&r, vec(0, 0.5, 0)), GROUND);
    r.materials[0].damping = 50;
    rig_step(&r, 60);
    assert_near(linear_of(&r, 0).y, -G / 200, 0.001);
    rig_destroy(&r);
}

static void a_stack_on_soft_contacts_stands(void **state)
{
    for (int power = 4; power <= 10; power += 3) {
        rig r = material_rig(state, 8);
        add_stack(&r, vec(0, 0, 0), 8);
        for (uint32_t i = 0; i < 8; i++)
            r.materials[i] =
                (b3solver_material){.stiffness = (float)pow(10, power), .damping = 200};
        rig_step(&r, 600);
        assert_near(r.travels[7].y, -36 * G / (4 * pow(10, power)), 8 * GIVE);
        assert_near(fastest_speed(&r), 0, 2e-3);
        rig_destroy(&r);
    }
}

static void each_direction_has_its_own_friction(void **state)
{
    enum { CASES = 12 };
    rig r = material_rig(state, CASES);
    for (uint32_t i = 0; i < CASES; i++) {
        add_face(&r, add_box(&r, vec(3 * i, 0, 0), vec(1, 0.1, 1), 1), GROUND, 0.05, vec(0.5, 0, 0),
                 vec(0, 0, 0.5));
        vector along = heading(31.0 * i);
        vec_store(r.materials[i].friction_direction, vec_add(vec_scale(along, 3), UP));
        r.materials[i].friction_along = i % 2 ? 0.1f : 0.0f;
        set_velocity(&r, i, vec_add(vec_scale(along, 5), vec_scale(heading(31.0 * i + 90), 2)),
                     NO_SPIN);
    }
    for (int tenths = 1; tenths <= 10; tenths++) {
        rig_step(&r, 6);
        for (uint32_t i = 0; i < CASES; i++) {
            double braking = G * tenths / 10;
            assert_near(vec_dot(linear_of(&r, i), heading(31.0 * i)),
                        5 - r.materials[i].friction_along * braking, 0.005);
            assert_near(vec_dot(linear_of(&r, i), heading(31.0 * i + 90)),
                        fmax(2 - 0.5 * braking, 0), 0.005);
        }
    }
    rig_destroy(&r);
}

/* What rounding leaves of it across the normal must not choose a direction. */
static void a_direction_along_the_normal_is_none(void **state)
{
    rig r = material_rig(state, 1);
    add_face(&r, add_box(&r, vec(0, 0, 0), vec(1, 0.1, 1), 1), GROUND, 0.05, vec(0.5, 0, 0),
             vec(0, 0, 0.5));
    vec_store(r.materials[0].friction_direction, vec(1e-5, 1, 0));
    set_velocity(&r, 0, vec(5, 0, 0), NO_SPIN);
    rig_step(&r, 30);
    assert_near(linear_of(&r, 0).x, 5 - 0.5 * G / 2, 0.005);
    rig_destroy(&r);
}

static void a_skate_glides_and_does_not_creep_sideways(void **state)
{
    rig r = material_rig(state, 1);
    add_face(&r, add_box(&r, vec(0, 0, 0), vec(1, 0.1, 1), 1), GROUND, 0.05, vec(0.5, 0, 0),
             vec(0, 0, 0.5));
    r.materials[0].friction_direction[0] = 1;
    r.accelerations[0].linear[0] = 0.1f;
    r.accelerations[0].linear[2] = 3;
    rig_step(&r, 600);
    assert_near(linear_of(&r, 0).x, 1, 0.001);
    assert_near(r.travels[0].z, 0, 0.001);
    rig_destroy(&r);
}

static void no_step_gives_more_than_the_cap(void **state)
{
    const double speeds[] = {0, 0, 0.5, 5, 5, 5}, caps[] = {0.1, 0.2, 0.3, 1, 7, 100};
    rig r = material_rig(state, COUNT_OF(caps));
    for (uint32_t i = 0; i < COUNT_OF(caps); i++) {
        add_base(&r, add_cube(&r, vec(3 * i, 0.5, 0)), GROUND);
        r.materials[i].max_impulse = (float)caps[i];
        r.contacts[i].restitution = 1;
        set_velocity(&r, i, vec(0, -speeds[i], 0), NO_SPIN);
    }
    for (int step = 1; step <= 20; step++) {
        rig_step(&r, 1);
        for (uint32_t i = 0; i < COUNT_OF(caps); i++)
            assert_true(impulse_of(&r, i) <= caps[i] * (1 + ROUNDING));
        assert_near(linear_of(&r, 0).y, step * (0.1 - WEIGHT_IMPULSE), 1e-4);
        if (step < 5) {
            assert_near(linear_of(&r, 3).y, -5 + step * (1 - WEIGHT_IMPULSE), 1e-4);
            assert_near(linear_of(&r, 4).y, 2 - step * WEIGHT_IMPULSE, 1e-3);
        }
        assert_near(linear_of(&r, 5).y, 5 - step * WEIGHT_IMPULSE, 1e-3);
    }
    assert_near(r.travels[1].y, 0, GIVE);
    assert_still(&r, 2, 1e-3);
    rig_destroy(&r);
}

static void a_scaled_mass_decides_a_collision(void **state)
{
    const float scales[] = {0, 3, 0.25f, INFINITY};
    rig r = material_rig(state, 16);
    r.params.gravity[1] = 0;
    for (uint32_t i = 0; i < 8; i++) {
        uint32_t b = add_ball(&r, vec(3 * i, 0, 0), 0.5, 1),
                 a = add_ball(&r, vec(3 * i, 1, 0), 0.5, 1);
        add_point(&r, a, b, UP, 0.5);
        set_velocity(&r, a, vec(0, -2, 0), NO_SPIN);
        *(i < 4 ? &r.materials[i].mass_scale_a : &r.materials[i].mass_scale_b) = scales[i % 4];
        if (i >= 4)
            swap_bodies(&r, i);
    }
    rig_step(&r, 3);
    for (uint32_t i = 0; i < 16; i++) {
        double scale = scales[i / 2 % 4] > 0 ? scales[i / 2 % 4] : 1;
        assert_near(linear_of(&r, i).y, -2 / (1 + 1 / scale), 1e-3);
    }
    rig_destroy(&r);
}

/* With more than 32 contacts, the slab's impulses go by another way. */
static void a_dominant_body_feels_nothing_of_its_load(void **state)
{
    for (uint32_t count = 4; count <= 64; count *= 16) {
        rig r = material_rig(state, count + 1);
        uint32_t slab = add_box(&r, vec(0, 0, 0), vec(20, 1, 20), 10);
        r.accelerations[slab].linear[1] = (float)G;
        for (uint32_t i = 0; i < count; i++) {
            uint32_t row = i / 8;
            add_base(&r, add_cube(&r, vec(2.0 * (i % 8) - 7, 1, 2.0 * row - 7)), slab);
            r.materials[i].mass_scale_b = INFINITY;
        }
        rig_step(&r, 60);
        assert_still(&r, slab, 1e-6);
        assert_near(r.travels[count].y, 0, GIVE);
        rig_destroy(&r);
    }
}

static void bad_materials_are_named(void **state)
{
    const struct {
        b3solver_material material;
        uint32_t cause;
    } cases[] = {
        {{.stiffness = -1}, B3SOLVER_CAUSE_MATERIAL},
        {{.damping = -1}, B3SOLVER_CAUSE_MATERIAL},
        {{.friction_along = -1}, B3SOLVER_CAUSE_MATERIAL},
        {{.mass_scale_a = -1}, B3SOLVER_CAUSE_MATERIAL},
        {{.mass_scale_b = 1e-9f}, B3SOLVER_CAUSE_MATERIAL},
        {{.max_impulse = -INFINITY}, B3SOLVER_CAUSE_MATERIAL},
        {{.reserved = {0, 0, 1}}, B3SOLVER_CAUSE_MATERIAL},
        {{.stiffness = INFINITY}, B3SOLVER_CAUSE_NOT_FINITE},
        {{.friction_direction = {0, NAN, 0}}, B3SOLVER_CAUSE_NOT_FINITE},
        {{.mass_scale_b = NAN}, B3SOLVER_CAUSE_NOT_FINITE},
        {{.max_impulse = NAN}, B3SOLVER_CAUSE_NOT_FINITE},
    };
    rig r = material_rig(state, 2);
    add_stack(&r, vec(0, 0, 0), 2);
    b3solver_problem problem = rig_problem(&r);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        b3solver_report report = B3SOLVER_REPORT_INIT;
        r.materials[1] = cases[i].material;
        assert_refused(r.solver, b3solver_solve_contacts(r.solver, &r.params, &problem),
                       B3SOLVER_ERROR_BAD_RECORDS, "contact 1 ");
        b3solver_wait(r.solver, &report);
        assert_int_equal(report.first_bad_cause, cases[i].cause);
        assert_int_equal(report.bad_contacts, 1);
    }
    rig_destroy(&r);
}

int run_material_tests(b3solver *solver)
{
    const struct CMUnitTest tests[] = {
        CASE(zeros_change_no_bit),
        CASE(a_soft_contact_sinks_by_load_over_stiffness),
        CASE(a_soft_contact_bounces_as_a_spring_does),
        CASE(a_damper_alone_lets_a_body_sink_at_a_steady_speed),
        CASE(a_stack_on_soft_contacts_stands),
        CASE(each_direction_has_its_own_friction),
        CASE(a_direction_along_the_normal_is_none),
        CASE(a_skate_glides_and_does_not_creep_sideways),
        CASE(no_step_gives_more_than_the_cap),
        CASE(a_scaled_mass_decides_a_collision),
        CASE(a_dominant_body_feels_nothing_of_its_load),
        CASE(bad_materials_are_named),
    };
    return cmocka_run_group_tests_name("materials", tests, NULL, NULL);
}
