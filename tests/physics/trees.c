/* Mechanisms with no loop, which are solved directly and so need few substeps. */
#include "machine.h"

#include <stdlib.h>

static double substeps_taken(const machine *m)
{
    b3solver_report report = B3SOLVER_REPORT_INIT;
    assert_ok(m->solver, b3solver_wait(m->solver, &report));
    return report.substeps;
}

/* Ten links of 1 kg hang from the origin, and the load from them. */
static machine *hung_load(void **state, double load)
{
    machine *m = machine_create(state, G);
    for (uint32_t i = 0; i <= 10; i++) {
        vector centre = vec(0, -0.5 * i - 0.25, 0);
        add_bar(m, centre, i < 10 ? vec(0.05, 0.5, 0.05) : vec(0.5, 0.5, 0.5), i < 10 ? 1 : load);
        join(m, b3solver_ball_joint, i > 0 ? i - 1 : GROUND, i, vec(0, -0.5 * i, 0), ALONG);
        set_turning(m, i, ORIGIN, vec(0, 0, 0.2));
    }
    return m;
}

static void a_chain_holds_a_thousand_times_its_links_in_few_substeps(void **state)
{
    machine *m = hung_load(state, 1000);
    double energy = whole_energy(m), swing = kinetic_energy(m);
    assert_near(greatest(m, 120, widest_gap), 0, 1e-4);
    assert_true(greatest(m, 120, substeps_taken) <= 20);
    assert_near(whole_energy(m), energy, 0.01 * swing);
    free(m);
}

/* Velocities are those of the middle of the last substep, so the heights are taken there too. */
static double energy_in_last_substep(const machine *m)
{
    double power = 0;
    for (uint32_t i = 0; i < m->body_count; i++)
        power += G * velocity_of_part(m, i).y / m->bodies[i].inverse_mass[1];
    return whole_energy(m) - power * m->params.dt / (2 * substeps_taken(m));
}

/* It swings in no plane of the axes, and the load falls 6.5 m. */
static void a_loaded_chain_that_falls_from_level_gains_no_energy(void **state)
{
    const vector link = vec(0.3, 0, 0.4);
    const double loads[] = {50, 150, 1000};
    for (size_t k = 0; k < sizeof loads / sizeof *loads; k++) {
        machine *m = machine_create(state, G);
        for (uint32_t i = 0; i <= 12; i++) {
            add_bob(m, vec_scale(link, i < 12 ? i + 0.5 : 13), i < 12 ? 0.2 : 0.5,
                    i < 12 ? 1 : loads[k]);
            join(m, b3solver_ball_joint, i > 0 ? i - 1 : GROUND, i, vec_scale(link, i), ALONG);
        }
        assert_true(greatest(m, 400, energy_in_last_substep) < 1e-5 * loads[k] * G * 6.5);
        free(m);
    }
}

static void a_sudden_pull_finds_the_substeps_ready(void **state)
{
    machine *m = hung_load(state, 30);
    machine_step(m, 30);
    m->accelerations[10].linear[1] = (float)(-100 * G);
    assert_near(greatest(m, 20, widest_gap), 0, 1e-4);
    free(m);
}

/* A rope from the first link to the load makes a loop, though it never pulls. */
static void a_loop_is_left_to_the_sweeps_for_as_long_as_it_lasts(void **state)
{
    machine *m = hung_load(state, 100);
    const b3solver_frame centre = b3solver_frame_at(0, 0, 0);
    add_joint(m, b3solver_distance_joint(0, centre, 10, centre, 0, 9));
    double energy = whole_energy(m), swing = kinetic_energy(m);
    for (uint32_t run = 0; run < 6; run++) {
        m->joint_count = run % 2 ? 12 : 11;
        m->states[11] = (b3solver_joint_state){0};
        assert_near(greatest(m, 20, widest_gap), 0, 0.002);
        assert_true(run % 2 ? substeps_taken(m) > 25 : substeps_taken(m) < 10);
        assert_true(whole_energy(m) < energy + 0.02 * swing);
    }
    free(m);
}

/* 500 kg on four balls of 0.5 kg, whose friction is 1. */
static machine *sledge(void **state, vector velocity)
{
    machine *m = machine_create(state, G);
    add_bar(m, vec(0, 0.3, 0), vec(2, 0.2, 2), 500);
    for (uint32_t i = 0; i < 4; i++) {
        vector foot = vec(i % 2 ? 1 : -1, 0.1, i / 2 ? 1 : -1);
        join(m, b3solver_weld_joint, 0, add_wheel(m, foot, 0.1, 0.5), vec_add(foot, vec(0, 0.1, 0)),
             ALONG);
    }
    for (uint32_t i = 0; i < m->body_count; i++)
        vec_store(m->velocities[i].linear, velocity);
    return m;
}

static void a_load_on_light_feet_slides_as_far_as_friction_lets_it(void **state)
{
    for (int degrees = 0; degrees < 90; degrees += 35) {
        machine *m = sledge(state, vec_scale(heading(degrees), 5));
        assert_near(greatest(m, 60, widest_gap), 0, 1e-4);
        assert_true(substeps_taken(m) <= 32);
        vector rest = vec_add(vec(0, 0.3, 0), vec_scale(heading(degrees), 25 / (2 * G)));
        assert_vector(m->places[0], rest, 0.005);
        assert_near(m->places[0].y, 0.3, 5e-4);
        assert_near(top_speed(m), 0, 1e-3);
        free(m);
    }
}

static void a_load_on_light_feet_lands_dead(void **state)
{
    machine *m = sledge(state, vec(0, -3, 0));
    for (uint32_t i = 0; i < m->body_count; i++)
        m->places[i].y += 0.02;
    machine_step(m, 2);
    assert_near(greatest(m, 30, top_speed), 0, 0.005);
    assert_near(m->places[0].y, 0.3, 5e-4);
    free(m);
}

int run_tree_tests(b3solver *solver)
{
    const struct CMUnitTest trees[] = {
        CASE(a_chain_holds_a_thousand_times_its_links_in_few_substeps),
        CASE(a_loaded_chain_that_falls_from_level_gains_no_energy),
        CASE(a_sudden_pull_finds_the_substeps_ready),
        CASE(a_loop_is_left_to_the_sweeps_for_as_long_as_it_lasts),
        CASE(a_load_on_light_feet_slides_as_far_as_friction_lets_it),
        CASE(a_load_on_light_feet_lands_dead),
    };
    return cmocka_run_group_tests(trees, NULL, NULL);
}
