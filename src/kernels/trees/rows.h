/* What joints and manifolds share as they give their trees rows, a unit a lane. */
#ifndef B3SOLVER_TREES_ROWS_H
#define B3SOLVER_TREES_ROWS_H

#include "sweep/visit_joints.h"
#include "trees/memory.h"

/* A row's pivot gains a slack, which leaves that share of a sweep's give. This share of the
 * greatest response that its bodies have in any direction outweighs rounding. */
#define ROUNDING_SLACK 0x1p-21f

/* Rows with bounds may repeat each other, as four wheels do, and would fight over any difference
 * between their errors. So they gain this share of their own response too; but less in an impact,
 * which pushes no errors out and has no warm start to make up for it. */
#define REPEATING_SLACK 0x1p-11f
#define IMPACT_SLACK 0x1p-16f

/* A speed does not matter if a step of it crosses less than this share of the unit's size. */
#define QUIET_GIVE 2e-4f

/* Units as a pass finds them. */
typedef struct tree_visit {
    step_pass pass;
    mask lanes;
    wu32 links; /* the quad at which each one's starts */
    island_lanes islands;
    row_time time;
    contact_body a, b;
    wvec3 lever_a, lever_b;
    real side; /* 1 if B is the child, and -1 if A is */
    real impact_quiet;
} tree_visit;

/* tree_row, field for field. */
typedef struct unit_row {
    wvec3 linear, angular;
    real bias, compliance;
    real lower, upper, impulse, goal;
    real response, quiet, slack, push;
} unit_row;

#define ROW_WORDS WORDS_OF(tree_row)
#define FIRST_ROW_QUAD (LINK_QUADS - MOST_LINK_ROWS * (ROW_WORDS + WORDS_OF(tree_factor)) / 4)

MATH wu32 quad_of_row(const tree_visit *v, wu32 index)
{
    return v->links + FIRST_ROW_QUAD + index * (ROW_WORDS / 4);
}

MATH void give_row(const solve_view *view, const tree_visit *v, mask lanes, wu32 index,
                   const unit_row *row)
{
    scatter_quads(SCRATCH(view, u32, tree_links), quad_of_row(v, index), lanes, QUADS_OF(unit_row),
                  (const real *)row);
}

/* The other lanes get zeros. */
MATH real solved_impulse(const solve_view *view, const tree_visit *v, mask lanes, wu32 index)
{
    wu32 found = WIDE_WORD(0);
    FOR_EACH_LANE (lane, lanes)
        found = with_lane(
            found, lane,
            float_bits(link_in_lane(view, v->links, lane)->rows[lane_word(index, lane)].impulse));
    return bits_real(found);
}

/* A push begins with impulses that have faded. This gives what they were. */
MATH real unfaded(const tree_visit *v, real impulse)
{
    bool faded = v->pass.kind == PASS_PUSH && v->pass.iteration == 0;
    return faded ? impulse * wquick_inverse(v->time.kept) : impulse;
}

MATH void add_row_response(unit_row *row, const contact_body *body, wvec3 lever)
{
    wvec3 arm = wvec3_add_cross(row->angular, lever, row->linear);
    real moves = wvec3_dot(row->linear, wvec3_mul(body->inverse_mass, row->linear));
    real arms = FMA(wvec3_dot(row->linear, row->linear), wvec3_dot(lever, lever),
                    wvec3_dot(row->angular, row->angular));
    row->response += wvec3_add_dot(moves, arm, wsym3_times(body->inverse_inertia, arm));
    row->slack += ROUNDING_SLACK * FMA(wsym3_trace(body->inverse_inertia), arms, moves);
}

/* A rigid row with no bounds, along B's motion less A's. */
MATH unit_row new_unit_row(const tree_visit *v, wvec3 linear, wvec3 angular, real impulse,
                           real quiet)
{
    real zero = WIDE(0.0f);
    unit_row made = {wvec3_scale(linear, v->side),
                     wvec3_scale(angular, v->side),
                     zero,
                     zero,
                     WIDE(-INFINITY),
                     WIDE(INFINITY),
                     impulse,
                     WIDE(NAN),
                     zero,
                     quiet,
                     zero,
                     zero};
    add_row_response(&made, &v->a, v->lever_a);
    add_row_response(&made, &v->b, v->lever_b);
    return made;
}

MATH real quiet_for_size(const step_constants *k, const tree_visit *v, real size)
{
    return v->pass.kind == PASS_IMPACT ? v->impact_quiet : QUIET_GIVE * k->inverse_dt * size;
}

MATH void push_row(const tree_visit *v, unit_row *row, real speed)
{
    if (v->pass.kind == PASS_PUSH) {
        row->push = speed;
        row->bias += speed;
    }
}

MATH void let_repeat(const tree_visit *v, unit_row *row)
{
    float share = v->pass.kind == PASS_IMPACT ? IMPACT_SLACK : REPEATING_SLACK;
    row->slack = FMA(WIDE(share), row->response, row->slack);
}

/* The row starts at the bound that it last had, if any. */
MATH void bound_row(const tree_visit *v, unit_row *row, real lower, real upper)
{
    real last = unfaded(v, row->impulse), firm = last * (1.0f / HOLDING_SHARE);
    row->lower = lower;
    row->upper = upper;
    row->goal = PICK(wlesser(last, firm) <= lower, lower,
                     PICK(wgreater(last, firm) >= upper, upper, row->goal));
    let_repeat(v, row);
}

MATH void leave_row_alone(unit_row *row, mask lanes)
{
    row->lower = PICK(lanes, row->impulse, row->lower);
    row->upper = PICK(lanes, row->impulse, row->upper);
    row->goal = PICK(lanes, row->impulse, row->goal);
}

/* Completes one lane's link, but for its rows. */
MATH GLOBAL tree_link *give_ends(const solve_view *view, const tree_visit *v, u32 lane,
                                 wu32 row_counts)
{
    GLOBAL tree_link *link = link_in_lane(view, v->links, lane);
    mask of_b = v->side > 0.0f;
    link->ends.child_lever = vector_in_lane(wvec3_select(of_b, v->lever_b, v->lever_a), lane);
    link->ends.parent_lever = vector_in_lane(wvec3_select(of_b, v->lever_a, v->lever_b), lane);
    link->ends.row_count = lane_word(row_counts, lane);
    body_state child = load_body(view, link->ends.child & LINK_BODY);
    link->node = node_of_body(&child);
    return link;
}

#endif
