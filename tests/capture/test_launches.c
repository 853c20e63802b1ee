/* Capturing single launches, and running them elsewhere. */
#include "capture/capture.h"
#include "captures.h"

#include <b3solver/primitives.h>

#include <string.h>

typedef struct launch_list {
    uint32_t count;
    b3solver_launch_info launches[256];
} launch_list;

static void list_launch(void *user, const b3solver_launch_info *launch)
{
    launch_list *list = user;
    if (list->count < COUNT_OF(list->launches))
        list->launches[list->count++] = *launch;
}

/* These join islands or hand out places with atomics. docs/capture.md names the same ones. */
static bool depends_on_timing(const b3solver_launch_info *info)
{
    static const char *const names[] = {"link",
                                        "islands",
                                        "cells",
                                        "global",
                                        "batch",
                                        "convert",
                                        "list_tree_units",
                                        "plant_trees",
                                        "cache_index_entries"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strcmp(info->stage, names[i]) == 0 || strcmp(info->kernel, names[i]) == 0)
            return true;
    return false;
}

static void replay_every_launch(b3solver *solver, b3solver *elsewhere, trial input)
{
    launch_list list = {0};
    trial t = trial_copy(&input);
    b3solver_free_capture(capture_solve(solver, &input, true)); /* so that all is steady */
    assert_ok(solver, b3solver_set_trace(solver, list_launch, &list));
    assert_ok(solver, trial_solve(solver, &t, true, NULL));
    assert_ok(solver, b3solver_set_trace(solver, NULL, NULL));
    assert_true(list.count > 0);

    for (uint32_t i = 0; i < list.count; i++) {
        b3solver_capture *made = capture_launch(solver, &input, NULL, i), *loaded = NULL;
        b3solver_capture_info info = describe(made);
        assert_int_equal(info.kind, B3SOLVER_CAPTURE_LAUNCH);
        assert_string_equal(info.kernel, list.launches[i].kernel);
        assert_int_equal(info.group_count, list.launches[i].group_count);
        assert_ok(elsewhere, b3solver_decode_capture(elsewhere, info.data, info.bytes, &loaded));
        b3solver_status status = b3solver_replay(elsewhere, loaded, 0, NULL, NULL);
        if (status != B3SOLVER_ERROR_MISMATCH || !depends_on_timing(&list.launches[i]))
            assert_ok(elsewhere, status);
        b3solver_free_capture(made);
        b3solver_free_capture(loaded);
    }
    trial_free(&t);
    trial_free(&input);
}

static void every_launch_of_a_solve_replays(void **state)
{
    b3solver *solver = test_create_solver(NULL);
    assert_ok(solver, b3solver_enable_bullet3_cache(solver, 1));
    replay_every_launch(solver, *state, trial_islands(false, 3));
    replay_every_launch(solver, *state, trial_bullet3("bricks", 12));
    b3solver_destroy(solver);
}

/* Its threads draw thousands of tickets, and some come too late for any. */
static void a_long_step_replays_whichever_threads_took_it(void **state)
{
    trial input = trial_native("bricks", 12);
    input.params.substeps = 64;
    replay_every_launch(*state, *state, input);
}

/* fill_words(buffer, ...) on 100 words. */
static b3solver_capture *capture_fill(b3solver *solver)
{
    uint32_t words[100] = {0};
    cl_mem buffer = test_create_buffer(solver, words, sizeof words);
    b3solver_capture *capture = NULL;
    assert_ok(solver, b3solver_capture_next_launch(solver, "fill_words", 1));
    for (uint32_t value = 1; value <= 3; value++)
        assert_ok(solver,
                  b3solver_enqueue_fill(solver, buffer, 0, COUNT_OF(words), value, 0, NULL, NULL));
    assert_ok(solver, b3solver_take_capture(solver, &capture));
    test_release_buffer(buffer);
    return capture;
}

static void the_first_difference_is_named(void **state)
{
    b3solver *solver = *state;
    b3solver_capture *capture = capture_fill(solver), *outcome = NULL;
    b3solver_capture_item buffer = item_of(capture, 0);
    assert_int_equal(((const uint32_t *)buffer.before)[99], 1);
    assert_int_equal(((const uint32_t *)buffer.after)[99], 2);
    assert_string_equal(item_of(capture, 1).name, "constant");

    b3solver_capture *golden = altered(solver, capture, (const char *)buffer.after + 37);
    assert_refused(solver, b3solver_replay(solver, golden, 0, NULL, &outcome),
                   B3SOLVER_ERROR_MISMATCH, "argument 0 of fill_words differs at byte 37 after");
    assert_ok(solver, b3solver_compare_captures(solver, capture, outcome));
    b3solver_free_capture(golden);
    b3solver_free_capture(outcome);
    b3solver_free_capture(capture);
}

static void another_tuning_rebuilds_the_kernels(void **state)
{
    b3solver_options options = test_options();
    b3solver_capture *ours = capture_fill(*state);
    options.tuning = ours->description.launch.lanes > 1 ? B3SOLVER_TUNING_GPU : B3SOLVER_TUNING_CPU;
    b3solver *other = test_create_solver(&options);
    b3solver_capture *theirs = capture_fill(other);
    assert_status(other, b3solver_compare_captures(other, ours, theirs), B3SOLVER_ERROR_MISMATCH);
    assert_ok(other, b3solver_replay(other, ours, 0, NULL, NULL));
    b3solver_free_capture(ours);
    b3solver_free_capture(theirs);
    b3solver_destroy(other);
}

static void a_launch_that_cannot_run_is_refused(void **state)
{
    b3solver *solver = *state, *host = test_create_host_solver();
    b3solver_capture *capture = capture_fill(solver), *none = NULL;
    assert_status(host, b3solver_replay(host, capture, 0, NULL, NULL), B3SOLVER_ERROR_NO_DEVICE);

    const unsigned char *data = describe(capture).data;
    b3solver_capture *old = altered(solver, capture,
                                    data + section_offset(data, 0) +
                                        offsetof(capture_description, launch.source_checksum));
    assert_refused(solver, b3solver_replay(solver, old, 0, NULL, NULL), B3SOLVER_ERROR_FORMAT,
                   "other kernel source");
    assert_refused(solver, b3solver_capture_next_launch(solver, "sovle", 0),
                   B3SOLVER_ERROR_INVALID_ARGUMENT, "sovle");
    assert_ok(solver, b3solver_capture_next_launch(solver, NULL, 0));
    assert_refused(solver, b3solver_take_capture(solver, &none), B3SOLVER_ERROR_INVALID_ARGUMENT,
                   "has not happened");
    b3solver_free_capture(old);
    b3solver_free_capture(capture);
    b3solver_destroy(host);
}

int main(int argc, char **argv)
{
    test_program_needs_device();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_launch_of_a_solve_replays),
        cmocka_unit_test(a_long_step_replays_whichever_threads_took_it),
        cmocka_unit_test(the_first_difference_is_named),
        cmocka_unit_test(another_tuning_rebuilds_the_kernels),
        cmocka_unit_test(a_launch_that_cannot_run_is_refused),
    };
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    return cmocka_run_group_tests(tests, test_setup_solver, test_teardown_solver);
}
