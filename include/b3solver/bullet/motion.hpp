/* Part of <b3solver/bullet.hpp>, and not for use on its own: one rigid body's mass, forces and
 * pose, between Bullet's terms and the solver's. */
#ifndef B3SOLVER_BULLET_MOTION_HPP
#define B3SOLVER_BULLET_MOTION_HPP

#include <b3solver/bullet/memory.hpp>

#include <BulletDynamics/ConstraintSolver/btContactSolverInfo.h>
#include <BulletDynamics/Dynamics/btRigidBody.h>
#include <LinearMath/btTransformUtil.h>

namespace b3solver_bullet
{

/* Whether impulses move the object, once it is awake. */
inline bool is_dynamic(const btCollisionObject &object)
{
    return !object.isStaticOrKinematicObject() && btRigidBody::upcast(&object) &&
           object.getActivationState() != DISABLE_SIMULATION;
}

/* Whether Bullet will integrate the object after this solve. */
inline bool is_awake(const btCollisionObject &object)
{
    return is_dynamic(object) && object.isActive();
}

inline bool has_mass(const btRigidBody &body)
{
    return is_dynamic(body) && body.getInvMass() != 0;
}

/* Bullet scales the rows of the inverse inertia by the angular factor. The solver needs a symmetric
 * matrix, so rows and columns each take the factor's root. */
inline void store_inverse_inertia(float *to, const btMatrix3x3 &inverse, const btVector3 &factor)
{
    const btVector3 products =
        btVector3(factor.x() * factor.y(), factor.x() * factor.z(), factor.y() * factor.z())
            .absolute();
    store(to, factor * btVector3(inverse[0][0], inverse[1][1], inverse[2][2]));
    store(to + 3,
          btVector3(btSqrt(products[0]) * inverse[0][1], btSqrt(products[1]) * inverse[0][2],
                    btSqrt(products[2]) * inverse[1][2]));
}

inline b3solver_body body_record(const btRigidBody &body)
{
    b3solver_body record = {};
    store(record.position, body.getCenterOfMassPosition());
    if (has_mass(body)) {
        store(record.inverse_mass, body.getLinearFactor() * body.getInvMass());
        store_inverse_inertia(record.inverse_inertia, body.getInvInertiaTensorWorld(),
                              body.getAngularFactor());
    }
    return record;
}

inline void store_rotation(float *to, const btMatrix3x3 &axes)
{
    btQuaternion rotation;
    axes.getRotation(rotation);
    rotation.normalize();
    store(to, btVector3(rotation.x(), rotation.y(), rotation.z()));
    to[3] = static_cast<float>(rotation.w());
}

inline b3solver_motion motion_record(const btVector3 &linear, const btVector3 &angular)
{
    b3solver_motion record = {};
    store(record.linear, linear);
    store(record.angular, angular);
    return record;
}

/* Bullet adds gravity at the start of stepSimulation, so a body that its island wakes later has
 * none. A stack that lost its weight for a step would hop on its compressed contacts. */
inline btVector3 linear_acceleration(const btRigidBody &body)
{
    const bool just_woken =
        body.getActivationState() == WANTS_DEACTIVATION && body.getDeactivationTime() == 0;
    if (just_woken && body.getTotalForce().isZero())
        return body.getGravity() * body.getLinearFactor();
    return body.getTotalForce() * body.getInvMass();
}

/* The change of angular velocity over the step from the gyroscopic terms that the body asks for. */
inline btVector3 gyroscopic_change(const btRigidBody &body, const btContactSolverInfo &info)
{
    const btVector3 &inverse = body.getInvInertiaDiagLocal();
    const bool isotropic = inverse.x() == inverse.y() && inverse.y() == inverse.z();
    btVector3 change(0, 0, 0);
    if (isotropic || body.getAngularVelocity().isZero())
        return change;
    if (body.getFlags() & BT_ENABLE_GYROSCOPIC_FORCE_EXPLICIT)
        change -= body.getInvInertiaTensorWorld() *
                  body.computeGyroscopicForceExplicit(info.m_maxGyroscopicForce) * info.m_timeStep;
    if (body.getFlags() & BT_ENABLE_GYROSCOPIC_FORCE_IMPLICIT_WORLD)
        change += body.computeGyroscopicImpulseImplicit_World(info.m_timeStep);
    if (body.getFlags() & BT_ENABLE_GYROSCOPIC_FORCE_IMPLICIT_BODY)
        change += body.computeGyroscopicImpulseImplicit_Body(info.m_timeStep);
    return change;
}

/* The total torque already holds the angular factor; only leaks into locked axes are removed. */
inline btVector3 angular_acceleration(const btRigidBody &body, const btContactSolverInfo &info)
{
    const btVector3 &factor = body.getAngularFactor();
    const btVector3 free_axes(factor.x() != 0, factor.y() != 0, factor.z() != 0);
    return free_axes * (body.getInvInertiaTensorWorld() * body.getTotalTorque() +
                        gyroscopic_change(body, info) / info.m_timeStep);
}

/* The inverse of the rotation that Bullet's integrator makes of an angular velocity, its cap on the
 * angle included. Not normalised. */
inline btQuaternion inverse_turn(const btVector3 &angular_velocity, btScalar dt)
{
    const btVector3 half_turn = angular_velocity * (dt / 2);
    const btScalar cap = (ANGULAR_MOTION_THRESHOLD) / 2;
    const btScalar square = btMin(half_turn.length2(), cap * cap);
    /* tan(x) / x; for a small x its series is exact to rounding, and much quicker. */
    const btScalar ratio = square < btScalar(1e-4) ? 1 + square / 3 + square * square * 2 / 15
                                                   : btTan(btSqrt(square)) / btSqrt(square);
    const btVector3 axis = half_turn * -ratio;
    return btQuaternion(axis.x(), axis.y(), axis.z(), 1);
}

/* Bullet's continuous collision detection sweeps a fast body from where the shift puts it. After a
 * bounce that could be behind the wall, so the shift may go little further than the body did. */
inline btVector3 limit_for_sweep(const btRigidBody &body, const btVector3 &shift,
                                 const btVector3 &translation, btScalar dt)
{
    const btScalar threshold = body.getCcdSquareMotionThreshold();
    if (threshold == 0 || body.getLinearVelocity().length2() * dt * dt <= threshold ||
        shift.isZero())
        return shift;
    const btScalar length = shift.length();
    const btScalar allowed =
        btMax(btScalar(0), translation.dot(shift) / length) + body.getCcdSweptSphereRadius() / 2;
    return length > allowed ? shift * (allowed / length) : shift;
}

/* Bullet is about to move the body by its velocity times dt. Shift it first by the difference, as
 * Bullet's split impulse does, so that it arrives where `change` says. Bullet then updates the
 * inertia, the interpolation state and the motion state from that pose. */
inline void arrive_at(btRigidBody &body, const b3solver_pose_change &change, btScalar dt)
{
    const btVector3 translation = load(change.translation);
    const btVector3 shift = translation - body.getLinearVelocity() * dt;
    const btQuaternion rotation(change.rotation[0], change.rotation[1], change.rotation[2],
                                change.rotation[3]);
    const btMatrix3x3 twist(inverse_turn(body.getAngularVelocity(), dt) * rotation);
    const btTransform &pose = body.getWorldTransform();
    body.setWorldTransform(btTransform(
        twist * pose.getBasis(), pose.getOrigin() + limit_for_sweep(body, shift, translation, dt)));
}

} // namespace b3solver_bullet

#endif
