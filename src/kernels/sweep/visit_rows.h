/* A pass's visit to joints of general rows, one a lane. */
#ifndef B3SOLVER_SWEEP_VISIT_ROWS_H
#define B3SOLVER_SWEEP_VISIT_ROWS_H

#include "sweep/joint_ends.h"
#include "sweep/joint_rows.h"

/* Returns the speed of an impact that is due, or in PASS_IMPACT how much it changed a speed. */
MATH real visit_row(const step_constants *k, step_pass pass, const row_time *t, mask lanes,
                    joint_row *row, contact_body *a, contact_body *b)
{
    row_law *law = &row->law;
    if (pass.flags & SWEEP_OPENS)
        row_open_substep(law, t);
    real speed = row_speed(row, a, b), change;
    if (pass.kind == PASS_LOOK) {
        row_settle_impact(law, t);
        return row_arrival(law, speed, t->h);
    }
    if (pass.kind == PASS_IMPACT)
        change = row_impact(t, over_relaxation(k, pass), pass.substep == 0, law, speed);
    else if (pass.kind == PASS_WARM)
        change = law->state.impulse *= pass.substep == 0 ? t->kept * t->h : WIDE(1.0f);
    else
        change = row_solve(pass.kind == PASS_PUSH, t, law, speed);
    row_push(&row->jacobian, lanes, a, b, change);
    if (pass.kind == PASS_IMPACT)
        return row_stir(law, change);
    return pass.flags & SWEEP_CLOSES ? row_close_substep(law, t, row_speed(row, a, b)) : WIDE(0.0f);
}

/* Returns which of the joints have any. */
MATH mask turn_pivots(const solve_view *view, step_pass pass, const row_time *t,
                      const record_head *head, mask lanes, turned_pivots *turned)
{
    row_pivots first = gather_pivots(view, joint_indices(view, head->entry, lanes));
    lanes = lanes and has_pivots(first);
    if (ANY(lanes)) {
        joint_end end;
        gather_end(view, &head->a, pass.substep, t, &end);
        turn_pivot(first.a, &end, t->h, &turned->swept.a, &turned->bend.a);
        gather_end(view, &head->b, pass.substep, t, &end);
        turn_pivot(first.b, &end, t->h, &turned->swept.b, &turned->bend.b);
    }
    return lanes;
}

/* `turns` are the lanes that have `pivots`. Returns the greatest speed that visit_row gives. */
MATH real sweep_rows(const solve_view *view, step_pass pass, const row_time *t, row_store store,
                     row_lanes rows, mask turns, const turned_pivots *pivots, contact_body *a,
                     contact_body *b)
{
    const step_constants *k = &view->setup->step;
    real speed = WIDE(0.0f);
    for (u32 turn = 0; ANY(rows.count > turn); turn++) {
        mask due = rows.count > turn;
        wu32 index = row_of_turn(rows, turn, pass.flags & SWEEP_BACK);
        joint_row row = gather_row(view, store, index);
        if (pass.flags & SWEEP_FOLLOWS)
            row_follow(t, &row.law, row_rate(&row.jacobian, move_of(a), move_of(b)));
        if (ANY(turns)) {
            row_input in = read_row(&view->caller, index);
            turn_row(&row, turns, &in, pivots, a, b);
            scatter_row(view, store, index, due and turns, &row, 0, ROW_JACOBIAN_QUADS + 1);
        }
        speed = wgreater(only_in(due, visit_row(k, pass, t, due, &row, a, b)), speed);
        scatter_row(view, store, index, due, &row, ROW_STATE_QUAD, ROW_SUMS_QUAD);
        if (is_of_impact(pass) || (pass.flags & SWEEP_OPENS))
            scatter_row(view, store, index, due, &row, ROW_SUMS_QUAD, ROW_QUADS);
    }
    return speed;
}

/* Sets `speeds` in the joints' lanes. */
SHARED_CODE void visit_rows(const solve_view *restrict view, step_pass pass,
                            const row_time *restrict t, const record_head *restrict head,
                            const mask *joints, real *speeds)
{
    mask lanes = *joints, crowded = lanes and ((head->a | head->b) & LINK_CROWDED) != 0;
    wu32 splits = WIDE_WORD(0);
    if (ANY(crowded))
        splits = PICK(crowded,
                      gather_word(SCRATCH(view, u32, joint_splits),
                                  joint_indices(view, head->entry, crowded)),
                      splits);
    contact_body a, b;
    gather_split_bodies(view, head, splits, &a, &b);
    if (pass.flags & SWEEP_FOLLOWS) {
        gather_move(view, head->a, t->h, &a);
        gather_move(view, head->b, t->h, &b);
    }
    turned_pivots pivots = {0};
    mask turns = NO_LANE;
    if (pass.kind == PASS_WARM)
        turns = turn_pivots(view, pass, t, head, lanes, &pivots);
    real speed = sweep_rows(view, pass, t, ROWS_IN_SCRATCH, unpack_rows(head->detail, lanes), turns,
                            &pivots, &a, &b);
    leave_bodies(view, pass, head, lanes, &a, &b, &speed);
    *speeds = PICK(lanes, speed, *speeds);
}

#endif
