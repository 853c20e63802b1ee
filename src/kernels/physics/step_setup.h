/* Turns the caller's parameters into a step's constants. For the host only. */
#ifndef B3SOLVER_PHYSICS_STEP_SETUP_H
#define B3SOLVER_PHYSICS_STEP_SETUP_H

#include "physics/passes.h"

#include <b3solver/b3solver.h>

/* Where only a damping ratio is given, the frequency is this share of the substep rate. */
#define CONTACT_HERTZ_SHARE (1.0f / 6.0f)
#define JOINT_HERTZ_SHARE 0.25f
#define CONTACT_DAMPING_RATIO 8.0f
#define JOINT_DAMPING_RATIO 2.0f

MATH spring spring_of(float hertz, float damping_ratio, float usual_hertz, float usual_ratio)
{
    if (hertz == 0.0f && damping_ratio > 0.0f)
        hertz = usual_hertz;
    spring made = {6.2831853f * lesser(hertz, 0x1p40f),
                   lesser(damping_ratio > 0.0f ? damping_ratio : usual_ratio, 0x1p20f)};
    return made;
}

/* `params` is valid and its dt is above 0. `warm` says whether the call has warm starts, for
 * manifolds or for rows. */
MATH step_constants step_constants_of(const b3solver_params *params, u32 integrator, bool warm)
{
    step_constants k = {.integrator = integrator,
                        .warm = warm,
                        .least_substeps = 1,
                        .most_substeps = 1,
                        .dt = params->dt,
                        .inverse_dt = 1.0f / params->dt,
                        .push_share = warm ? UNRELAXED_PUSH_SHARE : 1.0f,
                        .fineness = 1.0f,
                        .max_push_speed = params->max_push_speed,
                        .bounce_threshold = params->bounce_threshold};
    if (integrator == INTEGRATE_SUBSTEPS) {
        u32 least = params->substeps;
        bool plain = least == 1 && params->contact_hertz == 0.0f && params->max_substeps <= 1;
        u32 usual =
            least > B3SOLVER_DEFAULT_MAX_SUBSTEPS || plain ? least : B3SOLVER_DEFAULT_MAX_SUBSTEPS;
        float usual_rate = plain ? 0.0f : (float)least * k.inverse_dt;
        k.least_substeps = least;
        k.most_substeps = params->max_substeps ? params->max_substeps : usual;
        k.fineness = greater((float)least / USUAL_SUBSTEPS, 1.0f);
        k.absorbs = !plain;
        k.push_share = plain ? 1.0f : PUSH_SHARE;
        for (int axis = 0; axis < 3; axis++)
            k.gravity[axis] = params->gravity[axis];
        k.contact = spring_of(params->contact_hertz, params->contact_damping_ratio,
                              CONTACT_HERTZ_SHARE * usual_rate, CONTACT_DAMPING_RATIO);
        k.joint = spring_of(params->joint_hertz, params->joint_damping_ratio,
                            JOINT_HERTZ_SHARE * usual_rate, JOINT_DAMPING_RATIO);
    }
    k.iterations = params->iterations ? params->iterations : k.least_substeps > 1 ? 1 : 4;
    if (integrator == INTEGRATE_VELOCITIES && warm)
        k.iterations += k.iterations % 2;
    /* What bounds the cost of a step bounds its impacts too. */
    u32 effort = integrator == INTEGRATE_SUBSTEPS ? k.most_substeps
                 : k.iterations < 16              ? 8 * k.iterations
                                                  : B3SOLVER_DEFAULT_MAX_SUBSTEPS;
    k.impact_sweeps = 32 + 4 * effort;
    k.impact_rounds = 8 + effort / 2;
    return k;
}

#endif
