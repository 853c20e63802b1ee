/* The visits to manifolds, one a lane, of the passes of an impact. They return the signals that
 * they give. */
#ifndef B3SOLVER_SWEEP_VISIT_IMPACTS_H
#define B3SOLVER_SWEEP_VISIT_IMPACTS_H

#include "sweep/islands.h"
#include "sweep/prefetch.h"
#include "sweep/visit_parts.h"

MATH void swap_rolling(contact *c)
{
    wvec2 rolling = c->extra.rolling;
    c->extra.rolling = c->extra.impact_rolling;
    c->extra.impact_rolling = rolling;
}

MATH u32 look_at_contacts(const solve_view *view, step_pass pass, const window *w, mask lanes,
                          const substep *time)
{
    contact c = {0};
    load_contact(view, w->shared, w->own, PART_STATE, &c);
    load_drift(view, w, &c);
    prefetch_record_part(view, w->next_tile, RECORD_LOADED);
    contact_body a = gather_body(view, w->head.a);
    prefetch_record_part(view, w->next_tile, BODY_A_LOADED);
    contact_body b = gather_body(view, w->head.b);
    prefetch_record_part(view, w->next_tile, VISIT_READY);
    contact_frame frame = frame_of(c.fixed.normal);
    wvec3 speeds = patch_motion(&frame, velocity_between(&c.fixed, &a, &b));
    if (pass.flags & SWEEP_FOLLOWS) {
        gather_move(view, w->head.a, time->h, &a);
        gather_move(view, w->head.b, time->h, &b);
        catch_up(view, w, lanes, time, &c, &frame, &a, &b);
    }
    if (has_flag(view, SETUP_TOTALS)) {
        LOAD_PART(view, w->own, PART_IMPACT, c.impact);
        LOAD_PART(view, w->own, PART_TOTALS, c.totals);
        tally(&c, has_flag(view, SETUP_SURFACES), &c.impact, c.extra.impact_rolling,
              has_marks(c.state.marks, MARK_IMPACT));
        STORE_PART(view, w->own, lanes, PART_TOTALS, c.totals);
    }
    impact_news news = look_at_contact(&view->setup->step, pass, time, &c, speeds);
    c.state.marks = with_marks(c.state.marks, MARK_IMPACT, EVERY_LANE);
    store_state(view, w, lanes, PART_STATE, &c);
    STORE_PART(view, w->own, lanes, PART_IMPACT, c.impact);
    return begin_impact(view, pass, &w->head, lanes and news.struck, news.bounces, news.speed);
}

MATH u32 begin_rebound(const solve_view *view, step_pass pass, const window *w, mask lanes,
                       contact *c, wvec3 speeds)
{
    mask bounces = lanes and has_marks(c->state.marks, IMPACT_BOUNCES);
    aim_rebound(c, speeds);
    STORE_PART(view, w->own, lanes, PART_LEAST, c->least);
    call_for_impact(view, &w->head, bounces, impact_name(pass.substep, pass.round + 1));
    return stir(view, pass, &w->head, bounces);
}

/* Returns the change of speed that is too small to stir a body. */
MATH real load_impact(const solve_view *view, step_pass pass, const window *w, mask lanes,
                      const island_lanes *islands, contact *c, contact_body *a, contact_body *b)
{
    load_contact(view, w->shared, w->own, PART_IMPACT, c);
    if (pass.flags & SWEEP_REBOUND)
        LOAD_PART(view, w->own, PART_LEAST, c->least);
    real quiet = quiet_speed(pass, &w->head, islands);
    if (moves_bodies(view) && ANY(lanes and is_of_heap(&w->head))) {
        LOAD_PART(view, w->own, PART_DRIFT, c->drift);
        quiet = PICK(is_of_heap(&w->head), wgreater(quiet, harmless_change(pass, c)), quiet);
    }
    *a = gather_body(view, w->head.a);
    *b = gather_body(view, w->head.b);
    see_shares(view, w, lanes, c, a, b);
    return quiet;
}

MATH mask sits_out(const contact *c, const island_lanes *islands)
{
    return has_marks(c->state.marks, IMPACT_WAITS) and (islands->impact & IMPACT_HAS_BOUNCE) != 0;
}

/* Returns the lanes that stir their bodies. */
MATH mask strike(const solve_view *view, step_pass pass, mask lanes, const island_lanes *islands,
                 real quiet, contact *c, const contact_frame *frame, contact_body *a,
                 contact_body *b)
{
    contact_impulses before = c->state;
    swap_rolling(c);
    solve_normals(&view->setup->step, pass, &islands->time, lanes, uses_of(view), c, frame, a, b);
    solve_friction(pass, false, &islands->time, uses_of(view), c, frame, a, b);
    swap_rolling(c);
    return lanes and stirs(c, &before, a, quiet);
}

MATH u32 solve_impacts(const solve_view *view, step_pass pass, const window *w, mask lanes,
                       const island_lanes *islands)
{
    contact c = {0};
    contact_body a, b;
    real quiet = load_impact(view, pass, w, lanes, islands, &c, &a, &b);
    contact_frame frame = frame_of(c.fixed.normal);
    if (aims_rebound(pass))
        return begin_rebound(view, pass, w, lanes, &c,
                             patch_motion(&frame, velocity_between(&c.fixed, &a, &b)));
    lanes = lanes and not sits_out(&c, islands);
    mask stirred = strike(view, pass, lanes, islands, quiet, &c, &frame, &a, &b);
    store_state(view, w, lanes, PART_IMPACT, &c);
    scatter_ends(view, w, lanes, &a, &b);
    return stir(view, pass, &w->head, stirred);
}

/* A PASS_IMPACT, with what that rules out made constant. */
MATH step_pass known_impact(step_pass pass)
{
    pass.kind = PASS_IMPACT;
    pass.flags &= SWEEP_REBOUND | SWEEP_EXACT;
    return pass;
}

MATH u32 visit_impacts(const solve_view *view, step_pass pass, const window *w, mask lanes,
                       const island_lanes *islands)
{
    if (pass.kind == PASS_LOOK)
        return look_at_contacts(view, pass, w, lanes, &islands->time);
    return solve_impacts(view, known_impact(pass), w, lanes, islands);
}

#endif
