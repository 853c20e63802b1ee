/* A pass's visit to joints, one at a time. */
#ifndef B3SOLVER_SWEEP_VISIT_JOINTS_H
#define B3SOLVER_SWEEP_VISIT_JOINTS_H

#include "sweep/constraints.h"
#include "sweep/islands.h"
#include "sweep/visit_typed_joints.h"

MATH row_time time_in_lane(step_pass pass, const island_lanes *islands, u32 lane)
{
    const substep *t = &islands->time;
    u32 substeps = lane_word(islands->substeps, lane);
    row_time time = {lane_float(t->h, lane),
                     lane_float(t->inverse_h, lane),
                     lane_float(t->kept, lane),
                     lane_float(t->push_rate, lane),
                     lane_float(t->least_frequency, lane),
                     (float)substeps,
                     (float)(substeps - pass.substep)};
    return time;
}

/* Returns the speed of an impact that is due, or in PASS_IMPACT how much it changed a speed. */
MATH float visit_row(const step_constants *k, step_pass pass, const row_time *time, joint_row *row,
                     body_state *a, body_state *b)
{
    row_law *law = &row->law;
    if (pass.flags & SWEEP_OPENS)
        row_open_substep(law, time);
    float speed = row_speed(row, a, b), change;
    if (pass.kind == PASS_LOOK) {
        row_settle_impact(law, time);
        return row_arrival(law, speed, time->h);
    }
    if (pass.kind == PASS_IMPACT)
        change = row_impact(time, over_relaxation(k, pass), pass.substep == 0, law, speed);
    else if (pass.kind == PASS_WARM)
        change = law->state.impulse *= pass.substep == 0 ? time->kept * time->h : 1.0f;
    else
        change = row_solve(k, pass.kind == PASS_PUSH, time, law, speed);
    row_push(&row->jacobian, a, b, change);
    if (pass.kind == PASS_IMPACT)
        return row_stir(law, change);
    return pass.flags & SWEEP_CLOSES ? row_close_substep(law, time, row_speed(row, a, b)) : 0.0f;
}

MATH float visit_rows(const solve_view *view, step_pass pass, const row_time *time,
                      unit_links links, u32 joint, row_range rows, body_state *a, body_state *b)
{
    const step_constants *k = &view->setup->step;
    motion move_a = velocity_of(a), move_b = move_a;
    if (pass.flags & SWEEP_FOLLOWS) {
        move_a = load_move(view, links.a, a, time->h);
        move_b = load_move(view, links.b, b, time->h);
    }
    bool turns = pass.kind == PASS_WARM && has_pivots(load_pivots(view, joint));
    float speed = 0.0f;
    for (u32 i = 0; i < rows.count; i++) {
        u32 index = rows.first + (pass.flags & SWEEP_BACK ? rows.count - 1 - i : i);
        joint_row row = load_row(view, index);
        if (pass.flags & SWEEP_FOLLOWS)
            row_follow(k, time, &row.law, row_rate(&row.jacobian, move_a, move_b));
        if (turns) {
            row_input in = read_row(&view->caller, index);
            joint_end end_a = end_in_substep(view, links.a, a, pass.substep, time->h);
            joint_end end_b = end_in_substep(view, links.b, b, pass.substep, time->h);
            turn_row(&row, &in, load_pivots(view, joint), time->h, &end_a, a, &end_b, b);
            store_row(view, index, &row, ROW_QUADS);
        }
        speed = greater(visit_row(k, pass, time, &row, a, b), speed);
        store_row(view, index, &row, ROW_STATE_QUADS);
    }
    return speed;
}

MATH joint_news visit_joint(const solve_view *view, step_pass pass, const row_time *time,
                            unit_links links, unit_name name, u32 detail)
{
    bool typed = is_typed(view, name);
    u32 splits = !((links.a | links.b) & LINK_CROWDED) ? 0
                 : typed                               ? detail
                         : SCRATCH(view, u32, joint_splits)[name.index];
    body_state a = load_split_body(view, links.a, splits),
               b = load_split_body(view, links.b, splits >> 16);
    joint_news news = {0.0f, false};
    if (typed)
        news = visit_typed_joint(view, pass, time, links, name.index, &a, &b);
    else if (!aims_rebound(pass))
        news.speed = visit_rows(view, pass, time, links, name.index, unpack_rows(detail), &a, &b);
    if (is_owned(links.a))
        store_velocity(view, links.a, &a, a.inverse_mass);
    if (is_owned(links.b))
        store_velocity(view, links.b, &b, b.inverse_mass);
    if (pass.kind == PASS_IMPACT)
        news.speed -= 0x1p-20f * (ABS(a.linear.x) + ABS(a.linear.y) + ABS(a.linear.z));
    return news;
}

/* Returns the signals that it gives. */
MATH u32 visit_joints(const solve_view *view, step_pass pass, const record_head *head, mask lanes,
                      const island_lanes *islands)
{
    wu32 speeds = WIDE_WORD(0), bouncing = WIDE_WORD(0);
    FOR_EACH_LANE (lane, lanes) {
        unit_links links = {lane_word(head->a, lane), lane_word(head->b, lane)};
        row_time time = time_in_lane(pass, islands, lane);
        joint_news news = visit_joint(view, pass, &time, links,
                                      name_of(view, lane_word(head->entry, lane) & ENTRY_UNIT),
                                      lane_word(head->detail, lane));
        speeds = with_lane(speeds, lane, float_bits(news.speed));
        bouncing = with_lane(bouncing, lane, news.bounces);
    }
    real speed = bits_real(speeds);
    mask bounces = bouncing != 0;
    if (aims_rebound(pass)) {
        call_for_impact(view, head, bounces, impact_name(pass.substep, pass.round + 1));
        return stir(view, pass, head, bounces);
    }
    if (pass.kind == PASS_IMPACT)
        return stir(view, pass, head, lanes and speed > quiet_speed(pass, head, islands));
    if (pass.kind == PASS_LOOK)
        return begin_impact(view, pass, head, lanes and speed > 0.0f, bounces, speed);
    return call_for_impact(view, head, lanes and speed > 0.0f, impact_name(pass.substep + 1, 0));
}

#endif
