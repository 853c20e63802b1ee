/* One general row of a joint. A driver loads the joint's two bodies once and passes its rows in
 * order. */
#ifndef B3SOLVER_PHYSICS_ROW_H
#define B3SOLVER_PHYSICS_ROW_H

#include "physics/body.h"
#include "physics/row_law.h"

/* b3solver_row, field for field. */
typedef struct row_input {
    vec3 linear_a;
    float target_velocity;
    vec3 angular_a;
    float position_error;
    vec3 linear_b;
    float lower_impulse;
    vec3 angular_b;
    float upper_impulse;
    float stiffness, damping;
    u32 flags, reserved;
} row_input;

/* b3solver_row_warm_start, field for field. */
typedef struct row_warm {
    float force;
    float pace;  /* s: see substeps.h */
    float error; /* of a row whose position does not give it */
    float mark;  /* of its levers: see row_pivots.h */
} row_warm;

typedef struct row_jacobian {
    vec3 linear_a, angular_a, linear_b, angular_b;
} row_jacobian;

typedef struct joint_row {
    row_jacobian jacobian;
    row_law law;
} joint_row;

MATH float row_response(const body_state *body, vec3 linear, vec3 angular)
{
    return vec3_add_dot(vec3_dot(linear, vec3_mul(body->inverse_mass, linear)), angular,
                        sym3_times(body->inverse_inertia, angular));
}

/* The greatest response that a row of this size could have. */
MATH float row_mobility(const body_state *body, vec3 linear, vec3 angular)
{
    vec3 m = body->inverse_mass;
    return FMA(m.x + m.y + m.z, vec3_dot(linear, linear),
               sym3_trace(body->inverse_inertia) * vec3_dot(angular, angular));
}

MATH float row_rate(const row_jacobian *row, motion a, motion b)
{
    return vec3_add_dot(vec3_dot(row->linear_a, a.linear), row->angular_a, a.angular) +
           vec3_add_dot(vec3_dot(row->linear_b, b.linear), row->angular_b, b.angular);
}

MATH float row_speed(const joint_row *row, const body_state *a, const body_state *b)
{
    return row_rate(&row->jacobian, velocity_of(a), velocity_of(b)) - row->law.fixed.target;
}

MATH void row_push_body(body_state *body, vec3 linear, vec3 angular, float impulse)
{
    body->linear = vec3_add_mul(body->linear, body->inverse_mass, vec3_scale(linear, impulse));
    body->angular =
        sym3_add_times(body->angular, body->inverse_inertia, vec3_scale(angular, impulse));
}

MATH void row_push(const row_jacobian *row, body_state *a, body_state *b, float impulse)
{
    row_push_body(a, row->linear_a, row->angular_a, impulse);
    row_push_body(b, row->linear_b, row->angular_b, impulse);
}

#endif
