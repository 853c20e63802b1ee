/* What a CPU asks for ahead of time. It meets bodies and the caller's records in no order, and too
 * many prepared records at once to see them coming. */
#ifndef B3SOLVER_SWEEP_PREFETCH_H
#define B3SOLVER_SWEEP_PREFETCH_H

#include "sweep/constraints.h"

#define LINE_WORDS 16

MATH u32 tile_of(const solve_view *view, u32 slot)
{
    return fewer(slot, counts_of(view).units - 1) / LANES * LANES;
}

MATH void prefetch_heads(const solve_view *view, u32 slot)
{
    u32 tile = tile_of(view, slot);
    PREFETCH(view->keys + tile);
    PREFETCH(view->spare_keys + tile);
    PREFETCH(view->order + tile);
    PREFETCH(view->spare_order + tile);
    if (moves_bodies(view))
        PREFETCH(SCRATCH(view, u32, slot_islands) + tile);
}

/* A tile that has joints at both ends seldom has a manifold. */
MATH void prefetch_records(const solve_view *view, u32 slot)
{
    GLOBAL const u32 *entries = view->order + tile_of(view, slot);
    if (has_flag(view, SETUP_JOINTS) &&
        fewer(entries[0] & ENTRY_UNIT, entries[LANES - 1] & ENTRY_UNIT) >= counts_of(view).contacts)
        return;
    GLOBAL const u32 *words = view->pool + (size_t)tile_of(view, slot) * record_quads(view) * 4;
    UNROLL
    for (u32 word = 0; word < 4 * PART_IMPACT * LANES; word += LINE_WORDS)
        PREFETCH_MANY(words + word);
}

/* The heads of the slot's tile must be final. */
MATH void prefetch_bodies(const solve_view *view, u32 slot, bool moves, bool positions)
{
    u32 tile = tile_of(view, slot);
    UNROLL
    for (u32 i = 0; i < 2 * LANES; i++) {
        size_t body = (i % 2 ? view->keys : view->spare_keys)[tile + i / 2] & LINK_BODY;
        PREFETCH(SCRATCH(view, fquad, motions) + body * BODY_QUADS);
        if (moves)
            PREFETCH(SCRATCH(view, fquad, moves) + body * MOVE_QUADS);
        if (positions)
            PREFETCH(body_words(&view->caller, body));
    }
}

MATH void prefetch_manifolds(const solve_view *view, u32 slot)
{
    u32 tile = tile_of(view, slot), words = layout_of(view->caller.format).words;
    for (u32 lane = 0; lane < LANES; lane++) {
        unit_name unit = name_of(view, view->order[tile + lane] & ENTRY_UNIT);
        if (unit.kind != UNIT_CONTACT)
            continue;
        GLOBAL const u32 *record = manifold_words(&view->caller, unit.index);
        for (u32 word = 0; word < words; word += LINE_WORDS)
            PREFETCH(record + word);
        PREFETCH(record + words - 1);
        if (view->caller.warm_starts) {
            PREFETCH(view->caller.warm_starts + (size_t)unit.index * 4 * NATIVE_WARM_QUADS);
            PREFETCH(view->caller.warm_starts + (size_t)(unit.index + 1) * 4 * NATIVE_WARM_QUADS -
                     1);
        }
    }
}

#endif
