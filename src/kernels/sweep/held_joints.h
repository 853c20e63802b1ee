/* The joints of a bucket of small islands, with their general rows held in a wide group's local
 * memory: see held_islands.h. */
#ifndef B3SOLVER_SWEEP_HELD_JOINTS_H
#define B3SOLVER_SWEEP_HELD_JOINTS_H

#include "sweep/held_bodies.h"
#include "sweep/visit.h"

/* How many rows a group has room for. */
MATH u32 most_held_rows(u32 items)
{
    return 7 * items / 2;
}

/* Where a work-item's unit comes from. */
typedef struct held_seat {
    u32 slot; /* NONE for no unit */
    u32 first_row;
} held_seat;

/* Starts as zeros. */
typedef struct held_counts {
    u32 manifolds, joints, rows;
} held_counts;

#ifdef WIDE_GROUPS

/* Work-items that run in lockstep would visit their manifolds and their joints one after the other.
 * So manifolds take the first work-items, and joints the last. */
MATH void seat_unit(const solve_view *view, u32 slot, LOCAL held_counts *counts,
                    LOCAL held_seat *seats)
{
    record_head head = load_head(view, tile_slots(slot));
    held_seat seat = {slot, 0};
    if (!is_solved(&head))
        return;
    if (is_contact(view, head.entry)) {
        seats[atomic_inc(&counts->manifolds)] = seat;
    } else {
        seat.first_row = atomic_add(&counts->rows, unpack_rows(head.detail, EVERY_LANE).count);
        seats[LOCAL_SIZE - 1 - atomic_inc(&counts->joints)] = seat;
    }
}

typedef struct held_joint {
    row_lanes rows; /* none if the unit is no joint */
    row_store store;
    row_pivots pivots;
} held_joint;

MATH void copy_rows(const solve_view *view, row_lanes rows, row_store from, row_store to)
{
    for (u32 index = rows.first; index < rows.first + rows.count; index++) {
        joint_row row = gather_row(view, from, index);
        scatter_row(view, to, index, EVERY_LANE, &row, 0, ROW_QUADS);
    }
}

MATH held_joint hold_joint(const solve_view *view, const record_head *head, bool is_joint,
                           held_seat seat, LOCAL held_row *places)
{
    row_lanes rows = unpack_rows(head->detail, is_joint);
    held_joint joint = {rows, {true, seat.first_row - rows.first, places}};
    if (is_joint)
        joint.pivots = gather_pivots(view, joint_indices(view, head->entry, EVERY_LANE));
    copy_rows(view, rows, ROWS_IN_SCRATCH, joint.store);
    return joint;
}

MATH void release_joint(const solve_view *view, const held_joint *joint)
{
    copy_rows(view, joint->rows, joint->store, ROWS_IN_SCRATCH);
}

/* `body` is the end's own, unless that is fixed. */
MATH joint_end end_of_held(const solve_view *view, step_pass pass, const row_time *t, u32 link,
                           LOCAL const held_body *body)
{
    joint_end end;
    if (link & LINK_FIXED) {
        gather_end(view, &link, pass.substep, t, &end);
    } else {
        end.pose = body->pose;
        end.velocity = body->history;
    }
    return end;
}

MATH real warm_held_joint(const solve_view *view, step_pass pass, const row_time *t,
                          const record_head *head, const held_joint *joint,
                          LOCAL const held_body *of_a, LOCAL const held_body *of_b, contact_body *a,
                          contact_body *b)
{
    turned_pivots turned = {0};
    bool turns = has_pivots(joint->pivots);
    if (turns) {
        joint_end end = end_of_held(view, pass, t, head->a, of_a);
        turn_pivot(joint->pivots.a, &end, t->h, &turned.swept.a, &turned.bend.a);
        end = end_of_held(view, pass, t, head->b, of_b);
        turn_pivot(joint->pivots.b, &end, t->h, &turned.swept.b, &turned.bend.b);
    }
    return sweep_rows(view, known_there(pass, PASS_WARM), t, joint->store, joint->rows, turns,
                      &turned, a, b);
}

/* The pushes have copies of their own, with fewer branches. */
MATH real solve_held_joint(const solve_view *view, step_pass pass, const row_time *t,
                           const held_joint *joint, contact_body *a, contact_body *b)
{
    if (pass.kind == PASS_PUSH && (pass.flags & SWEEP_BACK))
        return sweep_rows(view, known_back(pass), t, joint->store, joint->rows, NO_LANE, 0, a, b);
    if (pass.kind == PASS_PUSH)
        return sweep_rows(view, known_there(pass, PASS_PUSH), t, joint->store, joint->rows, NO_LANE,
                          0, a, b);
    pass.kind = PASS_RELAX;
    pass.flags &= SWEEP_BACK | SWEEP_FOLLOWS;
    return sweep_rows(view, pass, t, joint->store, joint->rows, NO_LANE, 0, a, b);
}

#endif

#endif
