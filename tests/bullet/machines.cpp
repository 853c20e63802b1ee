/* Mechanisms that need Bullet's collision detection or its kinds of constraint. The rest are in
 * tests/physics. */
#include "mounts.hpp"

namespace
{

btTransform at(const btVector3 &place, const btQuaternion &rotation = level)
{
    return btTransform(rotation, place);
}

void a_crate_lands_on_a_bridge(World &world, Log &log)
{
    const int planks = 20;
    btRigidBody &wall = world.add(world.shape<btEmptyShape>(), 0, zero), *last = &wall;
    btVector3 place = zero, middle = zero;
    for (int i = 0; i <= planks; i++) {
        const btQuaternion slope(z_axis,
                                 btScalar(0.5) * btScalar(i) / (planks - 1) - btScalar(0.25));
        const btVector3 half = quatRotate(slope, btVector3(0.25, 0, 0));
        btRigidBody &next =
            i < planks ? world.add(world.box(0.46, 0.08, 1.5), 5, place + half, slope) : wall;
        couple<btHingeConstraint>(world, *last, next, at(place));
        middle = i == planks / 2 ? place : middle;
        place += half * 2;
        last = &next;
    }
    btRigidBody &crate = world.add(world.box(0.8, 0.8, 0.8), 200, middle + btVector3(0, 0.8, 0));
    btScalar widest = 0;
    for (int step = 0; step < 120; step++) {
        world.step();
        for (int i = 0; i <= planks; i++) {
            const auto &hinge = static_cast<const btHingeConstraint &>(*world->getConstraint(i));
            widest = btMax(
                widest, (hinge.getRigidBodyA().getWorldTransform() * hinge.getAFrame().getOrigin())
                            .distance(hinge.getRigidBodyB().getWorldTransform() *
                                      hinge.getBFrame().getOrigin()));
        }
    }
    log.answer("widest gap", widest, 0, 0.01);
    log.answer("the crate stays on", position(crate).y() - middle.y(), 0.4, 0.2);
}

void a_ball_bounces_off_a_flipper(World &world, Log &log)
{
    world->setGravity(zero);
    btRigidBody &flipper = world.add(world.box(1, 0.1, 0.4), 10, btVector3(0.5, 0, 0));
    mount<btHingeConstraint>(world, flipper, at(zero));
    btRigidBody &ball =
        world.add(world.shape<btSphereShape>(btScalar(0.1)), 1, btVector3(0.8, 0.2995, 0));
    flipper.setRestitution(1);
    ball.setRestitution(0.9);
    ball.setFriction(0);
    ball.setLinearVelocity(btVector3(0, -3, 0));
    world.step(8);
    const btScalar felt = (flipper.getLocalInertia().z() + btScalar(2.5)) / btScalar(0.64);
    log.answer("rebound", ball.getLinearVelocity().y() / 3, (0.9 * felt - 1) / (felt + 1), 0.01);
}

void a_fallen_ragdoll_falls_asleep(World &world, Log &log)
{
    world.add_ground();
    world.may_sleep = true;
    const Ragdoll doll(world, at(btVector3(0, 0.1, 0)));
    doll.parts[1]->setLinearVelocity(btVector3(1, 0, 2));
    world.step(480);
    log.holds("asleep", !doll.parts[0]->isActive());
}

void a_fast_wheel_stays_upright(World &world, Log &log)
{
    world->setGravity(zero);
    btVector3 hub(1.4, -0.4, 1), up(0, 1, 0), axle = z_axis;
    btRigidBody &car = world.add(world.box(4, 0.8, 1.8), 1500, zero);
    btRigidBody &wheel =
        world.add(world.shape<btCylinderShapeZ>(btVector3(0.4, 0.4, 0.15)), 20, hub);
    world.join<btHinge2Constraint>(car, wheel, hub, up, axle).setLimit(5, 0, 0);
    wheel.setAngularVelocity(z_axis * 120);
    car.setAngularVelocity(up / 2);
    btScalar tilt = 0;
    for (int step = 0; step < 300; step++) {
        world.step();
        tilt = btMax(tilt, (car.getWorldTransform().getBasis() * z_axis)
                               .distance(wheel.getWorldTransform().getBasis() * z_axis));
    }
    log.answer("tilt", tilt, 0, 0.005);
    log.answer("spin", wheel.getAngularVelocity().length(), 120, 0.2);
}

/* The first link runs into its limit, and the others to their targets. */
void a_servo_arm_comes_to_rest(World &world, Log &log)
{
    btRigidBody *last = &world.add(world.shape<btEmptyShape>(), 0, zero);
    btVector3 goal = zero;
    for (int i = 0; i < 3; i++) {
        const btVector3 pivot(btScalar(0.5) * btScalar(i), 0, 0);
        btRigidBody &link = world.add(world.box(0.5, 0.1, 0.1), 2, pivot + btVector3(0.25, 0, 0));
        auto &joint = couple<btGeneric6DofSpring2Constraint>(world, *last, link, at(pivot));
        joint.setAngularLowerLimit(btVector3(0, 0, -0.3));
        joint.setAngularUpperLimit(btVector3(0, 0, 1));
        joint.enableMotor(5, true);
        joint.setMaxMotorForce(5, 600);
        joint.setTargetVelocity(5, i == 0 ? -1 : 1);
        joint.setServo(5, i > 0);
        joint.setServoTarget(5, -0.15);
        goal += btVector3(i < 2 ? 0.5 : 0.25, 0, 0).rotate(z_axis, btScalar(0.3 + 0.15 * i));
        last = &link;
    }
    world.step(180);
    log.answer("distance from its goal", position(*last).distance(goal), 0, 0.005);
    log.answer("speed", speed(*last), 0, 1e-3);
}

void dominoes_fall(World &world, Log &log)
{
    const btScalar high = 0.05;
    world.add_ground().setFriction(1);
    world.friction = 0.4;
    btBoxShape &shape = world.box(high * btScalar(0.15), high, high / 2);
    shape.setMargin(high / 100);
    for (int i = 0; i < 12; i++)
        world.add(shape, 0.0125, btVector3(btScalar(0.6 * i), 0.5, 0) * high);
    world.step(30);
    world.bodies()[1]->applyImpulse(btVector3(0.002, 0, 0), btVector3(0, 0.02, 0));
    world.step(120);
    log.holds("the last is down", position(*world.bodies().back()).y() < high / 4);
}

} // namespace

std::vector<Scenario> machine_scenarios()
{
    return {SCENARIO(a_crate_lands_on_a_bridge),     SCENARIO(a_ball_bounces_off_a_flipper),
            SCENARIO(a_fallen_ragdoll_falls_asleep), SCENARIO(a_fast_wheel_stays_upright),
            SCENARIO(a_servo_arm_comes_to_rest),     SCENARIO(dominoes_fall)};
}
