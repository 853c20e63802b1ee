/* One of a joint's two bodies, in lanes. */
#ifndef B3SOLVER_PHYSICS_JOINT_END_H
#define B3SOLVER_PHYSICS_JOINT_END_H

#include "physics/body.h"

/* As the substep begins. */
typedef struct joint_end {
    wpose_change pose;
    wmotion velocity;
} joint_end;

/* What drives a body, apart from any split of its mass. */
typedef struct row_drive {
    contact_body whole;
    wmotion acceleration;
    real degree;        /* 0 if it is crowded, since the split then counts for that */
    real spin_substeps; /* see substeps_for_spin */
} row_drive;

MATH wmotion move_of(const contact_body *body)
{
    wmotion move = {body->moved, body->turned};
    return move;
}

MATH void set_velocity(contact_body *body, mask lanes, wmotion velocity)
{
    body->linear = wvec3_select(lanes, velocity.linear, body->linear);
    body->angular = wvec3_select(lanes, velocity.angular, body->angular);
}

MATH wquaternion wquaternion_select(mask which, wquaternion yes, wquaternion no)
{
    wquaternion picked = {wvec3_select(which, yes.axis, no.axis), PICK(which, yes.w, no.w)};
    return picked;
}

MATH wpose_change pose_select(mask which, wpose_change yes, wpose_change no)
{
    wpose_change picked = {wvec3_select(which, yes.translation, no.translation),
                           wquaternion_select(which, yes.rotation, no.rotation)};
    return picked;
}

/* The value in the given lanes, and zero in the others. */
MATH real only_in(mask lanes, real value)
{
    return PICK(lanes, value, WIDE(0.0f));
}

#endif
