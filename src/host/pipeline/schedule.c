/* Launches the stages that decide the order of solving. */
#include "exchange/share.h"
#include "pipeline/stage.h"
#include "schedule/batch.h"
#include "schedule/link.h"
#include "support/integers.h"

void b3solver_link(const solve_run *run, target *on)
{
    uint32_t units = run->plan.setup.capacity.units;
    uint32_t apart = 0; /* the duties that a single thread does faster than all together */
    if (!on->tuning->wide_groups && b3solver_groups_for(on, units, 1) > 1)
        apart = on->cores < LEAST_JOINING_CORES ? LINK_COUNTS | LINK_JOINS : LINK_COUNTS;
    b3solver_launch_each(on, KERNEL_LINK_UNITS, units, (LINK_COUNTS | LINK_JOINS) & ~apart);
    b3solver_launch_each(on, KERNEL_COUNT_UNITS, apart & LINK_JOINS ? units : apart != 0, apart);
}

void b3solver_find_islands(const solve_run *run, target *on)
{
    const solve_setup *setup = &run->plan.setup;
    uint32_t bodies = setup->capacity.bodies;
    bool few =
        on->tuning->wide_groups && (!run->earlier || run->earlier->island_places < bodies / 2);
    if (setup->step.integrator == INTEGRATE_SUBSTEPS)
        b3solver_launch_each(on, KERNEL_SIZE_ISLANDS, few ? min_u32(bodies, FEW_ITEMS) : bodies, 0);
}

uint32_t b3solver_island_groups(const solve_run *run, const target *on)
{
    const solve_setup *setup = &run->plan.setup;
    uint32_t places = run->earlier ? run->earlier->island_places : NONE;
    uint32_t expected = divide_up(places, setup->bucket_places);
    uint32_t enough = on->tuning->team_groups_a_core * on->cores;
    return min_u32(setup->island_buckets, max_u32(expected + expected / 8, enough));
}

static bool has_counted_keys(const target *on)
{
    return !is_host(on) && (on->setup->flags & SETUP_COUNTS_KEYS);
}

/* Whether the group that finds the starts also puts the units in order. */
static bool places_alone(const target *on)
{
    return apparent_size(on->rt, on->setup->capacity.units) <= on->tuning->lone_placed_units;
}

/* See schedule/chains.cl. Check mode needs each stage by itself. */
static bool can_chain(const solve_run *run, const target *on)
{
    return has_counted_keys(on) && places_alone(on) && on->rt->groups_can_wait &&
           on->setup->capacity.units > 0 && !(run->job->params.flags & B3SOLVER_FLAG_CHECK);
}

/* How many units are worth launches of their own for their global batches. */
static uint32_t many_global_units(const solve_run *run, const target *on)
{
    const solve_setup *setup = on->setup;
    bool guessed = run->earlier && !(setup->flags & SETUP_GLOBAL_BATCHES);
    uint32_t expected = min_u32(guessed ? run->earlier->global_count : NONE, setup->capacity.units);
    bool many = !is_host(on) && apparent_size(on->rt, expected) > on->tuning->few_global_units;
    return many ? expected : 0;
}

static bool indexing_closes_keys(const solve_run *run, const target *on)
{
    return can_chain(run, on) && many_global_units(run, on) == 0;
}

static bool has_few_to_share(const solve_run *run)
{
    return run->plan.one_group || (run->earlier && run->earlier->crowd_count == 0);
}

static bool batching_shares(const solve_run *run, const target *on)
{
    return can_chain(run, on) && has_few_to_share(run);
}

static void close_keys(const target *on, kernel_id kernel, uint32_t groups, uint32_t value)
{
    uint32_t size = on->tuning->usual_group;
    on->kind->launch(on, kernel, (launch_shape){groups, size, 2 * size * sizeof(u32)},
                     value | (places_alone(on) ? GLOBAL_PLACES : 0));
}

void b3solver_find_cells(const solve_run *run, target *on)
{
    const tuning *t = on->tuning;
    uint32_t bodies = run->plan.setup.capacity.bodies, span = 1;
    launch_shape shape = {b3solver_groups_for(on, bodies, t->usual_group),
                          b3solver_size_for(on, KERNEL_PLACE_BODIES, t->usual_group),
                          GRID_COUNT * sizeof(u32)};
    if (t->wide_groups) {
        span = min_u32(1 + apparent_size(on->rt, bodies) / t->bodies_a_span, t->most_span);
        shape.groups = divide_up(GRID_COUNT * divide_up(bodies, span), shape.size);
    }
    on->kind->launch(on, KERNEL_PLACE_BODIES, shape, span);
    uint32_t indexed = max_u32(run->plan.setup.capacity.units, bodies);
    if (indexing_closes_keys(run, on))
        close_keys(on, KERNEL_INDEX_AND_CLOSE_KEYS,
                   b3solver_groups_for(on, indexed, t->usual_group), 0);
    else
        b3solver_launch_each(on, KERNEL_INDEX_UNITS, indexed, 0);
}

/* All launches but the last only save time: it gives the same result without them. */
void b3solver_batch_globally(const solve_run *run, target *on)
{
    const solve_setup *setup = &run->plan.setup;
    uint32_t many = many_global_units(run, on), value = many > 0 ? GLOBAL_RANKED : 0;
    b3solver_launch_each(on, KERNEL_RANK_GLOBAL_UNITS, many, 0);
    for (uint32_t round = 0; many > 0 && round < on->tuning->global_rounds; round++)
        b3solver_launch_each(on, KERNEL_BATCH_GLOBAL_ROUND, many, 0);
    if (has_counted_keys(on)) {
        close_keys(on, KERNEL_CLOSE_KEYS, !indexing_closes_keys(run, on), value);
        return;
    }
    /* So few units are all in small islands, unless they were told otherwise. */
    bool possible = setup->capacity.units > ONE_CELL_UNITS ||
                    (setup->flags & SETUP_GLOBAL_BATCHES) ||
                    setup->step.integrator != INTEGRATE_SUBSTEPS;
    launch_shape one = {possible && setup->capacity.units > 0, on->tuning->usual_group,
                        sizeof(u32)};
    on->kind->launch(on, KERNEL_FINISH_GLOBAL_BATCHES, one, value);
}

void b3solver_group(const solve_run *run, target *on)
{
    if (!has_counted_keys(on))
        on->kind->group(on, count_of_keys(on->setup), &run->work->sort_table);
    else if (!places_alone(on))
        b3solver_launch_each(on, KERNEL_PLACE_UNITS,
                             divide_up(on->setup->capacity.units, LOADED_AT_ONCE), 0);
}

/* How many units a wide group gets local memory for. The less, the more groups a GPU runs at once.
 * A larger bucket is batched slowly, so this leaves room above the largest of an earlier solve. */
static uint32_t local_capacity(const solve_run *run)
{
    enum { STEP = 64, OTHER_BYTES = 2 * LOCAL_BUCKET_BYTES /* a driver may take some too */ };
    uint64_t local_bytes = run->rt->local_memory_bytes;
    uint64_t room = (local_bytes - min_u64(local_bytes, OTHER_BYTES)) / LOCAL_UNIT_BYTES;
    uint32_t wanted = run->plan.setup.capacity.units;
    if (run->earlier && !run->plan.one_group)
        wanted =
            min_u32(wanted, max_u32(run->earlier->largest_bucket, run->plan.usual_bucket) / 2 * 3);
    wanted = min_u32((wanted / STEP + 2) * STEP, MOST_LOCAL_UNITS);
    return max_u32(STEP, (uint32_t)min_u64(wanted, room));
}

void b3solver_batch(const solve_run *run, target *on)
{
    const tuning *t = on->tuning;
    const solve_plan *plan = &run->plan;
    uint32_t capacity = t->wide_groups ? local_capacity(run) : 0;
    uint32_t size = max_u32(min_u32(plan->usual_bucket / t->batched_an_item, t->most_batch_group),
                            t->least_group);
    uint32_t groups = level_first_key(&plan->setup, LEVEL_ISLANDS) - MAX_BATCHES +
                      b3solver_island_groups(run, on);
    launch_shape shape = {plan->setup.capacity.units > 0 ? groups : 0,
                          plan->one_group ? t->usual_group : size,
                          LOCAL_BUCKET_BYTES + capacity * LOCAL_UNIT_BYTES};
    on->kind->launch(on, batching_shares(run, on) ? KERNEL_BATCH_AND_SHARE : KERNEL_BATCH_BUCKETS,
                     shape, capacity);
}

void b3solver_share(const solve_run *run, target *on)
{
    uint32_t units = run->plan.setup.capacity.units;
    if (units <= MAX_DEGREE || batching_shares(run, on))
        return;
    if (has_few_to_share(run)) {
        b3solver_launch_each(on, KERNEL_SHARE_CROWDS, 1, SHARE_WEIGH | SHARE_SAMPLE);
    } else {
        b3solver_launch_each(on, KERNEL_SHARE_CROWDS, units, SHARE_WEIGH);
        b3solver_launch_each(on, KERNEL_SHARE_CROWDS, units, SHARE_SAMPLE);
    }
}
