/* Decides which of a tree's rows are free, and which are held at a bound.
 *
 * It is an active-set method. A round goes only as far as the first row that meets a bound, and
 * holds that. After a whole step it frees the rows that would leave their bounds, and gives
 * friction the limits of the new pressure. Each round lowers the energy of the error, so the rounds
 * may stop anywhere. */
#ifndef B3SOLVER_TREES_BOUNDS_H
#define B3SOLVER_TREES_BOUNDS_H

#include "trees/eliminate.h"

MATH bool has_bounds(const tree_row *row)
{
    return row->lower >= -FLT_MAX || row->upper <= FLT_MAX;
}

MATH float row_excess(const tree_row *row, six speeds)
{
    return six_dot(row->along, speeds) + FMA(row->compliance, row->impulse, row->bias);
}

/* These two say whether a sweep's visit would change the row's speed enough to matter. */
MATH bool excess_matters(const tree_row *row, float excess)
{
    return excess * row->response > row->quiet * (row->response + row->compliance);
}

MATH bool goal_matters(const tree_row *row)
{
    return !is_free(row) && ABS(row->goal - row->impulse) * row->response > row->quiet;
}

MATH void advance_row(tree_row *row, float step, float share)
{
    bool stops = is_free(row) && share < 1.0f &&
                 share_within_bounds(row->impulse, step, row->lower, row->upper) <= share;
    row->impulse = FMA(share, step, row->impulse);
    if (stops)
        row->goal = step > 0.0f ? row->upper : row->lower;
    if (!is_free(row) && share == 1.0f)
        row->impulse = row->goal;
}

/* This and those below return whether another round is needed. */
MATH bool review_row(tree_row *row, six speeds)
{
    float excess = row_excess(row, speeds);
    bool leaves = !is_free(row) &&
                  (excess < 0.0f ? row->goal < row->upper : row->goal > row->lower) &&
                  excess_matters(row, ABS(excess));
    row->goal = leaves ? NAN : row->goal;
    return leaves || goal_matters(row);
}

/* Takes a share of the link's steps. `speeds` are those that this has led to. */
MATH bool advance_rows(GLOBAL tree_link *link, u32 first, u32 end, six speeds, float share,
                       bool reviews)
{
    bool again = false;
    for (u32 r = first; r < end; r++) {
        tree_row row = link->rows[r];
        advance_row(&row, link->factors[r].step, share);
        again |= reviews && review_row(&row, speeds);
        link->rows[r] = row;
    }
    return again;
}

/* Holds every row that has bounds where it is. */
MATH void close_link(GLOBAL tree_link *link)
{
    for (u32 r = 0; r < link->ends.row_count; r++) {
        tree_row row = link->rows[r];
        if (link->ends.is_contact || has_bounds(&row))
            row.goal = row.impulse;
        link->rows[r] = row;
    }
}

#endif
