/* The demo's scene: a brick wall, a wrecking ball on a chain, a conveyor, a ragdoll and a truck. */
#ifndef B3SOLVER_DEMO_SITE_HPP
#define B3SOLVER_DEMO_SITE_HPP

#include "adapter/world.hpp"

/* The user index of a capsule that stands for a link of the chain. */
enum { CHAIN_LINK = 1 };

/* Builds the scene in an empty world, around a wall of `length` bricks along x. Each body's debug
 * colour is its paint, and the ground has none. */
void build_site(World &world, int length);

#endif
