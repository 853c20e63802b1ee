/* Islands take the substeps that their loads need, and masses stay true. */
#include "rig.h"

#include <string.h>

/* A cube of `ratio` times the mass on a cube of density 1. Returns the upper one. */
static uint32_t add_load(rig *r, vector foot, double side, double ratio)
{
    uint32_t below = GROUND;
    for (int layer = 0; layer < 2; layer++) {
        uint32_t cube = add_box(r, vec_add(foot, vec(0, side * (layer + 0.5), 0)),
                                vec(side, side, side), side * side * side * (layer ? ratio : 1));
        add_face(r, cube, below, side / 2, vec(side / 2, 0, 0), vec(0, 0, side / 2));
        below = cube;
    }
    return below;
}

static void a_light_cube_holds_a_heavy_one(void **state)
{
    static const double cases[][2] = {{1, 10}, {1, 1000}, {1, 10000}, {0.01, 100}, {10, 10000}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        double side = cases[i][0], weight = side * side * side * (cases[i][1] + 1);
        rig r = rig_create(state, 2);
        add_load(&r, vec(0, 0, 0), side, cases[i][1]);
        if (i % 2)
            swap_bodies(&r, 1);
        for (int step = 0; step < 240; step++) {
            rig_step(&r, 1);
            assert_near(r.travels[1].y, 0, 0.01 * side);
        }
        assert_near(fastest_speed(&r), 0, ROUNDING);
        assert_near(impulse_of(&r, 0) / weight, WEIGHT_IMPULSE, ROUNDING);
        rig_destroy(&r);
    }
}

static void a_kick_under_a_load_keeps_its_momentum(void **state)
{
    rig r = rig_create(state, 2);
    add_load(&r, vec(0, 0, 0), 1, 10000);
    r.contacts[0].friction = 0;
    rig_step(&r, 60);
    r.velocities[0].linear[0] += 10;
    for (int step = 0; step < 60; step++) {
        vector before = linear_of(&r, 1);
        rig_step(&r, 1);
        assert_near(totals_of(&r).momentum.x, 10, 0.01);
        vector given = vec_add(vec_load(r.impulses[1].friction),
                               vec(0, impulse_of(&r, 1) - 10000 * WEIGHT_IMPULSE, 0));
        assert_vector(vec_scale(vec_sub(linear_of(&r, 1), before), 10000), given,
                      10000 * WEIGHT_IMPULSE * ROUNDING);
    }
    assert_near(linear_of(&r, 0).x, 10 / 10001.0, ROUNDING);
    rig_destroy(&r);
}

static void a_cube_does_not_hop_when_its_load_goes(void **state)
{
    rig r = rig_create(state, 2);
    add_load(&r, vec(0, 0, 0), 1, 10000);
    rig_step(&r, 60);
    r.body_count = r.contact_count = 1;
    for (int step = 0; step < 400; step++) {
        rig_step(&r, 1);
        assert_true(r.travels[0].y <= 0);
    }
    assert_int_equal(report_of(&r).substeps, r.params.substeps);
    rig_destroy(&r);
}

static b3solver_report report_under(void **state, double ratio, uint32_t least, uint32_t most)
{
    rig r = rig_create(state, 4);
    add_load(&r, vec(0, 0, 0), 1, ratio);
    add_load(&r, vec(3, 0, 0), 1, 1);
    r.params.substeps = least;
    r.params.max_substeps = most;
    rig_step(&r, 30);
    b3solver_report report = report_of(&r);
    rig_destroy(&r);
    return report;
}

static void the_report_has_the_most_substeps_and_the_cap(void **state)
{
    static const struct {
        double ratio;
        uint32_t least, most, from, to, capped;
    } cases[] = {
        {1, 4, 0, 4, 4, 0},        {1, 16, 0, 16, 16, 0},    {1000, 4, 0, 40, 56, 0},
        {1000, 4, 20, 20, 20, 1},  {1000, 4, 4, 4, 4, 1},    {1000, 1, 0, 1, 1, 2},
        {1000, 1, 100, 40, 56, 0}, {1e5, 4, 0, 128, 128, 1}, {1e5, 4, 1024, 400, 560, 0},
        {1, 200, 0, 200, 200, 0},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        b3solver_report report = report_under(state, cases[i].ratio, cases[i].least, cases[i].most);
        assert_in_range(report.substeps, cases[i].from, cases[i].to);
        assert_int_equal(report.capped_islands, cases[i].capped);
    }
}

static void more_substeps_give_less_where_the_load_sets_the_count(void **state)
{
    double sinks[2];
    for (uint32_t i = 0; i < 2; i++) {
        rig r = rig_create(state, 2);
        add_load(&r, vec(0, 0, 0), 1, 200);
        r.params.substeps = 4 << i;
        rig_step(&r, 90);
        sinks[i] = -r.travels[1].y;
        rig_destroy(&r);
    }
    assert_near(sinks[1] / sinks[0], 0.25, 0.05);
}

static void an_island_does_not_notice_a_stiffer_one(void **state)
{
    rig alone = rig_create(state, 5), both = rig_create(state, 7);
    add_stack(&alone, vec(0, 0, 0), 5);
    add_stack(&both, vec(0, 0, 0), 5);
    add_load(&both, vec(3, 0, 0), 1, 1000);
    set_gap(&both, 6, 0.1);
    set_velocity(&alone, 4, vec(1, 0, 0), NO_SPIN);
    set_velocity(&both, 4, vec(1, 0, 0), NO_SPIN);
    rig_step(&alone, 30);
    rig_step(&both, 30);
    assert_true(report_of(&both).substeps > 4 * alone.params.substeps);
    assert_memory_equal(both.velocities, alone.velocities, 5 * sizeof *alone.velocities);
    assert_memory_equal(both.warm_starts, alone.warm_starts, 5 * sizeof *alone.warm_starts);
    rig_destroy(&alone);
    rig_destroy(&both);
}

/* Layers of cubes, each on a quarter of four below. Returns the middle one of the top layer. */
static uint32_t add_bond(rig *r, uint32_t side, uint32_t layers)
{
    uint32_t below = 0, first = 0;
    for (uint32_t layer = 0; layer < layers; layer++, side--) {
        below = first;
        first = r->body_count;
        for (uint32_t i = 0; i < side * side; i++) {
            uint32_t x = i % side, z = i / side;
            uint32_t cube = add_cube(r, vec(x + 0.5 * layer, layer + 0.5, z + 0.5 * layer));
            for (uint32_t corner = 0; corner < (layer > 0 ? 4 : 0); corner++) {
                uint32_t support = below + (z + corner / 2) * (side + 1) + x + corner % 2;
                vector aside = vec(corner % 2 * 0.5 - 0.25, 0, (corner & 2) * 0.25 - 0.25);
                b3solver_contact *face =
                    &r->contacts[add_face(r, cube, support, 0.5, vec(0.25, 0, 0), vec(0, 0, 0.25))];
                for (b3solver_point *point = face->points; point < face->points + 4; point++) {
                    vec_store(point->anchor_a, vec_add(vec_load(point->anchor_a), aside));
                    vec_store(point->anchor_b, vec_add(vec_load(point->anchor_b), aside));
                }
            }
            if (layer == 0)
                add_base(r, cube, GROUND);
        }
    }
    return first + (side + 1) * (side + 1) / 2;
}

static void a_pile_of_5000_holds_a_thousand_times_a_cube(void **state)
{
    rig r = rig_create(state, 20000);
    uint32_t top = add_bond(&r, 37, 4);
    assert_true(r.body_count > 5000);
    uint32_t load = add_box(&r, vec_add(vec_load(r.bodies[top].position), UP), vec(1, 1, 1), 1000);
    add_base(&r, load, top);
    for (int step = 0; step < 20; step++) {
        rig_step(&r, 1);
        assert_near(r.travels[load].y, 0, 0.02);
    }
    assert_near(fastest_speed(&r), 0, 0.005);
    assert_near(impulse_of(&r, r.contact_count - 1), 1000 * WEIGHT_IMPULSE, 10 * WEIGHT_IMPULSE);
    rig_destroy(&r);
}

static void a_column_of_100_balls_rests(void **state)
{
    rig r = rig_create(state, 100);
    add_column_of_balls(&r, 100);
    rig_step(&r, 300);
    for (int step = 0; step < 300; step++) {
        rig_step(&r, 1);
        assert_near(fastest_speed(&r), 0, 1e-3);
    }
    assert_near(r.travels[99].y, 0, 100 * GIVE / 2);
    rig_destroy(&r);
}

/* It needs a little more than the least, and so takes the least. */
static void the_count_does_not_flicker(void **state)
{
    static const uint32_t heights[] = {6, 12};
    for (size_t run = 0; run < COUNT_OF(heights); run++) {
        rig r = rig_create(state, heights[run]);
        add_stack(&r, vec(0, 0, 0), heights[run]);
        rig_step(&r, 120);
        uint32_t settled = 0;
        for (int step = 0; step < 120; step++) {
            r.params.gravity[1] = (float)(-G * (1 + 0.1 * sin(step * PI / 10)));
            rig_step(&r, 1);
            settled = step < 60 ? report_of(&r).substeps : settled;
            assert_int_equal(report_of(&r).substeps, settled);
        }
        assert_true((settled == r.params.substeps) == (run == 0));
        rig_destroy(&r);
    }
}

static void a_tiny_first_step_costs_no_substeps_later(void **state)
{
    rig r = rig_create(state, 3);
    add_stack(&r, vec(0, 0, 0), 3);
    r.params.dt = 1e-5f;
    rig_step(&r, 1);
    r.params.dt = (float)DT;
    rig_step(&r, 1);
    assert_int_equal(report_of(&r).substeps, r.params.substeps);
    rig_destroy(&r);
}

/* The overlap of each of a ring of heavy balls that press on a light cube. */
static double give_in_a_ring(void **state, uint32_t balls)
{
    rig r = rig_create(state, balls + 1);
    r.params.gravity[1] = 0;
    uint32_t hub = add_cube(&r, vec(0, 0, 0));
    for (uint32_t i = 0; i < balls; i++) {
        vector out = heading(360.0 * i / balls);
        uint32_t ball = add_ball(&r, out, 0.5, 10);
        add_point(&r, ball, hub, out, 0.5);
        vec_store(r.accelerations[ball].linear, vec_scale(out, -100));
    }
    rig_step(&r, 120);
    double give = 0;
    for (uint32_t i = 0; i < balls; i++)
        give = fmax(give, -r.contacts[i].points[0].separation);
    rig_destroy(&r);
    return give;
}

/* At one count of substeps the give would grow with the square of their number. */
static void a_body_with_many_contacts_takes_more_substeps(void **state)
{
    assert_true(give_in_a_ring(state, 24) < pow(3, 1.5) * give_in_a_ring(state, 8));
}

/* Two bodies pull on a third, and all three fly along. */
static void rounding_does_not_build_up_over_many_substeps(void **state)
{
    rig r = rig_create(state, 3);
    r.params.substeps = 128;
    r.params.gravity[1] = 0;
    for (uint32_t i = 0; i < 3; i++) {
        set_velocity(&r, add_box(&r, vec(i, 0, 0), vec(1, 1, 1), 1 + 2.3 * i), vec(30, 0, 0),
                     NO_SPIN);
        if (i > 0)
            add_link(&r, i, i - 1, vec(1, 0, 0));
    }
    r.accelerations[0].linear[0] = -560;
    r.accelerations[2].linear[0] = 100;
    double before = totals_of(&r).momentum.x;
    rig_step(&r, 60);
    assert_near(totals_of(&r).momentum.x / before, 1, ROUNDING);
    rig_destroy(&r);
}

int run_substep_tests(b3solver *solver)
{
    const struct CMUnitTest substeps[] = {
        CASE(a_light_cube_holds_a_heavy_one),
        CASE(a_kick_under_a_load_keeps_its_momentum),
        CASE(a_cube_does_not_hop_when_its_load_goes),
        CASE(the_report_has_the_most_substeps_and_the_cap),
        CASE(more_substeps_give_less_where_the_load_sets_the_count),
        CASE(an_island_does_not_notice_a_stiffer_one),
        CASE(a_pile_of_5000_holds_a_thousand_times_a_cube),
        CASE(a_column_of_100_balls_rests),
        CASE(the_count_does_not_flicker),
        CASE(a_body_with_many_contacts_takes_more_substeps),
        CASE(rounding_does_not_build_up_over_many_substeps),
        CASE(a_tiny_first_step_costs_no_substeps_later),
    };
    return cmocka_run_group_tests(substeps, NULL, NULL);
}
