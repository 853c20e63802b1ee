/* Querying, reserving and limiting memory, and that it stays flat. */
#include "api/solver.h"
#include "pipeline/plan.h"
#include "shim.h"
#include "trial.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef __GLIBC__
#include <malloc.h>
#endif

static b3solver_options options_for(bool host)
{
    b3solver_options options = test_options();
    if (host)
        options.device = "host";
    return options;
}

static b3solver_capacity capacity_of(const trial *t)
{
    b3solver_capacity capacity = B3SOLVER_CAPACITY_INIT;
    capacity.uses = B3SOLVER_USE_HOST_ARRAYS | B3SOLVER_USE_SURFACES | B3SOLVER_USE_IMPULSES;
    capacity.uses |= t->bullet3 ? B3SOLVER_USE_BULLET3 : 0;
    capacity.body_count = t->counts[PER_BODY];
    capacity.contact_count = t->counts[PER_CONTACT];
    capacity.joint_count = t->counts[PER_JOINT];
    capacity.row_count = t->counts[PER_ROW];
    return capacity;
}

/* Returns the working memory held afterwards. Only the library's own buffers are counted. */
static uint64_t solve_copy(b3solver *solver, const trial *input, bool in_buffers)
{
    trial t = trial_copy(input);
    if (in_buffers)
        trial_upload(solver, &t);
    b3solver_report report = B3SOLVER_REPORT_INIT;
    shim.armed = true;
    assert_ok(solver, trial_call(solver, &t));
    assert_ok(solver, b3solver_wait(solver, &report));
    shim.armed = false;
    trial_free(&t);
    return report.memory_bytes;
}

/* The first trial is the largest. */
static void expect_no_allocation(bool host, const trial *trials, size_t count)
{
    counted_memory memory = {0};
    b3solver_options options = options_for(host);
    trial_count_memory(&options, &memory);
    b3solver *solver = test_create_solver(&options);
    assert_ok(solver, b3solver_enable_bullet3_cache(solver, 1));
    b3solver_capacity capacity = capacity_of(&trials[0]);
    uint64_t bytes = 0, calls = memory.calls;
    assert_ok(solver, b3solver_query_memory(solver, &capacity, &bytes));
    assert_int_equal(memory.calls, calls);
    assert_ok(solver, b3solver_reserve(solver, &capacity));

    uint64_t allocations = memory.calls + shim.buffers_created;
    for (size_t i = 0; i < 2 * count; i++) {
        assert_true(trials[i / 2].counts[PER_BODY] <= capacity.body_count);
        assert_true(trials[i / 2].counts[PER_CONTACT] <= capacity.contact_count);
        assert_int_equal(solve_copy(solver, &trials[i / 2], i % 2), bytes);
    }
    assert_int_equal(memory.calls + shim.buffers_created, allocations);
    b3solver_destroy(solver);
    assert_int_equal(memory.live, 0);
}

static void nothing_is_allocated_within_a_reserve(void **state)
{
    (void)state;
    trial trials[] = {trial_islands(false, 150), trial_native("bricks", 6),
                      trial_native("tray", 30),  trial_native("equal", 4),
                      trial_islands(true, 700),  trial_bullet3("tray", 55),
                      trial_islands(true, 1)};
    for (int host = 0; host < 2; host++) {
        expect_no_allocation(host, trials, 4);
        expect_no_allocation(host, trials + 4, 3);
    }
    for (size_t i = 0; i < COUNT_OF(trials); i++)
        trial_free(&trials[i]);
}

static solve_job job_of_counts(const uint32_t counts[COUNT_KINDS], bool has_surfaces)
{
    static char present;
    solve_job job = {.params = B3SOLVER_PARAMS_INIT, .static_index = -1};
    memcpy(job.counts, counts, sizeof job.counts);
    job.host[ARRAY_SURFACES] = has_surfaces ? &present : NULL;
    return job;
}

/* Buckets are cut by a call's size and by what it has, so the smaller call may have more. */
static void no_buffer_shrinks_as_a_call_grows(void **state)
{
    const tuning *const tunings[] = {&b3solver_gpu_tuning, &b3solver_cpu_tuning,
                                     &b3solver_host_tuning};
    runtime rt = ((solver_pair *)*state)->host->rt;
    rt.group_limit = 256;
    rt.local_memory_bytes = 48 << 10;
    test_rng rng = {1};
    for (uint32_t i = 0; i < 30000; i++) {
        rt.tuning = tunings[i % 3];
        rt.most_passes = i / 3 % 2 * WATCHED_PASSES;
        rt.device.compute_units = 1 + test_random_below(&rng, 140);
        uint32_t more[COUNT_KINDS], less[COUNT_KINDS], scale = 64u << test_random_below(&rng, 15);
        for (job_count per = 0; per < COUNT_KINDS; per++) {
            uint32_t way = test_random_below(&rng, 3);
            more[per] = test_random_below(&rng, per <= PER_CONTACT || i % 5 == 0 ? scale : 3);
            less[per] = way == 0   ? more[per]
                        : way == 1 ? 0
                                   : test_random_below(&rng, more[per] + 1);
        }
        solve_job large = job_of_counts(more, i % 7 < 3), small = job_of_counts(less, i % 7 == 0);
        solve_plan of_large = b3solver_plan_job(&rt, &large, NULL);
        solve_plan of_small = b3solver_plan_job(&rt, &small, NULL);
        for (int buffer = 0; buffer < PIPELINE_BUFFERS; buffer++)
            assert_in_range(of_small.bytes[buffer], 0, of_large.bytes[buffer]);
    }
}

static void the_queried_size_is_the_least_limit(void **state)
{
    const solver_pair *pair = *state;
    trial t = trial_islands(false, 100), small = trial_islands(false, 1), original = trial_copy(&t);
    b3solver_capacity capacity = capacity_of(&t);
    for (int host = 0; host < 2; host++) {
        b3solver *asked = host ? pair->host : pair->device;
        b3solver_options options = options_for(host);
        assert_ok(asked, b3solver_query_memory(asked, &capacity, &options.memory_limit));
        char needed[32];
        snprintf(needed, sizeof needed, "%" PRIu64, options.memory_limit);
        b3solver *solver = test_create_solver(&options);
        solve_copy(solver, &small, false);
        assert_true(solve_copy(solver, &t, false) <= options.memory_limit);
        b3solver_destroy(solver);

        options.memory_limit--;
        solver = test_create_solver(&options);
        assert_refused(solver, b3solver_reserve(solver, &capacity), B3SOLVER_ERROR_OUT_OF_MEMORY,
                       needed);
        b3solver_destroy(solver);

        options.memory_limit /= 2;
        solver = test_create_solver(&options);
        assert_refused(solver, trial_call(solver, &t), B3SOLVER_ERROR_OUT_OF_MEMORY,
                       "memory_limit");
        assert_trials_equal(&t, &original);
        solve_copy(solver, &small, false);
        b3solver_destroy(solver);
    }
    trial_free(&t);
    trial_free(&small);
    trial_free(&original);
}

/* The worst case has a body for each manifold. A first solve is given a little room to spare. */
static void a_manifold_takes_at_most_560_bytes(void **state)
{
    (void)state;
    trial input = trial_native("worlds", 1000);
    free(input.host[ARRAY_SURFACES]);
    input.host[ARRAY_SURFACES] = NULL;
    b3solver *solver = test_create_solver(NULL);
    assert_in_range(solve_copy(solver, &input, true), 1, 560 * input.counts[PER_CONTACT]);
    b3solver_destroy(solver);
    trial_free(&input);
}

static void memory_is_linear_up_to_the_limits(void **state)
{
    b3solver *solver = ((solver_pair *)*state)->device;
    b3solver_capacity capacity = B3SOLVER_CAPACITY_INIT;
    uint64_t million = 0, largest = 0;
    capacity.body_count = capacity.contact_count = 1 << 20;
    assert_ok(solver, b3solver_query_memory(solver, &capacity, &million));
    capacity.body_count = B3SOLVER_MAX_BODIES;
    capacity.contact_count = B3SOLVER_MAX_CONTACTS;
    assert_ok(solver, b3solver_query_memory(solver, &capacity, &largest));
    assert_in_range(largest, 56 * million, 65 * million);

    capacity.joint_count = 1;
    assert_refused(solver, b3solver_reserve(solver, &capacity), B3SOLVER_ERROR_LIMIT,
                   "MAX_CONTACTS");
    assert_status(solver, b3solver_query_memory(solver, &capacity, &largest), B3SOLVER_ERROR_LIMIT);
    assert_status(solver, b3solver_reserve(solver, NULL), B3SOLVER_ERROR_INVALID_ARGUMENT);
    capacity.joint_count = 0;
    assert_status(solver, b3solver_query_memory(solver, &capacity, NULL),
                  B3SOLVER_ERROR_INVALID_ARGUMENT);
}

/* All that the process has from malloc, the driver's share included; 0 where that is unknown. */
static uint64_t heap_bytes(void)
{
#if defined(__GLIBC__) && (__GLIBC__ > 2 || __GLIBC_MINOR__ >= 33)
    struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
#else
    return 0;
#endif
}

static void ten_thousand_steps_leave_memory_flat(void **state)
{
    (void)state;
    enum { WARM_UP = 500, STEPS = 10000 };
    counted_memory memory = {0};
    b3solver_options options = test_options();
    trial_count_memory(&options, &memory);
    b3solver *solver = test_create_solver(&options);
    assert_ok(solver, b3solver_enable_bullet3_cache(solver, 1));
    trial largest[] = {trial_islands(false, 3), trial_islands(true, 12)};
    for (int entry = 0; entry < ENTRY_POINTS; entry++)
        solve_copy(solver, &largest[IS_BULLET3(entry)], IN_BUFFERS(entry));

    test_rng rng = {1};
    uint64_t held = 0, heap = 0, allocations = memory.calls + shim.buffers_created;
    int64_t objects = 0;
    for (int i = -WARM_UP; i < STEPS; i++) {
        uint32_t entry = test_random_below(&rng, ENTRY_POINTS);
        trial part = largest[IS_BULLET3(entry)];
        part.params.substeps = part.params.iterations = 1;
        part.counts[PER_CONTACT] = test_random_below(&rng, part.counts[PER_CONTACT] + 1);
        part.counts[PER_JOINT] = test_random_below(&rng, part.counts[PER_JOINT] + 1);
        uint64_t now = solve_copy(solver, &part, IN_BUFFERS(entry));
        if (i == 0) {
            held = now;
            heap = heap_bytes();
            objects = shim.live_objects;
        }
        assert_true(i < 0 || (now == held && shim.live_objects == objects));
    }
    assert_int_equal(memory.calls + shim.buffers_created, allocations);
    int64_t growth = (int64_t)(heap_bytes() - heap);
    print_message("the heap grew by %" PRId64 " bytes\n", growth);
    assert_true(growth < 16 * STEPS); /* less than the smallest block a step */
    b3solver_destroy(solver);
    trial_free(&largest[0]);
    trial_free(&largest[1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nothing_is_allocated_within_a_reserve),
        cmocka_unit_test(no_buffer_shrinks_as_a_call_grows),
        cmocka_unit_test(the_queried_size_is_the_least_limit),
        cmocka_unit_test(a_manifold_takes_at_most_560_bytes),
        cmocka_unit_test(memory_is_linear_up_to_the_limits),
        cmocka_unit_test(ten_thousand_steps_leave_memory_flat),
    };
    shim_reuse();
    int failures = cmocka_run_group_tests(tests, trial_setup_pair, trial_teardown_pair);
    shim_reset();
    return failures;
}
