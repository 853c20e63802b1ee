/* Contacts under heavy loads, at small sizes, in tall stacks and in impacts. */
#include "scenario.hpp"
#include "scenes/random.h"

namespace
{

const btVector3 x_axis(1, 0, 0), up(0, 1, 0);

/* These scenes have g = 9.81 and a friction of 0.7, as the bench's stacks do. */
btRigidBody &begin(World &world)
{
    world->setGravity(up * btScalar(-9.81));
    world.friction = btSqrt(btScalar(0.7));
    return world.add_ground(400);
}

/* Bullet's usual margin is too wide for a small cube. */
btBoxShape &small_cube(World &world, btScalar side)
{
    btBoxShape &form = world.box(side, side, side);
    form.setMargin(side / 50);
    return form;
}

/* The greatest speed of any body in the next second. */
btScalar jitter(World &world)
{
    btScalar fastest = 0;
    for (int i = 0; i < 60; i++) {
        world.step();
        for (const auto &body : world.bodies())
            fastest = btMax(fastest, speed(*body));
    }
    return fastest;
}

void gripper(World &world, Log &log)
{
    const btScalar side = 0.04, force = 40;
    begin(world);
    const btRigidBody &held = world.add(small_cube(world, side), 0.02, up);
    btBoxShape &pad = world.box(0.5 * side, 1.4 * side, 1.4 * side);
    btRigidBody &left = world.add(pad, 0.015, up - x_axis * 0.75 * side),
                &right = world.add(pad, 0.015, up + x_axis * 0.75 * side);
    for (btRigidBody *finger : {&left, &right}) {
        finger->setLinearFactor(x_axis);
        finger->setAngularFactor(0);
    }
    for (int i = 0; i < 180; i++) {
        left.applyCentralForce(x_axis * force);
        right.applyCentralForce(x_axis * -force);
        world.step();
    }
    const btScalar overlap = (1.5 * side - (position(right).x() - position(left).x())) / 2;
    log.answer("overlap, in sides", overlap / side, 0, 0.0125);
    log.answer("slip, in sides", (1 - position(held).y()) / side, 0, 0.025);
}

/* Of water's density, each cube up to a hundredth of a side off centre. */
btScalar tower_sink(World &world, int count, btScalar side)
{
    begin(world);
    btBoxShape &cube = small_cube(world, side);
    for (int i = 0; i < count; i++) {
        const btVector3 at(0.01 * (i * 7 % 3 - 1), (0.5 + i) * 0.9999,
                           0.01 * ((i * 5 + 1) % 3 - 1));
        world.add(cube, 1000 * side * side * side, at * side);
    }
    world.step(600);
    return count - 0.5 - position(*world.bodies().back()).y() / side;
}

void tower_of_small_cubes(World &world, Log &log)
{
    log.answer("sink, in sides", tower_sink(world, 20, 0.05), 0, 0.1);
}

void tower_of_40(World &world, Log &log)
{
    log.answer("sink", tower_sink(world, 40, 1), 0, 0.03);
}

void tower_of_compounds(World &world, Log &log)
{
    begin(world);
    btCompoundShape &cube = world.shape<btCompoundShape>();
    for (btScalar x : {-0.25, 0.25})
        for (btScalar z : {-0.25, 0.25})
            cube.addChildShape(btTransform(btQuaternion::getIdentity(), btVector3(x, 0, z)),
                               &world.box(0.5, 1, 0.5));
    for (int i = 0; i < 20; i++)
        world.add(cube, 1,
                  btVector3(0.01 * (i * 7 % 3 - 1), 0.5 + i, 0.01 * ((i * 5 + 1) % 3 - 1)));
    world.step(540);
    log.answer("speed", jitter(world), 0, 0.01);
    log.answer("height", position(*world.bodies().back()).y(), 19.5, 0.03);
}

void tower_of_turned_cubes(World &world, Log &log)
{
    uint64_t seed = 1;
    begin(world);
    for (int i = 0; i < 30; i++)
        world.add(world.box(1, 1, 1), 1, up * (0.5 + i),
                  btQuaternion(up, btScalar(draw_between(&seed, 0, SIMD_2_PI))));
    world.step(840);
    log.answer("speed", jitter(world), 0, 0.005);
    log.answer("height", position(*world.bodies().back()).y(), 29.5, 0.03);
}

void pyramid_of_30(World &world, Log &log)
{
    begin(world);
    btBoxShape &cube = world.box(1, 1, 1);
    for (int y = 0; y < 30; y++)
        for (int x = 0; x < 30 - y; x++)
            world.add(cube, 1, btVector3((x + 0.5 * y) * 1.05, 0.5 + y, 0));
    world.step(600);
    log.answer("height", position(*world.bodies().back()).y(), 29.5, 0.025);
}

void sledge_on_ice(World &world, Log &log)
{
    const btScalar mass = 1000;
    begin(world).setFriction(0);
    const btRigidBody &runner = add_cube(world, up * 0.5);
    btRigidBody &load = world.add(world.box(1, 0.5, 1), mass, up * 1.25);
    world.step(120);
    for (int i = 0; i < 120; i++) {
        load.applyCentralForce(x_axis * mass);
        world.step();
    }
    const btScalar momentum = runner.getLinearVelocity().x() + mass * load.getLinearVelocity().x();
    log.answer("momentum over impulse", momentum / (2 * mass), 1, 0.005);
}

void load_removed(World &world, Log &log)
{
    begin(world);
    const btRigidBody &light = add_cube(world, up * 0.5);
    btRigidBody &heavy = add_cube(world, up * 1.5, 10000);
    world.step(180);
    world->removeRigidBody(&heavy);
    btScalar hop = 0;
    for (int i = 0; i < 60; i++) {
        world.step();
        hop = btMax(hop, position(light).y() - btScalar(0.5));
    }
    log.answer("hop", hop, 0, 0.002);
}

void load_dropped(World &world, Log &log)
{
    begin(world);
    const btRigidBody &light = add_cube(world, up * 0.5), &heavy = add_cube(world, up * 2, 10000);
    world.step(180);
    log.answer("height", position(heavy).y(), 1.5, 0.01);
    log.answer("speed of the cube under it", speed(light), 0, 0.01);
}

void bounce_on_four_tiles(World &world, Log &log)
{
    world->setGravity(up * 0);
    for (btScalar x : {-1, 1})
        for (btScalar z : {-1, 1})
            world.add(world.box(2, 1, 2), 0, btVector3(x, 4.5, z)).setRestitution(1);
    btRigidBody &cube = add_cube(world, up * (5.5 + 3 * 5 * world.dt - 0.001));
    cube.setRestitution(0.8);
    cube.setLinearVelocity(up * -5);
    world.step(20);
    log.answer("share of its speed", cube.getLinearVelocity().y() / 5, 0.8, 0.02);
    log.answer("spin", cube.getAngularVelocity().length(), 0, 0.1);
}

void row_of_balls(World &world, Log &log)
{
    world->setGravity(up * 0);
    world.friction = 0;
    for (int i = 0; i < 5; i++)
        add_ball(world, x_axis * (i > 0 ? i : -0.299)).setRestitution(1);
    world.bodies()[0]->setLinearVelocity(x_axis * 3);
    world.step(40);
    btScalar energy = 0, momentum = 0;
    for (const auto &ball : world.bodies()) {
        energy += ball->getLinearVelocity().length2() / 9;
        momentum += ball->getLinearVelocity().x() / 3;
    }
    log.answer("share of the energy", energy, 1, 0.01);
    log.answer("share of the momentum", momentum, 1, 0.001);
}

void boxes_on_a_light_pallet(World &world, Log &log)
{
    begin(world);
    world.add(world.box(3, 0.2, 3), 1, up * 0.1);
    for (btScalar z : {-0.75, -0.25, 0.25, 0.75})
        for (btScalar x : {-0.75, -0.25, 0.25, 0.75})
            world.add(world.box(0.4, 0.4, 0.4), 1, btVector3(x, 0.4, z));
    world.step(540);
    log.answer("speed", jitter(world), 0, 0.005);
}

void dice_round_a_load(World &world, Log &log)
{
    begin(world);
    add_cube(world, up * 0.5, 10);
    world.add(world.box(2, 0.1, 2), 10, up * 1.05);
    const btRigidBody &load = world.add(world.box(0.4, 0.4, 0.4), 100, up * 1.3);
    btBoxShape &die = small_cube(world, 0.02);
    for (int i = 0; i < 100; i++) {
        const btScalar angle = SIMD_2_PI * i / 100;
        world.add(die, 0.001, btVector3(0.9 * btCos(angle), 1.11, 0.9 * btSin(angle)));
    }
    world.step(300);
    log.answer("height of the load", position(load).y(), 1.3, 0.01);
}

void stack_lands(World &world, Log &log)
{
    begin(world);
    for (int i = 0; i < 5; i++)
        add_cube(world, up * (0.5 + i) * 0.9999).setLinearVelocity(up * -10);
    btScalar rise = 0;
    for (int i = 0; i < 120; i++) {
        world.step();
        rise = btMax(rise, position(*world.bodies().back()).y() - btScalar(4.5));
    }
    log.answer("rise of the top", rise, 0, 0.05);
}

} // namespace

std::vector<Scenario> load_scenarios()
{
    return {SCENARIO(gripper),
            SCENARIO(tower_of_small_cubes),
            SCENARIO(tower_of_40),
            SCENARIO(tower_of_compounds),
            SCENARIO(tower_of_turned_cubes),
            SCENARIO(pyramid_of_30),
            SCENARIO(sledge_on_ice),
            SCENARIO(load_removed),
            SCENARIO(load_dropped),
            SCENARIO(bounce_on_four_tiles),
            SCENARIO(row_of_balls),
            SCENARIO(boxes_on_a_light_pallet),
            SCENARIO(dice_round_a_load),
            SCENARIO(stack_lands)};
}
