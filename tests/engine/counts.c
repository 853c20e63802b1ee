/* Counts that lie on the device, and arrays at offsets. */
#include "engine.h"

#include <b3solver/capture.h>

#include <stdlib.h>
#include <string.h>

enum { FILLER = 0xFF }; /* a NaN, and an index out of range */

/* With `factor` times the room and a little more, and the true counts in an array. */
static trial padded(const trial *input, uint32_t factor)
{
    trial t = *input;
    for (job_count per = 0; per < COUNT_KINDS; per++)
        t.counts[per] = input->counts[per] > 0 ? factor * input->counts[per] + 3 : 0;
    for (caller_array array = 0; array < ARRAY_COUNT; array++) {
        if (!input->host[array])
            continue;
        trial_give_array(&t, array, NULL);
        memset(t.host[array], FILLER, job_array_bytes(&t, array));
        memcpy(t.host[array], input->host[array], job_array_bytes(input, array));
    }
    trial_give_array(&t, ARRAY_COUNTS, NULL);
    memcpy(t.host[ARRAY_COUNTS], input->counts, sizeof input->counts);
    return t;
}

static void expect_padded_solution(b3solver *solver, const trial *input, const trial *expected,
                                   uint32_t factor, bool in_buffers)
{
    trial t = padded(input, factor), wanted = padded(expected, factor);
    assert_ok(solver, trial_solve(solver, &t, in_buffers, NULL));
    assert_trials_equal(&t, &wanted);
    trial_free(&t);
    trial_free(&wanted);
}

static trial quick_tangle(tangle shape)
{
    trial t = tangle_trial(shape);
    t.params.substeps = t.params.iterations = 1;
    t.params.max_substeps = test_is_small() ? 1 : 2;
    return t;
}

static void counts_give_the_same_bits_anywhere(void **state)
{
    trial input = quick_tangle((tangle){
        .seed = 2, .bodies = 20, .contacts = 30, .joints = 4, .typed_joints = 3, .rich = true});
    trial expected = trial_solved(&input);
    expect_padded_solution(DEVICE(state), &input, &expected, 2, true);
    trial_free(&input);
    trial_free(&expected);
}

/* The cell size depends on the counts, and each solve is planned from the one before. */
static void counts_give_the_same_bits_at_every_size(void **state)
{
    const tangle shapes[] = {
        {.seed = 2, .bodies = 500, .contacts = 1280, .plain = true},
        {.seed = 3, .bodies = 4000, .contacts = 9000, .hubs = 2, .plain = true},
        {.seed = 4, .bodies = 2, .contacts = 1},
        {.seed = 6,
         .bodies = 900,
         .contacts = 1500,
         .joints = 200,
         .typed_joints = 50,
         .hubs = 1,
         .rich = true},
        {.seed = 7, .bodies = 1000, .contacts = 1400, .worlds = 50},
    };
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        trial input = quick_tangle(shapes[i]), expected = trial_solved(&input);
        expect_padded_solution(DEVICE(state), &input, &expected, 4, true);
        expect_padded_solution(DEVICE(state), &input, &expected, 1, i % 2 == 0);
        expect_padded_solution(HOST(state), &input, &expected, 2, false);
        input.params.flags |= B3SOLVER_FLAG_CHECK;
        if (i >= 2)
            expect_padded_solution(DEVICE(state), &input, &expected, 3, true);
        trial_free(&input);
        trial_free(&expected);
    }
}

static void counts_of_zero_write_nothing(void **state)
{
    trial input = trial_islands(false, 3), t = padded(&input, 1);
    memset(t.host[ARRAY_COUNTS], 0, sizeof(b3solver_counts));
    trial before = trial_copy(&t);
    assert_ok(DEVICE(state), trial_solve(DEVICE(state), &t, true, NULL));
    assert_trials_equal(&t, &before);
    trial_free(&input);
    trial_free(&before);
    trial_free(&t);
}

static void a_count_past_its_capacity_is_reported(void **state)
{
    const uint32_t kinds[COUNT_KINDS] = {B3SOLVER_RECORD_BODY, B3SOLVER_RECORD_CONTACT,
                                         B3SOLVER_RECORD_JOINT, B3SOLVER_RECORD_ROW,
                                         B3SOLVER_RECORD_TYPED_JOINT};
    trial input = trial_islands(false, 3), expected = trial_solved(&input);
    for (uint32_t round = 0; round < 3 * COUNT_KINDS; round++) {
        b3solver *solver = round < COUNT_KINDS ? HOST(state) : DEVICE(state);
        uint32_t per = round % COUNT_KINDS;
        bool is_garbage = round >= 2 * COUNT_KINDS;
        trial t = trial_copy(&input);
        trial_give_array(&t, ARRAY_COUNTS, NULL);
        trial_give_array(&t, ARRAY_BODY_STATUSES, NULL);
        uint32_t *counts = memcpy(t.host[ARRAY_COUNTS], t.counts, sizeof t.counts);
        counts[per] = is_garbage ? UINT32_MAX : counts[per] + 7;
        b3solver_report report = B3SOLVER_REPORT_INIT;
        assert_refused(solver, trial_solve(solver, &t, true, &report), B3SOLVER_ERROR_BAD_RECORDS,
                       "capacity");
        assert_int_equal(report.first_bad_kind, kinds[per]);
        assert_int_equal(report.first_bad_index, t.counts[per]);
        assert_int_equal(report.first_bad_cause, B3SOLVER_CAUSE_CAPACITY);
        assert_int_equal(report.bad_bodies + report.bad_contacts + report.bad_joints,
                         per == PER_ROW ? 0
                         : is_garbage   ? 1 << 30
                                        : 7);
        assert_true(STATUSES(&t)[1].flags & B3SOLVER_BODY_BAD_WORLD);
        assert_trials_equal(&expected, &t);
        trial_free(&t);
    }
    trial_free(&input);
    trial_free(&expected);
}

static void a_capture_holds_what_was_in_use(void **state)
{
    trial input = quick_tangle(
        (tangle){.seed = 2, .bodies = 50, .contacts = 90, .typed_joints = 3, .rich = true});
    trial t = padded(&input, 4);
    b3solver_capture *capture = NULL, *decoded = NULL;
    b3solver_capture_info info = B3SOLVER_CAPTURE_INFO_INIT;
    assert_ok(DEVICE(state), b3solver_capture_next_solve(DEVICE(state)));
    assert_ok(DEVICE(state), trial_solve(DEVICE(state), &t, true, NULL));
    assert_ok(DEVICE(state), b3solver_take_capture(DEVICE(state), &capture));
    assert_int_equal(b3solver_describe_capture(capture, &info), B3SOLVER_OK);
    assert_int_equal(info.contact_count, 90);
    assert_ok(HOST(state), b3solver_decode_capture(HOST(state), info.data, info.bytes, &decoded));
    assert_ok(HOST(state),
              b3solver_replay(HOST(state), decoded, B3SOLVER_REPLAY_AS_CAPTURED, NULL, NULL));
    assert_ok(DEVICE(state),
              b3solver_replay(DEVICE(state), decoded, B3SOLVER_REPLAY_AS_CAPTURED, NULL, NULL));
    b3solver_free_capture(capture);
    b3solver_free_capture(decoded);
    trial_free(&input);
    trial_free(&t);
}

/* ---- Offsets --------------------------------------------------------------------------------- */

typedef struct arena {
    trial *t;
    size_t places[ARRAY_COUNT], bytes;
    cl_mem buffer;
    b3solver_offsets offsets;
    b3solver_device_problem problem;
} arena;

/* All arrays in one buffer, each as near to the last as its alignment allows. */
static void fill_arena(b3solver *solver, trial *t, arena *a)
{
    *a = (arena){.t = t, .bytes = 16, .offsets = B3SOLVER_OFFSETS_INIT};
    for (caller_array array = 0; array < ARRAY_COUNT; array++) {
        size_t alignment = b3solver_array_kinds[array].record_bytes < 16 ? 4 : 16;
        a->places[array] = a->bytes = (a->bytes + alignment) / alignment * alignment;
        a->bytes += t->host[array] ? job_array_bytes(t, array) : 0;
    }
    char *image = test_array(a->bytes, 1);
    for (caller_array array = 0; array < ARRAY_COUNT; array++)
        if (t->host[array])
            memcpy(image + a->places[array], t->host[array], job_array_bytes(t, array));
    a->buffer = test_create_buffer(solver, image, a->bytes);
    free(image);
    a->problem = trial_device_problem(t);
    a->problem.offsets = &a->offsets;
#define PLACE(id, field, name, record, per, uses)                                                  \
    a->problem.field = t->host[ARRAY_##id] ? a->buffer : NULL;                                     \
    a->offsets.field = a->places[ARRAY_##id];
    CALLER_ARRAYS(PLACE, SKIP_ARRAY)
}

static void empty_arena(b3solver *solver, arena *a)
{
    char *image = test_array(a->bytes, 1);
    test_read_buffer(solver, a->buffer, image, a->bytes);
    for (caller_array array = 0; array < ARRAY_COUNT; array++)
        if (a->t->host[array])
            memcpy(a->t->host[array], image + a->places[array], job_array_bytes(a->t, array));
    test_release_buffer(a->buffer);
    free(image);
}

static b3solver_status solve_arena(b3solver *solver, const arena *a)
{
    return b3solver_enqueue_contacts(solver, &a->t->params, &a->problem, 0, NULL, NULL);
}

static void arrays_may_share_a_buffer(void **state)
{
    b3solver *solver = DEVICE(state);
    test_need_device(solver);
    for (int round = 0; round < 4; round++) {
        trial t = quick_tangle((tangle){.seed = 2,
                                        .bodies = 62,
                                        .contacts = 91,
                                        .joints = 5,
                                        .typed_joints = 3,
                                        .worlds = 2,
                                        .rich = true});
        t.params.flags |= round == 1 ? B3SOLVER_FLAG_CHECK : 0;
        t.params.dt = round == 2 ? 0.0f : t.params.dt;
        memset(t.host[ARRAY_IMPULSES], FILLER, job_array_bytes(&t, ARRAY_IMPULSES));
        trial expected = trial_solved(&t);
        b3solver_capture *capture = NULL;
        arena a;
        fill_arena(solver, &t, &a);
        if (round == 3)
            assert_ok(solver, b3solver_capture_next_solve(solver));
        assert_ok(solver, solve_arena(solver, &a));
        assert_ok(solver, b3solver_wait(solver, NULL));
        empty_arena(solver, &a);
        assert_trials_equal(&t, &expected);
        if (round == 3) {
            assert_ok(solver, b3solver_take_capture(solver, &capture));
            assert_ok(HOST(state), b3solver_replay(HOST(state), capture,
                                                   B3SOLVER_REPLAY_AS_CAPTURED, NULL, NULL));
        }
        b3solver_free_capture(capture);
        trial_free(&t);
        trial_free(&expected);
    }
}

static void bad_offsets_are_refused(void **state)
{
    b3solver *solver = DEVICE(state);
    test_need_device(solver);
    trial t = trial_islands(false, 2), before = trial_copy(&t);
    arena a;
    fill_arena(solver, &t, &a);
    const struct {
        uint64_t offset;
        const char *words;
    } cases[] = {
        {a.offsets.velocities + 4, "offset of velocities"},
        {UINT64_MAX - 15, "offset of velocities"},
        {a.bytes / 16 * 16, "velocities is too small"},
        {a.offsets.bodies + 16, "bodies and velocities overlap"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        a.offsets.velocities = cases[i].offset;
        assert_refused(solver, solve_arena(solver, &a), B3SOLVER_ERROR_INVALID_ARGUMENT,
                       cases[i].words);
    }
    empty_arena(solver, &a);
    assert_trials_equal(&t, &before);
    trial_free(&t);
    trial_free(&before);
}

int run_count_tests(solver_pair *pair)
{
    const struct CMUnitTest tests[] = {
        CASE(counts_give_the_same_bits_anywhere),
        CASE(counts_give_the_same_bits_at_every_size),
        CASE(counts_of_zero_write_nothing),
        CASE(a_count_past_its_capacity_is_reported),
        CASE(a_capture_holds_what_was_in_use),
        CASE(arrays_may_share_a_buffer),
        CASE(bad_offsets_are_refused),
    };
    return cmocka_run_group_tests_name("counts", tests, NULL, NULL);
}
