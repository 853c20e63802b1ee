/* Part of <b3solver/bullet.hpp>, and not for use on its own: Bullet's constraints to the solver's
 * joints. Those that are not typed ones become rows here, with their warm start, and feedback and
 * breaking on the way back. */
#ifndef B3SOLVER_BULLET_JOINTS_HPP
#define B3SOLVER_BULLET_JOINTS_HPP

#include <b3solver/bullet/typed_joints.hpp>

#include <iterator>

namespace b3solver_bullet
{

/* A constraint's rows come and go with its limits and motors, and have no names. One is known again
 * by its direction and by the kind of its bounds. */
struct RowMemory {
    float axis[3];
    unsigned kind;
    b3solver_row_warm_start warm;

    explicit RowMemory(const BulletRow &row) : axis(), kind(0), warm()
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
                row.kind = ~0u;
                break;
            }
        }
        return warm;
    }
};

class Joints
{
public:
    void begin()
    {
        m_entries.clear();
        m_typed.begin();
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

    /* `params` gains the substeps that constraints of rows ask for. */
    b3solver_status pack(b3solver *solver, Bodies &bodies, const btContactSolverInfo &info,
                         b3solver_params &params, b3solver_problem &problem)
    {
        m_joint_count = m_row_count = 0;
        int iterations = info.m_numIterations;
        for (Entry &entry : m_entries) {
            const b3solver_status status =
                pack_constraint(solver, entry, bodies, info, params, problem);
            if (status != B3SOLVER_OK)
                return status;
            if (!entry.memory->rows.empty())
                iterations = btMax(entry.constraint->getOverrideNumSolverIterations(), iterations);
        }
        params.substeps = substeps_for_iterations(params, iterations);
        m_typed.fill(problem);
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
            write_rows(entry, dt);
        m_typed.write_back(dt);
        for (const Entry &entry : m_entries)
            entry.memory->applied_impulse = entry.constraint->internalGetAppliedImpulse();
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

    const btTypedConstraint *typed_constraint(uint32_t joint) const
    {
        return m_typed.constraint(joint);
    }

    void forget()
    {
        m_memories.clear();
    }

private:
    struct Memory {
        std::vector<RowMemory> rows;
        b3solver_joint_state state;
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

    /* Softness that is asked of all joints is for rows. */
    static bool all_are_rigid(const btContactSolverInfo &info, const b3solver_params &params)
    {
        return info.m_erp > 0 && info.m_globalCfm == 0 && info.m_damping == 1 &&
               params.joint_hertz == 0 && params.joint_damping_ratio == 0;
    }

    b3solver_status pack_constraint(b3solver *solver, Entry &entry, Bodies &bodies,
                                    const btContactSolverInfo &info, const b3solver_params &params,
                                    b3solver_problem &problem)
    {
        btTypedConstraint &constraint = *entry.constraint;
        recall(entry, (info.m_solverMode & SOLVER_USE_WARMSTARTING) != 0);
        entry.first_row = m_row_count;
        const int count = read(constraint, info);
        Mapping mapping;
        if (!map_constraint(constraint, count, info, all_are_rigid(info, params), mapping)) {
            entry.memory->state = b3solver_joint_state();
            return pack_rows(solver, entry, count, bodies, info);
        }
        const int iterations = constraint.getOverrideNumSolverIterations();
        if (iterations > info.m_numIterations)
            mapping.joint.substeps = substeps_for_iterations(params, iterations);
        const uint32_t a = bodies.index(entry.a), b = bodies.index(entry.b);
        b3solver_status status = bodies.orient(solver, a, problem);
        if (status == B3SOLVER_OK)
            status = bodies.orient(solver, b, problem);
        if (status == B3SOLVER_OK)
            status = m_typed.add(solver, constraint, mapping, a, b,
                                 count > 0 ? &m_read[count - 1] : nullptr, entry.memory->state,
                                 info.m_timeStep);
        return status;
    }

    b3solver_status pack_rows(b3solver *solver, Entry &entry, int count, const Bodies &bodies,
                              const btContactSolverInfo &info)
    {
        btTypedConstraint &constraint = *entry.constraint;
        const btScalar dt = info.m_timeStep;
        btScalar left = 0; /* the share of a row's speed that it lets pass */
        if (count > 0) {   /* the true request comes last, as some constraints remember it */
            m_doubled.resizeNoInitialize(count);
            read_rows(constraint, info, 2, &m_doubled[0], count);
            left = 1 - read_rows(constraint, info, 1, &m_read[0], count);
        }
        const b3solver_status status = reserve(solver, static_cast<uint32_t>(count));
        if (status != B3SOLVER_OK)
            return status;

        for (int i = 0; i < count; i++) {
            if (i % B3SOLVER_MAX_JOINT_ROWS == 0)
                m_joints[m_joint_count++] = {bodies.index(entry.a), bodies.index(entry.b),
                                             m_row_count, 0};
            m_joints[m_joint_count - 1].row_count++;
            BulletRow &row = m_read[i];
            const btScalar error =
                left == 0 ? position_error(constraint, row, m_doubled[i].target, info) : 0;
            if (left != 0)
                row.target +=
                    left * (free_rate(constraint.getRigidBodyA(), row.linear_a, row.angular_a, dt) +
                            free_rate(constraint.getRigidBodyB(), row.linear_b, row.angular_b, dt));
            entry.memory->rows.emplace_back(row);
            m_warm_starts[m_row_count] =
                entry.memory->rows.back().inherit(m_old_rows, static_cast<size_t>(i));
            m_rows[m_row_count++] = row_record(constraint, row, error, dt);
        }
        return B3SOLVER_OK;
    }

    int read(btTypedConstraint &constraint, const btContactSolverInfo &info)
    {
        btTypedConstraint::btConstraintInfo1 size = {0, 0};
        constraint.buildJacobian();
        constraint.getInfo1(&size);
        const int count = btMax(size.m_numConstraintRows, 0);
        if (count > 0) {
            m_read.resizeNoInitialize(count);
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
        else
            memory.state = b3solver_joint_state();
        memory.rows.clear();
        memory.step = m_step;
        entry.memory = &memory;
    }

    void write_rows(const Entry &entry, btScalar dt)
    {
        btTypedConstraint &constraint = *entry.constraint;
        /* The substeps' impulses at the bound add up to the threshold only to within rounding. */
        const btScalar breaking = constraint.getBreakingImpulseThreshold() * btScalar(0.9999);
        clear_feedback(constraint);
        uint32_t index = entry.first_row;
        for (RowMemory &row : entry.memory->rows) {
            const btScalar impulse = m_impulses[index];
            row.warm = m_warm_starts[index];
            constraint.internalSetAppliedImpulse(impulse); /* the last row's, as in Bullet */
            if (constraint.getJointFeedback())
                add_feedback(constraint, m_rows[index], impulse / dt);
            if (btFabs(impulse) >= breaking)
                constraint.setEnabled(false);
            index++;
        }
    }

    std::vector<Entry> m_entries;
    std::unordered_map<const btTypedConstraint *, Memory> m_memories;
    uint32_t m_step = 0;

    TypedJoints m_typed;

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
