#include "pipeline/plan.h"

#include "physics/step_setup.h"
#include "support/float_mode.h"
#include "support/integers.h"
#include "sweep/held_islands.h"

enum { LATER_SHARE = 2 }; /* the first grid has this many times the buckets of each other */

#define DEFAULT_REST_SPEED 0.05f
#define DEFAULT_REST_TIME 0.5f

bool b3solver_can_hold_islands(const runtime *rt, bool has_joints)
{
    uint32_t items = shifted_size(rt, rt->tuning->held[has_joints].group);
    return rt->tuning->wide_groups && rt->most_passes == 0 && items <= rt->group_limit &&
           held_bytes(items, has_joints) < rt->local_memory_bytes;
}

static bool holds_islands(const runtime *rt, const solve_setup *setup)
{
    const problem_size *size = &setup->capacity;
    bool has_joints = setup->flags & SETUP_JOINTS;
    if ((setup->flags & SETUP_NOT_PLAIN & ~SETUP_JOINTS) ||
        !b3solver_can_hold_islands(rt, has_joints))
        return false;
    return !has_joints || (size->units <= most_units_with_held_joints(rt) &&
                           size->rows <= most_held_rows(size->units));
}

static void choose_island_buckets(const runtime *rt, solve_plan *plan, uint32_t units_a_core)
{
    solve_setup *setup = &plan->setup;
    const tuning *t = rt->tuning;
    uint32_t places = t->contact_island_bucket;
    plan->holds_islands = holds_islands(rt, setup);
    if (plan->holds_islands)
        places = t->held[(setup->flags & SETUP_JOINTS) != 0].bucket;
    else if (setup->flags & SETUP_JOINTS)
        places = min_u32(max_u32(units_a_core / t->team_groups_a_core, t->island_bucket),
                         t->full_island_bucket);
    setup->bucket_places = shifted_size(rt, places);
    setup->island_buckets = b3solver_island_buckets(setup, rt, places);
}

static void choose_buckets(const runtime *rt, solve_plan *plan, uint32_t expected)
{
    solve_setup *setup = &plan->setup;
    uint32_t units = apparent_size(rt, expected);
    uint32_t cores = max_u32(rt->device.compute_units, 1);
    const tuning *t = rt->tuning;
    uint32_t buckets = 1, full = setup->step.integrator == INTEGRATE_SUBSTEPS
                                     ? t->full_substep_bucket
                                     : t->full_bucket;
    if (units > t->one_group_units)
        buckets =
            max_u32(units / full, min_u32(units / t->small_bucket, t->buckets_a_core * cores));
    setup->first_grid_buckets = max_u32(buckets, 1);
    plan->usual_bucket = 2 * expected / setup->first_grid_buckets;
    setup->later_buckets = max_u32(
        min_u32(divide_up(setup->first_grid_buckets, LATER_SHARE), t->buckets_a_core * cores),
        divide_up(setup->first_grid_buckets, t->full_later_share));
    plan->one_group = apparent_size(rt, setup->capacity.units) <= t->one_group_units &&
                      setup->capacity.bodies <= 4 * t->one_group_units;
    setup->bucket_places = 1;
    if (setup->step.integrator == INTEGRATE_SUBSTEPS)
        choose_island_buckets(rt, plan, units / cores);
}

static u32 setup_flags(const solve_job *job)
{
    uint32_t asked = job->params.flags;
    bool steps = !job->bullet3 && job->params.dt > 0.0f;
    return (asked & B3SOLVER_FLAG_NO_SORT ? 0 : SETUP_SORT) |
           (asked & B3SOLVER_FLAG_GLOBAL_BATCHES ? SETUP_GLOBAL_BATCHES : 0) |
           (job_has(job, ARRAY_SURFACES) ? SETUP_SURFACES : 0) |
           (job_has(job, ARRAY_MATERIALS) ? SETUP_SURFACES | SETUP_MATERIALS : 0) |
           (asked & B3SOLVER_FLAG_MOVE_BODIES ? SETUP_MOVES_BODIES : 0) |
           (job->counts[PER_JOINT] > 0 ? SETUP_JOINTS : 0) |
           (job->counts[PER_TYPED_JOINT] > 0 ? SETUP_JOINTS | SETUP_TYPED_JOINTS : 0) |
           (job_has(job, ARRAY_ORIENTATIONS) ? SETUP_ORIENTATIONS : 0) |
           (steps || job_has(job, ARRAY_WARM_STARTS) ? SETUP_DRIFT : 0) |
           (job_has(job, ARRAY_IMPULSES) ? SETUP_TOTALS : 0);
}

/* Where only the device has the counts, buckets are cut for about as many units as there were. */
static uint32_t expected_units(const solve_job *job, const solve_setup *setup,
                               const solve_status *earlier)
{
    uint32_t most = setup->capacity.units;
    if (!earlier || !job_has(job, ARRAY_COUNTS))
        return most;
    return min_u32(max_u32(earlier->units, most / 16), most);
}

solve_plan b3solver_plan_job(const runtime *rt, const solve_job *job, const solve_status *earlier)
{
    const b3solver_params *params = &job->params;
    solve_plan plan = {
        .setup = {.flags = setup_flags(job),
                  .rest_speed = params->rest_speed > 0.0f ? params->rest_speed : DEFAULT_REST_SPEED,
                  .rest_time = params->rest_time > 0.0f ? params->rest_time : DEFAULT_REST_TIME,
                  .static_index = job->static_index < 0 ? NONE : (u32)job->static_index,
                  .cell_size = params->cell_size}};
    solve_setup *setup = &plan.setup;
    b3solver_describe_arrays(job, setup);
    if (job->params.dt > 0.0f) {
        bool warm = job_has(job, ARRAY_WARM_STARTS) || job_has(job, ARRAY_ROW_WARM_STARTS);
        float_mode callers = enter_default_float_mode();
        setup->step = step_constants_of(
            &job->params, job->bullet3 ? INTEGRATE_VELOCITIES : INTEGRATE_SUBSTEPS, warm);
        restore_float_mode(&callers);
        if (rt->hurries_impacts)
            setup->step.impact_sweeps = setup->step.impact_rounds = 2;
        setup->flags |= setup->step.contact.frequency > 0.0f ? SETUP_SPRING : 0;
        setup->step.turns_joints = (setup->flags & SETUP_JOINTS) != 0;
    } else { /* a step of no time has no constraints to solve */
        setup->capacity = (problem_size){.bodies = setup->capacity.bodies};
    }
    setup->part_entries = rt->tuning->part_entries >> rt->size_shift;
    setup->task_slots = shifted_size(rt, rt->tuning->task_slots);
    setup->task_bodies = max_u32(rt->tuning->task_bodies >> rt->size_shift, MOST_LANES);
    setup->table_size = setup->capacity.bodies + setup->capacity.bodies / 4 + 1;
    choose_buckets(rt, &plan, expected_units(job, setup, earlier));
    if (setup->step.integrator == INTEGRATE_SUBSTEPS && !plan.one_group &&
        !(setup->flags & SETUP_NOT_PLAIN) && setup->capacity.units <= most_relayed_units(rt))
        setup->flags |= SETUP_RELAY;
    /* Without the determinism sort, only a stable sort keeps a bucket's order from the atomics. */
    if (rt->group_limit > 1 && (setup->flags & SETUP_SORT))
        setup->flags |= SETUP_COUNTS_KEYS;
    b3solver_plan_memory(&plan, rt);
    return plan;
}
