/* Part of <b3solver/bullet.hpp>, and not for use on its own: Bullet's constraints to the solver's
 * joints, with the rows' warm start, and feedback and breaking on the way back. */
#ifndef B3SOLVER_BULLET_JOINTS_HPP
#define B3SOLVER_BULLET_JOINTS_HPP

#include <b3solver/bullet/bodies.hpp>
#include <b3solver/bullet/rows.hpp>

#include <iterator>

namespace b3solver_bullet
{

/* A constraint's rows come and go with its limits and motors, and have no names. One is known again
 * by its direction and by the kind of its bounds. */
struct RowMemory {
    float axis[3];
    unsigned kind;
    b3solver_row_warm_start warm;
    float peak_force; /* over whole steps, impacts included; it fades by a tenth in each */

    explicit RowMemory(const BulletRow &row) : axis(), kind(0), warm(), peak_force(0)
    {
        const bool linear = !row.linear_a.isZero();
        const btVector3 &direction = linear ? row.linear_a : row.angular_a;
        if (!direction.isZero())
            store(axis, direction.normalized());
        kind = (linear ? 1u : 0u) | (is_unbounded(row.lower) ? 2u : 0u) |
               (is_unbounded(row.upper) ? 4u : 0u);
    }

    /* Takes the warm start of the like row in `old`, if any, looking first at `hint`. */
    b3solver_row_warm_start inherit(std::vector<RowMemory> &old, size_t hint)
    {
        for (size_t i = 0; i < old.size(); i++) {
            RowMemory &row = old[(hint + i) % old.size()];
            if (row.kind == kind && load(row.axis).dot(load(axis)) > btScalar(0.9)) {
                warm = row.warm;
                peak_force = row.peak_force;
                row.kind = ~0u;
                break;
            }
        }
        return warm;
    }

    void remember(const b3solver_row_warm_start &latest, float mean_force)
    {
        warm = latest;
        peak_force *= 0.9f;
        if (std::fabs(mean_force) > std::fabs(peak_force))
            peak_force = mean_force;
    }
};

/* The force that a joint's rows put on one body, and where. */
class Pull
{
public:
    void add(const btVector3 &linear, const btVector3 &angular, btScalar force)
    {
        m_force += linear * force;
        m_lever += linear.cross(angular) / 2; /* exact for three rows at right angles */
    }

    /* Torque per radian, about each of the body's own axes, at most. */
    btVector3 stiffness(const btMatrix3x3 &axes) const
    {
        const btVector3 lever = m_lever * axes;
        const btScalar square = lever.length2();
        if (!(square > 0))
            return btVector3(0, 0, 0);
        return (btVector3(square, square, square) - lever * lever) *
               btSqrt(m_force.length2() / square);
    }

private:
    btVector3 m_force{0, 0, 0}, m_lever{0, 0, 0};
};

class Joints
{
public:
    void begin()
    {
        m_entries.clear();
        m_step++;
    }

    void gather(btTypedConstraint *const *constraints, int count, Bodies &bodies)
    {
        for (int i = 0; i < count; i++) {
            btTypedConstraint &constraint = *constraints[i];
            const btRigidBody &a = constraint.getRigidBodyA(), &b = constraint.getRigidBodyB();
            if (!is_awake(a) && !is_awake(b))
                continue;
            if (constraint.isEnabled())
                m_entries.push_back({&constraint, bodies.link(a), bodies.link(b), 0, nullptr});
            else
                clear_feedback(constraint);
        }
    }

    b3solver_status pack(b3solver *solver, Bodies &bodies, const btContactSolverInfo &info,
                         uint32_t substeps, b3solver_problem &problem)
    {
        m_joint_count = m_row_count = 0;
        for (Entry &entry : m_entries) {
            const b3solver_status status = pack_constraint(solver, entry, bodies, info, substeps);
            if (status != B3SOLVER_OK)
                return status;
        }
        steady_bodies(bodies, problem.body_count, info.m_timeStep);
        problem.joint_count = m_joint_count;
        problem.row_count = m_row_count;
        problem.joints = m_joints.data();
        problem.rows = m_rows.data();
        problem.row_warm_starts = m_warm_starts.data();
        problem.row_impulses = m_impulses.data();
        return B3SOLVER_OK;
    }

    void write_back(btScalar dt)
    {
        for (const Entry &entry : m_entries)
            write_constraint(entry, dt);
        /* Bullet does not tell a solver when a constraint goes, or falls asleep. */
        if (m_memories.size() > 2 * m_entries.size() + 4096)
            for (auto it = m_memories.begin(); it != m_memories.end();)
                it = it->second.step == m_step ? std::next(it) : m_memories.erase(it);
    }

    /* The constraint behind a joint of the latest problem. */
    const btTypedConstraint *constraint(uint32_t joint) const
    {
        for (const Entry &entry : m_entries)
            if (m_joints[joint].first_row < entry.first_row + entry.memory->rows.size())
                return entry.constraint;
        return nullptr;
    }

    void forget()
    {
        m_memories.clear();
    }

private:
    struct Memory {
        std::vector<RowMemory> rows;
        btScalar applied_impulse; /* as last written: a new constraint at this address has 0 */
        uint32_t step;
    };

    struct Entry {
        btTypedConstraint *constraint;
        BodyKey a, b;
        uint32_t first_row;
        Memory *memory;
    };

    static void clear_feedback(btTypedConstraint &constraint)
    {
        constraint.internalSetAppliedImpulse(0);
        if (btJointFeedback *feedback = constraint.getJointFeedback()) {
            feedback->m_appliedForceBodyA.setZero();
            feedback->m_appliedTorqueBodyA.setZero();
            feedback->m_appliedForceBodyB.setZero();
            feedback->m_appliedTorqueBodyB.setZero();
        }
    }

    static void add_feedback(btTypedConstraint &constraint, const b3solver_row &row, btScalar force)
    {
        btJointFeedback &feedback = *constraint.getJointFeedback();
        const btRigidBody &a = constraint.getRigidBodyA(), &b = constraint.getRigidBodyB();
        feedback.m_appliedForceBodyA += load(row.linear_a) * a.getLinearFactor() * force;
        feedback.m_appliedTorqueBodyA += load(row.angular_a) * a.getAngularFactor() * force;
        feedback.m_appliedForceBodyB += load(row.linear_b) * b.getLinearFactor() * force;
        feedback.m_appliedTorqueBodyB += load(row.angular_b) * b.getAngularFactor() * force;
    }

    b3solver_status reserve(b3solver *solver, uint32_t more_rows)
    {
        b3solver_status status = B3SOLVER_OK;
        m_joints.reserve(solver, m_joint_count + more_rows / B3SOLVER_MAX_JOINT_ROWS + 1, status);
        m_rows.reserve(solver, m_row_count + more_rows, status);
        m_warm_starts.reserve(solver, m_row_count + more_rows, status);
        m_impulses.reserve(solver, m_row_count + more_rows, status);
        return status;
    }

    /* A warm start's first internal word is about the substep that its island took. */
    btScalar expected_substep(const btContactSolverInfo &info, uint32_t least_substeps) const
    {
        const btScalar longest = info.m_timeStep / static_cast<btScalar>(btMax(least_substeps, 1u));
        const btScalar last = m_old_rows.empty() ? 0 : m_old_rows[0].warm.internal[0];
        return last > 0 ? btMin(last, longest) : longest;
    }

    b3solver_status pack_constraint(b3solver *solver, Entry &entry, const Bodies &bodies,
                                    const btContactSolverInfo &info, uint32_t substeps)
    {
        btTypedConstraint &constraint = *entry.constraint;
        recall(entry, (info.m_solverMode & SOLVER_USE_WARMSTARTING) != 0);
        const btScalar lead_time = (info.m_timeStep - expected_substep(info, substeps)) / 2;
        const LookAhead a(constraint.getRigidBodyA(), lead_time);
        const LookAhead b(constraint.getRigidBodyB(), entry.a == entry.b ? 0 : lead_time);
        const int count = read(constraint, info);
        const b3solver_status status = reserve(solver, static_cast<uint32_t>(count));
        if (status != B3SOLVER_OK)
            return status;

        entry.first_row = m_row_count;
        for (int i = 0; i < count; i++) {
            if (i % B3SOLVER_MAX_JOINT_ROWS == 0)
                m_joints[m_joint_count++] = {bodies.index(entry.a), bodies.index(entry.b),
                                             m_row_count, 0};
            m_joints[m_joint_count - 1].row_count++;
            const BulletRow &row = m_read[i];
            const btScalar error = position_error(constraint, row, m_doubled[i].target, info);
            const btScalar rate =
                a.rate(row.linear_a, row.angular_a) + b.rate(row.linear_b, row.angular_b);
            entry.memory->rows.emplace_back(row);
            m_warm_starts[m_row_count] =
                entry.memory->rows.back().inherit(m_old_rows, static_cast<size_t>(i));
            m_rows[m_row_count++] =
                row_record(constraint, row, error, rate * lead_time, info.m_timeStep);
        }
        return B3SOLVER_OK;
    }

    /* A force through a pivot resists turning the body, as tension straightens a chain. Rows that
     * are fixed for a step feel that stiffness a step late, and a link too light for its load then
     * shakes ever harder. Such a link gets just the inertia that the step can follow. */
    void steady_bodies(Bodies &bodies, uint32_t body_count, btScalar dt)
    {
        if (m_joint_count == 0)
            return;
        m_stiffnesses.resize(0);
        m_stiffnesses.resize(static_cast<int>(body_count), btVector3(0, 0, 0));
        for (const Entry &entry : m_entries) {
            Pull on_a, on_b;
            uint32_t index = entry.first_row;
            for (const RowMemory &memory : entry.memory->rows) {
                const b3solver_row &row = m_rows[index++];
                on_a.add(load(row.linear_a), load(row.angular_a), memory.peak_force);
                on_b.add(load(row.linear_b), load(row.angular_b), memory.peak_force);
            }
            add_stiffness(bodies, bodies.index(entry.a), on_a, dt);
            add_stiffness(bodies, bodies.index(entry.b), on_b, dt);
        }
    }

    void add_stiffness(Bodies &bodies, uint32_t index, const Pull &pull, btScalar dt)
    {
        if (index == B3SOLVER_NO_BODY)
            return;
        btVector3 &stiffness = m_stiffnesses[static_cast<int>(index)];
        stiffness += pull.stiffness(bodies.body(index)->getWorldTransform().getBasis());
        bodies.steady(index, stiffness * (dt * dt));
    }

    /* The true request comes last, as some constraints remember what they were asked with. */
    int read(btTypedConstraint &constraint, const btContactSolverInfo &info)
    {
        btTypedConstraint::btConstraintInfo1 size = {0, 0};
        constraint.buildJacobian();
        constraint.getInfo1(&size);
        const int count = btMax(size.m_numConstraintRows, 0);
        if (count > 0) {
            m_doubled.resizeNoInitialize(count);
            m_read.resizeNoInitialize(count);
            read_rows(constraint, info, 2, &m_doubled[0], count);
            read_rows(constraint, info, 1, &m_read[0], count);
        }
        return count;
    }

    /* Moves the constraint's last rows to m_old_rows. It must come before buildJacobian, which may
     * zero the applied impulse. */
    void recall(Entry &entry, bool warm)
    {
        Memory &memory = m_memories[entry.constraint];
        m_old_rows.clear();
        if (warm && memory.applied_impulse == entry.constraint->internalGetAppliedImpulse())
            m_old_rows = memory.rows;
        memory.rows.clear();
        memory.step = m_step;
        entry.memory = &memory;
    }

    void write_constraint(const Entry &entry, btScalar dt)
    {
        btTypedConstraint &constraint = *entry.constraint;
        /* The substeps' impulses at the bound add up to the threshold only to within rounding. */
        const btScalar breaking = constraint.getBreakingImpulseThreshold() * btScalar(0.9999);
        clear_feedback(constraint);
        uint32_t index = entry.first_row;
        for (RowMemory &row : entry.memory->rows) {
            const btScalar impulse = m_impulses[index];
            row.remember(m_warm_starts[index], static_cast<float>(impulse / dt));
            constraint.internalSetAppliedImpulse(impulse); /* the last row's, as in Bullet */
            if (constraint.getJointFeedback())
                add_feedback(constraint, m_rows[index], impulse / dt);
            if (btFabs(impulse) >= breaking)
                constraint.setEnabled(false);
            index++;
        }
        entry.memory->applied_impulse = constraint.internalGetAppliedImpulse();
    }

    std::vector<Entry> m_entries;
    std::unordered_map<const btTypedConstraint *, Memory> m_memories;
    uint32_t m_step = 0;

    btAlignedObjectArray<btVector3> m_stiffnesses; /* by body */

    /* Scratch for one constraint. */
    btAlignedObjectArray<BulletRow> m_read, m_doubled;
    std::vector<RowMemory> m_old_rows;

    uint32_t m_joint_count = 0, m_row_count = 0;
    StagingArray<b3solver_joint> m_joints;
    StagingArray<b3solver_row> m_rows;
    StagingArray<b3solver_row_warm_start> m_warm_starts;
    StagingArray<float> m_impulses;
};

} // namespace b3solver_bullet

#endif
