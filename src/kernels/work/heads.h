/* A slot's head: which unit it is, and between which bodies. The four sides of the radix sort hold
 * a word of it each. They are filled up to a whole tile, and no sweep changes them. */
#ifndef B3SOLVER_WORK_HEADS_H
#define B3SOLVER_WORK_HEADS_H

#include "work/view.h"

/* A unit that is left out has the world at both ends. */
typedef struct record_head {
    wu32 a, b;
    wu32 entry;
    /* How the bodies' masses are split, as crowd_shares.h packs it. But a joint of rows has
     * its rows here: see unpack_rows. */
    wu32 detail;
    wu32 island; /* a reference; in the scratch, and only where bodies move */
} record_head;

typedef struct slot_lanes {
    wu32 slots;
    bool tiled; /* they are one tile, and no other work-item writes to it */
    mask lanes; /* or at least to these, where the processor HAS_MASKED_MOVES */
} slot_lanes;

MATH slot_lanes tile_slots(u32 first_slot)
{
    slot_lanes at = {first_slot + LANE_NUMBERS, true, EVERY_LANE};
    return at;
}

MATH u32 tile_count(const solve_view *view)
{
    return (counts_of(view).units + LANES - 1) / LANES;
}

MATH wu32 load_slot_words(GLOBAL const u32 *words, slot_lanes at)
{
#if LANES > 1
    if (at.tiled)
        return load_lanes(words + LANE(at.slots, 0));
#endif
    return gather_word(words, at.slots);
}

MATH record_head load_head(const solve_view *view, slot_lanes at)
{
    record_head head = {load_slot_words(view->keys, at), load_slot_words(view->spare_keys, at),
                        load_slot_words(view->order, at), load_slot_words(view->spare_order, at),
                        moves_bodies(view) ? load_slot_words(SCRATCH(view, u32, slot_islands), at)
                                           : WIDE_WORD(0)};
    return head;
}

MATH void store_links(const solve_view *view, u32 slot, unit_links links)
{
    view->keys[slot] = links.a;
    view->spare_keys[slot] = links.b;
}

MATH void store_tile_words(GLOBAL u32 *words, u32 first_slot, wu32 values)
{
#if LANES > 1
    store_lanes(words + first_slot, values);
#else
    words[first_slot] = values;
#endif
}

MATH unit_links no_links(const solve_view *view)
{
    unit_links links = {world_link(view), world_link(view)};
    return links;
}

/* Gives the other lanes the world at both ends, so that they read no body or island that is
 * in use. */
MATH record_head head_of_lanes(const solve_view *view, record_head head, mask lanes)
{
    wu32 world = WIDE_WORD(world_link(view)), zero = WIDE_WORD(0);
    record_head kept = {PICK(lanes, head.a, world), PICK(lanes, head.b, world), head.entry,
                        PICK(lanes, head.detail, zero), safe_indices(head.island, lanes)};
    return kept;
}

MATH mask is_contact(const solve_view *view, wu32 entry)
{
    if (!has_flag(view, SETUP_JOINTS))
        return EVERY_LANE;
    return (entry & ENTRY_UNIT) < counts_of(view).contacts;
}

MATH u32 first_typed_unit(const solve_view *view)
{
    problem_size count = counts_of(view);
    return count.units - count.typed_joints;
}

MATH mask is_typed(const solve_view *view, wu32 entry)
{
    if (!has_flag(view, SETUP_TYPED_JOINTS))
        return NO_LANE;
    return (entry & ENTRY_UNIT) >= first_typed_unit(view);
}

MATH mask is_solved(const record_head *head)
{
    return (head->a & head->b & LINK_FIXED) == 0;
}

#endif
