/* A visit to a prepared manifold. Both bodies' velocities are updated; the driver discards those of
 * a body that it may not write. */
#ifndef B3SOLVER_PHYSICS_CONTACT_H
#define B3SOLVER_PHYSICS_CONTACT_H

#include "physics/contact_friction.h"
#include "physics/contact_impact.h"

/* Applies the impulses in `state`, whole. */
MATH void contact_apply(const contact *c, bool surfaces, contact_body *a, contact_body *b)
{
    contact_frame frame = frame_of(c->fixed.normal);
    wvec3 patch = patch_sum(&c->fixed, c->state.normal);
    wvec2 tilt = wvec2_make(patch.y, patch.z);
    if (surfaces)
        tilt = wvec2_make(tilt.u + c->extra.rolling.u, tilt.v + c->extra.rolling.v);
    push_apart(&c->fixed, a, b,
               wvec3_add_scaled(from_tangents(&frame, c->state.friction), frame.normal, patch.x),
               wvec3_add_scaled(from_tangents(&frame, tilt), frame.normal, c->state.twist));
}

MATH void scale_impulses(contact *c, bool surfaces, real factor)
{
    EACH_POINT (i)
        c->state.normal[i] *= factor;
    c->state.friction = wvec2_make(c->state.friction.u * factor, c->state.friction.v * factor);
    c->state.twist *= factor;
    if (surfaces)
        c->extra.rolling = wvec2_make(c->extra.rolling.u * factor, c->extra.rolling.v * factor);
}

/* Adds impulses to the totals, in the given lanes. */
MATH void tally(contact *c, bool surfaces, const contact_impulses *impulses, wvec2 rolling,
                mask lanes)
{
    contact_impulses *totals = &c->totals;
    EACH_POINT (i)
        totals->normal[i] = PICK(lanes, totals->normal[i] + impulses->normal[i], totals->normal[i]);
    totals->friction = wvec2_add_where(lanes, totals->friction, impulses->friction);
    totals->twist = PICK(lanes, totals->twist + impulses->twist, totals->twist);
    if (surfaces)
        c->extra.total_rolling = wvec2_add_where(lanes, c->extra.total_rolling, rolling);
}

/* Brings the gaps, the drift and the spring up to date with the latest move, if they are not. */
MATH void follow_move(const step_constants *k, const substep *t, contact_uses uses, contact *c,
                      const contact_frame *frame, const contact_body *a, const contact_body *b)
{
    mask due = has_marks(c->state.marks, MARK_MOVED);
    relative_motion move = motion_between(&c->fixed, a->moved, a->turned, b->moved, b->turned);
    wvec3 opened = patch_motion(frame, move);
    EACH_POINT (i)
        c->gap[i] = PICK(due and c->gap[i] < NO_POINT, c->gap[i] + at_point(&c->fixed, i, opened),
                         c->gap[i]);
    contact_drift before = c->drift;
    wvec2 rolled = c->extra.rolling_drift;
    add_drift(c, uses, frame, move, t);
    c->drift.slide = wvec2_select(due, c->drift.slide, before.slide);
    c->drift.twist = PICK(due, c->drift.twist, before.twist);
    c->extra.rolling_drift = wvec2_select(due, c->extra.rolling_drift, rolled);
    if (uses.spring) {
        spring_terms s = terms_of(k->contact, t);
        wvec3 stretch = c->spring.stretch;
        wvec3 pressed = wsym3_add_times(wvec3_scale(stretch, t->h * s.stiffness), c->fixed.response,
                                        patch_sum(&c->fixed, c->state.normal));
        c->spring.stretch = wvec3_select(
            due, wvec3_add_scaled(stretch, pressed, -wquick_inverse_or_zero(s.drag)), stretch);
    }
    if (uses.materials)
        follow_stretches(c, t, due);
    c->state.marks = with_marks(c->state.marks, MARK_MOVED, NO_LANE);
}

/* The bodies have had the faded impulses already: see body_restart. */
MATH void open_substep(const substep *t, contact *c, contact_uses uses)
{
    mask due = has_marks(c->state.marks, MARK_CLOSED);
    real whole = WIDE(1.0f);
    if (uses.totals)
        tally(c, uses.surfaces, &c->state, c->extra.rolling, due);
    scale_impulses(c, uses.surfaces, PICK(due, t->kept, whole));
    if (uses.materials)
        c->law.impulse_left =
            PICK(due, c->law.impulse_left - point_sum(c->state.normal), c->law.impulse_left);
    c->state.marks = with_marks(c->state.marks, MARK_CLOSED, NO_LANE);
}

/* A visit solves the normals and then friction. Backwards, all comes in the reverse order. */
MATH void solve_friction(step_pass pass, bool back, const substep *t, contact_uses uses, contact *c,
                         const contact_frame *frame, contact_body *a, contact_body *b)
{
    friction_aim aim = {pass.kind == PASS_SOLVE ? c->drift.own.push_rate : t->push_rate,
                        pass.kind == PASS_PUSH || (pass.kind == PASS_SOLVE && uses.drift)};
    if (back) {
        solve_slide(aim, c, uses, frame, a, b);
        solve_twist(aim, c, frame, a, b);
    }
    if (uses.surfaces)
        solve_rolling(aim, c, frame, a, b);
    if (!back) {
        solve_twist(aim, c, frame, a, b);
        solve_slide(aim, c, uses, frame, a, b);
    }
}

/* After the last sweep: the greatest speed at which a touching point closes, or an open one closes
 * faster than its gap allows. Never negative. */
MATH real contact_residual(u32 integrator, const substep *t, const contact *c,
                           const contact_body *a, const contact_body *b)
{
    contact_frame frame = frame_of(c->fixed.normal);
    wvec3 speeds = patch_motion(&frame, velocity_between(&c->fixed, a, b));
    real slack[POINTS];
    EACH_POINT (i)
        slack[i] = at_point(&c->fixed, i, speeds);
    if (integrator == INTEGRATE_VELOCITIES) {
        EACH_POINT (i)
            slack[i] += wgreater(c->gap[i], WIDE(0.0f));
    } else {
        spare_open_points(t, c, slack);
    }
    return wgreater(-point_least(slack), WIDE(0.0f));
}

#endif
