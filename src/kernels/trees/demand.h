/* The substeps that a tree's joints need. What is solved directly does not give, so a tree needs
 * only enough to follow its own motion. Rates here are the squares of substeps a second. */
#ifndef B3SOLVER_TREES_DEMAND_H
#define B3SOLVER_TREES_DEMAND_H

#include "physics/joint_demand.h"
#include "trees/rows.h"

/* A force that keeps its direction while its lever turns is a spring, which a substep takes
 * explicitly. This is the most of its cycle that one may cover, in radians. */
#define MOST_SWAY 0.6f

/* A joint aims at the arc of the last substep. It opens by half the square of a turn that it did
 * not foresee, in levers. */
#define MOST_SWING 0.03f

/* What ROUNDING_SLACK may let a body turn, in radians. */
#define MOST_SLACK_TURN 2e-4f

/* A spring is damped by a substep that does not follow it, unless its own damper does far more. */
#define MOST_SPRING_PACE 0.01f
#define MOST_ADDED_DAMPING 0.25f

/* A damper acts half a substep late. This is how far its axis may move in one, in radians
 * or sizes. */
#define MOST_DRIVEN_MOVE 0.005f

/* One joint's part of its body's rate. `moves` is the inverse mass of both bodies. */
MATH real rate_for_load(const loaded_end *end, real force, wvec3 torque, real moves)
{
    wsym3 w = end->pushed.inverse_inertia;
    real length = wvec3_length(end->lever), inverse = winverse_or_zero(length);
    real turning =
        FMA(wsym3_trace(w), length, -wvec3_dot(end->lever, wsym3_times(w, end->lever)) * inverse);
    /* A body with no other unit swings about its joint, not about its centre. */
    turning = PICK(end->drive.degree == 1.0f, wlesser(2.0f * moves * inverse, turning), turning);
    real sway = FMA(force, wgreater(turning, WIDE(0.0f)), wvec3_length(wsym3_times(w, torque)));
    real slack = 2.0f * ROUNDING_SLACK / MOST_SLACK_TURN * wsym3_trace(w) *
                 FMA(force, length, wvec3_length(torque));
    return FMA(sway, WIDE(1.0f / (MOST_SWAY * MOST_SWAY)), slack);
}

/* `blow` is the speed of an impact. */
MATH real swing_of_end(const loaded_end *end, real blow)
{
    wvec3 spin = end->pushed.angular;
    real inverse = winverse_or_zero(end->reach);
    return FMA(blow * inverse, blow * inverse,
               wvec3_length(spin) * wvec3_length(wvec3_cross(spin, end->lever)) * inverse);
}

MATH real rate_for_motion(const loaded_end *a, const loaded_end *b, real blow)
{
    wvec3 spin_a = a->pushed.angular, spin_b = b->pushed.angular;
    real swing = wgreater(wgreater(swing_of_end(a, blow), swing_of_end(b, blow)),
                          wvec3_length(wvec3_cross(spin_a, spin_b)));
    real spin = wgreater(wvec3_dot(spin_a, spin_a), wvec3_dot(spin_b, spin_b));
    return wgreater(swing * (1.0f / (MOST_SWING * MOST_SWING)),
                    spin * (1.0f / (MOST_TURN * MOST_TURN)));
}

MATH real rate_for_drive(const typed_joint *joint, const joint_element *element,
                         const axis_values *speeds)
{
    const row_fixed *fixed = &element->law.fixed;
    real damping = element->aims.given;
    real followed =
        joint->travel.degree * fixed->stiffness * fixed->response * (1.0f / MOST_SPRING_PACE);
    real outweighed = fixed->stiffness * winverse_or_zero(MOST_ADDED_DAMPING * damping);
    real moves = along_element(element, speeds) * length_of_element(&joint->header, element) *
                 winverse_or_zero(MOST_DRIVEN_MOVE * joint->header.size);
    real rate = wgreater(PICK(damping > 0.0f, outweighed * outweighed, followed), moves * moves);
    return only_in(fixed->stiffness > 0.0f, wlesser(rate, followed));
}

typedef struct joint_rates_asked {
    real of_a, of_b; /* those of a body's joints add up */
    real own;
} joint_rates_asked;

/* But for the drives. The joint is expected to bear `force` at least. */
MATH joint_rates_asked rates_for_joint(const typed_joint *joint, const loaded_end *a,
                                       const loaded_end *b, real force, real blow)
{
    wrench load = wrench_on_b(&joint->now.jacobian, &joint->impulse.axes, WIDE(1.0f));
    wvec3 m = wvec3_add(a->pushed.inverse_mass, b->pushed.inverse_mass);
    real moves = wgreater(m.x, wgreater(m.y, m.z));
    force = wgreater(wvec3_length(load.force), force);
    real rod = only_in(has_geometry(joint->header.traits, GEOMETRY_DISTANCE),
                       2.0f * force * moves *
                           winverse_or_zero(MOST_SWAY * MOST_SWAY * joint->travel.position.of[0]));
    joint_rates_asked made = {rod + rate_for_load(a, force, load.torque, moves),
                              rod + rate_for_load(b, force, load.torque, moves),
                              rate_for_motion(a, b, blow)};
    return made;
}

#endif
