/* One row of a joint. A driver loads the joint's two bodies once and passes its rows in order.
 *
 * Every row is rigid, and has an error that is pushed out as overlap is. A spring or damper is a
 * massless one in series with that, so the row's position is the sum of the error and the spring's
 * stretch. */
#ifndef B3SOLVER_PHYSICS_ROW_H
#define B3SOLVER_PHYSICS_ROW_H

#include "physics/body.h"
#include "physics/passes.h"
#include "physics/substeps.h"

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
    float unused;
} row_warm;

#define ROW_VELOCITY_ONLY 0x1u /* B3SOLVER_ROW_VELOCITY_ONLY */
/* The solver's own flags. */
#define ROW_SPRUNG 0x2u /* it has a stiffness or damping of its own */
#define ROW_SOFT 0x4u   /* it has those of joint_hertz, and relaxes as a rigid row does */
#define ROW_FLAGS 0xFu

typedef struct row_fixed {
    vec3 linear_a;
    float target;
    vec3 angular_a;
    float response; /* 0 if no impulse can change its rate */
    vec3 linear_b;
    float lower; /* over the whole step */
    vec3 angular_b;
    float upper;
    float stiffness, damping;
    float impact_speed;
    u32 flags; /* ROW_* in the low bits of the cushion: see ERROR_SPEED */
} row_fixed;

/* All zero for a row that is not solved. */
typedef struct row_state {
    float impulse; /* of the current substep; a force until PASS_WARM */
    float error, stretch;
    u32 marks; /* MARK_* */
    float impact, total;
    float spent_below, spent_above; /* what impacts have taken from each later substep's bounds */
} row_state;

typedef struct joint_row {
    row_fixed fixed;
    row_state state;
} joint_row;

/* An island's substep, and its place in the step. */
typedef struct row_time {
    float h, inverse_h, kept, push_rate, least_frequency;
    float substeps, substeps_left;
} row_time;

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

MATH float row_rate(const row_fixed *row, motion a, motion b)
{
    return vec3_add_dot(vec3_dot(row->linear_a, a.linear), row->angular_a, a.angular) +
           vec3_add_dot(vec3_dot(row->linear_b, b.linear), row->angular_b, b.angular);
}

MATH float row_speed(const row_fixed *row, const body_state *a, const body_state *b)
{
    return row_rate(row, velocity_of(a), velocity_of(b)) - row->target;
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

/* 1 for a limit that can only push, -1 for one that can only pull, and otherwise 0. */
MATH float limit_side(const row_fixed *row)
{
    if (row->flags & ROW_VELOCITY_ONLY)
        return 0.0f;
    return row->lower == 0.0f ? 1.0f : row->upper == 0.0f ? -1.0f : 0.0f;
}

/* How far a limit is on its free side, or 0. */
MATH float row_gap(const joint_row *row)
{
    return greater(limit_side(&row->fixed) * row->state.error, 0.0f);
}

typedef struct row_bounds {
    float lower, upper;
} row_bounds;

MATH row_bounds substep_bounds(const joint_row *row, const row_time *t)
{
    float lower = row->fixed.lower / t->substeps, upper = row->fixed.upper / t->substeps;
    row_bounds bounds = {lesser(lower + row->state.spent_below, greater(lower, 0.0f)),
                         greater(upper - row->state.spent_above, lesser(upper, 0.0f))};
    return bounds;
}

/* The stiffness and damping that are in series with the row. */
MATH void row_spring(const step_constants *k, const row_fixed *row, const row_time *t,
                     float *stiffness, float *damping)
{
    *stiffness = row->stiffness;
    *damping = row->damping;
    if (row->flags & ROW_SOFT) {
        float frequency = greater(k->joint.frequency, t->least_frequency);
        float scale = frequency * inverse_or_zero(row->response);
        *stiffness = scale * frequency;
        *damping = scale * 2.0f * k->joint.damping_ratio;
    }
}

/* Brings the row up to date with the latest move, if it is not. A row that was at a bound could not
 * hold, so its slip is no error; but a position, or a limit's gap, is one whatever the force. */
MATH void row_follow(const step_constants *k, const row_time *t, joint_row *row, motion a, motion b)
{
    const row_fixed *fixed = &row->fixed;
    row_state *state = &row->state;
    if (!(state->marks & MARK_MOVED))
        return;
    state->marks &= ~MARK_MOVED;
    float moved = FMA(-t->h, fixed->target, row_rate(fixed, a, b)), stiffness, damping;
    row_spring(k, fixed, t, &stiffness, &damping);
    float stretched = -FMA(t->h * stiffness, state->stretch, state->impulse) *
                      inverse_or_zero(FMA(t->h, stiffness, damping));
    row_bounds bounds = substep_bounds(row, t);
    bool holds = state->impulse > bounds.lower && state->impulse < bounds.upper;
    bool is_open = state->impulse == 0.0f && limit_side(fixed) != 0.0f;
    if (!holds && !is_open && (fixed->flags & (ROW_VELOCITY_ONLY | ROW_SPRUNG)))
        stretched = FMA(1.0f - t->kept, state->error, moved);
    state->error += moved - stretched;
    state->stretch += stretched;
}

/* Moves an impact's impulse to the total, and takes it from the substeps that are left. */
MATH void row_settle_impact(joint_row *row, const row_time *t)
{
    row_state *state = &row->state;
    float each = state->impact * inverse_or_zero(t->substeps_left);
    state->spent_above += greater(each, 0.0f);
    state->spent_below -= lesser(each, 0.0f);
    state->total += state->impact;
    state->impact = 0.0f;
}

/* The bodies have had the faded impulse already: see body_restart. */
MATH void row_open_substep(joint_row *row, const row_time *t)
{
    row_settle_impact(row, t);
    if (row->state.marks & MARK_CLOSED) {
        row->state.marks &= ~MARK_CLOSED;
        row->state.total += row->state.impulse;
        row->state.impulse *= t->kept;
    }
}

/* A visit of PASS_PUSH or PASS_RELAX. A spring is implicit in the push; after the move it has its
 * new stretch, and only the damper is left to solve for. */
MATH void row_solve(const step_constants *k, bool pushes, const row_time *t, joint_row *row,
                    body_state *a, body_state *b)
{
    const row_fixed *fixed = &row->fixed;
    row_state *state = &row->state;
    float cushion = bits_float(fixed->flags & ~ROW_FLAGS), side = limit_side(fixed);
    if (!pushes &&
        ((row_gap(row) > cushion && state->impulse == 0.0f) || (state->marks & MARK_STRUCK)))
        return;
    float speed = row_speed(fixed, a, b), next;
    if (pushes)
        speed += side == 0.0f ? state->error * t->push_rate
                              : side * ERROR_SPEED(t, side * state->error, cushion);
    if (fixed->flags & (pushes ? ROW_SPRUNG | ROW_SOFT : ROW_SPRUNG)) {
        float stiffness, damping;
        row_spring(k, fixed, t, &stiffness, &damping);
        float drag = t->h * (pushes ? FMA(t->h, stiffness, damping) : damping);
        float share = inverse_or_zero(FMA(drag, fixed->response, 1.0f));
        next = FMA(drag * share, FMA(fixed->response, state->impulse, -speed),
                   -t->h * (stiffness * share) * state->stretch);
    } else {
        next = FMA(-inverse_or_zero(fixed->response), speed, state->impulse);
    }
    row_bounds bounds = substep_bounds(row, t);
    next = clamped(fixed->response > 0.0f ? next : 0.0f, bounds.lower, bounds.upper);
    row_push(fixed, a, b, next - state->impulse);
    state->impulse = next;
}

/* The speed of the impact that the row has within `time`, or 0. Only a row that can give any
 * impulse starts one. */
MATH float row_arrival(const joint_row *row, float speed, float time)
{
    const row_fixed *fixed = &row->fixed;
    bool unbounded = (speed < 0.0f ? fixed->upper : -fixed->lower) > FLT_MAX;
    bool arrives = unbounded && !(fixed->flags & ROW_SPRUNG) && row_gap(row) <= ABS(speed) * time;
    return arrives && ABS(speed) > fixed->impact_speed ? ABS(speed) : 0.0f;
}

/* A visit of PASS_IMPACT; returns the change in its rate. A spring has no time to act. A bounded
 * row can give what the substeps that are left would, unless it is at a bound already. */
MATH float row_impact(const row_time *t, float over, bool first_substep, joint_row *row,
                      body_state *a, body_state *b)
{
    const row_fixed *fixed = &row->fixed;
    row_state *state = &row->state;
    row_bounds bounds = substep_bounds(row, t);
    float impulse = first_substep ? state->impulse * t->h : state->impulse;
    float lower = bounds.lower < 0.0f && impulse > HOLDING_SHARE * bounds.lower
                      ? bounds.lower * t->substeps_left
                      : 0.0f;
    float upper = bounds.upper > 0.0f && impulse < HOLDING_SHARE * bounds.upper
                      ? bounds.upper * t->substeps_left
                      : 0.0f;
    lower = fixed->lower < -FLT_MAX ? fixed->lower : lower;
    upper = fixed->upper > FLT_MAX ? fixed->upper : upper;
    if ((fixed->flags & ROW_SPRUNG) || fixed->lower > 0.0f || fixed->upper < 0.0f)
        return 0.0f;
    float speed = FMA(limit_side(fixed) * row_gap(row), t->inverse_h, row_speed(fixed, a, b));
    float next =
        clamped(FMA(-over * inverse_or_zero(fixed->response), speed, state->impact), lower, upper);
    float change = next - state->impact;
    row_push(fixed, a, b, change);
    state->impact = next;
    return (ABS(change) - 0x1p-20f * ABS(next)) * fixed->response;
}

#endif
