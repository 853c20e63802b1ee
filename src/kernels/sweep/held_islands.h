/* Takes a bucket of small islands through a step with each manifold held in a work-item's
 * registers, and the bodies and joints in local memory. So no pass waits for global memory.
 *
 * It serves plain manifolds and joints of general rows with no crowded body, in a bucket that fits
 * the group, and only until an impact is due. An ordinary team then takes over what is left, as
 * from an earlier slice. */
#ifndef B3SOLVER_SWEEP_HELD_ISLANDS_H
#define B3SOLVER_SWEEP_HELD_ISLANDS_H

#include "sweep/held_joints.h"
#include "sweep/team.h"

/* Local memory starts with this. Then it has for each work-item a moving body and the fixed end of
 * its unit, and where there are joints a seat and some rows. */
typedef struct held_header {
    u32 signals; /* gather here */
    held_counts counts;
} held_header;

MATH u32 held_bytes(u32 items, bool has_joints)
{
    size_t bodies = items * (sizeof(held_body) + 2 * sizeof(held_end));
    size_t joints = items * sizeof(held_seat) + most_held_rows(items) * sizeof(held_row);
    return (u32)(sizeof(held_header) + bodies + (has_joints ? joints : 0));
}

#ifdef WIDE_GROUPS

typedef struct held_memory {
    LOCAL held_header *header;
    LOCAL held_end *ends;
    LOCAL held_body *bodies;
    LOCAL held_seat *seats;
    LOCAL held_row *rows;
} held_memory;

MATH held_memory lay_out_held(LOCAL void *shared)
{
    held_memory made = {shared};
    made.ends = (LOCAL held_end *)(made.header + 1);
    made.bodies = (LOCAL held_body *)(made.ends + 2 * LOCAL_SIZE);
    made.seats = (LOCAL held_seat *)(made.bodies + LOCAL_SIZE);
    made.rows = (LOCAL held_row *)(made.seats + LOCAL_SIZE);
    return made;
}

/* Where a unit stands in its bucket. Its window and its record are variables of their own, or
 * NVIDIA's compiler leaves them all in memory. */
typedef struct held_place {
    island_lanes islands;
    u32 a, b;           /* among the held ends */
    u32 batch, batches; /* its own, and the bucket's */
    bool skips_warming;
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

MATH held_place place_unit(const solve_view *view, const window *w, u32 last_slot,
                           LOCAL held_end *ends)
{
    const step_pass start = {0};
    held_place at = {0};
    at.batch = w->head.entry >> ENTRY_BATCH_SHIFT;
    at.batches = (view->order[last_slot] >> ENTRY_BATCH_SHIFT) + 1;
    if (w->due) {
        at.islands = gather_islands(view, start, w->head.island);
        at.a = hold_end(view, w->head.a, at.islands.time.h, ends);
        at.b = hold_end(view, w->head.b, at.islands.time.h, ends);
        at.skips_warming =
            has_flag(view, SETUP_JOINTS) && !has_turning_joints(view, w->head.island);
    }
    return at;
}

MATH void keep_velocities(const window *w, const held_place *at, LOCAL held_end *ends,
                          const contact_body *a, const contact_body *b)
{
    if (is_owned(w->head.a))
        keep_velocity(ends + at->a, a);
    if (is_owned(w->head.b))
        keep_velocity(ends + at->b, b);
}

/* These two return the signals that they give. */
MATH u32 visit_held_contact(const solve_view *view, step_pass pass, const window *w,
                            const held_place *at, LOCAL held_end *ends, contact *c)
{
    const substep *time = &at->islands.time;
    contact_body a = ends[at->a].state, b = ends[at->b].state;
    contact_frame frame = frame_of(c->fixed.normal);
    if (!prepare_visit(view, pass, w, EVERY_LANE, time, c, &frame, &a, &b))
        return 0;
    solve_contacts(view, pass, w, EVERY_LANE, time, c, &frame, &a, &b);
    keep_velocities(w, at, ends, &a, &b);
    if (!(pass.flags & SWEEP_CLOSES))
        return 0;
    return close_substeps(view, pass, w, EVERY_LANE, time, c,
                          patch_motion(&frame, velocity_between(&c->fixed, &a, &b)));
}

MATH u32 visit_held_joint(const solve_view *view, step_pass pass, const window *w,
                          const held_place *at, held_memory held, const held_joint *joint)
{
    row_time time = joint_time(pass, &at->islands);
    contact_body a = held.ends[at->a].state, b = held.ends[at->b].state;
    real speed = pass.kind == PASS_WARM
                     ? warm_held_joint(view, pass, &time, &w->head, joint, held.bodies + at->a,
                                       held.bodies + at->b, &a, &b)
                     : solve_held_joint(view, pass, &time, joint, &a, &b);
    keep_velocities(w, at, held.ends, &a, &b);
    return call_for_impact(view, &w->head, speed > 0.0f, impact_name(pass.substep + 1, 0));
}

/* The turn of a pass in which the unit is due, or NONE. */
MATH u32 turn_of(step_pass pass, const window *w, const held_place *at, LOCAL const held_end *ends)
{
    if (visits_bodies(pass) || !w->due || pass.substep >= at->islands.substeps ||
        (pass.kind == PASS_WARM && at->skips_warming && !has_warm_pass(pass.substep)) ||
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

/* `slots` fit the group. If their rows do not, it clears `fits`. */
MATH held_seat take_seat(const solve_view *view, slot_range slots, held_memory held, bool *fits)
{
    const held_header zeros = {0};
    const held_seat empty = {NONE, 0};
    held_seat own = {slots.first + LOCAL_ID, 0};
    if (LOCAL_ID == 0)
        *held.header = zeros;
    if (!has_flag(view, SETUP_JOINTS))
        return own;
    held.seats[LOCAL_ID] = empty;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (own.slot < slots.end)
        seat_unit(view, own.slot, &held.header->counts, held.seats);
    barrier(CLK_LOCAL_MEM_FENCE);
    *fits = *fits && held.header->counts.rows <= most_held_rows(LOCAL_SIZE);
    return held.seats[LOCAL_ID];
}

/* A group a bucket. */
MATH void hold_bucket(solve_view *view, held_memory held)
{
    view->integrator = INTEGRATE_SUBSTEPS;
    view->flags |= SETUP_DRIFT;
    u32 key = level_first_key(view->setup, LEVEL_ISLANDS) + view->group;
    step_share share = bucket_share(view, view->group);
    slot_range slots = slots_of_keys(view, key, key + 1), none = {0, 0};
    u32 places = share.places.end - share.places.first;
    bool fits = slots.end - slots.first - 1 < LOCAL_SIZE && places <= LOCAL_SIZE &&
                !share.has_crowds &&
                SCRATCH(view, island_bucket, island_buckets)[view->group].signals == 0;
    held_seat seat = take_seat(view, fits ? slots : none, held, &fits);
    u32 body = fits && LOCAL_ID < places
                   ? SCRATCH(view, u32, members)[share.places.first + LOCAL_ID]
                   : NONE;
    if (body != NONE) {
        hold_body(view, body, held.ends + LOCAL_ID, held.bodies + LOCAL_ID);
        SCRATCH(view, u32, stamps)[body] = LOCAL_ID;
    }
    GROUP_BARRIER();
    slots = fits ? slots : none;
    window w = open_window(view, seat.slot, slots, slots, window_heads(view, seat.slot, slots));
    held_place at = place_unit(view, &w, fits ? slots.end - 1 : 0, held.ends);
    bool is_joint = w.due && !is_contact(view, w.head.entry);
    held_joint joint = hold_joint(view, &w.head, is_joint, seat, held.rows);
    w.head.detail = 0;
    contact c = {0};
    if (w.due && !is_joint) {
        load_contact(view, w.shared, w.own, PART_STATE, &c);
        load_drift(view, &w, &c);
    }
    GROUP_BARRIER();

    const step_constants *k = &view->setup->step;
    step_pass done = {0}, pass = next_pass(k, INTEGRATE_SUBSTEPS, done, 0);
    u32 signals = 0;
    while (fits && pass.kind != PASS_END && pass.kind != PASS_SAVE) {
        u32 own_turn = turn_of(pass, &w, &at, held.ends);
        for (u32 turn = 0; turn < (visits_bodies(pass) ? 1 : at.batches); turn++) {
            signals = 0;
            if (turn == own_turn && is_joint)
                signals = visit_held_joint(view, pass, &w, &at, held, &joint);
            else if (turn == own_turn)
                signals = visit_held_contact(view, known_pass(view, pass), &w, &at, held.ends, &c);
            else if (visits_bodies(pass) && body != NONE)
                signals = visit_held_body(view, pass, held.ends + LOCAL_ID, held.bodies + LOCAL_ID);
            if (signals != 0)
                shared_or(&held.header->signals, signals);
            barrier(CLK_LOCAL_MEM_FENCE);
        }
        signals = pass.kind == PASS_MOVE ? held.header->signals : 0;
        if (LOCAL_ID == 0 && pass.kind == PASS_RESTART)
            held.header->signals = 0;
        done = pass;
        pass = next_pass(k, INTEGRATE_SUBSTEPS, done, signals);
    }
    if (w.due && !is_joint)
        store_state(view, &w, EVERY_LANE, PART_STATE, &c);
    release_joint(view, &joint);
    if (body != NONE)
        release_body(view, body, held.ends + LOCAL_ID, held.bodies + LOCAL_ID);
    /* Keeping `share` until here takes NVIDIA past 168 registers, and so a third of its groups. */
    if (LOCAL_ID == 0 && fits)
        leave_to_team(view, bucket_share(view, view->group), done, signals, pass);
}

KERNEL(solve_held_islands)
{
    assume_plain(view);
    hold_bucket(view, lay_out_held(shared));
}

KERNEL(solve_held_joints)
{
    assume_plain(view);
    view->flags |= SETUP_JOINTS;
    hold_bucket(view, lay_out_held(shared));
}

#endif

#endif
