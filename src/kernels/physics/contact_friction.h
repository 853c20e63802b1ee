/* Sliding, twisting and rolling friction of one manifold, all at its centre. */
#ifndef B3SOLVER_PHYSICS_CONTACT_FRICTION_H
#define B3SOLVER_PHYSICS_CONTACT_FRICTION_H

#include "physics/contact_frame.h"
#include "physics/step.h"

MATH real wvec2_square(wvec2 a)
{
    return FMA(a.u, a.u, a.v * a.v);
}

/* The impulse after a slip. Cutting the sticking impulse down to the limit would turn it away from
 * the slip wherever the mass differs by direction, so this steps with one mass for both: a lower
 * bound of the lesser. */
MATH wvec2 slipping_impulse(wvec2 impulse, wvec2 speed, wsym2 mass, real limit)
{
    real scale = wquick_inverse_or_zero(wgreater(mass.uu, mass.vv) + ABS(mass.uv));
    real step = FMA(mass.uu * scale, mass.vv, -(mass.uv * scale * mass.uv));
    wvec2 next = wvec2_make(FMA(-step, speed.u, impulse.u), FMA(-step, speed.v, impulse.v));
    real length = SQRT(wvec2_square(next)), whole = 1.0f;
    real share = length > limit ? limit * wquick_inverse_or_zero(length) : whole;
    return wvec2_make(next.u * share, next.v * share);
}

/* Brings `speed` towards zero with an impulse no longer than `limit`. Returns the change. */
MATH wvec2 solve_in_circle(wvec2 *impulse, wvec2 speed, wsym2 mass, real limit)
{
    wvec2 old = *impulse;
    wvec2 next = wvec2_make(FMA(-mass.uv, speed.v, FMA(-mass.uu, speed.u, old.u)),
                            FMA(-mass.vv, speed.v, FMA(-mass.uv, speed.u, old.v)));
    mask slips = wvec2_square(next) >= limit * limit;
    if (ANY(slips)) {
        wvec2 slipping = slipping_impulse(old, speed, mass, limit);
        next = wvec2_make(slips ? slipping.u : next.u, slips ? slipping.v : next.v);
    }
    *impulse = next;
    return wvec2_make(next.u - old.u, next.v - old.v);
}

MATH void solve_rolling(contact *c, const contact_frame *frame, contact_body *a, contact_body *b,
                        real pressure)
{
    contact_extra *extra = &c->extra;
    wvec2 speed = to_tangents(frame, wvec3_sub(a->angular, b->angular));
    wvec3 torque = from_tangents(frame, solve_in_circle(&extra->rolling, speed, extra->rolling_mass,
                                                        extra->rolling_arm * pressure));
    a->angular = wsym3_add_times(a->angular, a->inverse_inertia, torque);
    b->angular = wsym3_add_times(b->angular, b->inverse_inertia, wvec3_neg(torque));
}

MATH void solve_twist(contact *c, const contact_frame *frame, contact_body *a, contact_body *b,
                      real pressure)
{
    wvec3 turn_a = wsym3_times(a->inverse_inertia, frame->normal);
    wvec3 turn_b = wsym3_times(b->inverse_inertia, frame->normal);
    real mass = wquick_inverse_or_zero(wvec3_dot(wvec3_add(turn_a, turn_b), frame->normal));
    real speed = wvec3_dot(wvec3_sub(a->angular, b->angular), frame->normal);
    real limit = c->fixed.twist_arm * pressure;
    real twist = wclamped(FMA(-mass, speed, c->state.twist), -limit, limit);
    real change = twist - c->state.twist;
    c->state.twist = twist;
    a->angular = wvec3_add_scaled(a->angular, turn_a, change);
    b->angular = wvec3_add_scaled(b->angular, turn_b, -change);
}

/* A substep's impulses are extrapolated into the next one. Friction has no spring to damp that, and
 * in a large pile it can ring, so the sweep before a restart corrects only this share of the slip.
 */
#define GRIP_BEFORE_RESTART 0.6f

MATH void solve_friction(u32 flags, contact *c, bool surfaces, const contact_frame *frame,
                         contact_body *a, contact_body *b)
{
    const contact_fixed *fixed = &c->fixed;
    real pressure = point_sum(c->state.normal);
    if (surfaces)
        solve_rolling(c, frame, a, b, pressure);
    solve_twist(c, frame, a, b, pressure);
    wvec2 speed = to_tangents(frame, velocity_between(fixed, a, b).linear);
    if (surfaces)
        speed = wvec2_make(speed.u - c->extra.belt.u, speed.v - c->extra.belt.v);
    if ((flags & SWEEP_CLOSES) && (flags & SWEEP_RELAX) && !(flags & SWEEP_BOUNCE))
        speed = wvec2_make(speed.u * GRIP_BEFORE_RESTART, speed.v * GRIP_BEFORE_RESTART);
    wvec2 change =
        solve_in_circle(&c->state.friction, speed, fixed->slide_mass, fixed->friction * pressure);
    push_apart(fixed, a, b, from_tangents(frame, change), wvec3_zero());
}

#endif
