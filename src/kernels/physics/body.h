/* What happens to one body in a step: at its start, between sweeps and at its end. */
#ifndef B3SOLVER_PHYSICS_BODY_H
#define B3SOLVER_PHYSICS_BODY_H

#include "lanes/vector.h"
#include "physics/ballast.h"
#include "physics/step.h"

/* What a sweep sees of a body. The fixed world is all zero. */
typedef struct body_state {
    vec3 linear, angular;
    vec3 inverse_mass;
    sym3 inverse_inertia;
    vec3 moved, turned; /* since the step began; `turned` is a rotation vector */
} body_state;

/* What preparing a manifold reads besides. Zero for the world. */
typedef struct body_start {
    vec3 linear; /* the velocity before the step */
    /* The weight of the body and its load, per unit of the speed that it gains in a substep. */
    float burden;
    vec3 angular;
    float height; /* of the column that the body carries */
} body_start;

/* What body passes keep: the velocity before the current substep. */
typedef struct body_memory {
    vec3 linear, angular;
} body_memory;

typedef struct quaternion {
    vec3 axis;
    float w;
} quaternion;

MATH float where_free(float inverse_mass, float value)
{
    return inverse_mass > 0.0f ? value : 0.0f;
}

/* `body` comes with the caller's velocities and masses. It leaves with the masses to solve with,
 * and with the first substep's acceleration in its velocity. Not for Bullet3's mode. */
MATH body_start body_begin(const step_constants *k, body_state *body, vec3 linear_acceleration,
                           vec3 angular_acceleration, body_load load)
{
    vec3 m = body->inverse_mass;
    sym3 inertia = body->inverse_inertia;
    body_drive drive = {m, inertia,
                        vec3_make(where_free(m.x, linear_acceleration.x + k->gravity[0]),
                                  where_free(m.y, linear_acceleration.y + k->gravity[1]),
                                  where_free(m.z, linear_acceleration.z + k->gravity[2])),
                        vec3_make(where_free(inertia.xx, angular_acceleration.x),
                                  where_free(inertia.yy, angular_acceleration.y),
                                  where_free(inertia.zz, angular_acceleration.z))};
    body_start start = {body->linear, 0.0f, body->angular, word_length(load.above)};
    if (k->ballast) {
        float burden = add_ballast(k, &drive, load) + word_force(load.above);
        float gain = SQRT(vec3_dot(drive.linear, drive.linear)) * k->h;
        start.burden = lesser(burden * inverse_or_zero(gain), 0x1p100f);
    }
    body->inverse_mass = drive.inverse_mass;
    body->inverse_inertia = drive.inverse_inertia;
    body->linear = vec3_add_scaled(body->linear, drive.linear, k->h);
    body->angular = vec3_add_scaled(body->angular, drive.angular, k->h);
    body->moved = body->turned = vec3_zero();
    return start;
}

MATH void body_move(const step_constants *k, body_state *body)
{
    body->moved = vec3_add_scaled(body->moved, body->linear, k->h);
    body->turned = vec3_add_scaled(body->turned, body->angular, k->h);
}

/* Starts the next substep. Jacobians and accelerations are constant through a step, so applying
 * the acceleration and every warm start again changes the velocity as the last substep did. */
MATH void body_restart(body_state *body, body_memory *memory)
{
    vec3 linear = body->linear, angular = body->angular;
    body->linear = vec3_add(linear, vec3_sub(linear, memory->linear));
    body->angular = vec3_add(angular, vec3_sub(angular, memory->angular));
    memory->linear = linear;
    memory->angular = angular;
}

/* The pose change's rotation, from `turned`; its translation is `moved`. The angle is halved until
 * a short series is exact, and the result squared as often. */
MATH quaternion body_rotation(vec3 turned)
{
    vec3 half_turn = vec3_scale(turned, 0.5f);
    int halvings = 0;
    for (; halvings < 128 && vec3_dot(half_turn, half_turn) > 0.0625f; halvings++)
        half_turn = vec3_scale(half_turn, 0.5f);
    float x = vec3_dot(half_turn, half_turn);
    float sine = FMA(x, FMA(x, FMA(x, -1.0f / 5040.0f, 1.0f / 120.0f), -1.0f / 6.0f), 1.0f);
    float cosine = FMA(x, FMA(x, FMA(x, -1.0f / 720.0f, 1.0f / 24.0f), -0.5f), 1.0f);
    quaternion q = {vec3_scale(half_turn, sine), cosine};
    for (; halvings > 0; halvings--) {
        float across = vec3_dot(q.axis, q.axis);
        float unit = 1.0f / FMA(q.w, q.w, across);
        q.axis = vec3_scale(q.axis, 2.0f * q.w * unit);
        q.w = FMA(q.w, q.w, -across) * unit;
    }
    return q;
}

#endif
