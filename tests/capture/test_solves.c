/* Capturing whole solves, from the API and from the environment, and replaying them. */
#include "captures.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void spoil(trial *t)
{
    *(t->bullet3 ? BULLET3_CONTACTS(t)[2].normal : CONTACTS(t)[2].normal) = NAN;
}

static void expect_arrays(const b3solver_capture *capture, const trial *input, const trial *solved)
{
    uint32_t index = 0;
    for (caller_array array = 0; array < ARRAY_COUNT; array++) {
        if (!input->host[array])
            continue;
        const array_kind *kind = &b3solver_array_kinds[array];
        b3solver_capture_item item = item_of(capture, index++);
        assert_string_equal(item.name, kind->name);
        assert_int_equal(item.bytes, job_array_bytes(input, array));
        assert_true(kind->read ? memcmp(item.before, input->host[array], item.bytes) == 0
                               : !item.before);
        assert_true(kind->written ? memcmp(item.after, solved->host[array], item.bytes) == 0
                                  : !item.after);
    }
    assert_int_equal(describe(capture).item_count, index);
}

static void expect_replay_everywhere(const solver_pair *pair, const b3solver_capture *capture)
{
    for (uint32_t i = 0; i < 6; i++) {
        b3solver *solver = i < 3 ? pair->device : pair->host;
        uint64_t elapsed = 0;
        b3solver_capture *outcome = NULL;
        assert_ok(solver, b3solver_replay(solver, capture, i % 3, &elapsed, &outcome));
        assert_true(elapsed > 0);
        assert_ok(solver, b3solver_compare_captures(solver, capture, outcome));
        assert_status(solver, b3solver_wait(solver, NULL), describe(capture).status);
        b3solver_free_capture(outcome);
    }
}

static void typed_joints_are_captured_in_version_2(void **state)
{
    const solver_pair *pair = *state;
    for (uint32_t version = 1; version <= 2; version++) {
        trial input = trial_native(version == 1 ? "jointed" : "robots", 1);
        trial solved = trial_copy(&input);
        b3solver_capture *made = NULL, *loaded = NULL;
        assert_ok(pair->device, b3solver_capture_next_solve(pair->device));
        assert_ok(pair->device, trial_solve(pair->device, &solved, true, NULL));
        assert_ok(pair->device, b3solver_take_capture(pair->device, &made));
        b3solver_capture_info info = describe(made);
        assert_int_equal(((const unsigned char *)info.data)[8], version);
        assert_ok(pair->host, b3solver_decode_capture(pair->host, info.data, info.bytes, &loaded));
        assert_int_equal(describe(loaded).typed_joint_count, version == 1 ? 0 : 12);
        expect_arrays(loaded, &input, &solved);
        expect_replay_everywhere(pair, loaded);
        b3solver_free_capture(made);
        b3solver_free_capture(loaded);
        trial_free(&input);
        trial_free(&solved);
    }
}

static void every_entry_point_is_captured_and_replays_anywhere(void **state)
{
    const solver_pair *pair = *state;
    for (int i = 0; i < 4 * ENTRY_POINTS; i++) {
        int entry = i % ENTRY_POINTS;
        b3solver *solver = i / ENTRY_POINTS % 2 ? pair->host : pair->device;
        bool on_host = !b3solver_get_queue(solver), bad = i >= 2 * ENTRY_POINTS;
        trial input = trial_islands(IS_BULLET3(entry), 3);
        input.params.dt = 0.01f;
        if (bad)
            spoil(&input);
        trial solved = trial_copy(&input);
        b3solver_status status = bad ? B3SOLVER_ERROR_BAD_RECORDS : B3SOLVER_OK;
        assert_ok(solver, b3solver_capture_next_solve(solver));
        assert_status(solver, trial_solve(solver, &solved, IN_BUFFERS(entry), NULL), status);
        b3solver_capture *made = NULL, *loaded = NULL;
        assert_ok(solver, b3solver_take_capture(solver, &made));
        assert_ok(solver, b3solver_save_capture(solver, made, scratch_path()));
        assert_ok(pair->host, b3solver_load_capture(pair->host, scratch_path(), &loaded));

        b3solver_capture_info info = describe(loaded);
        assert_int_equal(info.kind, B3SOLVER_CAPTURE_SOLVE);
        assert_int_equal(info.status, status);
        assert_int_equal(info.bullet3, IS_BULLET3(entry));
        assert_int_equal(info.on_device, IN_BUFFERS(entry) && !on_host);
        assert_int_equal(info.contact_count, input.counts[PER_CONTACT]);
        assert_int_equal(strcmp(info.device, "host") == 0, on_host);
        b3solver_params params = B3SOLVER_PARAMS_INIT;
        assert_int_equal(b3solver_get_capture_params(loaded, &params), B3SOLVER_OK);
        assert_true(params.dt == 0.01f);
        expect_arrays(loaded, &input, &solved);
        expect_replay_everywhere(pair, loaded);
        b3solver_free_capture(made);
        b3solver_free_capture(loaded);
        trial_free(&input);
        trial_free(&solved);
    }
}

static void a_different_result_is_named(void **state)
{
    b3solver *solver = ((solver_pair *)*state)->device;
    trial input = trial_islands(false, 2);
    b3solver_capture *capture = capture_solve(solver, &input, true), *outcome = NULL;
    const b3solver_motion *velocities = item_of(capture, 1).after;
    b3solver_capture *wrong = altered(solver, capture, &velocities[7].angular[1]);
    assert_refused(solver, b3solver_replay(solver, wrong, 0, NULL, &outcome),
                   B3SOLVER_ERROR_MISMATCH, "velocities[7] differs at byte 20 after");
    assert_ok(solver, b3solver_compare_captures(solver, capture, outcome));
    b3solver_free_capture(wrong);

    wrong = altered(solver, capture, item_of(capture, 0).before);
    assert_refused(solver, b3solver_compare_captures(solver, capture, wrong),
                   B3SOLVER_ERROR_MISMATCH, "bodies[0] differs at byte 0 before");
    b3solver_free_capture(wrong);
    b3solver_free_capture(outcome);
    b3solver_free_capture(capture);
    trial_free(&input);
}

static void an_empty_solve_and_buffers_closed_to_the_host_are_captured(void **state)
{
    b3solver *solver = ((solver_pair *)*state)->device;
    test_need_device(solver);
    trial t = trial_islands(true, 2), empty = {.params = B3SOLVER_PARAMS_INIT, .static_index = -1};
    b3solver_capture *captures[] = {capture_solve(solver, &empty, false), NULL};
    trial_upload(solver, &t);
    const caller_array closed = ARRAY_BULLET3_CONTACTS;
    test_release_buffer(t.device[closed]);
    t.device[closed] =
        clCreateBuffer(test_context(solver), CL_MEM_HOST_NO_ACCESS | CL_MEM_COPY_HOST_PTR,
                       (size_t)job_array_bytes(&t, closed), t.host[closed], NULL);
    assert_ok(solver, b3solver_capture_next_solve(solver));
    assert_ok(solver, trial_call(solver, &t));
    assert_ok(solver, b3solver_take_capture(solver, &captures[1]));
    for (size_t i = 0; i < COUNT_OF(captures); i++) {
        expect_replay_everywhere(*state, captures[i]);
        b3solver_free_capture(captures[i]);
    }
    trial_free(&t);
}

static void misuse_is_refused(void **state)
{
    b3solver *solver = ((solver_pair *)*state)->host;
    const b3solver_status invalid = B3SOLVER_ERROR_INVALID_ARGUMENT;
    b3solver_capture *capture = NULL;
    assert_refused(solver, b3solver_take_capture(solver, &capture), invalid, "none was asked for");
    assert_ok(solver, b3solver_capture_next_solve(solver));
    assert_status(solver, b3solver_solve_contacts(solver, NULL, NULL), invalid);
    assert_refused(solver, b3solver_take_capture(solver, &capture), invalid, "no solve has run");
    assert_status(solver, b3solver_capture_next_launch(solver, NULL, 0), B3SOLVER_ERROR_NO_DEVICE);
    assert_refused(solver, b3solver_replay(solver, NULL, 0, NULL, NULL), invalid, "capture");
    assert_refused(solver, b3solver_load_capture(solver, NULL, &capture), invalid, "path");
    assert_refused(solver, b3solver_decode_capture(solver, "", 1, NULL), invalid, "out");

    trial t = trial_islands(true, 1);
    capture = capture_solve(solver, &t, false);
    b3solver_capture_item item = B3SOLVER_CAPTURE_ITEM_INIT;
    assert_int_equal(b3solver_get_capture_item(capture, 3, &item), invalid);
    assert_int_equal(b3solver_describe_capture(capture, NULL), invalid);
    assert_refused(solver, b3solver_replay(solver, capture, 3, NULL, NULL), invalid, "placement");
    assert_refused(solver, b3solver_save_capture(solver, capture, NULL), invalid, "path");
    b3solver_free_capture(capture);
    b3solver_free_capture(NULL);
    trial_free(&t);
}

static void a_capture_that_fails_leaves_the_solve_alone(void **state)
{
    (void)state;
    counted_memory memory = {0};
    b3solver_options options = test_options();
    trial_count_memory(&options, &memory);
    b3solver *solver = test_create_solver(&options);
    trial t = trial_islands(false, 2), expected = trial_solved(&t);
    b3solver_free_capture(capture_solve(solver, &t, true));

    memory.refuse_above = 1;
    assert_ok(solver, b3solver_capture_next_solve(solver));
    assert_ok(solver, trial_solve(solver, &t, true, NULL));
    assert_trials_equal(&t, &expected);
    b3solver_capture *capture = NULL;
    assert_refused(solver, b3solver_take_capture(solver, &capture), B3SOLVER_ERROR_OUT_OF_MEMORY,
                   "bytes");
    b3solver_destroy(solver);
    assert_int_equal(memory.live, 0);
    trial_free(&t);
    trial_free(&expected);
}

/* ---- The environment ------------------------------------------------------------------------- */

/* Plays five solves on a new solver, as a game would. Solve n has 2 (n - 1) manifolds, and the
 * third and fourth have a bad one. Returns the number of the solve in the file, or 0. */
static uint32_t play_game(const char *path, const char *moment, bool on_host, kept_log *log)
{
    test_set_variable("B3SOLVER_CAPTURE", path);
    test_set_variable("B3SOLVER_CAPTURE_AT", moment);
    b3solver_options options = test_options();
    options.device = on_host ? "host" : options.device;
    trial_keep_log(&options, log);
    b3solver *solver = test_create_solver(&options);
    test_set_variable("B3SOLVER_CAPTURE", NULL);
    for (uint32_t n = 1; n <= 5; n++) {
        trial t = trial_islands(true, 2);
        t.counts[PER_CONTACT] = 2 * (n - 1);
        bool bad = n == 3 || n == 4;
        if (bad)
            spoil(&t);
        assert_status(solver, trial_solve(solver, &t, true, NULL),
                      bad ? B3SOLVER_ERROR_BAD_RECORDS : B3SOLVER_OK);
        trial_free(&t);
    }
    b3solver_capture *capture = NULL;
    uint32_t number = 0;
    if (b3solver_load_capture(solver, path, &capture) == B3SOLVER_OK) {
        number = describe(capture).contact_count / 2 + 1;
        b3solver *host = test_create_host_solver();
        assert_ok(host, b3solver_replay(host, capture, 0, NULL, NULL));
        b3solver_destroy(host);
    }
    b3solver_free_capture(capture);
    b3solver_destroy(solver);
    remove(path);
    return number;
}

static void the_environment_chooses_the_solve(void **state)
{
    (void)state;
    kept_log log;
    assert_int_equal(play_game(scratch_path(), "", true, &log), 2);
    assert_non_null(strstr(log.text, scratch_path()));
    assert_int_equal(play_game(scratch_path(), "1", true, &log), 1);
    assert_int_equal(play_game(scratch_path(), "4", true, &log), 4);
    assert_int_equal(play_game(scratch_path(), "6", true, &log), 0);
    assert_int_equal(play_game(scratch_path(), "every", true, &log), 5);
    assert_int_equal(play_game(scratch_path(), "bad", true, &log), 3);
    assert_int_equal(play_game(scratch_path(), "bad", false, &log), 3);
}

static void a_wrong_environment_only_warns(void **state)
{
    (void)state;
    kept_log log;
    assert_int_equal(play_game(scratch_path(), "-3", true, &log), 0);
    assert_non_null(strstr(log.text, "1: nothing will be captured"));
    assert_int_equal(play_game("no such folder/step.b3c", "every", true, &log), 0);
    assert_non_null(strstr(log.text, "1: capturing failed: cannot write no such folder"));
}

int main(void)
{
#define TEST(name) cmocka_unit_test_setup_teardown(name, make_scratch, remove_scratch)
    const struct CMUnitTest tests[] = {
        TEST(every_entry_point_is_captured_and_replays_anywhere),
        TEST(typed_joints_are_captured_in_version_2),
        TEST(a_different_result_is_named),
        TEST(an_empty_solve_and_buffers_closed_to_the_host_are_captured),
        TEST(misuse_is_refused),
        TEST(a_capture_that_fails_leaves_the_solve_alone),
        TEST(the_environment_chooses_the_solve),
        TEST(a_wrong_environment_only_warns),
    };
    return cmocka_run_group_tests(tests, trial_setup_pair, trial_teardown_pair);
}
