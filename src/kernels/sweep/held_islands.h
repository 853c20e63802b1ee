/* Takes a bucket of small islands through a step with each manifold held in a work-item's
 * registers, and the bodies in local memory. So no pass waits for global memory.
 *
 * It serves plain manifolds with no crowded body, in a bucket that fits the group, and only until
 * an impact is due. An ordinary team then takes over what is left, as from an earlier slice. */
#ifndef B3SOLVER_SWEEP_HELD_ISLANDS_H
#define B3SOLVER_SWEEP_HELD_ISLANDS_H

#include "sweep/held_bodies.h"
#include "sweep/team.h"

/* Local memory has a word in which signals gather, and for each work-item a moving body and the
 * fixed end of its manifold. */
MATH u32 held_bytes(u32 items)
{
    return (u32)(sizeof(u32) + items * (sizeof(held_body) + 2 * sizeof(held_end)));
}

#ifdef WIDE_GROUPS

/* Where a manifold stands in its bucket. Its window and its record are variables of their own, or
 * NVIDIA's compiler leaves them all in memory. */
typedef struct held_place {
    island_lanes islands;
    u32 a, b;           /* among the held ends */
    u32 batch, batches; /* its own, and the bucket's */
} held_place;

/* While a moving body is held, its stamp has its place among the `ends`. */
MATH u32 hold_end(const solve_view *view, u32 link, float h, LOCAL held_end *ends)
{
    if (!(link & LINK_FIXED))
        return SCRATCH(view, u32, stamps)[link];
    held_end fixed = {gather_body(view, link), 0};
    fixed.state.moved = wvec3_scale(fixed.state.linear, h);
    fixed.state.turned = wvec3_scale(fixed.state.angular, h);
    ends[LOCAL_SIZE + LOCAL_ID] = fixed;
    return LOCAL_SIZE + LOCAL_ID;
}

MATH held_place hold_contact(const solve_view *view, const window *w, u32 last_slot,
                             LOCAL held_end *ends, contact *c)
{
    const step_pass start = {0};
    held_place at = {0};
    at.batch = w->head.entry >> ENTRY_BATCH_SHIFT;
    at.batches = (view->order[last_slot] >> ENTRY_BATCH_SHIFT) + 1;
    if (w->due) {
        at.islands = gather_islands(view, start, w->head.island);
        at.a = hold_end(view, w->head.a, at.islands.time.h, ends);
        at.b = hold_end(view, w->head.b, at.islands.time.h, ends);
        load_contact(view, w->shared, w->own, PART_STATE, c);
        load_drift(view, w, c);
    }
    return at;
}

/* Returns the signals that it gives. */
MATH u32 visit_held(const solve_view *view, step_pass pass, const window *w, const held_place *at,
                    LOCAL held_end *ends, contact *c)
{
    const substep *time = &at->islands.time;
    contact_body a = ends[at->a].state, b = ends[at->b].state;
    contact_frame frame = frame_of(c->fixed.normal);
    if (!prepare_visit(view, pass, w, EVERY_LANE, time, c, &frame, &a, &b))
        return 0;
    solve_contacts(view, pass, w, EVERY_LANE, time, c, &frame, &a, &b);
    if (is_owned(w->head.a))
        keep_velocity(ends + at->a, &a);
    if (is_owned(w->head.b))
        keep_velocity(ends + at->b, &b);
    if (!(pass.flags & SWEEP_CLOSES))
        return 0;
    return close_substeps(view, pass, w, EVERY_LANE, time, c,
                          patch_motion(&frame, velocity_between(&c->fixed, &a, &b)));
}

/* The turn of a pass in which the manifold is due, or NONE. */
MATH u32 turn_of(step_pass pass, const window *w, const held_place *at, LOCAL const held_end *ends)
{
    if (visits_bodies(pass) || !w->due || pass.substep >= at->islands.substeps ||
        (is_sparse(pass) && max(ends[at->a].stamp, ends[at->b].stamp) < pass.since))
        return NONE;
    return pass.flags & SWEEP_BACK ? at->batches - 1 - at->batch : at->batch;
}

/* `done` is the last pass that was run, and `signals` are those that it gave. */
MATH void leave_to_team(const solve_view *view, step_share share, step_pass done, u32 signals,
                        step_pass next)
{
    phase left = {0};
    left.kind = next.kind == PASS_END ? PHASE_END : PHASE_BODIES;
    left.place = end_of_places(share, done);
    left.pass = done;
    SCRATCH(view, phase, bucket_phases)[share.bucket] = left;
    SCRATCH(view, island_bucket, island_buckets)[share.bucket].signals = signals;
    shared_raise(&STATUS(view)->passes, next.number);
}

/* A group a bucket. */
KERNEL(solve_held_islands)
{
    assume_plain(view);
    view->integrator = INTEGRATE_SUBSTEPS;
    view->flags |= SETUP_DRIFT;
    LOCAL u32 *gathered = shared;
    LOCAL held_end *ends = (LOCAL held_end *)(gathered + 1);
    LOCAL held_body *rest = (LOCAL held_body *)(ends + 2 * LOCAL_SIZE) + LOCAL_ID;
    u32 key = level_first_key(view->setup, LEVEL_ISLANDS) + view->group;
    step_share share = bucket_share(view, view->group);
    slot_range slots = slots_of_keys(view, key, key + 1);
    u32 places = share.places.end - share.places.first;
    bool fits = slots.end - slots.first - 1 < LOCAL_SIZE && places <= LOCAL_SIZE &&
                !share.has_crowds &&
                SCRATCH(view, island_bucket, island_buckets)[view->group].signals == 0;
    u32 body = fits && LOCAL_ID < places
                   ? SCRATCH(view, u32, members)[share.places.first + LOCAL_ID]
                   : NONE;
    if (body != NONE) {
        hold_body(view, body, ends + LOCAL_ID, rest);
        SCRATCH(view, u32, stamps)[body] = LOCAL_ID;
    }
    if (LOCAL_ID == 0)
        *gathered = 0;
    GROUP_BARRIER();
    slots.first = fits ? slots.first : 0;
    slots.end = fits ? slots.end : 0;
    u32 slot = slots.first + LOCAL_ID;
    window w = open_window(view, slot, slots, slots, window_heads(view, slot, slots));
    w.head.detail = 0;
    contact c = {0};
    held_place at = hold_contact(view, &w, fits ? slots.end - 1 : 0, ends, &c);
    GROUP_BARRIER();

    const step_constants *k = &view->setup->step;
    step_pass done = {0}, pass = next_pass(k, INTEGRATE_SUBSTEPS, done, 0);
    u32 signals = 0;
    while (fits && pass.kind != PASS_END && pass.kind != PASS_SAVE) {
        u32 own_turn = turn_of(pass, &w, &at, ends);
        for (u32 turn = 0; turn < (visits_bodies(pass) ? 1 : at.batches); turn++) {
            signals = 0;
            if (turn == own_turn)
                signals = visit_held(view, known_pass(view, pass), &w, &at, ends, &c);
            else if (visits_bodies(pass) && body != NONE)
                signals = visit_held_body(view, pass, ends + LOCAL_ID, rest);
            if (signals != 0)
                shared_or(gathered, signals);
            barrier(CLK_LOCAL_MEM_FENCE);
        }
        signals = pass.kind == PASS_MOVE ? *gathered : 0;
        if (LOCAL_ID == 0 && pass.kind == PASS_RESTART)
            *gathered = 0;
        done = pass;
        pass = next_pass(k, INTEGRATE_SUBSTEPS, done, signals);
    }
    if (w.due)
        store_state(view, &w, EVERY_LANE, PART_STATE, &c);
    if (body != NONE)
        release_body(view, body, ends + LOCAL_ID, rest);
    if (LOCAL_ID == 0 && fits)
        leave_to_team(view, share, done, signals, pass);
}

#endif

#endif
