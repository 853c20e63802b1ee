/* Part of <b3solver/bullet.hpp>, and not for use on its own: the records of the constraints that
 * are typed joints, and their feedback. */
#ifndef B3SOLVER_BULLET_TYPED_JOINTS_HPP
#define B3SOLVER_BULLET_TYPED_JOINTS_HPP

#include <b3solver/bullet/bodies.hpp>
#include <b3solver/bullet/mapping.hpp>

#include <cfloat>

namespace b3solver_bullet
{

class TypedJoints
{
public:
    void begin()
    {
        m_entries.clear();
    }

    /* `a` and `b` are the indices of Bullet's A and B. `last_row` may be null. */
    b3solver_status add(b3solver *solver, btTypedConstraint &constraint, const Mapping &mapping,
                        uint32_t a, uint32_t b, const BulletRow *last_row,
                        b3solver_joint_state &kept, btScalar dt)
    {
        const size_t index = m_entries.size();
        b3solver_status status = B3SOLVER_OK;
        m_joints.reserve(solver, index + 1, status);
        m_states.reserve(solver, index + 1, status);
        if (status != B3SOLVER_OK)
            return status;
        const End end_a(constraint.getRigidBodyA(), a, mapping.frame_a);
        const End end_b(constraint.getRigidBodyB(), b, mapping.frame_b);
        const End &first = mapping.swapped ? end_b : end_a,
                  &second = mapping.swapped ? end_a : end_b;
        b3solver_typed_joint &joint = m_joints[index] = mapping.joint;
        joint.body_a = first.index;
        joint.body_b = second.index;
        joint.frame_a = first.frame;
        joint.frame_b = second.frame;
        store(joint.gap_correction, second.lost - first.lost);
        joint.break_force = joint.break_torque =
            bound_record(btMax(constraint.getBreakingImpulseThreshold() / dt, btScalar(1e-18)));
        if (joint.break_force > FLT_MAX)
            joint.break_force = joint.break_torque = 0;

        m_states[index] = kept;
        if (joint.geometry != B3SOLVER_GEOMETRY_GEAR) /* Bullet's angles have no whole turns */
            std::memset(m_states[index].position, 0, sizeof kept.position);
        Entry entry = {&constraint, &kept, mapping.swapped, {}, {}, {}, {}};
        store(entry.place, second.place - constraint.getRigidBodyA().getCenterOfMassPosition());
        store(entry.place + 3, second.place - constraint.getRigidBodyB().getCenterOfMassPosition());
        if (last_row) {
            store(entry.row_force, last_row->linear_a);
            store(entry.row_torque, last_row->angular_a);
            store(entry.row_torque_b, last_row->angular_b);
        }
        m_entries.push_back(entry);
        return B3SOLVER_OK;
    }

    void fill(b3solver_problem &problem) const
    {
        problem.typed_joint_count = static_cast<uint32_t>(m_entries.size());
        problem.typed_joints = m_joints.data();
        problem.joint_states = m_states.data();
    }

    void write_back(btScalar dt) const
    {
        for (size_t i = 0; i < m_entries.size(); i++) {
            const Entry &entry = m_entries[i];
            const b3solver_joint_state &state = m_states[i];
            write_feedback(entry, m_joints[i].geometry == B3SOLVER_GEOMETRY_GEAR, state, dt);
            *entry.kept = state.broken ? b3solver_joint_state() : state;
            if (state.broken)
                entry.constraint->setEnabled(false);
        }
    }

    const btTypedConstraint *constraint(uint32_t joint) const
    {
        return joint < m_entries.size() ? m_entries[joint].constraint : nullptr;
    }

private:
    /* The frame of a body that the solver does not have is given in the world. */
    struct End {
        End(const btRigidBody &body, uint32_t body_index, const btTransform &own)
            : index(body_index), frame(), place(body.getCenterOfMassTransform() * own.getOrigin())
        {
            const bool in_world = index == B3SOLVER_NO_BODY;
            const btTransform given = in_world ? body.getCenterOfMassTransform() * own : own;
            store(frame.position, given.getOrigin());
            store_rotation(frame.rotation, given.getBasis());
            const btVector3 origin = in_world ? place : body.getCenterOfMassPosition();
            for (int i = 0; i < 3; i++) {
                /* GCC 12 drops a rounding to float and back when it does two at once. */
                const volatile float rounded = static_cast<float>(origin[i]);
                lost[i] = origin[i] - rounded;
            }
        }

        uint32_t index;
        b3solver_frame frame;
        btVector3 place, lost{0, 0, 0};
    };

    struct Entry {
        btTypedConstraint *constraint;
        b3solver_joint_state *kept;
        bool swapped;
        float place[6]; /* where the force acts, from Bullet's A and from its B */
        float row_force[3], row_torque[3], row_torque_b[3]; /* Bullet's last row */
    };

    /* Bullet's applied impulse is that of its last row. */
    static void write_feedback(const Entry &entry, bool is_gear, const b3solver_joint_state &state,
                               btScalar dt)
    {
        const btScalar sign = entry.swapped ? -1 : 1;
        const btVector3 force = load(state.force) * sign, torque = load(state.torque) * sign;
        const btVector3 along = load(entry.row_force), about = load(entry.row_torque_b);
        const btScalar of_row = !along.isZero()   ? -force.dot(along) / along.length2()
                                : !about.isZero() ? torque.dot(about) / about.length2()
                                                  : 0;
        btTypedConstraint &constraint = *entry.constraint;
        constraint.internalSetAppliedImpulse(of_row * dt);
        btJointFeedback *feedback = constraint.getJointFeedback();
        if (!feedback)
            return;
        const btRigidBody &a = constraint.getRigidBodyA(), &b = constraint.getRigidBodyB();
        const btVector3 on_a =
            is_gear ? load(entry.row_torque) * of_row : -torque - load(entry.place).cross(force);
        feedback->m_appliedForceBodyA = -force * a.getLinearFactor();
        feedback->m_appliedTorqueBodyA = on_a * a.getAngularFactor();
        feedback->m_appliedForceBodyB = force * b.getLinearFactor();
        feedback->m_appliedTorqueBodyB =
            (torque + load(entry.place + 3).cross(force)) * b.getAngularFactor();
    }

    std::vector<Entry> m_entries;
    StagingArray<b3solver_typed_joint> m_joints;
    StagingArray<b3solver_joint_state> m_states;
};

} // namespace b3solver_bullet

#endif
