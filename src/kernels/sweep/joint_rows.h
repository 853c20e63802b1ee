/* Prepared general rows in memory. They keep the caller's order, since joints have any number, and
 * so are gathered. */
#ifndef B3SOLVER_SWEEP_JOINT_ROWS_H
#define B3SOLVER_SWEEP_JOINT_ROWS_H

#include "physics/row_pivots.h"
#include "work/bodies.h"
#include "work/heads.h"

#define ROW_QUADS QUADS_OF(joint_row)
#define ROW_JACOBIAN_QUADS QUADS_OF(row_jacobian)
#define ROW_STATE_QUAD (ROW_JACOBIAN_QUADS + QUADS_OF(row_fixed))
#define ROW_SUMS_QUAD (ROW_STATE_QUAD + QUADS_OF(row_state))

/* The rows of joints, a joint a lane. A lane with no joint has none, from another's first. */
typedef struct row_lanes {
    wu32 first, count;
} row_lanes;

/* A head's `detail` has the first, and above ENTRY_BATCH_SHIFT their number less one. */
MATH row_lanes unpack_rows(wu32 detail, mask lanes)
{
    row_lanes rows = {safe_indices(detail, lanes) & ENTRY_UNIT,
                      PICK(lanes, (detail >> ENTRY_BATCH_SHIFT) + 1, WIDE_WORD(0))};
    return rows;
}

/* Each joint's row of that turn, or its first if it has no more. */
MATH wu32 row_of_turn(row_lanes rows, u32 turn, bool backwards)
{
    wu32 later = backwards ? rows.count - 1 - turn : WIDE_WORD(turn);
    return rows.first + PICK(rows.count > turn, later, WIDE_WORD(0));
}

/* Each joint's index among those of rows. The other lanes get one of the same. */
MATH wu32 joint_indices(const solve_view *view, wu32 entries, mask lanes)
{
    entries = safe_indices(entries, lanes);
    return (entries & ENTRY_UNIT) - counts_of(view).contacts;
}

/* A pair of pivots is kept as a motion is. */
MATH row_pivots gather_pivots(const solve_view *view, wu32 joints)
{
    wmotion pair = gather_motion(SCRATCH(view, u32, joint_pivots), joints);
    row_pivots pivots = {pair.linear, pair.angular};
    return pivots;
}

MATH void scatter_pivots(const solve_view *view, wu32 joints, mask lanes, row_pivots pivots)
{
    wmotion pair = {pivots.a, pivots.b};
    scatter_motion(SCRATCH(view, u32, joint_pivots), joints, lanes, pair);
}

/* An odd number of words keeps neighbours in different banks. */
typedef struct held_row {
    real words[4 * ROW_QUADS + 1];
} held_row;

/* Where one joint's rows are, if not in the scratch: see held_joints.h. */
typedef struct row_store {
    bool is_held;
    u32 shift; /* from a row's index to its place */
    LOCAL held_row *places;
} row_store;

#define ROWS_IN_SCRATCH ((row_store){false, 0, 0})

MATH joint_row gather_row(const solve_view *view, row_store store, wu32 rows)
{
    joint_row row;
    if (LANES == 1 && store.is_held) {
        UNROLL
        for (u32 i = 0; i < 4 * ROW_QUADS; i++)
            ((real *)&row)[i] = store.places[lane_word(rows, 0) + store.shift].words[i];
    } else {
        gather_quads(SCRATCH(view, u32, rows), rows * ROW_QUADS, ROW_QUADS, (real *)&row);
    }
    return row;
}

/* Stores its quads from `first` to before `end`. */
MATH void scatter_row(const solve_view *view, row_store store, wu32 rows, mask lanes,
                      const joint_row *row, u32 first, u32 end)
{
    if (LANES > 1 || !store.is_held) {
        scatter_quads(SCRATCH(view, u32, rows) + 4 * first, rows * ROW_QUADS, lanes, end - first,
                      (const real *)row + 4 * first);
    } else if (ANY(lanes)) {
        UNROLL
        for (u32 i = 4 * first; i < 4 * end; i++)
            store.places[lane_word(rows, 0) + store.shift].words[i] = ((const real *)row)[i];
    }
}

#endif
