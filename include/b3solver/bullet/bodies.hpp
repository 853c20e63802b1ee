/* Part of <b3solver/bullet.hpp>, and not for use on its own: which of Bullet's objects take part in
 * a step, and their records. */
#ifndef B3SOLVER_BULLET_BODIES_HPP
#define B3SOLVER_BULLET_BODIES_HPP

#include <b3solver/bullet/motion.hpp>
#include <b3solver/bullet/workers.hpp>

#include <algorithm>
#include <numeric>
#include <unordered_map>
#include <vector>

namespace b3solver_bullet
{

/* Shares the visits among the threads, each of which fetches ahead of its own. */
template <typename Fetch, typename Visit>
void for_each(Workers &workers, size_t count, const Fetch &fetch, const Visit &visit)
{
    workers.run(count, [&](size_t begin, size_t end) {
        visit_ahead(begin, end, prefetch_distance, fetch, visit);
    });
}

/* Names an object until the bodies are numbered. From 0 up: a place in the table. Below 0: a fixed
 * object, each with a key of its own. */
typedef int BodyKey;

/* Bodies are numbered in the order of the world's array. The order in which Bullet hands them over
 * changes whenever islands merge, and the solver's order would change with it. */
class Bodies
{
public:
    void begin(int object_count)
    {
        m_world_size = static_cast<size_t>(btMax(object_count, 0));
        m_table.assign(m_world_size, nullptr);
        if (m_claims.size() < m_world_size)
            m_claims = std::vector<Claim>(2 * m_world_size);
        m_strays.clear();
        m_offered.clear();
    }

    /* The objects of an island, or all the world's when islands are not split. */
    void offer(btCollisionObject *const *objects, int count)
    {
        m_offered.insert(m_offered.end(), objects, objects + count);
    }

    /* Notes that a contact or joint acts on the object. */
    BodyKey link(const btCollisionObject &object)
    {
        btRigidBody *body = moving_body(object);
        if (!body)
            return fixed_key(object);
        const size_t place = static_cast<size_t>(object.getWorldArrayIndex());
        if (place < m_world_size && (m_table[place] == body || !m_table[place])) {
            m_table[place] = body;
            return static_cast<BodyKey>(place);
        }
        const auto stray = m_strays.emplace(&object, static_cast<BodyKey>(m_table.size()));
        if (stray.second)
            m_table.push_back(body);
        return stray.first->second;
    }

    /* As link, for many threads at once. The key holds only if settle_claims agrees. */
    BodyKey claim(const btCollisionObject &object)
    {
        btRigidBody *body = moving_body(object);
        if (!body)
            return fixed_key(object);
        const size_t place = static_cast<size_t>(object.getWorldArrayIndex());
        if (place >= m_world_size || (m_table[place] && m_table[place] != body) ||
            !take(m_claims[place], body))
            m_is_contested = true;
        return static_cast<BodyKey>(place);
    }

    /* Links the claimed bodies. If one is not the world's own, and so has no place or another's, it
     * links none and returns false: the keys would depend on which thread came first. */
    bool settle_claims(Workers &workers)
    {
        const bool agreed = !m_is_contested.exchange(false);
        workers.run(m_world_size, [&](size_t begin, size_t end) {
            for (size_t place = begin; place < end; place++) {
                btRigidBody *claimed = m_claims[place].load(std::memory_order_relaxed);
                if (agreed && claimed)
                    m_table[place] = claimed;
                m_claims[place].store(nullptr, std::memory_order_relaxed);
            }
        });
        return agreed;
    }

    b3solver_status pack(b3solver *solver, Workers &workers, const btContactSolverInfo &info,
                         b3solver_problem &problem)
    {
        number(workers);
        const size_t count = m_linked.size();
        b3solver_status status = B3SOLVER_OK;
        m_records.reserve(solver, count, status);
        m_velocities.reserve(solver, count, status);
        m_accelerations.reserve(solver, count, status);
        m_changes.reserve(solver, count, status);
        if (status != B3SOLVER_OK)
            return status;
        m_centres.resizeNoInitialize(static_cast<int>(m_table.size()));
        for_each_linked(workers, [&](size_t i) { pack_body(i, info); });
        problem.body_count = static_cast<uint32_t>(count);
        problem.bodies = m_records.data();
        problem.velocities = m_velocities.data();
        problem.accelerations = m_accelerations.data();
        problem.pose_changes = m_changes.data();
        return B3SOLVER_OK;
    }

    /* These four are valid after pack. */
    uint32_t index(BodyKey key) const
    {
        return key < 0 ? B3SOLVER_NO_BODY : m_indices[static_cast<size_t>(key)];
    }

    const btVector3 &centre(BodyKey key) const
    {
        return m_centres[key];
    }

    void prefetch_key(BodyKey key) const
    {
        if (key < 0)
            return;
        prefetch(&m_indices[static_cast<size_t>(key)], 1);
        prefetch(&m_centres[key], 1);
    }

    const btRigidBody *body(uint32_t index) const
    {
        return index < m_linked.size() ? m_linked[index] : nullptr;
    }

    /* Gives the solver the orientation of a body that has a typed joint, and with that its
     * gyroscopic motion. An angular factor is in world axes, so it keeps the inertia fixed. */
    b3solver_status orient(b3solver *solver, uint32_t index, b3solver_problem &problem)
    {
        b3solver_status status = B3SOLVER_OK;
        if (!problem.orientations) {
            const b3solver_orientation none = {{0, 0, 0, 1}, {}, 0, 0, 0, {}};
            m_orientations.reserve(solver, m_linked.size(), status);
            if (status != B3SOLVER_OK)
                return status;
            std::fill_n(m_orientations.data(), m_linked.size(), none);
            problem.orientations = m_orientations.data();
        }
        if (index == B3SOLVER_NO_BODY)
            return status;
        const btRigidBody &body = *m_linked[index];
        b3solver_orientation &record = m_orientations[index];
        store_rotation(record.rotation, body.getCenterOfMassTransform().getBasis());
        if (has_mass(body) && body.getAngularFactor() == btVector3(1, 1, 1)) {
            const int gyroscopic = BT_ENABLE_GYROSCOPIC_FORCE_EXPLICIT |
                                   BT_ENABLE_GYROSCOPIC_FORCE_IMPLICIT_WORLD |
                                   BT_ENABLE_GYROSCOPIC_FORCE_IMPLICIT_BODY;
            store(record.inverse_inertia, body.getInvInertiaDiagLocal());
            record.flags = body.getFlags() & gyroscopic ? 0 : B3SOLVER_ORIENTATION_NO_GYROSCOPIC;
            store(m_accelerations[index].angular,
                  body.getInvInertiaTensorWorld() * body.getTotalTorque());
        }
        return status;
    }

    void write_back(Workers &workers, const btContactSolverInfo &info)
    {
        for_each_linked(workers, [&](size_t i) { write_body(i, info.m_timeStep); });
        /* Nothing touches the rest, so they take the very step that Bullet's solver gives them. */
        workers.run(m_offered.size(), [&](size_t begin, size_t end) {
            for (size_t i = begin; i < end; i++)
                if (!is_linked(*m_offered[i]) && is_awake(*m_offered[i]))
                    accelerate(*btRigidBody::upcast(m_offered[i]), info);
        });
    }

    /* After a failed solve: keeps Bullet from carrying the bodies through each other. */
    void hold(btScalar dt)
    {
        const b3solver_pose_change none = {{0, 0, 0}, 0, {0, 0, 0, 1}};
        for (btCollisionObject *object : m_offered)
            if (is_awake(*object))
                arrive_at(*btRigidBody::upcast(object), none, dt);
    }

private:
    typedef std::atomic<btRigidBody *> Claim;

    /* Null for a fixed object. */
    static btRigidBody *moving_body(const btCollisionObject &object)
    {
        return is_dynamic(object) || object.isKinematicObject()
                   ? btRigidBody::upcast(const_cast<btCollisionObject *>(&object))
                   : nullptr;
    }

    static BodyKey fixed_key(const btCollisionObject &object)
    {
        return -2 - btMax(object.getWorldArrayIndex(), -1);
    }

    /* Returns whether the claim is now the body's. */
    static bool take(Claim &claim, btRigidBody *body)
    {
        btRigidBody *holder = claim.load(std::memory_order_relaxed);
        return (!holder && claim.compare_exchange_strong(holder, body)) || holder == body;
    }

    template <typename Job> void for_each_linked(Workers &workers, const Job &job)
    {
        const auto fetch = [this](size_t i) { prefetch(m_linked[i], sizeof(btRigidBody)); };
        for_each(workers, m_linked.size(), fetch, job);
    }

    static void accelerate(btRigidBody &body, const btContactSolverInfo &info)
    {
        if (!has_mass(body))
            return;
        const btScalar dt = info.m_timeStep;
        body.setLinearVelocity(body.getLinearVelocity() + linear_acceleration(body) * dt);
        body.setAngularVelocity(body.getAngularVelocity() + angular_acceleration(body, info) * dt);
    }

    bool is_linked(const btCollisionObject &object) const
    {
        const size_t place = static_cast<size_t>(object.getWorldArrayIndex());
        return (place < m_world_size && m_table[place] == &object) ||
               (!m_strays.empty() && m_strays.count(&object));
    }

    /* Threads count the bodies in each block of the table, and then number them. */
    void number(Workers &workers)
    {
        const size_t places = m_table.size();
        m_firsts.assign(places / block_items + 2, 0);
        workers.run(places, [&](size_t begin, size_t end) {
            for (size_t place = begin; place < end; place++)
                m_firsts[place / block_items + 1] += m_table[place] != nullptr;
        });
        std::partial_sum(m_firsts.begin(), m_firsts.end(), m_firsts.begin());
        m_indices.resize(places);
        m_linked.resize(m_firsts.back());
        m_keys.resize(m_firsts.back());
        workers.run(places, [&](size_t begin, size_t end) {
            uint32_t index = m_firsts[begin / block_items];
            for (size_t place = begin; place < end; place++) {
                m_indices[place] = index;
                if (!m_table[place])
                    continue;
                m_linked[index] = m_table[place];
                m_keys[index++] = static_cast<BodyKey>(place);
            }
        });
    }

    void pack_body(size_t i, const btContactSolverInfo &info)
    {
        const btRigidBody &body = *m_linked[i];
        m_centres[m_keys[i]] = body.getCenterOfMassPosition();
        m_records[i] = body_record(body);
        m_velocities[i] = motion_record(body.getLinearVelocity(), body.getAngularVelocity());
        m_accelerations[i] = has_mass(body) ? motion_record(linear_acceleration(body),
                                                            angular_acceleration(body, info))
                                            : b3solver_motion();
    }

    void write_body(size_t i, btScalar dt)
    {
        btRigidBody &body = *m_linked[i];
        if (!has_mass(body))
            return;
        body.setLinearVelocity(load(m_velocities[i].linear));
        body.setAngularVelocity(load(m_velocities[i].angular));
        if (body.isActive())
            arrive_at(body, m_changes[i], dt);
    }

    /* Linked bodies by their index in the world, then those that are in no world. */
    std::vector<btRigidBody *> m_table;
    size_t m_world_size = 0;
    std::unordered_map<const btCollisionObject *, BodyKey> m_strays;
    std::vector<Claim> m_claims; /* by place in the table; all null between steps */
    std::atomic<bool> m_is_contested{false};
    std::vector<btCollisionObject *> m_offered;
    std::vector<uint32_t> m_firsts; /* the first index in each block of the table */

    /* By key. The centres are at Bullet's precision, and spare contacts a visit to the body. */
    std::vector<uint32_t> m_indices;
    btAlignedObjectArray<btVector3> m_centres;

    /* By index. */
    std::vector<btRigidBody *> m_linked;
    std::vector<BodyKey> m_keys;
    StagingArray<b3solver_body> m_records;
    StagingArray<b3solver_motion> m_velocities, m_accelerations;
    StagingArray<b3solver_pose_change> m_changes;
    StagingArray<b3solver_orientation> m_orientations;
};

} // namespace b3solver_bullet

#endif
