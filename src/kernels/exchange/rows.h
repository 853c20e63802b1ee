/* Brings a joint's general rows into the solver's memory, and their results out. */
#ifndef B3SOLVER_EXCHANGE_ROWS_H
#define B3SOLVER_EXCHANGE_ROWS_H

#include "exchange/demands.h"
#include "sweep/constraints.h"

MATH row_pivots find_pivots(const solve_view *view, row_range rows, unit_links links)
{
    pivot_fit of_a = {0}, of_b = {0};
    bool turned = false;
    for (u32 row = rows.first; row < rows.first + rows.count; row++) {
        row_input in = read_row(&view->caller, row);
        turned = turned || mark_of_levers(&in) != read_row_warm(&view->caller, row).mark;
        add_to_fit(&of_a, in.linear_a, in.angular_a);
        add_to_fit(&of_b, in.linear_b, in.angular_b);
    }
    row_pivots pivots = {!turned || is_still(links.a) ? vec3_zero() : fitted_pivot(&of_a),
                         !turned || is_still(links.b) ? vec3_zero() : fitted_pivot(&of_b)};
    return pivots;
}

/* Returns why the joint must be left out, or 0. */
MATH u32 convert_joint(const solve_view *view, u32 joint, unit_links links, u32 splits,
                       u32 reference)
{
    const step_constants *k = &view->setup->step;
    row_range rows = joint_rows(&view->caller, joint);
    for (u32 row = rows.first; row < rows.first + rows.count; row++) {
        bool claimed = SCRATCH(view, u32, row_claims)[row] == 1;
        u32 cause = claimed ? row_cause(&view->caller, row) : CAUSE_ROW_RANGE;
        if (cause != 0)
            return cause;
    }
    SCRATCH(view, u32, joint_splits)[joint] = splits;
    body_state a = load_split_body(view, links.a, splits),
               b = load_split_body(view, links.b, splits >> 16);
    row_drive drive_a = drive_of_end(view, links.a), drive_b = drive_of_end(view, links.b);
    row_pivots pivots = find_pivots(view, rows, links);
    store_pivots(view, joint, pivots);
    if (has_pivots(pivots)) {
        demand spin = {
            WIDE(greater(substeps_for_spin(k, a.angular), substeps_for_spin(k, b.angular))),
            WIDE(0.0f), NO_LANE};
        make_demand(view, WIDE_WORD(reference), LANE_NUMBERS == 0, spin);
        mark_turning(view, links, reference);
    }
    for (u32 row = rows.first; row < rows.first + rows.count; row++) {
        row_input in = read_row(&view->caller, row);
        row_warm warm = read_row_warm(&view->caller, row);
        joint_row prepared = row_prepare(k, &in, warm, &a, &b);
        if (has_pivots(pivots)) /* an impact meets the velocities of the last substep's middle */
            prepared.law.fixed.target += row_bend(
                &in, pivots, a.angular, b.angular,
                last_substep_of(
                    k, lane_float(recall_pace(k, WIDE(greater(warm.pace, 0.0f))).substeps, 0)));
        make_demand(view, WIDE_WORD(reference), LANE_NUMBERS == 0,
                    row_demand(k, &prepared, warm, &a, &drive_a, &b, &drive_b));
        store_row(view, row, &prepared, ROW_QUADS);
        SCRATCH(view, u32, row_claims)[row] = ROW_IS_SOLVED | (reference & LINK_BODY);
    }
    return 0;
}

MATH void store_caller_row(const solve_view *view, u32 index)
{
    u32 claim = SCRATCH(view, u32, row_claims)[index];
    row_warm warm = {0.0f, 0.0f, 0.0f, 0.0f};
    float total = 0.0f;
    if (claim & ROW_IS_SOLVED) {
        row_law row = load_row(view, index).law;
        GLOBAL const island *own = island_of(view, claim);
        warm = remember_row(&view->setup->step, &row, read_row_warm(&view->caller, index),
                            own->is.step.inverse_h, wanted_by_island(view, own));
        row_input in = read_row(&view->caller, index);
        warm.mark = mark_of_levers(&in);
        total = row.state.total + row.state.impact + row.state.impulse;
    }
    fquad words = {bits_float(finite_bits(warm.force)), bits_float(finite_bits(warm.pace)),
                   bits_float(finite_bits(warm.error)), warm.mark};
    if (view->caller.row_warm_starts)
        store_quad(view->caller.row_warm_starts, index, words);
    if (view->caller.row_impulses)
        store_word(view->caller.row_impulses, index, finite_bits(total));
}

#endif
