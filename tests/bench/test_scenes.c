/* The scenes are what they claim to be, and the measures measure. */
#include "support.h"

#include "scenes/random.h"
#include "scenes/scenes.h"
#include "scenes/vector.h"

#include <stdlib.h>
#include <string.h>

#define DT (1.0f / 60.0f)
#define SMALL_SIZE 9u

static b3solver_scene create(const char *name, uint32_t size, uint32_t seed, uint32_t shuffle_seed)
{
    b3solver_scene scene;
    assert_int_equal(b3solver_scene_create(name, size, seed, shuffle_seed, &scene), B3SOLVER_OK);
    return scene;
}

static void counts_are_the_published_ones(void **state)
{
    (void)state;
    static const struct {
        const char *name;
        uint32_t size, manifolds;
    } cases[] = {{"bricks", 6, 1125},  {"bricks", 17, 10090}, {"bricks", 53, 102034},
                 {"tray", 100, 10001}, {"worlds", 16, 320},   {"stacks", 7, 35},
                 {"apart", 16, 320},   {"stiff", 7, 37}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        b3solver_scene scene = create(cases[i].name, cases[i].size, 1, 0);
        assert_int_equal(scene.contact_count, cases[i].manifolds);
        b3solver_scene_destroy(&scene);
    }
}

static void unknown_names_and_sizes_are_refused(void **state)
{
    (void)state;
    b3solver_scene scene;
    assert_int_equal(b3solver_scene_create("brick", 1, 1, 1, &scene),
                     B3SOLVER_ERROR_INVALID_ARGUMENT);
    assert_int_equal(b3solver_scene_create("bricks", 0, 1, 1, &scene),
                     B3SOLVER_ERROR_INVALID_ARGUMENT);
    assert_int_equal(b3solver_scene_create("bricks", UINT32_MAX, 1, 1, &scene),
                     B3SOLVER_ERROR_INVALID_ARGUMENT);
    assert_null(scene.bodies);
}

static int compare_contacts(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(b3solver_contact));
}

static void shuffling_changes_only_the_order(void **state)
{
    (void)state;
    const b3solver_scene_kind *kind = NULL;
    for (uint32_t i = 0; (kind = b3solver_scene_kind_at(i)) != NULL; i++) {
        b3solver_scene a = create(kind->name, SMALL_SIZE, 1, 1);
        b3solver_scene b = create(kind->name, SMALL_SIZE, 1, 2);
        size_t bytes = a.contact_count * sizeof *a.contacts;
        assert_int_equal(a.contact_count, b.contact_count);
        assert_memory_equal(a.bodies, b.bodies, a.body_count * sizeof *a.bodies);
        if (bytes > 0) {
            assert_memory_not_equal(a.contacts, b.contacts, bytes);
            qsort(a.contacts, a.contact_count, sizeof *a.contacts, compare_contacts);
            qsort(b.contacts, b.contact_count, sizeof *b.contacts, compare_contacts);
            assert_memory_equal(a.contacts, b.contacts, bytes);
        }
        b3solver_scene_destroy(&a);
        b3solver_scene_destroy(&b);
    }
}

static void assert_anchors_meet(const b3solver_scene *scene, const b3solver_contact *contact)
{
    vector a = vec_load(scene->bodies[contact->body_a].position);
    vector b = vec_load(scene->bodies[contact->body_b].position);
    for (uint32_t i = 0; i < contact->point_count; i++) {
        vector on_a = vec_add(a, vec_load(contact->points[i].anchor_a));
        vector on_b = vec_add(b, vec_load(contact->points[i].anchor_b));
        assert_true(vec_length(vec_sub(on_a, on_b)) <= 1e-6 * (1 + vec_length(a) + vec_length(b)));
        assert_true(vec_dot(vec_load(contact->points[i].anchor_a), vec_load(contact->normal)) < 0);
    }
}

static void anchors_meet_and_normals_point_at_a(void **state)
{
    (void)state;
    const b3solver_scene_kind *kind = NULL;
    for (uint32_t i = 0; (kind = b3solver_scene_kind_at(i)) != NULL; i++) {
        b3solver_scene scene = create(kind->name, SMALL_SIZE, 2, 0);
        for (uint32_t k = 0; strcmp(kind->name, "equal") != 0 && k < scene.contact_count; k++) {
            assert_anchors_meet(&scene, &scene.contacts[k]);
        }
        b3solver_scene_destroy(&scene);
    }
}

static void the_solver_finds_no_bad_record_at_any_size(void **state)
{
    (void)state;
    b3solver *solver = test_create_host_solver();
    const b3solver_scene_kind *kind = NULL;
    for (uint32_t i = 0; (kind = b3solver_scene_kind_at(i)) != NULL; i++) {
        for (uint32_t size = 1; size <= SMALL_SIZE; size *= 3) {
            b3solver_scene scene = create(kind->name, size, size, 1);
            b3solver_params params = b3solver_scene_params(&scene);
            b3solver_problem problem = b3solver_scene_problem(&scene);
            assert_ok(solver, b3solver_solve_contacts(solver, &params, &problem));
            assert_true(b3solver_scene_measure(&scene, scene.velocities, DT).residual_max < 10);
            b3solver_scene_destroy(&scene);
        }
    }
    b3solver_destroy(solver);
}

/* Of one stack's 20 points, only the four on the ground close when all its cubes fall alike. */
static void residual_of_a_falling_stack(void **state)
{
    (void)state;
    b3solver_scene scene = create("stacks", 1, 1, 0);
    b3solver_scene_bullet3 records;
    assert_int_equal(b3solver_scene_to_bullet3(&scene, 0.5f, &records), B3SOLVER_OK);
    for (uint32_t i = 1; i < scene.body_count; i++) {
        scene.velocities[i].linear[1] = -4.9f;
    }
    b3solver_scene_result native = b3solver_scene_measure(&scene, scene.velocities, DT);
    b3solver_scene_result bullet3 = b3solver_scene_measure_bullet3(&records, records.bodies, DT);
    assert_float_equal(native.residual_max, 4.9, 1e-6);
    assert_float_equal(native.residual_rms, 4.9 * sqrt(4.0 / 20), 1e-6);
    assert_float_equal(native.speed_rms, 4.9, 1e-6);
    assert_memory_equal(&native, &bullet3, sizeof native);

    for (int i = 0; i < 4; i++) {
        scene.contacts[0].points[i].separation = 4.0f * DT;
    }
    assert_float_equal(b3solver_scene_measure(&scene, scene.velocities, DT).residual_max, 0.9,
                       1e-5);
    scene.velocities[1].angular[0] = NAN;
    assert_true(isnan(b3solver_scene_measure(&scene, scene.velocities, DT).residual_max));
    b3solver_scene_bullet3_destroy(&records);
    b3solver_scene_destroy(&scene);
}

static double reach_of(const b3solver_scene *scene, uint32_t body)
{
    return scene->radii[body] + vec_length(vec_load(scene->velocities[body].linear)) * DT;
}

static uint32_t manifolds_between(const b3solver_scene *scene, uint32_t a, uint32_t b)
{
    uint32_t count = 0;
    for (const b3solver_contact *c = scene->contacts; c < scene->contacts + scene->contact_count;
         c++) {
        count += (c->body_a == a && c->body_b == b) || (c->body_a == b && c->body_b == a);
    }
    return count;
}

/* The balls are scattered, some outside the pen and some above the highest cells. */
static void the_collider_finds_each_near_pair_once(void **state)
{
    (void)state;
    b3solver_scene scene = create("balls", 5, 1, 0);
    assert_int_equal(b3solver_scene_add_collider(&scene), B3SOLVER_OK);
    uint64_t random = 1;
    for (uint32_t i = 3; i < 3 * scene.body_count; i++) {
        scene.bodies[i / 3].position[i % 3] = (float)draw_between(&random, -1, i % 3 == 1 ? 28 : 7);
        scene.velocities[i / 3].linear[i % 3] = (float)draw_between(&random, -5, 5);
    }
    assert_true(b3solver_scene_collide(&scene, DT));
    uint32_t near = 0;
    double deepest = 0;
    for (uint32_t a = 1; a < scene.body_count; a++) {
        vector p = vec_load(scene.bodies[a].position);
        double inside = fmin(fmin(p.y, fmin(p.x, p.z)), scene.pen - fmax(p.x, p.z));
        deepest = fmax(deepest, scene.radii[a] - inside);
        assert_true(inside > reach_of(&scene, a) || manifolds_between(&scene, a, 0) > 0);
        for (uint32_t b = 1; b < a; b++) {
            double gap = vec_length(vec_sub(p, vec_load(scene.bodies[b].position))) -
                         reach_of(&scene, a) - reach_of(&scene, b);
            assert_in_range(manifolds_between(&scene, a, b), gap < 0, gap < 0.03);
            near += gap < 0;
        }
    }
    assert_true(near > 50);
    assert_float_equal(b3solver_scene_overlap(&scene), deepest, 1e-5);
    scene.contact_room = scene.contact_count - 1;
    assert_false(b3solver_scene_collide(&scene, DT));
    b3solver_scene_destroy(&scene);
}

static void hash_sees_every_bit_but_not_the_order(void **state)
{
    (void)state;
    b3solver_motion motions[] = {{{1, 2, 3}, 0, {4, 5, 6}, 0}, {{0, 0, 0}, 0, {7, 8, 9}, 0}};
    b3solver_motion swapped[] = {motions[1], motions[0]};
    uint64_t hash = b3solver_scene_hash(motions, 2);
    swapped[0].user0 = 1;
    assert_int_equal(b3solver_scene_hash(swapped, 2), hash);
    swapped[0].linear[0] = -0.0f;
    assert_int_not_equal(b3solver_scene_hash(swapped, 2), hash);
    motions[0].angular[2] = nextafterf(6, 7);
    assert_int_not_equal(b3solver_scene_hash(motions, 2), hash);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(counts_are_the_published_ones),
        cmocka_unit_test(unknown_names_and_sizes_are_refused),
        cmocka_unit_test(shuffling_changes_only_the_order),
        cmocka_unit_test(anchors_meet_and_normals_point_at_a),
        cmocka_unit_test(the_solver_finds_no_bad_record_at_any_size),
        cmocka_unit_test(residual_of_a_falling_stack),
        cmocka_unit_test(the_collider_finds_each_near_pair_once),
        cmocka_unit_test(hash_sees_every_bit_but_not_the_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
