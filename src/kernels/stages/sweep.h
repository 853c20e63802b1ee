/* One pass over a range of slots: a warm start, or a sweep of projected Gauss-Seidel. */
#ifndef B3SOLVER_STAGES_SWEEP_H
#define B3SOLVER_STAGES_SWEEP_H

#include "common/constraints.h"
#include "math/contact.h"
#include "stages/crowd_shares.h"

/* A pass, and what the call uses. A kernel that makes these constants sheds the code for the rest.
 */
typedef struct sweep {
    step_pass pass;
    bool surfaces, joints;
} sweep;

MATH sweep full_sweep(const solve_view *view, step_pass pass)
{
    sweep made = {pass, has_flag(view, SETUP_SURFACES), has_flag(view, SETUP_JOINTS)};
    return made;
}

MATH sweep rigid_sweep(step_pass pass)
{
    sweep made = {{OP_SWEEP, pass.flags & (SWEEP_OVER | SWEEP_CLOSES), 0.0f}, false, false};
    return made;
}

MATH void load_for_sweep(const solve_view *view, sweep s, slot_lanes shared, slot_lanes own,
                         contact *c)
{
    load_contact(view, shared, own, s.surfaces, c);
    if (s.pass.flags & SWEEP_BOUNCE)
        LOAD_PART(view, shared, PART_BOUNCE, c->bounce);
}

MATH void visit_contacts(const solve_view *view, sweep s, slot_lanes own, const record_head *head,
                         mask lanes, contact *c)
{
    bool travelled = s.pass.flags & SWEEP_MOVED;
    contact_body a = gather_split_body(view, head->a, head->b, travelled);
    contact_body b = gather_split_body(view, head->b, head->a, travelled);
    if (s.pass.kind == OP_WARM) {
        contact_apply(c, s.surfaces, &a, &b);
    } else {
        contact_solve(&view->setup->step, s.pass.flags, c, s.surfaces, &a, &b);
        STORE_PART(view, own, lanes, PART_STATE, c->state);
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
                    unpack_rows(lane_word(head->rows, lane)));
}

/* The group takes the slots from `first` to `end`, one a lane of each work-item, and then solves
 * batch after batch. A GPU loads its records before that, so that all the loads are in flight at
 * once; a CPU has too few registers to hold them. */
MATH void sweep_chunk(const solve_view *view, sweep s, u32 first, u32 end)
{
    slot_lanes shared = tile_slots(first / LANES * LANES + LOCAL_ID * LANES);
    mask used = shared.slots >= first && shared.slots < end;
    slot_lanes own = {used ? shared.slots : (wu32)first, ALL(used)};
    if (LANES == 1)
        shared = own;
    record_head head = load_head(view, shared);
    head.a = used ? head.a : (wu32)world_link(view);
    head.b = used ? head.b : (wu32)world_link(view);
    mask contacts = is_solved(&head), joints = contacts && !is_contact(view, head.entry);
    if (s.joints)
        contacts = contacts && !joints;
    contact c = {0};
#if LANES == 1
    if (used) /* or it would read a record that its owner is writing */
        load_for_sweep(view, s, shared, own, &c);
#else
    prefetch_tile(view, first + 2 * LANES);
#endif

    u32 last = view->order[end - 1] >> ENTRY_BATCH_SHIFT;
    for (u32 batch = view->order[first] >> ENTRY_BATCH_SHIFT; batch <= last; batch++) {
        mask due = head.entry >> ENTRY_BATCH_SHIFT == batch;
        if (ANY(due && contacts)) {
            if (LANES > 1)
                load_for_sweep(view, s, shared, own, &c);
            visit_contacts(view, s, own, &head, due && contacts, &c);
        }
        if (s.joints)
            visit_joints(view, s.pass, &head, due && joints);
        GROUP_BARRIER();
    }
}

MATH void sweep_slots(const solve_view *view, sweep s, u32 first, u32 end)
{
    while (first < end) {
        u32 next = fewer(first / LANES * LANES + LOCAL_SIZE * LANES, end);
        sweep_chunk(view, s, first, next);
        first = next;
    }
}

/* One group sweeps the keys from `key` to `end_key` in turn. With several `parts`, which only a
 * global batch may have, it takes just its own part of each. */
MATH void sweep_keys(const solve_view *view, sweep s, u32 key, u32 end_key, u32 part, u32 parts)
{
    u32 end_slot = view->starts[end_key];
    for (u32 first = view->starts[key]; first < end_slot;) {
        u32 end = view->starts[++key];
        u32 share = (end - first + parts - 1) / parts;
        sweep_slots(view, s, fewer(first + part * share, end),
                    fewer(first + (part + 1) * share, end));
        first = end;
    }
}

#endif
