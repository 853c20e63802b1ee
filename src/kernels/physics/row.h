/* One row of a joint. A driver loads the joint's two bodies once and passes its rows in order. */
#ifndef B3SOLVER_PHYSICS_ROW_H
#define B3SOLVER_PHYSICS_ROW_H

#include "physics/body.h"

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
    float pace; /* see PACE_FADE */
    float unused[2];
} row_warm;

#define ROW_VELOCITY_ONLY 0x1u /* B3SOLVER_ROW_VELOCITY_ONLY */

/* With no spring to damp it, a whole warm start winds up until a chain of rows shakes apart. */
#define RIGID_WARM_SHARE 0.85f

/* Read by every pass. 20 floats. */
typedef struct row_fixed {
    vec3 linear_a;
    float target;
    vec3 angular_a;
    float error; /* when the step began */
    vec3 linear_b;
    float lower; /* per substep */
    vec3 angular_b;
    float upper;
    float mass;    /* with a spring's compliance in it */
    float leak;    /* the share of its impulse that a spring or damper gives up in a visit */
    float rate;    /* speed asked for per unit of error */
    float is_soft; /* 1 for a spring, a damper or a row without a position; else 0 */
} row_fixed;

/* Read and written by every sweep. 3 floats, all zero for a row that is not solved. */
typedef struct row_state {
    float impulse; /* of the current substep: add it to the total after SWEEP_CLOSES */
    float bias;    /* the speed that the error asked for before the bodies moved */
    float keep;    /* softness.keep, for this row */
} row_state;

typedef struct joint_row {
    row_fixed fixed;
    row_state state;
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

MATH float row_pace(const step_constants *k, row_warm warm)
{
    return greater(ABS(warm.pace) * PACE_FADE, k->h);
}

MATH softness row_softness(const step_constants *k, float pace)
{
    if (k->joint_angle == 0.0f || pace == k->h)
        return k->joint;
    return softness_of(greater(k->joint_angle * (k->h / pace), 0x1p-60f), k->joint_damping_ratio,
                       k->h);
}

/* `warm` is zero if the call has no warm starts for rows. */
MATH joint_row row_prepare(const step_constants *k, const row_input *in, row_warm warm,
                           const body_state *a, const body_state *b)
{
    bool has_position = !(in->flags & ROW_VELOCITY_ONLY);
    float response =
        row_response(a, in->linear_a, in->angular_a) + row_response(b, in->linear_b, in->angular_b);
    float mobility =
        row_mobility(a, in->linear_a, in->angular_a) + row_mobility(b, in->linear_b, in->angular_b);
    bool locked = response <= 0x1p-32f * mobility;
    float stiffness = has_position ? in->stiffness : 0.0f;
    float drag = FMA(k->h, stiffness, in->damping);
    float compliance = inverse_or_zero(k->h * drag);

    softness soft = row_softness(k, row_pace(k, warm));
    joint_row row = {{in->linear_a, in->target_velocity, in->angular_a,
                      has_position ? in->position_error : 0.0f, in->linear_b,
                      in->lower_impulse * k->inverse_substeps, in->angular_b,
                      in->upper_impulse * k->inverse_substeps, 0.0f, 0.0f, 0.0f, 0.0f},
                     {0.0f, 0.0f, soft.keep}};
    row_fixed *fixed = &row.fixed;
    bool slack = locked || (drag > 0.0f && compliance == 0.0f);
    fixed->mass = slack ? 0.0f : inverse_or_zero(response + compliance);
    fixed->leak = fixed->mass * compliance;
    fixed->rate = drag > 0.0f ? stiffness / drag : has_position ? soft.rate : 0.0f;
    fixed->is_soft = drag > 0.0f || !has_position ? 1.0f : 0.0f;
    bool winds_up = k->joint.is_rigid && fixed->is_soft == 0.0f;
    float impulse = warm.force * k->h * (winds_up ? RIGID_WARM_SHARE : 1.0f);
    row.state.impulse = clamped(slack ? 0.0f : impulse, fixed->lower, fixed->upper);
    return row;
}

MATH float row_rate(const row_fixed *row, vec3 linear_a, vec3 angular_a, vec3 linear_b,
                    vec3 angular_b)
{
    return vec3_add_dot(vec3_dot(row->linear_a, linear_a), row->angular_a, angular_a) +
           vec3_add_dot(vec3_dot(row->linear_b, linear_b), row->angular_b, angular_b);
}

MATH void row_push_body(body_state *body, vec3 linear, vec3 angular, float impulse)
{
    body->linear = vec3_add_mul(body->linear, body->inverse_mass, vec3_scale(linear, impulse));
    body->angular =
        sym3_add_times(body->angular, body->inverse_inertia, vec3_scale(angular, impulse));
}

MATH void row_push(const row_fixed *row, body_state *a, body_state *b, float impulse)
{
    row_push_body(a, row->linear_a, row->angular_a, impulse);
    row_push_body(b, row->linear_b, row->angular_b, impulse);
}

/* Applies the impulse of the current substep, whole. */
MATH void row_apply(const joint_row *row, body_state *a, body_state *b)
{
    row_push(&row->fixed, a, b, row->state.impulse);
}

/* Whether the row is a limit with its error on the free side. */
MATH bool row_is_open(const row_fixed *row, float error)
{
    return row->rate > 0.0f &&
           ((row->lower == 0.0f && error > 0.0f) || (row->upper == 0.0f && error < 0.0f));
}

/* One visit of a sweep. A spring is real, so it keeps its bias after the bodies move. The push of
 * a rigid row is not, and is taken back as a contact's is. */
MATH void row_solve(const step_constants *k, step_pass pass, joint_row *row, body_state *a,
                    body_state *b)
{
    const row_fixed *fixed = &row->fixed;
    row_state *state = &row->state;
    float error = FMA(-fixed->target, pass.elapsed, fixed->error);
    if (pass.flags & SWEEP_MOVED)
        error += row_rate(fixed, a->moved, a->turned, b->moved, b->turned);
    bool open = row_is_open(fixed, error), soft = fixed->is_soft > 0.0f;
    float keep = 1.0f;
    if (pass.flags & SWEEP_PUSH) {
        state->bias = error * (open ? k->inverse_h : fixed->rate);
        keep = open || soft ? 1.0f : state->keep;
    } else if (!soft) {
        if (open && state->impulse == 0.0f)
            return;
        state->bias = 0.0f;
    }
    float speed = row_rate(fixed, a->linear, a->angular, b->linear, b->angular) - fixed->target;
    float next =
        FMA(-fixed->mass, speed + state->bias, FMA(-fixed->leak, state->impulse, state->impulse));
    next = clamped(next * keep, fixed->lower, fixed->upper);
    row_push(fixed, a, b, next - state->impulse);
    state->impulse = next;
}

/* The force of the last substep, or after a short step a force part of the way to it. */
MATH row_warm row_warm_out(const step_constants *k, row_state state, row_warm before)
{
    row_warm after = {0.0f, 0.0f, {0.0f, 0.0f}};
    if (state.keep > 0.0f) {
        float force = state.impulse * k->inverse_h;
        after.pace = row_pace(k, before);
        after.force =
            after.pace > k->h ? FMA(force - before.force, k->h / after.pace, before.force) : force;
    }
    return after;
}

#endif
