/* Scenes with no exact answer, where ours must come to rest no less well than Bullet's. */
#include "scenario.hpp"
#include "scenes/random.h"

namespace
{

void add_bin(World &world, btScalar side)
{
    world.add_ground();
    for (btScalar at : {-side / 2 - 1, side / 2 + 1}) {
        world.add(world.box(2, 40, side + 4), 0, btVector3(at, 20, 0));
        world.add(world.box(side + 4, 40, 2), 0, btVector3(0, 20, at));
    }
}

/* Layers of 3 x 3, turned at random. Damping stops round shapes from rolling on for ever. */
void drop(World &world, const std::vector<btCollisionShape *> &shapes, int count, btScalar pitch,
          uint64_t seed)
{
    for (int i = 0; i < count; i++) {
        const int layer = i / 9, row = i / 3 % 3;
        const btVector3 at = btVector3(i % 3 - 1, layer + 1, row - 1) * pitch;
        btVector3 angles(0, 0, 0);
        for (int axis = 0; axis < 3; axis++)
            angles[axis] = btScalar(draw_between(&seed, -3, 3));
        world
            .add(*shapes[i % shapes.size()], 1 + i % 3, at,
                 btQuaternion(angles[0], angles[1], angles[2]))
            .setDamping(0.1, 0.5);
    }
}

/* Watches the next second. Speed is judged against Bullet's solver. A contact may give 0.4% of its
 * reach, which is 0.5 m for a face and 0.87 m for a corner, and twice that where a face tilts. */
void log_rest(World &world, Log &log, btScalar floor)
{
    btScalar speeds = 0, count = 0, overlaps = 0, points = 0, deepest = 0, lowest = BT_LARGE_FLOAT;
    for (int i = 0; i < 60; i++) {
        world.step();
        for (const auto &body : world.bodies()) {
            if (body->isStaticObject() || !body->isInWorld())
                continue;
            speeds += speed(*body);
            count++;
            lowest = btMin(lowest, position(*body).y());
        }
        for_each_point(world, [&](const btPersistentManifold &, const btManifoldPoint &point) {
            overlaps += btMax(btScalar(0), -point.getDistance());
            points += point.getDistance() < 0;
            deepest = btMax(deepest, -point.getDistance());
        });
    }
    log.fault("mean speed", speeds / count, 1e-3);
    log.answer("mean overlap", overlaps / points, 0, 0.004 * 0.5);
    log.answer("deepest overlap", deepest, 0, 2 * 0.004 * 0.87);
    log.holds("nothing fell through", lowest > floor);
}

void mixed_pile(World &world, Log &log)
{
    add_bin(world, 5);
    drop(world, mixed_shapes(world), 90, 1.6, 1);
    world.step(720);
    log_rest(world, log, 0.3);
}

btVector3 bowl_point(int i, int k)
{
    return btVector3(i, 0.06 * (i * i + k * k) + 0.1 * btSin(3 * i + 5 * k), k);
}

void mesh_ground(World &world, Log &log)
{
    static btTriangleMesh mesh;
    for (int cell = mesh.getNumTriangles() / 2; cell < 20 * 20; cell++) {
        const int i = cell % 20 - 10, k = cell / 20 - 10;
        mesh.addTriangle(bowl_point(i, k), bowl_point(i, k + 1), bowl_point(i + 1, k));
        mesh.addTriangle(bowl_point(i + 1, k), bowl_point(i, k + 1), bowl_point(i + 1, k + 1));
    }
    world.add(world.shape<btBvhTriangleMeshShape>(&mesh, true), 0, btVector3(0, 0, 0));
    drop(world, mixed_shapes(world), 36, 1.6, 2);
    world.step(600);
    log_rest(world, log, 0);
}

void compounds(World &world, Log &log)
{
    const auto at = [](btScalar x, btScalar y, btScalar z) {
        return btTransform(btQuaternion::getIdentity(), btVector3(x, y, z));
    };
    btCompoundShape &table = world.shape<btCompoundShape>(),
                    &dumbbell = world.shape<btCompoundShape>();
    table.addChildShape(at(0, 0.3, 0), &world.box(1.4, 0.2, 1.4));
    for (int leg = 0; leg < 4; leg++)
        table.addChildShape(at(leg % 2 ? 0.55 : -0.55, -0.15, leg / 2 ? 0.55 : -0.55),
                            &world.box(0.25, 0.7, 0.25));
    dumbbell.addChildShape(at(0, 0, 0), &world.box(1, 0.25, 0.25));
    for (btScalar end : {-0.6, 0.6})
        dumbbell.addChildShape(at(end, 0, 0), &world.shape<btSphereShape>(0.35));
    add_bin(world, 6.5);
    drop(world, {&table, &dumbbell}, 36, 2.1, 3);
    btRigidBody &alone = world.add(table, 4, btVector3(20, 0.5, 0));
    world.step(480);
    log_rest(world, log, 0.2);
    log.answer("a table's four legs carry it",
               contact_impulse(world, alone, *world.bodies()[0]).y(), 4 * g * world.dt, 1e-3);
}

void ragdoll_on_a_pile(World &world, Log &log)
{
    add_bin(world, 5);
    drop(world, mixed_shapes(world), 36, 1.6, 4);
    world.step(180);
    const Ragdoll doll(world, btTransform(btQuaternion(0.3, 1.2, 0.2), btVector3(0, 5, -1)), 1.5);
    for (btRigidBody *part : doll.parts)
        part->setMassProps(part->getMass() / 20, part->getLocalInertia() / 20);
    world->setGravity(btVector3(0, -g, 0));
    btScalar widest = 0;
    for (int i = 0; i < 480; i++) {
        world.step();
        for (const Ragdoll::Pivot &pivot : doll.pivots)
            widest = btMax(widest, (pivot.a->getWorldTransform() * pivot.in_a)
                                       .distance(pivot.b->getWorldTransform() * pivot.in_b));
    }
    log.fault("widest gap in a joint", widest, 0.01);
    log_rest(world, log, 0.05);
    btScalar twitch = 0;
    for (const btRigidBody *part : doll.parts)
        twitch = btMax(twitch, speed(*part));
    log.fault("fastest limb", twitch, 0.01);
}

/* Removal moves the world's last body into the gap, and manifolds' memory is used again. */
void bodies_come_and_go(World &world, Log &log)
{
    add_bin(world, 5);
    const size_t first = world.bodies().size();
    const std::vector<btCollisionShape *> shapes = mixed_shapes(world);
    drop(world, shapes, 45, 1.6, 5);
    btRigidBody *top = nullptr;
    for (int i = 0; i < 5; i++)
        top = &add_cube(world, btVector3(20, 0.5 + i, 0));
    world.step(120);
    btScalar disturbance = 0;
    for (int i = 0; i < 40; i++) {
        world->removeRigidBody(world.bodies()[first + i].get());
        world.add(*shapes[i % shapes.size()], 1, btVector3(1.5 * (i % 3 - 1), 6, 1.5 * (i % 2)))
            .setDamping(0.1, 0.5);
        for (int k = 0; k < 12; k++) {
            world.step();
            disturbance = btMax(disturbance, speed(*top));
        }
    }
    log.fault("speed of a stack that stands apart", disturbance, 1e-3);
    world.step(420);
    log_rest(world, log, 0.3);
}

/* Turned faces overlap in an octagon, of which Bullet keeps four corners, and not always
 * the same. */
void twisted_tower(World &world, Log &log)
{
    world.add_ground();
    for (int tower = 1; tower <= 4; tower++)
        for (int i = 0; i < 10; i++)
            world.add(world.box(1, 1, 1), 1, btVector3(9 * tower, 0.5 + i, 0),
                      btQuaternion(btVector3(0, 1, 0), 0.19 * tower * i));
    world.step(300);
    log_rest(world, log, 0.49);
    log.answer("it stands", position(*world.bodies().back()).y(), 9.5, 0.02);
}

void pile_falls_asleep(World &world, Log &log)
{
    world.may_sleep = true;
    add_bin(world, 5);
    drop(world, mixed_shapes(world), 45, 1.6, 6);
    world.step(600);
    int awake = 0;
    for (const auto &body : world.bodies())
        awake += body->isActive();
    log.answer("awake", awake, 0, 0);
}

} // namespace

std::vector<Scenario> pile_scenarios()
{
    return {SCENARIO(mixed_pile),        SCENARIO(mesh_ground),        SCENARIO(compounds),
            SCENARIO(ragdoll_on_a_pile), SCENARIO(bodies_come_and_go), SCENARIO(twisted_tower),
            SCENARIO(pile_falls_asleep)};
}
