/* Brings joints' general rows into the solver's memory, a joint a lane, and their results out. */
#ifndef B3SOLVER_EXCHANGE_ROWS_H
#define B3SOLVER_EXCHANGE_ROWS_H

#include "exchange/demands.h"
#include "sweep/joint_ends.h"
#include "sweep/joint_rows.h"

/* What a first look at a joint's rows finds. */
typedef struct row_survey {
    wu32 cause; /* why the joint must be left out, or 0 */
    row_pivots pivots;
} row_survey;

MATH wvec3 pivot_of_end(const pivot_fit *fit, wu32 links, mask turned)
{
    mask still = (links & (LINK_FIXED | LINK_KINEMATIC)) == LINK_FIXED;
    return wvec3_select(turned and not still, fitted_pivot(fit), wvec3_zero());
}

MATH row_survey survey_rows(const solve_view *view, const record_head *head, row_lanes rows)
{
    pivot_fit of_a = {0}, of_b = {0};
    mask turned = NO_LANE;
    wu32 cause = WIDE_WORD(0);
    for (u32 turn = 0; ANY(rows.count > turn); turn++) {
        mask due = rows.count > turn;
        wu32 index = row_of_turn(rows, turn, false);
        row_input in = read_row(&view->caller, index);
        row_warm warm = read_row_warm(&view->caller, index);
        wu32 own = PICK(gather_word(SCRATCH(view, u32, row_claims), index) == 1,
                        row_cause(&in, warm), WIDE_WORD(CAUSE_ROW_RANGE));
        cause = PICK(due and cause == 0, own, cause);
        turned = turned or (due and mark_of_levers(&in, due) != warm.mark);
        add_to_fit(&of_a, wvec3_select(due, in.linear_a, wvec3_zero()), in.angular_a);
        add_to_fit(&of_b, wvec3_select(due, in.linear_b, wvec3_zero()), in.angular_b);
    }
    row_survey found = {
        cause, {pivot_of_end(&of_a, head->a, turned), pivot_of_end(&of_b, head->b, turned)}};
    return found;
}

/* An impact meets the velocities of the last substep's middle. */
MATH real last_bend(const step_constants *k, const row_input *in, row_warm warm, mask lanes,
                    row_pivots pivots, const contact_body *a, const contact_body *b)
{
    real h = last_substeps_of(k, recall_pace(k, wgreater(warm.pace, WIDE(0.0f))).substeps, lanes);
    row_pivots bend = {pivot_bend(pivots.a, a->angular, h), pivot_bend(pivots.b, b->angular, h)};
    return only_in(lanes, row_bend(in, bend));
}

/* Leaves the joints' rows in the heads' `detail`, and adds to `causes` why each must be
 * left out. */
SHARED_CODE void convert_rows(const solve_view *view, record_head *head, const mask *wanted,
                              wu32 *causes)
{
    const step_constants *k = &view->setup->step;
    wu32 joints = joint_indices(view, head->entry, *wanted), splits = head->detail;
    wquad given = gather_quad(view->caller.joints, joints, 0);
    head->detail = PICK(*wanted, real_bits(given.z) | (real_bits(given.w) - 1) << ENTRY_BATCH_SHIFT,
                        head->detail);
    row_survey found = survey_rows(view, head, unpack_rows(head->detail, *wanted));
    *causes |= found.cause;
    mask lanes = *wanted and found.cause == 0, turns = lanes and has_pivots(found.pivots);
    if (!ANY(lanes))
        return;
    write_word(SCRATCH(view, u32, joint_splits), 1, joints, lanes, splits);
    scatter_pivots(view, joints, lanes, found.pivots);
    mark_turning(view, head, turns);

    contact_body a, b;
    row_drive drive_a, drive_b;
    gather_split_bodies(view, head, PICK(lanes, splits, WIDE_WORD(0)), &a, &b);
    gather_joint_drive(view, &head->a, &lanes, &drive_a);
    gather_joint_drive(view, &head->b, &lanes, &drive_b);
    demand most = {only_in(turns, wgreater(drive_a.spin_substeps, drive_b.spin_substeps)),
                   WIDE(0.0f), NO_LANE};
    row_lanes rows = unpack_rows(head->detail, lanes);
    for (u32 turn = 0; ANY(rows.count > turn); turn++) {
        mask due = rows.count > turn;
        wu32 index = row_of_turn(rows, turn, false);
        row_input in = read_row(&view->caller, index);
        row_warm warm = read_row_warm(&view->caller, index);
        joint_row row = row_prepare(k, &in, warm, &a, &b);
        if (ANY(turns))
            row.law.fixed.target += last_bend(k, &in, warm, turns, found.pivots, &a, &b);
        demand own = row_demand(k, &row, warm, &a, &drive_a, &b, &drive_b);
        most.needed = wgreater(only_in(due, own.needed), most.needed);
        most.remembered = wgreater(only_in(due, own.remembered), most.remembered);
        most.struck = most.struck or (due and own.struck);
        scatter_row(view, ROWS_IN_SCRATCH, index, due, &row, 0, ROW_QUADS);
        write_word(SCRATCH(view, u32, row_claims), 1, index, due,
                   ROW_IS_SOLVED | (head->island & LINK_BODY));
    }
    make_demand(view, head->island, lanes, most);
}

/* A row a lane, from `first` on. */
SHARED_CODE void store_caller_rows(const solve_view *view, u32 first)
{
    mask lanes = first + LANE_NUMBERS < counts_of(view).rows;
    wu32 index = PICK(lanes, first + LANE_NUMBERS, WIDE_WORD(first));
    wu32 claims = gather_word(SCRATCH(view, u32, row_claims), index);
    mask solved = (claims & ROW_IS_SOLVED) != 0;
    real zero = WIDE(0.0f), total = zero;
    wquad words = {zero, zero, zero, zero};
    if (ANY(solved)) {
        wu32 islands = safe_indices(claims, solved);
        row_law row = gather_row(view, ROWS_IN_SCRATCH, index).law;
        row_input in = read_row(&view->caller, index);
        row_warm warm = remember_row(&view->setup->step, &row, read_row_warm(&view->caller, index),
                                     gather_inverse_h(view, islands), gather_wanted(view, islands));
        wquad kept = {bits_real(finite_words(warm.force)), bits_real(finite_words(warm.pace)),
                      bits_real(finite_words(warm.error)), mark_of_levers(&in, solved)};
        words = wquad_keep(solved, kept);
        total = only_in(solved, row.sums.total + row.sums.impact + row.state.impulse);
    }
    if (view->caller.row_warm_starts)
        scatter_quad(view->caller.row_warm_starts, index, 0, lanes, words);
    if (view->caller.row_impulses)
        write_word(view->caller.row_impulses, 1, index, lanes, finite_words(total));
}

#endif
