/* Seeded random mechanisms of typed joints, which nothing drives. */
#include "machine.h"

#include <stdlib.h>

static vector draw(test_rng *rng, float limit)
{
    double x = test_random_between(rng, -limit, limit), y = test_random_between(rng, -limit, limit);
    return vec(x, y, test_random_between(rng, -limit, limit));
}

/* The joint starts within its limits, with its springs at rest. */
static void add_any_joint(machine *m, test_rng *rng, uint32_t a, uint32_t b)
{
    vector place = a == GROUND ? m->places[b] : vec_scale(vec_add(m->places[a], m->places[b]), 0.5);
    place = vec_add(place, draw(rng, 0.2f));
    static joint_maker *const makers[] = {b3solver_ball_joint, b3solver_hinge_joint,
                                          b3solver_slider_joint, b3solver_weld_joint};
    b3solver_typed_joint *joint =
        join(m, makers[test_random_below(rng, COUNT_OF(makers))], a, b, place, draw(rng, 1));
    bool has_cone = joint->axes[B3SOLVER_AXIS_ABOUT_Y].upper > 0 && test_random_below(rng, 2);
    joint->cone[0] = has_cone ? test_random_between(rng, 0.2f, 1.5f) : 0;
    joint->cone[1] = has_cone ? test_random_between(rng, 0.2f, 1.5f) : 0;
    for (int i = 0; i < B3SOLVER_AXIS_COUNT; i++) {
        b3solver_joint_axis *axis = &joint->axes[i];
        if (axis->upper == 0 || (i >= B3SOLVER_AXIS_ABOUT_X && !has_cone &&
                                 joint->axes[B3SOLVER_AXIS_ABOUT_Y].upper > 0))
            continue;
        uint32_t choice = test_random_below(rng, 16);
        if (i < B3SOLVER_AXIS_ABOUT_X || (choice & 1))
            b3solver_limit_axis(joint, i, test_random_between(rng, -0.6f, 0),
                                test_random_between(rng, 0.01f, 0.6f));
        axis->bounce = choice == 1 ? 0.7f : 0;
        axis->friction = choice % 8 == 2 ? 1 : 0;
        axis->stiffness = choice & 4 ? powf(10, test_random_between(rng, 0, 5)) : 0;
        axis->damping = choice & 8 ? powf(10, test_random_between(rng, -1, 2)) : 0;
        axis->max_force = choice & 12 ? INFINITY : 0;
    }
}

/* A tree with masses of 1 to 100 kg. One in three has a loop, and every other one is hung up. */
static machine *random_machine(void **state, uint32_t seed)
{
    test_rng rng = {seed};
    machine *m = machine_create(state, seed % 2 ? G : 0);
    uint32_t count = 2 + test_random_below(&rng, 6);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t parent = i > 0 ? test_random_below(&rng, i) : GROUND;
        vector place = vec_add(i > 0 ? m->places[parent] : ORIGIN, draw(&rng, 0.6f));
        vector sides = vec_add(vec(0.4, 0.4, 0.4), draw(&rng, 0.3f));
        add_bar(m, place, sides, pow(10, test_random_between(&rng, 0, 2)));
        turn_part(m, i, draw(&rng, 1), 2);
        vec_store(m->velocities[i].linear, draw(&rng, 2));
        vec_store(m->velocities[i].angular, draw(&rng, 6));
        if (i > 0 || seed % 2)
            add_any_joint(m, &rng, parent, i);
    }
    if (seed % 3 == 0)
        add_any_joint(m, &rng, 0, count - 1);
    return m;
}

/* The joints take most of the first, random velocities away, so the second step is the one to go
 * by. Velocities lag half a substep behind the poses, which shows as a little energy. */
static void random_mechanisms_hold_together_and_gain_nothing(void **state)
{
    test_seeds seeds = test_choose_seeds(24);
    for (uint32_t seed = seeds.first; seed < seeds.end; seed++) {
        machine *m = random_machine(state, seed);
        double given = whole_energy(m), scale = kinetic_energy(m), gap = 0, most = -INFINITY;
        vector momentum = angular_momentum(m);
        machine_step(m, 1);
        double first = whole_energy(m);
        for (int step = 0; step < 120; step++) {
            m->params.dt = (float)(seed % 5 == 0 ? DT * (0.5 + step % 3 / 2.0) : DT);
            gap = fmax(gap, greatest(m, 1, widest_gap));
            most = fmax(most, whole_energy(m));
            scale = fmax(scale, kinetic_energy(m));
        }
        if (first > given + 0.02 * scale || most > first + 0.02 * scale || !(gap < 0.01))
            fail_msg("seed %u: of %g J it gains %g and then %g, with a gap of %g m", (unsigned)seed,
                     scale, first - given, most - first, gap);
        if (seed % 2 == 0)
            assert_vector(angular_momentum(m), momentum, 0.02 * vec_length(momentum));
        free(m);
    }
}

int run_random_machine_tests(b3solver *solver)
{
    const struct CMUnitTest random_machines[] = {
        CASE(random_mechanisms_hold_together_and_gain_nothing),
    };
    return cmocka_run_group_tests(random_machines, NULL, NULL);
}
