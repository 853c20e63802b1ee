/* One pass over a range of slots, up or down. */
#ifndef B3SOLVER_SWEEP_SWEEP_H
#define B3SOLVER_SWEEP_SWEEP_H

#include "sweep/prefetch.h"
#include "sweep/visit_contacts.h"
#include "sweep/visit_impacts.h"
#include "sweep/visit_joints.h"

/* A pass that is not of an impact, with what that and the view rule out made constant. */
MATH step_pass known_pass(const solve_view *view, step_pass pass)
{
    if (moves_bodies(view)) {
        pass.kind = pass.kind == PASS_PUSH   ? PASS_PUSH
                    : pass.kind == PASS_WARM ? PASS_WARM
                                             : PASS_RELAX;
        pass.flags &= SWEEP_BACK | SWEEP_OPENS | SWEEP_CLOSES | SWEEP_FOLLOWS;
        return pass;
    }
    bool warm = has_flag(view, SETUP_DRIFT);
    pass.kind = warm && pass.kind == PASS_WARM ? PASS_WARM : PASS_SOLVE;
    pass.flags &= SWEEP_EXACT | (warm ? SWEEP_BACK : SWEEP_COLD | SWEEP_SPENT);
    return pass;
}

/* The commonest visits of a plain step, with a copy for each direction: a GPU's branches cost as
 * much as its arithmetic here. More copies would overflow its instruction cache.
 *
 * This and those below return the signals that they give. */
MATH u32 visit_plainly(solve_view view, step_pass pass, bool back, const window *w)
{
    view.integrator = INTEGRATE_SUBSTEPS;
    view.flags |= SETUP_DRIFT;
    pass.kind = pass.kind == PASS_PUSH ? PASS_PUSH : PASS_RELAX;
    pass.flags = back ? SWEEP_BACK | (pass.flags & SWEEP_CLOSES)
                      : pass.flags & (SWEEP_OPENS | SWEEP_FOLLOWS);
    island_lanes islands = gather_islands(&view, pass, w->head.island);
    mask due = w->due and is_due(&view, pass, &w->head, &islands);
    return ANY(due) ? visit_contacts(&view, pass, w, due, &islands.time) : 0;
}

SHARED_CODE u32 visit_window(const solve_view *restrict view, step_pass pass,
                             const window *restrict w)
{
    if (!ANY(w->due))
        return 0;
#ifdef WIDE_GROUPS
    if (view->is_plain_step && (pass.kind == PASS_PUSH || pass.kind == PASS_RELAX))
        return pass.flags & SWEEP_BACK ? visit_plainly(*view, pass, true, w)
                                       : visit_plainly(*view, pass, false, w);
#endif
    if (!view->has_impacts)
        pass = known_pass(view, pass);
    island_lanes islands = gather_islands(view, pass, w->head.island);
    mask due = w->due and is_due(view, pass, &w->head, &islands);
    mask contacts = due and is_contact(view, w->head.entry), joints = due and not contacts;
    u32 signals = 0;
    if (ANY(contacts))
        signals = is_of_impact(pass)
                      ? visit_impacts(view, pass, w, contacts, &islands)
                      : visit_contacts(view, known_pass(view, pass), w, contacts, &islands.time);
    if (has_flag(view, SETUP_JOINTS) && ANY(joints))
        signals |= visit_joints(view, pass, w, joints, &islands);
    return signals;
}

/* Solves the slots run after run; without `runs` they are all one. No window spans two runs, so a
 * GPU's work-items are all busy at once. The next window's heads and run are asked for early: its
 * bodies and its records can then be loaded together. */
MATH u32 sweep_slots(const solve_view *view, step_pass pass, slot_range slots,
                     GLOBAL const u8 *runs)
{
    if (slots.first >= slots.end)
        return 0;
    bool down = pass.flags & SWEEP_BACK;
    u32 left = slots.end - slots.first, edge = down ? slots.end - 1 : slots.first, signals = 0;
    u32 in_run = runs ? 0 : left, next_run = runs ? runs[edge] : 0;
    record_head head = window_heads(view, own_tile(edge, down), slots);
    while (left > 0) {
        in_run = in_run > 0 ? in_run : next_run + 1;
        u32 count = fewer(in_run, window_room(edge, down)), first = down ? edge + 1 - count : edge;
        slot_range now = {first, first + count};
        window w = open_window(view, own_tile(edge, down), now, slots, head);
        left -= count;
        in_run -= count;
        edge = left == 0 ? edge : down ? edge - count : edge + count;
        if (in_run == 0 && left > 0)
            next_run = runs[edge];
        head = window_heads(view, own_tile(edge, down), slots);
#if LANES > 1
        prefetch_heads(view, down ? edge - 2 * LANES : edge + 2 * LANES);
        prefetch_records(view, down ? edge - LANES : edge + LANES);
        prefetch_bodies(view, edge, pass.flags & SWEEP_FOLLOWS, false);
#endif
        signals |= visit_window(view, pass, &w);
        GROUP_BARRIER();
    }
    return signals;
}

/* One group sweeps the keys from `key` to `end_key` in turn. With several `parts`, which only a
 * global batch may have, it takes just its own part. */
MATH u32 sweep_keys(const solve_view *view, step_pass pass, u32 key, u32 end_key, u32 part,
                    u32 parts)
{
    u32 signals = 0;
    for (u32 i = 0; i < end_key - key; i++) {
        u32 at = pass.flags & SWEEP_BACK ? end_key - 1 - i : key + i;
        slot_range slots = slots_of_keys(view, at, at + 1);
        if (parts > 1) {
            u32 share = (slots.end - slots.first + parts - 1) / parts;
            slots.first = fewer(slots.first + part * share, slots.end);
            slots.end = fewer(slots.first + share, slots.end);
        }
        signals |= sweep_slots(view, pass, slots, at < MAX_BATCHES ? 0 : SCRATCH(view, u8, runs));
    }
    return signals;
}

#endif
