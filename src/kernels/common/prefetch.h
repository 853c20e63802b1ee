/* What a CPU asks for ahead of time. It meets bodies and the caller's records in no order, and too
 * many prepared records at once to see them coming. */
#ifndef B3SOLVER_COMMON_PREFETCH_H
#define B3SOLVER_COMMON_PREFETCH_H

#include "common/constraints.h"

#define LINE_WORDS 16

MATH u32 tile_of(const solve_view *view, u32 slot)
{
    return fewer(slot, view->setup->unit_count - 1) / LANES * LANES;
}

MATH void prefetch_records(const solve_view *view, u32 slot)
{
    GLOBAL const u32 *words =
        view->pool + (size_t)tile_of(view, slot) * view->setup->record_quads * 4;
    UNROLL
    for (u32 word = 0; word < 4 * PART_BOUNCE * LANES; word += LINE_WORDS)
        PREFETCH(words + word);
}

/* The heads of the slot's tile must be final. */
MATH void prefetch_bodies(const solve_view *view, u32 slot, bool travelled, bool positions)
{
    u32 tile = tile_of(view, slot);
    UNROLL
    for (u32 i = 0; i < 2 * LANES; i++) {
        size_t body = (i % 2 ? view->keys : view->spare_keys)[tile + i / 2] & LINK_BODY;
        PREFETCH(SCRATCH(view, quad, motions) + body * BODY_QUADS);
        if (travelled)
            PREFETCH(SCRATCH(view, quad, travels) + body * TRAVEL_QUADS);
        if (positions)
            PREFETCH(view->caller.bodies + body * 4 * BULLET3_BODY_QUADS);
    }
}

MATH void prefetch_manifolds(const solve_view *view, u32 slot)
{
    u32 tile = tile_of(view, slot), words = 4 * contact_stride(view);
    for (u32 lane = 0; lane < LANES; lane++) {
        size_t unit = view->order[tile + lane] & ENTRY_UNIT;
        if (unit >= view->setup->contact_count)
            continue;
        for (u32 word = 0; word < words; word += LINE_WORDS)
            PREFETCH(view->caller.contacts + unit * words + word);
        PREFETCH(view->caller.contacts + unit * words + words - 1);
        if (view->caller.warm_starts) {
            PREFETCH(view->caller.warm_starts + unit * 4 * NATIVE_WARM_QUADS);
            PREFETCH(view->caller.warm_starts + (unit + 1) * 4 * NATIVE_WARM_QUADS - 1);
        }
    }
}

#endif
