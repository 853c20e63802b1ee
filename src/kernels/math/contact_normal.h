/* The normal impulses of one manifold.
 *
 * A visit first solves the near points together, as far as it can go before one of them would pull.
 * That is exact for a face that rests or lands flat. One Gauss-Seidel pass over the points then
 * deals with those that lift or arrive. Both work on the patch's three numbers, not on the bodies.
 */
#ifndef B3SOLVER_MATH_CONTACT_NORMAL_H
#define B3SOLVER_MATH_CONTACT_NORMAL_H

#include "math/contact_frame.h"
#include "math/step.h"

/* Returns the change in the patch's motion. */
MATH wvec3 solve_block(const contact_fixed *c, const real slack[POINTS], real impulse[POINTS])
{
    real zero = 0.0f, change[POINTS];
    EACH_POINT (i)
        change[i] = c->gap[i] <= c->near ? slack[i] : zero;
    wvec3 plane = wsym3_times(c->block, patch_sum(c, change));
    /* The share of the step to take is held as a fraction, to divide only once. */
    real has = 1.0f, needs = 1.0f;
    EACH_POINT (i) {
        change[i] = c->gap[i] <= c->near ? at_point(c, i, plane) : zero;
        mask limits = impulse[i] * needs < has * change[i];
        has = limits ? impulse[i] : has;
        needs = limits ? change[i] : needs;
    }
    real share = -has / needs;
    EACH_POINT (i)
        impulse[i] = FMA(share, change[i], impulse[i]);
    return wsym3_times(c->response, wvec3_scale(patch_sum(c, change), share));
}

/* `slack` is how much faster than it must each point opens, under the impulses as they come in.
 * Returns the change in the patch's motion. */
MATH wvec3 solve_points(const contact_fixed *c, const real slack[POINTS], real impulse[POINTS])
{
    wvec3 gained = solve_block(c, slack, impulse);
    EACH_POINT (i) {
        wvec3 response = point_response(c, i);
        /* The second term outweighs the rounding of the first at a point on a hinge's axis. */
        real mass = winverse_or_zero(wfused(0x1p-18f, c->response.xx, at_point(c, i, response)));
        real next = wgreater(FMA(-mass, slack[i] + at_point(c, i, gained), impulse[i]), 0.0f);
        gained = wvec3_add_scaled(gained, response, next - impulse[i]);
        impulse[i] = next;
    }
    return gained;
}

MATH void current_gaps(const contact_fixed *c, const contact_frame *frame, const contact_body *a,
                       const contact_body *b, bool moved, real gap[POINTS])
{
    EACH_POINT (i)
        gap[i] = c->gap[i];
    if (moved) {
        wvec3 opened =
            patch_motion(frame, motion_between(c, a->moved, a->turned, b->moved, b->turned));
        EACH_POINT (i)
            gap[i] += at_point(c, i, opened);
    }
}

/* A gap may close within the substep, and overlap must open. Returns the share of the rigid answer
 * to keep: for a spring whose stiffness is in proportion to the patch's mass, scaling the rigid
 * answer gives the soft one exactly. Such a spring can tilt the patch so that a point
 * which carries load lifts a little; up to the depth of the overlap, that is not a gap. */
MATH real add_push(const step_constants *k, real keep, const real gap[POINTS],
                   const real impulse[POINTS], real slack[POINTS])
{
    real least = point_least(gap), zero = 0.0f;
    real give = wgreater(-least, zero);
    EACH_POINT (i) {
        real sprung = wlesser(gap[i], impulse[i] > 0.0f ? give : zero);
        real push = wgreater(sprung * k->contact.rate, -k->max_push_speed);
        slack[i] = wfused(gap[i] - sprung, k->inverse_h, slack[i] + push);
    }
    real rigid = 1.0f;
    return least > 0.0f ? rigid : keep;
}

/* A point that has not arrived keeps its speed: braking it now would rob the next step's bounce. */
MATH void spare_open_points(const step_constants *k, const real gap[POINTS],
                            const real impulse[POINTS], real slack[POINTS])
{
    EACH_POINT (i) {
        real open = wgreater(wfused(gap[i], k->inverse_h, slack[i]), 0.0f);
        slack[i] = gap[i] > 0.0f && impulse[i] <= 0.0f ? open : slack[i];
    }
}

/* A bounce has no later sweep to correct it, so it goes over the points this many times. */
#define BOUNCE_ROUNDS 4

/* Sends the lowest points of a manifold that was hit back at their share of the speed they came
 * with (Newton's law), but with no more than that share of the impulse that stopped them
 * (Poisson's), less the share of the speed that they already have. That bound keeps a body that
 * lands on several manifolds from gaining energy in this single sweep. */
MATH void add_bounce(const step_constants *k, contact *c, const real gap[POINTS], wvec3 motion,
                     real impulse[POINTS])
{
    real zero = 0.0f, slack[POINTS], bounced[POINTS], restitution = c->bounce.restitution;
    real lowest = wgreater(point_least(gap), zero), coming = zero, going = zero;
    EACH_POINT (i) {
        real before = wlesser(at_point(&c->fixed, i, c->bounce.motion), zero);
        real speed = at_point(&c->fixed, i, motion);
        mask arrived = impulse[i] > 0.0f || (gap[i] - lowest) * k->inverse_h <= -0.125f * before;
        real open = wgreater(wfused(gap[i], k->inverse_h, speed), zero);
        slack[i] = arrived ? FMA(restitution, before, speed) : open;
        coming = arrived ? coming - before : coming;
        going = arrived ? going + speed : going;
        bounced[i] = impulse[i];
    }
    for (int round = 0; round < BOUNCE_ROUNDS; round++) {
        wvec3 gained = solve_points(&c->fixed, slack, bounced);
        EACH_POINT (i)
            slack[i] += at_point(&c->fixed, i, gained);
    }
    real wanted = point_sum(bounced) - point_sum(impulse), whole = 1.0f;
    real left = restitution - wgreater(going, zero) * winverse_or_zero(coming);
    real allowed = left * c->state.pressed;
    real share = wanted > allowed ? allowed / wanted : whole;
    mask bounces = allowed > 0.0f && wanted > 0.0f;
    EACH_POINT (i)
        impulse[i] = bounces ? FMA(share, bounced[i] - impulse[i], impulse[i]) : impulse[i];
    c->state.pressed = bounces ? -whole : c->state.pressed;
}

MATH wvec3 patch_change(const contact *c, const real impulse[POINTS])
{
    real change[POINTS];
    EACH_POINT (i)
        change[i] = impulse[i] - c->state.normal[i];
    return patch_sum(&c->fixed, change);
}

MATH void solve_normals(const step_constants *k, u32 flags, contact *c, const contact_frame *frame,
                        contact_body *a, contact_body *b)
{
    const contact_fixed *fixed = &c->fixed;
    wvec3 motion = patch_motion(frame, velocity_between(fixed, a, b));
    real gap[POINTS], slack[POINTS], impulse[POINTS], keep = 1.0f;
    current_gaps(fixed, frame, a, b, flags & SWEEP_MOVED, gap);
    EACH_POINT (i) {
        slack[i] = at_point(fixed, i, motion);
        impulse[i] = c->state.normal[i];
    }
    if (flags & SWEEP_PUSH) {
        keep = add_push(k, fixed->keep, gap, impulse, slack);
    } else if (flags & SWEEP_RELAX) {
        spare_open_points(k, gap, impulse, slack);
    } else {
        float factor = flags & SWEEP_OVER ? OVER_RELAXATION : 1.0f;
        EACH_POINT (i)
            slack[i] = (slack[i] + gap[i]) * factor;
    }
    solve_points(fixed, slack, impulse);
    EACH_POINT (i)
        impulse[i] *= keep;
    if (flags & SWEEP_CLOSES)
        c->state.pressed += point_sum(impulse);
    if ((flags & SWEEP_BOUNCE) && ANY(c->bounce.restitution > 0.0f))
        add_bounce(k, c, gap, wsym3_add_times(motion, fixed->response, patch_change(c, impulse)),
                   impulse);

    wvec3 change = patch_change(c, impulse);
    EACH_POINT (i)
        c->state.normal[i] = impulse[i];
    push_apart(fixed, a, b, wvec3_scale(frame->normal, change.x),
               from_tangents(frame, wvec2_make(change.y, change.z)));
}

#endif
