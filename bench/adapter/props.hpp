/* Things to put in a world: a ragdoll, a chain, a conveyor and assorted shapes. */
#ifndef B3SOLVER_BENCH_PROPS_HPP
#define B3SOLVER_BENCH_PROPS_HPP

#include "adapter/world.hpp"

/* A figure 1.8 units tall, standing at the origin of `place` and facing along its z. */
class Ragdoll
{
public:
    Ragdoll(World &world, const btTransform &place, btScalar scale = 1)
        : m_world(world), m_place(place), m_scale(scale)
    {
        btRigidBody &hips = limb(0, 0.88, 1.16, 0.14, 12);
        btRigidBody &chest = limb(0, 1.16, 1.52, 0.16, 20);
        socket(hips, chest, 0, 1.16, 0.5);
        socket(chest, limb(0, 1.54, 1.8, 0.12, 5), 0, 1.53, 0.6);
        for (double side : {-1.0, 1.0}) {
            btRigidBody &thigh = limb(0.11 * side, 0.48, 0.92, 0.08, 8);
            socket(hips, thigh, 0.11 * side, 0.9, 1.2);
            hinge(thigh, limb(0.11 * side, 0, 0.48, 0.065, 5), 0.11 * side, 0.48, -2, 0);
            btRigidBody &arm = limb(0.24 * side, 1.14, 1.48, 0.055, 3);
            socket(chest, arm, 0.24 * side, 1.44, 1.5);
            hinge(arm, limb(0.24 * side, 0.8, 1.14, 0.05, 2), 0.24 * side, 1.14, 0, 2);
        }
    }

    std::vector<btRigidBody *> parts;
    /* Where the joints are: a point in each of two parts. */
    struct Pivot {
        const btRigidBody *a, *b;
        btVector3 in_a, in_b;
    };
    std::vector<Pivot> pivots;

private:
    btTransform frame(double x, double y, const btQuaternion &rotation) const
    {
        return m_place * btTransform(rotation, btVector3(btScalar(x), btScalar(y), 0) * m_scale);
    }

    btRigidBody &limb(double x, double bottom, double top, double radius, btScalar mass)
    {
        btCapsuleShape &form = m_world.shape<btCapsuleShape>(
            btScalar(radius) * m_scale, btScalar(top - bottom - 2 * radius) * m_scale);
        const btTransform pose = frame(x, (bottom + top) / 2, btQuaternion::getIdentity());
        parts.push_back(&m_world.add(form, mass * m_scale * m_scale * m_scale, pose.getOrigin(),
                                     pose.getRotation()));
        parts.back()->setDamping(btScalar(0.05), btScalar(0.85));
        return *parts.back();
    }

    template <typename Joint> Joint &join(btRigidBody &a, btRigidBody &b, const btTransform &at)
    {
        pivots.push_back({&a, &b, point_in(a, at.getOrigin()), point_in(b, at.getOrigin())});
        return m_world.join<Joint>(a, b, frame_in(a, at), frame_in(b, at));
    }

    /* A cone-twist joint twists about its frame's x, and a hinge turns about its frame's z. */
    void socket(btRigidBody &a, btRigidBody &b, double x, double y, double swing)
    {
        const btTransform at = frame(x, y, btQuaternion(btVector3(0, 0, 1), SIMD_HALF_PI));
        join<btConeTwistConstraint>(a, b, at).setLimit(btScalar(swing), btScalar(swing),
                                                       btScalar(0.4));
    }

    void hinge(btRigidBody &a, btRigidBody &b, double x, double y, btScalar low, btScalar high)
    {
        const btTransform at = frame(x, y, btQuaternion(btVector3(0, 1, 0), -SIMD_HALF_PI));
        join<btHingeConstraint>(a, b, at).setLimit(-high, -low);
    }

    World &m_world;
    btTransform m_place;
    btScalar m_scale;
};

/* Capsules joined end to end from a fixed point, each spanning `link`. Returns the last. */
inline btRigidBody &add_chain(World &world, const btVector3 &from, const btVector3 &link, int count,
                              btScalar link_mass)
{
    const btScalar radius = link.length() / 6;
    btCapsuleShape &form = world.shape<btCapsuleShape>(radius, link.length() - radius);
    const btQuaternion rotation = shortestArcQuat(btVector3(0, 1, 0), link.normalized());
    btRigidBody *last = &btTypedConstraint::getFixedBody();
    for (int i = 0; i < count; i++) {
        const btVector3 pivot = from + link * btScalar(i);
        btRigidBody &next = world.add(form, link_mass, pivot + link / 2, rotation);
        world.join<btPoint2PointConstraint>(*last, next, point_in(*last, pivot),
                                            point_in(next, pivot));
        last = &next;
    }
    return *last;
}

/* Makes the body's surface move along its x at a whole number of m/s, in the way that Bullet's own
 * solver knows: a callback sets each contact's friction direction and motion. */
inline void make_conveyor(World &world, btRigidBody &belt, int speed)
{
    belt.setCollisionFlags(belt.getCollisionFlags() |
                           btCollisionObject::CF_CUSTOM_MATERIAL_CALLBACK);
    belt.setUserIndex2(speed);
    world->getSolverInfo().m_solverMode |=
        SOLVER_ENABLE_FRICTION_DIRECTION_CACHING | SOLVER_USE_2_FRICTION_DIRECTIONS;
    gContactAddedCallback = [](btManifoldPoint &point, const btCollisionObjectWrapper *a, int, int,
                               const btCollisionObjectWrapper *b, int, int) {
        const bool b_is_belt = (b->getCollisionObject()->getCollisionFlags() &
                                btCollisionObject::CF_CUSTOM_MATERIAL_CALLBACK) != 0;
        const btCollisionObject &surface = *(b_is_belt ? b : a)->getCollisionObject();
        const btVector3 velocity = surface.getWorldTransform().getBasis().getColumn(0) *
                                   btScalar(surface.getUserIndex2() * (b_is_belt ? 1 : -1));
        btPlaneSpace1(point.m_normalWorldOnB, point.m_lateralFrictionDir1,
                      point.m_lateralFrictionDir2);
        point.m_contactMotion1 = velocity.dot(point.m_lateralFrictionDir1);
        point.m_contactMotion2 = velocity.dot(point.m_lateralFrictionDir2);
        point.m_contactPointFlags |= BT_CONTACT_FLAG_LATERAL_FRICTION_INITIALIZED;
        return true;
    };
}

/* A cube, a ball, a cylinder, a capsule and a hull, each 1 tall and at most 1 across. */
inline std::vector<btCollisionShape *> mixed_shapes(World &world)
{
    btConvexHullShape &hull = world.shape<btConvexHullShape>();
    for (int i = 0; i < 10; i++) {
        const btScalar angle = SIMD_2_PI * btScalar(i) / 10, half = btScalar(0.46);
        hull.addPoint(btVector3(btCos(angle), i % 2 ? 1 : -1, btSin(angle)) * half);
    }
    return {&world.box(1, 1, 1), &world.shape<btSphereShape>(btScalar(0.5)),
            &world.shape<btCylinderShape>(btVector3(1, 1, 1) / 2),
            &world.shape<btCapsuleShape>(btScalar(0.35), btScalar(0.3)), &hull};
}

#endif
