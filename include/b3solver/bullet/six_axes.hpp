/* Part of <b3solver/bullet.hpp>, and not for use on its own: Bullet's constraints of six axes as
 * typed joints. */
#ifndef B3SOLVER_BULLET_SIX_AXES_HPP
#define B3SOLVER_BULLET_SIX_AXES_HPP

#include <b3solver/bullet/axes.hpp>

#include <BulletDynamics/ConstraintSolver/btGeneric6DofSpringConstraint.h>

namespace b3solver_bullet
{

/* `order` names Bullet's axes, from the one that is fixed in B to the one that is fixed in A.
 * Bullet's angles are those of A in B. A lone free angle becomes a twist, which has whole turns.
 * Bullet's rows for a spring are a force that is fixed for the step, and would gain energy. So a
 * constraint with one is typed even if it is not `rigid`. */
inline bool map_six_axes(const BulletAxis (&axes)[6], const char *order, bool rigid, Mapping &to)
{
    bool fits = rigid;
    for (const BulletAxis &axis : axes)
        fits = fits || axis.stiffness > 0;
    int free_count = 0, lone = 0;
    for (int i = 0; i < 3; i++) {
        if (axes[3 + i].lower != 0 || axes[3 + i].upper != 0) {
            free_count++;
            lone = i;
        }
    }
    const int x = free_count > 1 ? order[0] - 'x' : lone;
    const int y = free_count > 1 ? order[1] - 'x' : (lone + 1) % 3, sources[3] = {x, y, 3 - x - y};
    to.joint.geometry = free_count > 1 ? B3SOLVER_GEOMETRY_EULER : B3SOLVER_GEOMETRY_SWING_TWIST;
    to.frame_a = with_axes(to.frame_a, x, y);
    to.frame_b = with_axes(to.frame_b, x, y);
    for (int i = 0; i < 3; i++) {
        const btScalar sign = i == 2 && y != (x + 1) % 3 ? -1 : 1;
        fits = fits && map_axis(axes[sources[i]], sign, to.joint.axes[i]) &&
               map_axis(axes[3 + sources[i]], -sign, to.joint.axes[3 + i]);
    }
    return fits;
}

/* The mass that Bullet takes a spring to move. */
template <typename Joint> btScalar spring_mass(Joint &six, int axis)
{
    const auto inverse = [&](const btRigidBody &body, const btTransform &frame) -> btScalar {
        if (axis < 3 || body.getInvMass() == 0)
            return body.getInvMass();
        return 1 / (frame.getOrigin().length2() / body.getInvMass() +
                    1 / (body.getInvInertiaTensorWorld() * six.getAxis(axis - 3)).length());
    };
    return 1 / (inverse(six.getRigidBodyA(), six.getFrameOffsetA()) +
                inverse(six.getRigidBodyB(), six.getFrameOffsetB()));
}

/* Bullet makes this spring a motor, whose force is the spring's and whose speed is in proportion to
 * that. The damper here takes as much energy from a quick swing, and creeps as slowly. */
inline void add_spring(btGeneric6DofSpringConstraint &six, int index,
                       const btContactSolverInfo &info, BulletAxis &axis)
{
    if (!six.isSpringEnabled(index))
        return;
    axis.motor_force = 0;
    axis.stiffness = six.getStiffness(index);
    axis.rest = six.getEquilibriumPoint(index);
    const btScalar creep = static_cast<btScalar>(info.m_numIterations) * info.m_timeStep /
                           btMax(six.getDamping(index), btScalar(1e-9));
    const btScalar critical = btSqrt(axis.stiffness * spring_mass(six, index));
    axis.damping = axis.stiffness > 0 ? creep * creep / (SIMD_HALF_PI * critical + creep) : 0;
}

/* Bullet's linear motors move A along B. */
inline bool map(btGeneric6DofConstraint &six, const btContactSolverInfo &info, bool rigid,
                Mapping &to)
{
    to.frame_a = six.getFrameOffsetA();
    to.frame_b = six.getFrameOffsetB();
    const btTranslationalLimitMotor &linear = *six.getTranslationalLimitMotor();
    BulletAxis axes[6];
    for (int i = 0; i < 3; i++) {
        const btRotationalLimitMotor &angular = *six.getRotationalLimitMotor(i);
        BulletAxis &along = axes[i], &about = axes[3 + i];
        along.lower = linear.m_lowerLimit[i];
        along.upper = linear.m_upperLimit[i];
        along.motor_speed = -linear.m_targetVelocity[i];
        along.motor_force = linear.m_enableMotor[i] ? linear.m_maxMotorForce[i] : 0;
        about.lower = angular.m_loLimit;
        about.upper = angular.m_hiLimit;
        about.bounce = angular.m_bounce;
        about.motor_speed = angular.m_targetVelocity;
        about.motor_force = angular.m_enableMotor ? angular.m_maxMotorForce : 0;
        rigid = rigid &&
                is_rigid(linear.m_stopERP[i], linear.m_stopCFM[i] + linear.m_normalCFM[i]) &&
                is_rigid(angular.m_stopERP, angular.m_stopCFM + angular.m_normalCFM);
    }
    for (int i = 0; i < 6 && six.getConstraintType() == D6_SPRING_CONSTRAINT_TYPE; i++)
        add_spring(static_cast<btGeneric6DofSpringConstraint &>(six), i, info, axes[i]);
    return !six.m_useSolveConstraintObsolete && map_six_axes(axes, "xyz", rigid, to);
}

/* One of a btGeneric6DofSpring2Constraint's linear axes, in the form that its angles have. */
inline btRotationalLimitMotor2 linear_motor(const btTranslationalLimitMotor2 &all, int i)
{
    btRotationalLimitMotor2 one;
    one.m_loLimit = all.m_lowerLimit[i];
    one.m_hiLimit = all.m_upperLimit[i];
    one.m_bounce = all.m_bounce[i];
    one.m_stopERP = all.m_stopERP[i];
    one.m_stopCFM = all.m_stopCFM[i];
    one.m_motorERP = all.m_motorERP[i];
    one.m_motorCFM = all.m_motorCFM[i];
    one.m_enableMotor = all.m_enableMotor[i];
    one.m_targetVelocity = all.m_servoMotor[i] ? all.m_targetVelocity[i] : -all.m_targetVelocity[i];
    one.m_maxMotorForce = all.m_maxMotorForce[i];
    one.m_servoMotor = all.m_servoMotor[i];
    one.m_servoTarget = all.m_servoTarget[i];
    one.m_enableSpring = all.m_enableSpring[i];
    one.m_springStiffness = all.m_springStiffness[i];
    one.m_springStiffnessLimited = all.m_springStiffnessLimited[i];
    one.m_springDamping = all.m_springDamping[i];
    one.m_springDampingLimited = all.m_springDampingLimited[i];
    one.m_equilibriumPoint = all.m_equilibriumPoint[i];
    one.m_currentPosition = all.m_currentLinearDiff[i];
    return one;
}

inline BulletAxis spring2_axis(btGeneric6DofSpring2Constraint &six, int index,
                               const btRotationalLimitMotor2 &from, btScalar dt)
{
    BulletAxis axis;
    axis.lower = from.m_loLimit;
    axis.upper = from.m_hiLimit;
    axis.bounce = from.m_bounce;
    axis.motor_speed = from.m_targetVelocity;
    axis.motor_force = from.m_enableMotor ? from.m_maxMotorForce : 0;
    if (from.m_servoMotor) {
        btScalar way = from.m_servoTarget - from.m_currentPosition;
        way = index >= 3 && axis.lower > axis.upper ? btNormalizeAngle(way) : way;
        const btScalar top = btFabs(from.m_targetVelocity);
        axis.motor_speed = btClamped(way * from.m_motorERP / dt, -top, top);
    }
    if (from.m_enableSpring) {
        const btScalar mass = spring_mass(six, index);
        axis.stiffness = from.m_springStiffnessLimited
                             ? btMin(from.m_springStiffness, mass / (16 * dt * dt))
                             : from.m_springStiffness;
        axis.damping = from.m_springDampingLimited ? btMin(from.m_springDamping, mass / dt)
                                                   : from.m_springDamping;
        axis.rest = from.m_equilibriumPoint;
    }
    return axis;
}

inline bool map(btGeneric6DofSpring2Constraint &six, btScalar dt, bool rigid, Mapping &to)
{
    static const char *const orders[] = {"xyz", "xzy", "yxz", "yzx", "zxy", "zyx"};
    to.frame_a = six.getFrameOffsetA();
    to.frame_b = six.getFrameOffsetB();
    BulletAxis axes[6];
    for (int i = 0; i < 6; i++) {
        const btRotationalLimitMotor2 motor =
            i < 3 ? linear_motor(*six.getTranslationalLimitMotor(), i)
                  : *six.getRotationalLimitMotor(i - 3);
        axes[i] = spring2_axis(six, i, motor, dt);
        rigid = rigid && is_rigid(motor.m_stopERP, motor.m_stopCFM + motor.m_motorCFM);
    }
    return map_six_axes(axes, orders[six.getRotationOrder()], rigid, to);
}

} // namespace b3solver_bullet

#endif
