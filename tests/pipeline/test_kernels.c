/* Reaches every kernel of the pipeline with as little work as it can, so that a simulator can look
 * for races and stray accesses. Check mode compares each stage with the host's. */
#include "api/solver.h"
#include "backend/launcher.h"
#include "backend/program.h"
#include "tangle.h"

#include <stdlib.h>

enum {
    MAGNIFIED = 6,       /* as a shift: a hundred units are dealt out like thousands */
    SIMULATED_GROUP = 16 /* a simulator spends as long on idle work-items as on busy ones */
};

typedef struct tour {
    b3solver *solver, *host;
    bool launched[KERNEL_COUNT];
    bool stops_after_batching;
    uint32_t capacity; /* in local memory, of the latest batching */
} tour;

static void note_launch(void *user, runtime *rt, const launch *work, bool after)
{
    tour *t = user;
    t->launched[work->kernel] |= after;
    if (work->kernel == KERNEL_BATCH_BUCKETS)
        t->capacity = *(const uint32_t *)work->arguments[1].data;
    if (t->stops_after_batching && work->kernel == KERNEL_CONVERT_COLD_BULLET3)
        b3solver_fail(&rt->errors, B3SOLVER_ERROR_LIMIT, "stopped by the test");
}

/* The CPUs that run the other tests may all lack the widest vectors. */
static void use_most_lanes(runtime *rt)
{
    b3solver_release_programs(rt);
    rt->lanes = MOST_LANES;
}

static int start_tour(void **state)
{
    tour *t = *state = test_array(1, sizeof *t);
    b3solver_options options = test_options();
    if (test_is_small())
        options.max_group_size = SIMULATED_GROUP;
    t->solver = test_create_solver(&options);
    if (test_is_small() && t->solver->rt.lanes > 1)
        use_most_lanes(&t->solver->rt);
    t->host = test_create_host_solver();
    t->solver->rt.hurries_impacts = t->host->rt.hurries_impacts = test_is_small();
    t->solver->rt.observer = note_launch;
    t->solver->rt.observer_user = t;
    return 0;
}

static int end_tour(void **state)
{
    b3solver_destroy(((tour *)*state)->solver);
    b3solver_destroy(((tour *)*state)->host);
    free(*state);
    return 0;
}

static trial checked_trial(tangle shape, uint32_t flags)
{
    trial input = tangle_trial(shape);
    input.params.flags |= flags | B3SOLVER_FLAG_CHECK;
    input.params.substeps = input.params.iterations = 1;
    input.params.max_substeps = 2;
    input.params.contact_hertz = shape.plain ? 0.0f : 30.0f;
    input.params.cell_size = 4.0f;
    return input;
}

static b3solver_report solve_checked(const tour *t, tangle shape, uint32_t flags, uint32_t shift)
{
    trial input = checked_trial(shape, flags);
    trial expected = trial_copy(&input);
    assert_ok(t->host, trial_call(t->host, &expected));
    t->solver->rt.size_shift = shift;
    b3solver_report report = expect_solution(t->solver, &input, &expected, false);
    t->solver->rt.size_shift = 0;
    trial_free(&expected);
    trial_free(&input);
    assert_true(report.crowded_bodies >= shape.hubs);
    /* Small islands need no global batches, and only the native API finds them. */
    assert_int_equal(report.global_count > 0,
                     shape.bullet3 || (flags & B3SOLVER_FLAG_GLOBAL_BATCHES));
    return report;
}

static void one_group_solves_native_records(void **state)
{
    tangle shape = {
        .seed = 1, .bodies = 40, .contacts = 80, .joints = 10, .typed_joints = 12, .hubs = 1};
    solve_checked(*state, shape, B3SOLVER_FLAG_RESIDUAL, 0);
}

static void one_group_solves_bullet3s_records(void **state)
{
    tangle shape = {.seed = 2, .bodies = 40, .contacts = 80, .hubs = 1, .bullet3 = true};
    solve_checked(*state, shape, 0, 0);
}

static void many_groups_solve_plain_contacts(void **state)
{
    tangle shape = {.seed = 3, .bodies = 60, .contacts = 90, .hubs = 1, .plain = true};
    solve_checked(*state, shape, B3SOLVER_FLAG_GLOBAL_BATCHES, MAGNIFIED);
}

static void many_groups_solve_surfaces_and_joints(void **state)
{
    tangle shape = {.seed = 4,
                    .bodies = 60,
                    .contacts = 140,
                    .joints = 16,
                    .typed_joints = 8,
                    .hubs = 2,
                    .rich = true};
    solve_checked(*state, shape, B3SOLVER_FLAG_GLOBAL_BATCHES, MAGNIFIED);
}

static void groups_solve_their_own_islands(void **state)
{
    tangle shape = {.seed = 7, .bodies = 60, .contacts = 90, .hubs = 1, .worlds = 3, .plain = true};
    solve_checked(*state, shape, 0, MAGNIFIED);
}

static void solve_held(const tour *t, trial input, uint32_t shift)
{
    runtime *rt = &t->solver->rt;
    drop_array(&input, ARRAY_SURFACES);
    input.params.flags = B3SOLVER_FLAG_CHECK;
    input.params.substeps = input.params.max_substeps = 2;
    trial expected = trial_copy(&input);
    assert_ok(t->host, trial_call(t->host, &expected));
    uint32_t usual = rt->most_passes;
    rt->most_passes = 0;
    rt->size_shift = shift;
    t->solver->pipeline.outcome.any_known = false;
    expect_solution(t->solver, &input, &expected, false);
    rt->size_shift = 0;
    rt->most_passes = usual;
    trial_free(&expected);
    trial_free(&input);
}

/* Some buckets fit a group of 8, and in one of those a cube lands. */
static void groups_hold_their_islands(void **state)
{
    trial input = trial_native("stacks", 6);
    for (uint32_t i = 0; i < input.counts[PER_CONTACT]; i++)
        for (uint32_t k = 0; CONTACTS(&input)[i].body_a % 10 == 5 && k < B3SOLVER_MAX_POINTS; k++)
            CONTACTS(&input)[i].points[k].separation = 0.011f;
    for (uint32_t body = 5; body < input.counts[PER_BODY]; body += 10)
        VELOCITIES(&input)[body].linear[1] = -1;
    solve_held(*state, input, 4);
}

/* The first four links of a bridge, with their crates, fit a group of 16. */
static void a_group_holds_its_joints(void **state)
{
    trial input = trial_native("jointed", 1);
    input.counts[PER_JOINT] = 4;
    solve_held(*state, input, 2);
}

/* Both robots land and skid. */
static void a_group_solves_its_trees(void **state)
{
    const tour *t = *state;
    trial input = trial_native("robots", 2);
    for (uint32_t body = 1; body < input.counts[PER_BODY]; body++)
        VELOCITIES(&input)[body].linear[0] = VELOCITIES(&input)[body].linear[1] = -1;
    input.params.flags = B3SOLVER_FLAG_CHECK;
    input.params.substeps = input.params.max_substeps = 2;
    trial expected = trial_copy(&input);
    assert_ok(t->host, trial_call(t->host, &expected));
    assert_int_equal(count_tree_joints(&expected), input.counts[PER_TYPED_JOINT]);
    expect_solution(t->solver, &input, &expected, false);
    trial_free(&expected);
    trial_free(&input);
}

/* It follows a solve with no bounces, so one group is left to take its impact. */
static void many_groups_solve_cells(void **state)
{
    tangle shape = {.seed = 8, .bodies = 60, .contacts = 90, .hubs = 1, .bullet3 = true};
    solve_checked(*state, shape, 0, MAGNIFIED);
}

/* The second time, the number of phases is known, and the radix sort groups the units. */
static void many_groups_solve_global_batches(void **state)
{
    tangle shape = {.seed = 5, .bodies = 100, .contacts = 110, .bullet3 = true};
    uint32_t flags = B3SOLVER_FLAG_GLOBAL_BATCHES;
    solve_checked(*state, shape, flags, MAGNIFIED);
    solve_checked(*state, shape, flags | B3SOLVER_FLAG_NO_SORT, MAGNIFIED);
}

static void launches_pause_and_take_over(void **state)
{
    runtime *rt = &((tour *)*state)->solver->rt;
    uint32_t usual = rt->most_passes;
    rt->most_passes = 9;
    tangle shape = {.seed = 9, .bodies = 30, .contacts = 40, .worlds = 3, .plain = true};
    solve_checked(*state, shape, 0, MAGNIFIED);
    rt->most_passes = usual;
}

/* Earlier buckets were small, so a group gets too little local memory for this one cell. Check mode
 * has compared the batches by the time that this stops. */
static void a_bucket_outgrows_local_memory(void **state)
{
    tour *t = *state;
    tangle shape = {.seed = 6, .bodies = 300, .contacts = 600, .bullet3 = true};
    trial input = checked_trial(shape, 0);
    input.params.cell_size = ONE_CELL_SIZE;
    t->stops_after_batching = true;
    t->solver->rt.size_shift = MAGNIFIED;
    b3solver_status status = trial_call(t->solver, &input);
    t->stops_after_batching = false;
    t->solver->rt.size_shift = 0;
    trial_free(&input);
    assert_refused(t->solver, status, B3SOLVER_ERROR_LIMIT, "stopped by the test");
    assert_true(t->capacity < 2 * shape.contacts / 3);
}

static void that_was_every_kernel(void **state)
{
    const tour *t = *state;
    for (kernel_id kernel = KERNEL_LOAD_BODIES; kernel < KERNEL_COUNT; kernel++) {
        bool unused = t->solver->rt.lanes > 1 ? kernel > KERNEL_CONVERT_COLD_BULLET3
                                              : kernel == KERNEL_COUNT_UNITS;
        /* A race detector cannot follow these. chains.c has them. */
        bool chained = kernel == KERNEL_INDEX_AND_CLOSE_KEYS || kernel == KERNEL_BATCH_AND_SHARE;
        if (!t->launched[kernel] && !unused && !chained)
            fail_msg("%s was not launched", b3solver_kernel_name(kernel));
    }
}

int main(int argc, char **argv)
{
    test_program_needs_device();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_group_solves_native_records),
        cmocka_unit_test(one_group_solves_bullet3s_records),
        cmocka_unit_test(many_groups_solve_plain_contacts),
        cmocka_unit_test(many_groups_solve_surfaces_and_joints),
        cmocka_unit_test(groups_solve_their_own_islands),
        cmocka_unit_test(groups_hold_their_islands),
        cmocka_unit_test(a_group_holds_its_joints),
        cmocka_unit_test(a_group_solves_its_trees),
        cmocka_unit_test(many_groups_solve_cells),
        cmocka_unit_test(many_groups_solve_global_batches),
        cmocka_unit_test(launches_pause_and_take_over),
        cmocka_unit_test(a_bucket_outgrows_local_memory),
        cmocka_unit_test(that_was_every_kernel),
    };
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    return cmocka_run_group_tests(tests, start_tour, end_tour);
}
