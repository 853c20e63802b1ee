/* A manifold's part in an impact.
 *
 * An impact that reached the warm start would be pushed back as by a spring, and a stack that
 * landed would jump. So it is solved apart, between substeps, from zero and until it is quiet.
 * Bounces go in rounds: all that are closing bounce together, and then those that this has set
 * closing (Smith and others, 2012). */
#ifndef B3SOLVER_PHYSICS_CONTACT_IMPACT_H
#define B3SOLVER_PHYSICS_CONTACT_IMPACT_H

#include "physics/contact_normal.h"
#include "physics/substeps.h"

/* The speed of the fastest point that closes its gap within `time`, or 0. */
MATH real arrival_speed(const contact *c, wvec3 speeds, real time)
{
    real zero = WIDE(0.0f), closing[POINTS];
    EACH_POINT (i) {
        real speed = -at_point(&c->fixed, i, speeds);
        closing[i] = PICK(c->gap[i] <= speed * time, speed, zero);
    }
    return wgreater(point_most(closing), zero);
}

MATH mask would_bounce(const step_constants *k, const contact *c, real speed)
{
    return c->fixed.restitution > 0.0f and speed > k->bounce_threshold;
}

MATH mask is_impact(const step_constants *k, const contact *c, real speed)
{
    return (k->absorbs ? speed > c->drift.own.impact_speed : NO_LANE) or would_bounce(k, c, speed);
}

/* Before the move: whether a point that is still open arrives by the end of the next substep. */
MATH mask foresees_impact(const step_constants *k, const substep *t, const contact *c, wvec3 speeds)
{
    real zero = WIDE(0.0f), closing[POINTS];
    EACH_POINT (i) {
        real speed = -at_point(&c->fixed, i, speeds);
        closing[i] =
            PICK(c->gap[i] > 0.0f and c->gap[i] <= (1.0f + JOINING_SUBSTEPS) * speed * t->h, speed,
                 zero);
    }
    return is_impact(k, c, point_most(closing));
}

/* What a visit of PASS_LOOK found. */
typedef struct impact_news {
    mask struck, bounces;
    real speed;
} impact_news;

/* Starts the manifold's impact. The last round has no bounces, so that it leaves
 * nothing closing. */
MATH impact_news look_at_contact(const step_constants *k, step_pass pass, const substep *t,
                                 contact *c, wvec3 speeds)
{
    real zero = WIDE(0.0f), reach = JOINING_SUBSTEPS * t->h;
    real speed = arrival_speed(c, speeds, t->h), soon = arrival_speed(c, speeds, reach);
    mask bounces = would_bounce(k, c, soon) and lanes_if(pass.round + 1 < k->impact_rounds);
    real marks = with_marks(with_marks(soon, IMPACT_BITS, NO_LANE), IMPACT_BOUNCES, bounces);
    marks =
        with_marks(marks, IMPACT_WAITS, c->fixed.restitution > 0.0f and not is_impact(k, c, soon));
    EACH_POINT (i) {
        marks = with_marks(marks, 1u << i,
                           bounces and c->gap[i] <= -at_point(&c->fixed, i, speeds) * reach);
        c->impact.normal[i] = zero;
    }
    c->impact.friction = c->extra.impact_rolling = wvec2_make(zero, zero);
    c->impact.twist = zero;
    c->impact.marks = marks;
    impact_news news = {is_impact(k, c, speed), bounces and would_bounce(k, c, speed), speed};
    return news;
}

/* Poisson's law: a manifold that bounces gives back at least its share of the impulse that stopped
 * it. Where the sweeps have left it opening under that impulse, giving all back would
 * gain energy. */
MATH void aim_rebound(contact *c, wvec3 speeds)
{
    real zero = WIDE(0.0f), opening = wvec3_dot(patch_sum(&c->fixed, c->state.normal), speeds);
    real closing = point_sum(c->state.normal) * c->state.marks;
    real most = wgreater(FMA(-4.0f * opening, winverse_or_zero(closing), WIDE(1.0f)), zero);
    real restitution =
        PICK(has_marks(c->state.marks, IMPACT_BOUNCES), wlesser(c->fixed.restitution, most), zero);
    EACH_POINT (i)
        c->least[i] = FMA(restitution, c->state.normal[i], c->state.normal[i]);
}

/* A heap leaves to the substeps what would be no impact by itself. An impact spreads as heat does:
 * in sweep n, a column that still closes at a speed u changes a point's impulse by about this share
 * of u / sqrt(n). */
#define SPREAD_SHARE 0.125f

MATH real harmless_change(step_pass pass, const contact *c)
{
    real speed = c->drift.own.impact_speed;
    return PICK(speed < NO_IMPACT,
                speed * (SPREAD_SHARE * quick_inverse(SQRT((float)pass.iteration + 1.0f))),
                WIDE(0.0f));
}

/* Whether a visit that began with `before` changed an impulse by what would change a speed by more
 * than `quiet`, and by more than rounding could. */
MATH mask stirs(const contact *c, const contact_impulses *before, const contact_body *a, real quiet)
{
    real change[POINTS];
    EACH_POINT (i)
        change[i] = ABS(c->state.normal[i] - before->normal[i]) *
                    at_point(&c->fixed, i, point_response(&c->fixed, i));
    real response = c->fixed.response.xx;
    real slip = ABS(c->state.friction.u - before->friction.u) +
                ABS(c->state.friction.v - before->friction.v);
    real scale = FMA(response, point_sum(c->state.normal),
                     ABS(a->linear.x) + ABS(a->linear.y) + ABS(a->linear.z));
    return wgreater(point_most(change), slip * response) > FMA(WIDE(0x1p-20f), scale, quiet);
}

#endif
