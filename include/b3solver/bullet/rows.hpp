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

/* Moves a body along its velocity for as long as this object lives.
 *
 * Rows stay fixed through the substeps. Taken at the start of the step they lag behind the motion,
 * and a pendulum or a spring gains energy. Taken (n - 1) / 2n of the way through a step of n
 * substeps, they make the step symplectic, as Bullet's own is. */
class LookAhead
{
public:
    LookAhead(btRigidBody &body, btScalar time)
        : m_body(body), m_pose(body.getWorldTransform()),
          m_moves(time > 0 && (is_dynamic(body) || body.isKinematicObject()))
    {
        if (m_moves)
            btTransformUtil::integrateTransform(m_pose, body.getLinearVelocity(),
                                                body.getAngularVelocity(), time,
                                                body.getWorldTransform());
    }

    ~LookAhead()
    {
        if (m_moves)
            m_body.getWorldTransform() = m_pose;
    }

    LookAhead(const LookAhead &) = delete;
    LookAhead &operator=(const LookAhead &) = delete;

    btScalar rate(const btVector3 &linear, const btVector3 &angular) const
    {
        return m_moves ? linear.dot(m_body.getLinearVelocity()) +
                             angular.dot(m_body.getAngularVelocity())
                       : 0;
    }

private:
    btRigidBody &m_body;
    btTransform m_pose;
    bool m_moves;
};

/* Asks for the rows with the step rate and the world's ERP both multiplied by `scale`. */
inline void read_rows(btTypedConstraint &constraint, const btContactSolverInfo &info,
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

/* `error` is from position_error, and `lead` is what it grew by during the look ahead. */
inline b3solver_row row_record(const btTypedConstraint &constraint, const BulletRow &row,
                               btScalar error, btScalar lead, btScalar dt)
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
        record.position_error = static_cast<float>(error - lead);
        return record;
    }
    /* Some springs ask for an infinite speed, and set their force by the bounds. */
    const btScalar top_speed = btScalar(1e12);
    record.flags = B3SOLVER_ROW_VELOCITY_ONLY;
    record.target_velocity = static_cast<float>(btClamped(row.target, -top_speed, top_speed));
    record.damping = static_cast<float>(cfm_damping(constraint, row, dt));
    return record;
}

} // namespace b3solver_bullet

#endif
