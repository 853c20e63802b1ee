/* Writes typed joints' results to the caller's states. */
#ifndef B3SOLVER_EXCHANGE_JOINT_STATES_H
#define B3SOLVER_EXCHANGE_JOINT_STATES_H

#include "exchange/typed_joints.h"

MATH void write_state(const solve_view *view, given_joints given, u32 word, wu32 bits)
{
    write_word(view->caller.joint_states + word, JOINT_STATE_WORDS, given.index, given.lanes, bits);
}

MATH void write_kept(const solve_view *view, given_joints given, u32 word, real value)
{
    write_state(view, given, REALS_OF(joint_report) + word, finite_words(value));
}

/* The impulse and error of the joints' elements of that number, or zeros. `next` counts the
 * elements that have been found. */
MATH element_warm find_element(joint_lanes at, const typed_joint *joint, u32 number, wu32 *next)
{
    element_warm found = {WIDE(0.0f), WIDE(0.0f)};
    for (mask left = at.lanes and *next < real_bits(joint->header.element_count); ANY(left);) {
        joint_lanes of = take_elements(at, *next, &left);
        element_role role;
        row_state state;
        LOAD_JOINT(of, OF_ROLE, role);
        LOAD_JOINT(of, OF_STATE, state);
        mask has = of.lanes and role.number == (float)number;
        found.force = PICK(
            has, number == ELEMENT_CONE ? state.impulse : state.impulse * role.weight, found.force);
        found.error = PICK(has, state.error, found.error);
        *next = PICK(has, *next + 1, *next);
    }
    return found;
}

/* As remember_row does. */
MATH void keep_forces(const solve_view *view, given_joints given, joint_lanes at,
                      const typed_joint *joint, wu32 islands)
{
    const step_constants *k = &view->setup->step;
    real inverse_h = gather_inverse_h(view, islands), wanted = gather_wanted(view, islands);
    real pace = k->dt * winverse_or_zero(wanted);
    write_kept(view, given, KEPT_PACE, PICK(is_tree(view, islands), -pace, pace));
    wu32 next = WIDE_WORD(0);
    for (u32 number = 0; number < ELEMENT_COUNT; number++) {
        element_warm found = find_element(at, joint, number, &next);
        if (number < JOINT_AXES)
            found.force = PICK(is_locked(joint->header.traits, number),
                               value_at(&joint->impulse.axes, WIDE((float)number)), found.force);
        real before = read_kept(&view->caller, given, KEPT_FORCES + number);
        write_kept(view, given, KEPT_FORCES + number,
                   force_to_keep(k, found.force * inverse_h, before, wanted));
        if (number >= ELEMENT_FRICTION)
            write_kept(view, given, KEPT_ERRORS + number, found.error);
    }
}

MATH wpose_change final_pose(const solve_view *view, wu32 links)
{
    return pose_select(links == world_link(view), wno_change(), gather_pose(view, links));
}

/* A pinned joint reports its lengths along A's frame, as any other does. */
MATH axis_values in_own_axes(const typed_joint *joint, wbasis own, axis_values values)
{
    wvec3 lengths = lengths_of(&values);
    return axis_values_of(wvec3_select(has_marks(joint->header.traits, TRAIT_PINNED),
                                       winto_basis(own, lengths), lengths),
                          angles_of(&values));
}

MATH joint_report final_report(const solve_view *view, const record_head *head, typed_joint *joint)
{
    joint_settle_impact(joint);
    joint_tally(joint);
    wpose_change moved_a = final_pose(view, head->a);
    joint_pose pose = joint_pose_at(&joint->build.shape, joint->header.traits, moved_a,
                                    final_pose(view, head->b));
    joint->now.jacobian = pose.jacobian;
    contact_body a = gather_body(view, head->a), b = gather_body(view, head->b);
    wbasis own = wbasis_of(wquaternion_times(moved_a.rotation, joint->build.shape.a.rotation));
    real inverse_dt = WIDE(view->setup->step.inverse_dt);
    joint_report report = {wvec3_scale(joint->load.total.force, inverse_dt),
                           with_marks(WIDE(0.0f), 1, not is_whole(joint)),
                           wvec3_scale(joint->load.total.torque, inverse_dt),
                           WIDE(0.0f),
                           in_own_axes(joint, own, joint_position(joint, pose.position)),
                           in_own_axes(joint, own, joint_speeds(joint, true, &a, &b))};
    return report;
}

MATH void write_report(const solve_view *view, given_joints given, const joint_report *report)
{
    const real *words = (const real *)report;
    UNROLL_ALONE
    for (u32 i = 0; i < REALS_OF(joint_report); i++)
        write_state(view, given, i,
                    i == BROKEN_WORD ? real_bits(words[i]) : finite_words(words[i]));
}

SHARED_CODE void store_typed_joints(const solve_view *view, const record_head *head,
                                    const joint_lanes *where)
{
    joint_lanes at = *where;
    given_joints given = given_joints_of(view, head, at.lanes);
    typed_joint joint;
    LOAD_JOINT(at, JOINT_HEADER, joint);
    joint_report report = final_report(view, head, &joint);
    keep_forces(view, given, at, &joint, head->island);
    write_report(view, given, &report);
}

/* A joint that was not solved gets zeros, but stays broken if it was. */
MATH void store_typed_tile(const solve_view *view, slot_lanes slots)
{
    record_head head = load_head(view, slots);
    mask typed = slots.slots < counts_of(view).units and is_typed(view, head.entry);
    mask solved = typed and is_solved(&head);
    given_joints left_out = given_joints_of(view, &head, typed and not solved);
    FOR_EACH_LANE (lane, left_out.lanes) {
        GLOBAL u32 *state =
            view->caller.joint_states + (size_t)lane_word(left_out.index, lane) * JOINT_STATE_WORDS;
        for (u32 word = 0; word < JOINT_STATE_WORDS; word++)
            store_word(state, word, word == BROKEN_WORD && load_word(state, word) != 0);
    }
    while (ANY(solved)) {
        joint_lanes at = take_joints(view, slots.slots, &solved);
        store_typed_joints(view, &head, &at);
    }
}

#endif
