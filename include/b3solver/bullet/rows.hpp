/* Part of <b3solver/bullet.hpp>, and not for use on its own: a btTypedConstraint's rows, in the
 * solver's terms. */
#ifndef B3SOLVER_BULLET_ROWS_HPP
#define B3SOLVER_BULLET_ROWS_HPP

#include <b3solver/bullet/motion.hpp>

#include <BulletDynamics/ConstraintSolver/btConeTwistConstraint.h>
#include <BulletDynamics/ConstraintSolver/btGeneric6DofConstraint.h>
#include <BulletDynamics/ConstraintSolver/btGeneric6DofSpring2Constraint.h>
#include <BulletDynamics/ConstraintSolver/btHingeConstraint.h>
#include <BulletDynamics/ConstraintSolver/btSliderConstraint.h>

#include <cmath>

namespace b3solver_bullet
{

/* What getInfo2 fills in. `target` is a rate, in which Bullet has mixed the speed of a motor with
 * the correction of an error. */
struct BulletRow {
    btVector3 linear_a, angular_a, linear_b, angular_b;
    btScalar target, cfm, lower, upper;
};

/* Asks for the rows with the step rate and the world's ERP both multiplied by `scale`. Returns
 * the share of their speeds that the constraint wants taken away. */
inline btScalar read_rows(btTypedConstraint &constraint, const btContactSolverInfo &info,
                          btScalar scale, BulletRow *rows, int count)
{
    const btVector3 zero(0, 0, 0);
    for (int i = 0; i < count; i++)
        rows[i] = {zero, zero, zero, zero, 0, info.m_globalCfm, -SIMD_INFINITY, SIMD_INFINITY};
    btTypedConstraint::btConstraintInfo2 request;
    request.fps = scale / info.m_timeStep;
    request.erp = scale * info.m_erp;
    request.m_J1linearAxis = rows->linear_a;
    request.m_J1angularAxis = rows->angular_a;
    request.m_J2linearAxis = rows->linear_b;
    request.m_J2angularAxis = rows->angular_b;
    request.rowskip = sizeof(BulletRow) / sizeof(btScalar);
    request.m_constraintError = &rows->target;
    request.cfm = &rows->cfm;
    request.m_lowerLimit = &rows->lower;
    request.m_upperLimit = &rows->upper;
    request.m_numIterations = info.m_numIterations;
    request.m_damping = info.m_damping;
    constraint.getInfo2(&request);
    return request.m_damping;
}

inline bool is_unbounded(btScalar bound)
{
    return btFabs(bound) >= btScalar(1e18);
}

inline float bound_record(btScalar bound)
{
    return is_unbounded(bound) ? std::copysign(INFINITY, bound > 0 ? 1.0f : -1.0f)
                               : static_cast<float>(bound);
}

template <typename Joint> btScalar greatest_stop_erp(btTypedConstraint &constraint, bool linear)
{
    Joint &joint = static_cast<Joint &>(constraint);
    btScalar most = 0;
    for (int axis = 0; axis < 3; axis++)
        most = btMax(most, linear ? joint.getTranslationalLimitMotor()->m_stopERP[axis]
                                  : joint.getRotationalLimitMotor(axis)->m_stopERP);
    return most;
}

/* No less than the ERP of a row that has one of its own. */
inline btScalar own_erp(btTypedConstraint &constraint, const BulletRow &row)
{
    const bool linear = !row.linear_a.isZero();
    switch (constraint.getConstraintType()) {
    case POINT2POINT_CONSTRAINT_TYPE:
        return constraint.getParam(BT_CONSTRAINT_ERP, -1);
    case CONETWIST_CONSTRAINT_TYPE:
        return constraint.getParam(BT_CONSTRAINT_ERP, linear ? 0 : 3);
    case HINGE_CONSTRAINT_TYPE: {
        const int flags = static_cast<btHingeConstraint &>(constraint).getFlags();
        return btMax(flags & BT_HINGE_FLAGS_ERP_NORM ? constraint.getParam(BT_CONSTRAINT_ERP) : 0,
                     flags & BT_HINGE_FLAGS_ERP_STOP ? constraint.getParam(BT_CONSTRAINT_STOP_ERP)
                                                     : 0);
    }
    case SLIDER_CONSTRAINT_TYPE: {
        btSliderConstraint &slider = static_cast<btSliderConstraint &>(constraint);
        return linear ? btMax(slider.getSoftnessOrthoLin(), slider.getSoftnessLimLin())
                      : btMax(slider.getSoftnessOrthoAng(), slider.getSoftnessLimAng());
    }
    case D6_CONSTRAINT_TYPE:
    case D6_SPRING_CONSTRAINT_TYPE:
        return greatest_stop_erp<btGeneric6DofConstraint>(constraint, linear);
    case D6_SPRING_2_CONSTRAINT_TYPE:
        return greatest_stop_erp<btGeneric6DofSpring2Constraint>(constraint, linear);
    default:
        return 1;
    }
}

/* Substeps need a row's error apart from its speed, and Bullet gives only their mix. `doubled`, the
 * target at twice the step rate and twice the ERP, tells them apart: it is four times the target
 * for an error corrected by the world's ERP, and twice for one with an ERP of its own. The solver
 * closes about a fifth of an error a step, so an ERP below that stays in the error as a weight.
 * Returns the error, or 0 for a motor, a spring or a mix, whose target is kept as the speed that
 * Bullet asked for. */
inline btScalar position_error(btTypedConstraint &constraint, const BulletRow &row,
                               btScalar doubled, const btContactSolverInfo &info)
{
    if (row.target == 0 || row.cfm != 0 || !(is_unbounded(row.lower) || is_unbounded(row.upper)))
        return 0;
    const btScalar ratio = doubled / row.target, tolerance = btScalar(1e-3);
    const btScalar closed = -row.target * info.m_timeStep;
    if (btFabs(ratio - 4) < tolerance)
        return closed / info.m_erp;
    return btFabs(ratio - 2) < tolerance ? closed / btMax(own_erp(constraint, row), btScalar(0.2))
                                         : 0;
}

inline btScalar inverse_mass_along(const btRigidBody &body, const btVector3 &linear,
                                   const btVector3 &angular)
{
    if (!has_mass(body))
        return 0;
    return body.getInvMass() * linear.length2() +
           angular.dot(body.getInvInertiaTensorWorld() * angular);
}

/* Unlike ODE's, the CFM of Bullet's joints is relative to the row's mass:
 * impulse = mass * (target - rate) / CFM. */
inline btScalar cfm_damping(const btTypedConstraint &constraint, const BulletRow &row, btScalar dt)
{
    if (!(row.cfm > 0))
        return 0;
    const btScalar inverse_mass =
        inverse_mass_along(constraint.getRigidBodyA(), row.linear_a, row.angular_a) +
        inverse_mass_along(constraint.getRigidBodyB(), row.linear_b, row.angular_b);
    return inverse_mass > 0 ? 1 / (inverse_mass * row.cfm * dt) : 0;
}

/* What the row's rate would be after the step's forces. */
inline btScalar free_rate(const btRigidBody &body, const btVector3 &linear,
                          const btVector3 &angular, btScalar dt)
{
    const btScalar time = has_mass(body) ? dt : 0;
    return linear.dot(body.getLinearVelocity() + linear_acceleration(body) * time) +
           angular.dot(body.getAngularVelocity() +
                       body.getInvInertiaTensorWorld() * body.getTotalTorque() * time);
}

/* `error` is from position_error. */
inline b3solver_row row_record(const btTypedConstraint &constraint, const BulletRow &row,
                               btScalar error, btScalar dt)
{
    b3solver_row record = {};
    store(record.linear_a, row.linear_a);
    store(record.angular_a, row.angular_a);
    store(record.linear_b, row.linear_b);
    store(record.angular_b, row.angular_b);
    /* A joint gives way at its threshold rather than stopping the blow that breaks it. */
    const btScalar strength = btMax(constraint.getBreakingImpulseThreshold(), btScalar(0));
    record.lower_impulse = bound_record(btClamped(row.lower, -strength, strength));
    record.upper_impulse = bound_record(btClamped(row.upper, -strength, strength));
    if (error != 0) {
        record.position_error = static_cast<float>(error);
        return record;
    }
    /* Some springs ask for an infinite speed, and set their force by the bounds. */
    const btScalar top_speed = btScalar(1e12);
    record.flags = B3SOLVER_ROW_VELOCITY_ONLY;
    record.target_velocity = static_cast<float>(btClamped(row.target, -top_speed, top_speed));
    record.damping = static_cast<float>(cfm_damping(constraint, row, dt));
    return record;
}

/* Bullet's error falls about as its iterations rise, and ours as the square of the substeps. */
inline uint32_t substeps_for_iterations(const b3solver_params &params, int iterations)
{
    const btScalar usual = 10;
    const btScalar wanted = static_cast<btScalar>(params.substeps) *
                            btSqrt(btMax(static_cast<btScalar>(iterations) / usual, btScalar(1)));
    const uint32_t most = params.max_substeps ? params.max_substeps : B3SOLVER_DEFAULT_MAX_SUBSTEPS;
    return btMax(btMin(static_cast<uint32_t>(wanted + btScalar(0.5)), most), params.substeps);
}

} // namespace b3solver_bullet

#endif
