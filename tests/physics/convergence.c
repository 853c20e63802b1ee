/* Large problems: recorded ones with known solutions, random manifolds, and a free cloud's
 * momentum.
 *
 * B3SOLVER_FCLIB names the folder with box_stacks.txt and spheres_tower.txt, two problems of the
 * FCLib collection as lists of bodies and contacts. Without them that test is skipped. */
#include "rig.h"
#include "scenes/scenes.h"

#include <b3solver/bullet3.h>

#include <float.h>
#include <stdio.h>
#include <stdlib.h>

static double read_number(FILE *file)
{
    char word[64], *end;
    assert_int_equal(fscanf(file, "%63s", word), 1);
    double number = strtod(word, &end);
    assert_true(*end == '\0');
    return number;
}

static void read_vector(FILE *file, float *to)
{
    for (int axis = 0; axis < 3; axis++)
        to[axis] = (float)read_number(file);
}

static void read_motion(FILE *file, b3solver_motion *motion)
{
    read_vector(file, motion->linear);
    read_vector(file, motion->angular);
}

/* The caller frees *solution. */
static rig read_problem(void **state, FILE *file, b3solver_motion **solution)
{
    uint32_t bodies = (uint32_t)read_number(file), contacts = (uint32_t)read_number(file);
    rig r = rig_create(state, bodies + contacts);
    r.body_count = bodies;
    r.contact_count = contacts;
    *solution = test_array(bodies, sizeof **solution);
    for (uint32_t i = 0; i < bodies; i++) {
        vec_store(r.bodies[i].inverse_mass, vec_scale(vec(1, 1, 1), read_number(file)));
        vec_store(r.bodies[i].inverse_inertia, vec_scale(vec(1, 1, 1), read_number(file)));
        read_motion(file, &r.velocities[i]);
        read_motion(file, &(*solution)[i]);
    }
    for (uint32_t i = 0; i < contacts; i++) {
        b3solver_contact *contact = &r.contacts[i];
        contact->body_a = (uint32_t)read_number(file);
        contact->body_b = (uint32_t)read_number(file);
        contact->friction = (float)read_number(file);
        contact->point_count = 1;
        read_vector(file, contact->normal);
        read_vector(file, contact->points[0].anchor_a);
        read_vector(file, contact->points[0].anchor_b);
    }
    return r;
}

/* Weighted by mass. Body 0 is fixed. */
static double distance_to(const rig *r, const b3solver_motion *solution)
{
    double sum = 0;
    for (uint32_t i = 1; i < r->body_count; i++) {
        vector v = vec_sub(linear_of(r, i), vec_load(solution[i].linear));
        vector w = vec_sub(angular_of(r, i), vec_load(solution[i].angular));
        sum += vec_dot(v, v) / r->bodies[i].inverse_mass[0] +
               vec_dot(w, w) / r->bodies[i].inverse_inertia[0];
    }
    return sqrt(sum);
}

static void check_recorded(void **state, const char *name, uint32_t iterations, double most_error)
{
    const char *folder = getenv("B3SOLVER_FCLIB");
    char path[1024];
    snprintf(path, sizeof path, "%s/%s", folder ? folder : ".", name);
    FILE *file = fopen(path, "r");
    if (!file) {
        skip();
        return;
    }
    b3solver_motion *solution;
    rig r = read_problem(state, file, &solution);
    fclose(file);
    r.params.gravity[1] = 0;
    r.params.substeps = 1;
    r.params.iterations = iterations;
    double before = distance_to(&r, solution);
    rig_step(&r, 1);
    double error = distance_to(&r, solution) / before;
    print_message("%s, %u iterations: error %.2g\n", name, (unsigned)iterations, error);
    assert_near(error, 0, most_error);
    free(solution);
    rig_destroy(&r);
}

static void recorded_problems_converge(void **state)
{
    const char *names[] = {"box_stacks.txt", "spheres_tower.txt"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        check_recorded(state, names[i], 100, 1e-2);
        check_recorded(state, names[i], 2000, 1e-4);
    }
}

typedef struct momentum {
    vector linear, angular;
    double linear_size, angular_size; /* the sums of the bodies' magnitudes */
    double energy;
} momentum;

static momentum momentum_of(const b3solver_scene *scene)
{
    momentum sum = {0};
    for (uint32_t i = 0; i < scene->body_count; i++) {
        const b3solver_scene_frame *frame = &scene->frames[i];
        vector v = vec_load(scene->velocities[i].linear),
               w = vec_load(scene->velocities[i].angular);
        vector linear = vec_scale(v, 1 / scene->bodies[i].inverse_mass[0]), spin = vec(0, 0, 0);
        for (unsigned k = 0; k < 3; k++) {
            vector axis = vec_rotate(frame->orientation, vec_axis(k));
            spin =
                vec_add(spin, vec_scale(axis, vec_dot(axis, w) / frame->local_inverse_inertia[k]));
        }
        vector angular = vec_add(spin, vec_cross(vec_load(scene->bodies[i].position), linear));
        sum.linear = vec_add(sum.linear, linear);
        sum.angular = vec_add(sum.angular, angular);
        sum.linear_size += vec_length(linear);
        sum.angular_size += vec_length(angular);
        sum.energy += (vec_dot(v, linear) + vec_dot(w, spin)) / 2;
    }
    return sum;
}

/* Whatever its points, a manifold may only take energy away, and never pulls. */
static void odd_manifolds_never_add_energy(void **state)
{
    enum { COUNT = 4000 };
    test_rng rng = {7};
    rig r = rig_create(state, COUNT);
    r.params.gravity[1] = 0;
    static double before[COUNT];
    for (uint32_t i = 0; i < COUNT; i++) {
        b3solver_contact *contact =
            &r.contacts[add_base(&r, add_cube(&r, vec(3 * i, 0, 0)), GROUND)];
        /* Patches from square to a line, some with a point twice, of 2 to 4 points. */
        double width = pow(0.1, test_random_below(&rng, 8));
        for (int k = 0; k < 4; k++) {
            vector along = vec_scale(heading(i), test_random_between(&rng, -0.5f, 0.5f));
            vector across =
                vec_scale(heading(i + 90), width * test_random_between(&rng, -0.5f, 0.5f));
            vec_store(contact->points[k].anchor_a,
                      vec_add(vec_add(along, across), vec(0.1, -0.5, 0)));
        }
        if (i % 5 == 0)
            contact->points[1] = contact->points[0];
        contact->point_count = 2 + i % 3;
        contact->restitution = (float)(i % 2);
        contact->friction = i % 4 < 2 ? 0.0f : 0.5f;
        vector w = vec(test_random_between(&rng, -9, 9), 1, test_random_between(&rng, -9, 9));
        set_velocity(&r, i, vec(0, -3, 0), w);
        before[i] = 9 + vec_dot(w, w) / 6;
    }
    rig_step(&r, 1);
    for (uint32_t i = 0; i < COUNT; i++) {
        vector v = linear_of(&r, i), w = angular_of(&r, i);
        assert_true(vec_dot(v, v) + vec_dot(w, w) / 6 <= before[i] * (1 + ROUNDING));
        for (int k = 0; k < 4; k++)
            assert_true(r.impulses[i].normal[k] >= 0);
    }
    rig_destroy(&r);
}

static void free_cloud_with_rods_keeps_its_momentum(void **state)
{
    for (uint32_t substeps = 1; substeps <= 4; substeps += 3) {
        b3solver_scene scene;
        assert_int_equal(b3solver_scene_create("cloud", 12, 1, 1, &scene), B3SOLVER_OK);
        b3solver_problem problem = b3solver_scene_problem(&scene);
        b3solver_params params = b3solver_scene_params(&scene);
        params.substeps = substeps;
        problem.warm_starts = test_array(scene.contact_count, sizeof *problem.warm_starts);
        momentum before = momentum_of(&scene);
        for (int step = 0; step < 3; step++) {
            assert_ok(*state, b3solver_solve_contacts(*state, &params, &problem));
            momentum after = momentum_of(&scene);
            assert_vector(after.linear, before.linear, FLT_EPSILON * before.linear_size);
            assert_vector(after.angular, before.angular, FLT_EPSILON * before.angular_size);
            assert_true(after.energy < before.energy);
        }
        free(problem.warm_starts);
        b3solver_scene_destroy(&scene);
    }
}

/* Sweeps that do not overshoot leave a quarter of the speed. */
static void one_step_of_velocities_stops_a_falling_stack(void **state)
{
    rig r = rig_create(state, 5);
    r.through_bullet3 = true;
    r.params.iterations = 16;
    add_stack(&r, vec(0, 0, 0), 5);
    rig_step(&r, 1);
    assert_near(fastest_speed(&r), 0, G * DT / 100);
    rig_destroy(&r);
}

/* Such a step does not relax, so only the fade of its forces beyond its push damps it. */
static void with_the_cache_a_stack_of_ten_comes_to_rest(void **state)
{
    rig r = rig_create(state, 10);
    r.through_bullet3 = true;
    r.params.iterations = 4;
    assert_ok(*state, b3solver_enable_bullet3_cache(*state, 1));
    add_stack(&r, vec(0, 0, 0), 10);
    rig_step(&r, 200);
    for (int step = 0; step < 30; step++) {
        rig_step(&r, 1);
        assert_near(fastest_speed(&r), 0, ROUNDING);
    }
    assert_ok(*state, b3solver_enable_bullet3_cache(*state, 0));
    rig_destroy(&r);
}

int run_convergence_tests(b3solver *solver)
{
    const struct CMUnitTest convergence[] = {
        CASE(recorded_problems_converge),
        CASE(one_step_of_velocities_stops_a_falling_stack),
        CASE(with_the_cache_a_stack_of_ten_comes_to_rest),
        CASE(odd_manifolds_never_add_energy),
        CASE(free_cloud_with_rods_keeps_its_momentum),
    };
    return cmocka_run_group_tests(convergence, NULL, NULL);
}
