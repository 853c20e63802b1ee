/* Part of <b3solver/bullet.hpp>, and not for use on its own: keeps a resting face on the same four
 * points.
 *
 * Faces that are turned against each other meet in up to eight corners, and Bullet trades the four
 * that it keeps for others whenever the deepest changes. Each trade jolts the load a little, which
 * is enough to keep a tall stack swaying. */
#ifndef B3SOLVER_BULLET_FOOTPRINT_HPP
#define B3SOLVER_BULLET_FOOTPRINT_HPP

#include <b3solver/bullet/memory.hpp>

#include <BulletCollision/CollisionDispatch/btCollisionObject.h>
#include <BulletCollision/NarrowPhaseCollision/btPersistentManifold.h>

namespace b3solver_bullet
{

class Footprint
{
public:
    /* Undoes this step's trades, if the old points serve as well. */
    void keep(btPersistentManifold &manifold)
    {
        if (manifold.getNumContacts() < MANIFOLD_CACHE_SIZE)
            return;
        bool traded = false;
        for (int i = 0; i < MANIFOLD_CACHE_SIZE; i++)
            traded = traded || is_new(manifold.getContactPoint(i));
        if (!traded || (m_known && restore(manifold)))
            return;
        m_known = true;
        for (int i = 0; i < MANIFOLD_CACHE_SIZE; i++) {
            store(m_on_a[i], manifold.getContactPoint(i).m_localPointA);
            store(m_on_b[i], manifold.getContactPoint(i).m_localPointB);
        }
    }

private:
    /* See keep_force. */
    static bool is_new(const btManifoldPoint &point)
    {
        return point.m_prevRHS == 0;
    }

    static bool on_one_face(const btManifoldPoint &a, const btManifoldPoint &b)
    {
        return a.m_normalWorldOnB.dot(b.m_normalWorldOnB) > btScalar(0.999) &&
               a.m_index0 == b.m_index0 && a.m_index1 == b.m_index1 && a.m_partId0 == b.m_partId0 &&
               a.m_partId1 == b.m_partId1;
    }

    /* Twice the area, whatever the order of the points. */
    static btScalar spread(const btManifoldPoint *points)
    {
        const auto from = [&](int i, int j) {
            return points[j].m_localPointA - points[i].m_localPointA;
        };
        return btSqrt(btMax(
            from(0, 1).cross(from(2, 3)).length2(),
            btMax(from(0, 2).cross(from(1, 3)).length2(), from(0, 3).cross(from(1, 2)).length2())));
    }

    /* Returns whether Bullet would still keep the old point. */
    bool move_back(const btPersistentManifold &manifold, int i, btManifoldPoint &point) const
    {
        const btScalar threshold = manifold.getContactBreakingThreshold();
        if (!is_new(point))
            return point.m_localPointA.distance2(load(m_on_a[i])) < threshold * threshold;
        point.m_localPointA = load(m_on_a[i]);
        point.m_localPointB = load(m_on_b[i]);
        point.m_positionWorldOnA = manifold.getBody0()->getWorldTransform() * point.m_localPointA;
        point.m_positionWorldOnB = manifold.getBody1()->getWorldTransform() * point.m_localPointB;
        const btVector3 apart = point.m_positionWorldOnA - point.m_positionWorldOnB;
        point.m_distance1 = apart.dot(point.m_normalWorldOnB);
        return apart.length2() < threshold * threshold;
    }

    bool restore(btPersistentManifold &manifold) const
    {
        const btScalar deeper_share = btScalar(0.05), least_spread = btScalar(0.8);
        btManifoldPoint *points = &manifold.getContactPoint(0), old[MANIFOLD_CACHE_SIZE];
        btScalar deepest = SIMD_INFINITY, old_deepest = SIMD_INFINITY;
        for (int i = 0; i < MANIFOLD_CACHE_SIZE; i++) {
            old[i] = points[i];
            if (!on_one_face(points[0], points[i]) || !move_back(manifold, i, old[i]))
                return false;
            deepest = btMin(deepest, points[i].getDistance());
            old_deepest = btMin(old_deepest, old[i].getDistance());
        }
        if (old_deepest - deepest > deeper_share * manifold.getContactBreakingThreshold() ||
            spread(old) < least_spread * spread(points))
            return false;
        for (int i = 0; i < MANIFOLD_CACHE_SIZE; i++)
            points[i] = old[i];
        return true;
    }

    float m_on_a[MANIFOLD_CACHE_SIZE][3] = {}, m_on_b[MANIFOLD_CACHE_SIZE][3] = {};
    bool m_known = false;
};

} // namespace b3solver_bullet

#endif
