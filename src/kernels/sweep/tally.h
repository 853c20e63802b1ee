/* Adds the substep that has just closed to the caller's impulses. */
#ifndef B3SOLVER_SWEEP_TALLY_H
#define B3SOLVER_SWEEP_TALLY_H

#include "exchange/store.h"
#include "sweep/window.h"

MATH void tally_contacts(const solve_view *view, const window *w, mask lanes, bool first)
{
    bool surfaces = has_flag(view, SETUP_SURFACES);
    wu32 start = (w->head.entry & ENTRY_UNIT) * NATIVE_IMPULSE_QUADS;
    contact c = {0};
    contact_totals totals;
    load_contact(view, w->shared, w->own, surfaces, &c);
    LOAD_PART(view, w->shared, PART_NOTE, c.note);
    UNROLL
    for (u32 i = 0; i < NATIVE_IMPULSE_QUADS; i++) {
        wquad q = wquad_make(wvec3_zero(), 0.0f);
        if (!first)
            q = gather_quad(view->caller.impulses,
                            lanes ? start : (wu32)first_set_word(start, lanes), i);
        set_quad_at((real *)&totals, i, q);
    }
    contact_tally(&c, surfaces, &totals);
    scatter_finite(view->caller.impulses, start, lanes, NATIVE_IMPULSE_QUADS,
                   (const real *)&totals);
}

/* The load stage has started the totals at zero. */
MATH void tally_rows(const solve_view *view, row_range rows)
{
    GLOBAL u32 *totals = view->caller.row_impulses;
    for (u32 row = rows.first; row < rows.first + rows.count; row++)
        store_word(
            totals, row,
            finite_bits(bits_float(load_word(totals, row)) + load_row_state(view, row).impulse));
}

/* `first` is set for the step's first substep. */
MATH void tally_tile(const solve_view *view, u32 tile, slot_range slots, territory ours, bool first)
{
    window w = open_window(view, tile, slots, ours, load_head(view, tile_slots(tile)));
    mask contacts = w.due && is_contact(view, w.head.entry), joints = w.due && !contacts;
    if (view->caller.impulses && ANY(contacts))
        tally_contacts(view, &w, contacts, first);
    if (view->caller.row_impulses) {
        FOR_EACH_LANE (lane, joints)
            tally_rows(view, unpack_rows(lane_word(w.head.detail, lane)));
    }
}

/* For one group. */
MATH void tally_slots(const solve_view *view, slot_range slots, territory ours, bool first)
{
    for (u32 tile = own_tile(slots.first); tile < slots.end; tile += LOCAL_SIZE * LANES)
        tally_tile(view, tile, slots, ours, first);
}

#endif
