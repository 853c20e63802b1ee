/* Decides whether each group takes whole worlds through the step. See schedule/worlds.h. */
#include "pipeline/plan.h"
#include "schedule/worlds.h"
#include "support/integers.h"

enum {
    /* Every group that has worlds of its own looks through all of these for its share. */
    FEW_GLOBAL_UNITS = 256,
    FEW_CROWDS = 64,
};

void b3solver_plan_world_span(solve_plan *plan, const runtime *rt, const solve_job *job)
{
    solve_setup *setup = &plan->setup;
    if (!rt->queue || !job_has(job, ARRAY_WORLD_IDS) || plan->one_group ||
        setup->count.units == 0 || (setup->flags & SETUP_GLOBAL_BATCHES))
        return;
    uint64_t bodies = setup->count.bodies,
             units = max_u32(setup->count.units, setup->count.bodies / 2);
    uint32_t wanted = rt->tuning->world_bucket >> rt->size_shift;
    setup->world_span = max_u32((uint32_t)(wanted * bodies / units), LEAST_WORLD_SPAN);
    setup->world_reach =
        max_u32((uint32_t)(MAX_WORLD_BUCKET * bodies / units) / setup->world_span, 2) - 1;
}

static bool is_about(uint32_t earlier, uint32_t now)
{
    return earlier > now - now / 8 - 1 && earlier <= now + now / 8;
}

void b3solver_plan_worlds(solve_plan *plan, const runtime *rt, const solve_outcome *outcome)
{
    solve_setup *setup = &plan->setup;
    const solve_status *earlier = &outcome->known;
    if (is_about(outcome->faulty_world_bodies, setup->count.bodies))
        setup->world_span = 0;
    uint32_t enough = rt->tuning->wide_groups ? 1 : rt->device.compute_units >> rt->size_shift;
    if (setup->world_span == 0 || !outcome->any_known ||
        !is_about(earlier->world_bodies, setup->count.bodies) || earlier->world_buckets < enough ||
        earlier->global_count > FEW_GLOBAL_UNITS || earlier->crowd_count > FEW_CROWDS)
        return;
    setup->flags |= SETUP_APART;
    setup->first_grid_buckets = setup->later_buckets = world_bucket_count(setup);
    plan->usual_bucket = setup->count.units / max_u32(earlier->world_buckets, 1);
    plan->key_count = level_first_key(setup, LEVEL_UNUSED) + 1;
}
