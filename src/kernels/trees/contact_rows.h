/* A manifold's rows in a tree: sliding, twisting, and one a point. */
#ifndef B3SOLVER_TREES_CONTACT_ROWS_H
#define B3SOLVER_TREES_CONTACT_ROWS_H

#include "physics/contact_prepare.h"
#include "sweep/visit_contacts.h"
#include "trees/friction.h"
#include "trees/rows.h"

/* As aim_points. A manifold's speeds are A's less B's. Returns the link's number of rows. */
MATH wu32 give_point_rows(const solve_view *view, const tree_visit *v, const contact *c,
                          const contact_frame *frame, real quiet)
{
    wu32 count = WIDE_WORD(ROW_POINTS);
    EACH_POINT (i) {
        mask used = v->lanes and c->gap[i] < NO_POINT;
        if (!ANY(used))
            continue;
        wvec3 arm = from_tangents(frame, wvec2_make(c->fixed.arm_u[i], c->fixed.arm_v[i]));
        unit_row row =
            new_unit_row(v, wvec3_neg(frame->normal), wvec3_neg(arm), c->state.normal[i], quiet);
        push_row(v, &row,
                 push_speed(&view->setup->step, &v->islands.time, c, c->gap[i], WIDE(0.0f)));
        if (v->pass.kind == PASS_IMPACT)
            row.bias = only_in(c->gap[i] > 0.0f and not has_marks(c->state.marks, 1u << i),
                               c->gap[i] * v->time.inverse_h);
        bound_row(v, &row, c->least[i], WIDE(INFINITY));
        if (v->pass.kind == PASS_RELAX)
            leave_row_alone(&row, row.impulse <= 0.0f and c->gap[i] > cushion_of(&c->fixed));
        give_row(view, v, used, count, &row);
        count = PICK(used, count + 1, count);
    }
    return count;
}

MATH void give_friction_rows(const solve_view *view, const tree_visit *v, const contact *c,
                             const contact_frame *frame, real quiet, real size)
{
    for (u32 i = 0; i < 2; i++) {
        unit_row row =
            new_unit_row(v, wvec3_neg(wvec3_select(lanes_if(i == 0), frame->u, frame->v)),
                         wvec3_zero(), i == 0 ? c->state.friction.u : c->state.friction.v, quiet);
        row.bias = i == 0 ? -c->extra.belt.u : -c->extra.belt.v;
        push_row(v, &row, v->time.push_rate * (i == 0 ? c->drift.slide.u : c->drift.slide.v));
        let_repeat(v, &row);
        give_row(view, v, v->lanes, WIDE_WORD(ROW_SLIDE + i), &row);
    }
    unit_row twist = new_unit_row(v, wvec3_zero(), wvec3_neg(frame->normal), c->state.twist,
                                  quiet * wquick_inverse_or_zero(size));
    real limit = c->fixed.twist_arm * unfaded(v, wgreater(point_sum(c->state.normal), WIDE(0.0f)));
    push_row(v, &twist, v->time.push_rate * c->drift.twist);
    bound_row(v, &twist, -limit, limit);
    give_row(view, v, v->lanes, WIDE_WORD(ROW_TWIST), &twist);
}

/* Faded impulses leave a light body at any speed, so a push expects that of the last substep. */
MATH six expected_velocity(const solve_view *view, step_pass pass, u32 body)
{
    body_state state = load_body(view, body);
    motion expected = pass.kind == PASS_PUSH ? load_history(view, body) : velocity_of(&state);
    return six_of(expected.linear, expected.angular);
}

MATH u32 state_part_of(step_pass pass)
{
    return pass.kind == PASS_IMPACT ? PART_IMPACT : PART_STATE;
}

MATH void give_contact_rows(const solve_view *view, tree_visit *v, const window *w)
{
    contact c = {0};
    load_contact(view, w->shared, w->own, state_part_of(v->pass), &c);
    load_drift(view, w, &c);
    if (v->pass.flags & SWEEP_REBOUND)
        LOAD_PART(view, w->own, PART_LEAST, c.least);
    contact_frame frame = frame_of(c.fixed.normal);
    mask sits_out = NO_LANE;
    if (v->pass.kind == PASS_IMPACT) {
        sits_out =
            has_marks(c.state.marks, IMPACT_WAITS) and (v->islands.impact & IMPACT_HAS_BOUNCE) != 0;
    } else if (v->pass.kind == PASS_RELAX) {
        gather_move(view, w->head.a, v->time.h, &v->a);
        gather_move(view, w->head.b, v->time.h, &v->b);
        catch_up(view, w, v->lanes, &v->islands.time, &c, &frame, &v->a, &v->b);
        store_state(view, w, v->lanes, PART_STATE, &c);
        sits_out = has_marks(c.state.marks, MARK_STRUCK);
    }
    v->lever_a = c.fixed.centre_a;
    v->lever_b = c.fixed.centre_b;
    real size = size_of_contact(&view->setup->step, &c.fixed, &v->a, &v->b);
    real quiet = quiet_for_size(&view->setup->step, v, size);
    give_friction_rows(view, v, &c, &frame, quiet, size);
    wu32 counts = PICK(sits_out, WIDE_WORD(0), give_point_rows(view, v, &c, &frame, quiet));
    wu32 moving = PICK(v->side > 0.0f, w->head.a, w->head.b);
    FOR_EACH_LANE (lane, v->lanes) {
        GLOBAL tree_link *link = give_ends(view, v, lane, counts);
        link->ends.friction = lane_float(c.fixed.friction, lane);
        link->ends.twist_arm = lane_float(c.fixed.twist_arm, lane);
        start_friction(link, expected_velocity(view, v->pass, lane_word(moving, lane)));
    }
}

/* Returns the signals that it gives. */
MATH u32 take_contact_impulses(const solve_view *view, const tree_visit *v, const window *w)
{
    contact c = {0};
    load_contact(view, w->shared, w->own, state_part_of(v->pass), &c);
    load_drift(view, w, &c);
    contact_frame frame = frame_of(c.fixed.normal);
    wvec3 friction = wvec3_zero();
    wu32 counts = WIDE_WORD(0), index = WIDE_WORD(ROW_POINTS);
    FOR_EACH_LANE (lane, v->lanes) {
        GLOBAL const tree_link *link = link_in_lane(view, v->links, lane);
        counts = with_lane(counts, lane, link->ends.row_count);
        friction = with_lane_vec3(friction, lane, friction_on_child(link));
    }
    mask lanes = counts != 0;
    c.state.friction = to_tangents(&frame, wvec3_scale(friction, -v->side));
    c.state.twist = solved_impulse(view, v, lanes, WIDE_WORD(ROW_TWIST));
    EACH_POINT (i) {
        mask used = lanes and c.gap[i] < NO_POINT;
        c.state.normal[i] = wgreater(solved_impulse(view, v, used, index), WIDE(0.0f));
        index = PICK(used, index + 1, index);
    }
    u32 signals = 0;
    if (v->pass.flags & SWEEP_CLOSES)
        signals = close_substeps(view, v->pass, w, lanes, &v->islands.time, &c,
                                 patch_motion(&frame, velocity_between(&c.fixed, &v->a, &v->b)));
    STORE_PART(view, w->own, lanes, state_part_of(v->pass), c.state);
    return signals;
}

#endif
