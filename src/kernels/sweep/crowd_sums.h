/* Adds up what a list of units' impulses do to a crowded body. Sums are exact, so neither the order
 * of the list nor how it is shared out matters. */
#ifndef B3SOLVER_SWEEP_CROWD_SUMS_H
#define B3SOLVER_SWEEP_CROWD_SUMS_H

#include "primitives/exact_sum.h"
#include "sweep/visit.h"

typedef struct velocity_sum {
    exact_sum parts[6];
} velocity_sum;

MATH void add_term(velocity_sum *sum, vec3 linear, vec3 angular)
{
    const float terms[6] = {linear.x, linear.y, linear.z, angular.x, angular.y, angular.z};
    UNROLL
    for (u32 i = 0; i < 6; i++)
        sum->parts[i] = exact_add(sum->parts[i], terms[i]);
}

/* The body at rest, at both ends of each lane's unit. */
typedef struct summed_ends {
    contact_body a, b;
} summed_ends;

MATH summed_ends ends_at_rest(const solve_view *view, u32 body)
{
    contact_body still = gather_body(view, WIDE_WORD(body));
    still.linear = still.angular = wvec3_zero();
    summed_ends ends = {still, still};
    return ends;
}

/* Puts what the body's own end was given in those lanes of `terms`. */
MATH void note_terms(const summed_ends *ends, mask lanes, mask is_b, wmotion *terms)
{
    terms->linear =
        wvec3_select(lanes, wvec3_select(is_b, ends->b.linear, ends->a.linear), terms->linear);
    terms->angular =
        wvec3_select(lanes, wvec3_select(is_b, ends->b.angular, ends->a.angular), terms->angular);
}

MATH void push_by_contacts(const solve_view *view, step_pass pass, slot_lanes at, summed_ends *ends)
{
    contact c = {0};
    load_contact(view, at, at, pass.kind == PASS_IMPACT ? PART_IMPACT : PART_STATE, &c);
    if (pass.kind == PASS_IMPACT)
        swap_rolling(&c);
    if (has_flag(view, SETUP_MATERIALS))
        scale_masses(&c.law, &ends->a, &ends->b);
    contact_apply(&c, has_flag(view, SETUP_SURFACES), &ends->a, &ends->b);
}

MATH void push_by_rows(const solve_view *view, step_pass pass, row_lanes rows, summed_ends *ends)
{
    for (u32 turn = 0; ANY(rows.count > turn); turn++) {
        joint_row row = gather_row(view, ROWS_IN_SCRATCH, row_of_turn(rows, turn, false));
        row_push(&row.jacobian, rows.count > turn, &ends->a, &ends->b,
                 pass.kind == PASS_IMPACT ? row.law.sums.impact : row.law.state.impulse);
    }
}

MATH void push_by_typed_joints(step_pass pass, joint_lanes at, summed_ends *ends)
{
    typed_joint joint;
    LOAD_JOINT(at, JOINT_HEADER, joint.header);
    LOAD_JOINT(at, impulse_part(pass), joint.impulse);
    load_matrices(at, JACOBIAN_QUADS, &joint);
    joint_push(&joint.now.jacobian, &joint.impulse.axes, joint.impulse.share, &ends->a, &ends->b);
}

typedef struct crowd_list {
    GLOBAL const u32 *entries;
    u32 count;
} crowd_list;

/* The units of a list from `first` on, one a lane. */
typedef struct listed_units {
    slot_lanes at;
    record_head head;
    mask contacts, joints, is_b;
} listed_units;

MATH listed_units read_list(const solve_view *view, crowd_list list, u32 first)
{
    mask used = first + LANE_NUMBERS < list.count;
    wu32 entries = gather_word(list.entries, PICK(used, first + LANE_NUMBERS, WIDE_WORD(first)));
    listed_units units;
    units.at.slots = entries / 2;
    units.at.tiled = false;
    units.at.lanes = EVERY_LANE;
    units.head = load_head(view, units.at);
    units.contacts = used and is_contact(view, units.head.entry);
    units.joints = used and not units.contacts;
    units.is_b = entries % 2 != 0;
    return units;
}

/* This work-item's part of what a list's impulses do to the body. */
SHARED_CODE velocity_sum sum_list(const solve_view *view, step_pass pass, u32 body, crowd_list list)
{
    velocity_sum sum = {{{0, 0, 0}}};
    for (u32 first = LOCAL_ID * LANES; first < list.count; first += LOCAL_SIZE * LANES) {
        listed_units units = read_list(view, list, first);
        summed_ends still = ends_at_rest(view, body);
        mask typed = units.joints and is_typed(view, units.head.entry);
        mask of_rows = units.joints and not typed;
        wmotion terms = {wvec3_zero(), wvec3_zero()};
        if (ANY(units.contacts)) {
            summed_ends ends = still;
            push_by_contacts(view, pass, units.at, &ends);
            note_terms(&ends, units.contacts, units.is_b, &terms);
        }
        if (ANY(of_rows)) {
            summed_ends ends = still;
            push_by_rows(view, pass, unpack_rows(units.head.detail, of_rows), &ends);
            note_terms(&ends, of_rows, units.is_b, &terms);
        }
        while (ANY(typed)) {
            summed_ends ends = still;
            joint_lanes at = take_joints(view, units.at.slots, &typed);
            push_by_typed_joints(pass, at, &ends);
            note_terms(&ends, at.lanes, units.is_b, &terms);
        }
        FOR_EACH_LANE (lane, units.contacts or units.joints)
            add_term(&sum, lane_vec3(terms.linear, lane), lane_vec3(terms.angular, lane));
    }
    return sum;
}

MATH void merge_sums(velocity_sum *sum, velocity_sum other)
{
    UNROLL
    for (u32 i = 0; i < 6; i++)
        sum->parts[i] = exact_merge(sum->parts[i], other.parts[i]);
}

/* Leaves work-item 0 with the sum over the first `holders`. `partial` has room for half
 * the group. */
MATH void merge_in_group(velocity_sum *sum, u32 holders, LOCAL velocity_sum *partial)
{
    for (u32 half_size = LOCAL_SIZE / 2; half_size > 0; half_size /= 2) {
        if (LOCAL_ID >= half_size && LOCAL_ID < fewer(2 * half_size, holders))
            partial[LOCAL_ID - half_size] = *sum;
        GROUP_BARRIER();
        if (LOCAL_ID < half_size && LOCAL_ID + half_size < holders)
            merge_sums(sum, partial[LOCAL_ID]);
        GROUP_BARRIER();
    }
}

/* Whether a crowded body's island takes part in the pass. */
MATH bool crowd_takes_part(const solve_view *view, step_pass pass, GLOBAL const crowd *shared)
{
    wu32 reference =
        WIDE_WORD(moves_bodies(view) ? SCRATCH(view, u32, body_islands)[shared->body] : 0);
    island_lanes islands = gather_islands(view, pass, reference);
    return ANY(takes_part(view, pass, reference, &islands));
}

/* Whether it is for the team of the whole device, rather than for a bucket's. */
MATH bool is_in_large_island(const solve_view *view, u32 body)
{
    return !moves_bodies(view) || (SCRATCH(view, u32, body_islands)[body] & ISLAND_LARGE);
}

/* For a whole group. */
MATH void sum_part(const solve_view *view, step_pass pass, u32 part, LOCAL velocity_sum *partial)
{
    GLOBAL const crowd *shared =
        SCRATCH(view, crowd, crowds) + SCRATCH(view, u32, part_crowds)[part];
    u32 size = view->setup->part_entries;
    u32 first = fewer((part - shared->first_part) * size, shared->filled[0]);
    crowd_list list = {SCRATCH(view, u32, crowd_entries) + shared->first_entry + first,
                       fewer(shared->filled[0] - first, size)};
    if (!is_in_large_island(view, shared->body) || !crowd_takes_part(view, pass, shared))
        list.count = 0;
    velocity_sum sum = sum_list(view, pass, shared->body, list);
    merge_in_group(&sum, list.count, partial);
    if (LOCAL_ID == 0)
        SCRATCH(view, velocity_sum, part_sums)[part] = sum;
}

/* Adds this work-item's share of some parts' sums. */
MATH void add_parts(const solve_view *view, u32 first_part, u32 count, velocity_sum *sum)
{
    FOR_EACH_IN_GROUP (i, count)
        merge_sums(sum, SCRATCH(view, velocity_sum, part_sums)[first_part + i]);
}

#endif
