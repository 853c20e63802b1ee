/* The normal impulses of one manifold.
 *
 * A visit first solves the near points together, which is exact for a face that holds. One
 * Gauss-Seidel pass over the points then deals with those that lift or arrive. Both work on the
 * patch's three numbers, not on the bodies. */
#ifndef B3SOLVER_PHYSICS_CONTACT_NORMAL_H
#define B3SOLVER_PHYSICS_CONTACT_NORMAL_H

#include "physics/contact_block.h"
#include "physics/step.h"

/* Returns `gained`, the change in the patch's motion so far, with this point's added. */
MATH wvec3 solve_point(const contact_fixed *c, int i, const real slack[POINTS],
                       real impulse[POINTS], wvec3 gained)
{
    wvec3 response = point_response(c, i);
    /* The second term outweighs the rounding of the first at a point on a hinge's axis. */
    real mass = wquick_inverse_or_zero(wfused(0x1p-18f, c->response.xx, at_point(c, i, response)));
    real next = wgreater(FMA(-mass, slack[i] + at_point(c, i, gained), impulse[i]), 0.0f);
    gained = wvec3_add_scaled(gained, response, next - impulse[i]);
    impulse[i] = next;
    return gained;
}

/* `slack` is how much faster than it must each point opens, under the impulses as they come in.
 * Returns the change in the patch's motion. */
MATH wvec3 solve_points(const contact_fixed *c, const real slack[POINTS], real impulse[POINTS],
                        bool thorough)
{
    wvec3 gained = solve_point(c, 0, slack, impulse, solve_block(c, slack, impulse, thorough));
    /* Points that are not in use come last. A lane ignores them whatever its neighbours need. */
    mask several = c->gap[1] < NO_POINT || c->gap[2] < NO_POINT || c->gap[3] < NO_POINT;
    if (ANY(several)) {
        wvec3 of_all = gained;
        UNROLL
        for (int i = 1; i < POINTS; i++) {
            real before = impulse[i];
            of_all = solve_point(c, i, slack, impulse, of_all);
            impulse[i] = several ? impulse[i] : before;
        }
        gained = wvec3_select(several, of_all, gained);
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
/* Friction can turn a slide into a tilt, so a patch may rightly gain some energy. The test for a
 * gain therefore never cuts a bounce below this share. */
#define LEAST_BOUNCE_SHARE 0.75f

/* The share of a bounce from motion `now` to `after` that leaves no more energy than `before`. */
MATH real share_without_gain(const contact_fixed *c, wvec3 before, wvec3 now, wvec3 after)
{
    real kept = patch_energy(c, now), whole = 1.0f;
    real room = patch_energy(c, before) - kept, gain = patch_energy(c, after) - kept;
    return gain > room ? wclamped(room * winverse_or_zero(gain), LEAST_BOUNCE_SHARE, whole) : whole;
}

/* Sends the lowest points of a manifold that was hit back at their share of the speed they came
 * with. That is Newton's law in Moreau's form: it also lets a point that was leaving come back,
 * since holding it would add energy. The impulse is at most that share of the one that stopped them
 * (Poisson's law), less the share of the speed that they already have. That bound keeps a body that
 * lands on several manifolds from gaining energy in this single sweep. */
MATH void add_bounce(const step_constants *k, contact *c, const real gap[POINTS], wvec3 motion,
                     real impulse[POINTS])
{
    const contact_fixed *fixed = &c->fixed;
    real zero = 0.0f, slack[POINTS], bounced[POINTS], restitution = c->bounce.restitution;
    real lowest = wgreater(point_least(gap), zero), coming = zero, going = zero;
    EACH_POINT (i) {
        real before = at_point(fixed, i, c->bounce.motion), closing = wgreater(-before, zero);
        real speed = at_point(fixed, i, motion), rebound = FMA(restitution, before, speed);
        real open = wgreater(wfused(gap[i], k->inverse_h, speed), wgreater(rebound, zero));
        mask arrived = impulse[i] > 0.0f || (gap[i] - lowest) * k->inverse_h <= 0.125f * closing;
        slack[i] = arrived ? rebound : open;
        coming = arrived ? coming + closing : coming;
        going = arrived && closing > 0.0f ? going + speed : going;
        bounced[i] = impulse[i];
    }
    wvec3 after = motion;
    for (int round = 0; round < BOUNCE_ROUNDS; round++) {
        wvec3 gained = solve_points(fixed, slack, bounced, true);
        after = wvec3_add(after, gained);
        EACH_POINT (i)
            slack[i] += at_point(fixed, i, gained);
    }
    real wanted = point_sum(bounced) - point_sum(impulse), whole = 1.0f;
    real left = restitution - wgreater(going, zero) * winverse_or_zero(coming);
    real allowed = left * c->state.pressed;
    real share = wlesser(wanted > allowed ? allowed / wanted : whole,
                         share_without_gain(fixed, c->bounce.motion, motion, after));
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
    solve_points(fixed, slack, impulse, flags & (SWEEP_PUSH | SWEEP_RELAX));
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
