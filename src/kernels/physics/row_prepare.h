/* Turns a row into the constraint that the sweeps solve, and its result into a warm start. */
#ifndef B3SOLVER_PHYSICS_ROW_PREPARE_H
#define B3SOLVER_PHYSICS_ROW_PREPARE_H

#include "physics/row.h"

/* How much the row changes when a body turns by a radian or moves by its own radius. FLT_MAX if the
 * body cannot change it. */
MATH float row_reach(const step_constants *k, const body_state *body, vec3 linear, vec3 angular)
{
    vec3 m = body->inverse_mass;
    float radius = (m.x + m.y + m.z) * inverse_or_zero(sym3_trace(body->inverse_inertia));
    float reach = FMA(radius > 0.0f ? radius : usual_size(k) * usual_size(k),
                      vec3_dot(linear, linear), vec3_dot(angular, angular));
    return row_response(body, linear, angular) > 0.0f ? SQRT(reach) : FLT_MAX;
}

/* What drives a body, apart from any split of its mass. */
typedef struct row_drive {
    body_state whole;
    motion acceleration;
    float degree; /* 0 if it is crowded, since the split then counts for that */
} row_drive;

/* The force with which a body's own acceleration pulls on the row. */
MATH float row_pull(const row_drive *drive, vec3 linear, vec3 angular)
{
    return -vec3_add_dot(vec3_dot(linear, drive->acceleration.linear), angular,
                         drive->acceleration.angular) *
           inverse_or_zero(row_response(&drive->whole, linear, angular));
}

MATH float row_acceleration(const row_drive *drive, vec3 linear, vec3 angular)
{
    motion a = drive->acceleration;
    return SQRT(FMA(vec3_dot(linear, linear), vec3_dot(a.linear, a.linear),
                    vec3_dot(angular, angular) * vec3_dot(a.angular, a.angular)));
}

/* `a` and `b` have any split of their mass applied. `warm` is zero if the call has none. */
MATH joint_row row_prepare(const step_constants *k, const row_input *in, row_warm warm,
                           const body_state *a, const body_state *b)
{
    bool has_position = !(in->flags & ROW_VELOCITY_ONLY);
    float response =
        row_response(a, in->linear_a, in->angular_a) + row_response(b, in->linear_b, in->angular_b);
    float mobility =
        row_mobility(a, in->linear_a, in->angular_a) + row_mobility(b, in->linear_b, in->angular_b);
    float stiffness = has_position ? in->stiffness : 0.0f;
    u32 softness = stiffness > 0.0f || in->damping > 0.0f      ? ROW_SPRUNG
                   : has_position && k->joint.frequency > 0.0f ? ROW_SOFT
                                                               : 0;
    joint_row row = {
        {in->linear_a, in->angular_a, in->linear_b, in->angular_b},
        {{in->target_velocity, response > 0x1p-32f * mobility ? response : 0.0f, in->lower_impulse,
          in->upper_impulse, stiffness, in->damping, 0.0f, in->flags | softness},
         {0.0f, 0.0f, 0.0f, 0, 0.0f, 0.0f, 0.0f, 0.0f}}};
    row_state *state = &row.law.state;
    state->impulse =
        row.law.fixed.response > 0.0f
            ? clamped(warm.force *
                          lane_float(recall_pace(k, WIDE(greater(warm.pace, 0.0f))).force_share, 0),
                      in->lower_impulse * k->inverse_dt, in->upper_impulse * k->inverse_dt)
            : 0.0f;
    state->error = has_position && !softness ? in->position_error : warm.error;
    if (has_position && softness) {
        state->stretch = in->position_error - warm.error;
        if (limit_side(&row.law.fixed) * state->stretch > 0.0f) { /* a limit's spring cannot pull */
            state->error = in->position_error;
            state->stretch = 0.0f;
        }
    }
    return row;
}

/* Also sets the row's impact speed. A turning joint starts each step with a speed that its force
 * makes up for, which is no impact. */
MATH demand row_demand(const step_constants *k, joint_row *row, row_warm warm, const body_state *a,
                       const row_drive *drive_a, const body_state *b, const row_drive *drive_b)
{
    const row_jacobian *along = &row->jacobian;
    row_fixed *fixed = &row->law.fixed;
    float size = lesser(row_reach(k, a, along->linear_a, along->angular_a),
                        row_reach(k, b, along->linear_b, along->angular_b));
    float pull = greater(row_acceleration(drive_a, along->linear_a, along->angular_a),
                         row_acceleration(drive_b, along->linear_b, along->angular_b));
    float speed = row_speed(row, a, b), force = ABS(row->law.state.impulse);
    float lower = fixed->lower * k->inverse_dt, upper = fixed->upper * k->inverse_dt;
    if (force == 0.0f && row_gap(&row->law) <= k->dt * FMA(k->dt, pull, ABS(speed)))
        force = greater(
            ABS(clamped(row_pull(drive_a, along->linear_a, along->angular_a), lower, upper)),
            ABS(clamped(row_pull(drive_b, along->linear_b, along->angular_b), lower, upper)));
    fixed->flags |=
        row->law.state.impulse != 0.0f ? float_bits(CUSHION_SHARE * size) & ~ROW_FLAGS : 0;
    real load =
        force * fixed->response *
        crowding(WIDE(drive_a->degree), WIDE(row_response(a, along->linear_a, along->angular_a)),
                 WIDE(drive_b->degree), WIDE(row_response(b, along->linear_b, along->angular_b)));
    fixed->impact_speed = lane_float(
        impact_speed(k, WIDE(pull + ABS(row->law.state.impulse) * fixed->response), WIDE(size)), 0);
    demand made = {
        substeps_for_load(k, load, WIDE(size)),
        recall_pace(k, WIDE(greater(warm.pace, 0.0f))).substeps,
        lanes_if(row_arrival(&row->law, speed, k->dt / (float)k->least_substeps) > 0.0f)};
    return made;
}

/* `wanted` is from wanted_substeps. */
MATH row_warm remember_row(const step_constants *k, const row_law *row, row_warm before,
                           float inverse_h, float wanted)
{
    float share = lane_float(share_of_new_force(k, WIDE(wanted)), 0),
          force = row->state.impulse * inverse_h;
    bool keeps_error =
        (row->fixed.flags & (ROW_VELOCITY_ONLY | ROW_SPRUNG | ROW_SOFT)) && row_gap(row) == 0.0f;
    row_warm after = {share < 1.0f ? FMA(share, force - before.force, before.force) : force,
                      k->dt * inverse_or_zero(wanted), keeps_error ? row->state.error : 0.0f, 0.0f};
    return after;
}

#endif
