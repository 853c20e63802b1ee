/* Turns a typed joint's axes into what the sweeps solve. */
#ifndef B3SOLVER_PHYSICS_JOINT_PREPARE_H
#define B3SOLVER_PHYSICS_JOINT_PREPARE_H

#include "physics/joint.h"

/* What the last step kept for an element. */
typedef struct element_warm {
    float force, error;
} element_warm;

MATH joint_frame frame_in_world(joint_frame own, quaternion of_body)
{
    joint_frame made = {rotated(of_body, own.lever),
                        unit_quaternion(quaternion_times(of_body, own.rotation))};
    return made;
}

/* `apart` is from A's centre of mass to B's. */
MATH void start_joint(const step_constants *k, GLOBAL typed_joint *joint, const joint_input *in,
                      vec3 apart, quaternion of_a, quaternion of_b, const joint_report *last)
{
    joint_shape shape = {frame_in_world(in->frame_a, of_a),
                         frame_in_world(in->frame_b, of_b),
                         vec3_zero(),
                         in->geometry,
                         in->gear_ratio,
                         0};
    vec3 from_a = vec3_neg(shape.a.lever), to_b = shape.b.lever;
    bool b_first = vec3_dot(to_b, to_b) > vec3_dot(from_a, from_a); /* the world's may be huge */
    shape.gap =
        vec3_add(vec3_add(vec3_add(apart, b_first ? to_b : from_a), b_first ? from_a : to_b),
                 in->gap_correction);
    const wrench none = {vec3_zero(), vec3_zero()};
    joint->shape = shape;
    joint->marks = last->broken ? MARK_BROKEN : 0;
    joint->locked = joint->element_count = joint->unused = 0;
    joint->most_impulse = in->break_force * k->dt;
    joint->most_angular_impulse = in->break_torque * k->dt;
    joint->impulse = joint->impact = no_impulse();
    joint->total = none;
    joint->position = last->position;
}

MATH joint_element new_element(u32 number, u32 axis, float lower, float upper, element_warm warm)
{
    joint_element made = {{{0.0f, 0.0f, lower, upper, 0.0f, 0.0f, FLT_MAX, 0},
                           {warm.force, warm.error, 0.0f, 0, 0.0f, 0.0f, 0.0f, 0.0f}},
                          number,
                          axis,
                          1.0f,
                          0.0f,
                          0.0f,
                          0.0f,
                          0.0f,
                          0.0f};
    return made;
}

/* A limit keeps its side as the sign of its force. */
MATH joint_element new_limit(u32 number, u32 axis, float lower, float upper, float bounce,
                             element_warm warm)
{
    joint_element made = new_element(number, axis, 0.0f, INFINITY, warm);
    made.law.state.impulse = ABS(warm.force);
    made.weight = warm.force < 0.0f ? -1.0f : 1.0f;
    made.lower = lower;
    made.upper = upper;
    made.given = bounce;
    return made;
}

MATH joint_element new_brake(const step_constants *k, u32 number, u32 axis, float most_force,
                             element_warm warm)
{
    warm.force = clamped(warm.force, -most_force, most_force);
    joint_element made = new_element(number, axis, -most_force * k->dt, most_force * k->dt, warm);
    made.law.fixed.flags = ROW_VELOCITY_ONLY;
    return made;
}

/* A damper that has a speed to reach pulls as the spring would from a little further on. */
MATH joint_element new_drive(const step_constants *k, u32 axis, const axis_input *in,
                             element_warm warm)
{
    joint_element made = new_brake(k, ELEMENT_DRIVE + axis, axis, in->max_force, warm);
    row_fixed *fixed = &made.law.fixed;
    float lead = in->damping * inverse_or_zero(in->stiffness) * in->target_velocity;
    fixed->stiffness = in->stiffness;
    fixed->damping = made.given = in->damping;
    fixed->target = in->stiffness > 0.0f ? 0.0f : in->target_velocity;
    made.lower = in->target_position + lead;
    fixed->flags = in->stiffness > 0.0f ? ROW_SPRUNG
                   : in->damping > 0.0f ? ROW_SPRUNG | ROW_VELOCITY_ONLY
                                        : ROW_VELOCITY_ONLY;
    return made;
}

/* A motor stops at a limit. Were it to push on, its whole force would load the island for nothing.
 */
MATH float speed_within_limits(const step_constants *k, const axis_input *in, float position)
{
    return clamped(in->target_velocity, lesser((in->lower - position) * k->inverse_dt, 0.0f),
                   greater((in->upper - position) * k->inverse_dt, 0.0f));
}

/* NaN if the limits leave room for a whole turn. */
MATH float centre_of_limits(const axis_input *in)
{
    return in->upper - in->lower < 2.0f * HALF_TURN ? FMA(0.5f, in->upper - in->lower, in->lower)
                                                    : NAN;
}

#endif
