/* Part of <b3solver/bullet.hpp>, and not for use on its own: what a manifold carries from one step
 * to the next.
 *
 * A point's normal force lives in the point, in m_prevRHS, which Bullet keeps when it refreshes the
 * point and uses only for btMultiBody. Friction and the solver's own state belong to the manifold
 * and must outlive any one point, so they live in a pool, and the manifold holds their place in
 * m_companionIdA, which Bullet zeroes and never reads. */
#ifndef B3SOLVER_BULLET_WARM_START_HPP
#define B3SOLVER_BULLET_WARM_START_HPP

#include <b3solver/bullet/footprint.hpp>

#include <BulletCollision/BroadphaseCollision/btDispatcher.h>
#include <BulletCollision/NarrowPhaseCollision/btPersistentManifold.h>

#include <vector>

namespace b3solver_bullet
{

const uint32_t no_place = 0xFFFFFFFFu;

class WarmStartPool
{
public:
    /* The manifold's place, or no_place. */
    uint32_t find(const btPersistentManifold &manifold) const
    {
        const uint32_t place = static_cast<uint32_t>(manifold.m_companionIdA) - 1;
        return place < m_owners.size() && m_owners[place] == &manifold ? place : no_place;
    }

    uint32_t size() const
    {
        return static_cast<uint32_t>(m_owners.size());
    }

    /* New places are zeroed, and threads may give out different ones at once. */
    void resize(uint32_t places)
    {
        m_sums.resize(places);
        m_footprints.resize(places);
        m_owners.resize(places);
    }

    void give(uint32_t place, btPersistentManifold &manifold)
    {
        m_owners[place] = &manifold;
        manifold.m_companionIdA = static_cast<int>(place + 1);
    }

    static void forget_if_empty(btPersistentManifold &manifold)
    {
        const int stale = manifold.m_companionIdA * (manifold.getNumContacts() == 0);
        if (stale != 0)
            manifold.m_companionIdA = 0;
    }

    /* The sums over all the manifold's patches. normal[0] is the whole normal force, and the other
     * three are the sum of each point's force times its local_position. */
    b3solver_warm_start &operator[](uint32_t place)
    {
        return m_sums[place];
    }

    Footprint &footprint(uint32_t place)
    {
        return m_footprints[place];
    }

    /* Bullet does not tell a solver when a manifold goes. Once most places may be dead, keep those
     * of the manifolds that the dispatcher still has, sleeping ones included. */
    void collect(btDispatcher *dispatcher, size_t in_use)
    {
        const int live = dispatcher ? dispatcher->getNumManifolds() : 0;
        if (size() <= 2 * btMax(static_cast<size_t>(live), in_use) + 1024)
            return;
        WarmStartPool kept;
        for (int i = 0; i < live; i++) {
            btPersistentManifold &manifold = *dispatcher->getManifoldByIndexInternal(i);
            const uint32_t place = find(manifold);
            if (place != no_place)
                kept.append(manifold, m_sums[place], m_footprints[place]);
        }
        m_sums.assign(kept.m_sums.begin(), kept.m_sums.end());
        m_footprints.assign(kept.m_footprints.begin(), kept.m_footprints.end());
        m_owners.assign(kept.m_owners.begin(), kept.m_owners.end());
    }

    void clear()
    {
        resize(0);
    }

private:
    void append(btPersistentManifold &manifold, const b3solver_warm_start &sums,
                const Footprint &footprint)
    {
        m_sums.push_back(sums);
        m_footprints.push_back(footprint);
        m_owners.push_back(&manifold);
        manifold.m_companionIdA = static_cast<int>(m_owners.size());
    }

    /* Apart, since every step reads the sums and few read a footprint. */
    std::vector<b3solver_warm_start> m_sums;
    std::vector<Footprint> m_footprints;
    std::vector<const btPersistentManifold *> m_owners; /* compared, never followed */
};

/* A force is stored with this added, so that 0 marks a point that has never been solved. */
const float solved_mark = 1e-30f;

inline void keep_force(btManifoldPoint &point, float force)
{
    point.m_prevRHS = force + solved_mark;
}

/* Where the point is, in the axes of a body that the contact moves with. */
inline const btVector3 &local_position(const btManifoldPoint &point, bool a_is_fixed)
{
    return a_is_fixed ? point.m_localPointB : point.m_localPointA;
}

/* Moves force between pairs of points until its moment is close to `moment`. */
inline void fit_moment(const btPersistentManifold &manifold, bool a_is_fixed, btVector3 moment,
                       float *forces)
{
    const int count = manifold.getNumContacts(), sweeps = 2;
    const auto at = [&](int i) { return local_position(manifold.getContactPoint(i), a_is_fixed); };
    for (int i = 0; i < count; i++)
        moment -= at(i) * forces[i];
    for (int visit = 0; visit < sweeps * count; visit++) {
        const int i = visit % count;
        for (int j = i + 1; j < count; j++) {
            const btVector3 apart = at(i) - at(j);
            if (!(apart.length2() > 0))
                continue;
            const float moved = btClamped(static_cast<float>(moment.dot(apart) / apart.length2()),
                                          -forces[i], forces[j]);
            forces[i] += moved;
            forces[j] -= moved;
            moment -= apart * moved;
        }
    }
}

/* Fills in each point's normal force from the last step and returns their sum. Bullet often swaps
 * a loaded point for a new one elsewhere, and rebuilds some manifolds at every step. New points
 * therefore share the force that has lost its point, and the centre of pressure is put back. */
inline float recall_forces(const btPersistentManifold &manifold, const b3solver_warm_start &kept,
                           bool a_is_fixed, float *forces)
{
    const int count = manifold.getNumContacts();
    const float whole = kept.normal[0];
    float sum = 0;
    int fresh = 0;
    for (int i = 0; i < count; i++) {
        forces[i] = static_cast<float>(manifold.getContactPoint(i).m_prevRHS);
        sum += forces[i];
        fresh += forces[i] == 0;
    }
    const float share = fresh && whole > sum ? (whole - sum) / static_cast<float>(fresh) : 0;
    for (int i = 0; i < count; i++)
        forces[i] = forces[i] == 0 ? share : forces[i] - solved_mark;
    if (!(share > 0))
        return sum;
    fit_moment(manifold, a_is_fixed, load(kept.normal + 1), forces);
    return whole;
}

/* to += scale * from, for friction, twist and rolling. */
inline void add_friction(b3solver_warm_start &to, const b3solver_warm_start &from, float scale)
{
    for (int axis = 0; axis < 3; axis++) {
        to.friction[axis] += scale * from.friction[axis];
        to.rolling[axis] += scale * from.rolling[axis];
    }
    to.twist += scale * from.twist;
}

} // namespace b3solver_bullet

#endif
