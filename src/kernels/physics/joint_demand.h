/* The substeps that a typed joint needs, and the speed that counts as an impact for it. */
#ifndef B3SOLVER_PHYSICS_JOINT_DEMAND_H
#define B3SOLVER_PHYSICS_JOINT_DEMAND_H

#include "physics/joint.h"

/* A joint's errors add up along a limb, and its angles swing all that lies beyond. So it may give
 * only this share of what a contact may. */
#define JOINT_GIVE_SHARE 0.25f

/* A spring's own force gives in series with it. That may be this share of its stretch, but need not
 * be less than the second share of what a joint may give. */
#define SPRING_GIVE_SHARE 0.02f
#define LEAST_GIVE_SHARE 0.0625f

/* The distance by which a body's give is judged, or 0 for one that cannot move. */
MATH real reach_of_end(const step_constants *k, const contact_body *body, wvec3 lever)
{
    wvec3 m = body->inverse_mass;
    real reach = wgreater(SQRT(squared_radius(m, body->inverse_inertia)), wvec3_length(lever));
    return only_in(m.x + m.y + m.z + wsym3_trace(body->inverse_inertia) != 0.0f,
                   PICK(reach > 0.0f, reach, WIDE(usual_size(k))));
}

/* One of the joint's bodies. */
typedef struct loaded_end {
    contact_body pushed; /* with any split of its mass applied */
    row_drive drive;
    wvec3 lever;
    real reach;
} loaded_end;

/* The strain, in radians or in reaches, that these forces give a body in a unit of time squared. A
 * body with no other constraint follows the joint exactly, and gives nothing. */
MATH real strain_of_end(const loaded_end *end, const wrench *on)
{
    real degree = end->drive.degree;
    wvec3 torque = wvec3_add_cross(on->torque, end->lever, on->force);
    real strain = FMA(wvec3_length(wvec3_mul(end->pushed.inverse_mass, on->force)),
                      winverse_or_zero(end->reach),
                      wvec3_length(wsym3_times(end->pushed.inverse_inertia, torque)));
    return only_in(degree != 1.0f, strain * wgreater(degree * (1.0f / USUAL_DEGREE), WIDE(1.0f)));
}

MATH real strain_of_ends(const loaded_end *a, const loaded_end *b, wrench on)
{
    return wgreater(strain_of_end(a, &on), strain_of_end(b, &on));
}

/* The force that could come of a body's weight, and of its swinging round the joint after a blow of
 * this speed. */
MATH real foreseen_force(const loaded_end *end, real blow)
{
    const row_drive *drive = &end->drive;
    wvec3 m = drive->whole.inverse_mass;
    real speed = blow + wvec3_length(wvec3_cross(drive->whole.angular, end->lever));
    return FMA(speed * speed, winverse_or_zero(end->reach),
               wvec3_length(drive->acceleration.linear)) *
           winverse_or_zero(wgreater(m.x, wgreater(m.y, m.z)));
}

/* Notes what a spring or damper could come to give in this step. */
MATH void foresee_drive(const step_constants *k, const typed_joint *joint,
                        const joint_element *element, const axis_values *speeds, real blow,
                        axis_values *forces)
{
    const row_fixed *fixed = &element->law.fixed;
    real speed =
        ABS(element_speed(element, speeds)) + blow / length_of_element(&joint->header, element);
    real force = FMA(fixed->stiffness, FMA(speed, WIDE(k->dt), ABS(element->law.state.stretch)),
                     element->aims.given * speed);
    set_value_at(forces, has_marks(fixed->flags, ROW_SPRUNG), element->role.axis,
                 wlesser(force, fixed->upper * k->inverse_dt));
}

/* The strain of a spring's force, scaled up by how much less than the joint it may give. */
MATH real strain_of_spring(const typed_joint *joint, const joint_element *element,
                           const loaded_end *a, const loaded_end *b)
{
    mask sprung = element->law.fixed.stiffness != 0.0f;
    if (!ANY(sprung))
        return WIDE(0.0f);
    axis_values forces = no_values();
    set_value_at(&forces, EVERY_LANE, element->role.axis, element->law.state.impulse);
    real stretch =
        ABS(element->law.state.stretch) * PICK(element->role.axis < (float)FIRST_ANGLE,
                                               winverse_or_zero(joint->header.size), WIDE(1.0f));
    real share = wgreater(stretch * (SPRING_GIVE_SHARE / (MOST_GIVE * JOINT_GIVE_SHARE)),
                          WIDE(LEAST_GIVE_SHARE));
    wrench load = wrench_on_b(&joint->now.jacobian, &forces, WIDE(1.0f));
    return only_in(sprung, strain_of_ends(a, b, load) / share);
}

/* For a joint that has been placed. Sets its size and impact speed, and its ends' levers and
 * reaches. */
MATH void measure_joint(const step_constants *k, typed_joint *joint, loaded_end *a, loaded_end *b)
{
    const joint_jacobian *j = &joint->now.jacobian;
    a->lever = j->lever_a;
    b->lever = j->lever_b;
    a->reach = reach_of_end(k, &a->pushed, a->lever);
    b->reach = reach_of_end(k, &b->pushed, b->lever);
    joint->header.size =
        PICK(a->reach > 0.0f and (a->reach < b->reach or b->reach == 0.0f), a->reach, b->reach);
    axis_values pulled = joint_rates(j, a->drive.acceleration, b->drive.acceleration);
    real pull = wgreater(wvec3_length(a->drive.acceleration.linear),
                         wvec3_length(b->drive.acceleration.linear)) +
                fastest_locked(joint, &pulled);
    /* A change of substep or of spin leaves the bend out of date. */
    real acceleration = FMA(fastest_locked(joint, &joint->bias.bend), WIDE(k->inverse_dt), pull);
    joint->travel.impact_speed = impact_speed(k, acceleration, joint->header.size);
}

/* Sets a limit's impact speed and cushion. */
MATH void measure_element(const step_constants *k, const typed_joint *joint, joint_element *element)
{
    row_fixed *fixed = &element->law.fixed;
    real length = length_of_element(&joint->header, element);
    real speed = FMA(IMPACT_STEPS * k->dt * element->law.state.impulse, fixed->response,
                     joint->travel.impact_speed / length);
    speed = PICK(element->aims.given > 0.0f, wlesser(WIDE(k->bounce_threshold), speed), speed);
    fixed->impact_speed = PICK(is_limit(element), speed, fixed->impact_speed);
    give_cushion(&element->law,
                 only_in(is_limit(element), CUSHION_SHARE * joint->header.size / length));
}

/* The last step's forces tell nothing of a joint that is new, or has just been struck. Its load is
 * then foreseen, along each axis in turn, and from its `drives`. */
MATH real foreseen_strain(const typed_joint *joint, const loaded_end *a, const loaded_end *b,
                          real blow, const axis_values *drives, real strain)
{
    real zero = WIDE(0.0f), force = wgreater(foreseen_force(a, blow), foreseen_force(b, blow));
    for (u32 i = 0; i < 4; i++) {
        wrench load = {{i == 0 ? force : zero, i == 1 ? force : zero, i == 2 ? force : zero},
                       wvec3_zero()};
        if (i == 3)
            load = wrench_on_b(&joint->now.jacobian, drives, WIDE(1.0f));
        strain = wgreater(strain_of_ends(a, b, load), strain);
    }
    return strain;
}

MATH real substeps_for_joint(const step_constants *k, real strain, const loaded_end *a,
                             const loaded_end *b)
{
    return wgreater(substeps_for_load(k, strain, WIDE(JOINT_GIVE_SHARE)),
                    wgreater(a->drive.spin_substeps, b->drive.spin_substeps));
}

#endif
