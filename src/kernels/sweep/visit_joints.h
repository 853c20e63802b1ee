/* A pass's visit to joints, one at a time. */
#ifndef B3SOLVER_SWEEP_VISIT_JOINTS_H
#define B3SOLVER_SWEEP_VISIT_JOINTS_H

#include "physics/contact_impact.h"
#include "sweep/constraints.h"
#include "sweep/islands.h"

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
    row_state *state = &row->state;
    if (pass.flags & SWEEP_OPENS)
        row_open_substep(row, time);
    if (pass.kind == PASS_IMPACT)
        return row_impact(time, over_relaxation(k, pass), pass.substep == 0, row, a, b);
    if (pass.kind == PASS_LOOK) {
        row_settle_impact(row, time);
        return row_arrival(row, row_speed(&row->fixed, a, b), time->h);
    }
    if (pass.kind == PASS_WARM) {
        state->impulse *= pass.substep == 0 ? time->kept * time->h : 1.0f;
        row_push(&row->fixed, a, b, state->impulse);
    } else {
        row_solve(k, pass.kind == PASS_PUSH, time, row, a, b);
    }
    if (!(pass.flags & SWEEP_CLOSES))
        return 0.0f;
    float speed = row_gap(row) > 0.0f ? row_arrival(row, row_speed(&row->fixed, a, b),
                                                    (1.0f + JOINING_SUBSTEPS) * time->h)
                                      : 0.0f;
    state->marks = MARK_MOVED | MARK_CLOSED | (speed > 0.0f ? MARK_STRUCK : 0);
    return speed;
}

MATH float visit_joint(const solve_view *view, step_pass pass, const row_time *time,
                       unit_links links, u32 splits, row_range rows)
{
    const step_constants *k = &view->setup->step;
    body_state a = load_split_body(view, links.a, splits),
               b = load_split_body(view, links.b, splits >> 16);
    motion move_a = velocity_of(&a), move_b = move_a;
    if (pass.flags & SWEEP_FOLLOWS) {
        move_a = load_move(view, links.a, &a, time->h);
        move_b = load_move(view, links.b, &b, time->h);
    }
    float speed = 0.0f;
    for (u32 i = 0; i < rows.count; i++) {
        u32 index = rows.first + (pass.flags & SWEEP_BACK ? rows.count - 1 - i : i);
        joint_row row = load_row(view, index);
        if (pass.flags & SWEEP_FOLLOWS)
            row_follow(k, time, &row, move_a, move_b);
        speed = greater(visit_row(k, pass, time, &row, &a, &b), speed);
        store_row(view, index, &row, ROW_STATE_QUADS);
    }
    if (is_owned(links.a))
        store_velocity(view, links.a, &a, a.inverse_mass);
    if (is_owned(links.b))
        store_velocity(view, links.b, &b, b.inverse_mass);
    float rounding = 0x1p-20f * (ABS(a.linear.x) + ABS(a.linear.y) + ABS(a.linear.z));
    return pass.kind == PASS_IMPACT ? speed - rounding : speed;
}

/* Returns the signals that it gives. */
MATH u32 visit_joints(const solve_view *view, step_pass pass, const record_head *head, mask lanes,
                      const island_lanes *islands)
{
    wu32 speeds = 0;
    FOR_EACH_LANE (lane, lanes) {
        unit_links links = {lane_word(head->a, lane), lane_word(head->b, lane)};
        u32 joint = name_of(view, lane_word(head->entry, lane) & ENTRY_UNIT).index;
        u32 splits =
            (links.a | links.b) & LINK_CROWDED ? SCRATCH(view, u32, joint_splits)[joint] : 0;
        row_time time = time_in_lane(pass, islands, lane);
        speeds = with_lane(speeds, lane,
                           float_bits(visit_joint(view, pass, &time, links, splits,
                                                  unpack_rows(lane_word(head->detail, lane)))));
    }
    real speed = bits_real(speeds);
    if (pass.kind == PASS_IMPACT)
        return stir(view, pass, head, lanes && speed > quiet_speed(pass, head, islands));
    if (pass.kind == PASS_LOOK)
        return begin_impact(view, pass, head, lanes && speed > 0.0f, 0, speed);
    return call_for_impact(view, head, lanes && speed > 0.0f, impact_name(pass.substep + 1, 0));
}

#endif
