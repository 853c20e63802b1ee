/* Bad arguments are refused with their cause, and with the caller's data untouched. */
#include "trial.h"

#include <math.h>

#define INVALID B3SOLVER_ERROR_INVALID_ARGUMENT

/* Runs `check` on a valid trial at every entry point of both solvers. The check makes calls that
 * must be refused; afterwards the data must be as it was, and must solve as ever. */
static void at_every_entry_point(void **state, void (*check)(b3solver *solver, const trial *valid))
{
    const solver_pair *pair = *state;
    for (int i = 0; i < 2 * ENTRY_POINTS; i++) {
        b3solver *solver = i < ENTRY_POINTS ? pair->device : pair->host;
        int entry = i % ENTRY_POINTS;
        trial t = trial_islands(IS_BULLET3(entry), 2);
        trial original = trial_copy(&t), expected = trial_solved(&t);
        if (IN_BUFFERS(entry))
            trial_upload(solver, &t);
        check(solver, &t);
        trial_download(solver, &t);
        assert_trials_equal(&t, &original);
        assert_ok(solver, trial_solve(solver, &t, IN_BUFFERS(entry), NULL));
        assert_trials_equal(&t, &expected);
        trial_free(&t);
        trial_free(&original);
        trial_free(&expected);
    }
}

#define TEST_EVERYWHERE(name)                                                                      \
    static void check_##name(b3solver *solver, const trial *valid);                                \
    static void name(void **state)                                                                 \
    {                                                                                              \
        at_every_entry_point(state, check_##name);                                                 \
    }                                                                                              \
    static void check_##name(b3solver *solver, const trial *valid)

/* Expects a refusal of the valid trial, here called `t`, after `change`. */
#define EXPECT(change, status, words)                                                              \
    do {                                                                                           \
        trial t = *valid;                                                                          \
        (change);                                                                                  \
        assert_refused(solver, trial_call(solver, &t), status, words);                             \
    } while (0)

TEST_EVERYWHERE(bad_parameters)
{
    const float values[] = {NAN, INFINITY, -INFINITY, -1.0f};
    for (size_t i = 0; i < COUNT_OF(values); i++) {
#define EXPECT_BAD(field) EXPECT(t.params.field = values[i], INVALID, #field)
        EXPECT_BAD(dt);
        EXPECT_BAD(max_push_speed);
        EXPECT_BAD(bounce_threshold);
        EXPECT_BAD(cell_size);
        if (valid->bullet3)
            continue;
        EXPECT_BAD(contact_hertz);
        EXPECT_BAD(contact_damping_ratio);
        EXPECT_BAD(joint_hertz);
        EXPECT_BAD(joint_damping_ratio);
        if (!isfinite(values[i]))
            EXPECT(t.params.gravity[i] = values[i], INVALID, "gravity");
    }
    EXPECT(t.params.size = 0, INVALID, "size");
    EXPECT(t.params.flags = 0x80000000u, INVALID, "flags");
    if (!valid->bullet3)
        EXPECT(t.params.substeps = 0, INVALID, "substeps");
}

TEST_EVERYWHERE(counts_past_the_limits)
{
    EXPECT(t.counts[PER_BODY] = B3SOLVER_MAX_BODIES + 1, B3SOLVER_ERROR_LIMIT, "MAX_BODIES");
    EXPECT(t.counts[PER_CONTACT] = UINT32_MAX, B3SOLVER_ERROR_LIMIT, "MAX_CONTACTS");
    EXPECT(t.params.iterations = B3SOLVER_MAX_ITERATIONS + 1, B3SOLVER_ERROR_LIMIT, "iterations");
    if (valid->bullet3)
        return;
    EXPECT(t.counts[PER_JOINT] = B3SOLVER_MAX_CONTACTS, B3SOLVER_ERROR_LIMIT, "MAX_CONTACTS");
    EXPECT(t.counts[PER_ROW] = B3SOLVER_MAX_ROWS + 1, B3SOLVER_ERROR_LIMIT, "MAX_ROWS");
    EXPECT(t.params.substeps = B3SOLVER_MAX_SUBSTEPS + 1, B3SOLVER_ERROR_LIMIT, "substeps");
}

TEST_EVERYWHERE(missing_arrays)
{
    for (caller_array array = 0; array < ARRAY_COUNT; array++) {
        const array_kind *kind = &b3solver_array_kinds[array];
        if (valid->host[array] && kind->required)
            EXPECT((t.host[array] = NULL, t.device[array] = NULL), INVALID, kind->name);
    }
    assert_int_equal(trial_call(NULL, valid), INVALID);
    assert_refused(solver, b3solver_solve_contacts(solver, NULL, NULL), INVALID, "problem");
    b3solver_problem uninitialised = {0};
    assert_refused(solver, b3solver_solve_contacts(solver, NULL, &uninitialised), INVALID, "size");
    b3solver_problem from_the_future = B3SOLVER_PROBLEM_INIT;
    from_the_future.reserved = 1;
    assert_refused(solver, b3solver_solve_contacts(solver, NULL, &from_the_future), INVALID,
                   "reserved");
}

static void expect_buffer_refused(b3solver *solver, const trial *valid, caller_array array,
                                  cl_context context, cl_mem_flags flags, size_t missing,
                                  const char *words)
{
    size_t bytes = (size_t)job_array_bytes(valid, array) - missing;
    cl_mem buffer = clCreateBuffer(context, flags, bytes, NULL, NULL);
    assert_non_null(buffer);
    EXPECT(t.device[array] = buffer, INVALID, words);
    EXPECT(t.device[array] = buffer, INVALID, b3solver_array_kinds[array].name);
    test_release_buffer(buffer);
}

static cl_context other_context(const b3solver *solver)
{
    b3solver_device_info info = B3SOLVER_DEVICE_INFO_INIT;
    assert_ok(solver, b3solver_get_device(solver, &info));
    cl_context context = clCreateContext(NULL, 1, &info.id, NULL, NULL, NULL);
    assert_non_null(context);
    return context;
}

TEST_EVERYWHERE(unfit_buffers)
{
    if (!valid->on_device)
        return;
    cl_context ours = test_context(solver), foreign = other_context(solver);
    for (caller_array array = 0; array < ARRAY_COUNT; array++) {
        if (!valid->device[array])
            continue;
        expect_buffer_refused(solver, valid, array, ours, CL_MEM_READ_WRITE, 1, "too small");
        expect_buffer_refused(solver, valid, array, foreign, CL_MEM_READ_WRITE, 0, "context");
        if (b3solver_array_kinds[array].written)
            expect_buffer_refused(solver, valid, array, ours, CL_MEM_READ_ONLY, 0, "read-only");
        expect_buffer_refused(solver, valid, array, ours, CL_MEM_WRITE_ONLY, 0, "write-only");
    }
    clReleaseContext(foreign);
}

/* The solver would overwrite indices that it has checked. */
TEST_EVERYWHERE(overlapping_arrays)
{
    caller_array written = valid->bullet3 ? ARRAY_BULLET3_BODIES : ARRAY_IMPULSES;
    caller_array read = valid->bullet3 ? ARRAY_BULLET3_CONTACTS : ARRAY_CONTACTS;
    EXPECT((t.host[written] = t.host[read], t.device[written] = t.device[read]), INVALID,
           "overlap");
}

TEST_EVERYWHERE(bad_wait_lists)
{
    if (!valid->on_device || valid->bullet3)
        return;
    b3solver_device_problem problem = trial_device_problem(valid);
    cl_event none = NULL, done = (cl_event)&none;
    assert_refused(solver, b3solver_enqueue_contacts(solver, NULL, &problem, 1, NULL, &done),
                   INVALID, "wait_list");
    assert_null(done);
    assert_refused(solver, b3solver_enqueue_contacts(solver, NULL, &problem, 1, &none, NULL),
                   INVALID, "wait_list");
}

TEST_EVERYWHERE(an_empty_problem_is_fine)
{
    trial empty = {.params = valid->params,
                   .bullet3 = valid->bullet3,
                   .on_device = valid->on_device,
                   .static_index = -1};
    assert_ok(solver, trial_call(solver, &empty));
    assert_ok(solver, b3solver_wait(solver, NULL));
}

static void inputs_may_be_read_only(void **state)
{
    b3solver *solver = ((solver_pair *)*state)->device;
    test_need_device(solver);
    for (int bullet3 = 0; bullet3 < 2; bullet3++) {
        trial t = trial_islands(bullet3, 2), expected = trial_solved(&t);
        for (caller_array array = 0; array < ARRAY_COUNT; array++) {
            cl_mem_flags access =
                b3solver_array_kinds[array].written ? CL_MEM_READ_WRITE : CL_MEM_READ_ONLY;
            if (t.host[array])
                t.device[array] =
                    clCreateBuffer(test_context(solver), access | CL_MEM_COPY_HOST_PTR,
                                   (size_t)job_array_bytes(&t, array), t.host[array], NULL);
        }
        t.on_device = true;
        assert_ok(solver, trial_solve(solver, &t, false, NULL));
        assert_trials_equal(&t, &expected);
        trial_free(&t);
        trial_free(&expected);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bad_parameters),           cmocka_unit_test(counts_past_the_limits),
        cmocka_unit_test(missing_arrays),           cmocka_unit_test(unfit_buffers),
        cmocka_unit_test(overlapping_arrays),       cmocka_unit_test(bad_wait_lists),
        cmocka_unit_test(an_empty_problem_is_fine), cmocka_unit_test(inputs_may_be_read_only),
    };
    return cmocka_run_group_tests(tests, trial_setup_pair, trial_teardown_pair);
}
