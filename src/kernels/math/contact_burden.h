/* A manifold's part in ballast: it hands the load of its upper body on to the next step. */
#ifndef B3SOLVER_MATH_CONTACT_BURDEN_H
#define B3SOLVER_MATH_CONTACT_BURDEN_H

#include "math/ballast.h"
#include "math/contact_frame.h"

/* The share of the peak force that is remembered after a step, with and without any force now.
 * Ballast that followed the force at once would pump the very swings that it follows. */
#define FORCE_FADE 0.95f
#define FORCE_FADE_APART 0.5f

/* The weight that a body can rest on whatever pushes it along `normal`. */
MATH real burden_against(wvec3 normal, const contact_body *body, const contact_body_start *start)
{
    real pressing = wvec3_dot(normal, wvec3_sub(start->linear, body->linear));
    return wclamped(pressing * start->burden, 0.0f, 0x1p100f);
}

/* `column` is whether the manifold is a face that could carry a column by itself. */
MATH void note_burden(contact *c, const contact_warm *warm, mask column, const contact_body *a,
                      const contact_body_start *start_a, const contact_body *b,
                      const contact_body_start *start_b)
{
    wvec3 normal = c->fixed.normal;
    real burden =
        burden_against(normal, a, start_a) - burden_against(wvec3_neg(normal), b, start_b);
    real rise = ABS(wvec3_dot(wvec3_sub(c->fixed.centre_a, c->fixed.centre_b), normal));
    real zero = 0.0f;
    c->note.burden = burden;
    c->note.force = ABS(warm->internal[KEPT_FORCE]);
    c->note.height = column ? rise + (burden > 0.0f ? start_a->height : start_b->height) : zero;
}

/* `force` is the manifold's normal force at the end of the step. */
MATH void keep_burden(const contact *c, real force, real internal[5])
{
    const contact_fixed *fixed = &c->fixed;
    real zero = 0.0f;
    wvec3 upper = wvec3_select(c->note.burden > 0.0f, fixed->centre_a, fixed->centre_b);
    real peak = force > 0.0f ? c->note.force * FORCE_FADE : c->note.force * FORCE_FADE_APART;
    internal[KEPT_BURDEN] = c->note.burden;
    internal[KEPT_FORCE] = wgreater(force, peak >= FLT_MIN ? peak : zero);
    internal[KEPT_HEIGHT] = c->note.height;
    internal[KEPT_LEVER] = c->note.height > 0.0f ? ABS(wvec3_dot(upper, fixed->normal)) : zero;
    internal[4] = zero;
}

#endif
