/* Copies of the commonest visits: to manifolds with no surfaces, materials or springs, in a
 * substep. They have far fewer branches and spills than the visit that serves all. More copies
 * would overflow the instruction cache. */
#ifndef B3SOLVER_SWEEP_VISIT_COMMON_H
#define B3SOLVER_SWEEP_VISIT_COMMON_H

#include "sweep/visit_contacts.h"

#define SETUP_RARE_CONTACTS (SETUP_MATERIALS | SETUP_SURFACES | SETUP_SPRING)

/* A GPU has them only in its plain kernel, since the general one is too large already. */
MATH bool is_common(const solve_view *view, step_pass pass, const window *w)
{
    if (LANES == 1)
        return view->is_plain_step && (pass.kind == PASS_PUSH || pass.kind == PASS_RELAX);
    return moves_bodies(view) && !is_of_impact(pass) && !has_flag(view, SETUP_RARE_CONTACTS) &&
           w->own.tiled &&
           !ANY(w->due and (w->head.detail != 0 or not is_contact(view, w->head.entry)));
}

/* These return the signals that they give. */
MATH u32 visit_commonly(solve_view view, step_pass pass, window w)
{
    view.integrator = INTEGRATE_SUBSTEPS;
    view.flags = (view.flags & ~SETUP_RARE_CONTACTS) | SETUP_DRIFT;
    if (LANES > 1)
        w.head.detail = WIDE_WORD(0);
    w.own.tiled = w.shared.tiled = true;
    w.shared.lanes = EVERY_LANE;
    island_lanes islands = gather_islands(&view, pass, w.head.island);
    mask due = w.due and is_due(&view, pass, &w.head, &islands);
    return ANY(due) ? visit_contacts(&view, pass, &w, due, &islands.time) : 0;
}

/* A substep's sweep there, or its warm start, with what that rules out made constant. */
MATH step_pass known_there(step_pass pass, u32 kind)
{
    pass.kind = kind;
    pass.flags &= SWEEP_OPENS | SWEEP_FOLLOWS;
    return pass;
}

SHARED_CODE u32 visit_to_warm(const solve_view *restrict view, step_pass pass,
                              const window *restrict w)
{
    return visit_commonly(*view, known_there(pass, PASS_WARM), *w);
}

SHARED_CODE u32 visit_there(const solve_view *restrict view, step_pass pass,
                            const window *restrict w)
{
    return visit_commonly(*view, known_there(pass, pass.kind == PASS_PUSH ? PASS_PUSH : PASS_RELAX),
                          *w);
}

/* Likewise its sweep back. */
MATH step_pass known_back(step_pass pass)
{
    pass.kind = pass.kind == PASS_PUSH ? PASS_PUSH : PASS_RELAX;
    pass.flags = SWEEP_BACK | (pass.flags & SWEEP_CLOSES);
    return pass;
}

SHARED_CODE u32 visit_back(const solve_view *restrict view, step_pass pass,
                           const window *restrict w)
{
    return visit_commonly(*view, known_back(pass), *w);
}

#endif
