#include "site.hpp"

#include "adapter/props.hpp"
#include "scenes/random.h"

namespace
{

const btScalar brick = 0.3; /* a brick's height and depth, and half its length */
const int courses = 30;
const btScalar crane_height = 15.5;
const btScalar crane_z = -0.6;

btRigidBody &paint(btRigidBody &body, const btVector3 &colour)
{
    body.setCustomDebugColor(colour);
    return body;
}

btRigidBody &add_fixed_box(World &world, const btVector3 &size, const btVector3 &position,
                           const btVector3 &colour)
{
    return paint(world.add(world.box(size.x(), size.y(), size.z()), 0, position), colour);
}

/* English bond: courses of bricks laid along the wall, two deep, and courses laid across it. */
void build_wall(World &world, int length)
{
    const btScalar joint = 0.02;
    btCollisionShape &form = world.box(2 * brick - joint, brick, brick - joint);
    const btQuaternion along = btQuaternion::getIdentity();
    const btQuaternion across(btVector3(0, 1, 0), SIMD_HALF_PI);
    uint64_t seed = 1;
    for (int course = 0; course < courses; course++) {
        const bool headers = course % 2 == 1;
        for (int i = 0; i < 2 * length - headers; i++) {
            const btScalar x = brick * btScalar((headers ? i : i - i % 2) + 1 - length);
            const btScalar z = headers ? 0 : brick * (btScalar(i % 2) - 0.5);
            const btVector3 colour =
                btVector3(0.60, 0.25, 0.19)
                    .lerp(btVector3(0.86, 0.50, 0.34), draw_between(&seed, 0, 1));
            paint(world.add(form, 40, btVector3(x, brick * (course + 0.5), z),
                            headers ? across : along),
                  colour);
        }
    }
}

void add_beam(World &world, const btVector3 &from, const btVector3 &to, btScalar thickness)
{
    const btQuaternion rotation = shortestArcQuat(btVector3(1, 0, 0), (to - from).normalized());
    paint(
        world.add(world.box(from.distance(to), thickness, thickness), 0, (from + to) / 2, rotation),
        btVector3(0.96, 0.72, 0.10));
}

/* Four chords around the line, at +-u +-v, with a zigzag of braces on each side. */
void add_truss(World &world, const btVector3 &from, const btVector3 &to, const btVector3 &u,
               const btVector3 &v)
{
    const btVector3 corners[] = {u + v, u - v, -u - v, v - u, u + v};
    const int bays = int(from.distance(to));
    for (int side = 0; side < 4; side++) {
        add_beam(world, from + corners[side], to + corners[side], 0.16);
        for (int bay = 0; bay < bays; bay++)
            add_beam(world, from.lerp(to, btScalar(bay) / bays) + corners[side + bay % 2],
                     from.lerp(to, btScalar(bay + 1) / bays) + corners[side + 1 - bay % 2], 0.09);
    }
}

/* A mast behind the wall, and a jib that reaches over its middle. */
void build_crane(World &world)
{
    const btVector3 foot(13, 0.6, -4), tip(0, crane_height + 0.45, crane_z);
    const btVector3 head(foot.x(), tip.y(), foot.z()), up(0, 0.45, 0);
    const btVector3 along = (tip - head).normalized(), across = along.cross(up);
    add_fixed_box(world, btVector3(2.6, 0.6, 2.6), foot - btVector3(0, 0.3, 0),
                  btVector3(0.6, 0.6, 0.6));
    add_truss(world, foot, head + up, along * 0.45, across);
    add_truss(world, head - along * 3, tip + along, up, across);
}

/* The ball starts drawn back behind the wall, and swings through it at a slant. */
void build_wrecking_ball(World &world)
{
    const int links = 16;
    const btScalar radius = 1.9;
    const btVector3 pivot(0, crane_height, crane_z);
    const btVector3 link = btVector3(-1, -0.15, -0.42).normalized() * 0.66;
    const size_t first = world.bodies().size();
    btRigidBody &last = add_chain(world, pivot, link, links, 600);
    for (size_t i = first; i < world.bodies().size(); i++)
        paint(*world.bodies()[i], btVector3(0.3, 0.31, 0.34)).setUserIndex(CHAIN_LINK);
    const btVector3 hook = pivot + link * links;
    btRigidBody &ball = paint(
        world.add(world.shape<btSphereShape>(radius), 40000, hook + link.normalized() * radius),
        btVector3(0.27, 0.29, 0.34));
    world.join<btPoint2PointConstraint>(last, ball, point_in(last, hook), point_in(ball, hook));
}

/* It runs along the front of the wall with a row of crates, and carries off what lands on it. */
void build_conveyor(World &world, btScalar length)
{
    const btScalar z = 8, top = 0.8;
    make_conveyor(world,
                  add_fixed_box(world, btVector3(length, 0.3, 2.2), btVector3(0, top - 0.15, z),
                                btVector3(0.2, 0.21, 0.23)),
                  2);
    const btVector3 frame(0.2, 0.42, 0.62);
    for (btScalar side : {-1.2, 1.2})
        add_fixed_box(world, btVector3(length, 0.4, 0.15), btVector3(0, top - 0.15, z + side),
                      frame);
    for (int i = 0; i <= int(length / 3); i++)
        add_fixed_box(world, btVector3(0.25, top - 0.3, 2.4),
                      btVector3(3 * btScalar(i) - 1.5 * int(length / 3), (top - 0.3) / 2, z),
                      frame);
    btCollisionShape &crate = world.box(1, 0.8, 1);
    for (int i = 0; i < 6; i++)
        paint(world.add(crate, 30, btVector3(1 - length / 2 + 2.1 * i, top + 0.4, z),
                        btQuaternion(btVector3(0, 1, 0), 0.5 * i)),
              btVector3(0.85, 0.68, 0.42));
}

/* A giant, to be seen at this distance, who lies on top of the wall where the chain will come. */
void build_ragdoll(World &world)
{
    const btTransform place(btQuaternion(btVector3(0, 0, 1), -SIMD_HALF_PI) *
                                btQuaternion(btVector3(0, 1, 0), -SIMD_HALF_PI),
                            btVector3(-3.6, brick * courses + 0.35, 0));
    const Ragdoll doll(world, place, 1.8);
    for (size_t i = 0; i < doll.parts.size(); i++) {
        const bool head = i == 2, leg = i > 2 && (i - 3) % 4 < 2;
        paint(*doll.parts[i], head  ? btVector3(0.98, 0.85, 0.68)
                              : leg ? btVector3(0.15, 0.32, 0.72)
                                    : btVector3(0.10, 0.72, 0.62));
    }
}

/* It drives along the front of the wall on sprung wheels, and into the rubble. */
void build_truck(World &world, btScalar start)
{
    const btVector3 centre(start, 1.15, 4.4), red(0.78, 0.16, 0.14);
    btRigidBody &chassis = paint(world.add(world.box(4.2, 0.5, 1.8), 2000, centre), red);
    const btTransform seat(btQuaternion::getIdentity(), centre + btVector3(-1.2, 0.75, 0));
    btRigidBody &cab = paint(world.add(world.box(1.4, 1, 1.7), 300, seat.getOrigin()), red);
    world.join<btFixedConstraint>(chassis, cab, frame_in(chassis, seat), frame_in(cab, seat));
    btCollisionShape &tyre = world.shape<btSphereShape>(btScalar(0.55));
    for (int i = 0; i < 4; i++) {
        btVector3 hub = centre + btVector3(i % 2 ? 1.4 : -1.4, -0.6, i / 2 ? 1.05 : -1.05);
        btVector3 up(0, 1, 0), axle(0, 0, 1);
        btRigidBody &wheel = paint(world.add(tyre, 60, hub), btVector3(0.12, 0.12, 0.13));
        auto &joint = world.join<btHinge2Constraint>(chassis, wheel, hub, up, axle);
        joint.setLimit(2, -0.3, 0.3); /* the suspension */
        joint.setStiffness(2, 60000, false);
        joint.setDamping(2, 5000, false);
        joint.setLimit(5, 0, 0); /* the steering */
        joint.enableMotor(3, true);
        joint.setTargetVelocity(3, -6);
        joint.setMaxMotorForce(3, 1500);
    }
}

} // namespace

void build_site(World &world, int length)
{
    const btScalar metres = 2 * brick * length;
    world.friction = 0.8;
    world.add_ground(metres + 120);
    build_wall(world, length);
    build_crane(world);
    build_wrecking_ball(world);
    build_conveyor(world, metres + 2);
    build_ragdoll(world);
    build_truck(world, 19);
}
