/* The warm-start cache of the Bullet3 entry points. */
#include "reseal.h"
#include "trial.h"

#include <b3solver/capture.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define GRAVITY 9.8f

static int start_empty(void **state)
{
    const solver_pair *pair = *state;
    b3solver *both[] = {pair->device, pair->host};
    for (int i = 0; i < 2; i++) {
        assert_ok(both[i], b3solver_enable_bullet3_cache(both[i], 0));
        assert_ok(both[i], b3solver_enable_bullet3_cache(both[i], 1));
    }
    return 0;
}

/* Frames in which the bodies keep their places. Each solves, then adds the next one's gravity. With
 * `rng`, the manifolds come in a new order each time. Returns the greatest speed left by
 * the last. */
static float run_frames(b3solver *solver, trial *t, int frames, bool in_buffers, test_rng *rng)
{
    float speed = 0.0f;
    for (int frame = 0; frame < frames; frame++) {
        if (rng)
            test_shuffle(rng, BULLET3_CONTACTS(t), t->counts[PER_CONTACT],
                         sizeof *BULLET3_CONTACTS(t));
        assert_ok(solver, trial_solve(solver, t, in_buffers, NULL));
        speed = 0.0f;
        for (uint32_t i = 1; i < t->counts[PER_BODY]; i++) {
            float *falling = &BULLET3_BODIES(t)[i].linear_velocity[1];
            speed = fmaxf(speed, fabsf(*falling));
            *falling -= GRAVITY * t->params.dt;
        }
    }
    return speed;
}

static void assert_same_bodies(const trial *a, const trial *b)
{
    assert_memory_equal(BULLET3_BODIES(a), BULLET3_BODIES(b),
                        job_array_bytes(a, ARRAY_BULLET3_BODIES));
}

/* What the cache gave a solve, and what it kept, as a capture of the solve shows them. */
typedef struct observed {
    b3solver_capture *capture;
    const b3solver_warm_start *given, *kept;
} observed;

static observed observe(b3solver *solver, const trial *input)
{
    observed seen = {0};
    trial t = trial_copy(input);
    assert_ok(solver, b3solver_capture_next_solve(solver));
    trial_solve(solver, &t, true, NULL);
    assert_ok(solver, b3solver_take_capture(solver, &seen.capture));
    b3solver_capture_item item = B3SOLVER_CAPTURE_ITEM_INIT;
    assert_int_equal(b3solver_get_capture_item(seen.capture, 0, &item), B3SOLVER_OK);
    assert_string_equal(item.name, "warm_starts");
    seen.given = item.before;
    seen.kept = item.after;
    trial_free(&t);
    return seen;
}

/* Solves on both solvers, which must agree. */
static observed observe_both(const solver_pair *pair, const trial *t)
{
    observed device = observe(pair->device, t), host = observe(pair->host, t);
    assert_ok(pair->host, b3solver_compare_captures(pair->host, host.capture, device.capture));
    b3solver_free_capture(host.capture);
    return device;
}

static float load(const b3solver_warm_start *forces)
{
    return forces->normal[0] + forces->normal[1] + forces->normal[2] + forces->normal[3];
}

/* For level stacks, whose separations follow the bodies' heights. */
static float settle(b3solver *solver, trial *t, int frames)
{
    float speed = 0.0f, dt = t->params.dt;
    for (int frame = 0; frame < frames; frame++) {
        speed = run_frames(solver, t, 1, true, NULL);
        for (uint32_t i = 0; i < t->counts[PER_CONTACT]; i++) {
            b3solver_bullet3_contact *contact = &BULLET3_CONTACTS(t)[i];
            const int32_t ends[2] = {abs(contact->body_a), abs(contact->body_b)};
            float rises[2];
            for (int end = 0; end < 2; end++)
                rises[end] = BULLET3_BODIES(t)[ends[end]].linear_velocity[1] +
                             (ends[end] > 0 ? GRAVITY * dt : 0.0f);
            for (int point = 0; point < 4; point++)
                contact->points[point][3] += contact->normal[1] * (rises[0] - rises[1]) * dt;
        }
    }
    return speed;
}

static void a_stack_comes_to_rest(void **state)
{
    b3solver *solver = ((solver_pair *)*state)->device;
    trial warm = trial_bullet3("stacks", 3), cold = trial_copy(&warm);

    float with = settle(solver, &warm, 120);
    assert_ok(solver, b3solver_enable_bullet3_cache(solver, 0));
    float without = run_frames(solver, &cold, 120, true, NULL);
    print_message("stacks of five move at %g m/s with the cache; one cold solve leaves %g\n", with,
                  without);
    assert_true(with < without / 100);
    trial_free(&warm);
    trial_free(&cold);
}

static void bits_depend_on_neither_device_nor_order(void **state)
{
    const solver_pair *pair = *state;
    const int frames = 6;
    trial expected = trial_bullet3("pile", 8), t = trial_copy(&expected);
    run_frames(pair->host, &expected, frames, false, NULL);
    test_rng rng = {5};
    for (int frame = 0; frame < frames; frame++)
        run_frames(pair->device, &t, 1, frame % 3 != 2, &rng);
    assert_same_bodies(&t, &expected);
    trial_free(&t);
    trial_free(&expected);
}

static void swap_bodies(b3solver_bullet3_contact *contact)
{
    b3solver_bullet3_contact old = *contact;
    contact->body_a = old.body_b;
    contact->body_b = old.body_a;
    contact->child_a = old.child_b;
    contact->child_b = old.child_a;
    for (int axis = 0; axis < 3; axis++)
        contact->normal[axis] = -old.normal[axis];
}

static void forces_follow_their_points(void **state)
{
    trial t = trial_bullet3("stacks", 2);
    b3solver_bullet3_contact *contacts = BULLET3_CONTACTS(&t);
    for (uint32_t i = 0; i < t.counts[PER_CONTACT]; i++) {
        contacts[i].child_a = (int32_t)i;
        BULLET3_BODIES(&t)[1 + i].linear_velocity[0] = 0.01f * (float)i;
    }
    observed first = observe_both(*state, &t);

    /* The whole scene moves, too. */
    for (uint32_t i = 0; i < t.counts[PER_BODY]; i++)
        BULLET3_BODIES(&t)[i].position[2] += 3.0f;
    for (uint32_t i = 0; i < 4 * t.counts[PER_CONTACT]; i++)
        contacts[i / 4].points[i % 4][2] += 3.02f;
    const b3solver_bullet3_contact turned = contacts[1];
    for (int point = 0; point < 4; point++)
        memcpy(contacts[1].points[point], turned.points[(point + 1) % 4], sizeof turned.points[0]);
    swap_bodies(&contacts[2]);
    contacts[3].normal[3] = 2;
    contacts[4].points[0][0] += 5.0f;
    contacts[5].child_b = 7;
    contacts[6].normal[0] = 0.6f;
    contacts[6].normal[1] *= 0.8f;
    observed second = observe_both(*state, &t);

    const b3solver_warm_start *kept = first.kept, *given = second.given;
    for (uint32_t i = 0; i < t.counts[PER_CONTACT]; i++)
        assert_true(load(&first.given[i]) == 0.0f && load(&kept[i]) > 0.0f);
    assert_memory_equal(&given[0], &kept[0], sizeof *kept);
    for (int point = 0; point < 4; point++) {
        assert_true(given[1].normal[point] == kept[1].normal[(point + 1) % 4]);
        assert_true(given[2].normal[point] == kept[2].normal[point]);
        assert_true(given[3].normal[point] == (point < 2 ? kept[3].normal[point] : 0.0f));
    }
    assert_float_equal(load(&given[4]), load(&kept[4]), 1e-5f * load(&kept[4]));
    assert_true(given[4].normal[0] < 0.5f * kept[4].normal[0]); /* it has a long lever now */
    assert_true(kept[2].friction[0] != 0.0f && given[2].friction[0] == -kept[2].friction[0]);
    assert_true(load(&given[5]) == 0.0f && load(&given[6]) == 0.0f);
    b3solver_free_capture(first.capture);
    b3solver_free_capture(second.capture);
    trial_free(&t);
}

/* One cube on the ground, on `count` one-point manifolds that all have the same key. */
static trial cube_on_pins(uint32_t count)
{
    trial t = trial_bullet3("sheet", 1);
    b3solver_bullet3_contact pin = BULLET3_CONTACTS(&t)[0];
    free(t.host[ARRAY_BULLET3_CONTACTS]);
    t.host[ARRAY_BULLET3_CONTACTS] = test_array(count, sizeof pin);
    t.counts[PER_CONTACT] = count;
    const float *centre = BULLET3_BODIES(&t)[1].position;
    pin.normal[3] = 1;
    for (uint32_t i = 0; i < count; i++) {
        pin.points[0][0] = centre[0] + 0.1f * (((float)i + 0.5f) / (float)count - 0.5f);
        pin.points[0][2] = centre[2];
        BULLET3_CONTACTS(&t)[i] = pin;
    }
    return t;
}

static float total_load(const b3solver_warm_start *forces, uint32_t count)
{
    float total = 0.0f;
    for (uint32_t i = 0; i < count; i++)
        total += load(&forces[i]);
    return total;
}

static void manifolds_with_one_key_never_multiply_force(void **state)
{
    /* Each is matched against the one before. Past 64 they start cold, and take linear time. */
    const uint32_t counts[] = {1, 8, 8, 64, 64, 65, 70000, 70000, 1};
    observed last = {0};
    for (size_t i = 0; i < (test_is_small() ? 3 : COUNT_OF(counts)); i++) {
        trial t = cube_on_pins(counts[i]);
        observed now = observe_both(*state, &t);
        float expected = i > 0 && counts[i - 1] <= 64 ? total_load(last.kept, counts[i - 1]) : 0.0f;
        assert_float_equal(total_load(now.given, counts[i]), expected, 1e-5f * expected);
        assert_true(total_load(now.kept, counts[i]) > 0.0f);
        if (i > 0 && counts[i] == counts[i - 1] && counts[i] <= 64)
            assert_memory_equal(now.given, last.kept, counts[i] * sizeof *now.given);
        b3solver_free_capture(last.capture);
        last = now;
        trial_free(&t);
    }
    b3solver_free_capture(last.capture);
}

static void bad_records_leave_the_others_forces(void **state)
{
    trial clean = trial_bullet3("sheet", 3), bad = trial_copy(&clean);
    b3solver_bullet3_contact *contacts = BULLET3_CONTACTS(&bad);
    contacts[0].points[2][1] = NAN;
    contacts[1].body_a = INT32_MIN;
    contacts[2].normal[3] = 1e9f;
    contacts[3].normal[0] = INFINITY;
    BULLET3_BODIES(&bad)[contacts[4].body_a].position[0] = NAN;
    contacts[5] = contacts[6];
    observed seen[] = {observe_both(*state, &clean), observe_both(*state, &bad),
                       observe_both(*state, &clean)};
    uint32_t warm = 0;
    for (uint32_t i = 0; i < clean.counts[PER_CONTACT]; i++) {
        float given = load(&seen[2].given[i]);
        assert_true(i < 6 ? given == 0.0f : isfinite(given));
        /* Of the two copies, the earlier was solved. */
        assert_true(i < 6 || given == load(&seen[1].kept[i == 6 ? 5 : i]));
        warm += given > 0.0f;
    }
    assert_true(warm > 0);
    for (size_t i = 0; i < COUNT_OF(seen); i++)
        b3solver_free_capture(seen[i].capture);
    trial_free(&clean);
    trial_free(&bad);
}

static unsigned char *save(b3solver *solver, size_t *bytes)
{
    assert_ok(solver, b3solver_save_bullet3_cache(solver, NULL, 0, bytes));
    unsigned char *data = test_array(*bytes, 1);
    assert_refused(solver, b3solver_save_bullet3_cache(solver, data, *bytes - 1, bytes),
                   B3SOLVER_ERROR_INVALID_ARGUMENT, "capacity");
    assert_ok(solver, b3solver_save_bullet3_cache(solver, data, *bytes, bytes));
    return data;
}

static void save_and_restore_replay_bit_for_bit(void **state)
{
    const solver_pair *pair = *state;
    trial start = trial_bullet3("bricks", 4);
    run_frames(pair->device, &start, 5, true, NULL);
    size_t bytes = 0;
    unsigned char *saved = save(pair->device, &bytes);
    trial expected = trial_copy(&start);
    run_frames(pair->device, &expected, 5, true, NULL);

    assert_ok(pair->host, b3solver_enable_bullet3_cache(pair->host, 0));
    b3solver *both[] = {pair->device, pair->host};
    for (int i = 0; i < 2; i++) {
        trial t = trial_copy(&start);
        assert_ok(both[i], b3solver_restore_bullet3_cache(both[i], saved, bytes));
        unsigned char *again = save(both[i], &bytes);
        assert_memory_equal(again, saved, bytes);
        run_frames(both[i], &t, 5, true, NULL);
        assert_same_bodies(&t, &expected);
        free(again);
        trial_free(&t);
    }
    free(saved);
    trial_free(&start);
    trial_free(&expected);
}

static void damaged_saves_are_refused_and_change_nothing(void **state)
{
    b3solver *solver = ((solver_pair *)*state)->device;
    trial t = trial_bullet3("stacks", 1);
    run_frames(solver, &t, 1, true, NULL);
    size_t bytes = 0;
    unsigned char *saved = save(solver, &bytes), *damaged = test_array(bytes, 1);
    for (size_t i = 0; i < bytes; i++) {
        memcpy(damaged, saved, bytes);
        assert_status(solver, b3solver_restore_bullet3_cache(solver, damaged, i),
                      B3SOLVER_ERROR_FORMAT);
        damaged[i] ^= 0x10;
        assert_status(solver, b3solver_restore_bullet3_cache(solver, damaged, bytes),
                      B3SOLVER_ERROR_FORMAT);
    }
    /* The count, then an entry's point count and a force. */
    const size_t places[] = {section_offset(saved, 0), section_offset(saved, 1) + 28,
                             section_offset(saved, 1) + 96};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        memcpy(damaged, saved, bytes);
        memset(damaged + places[i], 0xFF, 4);
        reseal(damaged, bytes);
        assert_refused(solver, b3solver_restore_bullet3_cache(solver, damaged, bytes),
                       B3SOLVER_ERROR_FORMAT, "impossible");
    }
    b3solver_capture *capture = NULL;
    assert_refused(solver, b3solver_decode_capture(solver, saved, bytes, &capture),
                   B3SOLVER_ERROR_FORMAT, "warm-start cache");
    assert_ok(solver, b3solver_save_bullet3_cache(solver, damaged, bytes, &bytes));
    assert_memory_equal(damaged, saved, bytes);
    free(saved);
    free(damaged);
    trial_free(&t);
}

static void clearing_forgets_and_off_costs_nothing(void **state)
{
    b3solver *solver = ((solver_pair *)*state)->device;
    trial input = trial_bullet3("bricks", 3), cold = trial_solved(&input);
    trial first = trial_copy(&input);
    assert_ok(solver, trial_solve(solver, &first, true, NULL));
    b3solver_report reports[3];
    for (int i = 0; i < 3; i++) {
        trial t = trial_copy(&input);
        reports[i] = (b3solver_report)B3SOLVER_REPORT_INIT;
        assert_ok(solver, i < 2 ? b3solver_clear_bullet3_cache(solver)
                                : b3solver_enable_bullet3_cache(solver, 0));
        assert_ok(solver, trial_solve(solver, &t, true, &reports[i]));
        assert_same_bodies(&t, i < 2 ? &first : &cold);
        trial_free(&t);
    }
    trial_free(&first);
    assert_true(reports[2].launches < reports[1].launches || !b3solver_get_queue(solver));
    assert_true(reports[2].memory_bytes < reports[1].memory_bytes);
    trial_free(&input);
    trial_free(&cold);
}

static void a_warm_capture_replays_without_the_cache(void **state)
{
    const solver_pair *pair = *state;
    trial t = trial_bullet3("bricks", 3);
    run_frames(pair->device, &t, 3, true, NULL);
    observed seen = observe(pair->device, &t);
    size_t bytes = 0;
    unsigned char *before = save(pair->device, &bytes);
    assert_ok(pair->host, b3solver_enable_bullet3_cache(pair->host, 0));
    assert_ok(pair->host, b3solver_replay(pair->host, seen.capture, 0, NULL, NULL));
    for (uint32_t placement = 0; placement <= B3SOLVER_REPLAY_DEVICE_BUFFERS; placement++)
        assert_ok(pair->device, b3solver_replay(pair->device, seen.capture, placement, NULL, NULL));
    unsigned char *after = save(pair->device, &bytes);
    assert_memory_equal(before, after, bytes);
    free(before);
    free(after);
    b3solver_free_capture(seen.capture);
    trial_free(&t);
}

int main(void)
{
#define TEST(name) cmocka_unit_test_setup(name, start_empty)
    const struct CMUnitTest tests[] = {
        TEST(a_stack_comes_to_rest),
        TEST(bits_depend_on_neither_device_nor_order),
        TEST(forces_follow_their_points),
        TEST(manifolds_with_one_key_never_multiply_force),
        TEST(bad_records_leave_the_others_forces),
        TEST(save_and_restore_replay_bit_for_bit),
        TEST(damaged_saves_are_refused_and_change_nothing),
        TEST(clearing_forgets_and_off_costs_nothing),
        TEST(a_warm_capture_replays_without_the_cache),
    };
    if (test_is_small())
        cmocka_set_test_filter("*force*");
    return cmocka_run_group_tests(tests, trial_setup_pair, trial_teardown_pair);
}
