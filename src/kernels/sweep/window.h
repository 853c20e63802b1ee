/* How a group meets slots: a window at a time, one slot a lane of each work-item. */
#ifndef B3SOLVER_SWEEP_WINDOW_H
#define B3SOLVER_SWEEP_WINDOW_H

#include "lanes/words.h"
#include "work/heads.h"

typedef struct window {
    record_head head; /* with the world in the lanes that are not due */
    mask due;
    slot_lanes shared; /* for what no sweep writes: the whole tile */
    slot_lanes own;    /* for the rest: no slot of another group */
    u32 next_tile;     /* that a CPU is likely to visit next */
} window;

/* How many work-items lie side by side in a window. Those that run in lockstep would visit their
 * manifolds and their joints one after the other. So a group with room to spare parts the kinds:
 * both its halves look at the same slots, and each takes one kind. */
MATH u32 window_items(const solve_view *view)
{
    return view->parts_kinds ? LOCAL_SIZE / 2 : LOCAL_SIZE;
}

/* This work-item's tile, in the window that starts at slot `edge` and goes up or down from there.
 * It may lie outside the slots, even below 0. */
MATH u32 own_tile(const solve_view *view, u32 edge, bool down)
{
    u32 item = LOCAL_ID < window_items(view) ? LOCAL_ID : LOCAL_ID - window_items(view);
    return (down ? edge / LANES - item : edge / LANES + item) * LANES;
}

/* How many slots that window has room for. */
MATH u32 window_room(const solve_view *view, u32 edge, bool down)
{
    return window_items(view) * LANES - (down ? LANES - 1 - edge % LANES : edge % LANES);
}

/* No tile outside `slots` is read. */
MATH record_head window_heads(const solve_view *view, u32 tile, slot_range slots)
{
    u32 first = slots.first / LANES * LANES;
    return load_head(view, tile_slots(tile - first < slots.end - first ? tile : first));
}

/* `now` are the slots to solve, and no other group writes to `ours`. */
MATH window open_window(const solve_view *view, u32 tile, slot_range now, slot_range ours,
                        record_head head)
{
    window w;
    w.next_tile = tile;
    w.shared = w.own = tile_slots(tile);
    w.due = w.shared.slots >= now.first and w.shared.slots < now.end and is_solved(&head);
#ifdef WIDE_GROUPS
    if (view->parts_kinds)
        w.due = w.due && is_contact(view, head.entry) == (LOCAL_ID < window_items(view));
#endif
    w.head = LANES == 1 ? head : head_of_lanes(view, head, w.due);
#ifdef HAS_MASKED_MOVES
    (void)ours;
    w.own.lanes = w.due;
#else
    if (LANES > 1 && (tile < ours.first || tile + LANES > ours.end)) {
        w.own.slots = safe_indices(w.shared.slots, w.due);
        w.own.tiled = false;
    }
#endif
    return w;
}

#endif
