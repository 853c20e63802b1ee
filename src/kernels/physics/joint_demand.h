/* The substeps that a typed joint needs, and the speed that counts as an impact for it. */
#ifndef B3SOLVER_PHYSICS_JOINT_DEMAND_H
#define B3SOLVER_PHYSICS_JOINT_DEMAND_H

#include "physics/joint.h"
#include "physics/row_prepare.h"

/* A joint's errors add up along a limb, and its angles swing all that lies beyond. So it may give
 * only this share of what a contact may. */
#define JOINT_GIVE_SHARE 0.25f

/* A spring's own force gives in series with it. That may be this share of its stretch, but need not
 * be less than the second share of what a joint may give. */
#define SPRING_GIVE_SHARE 0.02f
#define LEAST_GIVE_SHARE 0.0625f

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
    joint->impact_speed = lane_float(impact_speed(k, WIDE(acceleration), WIDE(joint->size)), 0);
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
    demand made = {wgreater(substeps_for_load(k, WIDE(strain), WIDE(JOINT_GIVE_SHARE)), WIDE(spin)),
                   WIDE(remembered), lanes_if(news.speed > 0.0f)};
    return made;
}

#endif
