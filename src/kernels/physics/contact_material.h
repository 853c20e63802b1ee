/* What a b3solver_material changes in a manifold's visit, but for its friction.
 *
 * A soft point is a rigid one with a massless spring and damper in series, as a row is in
 * row_law.h. So however stiff it is, it cannot gain energy. */
#ifndef B3SOLVER_PHYSICS_CONTACT_MATERIAL_H
#define B3SOLVER_PHYSICS_CONTACT_MATERIAL_H

#include "physics/contact_frame.h"
#include "physics/step.h"

#define LEAST_MASS_SCALE 1e-6f

MATH mask is_soft(const contact_law *law)
{
    return law->stiffness + law->damping > 0.0f;
}

MATH mask has_grain(const contact_law *law)
{
    return law->along.u != 0.0f or law->along.v != 0.0f;
}

MATH wvec2 across_grain(const contact_law *law)
{
    return wvec2_make(-law->along.v, law->along.u);
}

MATH real wvec2_dot(wvec2 a, wvec2 b)
{
    return FMA(a.u, b.u, a.v * b.v);
}

MATH void scale_inverse_mass(contact_body *body, real scale)
{
    body->inverse_mass = wvec3_scale(body->inverse_mass, scale);
    body->inverse_inertia = wsym3_scale(body->inverse_inertia, scale);
}

MATH void scale_masses(const contact_law *law, contact_body *a, contact_body *b)
{
    scale_inverse_mass(a, law->scale_a);
    scale_inverse_mass(b, law->scale_b);
}

/* ---- Preparing ------------------------------------------------------------------------------- */

/* All that does not depend on the manifold. */
MATH void start_law(const step_constants *k, contact_law *law, const contact_material *in)
{
    real one = WIDE(1.0f), endless = WIDE(INFINITY);
    law->stiffness = in->stiffness;
    law->damping = in->damping;
    law->scale_a = PICK(in->mass_scale_a > 0.0f, winverse_or_zero(in->mass_scale_a), one);
    law->scale_b = PICK(in->mass_scale_b > 0.0f, winverse_or_zero(in->mass_scale_b), one);
    law->impulse_left = PICK(in->max_impulse > 0.0f, in->max_impulse, endless);
    law->most_force = law->impulse_left * k->inverse_dt;
}

MATH real wsym2_between(wsym2 m, wvec2 a, wvec2 b)
{
    return wvec2_dot(a, wvec2_make(FMA(m.uu, b.u, m.uv * b.v), FMA(m.uv, b.u, m.vv * b.v)));
}

/* The response is the inverse of the slide's mass, which is scaled here to stay in range. */
MATH void prepare_grain(contact *c, const contact_frame *frame, const contact_material *in)
{
    contact_law *law = &c->law;
    wvec3 given = in->friction_direction;
    given = wvec3_scale(given, winverse_or_zero(ABS(given.x) + ABS(given.y) + ABS(given.z)));
    wvec2 along = to_tangents(frame, given);
    real zero = WIDE(0.0f), length = SQRT(wvec2_dot(along, along));
    real unit = PICK(length > 0x1p-10f, winverse_or_zero(length), zero);
    law->along = wvec2_make(along.u * unit, along.v * unit);
    law->friction_along = in->friction_along;

    wsym2 mass = c->fixed.slide_mass;
    real trace = mass.uu + mass.vv, scale = winverse_or_zero(trace);
    wsym2 m = {mass.uu * scale, mass.vv * scale, mass.uv * scale};
    real determinant = FMA(m.uu, m.vv, -(m.uv * m.uv));
    wvec2 across = across_grain(law);
    law->mass_along = trace * determinant * winverse_or_zero(wsym2_between(m, across, across));
    law->mass_across =
        trace * determinant * winverse_or_zero(wsym2_between(m, law->along, law->along));
    law->cross_response =
        -wsym2_between(m, law->along, across) * scale * winverse_or_zero(determinant);
}

/* A warm start has no room for the stretches, but its forces and the speeds give them. Overlap
 * beyond that is an error, which is pushed into the spring at the usual rate. */
MATH void recall_stretches(const step_constants *k, contact *c, wvec3 speeds)
{
    contact_law *law = &c->law;
    real zero = WIDE(0.0f), compliance = winverse_or_zero(law->stiffness);
    EACH_POINT (i) {
        real force = c->state.normal[i], overlap = wlesser(c->gap[i], zero);
        real of_spring =
            PICK(force > 0.0f, FMA(law->damping, at_point(&c->fixed, i, speeds), force), zero);
        real stretch = k->warm ? wclamped(-of_spring * compliance, overlap, zero) : overlap;
        law->stretch[i] =
            PICK(law->stiffness > 0.0f, stretch, PICK(law->damping > 0.0f, overlap, zero));
    }
}

/* ---- Solving --------------------------------------------------------------------------------- */

/* Once the bodies have moved under the impulses that the manifold still has. */
MATH void follow_stretches(contact *c, const substep *t, mask due)
{
    contact_law *law = &c->law;
    real yielding = winverse_or_zero(FMA(t->h, law->stiffness, law->damping));
    EACH_POINT (i) {
        real pressed = FMA(t->h * law->stiffness, law->stretch[i], c->state.normal[i]);
        law->stretch[i] = PICK(due, FMA(-pressed, yielding, law->stretch[i]), law->stretch[i]);
    }
}

/* As solve_points, there and back. A spring is implicit in the push; after the move it has its new
 * stretch, and only the damper is left to solve for. */
MATH void solve_soft_points(const contact *c, bool pushes, const substep *t,
                            const real slack[POINTS], real impulse[POINTS])
{
    const contact_law *law = &c->law;
    real zero = WIDE(0.0f),
         drag = t->h * (pushes ? FMA(t->h, law->stiffness, law->damping) : law->damping);
    wvec3 gained = wvec3_zero();
    UNROLL
    for (int visit = 0; visit < 2 * POINTS - 1; visit++) {
        int i = visit < POINTS ? visit : 2 * POINTS - 2 - visit;
        wvec3 response = point_response(&c->fixed, i);
        real own = at_point(&c->fixed, i, response),
             speed = slack[i] + at_point(&c->fixed, i, gained);
        real share = wquick_inverse_or_zero(FMA(drag, own, WIDE(1.0f)));
        real next = FMA(drag * share, FMA(own, impulse[i], -speed),
                        -t->h * (law->stiffness * share) * law->stretch[i]);
        next = PICK(c->gap[i] < NO_POINT, wgreater(next, zero), zero);
        gained = wvec3_add_scaled(gained, response, next - impulse[i]);
        impulse[i] = next;
    }
}

/* Cuts the impulses down to what the cap leaves. A substep may have its share of it, and an impact
 * all the rest. */
MATH void cap_impulses(contact *c, bool is_impact, const substep *t, real impulse[POINTS])
{
    contact_law *law = &c->law;
    real before = point_sum(c->state.normal), wanted = point_sum(impulse), whole = WIDE(1.0f);
    real most = wgreater(before + law->impulse_left, WIDE(0.0f));
    if (!is_impact)
        most = wlesser(most, law->most_force * t->h);
    real share = PICK(wanted > most, most * winverse_or_zero(wanted), whole);
    EACH_POINT (i)
        impulse[i] *= share;
    law->impulse_left -= point_sum(impulse) - before;
}

#endif
