/* A scenario builds a Bullet world, steps it and records what it measures. Each runs twice, with
 * Bullet's solver and with ours, and then the records are judged. */
#ifndef B3SOLVER_TESTS_SCENARIO_HPP
#define B3SOLVER_TESTS_SCENARIO_HPP

#include "adapter/props.hpp"

#include <string>

class Log
{
public:
    enum Rule { ANSWER, SAME, SMALL };

    struct Record {
        Rule rule;
        std::string what;
        double value, answer, tolerance;
    };

    /* Mechanics gives the answer, and ours must reach it. */
    void answer(const std::string &what, double value, double answer, double tolerance)
    {
        records.push_back({ANSWER, what, value, answer, tolerance});
    }

    void holds(const std::string &what, bool condition)
    {
        answer(what, condition, 1, 0);
    }

    /* Bullet's behaviour is the answer. */
    void same(const std::string &what, double value, double tolerance)
    {
        records.push_back({SAME, what, value, 0, tolerance});
    }

    /* A fault, of which ours must have no more than Bullet's, unless it is `negligible`. */
    void fault(const std::string &what, double value, double negligible)
    {
        records.push_back({SMALL, what, value, 0, negligible});
    }

    std::vector<Record> records;
};

struct Scenario {
    const char *name;
    void (*run)(World &world, Log &log);
};

#define SCENARIO(function) (Scenario{#function, function})

std::vector<Scenario> body_scenarios();
std::vector<Scenario> contact_scenarios();
std::vector<Scenario> joint_scenarios();
std::vector<Scenario> load_scenarios();
std::vector<Scenario> machine_scenarios();
std::vector<Scenario> mapping_scenarios();
std::vector<Scenario> pile_scenarios();

/* Worlds have g = 10, dt = 1/60 and a friction of 0.5 between any two bodies. */
const btScalar g = 10;

inline btRigidBody &add_cube(World &world, const btVector3 &position, btScalar mass = 1)
{
    return world.add(world.box(1, 1, 1), mass, position);
}

inline btRigidBody &add_ball(World &world, const btVector3 &position, btScalar mass = 1)
{
    return world.add(world.shape<btSphereShape>(btScalar(0.5)), mass, position);
}

inline const btVector3 &position(const btRigidBody &body)
{
    return body.getCenterOfMassPosition();
}

inline btScalar speed(const btRigidBody &body)
{
    return body.getLinearVelocity().length();
}

/* Kinetic, and potential above y = 0. */
inline btScalar total_energy(const btRigidBody &body)
{
    const btVector3 spin = body.getAngularVelocity() * body.getWorldTransform().getBasis();
    return (body.getMass() * body.getLinearVelocity().length2() +
            spin.dot(spin * body.getLocalInertia())) /
               2 +
           body.getMass() * g * position(body).y();
}

/* A body that the scenario moves by setting its transform. */
inline btRigidBody &add_kinematic(World &world, btCollisionShape &shape, const btVector3 &at)
{
    btRigidBody &body = world.add(shape, 0, at);
    world->removeRigidBody(&body);
    body.setCollisionFlags(btCollisionObject::CF_KINEMATIC_OBJECT);
    body.forceActivationState(DISABLE_DEACTIVATION);
    world->addRigidBody(&body);
    return body;
}

/* The normal and friction impulses that the latest step's contacts say `on` received
 * from `from`. */
inline btVector3 contact_impulse(World &world, const btRigidBody &on, const btRigidBody &from)
{
    btVector3 sum(0, 0, 0);
    for_each_point(world, [&](const btPersistentManifold &manifold, const btManifoldPoint &point) {
        const btVector3 impulse = point.m_normalWorldOnB * point.getAppliedImpulse() +
                                  point.m_lateralFrictionDir1 * point.m_appliedImpulseLateral1 +
                                  point.m_lateralFrictionDir2 * point.m_appliedImpulseLateral2;
        if (manifold.getBody0() == &on && manifold.getBody1() == &from)
            sum += impulse;
        if (manifold.getBody1() == &on && manifold.getBody0() == &from)
            sum -= impulse;
    });
    return sum;
}

#endif
