/* Part of <b3solver/bullet.hpp>, and not for use on its own: one axis of a constraint of Bullet's,
 * as that of a typed joint. */
#ifndef B3SOLVER_BULLET_AXES_HPP
#define B3SOLVER_BULLET_AXES_HPP

#include <b3solver/bullet/rows.hpp>

namespace b3solver_bullet
{

/* A joint but for its bodies. The frames are in the bodies' axes, at Bullet's precision. */
struct Mapping {
    b3solver_typed_joint joint;
    btTransform frame_a, frame_b; /* of Bullet's A and B */
    bool swapped;                 /* the joint's A is Bullet's B */
};

/* An axis in Bullet's terms. A lower limit above the upper one frees it. */
struct BulletAxis {
    btScalar lower = 1, upper = -1, bounce = 0;
    btScalar motor_speed = 0, motor_force = 0;
    btScalar stiffness = 0, damping = 0, rest = 0;
};

/* `sign` is what Bullet's position is multiplied by to give the joint's. */
inline bool map_axis(const BulletAxis &from, btScalar sign, b3solver_joint_axis &to)
{
    const bool is_free = from.lower > from.upper;
    to.lower = is_free ? -INFINITY : bound_record(sign > 0 ? from.lower : -from.upper);
    to.upper = is_free ? INFINITY : bound_record(sign > 0 ? from.upper : -from.lower);
    to.bounce = static_cast<float>(btClamped(from.bounce, btScalar(0), btScalar(1)));
    const float motor_force = from.motor_force < 0 ? 0.0f : bound_record(from.motor_force);
    if (from.stiffness == 0 && from.damping == 0) {
        to.target_velocity = static_cast<float>(sign * from.motor_speed);
        to.max_force = motor_force;
        return true;
    }
    to.stiffness = static_cast<float>(from.stiffness);
    to.damping = static_cast<float>(from.damping);
    to.target_position = static_cast<float>(sign * from.rest);
    to.max_force = INFINITY;
    to.friction = motor_force;
    /* An axis has one drive, but a motor that stands still is friction. */
    return motor_force == 0 || (from.motor_speed == 0 && motor_force < INFINITY);
}

/* The frame whose x, y and z lie along these axes of the given one. The last may be reversed. */
inline btTransform with_axes(const btTransform &frame, int x, int y)
{
    const btVector3 first = frame.getBasis().getColumn(x), second = frame.getBasis().getColumn(y);
    return btTransform(btMatrix3x3(first, second, first.cross(second)).transpose(),
                       frame.getOrigin());
}

/* The solver closes about a fifth of an error in a step, so only a lower ERP makes a difference. */
inline bool is_rigid(btScalar erp, btScalar cfm)
{
    return erp >= btScalar(0.199) && cfm == 0;
}

inline void free_axes(b3solver_typed_joint &joint, int first, int count)
{
    for (int axis = first; axis < first + count; axis++)
        b3solver_free_axis(&joint, axis);
}

} // namespace b3solver_bullet

#endif
