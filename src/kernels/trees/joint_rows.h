/* A typed joint's rows in a tree: its locked axes, and then its elements. Their laws are those that
 * a sweep solves one at a time. */
#ifndef B3SOLVER_TREES_JOINT_ROWS_H
#define B3SOLVER_TREES_JOINT_ROWS_H

#include "trees/rows.h"

/* As row_solve. */
MATH void aim_element(const tree_visit *v, const row_law *law, unit_row *row)
{
    const row_fixed *fixed = &law->fixed;
    const row_time *t = &v->time;
    bool pushes = v->pass.kind == PASS_PUSH;
    mask sprung = has_marks(fixed->flags, ROW_SPRUNG);
    real cushion = bits_real(real_bits(fixed->flags) & ~ROW_FLAGS), side = limit_side(fixed);
    real error = law->state.error;
    real drag = t->h * (pushes ? FMA(t->h, fixed->stiffness, fixed->damping) : fixed->damping);
    push_row(
        v, row,
        PICK(side == 0.0f, error * t->push_rate, side * ERROR_SPEED(t, side * error, cushion)));
    row->compliance = only_in(sprung, wquick_inverse_or_zero(drag));
    row->bias = FMA(t->h * fixed->stiffness * law->state.stretch, row->compliance, row->bias);
    row_bounds bounds = substep_bounds(law, t);
    bound_row(v, row, bounds.lower, bounds.upper);
    mask spared = (row_gap(law) > cushion and law->state.impulse == 0.0f) or
                  has_marks(law->state.marks, MARK_STRUCK);
    leave_row_alone(row, (lanes_if(!pushes) and spared) or
                             (sprung and drag * fixed->response < 0x1p-40f));
}

/* As element_impact. */
MATH void aim_element_impact(const tree_visit *v, const joint_element *element, unit_row *row)
{
    const row_law *law = &element->law;
    mask bounces = element->aims.least != 0.0f;
    row_bounds bounds = impact_bounds(law, &v->time, v->pass.substep == 0);
    row->bias += only_in(not bounces, limit_side(&law->fixed) * row_gap(law) * v->time.inverse_h);
    bound_row(v, row, wgreater(bounds.lower, PICK(bounces, element->aims.least, bounds.lower)),
              bounds.upper);
    leave_row_alone(row, rests_in_impacts(&law->fixed));
}

/* Returns how many there are. Their impulses are only what the solve adds. */
MATH wu32 give_locked_rows(const solve_view *view, const tree_visit *v, const typed_joint *joint,
                           real quiet, real angle_quiet)
{
    const joint_jacobian *j = &joint->now.jacobian;
    wu32 count = WIDE_WORD(0);
    EACH_AXIS (i) {
        mask locked = v->lanes and is_locked(joint->header.traits, i);
        if (!ANY(locked))
            continue;
        const wbasis *axes = i < FIRST_ANGLE ? &j->along : &j->about;
        wvec3 axis = i % 3 == 0 ? axes->x : i % 3 == 1 ? axes->y : axes->z;
        unit_row row = i < FIRST_ANGLE
                           ? new_unit_row(v, axis, wvec3_zero(), WIDE(0.0f), quiet)
                           : new_unit_row(v, wvec3_zero(), axis, WIDE(0.0f), angle_quiet);
        row.bias = joint->bias.bend.of[i];
        push_row(v, &row, joint->bias.push.of[i]);
        give_row(view, v, locked, count, &row);
        count = PICK(locked, count + 1, count);
    }
    return count;
}

MATH void give_joint_rows(const solve_view *view, tree_visit *v, const record_head *head,
                          joint_lanes at)
{
    bool strikes = v->pass.kind == PASS_IMPACT;
    typed_joint joint = {0};
    LOAD_JOINT(at, JOINT_HEADER, joint.header);
    LOAD_JOINT(at, JOINT_BIAS, joint.bias);
    load_matrices(at, JACOBIAN_QUADS, &joint);
    if (v->pass.kind == PASS_RELAX && any_joint(at, joint.header.marks, MARK_MOVED))
        follow_joints(view, &v->time, head, at, &joint, &v->a, &v->b);
    EACH_AXIS (i) /* as joint_speeds */
        joint.bias.bend.of[i] *= strikes && v->pass.substep == 0 ? -1.0f : 1.0f;
    v->lever_a = joint.now.jacobian.lever_a;
    v->lever_b = joint.now.jacobian.lever_b;
    real quiet = quiet_for_size(&view->setup->step, v, joint.header.size);
    real angle_quiet = quiet * wquick_inverse_or_zero(joint.header.size);
    wu32 first = give_locked_rows(view, v, &joint, quiet, angle_quiet);
    for (u32 i = 0, count = element_count(&joint); i < count; i++) {
        joint_lanes of = elements_at(at, &joint, i);
        joint_element element = load_element(of, &joint);
        axis_values weights = no_values();
        add_along_element(&element, EVERY_LANE, WIDE(1.0f), &weights);
        wrench along = wrench_on_b(&joint.now.jacobian, &weights, WIDE(1.0f));
        unit_row row =
            new_unit_row(v, along.force, along.torque,
                         strikes ? element.law.sums.impact : element.law.state.impulse,
                         PICK(element.role.axis < (float)FIRST_ANGLE, quiet, angle_quiet));
        row.bias = element_speed(&element, &joint.bias.bend);
        if (strikes) {
            LOAD_JOINT(of, OF_AIMS, element.aims);
            aim_element_impact(v, &element, &row);
        } else {
            aim_element(v, &element.law, &row);
        }
        give_row(view, v, of.lanes, first + i, &row);
    }
    FOR_EACH_LANE (lane, at.lanes)
        give_ends(view, v, lane, first + real_bits(joint.header.element_count));
}

/* Returns the speed of an impact that is due. */
MATH real take_joint_impulses(const solve_view *view, const tree_visit *v, joint_lanes at)
{
    bool strikes = v->pass.kind == PASS_IMPACT;
    typed_joint joint = {0};
    LOAD_JOINT(at, JOINT_HEADER, joint.header);
    LOAD_JOINT(at, impulse_part(v->pass), joint.impulse);
    wu32 first = WIDE_WORD(0);
    EACH_AXIS (i) {
        mask locked = at.lanes and is_locked(joint.header.traits, i);
        joint.impulse.axes.of[i] += solved_impulse(view, v, locked, first);
        first = PICK(locked, first + 1, first);
    }
    for (u32 i = 0, count = element_count(&joint); i < count; i++) {
        joint_lanes of = elements_at(at, &joint, i);
        joint_element element = load_element(of, &joint);
        row_law *law = &element.law;
        real impulse = solved_impulse(view, v, of.lanes, first + i);
        add_along_element(&element, of.lanes,
                          impulse - (strikes ? law->sums.impact : law->state.impulse),
                          &joint.impulse.axes);
        law->sums.impact = law->state.impulse = impulse;
        if (strikes)
            STORE_JOINT(of, OF_SUMS, law->sums);
        else
            STORE_JOINT(of, OF_STATE, law->state);
    }
    STORE_JOINT(at, impulse_part(v->pass), joint.impulse);
    if (!(v->pass.flags & SWEEP_CLOSES))
        return WIDE(0.0f);
    LOAD_JOINT(at, JOINT_BIAS, joint.bias);
    load_matrices(at, JACOBIAN_QUADS, &joint);
    axis_values speeds = joint_speeds(&joint, false, &v->a, &v->b);
    return close_joints(&v->time, at, &joint, &speeds);
}

#endif
