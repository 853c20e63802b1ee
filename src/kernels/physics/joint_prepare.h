/* Turns a typed joint's axes into what the sweeps solve. */
#ifndef B3SOLVER_PHYSICS_JOINT_PREPARE_H
#define B3SOLVER_PHYSICS_JOINT_PREPARE_H

#include "physics/joint.h"

/* What the last step kept for an element. */
typedef struct element_warm {
    real force, error;
} element_warm;

MATH joint_frame frame_in_world(joint_frame own, wquaternion of_body)
{
    joint_frame made = {wrotated(of_body, own.lever),
                        wunit_quaternion(wquaternion_times(of_body, own.rotation))};
    return made;
}

/* `apart` is from A's centre of mass to B's. The axes come next: see lock_axis. */
MATH void start_joint(const step_constants *k, typed_joint *joint, const joint_input *in,
                      wvec3 apart, wquaternion of_a, wquaternion of_b, const joint_report *last)
{
    joint_shape shape = {frame_in_world(in->frame_a, of_a), frame_in_world(in->frame_b, of_b),
                         wvec3_zero(), in->gear_ratio};
    wvec3 from_a = wvec3_neg(shape.a.lever), to_b = shape.b.lever;
    mask b_first = wvec3_dot(to_b, to_b) > wvec3_dot(from_a, from_a); /* the world's may be huge */
    shape.gap = wvec3_add(wvec3_add(wvec3_add(apart, wvec3_select(b_first, to_b, from_a)),
                                    wvec3_select(b_first, from_a, to_b)),
                          in->gap_correction);
    joint_load load = {
        {wvec3_zero(), wvec3_zero()}, in->break_force * k->dt, in->break_torque * k->dt};
    real zero = WIDE(0.0f), traits = bits_real(WIDE_WORD(TRAIT_OF(0)) << real_bits(in->geometry));
    joint_header header = {
        with_marks(zero, MARK_BROKEN, real_bits(last->broken) != 0),
        with_marks(traits, TRAIT_BREAKS, load.most_impulse + load.most_angular_impulse != 0.0f),
        zero, zero};
    joint->header = header;
    joint->build.shape = shape;
    joint->load = load;
    joint->impulse = joint->impact = no_impulse();
    joint->travel.position = last->position;
}

MATH mask is_whole(const typed_joint *joint)
{
    return not has_marks(joint->header.marks, MARK_BROKEN);
}

/* Locks it if its limits meet. */
MATH void lock_axis(typed_joint *joint, u32 axis, const axis_input *in, element_warm warm)
{
    real room = in->upper - in->lower, place = WIDE((float)axis);
    mask locked = is_whole(joint) and in->lower == in->upper;
    set_value_at(&joint->build.centres, EVERY_LANE, place,
                 PICK(room < 2.0f * HALF_TURN, FMA(WIDE(0.5f), room, in->lower), WIDE(NAN)));
    set_value_at(&joint->impulse.axes, locked, place, warm.force);
    joint->header.traits = with_marks(joint->header.traits, 1u << axis, locked);
}

/* Once its axes are locked. */
MATH void find_pin(typed_joint *joint)
{
    real traits = joint->header.traits;
    mask pinned = (~real_bits(traits) & 7u) == 0 and not has_geometry(traits, GEOMETRY_DISTANCE) and
                  wvec3_length(lengths_of(&joint->build.centres)) == 0.0f;
    joint->header.traits = with_marks(traits, TRAIT_PINNED, pinned);
}

MATH u32 axis_of_element(u32 number)
{
    return number < ELEMENT_CONE    ? number
           : number == ELEMENT_CONE ? CONE_AXIS
                                    : (number - ELEMENT_FRICTION) % JOINT_AXES;
}

/* `in`, here and below, is the element's axis. The cone needs all the axes to be locked first. */
MATH mask has_element(const typed_joint *joint, const joint_input *whole, u32 number,
                      const axis_input *in)
{
    mask open = is_whole(joint) and not is_locked(joint->header.traits, axis_of_element(number));
    if (number < ELEMENT_CONE)
        return open and (in->lower >= -FLT_MAX or in->upper <= FLT_MAX);
    if (number == ELEMENT_CONE)
        return open and whole->cone[0] > 0.0f and
               not is_locked(joint->header.traits, CONE_AXIS + 1);
    return open and (number < ELEMENT_DRIVE ? in->friction : in->max_force) != 0.0f;
}

/* A limit keeps its side as the sign of its force. */
MATH void make_limit(joint_element *element, real lower, real upper, real bounce, real force)
{
    element->law.fixed.upper = WIDE(INFINITY);
    element->law.state.impulse = ABS(force);
    element->role.weight = PICK(force < 0.0f, WIDE(-1.0f), WIDE(1.0f));
    element->aims.lower = lower;
    element->aims.upper = upper;
    element->aims.given = bounce;
}

MATH void make_brake(const step_constants *k, joint_element *element, real most_force, real force)
{
    element->law.fixed.lower = -most_force * k->dt;
    element->law.fixed.upper = most_force * k->dt;
    element->law.fixed.flags = bits_real(WIDE_WORD(ROW_VELOCITY_ONLY));
    element->law.state.impulse = wclamped(force, -most_force, most_force);
}

/* Of a brake. A damper that has a speed to reach pulls as the spring would from a little further
 * on. */
MATH void make_drive(joint_element *element, const axis_input *in)
{
    row_fixed *fixed = &element->law.fixed;
    mask stiff = in->stiffness > 0.0f;
    real lead = in->damping * winverse_or_zero(in->stiffness) * in->target_velocity;
    fixed->stiffness = in->stiffness;
    fixed->damping = element->aims.given = in->damping;
    fixed->target = only_in(not stiff, in->target_velocity);
    element->aims.lower = in->target_position + lead;
    fixed->flags = with_marks(with_marks(fixed->flags, ROW_VELOCITY_ONLY, not stiff), ROW_SPRUNG,
                              stiff or in->damping > 0.0f);
}

MATH joint_element new_element(const step_constants *k, const joint_input *whole, u32 number,
                               const axis_input *in, element_warm warm)
{
    joint_element made = {0};
    made.role.number = WIDE((float)number);
    made.role.axis = WIDE((float)axis_of_element(number));
    made.role.weight = WIDE(1.0f);
    made.law.fixed.impact_speed = WIDE(FLT_MAX);
    made.law.state.error = warm.error;
    if (number < ELEMENT_CONE)
        make_limit(&made, in->lower, in->upper, in->bounce, warm.force);
    else if (number == ELEMENT_CONE)
        make_limit(&made, whole->cone[0], whole->cone[1], in->bounce, warm.force);
    else
        make_brake(k, &made, number < ELEMENT_DRIVE ? in->friction : in->max_force, warm.force);
    if (number >= ELEMENT_DRIVE)
        make_drive(&made, in);
    return made;
}

MATH mask is_motor(const joint_element *element)
{
    return element->role.number >= (float)ELEMENT_DRIVE and
           not has_marks(element->law.fixed.flags, ROW_SPRUNG);
}

/* A motor stops at a limit. Were it to push on, its whole force would load the island for nothing.
 * The joint must be placed. */
MATH void stop_motor(const step_constants *k, const typed_joint *joint, joint_element *element,
                     real lower, real upper)
{
    real position = value_at(&joint->travel.position, element->role.axis);
    real wanted = element->law.fixed.target;
    real within = wclamped(wanted, wlesser((lower - position) * k->inverse_dt, WIDE(0.0f)),
                           wgreater((upper - position) * k->inverse_dt, WIDE(0.0f)));
    element->law.fixed.target = PICK(is_motor(element), within, wanted);
}

#endif
