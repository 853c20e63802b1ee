/* The warm-start cache of the native entry points. tests/cache has what it shares
 * with Bullet3's. */
#include "engine.h"

#include <b3solver/capture.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

static int start_empty(void **state)
{
    assert_ok(DEVICE(state), b3solver_enable_cache(DEVICE(state), 1));
    assert_ok(HOST(state), b3solver_enable_cache(HOST(state), 1));
    return 0;
}

static int turn_off(void **state)
{
    assert_ok(DEVICE(state), b3solver_enable_cache(DEVICE(state), 0));
    assert_ok(HOST(state), b3solver_enable_cache(HOST(state), 0));
    return 0;
}

/* Stacks that are pushed sideways, so that they have friction and drift to carry. */
static trial cached_stacks(uint32_t count)
{
    trial t = trial_native("stacks", count);
    const caller_array unused[] = {ARRAY_WARM_STARTS, ARRAY_SURFACES, ARRAY_IMPULSES};
    for (size_t i = 0; i < COUNT_OF(unused); i++)
        drop_array(&t, unused[i]);
    t.params.gravity[0] = 0.3f;
    t.params.gravity[2] = 0.2f;
    if (test_is_small())
        t.params.substeps = t.params.max_substeps = t.params.iterations = 1;
    return t;
}

static void run_steps(b3solver *solver, trial *t, int steps)
{
    for (int step = 0; step < steps; step++)
        assert_ok(solver, trial_solve(solver, t, step % 2 == 0, NULL));
}

/* What the cache gives a solve. The caller frees it. */
static b3solver_warm_start *forces_given(b3solver *solver, const trial *input, bool after)
{
    trial t = trial_copy(input);
    b3solver_capture *capture = NULL;
    b3solver_capture_item item = B3SOLVER_CAPTURE_ITEM_INIT;
    assert_ok(solver, b3solver_capture_next_solve(solver));
    assert_ok(solver, trial_solve(solver, &t, true, NULL));
    assert_ok(solver, b3solver_take_capture(solver, &capture));
    for (uint32_t i = 0; i == 0 || strcmp(item.name, "warm_starts") != 0; i++)
        assert_int_equal(b3solver_get_capture_item(capture, i, &item), B3SOLVER_OK);
    void *forces = memcpy(test_array(item.bytes, 1), after ? item.after : item.before, item.bytes);
    b3solver_free_capture(capture);
    trial_free(&t);
    return forces;
}

static float load(const b3solver_warm_start *forces)
{
    return forces->normal[0] + forces->normal[1] + forces->normal[2] + forces->normal[3];
}

static void the_cache_gives_what_a_caller_would_have_kept(void **state)
{
    trial kept = cached_stacks(20), t = trial_copy(&kept);
    trial_give_array(&kept, ARRAY_WARM_STARTS, NULL);
    test_rng rng = {3};
    for (int step = 0; step < 6; step++) {
        run_steps(DEVICE(state), &kept, 1); /* which leaves the cache alone */
        test_shuffle(&rng, CONTACTS(&t), t.counts[PER_CONTACT], sizeof(b3solver_contact));
        run_steps(DEVICE(state), &t, 1);
        assert_memory_equal(VELOCITIES(&t), VELOCITIES(&kept),
                            job_array_bytes(&t, ARRAY_VELOCITIES));
    }
    trial_free(&kept);
    trial_free(&t);
}

static void turn_round(b3solver_contact *contact)
{
    const b3solver_contact old = *contact;
    contact->body_a = old.body_b;
    contact->body_b = old.body_a;
    contact->child_a = old.child_b;
    contact->child_b = old.child_a;
    for (int axis = 0; axis < 3; axis++) {
        contact->normal[axis] = -old.normal[axis];
        for (int i = 0; i < B3SOLVER_MAX_POINTS; i++) {
            contact->points[i].anchor_a[axis] = old.points[3 - i].anchor_b[axis];
            contact->points[i].anchor_b[axis] = old.points[3 - i].anchor_a[axis];
        }
    }
}

/* Reverses the order of the bodies, whose ids go with them. */
static void renumber(trial *t)
{
    uint32_t last = t->counts[PER_BODY] - 1;
    trial old = trial_copy(t);
    for (caller_array array = 0; array < ARRAY_COUNT; array++)
        for (uint32_t i = 0;
             t->host[array] && b3solver_array_kinds[array].per == PER_BODY && i <= last; i++)
            memcpy(trial_record(t, array, i), trial_record(&old, array, last - i),
                   b3solver_array_kinds[array].record_bytes);
    for (b3solver_contact *c = CONTACTS(t); c < CONTACTS(t) + t->counts[PER_CONTACT]; c++) {
        c->body_a = c->body_a <= last ? last - c->body_a : c->body_a;
        c->body_b = c->body_b <= last ? last - c->body_b : c->body_b;
    }
    trial_free(&old);
}

static void forces_follow_ids_either_way_round_anywhere(void **state)
{
    b3solver *both[] = {DEVICE(state), HOST(state)};
    for (int which = 0; which < 2; which++) {
        trial t = cached_stacks(2);
        trial_give_array(&t, ARRAY_BODY_IDS, NULL);
        for (uint32_t i = 0; i < t.counts[PER_BODY]; i++)
            *(uint32_t *)trial_record(&t, ARRAY_BODY_IDS, i) = i * 0x9E3779B1u;
        for (uint32_t i = 0; i < t.counts[PER_CONTACT]; i++)
            CONTACTS(&t)[i].child_a = i;
        b3solver_warm_start *kept = forces_given(both[which], &t, true);
        renumber(&t);
        for (uint32_t i = 0; i < t.counts[PER_CONTACT]; i += 2)
            turn_round(&CONTACTS(&t)[i]);
        b3solver_warm_start *given = forces_given(both[which], &t, false);
        for (uint32_t i = 0; i < t.counts[PER_CONTACT]; i += 2) {
            assert_true(load(&kept[i]) > 0 && kept[i].friction[0] != 0);
            assert_memory_equal(&given[i + 1], &kept[i + 1], sizeof *kept);
            assert_true(given[i].normal[0] == kept[i].normal[3] && given[i].twist == kept[i].twist);
            assert_true(given[i].friction[0] == -kept[i].friction[0] &&
                        given[i].internal[0] == -kept[i].internal[0]);
        }
        free(kept);
        free(given);
        trial_free(&t);
    }
}

/* Both runs have the same physics, so they differ only by the order of the arithmetic. */
static void turning_pairs_round_disturbs_nothing(void **state)
{
    trial steady = cached_stacks(1);
    for (uint32_t i = 0; i < steady.counts[PER_CONTACT]; i++)
        if (CONTACTS(&steady)[i].body_a != 0 && CONTACTS(&steady)[i].body_b != 0)
            CONTACTS(&steady)[i].point_count = 0;
    trial t = trial_copy(&steady);
    steady.params.contact_hertz = t.params.contact_hertz = 20;
    run_steps(HOST(state), &steady, 40);
    for (int step = 0; step < 40; step++) {
        for (uint32_t i = 0; i < t.counts[PER_CONTACT]; i++)
            turn_round(&CONTACTS(&t)[i]);
        run_steps(DEVICE(state), &t, 1);
    }
    for (uint32_t i = 0; i < t.counts[PER_BODY]; i++)
        for (int axis = 0; axis < 3; axis++)
            assert_float_equal(VELOCITIES(&t)[i].linear[axis], VELOCITIES(&steady)[i].linear[axis],
                               1e-5);
    trial_free(&steady);
    trial_free(&t);
}

/* As when a collider keeps the other four corners of an octagon. */
static void expect_force_and_centre_after_turn(void **state, float angle)
{
    trial t = cached_stacks(1);
    b3solver_warm_start *kept = forces_given(DEVICE(state), &t, true);
    trial turned = trial_copy(&t);
    for (uint32_t i = 0; i < 4 * t.counts[PER_CONTACT]; i++) {
        b3solver_point *point = &CONTACTS(&turned)[i / 4].points[i % 4];
        float *anchors[] = {point->anchor_a, point->anchor_b};
        for (int end = 0; end < 2; end++) {
            float x = anchors[end][0], z = anchors[end][2];
            anchors[end][0] = x * cosf(angle) + z * sinf(angle);
            anchors[end][2] = z * cosf(angle) - x * sinf(angle);
        }
    }
    b3solver_warm_start *given = forces_given(DEVICE(state), &turned, false);
    for (uint32_t i = 0; i < t.counts[PER_CONTACT]; i++) {
        assert_float_equal(load(&given[i]), load(&kept[i]), 1e-5 * load(&kept[i]));
        for (int axis = 0; axis < 3; axis += 2) {
            float moment = 0;
            for (int k = 0; k < 4; k++)
                moment += given[i].normal[k] * CONTACTS(&turned)[i].points[k].anchor_a[axis] -
                          kept[i].normal[k] * CONTACTS(&t)[i].points[k].anchor_a[axis];
            assert_float_equal(moment, 0, 1e-3 * load(&kept[i]));
        }
    }
    free(kept);
    free(given);
    trial_free(&turned);
    trial_free(&t);
}

static void new_points_keep_the_force_and_its_centre(void **state)
{
    expect_force_and_centre_after_turn(state, 0.785398f);
}

/* Each is still the nearest to an old one. */
static void so_do_points_that_have_strayed(void **state)
{
    expect_force_and_centre_after_turn(state, 0.25f);
}

/* Worlds have the same ids. World 1 is cleared by the host, and world 2 by a flag. */
static void a_world_is_cleared_alone_anywhere(void **state)
{
    b3solver *both[] = {DEVICE(state), HOST(state)};
    for (int which = 0; which < 2; which++) {
        trial t = cached_stacks(4);
        trial_give_array(&t, ARRAY_BODY_IDS, NULL);
        trial_give_array(&t, ARRAY_BODY_STATUSES, NULL);
        uint32_t *ids = t.host[ARRAY_BODY_IDS], *worlds = t.host[ARRAY_WORLD_IDS];
        for (uint32_t i = 1; i < t.counts[PER_BODY]; i++) {
            ids[i] = 1 + (i - 1) % 5;
            worlds[i] = (i - 1) / 5;
            BODIES(&t)[i].inverse_mass[1] *= (float)(1 + worlds[i]);
        }
        b3solver_warm_start *kept = forces_given(both[which], &t, true), cold = {0};
        assert_ok(both[which], b3solver_clear_cached_world(both[which], 1));
        for (uint32_t i = 0; i < t.counts[PER_BODY]; i++)
            STATUSES(&t)[i].flags = worlds[i] == 2 ? B3SOLVER_BODY_RESET : 0;
        b3solver_warm_start *given = forces_given(both[which], &t, false);
        for (uint32_t i = 0; i < t.counts[PER_CONTACT]; i++) {
            const b3solver_contact *c = &CONTACTS(&t)[i];
            uint32_t world = worlds[c->body_a > 0 ? c->body_a : c->body_b];
            assert_true(load(&kept[i]) > 0);
            assert_memory_equal(&given[i], world == 1 || world == 2 ? &cold : &kept[i],
                                sizeof cold);
        }
        free(kept);
        free(given);
        trial_free(&t);
    }
}

static void *save(b3solver *solver, size_t *bytes)
{
    assert_ok(solver, b3solver_save_cache(solver, NULL, 0, bytes));
    void *data = test_array(*bytes, 1);
    assert_ok(solver, b3solver_save_cache(solver, data, *bytes, bytes));
    return data;
}

/* Some manifolds lie past the count, and the cache must not keep them. */
static void a_rollback_replays_bit_for_bit(void **state)
{
    trial start = cached_stacks(30);
    start.params.flags = B3SOLVER_FLAG_MOVE_BODIES;
    trial_give_array(
        &start, ARRAY_COUNTS,
        &(b3solver_counts){.body_count = start.counts[PER_BODY], .contact_count = 100});
    trial on_host = trial_copy(&start);
    run_steps(DEVICE(state), &start, 5);
    run_steps(HOST(state), &on_host, 5);
    size_t bytes = 0, host_bytes = 0;
    void *saved = save(DEVICE(state), &bytes), *of_host = save(HOST(state), &host_bytes);
    assert_int_equal(bytes, host_bytes);
    assert_memory_equal(saved, of_host, bytes);
    trial expected = trial_copy(&start);
    run_steps(DEVICE(state), &expected, 5);

    turn_off(state);
    b3solver *both[] = {DEVICE(state), HOST(state)};
    for (int i = 0; i < 2; i++) {
        trial t = trial_copy(&start);
        assert_refused(both[i], b3solver_restore_bullet3_cache(both[i], saved, bytes),
                       B3SOLVER_ERROR_FORMAT, "b3solver_restore_cache");
        assert_ok(both[i], b3solver_restore_cache(both[i], saved, bytes));
        run_steps(both[i], &t, 5);
        assert_trials_equal(&t, &expected);
        trial_free(&t);
    }
    assert_ok(HOST(state), b3solver_clear_cache(HOST(state)));
    run_steps(HOST(state), &start, 5);
    assert_memory_not_equal(VELOCITIES(&start), VELOCITIES(&expected),
                            job_array_bytes(&start, ARRAY_VELOCITIES));
    free(saved);
    free(of_host);
    trial_free(&start);
    trial_free(&on_host);
    trial_free(&expected);
}

int run_persistence_tests(solver_pair *pair)
{
#define CACHED(test) cmocka_unit_test_prestate_setup_teardown(test, start_empty, turn_off, pair)
    const struct CMUnitTest tests[] = {
        CACHED(the_cache_gives_what_a_caller_would_have_kept),
        CACHED(forces_follow_ids_either_way_round_anywhere),
        CACHED(turning_pairs_round_disturbs_nothing),
        CACHED(new_points_keep_the_force_and_its_centre),
        CACHED(so_do_points_that_have_strayed),
        CACHED(a_world_is_cleared_alone_anywhere),
        CACHED(a_rollback_replays_bit_for_bit),
    };
    return cmocka_run_group_tests_name("persistence", tests, NULL, NULL);
}
