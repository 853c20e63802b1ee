/* What a CPU asks for ahead of time. It meets bodies and the caller's records in no order, and too
 * many prepared records at once to see them coming.
 *
 * A core waits for only a few lines at once, and stalls if it is asked for more. So a tile's
 * records are asked for in parts, with work in between. */
#ifndef B3SOLVER_SWEEP_PREFETCH_H
#define B3SOLVER_SWEEP_PREFETCH_H

#include "sweep/constraints.h"

#define LINE_WORDS 16
#define MANIFOLD_PARTS 4

/* The moments of a visit, after each of which it asks for a part of the next tile's records. */
enum {
    RECORD_LOADED,
    BODY_A_LOADED,
    VISIT_READY,
    FRICTION_SOLVED,
    NORMALS_SOLVED,
    STATE_STORED,
    BODIES_STORED,
    RECORD_PARTS
};

MATH u32 tile_of(const solve_view *view, u32 slot)
{
    return fewer(slot, counts_of(view).units - 1) / LANES * LANES;
}

MATH void prefetch_heads(const solve_view *view, u32 tile)
{
    PREFETCH(view->keys + tile);
    PREFETCH(view->spare_keys + tile);
    PREFETCH(view->order + tile);
    PREFETCH(view->spare_order + tile);
    if (moves_bodies(view))
        PREFETCH(SCRATCH(view, u32, slot_islands) + tile);
}

MATH GLOBAL const u32 *records_of_tile(const solve_view *view, u32 tile)
{
    return view->pool + (size_t)tile * record_quads(view) * 4;
}

MATH void prefetch_words(GLOBAL const u32 *words, u32 first, u32 end)
{
    UNROLL
    for (u32 word = first; word < end; word += LINE_WORDS)
        PREFETCH(words + word);
}

/* Of what a sweep reads in a tile's records. */
MATH void prefetch_record_part(const solve_view *view, u32 tile, u32 part)
{
    const u32 lines = 4 * PART_IMPACT * LANES / LINE_WORDS;
    if (LANES > 1)
        prefetch_words(records_of_tile(view, tile), part * lines / RECORD_PARTS * LINE_WORDS,
                       (part + 1) * lines / RECORD_PARTS * LINE_WORDS);
}

/* The bodies at one end of a tile's units, whose `links` must be final. Were those not volatile,
 * they would be loaded as a vector and taken apart. */
MATH void prefetch_bodies(const solve_view *view, GLOBAL const volatile u32 *links, u32 tile)
{
    UNROLL
    for (size_t lane = 0; LANES > 1 && lane < LANES; lane++)
        PREFETCH(SCRATCH(view, fquad, motions) +
                 (size_t)(links[tile + lane] & LINK_BODY) * BODY_QUADS);
}

/* Bullet3's points are measured from the caller's bodies. */
MATH void prefetch_both_bodies(const solve_view *view, u32 tile)
{
    prefetch_bodies(view, view->keys, tile);
    prefetch_bodies(view, view->spare_keys, tile);
    for (u32 lane = 0; is_bullet3(&view->caller) && lane < LANES; lane++) {
        PREFETCH(body_words(&view->caller, view->keys[tile + lane] & LINK_BODY));
        PREFETCH(body_words(&view->caller, view->spare_keys[tile + lane] & LINK_BODY));
    }
}

/* The caller's records need not start where a line does. */
MATH void prefetch_record(GLOBAL const u32 *record, u32 words)
{
    for (u32 word = 0; word < words; word += LINE_WORDS)
        PREFETCH(record + word);
    PREFETCH(record + words - 1);
}

MATH void prefetch_warm_start(const solve_view *view, u32 unit)
{
    if (view->caller.warm_starts)
        prefetch_record(view->caller.warm_starts + (size_t)unit * 4 * NATIVE_WARM_QUADS,
                        4 * NATIVE_WARM_QUADS);
}

/* Of the caller's records of a tile's manifolds. */
MATH void prefetch_manifold_part(const solve_view *view MAYBE_UNUSED, u32 tile MAYBE_UNUSED,
                                 u32 part MAYBE_UNUSED)
{
#ifndef WIDE_GROUPS
    u32 contacts = counts_of(view).contacts;
    for (u32 lane = part; lane < LANES; lane += MANIFOLD_PARTS) {
        u32 unit = view->order[tile + lane] & ENTRY_UNIT;
        if (unit >= contacts)
            continue;
        prefetch_record(manifold_words(&view->caller, unit), layout_of(view->caller.format).words);
        prefetch_warm_start(view, unit);
    }
#endif
}

#endif
