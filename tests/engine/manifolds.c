/* Manifolds from raw points. */
#include "engine.h"

#include <b3solver/manifolds.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { BODY_COUNT = 40, GAP = 16 /* bytes before each array in its buffer */ };

typedef struct built {
    uint32_t count;
    b3solver_contact *contacts;
} built;

static const b3solver_body *some_bodies(void)
{
    static b3solver_body bodies[BODY_COUNT];
    for (int i = 0; i < BODY_COUNT; i++)
        bodies[i] = (b3solver_body){{(float)i, 1, 0}, {1, 1, 1}, {1, 1, 1}};
    return bodies;
}

static cl_mem buffer_with_gap(b3solver *solver, const void *data, size_t bytes)
{
    char *image = memset(test_array(GAP + bytes + 1, 1), 0xFF, GAP + bytes + 1);
    if (data)
        memcpy(image + GAP, data, bytes);
    cl_mem buffer = test_create_buffer(solver, image, GAP + bytes + 1);
    free(image);
    return buffer;
}

/* `claimed` is the count that the collider has left on the device. */
static built build_on_device(b3solver *solver, const b3solver_raw_point *points, uint32_t capacity,
                             uint32_t claimed, uint32_t room)
{
    uint32_t counts[2] = {claimed, 0};
    b3solver_device_points in = {
        sizeof in,
        BODY_COUNT,
        capacity,
        room,
        buffer_with_gap(solver, some_bodies(), BODY_COUNT * sizeof(b3solver_body)),
        buffer_with_gap(solver, points, capacity * sizeof *points),
        test_create_buffer(solver, counts, sizeof counts),
        buffer_with_gap(solver, NULL, room * sizeof(b3solver_contact)),
        NULL,
        GAP,
        GAP,
        0,
        GAP,
        sizeof *counts};
    in.contact_count = in.point_count;
    assert_ok(solver, b3solver_enqueue_manifolds(solver, &in, 0, NULL, NULL));
    size_t bytes = room * sizeof(b3solver_contact);
    char *image = test_array(GAP + bytes, 1);
    test_read_buffer(solver, in.contacts, image, GAP + bytes);
    test_read_buffer(solver, in.contact_count, counts, sizeof counts);
    const cl_mem buffers[] = {in.bodies, in.points, in.point_count, in.contacts};
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        test_release_buffer(buffers[i]);
    return (built){counts[1], memmove(image, image + GAP, bytes)};
}

/* On the host and on the device, which must agree. */
static built build(void **state, const b3solver_raw_point *points, uint32_t count)
{
    built made = {0, test_array(count, sizeof(b3solver_contact))};
    assert_ok(HOST(state), b3solver_build_manifolds(HOST(state), some_bodies(), BODY_COUNT, points,
                                                    count, made.contacts, count, &made.count));
    if (!b3solver_get_queue(DEVICE(state)))
        return made;
    built other = build_on_device(DEVICE(state), points, count, count, count);
    assert_int_equal(other.count, made.count);
    assert_memory_equal(other.contacts, made.contacts, made.count * sizeof *made.contacts);
    free(other.contacts);
    return made;
}

static b3solver_raw_point ground_point(uint32_t user, float x, float z, float separation)
{
    return (b3solver_raw_point){.body_b = B3SOLVER_NO_BODY,
                                .position = {x, 0, z},
                                .separation = separation,
                                .normal = {0, 1, 0},
                                .user = user,
                                .friction = 0.5f};
}

static uint32_t users_of(const b3solver_contact *contact)
{
    uint32_t set = 0;
    for (uint32_t i = 0; i < contact->point_count; i++)
        set |= 1u << contact->points[i].user;
    return set;
}

static void a_ring_keeps_its_deepest_point_and_a_square(void **state)
{
    b3solver_raw_point points[17];
    for (uint32_t deepest = 0; deepest < 16; deepest += 5) {
        for (uint32_t i = 0; i < 16; i++)
            points[i] = ground_point(i, cosf(0.392699f * (float)i), sinf(0.392699f * (float)i),
                                     i == deepest ? -0.002f : -0.001f);
        points[16] = ground_point(16, 0, 0, -0.001f);
        built made = build(state, points, 17);
        const b3solver_contact *c = made.contacts;
        assert_int_equal(made.count, 1);
        assert_int_equal(users_of(c), 0x1111u << deepest % 4);
        assert_true(c->body_a == 0 && c->body_b == B3SOLVER_NO_BODY && c->normal[1] == 1 &&
                    c->friction == 0.5f && c->user[0] == deepest);
        assert_true(c->points[0].anchor_a[1] == -1 &&
                    c->points[0].anchor_a[0] == points[deepest].position[0] &&
                    c->points[0].separation == -0.002f);
        free(made.contacts);
    }
}

static void touching_points_beat_distant_ones_and_copies_go(void **state)
{
    b3solver_raw_point points[12];
    for (uint32_t i = 0; i < 12; i++) {
        float size = i < 8 ? 1.0f : 1.5f;
        points[i] = ground_point(i, i & 1 ? size : -size, i & 2 ? size : -size,
                                 i < 4   ? 0.0f
                                 : i < 8 ? 0.001f
                                         : 0.5f);
    }
    built made = build(state, points, 12);
    assert_true(made.count == 1 && users_of(made.contacts) == 0xF);
    free(made.contacts);
    points[1] = points[2] = points[0];
    made = build(state, points, 3);
    assert_true(made.count == 1 && made.contacts->point_count == 1);
    free(made.contacts);
}

static void a_point_that_is_nearly_another_goes(void **state)
{
    const b3solver_raw_point points[] = {ground_point(0, 0, 0, -0.001f), ground_point(1, 1, 0, 0),
                                         ground_point(2, 0, 1e-4f, 0)};
    built made = build(state, points, COUNT_OF(points));
    assert_true(made.count == 1 && users_of(made.contacts) == 0x3);
    free(made.contacts);
}

static void a_pair_keeps_its_32_deepest_manifolds(void **state)
{
    b3solver_raw_point points[40];
    for (uint32_t i = 0; i < COUNT_OF(points); i++) {
        points[i] = ground_point(i, (float)i, 0, -0.001f * (float)i);
        points[i].friction = 0.01f * (float)i;
    }
    built made = build(state, points, COUNT_OF(points));
    assert_int_equal(made.count, 32);
    for (uint32_t i = 0; i < made.count; i++)
        assert_int_equal(made.contacts[i].user[0], 39 - i);
    free(made.contacts);
}

static void normals_materials_and_children_part_manifolds(void **state)
{
    b3solver_raw_point points[100];
    for (uint32_t i = 0; i < 100; i++)
        points[i] = ground_point(i, (float)i, (float)(i % 2), 0.001f * (float)i);
    points[1].normal[0] = 0.05f;
    points[2].normal[0] = 0.1f;
    points[3].friction = 0.6f;
    points[4].restitution = 0.1f;
    points[5].child_b = 1;
    built made = build(state, points, 6);
    assert_int_equal(made.count, 5);
    for (uint32_t i = 0; i < made.count; i++)
        assert_int_equal(users_of(&made.contacts[i]), i == 0 ? 3 : 2u << i);
    free(made.contacts);

    for (uint32_t i = 0; i < 100; i++)
        points[i].friction = (float)i;
    points[5].child_b = 0;
    made = build(state, points, 100);
    assert_true(made.count == 32 && made.contacts[31].user[0] == 31);
    free(made.contacts);
}

static void scatter_points(test_rng *rng, b3solver_raw_point *points, uint32_t count,
                           uint32_t bodies)
{
    for (uint32_t i = 0; i < count; i++) {
        b3solver_raw_point *p = &points[i];
        *p = ground_point(i, (float)test_random_below(rng, 4), test_random_between(rng, -1, 1),
                          0.01f * (float)test_random_below(rng, 3));
        p->body_a = test_random_below(rng, bodies);
        p->body_b =
            test_random_below(rng, 4) ? p->body_a + 1 + test_random_below(rng, 3) : p->body_b;
        p->child_a = test_random_below(rng, 2);
        p->normal[2] = test_random_between(rng, -0.1f, 0.1f);
    }
}

static int by_content(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(b3solver_contact));
}

static void the_colliders_order_decides_nothing_anywhere(void **state)
{
    const uint32_t count = test_is_small() ? 60 : 6000;
    b3solver_raw_point *points = test_array(count, sizeof *points);
    test_rng rng = {11};
    scatter_points(&rng, points, count, test_is_small() ? 2 : BODY_COUNT - 3);
    built first = build(state, points, count);
    test_shuffle(&rng, points, count, sizeof *points);
    for (b3solver_raw_point *p = points; p < points + count; p += 2) {
        const b3solver_raw_point old = *p;
        p->body_a = old.body_b;
        p->body_b = old.body_a;
        p->child_a = old.child_b;
        p->child_b = old.child_a;
        for (int axis = 0; axis < 3; axis++)
            p->normal[axis] = -old.normal[axis];
    }
    built second = build(state, points, count);
    assert_in_range(first.count, count / 20, count * 2 / 3);
    assert_int_equal(second.count, first.count);
    qsort(first.contacts, first.count, sizeof *first.contacts, by_content);
    qsort(second.contacts, second.count, sizeof *second.contacts, by_content);
    assert_memory_equal(first.contacts, second.contacts, first.count * sizeof *first.contacts);
    free(first.contacts);
    free(second.contacts);
    free(points);
}

static void a_solve_names_each_bad_point(void **state)
{
    b3solver_raw_point points[8];
    for (uint32_t i = 0; i < 8; i++)
        points[i] = ground_point(i, (float)i, 0, 0);
    points[2].position[0] = INFINITY;
    points[3].separation = NAN;
    points[4].normal[1] = 0;
    points[5].body_a = BODY_COUNT;
    points[6].reserved[1] = 1;
    points[7].friction = NAN;
    built made = build(state, points, 8);
    b3solver_motion velocities[BODY_COUNT] = {0};
    b3solver_problem problem = B3SOLVER_PROBLEM_INIT;
    b3solver_report report = B3SOLVER_REPORT_INIT;
    problem.body_count = BODY_COUNT;
    problem.bodies = some_bodies();
    problem.velocities = velocities;
    problem.contact_count = made.count;
    problem.contacts = made.contacts;
    assert_status(HOST(state), b3solver_solve_contacts(HOST(state), NULL, &problem),
                  B3SOLVER_ERROR_BAD_RECORDS);
    b3solver_wait(HOST(state), &report);
    assert_true(made.count == 7 && report.bad_contacts == 6 && users_of(made.contacts) == 3);
    free(made.contacts);
}

static void what_does_not_fit_is_counted(void **state)
{
    b3solver_raw_point points[10];
    b3solver_contact contacts[10];
    uint32_t count = 0;
    for (uint32_t i = 0; i < 10; i++) {
        points[i] = ground_point(i, 0, 0, 0);
        points[i].body_a = i;
    }
    assert_refused(HOST(state),
                   b3solver_build_manifolds(HOST(state), some_bodies(), BODY_COUNT, points, 10,
                                            contacts, 4, &count),
                   B3SOLVER_ERROR_LIMIT, "make 10 manifolds");
    assert_int_equal(count, 10);
    if (!b3solver_get_queue(DEVICE(state)))
        return;
    const struct {
        uint32_t claimed, room, count;
    } cases[] = {{10, 4, 10}, {6, 20, 6}, {0, 20, 0}, {13, 20, 23}, {13, 4, 13}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        built made = build_on_device(DEVICE(state), points, 10, cases[i].claimed, cases[i].room);
        assert_int_equal(made.count, cases[i].count);
        for (uint32_t k = 0; k < made.count && k < cases[i].room; k++)
            assert_int_equal(made.contacts[k].point_count, k < 10);
        free(made.contacts);
    }
}

static void bad_arguments_are_refused(void **state)
{
    b3solver *host = HOST(state), *device = DEVICE(state);
    b3solver_contact contacts[2] = {0};
    uint32_t count = 9;
    assert_ok(host, b3solver_build_manifolds(host, NULL, 0, NULL, 0, NULL, 0, &count));
    assert_int_equal(count, 0);
    assert_refused(host, b3solver_build_manifolds(host, NULL, 0, NULL, 1, contacts, 1, &count),
                   B3SOLVER_ERROR_INVALID_ARGUMENT, "points is NULL");
    assert_refused(host, b3solver_build_manifolds(host, NULL, 0, NULL, 0, contacts, 1, NULL),
                   B3SOLVER_ERROR_INVALID_ARGUMENT, "contact_count is NULL");
    assert_refused(
        host,
        b3solver_build_manifolds(host, NULL, 0, (const void *)contacts, 1, contacts, 1, &count),
        B3SOLVER_ERROR_INVALID_ARGUMENT, "overlap");
    assert_refused(host,
                   b3solver_build_manifolds(host, NULL, 0, NULL, UINT32_MAX, contacts, 1, &count),
                   B3SOLVER_ERROR_LIMIT, "B3SOLVER_MAX_CONTACTS");
    b3solver_device_points in = B3SOLVER_DEVICE_POINTS_INIT;
    assert_status(host, b3solver_enqueue_manifolds(host, &in, 0, NULL, NULL),
                  B3SOLVER_ERROR_NO_DEVICE);
    if (!b3solver_get_queue(device))
        return;
    assert_refused(device, b3solver_enqueue_manifolds(device, &in, 0, NULL, NULL),
                   B3SOLVER_ERROR_INVALID_ARGUMENT, "contact_count is NULL");
    in.contacts = in.contact_count = test_create_buffer(device, contacts, sizeof contacts);
    in.contact_capacity = 3;
    assert_refused(device, b3solver_enqueue_manifolds(device, &in, 0, NULL, NULL),
                   B3SOLVER_ERROR_INVALID_ARGUMENT, "contacts is too small");
    test_release_buffer(in.contacts);
}

int run_manifold_tests(solver_pair *pair)
{
    const struct CMUnitTest tests[] = {
        CASE(a_ring_keeps_its_deepest_point_and_a_square),
        CASE(touching_points_beat_distant_ones_and_copies_go),
        CASE(a_point_that_is_nearly_another_goes),
        CASE(a_pair_keeps_its_32_deepest_manifolds),
        CASE(normals_materials_and_children_part_manifolds),
        CASE(the_colliders_order_decides_nothing_anywhere),
        CASE(a_solve_names_each_bad_point),
        CASE(what_does_not_fit_is_counted),
        CASE(bad_arguments_are_refused),
    };
    return cmocka_run_group_tests_name("manifolds", tests, NULL, NULL);
}
