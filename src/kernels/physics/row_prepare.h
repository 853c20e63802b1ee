/* Turns a row into the constraint that the sweeps solve, and its result into a warm start. */
#ifndef B3SOLVER_PHYSICS_ROW_PREPARE_H
#define B3SOLVER_PHYSICS_ROW_PREPARE_H

#include "physics/row.h"

#define SLACK_KEPT 0.95f /* in a step: see slack_to_keep */

/* How much the row changes when a body turns by a radian or moves by its own radius. FLT_MAX if the
 * body cannot change it. */
MATH real row_reach(const step_constants *k, const contact_body *body, wvec3 linear, wvec3 angular)
{
    real radius = squared_radius(body->inverse_mass, body->inverse_inertia);
    real reach = FMA(PICK(radius > 0.0f, radius, WIDE(usual_size(k) * usual_size(k))),
                     wvec3_dot(linear, linear), wvec3_dot(angular, angular));
    return PICK(row_response(body, linear, angular) > 0.0f, SQRT(reach), WIDE(FLT_MAX));
}

/* The force with which a body's own acceleration pulls on the row. */
MATH real row_pull(const row_drive *drive, wvec3 linear, wvec3 angular)
{
    return -wvec3_add_dot(wvec3_dot(linear, drive->acceleration.linear), angular,
                          drive->acceleration.angular) *
           winverse_or_zero(row_response(&drive->whole, linear, angular));
}

MATH real row_acceleration(const row_drive *drive, wvec3 linear, wvec3 angular)
{
    wmotion a = drive->acceleration;
    return SQRT(FMA(wvec3_dot(linear, linear), wvec3_dot(a.linear, a.linear),
                    wvec3_dot(angular, angular) * wvec3_dot(a.angular, a.angular)));
}

/* Unlike a contact's, this spring must not stiffen with the substeps. It may be stretched far, and
 * its force would then raise the count that raises the force. */
MATH void soften_row(const step_constants *k, mask lanes, row_fixed *row)
{
    real scale = k->joint.frequency * winverse_or_zero(row->response);
    row->stiffness = PICK(lanes, scale * k->joint.frequency, row->stiffness);
    row->damping = PICK(lanes, scale * 2.0f * k->joint.damping_ratio, row->damping);
}

/* `a` and `b` have any split of their mass applied. `warm` is zero if the call has none. */
MATH joint_row row_prepare(const step_constants *k, const row_input *in, row_warm warm,
                           const contact_body *a, const contact_body *b)
{
    mask has_position = not has_marks(in->flags, ROW_VELOCITY_ONLY);
    real response =
        row_response(a, in->linear_a, in->angular_a) + row_response(b, in->linear_b, in->angular_b);
    real mobility =
        row_mobility(a, in->linear_a, in->angular_a) + row_mobility(b, in->linear_b, in->angular_b);
    real zero = WIDE(0.0f), stiffness = only_in(has_position, in->stiffness);
    mask sprung = stiffness > 0.0f or in->damping > 0.0f;
    mask soft = not sprung and has_position and lanes_if(k->joint.frequency > 0.0f);
    joint_row row = {{in->linear_a, in->angular_a, in->linear_b, in->angular_b},
                     {{in->target_velocity, only_in(response > 0x1p-32f * mobility, response),
                       in->lower_impulse, in->upper_impulse, stiffness, in->damping, zero,
                       with_marks(with_marks(in->flags, ROW_SPRUNG, sprung), ROW_SOFT, soft)},
                      {zero, zero, zero, zero},
                      {zero, zero, zero, zero}}};
    if (ANY(soft))
        soften_row(k, soft, &row.law.fixed);
    row_state *state = &row.law.state;
    state->impulse =
        only_in(row.law.fixed.response > 0.0f,
                wclamped(warm.force * recall_pace(k, wgreater(warm.pace, zero)).force_share,
                         in->lower_impulse * k->inverse_dt, in->upper_impulse * k->inverse_dt));
    real stretch = in->position_error - warm.error;
    mask pulls = limit_side(&row.law.fixed) * stretch > 0.0f; /* which a limit's spring cannot */
    mask stretched = has_position and (sprung or soft) and not pulls;
    real slack =
        only_in(not(sprung or soft), wclamped(warm.error, wlesser(in->position_error, zero),
                                              wgreater(in->position_error, zero)));
    state->error = PICK(has_position and not stretched, in->position_error - slack, warm.error);
    state->stretch = only_in(stretched, stretch);
    return row;
}

/* Also sets the row's impact speed. A turning joint starts each step with a speed that its force
 * makes up for, which is no impact. */
MATH demand row_demand(const step_constants *k, joint_row *row, row_warm warm,
                       const contact_body *a, const row_drive *drive_a, const contact_body *b,
                       const row_drive *drive_b)
{
    const row_jacobian *along = &row->jacobian;
    row_fixed *fixed = &row->law.fixed;
    real size = wlesser(row_reach(k, a, along->linear_a, along->angular_a),
                        row_reach(k, b, along->linear_b, along->angular_b));
    real pull = wgreater(row_acceleration(drive_a, along->linear_a, along->angular_a),
                         row_acceleration(drive_b, along->linear_b, along->angular_b));
    real speed = row_speed(row, a, b), force = ABS(row->law.state.impulse);
    real lower = fixed->lower * k->inverse_dt, upper = fixed->upper * k->inverse_dt;
    real pulled =
        wgreater(ABS(wclamped(row_pull(drive_a, along->linear_a, along->angular_a), lower, upper)),
                 ABS(wclamped(row_pull(drive_b, along->linear_b, along->angular_b), lower, upper)));
    mask near = row_gap(&row->law) <= k->dt * FMA(WIDE(k->dt), pull, ABS(speed));
    give_cushion(&row->law, CUSHION_SHARE * size);
    real load = PICK(force == 0.0f and near, pulled, force) * fixed->response *
                crowding(drive_a->degree, row_response(a, along->linear_a, along->angular_a),
                         drive_b->degree, row_response(b, along->linear_b, along->angular_b));
    fixed->impact_speed = impact_speed(k, pull + force * fixed->response, size);
    demand made = {substeps_for_load(k, load, size),
                   recall_pace(k, wgreater(warm.pace, WIDE(0.0f))).substeps,
                   row_arrival(&row->law, speed, WIDE(k->dt / (float)k->least_substeps)) > 0.0f};
    return made;
}

/* `wanted`, here and below, is from wanted_substeps. */
MATH real force_to_keep(const step_constants *k, real force, real before, real wanted)
{
    real share = share_of_new_force(k, wanted);
    return PICK(share < 1.0f, FMA(share, force - before, before), force);
}

/* A rigid row's error holds energy in proportion to the stiffness, so a rising count would add to
 * it. The share of the error that makes up for that is set aside as slack, and taken up slowly.
 * It never counts for more than the error that the caller gives. */
MATH real slack_to_keep(real error, row_warm before, real pace)
{
    real share =
        wgreater(FMA(-PACE_CHANGE * pace, winverse_or_zero(before.pace), WIDE(1.0f)), WIDE(0.0f));
    real slack = FMA(share, error, SLACK_KEPT * before.error);
    return only_in(before.pace > 0.0f and ABS(slack) > 0x1p-60f, slack);
}

MATH row_warm remember_row(const step_constants *k, const row_law *row, row_warm before,
                           real inverse_h, real wanted)
{
    real pace = k->dt * winverse_or_zero(wanted), error = row->state.error;
    error = PICK(has_marks(row->fixed.flags, ROW_VELOCITY_ONLY | ROW_SPRUNG | ROW_SOFT), error,
                 slack_to_keep(error, before, pace));
    row_warm after = {force_to_keep(k, row->state.impulse * inverse_h, before.force, wanted), pace,
                      only_in(row_gap(row) == 0.0f, error), WIDE(0.0f)};
    return after;
}

#endif
