/* Takes a typed joint's Jacobian, errors and masses from its bodies' poses, as a substep begins. */
#ifndef B3SOLVER_PHYSICS_JOINT_PLACE_H
#define B3SOLVER_PHYSICS_JOINT_PLACE_H

#include "physics/joint_records.h"

/* A spring that the substep follows well is nearly a force, which keeps its energy. It becomes
 * implicit, and so damped, as the period of a body on as many such springs as it has constraints
 * nears six substeps. The law finds the stretch from the implicit part, so that part times the
 * spring's phase in a substep must stay well above rounding. */
#define LEAST_IMPLICIT_TURN 0x1p-13f

/* A law's spring is wholly implicit, which acts as a damper. This takes that damper away again. */
MATH float drive_damping(const joint_element *drive, float degree, float h)
{
    const row_fixed *fixed = &drive->law.fixed;
    float pace = degree * h * h * fixed->stiffness * fixed->response;
    float least = LEAST_IMPLICIT_TURN * inverse_or_zero(SQRT(pace));
    float implicit = pace > 0.0f ? lesser(greater(pace * pace * pace, least), 1.0f) : 1.0f;
    return FMA((implicit - 1.0f) * h, fixed->stiffness, drive->given);
}

/* Only the side that the axis is nearer to acts. `ahead` is where the substep would take it. */
MATH void place_limit(joint_element *limit, float position, float ahead)
{
    float side = ahead - limit->lower < limit->upper - ahead ? 1.0f : -1.0f;
    limit->law.state.impulse = side == limit->weight ? limit->law.state.impulse : 0.0f;
    limit->weight = side;
    limit->law.state.error = side * (position - (side > 0.0f ? limit->lower : limit->upper));
}

/* The swing stays within an ellipse. `reach` is 1 on it, and grows in proportion to the swing. */
MATH void place_cone(joint_element *cone, float y, float z)
{
    float slope_y = y / (cone->lower * cone->lower), slope_z = z / (cone->upper * cone->upper);
    float reach = SQRT(FMA(y, slope_y, z * slope_z));
    float scale = inverse_or_zero(SQRT(FMA(slope_y, slope_y, slope_z * slope_z)));
    cone->weight = scale > 0.0f ? -slope_y * scale : 1.0f;
    cone->next_weight = -slope_z * scale;
    cone->law.state.error = scale > 0.0f ? (1.0f - reach) * reach * scale : cone->lower;
}

MATH void place_element(GLOBAL const typed_joint *joint, const axis_values *position,
                        const axis_values *rates, float h, joint_element *element)
{
    row_law *law = &element->law;
    float here = position->of[element->axis];
    if (element->number == ELEMENT_CONE)
        place_cone(element, here, position->of[CONE_AXIS + 1]);
    else if (is_limit(element))
        place_limit(element, here, FMA(h, rates->of[element->axis], here));
    axis_values own = joint->block.rows[element->axis],
                next = joint->block.rows[next_axis(element)];
    law->fixed.response = greater(FMA(element->weight, along_element(element, &own),
                                      element->next_weight * along_element(element, &next)),
                                  0.0f);
    law->state.impulse = law->fixed.response > 0.0f ? law->state.impulse : 0.0f;
    if (law->fixed.stiffness > 0.0f) {
        law->state.stretch = here - element->lower - law->state.error;
        law->fixed.damping = drive_damping(element, joint->degree, h);
    }
}

/* Gives angles their whole turns. A gear's has no pose to go by, and follows the moves. */
MATH axis_values joint_position(GLOBAL const typed_joint *joint, axis_values position)
{
    u32 geometry = joint->shape.geometry;
    for (u32 i = FIRST_ANGLE; i < JOINT_AXES; i++) {
        float centre = joint->centres.of[i], last = joint->position.of[i];
        if (geometry == GEOMETRY_GEAR)
            position.of[i] = last;
        else if (i == FIRST_ANGLE || (i == JOINT_AXES - 1 && geometry == GEOMETRY_EULER))
            position.of[i] = angle_near(position.of[i], is_finite(centre) ? centre : last);
    }
    return position;
}

MATH axis_values locked_pushes(const step_constants *k, GLOBAL const typed_joint *joint,
                               const axis_values *position, float push_rate)
{
    axis_values push;
    EACH_AXIS (i)
        push.of[i] = is_locked(joint->locked, i)
                         ? (position->of[i] - joint->centres.of[i]) * push_rate
                         : 0.0f;
    float share = lesser(k->max_push_speed * inverse_or_zero(vec3_length(lengths_of(&push))), 1.0f);
    return axis_values_of(vec3_scale(lengths_of(&push), share), angles_of(&push));
}

/* The bodies are taken to move as they did in the last substep. `rates` are those now. */
MATH axis_values joint_bend(const joint_shape *shape, const joint_pose *now,
                            const axis_values *rates, const row_time *t, const joint_end *a,
                            const joint_end *b)
{
    motion move_a = motion_scale(a->velocity, t->h), move_b = motion_scale(b->velocity, t->h);
    joint_pose middle = joint_pose_at(shape, moved_further(a->pose, motion_scale(move_a, 0.5f)),
                                      moved_further(b->pose, motion_scale(move_b, 0.5f)));
    axis_values later = joint_rates(&middle.jacobian, a->velocity, b->velocity);
    vec3 gained = lengths_gained(shape, &now->jacobian, now->position.of[0], move_a, move_b);
    return axis_values_of(vec3_sub(vec3_scale(gained, t->inverse_h), lengths_of(rates)),
                          vec3_sub(angles_of(&later), angles_of(rates)));
}

/* Also sums the carried impulses, after scaling them by `carried`. A pin's turns with its slower
 * body, for the time `since` it was placed. `a` and `b` give the masses. */
SHARED_CODE void place_joint(const step_constants *k, GLOBAL typed_joint *joint, const row_time *t,
                             float carried, float since, const joint_end *end_a,
                             const body_state *a, const joint_end *end_b, const body_state *b)
{
    joint_shape shape = joint->shape;
    joint_pose now = joint_pose_at(&shape, end_a->pose, end_b->pose);
    axis_values rates = joint_rates(&now.jacobian, end_a->velocity, end_b->velocity);
    axis_values position = joint_position(joint, now.position), sum;
    EACH_AXIS (i)
        sum.of[i] = is_locked(joint->locked, i) ? joint->impulse.axes.of[i] * carried : 0.0f;
    if (shape.pinned) {
        vec3 spin_a = end_a->velocity.angular, spin_b = end_b->velocity.angular;
        vec3 slower = vec3_dot(spin_a, spin_a) < vec3_dot(spin_b, spin_b) ? spin_a : spin_b;
        sum = axis_values_of(rotated(rotation_by(vec3_scale(slower, since)), lengths_of(&sum)),
                             angles_of(&sum));
    }
    joint->jacobian = now.jacobian;
    joint->bend = joint_bend(&shape, &now, &rates, t, end_a, end_b);
    joint->position = position;
    joint->push = locked_pushes(k, joint, &position, t->push_rate);
    joint->block = joint_block_of(&now.jacobian, joint->locked, a, b);
    for (u32 i = 0; i < joint->element_count; i++) {
        joint_element element = joint->elements[i];
        element.law.state.impulse *= carried;
        place_element(joint, &position, &rates, t->h, &element);
        add_along_element(&element, element.law.state.impulse, &sum);
        joint->elements[i] = element;
    }
    joint->impulse.axes = sum;
}

#endif
