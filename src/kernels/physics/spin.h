/* What a body's orientation adds to its step: inertia that turns, gyroscopic motion and damping.
 *
 * Euler's equations are taken by the implicit midpoint rule, which keeps the energy. A substep
 * begins with an explicit guess, so that joints can answer it, and the move corrects that. */
#ifndef B3SOLVER_PHYSICS_SPIN_H
#define B3SOLVER_PHYSICS_SPIN_H

#include "physics/body.h"
#include "physics/substeps.h"

#define SPIN_NO_GYROSCOPIC 0x1u /* B3SOLVER_ORIENTATION_NO_GYROSCOPIC */

#define BODY body_state
#include "lanes/of_floats.h"
#include "physics/spin_template.h"

#define BODY contact_body
#include "lanes/of_lanes.h"
#include "physics/spin_template.h" /* NOLINT(readability-duplicate-include) */

MATH vec3 spun_for(const body_spin *spin, quaternion turned, vec3 angular, float time)
{
    basis axes = principal_axes(spin, turned);
    vec3 now = vec3_add(angular, gyroscopic_guess(spin, axes, angular, time));
    return vec3_add(now, gyroscopic_correction(spin, axes, angular, now, time));
}

/* The whole step of a body that has no constraints. Half of the gyroscopic motion comes after each
 * move, so that the last velocity is that of the last pose. */
MATH pose_change spin_freely(const step_constants *k, const body_spin *spin, body_state *body,
                             motion acceleration)
{
    bool gyroscopic = is_gyroscopic(spin);
    if (!gyroscopic && spin->linear_damping + spin->angular_damping == 0.0f)
        return body_fly(k, body, acceleration);
    float needed = gyroscopic ? substeps_for_spin(k, body->angular) + 1.0f : 0.0f;
    u32 substeps = (u32)clamped(needed, (float)k->least_substeps, (float)k->most_substeps);
    float h = k->dt / (float)substeps;
    pose_change pose = no_change();
    for (u32 i = 0; i < 2 * substeps; i++) {
        if (gyroscopic)
            body->angular = spun_for(spin, pose.rotation, body->angular, 0.5f * h);
        if (i % 2 == 0) {
            damp(spin, body, h);
            add_velocity(body, acceleration, h);
            pose = moved_further(pose, motion_scale(velocity_of(body), h));
        }
    }
    return pose;
}

#endif
