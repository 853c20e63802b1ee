/* A manifold's axes, and the motions and impulses of its two bodies along them. */
#ifndef B3SOLVER_PHYSICS_CONTACT_FRAME_H
#define B3SOLVER_PHYSICS_CONTACT_FRAME_H

#include "physics/contact_records.h"

/* Right-handed: u x v = normal. */
typedef struct contact_frame {
    wvec3 normal, u, v;
} contact_frame;

/* A's motion less B's, at the manifold's centre. */
typedef struct relative_motion {
    wvec3 linear, angular;
} relative_motion;

/* Deriving the tangents is cheaper than loading them. */
MATH contact_frame frame_of(wvec3 normal)
{
    contact_frame frame;
    frame.normal = normal;
    wvec3_tangents(normal, &frame.u, &frame.v);
    return frame;
}

MATH wvec2 wvec2_make(real u, real v)
{
    wvec2 made = {u, v};
    return made;
}

MATH wvec2 wvec2_select(mask which, wvec2 yes, wvec2 no)
{
    return wvec2_make(PICK(which, yes.u, no.u), PICK(which, yes.v, no.v));
}

MATH wvec2 wvec2_add_where(mask which, wvec2 base, wvec2 more)
{
    return wvec2_select(which, wvec2_make(base.u + more.u, base.v + more.v), base);
}

MATH wvec2 to_tangents(const contact_frame *frame, wvec3 vector)
{
    return wvec2_make(wvec3_dot(vector, frame->u), wvec3_dot(vector, frame->v));
}

MATH wvec3 from_tangents(const contact_frame *frame, wvec2 vector)
{
    return wvec3_add_scaled(wvec3_scale(frame->u, vector.u), frame->v, vector.v);
}

/* From the body's centre of mass to the manifold's centre. */
MATH wvec3 lever_of(const contact_body *body, wvec3 centre)
{
    return wvec3_select(body->is_piece, wvec3_zero(), centre);
}

/* Gives a piece the motion that its body has at the manifold's centre. */
MATH void centre_piece(contact_body *body, wvec3 *centre)
{
    mask piece = body->is_piece;
    body->linear =
        wvec3_select(piece, wvec3_add_cross(body->linear, body->angular, *centre), body->linear);
    *centre = lever_of(body, *centre);
}

MATH relative_motion motion_between(const contact_fixed *c, wvec3 linear_a, wvec3 angular_a,
                                    wvec3 linear_b, wvec3 angular_b)
{
    wvec3 linear = wvec3_add_cross(wvec3_sub(linear_a, linear_b), angular_a, c->centre_a);
    relative_motion between = {wvec3_add_cross(linear, c->centre_b, angular_b),
                               wvec3_sub(angular_a, angular_b)};
    return between;
}

MATH relative_motion velocity_between(const contact_fixed *c, const contact_body *a,
                                      const contact_body *b)
{
    return motion_between(c, a->linear, a->angular, b->linear, b->angular);
}

/* The part of a motion that opens or closes the points: along the normal, and the two tilts. */
MATH wvec3 patch_motion(const contact_frame *frame, relative_motion between)
{
    wvec2 tilt = to_tangents(frame, between.angular);
    return wvec3_make(wvec3_dot(between.linear, frame->normal), tilt.u, tilt.v);
}

/* How fast, or how far, point `i` opens under a motion of the patch. */
MATH real at_point(const contact_fixed *c, int i, wvec3 patch)
{
    return FMA(c->arm_v[i], patch.z, FMA(c->arm_u[i], patch.y, patch.x));
}

/* The patch's motion under a unit impulse at point `i`. */
MATH wvec3 point_response(const contact_fixed *c, int i)
{
    wsym3 k = c->response;
    real u = c->arm_u[i], v = c->arm_v[i];
    return wvec3_make(FMA(k.xz, v, FMA(k.xy, u, k.xx)), FMA(k.yz, v, FMA(k.yy, u, k.xy)),
                      FMA(k.zz, v, FMA(k.yz, u, k.xz)));
}

/* The push and the two torques that impulses at the points add up to. */
MATH wvec3 patch_sum(const contact_fixed *c, const real values[POINTS])
{
    wvec3 sum = wvec3_make(values[0], values[0] * c->arm_u[0], values[0] * c->arm_v[0]);
    UNROLL
    for (int i = 1; i < POINTS; i++)
        sum = wvec3_make(sum.x + values[i], FMA(values[i], c->arm_u[i], sum.y),
                         FMA(values[i], c->arm_v[i], sum.z));
    return sum;
}

MATH real point_sum(const real values[POINTS])
{
    return (values[0] + values[1]) + (values[2] + values[3]);
}

MATH real point_most(const real values[POINTS])
{
    return wgreater(wgreater(values[0], values[1]), wgreater(values[2], values[3]));
}

MATH real point_least(const real values[POINTS])
{
    return wlesser(wlesser(values[0], values[1]), wlesser(values[2], values[3]));
}

MATH void push_body(contact_body *body, wvec3 centre, wvec3 impulse, wvec3 torque)
{
    body->linear = wvec3_add_mul(body->linear, body->inverse_mass, impulse);
    body->angular = wsym3_add_times(body->angular, body->inverse_inertia,
                                    wvec3_add_cross(torque, centre, impulse));
}

/* Gives A an impulse at the centre and a torque, and B the opposite. */
MATH void push_apart(const contact_fixed *c, contact_body *a, contact_body *b, wvec3 impulse,
                     wvec3 torque)
{
    push_body(a, c->centre_a, impulse, torque);
    push_body(b, c->centre_b, wvec3_neg(impulse), wvec3_neg(torque));
}

#endif
