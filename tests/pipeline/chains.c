/* In a small solve, the last group of a launch does the work of the next. That changes no bit. */
#include "suites.h"

static void count_chained(void *user, runtime *rt, const launch *work, bool after)
{
    (void)rt;
    if (after &&
        (work->kernel == KERNEL_INDEX_AND_CLOSE_KEYS || work->kernel == KERNEL_BATCH_AND_SHARE))
        ++*(uint32_t *)user;
}

/* Each follows a solve with no crowds and no global batches, which leaves both to the last groups.
 */
static void last_groups_batch_globally_and_share_crowds(void **state)
{
    b3solver *solver = ((solver_pair *)*state)->device;
    runtime *rt = &solver->rt;
    if (!rt->builds_relay || rt->group_limit == 1)
        skip();
    bool can_wait = rt->groups_can_wait;
    rt->groups_can_wait = true;
    trial calm = trial_native("bricks", 2);
    drop_array(&calm, ARRAY_SURFACES);
    test_seeds seeds = test_choose_seeds(3);
    for (uint32_t seed = seeds.first; seed < seeds.end; seed++) {
        trial input = tangle_trial((tangle){
            .seed = seed, .bodies = 900, .contacts = 2600, .hubs = 1 + seed % 3, .plain = true});
        input.params.substeps = input.params.max_substeps = 2;
        input.params.cell_size = 4.0f;
        expect_hosts_solution(solver, &calm);
        uint32_t chained = 0;
        rt->observer = count_chained;
        rt->observer_user = &chained;
        expect_hosts_solution(solver, &input);
        rt->observer = NULL;
        const solve_status *status = &solver->pipeline.outcome.known;
        assert_true(chained >= 2 && status->crowd_count > 0 && status->global_count > 0);
        trial_free(&input);
    }
    trial_free(&calm);
    rt->groups_can_wait = can_wait;
}

int run_chain_tests(solver_pair *pair)
{
    const struct CMUnitTest chains[] = {
        cmocka_unit_test_prestate(last_groups_batch_globally_and_share_crowds, pair),
    };
    return cmocka_run_group_tests(chains, NULL, NULL);
}
