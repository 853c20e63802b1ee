/* Begins the step, once convert has gathered what each island demands: chooses the substeps, and
 * gives the bodies the first one's acceleration. A body with no units takes its whole step here. */
#ifndef B3SOLVER_EXCHANGE_BEGIN_H
#define B3SOLVER_EXCHANGE_BEGIN_H

#include "exchange/demands.h"
#include "sweep/move_bodies.h"
#include "sweep/relay_routes.h"

MATH void begin_island(const solve_view *view, GLOBAL island *own, u32 reference, island_step step)
{
    if (own->struck != 0 && (reference & ISLAND_LARGE))
        shared_raise(&STATUS(view)->began_struck, 1);
    else if (own->struck != 0)
        shared_or(&SCRATCH(view, island_bucket, island_buckets)[own->is.seat.bucket].signals,
                  SIGNAL_STRUCK);
    own->is.step = step;
    shared_raise(&STATUS(view)->most_substeps, step.substeps);
    if (bits_float(own->needed) > (float)view->setup->step.most_substeps)
        shared_add(&STATUS(view)->capped_islands, 1);
}

MATH pose_change fly(const solve_view *view, u32 body, body_state *state)
{
    motion acceleration = acceleration_of(view, body, state);
    if (!has_flag(view, SETUP_ORIENTATIONS) ||
        (SCRATCH(view, u32, kinds)[body] & (KIND_FIXED | KIND_CAUSE)))
        return body_fly(&view->setup->step, state, acceleration);
    body_spin spin = read_spin(&view->caller, body);
    return spin_freely(&view->setup->step, &spin, state, acceleration);
}

/* Returns the length of the substep that the body is to begin now, or 0. */
MATH float begin_body(const solve_view *view, u32 body)
{
    const step_constants *k = &view->setup->step;
    u32 reference = SCRATCH(view, u32, body_islands)[body];
    if (body == 0)
        shared_raise(&STATUS(view)->most_substeps, k->least_substeps);
    if (reference == NONE) {
        body_state state = load_body(view, body);
        store_pose(view, body, fly(view, body, &state));
        store_velocity(view, body, &state, state.inverse_mass);
        return 0.0f;
    }
    GLOBAL island *own = island_of(view, reference);
    island_step step = step_of_island(k, wanted_by_island(view, own));
    if ((reference & LINK_BODY) == body)
        begin_island(view, own, reference, step);
    /* An impact comes first, or it would reflect gravity's share. */
    return own->struck == 0 ? quick_inverse(step.inverse_h) : 0.0f;
}

KERNEL(begin_bodies)
{
    u32 count = counts_of(view).bodies;
    FOR_EACH (view, tile, (count + LANES - 1) / LANES) {
        real h = WIDE(0.0f);
        for (u32 lane = 0; lane < fewer(count - tile * LANES, LANES); lane++)
            h = with_lane_float(h, lane, begin_body(view, tile * LANES + lane));
        if (!ANY(h != 0.0f))
            continue;
        body_lanes b = take_bodies(tile * LANES + LANE_NUMBERS, WIDE_WORD(0), h != 0.0f);
        b.h = h;
        b.state = gather_body(view, b.bodies);
        begin_substeps(view, &b, true, b.history, WIDE(0.0f));
    }
#ifdef WIDE_GROUPS
    if (has_flag(view, SETUP_RELAY))
        find_routes(view);
#endif
}

#endif
