/* Brings typed joints into the solver's memory, one a lane. */
#ifndef B3SOLVER_EXCHANGE_TYPED_JOINTS_H
#define B3SOLVER_EXCHANGE_TYPED_JOINTS_H

#include "exchange/demands.h"
#include "input/typed_joints.h"
#include "physics/joint_demand.h"
#include "physics/joint_prepare.h"
#include "sweep/idle.h"
#include "sweep/visit_typed_joints.h"

MATH given_joints given_joints_of(const solve_view *view, const record_head *head, mask lanes)
{
    given_joints joints = {(head->entry & ENTRY_UNIT) - first_typed_unit(view), lanes};
    return joints;
}

/* Where the bodies are as the step begins. */
SHARED_CODE void gather_start(const solve_view *view, const wu32 *links, const mask *lanes,
                              wpose_change *start)
{
    *start = wno_change();
    FOR_EACH_LANE (lane, *lanes) {
        u32 link = lane_word(*links, lane);
        start->translation = with_lane_vec3(start->translation, lane, link_position(view, link));
        if (!view->caller.orientations || link == world_link(view))
            continue;
        quaternion q = read_spin(&view->caller, link & LINK_BODY).rotation;
        start->rotation.axis = with_lane_vec3(start->rotation.axis, lane, q.axis);
        start->rotation.w = with_lane_float(start->rotation.w, lane, q.w);
    }
}

MATH element_warm recall_element(const solve_view *view, given_joints given, u32 number,
                                 real force_share)
{
    element_warm warm = {read_kept(&view->caller, given, KEPT_FORCES + number) * force_share,
                         WIDE(0.0f)};
    if (number >= ELEMENT_FRICTION)
        warm.error = read_kept(&view->caller, given, KEPT_ERRORS + number);
    return warm;
}

/* Locks the joints' axes, and stores their elements. */
MATH void add_elements(const solve_view *view, given_joints given, const joint_input *in,
                       real force_share, joint_lanes at, typed_joint *joint)
{
    wu32 counts = WIDE_WORD(0);
    for (u32 number = 0; number < ELEMENT_COUNT; number++) {
        u32 axis = axis_of_element(number);
        if (number >= JOINT_AXES && !ANY(at.lanes and not is_locked(joint->header.traits, axis)))
            continue;
        axis_input own = read_axis(&view->caller, given, axis);
        element_warm warm = recall_element(view, given, number, force_share);
        if (number < JOINT_AXES)
            lock_axis(joint, axis, &own, warm);
        mask has = at.lanes and has_element(joint, in, number, &own);
        joint_element element = new_element(&view->setup->step, in, number, &own, warm);
        for (mask left = has; ANY(left);) {
            joint_lanes of = take_elements(at, counts, &left);
            STORE_JOINT(of, OF_ROLE, element);
        }
        counts = PICK(has, counts + 1, counts);
    }
    joint->header.element_count = bits_real(counts);
    find_pin(joint);
}

MATH void stop_motors(const solve_view *view, given_joints given, const typed_joint *joint,
                      joint_element *element)
{
    real lower = WIDE(0.0f), upper = lower;
    FOR_EACH_LANE (lane, is_motor(element)) {
        GLOBAL const u32 *axis =
            typed_joint_words(&view->caller, lane_word(given.index, lane)) + REALS_OF(joint_input) +
            (size_t)lane_float(element->role.axis, lane) * REALS_OF(axis_input);
        lower = with_lane_float(lower, lane, bits_float(load_word(axis, 0)));
        upper = with_lane_float(upper, lane, bits_float(load_word(axis, 1)));
    }
    stop_motor(&view->setup->step, joint, element, lower, upper);
}

/* For joints that have been placed. Also completes them and their elements. */
MATH demand demand_of_joints(const solve_view *view, given_joints given, joint_lanes at,
                             typed_joint *joint, real remembered, loaded_end *a, loaded_end *b)
{
    const step_constants *k = &view->setup->step;
    measure_joint(k, joint, a, b);
    axis_values speeds = joint_speeds(joint, true, &a->pushed, &b->pushed);
    joint_news news = joint_look(joint, &speeds);
    real strain = WIDE(0.0f);
    u32 count = element_count(joint);
    for (u32 i = 0; i < count; i++) {
        joint_lanes of = elements_at(at, joint, i);
        joint_element element;
        LOAD_JOINT(of, OF_ROLE, element);
        stop_motors(view, given, joint, &element);
        measure_element(k, joint, &element);
        element_look(k, joint, &element, &speeds, WIDE(k->dt / (float)k->least_substeps), false,
                     &news);
        strain = wgreater(strain_of_spring(joint, &element, a, b), strain);
        STORE_JOINT(of, OF_FIXED, element.law.fixed);
    }
    wrench load = wrench_on_b(&joint->now.jacobian, &joint->impulse.axes, WIDE(1.0f));
    strain = wgreater(strain_of_ends(a, b, load), strain);

    mask foresees = at.lanes and (remembered == 0.0f or news.speed > 0.0f);
    if (ANY(foresees)) {
        axis_values drives = no_values();
        for (u32 i = 0; i < count; i++) {
            joint_element element;
            LOAD_JOINT(elements_at(at, joint, i), OF_ROLE, element);
            foresee_drive(k, joint, &element, &speeds, news.speed, &drives);
        }
        strain = PICK(foresees, foreseen_strain(joint, a, b, news.speed, &drives, strain), strain);
    }
    demand made = {substeps_for_joint(k, strain, a, b), remembered, news.speed > 0.0f};
    return made;
}

/* Places them as if a substep like the last step's had just ended. */
MATH void place_new_joints(const step_constants *k, const joint_lanes *at, typed_joint *joint,
                           real remembered, const contact_body *a, const contact_body *b)
{
    row_time last = {0};
    last.h = last_substeps_of(k, remembered, at->lanes);
    last.inverse_h = 1.0f / last.h;
    joint_placing how = {
        {wno_change(), wvelocity_of(a)}, {wno_change(), wvelocity_of(b)}, WIDE(1.0f), last.h, true};
    place_joints(k, at, joint, &last, &how, a, b);
}

/* Adds to `causes` why each joint must be left out. */
SHARED_CODE void convert_typed_joints(const solve_view *view, const record_head *head,
                                      const joint_lanes *where, wu32 *causes)
{
    const step_constants *k = &view->setup->step;
    given_joints given = given_joints_of(view, head, where->lanes);
    joint_input in = read_typed_joint(&view->caller, given);
    joint_report last = read_joint_report(&view->caller, given);
    wu32 cause = typed_joint_cause(&view->caller, given, &in, &last);
    *causes |= cause;
    if (!ANY(given.lanes and cause == 0))
        return;
    joint_lanes at = joints_where(*where, cause == 0);
    given.lanes = at.lanes;
    in.geometry = only_in(at.lanes, in.geometry);

    recalled_pace pace = recall_pace(k, ABS(read_kept(&view->caller, given, KEPT_PACE)));
    wpose_change start_a, start_b;
    gather_start(view, &head->a, &at.lanes, &start_a);
    gather_start(view, &head->b, &at.lanes, &start_b);
    typed_joint joint = {0};
    start_joint(k, &joint, &in, wvec3_sub(start_b.translation, start_a.translation),
                start_a.rotation, start_b.rotation, &last);
    add_elements(view, given, &in, pace.force_share, at, &joint);
    STORE_JOINT(at, JOINT_LOAD, joint.load);
    STORE_JOINT(at, JOINT_BUILD, joint.build);
    STORE_JOINT(at, JOINT_IMPACT, joint.impact);

    loaded_end a, b;
    gather_split_bodies(view, head, PICK(at.lanes, head->detail, WIDE_WORD(0)), &a.pushed,
                        &b.pushed);
    gather_joint_drive(view, &head->a, &at.lanes, &a.drive);
    gather_joint_drive(view, &head->b, &at.lanes, &b.drive);
    joint.travel.degree = wgreater(wgreater(a.drive.degree, b.drive.degree), WIDE(1.0f));
    place_new_joints(k, &at, &joint, pace.substeps, &a.pushed, &b.pushed);
    demand asked = demand_of_joints(view, given, at, &joint, pace.substeps, &a, &b);
    STORE_JOINT(at, JOINT_HEADER, joint.header);
    STORE_JOINT(at, JOINT_TRAVEL, joint.travel);
    asked.needed = with_own_least(k, asked.needed, words_to_real(real_bits(in.substeps)));
    make_demand(view, head->island, at.lanes and is_whole(&joint), asked);
    mark_turning(view, head, at.lanes);
}

#endif
