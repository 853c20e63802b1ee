/* Heaps take few substeps and short impacts, and lose nothing that matters by it. */
#include "rig.h"
#include "scenes/scenes.h"

#include <stdlib.h>

enum { MOST_EXACT_BODIES = 32 };

/* Ten layers of balls, with radii from 0.4 to 0.6, fall into a pen. */
static void a_heap_that_has_fallen_is_no_stiffer_than_it_need_be(void **state)
{
    b3solver *solver = *state;
    for (uint32_t seed = 1; seed <= (b3solver_get_queue(solver) ? 1 : 3); seed++) {
        b3solver_scene scene;
        assert_int_equal(b3solver_scene_create("balls", 6, seed, 0, &scene), B3SOLVER_OK);
        assert_int_equal(b3solver_scene_add_collider(&scene), B3SOLVER_OK);
        assert_ok(solver, b3solver_enable_cache(solver, 1));
        b3solver_params params = b3solver_scene_params(&scene);
        b3solver_pose_change *changes = calloc(scene.body_count, sizeof *changes);
        for (int step = 0; step < 120; step++) {
            assert_true(b3solver_scene_collide(&scene, params.dt));
            b3solver_problem problem = b3solver_scene_problem(&scene);
            problem.pose_changes = changes;
            assert_ok(solver, b3solver_solve_contacts(solver, &params, &problem));
            b3solver_scene_move(&scene, changes, params.dt);
        }
        double least = 0.8 * GIVE / 2, most = 1.2 * GIVE + SLOP;
        assert_near(b3solver_scene_overlap(&scene), (least + most) / 2, (most - least) / 2);
        assert_ok(solver, b3solver_enable_cache(solver, 0));
        free(changes);
        b3solver_scene_destroy(&scene);
    }
}

/* The slowest is barely an impact, and so the likeliest to be left unfinished. */
static void a_tall_column_stays_down_at_any_speed(void **state)
{
    static const double speeds[] = {0.4, 0.7, 1.5, 8};
    for (size_t run = 0; run < 4 * COUNT_OF(speeds); run++) {
        uint32_t count = run & 1 ? MOST_EXACT_BODIES + 1 : 60;
        rig r = rig_create(state, count);
        if (run & 2)
            add_stack(&r, vec(0, 0, 0), count);
        else
            add_column_of_balls(&r, count);
        rig_step(&r, 60);
        double rest = r.travels[count - 1].y;
        for (uint32_t i = 0; i < count; i++)
            set_velocity(&r, i, vec(0, -speeds[run / 4], 0), NO_SPIN);
        for (int step = 0; step < 20; step++) {
            rig_step(&r, 1);
            assert_true(r.travels[count - 1].y < rest + GIVE / 2);
        }
        rig_destroy(&r);
    }
}

/* The greatest error in a speed, after a ball has run into a row of others. All should go on
 * together at 1/8 m/s. */
static double error_in_a_row(void **state, uint32_t count)
{
    rig r = rig_create(state, count);
    r.params.gravity[1] = 0;
    for (uint32_t i = 0; i < count; i++) {
        add_ball(&r, vec(i, 0, 0), 0.5, 1);
        if (i > 0)
            add_point(&r, i, i - 1, vec(1, 0, 0), 0.5);
    }
    set_velocity(&r, 0, vec(count / 8.0, 0, 0), NO_SPIN);
    rig_step(&r, 1);
    assert_near(totals_of(&r).momentum.x, count / 8.0, count * ROUNDING);
    double error = 0;
    for (uint32_t i = 0; i < count; i++)
        error = fmax(error, fabs(linear_of(&r, i).x - 1 / 8.0));
    rig_destroy(&r);
    return error;
}

static void an_impact_is_exact_but_in_a_heap_where_it_leaves_no_other(void **state)
{
    const double least_impact = GIVE / DT;
    for (uint32_t count = 2; count <= MOST_EXACT_BODIES; count *= 2)
        assert_near(error_in_a_row(state, count), 0, count * ROUNDING);
    for (uint32_t count = MOST_EXACT_BODIES + 1; count < 200; count += count / 4)
        assert_near(error_in_a_row(state, count), 0, least_impact / 4);
}

/* As with an engine that reports no overlap at all. */
static void a_force_that_lasts_raises_the_substeps_with_no_overlap(void **state)
{
    enum { COUNT = 30 };
    rig r = rig_create(state, COUNT);
    add_column_of_balls(&r, COUNT);
    for (int step = 0; step < 200; step++) {
        for (uint32_t i = 0; i < COUNT; i++)
            set_gap(&r, i, 0);
        rig_step(&r, 1);
    }
    double needed = DT * sqrt(2 * (COUNT - 1) * G / GIVE);
    assert_in_range(report_of(&r).substeps, ceil(needed), ceil(1.25 * needed));
    rig_destroy(&r);
}

int run_heap_tests(b3solver *solver)
{
    const struct CMUnitTest heaps[] = {
        CASE(a_heap_that_has_fallen_is_no_stiffer_than_it_need_be),
        CASE(a_tall_column_stays_down_at_any_speed),
        CASE(an_impact_is_exact_but_in_a_heap_where_it_leaves_no_other),
        CASE(a_force_that_lasts_raises_the_substeps_with_no_overlap),
    };
    return cmocka_run_group_tests(heaps, NULL, NULL);
}
