/* What happens to one body in a step. */
#ifndef B3SOLVER_PHYSICS_BODY_H
#define B3SOLVER_PHYSICS_BODY_H

#include "physics/rotation.h"
#include "physics/step.h"

#include "lanes/of_floats.h"
#include "physics/motion_template.h"

#include "lanes/of_lanes.h"
#include "physics/motion_template.h" /* NOLINT(readability-duplicate-include) */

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

/* Within a step, only the constraints of stirred bodies are relaxed. A body is stirred if a substep
 * changes its velocity by this many times what its own acceleration would. Gravity takes back a
 * smaller push by itself. But relaxing also damps, and an island that is new or needs extra
 * substeps wants that. */
#define STIRRING_SHARE (1.0f / 16.0f)
#define CALM_STIRRING_SHARE 2.0f

MATH motion velocity_of(const body_state *body)
{
    motion velocity = {body->linear, body->angular};
    return velocity;
}

MATH motion velocity_gained(const body_state *body, motion before)
{
    motion gained = {vec3_sub(body->linear, before.linear),
                     vec3_sub(body->angular, before.angular)};
    return gained;
}

MATH void add_velocity(body_state *body, motion m, float factor)
{
    body->linear = vec3_add_scaled(body->linear, m.linear, factor);
    body->angular = vec3_add_scaled(body->angular, m.angular, factor);
}

MATH float where_free(float inverse_mass, float value)
{
    return inverse_mass > 0.0f ? value : 0.0f;
}

/* Its own acceleration and gravity, along the axes that are not locked. */
MATH motion body_acceleration(const step_constants *k, const body_state *body, motion own)
{
    vec3 m = body->inverse_mass;
    sym3 inertia = body->inverse_inertia;
    motion whole = {vec3_make(where_free(m.x, own.linear.x + k->gravity[0]),
                              where_free(m.y, own.linear.y + k->gravity[1]),
                              where_free(m.z, own.linear.z + k->gravity[2])),
                    vec3_make(where_free(inertia.xx, own.angular.x),
                              where_free(inertia.yy, own.angular.y),
                              where_free(inertia.zz, own.angular.z))};
    return whole;
}

/* Begins a later substep. `gained` is what the last one added to the velocity. Jacobians are
 * constant through a step, so that gives what the faded warm start does without a visit to the
 * constraints. */
MATH void body_restart(body_state *body, motion gained, motion acceleration, float h, float kept)
{
    add_velocity(body, gained, kept);
    add_velocity(body, acceleration, (1.0f - kept) * h);
}

/* Twice the kinetic energy of a motion, roughly, times the body's inverse mass and inertia. */
MATH float weighed_square(const body_state *body, motion m)
{
    float moves = body->inverse_mass.x + body->inverse_mass.y + body->inverse_mass.z;
    float turns = sym3_trace(body->inverse_inertia);
    float share = moves * inverse_or_zero(turns);
    return FMA(share > 0.0f ? share : 1.0f, vec3_dot(m.angular, m.angular),
               vec3_dot(m.linear, m.linear));
}

MATH bool is_stirred(const body_state *body, motion gained, motion acceleration, float h, bool calm)
{
    float share = calm ? CALM_STIRRING_SHARE : STIRRING_SHARE;
    return weighed_square(body, gained) >
           weighed_square(body, motion_scale(acceleration, share * h));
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
