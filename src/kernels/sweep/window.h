/* How a group meets slots: a window at a time, one slot a lane of each work-item. */
#ifndef B3SOLVER_SWEEP_WINDOW_H
#define B3SOLVER_SWEEP_WINDOW_H

#include "work/heads.h"

/* A group's territory. It solves only the units of these bodies, and no other group writes to these
 * slots. */
typedef struct territory {
    body_range bodies;
    slot_range slots;
} territory;

typedef struct window {
    record_head head; /* with the world in the lanes that are not due */
    mask due;
    slot_lanes shared; /* for what no sweep writes: the whole tile */
    slot_lanes own;    /* for the rest: no slot of another group */
} window;

MATH body_range every_body(void)
{
    body_range all = {0, NONE};
    return all;
}

/* Groups that have bodies of their own meet in the slots of the global batches. */
MATH territory territory_in(u32 key, slot_range slots, body_range bodies)
{
    territory ours = {bodies, slots};
    if (key < MAX_BATCHES && bodies.count != NONE)
        ours.slots.end = 0;
    return ours;
}

MATH u32 window_end(u32 first, u32 end)
{
    return fewer(first / LANES * LANES + LOCAL_SIZE * LANES, end);
}

/* The heads for a window that starts at `first`. No tile past slot `last` is read. */
MATH record_head window_heads(const solve_view *view, u32 first, u32 last)
{
    return load_head(view, tile_slots(fewer(first / LANES + LOCAL_ID, last / LANES) * LANES));
}

/* `tile` is the first slot of this work-item's tile, and `head` its heads. */
MATH window open_window(const solve_view *view, u32 tile, slot_range slots, territory ours,
                        record_head head)
{
    window w;
    w.shared = w.own = tile_slots(tile);
    wu32 body = ((head.a & LINK_FIXED) != 0 ? head.b : head.a) & LINK_BODY;
    w.due = w.shared.slots >= slots.first && w.shared.slots < slots.end && is_solved(&head) &&
            body - ours.bodies.first < ours.bodies.count;
    w.head = LANES == 1 ? head : head_of_lanes(view, head, w.due);
    if (LANES > 1 && (tile < ours.slots.first || tile + LANES > ours.slots.end)) {
        w.own.slots = w.due ? w.shared.slots : (wu32)first_set_word(w.shared.slots, w.due);
        w.own.tiled = false;
    }
    return w;
}

MATH u32 own_tile(u32 first)
{
    return (first / LANES + LOCAL_ID) * LANES;
}

#endif
