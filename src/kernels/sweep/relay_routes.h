/* Each body's route through the grids in a relay: see relay.h.
 *
 * A stop is one end of a slot. Convert lists each body's stops, and begin finds for each the stops
 * before and after it. */
#ifndef B3SOLVER_SWEEP_RELAY_ROUTES_H
#define B3SOLVER_SWEEP_RELAY_ROUTES_H

#include "work/heads.h"

/* A stop's name is slot * 2 + end, below the number of grids that a sweep has been through before.
 * So names rise along a route. */
#define STOP_GRID_SHIFT 28
#define STOP_END ((1u << STOP_GRID_SHIFT) - 1)

#define INBOX_QUADS 2
#define RELAY_TILE 32 /* slots whose inboxes lie together, end by end */

#ifdef WIDE_GROUPS

MATH slot_range grid_slots(const solve_view *view)
{
    return slots_of_keys(view, level_first_key(view->setup, LEVEL_FIRST_GRID),
                         level_first_key(view->setup, LEVEL_LAST_GRID + 1));
}

MATH u32 stop_name(const solve_view *view, u32 slot, u32 end)
{
    u32 before = 0;
    UNROLL
    for (u32 level = LEVEL_FIRST_GRID + 1; level <= LEVEL_LAST_GRID; level++)
        before += slot < view->starts[level_first_key(view->setup, level)];
    return before << STOP_GRID_SHIFT | (2 * slot + end);
}

/* In quads. */
MATH u32 inbox_of_stop(u32 stop)
{
    u32 slot = (stop & STOP_END) / 2;
    return ((slot / RELAY_TILE * 2 + stop % 2) * RELAY_TILE + slot % RELAY_TILE) * INBOX_QUADS;
}

MATH volatile GLOBAL uint4 *inbox_at(const solve_view *view, u32 place)
{
    return SCRATCH(view, uint4, inboxes) + place;
}

MATH void empty_inbox(volatile GLOBAL uint4 *inbox)
{
    inbox[0] = (uint4)(NONE);
    inbox[1] = (uint4)(NONE);
}

MATH void list_stop(const solve_view *view, u32 slot, u32 end, u32 link)
{
    if (!is_owned(link))
        return;
    u32 stop = stop_name(view, slot, end);
    GLOBAL u32 *next = SCRATCH(view, u32, next_stops) + (stop & STOP_END);
    empty_inbox(inbox_at(view, inbox_of_stop(stop)));
    *next = shared_swap(SCRATCH(view, u32, first_stops) + link, stop);
}

/* For a slot that is solved. */
MATH void list_stops(const solve_view *view, u32 slot, const record_head *head)
{
    slot_range slots = grid_slots(view);
    if (slot >= slots.first && slot < slots.end) {
        list_stop(view, slot, 0, head->a);
        list_stop(view, slot, 1, head->b);
    }
}

/* The inboxes of the stops before and after this one, or NONE at either end of the route. */
MATH uint2 find_neighbours(const solve_view *view, u32 stop, u32 link)
{
    u32 before = NONE, after = NONE;
    for (u32 other = is_owned(link) ? SCRATCH(view, u32, first_stops)[link] : NONE; other != NONE;
         other = SCRATCH(view, u32, next_stops)[other & STOP_END]) {
        if (other < stop && (before == NONE || other > before))
            before = other;
        if (other > stop)
            after = fewer(after, other);
    }
    return (uint2)(before == NONE ? NONE : inbox_of_stop(before),
                   after == NONE ? NONE : inbox_of_stop(after));
}

MATH void note_batches(const solve_view *view, u32 tile, u32 last_slot)
{
    u64 batches = 0;
    UNROLL
    for (u32 i = 0; i < RELAY_TILE; i++)
        batches |=
            (u64)1 << (view->order[fewer(tile * RELAY_TILE + i, last_slot)] >> ENTRY_BATCH_SHIFT);
    SCRATCH(view, u64, tile_batches)[tile] = batches;
}

/* A bit for each batch that the slots may have. */
MATH u64 batches_among(const solve_view *view, slot_range slots)
{
    u64 batches = 0;
    for (u32 tile = slots.first / RELAY_TILE; tile * RELAY_TILE < slots.end; tile++)
        batches |= SCRATCH(view, u64, tile_batches)[tile];
    return batches;
}

/* For a whole launch. */
MATH void find_routes(const solve_view *view)
{
    slot_range slots = grid_slots(view);
    FOR_EACH (view, tile, (slots.end + RELAY_TILE - 1) / RELAY_TILE)
        note_batches(view, tile, slots.end - 1);
    GLOBAL uint2 *routes = SCRATCH(view, uint2, routes) + 2 * slots.first;
    FOR_EACH (view, i, 2 * (slots.end - slots.first)) {
        u32 slot = slots.first + i / 2, link = (i % 2 ? view->spare_keys : view->keys)[slot];
        routes[i] = find_neighbours(view, stop_name(view, slot, i % 2), link);
    }
}

#endif

#endif
