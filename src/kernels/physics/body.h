/* What happens to one body in a step. */
#ifndef B3SOLVER_PHYSICS_BODY_H
#define B3SOLVER_PHYSICS_BODY_H

#include "physics/rotation.h"
#include "physics/step.h"

/* What a sweep sees of a body. The fixed world is all zero. */
typedef struct body_state {
    vec3 linear, angular;
    vec3 inverse_mass;
    sym3 inverse_inertia;
} body_state;

/* body_state, in lanes. */
typedef struct contact_body {
    wvec3 linear, angular;
    wvec3 inverse_mass;
    wsym3 inverse_inertia;
    wvec3 moved, turned; /* in the latest substep; read only by sweeps with SWEEP_FOLLOWS */
    mask is_piece;       /* of a crowded body: its mass is at the manifold's centre */
} contact_body;

#define BODY body_state
#include "lanes/of_floats.h"
#include "physics/motion_template.h"

#define BODY contact_body
#include "lanes/of_lanes.h"
#include "physics/motion_template.h" /* NOLINT(readability-duplicate-include) */

/* Within a step, only the constraints of stirred bodies are relaxed. A body is stirred if a substep
 * changes its velocity by this many times what its own acceleration would. Gravity takes back a
 * smaller push by itself. But relaxing also damps, and an island that is new or needs extra
 * substeps wants that. */
#define STIRRING_SHARE (1.0f / 16.0f)
#define CALM_STIRRING_SHARE 2.0f

MATH wmotion velocity_gained(const contact_body *body, wmotion before)
{
    wmotion gained = {wvec3_sub(body->linear, before.linear),
                      wvec3_sub(body->angular, before.angular)};
    return gained;
}

/* Begins a later substep. `gained` is what the last one added to the velocity. Jacobians are
 * constant through a step, so that gives what the faded warm start does without a visit to the
 * constraints. */
MATH void body_restart(contact_body *body, wmotion gained, wmotion acceleration, real h, real kept)
{
    wadd_velocity(body, gained, kept);
    wadd_velocity(body, acceleration, (1.0f - kept) * h);
}

/* Twice the kinetic energy of a motion, roughly, times the body's inverse mass and inertia. */
MATH real weighed_square(const contact_body *body, wmotion m)
{
    real moves = body->inverse_mass.x + body->inverse_mass.y + body->inverse_mass.z;
    real share = moves * winverse_or_zero(wsym3_trace(body->inverse_inertia));
    return FMA(PICK(share > 0.0f, share, WIDE(1.0f)), wvec3_dot(m.angular, m.angular),
               wvec3_dot(m.linear, m.linear));
}

/* The last substep stirs every body, so that the step leaves none of its push behind. */
MATH mask is_stirred(const contact_body *body, wmotion before, wmotion acceleration, real h,
                     mask calm, mask is_last)
{
    real share = PICK(calm, WIDE(CALM_STIRRING_SHARE), WIDE(STIRRING_SHARE));
    return is_last or weighed_square(body, velocity_gained(body, before)) >
                          weighed_square(body, wmotion_scale(acceleration, share * h));
}

/* The whole step of a body that has no constraints, as the least substeps would take it. */
MATH pose_change body_fly(const step_constants *k, body_state *body, motion acceleration)
{
    body_state mean = *body;
    add_velocity(&mean, acceleration, 0.5f * (k->dt + k->dt / (float)k->least_substeps));
    add_velocity(body, acceleration, k->dt);
    return pose_change_of(motion_scale(velocity_of(&mean), k->dt));
}

#endif
