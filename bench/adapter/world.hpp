/* A plain Bullet world that owns its shapes, bodies and constraints, for the programs and tests
 * that run one. Nothing here is special to b3solver. */
#ifndef B3SOLVER_BENCH_WORLD_HPP
#define B3SOLVER_BENCH_WORLD_HPP

#include <btBulletDynamicsCommon.h>

#include <memory>
#include <utility>
#include <vector>

class World
{
public:
    explicit World(btConstraintSolver &solver, btScalar gravity = 10)
        : m_dispatcher(&m_configuration),
          m_world(&m_dispatcher, &m_broadphase, &solver, &m_configuration)
    {
        m_world.setGravity(btVector3(0, -gravity, 0));
    }

    /* Bullet searches all pairs for each object that it removes, so the pairs go first. */
    ~World()
    {
        struct RemoveAll : btOverlapCallback {
            bool processOverlap(btBroadphasePair &) override
            {
                return true;
            }
        } remove_all;
        m_broadphase.getOverlappingPairCache()->processAllOverlappingPairs(&remove_all,
                                                                           &m_dispatcher);
        for (auto &constraint : m_constraints)
            m_world.removeConstraint(constraint.get());
    }

    btDiscreteDynamicsWorld *operator->()
    {
        return &m_world;
    }

    template <typename Shape, typename... Arguments> Shape &shape(Arguments &&...arguments)
    {
        Shape *made = new Shape(std::forward<Arguments>(arguments)...);
        m_shapes.emplace_back(made);
        return *made;
    }

    btBoxShape &box(btScalar x, btScalar y, btScalar z)
    {
        return shape<btBoxShape>(btVector3(x, y, z) / 2);
    }

    /* A mass of 0 makes a fixed body. */
    btRigidBody &add(btCollisionShape &form, btScalar mass, const btVector3 &position,
                     const btQuaternion &rotation = btQuaternion::getIdentity())
    {
        btVector3 inertia(0, 0, 0);
        if (mass > 0)
            form.calculateLocalInertia(mass, inertia);
        btRigidBody::btRigidBodyConstructionInfo info(mass, nullptr, &form, inertia);
        info.m_startWorldTransform = btTransform(rotation, position);
        info.m_friction = friction;
        m_bodies.emplace_back(new btRigidBody(info));
        btRigidBody &body = *m_bodies.back();
        if (mass > 0 && !may_sleep)
            body.setActivationState(DISABLE_DEACTIVATION);
        m_world.addRigidBody(&body);
        return body;
    }

    /* A fixed slab with its top at y = 0. */
    btRigidBody &add_ground(btScalar side = 100)
    {
        return add(box(side, 2, side), 0, btVector3(0, -1, 0));
    }

    /* The two bodies no longer collide. */
    template <typename Constraint, typename... Arguments> Constraint &join(Arguments &&...arguments)
    {
        Constraint *made = new Constraint(std::forward<Arguments>(arguments)...);
        m_constraints.emplace_back(made);
        m_world.addConstraint(made, true);
        return *made;
    }

    void step(int count = 1)
    {
        for (int i = 0; i < count; i++)
            m_world.stepSimulation(dt, 0);
    }

    /* In the order added, those since removed from the world included. */
    const std::vector<std::unique_ptr<btRigidBody>> &bodies() const
    {
        return m_bodies;
    }

    btScalar dt = btScalar(1) / 60;
    /* For the bodies added from now on. Bullet multiplies the frictions of a pair. */
    btScalar friction = btSqrt(btScalar(0.5));
    bool may_sleep = false;

private:
    std::vector<std::unique_ptr<btCollisionShape>> m_shapes;
    std::vector<std::unique_ptr<btRigidBody>> m_bodies;
    std::vector<std::unique_ptr<btTypedConstraint>> m_constraints;
    btDefaultCollisionConfiguration m_configuration;
    btCollisionDispatcher m_dispatcher;
    btDbvtBroadphase m_broadphase;
    btDiscreteDynamicsWorld m_world;
};

/* Calls visit(manifold, point) for every contact point in the world. */
template <typename Visit> void for_each_point(World &world, const Visit &visit)
{
    btDispatcher &dispatcher = *world->getDispatcher();
    for (int i = 0; i < dispatcher.getNumManifolds(); i++) {
        const btPersistentManifold &manifold = *dispatcher.getManifoldByIndexInternal(i);
        for (int k = 0; k < manifold.getNumContacts(); k++)
            visit(manifold, manifold.getContactPoint(k));
    }
}

/* The frame, in the body's own axes, that now lies at `frame` in the world. */
inline btTransform frame_in(const btRigidBody &body, const btTransform &frame)
{
    return body.getWorldTransform().inverse() * frame;
}

inline btVector3 point_in(const btRigidBody &body, const btVector3 &point)
{
    return body.getWorldTransform().invXform(point);
}

#endif
