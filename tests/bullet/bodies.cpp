/* What Bullet's users expect of bodies: forces, factors, kinematics, sleep, and poses. */
#include "scenario.hpp"

#include <BulletCollision/CollisionDispatch/btGhostObject.h>
#include <BulletCollision/CollisionDispatch/btSimulationIslandManager.h>

namespace
{

void free_flight(World &world, Log &log)
{
    const int flags[] = {0, BT_ENABLE_GYROSCOPIC_FORCE_EXPLICIT,
                         BT_ENABLE_GYROSCOPIC_FORCE_IMPLICIT_WORLD,
                         BT_ENABLE_GYROSCOPIC_FORCE_IMPLICIT_BODY};
    for (int flag : flags) {
        btRigidBody &body = world.add(world.box(1, 2, 3), 2, btVector3(0, 0, 20 * flag));
        body.setFlags(flag);
        body.setDamping(0.1, 0.2);
        body.setLinearVelocity(btVector3(3, 8, 0));
        body.setAngularVelocity(btVector3(1, 4, 1));
        for (int i = 0; i < 60; i++) {
            body.applyForce(btVector3(1, 0, 2), btVector3(0, 0.5, 0));
            world.step();
        }
        const std::string name = "gyroscopic flags " + std::to_string(flag);
        log.same(name + ": height", position(body).y(), 1e-5);
        log.same(name + ": x", position(body).x(), 1e-5);
        log.same(name + ": spin", body.getAngularVelocity().x(), 1e-3);
    }
}

void forces_on_resting_bodies(World &world, Log &log)
{
    world.add_ground();
    btRigidBody &held = add_cube(world, btVector3(0, 0.5, 0), 2);
    btRigidBody &pushed = add_cube(world, btVector3(0, 0.5, 5), 2);
    btRigidBody &light = add_cube(world, btVector3(0, 0.5, 10), 2);
    light.setGravity(btVector3(0, -2, 0));
    world.step(30);
    for (int i = 0; i < 60; i++) {
        held.applyCentralForce(btVector3(9, 0, 0));
        pushed.applyCentralForce(btVector3(14, 0, 0));
        light.applyCentralForce(btVector3(9, 0, 0));
        world.step();
    }
    log.answer("below the friction limit: moved", position(held).x(), 0, 1e-3);
    log.answer("above it: speed", speed(pushed), 2, 0.02);
    log.answer("with its own gravity: speed", speed(light), 3.5, 0.02);
}

/* A 2D game: motion in x and y, rotation about z. And an upright character. */
void factors(World &world, Log &log)
{
    world.add_ground();
    btRigidBody &flat =
        world.add(world.box(1, 1, 1), 1, btVector3(0, 2, 0), btQuaternion(btVector3(0, 0, 1), 0.3));
    flat.setLinearFactor(btVector3(1, 1, 0));
    flat.setAngularFactor(btVector3(0, 0, 1));
    add_ball(world, btVector3(0.2, 4, 0.6), 3);
    btRigidBody &upright =
        world.add(world.shape<btCapsuleShape>(0.3, 1.2), 1, btVector3(9, 0.9, 0));
    upright.setAngularFactor(0);
    upright.setLinearVelocity(btVector3(3, 0, 0));
    world.step(150);
    log.answer("locked z", position(flat).z(), 0, 0);
    log.answer("z axis stays", flat.getWorldTransform().getBasis()[2][2], 1, 1e-6);
    log.answer("lands flat", position(flat).y(), 0.5, 5e-3);
    log.answer("upright", upright.getWorldTransform().getBasis()[1][1], 1, 1e-6);
    log.answer("slides to a stop", position(upright).x() - 9, 0.9, 0.03);
}

void moving_platform(World &world, Log &log)
{
    btRigidBody &platform = add_kinematic(world, world.box(8, 1, 8), btVector3(0, -0.5, 0));
    btRigidBody &rider = add_cube(world, btVector3(0, 0.5, 0));
    btRigidBody &upper = add_cube(world, btVector3(0, 1.5, 0));
    btVector3 velocity(0, 0, 0);
    world.step(10);
    for (int i = 0; i < 180; i++) {
        if (i < 60)
            velocity += btVector3(1, 2, 0) * world.dt;
        platform.getWorldTransform().getOrigin() += velocity * world.dt;
        world.step();
    }
    log.answer("the platform keeps its velocity",
               (platform.getLinearVelocity() - velocity).length(), 0, 1e-3);
    log.answer("the riders share it", (upper.getLinearVelocity() - velocity).length(), 0, 1e-3);
    log.answer("slip", position(rider).x() - position(platform).x(), 0, 2e-3);
    log.same("height above the platform", position(rider).y() - position(platform).y(), 5e-3);
    log.answer("load", contact_impulse(world, rider, platform).y(), 2 * g * world.dt, 1e-3);
}

void sleep_and_wake(World &world, Log &log)
{
    world.may_sleep = true;
    world.add_ground();
    std::vector<btRigidBody *> stack(6);
    for (int i = 0; i < 6; i++)
        stack[i] = &add_cube(world, btVector3(0, 0.5 + i, 0));
    btRigidBody &top = *stack.back(), &apart = add_cube(world, btVector3(9, 0.5, 0));
    world.step(150);
    log.holds("asleep", !top.isActive() && !apart.isActive());
    const btVector3 asleep_at = position(top);
    add_ball(world, btVector3(-9, 2, 0)).setActivationState(DISABLE_DEACTIVATION);
    world.step(30);
    log.answer("moved while asleep", position(top).distance(asleep_at), 0, 0);

    stack[0]->activate();
    btScalar fastest = 0;
    for (int i = 0; i < 30; i++) {
        world.step();
        fastest = btMax(fastest, speed(top));
    }
    log.holds("the island wakes, and no other", top.isActive() && !apart.isActive());
    log.fault("speed on waking", fastest, 1e-3);
    world.step(150);
    log.holds("asleep again", !top.isActive());
}

void sleep_without_islands(World &world, Log &log)
{
    world->getSimulationIslandManager()->setSplitIslands(false);
    sleep_and_wake(world, log);
}

void kinematic_body_wakes_sleepers(World &world, Log &log)
{
    world.may_sleep = true;
    world.add_ground();
    btRigidBody &pusher = add_kinematic(world, world.box(1, 1, 3), btVector3(-2, 0.6, 0));
    add_cube(world, btVector3(0, 0.5, 0));
    btRigidBody &far = add_cube(world, btVector3(1, 0.5, 0));
    world.step(150);
    log.holds("asleep", !far.isActive());
    for (int i = 0; i < 180; i++) {
        pusher.getWorldTransform().getOrigin() += btVector3(world.dt, 0, 0);
        world.step();
    }
    log.answer("pushed at", far.getLinearVelocity().x(), 1, 0.01);
    log.answer("pushed to", position(far).x(), 3, 0.03);
}

void no_response(World &world, Log &log)
{
    for (bool split : {true, false}) {
        world->getSimulationIslandManager()->setSplitIslands(split);
        const btScalar z = split ? 0 : 10;
        btRigidBody &trigger = world.add(world.box(4, 1, 4), 0, btVector3(0, -1, z));
        trigger.setCollisionFlags(trigger.getCollisionFlags() |
                                  btCollisionObject::CF_NO_CONTACT_RESPONSE);
        btGhostObject floor; /* not a rigid body, but solid */
        floor.setCollisionShape(&world.box(4, 1, 4));
        floor.setWorldTransform(btTransform(btQuaternion::getIdentity(), btVector3(0, -3, z)));
        world->addCollisionObject(&floor);
        btRigidBody &cube = add_cube(world, btVector3(0, 0.5, z));
        world.step(120);
        log.answer("passes the trigger, rests on the object", position(cube).y(), -2, 5e-3);
        world->removeCollisionObject(&floor);
    }
}

/* Overlap resolves by a change of pose that is not in the velocity, so Bullet's integration alone
 * would miss it. */
void pose_reaches_the_motion_state(World &world, Log &log)
{
    world.add_ground();
    world->setLatencyMotionStateInterpolation(false);
    btRigidBody &cube = world.add(world.box(1, 1, 1), 1, btVector3(0, 0.3, 0),
                                  btQuaternion(btVector3(1, 0, 0), 0.2));
    btDefaultMotionState state(cube.getWorldTransform());
    cube.setMotionState(&state);
    btScalar highest = 0, apart = 0;
    for (int i = 0; i < 120; i++) {
        world->stepSimulation(world.dt, 1, world.dt);
        highest = btMax(highest, position(cube).y());
        apart = btMax(apart, state.m_graphicsWorldTrans.getOrigin().distance(position(cube)));
        apart = btMax(apart,
                      cube.getInterpolationWorldTransform().getOrigin().distance(position(cube)));
    }
    cube.setMotionState(nullptr);
    log.answer("comes out", position(cube).y(), 0.5, 2e-3);
    log.answer("and level", cube.getWorldTransform().getBasis()[1][1], 1, 1e-4);
    log.answer("without a hop", highest, 0.5, 2e-3);
    log.answer("motion state from the body", apart, 0, 1e-6);
}

/* A ball that does not bounce and one that does meet predicted contacts; a third starts
 * in touch. */
void continuous_collision(World &world, Log &log)
{
    world->setGravity(btVector3(0, 0, 0));
    world.add(world.box(0.1, 400, 400), 0, btVector3(0.05, 0, 0)).setRestitution(1);
    btCollisionShape &shape = world.shape<btSphereShape>(0.1);
    for (btScalar start : {-10.0, -5.0, -0.099}) {
        for (btScalar sideways : {0, 60}) {
            btRigidBody &ball = world.add(shape, 1, btVector3(start, start, sideways));
            ball.setRestitution(start > -10);
            ball.setCcdMotionThreshold(1e-3);
            ball.setCcdSweptSphereRadius(0.08);
            ball.setLinearVelocity(btVector3(130, 0, sideways));
            world.step(12);
            if (start == -10)
                log.answer("stops at the thin wall", position(ball).x(), -0.1, 0.03);
            else
                log.answer("bounces off it", position(ball).x(), -130 * 12 * world.dt - start,
                           130 * world.dt);
        }
    }
}

void changing_step(World &world, Log &log)
{
    btRigidBody &ground = world.add_ground();
    btRigidBody &cube = add_cube(world, btVector3(0, 0.5, 0));
    world.step(60);
    btScalar fastest = 0;
    for (int i = 0; i < 60; i++) {
        world.dt = btScalar(1) / btScalar(50 + i * 7 % 30);
        world.step();
        fastest = btMax(fastest, speed(cube));
    }
    log.fault("speed", fastest, 1e-3);
    log.answer("impulse", contact_impulse(world, cube, ground).y(), g * world.dt, 2e-3);
}

/* A game that steps by its frame time has frames of almost no length, and hitches. */
void erratic_step(World &world, Log &log)
{
    world.add_ground();
    btRigidBody *top = nullptr;
    for (int i = 0; i < 6; i++)
        top = &add_cube(world, btVector3(0, 0.5 + i, 0));
    const btRigidBody &link = add_chain(world, btVector3(10, 10, 0), btVector3(0.5, 0, 0), 10, 1);
    world.step(120);
    const btVector3 rest = position(*top);
    world.dt = btScalar(1e-4);
    world.step();
    world.dt = btScalar(1) / 60;
    world.step(5);
    log.answer("the stack after one short step", position(*top).distance(rest), 0, 1e-4);

    const btScalar rates[] = {30, 60, 144, 45, 10000, 90, 240, 60, 1000, 60, 120};
    btScalar highest = 0, fastest = 0;
    for (int i = 0; i < 600; i++) {
        world.dt = 1 / rates[i * i % 23 % 11];
        world.step();
        highest = btMax(highest, position(*top).y());
        fastest = btMax(fastest, speed(link));
    }
    log.holds("the stack never lifts off", highest <= 5.5);
    log.answer("it stands", position(*top).y(), 5.5, 0.05);
    /* The chain's centre can fall 2.5 m, which would give all its energy to one link in ten. */
    log.holds("the chain has no more than its energy", fastest < btSqrt(2 * g * 2.5 * 10));
}

} // namespace

std::vector<Scenario> body_scenarios()
{
    return {SCENARIO(free_flight),
            SCENARIO(forces_on_resting_bodies),
            SCENARIO(factors),
            SCENARIO(moving_platform),
            SCENARIO(sleep_and_wake),
            SCENARIO(sleep_without_islands),
            SCENARIO(kinematic_body_wakes_sleepers),
            SCENARIO(no_response),
            SCENARIO(pose_reaches_the_motion_state),
            SCENARIO(continuous_collision),
            SCENARIO(changing_step),
            SCENARIO(erratic_step)};
}
