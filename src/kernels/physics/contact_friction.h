/* Sliding, twisting and rolling friction of one manifold, all at its centre. */
#ifndef B3SOLVER_PHYSICS_CONTACT_FRICTION_H
#define B3SOLVER_PHYSICS_CONTACT_FRICTION_H

#include "physics/contact_material.h"
#include "physics/passes.h"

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
    real length = SQRT(wvec2_square(next)), whole = WIDE(1.0f);
    real share = PICK(length > limit, limit * wquick_inverse_or_zero(length), whole);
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
        next = wvec2_make(PICK(slips, slipping.u, next.u), PICK(slips, slipping.v, next.v));
    }
    *impulse = next;
    return wvec2_make(next.u - old.u, next.v - old.v);
}

/* What a visit adds to each speed of slip, per unit of drift. */
typedef struct friction_aim {
    real rate;
    bool pushes;
} friction_aim;

MATH real aimed(friction_aim aim, real speed, real drift)
{
    return aim.pushes ? FMA(aim.rate, drift, speed) : speed;
}

MATH wvec2 aimed_both(friction_aim aim, wvec2 speed, wvec2 drift)
{
    return wvec2_make(aimed(aim, speed.u, drift.u), aimed(aim, speed.v, drift.v));
}

MATH void solve_rolling(friction_aim aim, contact *c, const contact_frame *frame, contact_body *a,
                        contact_body *b)
{
    contact_extra *extra = &c->extra;
    wvec2 speed = aimed_both(aim, to_tangents(frame, wvec3_sub(a->angular, b->angular)),
                             extra->rolling_drift);
    wvec3 torque =
        from_tangents(frame, solve_in_circle(&extra->rolling, speed, extra->rolling_mass,
                                             extra->rolling_arm * point_sum(c->state.normal)));
    a->angular = wsym3_add_times(a->angular, a->inverse_inertia, torque);
    b->angular = wsym3_add_times(b->angular, b->inverse_inertia, wvec3_neg(torque));
}

MATH void solve_twist(friction_aim aim, contact *c, const contact_frame *frame, contact_body *a,
                      contact_body *b)
{
    if (!ANY(c->fixed.twist_arm != 0.0f or c->state.twist != 0.0f))
        return;
    wvec3 turn_a = wsym3_times(a->inverse_inertia, frame->normal);
    wvec3 turn_b = wsym3_times(b->inverse_inertia, frame->normal);
    real mass = wquick_inverse_or_zero(wvec3_dot(wvec3_add(turn_a, turn_b), frame->normal));
    real speed =
        aimed(aim, wvec3_dot(wvec3_sub(a->angular, b->angular), frame->normal), c->drift.twist);
    real limit = c->fixed.twist_arm * point_sum(c->state.normal);
    real twist = wclamped(FMA(-mass, speed, c->state.twist), -limit, limit);
    real change = twist - c->state.twist;
    c->state.twist = twist;
    a->angular = wvec3_add_scaled(a->angular, turn_a, change);
    b->angular = wvec3_add_scaled(b->angular, turn_b, -change);
}

/* Friction with a limit along the grain and one across it. Returns the impulse. */
MATH wvec2 solve_in_box(const contact *c, wvec2 speed, real pressure)
{
    const contact_law *law = &c->law;
    wvec2 across = across_grain(law);
    real old_u = wvec2_dot(c->state.friction, law->along),
         old_v = wvec2_dot(c->state.friction, across);
    real free_u = FMA(-law->mass_along, wvec2_dot(speed, law->along), old_u);
    real most_u = law->friction_along * pressure, most_v = c->fixed.friction * pressure;
    real u = wclamped(free_u, -most_u, most_u);
    real speed_v = FMA(law->cross_response, u - old_u, wvec2_dot(speed, across));
    real v = wclamped(FMA(-law->mass_across, speed_v, old_v), -most_v, most_v);
    u = wclamped(FMA(-law->mass_along * law->cross_response, v - old_v, free_u), -most_u, most_u);
    return wvec2_make(FMA(u, law->along.u, v * across.u), FMA(u, law->along.v, v * across.v));
}

MATH void solve_slide(friction_aim aim, contact *c, contact_uses uses, const contact_frame *frame,
                      contact_body *a, contact_body *b)
{
    const contact_fixed *fixed = &c->fixed;
    wvec2 speed = to_tangents(frame, velocity_between(fixed, a, b).linear);
    if (uses.surfaces)
        speed = wvec2_make(speed.u - c->extra.belt.u, speed.v - c->extra.belt.v);
    speed = aimed_both(aim, speed, c->drift.slide);
    real pressure = point_sum(c->state.normal);
    wvec2 next = c->state.friction;
    solve_in_circle(&next, speed, fixed->slide_mass, fixed->friction * pressure);
    if (uses.materials && ANY(has_grain(&c->law)))
        next = wvec2_select(has_grain(&c->law), solve_in_box(c, speed, pressure), next);
    wvec2 change = wvec2_make(next.u - c->state.friction.u, next.v - c->state.friction.v);
    c->state.friction = next;
    push_apart(fixed, a, b, from_tangents(frame, change), wvec3_zero());
}

/* Slip that friction could not stop is not an error, and what it had gathered before fades. */
MATH real drifted(real kept, real drift, real slip, real impulse_squared, real limit)
{
    limit *= HOLDING_SHARE;
    return PICK(impulse_squared < limit * limit, drift + slip, drift * kept);
}

MATH wvec2 drifted_both(real kept, wvec2 drift, wvec2 slip, wvec2 impulse, real limit)
{
    real square = wvec2_square(impulse);
    return wvec2_make(drifted(kept, drift.u, slip.u, square, limit),
                      drifted(kept, drift.v, slip.v, square, limit));
}

MATH wvec2 drifted_in_box(real kept, const contact *c, wvec2 slip, real pressure)
{
    wvec2 along = c->law.along, across = across_grain(&c->law);
    real force_u = wvec2_dot(c->state.friction, along),
         force_v = wvec2_dot(c->state.friction, across);
    real u = drifted(kept, wvec2_dot(c->drift.slide, along), wvec2_dot(slip, along),
                     force_u * force_u, c->law.friction_along * pressure);
    real v = drifted(kept, wvec2_dot(c->drift.slide, across), wvec2_dot(slip, across),
                     force_v * force_v, c->fixed.friction * pressure);
    return wvec2_make(FMA(u, along.u, v * across.u), FMA(u, along.v, v * across.v));
}

/* `move` is that of the substep whose impulses the manifold still has. */
MATH void add_drift(contact *c, contact_uses uses, const contact_frame *frame, relative_motion move,
                    const substep *t)
{
    real pressure = point_sum(c->state.normal);
    wvec2 slip = to_tangents(frame, move.linear);
    if (uses.surfaces) {
        contact_extra *extra = &c->extra;
        slip = wvec2_make(FMA(-t->h, extra->belt.u, slip.u), FMA(-t->h, extra->belt.v, slip.v));
        extra->rolling_drift =
            drifted_both(t->kept, extra->rolling_drift, to_tangents(frame, move.angular),
                         extra->rolling, extra->rolling_arm * pressure);
    }
    wvec2 slide = drifted_both(t->kept, c->drift.slide, slip, c->state.friction,
                               c->fixed.friction * pressure);
    if (uses.materials && ANY(has_grain(&c->law)))
        slide = wvec2_select(has_grain(&c->law), drifted_in_box(t->kept, c, slip, pressure), slide);
    c->drift.slide = slide;
    c->drift.twist = drifted(t->kept, c->drift.twist, wvec3_dot(move.angular, frame->normal),
                             c->state.twist * c->state.twist, c->fixed.twist_arm * pressure);
}

#endif
