/* Bounces, gaps and overlap. */
#include "rig.h"

static rig weightless_rig(void **state, uint32_t capacity)
{
    rig r = rig_create(state, capacity);
    r.params.gravity[1] = 0;
    return r;
}

/* The peak that a falling or rising ball's energy stands for, in the solver's own time steps. */
static double peak_of(const rig *r)
{
    double speed = linear_of(r, 0).y;
    return r->contacts[0].points[0].separation + speed * (speed - G * SUBSTEP) / (2 * G);
}

/* With `sees_gaps` the manifold is there across the gap; otherwise only once the ball overlaps. */
static void bounce_100_times(void **state, bool sees_gaps)
{
    rig r = rig_create(state, 1);
    add_point(&r, add_ball(&r, UP, 0.5, 1), GROUND, UP, 0.5);
    r.contacts[0].restitution = 1;
    r.params.bounce_threshold = 0;
    for (int bounce = 0; bounce < 100; bounce++) {
        /* Each meets the ground at another moment of a step. */
        set_gap(&r, 0, 0.1 + 0.0013 * bounce);
        set_velocity(&r, 0, vec(0, -4, 0), NO_SPIN);
        double before = peak_of(&r);
        for (int step = 0; linear_of(&r, 0).y < 0; step++) {
            assert_true(step < 10);
            float gap = r.contacts[0].points[0].separation;
            r.contacts[0].point_count = sees_gaps || gap <= 0;
            rig_step(&r, 1);
            set_gap(&r, 0, gap + r.changes[0].translation[1]);
        }
        /* It loses at most its fall through the step of the impact, and a substep's worth. */
        double most_lost = 4.6 * (DT + SUBSTEP);
        assert_near(peak_of(&r), before - most_lost / 2, most_lost / 2);
    }
    rig_destroy(&r);
}

static void elastic_ball_never_gains_height(void **state)
{
    bounce_100_times(state, true);
    bounce_100_times(state, false);
}

static void elastic_ball_left_to_bounce_never_rises(void **state)
{
    rig r = rig_create(state, 1);
    add_point(&r, add_ball(&r, UP, 0.5, 1), GROUND, UP, 0.5);
    r.contacts[0].restitution = 1;
    set_gap(&r, 0, 1);
    int bounces = 0;
    for (int step = 0; step < 400; step++) {
        double peak = peak_of(&r), speed = linear_of(&r, 0).y;
        rig_step(&r, 1);
        assert_true(peak_of(&r) <= peak + ROUNDING);
        if (speed < -1 && linear_of(&r, 0).y > 0) {
            /* It leaves as fast as it came, at some substep of this step. */
            assert_near(linear_of(&r, 0).y, -speed, G * DT + 5 * ROUNDING);
            bounces++;
        }
    }
    assert_true(bounces >= 7);
    rig_destroy(&r);
}

static void cube_bounces_flat_on_four_points(void **state)
{
    rig r = weightless_rig(state, 1);
    add_face(&r, add_cube(&r, UP), GROUND, 0.5, vec(0.375, 0, 0), vec(0, 0, 0.375));
    r.contacts[0].restitution = 1;
    set_velocity(&r, 0, vec(0, -10, 0), NO_SPIN);
    rig_step(&r, 1);
    assert_vector(linear_of(&r, 0), vec(0, 10, 0), 10 * ROUNDING);
    assert_vector(angular_of(&r, 0), NO_SPIN, 10 * ROUNDING);
    assert_near(impulse_of(&r, 0), 20, 20 * ROUNDING);
    assert_near(r.impulses[0].approach_speed, 10, 10 * ROUNDING);
    rig_destroy(&r);
}

static void bounce_on_several_manifolds_gains_no_energy(void **state)
{
    test_rng rng = {1};
    rig r = weightless_rig(state, 200);
    for (int i = 0; i < 50; i++) {
        uint32_t cube = add_cube(&r, vec(3 * i, 0.5, 0));
        set_velocity(&r, cube, vec(0, -10, 0), NO_SPIN);
        double gap = test_random_between(&rng, 0, 0.15f), spread = 0.01 * (i + 1);
        for (int corner = 0; corner < 4; corner++) {
            uint32_t contact = add_point(&r, cube, GROUND, UP, 0.5);
            r.contacts[contact].restitution = 1;
            vec_store(r.contacts[contact].points[0].anchor_a,
                      vec(corner & 1 ? spread : -spread, -0.5, corner & 2 ? spread : -spread));
            set_gap(&r, contact, gap);
        }
    }
    rig_step(&r, 1);
    for (uint32_t i = 0; i < r.body_count; i++) {
        vector v = linear_of(&r, i), w = angular_of(&r, i);
        assert_true(v.y > 0);
        assert_true(vec_dot(v, v) + vec_dot(w, w) / 6 <= 100 * (1 + ROUNDING));
    }
    rig_destroy(&r);
}

/* As on a mesh, where the cube's centre is over the edge between two triangles. */
static void cube_bounces_flat_on_two_triangles(void **state)
{
    rig r = weightless_rig(state, 2);
    add_cube(&r, UP);
    for (uint32_t i = 0; i < 2; i++) {
        b3solver_contact *triangle = &r.contacts[add_base(&r, 0, GROUND)];
        triangle->point_count = 3;
        triangle->points[0] = triangle->points[3 * i];
        triangle->restitution = 0.5f;
        set_gap(&r, i, 0.07);
    }
    set_velocity(&r, 0, vec(0, -10, 0), NO_SPIN);
    rig_step(&r, 1);
    assert_vector(linear_of(&r, 0), vec(0, 5, 0), 10 * ROUNDING);
    assert_vector(angular_of(&r, 0), NO_SPIN, 10 * ROUNDING);
    rig_destroy(&r);
}

static void cube_rests_under_strong_gravity(void **state)
{
    rig r = rig_create(state, 2);
    r.params.gravity[1] = -100;
    for (int i = 0; i < 2; i++)
        r.contacts[add_base(&r, add_cube(&r, vec(3 * i, 0.5, 0)), GROUND)].restitution = 0.5f;
    swap_bodies(&r, 1);
    for (int step = 0; step < 10; step++) {
        rig_step(&r, 1);
        for (uint32_t i = 0; i < 2; i++) {
            assert_still(&r, i, ROUNDING);
            assert_near(impulse_of(&r, i), 100 * DT, ROUNDING);
        }
    }
    rig_destroy(&r);
}

static void ball_bounces_across_any_gap(void **state)
{
    const uint32_t substeps[] = {1, 4, 7};
    for (size_t run = 0; run < COUNT_OF(substeps); run++) {
        rig r = weightless_rig(state, 200);
        r.params.substeps = substeps[run];
        for (uint32_t i = 0; i < 200; i++) {
            add_point(&r, add_ball(&r, vec(2 * i, 0.5, 0), 0.5, 1), GROUND, UP, 0.5);
            r.contacts[i].restitution = 0.5f;
            set_gap(&r, i, 0.001 * i + (i < 100 ? 0 : 0.0005));
            set_velocity(&r, i, vec(0, -6, 0), NO_SPIN);
        }
        rig_step(&r, 1);
        /* Those that do not arrive in this step keep all their speed for the next. */
        for (uint32_t i = 0; i < 200; i++)
            assert_near(linear_of(&r, i).y, i < 100 ? 3 : -6, 6 * ROUNDING);
        rig_destroy(&r);
    }
}

static void slow_impact_does_not_bounce(void **state)
{
    rig r = weightless_rig(state, 2);
    for (uint32_t i = 0; i < 2; i++) {
        add_point(&r, add_ball(&r, vec(2 * i, 0.5, 0), 0.5, 1), GROUND, UP, 0.5);
        r.contacts[i].restitution = 1;
        set_velocity(&r, i, vec(0, i ? -1.1 : -0.9, 0), NO_SPIN);
    }
    rig_step(&r, 1);
    assert_near(linear_of(&r, 0).y, 0, ROUNDING);
    assert_near(linear_of(&r, 1).y, 1.1, ROUNDING);
    rig_destroy(&r);
}

static void gap_brakes_only_what_would_close_it(void **state)
{
    rig r = weightless_rig(state, 2);
    for (uint32_t i = 0; i < 2; i++)
        set_gap(&r, add_point(&r, add_ball(&r, vec(2 * i, 0.5, 0), 0.5, 1), GROUND, UP, 0.5), 0.01);
    set_velocity(&r, 0, vec(2, -0.3, 0), NO_SPIN);
    set_velocity(&r, 1, vec(0, -0.9, 0), NO_SPIN);
    rig_step(&r, 1);
    assert_near(impulse_of(&r, 0), 0, 0);
    assert_vector(linear_of(&r, 0), vec(2, -0.3f, 0), 0);
    assert_vector(angular_of(&r, 0), NO_SPIN, 0);
    assert_near(r.travels[1].y, -0.01, 0.01 * ROUNDING);
    rig_destroy(&r);
}

static void two_moving_bodies_share_momentum(void **state)
{
    rig r = weightless_rig(state, 4);
    for (uint32_t e = 0; e < 2; e++) {
        uint32_t light = add_ball(&r, vec(3 * e, 1, 0), 0.5, 1);
        add_point(&r, light, add_ball(&r, vec(3 * e, 0, 0), 0.5, 2), UP, 0.5);
        r.contacts[e].restitution = (float)e;
        set_velocity(&r, light, vec(0, -3, 0), NO_SPIN);
    }
    rig_step(&r, 1);
    const double speeds[] = {-1, -1, 1, -2};
    for (uint32_t i = 0; i < 4; i++)
        assert_vector(linear_of(&r, i), vec(0, speeds[i], 0), 3 * ROUNDING);
    assert_near(impulse_of(&r, 0), 2, 3 * ROUNDING);
    assert_near(impulse_of(&r, 1), 4, 3 * ROUNDING);
    rig_destroy(&r);
}

static void deep_overlap_resolves_and_leaves_no_speed(void **state)
{
    rig r = weightless_rig(state, 1);
    set_gap(&r, add_base(&r, add_cube(&r, UP), GROUND), -0.5);
    for (int step = 0; step < 60; step++) {
        rig_step(&r, 1);
        assert_true(r.changes[0].translation[1] <= r.params.max_push_speed * DT * (1 + ROUNDING));
        assert_still(&r, 0, ROUNDING);
    }
    assert_vector(r.travels[0], vec(0, 0.5, 0), SLOP + ROUNDING);
    rig_destroy(&r);
}

static void crushed_cube_is_not_launched(void **state)
{
    rig r = rig_create(state, 2);
    uint32_t cube = add_cube(&r, vec(0, 0.5, 0));
    uint32_t press = add_box(&r, vec(0, 1.5, 0), vec(1, 1, 1), 0);
    add_base(&r, cube, GROUND);
    add_base(&r, press, cube);
    /* Half way into the cube, a pause, then away. */
    for (int step = 0; step < 120; step++) {
        set_velocity(&r, press, vec(0, step < 30 ? -1 : step < 60 ? 0 : 5, 0), NO_SPIN);
        rig_step(&r, 1);
        assert_still(&r, cube, step < 60 ? 1 : ROUNDING);
        assert_true(r.travels[cube].y <= ROUNDING);
    }
    assert_vector(r.travels[cube], vec(0, -SLOP, 0), SLOP / 2);
    rig_destroy(&r);
}

static void a_stack_that_lands_stays_down(void **state)
{
    for (uint32_t count = 5; count <= 40; count *= 2) {
        rig r = rig_create(state, count);
        add_stack(&r, vec(0, 0, 0), count);
        set_gap(&r, 0, 0.01 * count);
        for (uint32_t i = 0; i < count; i++)
            set_velocity(&r, i, vec(0, -10, 0), NO_SPIN);
        rig_step(&r, 3);
        for (int step = 0; step < 60; step++) {
            rig_step(&r, 1);
            assert_true(r.travels[count - 1].y < -0.01 * count + GIVE);
        }
        rig_destroy(&r);
    }
}

/* The island is too large for one group, and the impact has far to go. */
static void so_does_a_wall(void **state)
{
    enum { WIDTH = 24, HEIGHT = 30 };
    rig r = rig_create(state, 2 * WIDTH * HEIGHT);
    for (uint32_t i = 0; i < WIDTH * HEIGHT; i++) {
        uint32_t layer = i / WIDTH, cube = add_cube(&r, vec(i % WIDTH, layer + 0.5, 0));
        add_base(&r, cube, layer > 0 ? cube - WIDTH : GROUND);
        if (i % WIDTH > 0)
            add_point(&r, cube, cube - 1, vec(1, 0, 0), 0.5);
        set_velocity(&r, cube, vec(0, -10, 0), NO_SPIN);
    }
    rig_step(&r, 1);
    assert_near(fastest_speed(&r), 0, 1.1 * G * DT);
    rig_destroy(&r);
}

static void a_bounce_is_whole_over_any_number_of_manifolds(void **state)
{
    static const uint32_t counts[] = {2, 16, 32, 33, 200};
    for (size_t run = 0; run < 2 * COUNT_OF(counts); run++) {
        uint32_t count = counts[run / 2];
        rig r = weightless_rig(state, count);
        r.through_bullet3 = run % 2;
        add_cube(&r, UP);
        for (uint32_t i = 0; i < count; i++) {
            b3solver_contact *contact = &r.contacts[add_point(&r, 0, GROUND, UP, 0.5)];
            vec_store(contact->points[0].anchor_a,
                      vec_add(vec(0, -0.5, 0), vec_scale(heading(360.0 * i / count), 0.45)));
            contact->restitution = 0.8f;
            contact->friction = 0;
        }
        set_velocity(&r, 0, vec(0, -5, 0), NO_SPIN);
        rig_step(&r, 1);
        assert_vector(linear_of(&r, 0), vec(0, 4, 0), 0.005);
        assert_vector(angular_of(&r, 0), NO_SPIN, 0.01);
        rig_destroy(&r);
    }
}

static void a_bounce_passes_through_a_row_of_balls(void **state)
{
    for (uint32_t count = 2; count <= 32; count *= 2) {
        rig r = weightless_rig(state, count);
        for (uint32_t i = 0; i < count; i++) {
            add_ball(&r, vec(i, 0, 0), 0.5, 1);
            if (i > 0)
                r.contacts[add_point(&r, i, i - 1, vec(1, 0, 0), 0.5)].restitution = 1;
        }
        set_velocity(&r, 0, vec(3, 0, 0), NO_SPIN);
        rig_step(&r, 1);
        for (uint32_t i = 0; i < count; i++)
            assert_vector(linear_of(&r, i), vec(i + 1 < count ? 0 : 3, 0, 0), count * ROUNDING);
        rig_destroy(&r);
    }
}

/* The gaps differ by a rounding error, on either side of the end of a substep. */
static void a_flat_landing_is_not_parted_by_rounding(void **state)
{
    rig r = weightless_rig(state, 2);
    add_cube(&r, UP);
    for (uint32_t i = 0; i < 2; i++) {
        b3solver_contact *contact = &r.contacts[add_point(&r, 0, GROUND, UP, 0.5)];
        contact->points[0].anchor_a[0] = i ? 0.5f : -0.5f;
        contact->restitution = 1;
        set_gap(&r, i, 6 * SUBSTEP * (i ? 1.999 : 2.001));
    }
    set_velocity(&r, 0, vec(0, -6, 0), NO_SPIN);
    rig_step(&r, 1);
    assert_vector(linear_of(&r, 0), vec(0, 6, 0), 0.005);
    rig_destroy(&r);
}

int run_impact_tests(b3solver *solver)
{
    const struct CMUnitTest impacts[] = {
        CASE(elastic_ball_never_gains_height),
        CASE(elastic_ball_left_to_bounce_never_rises),
        CASE(cube_bounces_flat_on_four_points),
        CASE(bounce_on_several_manifolds_gains_no_energy),
        CASE(cube_bounces_flat_on_two_triangles),
        CASE(cube_rests_under_strong_gravity),
        CASE(ball_bounces_across_any_gap),
        CASE(slow_impact_does_not_bounce),
        CASE(gap_brakes_only_what_would_close_it),
        CASE(two_moving_bodies_share_momentum),
        CASE(deep_overlap_resolves_and_leaves_no_speed),
        CASE(a_stack_that_lands_stays_down),
        CASE(so_does_a_wall),
        CASE(a_bounce_is_whole_over_any_number_of_manifolds),
        CASE(a_bounce_passes_through_a_row_of_balls),
        CASE(a_flat_landing_is_not_parted_by_rounding),
        CASE(crushed_cube_is_not_launched),
    };
    return cmocka_run_group_tests(impacts, NULL, NULL);
}
