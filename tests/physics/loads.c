/* Bodies at rest: the forces that hold them, and how far they sink. */
#include "rig.h"

#include <b3solver/bullet3.h>

#include <string.h>

static void stack_carries_its_weight_anywhere(void **state)
{
    const double shifts[] = {0, 1e4, 1e6};
    rig r = rig_create(state, 60);
    for (int i = 0; i < 3; i++)
        add_stack(&r, vec_scale(vec(1, 1, 1), shifts[i]), 20);
    rig_step(&r, 300);
    for (uint32_t i = 0; i < 60; i++) {
        assert_still(&r, i, 20 * ROUNDING);
        assert_near(impulse_of(&r, i), (20 - i % 20) * WEIGHT_IMPULSE, 20 * ROUNDING);
    }
    for (uint32_t i = 0; i < 60; i++)
        assert_near(r.contacts[i].points[0].separation, -SLOP, GIVE);
    rig_destroy(&r);
}

static void rigid_stack_comes_to_rest(void **state)
{
    rig r = rig_create(state, 10);
    r.params.substeps = 1;
    add_stack(&r, vec(0, 0, 0), 10);
    rig_step(&r, 400);
    for (uint32_t i = 0; i < 10; i++) {
        assert_still(&r, i, 10 * ROUNDING);
        /* Four iterations leave a manifold about half of the fall of its load through a step. */
        assert_near(r.contacts[i].points[0].separation, 0, (10 - i) * G * DT * DT * 0.6);
    }
    rig_destroy(&r);
}

static void a_stack_does_not_creep_when_overlap_may_not_resolve(void **state)
{
    rig r = rig_create(state, 5);
    r.params.max_push_speed = 0;
    add_stack(&r, vec(0, 0, 0), 5);
    rig_step(&r, 600);
    assert_near(r.travels[4].y, 0, 5 * GIVE);
    rig_destroy(&r);
}

static void zero_step_changes_nothing(void **state)
{
    rig r = rig_create(state, 5), plain = rig_create(state, 5);
    add_stack(&r, vec(0, 0, 0), 5);
    add_stack(&plain, vec(0, 0, 0), 5);
    rig_step(&r, 30);
    rig_step(&plain, 30);
    r.params.dt = 0;
    rig_step(&r, 1);
    assert_near(impulse_of(&r, 0), 0, 0);
    for (int round = 0; round < 2; round++) {
        assert_memory_equal(r.velocities, plain.velocities, 5 * sizeof *r.velocities);
        assert_memory_equal(r.warm_starts, plain.warm_starts, 5 * sizeof *r.warm_starts);
        assert_vector(r.travels[4], plain.travels[4], 0);
        r.params.dt = plain.params.dt;
        rig_step(&r, 1);
        rig_step(&plain, 1);
    }
    rig_destroy(&r);
    rig_destroy(&plain);
}

static void warm_start_follows_a_change_of_dt(void **state)
{
    rig r = rig_create(state, 1);
    add_stack(&r, vec(0, 0, 0), 1);
    rig_step(&r, 10);
    r.params.dt = 1 / 240.0f;
    rig_step(&r, 1);
    assert_still(&r, 0, ROUNDING);
    assert_near(impulse_of(&r, 0), G / 240, ROUNDING);
    rig_destroy(&r);
}

/* The stiffness follows the pace, not the step. With the stiffness set, the springs stay as they
 * are. */
static void stack_stays_still_through_changes_of_dt(void **state)
{
    for (int soft = 0; soft < 2; soft++) {
        rig r = rig_create(state, 5);
        add_stack(&r, vec(0, 0, 0), 5);
        r.params.contact_hertz = soft ? 30 : 0;
        rig_step(&r, 120);
        for (int step = 0; step < 10; step++) {
            r.params.dt = step % 2 ? 1 / 60.0f : 1 / 240.0f;
            rig_step(&r, 1);
            assert_still(&r, 4, G * DT / 100);
        }
        rig_destroy(&r);
    }
}

static void contact_hertz_makes_a_contact_a_spring(void **state)
{
    rig r = rig_create(state, 1);
    add_stack(&r, vec(0, 0, 0), 1);
    r.params.contact_hertz = 10;
    r.params.contact_damping_ratio = 2;
    rig_step(&r, 120);
    assert_near(r.travels[0].y, -G / pow(2 * PI * 10, 2), ROUNDING);
    assert_still(&r, 0, ROUNDING);
    rig_destroy(&r);
}

/* The stacks are caught at rest, and while they still settle. */
static void short_steps_do_not_throw_a_stack(void **state)
{
    const float shorts[] = {1e-6f, 1e-4f, 1e-3f, 1 / 240.0f};
    for (size_t run = 0; run < 2 * COUNT_OF(shorts); run++) {
        rig r = rig_create(state, 6);
        add_stack(&r, vec(0, 0, 0), 6);
        rig_step(&r, run % 2 ? 3 : 60);
        for (int step = 0; step < 12; step++) {
            r.params.dt = step % 4 < 2 ? shorts[run / 2] : (float)DT;
            rig_step(&r, 1);
            for (uint32_t i = 0; i < 6; i++)
                assert_still(&r, i, G * DT);
        }
        rig_destroy(&r);
    }
}

static void impulses_add_up_to_the_change_in_momentum(void **state)
{
    const uint32_t substeps[] = {1, 4, 8};
    for (size_t run = 0; run < COUNT_OF(substeps); run++) {
        rig r = rig_create(state, 2);
        r.params.substeps = substeps[run];
        add_stack(&r, vec(0, 0, 0), 1);
        add_stack(&r, vec(3, 0, 0), 1);
        vector linear = vec(1, -2, 0.5), angular = vec(0.5, 3, -1);
        set_velocity(&r, 1, linear, angular);
        rig_step(&r, 1);
        assert_near(impulse_of(&r, 0), WEIGHT_IMPULSE, ROUNDING);

        const b3solver_impulse *impulse = &r.impulses[1];
        vector friction = vec_load(impulse->friction);
        vector moment = vec_add(vec(0, impulse->twist, 0), vec_cross(vec(0, -0.5, 0), friction));
        for (int i = 0; i < 4; i++)
            moment = vec_add(moment, vec_cross(vec_load(r.contacts[1].points[i].anchor_a),
                                               vec(0, impulse->normal[i], 0)));
        vector push = vec_add(friction, vec(0, impulse_of(&r, 1) - WEIGHT_IMPULSE, 0));
        assert_vector(linear_of(&r, 1), vec_add(linear, push), 3 * ROUNDING);
        assert_vector(angular_of(&r, 1), vec_add(angular, vec_scale(moment, 6)), 3 * ROUNDING);
        rig_destroy(&r);
    }
}

/* Cubes of ten times its mass press on its six faces. */
static void a_light_body_between_opposed_contacts_comes_to_rest(void **state)
{
    for (int through_bullet3 = 0; through_bullet3 < 2; through_bullet3++) {
        rig r = rig_create(state, 9);
        r.params.gravity[1] = 0;
        r.through_bullet3 = through_bullet3;
        assert_ok(*state, b3solver_enable_bullet3_cache(*state, through_bullet3));
        add_box(&r, vec(0, 0, 0), vec(1, 1, 1), 0.1);
        for (uint32_t i = 0; i < 6; i++) {
            vector out = vec_scale(vec_axis(i), i < 3 ? 1 : -1);
            uint32_t jaw = add_cube(&r, out);
            add_face(&r, jaw, 0, 0.5, vec_scale(vec_axis(i + 1), 0.5),
                     vec_scale(vec_cross(vec_axis(i + 1), out), 0.5));
            vec_store(r.accelerations[jaw].linear, vec_scale(out, -G));
        }
        set_velocity(&r, 0, vec(0.01, 0, 0), NO_SPIN);
        rig_step(&r, through_bullet3 ? 900 : 120);
        for (uint32_t i = 0; i < r.body_count; i++)
            assert_vector(linear_of(&r, i), vec(0.001 / 6.1, 0, 0), 0.001);
        assert_ok(*state, b3solver_enable_bullet3_cache(*state, 0));
        rig_destroy(&r);
    }
}

static void saved_arrays_replay_bit_for_bit(void **state)
{
    rig r = rig_create(state, 30), copy = rig_create(state, 30);
    add_stack(&r, vec(0, 0, 0), 30);
    add_stack(&copy, vec(0, 0, 0), 30);
    set_velocity(&r, 29, vec(0.3, 0, 0.1), NO_SPIN);
    rig_step(&r, 40);
    memcpy(copy.velocities, r.velocities, 30 * sizeof *r.velocities);
    memcpy(copy.contacts, r.contacts, 30 * sizeof *r.contacts);
    memcpy(copy.warm_starts, r.warm_starts, 30 * sizeof *r.warm_starts);
    rig_step(&r, 10);
    rig_step(&copy, 10);
    assert_memory_equal(copy.velocities, r.velocities, 30 * sizeof *r.velocities);
    assert_memory_equal(copy.warm_starts, r.warm_starts, 30 * sizeof *r.warm_starts);
    rig_destroy(&r);
    rig_destroy(&copy);
}

int run_load_tests(b3solver *solver)
{
    const struct CMUnitTest loads[] = {
        CASE(stack_carries_its_weight_anywhere),
        CASE(rigid_stack_comes_to_rest),
        CASE(a_stack_does_not_creep_when_overlap_may_not_resolve),
        CASE(zero_step_changes_nothing),
        CASE(warm_start_follows_a_change_of_dt),
        CASE(stack_stays_still_through_changes_of_dt),
        CASE(short_steps_do_not_throw_a_stack),
        CASE(impulses_add_up_to_the_change_in_momentum),
        CASE(contact_hertz_makes_a_contact_a_spring),
        CASE(a_light_body_between_opposed_contacts_comes_to_rest),
        CASE(saved_arrays_replay_bit_for_bit),
    };
    return cmocka_run_group_tests(loads, NULL, NULL);
}
