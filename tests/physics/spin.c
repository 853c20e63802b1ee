/* Bodies that give their orientation: gyroscopic motion and damping. */
#include "machine.h"

#include <stdlib.h>

/* About its middle axis it keeps flipping over. With a rope that stays slack it is in an island. */
static void a_tumbling_box_keeps_its_energy_and_momentum(void **state)
{
    for (int run = 0; run < 4; run++) {
        machine *m = machine_create(state, 0);
        uint32_t box = add_bar(m, ORIGIN, vec(0.2, 0.6, 1.5), 3);
        turn_part(m, box, vec(1, 2, 3), 1);
        set_turning(m, box, ORIGIN, direction_of(m, box, vec(0.3, run % 2 ? 60 : 8, 0.3)));
        if (run / 2)
            add_joint(m, b3solver_distance_joint(GROUND, b3solver_frame_at(0, 1, 0), box,
                                                 b3solver_frame_at(0, 0, 0), 0, 9));
        double energy = kinetic_energy(m), least_upright = 1;
        vector momentum = angular_momentum(m), middle = direction_of(m, box, UP);
        for (int step = 0; step < 600; step++) {
            machine_step(m, 1);
            least_upright = fmin(least_upright, vec_dot(direction_of(m, box, UP), middle));
            assert_near(kinetic_energy(m) / energy, 1, 0.002);
        }
        assert_vector(angular_momentum(m), momentum, 0.02 * vec_length(momentum));
        assert_true(least_upright < -0.9);
        free(m);
    }
}

static void a_body_may_do_without_gyroscopic_motion(void **state)
{
    machine *m = machine_create(state, 0);
    add_bar(m, ORIGIN, vec(0.2, 0.6, 1.5), 3);
    m->orientations[0].flags = B3SOLVER_ORIENTATION_NO_GYROSCOPIC;
    set_turning(m, 0, ORIGIN, vec(1, 8, 2));
    machine_step(m, 60);
    assert_vector(spin_of_part(m, 0), vec(1, 8, 2), 0);
    free(m);
}

static void a_level_gyroscope_precesses(void **state)
{
    static const double cases[][2] = {{20, 0.05}, {100, 0.2}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        double spin = cases[i][0], arm = cases[i][1], rate = G * arm / (spin / 6);
        machine *m = machine_create(state, G);
        uint32_t disc = add_bar(m, vec(arm, 0, 0), vec(0.1, 1, 1), 1);
        join(m, b3solver_ball_joint, i ? disc : GROUND, i ? GROUND : disc, ORIGIN, ALONG);
        set_turning(m, disc, ORIGIN, vec(spin, rate, 0));
        machine_step(m, 300);
        assert_vector(direction_of(m, disc, ALONG), heading(-5 * rate * 180 / PI), 0.02);
        free(m);
    }
}

/* The second body rolls on the ground, the third hangs on a hinge, and the last is kinematic. */
static void damping_slows_a_body_whatever_it_touches(void **state)
{
    machine *m = machine_create(state, G);
    add_bar(m, vec(0, 900, 0), vec(1, 1, 1), 1);
    set_turning(m, add_wheel(m, vec(0, 0.5, 0), 0.5, 1), ORIGIN, vec(0, 0, -4));
    join(m, b3solver_hinge_joint, GROUND, add_bar(m, vec(0, 9, 0), vec(1, 2, 3), 1), vec(0, 9, 0),
         ACROSS);
    add_bar(m, ORIGIN, vec(1, 1, 1), 0);
    for (uint32_t i = 0; i < m->body_count; i++) {
        m->velocities[i].angular[2] = -4;
        m->orientations[i].linear_damping = m->orientations[i].angular_damping = 0.7f;
    }
    machine_step(m, 120);
    for (uint32_t i = 0; i < m->body_count; i++)
        assert_near(spin_of_part(m, i).z, i < 3 ? -4 * exp(-1.4) : -4, 0.002);
    assert_near(velocity_of_part(m, 0).y, -G / 0.7 * (1 - exp(-1.4)), G * SUBSTEP);
    free(m);
}

int run_spin_tests(b3solver *solver)
{
    const struct CMUnitTest spin[] = {
        CASE(a_tumbling_box_keeps_its_energy_and_momentum),
        CASE(a_body_may_do_without_gyroscopic_motion),
        CASE(a_level_gyroscope_precesses),
        CASE(damping_slows_a_body_whatever_it_touches),
    };
    return cmocka_run_group_tests(spin, NULL, NULL);
}
