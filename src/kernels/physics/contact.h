/* What a driver does with a manifold: contact_prepare, then the functions here.
 *
 * `surfaces` should be a constant at each call, so that the code for c->extra drops out. Both
 * bodies' velocities are updated; the driver discards those of a body that has no mass. */
#ifndef B3SOLVER_PHYSICS_CONTACT_H
#define B3SOLVER_PHYSICS_CONTACT_H

#include "physics/contact_friction.h"
#include "physics/contact_normal.h"
#include "physics/contact_prepare.h"

/* One visit of a sweep. `flags` are the pass's. */
MATH void contact_solve(const step_constants *k, u32 flags, contact *c, bool surfaces,
                        contact_body *a, contact_body *b)
{
    contact_frame frame = frame_of(c->fixed.normal);
    solve_normals(k, flags, c, &frame, a, b);
    solve_friction(flags, c, surfaces, &frame, a, b);
}

/* Applies the impulses of the current substep, whole. */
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

/* Adds a substep to totals that start at zero. Call it after each sweep with SWEEP_CLOSES. */
MATH void contact_tally(const contact *c, bool surfaces, contact_totals *totals)
{
    contact_frame frame = frame_of(c->fixed.normal);
    EACH_POINT (i)
        totals->normal[i] += c->state.normal[i];
    totals->friction = wvec3_add(totals->friction, from_tangents(&frame, c->state.friction));
    totals->twist += c->state.twist;
    if (surfaces)
        totals->rolling = wvec3_add(totals->rolling, from_tangents(&frame, c->extra.rolling));
    totals->approach_speed = c->note.approach_speed;
}

/* The forces of the last substep. A bounce is not a force that lasts, and leaves none. */
MATH contact_warm contact_warm_out(const step_constants *k, const contact *c, bool surfaces)
{
    contact_frame frame = frame_of(c->fixed.normal);
    real zero = 0.0f, rate = k->inverse_h;
    rate = c->state.pressed < 0.0f ? zero : rate;
    contact_warm warm;
    EACH_POINT (i)
        warm.normal[i] = c->state.normal[i] * rate;
    warm.friction = wvec3_scale(from_tangents(&frame, c->state.friction), rate);
    warm.twist = c->state.twist * rate;
    warm.rolling = wvec3_zero();
    if (surfaces)
        warm.rolling = wvec3_scale(from_tangents(&frame, c->extra.rolling), rate);
    keep_burden(k, c, point_sum(warm.normal), warm.internal);
    return warm;
}

/* After the last sweep: the greatest speed at which a touching point closes, or an open one closes
 * faster than its gap allows. Never negative. */
MATH real contact_residual(const step_constants *k, const contact *c, const contact_body *a,
                           const contact_body *b)
{
    const contact_fixed *fixed = &c->fixed;
    contact_frame frame = frame_of(fixed->normal);
    wvec3 motion = patch_motion(&frame, velocity_between(fixed, a, b));
    real gap[POINTS], slack[POINTS], worst = 0.0f;
    current_gaps(fixed, &frame, a, b, k->integrator != INTEGRATE_VELOCITIES, gap);
    EACH_POINT (i)
        slack[i] = at_point(fixed, i, motion);
    if (k->integrator == INTEGRATE_VELOCITIES) {
        EACH_POINT (i)
            slack[i] += wgreater(gap[i], 0.0f);
    } else {
        spare_open_points(k, gap, c->state.normal, slack);
    }
    EACH_POINT (i)
        worst = wgreater(-slack[i], worst);
    return worst;
}

#endif
