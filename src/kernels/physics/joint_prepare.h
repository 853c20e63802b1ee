/* Turns a typed joint's axes into what the sweeps solve, and finds the substeps that it needs. */
#ifndef B3SOLVER_PHYSICS_JOINT_PREPARE_H
#define B3SOLVER_PHYSICS_JOINT_PREPARE_H

#include "physics/joint.h"
#include "physics/joint_place.h"
#include "physics/row_prepare.h"

/* A joint's errors add up along a limb, and its angles swing all that lies beyond. So it may give
 * only this share of what a contact may. */
#define JOINT_GIVE_SHARE 0.25f

/* A spring's own force gives in series with it. That may be this share of its stretch, but need not
 * be less than the second share of what a joint may give. */
#define SPRING_GIVE_SHARE 0.02f
#define LEAST_GIVE_SHARE 0.0625f

/* What the last step kept for an element. */
typedef struct element_warm {
    float force, error;
} element_warm;

MATH joint_frame frame_in_world(joint_frame own, quaternion of_body)
{
    joint_frame made = {rotated(of_body, own.lever),
                        unit_quaternion(quaternion_times(of_body, own.rotation))};
    return made;
}

/* `apart` is from A's centre of mass to B's. */
MATH void start_joint(const step_constants *k, GLOBAL typed_joint *joint, const joint_input *in,
                      vec3 apart, quaternion of_a, quaternion of_b, const joint_report *last)
{
    joint_shape shape = {frame_in_world(in->frame_a, of_a),
                         frame_in_world(in->frame_b, of_b),
                         vec3_zero(),
                         in->geometry,
                         in->gear_ratio,
                         0};
    vec3 from_a = vec3_neg(shape.a.lever), to_b = shape.b.lever;
    bool b_first = vec3_dot(to_b, to_b) > vec3_dot(from_a, from_a); /* the world's may be huge */
    shape.gap =
        vec3_add(vec3_add(vec3_add(apart, b_first ? to_b : from_a), b_first ? from_a : to_b),
                 in->gap_correction);
    const wrench none = {vec3_zero(), vec3_zero()};
    joint->shape = shape;
    joint->marks = last->broken ? MARK_BROKEN : 0;
    joint->locked = joint->element_count = 0;
    joint->most_impulse = in->break_force * k->dt;
    joint->most_angular_impulse = in->break_torque * k->dt;
    joint->impulse = joint->impact = no_impulse();
    joint->total = none;
    joint->position = last->position;
}

MATH joint_element new_element(u32 number, u32 axis, float lower, float upper, element_warm warm)
{
    joint_element made = {{{0.0f, 0.0f, lower, upper, 0.0f, 0.0f, FLT_MAX, 0},
                           {warm.force, warm.error, 0.0f, 0, 0.0f, 0.0f, 0.0f, 0.0f}},
                          number,
                          axis,
                          1.0f,
                          0.0f,
                          0.0f,
                          0.0f,
                          0.0f,
                          0.0f};
    return made;
}

/* A limit keeps its side as the sign of its force. */
MATH joint_element new_limit(u32 number, u32 axis, float lower, float upper, float bounce,
                             element_warm warm)
{
    joint_element made = new_element(number, axis, 0.0f, INFINITY, warm);
    made.law.state.impulse = ABS(warm.force);
    made.weight = warm.force < 0.0f ? -1.0f : 1.0f;
    made.lower = lower;
    made.upper = upper;
    made.given = bounce;
    return made;
}

MATH joint_element new_brake(const step_constants *k, u32 number, u32 axis, float most_force,
                             element_warm warm)
{
    warm.force = clamped(warm.force, -most_force, most_force);
    joint_element made = new_element(number, axis, -most_force * k->dt, most_force * k->dt, warm);
    made.law.fixed.flags = ROW_VELOCITY_ONLY;
    return made;
}

/* A damper that has a speed to reach pulls as the spring would from a little further on. */
MATH joint_element new_drive(const step_constants *k, u32 axis, const axis_input *in,
                             element_warm warm)
{
    joint_element made = new_brake(k, ELEMENT_DRIVE + axis, axis, in->max_force, warm);
    row_fixed *fixed = &made.law.fixed;
    float lead = in->damping * inverse_or_zero(in->stiffness) * in->target_velocity;
    fixed->stiffness = in->stiffness;
    fixed->damping = made.given = in->damping;
    fixed->target = in->stiffness > 0.0f ? 0.0f : in->target_velocity;
    made.lower = in->target_position + lead;
    fixed->flags = in->stiffness > 0.0f ? ROW_SPRUNG
                   : in->damping > 0.0f ? ROW_SPRUNG | ROW_VELOCITY_ONLY
                                        : ROW_VELOCITY_ONLY;
    return made;
}

/* A motor stops at a limit. Were it to push on, its whole force would load the island for nothing.
 */
MATH float speed_within_limits(const step_constants *k, const axis_input *in, float position)
{
    return clamped(in->target_velocity, lesser((in->lower - position) * k->inverse_dt, 0.0f),
                   greater((in->upper - position) * k->inverse_dt, 0.0f));
}

/* NaN if the limits leave room for a whole turn. */
MATH float centre_of_limits(const axis_input *in)
{
    return in->upper - in->lower < 2.0f * HALF_TURN ? FMA(0.5f, in->upper - in->lower, in->lower)
                                                    : NAN;
}

MATH float body_radius(const body_state *body)
{
    vec3 m = body->inverse_mass;
    return SQRT((m.x + m.y + m.z) * inverse_or_zero(sym3_trace(body->inverse_inertia)));
}

/* The distance by which a body's give is judged, or 0 for one that cannot move. */
MATH float reach_of_end(const step_constants *k, const body_state *body, vec3 lever)
{
    vec3 m = body->inverse_mass;
    float reach = greater(body_radius(body), vec3_length(lever));
    return m.x + m.y + m.z + sym3_trace(body->inverse_inertia) == 0.0f ? 0.0f
           : reach > 0.0f                                              ? reach
                                                                       : usual_size(k);
}

/* The strain, in radians or in reaches, that these forces give a body in a unit of time squared. A
 * body with no other constraint follows the joint exactly, and gives nothing. */
MATH float strain_of_end(const row_drive *drive, const body_state *pushed, float reach, wrench on,
                         vec3 lever)
{
    if (drive->degree == 1.0f)
        return 0.0f;
    vec3 torque = vec3_add_cross(on.torque, lever, on.force);
    float strain =
        FMA(vec3_length(vec3_mul(pushed->inverse_mass, on.force)), inverse_or_zero(reach),
            vec3_length(sym3_times(pushed->inverse_inertia, torque)));
    return strain * greater(drive->degree * (1.0f / USUAL_DEGREE), 1.0f);
}

/* The force that could come of a body's weight, and of its swinging round the joint after a blow of
 * this speed. */
MATH float foreseen_force(const row_drive *drive, vec3 lever, float reach, float blow)
{
    vec3 m = drive->whole.inverse_mass;
    float speed = blow + vec3_length(vec3_cross(drive->whole.angular, lever));
    return FMA(speed * speed, inverse_or_zero(reach), vec3_length(drive->acceleration.linear)) *
           inverse_or_zero(greater(m.x, greater(m.y, m.z)));
}

/* What the joint's springs and dampers could come to give in this step. */
MATH axis_values foreseen_drives(const step_constants *k, GLOBAL const typed_joint *joint,
                                 const axis_values *speeds, float blow)
{
    axis_values forces = axis_values_of(vec3_zero(), vec3_zero());
    for (u32 i = 0; i < joint->element_count; i++) {
        joint_element element = joint->elements[i];
        const row_fixed *fixed = &element.law.fixed;
        float speed =
            ABS(element_speed(&element, speeds)) + blow / length_of_axis(joint->size, element.axis);
        if (fixed->flags & ROW_SPRUNG)
            forces.of[element.axis] =
                lesser(FMA(fixed->stiffness, FMA(speed, k->dt, ABS(element.law.state.stretch)),
                           element.given * speed),
                       fixed->upper * k->inverse_dt);
    }
    return forces;
}

/* The strain of each spring's force, scaled up by how much less than the joint it may give. */
MATH float strain_of_springs(GLOBAL const typed_joint *joint, const joint_jacobian *j,
                             const row_drive *drive_a, const body_state *a, float reach_a,
                             const row_drive *drive_b, const body_state *b, float reach_b)
{
    float most = 0.0f;
    for (u32 i = 0; i < joint->element_count; i++) {
        GLOBAL const joint_element *element = joint->elements + i;
        if (element->law.fixed.stiffness == 0.0f)
            continue;
        axis_values forces = axis_values_of(vec3_zero(), vec3_zero());
        forces.of[element->axis] = element->law.state.impulse;
        wrench load = wrench_on_b(j, &forces, 1.0f);
        float stretch = ABS(element->law.state.stretch) *
                        (element->axis < FIRST_ANGLE ? inverse_or_zero(joint->size) : 1.0f);
        float share = greater(stretch * (SPRING_GIVE_SHARE / (MOST_GIVE * JOINT_GIVE_SHARE)),
                              LEAST_GIVE_SHARE);
        most = greater(greater(strain_of_end(drive_a, a, reach_a, load, j->lever_a),
                               strain_of_end(drive_b, b, reach_b, load, j->lever_b)) /
                           share,
                       most);
    }
    return most;
}

MATH void set_impact_speeds(const step_constants *k, GLOBAL typed_joint *joint, float acceleration)
{
    joint->impact_speed = lane_float(impact_speed(k, acceleration, joint->size), 0);
    for (u32 i = 0; i < joint->element_count; i++) {
        joint_element element = joint->elements[i];
        if (!is_limit(&element))
            continue;
        row_fixed *fixed = &element.law.fixed;
        float length = length_of_axis(joint->size, element.axis);
        float force = element.law.state.impulse;
        fixed->impact_speed =
            FMA(IMPACT_STEPS * k->dt * force, fixed->response, joint->impact_speed / length);
        if (element.given > 0.0f)
            fixed->impact_speed = lesser(k->bounce_threshold, fixed->impact_speed);
        fixed->flags |=
            force != 0.0f ? float_bits(CUSHION_SHARE * joint->size / length) & ~ROW_FLAGS : 0;
        joint->elements[i].law.fixed = *fixed;
    }
}

/* For a joint that has been placed. `a` and `b` have any split of their mass applied. */
MATH demand joint_demand(const step_constants *k, GLOBAL typed_joint *joint, float remembered,
                         const body_state *a, const row_drive *drive_a, const body_state *b,
                         const row_drive *drive_b)
{
    joint_jacobian j = joint->jacobian;
    axis_values forces = joint->impulse.axes;
    float reach_a = reach_of_end(k, a, j.lever_a), reach_b = reach_of_end(k, b, j.lever_b);
    joint->size = reach_a > 0.0f && (reach_a < reach_b || reach_b == 0.0f) ? reach_a : reach_b;
    float spin = greater(substeps_for_spin(k, a->angular), substeps_for_spin(k, b->angular));
    axis_values pulled = joint_rates(&j, drive_a->acceleration, drive_b->acceleration);
    float pull = greater(vec3_length(drive_a->acceleration.linear),
                         vec3_length(drive_b->acceleration.linear)) +
                 fastest_locked(joint, &pulled);
    axis_values bend = joint->bend; /* which a change of substep or of spin leaves out of date */
    set_impact_speeds(k, joint, FMA(fastest_locked(joint, &bend), k->inverse_dt, pull));
    axis_values speeds = joint_speeds(joint, &j, true, a, b);
    joint_news news = joint_look(k, joint, &speeds, k->dt / (float)k->least_substeps, false);

    /* The last step's forces tell nothing of a joint that is new, or has just been struck. Its load
     * is then foreseen, along each axis in turn. */
    bool foresees = remembered == 0.0f || news.speed > 0.0f;
    float force = greater(foreseen_force(drive_a, j.lever_a, reach_a, news.speed),
                          foreseen_force(drive_b, j.lever_b, reach_b, news.speed));
    wrench load = wrench_on_b(&j, &forces, 1.0f);
    float strain = strain_of_springs(joint, &j, drive_a, a, reach_a, drive_b, b, reach_b);
    for (u32 i = 0; i < (foresees ? 5 : 1); i++) {
        strain = greater(greater(strain_of_end(drive_a, a, reach_a, load, j.lever_a),
                                 strain_of_end(drive_b, b, reach_b, load, j.lever_b)),
                         strain);
        load.force = vec3_make(i == 0 ? force : 0.0f, i == 1 ? force : 0.0f, i == 2 ? force : 0.0f);
        load.torque = vec3_zero();
        if (i == 3) {
            forces = foreseen_drives(k, joint, &speeds, news.speed);
            load = wrench_on_b(&j, &forces, 1.0f);
        }
    }
    demand made = {wgreater(substeps_for_load(k, strain, JOINT_GIVE_SHARE), spin), remembered,
                   news.speed > 0.0f ? EVERY_LANE : (mask)0};
    return made;
}

#endif
