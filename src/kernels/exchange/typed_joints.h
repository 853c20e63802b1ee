/* Brings a typed joint into the solver's memory, and its results out. */
#ifndef B3SOLVER_EXCHANGE_TYPED_JOINTS_H
#define B3SOLVER_EXCHANGE_TYPED_JOINTS_H

#include "exchange/demands.h"
#include "input/typed_joints.h"
#include "physics/joint_demand.h"
#include "physics/joint_prepare.h"
#include "sweep/idle.h"
#include "sweep/visit_typed_joints.h"

MATH quaternion link_rotation(const solve_view *view, u32 link)
{
    return view->caller.orientations && link != world_link(view)
               ? read_spin(&view->caller, link & LINK_BODY).rotation
               : no_change().rotation;
}

MATH element_warm recall_element(const solve_view *view, u32 index, u32 number, float force_share)
{
    element_warm warm = {
        read_kept(&view->caller, index, KEPT_FORCES + number) * force_share,
        number >= ELEMENT_FRICTION ? read_kept(&view->caller, index, KEPT_ERRORS + number) : 0.0f};
    return warm;
}

MATH void add_element(GLOBAL typed_joint *joint, joint_element element)
{
    joint->elements[joint->element_count++] = element;
}

MATH void add_limits(const solve_view *view, u32 index, const joint_input *in, float force_share)
{
    GLOBAL typed_joint *joint = typed_joint_of(view, index);
    for (u32 axis = 0; axis < JOINT_AXES; axis++) {
        axis_input own = read_axis(&view->caller, index, axis);
        element_warm warm = recall_element(view, index, ELEMENT_LIMIT + axis, force_share);
        joint->centres.of[axis] = centre_of_limits(&own);
        if (joint->marks & MARK_BROKEN)
            continue;
        if (own.lower == own.upper) {
            joint->locked |= 1u << axis;
            joint->impulse.axes.of[axis] = warm.force;
        } else if (own.lower >= -FLT_MAX || own.upper <= FLT_MAX) {
            add_element(joint, new_limit(ELEMENT_LIMIT + axis, axis, own.lower, own.upper,
                                         own.bounce, warm));
        }
    }
    axis_values centres = joint->centres;
    joint->shape.pinned = (~joint->locked & 7) == 0 && in->geometry != GEOMETRY_DISTANCE &&
                          vec3_length(lengths_of(&centres)) == 0.0f;
    if (in->cone[0] > 0.0f && !(joint->marks & MARK_BROKEN) && joint->locked >> CONE_AXIS == 0)
        add_element(joint, new_limit(ELEMENT_CONE, CONE_AXIS, in->cone[0], in->cone[1],
                                     read_axis(&view->caller, index, CONE_AXIS).bounce,
                                     recall_element(view, index, ELEMENT_CONE, force_share)));
}

MATH void add_drives(const solve_view *view, u32 index, float force_share)
{
    const step_constants *k = &view->setup->step;
    GLOBAL typed_joint *joint = typed_joint_of(view, index);
    for (u32 number = ELEMENT_FRICTION; number < ELEMENT_COUNT; number++) {
        u32 axis = (number - ELEMENT_FRICTION) % JOINT_AXES;
        if (is_locked(joint->locked, axis) || (joint->marks & MARK_BROKEN))
            continue;
        axis_input own = read_axis(&view->caller, index, axis);
        if ((number < ELEMENT_DRIVE ? own.friction : own.max_force) == 0.0f)
            continue;
        element_warm warm = recall_element(view, index, number, force_share);
        add_element(joint, number < ELEMENT_DRIVE ? new_brake(k, number, axis, own.friction, warm)
                                                  : new_drive(k, axis, &own, warm));
    }
}

/* Once the joint is placed. */
MATH void stop_motors_at_limits(const solve_view *view, u32 index)
{
    GLOBAL typed_joint *joint = typed_joint_of(view, index);
    for (u32 i = 0; i < joint->element_count; i++) {
        GLOBAL joint_element *element = joint->elements + i;
        if (element->number < ELEMENT_DRIVE || (element->law.fixed.flags & ROW_SPRUNG))
            continue;
        axis_input own = read_axis(&view->caller, index, element->axis);
        element->law.fixed.target =
            speed_within_limits(&view->setup->step, &own, joint->position.of[element->axis]);
    }
}

/* Returns why the joint must be left out, or 0. */
SHARED_CODE u32 convert_typed_joint(const solve_view *view, u32 index, unit_links links, u32 splits,
                                    u32 reference)
{
    const step_constants *k = &view->setup->step;
    joint_input in = read_typed_joint(&view->caller, index);
    joint_report last = read_joint_report(&view->caller, index);
    u32 cause = typed_joint_cause(&view->caller, index, &in, &last);
    if (cause != 0)
        return cause;
    GLOBAL typed_joint *joint = typed_joint_of(view, index);
    recalled_pace pace =
        recall_pace(k, WIDE(greater(read_kept(&view->caller, index, KEPT_PACE), 0.0f)));
    float remembered = lane_float(pace.substeps, 0), force_share = lane_float(pace.force_share, 0);
    start_joint(k, joint, &in, vec3_sub(link_position(view, links.b), link_position(view, links.a)),
                link_rotation(view, links.a), link_rotation(view, links.b), &last);
    add_limits(view, index, &in, force_share);
    add_drives(view, index, force_share);

    body_state a = load_split_body(view, links.a, splits),
               b = load_split_body(view, links.b, splits >> 16);
    joint_end end_a = {no_change(), velocity_of(&a)}, end_b = {no_change(), velocity_of(&b)};
    row_time last_substep = {0};
    last_substep.h = last_substep_of(k, remembered);
    last_substep.inverse_h = 1.0f / last_substep.h;
    row_drive drive_a = drive_of_end(view, links.a), drive_b = drive_of_end(view, links.b);
    joint->degree = greater(greater(drive_a.degree, drive_b.degree), 1.0f);
    place_joint(k, joint, &last_substep, 1.0f, last_substep.h, &end_a, &a, &end_b, &b);
    stop_motors_at_limits(view, index);
    demand asked = joint_demand(k, joint, remembered, &a, &drive_a, &b, &drive_b);
    asked.needed = with_own_least(k, asked.needed, in.substeps);
    make_demand(view, WIDE_WORD(reference), LANE_NUMBERS == 0 and lanes_if(last.broken == 0),
                asked);
    mark_turning(view, links, reference);
    return 0;
}

MATH void write_kept(const solve_view *view, u32 index, u32 word, float value)
{
    store_word(joint_state_words(&view->caller, index), WORDS_OF(joint_report) + word,
               finite_bits(value));
}

/* As remember_row does. */
MATH void keep_forces(const solve_view *view, u32 index, float inverse_h, float wanted)
{
    const step_constants *k = &view->setup->step;
    GLOBAL const typed_joint *joint = typed_joint_of(view, index);
    float share = lane_float(share_of_new_force(k, WIDE(wanted)), 0);
    write_kept(view, index, KEPT_PACE, k->dt * inverse_or_zero(wanted));
    for (u32 number = 0, next = 0; number < ELEMENT_COUNT; number++) {
        float force = 0.0f, error = 0.0f;
        if (number < JOINT_AXES && is_locked(joint->locked, number)) {
            force = joint->impulse.axes.of[number] * inverse_h;
        } else if (next < joint->element_count && joint->elements[next].number == number) {
            GLOBAL const joint_element *element = joint->elements + next++;
            force = element->law.state.impulse * inverse_h *
                    (number == ELEMENT_CONE ? 1.0f : element->weight);
            error = element->law.state.error;
        }
        float before = read_kept(&view->caller, index, KEPT_FORCES + number);
        write_kept(view, index, KEPT_FORCES + number,
                   share < 1.0f ? FMA(share, force - before, before) : force);
        if (number >= ELEMENT_FRICTION)
            write_kept(view, index, KEPT_ERRORS + number, error);
    }
}

MATH joint_report final_report(const solve_view *view, GLOBAL typed_joint *joint, unit_links links)
{
    joint_jacobian last = joint->jacobian;
    joint_tally(joint, &last);
    joint_shape shape = joint->shape;
    u32 a = links.a & LINK_BODY, b = links.b & LINK_BODY;
    pose_change moved_a = links.a == world_link(view) ? no_change() : load_pose(view, a);
    joint_pose pose = joint_pose_at(&shape, moved_a,
                                    links.b == world_link(view) ? no_change() : load_pose(view, b));
    body_state of_a = load_body(view, a), of_b = load_body(view, b);
    float inverse_dt = view->setup->step.inverse_dt;
    joint_report report = {vec3_scale(joint->total.force, inverse_dt),
                           (joint->marks & MARK_BROKEN) != 0,
                           vec3_scale(joint->total.torque, inverse_dt),
                           0,
                           joint_position(joint, pose.position),
                           joint_speeds(joint, &pose.jacobian, true, &of_a, &of_b)};
    if (shape.pinned) {
        basis own = basis_of(quaternion_times(moved_a.rotation, shape.a.rotation));
        report.position = axis_values_of(into_basis(own, lengths_of(&report.position)),
                                         angles_of(&report.position));
        report.speed =
            axis_values_of(into_basis(own, lengths_of(&report.speed)), angles_of(&report.speed));
    }
    return report;
}

/* A joint that was not solved gets zeros, but stays broken if it was. */
SHARED_CODE void store_typed_joint(const solve_view *view, u32 index, unit_links links,
                                   u32 reference)
{
    report_words out = {0};
    out.report.broken = read_joint_report(&view->caller, index).broken != 0;
    if (links.a & links.b & LINK_FIXED) {
        for (u32 word = 0; word < KEPT_WORDS; word++)
            write_kept(view, index, word, 0.0f);
    } else {
        GLOBAL const island *own = island_of(view, reference);
        out.report = final_report(view, typed_joint_of(view, index), links);
        keep_forces(view, index, own->is.step.inverse_h, wanted_by_island(view, own));
    }
    u32 broken = out.report.broken;
    for (u32 word = 0; word < WORDS_OF(joint_report); word++)
        out.words[word] = finite_bits(bits_float(out.words[word]));
    out.report.broken = broken;
    for (u32 word = 0; word < WORDS_OF(joint_report); word++)
        store_word(joint_state_words(&view->caller, index), word, out.words[word]);
}

#endif
