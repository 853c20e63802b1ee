/* The law of one scalar constraint: a general row, or a limit, drive or friction of a typed joint.
 * It is told its speed, and answers with a change of impulse.
 *
 * Every one is rigid, and has an error that is pushed out as overlap is. A spring or damper is a
 * massless one in series with that, so the row's position is the sum of the error and the spring's
 * stretch. */
#ifndef B3SOLVER_PHYSICS_ROW_LAW_H
#define B3SOLVER_PHYSICS_ROW_LAW_H

#include "physics/joint_end.h"
#include "physics/passes.h"
#include "physics/substeps.h"

#define ROW_VELOCITY_ONLY 0x1u /* B3SOLVER_ROW_VELOCITY_ONLY */
/* The solver's own flags. */
#define ROW_SPRUNG 0x2u /* it has a stiffness or damping of its own */
#define ROW_SOFT 0x4u   /* it has those of joint_hertz, and relaxes as a rigid row does */
#define ROW_FLAGS 0xFu

typedef struct row_fixed {
    real target;
    real response;     /* 0 if no impulse can change its rate */
    real lower, upper; /* over the whole step */
    real stiffness, damping;
    real impact_speed;
    real flags; /* ROW_* in the low bits of the cushion: see ERROR_SPEED */
} row_fixed;

typedef struct row_state {
    real impulse; /* of the current substep; a force until PASS_WARM */
    real error, stretch;
    real marks; /* MARK_* */
} row_state;

typedef struct row_sums {
    real impact, total;
    real spent_below, spent_above; /* what impacts have taken from each later substep's bounds */
} row_sums;

typedef struct row_law {
    row_fixed fixed;
    row_state state;
    row_sums sums;
} row_law;

/* An island's substep, and its place in the step. */
typedef struct row_time {
    real h, inverse_h, kept, push_rate;
    real substeps, substeps_left;
} row_time;

/* 1 for a limit that can only push, -1 for one that can only pull, and otherwise 0. */
MATH real limit_side(const row_fixed *row)
{
    real side = PICK(row->lower == 0.0f, WIDE(1.0f), only_in(row->upper == 0.0f, WIDE(-1.0f)));
    return only_in(not has_marks(row->flags, ROW_VELOCITY_ONLY), side);
}

/* How far a limit is on its free side, or 0. */
MATH real row_gap(const row_law *row)
{
    return wgreater(limit_side(&row->fixed) * row->state.error, WIDE(0.0f));
}

/* Only a row that carries a force has one. */
MATH void give_cushion(row_law *row, real cushion)
{
    wu32 bits = real_bits(only_in(row->state.impulse != 0.0f, cushion)) & ~ROW_FLAGS;
    row->fixed.flags = bits_real(real_bits(row->fixed.flags) | bits);
}

typedef struct row_bounds {
    real lower, upper;
} row_bounds;

/* Most bounds are 0 or infinite, and a GPU is very slow to divide those. */
MATH real bound_of_substep(real bound, const row_time *t)
{
    return ANY(bound != 0.0f and finite_lanes(bound)) ? bound / t->substeps : bound;
}

MATH row_bounds substep_bounds(const row_law *row, const row_time *t)
{
    real lower = bound_of_substep(row->fixed.lower, t),
         upper = bound_of_substep(row->fixed.upper, t);
    row_bounds bounds = {wlesser(lower + row->sums.spent_below, wgreater(lower, WIDE(0.0f))),
                         wgreater(upper - row->sums.spent_above, wlesser(upper, WIDE(0.0f)))};
    return bounds;
}

/* Brings the row up to date with the latest move, if it is not. A row that was at a bound could not
 * hold, so its slip is no error; but a position, or a limit's gap, is one whatever the force. */
MATH void row_follow(const row_time *t, row_law *row, real moved)
{
    const row_fixed *fixed = &row->fixed;
    row_state *state = &row->state;
    mask behind = has_marks(state->marks, MARK_MOVED);
    if (!ANY(behind))
        return;
    state->marks = with_marks(state->marks, MARK_MOVED, NO_LANE);
    real stiffness = fixed->stiffness, damping = fixed->damping;
    moved = FMA(-t->h, fixed->target, moved);
    real stretched = -FMA(t->h * stiffness, state->stretch, state->impulse) *
                     winverse_or_zero(FMA(t->h, stiffness, damping));
    row_bounds bounds = substep_bounds(row, t);
    mask holds = state->impulse > bounds.lower and state->impulse < bounds.upper;
    mask is_open = state->impulse == 0.0f and limit_side(fixed) != 0.0f;
    mask slips = not(holds or is_open) and has_marks(fixed->flags, ROW_VELOCITY_ONLY | ROW_SPRUNG);
    stretched = PICK(slips, FMA(1.0f - t->kept, state->error, moved), stretched);
    state->error = PICK(behind, state->error + (moved - stretched), state->error);
    state->stretch = PICK(behind, state->stretch + stretched, state->stretch);
}

/* Moves an impact's impulse to the total, and takes it from the substeps that are left. */
MATH void row_settle_impact(row_law *row, const row_time *t)
{
    row_sums *sums = &row->sums;
    if (!ANY(sums->impact != 0.0f))
        return;
    real each = sums->impact * winverse_or_zero(t->substeps_left);
    sums->spent_above += wgreater(each, WIDE(0.0f));
    sums->spent_below -= wlesser(each, WIDE(0.0f));
    sums->total += sums->impact;
    sums->impact = WIDE(0.0f);
}

/* The bodies have had the faded impulse already: see body_restart. */
MATH void row_open_substep(row_law *row, const row_time *t)
{
    row_state *state = &row->state;
    mask closed = has_marks(state->marks, MARK_CLOSED);
    row_settle_impact(row, t);
    state->marks = with_marks(state->marks, MARK_CLOSED, NO_LANE);
    row->sums.total += only_in(closed, state->impulse);
    state->impulse = PICK(closed, state->impulse * t->kept, state->impulse);
}

/* A visit of PASS_PUSH or PASS_RELAX. A spring is implicit in the push; after the move it has its
 * new stretch, and only the damper is left to solve for. */
MATH real row_solve(bool pushes, const row_time *t, row_law *row, real speed)
{
    const row_fixed *fixed = &row->fixed;
    row_state *state = &row->state;
    real cushion = bits_real(real_bits(fixed->flags) & ~ROW_FLAGS), side = limit_side(fixed);
    mask springs = has_marks(fixed->flags, pushes ? ROW_SPRUNG | ROW_SOFT : ROW_SPRUNG);
    mask rests = NO_LANE;
    if (pushes)
        speed += PICK(side == 0.0f, state->error * t->push_rate,
                      side * ERROR_SPEED(t, side * state->error, cushion));
    else /* for the damping, see drive_damping */
        rests = (row_gap(row) > cushion and state->impulse == 0.0f) or
                has_marks(state->marks, MARK_STRUCK) or (springs and fixed->damping < 0.0f);
    if (ALL(rests))
        return WIDE(0.0f);
    real next = WIDE(0.0f);
    if (!ALL(springs))
        next = FMA(-winverse_or_zero(fixed->response), speed, state->impulse);
    if (ANY(springs)) {
        real stiffness = fixed->stiffness, damping = fixed->damping;
        real drag = t->h * (pushes ? FMA(t->h, stiffness, damping) : damping);
        real share = winverse_or_zero(FMA(drag, fixed->response, WIDE(1.0f)));
        next = PICK(springs,
                    FMA(drag * share, FMA(fixed->response, state->impulse, -speed),
                        -t->h * (stiffness * share) * state->stretch),
                    next);
    }
    row_bounds bounds = substep_bounds(row, t);
    next = wclamped(only_in(fixed->response > 0.0f, next), bounds.lower, bounds.upper);
    real change = only_in(not rests, next - state->impulse);
    state->impulse = PICK(rests, state->impulse, next);
    return change;
}

/* The speed of the impact that the row has within `time`, or 0. Only a row that can give any
 * impulse starts one. */
MATH real row_arrival(const row_law *row, real speed, real time)
{
    const row_fixed *fixed = &row->fixed;
    mask unbounded = PICK(speed < 0.0f, fixed->upper, -fixed->lower) > FLT_MAX;
    mask arrives =
        unbounded and not has_marks(fixed->flags, ROW_SPRUNG) and row_gap(row) <= ABS(speed) * time;
    return only_in(arrives and ABS(speed) > fixed->impact_speed, ABS(speed));
}

/* A spring has no time to act in an impact. */
MATH mask rests_in_impacts(const row_fixed *row)
{
    return has_marks(row->flags, ROW_SPRUNG) or row->lower > 0.0f or row->upper < 0.0f;
}

/* A bounded row can give what the substeps that are left would, unless it is at a bound already. */
MATH row_bounds impact_bounds(const row_law *row, const row_time *t, bool first_substep)
{
    const row_fixed *fixed = &row->fixed;
    row_bounds bounds = substep_bounds(row, t);
    real impulse = first_substep ? row->state.impulse * t->h : row->state.impulse;
    real lower = only_in(bounds.lower < 0.0f and impulse > HOLDING_SHARE * bounds.lower,
                         bounds.lower * t->substeps_left);
    real upper = only_in(bounds.upper > 0.0f and impulse < HOLDING_SHARE * bounds.upper,
                         bounds.upper * t->substeps_left);
    row_bounds made = {PICK(fixed->lower < -FLT_MAX, fixed->lower, lower),
                       PICK(fixed->upper > FLT_MAX, fixed->upper, upper)};
    return made;
}

/* A visit of PASS_IMPACT. */
MATH real row_impact(const row_time *t, float over, bool first_substep, row_law *row, real speed)
{
    const row_fixed *fixed = &row->fixed;
    row_bounds bounds = impact_bounds(row, t, first_substep);
    mask rests = rests_in_impacts(fixed);
    speed = FMA(limit_side(fixed) * row_gap(row), t->inverse_h, speed);
    real before = row->sums.impact;
    real next = wclamped(FMA(-over * winverse_or_zero(fixed->response), speed, before),
                         bounds.lower, bounds.upper);
    row->sums.impact = PICK(rests, before, next);
    return only_in(not rests, next - before);
}

/* What such a change did to the row's rate, beyond rounding. */
MATH real row_stir(const row_law *row, real change)
{
    return (ABS(change) - 0x1p-20f * ABS(row->sums.impact)) * row->fixed.response;
}

/* Ends the pushes of a substep. Returns the speed of an impact that is due before the next ends. */
MATH real row_close_substep(row_law *row, const row_time *t, real speed)
{
    real due =
        only_in(row_gap(row) > 0.0f, row_arrival(row, speed, (1.0f + JOINING_SUBSTEPS) * t->h));
    row->state.marks =
        with_marks(bits_real(WIDE_WORD(MARK_MOVED | MARK_CLOSED)), MARK_STRUCK, due > 0.0f);
    return due;
}

#endif
