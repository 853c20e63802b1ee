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
MATH real drive_damping(const joint_element *drive, real degree, real h)
{
    const row_fixed *fixed = &drive->law.fixed;
    real one = WIDE(1.0f), pace = degree * h * h * fixed->stiffness * fixed->response;
    real least = LEAST_IMPLICIT_TURN * winverse_or_zero(SQRT(pace));
    real implicit = PICK(pace > 0.0f, wlesser(wgreater(pace * pace * pace, least), one), one);
    return FMA((implicit - 1.0f) * h, fixed->stiffness, drive->aims.given);
}

/* Only the side that the axis is nearer to acts. `ahead` is where the substep would take it. */
MATH void place_limit(joint_element *limit, mask lanes, real position, real ahead)
{
    row_state *state = &limit->law.state;
    mask low = ahead - limit->aims.lower < limit->aims.upper - ahead;
    real side = PICK(lanes, PICK(low, WIDE(1.0f), WIDE(-1.0f)), limit->role.weight);
    state->impulse = only_in(side == limit->role.weight, state->impulse);
    limit->role.weight = side;
    state->error = PICK(lanes, side * (position - PICK(low, limit->aims.lower, limit->aims.upper)),
                        state->error);
}

/* The swing stays within an ellipse. `reach` is 1 on it, and grows in proportion to the swing. */
MATH void place_cone(joint_element *cone, mask lanes, real y, real z)
{
    element_role *role = &cone->role;
    real across_y = cone->aims.lower, across_z = cone->aims.upper;
    real slope_y = y / (across_y * across_y), slope_z = z / (across_z * across_z);
    real reach = SQRT(FMA(y, slope_y, z * slope_z));
    real scale = winverse_or_zero(SQRT(FMA(slope_y, slope_y, slope_z * slope_z)));
    role->weight = PICK(lanes, PICK(scale > 0.0f, -slope_y * scale, WIDE(1.0f)), role->weight);
    role->cone_weight = only_in(lanes, -slope_z * scale);
    cone->law.state.error = PICK(
        lanes, PICK(scale > 0.0f, (1.0f - reach) * reach * scale, across_y), cone->law.state.error);
}

/* Once the joint is placed. */
MATH void place_element(const typed_joint *joint, const axis_values *rates, real h,
                        joint_element *element)
{
    const axis_values *position = &joint->travel.position;
    const element_role *role = &element->role;
    row_law *law = &element->law;
    real here = value_at(position, role->axis);
    mask cone = is_cone(element), sprung = law->fixed.stiffness > 0.0f;
    place_limit(element, is_limit(element) and not cone, here,
                FMA(h, value_at(rates, role->axis), here));
    if (ANY(cone))
        place_cone(element, cone, here, position->of[CONE_AXIS + 1]);
    axis_values own = block_row_at(&joint->now.block, role->axis),
                second = block_row(&joint->now.block, CONE_AXIS + 1);
    law->fixed.response = wgreater(FMA(role->weight, along_element(element, &own),
                                       role->cone_weight * along_element(element, &second)),
                                   WIDE(0.0f));
    law->state.impulse = only_in(law->fixed.response > 0.0f, law->state.impulse);
    if (ANY(sprung)) {
        law->state.stretch =
            PICK(sprung, here - element->aims.lower - law->state.error, law->state.stretch);
        law->fixed.damping =
            PICK(sprung, drive_damping(element, joint->travel.degree, h), law->fixed.damping);
    }
}

/* Gives angles their whole turns. A gear's has no pose to go by, and follows the moves. */
MATH axis_values joint_position(const typed_joint *joint, axis_values position)
{
    real traits = joint->header.traits;
    UNROLL
    for (u32 i = FIRST_ANGLE; i < JOINT_AXES; i++) {
        real centre = joint->build.centres.of[i], last = joint->travel.position.of[i];
        real near = angle_near(position.of[i], PICK(finite_lanes(centre), centre, last));
        if (i == FIRST_ANGLE)
            position.of[i] = near;
        else if (i == JOINT_AXES - 1)
            position.of[i] = PICK(has_geometry(traits, GEOMETRY_EULER), near, position.of[i]);
        position.of[i] = PICK(has_geometry(traits, GEOMETRY_GEAR), last, position.of[i]);
    }
    return position;
}

MATH axis_values locked_pushes(const step_constants *k, const typed_joint *joint, real push_rate)
{
    axis_values push;
    EACH_AXIS (i)
        push.of[i] =
            only_in(is_locked(joint->header.traits, i),
                    (joint->travel.position.of[i] - joint->build.centres.of[i]) * push_rate);
    real share =
        wlesser(k->max_push_speed * winverse_or_zero(wvec3_length(lengths_of(&push))), WIDE(1.0f));
    return axis_values_of(wvec3_scale(lengths_of(&push), share), angles_of(&push));
}

/* The bodies are taken to move as they did in the last substep. `rates` are those now. */
MATH axis_values joint_bend(const typed_joint *joint, const joint_pose *now,
                            const axis_values *rates, const row_time *t, const joint_end *a,
                            const joint_end *b)
{
    real traits = joint->header.traits;
    wmotion move_a = wmotion_scale(a->velocity, t->h), move_b = wmotion_scale(b->velocity, t->h);
    joint_pose middle = joint_pose_at(&joint->build.shape, traits,
                                      wmoved_further(a->pose, wmotion_scale(move_a, WIDE(0.5f))),
                                      wmoved_further(b->pose, wmotion_scale(move_b, WIDE(0.5f))));
    axis_values later = joint_rates(&middle.jacobian, a->velocity, b->velocity);
    wvec3 gained = lengths_gained(traits, &now->jacobian, now->position.of[0], move_a, move_b);
    return axis_values_of(wvec3_sub(wvec3_scale(gained, t->inverse_h), lengths_of(rates)),
                          wvec3_sub(angles_of(&later), angles_of(rates)));
}

/* Keeps only the locked axes' impulses, scaled by `carried`. A pin's turns with its slower body,
 * for the time `since` it was placed. */
MATH void carry_locked(typed_joint *joint, real carried, real since, const joint_end *a,
                       const joint_end *b)
{
    axis_values *sum = &joint->impulse.axes;
    EACH_AXIS (i)
        sum->of[i] = only_in(is_locked(joint->header.traits, i), sum->of[i] * carried);
    wvec3 spin_a = a->velocity.angular, spin_b = b->velocity.angular;
    wvec3 slower =
        wvec3_select(wvec3_dot(spin_a, spin_a) < wvec3_dot(spin_b, spin_b), spin_a, spin_b);
    wvec3 turned = wrotated(wrotation_by(wvec3_scale(slower, since)), lengths_of(sum));
    *sum = axis_values_of(
        wvec3_select(has_marks(joint->header.traits, TRAIT_PINNED), turned, lengths_of(sum)),
        angles_of(sum));
}

/* Sets its Jacobian, position and bias. Returns its rates. */
MATH axis_values place_frames(const step_constants *k, typed_joint *joint, const row_time *t,
                              const joint_end *a, const joint_end *b)
{
    joint_pose now = joint_pose_at(&joint->build.shape, joint->header.traits, a->pose, b->pose);
    axis_values rates = joint_rates(&now.jacobian, a->velocity, b->velocity);
    joint->now.jacobian = now.jacobian;
    joint->bias.bend = joint_bend(joint, &now, &rates, t, a, b);
    joint->travel.position = joint_position(joint, now.position);
    joint->bias.push = locked_pushes(k, joint, t->push_rate);
    return rates;
}

#endif
