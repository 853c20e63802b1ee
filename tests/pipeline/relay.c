/* Where groups can wait for each other, wide ones sweep the grids as a relay. That changes no bit.
 */
#include "backend/device.h"
#include "suites.h"

#include <b3solver/capture.h>

#include <math.h>
#include <string.h>

enum { LEAST_CORES = 8 }; /* that relay problems of this size */

/* PoCL's wide groups can wait too, but only its groups of one are set to. */
void build_relay_where_possible(b3solver *solver)
{
    runtime *rt = &solver->rt;
    rt->builds_relay |= rt->group_limit > 1 && strcmp(rt->device.platform, POCL_PLATFORM) == 0;
}

static b3solver *relaying_solver(void **state)
{
    b3solver *solver = ((solver_pair *)*state)->device;
    runtime *rt = &solver->rt;
    if (!rt->builds_relay || rt->group_limit == 1)
        skip();
    rt->groups_can_wait = true;
    if (rt->device.compute_units < LEAST_CORES)
        rt->device.compute_units = LEAST_CORES;
    return solver;
}

static void a_sweep_is_one_phase(void **state)
{
    b3solver *solver = relaying_solver(state);
    trial input = trial_native("bricks", 9);
    drop_array(&input, ARRAY_SURFACES);
    expect_hosts_solution(solver, &input);
    const solve_status *status = &solver->pipeline.outcome.known;
    assert_in_range(status->phases, 1, status->passes);
    trial_free(&input);
}

/* These have impacts, crowds, global batches, and islands that are small or sit passes out. */
static trial tangled(uint32_t seed)
{
    tangle shape = {.seed = seed, .bodies = 1500, .contacts = 3600, .plain = true};
    shape.hubs = seed % 3;
    shape.worlds = seed % 5 == 2 ? 2 : 0;
    trial t = tangle_trial(shape);
    t.params.flags = B3SOLVER_FLAG_CHECK | B3SOLVER_FLAG_RESIDUAL;
    t.params.cell_size = seed % 2 ? 4.0f : 0.0f;
    t.params.max_substeps = seed % 4 == 2 ? 18 : 3;
    t.params.iterations = 1 + seed % 4 / 3;
    if (seed % 3 == 1)
        drop_array(&t, ARRAY_IMPULSES);
    return t;
}

static void relays_have_the_hosts_bits(void **state)
{
    b3solver *solver = relaying_solver(state);
    test_seeds seeds = test_choose_seeds(4);
    uint32_t usual = solver->rt.most_passes;
    for (uint32_t seed = seeds.first; seed < seeds.end; seed++) {
        trial input = tangled(seed);
        assert_true(b3solver_plan_job(&solver->rt, &input, NULL).setup.flags & SETUP_RELAY);
        solver->rt.most_passes = seed % 4 == 3 ? 5 : usual;
        expect_hosts_solution(solver, &input);
        solver->rt.most_passes = usual;
        trial_free(&input);
    }
}

/* A body would wait for ever at a manifold that had a slot and then was left out. */
static void bad_manifolds_hold_up_nothing(void **state)
{
    b3solver *solver = relaying_solver(state);
    trial found = tangled(0);
    for (uint32_t i = 0; i + 1 < found.counts[PER_CONTACT]; i += 7) {
        if (i % 2)
            CONTACTS(&found)[i].normal[0] = NAN;
        else
            CONTACTS(&found)[i] = CONTACTS(&found)[i + 1];
    }
    trial expected = trial_copy(&found);
    b3solver *host = ((solver_pair *)*state)->host;
    assert_status(host, trial_call(host, &expected), B3SOLVER_ERROR_BAD_RECORDS);
    assert_status(solver, trial_call(solver, &found), B3SOLVER_ERROR_BAD_RECORDS);
    assert_trials_equal(&found, &expected);
    trial_free(&found);
    trial_free(&expected);
}

/* The replay has the same count of phases only if it is a relay too. */
static void a_relay_replays_on_a_solver_that_has_none(void **state)
{
    b3solver *solver = relaying_solver(state), *other = test_create_solver(NULL);
    other->rt.builds_relay = false;
    trial input = trial_native("bricks", 9);
    drop_array(&input, ARRAY_SURFACES);
    b3solver_capture *capture = NULL;
    const uint32_t for_small_islands = 1;
    solver->pipeline.outcome.any_known = false; /* so that theirs comes first */
    assert_ok(solver, b3solver_capture_next_launch(solver, "solve_plain_step", for_small_islands));
    assert_ok(solver, trial_solve(solver, &input, true, NULL));
    assert_ok(solver, b3solver_take_capture(solver, &capture));
    assert_ok(other, b3solver_replay(other, capture, 0, NULL, NULL));
    b3solver_free_capture(capture);
    b3solver_destroy(other);
    trial_free(&input);
}

int run_relay_tests(solver_pair *pair)
{
    runtime *rt = &pair->device->rt;
    const struct CMUnitTest relay[] = {
        cmocka_unit_test_prestate(a_sweep_is_one_phase, pair),
        cmocka_unit_test_prestate(relays_have_the_hosts_bits, pair),
        cmocka_unit_test_prestate(bad_manifolds_hold_up_nothing, pair),
        cmocka_unit_test_prestate(a_relay_replays_on_a_solver_that_has_none, pair),
    };
    bool can_wait = rt->groups_can_wait;
    uint32_t cores = rt->device.compute_units;
    int failed = cmocka_run_group_tests(relay, NULL, NULL);
    rt->groups_can_wait = can_wait;
    rt->device.compute_units = cores;
    return failed;
}
