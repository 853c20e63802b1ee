/* The normal impulses of one manifold.
 *
 * A visit first solves the near points together, which is exact for a face that holds. One
 * Gauss-Seidel pass over the points then deals with those that lift or arrive. Both work on the
 * patch's three numbers, not on the bodies. */
#ifndef B3SOLVER_PHYSICS_CONTACT_NORMAL_H
#define B3SOLVER_PHYSICS_CONTACT_NORMAL_H

#include "physics/contact_block.h"
#include "physics/contact_material.h"
#include "physics/passes.h"

/* The added term outweighs the rounding of the response at a point on a hinge's axis. */
MATH real point_mass(const contact_fixed *c, real response)
{
    return wquick_inverse_or_zero(FMA(WIDE(0x1p-18f), c->response.xx, response));
}

/* Returns `gained`, the change in the patch's motion so far, with this point's added. */
MATH wvec3 solve_point(const contact_fixed *c, int i, const real slack[POINTS],
                       real impulse[POINTS], wvec3 gained)
{
    wvec3 response = point_response(c, i);
    real mass = point_mass(c, at_point(c, i, response));
    real next = wgreater(FMA(-mass, slack[i] + at_point(c, i, gained), impulse[i]), WIDE(0.0f));
    gained = wvec3_add_scaled(gained, response, next - impulse[i]);
    impulse[i] = next;
    return gained;
}

/* `slack` is how much faster than it must each point opens, under the impulses as they come in. */
MATH void solve_points(const contact_fixed *c, const real slack[POINTS], real impulse[POINTS],
                       bool thorough)
{
    wvec3 gained = solve_block(c, slack, impulse, thorough);
    EACH_POINT (i)
        gained = solve_point(c, i, slack, impulse, gained);
}

/* Over-relaxation lowers the energy only if the visit stops where its own problem is least, along
 * the way that it came. The steps above are not exact and may go further, which near a factor of 2
 * feeds an explosion. So this takes back what went too far. */
MATH void curb_overshoot(const contact_fixed *c, const real slack[POINTS],
                         const real before[POINTS], real impulse[POINTS])
{
    real zero = WIDE(0.0f), slope = zero, change[POINTS];
    EACH_POINT (i) {
        change[i] = impulse[i] - before[i];
        slope = FMA(-slack[i], change[i], slope);
    }
    wvec3 sum = patch_sum(c, change);
    real curvature = wvec3_dot(sum, wsym3_times(c->response, sum));
    real share = wgreater(slope, zero) * winverse_or_zero(curvature);
    EACH_POINT (i)
        impulse[i] =
            PICK(slope < curvature, wgreater(FMA(share, change[i], before[i]), zero), impulse[i]);
}

/* The two steps of solve_points for a lone point, which has no arms. */
MATH real solve_lone_point(const contact_fixed *c, real slack, real impulse)
{
    real zero = WIDE(0.0f), response = c->response.xx;
    real excess = PICK(is_near(c, 0), c->block.xx * slack, zero);
    real change =
        -PICK(impulse < excess, impulse * wquick_inverse_or_zero(excess), WIDE(1.0f)) * excess;
    return wgreater(FMA(-point_mass(c, response), slack + response * change, impulse + change),
                    zero);
}

/* It takes a push to hold a load against the fade, so the cap never bars that of a cushion. */
MATH real fastest_push(const step_constants *k, const contact_fixed *c, real rate)
{
    return wgreater(rate * cushion_of(c), WIDE(k->max_push_speed));
}

MATH real push_speed(const step_constants *k, const substep *t, const contact *c, real gap,
                     real spring_speed)
{
    return wgreater(ERROR_SPEED(t, gap, cushion_of(&c->fixed)) + spring_speed,
                    -fastest_push(k, &c->fixed, t->push_rate));
}

/* The damping that an implicit step of the spring has, per unit of mass, and its stiffness. */
typedef struct spring_terms {
    real drag, stiffness;
} spring_terms;

MATH spring_terms terms_of(spring s, const substep *t)
{
    real frequency = wgreater(WIDE(s.frequency), t->least_frequency);
    spring_terms terms = {frequency * FMA(t->h, frequency, WIDE(2.0f * s.damping_ratio)),
                          frequency * frequency};
    return terms;
}

/* Returns the share of the rigid answer to keep. The spring's stiffness is in proportion to the
 * patch's mass, so that scaling the rigid answer gives the soft one exactly. */
MATH real add_soft_push(const step_constants *k, const substep *t, const contact *c,
                        real slack[POINTS])
{
    spring_terms s = terms_of(k->contact, t);
    real rate = s.stiffness * wquick_inverse_or_zero(s.drag), hold = t->h * s.drag;
    EACH_POINT (i) {
        real stretch = at_point(&c->fixed, i, c->spring.stretch);
        slack[i] += push_speed(k, t, c, c->gap[i] - stretch, rate * stretch);
    }
    return hold * wquick_inverse_or_zero(1.0f + hold);
}

/* A point that has not arrived keeps its speed: braking it now would rob its impact. */
MATH void spare_open_points(const substep *t, const contact *c, real slack[POINTS])
{
    EACH_POINT (i) {
        real open = wgreater(FMA(c->gap[i], t->inverse_h, slack[i]), WIDE(0.0f));
        slack[i] =
            PICK(c->gap[i] > cushion_of(&c->fixed) and c->state.normal[i] <= 0.0f, open, slack[i]);
    }
}

/* Bits of an impact's `marks`. Bit i is set if point i counts as touching. As a float it is the
 * speed of approach. */
#define IMPACT_BOUNCES 0x10u
#define IMPACT_WAITS                                                                               \
    0x20u /* it could bounce but is not closing, so it sits out a round of bounces */
#define IMPACT_BITS 0x3Fu

/* Friction at its limit follows the normal impulse, and would swing with any overshoot of that. */
MATH mask is_slipping(const contact *c)
{
    real pressure = HOLDING_SHARE * point_sum(c->state.normal),
         limit = c->fixed.friction * pressure;
    return wvec2_dot(c->state.friction, c->state.friction) > limit * limit or
           ABS(c->state.twist) > c->fixed.twist_arm * pressure;
}

/* Turns each point's speed into its slack. Returns the share of the answer to keep. */
MATH real aim_points(const step_constants *k, step_pass pass, const substep *t, contact_uses uses,
                     const contact *c, real slack[POINTS])
{
    real zero = WIDE(0.0f);
    float over = over_relaxation(k, pass);
    if (pass.kind == PASS_PUSH && uses.spring)
        return add_soft_push(k, t, c, slack);
    if (pass.kind == PASS_PUSH) {
        EACH_POINT (i)
            slack[i] += push_speed(k, t, c, c->gap[i], zero);
    } else if (pass.kind == PASS_RELAX) {
        spare_open_points(t, c, slack);
    } else if (pass.kind == PASS_IMPACT) {
        real factor = PICK(is_slipping(c), WIDE(1.0f), WIDE(over));
        EACH_POINT (i) {
            real gap = PICK(has_marks(c->state.marks, 1u << i), zero, wgreater(c->gap[i], zero));
            slack[i] = FMA(gap, t->inverse_h, slack[i]) * factor;
        }
    } else {
        EACH_POINT (i)
            slack[i] = (slack[i] + c->gap[i]) * over;
    }
    return WIDE(1.0f);
}

/* A rebound solves for what lies above the least impulses. Takes those out of `impulse`, and
 * returns what reaching them adds to the patch's motion. */
MATH wvec3 take_out_least(const contact *c, real impulse[POINTS])
{
    real lacking[POINTS];
    EACH_POINT (i) {
        lacking[i] = wgreater(c->least[i] - impulse[i], WIDE(0.0f));
        impulse[i] = wgreater(impulse[i] - c->least[i], WIDE(0.0f));
    }
    return wsym3_times(c->fixed.response, patch_sum(&c->fixed, lacking));
}

/* Replaces the impulses in the lanes that are soft. A spring has no time to act in an impact. */
MATH void soften_impulses(const step_constants *k, step_pass pass, const substep *t,
                          const contact *c, wvec3 speeds, real impulse[POINTS])
{
    real zero = WIDE(0.0f), slack[POINTS], soft[POINTS];
    bool pushes = pass.kind == PASS_PUSH;
    EACH_POINT (i) {
        real error = c->gap[i] - c->law.stretch[i];
        real open = PICK(error > cushion_of(&c->fixed) and c->state.normal[i] <= 0.0f,
                         error * t->inverse_h, zero);
        slack[i] =
            at_point(&c->fixed, i, speeds) + (pushes ? push_speed(k, t, c, error, zero) : open);
        soft[i] = c->state.normal[i];
    }
    if (pass.kind != PASS_IMPACT)
        solve_soft_points(c, pushes, t, slack, soft);
    EACH_POINT (i)
        impulse[i] = PICK(is_soft(&c->law), soft[i], impulse[i]);
}

/* Returns the change in the patch's push and torques. */
MATH wvec3 solve_patch(const step_constants *k, step_pass pass, const substep *t, contact_uses uses,
                       contact *c, wvec3 speeds)
{
    const contact_fixed *fixed = &c->fixed;
    real slack[POINTS], impulse[POINTS], change[POINTS];
    EACH_POINT (i)
        impulse[i] = c->state.normal[i];
    bool rebounds = pass.flags & SWEEP_REBOUND;
    if (rebounds)
        speeds = wvec3_add(speeds, take_out_least(c, impulse));
    EACH_POINT (i)
        slack[i] = at_point(fixed, i, speeds);
    real keep = aim_points(k, pass, t, uses, c, slack);
    real before[POINTS] = {impulse[0], impulse[1], impulse[2], impulse[3]};
    solve_points(fixed, slack, impulse, pass.kind != PASS_SOLVE || uses.drift);
    if (pass.kind == PASS_IMPACT && over_relaxation(k, pass) > 1.0f)
        curb_overshoot(fixed, slack, before, impulse);
    EACH_POINT (i)
        impulse[i] = rebounds ? impulse[i] + c->least[i] : impulse[i] * keep;
    if (uses.materials && ANY(is_soft(&c->law)))
        soften_impulses(k, pass, t, c, speeds, impulse);
    if (uses.materials)
        cap_impulses(c, pass.kind == PASS_IMPACT, t, impulse);
    EACH_POINT (i) {
        change[i] = impulse[i] - c->state.normal[i];
        c->state.normal[i] = impulse[i];
    }
    return patch_sum(fixed, change);
}

/* Likewise, in the given lanes. */
MATH wvec3 solve_lone_patch(const step_constants *k, step_pass pass, const substep *t, mask lanes,
                            contact_uses uses, contact *c, real speed)
{
    real zero = WIDE(0.0f), before = c->state.normal[0], slack[POINTS] = {speed, zero, zero, zero};
    real keep = aim_points(k, pass, t, uses, c, slack);
    c->state.normal[0] = PICK(lanes, solve_lone_point(&c->fixed, slack[0], before) * keep, before);
    return wvec3_make(c->state.normal[0] - before, zero, zero);
}

/* Points that are not in use come last. Materials and rebounds are left to the whole patch. */
MATH mask is_lone(step_pass pass, contact_uses uses, const contact *c)
{
    return lanes_if(!uses.materials && !(pass.flags & SWEEP_REBOUND)) and
           not(c->gap[1] < NO_POINT or c->gap[2] < NO_POINT or c->gap[3] < NO_POINT);
}

/* Only the given lanes are of use afterwards. */
MATH void solve_normals(const step_constants *k, step_pass pass, const substep *t, mask lanes,
                        contact_uses uses, contact *c, const contact_frame *frame, contact_body *a,
                        contact_body *b)
{
    wvec3 speeds = patch_motion(frame, velocity_between(&c->fixed, a, b)), sum;
    mask lone = is_lone(pass, uses, c);
    if (LANES == 1) { /* with the branches below, a GPU would load the patch late */
        sum = ANY(lone) ? solve_lone_patch(k, pass, t, EVERY_LANE, uses, c, speeds.x)
                        : solve_patch(k, pass, t, uses, c, speeds);
    } else {
        sum = ANY(lanes and lone) ? solve_lone_patch(k, pass, t, lone, uses, c, speeds.x)
                                  : wvec3_zero();
        contact_impulses alone = c->state;
        if (ANY(lanes and not lone)) {
            sum = wvec3_select(lone, sum, solve_patch(k, pass, t, uses, c, speeds));
            EACH_POINT (i)
                c->state.normal[i] = PICK(lone, alone.normal[i], c->state.normal[i]);
        }
    }
    push_apart(&c->fixed, a, b, wvec3_scale(frame->normal, sum.x),
               from_tangents(frame, wvec2_make(sum.y, sum.z)));
}

#endif
