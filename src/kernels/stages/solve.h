/* The passes of a step other than sweeps, and the whole step as one group runs it. */
#ifndef B3SOLVER_STAGES_SOLVE_H
#define B3SOLVER_STAGES_SOLVE_H

#include "stages/crowds.h"
#include "stages/store.h"

MATH void advance_stage(const solve_view *view, u32 flags)
{
    FOR_EACH (body, view->setup->body_count) {
        body_state state = load_body(view, body, flags & BODIES_MOVE);
        body_memory memory = {vec3_zero(), 0.0f, vec3_zero(), 0.0f};
        if (flags & BODIES_RESTART)
            memory = load_history(view, body);
        body_advance(&view->setup->step, flags, &state, &memory);
        if (flags & BODIES_MOVE)
            store_travel(view, body, &state);
        if (flags & BODIES_RESTART) {
            store_velocity(view, body, &state, state.inverse_mass);
            store_history(view, body, &memory);
        }
    }
}

MATH void tally_tile(const solve_view *view, slot_lanes at, bool first)
{
    record_head head = load_head(view, at);
    mask lanes = at.slots < view->setup->unit_count && is_contact(view, head.entry);
    if (!ANY(lanes))
        return;
    bool surfaces = has_flag(view, SETUP_SURFACES);
    wu32 start = (head.entry & ENTRY_UNIT) * NATIVE_IMPULSE_QUADS;
    contact c = {0};
    contact_totals totals;
    load_contact(view, at, at, surfaces, &c);
    LOAD_PART(view, at, PART_NOTE, c.note);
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

/* Adds the substep that has just closed to the caller's impulses, or starts them with the first. */
MATH void tally_stage(const solve_view *view, bool first)
{
    FOR_EACH (tile, view->caller.impulses ? tile_count(view) : 0)
        tally_tile(view, tile_slots(tile * LANES), first);
    GLOBAL u32 *totals = view->caller.row_impulses;
    FOR_EACH (row, totals ? view->setup->row_count : 0) {
        float before = first ? 0.0f : bits_float(load_word(totals, row));
        store_word(totals, row, finite_bits(before + load_row_state(view, row).impulse));
    }
}

/* The phase that a pass takes at a `place` from 0 to PHASE_LAST_GRID. The last grid has the
 * contacts with fixed bodies, which Bullet3's mode takes first. */
MATH u32 phase_at(const solve_setup *setup, u32 place)
{
    if (!(setup->flags & SETUP_BULLET3) || place == PHASE_GLOBAL)
        return place;
    return place == PHASE_FIRST_GRID ? PHASE_LAST_GRID : place - 1;
}

MATH bool visits_phases(step_pass pass)
{
    return pass.kind != OP_BODIES && !(pass.flags & SWEEP_GROUND);
}

/* For a launch of one group, or the host. `rigid` promises Bullet3's mode with no warm start. */
MATH void solve_step(const solve_view *view, bool rigid, LOCAL velocity_sum *partial)
{
    const solve_setup *setup = view->setup;
    bool first = true;
    for (u32 op = 0; op < step_op_count(&setup->step); op++) {
        step_pass pass = step_op(&setup->step, op);
        bool bodies = !rigid && pass.kind == OP_BODIES;
        if (bodies)
            advance_stage(view, pass.flags);
        for (u32 place = visits_phases(pass) ? 0 : NONE; place <= PHASE_LAST_GRID; place++) {
            u32 phase = phase_at(setup, place);
            sweep_keys(view, rigid ? rigid_sweep(pass) : full_sweep(view, pass),
                       phase_first_key(setup, phase), phase_first_key(setup, phase + 1), 0, 1);
        }
        solve_crowds(view, pass, bodies ? NONE : 0, 1, partial);
        if (!rigid && (pass.flags & SWEEP_CLOSES)) {
            tally_stage(view, first);
            first = false;
        }
        GROUP_BARRIER();
    }
}

#endif
