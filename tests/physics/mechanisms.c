/* Mechanisms of several joints, whose answers follow from statics or from what is conserved. */
#include "machine.h"
#include "scenes/scenes.h"

#include <stdlib.h>

#define TWIST B3SOLVER_AXIS_ABOUT_X

/* Links along x from the origin, each joined to the one before about z. Returns the last. */
static uint32_t add_links(machine *m, joint_maker *make, uint32_t count, double pitch, double mass)
{
    uint32_t last = GROUND;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t link = add_bar(m, vec(pitch * (i + 0.5), 0, 0), vec(pitch, 0.05, 0.05), mass);
        join(m, make, last, link, vec(pitch * i, 0, 0), ACROSS);
        last = link;
    }
    return last;
}

static void a_crane_and_a_bracket_hold_their_loads(void **state)
{
    for (int bracket = 0; bracket < 2; bracket++) {
        machine *m = machine_create(state, G);
        double length = bracket ? 0.5 : 3;
        add_links(m, bracket ? b3solver_weld_joint : b3solver_hinge_joint, 1, length,
                  bracket ? 1 : 10);
        m->joints[0].axes[TWIST].max_force = 6e5f;
        uint32_t load = add_bob(m, vec(length, -0.5, 0), 0.2, bracket ? 50 : 500);
        join(m, bracket ? b3solver_weld_joint : b3solver_ball_joint, 0, load, vec(length, 0, 0),
             ALONG);
        machine_step(m, 120);
        assert_near(m->places[load].y, -0.5, 0.005);
        assert_near(top_speed(m), 0, 0.005);
        free(m);
    }
}

static void turning_pairs_keep_their_angular_momentum(void **state)
{
    for (int run = 0; run < 3; run++) {
        machine *m = machine_create(state, 0);
        uint32_t other = run == 0 ? GROUND : add_bar(m, vec(-1, 0, 0), vec(0.4, 0.2, 0.3), 1);
        uint32_t bob = add_bob(m, ALONG, 0.1, 1);
        join(m, run == 1 ? b3solver_weld_joint : b3solver_ball_joint, other, bob, ORIGIN, ALONG);
        for (uint32_t i = 0; i < m->body_count; i++)
            set_turning(m, i, ORIGIN, vec(0, 3, 5));
        vector momentum = angular_momentum(m);
        double energy = kinetic_energy(m);
        machine_step(m, 600);
        assert_vector(angular_momentum(m), momentum, 0.005 * vec_length(momentum));
        assert_near(kinetic_energy(m) / energy, 1, 0.005);
        free(m);
    }
}

/* Velocities lag half a substep behind the poses, which makes the energy seem to swing a little. */
static void pendulums_neither_gain_nor_lose_much(void **state)
{
    for (uint32_t run = 0; run < 4; run++) {
        uint32_t rods = 1 + run % 2;
        machine *m = machine_create(state, G);
        m->as_rows = run / 2;
        add_links(m, b3solver_hinge_joint, rods, 1, 1);
        double depth = G * rods * rods / 2;
        assert_true(greatest(m, 600, whole_energy) < 0.03 * depth);
        assert_true(whole_energy(m) > -0.1 * depth);
        free(m);
    }
}

static void a_chain_swings_a_heavy_load(void **state)
{
    for (int as_rows = 0; as_rows < 2; as_rows++) {
        machine *m = machine_create(state, G);
        m->as_rows = as_rows;
        double load = as_rows ? 200 : 1000, depth = load * G * 5.3;
        uint32_t last = add_links(m, b3solver_ball_joint, 10, 0.5, 1);
        join(m, b3solver_ball_joint, last, add_bob(m, vec(5.3, 0, 0), 0.3, load), vec(5, 0, 0),
             ALONG);
        assert_near(greatest(m, 240, widest_gap), 0, as_rows ? 0.02 : 0.005);
        assert_near(whole_energy(m) / depth, -0.05, 0.055);
        free(m);
    }
}

/* A closed loop, in a shallow arc. Two ball joints for each hinge make it redundant too. */
static void add_bridge(machine *m, uint32_t planks, bool pinned)
{
    vector place = ORIGIN;
    for (uint32_t i = 0; i <= planks; i++) {
        double slope = 0.5 * i / (planks - 1) - 0.25;
        vector half = vec(0.25 * cos(slope), 0.25 * sin(slope), 0);
        uint32_t last = i > 0 ? i - 1 : GROUND;
        uint32_t plank =
            i < planks ? add_bar(m, vec_add(place, half), vec(0.46, 0.08, 1.5), 5) : GROUND;
        if (i < planks)
            turn_part(m, plank, ACROSS, slope);
        if (pinned) {
            join(m, b3solver_ball_joint, last, plank, vec_add(place, vec(0, 0, 0.7)), ALONG);
            join(m, b3solver_ball_joint, last, plank, vec_add(place, vec(0, 0, -0.7)), ALONG);
        } else {
            join(m, b3solver_hinge_joint, last, plank, place, ACROSS);
        }
        place = vec_add(place, vec_scale(half, 2));
    }
}

static void a_bridge_carries_a_load(void **state)
{
    for (int pinned = 0; pinned < 2; pinned++) {
        machine *m = machine_create(state, G);
        add_bridge(m, 20, pinned);
        join(m, b3solver_ball_joint, 9, add_bob(m, vec_add(m->places[9], vec(0, -1, 0)), 0.4, 200),
             m->places[9], ALONG);
        double energy = whole_energy(m);
        assert_near(greatest(m, 120, widest_gap), 0, 0.01);
        assert_true(whole_energy(m) < energy);
        free(m);
    }
}

static void a_bridge_that_starts_off_its_pivots_closes_gently(void **state)
{
    test_rng rng = {5};
    for (int run = 0; run < 2; run++) {
        machine *m = machine_create(state, G);
        add_bridge(m, 20, false);
        for (uint32_t i = 0; i < m->body_count; i++) {
            vector off =
                run ? heading(test_random_between(&rng, 0, 360)) : vec(0, i % 2 ? 1 : -1, 0);
            m->places[i] = vec_add(m->places[i], vec_scale(off, 0.2));
        }
        assert_near(greatest(m, 90, top_speed), 0, 10);
        assert_near(widest_gap(m), 0, 0.005);
        free(m);
    }
}

/* Four hinges in a plane hold three things twice over. The crank turns it for ever. */
static void a_four_bar_linkage_runs_true(void **state)
{
    machine *m = machine_create(state, G);
    const vector pivots[] = {{0, 0, 0}, {0, 0.3, 0}, {1, 0.8, 0}, {1, 0, 0}};
    for (uint32_t i = 0; i < 3; i++)
        add_bar(m, vec_scale(vec_add(pivots[i], pivots[i + 1]), 0.5), vec(0.4, 0.4, 0.05), 1);
    for (uint32_t i = 0; i < 4; i++)
        join(m, b3solver_hinge_joint, i > 0 ? i - 1 : GROUND, i < 3 ? i : GROUND, pivots[i],
             ACROSS);
    m->joints[0].axes[TWIST].target_velocity = (float)(2 * PI);
    m->joints[0].axes[TWIST].max_force = 200;
    machine_step(m, 60);
    vector rocker = m->places[2];
    assert_near(greatest(m, 240, widest_gap), 0, 0.002);
    assert_vector(m->places[2], rocker, 0.002);
    free(m);
}

/* With 40 parts the hub is crowded. */
static void parts_welded_round_a_light_hub_turn_as_one(void **state)
{
    for (uint32_t parts = 4; parts <= 40; parts += 18) {
        machine *m = machine_create(state, 0);
        join(m, b3solver_hinge_joint, GROUND, add_bob(m, ORIGIN, 0.5, 1), ORIGIN, UP);
        for (uint32_t i = 0; i < parts; i++) {
            vector out = heading(360.0 * i / parts);
            join(m, b3solver_weld_joint, 0, add_bob(m, vec_scale(out, 0.7), 0.1, 1),
                 vec_scale(out, 0.5), ALONG);
        }
        m->velocities[1].linear[2] = 2;
        double rate = -1.4 / (0.1 + parts * 0.494);
        assert_true(greatest(m, 120, kinetic_energy) < 2);
        for (uint32_t i = 0; i <= parts; i++)
            assert_near(spin_of_part(m, i).y / rate, 1, 0.02);
        free(m);
    }
}

static void a_driven_arm_rests_at_the_droop_of_statics(void **state)
{
    enum { LINKS = 7 };
    const double pitch = 0.15, mass = 2, stiffness = 4000;
    machine *m = machine_create(state, G);
    add_links(m, b3solver_hinge_joint, LINKS, pitch, mass);
    double slope = 0, droop = 0;
    for (uint32_t i = 0; i < LINKS; i++) {
        b3solver_joint_axis *drive = &m->joints[i].axes[TWIST];
        drive->stiffness = (float)stiffness;
        drive->damping = 200;
        drive->max_force = INFINITY;
        slope += mass * G * pitch * (LINKS - i) * (LINKS - i) / 2 / stiffness;
        droop += slope * (i + 1 < LINKS ? pitch : pitch / 2);
    }
    assert_true(greatest(m, 180, whole_energy) < 0);
    assert_near(-m->places[LINKS - 1].y / droop, 1, 0.03);
    assert_near(top_speed(m), 0, 0.001);
    free(m);
}

static void a_slanted_lift_stops_at_its_limit(void **state)
{
    machine *m = machine_create(state, G);
    b3solver_joint_axis *rail =
        join(m, b3solver_slider_joint, GROUND, add_bob(m, ORIGIN, 0.2, 10), ORIGIN, vec(3, 4, 0))
            ->axes;
    *rail =
        (b3solver_joint_axis){.lower = -1, .upper = 1, .target_velocity = 0.5f, .max_force = 6e3f};
    join(m, b3solver_weld_joint, 0, add_bob(m, vec(0, 0, 0.6), 0.3, 200), vec(0, 0, 0.2), ALONG);
    machine_step(m, 180);
    assert_near(greatest(m, 30, top_speed), 0, 0.001);
    assert_vector(m->places[1], vec(0.6, 0.8, 0.6), 0.005);
    free(m);
}

static void a_growing_load_snaps_a_rod_at_its_strength(void **state)
{
    machine *m = machine_create(state, 0);
    m->params.gravity[0] = (float)G;
    uint32_t last = add_links(m, b3solver_weld_joint, 4, 0.4, 1);
    join(m, b3solver_weld_joint, last, add_bob(m, vec(1.8, 0, 0), 0.2, 50), vec(1.6, 0, 0), ALONG);
    machine_step(m, 60);
    m->joints[2].break_force = (float)(1.3 * 52 * G);
    for (int step = 0; step < 240 && !m->states[2].broken; step++) {
        m->params.gravity[0] += 0.02f;
        machine_step(m, 1);
    }
    assert_near(m->params.gravity[0] / G, 1.3, 0.01);
    machine_step(m, 1);
    assert_near(vec_length(velocity_of_part(m, 1)), 0, 0.1);
    free(m);
}

/* Returns the widest gap. */
static double run_scene(void **state, const char *name, int steps, vector *travel)
{
    b3solver_scene scene;
    assert_int_equal(b3solver_scene_create(name, 1, 1, 0, &scene), B3SOLVER_OK);
    b3solver_problem problem = b3solver_scene_problem(&scene);
    b3solver_params params = b3solver_scene_params(&scene);
    problem.pose_changes = test_array(scene.body_count, sizeof *problem.pose_changes);
    problem.warm_starts = test_array(scene.body_count, sizeof *problem.warm_starts);
    problem.joint_states = test_array(scene.typed_joint_count, sizeof *problem.joint_states);
    vector start = vec_load(scene.bodies[1].position);
    double widest = 0;
    for (int step = 0; step < steps; step++) {
        assert_ok(*state, b3solver_solve_contacts(*state, &params, &problem));
        b3solver_scene_follow(&scene, problem.pose_changes, params.dt);
        widest = fmax(widest, b3solver_scene_joint_gap(&scene));
    }
    *travel = vec_sub(vec_load(scene.bodies[1].position), start);
    free(problem.pose_changes);
    free(problem.warm_starts);
    free(problem.joint_states);
    b3solver_scene_destroy(&scene);
    return widest;
}

static void a_ragdoll_hangs_by_one_hand(void **state)
{
    vector travel;
    assert_near(run_scene(state, "ragdolls", 240, &travel), 0, 0.005);
    assert_true(travel.y < -0.2);
}

static void a_robot_stands_and_walks(void **state)
{
    vector travel;
    assert_near(run_scene(state, "robots", 120, &travel), 0, 0.001);
    assert_vector(travel, ORIGIN, 0.03);
    b3solver_report report = B3SOLVER_REPORT_INIT;
    assert_ok(*state, b3solver_wait(*state, &report));
    assert_int_equal(report.substeps, 4);
    assert_near(run_scene(state, "walkers", 240, &travel), 0, 0.001);
    assert_near(travel.y, 0, 0.05);

    assert_true(travel.x > 0.15);
}

int run_mechanism_tests(b3solver *solver)
{
    const struct CMUnitTest mechanisms[] = {
        CASE(a_crane_and_a_bracket_hold_their_loads),
        CASE(turning_pairs_keep_their_angular_momentum),
        CASE(pendulums_neither_gain_nor_lose_much),
        CASE(a_chain_swings_a_heavy_load),
        CASE(a_bridge_carries_a_load),
        CASE(a_bridge_that_starts_off_its_pivots_closes_gently),
        CASE(a_four_bar_linkage_runs_true),
        CASE(parts_welded_round_a_light_hub_turn_as_one),
        CASE(a_driven_arm_rests_at_the_droop_of_statics),
        CASE(a_slanted_lift_stops_at_its_limit),
        CASE(a_growing_load_snaps_a_rod_at_its_strength),
        CASE(a_ragdoll_hangs_by_one_hand),
        CASE(a_robot_stands_and_walks),
    };
    return cmocka_run_group_tests(mechanisms, NULL, NULL);
}
