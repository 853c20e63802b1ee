/* A manifold's part in ballast: it hands the load of its upper body on to the next step. */
#ifndef B3SOLVER_PHYSICS_CONTACT_BURDEN_H
#define B3SOLVER_PHYSICS_CONTACT_BURDEN_H

#include "physics/ballast.h"
#include "physics/contact_frame.h"

/* The share of the peak force that is remembered after a step, with and without any force now.
 * Ballast that followed the force at once would pump the very swings that it follows. */
#define FORCE_FADE 0.95f
#define FORCE_FADE_APART 0.5f

MATH real pace_of(const step_constants *k, const contact_warm *warm)
{
    return wgreater(ABS(warm->internal[KEPT_PACE]) * PACE_FADE, k->h);
}

/* The share of the warm start's forces that can be trusted. */
MATH real trusted_share(const contact_warm *warm)
{
    real force = point_sum(warm->normal), most = ABS(warm->internal[KEPT_FORCE]), whole = 1.0f;
    return warm->internal[KEPT_PACE] < 0.0f && force > most ? most / force : whole;
}

/* The weight that a body can rest on whatever pushes it along `normal`. */
MATH real burden_against(wvec3 normal, const contact_body *body, const contact_body_start *start)
{
    real pressing = wvec3_dot(normal, wvec3_sub(start->linear, body->linear));
    return wclamped(pressing * start->burden, 0.0f, 0x1p100f);
}

/* `column` is whether the manifold is a face that could carry a column by itself. */
MATH void note_burden(contact *c, const contact_warm *warm, mask column, real pace,
                      const contact_body *a, const contact_body_start *start_a,
                      const contact_body *b, const contact_body_start *start_b)
{
    wvec3 normal = c->fixed.normal;
    real burden =
        burden_against(normal, a, start_a) - burden_against(wvec3_neg(normal), b, start_b);
    real rise = ABS(wvec3_dot(wvec3_sub(c->fixed.centre_a, c->fixed.centre_b), normal));
    real zero = 0.0f;
    c->note.burden = burden;
    c->note.force = ABS(warm->internal[KEPT_FORCE]);
    real height = column ? rise + (burden > 0.0f ? start_a->height : start_b->height) : zero;
    c->note.pace_and_height = BITS_REAL((REAL_BITS(pace) & 0x7FFF0000u) |
                                        (REAL_BITS(wlesser(height, 0x1p100f)) + 0x8000u) >> 16);
}

/* `force` is the manifold's normal force at the end of the step. */
MATH void keep_burden(const step_constants *k, const contact *c, real force, real internal[5])
{
    const contact_fixed *fixed = &c->fixed;
    real zero = 0.0f;
    wvec3 upper = wvec3_select(c->note.burden > 0.0f, fixed->centre_a, fixed->centre_b);
    real peak = force > 0.0f ? c->note.force * FORCE_FADE : c->note.force * FORCE_FADE_APART;
    real height = BITS_REAL(REAL_BITS(c->note.pace_and_height) << 16);
    real pace = wgreater(BITS_REAL(REAL_BITS(c->note.pace_and_height) & 0x7FFF0000u), k->h);
    mask is_short = pace > k->h;
    real lasting = is_short ? FMA(force - c->note.force, k->h / pace, c->note.force) : force;
    internal[KEPT_BURDEN] = c->note.burden;
    internal[KEPT_FORCE] = wgreater(lasting, peak >= FLT_MIN ? peak : zero);
    internal[KEPT_HEIGHT] = height;
    internal[KEPT_LEVER] = height > 0.0f ? ABS(wvec3_dot(upper, fixed->normal)) : zero;
    internal[KEPT_PACE] = is_short ? -pace : pace;
}

#endif
