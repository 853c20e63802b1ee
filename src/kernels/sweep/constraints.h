/* Prepared constraints in memory: a record a slot in the pool, and joints' rows in the scratch.
 *
 * Records lie in tiles, so that neighbouring slots load together. A GPU's tile is 32 slots, quad by
 * quad; a CPU device's is a slot a lane, word by word; the host's is one slot. */
#ifndef B3SOLVER_SWEEP_CONSTRAINTS_H
#define B3SOLVER_SWEEP_CONSTRAINTS_H

#include "physics/contact_records.h"
#include "physics/row.h"
#include "work/heads.h"

#define GPU_TILE_SLOTS 32

/* Where each part starts, in quads. A record ends after the last part that the call needs. */
#define PART_STATE 0u
#define PART_FIXED (PART_STATE + QUADS_OF(contact_state))
#define PART_BOUNCE (PART_FIXED + QUADS_OF(contact_fixed))
#define PART_NOTE (PART_BOUNCE + QUADS_OF(contact_bounce))
#define PART_EXTRA (PART_NOTE + QUADS_OF(contact_note))
#define PART_END (PART_EXTRA + QUADS_OF(contact_extra))

MATH u32 quads_for_flags(u32 flags)
{
    return flags & SETUP_SURFACES ? PART_END : flags & SETUP_NOTES ? PART_EXTRA : PART_BOUNCE;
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

MATH real load_record_word(const solve_view *view, slot_lanes at, u32 word)
{
    if (at.tiled)
        return *(GLOBAL const real *)record_word(view, at.slots.s0 / LANES * LANES, word);
    wu32 first = at.slots / LANES * record_quads(view);
    GLOBAL const u32 *base = view->pool + word * LANES;
#define AT_SLOT(digit) base[(size_t)first.s##digit * 4 * LANES + at.slots.s##digit % LANES]
    return bits_real((wu32)(EACH_LANE(AT_SLOT)));
}

MATH void load_part(const solve_view *view, slot_lanes at, u32 part, u32 quads, real *words)
{
    UNROLL
    for (u32 i = 0; i < 4 * quads; i++)
        words[i] = load_record_word(view, at, 4 * part + i);
}

MATH void store_part(const solve_view *view, slot_lanes at, mask lanes, u32 part, u32 quads,
                     const real *words)
{
    if (at.tiled) {
        GLOBAL real *tile = (GLOBAL real *)record_word(view, at.slots.s0 / LANES * LANES, 4 * part);
        UNROLL
        for (u32 i = 0; i < 4 * quads; i++)
            tile[i] = lanes ? words[i] : tile[i];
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

/* The parts that every pass reads. Those that no sweep writes come from `shared`, which may be a
 * whole tile even where `own` is not. */
MATH void load_contact(const solve_view *view, slot_lanes shared, slot_lanes own, bool surfaces,
                       contact *c)
{
    LOAD_PART(view, own, PART_STATE, c->state);
    LOAD_PART(view, shared, PART_FIXED, c->fixed);
    if (surfaces)
        LOAD_PART(view, own, PART_EXTRA, c->extra);
}

MATH GLOBAL u32 *row_words(const solve_view *view, u32 row)
{
    return SCRATCH(view, u32, rows) + (size_t)row * 4 * ROW_QUADS;
}

MATH row_state load_row_state(const solve_view *view, u32 row)
{
    fquad words = load_quad(row_words(view, row), ROW_QUADS - 1);
    row_state state = {words.x, words.y, words.z};
    return state;
}

MATH void store_row_state(const solve_view *view, u32 row, row_state state)
{
    fquad words = {state.impulse, state.bias, state.keep, 0.0f};
    store_quad(row_words(view, row), ROW_QUADS - 1, words);
}

typedef union row_quads {
    row_fixed fixed;
    fquad quads[ROW_QUADS - 1];
} row_quads;

MATH joint_row load_row(const solve_view *view, u32 row)
{
    row_quads words;
    UNROLL
    for (u32 i = 0; i < ROW_QUADS - 1; i++)
        words.quads[i] = load_quad(row_words(view, row), i);
    joint_row loaded = {words.fixed, load_row_state(view, row)};
    return loaded;
}

MATH void store_row(const solve_view *view, u32 row, const joint_row *prepared)
{
    row_quads words;
    words.fixed = prepared->fixed;
    UNROLL
    for (u32 i = 0; i < ROW_QUADS - 1; i++)
        store_quad(row_words(view, row), i, words.quads[i]);
    store_row_state(view, row, prepared->state);
}

#endif
