/* Part of <b3solver/bullet.hpp>, and not for use on its own: Bullet's own kinds of constraint as
 * typed joints. Each `map` returns false for settings that only the constraint's rows
 * can express. */
#ifndef B3SOLVER_BULLET_MAPPING_HPP
#define B3SOLVER_BULLET_MAPPING_HPP

#include <b3solver/bullet/six_axes.hpp>

#include <BulletDynamics/ConstraintSolver/btFixedConstraint.h>
#include <BulletDynamics/ConstraintSolver/btGearConstraint.h>
#include <BulletDynamics/ConstraintSolver/btHinge2Constraint.h>
#include <BulletDynamics/ConstraintSolver/btPoint2PointConstraint.h>
#include <BulletDynamics/ConstraintSolver/btUniversalConstraint.h>

#include <typeinfo>

namespace b3solver_bullet
{

inline bool map(btPoint2PointConstraint &ball, Mapping &to)
{
    to.frame_a = btTransform(btQuaternion::getIdentity(), ball.getPivotInA());
    to.frame_b = btTransform(btQuaternion::getIdentity(), ball.getPivotInB());
    free_axes(to.joint, B3SOLVER_AXIS_ABOUT_X, 3);
    const int flags = ball.getFlags();
    return ball.m_setting.m_impulseClamp <= 0 && ball.m_setting.m_damping == 1 &&
           is_rigid(flags & BT_P2P_FLAGS_ERP ? ball.getParam(BT_CONSTRAINT_ERP) : 1,
                    flags & BT_P2P_FLAGS_CFM ? ball.getParam(BT_CONSTRAINT_CFM) : 0);
}

/* Bullet gives the limits only to within whole turns, so a range of a turn or more looks like a
 * smaller one. Only a real limit stops the hinge opposite its middle. */
inline bool stops_at(btHingeConstraint &hinge, btScalar angle)
{
    const btTransform turned(btQuaternion(btVector3(0, 0, 1), angle));
    hinge.testLimit(hinge.getAFrame().inverse(), turned * hinge.getBFrame().inverse());
    const bool stops = hinge.getSolveLimit();
    hinge.testLimit(hinge.getRigidBodyA().getCenterOfMassTransform(),
                    hinge.getRigidBodyB().getCenterOfMassTransform());
    return stops;
}

inline bool map(btHingeConstraint &hinge, btScalar dt, Mapping &to)
{
    to.frame_a = with_axes(hinge.getAFrame(), 2, 0);
    to.frame_b = with_axes(hinge.getBFrame(), 2, 0);
    if (hinge.getAngularOnly())
        free_axes(to.joint, B3SOLVER_AXIS_X, 3);
    const btScalar sign = hinge.getUseReferenceFrameA() ? 1 : -1;
    const btScalar lower = hinge.getLowerLimit(), upper = hinge.getUpperLimit();
    const btScalar range = upper - lower + (upper < lower ? SIMD_2_PI : 0);
    BulletAxis axis;
    if ((hinge.hasLimit() || range == 0) && stops_at(hinge, sign * (lower + range / 2 + SIMD_PI))) {
        axis.lower = lower;
        axis.upper = lower + range;
        axis.bounce = hinge.getLimitRelaxationFactor() * hinge.getLimitBiasFactor();
    }
    axis.motor_speed = hinge.getMotorTargetVelocity();
    axis.motor_force = hinge.getEnableAngularMotor() ? hinge.getMaxMotorImpulse() / dt : 0;
    const auto own = [&](int flag, int parameter, btScalar usual) {
        return hinge.getFlags() & flag ? hinge.getParam(parameter) : usual;
    };
    return map_axis(axis, sign, to.joint.axes[B3SOLVER_AXIS_ABOUT_X]) &&
           is_rigid(own(BT_HINGE_FLAGS_ERP_NORM, BT_CONSTRAINT_ERP, 1),
                    own(BT_HINGE_FLAGS_CFM_NORM, BT_CONSTRAINT_CFM, 0)) &&
           is_rigid(own(BT_HINGE_FLAGS_ERP_STOP, BT_CONSTRAINT_STOP_ERP, 1),
                    own(BT_HINGE_FLAGS_CFM_STOP, BT_CONSTRAINT_STOP_CFM, 0));
}

inline bool map(btSliderConstraint &slider, Mapping &to)
{
    to.frame_a = slider.getFrameOffsetA();
    to.frame_b = slider.getFrameOffsetB();
    BulletAxis along, about;
    along.lower = slider.getLowerLinLimit();
    along.upper = slider.getUpperLinLimit();
    along.bounce = btFabs(1 - slider.getDampingLimLin());
    along.motor_speed = slider.getTargetLinMotorVelocity();
    along.motor_force = slider.getPoweredLinMotor() ? slider.getMaxLinMotorForce() : 0;
    about.lower = slider.getLowerAngLimit();
    about.upper = slider.getUpperAngLimit();
    about.bounce = btFabs(1 - slider.getDampingLimAng());
    about.motor_speed = -slider.getTargetAngMotorVelocity();
    about.motor_force = slider.getPoweredAngMotor() ? slider.getMaxAngMotorForce() : 0;
    const btScalar softness =
        btMin(btMin(slider.getSoftnessOrthoLin(), slider.getSoftnessOrthoAng()),
              btMin(slider.getSoftnessLimLin(), slider.getSoftnessLimAng()));
    return slider.getFlags() == 0 && softness >= 1 &&
           map_axis(along, slider.getUseLinearReferenceFrameA() ? 1 : -1,
                    to.joint.axes[B3SOLVER_AXIS_X]) &&
           map_axis(about, 1, to.joint.axes[B3SOLVER_AXIS_ABOUT_X]);
}

/* Bullet's cone is fixed in B. Its limits act from `softness` times their spans, and a swing span
 * below the threshold locks that axis. */
inline bool map(btConeTwistConstraint &cone, Mapping &to)
{
    to.frame_a = cone.getAFrame();
    to.frame_b = cone.getBFrame();
    to.swapped = true;
    const btScalar spans[3] = {cone.getTwistSpan(), cone.getSwingSpan2(), cone.getSwingSpan1()};
    const bool is_round = btMin(spans[1], spans[2]) >= cone.getFixThresh();
    for (int i = 0; i < 3; i++) {
        const btScalar span = btMin(spans[i] * cone.getLimitSoftness(), btScalar(1000));
        const float limit = i > 0 && spans[i] < cone.getFixThresh() ? 0 : static_cast<float>(span);
        b3solver_limit_axis(&to.joint, B3SOLVER_AXIS_ABOUT_X + i, -limit, limit);
        if (limit < 0 || limit >= static_cast<float>(SIMD_PI) || (i > 0 && is_round))
            b3solver_free_axis(&to.joint, B3SOLVER_AXIS_ABOUT_X + i);
        if (i > 0 && is_round && btMin(spans[1], spans[2]) * cone.getLimitSoftness() < SIMD_PI)
            to.joint.cone[i - 1] = btMax(limit, 1e-3f);
    }
    const auto own = [&](int flag, int parameter, int axis, btScalar usual) {
        return cone.getFlags() & flag ? cone.getParam(parameter, axis) : usual;
    };
    return is_rigid(own(BT_CONETWIST_FLAGS_LIN_ERP, BT_CONSTRAINT_ERP, 0, 1),
                    own(BT_CONETWIST_FLAGS_LIN_CFM, BT_CONSTRAINT_CFM, 0, 0)) &&
           is_rigid(cone.getBiasFactor(), own(BT_CONETWIST_FLAGS_ANG_CFM, BT_CONSTRAINT_CFM, 3, 0));
}

inline bool map(btGearConstraint &gear, Mapping &to)
{
    const btScalar length_a = gear.getAxisA().length(), length_b = gear.getAxisB().length();
    if (!(length_a > 0 && length_b > 0))
        return false;
    const auto along = [](const btVector3 &axis) {
        btVector3 y, z;
        btPlaneSpace1(axis, y, z);
        return btTransform(btMatrix3x3(axis, y, axis.cross(y)).transpose());
    };
    to.frame_a = along(gear.getAxisA() / length_a);
    to.frame_b = along(gear.getAxisB() / length_b);
    to.joint = b3solver_gear_joint(0, to.joint.frame_a, 0, to.joint.frame_b,
                                   static_cast<float>(gear.getRatio() * length_b / length_a));
    return true;
}

/* A class of the user's may have rows of its own, whatever type it names. */
inline bool is_bullets_own(const btTypedConstraint &constraint)
{
#if defined(__GXX_RTTI) || defined(_CPPRTTI)
    for (const std::type_info *known :
         {&typeid(btPoint2PointConstraint), &typeid(btHingeConstraint),
          &typeid(btConeTwistConstraint), &typeid(btGeneric6DofSpring2Constraint),
          &typeid(btFixedConstraint), &typeid(btGeneric6DofConstraint), &typeid(btSliderConstraint),
          &typeid(btHinge2Constraint), &typeid(btUniversalConstraint), &typeid(btGearConstraint),
          &typeid(btHingeAccumulatedAngleConstraint), &typeid(btGeneric6DofSpringConstraint)})
        if (typeid(constraint) == *known)
            return true;
    return false;
#else
    (void)constraint;
    return true;
#endif
}

/* After the constraint's getInfo1, which gave `row_count`. Only in the obsolete mode do the first
 * kinds have none. `rigid` is false if all joints are to be soft. */
inline bool map_constraint(btTypedConstraint &constraint, int row_count,
                           const btContactSolverInfo &info, bool rigid, Mapping &to)
{
    const btScalar dt = info.m_timeStep;
    const b3solver_frame none = b3solver_frame_at(0, 0, 0);
    to.joint = b3solver_weld_joint(0, none, 0, none);
    to.swapped = false;
    switch (is_bullets_own(constraint) ? constraint.getConstraintType() : MAX_CONSTRAINT_TYPE) {
    case POINT2POINT_CONSTRAINT_TYPE:
        return rigid && row_count > 0 &&
               map(static_cast<btPoint2PointConstraint &>(constraint), to);
    case HINGE_CONSTRAINT_TYPE:
        return rigid && row_count > 0 && map(static_cast<btHingeConstraint &>(constraint), dt, to);
    case SLIDER_CONSTRAINT_TYPE:
        return rigid && row_count > 0 && map(static_cast<btSliderConstraint &>(constraint), to);
    case CONETWIST_CONSTRAINT_TYPE:
        return rigid && row_count > 0 && map(static_cast<btConeTwistConstraint &>(constraint), to);
    case GEAR_CONSTRAINT_TYPE:
        return rigid && map(static_cast<btGearConstraint &>(constraint), to);
    case D6_CONSTRAINT_TYPE:
    case D6_SPRING_CONSTRAINT_TYPE:
        return map(static_cast<btGeneric6DofConstraint &>(constraint), info, rigid, to);
    case D6_SPRING_2_CONSTRAINT_TYPE:
        return map(static_cast<btGeneric6DofSpring2Constraint &>(constraint), dt, rigid, to);
    default:
        return false;
    }
}

} // namespace b3solver_bullet

#endif
