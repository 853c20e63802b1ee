/* A wide group holds a bucket of small islands for as long as it can, which changes no bit. */
#include "suites.h"
#include "sweep/team.h"

#include <stdlib.h>

/* What became of the buckets. */
typedef struct bucket_fates {
    uint32_t finished, handed_over, refused;
} bucket_fates;

static void count_fates(void *user, runtime *rt, const launch *work, bool after)
{
    if (!after || work->kernel != KERNEL_SOLVE_HELD_ISLANDS)
        return;
    bucket_fates *fates = user;
    const solve_setup *setup = work->arguments[0].data;
    cl_mem scratch = ((const device_buffer *)work->arguments[2 + WORK_SCRATCH].data)->mem;
    solve_status status;
    phase *phases = test_array(setup->island_buckets, sizeof *phases);
    b3solver_read_mem(rt, &status, scratch, 0, sizeof status);
    b3solver_read_mem(rt, phases, scratch, sizeof(fquad) * setup->scratch.bucket_phases,
                      setup->island_buckets * sizeof *phases);
    assert_int_equal(b3solver_finish(rt), B3SOLVER_OK);
    for (uint32_t i = 0; i < status.island_places / setup->bucket_places; i++) {
        fates->finished += phases[i].kind == PHASE_END;
        fates->handed_over += phases[i].kind == PHASE_BODIES;
        fates->refused += phases[i].kind == PHASE_START;
    }
    free(phases);
}

/* Small worlds that start with no impact. With odd seeds they fall, and land within the step. Each
 * seed has other parameters and outputs. */
static trial calm_worlds(uint32_t seed)
{
    enum { BODIES = 1200 };
    tangle shape = {.seed = 4 * seed, .bodies = BODIES, .contacts = 1500, .plain = true};
    shape.worlds = BODIES / (3u << seed % 4);
    shape.hubs = seed % 3 == 2;
    trial t = tangle_trial(shape);
    for (uint32_t body = 0; body < BODIES; body++) {
        for (int axis = 0; axis < 3; axis++) {
            VELOCITIES(&t)[body].linear[axis] *= 0.01f;
            VELOCITIES(&t)[body].angular[axis] *= 0.01f;
        }
    }
    for (uint32_t body = 1; seed % 2 == 1 && body < BODIES; body++)
        VELOCITIES(&t)[body].linear[1] -= 1.0f;
    for (b3solver_contact *c = CONTACTS(&t); c < CONTACTS(&t) + shape.contacts; c++) {
        bool is_grounded = c->body_a - 1 >= BODIES || c->body_b - 1 >= BODIES;
        for (uint32_t i = 0; i < B3SOLVER_MAX_POINTS; i++)
            c->points[i].separation =
                seed % 2 == 1 && is_grounded ? 0.01f : 0.2f * c->points[i].separation;
    }
    t.params.flags = B3SOLVER_FLAG_CHECK | B3SOLVER_FLAG_RESIDUAL;
    t.params.max_substeps = seed % 4 == 0 ? 4 : 20;
    t.params.iterations = 1 + seed % 5 / 4;
    if (seed % 3 == 1)
        drop_array(&t, ARRAY_IMPULSES);
    if (seed % 6 == 3)
        drop_array(&t, ARRAY_WARM_STARTS);
    if (seed % 6 == 5)
        drop_array(&t, ARRAY_POSE_CHANGES);
    return t;
}

static void held_islands_have_the_hosts_bits(void **state)
{
    b3solver *solver = ((solver_pair *)*state)->device;
    if (!b3solver_can_hold_islands(&solver->rt))
        skip();
    bucket_fates fates = {0};
    test_seeds seeds = test_choose_seeds(6);
    for (uint32_t seed = seeds.first; seed < seeds.end; seed++) {
        trial input = calm_worlds(seed);
        solver->pipeline.outcome.any_known = false;
        solver->rt.observer = count_fates;
        solver->rt.observer_user = &fates;
        expect_hosts_solution(solver, &input);
        solver->rt.observer = NULL;
        trial_free(&input);
    }
    print_message("buckets: %u finished, %u handed over, %u refused\n", fates.finished,
                  fates.handed_over, fates.refused);
    assert_true(fates.finished > 0 && fates.handed_over > 0 && fates.refused > 0);
}

int run_held_tests(solver_pair *pair)
{
    const struct CMUnitTest held[] = {
        cmocka_unit_test_prestate(held_islands_have_the_hosts_bits, pair),
    };
    return cmocka_run_group_tests(held, NULL, NULL);
}
