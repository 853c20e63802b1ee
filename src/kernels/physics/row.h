/* One general row of a joint, a joint a lane. A driver loads the joint's two bodies once and passes
 * its rows in order. */
#ifndef B3SOLVER_PHYSICS_ROW_H
#define B3SOLVER_PHYSICS_ROW_H

#include "physics/row_law.h"

/* b3solver_row, field for field. */
typedef struct row_input {
    wvec3 linear_a;
    real target_velocity;
    wvec3 angular_a;
    real position_error;
    wvec3 linear_b;
    real lower_impulse;
    wvec3 angular_b;
    real upper_impulse;
    real stiffness, damping;
    real flags, reserved;
} row_input;

/* b3solver_row_warm_start, field for field. */
typedef struct row_warm {
    real force;
    real pace;  /* s: see substeps.h */
    real error; /* of a row whose position does not give it; of a rigid one, its slack */
    real mark;  /* of its levers: see row_pivots.h */
} row_warm;

typedef struct row_jacobian {
    wvec3 linear_a, angular_a, linear_b, angular_b;
} row_jacobian;

typedef struct joint_row {
    row_jacobian jacobian;
    row_law law;
} joint_row;

MATH real row_response(const contact_body *body, wvec3 linear, wvec3 angular)
{
    return wvec3_add_dot(wvec3_dot(linear, wvec3_mul(body->inverse_mass, linear)), angular,
                         wsym3_times(body->inverse_inertia, angular));
}

/* The greatest response that a row of this size could have. */
MATH real row_mobility(const contact_body *body, wvec3 linear, wvec3 angular)
{
    wvec3 m = body->inverse_mass;
    return FMA(m.x + m.y + m.z, wvec3_dot(linear, linear),
               wsym3_trace(body->inverse_inertia) * wvec3_dot(angular, angular));
}

MATH real row_rate(const row_jacobian *row, wmotion a, wmotion b)
{
    return wvec3_add_dot(wvec3_dot(row->linear_a, a.linear), row->angular_a, a.angular) +
           wvec3_add_dot(wvec3_dot(row->linear_b, b.linear), row->angular_b, b.angular);
}

MATH real row_speed(const joint_row *row, const contact_body *a, const contact_body *b)
{
    return row_rate(&row->jacobian, wvelocity_of(a), wvelocity_of(b)) - row->law.fixed.target;
}

MATH void row_push_body(contact_body *body, mask lanes, wvec3 linear, wvec3 angular, real impulse)
{
    wmotion pushed = {
        wvec3_add_mul(body->linear, body->inverse_mass, wvec3_scale(linear, impulse)),
        wsym3_add_times(body->angular, body->inverse_inertia, wvec3_scale(angular, impulse))};
    set_velocity(body, lanes, pushed);
}

MATH void row_push(const row_jacobian *row, mask lanes, contact_body *a, contact_body *b,
                   real impulse)
{
    row_push_body(a, lanes, row->linear_a, row->angular_a, impulse);
    row_push_body(b, lanes, row->linear_b, row->angular_b, impulse);
}

#endif
