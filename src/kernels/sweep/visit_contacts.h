/* A visit to manifolds, one a lane, outside an impact: loads what the pass needs, and stores what
 * it changed. */
#ifndef B3SOLVER_SWEEP_VISIT_CONTACTS_H
#define B3SOLVER_SWEEP_VISIT_CONTACTS_H

#include "sweep/islands.h"
#include "sweep/prefetch.h"
#include "sweep/visit_parts.h"

MATH void open_substeps(const solve_view *view, const window *w, mask lanes, const substep *time,
                        contact *c)
{
    contact_uses uses = uses_of(view);
    if (uses.totals)
        LOAD_PART(view, w->own, PART_TOTALS, c->totals);
    open_substep(time, c, uses);
    if (uses.totals)
        STORE_PART(view, w->own, lanes, PART_TOTALS, c->totals);
}

MATH u32 close_substeps(const solve_view *view, step_pass pass, const window *w, mask lanes,
                        const substep *time, contact *c, wvec3 speeds)
{
    mask struck = foresees_impact(&view->setup->step, time, c, speeds);
    c->state.marks = with_marks(with_marks(c->state.marks, MARK_MOVED | MARK_CLOSED, EVERY_LANE),
                                MARK_STRUCK, struck);
    return call_for_impact(view, &w->head, lanes and struck, impact_name(pass.substep + 1, 0));
}

MATH void solve_contacts(const solve_view *view, step_pass pass, const window *w, mask lanes,
                         const substep *time, contact *c, const contact_frame *frame,
                         contact_body *a, contact_body *b)
{
    contact_uses uses = uses_of(view);
    bool back = pass.flags & SWEEP_BACK;
    if (pass.kind == PASS_WARM) {
        contact_apply(c, uses.surfaces, a, b);
        return;
    }
    if (back) {
        solve_friction(pass, true, time, uses, c, frame, a, b);
        prefetch_record_part(view, w->next_tile, FRICTION_SOLVED);
    }
    prefetch_bodies(view, view->keys, w->next_tile);
    solve_normals(&view->setup->step, pass, time, lanes, uses, c, frame, a, b);
    prefetch_bodies(view, view->spare_keys, w->next_tile);
    prefetch_record_part(view, w->next_tile, NORMALS_SOLVED);
    if (!back) {
        solve_friction(pass, false, time, uses, c, frame, a, b);
        prefetch_record_part(view, w->next_tile, FRICTION_SOLVED);
    }
}

/* What a visit does between loading and solving. Returns the lanes to solve. */
MATH mask prepare_visit(const solve_view *view, step_pass pass, const window *w, mask lanes,
                        const substep *time, contact *c, const contact_frame *frame,
                        contact_body *a, contact_body *b)
{
    if (pass.flags & SWEEP_FOLLOWS)
        catch_up(view, w, lanes, time, c, frame, a, b);
    see_shares(view, w, lanes, c, a, b);
    if ((pass.flags & SWEEP_OPENS) && pass.substep > 0)
        open_substeps(view, w, lanes, time, c);
    if (pass.kind == PASS_WARM && pass.substep == 0) {
        scale_impulses(c, uses_of(view).surfaces, time->kept * time->h);
        c->law.impulse_left -= point_sum(c->state.normal);
    }
    if (pass.kind != PASS_RELAX || !ANY(lanes and has_marks(c->state.marks, MARK_STRUCK)))
        return lanes;
    store_state(view, w, lanes, PART_STATE, c);
    return lanes and not has_marks(c->state.marks, MARK_STRUCK);
}

MATH void load_visit(const solve_view *view, step_pass pass, const window *w, const substep *time,
                     contact *c, contact_body *a, contact_body *b)
{
    load_contact(view, w->shared, w->own, pass.flags & SWEEP_COLD ? NONE : PART_STATE, c);
    load_drift(view, w, c);
    prefetch_record_part(view, w->next_tile, RECORD_LOADED);
    *a = gather_body(view, w->head.a);
    prefetch_record_part(view, w->next_tile, BODY_A_LOADED);
    *b = gather_body(view, w->head.b);
    if (pass.flags & SWEEP_FOLLOWS) {
        gather_move(view, w->head.a, time->h, a);
        gather_move(view, w->head.b, time->h, b);
    }
}

/* All that follows the solving, but for storing the bodies. These two return the signals that they
 * give. */
MATH u32 finish_visit(const solve_view *view, step_pass pass, const window *w, mask lanes,
                      const substep *time, contact *c, const contact_frame *frame,
                      const contact_body *a, const contact_body *b)
{
    u32 signals = 0;
    if (pass.flags & SWEEP_CLOSES)
        signals = close_substeps(view, pass, w, lanes, time, c,
                                 patch_motion(frame, velocity_between(&c->fixed, a, b)));
    mask kept =
        pass.flags & SWEEP_SPENT ? lanes and ((w->head.a | w->head.b) & LINK_CROWDED) != 0 : lanes;
    if (ANY(kept))
        store_state(view, w, kept, PART_STATE, c);
    return signals;
}

MATH u32 visit_contacts(const solve_view *view, step_pass pass, const window *w, mask lanes,
                        const substep *time)
{
    contact c = {0};
    contact_body a, b;
    load_visit(view, pass, w, time, &c, &a, &b);
    contact_frame frame = frame_of(c.fixed.normal);
    lanes = prepare_visit(view, pass, w, lanes, time, &c, &frame, &a, &b);
    prefetch_record_part(view, w->next_tile, VISIT_READY);
    solve_contacts(view, pass, w, lanes, time, &c, &frame, &a, &b);
    u32 signals = finish_visit(view, pass, w, lanes, time, &c, &frame, &a, &b);
    prefetch_record_part(view, w->next_tile, STATE_STORED);
    scatter_ends(view, w, lanes, &a, &b);
    prefetch_record_part(view, w->next_tile, BODIES_STORED);
    return signals;
}

#endif
