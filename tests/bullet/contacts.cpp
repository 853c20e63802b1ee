/* Materials, and what the contact points report. */
#include "scenario.hpp"

namespace
{

void applied_impulses(World &world, Log &log)
{
    btRigidBody *below = &world.add_ground();
    std::vector<btRigidBody *> stack(5);
    for (int i = 0; i < 5; i++)
        stack[i] = &add_cube(world, btVector3(0, 0.5 + i, 0));
    world.step(180);
    for (int i = 0; i < 5; below = stack[i++])
        log.answer("load", contact_impulse(world, *stack[i], *below).y(), (5 - i) * g * world.dt,
                   1e-3);
}

void slide_on(btRigidBody &ground, World &world, Log &log)
{
    btRigidBody &cube = add_cube(world, btVector3(0, 0.5, 0));
    world.step(30);
    cube.setLinearVelocity(btVector3(4, 0, 3));
    btVector3 reported(0, 0, 0);
    btScalar error = 0, spin = 0;
    for (int i = 1; i <= 30; i++) {
        world.step();
        reported += contact_impulse(world, cube, ground);
        error = btMax(error, btFabs(speed(cube) - (5 - g / 2 * i * world.dt)));
        spin = btMax(spin, cube.getAngularVelocity().length());
    }
    log.answer("worst error in speed", error, 0, 1e-3);
    log.answer("rocking", spin, 0, 1e-3);
    log.answer("reported friction", reported.x(), cube.getLinearVelocity().x() - 4, 1e-4);
    world.step(60);
    log.answer("stops at x", position(cube).x(), 2, 0.02);
    log.answer("stops at z", position(cube).z(), 1.5, 0.02);
}

void sliding(World &world, Log &log)
{
    slide_on(world.add_ground(), world, log);
}

void sliding_on_a_plane(World &world, Log &log)
{
    const btVector3 up(0, 1, 0);
    slide_on(world.add(world.shape<btStaticPlaneShape>(up, 1), 0, -up), world, log);
}

/* The corners that the adapter puts back must not carry a box beyond its support. */
void sliding_off_a_ledge(World &world, Log &log)
{
    world.add(world.box(4, 20, 4), 0, btVector3(0, -10, 0));
    btRigidBody &cube = add_cube(world, btVector3(0, 0.5, 0));
    world.step(30);
    cube.setLinearVelocity(btVector3(8, 0, 0));
    while (position(cube).x() < 2.5)
        world.step();
    const btVector3 leaving = cube.getLinearVelocity();
    world.step(6);
    log.answer("in free fall",
               cube.getLinearVelocity().distance(leaving - btVector3(0, 6 * g * world.dt, 0)), 0,
               1e-4);
}

void slope(World &world, Log &log)
{
    for (btScalar degrees : {20, 30}) {
        const btTransform tilt(btQuaternion(btVector3(0.6, 0, 0.8), btRadians(degrees)),
                               btVector3(0, 0, 5 * degrees));
        world.add(world.box(20, 1, 20), 0, tilt * btVector3(0, -0.5, 0), tilt.getRotation());
        btRigidBody &cube =
            world.add(world.box(1, 1, 1), 1, tilt * btVector3(0, 0.499, 0), tilt.getRotation());
        world.step(30);
        const btVector3 start = position(cube);
        const btScalar start_speed = speed(cube);
        world.step(degrees == 20 ? 600 : 60);
        if (degrees == 20)
            log.answer("creep at 20 degrees", position(cube).distance(start), 0, 1e-3);
        else
            log.answer("acceleration at 30", speed(cube) - start_speed, 0.66987, 0.01);
    }
}

void restitution(World &world, Log &log)
{
    world.add_ground().setRestitution(1);
    /* Bullet multiplies restitutions, and lets the product pass 1. */
    for (btScalar e : {0.0, 0.5, 1.0, 1.5}) {
        btRigidBody &ball = add_ball(world, btVector3(20 * e, 3, 0));
        ball.setRestitution(e);
        btScalar impact = 0;
        while (speed(ball) >= impact && ball.getLinearVelocity().y() <= 0) {
            impact = speed(ball);
            world.step();
        }
        log.answer("rebound over impact", ball.getLinearVelocity().y() / impact,
                   btMin(e, btScalar(1)), 0.03);
    }
}

void bounce_threshold(World &world, Log &log)
{
    world->setGravity(btVector3(0, 0, 0));
    for (btScalar threshold : {0.2, 2.0}) {
        world->getSolverInfo().m_restitutionVelocityThreshold = threshold;
        btRigidBody &moving = add_ball(world, btVector3(0, 9 * threshold, 0));
        btRigidBody &struck = add_ball(world, btVector3(1.1, 9 * threshold, 0), 2);
        moving.setRestitution(1);
        struck.setRestitution(1);
        moving.setLinearVelocity(btVector3(0.6, 0, 0));
        world.step(30);
        log.answer("struck ball", struck.getLinearVelocity().x(), threshold < 1 ? 0.4 : 0.2, 2e-3);
    }
}

void slide_into_roll(World &world, Log &log)
{
    world.add_ground();
    btRigidBody &ball = add_ball(world, btVector3(0, 0.5, 0));
    ball.setLinearVelocity(btVector3(7, 0, 0));
    world.step(60);
    log.answer("speed", speed(ball), 5, 0.02);
    log.answer("spin", ball.getAngularVelocity().z(), -10, 0.04);
}

/* Bullet multiplies each body's rolling and spinning friction by the other's friction. */
void rolling_and_spinning_friction(World &world, Log &log)
{
    const btScalar length = btScalar(0.01) / world.add_ground().getFriction();
    btRigidBody &rolling = add_ball(world, btVector3(0, 0.5, 0));
    btRigidBody &spinning = add_ball(world, btVector3(0, 0.5, 5));
    btRigidBody &plain = add_ball(world, btVector3(0, 0.5, 10));
    rolling.setRollingFriction(length);
    spinning.setRollingFriction(length);
    spinning.setSpinningFriction(length);
    world.step(30);
    for (btRigidBody *ball : {&rolling, &plain}) {
        ball->setLinearVelocity(btVector3(2, 0, 0));
        ball->setAngularVelocity(btVector3(0, 0, -4));
    }
    spinning.setAngularVelocity(btVector3(0, 10, 0));
    world.step(120);
    log.answer("rolling", speed(rolling), 2 - 2 * 0.142857, 0.01);
    log.answer("spinning", spinning.getAngularVelocity().y(), 8, 0.02);
    /* The ball without must not inherit the record of one that had them. */
    world->removeRigidBody(&rolling);
    world.step(60);
    log.answer("with neither", speed(plain), 2, 0.01);
}

/* Which body of a pair is A follows the order in which they were added. */
void conveyor(World &world, Log &log)
{
    btRigidBody &before = add_cube(world, btVector3(0, 0.499, 2));
    make_conveyor(world, world.add_ground(), 2);
    btRigidBody &after = add_cube(world, btVector3(0, 0.499, -2));
    world.step(12);
    log.answer("while it slips", after.getLinearVelocity().x(), 1, 0.03);
    world.step(48);
    const btScalar before_x = position(before).x(), after_x = position(after).x();
    world.step(120);
    log.answer("carried in 2 s, if added before the belt", position(before).x() - before_x, 4,
               1e-4);
    log.answer("if added after it", position(after).x() - after_x, 4, 1e-4);
}

/* Bullet's stiffness is that of each point, and the two objects' springs are in series. */
void contact_stiffness(World &world, Log &log)
{
    btRigidBody &ground = world.add_ground();
    btRigidBody &ball = add_ball(world, btVector3(0, 0.5, 0), 2);
    btRigidBody &cube = add_cube(world, btVector3(3, 0.5, 0), 8);
    btRigidBody &rigid = add_ball(world, btVector3(-3, 0.5, 0), 2);
    ball.setContactStiffnessAndDamping(1000, 40);
    cube.setContactStiffnessAndDamping(500, 40);
    world.step(240);
    log.answer("a ball sinks", 0.5 - position(ball).y(), 2 * g / 1000, 1e-3);
    log.answer("a cube sinks", 0.5 - position(cube).y(), 8 * g / (4 * 500), 1e-3);
    log.answer("a rigid ball does not", 0.5 - position(rigid).y(), 0, 1e-3);
    ground.setContactStiffnessAndDamping(1000, 40);
    world.step(240);
    log.answer("on soft ground", 0.5 - position(ball).y(), 2 * g / 500, 1e-3);
    log.answer("speed", speed(ball) + speed(cube), 0, 1e-3);
}

/* A sled that is turned by any angle brakes by its own axes' coefficients. */
void anisotropic_friction(World &world, Log &log)
{
    world.add_ground();
    btScalar place = -12;
    for (btScalar angle : {0.0, 0.7, 2.0}) {
        for (int axis : {0, 2}) {
            const btQuaternion turn(btVector3(0, 1, 0), angle);
            const btVector3 way = btMatrix3x3(turn).getColumn(axis);
            place += 4;
            btRigidBody &sled = world.add(world.box(1, 0.2, 1), 1, btVector3(place, 0.1, 0), turn);
            sled.setAnisotropicFriction(btVector3(0.1, 1, 0.6));
            world.step(30);
            sled.setLinearVelocity(way);
            world.step(12);
            const btScalar left = 1 - (axis == 0 ? 0.1 : 0.6) * g / 2 * 12 * world.dt;
            log.answer("error in velocity", sled.getLinearVelocity().distance(way * left), 0, 0.01);
            sled.setLinearVelocity(btVector3(0, 0, 0));
        }
    }
}

void processing_threshold(World &world, Log &log)
{
    world.add_ground();
    btRigidBody &cube = add_cube(world, btVector3(0, 0.5, 0));
    cube.setContactProcessingThreshold(-0.2);
    btScalar y = 0;
    while (position(cube).y() > 0.35) {
        world.step();
        y = cube.getLinearVelocity().y();
    }
    log.answer("falls freely through shallow contacts", y, -1.75, 0.1);
}

/* One manifold of a ball in a mesh groove holds points with normals 90 degrees apart. */
void normals_differ_within_a_manifold(World &world, Log &log)
{
    static btTriangleMesh mesh;
    if (mesh.getNumTriangles() == 0)
        for (btScalar side : {-4, 4})
            mesh.addTriangle(btVector3(0, 0, -9), btVector3(0, 0, 9), btVector3(side, 4, 0));
    btRigidBody &groove =
        world.add(world.shape<btBvhTriangleMeshShape>(&mesh, true), 0, btVector3(0, 0, 0));
    btRigidBody &ball = add_ball(world, btVector3(0.05, 0.9, 0));
    world.step(180);
    log.answer("height", position(ball).y(), 0.5 * btSqrt(2), 2e-3);
    log.answer("speed", speed(ball), 0, 1e-3);
    const btVector3 impulse = contact_impulse(world, ball, groove);
    log.answer("support", impulse.y(), g * world.dt, 1e-3);
    log.answer("sideways", impulse.x(), 0, 1e-3);
}

} // namespace

std::vector<Scenario> contact_scenarios()
{
    return {SCENARIO(applied_impulses),
            SCENARIO(sliding),
            SCENARIO(sliding_on_a_plane),
            SCENARIO(sliding_off_a_ledge),
            SCENARIO(slope),
            SCENARIO(restitution),
            SCENARIO(bounce_threshold),
            SCENARIO(slide_into_roll),
            SCENARIO(rolling_and_spinning_friction),
            SCENARIO(conveyor),
            SCENARIO(contact_stiffness),
            SCENARIO(anisotropic_friction),
            SCENARIO(processing_threshold),
            SCENARIO(normals_differ_within_a_manifold)};
}
