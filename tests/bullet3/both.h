/* Solves Bullet3's records on the device and on the host, and requires of every solve that the two
 * agree bit for bit and that only velocities change. */
#ifndef B3SOLVER_TESTS_BULLET3_BOTH_H
#define B3SOLVER_TESTS_BULLET3_BOTH_H

#include "scenes/scenes.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Leaves the answer in records->bodies. */
void solve_on_both(b3solver *device, const b3solver_params *params,
                   b3solver_scene_bullet3 *records);

#ifdef __cplusplus
}
#endif

#endif
