/* One pass over a range of slots: a warm start, or a sweep of projected Gauss-Seidel. */
#ifndef B3SOLVER_SWEEP_SWEEP_H
#define B3SOLVER_SWEEP_SWEEP_H

#include "physics/contact.h"
#include "sweep/crowd_shares.h"
#include "sweep/prefetch.h"
#include "sweep/window.h"

/* A pass, and what the call uses. A kernel that makes these constants sheds the code for the rest.
 */
typedef struct sweep {
    step_pass pass;
    bool surfaces, joints;
} sweep;

MATH sweep full_sweep(const solve_view *view, step_pass pass)
{
    if (!moves_bodies(view))
        pass.flags &= ~(SWEEP_PUSH | SWEEP_RELAX | SWEEP_MOVED | SWEEP_BOUNCE);
    if (!has_flag(view, SETUP_NOTES))
        pass.kind = OP_SWEEP;
    sweep made = {pass, has_flag(view, SETUP_SURFACES), has_flag(view, SETUP_JOINTS)};
    return made;
}

MATH void load_for_sweep(const solve_view *view, sweep s, slot_lanes shared, slot_lanes own,
                         contact *c)
{
    if (!(s.pass.flags & SWEEP_COLD))
        LOAD_PART(view, own, PART_STATE, c->state);
    LOAD_PART(view, shared, PART_FIXED, c->fixed);
    if (s.surfaces)
        LOAD_PART(view, own, PART_EXTRA, c->extra);
    if (s.pass.flags & SWEEP_BOUNCE)
        LOAD_PART(view, shared, PART_BOUNCE, c->bounce);
}

MATH void visit_contacts(const solve_view *view, sweep s, slot_lanes own, const record_head *head,
                         mask lanes, contact *c)
{
    bool travelled = s.pass.flags & SWEEP_MOVED;
    contact_body a = gather_body(view, head->a, travelled);
    contact_body b = gather_body(view, head->b, travelled);
    wu32 splits = lanes ? head->detail : (wu32)0;
    if (ANY(splits != 0)) {
        split_masses(&a, &b, splits);
        centre_piece(&a, &c->fixed.centre_a);
        centre_piece(&b, &c->fixed.centre_b);
    }
    if (s.pass.kind == OP_WARM) {
        contact_apply(c, s.surfaces, &a, &b);
    } else {
        contact_solve(&view->setup->step, s.pass.flags, c, s.surfaces, &a, &b);
        mask kept =
            s.pass.flags & SWEEP_SPENT ? lanes && ((head->a | head->b) & LINK_CROWDED) != 0 : lanes;
        if (ANY(kept))
            STORE_PART(view, own, kept, PART_STATE, c->state);
        if (s.surfaces)
            STORE_PART(view, own, lanes, PART_EXTRA, c->extra);
    }
    scatter_velocity(view, head->a, lanes, &a);
    scatter_velocity(view, head->b, lanes, &b);
}

MATH void visit_joint(const solve_view *view, step_pass pass, u32 link_a, u32 link_b,
                      row_range rows)
{
    body_state a = load_split_body(view, link_a, link_b, pass.flags & SWEEP_MOVED);
    body_state b = load_split_body(view, link_b, link_a, pass.flags & SWEEP_MOVED);
    for (u32 row = rows.first; row < rows.first + rows.count; row++) {
        joint_row loaded = load_row(view, row);
        if (pass.kind == OP_WARM) {
            row_apply(&loaded, &a, &b);
        } else {
            row_solve(&view->setup->step, pass, &loaded, &a, &b);
            store_row_state(view, row, loaded.state);
        }
    }
    if (is_owned(link_a))
        store_velocity(view, link_a, &a, a.inverse_mass);
    if (is_owned(link_b))
        store_velocity(view, link_b, &b, b.inverse_mass);
}

MATH void visit_joints(const solve_view *view, step_pass pass, const record_head *head, mask lanes)
{
    FOR_EACH_LANE (lane, lanes)
        visit_joint(view, pass, lane_word(head->a, lane), lane_word(head->b, lane),
                    unpack_rows(lane_word(head->detail, lane)));
}

MATH void visit_window(const solve_view *view, sweep s, const window *w)
{
    mask joints = w->due && !is_contact(view, w->head.entry);
    mask contacts = s.joints ? w->due && !joints : w->due;
    if (ANY(contacts)) {
        contact c = {0};
        load_for_sweep(view, s, w->shared, w->own, &c);
        visit_contacts(view, s, w->own, &w->head, contacts, &c);
    }
    if (s.joints)
        visit_joints(view, s.pass, &w->head, joints);
}

/* Solves the slots run after run; without `runs` they are all one. No window spans two runs, so a
 * GPU's work-items are all busy at once. The next window's heads are asked for early: its bodies
 * and its records can then be loaded together. */
MATH void sweep_slots(const solve_view *view, sweep s, slot_range slots, GLOBAL const u8 *runs,
                      territory ours)
{
    if (slots.first >= slots.end)
        return;
    u32 last = slots.end - 1, run_end = runs ? slots.first + runs[slots.first] + 1 : slots.end;
    record_head head = window_heads(view, slots.first, last);
    for (u32 first = slots.first; first <= last;) {
        slot_range now = {first, window_end(first, run_end)};
        window w = open_window(view, own_tile(first), now, ours, head);
        first = now.end;
        if (runs && first == run_end && first <= last)
            run_end += runs[first] + 1u;
        head = window_heads(view, first, last);
#if LANES > 1
        prefetch_records(view, first + LANES);
        prefetch_bodies(view, first, s.pass.flags & SWEEP_MOVED, false);
#endif
        visit_window(view, s, &w);
        GROUP_BARRIER();
    }
}

/* One group sweeps the keys from `key` to `end_key` in turn. With several `parts`, which only a
 * global batch may have, it takes just its own part of each. */
MATH void sweep_keys(const solve_view *view, sweep s, u32 key, u32 end_key, u32 part, u32 parts,
                     body_range bodies)
{
    u32 end_slot = view->starts[end_key];
    for (u32 first = view->starts[key]; first < end_slot; key++) {
        u32 end = view->starts[key + 1];
        slot_range slots = {first, end};
        if (parts > 1) {
            u32 share = (end - first + parts - 1) / parts;
            slots.first = fewer(first + part * share, end);
            slots.end = fewer(slots.first + share, end);
        }
        sweep_slots(view, s, slots, key < MAX_BATCHES ? 0 : SCRATCH(view, u8, runs),
                    territory_in(key, slots, bodies));
        first = end;
    }
}

#endif
