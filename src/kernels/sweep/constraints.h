/* Prepared manifolds in memory: a record a slot in the pool.
 *
 * Records lie in tiles, so that neighbouring slots load together. A GPU's tile is 32 slots, quad by
 * quad; a CPU's is a slot a lane, word by word, or without vectors one slot. */
#ifndef B3SOLVER_SWEEP_CONSTRAINTS_H
#define B3SOLVER_SWEEP_CONSTRAINTS_H

#include "lanes/words.h"
#include "physics/contact_records.h"
#include "work/heads.h"

#define GPU_TILE_SLOTS 32

/* Where each part starts, in quads. A record ends after the last part that the call needs. */
#define PART_STATE 0u
#define PART_FIXED (PART_STATE + QUADS_OF(contact_impulses))
#define PART_GAP (PART_FIXED + QUADS_OF(contact_fixed))
#define PART_DRIFT (PART_GAP + 1)
#define PART_IMPACT (PART_DRIFT + QUADS_OF(contact_drift))
#define PART_LEAST (PART_IMPACT + QUADS_OF(contact_impulses))
#define PART_TOTALS (PART_LEAST + 1)
#define PART_SPRING (PART_TOTALS + QUADS_OF(contact_impulses))
#define PART_EXTRA (PART_SPRING + QUADS_OF(contact_spring))
#define PART_LAW (PART_EXTRA + QUADS_OF(contact_extra))
#define PART_END (PART_LAW + QUADS_OF(contact_law))

MATH u32 quads_for_flags(u32 flags)
{
    return flags & SETUP_MATERIALS  ? PART_END
           : flags & SETUP_SURFACES ? PART_LAW
           : flags & SETUP_SPRING   ? PART_EXTRA
           : flags & SETUP_TOTALS   ? PART_SPRING
                                    : PART_TOTALS;
}

MATH contact_uses uses_of(const solve_view *view)
{
    contact_uses uses = {has_flag(view, SETUP_DRIFT), has_flag(view, SETUP_TOTALS),
                         has_flag(view, SETUP_SPRING), has_flag(view, SETUP_SURFACES),
                         has_flag(view, SETUP_MATERIALS)};
    return uses;
}

MATH u32 record_quads(const solve_view *view)
{
    return quads_for_flags(view->flags);
}

#if LANES > 1

MATH GLOBAL u32 *record_word(const solve_view *view, u32 slot, u32 word)
{
    return view->pool + ((size_t)(slot / LANES) * record_quads(view) * 4 + word) * LANES +
           slot % LANES;
}

MATH GLOBAL u32 *tile_word(const solve_view *view, slot_lanes at, u32 word)
{
    return record_word(view, LANE(at.slots, 0) / LANES * LANES, word);
}

MATH real load_tile_word(GLOBAL const u32 *words, mask lanes MAYBE_UNUSED)
{
#ifdef HAS_MASKED_MOVES
    return load_some(words, lanes);
#else
    return bits_real(load_aligned_lanes(words));
#endif
}

MATH real gather_record_word(const solve_view *view, wu32 slots, u32 word)
{
    wu32 first = slots / LANES * record_quads(view);
    GLOBAL const u32 *base = view->pool + word * LANES;
#define AT_SLOT(digit) base[(size_t)LANE(first, digit) * 4 * LANES + LANE(slots, digit) % LANES]
    return bits_real(WORDS_OF_LANES(AT_SLOT));
}

MATH void load_part(const solve_view *view, slot_lanes at, u32 part, u32 quads, real *words)
{
    if (at.tiled) {
        GLOBAL const u32 *tile = tile_word(view, at, 4 * part);
        UNROLL
        for (u32 i = 0; i < 4 * quads; i++)
            words[i] = load_tile_word(tile + i * LANES, at.lanes);
        return;
    }
    UNROLL
    for (u32 i = 0; i < 4 * quads; i++)
        words[i] = gather_record_word(view, at.slots, 4 * part + i);
}

MATH void store_part(const solve_view *view, slot_lanes at, mask lanes, u32 part, u32 quads,
                     const real *words)
{
    if (at.tiled) {
        GLOBAL u32 *tile = tile_word(view, at, 4 * part);
#ifdef HAS_MASKED_MOVES
        UNROLL
        for (u32 i = 0; i < quads; i++)
            store_some_quad(tile + (size_t)4 * i * LANES, LANES, lanes, quad_at(words, i));
#else
        UNROLL
        for (u32 i = 0; i < 4 * quads; i++)
            store_aligned_lanes(tile + i * LANES, PICK(lanes, real_bits(words[i]),
                                                       load_aligned_lanes(tile + i * LANES)));
#endif
        return;
    }
    FOR_EACH_LANE (lane, lanes) {
        GLOBAL u32 *first = record_word(view, lane_word(at.slots, lane), 4 * part);
        UNROLL
        for (u32 i = 0; i < 4 * quads; i++)
            first[i * LANES] = lane_word(real_bits(words[i]), lane);
    }
}

#else

#ifdef __OPENCL_C_VERSION__
#define TILE_SLOTS GPU_TILE_SLOTS
#else
#define TILE_SLOTS 1
#endif

MATH GLOBAL u32 *record_start(const solve_view *view, u32 slot)
{
    return view->pool +
           4 * (size_t)(slot / TILE_SLOTS * record_quads(view) * TILE_SLOTS + slot % TILE_SLOTS);
}

MATH void load_part(const solve_view *view, slot_lanes at, u32 part, u32 quads, real *words)
{
    UNROLL
    for (u32 i = 0; i < quads; i++)
        set_quad_at(words, i,
                    gather_quad(record_start(view, at.slots), 0, (part + i) * TILE_SLOTS));
}

MATH void store_part(const solve_view *view, slot_lanes at, mask lanes, u32 part, u32 quads,
                     const real *words)
{
    UNROLL
    for (u32 i = 0; i < quads; i++)
        scatter_quad(record_start(view, at.slots), 0, (part + i) * TILE_SLOTS, lanes,
                     quad_at(words, i));
}

#endif

#define LOAD_PART(view, at, part, field)                                                           \
    load_part(view, at, part, QUADS_OF(field), (real *)&(field))
#define STORE_PART(view, at, lanes, part, field)                                                   \
    store_part(view, at, lanes, part, QUADS_OF(field), (const real *)&(field))

/* The parts that a solve reads. The one that no sweep writes comes from `shared`, which may be a
 * whole tile even where `own` is not. */
MATH void load_contact(const solve_view *view, slot_lanes shared, slot_lanes own, u32 state_part,
                       contact *c)
{
    if (state_part != NONE)
        LOAD_PART(view, own, state_part, c->state);
    LOAD_PART(view, shared, PART_FIXED, c->fixed);
    LOAD_PART(view, own, PART_GAP, c->gap);
    if (has_flag(view, SETUP_SURFACES))
        LOAD_PART(view, own, PART_EXTRA, c->extra);
    if (has_flag(view, SETUP_MATERIALS))
        LOAD_PART(view, own, PART_LAW, c->law);
}

#endif
