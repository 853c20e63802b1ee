/* What must never change a result's bits. */
#include "suites.h"
#include "support/float_mode.h"

#include <fenv.h>
#include <float.h>
#include <string.h>

#ifdef __SSE__
#include <xmmintrin.h>
#endif

static const uint32_t schedules[] = {0, B3SOLVER_FLAG_NO_SORT, B3SOLVER_FLAG_GLOBAL_BATCHES,
                                     B3SOLVER_FLAG_NO_SORT | B3SOLVER_FLAG_GLOBAL_BATCHES};

static const tangle tangles[] = {
    {.seed = 1, .bodies = 200, .contacts = 700, .joints = 40, .typed_joints = 60, .hubs = 3},
    {.seed = 2, .bodies = 1500, .contacts = 4000, .joints = 100, .typed_joints = 200, .hubs = 5},
    {.seed = 3, .bodies = 1500, .contacts = 4000, .hubs = 1, .plain = true},
    {.seed = 4, .bodies = 200, .contacts = 700, .hubs = 3, .bullet3 = true},
    {.seed = 5, .bodies = 1500, .contacts = 4000, .hubs = 5, .bullet3 = true},
};

static void expect_same_report(const b3solver_report *a, const b3solver_report *b)
{
    assert_memory_equal(a, b, offsetof(b3solver_report, launches));
}

static void devices_entry_points_and_repeats_agree(void **state)
{
    solver_pair *pair = *state;
    for (size_t i = 0; i < COUNT_OF(tangles); i++) {
        trial input = tangle_trial(tangles[i]);
        for (size_t s = 0; s < COUNT_OF(schedules); s++) {
            input.params.flags = schedules[s] | B3SOLVER_FLAG_RESIDUAL;
            trial expected = trial_solved(&input);
            b3solver_report on_host = expect_solution(pair->host, &input, &expected, false);
            assert_true(on_host.residual > 0.0f && on_host.crowded_bodies >= tangles[i].hubs);
            for (int in_buffers = 0; in_buffers < 2; in_buffers++) {
                b3solver_report found =
                    expect_solution(pair->device, &input, &expected, in_buffers);
                expect_same_report(&found, &on_host);
            }
            trial_free(&expected);
        }
        trial_free(&input);
    }
}

static void shuffle_manifolds(trial *t, uint64_t seed)
{
    for (caller_array array = 0; array < ARRAY_COUNT; array++) {
        const array_kind *kind = &b3solver_array_kinds[array];
        test_rng rng = {seed};
        if (kind->per == PER_CONTACT && t->host[array])
            test_shuffle(&rng, t->host[array], t->counts[PER_CONTACT], kind->record_bytes);
    }
}

static void expect_any_order_to_agree(const solver_pair *pair, trial input)
{
    static const uint32_t sorted[] = {0, B3SOLVER_FLAG_GLOBAL_BATCHES};
    for (size_t s = 0; s < COUNT_OF(sorted); s++) {
        input.params.flags = sorted[s];
        trial expected = trial_solved(&input);
        shuffle_manifolds(&input, s);
        shuffle_manifolds(&expected, s);
        expect_solution(pair->device, &input, &expected, false);
        expect_solution(pair->host, &input, &expected, false);
        trial_free(&expected);
    }
    trial_free(&input);
}

static void the_order_of_manifolds_does_not_matter(void **state)
{
    for (size_t i = 0; i < COUNT_OF(tangles); i++)
        expect_any_order_to_agree(*state, tangle_trial(tangles[i]));
}

/* With so few bodies, most manifolds have the bodies and children of many others. */
static void nor_where_only_their_points_tell_them_apart(void **state)
{
    static const uint32_t counts[] = {30, 400, 3500};
    for (uint32_t i = 0; i < 2 * COUNT_OF(counts); i++) {
        tangle shape = {.seed = i, .bodies = 3, .contacts = counts[i / 2], .bullet3 = i % 2};
        expect_any_order_to_agree(*state, tangle_trial(shape));
    }
}

/* Otherwise the two tests above would prove nothing. */
static void without_the_sort_it_does(void **state)
{
    (void)state;
    trial input = tangle_trial(tangles[0]);
    input.params.flags = B3SOLVER_FLAG_NO_SORT;
    trial first = trial_solved(&input);
    shuffle_manifolds(&input, 1);
    trial second = trial_solved(&input);
    assert_memory_not_equal(VELOCITIES(&first), VELOCITIES(&second),
                            (size_t)job_array_bytes(&input, ARRAY_VELOCITIES));
    trial_free(&input);
    trial_free(&first);
    trial_free(&second);
}

/* Vectors whose manifolds all have one point take a shorter way, and a target's width and buckets
 * decide which do. Warm starts still have the forces and twists of the points that are gone. */
static void lone_points_do_not_depend_on_their_neighbours(void **state)
{
    for (uint32_t i = 0; i < 4; i++) {
        tangle shape = {.seed = 20 + i, .bodies = 600, .contacts = 1500, .hubs = 1};
        shape.plain = i < 2;
        shape.bullet3 = i == 3;
        trial input = tangle_trial(shape);
        input.params.contact_hertz = i == 1 ? 30.0f : 0.0f;
        for (uint32_t contact = 0; contact < shape.contacts; contact++) {
            if (contact % 24 != 0 && shape.bullet3)
                BULLET3_CONTACTS(&input)[contact].normal[3] = 1.0f;
            else if (contact % 24 != 0)
                CONTACTS(&input)[contact].point_count = 1;
        }
        expect_any_order_to_agree(*state, input);
    }
}

static void asking_for_outputs_changes_no_others(void **state)
{
    solver_pair *pair = *state;
    static const caller_array outputs[] = {ARRAY_IMPULSES, ARRAY_ROW_IMPULSES, ARRAY_POSE_CHANGES};
    trial input = tangle_trial(tangles[1]);
    input.params.flags = B3SOLVER_FLAG_RESIDUAL;
    trial expected = trial_solved(&input);
    input.params.flags = 0;
    for (size_t i = 0; i < COUNT_OF(outputs); i++) {
        drop_array(&input, outputs[i]);
        expect_solution(pair->device, &input, &expected, false);
    }
    trial_free(&input);
    trial_free(&expected);
}

/* Launches are guessed from an earlier solve. Here each problem follows each other one, and none,
 * as on a device whose groups cannot wait for each other. */
static void a_wrong_guess_changes_only_the_launches(void **state)
{
    b3solver *solver = ((solver_pair *)*state)->device;
    test_need_device(solver);
    tangle scattered = {
        .seed = 6, .bodies = 3000, .contacts = 6000, .hubs = 1, .placing = PLACED_AT_RANDOM};
    trial inputs[] = {trial_native("stacks", 700), tangle_trial(tangles[1]),
                      tangle_trial(scattered), tangle_trial(tangles[2]), tangle_trial(tangles[4])};
    inputs[4].params.iterations = 1; /* which bounds its bounces too */
    inputs[2].params.cell_size = 1.0f;
    inputs[3].params.flags = B3SOLVER_FLAG_GLOBAL_BATCHES;
    bool can_wait = solver->rt.groups_can_wait;
    solver->rt.groups_can_wait = false;
    for (size_t now = 0; now < COUNT_OF(inputs); now++) {
        trial expected = trial_solved(&inputs[now]);
        solver->pipeline.outcome.any_known = false;
        uint32_t blind = expect_solution(solver, &inputs[now], &expected, false).launches;
        bool varied = false;
        for (size_t before = 0; before < COUNT_OF(inputs); before++) {
            trial other = trial_copy(&inputs[before]);
            assert_ok(solver, trial_call(solver, &other));
            trial_free(&other);
            varied |= expect_solution(solver, &inputs[now], &expected, false).launches != blind;
        }
        assert_true(varied);
        trial_free(&expected);
    }
    solver->rt.groups_can_wait = can_wait;
    for (size_t i = 0; i < COUNT_OF(inputs); i++)
        trial_free(&inputs[i]);
}

static void solves_may_be_enqueued_without_waiting(void **state)
{
    b3solver *solver = ((solver_pair *)*state)->device;
    trial running[COUNT_OF(tangles)], expected[COUNT_OF(tangles)];
    for (size_t i = 0; i < COUNT_OF(tangles); i++) {
        running[i] = tangle_trial(tangles[i]);
        expected[i] = trial_solved(&running[i]);
        trial_upload(solver, &running[i]);
    }
    for (size_t i = 0; i < COUNT_OF(tangles); i++)
        assert_ok(solver, trial_call(solver, &running[i]));
    for (size_t i = 0; i < COUNT_OF(tangles); i++) {
        trial_download(solver, &running[i]);
        assert_trials_equal(&running[i], &expected[i]);
        trial_free(&running[i]);
        trial_free(&expected[i]);
    }
}

static void both_sides_of_each_threshold_agree(void **state)
{
    b3solver *solver = ((solver_pair *)*state)->device;
    const uint32_t limits[][2] = {{900, ONE_CELL_UNITS},
                                  {900, most_for_one_group(solver, PER_CONTACT)},
                                  {most_for_one_group(solver, PER_BODY), 300}};
    for (uint32_t i = 0; i < 4 * COUNT_OF(limits); i++) {
        uint32_t past = i % 2;
        tangle shape = {.seed = i, .hubs = 2, .bullet3 = i / 2 % 2};
        shape.bodies = limits[i / 4][0] + past;
        shape.contacts = limits[i / 4][1] + past;
        trial input = tangle_trial(shape);
        expect_hosts_solution(solver, &input);
        trial_free(&input);
    }
}

/* Only here do the results depend on denormals: free bodies drift at a tiny speed. */
static trial drifting_trial(void)
{
    trial t = tangle_trial((tangle){.seed = 7, .bodies = 200, .contacts = 100, .joints = 10});
    memset(t.params.gravity, 0, sizeof t.params.gravity);
    t.params.substeps = 3;
    for (uint32_t body = 1; body < t.counts[PER_BODY]; body++)
        VELOCITIES(&t)[body].linear[0] = 4.0f * FLT_MIN;
    return t;
}

static void expect_solution_in_this_mode(const solver_pair *pair, const trial *input,
                                         const trial *expected)
{
    trial on_host = trial_copy(input), on_device = trial_copy(input);
    volatile float tiny = FLT_MIN;
    int rounding = fegetround();
    bool flushes = tiny / 2.0f == 0.0f;
    assert_ok(pair->host, trial_call(pair->host, &on_host));
    bool kept = fegetround() == rounding && (tiny / 2.0f == 0.0f) == flushes;
    assert_ok(pair->device, trial_call(pair->device, &on_device));
    enter_default_float_mode();
    assert_true(kept);
    assert_trials_equal(&on_host, expected);
    assert_trials_equal(&on_device, expected);
    trial_free(&on_host);
    trial_free(&on_device);
}

static void the_callers_float_mode_does_not_matter(void **state)
{
    solver_pair *pair = *state;
    trial input = drifting_trial(), expected = trial_solved(&input);
    /* A driver's threads may inherit the mode in which they start. */
    expect_solution(pair->device, &input, &expected, false);
    assert_int_equal(fesetround(FE_UPWARD), 0);
    expect_solution_in_this_mode(pair, &input, &expected);
#ifdef __SSE__
    enum { FLUSH_TO_ZERO = 0x8000, DENORMALS_ARE_ZERO = 0x40 };
    _mm_setcsr(_mm_getcsr() | FLUSH_TO_ZERO | DENORMALS_ARE_ZERO);
    expect_solution_in_this_mode(pair, &input, &expected);
#endif
    trial_free(&input);
    trial_free(&expected);
}

int run_same_bits_tests(solver_pair *pair)
{
    const struct CMUnitTest same_bits[] = {
        cmocka_unit_test_prestate(devices_entry_points_and_repeats_agree, pair),
        cmocka_unit_test_prestate(the_order_of_manifolds_does_not_matter, pair),
        cmocka_unit_test_prestate(nor_where_only_their_points_tell_them_apart, pair),
        cmocka_unit_test(without_the_sort_it_does),
        cmocka_unit_test_prestate(lone_points_do_not_depend_on_their_neighbours, pair),
        cmocka_unit_test_prestate(asking_for_outputs_changes_no_others, pair),
        cmocka_unit_test_prestate(a_wrong_guess_changes_only_the_launches, pair),
        cmocka_unit_test_prestate(solves_may_be_enqueued_without_waiting, pair),
        cmocka_unit_test_prestate(both_sides_of_each_threshold_agree, pair),
        cmocka_unit_test_prestate(the_callers_float_mode_does_not_matter, pair),
    };
    return cmocka_run_group_tests(same_bits, NULL, NULL);
}
