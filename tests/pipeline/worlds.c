/* With a fixed cell size, a world's bits depend neither on other worlds nor on its place. */
#include "suites.h"

#include <string.h>

enum { WORLD_COUNT = 4 };

/* They all lie at the same coordinates. The last has so many units that with it the others take the
 * path of many launches. */
static const tangle shapes[WORLD_COUNT] = {
    {.seed = 1, .worlds = 1, .bodies = 150, .contacts = 400, .joints = 20},
    {.seed = 2, .worlds = 1, .bodies = 120, .contacts = 500, .joints = 20, .hubs = 3},
    {.seed = 3,
     .worlds = 1,
     .bodies = 90,
     .contacts = 300,
     .joints = 5,
     .placing = PLACED_AT_RANDOM},
    {.seed = 4, .worlds = 1, .bodies = 1200, .contacts = 3200, .joints = 50, .hubs = 1},
};

typedef struct arrangement {
    uint32_t count;
    uint32_t worlds[8]; /* indices of `shapes` */
    bool one_ground;    /* every world stands on the first one's body 0 */
} arrangement;

static void renumber(uint32_t *body, uint32_t first_body, bool one_ground)
{
    if (*body != B3SOLVER_NO_BODY && !(one_ground && *body == 0))
        *body += first_body;
}

static void append_world(trial *all, const trial *world, uint32_t id, bool one_ground)
{
    const uint32_t *first = all->counts;
    for (caller_array array = 0; array < ARRAY_COUNT; array++) {
        if (world->host[array])
            memcpy(trial_record(all, array, first[b3solver_array_kinds[array].per]),
                   world->host[array], (size_t)job_array_bytes(world, array));
    }
    for (uint32_t i = 0; i < world->counts[PER_BODY]; i++)
        *(uint32_t *)trial_record(all, ARRAY_WORLD_IDS, first[PER_BODY] + i) = id;
    for (uint32_t i = 0; i < world->counts[PER_CONTACT]; i++) {
        b3solver_contact *contact = &CONTACTS(all)[first[PER_CONTACT] + i];
        renumber(&contact->body_a, first[PER_BODY], one_ground);
        renumber(&contact->body_b, first[PER_BODY], one_ground);
    }
    for (uint32_t i = 0; i < world->counts[PER_JOINT]; i++) {
        b3solver_joint *joint = &JOINTS(all)[first[PER_JOINT] + i];
        renumber(&joint->body_a, first[PER_BODY], one_ground);
        renumber(&joint->body_b, first[PER_BODY], one_ground);
        joint->first_row += first[PER_ROW];
    }
    for (job_count kind = 0; kind < COUNT_KINDS; kind++)
        all->counts[kind] += world->counts[kind];
}

/* Joins problems, or their solutions. The ids are in no order. */
static trial joined(const trial worlds[WORLD_COUNT], const arrangement *plan)
{
    trial all = {.params = worlds[0].params, .static_index = -1};
    for (caller_array array = 0; array < ARRAY_COUNT; array++) {
        uint64_t bytes = 0;
        for (uint32_t i = 0; i < plan->count; i++)
            bytes += job_array_bytes(&worlds[plan->worlds[i]], array);
        if (worlds[0].host[array])
            all.host[array] = test_array((size_t)bytes, 1);
    }
    for (uint32_t i = 0; i < plan->count; i++)
        append_world(&all, &worlds[plan->worlds[i]], ~i * 0x9E3779B1u, plan->one_ground);
    return all;
}

static void expect_independence(const solver_pair *pair, uint32_t flags, float cell_size)
{
    static const arrangement plans[] = {
        {1, {1}, false},
        {3, {2, 1, 0}, false},
        {4, {0, 1, 2, 3}, true},
        {7, {3, 1, 1, 2, 0, 2, 1}, false},
    };
    trial inputs[WORLD_COUNT], alone[WORLD_COUNT];
    for (int i = 0; i < WORLD_COUNT; i++) {
        inputs[i] = tangle_trial(shapes[i]);
        inputs[i].params.flags = flags;
        inputs[i].params.cell_size = cell_size;
        alone[i] = trial_solved(&inputs[i]);
    }
    for (size_t i = 0; i < COUNT_OF(plans); i++) {
        trial input = joined(inputs, &plans[i]), expected = joined(alone, &plans[i]);
        expect_solution(pair->host, &input, &expected, false);
        b3solver_report report = expect_solution(pair->device, &input, &expected, false);
        assert_true(report.crowded_bodies >= 3);
        assert_true(report.global_count > 0 || plans[i].count < WORLD_COUNT);
        trial_free(&input);
        trial_free(&expected);
    }
    for (int i = 0; i < WORLD_COUNT; i++) {
        trial_free(&inputs[i]);
        trial_free(&alone[i]);
    }
}

static void worlds_are_independent_in_small_cells(void **state)
{
    expect_independence(*state, 0, 4.0f);
}

/* Each of the small worlds fits one cell, which the large one overfills. */
static void worlds_are_independent_in_huge_cells(void **state)
{
    expect_independence(*state, 0, 1000.0f);
}

static void worlds_are_independent_in_global_batches(void **state)
{
    expect_independence(*state, B3SOLVER_FLAG_GLOBAL_BATCHES, 4.0f);
}

static void worlds_are_independent_without_the_sort(void **state)
{
    expect_independence(*state, B3SOLVER_FLAG_NO_SORT, 4.0f);
}

int run_world_tests(solver_pair *pair)
{
    const struct CMUnitTest worlds[] = {
        cmocka_unit_test_prestate(worlds_are_independent_in_small_cells, pair),
        cmocka_unit_test_prestate(worlds_are_independent_in_huge_cells, pair),
        cmocka_unit_test_prestate(worlds_are_independent_in_global_batches, pair),
        cmocka_unit_test_prestate(worlds_are_independent_without_the_sort, pair),
    };
    return cmocka_run_group_tests(worlds, NULL, NULL);
}
