/* The law of one scalar constraint: a general row, or a limit, drive or friction of a typed joint.
 * It is told its speed, and answers with a change of impulse.
 *
 * Every one is rigid, and has an error that is pushed out as overlap is. A spring or damper is a
 * massless one in series with that, so the row's position is the sum of the error and the spring's
 * stretch. */
#ifndef B3SOLVER_PHYSICS_ROW_LAW_H
#define B3SOLVER_PHYSICS_ROW_LAW_H

#include "physics/passes.h"
#include "physics/substeps.h"

#define ROW_VELOCITY_ONLY 0x1u /* B3SOLVER_ROW_VELOCITY_ONLY */
/* The solver's own flags. */
#define ROW_SPRUNG 0x2u /* it has a stiffness or damping of its own */
#define ROW_SOFT 0x4u   /* it has those of joint_hertz, and relaxes as a rigid row does */
#define ROW_FLAGS 0xFu

typedef struct row_fixed {
    float target;
    float response;     /* 0 if no impulse can change its rate */
    float lower, upper; /* over the whole step */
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

typedef struct row_law {
    row_fixed fixed;
    row_state state;
} row_law;

/* An island's substep, and its place in the step. */
typedef struct row_time {
    float h, inverse_h, kept, push_rate, least_frequency;
    float substeps, substeps_left;
} row_time;

/* 1 for a limit that can only push, -1 for one that can only pull, and otherwise 0. */
MATH float limit_side(const row_fixed *row)
{
    if (row->flags & ROW_VELOCITY_ONLY)
        return 0.0f;
    return row->lower == 0.0f ? 1.0f : row->upper == 0.0f ? -1.0f : 0.0f;
}

/* How far a limit is on its free side, or 0. */
MATH float row_gap(const row_law *row)
{
    return greater(limit_side(&row->fixed) * row->state.error, 0.0f);
}

typedef struct row_bounds {
    float lower, upper;
} row_bounds;

MATH row_bounds substep_bounds(const row_law *row, const row_time *t)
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
MATH void row_follow(const step_constants *k, const row_time *t, row_law *row, float moved)
{
    const row_fixed *fixed = &row->fixed;
    row_state *state = &row->state;
    if (!(state->marks & MARK_MOVED))
        return;
    state->marks &= ~MARK_MOVED;
    float stiffness, damping;
    moved = FMA(-t->h, fixed->target, moved);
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
MATH void row_settle_impact(row_law *row, const row_time *t)
{
    row_state *state = &row->state;
    float each = state->impact * inverse_or_zero(t->substeps_left);
    state->spent_above += greater(each, 0.0f);
    state->spent_below -= lesser(each, 0.0f);
    state->total += state->impact;
    state->impact = 0.0f;
}

/* The bodies have had the faded impulse already: see body_restart. */
MATH void row_open_substep(row_law *row, const row_time *t)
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
MATH float row_solve(const step_constants *k, bool pushes, const row_time *t, row_law *row,
                     float speed)
{
    const row_fixed *fixed = &row->fixed;
    row_state *state = &row->state;
    float cushion = bits_float(fixed->flags & ~ROW_FLAGS), side = limit_side(fixed);
    if (!pushes &&
        ((row_gap(row) > cushion && state->impulse == 0.0f) || (state->marks & MARK_STRUCK)))
        return 0.0f;
    float next;
    if (pushes)
        speed += side == 0.0f ? state->error * t->push_rate
                              : side * ERROR_SPEED(PICK_ONE, t, side * state->error, cushion);
    if (fixed->flags & (pushes ? ROW_SPRUNG | ROW_SOFT : ROW_SPRUNG)) {
        float stiffness, damping;
        row_spring(k, fixed, t, &stiffness, &damping);
        if (!pushes && damping < 0.0f) /* see drive_damping */
            return 0.0f;
        float drag = t->h * (pushes ? FMA(t->h, stiffness, damping) : damping);
        float share = inverse_or_zero(FMA(drag, fixed->response, 1.0f));
        next = FMA(drag * share, FMA(fixed->response, state->impulse, -speed),
                   -t->h * (stiffness * share) * state->stretch);
    } else {
        next = FMA(-inverse_or_zero(fixed->response), speed, state->impulse);
    }
    row_bounds bounds = substep_bounds(row, t);
    next = clamped(fixed->response > 0.0f ? next : 0.0f, bounds.lower, bounds.upper);
    float change = next - state->impulse;
    state->impulse = next;
    return change;
}

/* The speed of the impact that the row has within `time`, or 0. Only a row that can give any
 * impulse starts one. */
MATH float row_arrival(const row_law *row, float speed, float time)
{
    const row_fixed *fixed = &row->fixed;
    bool unbounded = (speed < 0.0f ? fixed->upper : -fixed->lower) > FLT_MAX;
    bool arrives = unbounded && !(fixed->flags & ROW_SPRUNG) && row_gap(row) <= ABS(speed) * time;
    return arrives && ABS(speed) > fixed->impact_speed ? ABS(speed) : 0.0f;
}

/* A visit of PASS_IMPACT. A spring has no time to act. A bounded
 * row can give what the substeps that are left would, unless it is at a bound already. */
MATH float row_impact(const row_time *t, float over, bool first_substep, row_law *row, float speed)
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
    speed = FMA(limit_side(fixed) * row_gap(row), t->inverse_h, speed);
    float next =
        clamped(FMA(-over * inverse_or_zero(fixed->response), speed, state->impact), lower, upper);
    float change = next - state->impact;
    state->impact = next;
    return change;
}

/* What such a change did to the row's rate, beyond rounding. */
MATH float row_stir(const row_law *row, float change)
{
    return (ABS(change) - 0x1p-20f * ABS(row->state.impact)) * row->fixed.response;
}

/* Ends the pushes of a substep. Returns the speed of an impact that is due before the next ends. */
MATH float row_close_substep(row_law *row, const row_time *t, float speed)
{
    float due =
        row_gap(row) > 0.0f ? row_arrival(row, speed, (1.0f + JOINING_SUBSTEPS) * t->h) : 0.0f;
    row->state.marks = MARK_MOVED | MARK_CLOSED | (due > 0.0f ? MARK_STRUCK : 0);
    return due;
}

#endif
