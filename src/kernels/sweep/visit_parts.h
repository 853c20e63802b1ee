/* The parts that all visits to manifolds share. */
#ifndef B3SOLVER_SWEEP_VISIT_PARTS_H
#define B3SOLVER_SWEEP_VISIT_PARTS_H

#include "physics/contact.h"
#include "sweep/constraints.h"
#include "sweep/crowd_shares.h"
#include "sweep/window.h"

/* Splits the mass of those that are crowded, and scales it by the material. */
MATH void see_shares(const solve_view *view, const window *w, mask lanes, contact *c,
                     contact_body *a, contact_body *b)
{
    wu32 splits = PICK(lanes, w->head.detail, WIDE_WORD(0));
    if (ANY(splits != 0)) {
        split_masses(a, b, splits);
        centre_piece(a, &c->fixed.centre_a);
        centre_piece(b, &c->fixed.centre_b);
    }
    if (has_flag(view, SETUP_MATERIALS))
        scale_masses(&c->law, a, b);
}

MATH void scatter_ends(const solve_view *view, const window *w, mask lanes, contact_body *a,
                       contact_body *b)
{
    if (has_flag(view, SETUP_MATERIALS)) { /* the true ones share a quad with the velocities */
        a->inverse_mass = gather_body(view, w->head.a).inverse_mass;
        b->inverse_mass = gather_body(view, w->head.b).inverse_mass;
    }
    scatter_velocity(view, w->head.a, lanes, a);
    scatter_velocity(view, w->head.b, lanes, b);
}

/* Brings the manifolds up to date with the latest move. Their drift and spring are loaded. */
MATH void catch_up(const solve_view *view, const window *w, mask lanes, const substep *time,
                   contact *c, const contact_frame *frame, const contact_body *a,
                   const contact_body *b)
{
    contact_uses uses = uses_of(view);
    if (!ANY(has_marks(c->state.marks, MARK_MOVED)))
        return;
    follow_move(&view->setup->step, time, uses, c, frame, a, b);
    STORE_PART(view, w->own, lanes, PART_GAP, c->gap);
    STORE_PART(view, w->own, lanes, PART_DRIFT, c->drift);
    if (uses.spring)
        STORE_PART(view, w->own, lanes, PART_SPRING, c->spring);
}

MATH void load_drift(const solve_view *view, const window *w, contact *c)
{
    if (has_flag(view, SETUP_DRIFT))
        LOAD_PART(view, w->own, PART_DRIFT, c->drift);
    if (has_flag(view, SETUP_SPRING))
        LOAD_PART(view, w->own, PART_SPRING, c->spring);
}

MATH void store_state(const solve_view *view, const window *w, mask lanes, u32 part,
                      const contact *c)
{
    STORE_PART(view, w->own, lanes, part, c->state);
    if (has_flag(view, SETUP_SURFACES))
        STORE_PART(view, w->own, lanes, PART_EXTRA, c->extra);
    if (has_flag(view, SETUP_MATERIALS))
        STORE_PART(view, w->own, lanes, PART_LAW, c->law);
}

#endif
