/* What the scenarios with constraints share. */
#ifndef B3SOLVER_TESTS_MOUNTS_HPP
#define B3SOLVER_TESTS_MOUNTS_HPP

#include "scenario.hpp"

const btVector3 zero(0, 0, 0), z_axis(0, 0, 1);
const btQuaternion level = btQuaternion::getIdentity();

/* Joins the body to the fixed world at a frame given in the world. */
template <typename Joint, typename... More>
Joint &mount(World &world, btRigidBody &body, const btTransform &frame, More... more)
{
    return world.join<Joint>(world.add(world.shape<btEmptyShape>(), 0, zero), body, frame,
                             frame_in(body, frame), more...);
}

inline btPoint2PointConstraint &hang(World &world, btRigidBody &body, const btVector3 &pivot)
{
    return world.join<btPoint2PointConstraint>(body, point_in(body, pivot));
}

/* Joins two bodies at a frame given in the world. */
template <typename Joint, typename... More>
Joint &couple(World &world, btRigidBody &a, btRigidBody &b, const btTransform &frame, More... more)
{
    return world.join<Joint>(a, b, frame_in(a, frame), frame_in(b, frame), more...);
}

#endif
