/* Part of <b3solver/bullet.hpp>, and not for use on its own: what Bullet says of a contact's
 * surfaces, as the solver's records. */
#ifndef B3SOLVER_BULLET_MATERIALS_HPP
#define B3SOLVER_BULLET_MATERIALS_HPP

#include <b3solver/bullet/memory.hpp>

#include <BulletCollision/CollisionDispatch/btCollisionObject.h>
#include <BulletCollision/NarrowPhaseCollision/btPersistentManifold.h>

namespace b3solver_bullet
{

/* Where a callback has set the friction directions, the motion along them is a conveyor's. */
inline bool has_set_directions(const btManifoldPoint &point)
{
    return (point.m_contactPointFlags & BT_CONTACT_FLAG_LATERAL_FRICTION_INITIALIZED) != 0;
}

inline bool has_surface(const btManifoldPoint &point)
{
    return point.m_combinedRollingFriction > 0 || point.m_combinedSpinningFriction > 0 ||
           (has_set_directions(point) &&
            (point.m_contactMotion1 != 0 || point.m_contactMotion2 != 0));
}

inline b3solver_surface surface_record(const btManifoldPoint &point)
{
    b3solver_surface surface = {};
    if (has_set_directions(point))
        store(surface.velocity, point.m_lateralFrictionDir1 * point.m_contactMotion1 +
                                    point.m_lateralFrictionDir2 * point.m_contactMotion2);
    surface.spin_friction = btMax(static_cast<float>(point.m_combinedSpinningFriction), 0.0f);
    surface.rolling_friction = btMax(static_cast<float>(point.m_combinedRollingFriction), 0.0f);
    return surface;
}

/* Continuous collision detection predicts a contact at the fast body's centre, and gives it no
 * restitution, so that the bounce waits for a real contact. Substeps finish the impact within this
 * step, and would leave nothing to bounce. */
inline btScalar restitution_of(const btPersistentManifold &manifold, const btManifoldPoint &point)
{
    if (point.getLifeTime() == 0 && point.m_localPointA.isZero() &&
        point.m_combinedRestitution == 0)
        return manifold.getBody0()->getRestitution() * manifold.getBody1()->getRestitution();
    return point.m_combinedRestitution;
}

inline bool is_soft(const btManifoldPoint &point)
{
    return (point.m_contactPointFlags & BT_CONTACT_FLAG_CONTACT_STIFFNESS_DAMPING) != 0;
}

inline bool have_same_material(const btManifoldPoint &a, const btManifoldPoint &b)
{
    return a.m_combinedFriction == b.m_combinedFriction &&
           a.m_combinedRestitution == b.m_combinedRestitution &&
           a.m_contactMotion1 == b.m_contactMotion1 && a.m_contactMotion2 == b.m_contactMotion2 &&
           is_soft(a) == is_soft(b) &&
           (!is_soft(a) || (a.m_combinedContactStiffness1 == b.m_combinedContactStiffness1 &&
                            a.m_combinedContactDamping1 == b.m_combinedContactDamping1));
}

inline void soften(b3solver_material &material, const btManifoldPoint &point)
{
    material.stiffness = btMax(static_cast<float>(point.m_combinedContactStiffness1), 0.0f);
    material.damping = btMax(static_cast<float>(point.m_combinedContactDamping1), 0.0f);
}

inline btVector3 scaled_by_grain(const btCollisionObject &object, const btVector3 &direction)
{
    if (!object.hasAnisotropicFriction())
        return direction;
    const btMatrix3x3 &axes = object.getWorldTransform().getBasis();
    return axes * ((direction * axes) * object.getAnisotropicFriction());
}

/* Bullet scales a tangent along each object's axes in turn, and the friction with its length. That
 * makes an ellipse of the tangents, whose axes are the two directions of a material. */
inline void add_grain(b3solver_contact &contact, b3solver_material &material,
                      const btPersistentManifold &manifold)
{
    const auto scaled = [&](const btVector3 &tangent) {
        return scaled_by_grain(*manifold.getBody1(),
                               scaled_by_grain(*manifold.getBody0(), tangent));
    };
    const btVector3 normal = load(contact.normal);
    btVector3 u, v;
    btPlaneSpace1(normal, u, v);
    const btVector3 of_u = scaled(u), of_v = scaled(v);
    const btScalar angle = btAtan2(2 * of_u.dot(of_v), of_u.length2() - of_v.length2()) / 2;
    const btVector3 along = u * btCos(angle) + v * btSin(angle);
    store(material.friction_direction, along);
    material.friction_along = contact.friction * static_cast<float>(scaled(along).length());
    contact.friction *= static_cast<float>(scaled(normal.cross(along)).length());
}

} // namespace b3solver_bullet

#endif
