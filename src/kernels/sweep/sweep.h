/* One pass over a range of slots, up or down. */
#ifndef B3SOLVER_SWEEP_SWEEP_H
#define B3SOLVER_SWEEP_SWEEP_H

#include "sweep/visit.h"

MATH void look_ahead(const solve_view *view, bool down, window *w)
{
    if (LANES == 1)
        return;
    u32 step = down ? 0u - LANES : LANES;
    w->next_tile = tile_of(view, w->next_tile + step);
    prefetch_heads(view, tile_of(view, w->next_tile + step));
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
    record_head head = window_heads(view, own_tile(view, edge, down), slots);
    while (left > 0) {
        in_run = in_run > 0 ? in_run : next_run + 1;
        u32 count = fewer(in_run, window_room(view, edge, down)),
            first = down ? edge + 1 - count : edge;
        slot_range now = {first, first + count};
        window w = open_window(view, own_tile(view, edge, down), now, slots, head);
        left -= count;
        in_run -= count;
        edge = left == 0 ? edge : down ? edge - count : edge + count;
        if (in_run == 0 && left > 0)
            next_run = runs[edge];
        head = window_heads(view, own_tile(view, edge, down), slots);
        if (reach_window(view, pass, &w)) {
            look_ahead(view, down, &w);
            signals |= visit_window(view, pass, &w);
        }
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
        bool is_one_run = at < MAX_BATCHES || (view->has_impacts && keeps_velocities(pass));
        signals |= sweep_slots(view, pass, slots, is_one_run ? 0 : SCRATCH(view, u8, runs));
    }
    return signals;
}

#endif
