/* Turns the caller's parameters into a step's constants. For the host only. */
#ifndef B3SOLVER_PHYSICS_STEP_SETUP_H
#define B3SOLVER_PHYSICS_STEP_SETUP_H

#include "physics/step.h"

#include <b3solver/b3solver.h>

/* Default frequencies, as shares of the substep rate. Springs much stiffer than the sweeps can
 * resolve make tall stacks ring. */
#define CONTACT_HERTZ_SHARE (1.0f / 6.0f)
#define JOINT_HERTZ_SHARE 0.25f
#define CONTACT_DAMPING_RATIO 8.0f
#define JOINT_DAMPING_RATIO 2.0f
/* The share of an error that a rigid step removes. */
#define RIGID_PUSH_SHARE 0.2f

MATH float chosen_or(float chosen, float otherwise)
{
    return chosen > 0.0f ? chosen : otherwise;
}

MATH float angle_of(float hertz, float h)
{
    return 6.2831853f * hertz * h;
}

/* `params` is valid and its dt is above 0. `warm` says whether the call has warm starts, for
 * manifolds or for rows. */
MATH step_constants step_constants_of(const b3solver_params *params, u32 integrator, bool warm)
{
    bool bullet3 = integrator == INTEGRATE_VELOCITIES;
    step_constants k = {.integrator = integrator, .warm = warm};
    k.substeps = bullet3 ? 1 : params->substeps;
    k.iterations = params->iterations ? params->iterations : k.substeps > 1 ? 1 : 4;
    k.inverse_substeps = 1.0f / (float)k.substeps;
    k.h = params->dt / (float)k.substeps;
    k.inverse_h = (float)k.substeps / params->dt;
    for (int axis = 0; axis < 3; axis++)
        k.gravity[axis] = bullet3 ? 0.0f : params->gravity[axis];
    k.max_push_speed = params->max_push_speed;
    k.bounce_threshold = params->bounce_threshold;

    softness rigid = {RIGID_PUSH_SHARE * k.inverse_h, 1, 1.0f};
    k.contact = k.joint = rigid;
    if (!bullet3 && (k.substeps > 1 || params->contact_hertz > 0.0f)) {
        k.contact = softness_of(
            angle_of(chosen_or(params->contact_hertz, CONTACT_HERTZ_SHARE * k.inverse_h), k.h),
            chosen_or(params->contact_damping_ratio, CONTACT_DAMPING_RATIO), k.h);
        k.ballast = warm;
        k.paced = !(params->contact_hertz > 0.0f);
    }
    if (!bullet3 && (k.substeps > 1 || params->joint_hertz > 0.0f)) {
        float angle =
            angle_of(chosen_or(params->joint_hertz, JOINT_HERTZ_SHARE * k.inverse_h), k.h);
        k.joint_damping_ratio = chosen_or(params->joint_damping_ratio, JOINT_DAMPING_RATIO);
        k.joint = softness_of(angle, k.joint_damping_ratio, k.h);
        k.joint_angle = params->joint_hertz > 0.0f ? 0.0f : angle;
    }
    return k;
}

#endif
