/* Bodies with so many manifolds that their mass is split. */
#include "rig.h"

#include <math.h>

enum { LOADS = 400 };

/* A slab of 40 x 1 x 30 m whose top is at y = 0.5. It is body 0. */
static rig with_slab(void **state, uint32_t loads, double mass)
{
    rig r = rig_create(state, loads + 1);
    r.params.substeps = 1;
    add_box(&r, vec(0, 0, 0), vec(40, 1, 30), mass);
    return r;
}

/* With copies of the slab, its rim would keep a fifth of the speed of the fall. The second size is
 * sampled, and summed in parts once its crowd is known. */
static void a_cold_tray_settles_in_one_rigid_step(void **state)
{
    for (uint32_t side = 20; side <= 70; side += 50) {
        rig r = with_slab(state, side * side, side * side);
        r.params.iterations = 3;
        add_face(&r, 0, GROUND, 0.5, vec(20, 0, 0), vec(0, 0, 15));
        for (uint32_t x = 0; x < side; x++)
            for (uint32_t z = 0; z < side; z++)
                add_base(&r,
                         add_cube(&r, vec(40 * ((x + 0.5) / side - 0.5), 1,
                                          30 * ((z + 0.5) / side - 0.5))),
                         0);
        rig_step(&r, 1);
        for (uint32_t i = 0; i < r.body_count; i++)
            assert_near(linear_of(&r, i).y, 0, G * DT / 10);
        rig_destroy(&r);
    }
}

/* Where loads land: all over, along an edge, in a corner, and in two corners. */
static vector landing_place(test_rng *rng, uint32_t pattern)
{
    double x = (double)test_random_between(rng, -1, 1), z = (double)test_random_between(rng, -1, 1);
    double side = pattern == 3 && x < 0 ? -1 : 1;
    x = pattern == 0 ? x : side * (1 - fabs(x) / 20);
    z = pattern < 2 ? z : side * (1 - fabs(z) / 20);
    return vec(20 * x, 1, 15 * z);
}

/* A split that gave the loads more of the slab than there is would overshoot, and at these ratios
 * grow with each sweep. */
static void a_free_slab_gains_no_energy_from_any_loading(void **state)
{
    static const double slab_masses[] = {0.01 * LOADS, LOADS, 100 * LOADS};
    static const uint32_t iterations[] = {1, 2, 30};
    test_rng rng = {7};
    for (uint32_t run = 0; run < 4 * 3 * 3; run++) {
        rig r = with_slab(state, LOADS, slab_masses[run / 4 % 3]);
        r.params.iterations = iterations[run / 12];
        r.params.gravity[1] = 0;
        for (uint32_t i = 0; i < LOADS; i++) {
            uint32_t cube = add_cube(&r, landing_place(&rng, run % 4));
            add_base(&r, cube, 0);
            set_velocity(&r, cube, vec(0.2, (double)test_random_between(&rng, -1.2f, -0.8f), 0),
                         NO_SPIN);
        }
        totals before = totals_of(&r);
        rig_step(&r, 1);
        totals after = totals_of(&r);
        assert_true(after.kinetic < before.kinetic);
        assert_vector(after.momentum, before.momentum, LOADS * ROUNDING);
        rig_destroy(&r);
    }
}

static void loose_slab_carries_a_thousand_cubes(void **state)
{
    rig r = rig_create(state, 1001);
    uint32_t slab = add_box(&r, vec(0, 0.5, 0), vec(60, 1, 40), 1000);
    add_face(&r, slab, GROUND, 0.5, vec(30, 0, 0), vec(0, 0, 20));
    for (int x = 0; x < 40; x++)
        for (int z = 0; z < 25; z++)
            add_base(&r, add_cube(&r, vec(1.5 * (x - 19.5), 1.5, 1.5 * (z - 12))), slab);
    rig_step(&r, 30);
    for (uint32_t i = 0; i < r.body_count; i++)
        assert_still(&r, i, 10 * ROUNDING);
    assert_near(impulse_of(&r, 0), 2000 * WEIGHT_IMPULSE, 2000 * ROUNDING);
    rig_destroy(&r);
}

/* Each tile sees a hundredth of the slab, so one visit to each is too little. */
static void a_slab_on_tiles_holds_a_load_near_its_corner(void **state)
{
    rig r = rig_create(state, 101);
    uint32_t slab = add_box(&r, vec(0, 0.5, 0), vec(10, 1, 10), 10);
    for (int x = 0; x < 10; x++) {
        for (int z = 0; z < 10; z++) {
            b3solver_point *points = r.contacts[add_base(&r, slab, GROUND)].points;
            for (int k = 0; k < 4; k++)
                vec_store(points[k].anchor_a,
                          vec_add(vec_load(points[k].anchor_a), vec(x - 4.5, 0, z - 4.5)));
        }
    }
    uint32_t load = add_box(&r, vec(3, 1.5, 3), vec(1, 1, 1), 1000);
    add_base(&r, load, slab);
    rig_step(&r, 60);
    assert_near(r.travels[load].y, 0, 2 * (GIVE + SLOP));
    rig_destroy(&r);
}

static void cube_rests_on_70000_manifolds(void **state)
{
    rig r = rig_create(state, 70000);
    add_cube(&r, UP);
    for (int i = 0; i < 70000; i++)
        add_base(&r, 0, GROUND);
    if (test_is_small())
        r.params.max_substeps = 8;
    rig_step(&r, 1);
    double sum = 0;
    for (uint32_t i = 0; i < r.contact_count; i++)
        sum += impulse_of(&r, i);
    assert_still(&r, 0, ROUNDING);
    assert_near(sum, WEIGHT_IMPULSE, ROUNDING);
    rig_destroy(&r);
}

/* Most loads land on one spot. A sample that took them all or none would misjudge the slab. */
static void loads_at_one_place_are_solved_like_loads_close_together(void **state)
{
    for (uint32_t spot = 0; spot < 4; spot++) {
        double left[2];
        for (uint32_t jittered = 0; jittered < 2; jittered++) {
            test_rng rng = {3};
            rig r = with_slab(state, 2100, 6300);
            r.params.iterations = 1;
            r.params.gravity[1] = 0;
            for (uint32_t i = 0; i < 2100; i++) {
                vector place = landing_place(&rng, 0);
                if (i >= LOADS)
                    place = vec(18.9 - 0.1 * spot + jittered * place.x / 2000, 1, 14);
                uint32_t cube = add_cube(&r, place);
                add_base(&r, cube, 0);
                set_velocity(&r, cube, vec(0, -1, 0), NO_SPIN);
            }
            double before = totals_of(&r).kinetic;
            rig_step(&r, 1);
            left[jittered] = totals_of(&r).kinetic / before;
            rig_destroy(&r);
        }
        assert_near(left[0], left[1], 0.02);
    }
}

/* Cubes of 2 cm and 1 g in a ring on top of a body. */
static void add_dice(rig *r, uint32_t below, double height, double radius, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        vector place = vec_add(vec_load(r->bodies[below].position),
                               vec_scale(heading(360.0 * i / count), radius));
        uint32_t die =
            add_box(r, vec(place.x, height + 0.01, place.z), vec(0.02, 0.02, 0.02), 0.001);
        add_face(r, die, below, 0.01, vec(0.01, 0, 0), vec(0, 0, 0.01));
    }
}

/* 100 kg on a slab of 10 kg on a crate. Beside the load the slab has `dice`, and `hovering` heavy
 * bodies that do not touch it. */
static double sink_among(void **state, uint32_t dice, uint32_t hovering)
{
    rig r = rig_create(state, dice + hovering + 3);
    add_base(&r, add_box(&r, vec(0, 0.5, 0), vec(1, 1, 1), 10), GROUND);
    uint32_t slab = add_box(&r, vec(0, 1.05, 0), vec(2, 0.1, 2), 10);
    add_face(&r, slab, 0, 0.05, vec(0.5, 0, 0), vec(0, 0, 0.5));
    uint32_t load = add_box(&r, vec(0, 1.3, 0), vec(0.4, 0.4, 0.4), 100);
    add_face(&r, load, slab, 0.2, vec(0.2, 0, 0), vec(0, 0, 0.2));
    add_dice(&r, slab, 1.1, 0.9, dice);
    for (uint32_t i = 0; i < hovering; i++) {
        uint32_t body =
            add_box(&r, vec_add(vec(0, 1.7, 0), vec_scale(heading(i), 0.9)), vec(1, 1, 1), 100);
        set_gap(&r, add_base(&r, body, slab), 0.1);
        r.accelerations[body].linear[1] = (float)G;
    }
    rig_step(&r, 90);
    double sink = -r.travels[load].y;
    assert_near(fastest_speed(&r), 0, 1e-3);
    assert_in_range(report_of(&r).substeps, 4, 40);
    rig_destroy(&r);
    return sink;
}

static void dice_do_not_weaken_the_slab_that_they_lie_on(void **state)
{
    static const uint32_t counts[] = {0, 30, 31, 400};
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        assert_near(sink_among(state, counts[i], 0), 0, GIVE);
}

static void nor_do_bodies_that_do_not_touch_it(void **state)
{
    assert_near(sink_among(state, 0, 60), 0, GIVE);
}

static void nor_do_they_make_a_crate_bounce(void **state)
{
    for (uint32_t dice = 30; dice <= 120; dice += dice == 30 ? 1 : 89) {
        rig r = rig_create(state, dice + 3);
        for (uint32_t i = 0; i < 2; i++)
            r.contacts[add_base(&r, add_box(&r, vec(1.3 * i, 0.5, 0), vec(1, 1, 1), 10), GROUND)]
                .friction = 0;
        set_gap(&r, add_face(&r, 1, 0, 0.5, vec(0, 0, 0.5), vec(0, 0.5, 0)), 0.3);
        add_dice(&r, 0, 1, 0.4, dice);
        for (uint32_t i = 0; i < r.body_count; i++)
            set_velocity(&r, i, vec(i == 1 ? 0 : 5, 0, 0), NO_SPIN);
        rig_step(&r, 10);
        assert_near(linear_of(&r, 1).x - linear_of(&r, 0).x, 0, 0.005);
        assert_near(linear_of(&r, 1).x, 2.5, 0.01);
        rig_destroy(&r);
    }
}

int run_crowd_tests(b3solver *solver)
{
    const struct CMUnitTest crowds[] = {
        CASE(a_cold_tray_settles_in_one_rigid_step),
        CASE(a_free_slab_gains_no_energy_from_any_loading),
        CASE(loads_at_one_place_are_solved_like_loads_close_together),
        CASE(loose_slab_carries_a_thousand_cubes),
        CASE(dice_do_not_weaken_the_slab_that_they_lie_on),
        CASE(nor_do_bodies_that_do_not_touch_it),
        CASE(nor_do_they_make_a_crate_bounce),
        CASE(a_slab_on_tiles_holds_a_load_near_its_corner),
        CASE(cube_rests_on_70000_manifolds),
    };
    return cmocka_run_group_tests(crowds, NULL, NULL);
}
