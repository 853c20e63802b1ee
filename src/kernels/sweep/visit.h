/* A pass's visit to a window, whatever its units are. */
#ifndef B3SOLVER_SWEEP_VISIT_H
#define B3SOLVER_SWEEP_VISIT_H

#include "sweep/visit_common.h"
#include "sweep/visit_impacts.h"
#include "sweep/visit_joints.h"

/* A pass that is not of an impact, with what that and the view rule out made constant. */
MATH step_pass known_pass(const solve_view *view, step_pass pass)
{
    if (moves_bodies(view)) {
        pass.kind = pass.kind == PASS_PUSH   ? PASS_PUSH
                    : pass.kind == PASS_WARM ? PASS_WARM
                                             : PASS_RELAX;
        pass.flags &= SWEEP_BACK | SWEEP_OPENS | SWEEP_CLOSES | SWEEP_FOLLOWS;
        return pass;
    }
    bool warm = has_flag(view, SETUP_DRIFT);
    pass.kind = warm && pass.kind == PASS_WARM ? PASS_WARM : PASS_SOLVE;
    pass.flags &= SWEEP_EXACT | (warm ? SWEEP_BACK : SWEEP_COLD | SWEEP_SPENT);
    return pass;
}

/* These two return the signals that they give. */
SHARED_CODE u32 visit_any(const solve_view *restrict view, step_pass pass, const window *restrict w)
{
    if (!view->has_impacts)
        pass = known_pass(view, pass);
    island_lanes islands = gather_islands(view, pass, w->head.island);
    mask due = w->due and is_due(view, pass, &w->head, &islands);
    mask contacts = due and is_contact(view, w->head.entry), joints = due and not contacts;
    u32 signals = 0;
    if (ANY(contacts))
        signals = is_of_impact(pass)
                      ? visit_impacts(view, pass, w, contacts, &islands)
                      : visit_contacts(view, known_pass(view, pass), w, contacts, &islands.time);
    if (has_flag(view, SETUP_JOINTS) && ANY(joints))
        signals |= visit_joints(view, pass, w, joints, &islands);
    return signals;
}

/* For a window that the pass reaches. */
MATH u32 visit_window(const solve_view *view, step_pass pass, const window *w)
{
    if (!is_common(view, pass, w))
        return visit_any(view, pass, w);
    if (LANES > 1 && pass.kind == PASS_WARM)
        return visit_to_warm(view, pass, w);
    return pass.flags & SWEEP_BACK ? visit_back(view, pass, w) : visit_there(view, pass, w);
}

/* Keeps the lanes that the pass reaches, and returns whether there are any. */
MATH bool reach_window(const solve_view *view, step_pass pass, window *w)
{
    if (ANY(w->due))
        w->due = w->due and is_reached(view, pass, &w->head);
    return ANY(w->due);
}

#endif
