/* Part of <b3solver/bullet.hpp>, and not for use on its own: puts back the corners that Bullet's
 * manifolds lose under a sliding box.
 *
 * Bullet drops a point that has slid past the breaking threshold, but only after this step's points
 * have competed with it for the manifold's four places; and against a plane it finds one point a
 * step. Left on one to three corners, a box would rock and brake unevenly. */
#ifndef B3SOLVER_BULLET_CORNERS_HPP
#define B3SOLVER_BULLET_CORNERS_HPP

#include <BulletCollision/CollisionDispatch/btBoxBoxDetector.h>
#include <BulletCollision/CollisionDispatch/btCollisionObject.h>
#include <BulletCollision/CollisionShapes/btBoxShape.h>
#include <BulletCollision/NarrowPhaseCollision/btPersistentManifold.h>

namespace b3solver_bullet
{

/* Adds points as copies of the manifold's first, so that they have the material that the caller's
 * callbacks gave it, and no callback runs on a worker thread. */
class CornerSink : public btDiscreteCollisionDetectorInterface::Result
{
public:
    explicit CornerSink(btPersistentManifold &manifold) : m_manifold(manifold) {}

    void setShapeIdentifiersA(int /* part */, int /* index */) override {}
    void setShapeIdentifiersB(int /* part */, int /* index */) override {}

    void addContactPoint(const btVector3 &normal, const btVector3 &on_b, btScalar distance) override
    {
        btManifoldPoint point = m_manifold.getContactPoint(0);
        if (m_manifold.getNumContacts() == MANIFOLD_CACHE_SIZE ||
            distance >= m_manifold.getContactBreakingThreshold() ||
            normal.dot(point.m_normalWorldOnB) < btScalar(0.999))
            return;
        point.m_positionWorldOnA = on_b + normal * distance;
        point.m_positionWorldOnB = on_b;
        point.m_localPointA =
            m_manifold.getBody0()->getWorldTransform().invXform(point.m_positionWorldOnA);
        point.m_localPointB = m_manifold.getBody1()->getWorldTransform().invXform(on_b);
        point.m_distance1 = distance;
        point.m_userPersistentData = nullptr;
        point.m_prevRHS = 0;
        point.m_lifeTime = 1;
        if (m_manifold.getCacheEntry(point) < 0)
            m_manifold.addManifoldPoint(point);
    }

private:
    btPersistentManifold &m_manifold;
};

/* Bullet has refreshed each of them once, and so found them all in this step. */
inline bool has_only_new_points(const btPersistentManifold &manifold)
{
    for (int i = 0; i < manifold.getNumContacts(); i++)
        if (manifold.getContactPoint(i).getLifeTime() != 1)
            return false;
    return true;
}

inline const btBoxShape *box_of(const btCollisionObject &object)
{
    const btCollisionShape *shape = object.getCollisionShape();
    return shape->getShapeType() == BOX_SHAPE_PROXYTYPE ? static_cast<const btBoxShape *>(shape)
                                                        : nullptr;
}

inline void restore_on_box(btPersistentManifold &manifold, const btBoxShape &a, const btBoxShape &b)
{
    btDiscreteCollisionDetectorInterface::ClosestPointInput poses;
    poses.m_transformA = manifold.getBody0()->getWorldTransform();
    poses.m_transformB = manifold.getBody1()->getWorldTransform();
    CornerSink sink(manifold);
    btBoxBoxDetector(&a, &b).getClosestPoints(poses, sink, nullptr);
}

/* Offers the corners of the face that lies flattest to the plane, which is always body B. */
inline void restore_on_plane(btPersistentManifold &manifold, const btBoxShape &box)
{
    const btTransform &pose = manifold.getBody0()->getWorldTransform();
    const btVector3 normal = manifold.getContactPoint(0).m_normalWorldOnB;
    const btVector3 in_plane = manifold.getContactPoint(0).m_positionWorldOnB;
    const btVector3 up = normal * pose.getBasis();
    const int axis = up.closestAxis();
    CornerSink sink(manifold);
    for (int i = 0; i < 4; i++) {
        btVector3 local = box.getHalfExtentsWithMargin();
        local[axis] *= up[axis] > 0 ? btScalar(-1) : btScalar(1);
        local[(axis + 1) % 3] *= i % 2 ? btScalar(-1) : btScalar(1);
        local[(axis + 2) % 3] *= i / 2 ? btScalar(-1) : btScalar(1);
        const btVector3 corner = pose * local;
        const btScalar distance = normal.dot(corner - in_plane);
        sink.addContactPoint(normal, corner - normal * distance, distance);
    }
}

/* Most manifolds return before their bodies are read. A contact that continuous collision detection
 * predicted has never been refreshed, and lies on neither surface. */
inline void restore_corners(btPersistentManifold &manifold, bool b_is_fixed)
{
    if (manifold.getNumContacts() == MANIFOLD_CACHE_SIZE ||
        manifold.getContactPoint(0).getLifeTime() == 0)
        return;
    const bool renewed = has_only_new_points(manifold);
    const btBoxShape *a = renewed || b_is_fixed ? box_of(*manifold.getBody0()) : nullptr;
    if (!a)
        return;
    const btCollisionObject &other = *manifold.getBody1();
    if (other.getCollisionShape()->getShapeType() == STATIC_PLANE_PROXYTYPE)
        restore_on_plane(manifold, *a);
    else if (renewed && box_of(other))
        restore_on_box(manifold, *a, *box_of(other));
}

} // namespace b3solver_bullet

#endif
