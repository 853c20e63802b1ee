/* Adds up what a list of units' impulses do to a crowded body. Sums are exact, so neither the order
 * of the list nor how it is shared out matters. */
#ifndef B3SOLVER_SWEEP_CROWD_SUMS_H
#define B3SOLVER_SWEEP_CROWD_SUMS_H

#include "primitives/exact_sum.h"
#include "sweep/sweep.h"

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

MATH vec3 lane_vec3(wvec3 v, u32 lane)
{
    return vec3_make(lane_float(v.x, lane), lane_float(v.y, lane), lane_float(v.z, lane));
}

MATH void sum_contacts(const solve_view *view, u32 body, const contact *c, mask lanes, mask is_b,
                       velocity_sum *sum)
{
    contact_body a = gather_body(view, WIDE_WORD(body));
    a.linear = a.angular = wvec3_zero();
    contact_body b = a;
    if (has_flag(view, SETUP_MATERIALS))
        scale_masses(&c->law, &a, &b);
    contact_apply(c, has_flag(view, SETUP_SURFACES), &a, &b);
    wvec3 linear = wvec3_select(is_b, b.linear, a.linear);
    wvec3 angular = wvec3_select(is_b, b.angular, a.angular);
    FOR_EACH_LANE (lane, lanes)
        add_term(sum, lane_vec3(linear, lane), lane_vec3(angular, lane));
}

MATH void sum_joint(const solve_view *view, step_pass pass, u32 body, unit_name name, u32 detail,
                    bool is_b, velocity_sum *sum)
{
    body_state a = load_body(view, body);
    a.linear = a.angular = vec3_zero();
    body_state b = a;
    row_range rows = unpack_rows(detail);
    if (is_typed(view, name)) {
        GLOBAL const typed_joint *joint = typed_joint_of(view, name.index);
        joint_jacobian jacobian = joint->jacobian;
        joint_impulse given = pass.kind == PASS_IMPACT ? joint->impact : joint->impulse;
        joint_push(&jacobian, &given.axes, given.share, &a, &b);
        rows.count = 0;
    }
    for (u32 row = rows.first; row < rows.first + rows.count; row++) {
        joint_row loaded = load_row(view, row);
        row_push(&loaded.jacobian, &a, &b,
                 pass.kind == PASS_IMPACT ? loaded.law.state.impact : loaded.law.state.impulse);
    }
    add_term(sum, is_b ? b.linear : a.linear, is_b ? b.angular : a.angular);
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
        if (ANY(units.contacts)) {
            contact c = {0};
            load_contact(view, units.at, units.at,
                         pass.kind == PASS_IMPACT ? PART_IMPACT : PART_STATE, &c);
            if (pass.kind == PASS_IMPACT)
                swap_rolling(&c);
            sum_contacts(view, body, &c, units.contacts, units.is_b, &sum);
        }
        FOR_EACH_LANE (lane, units.joints)
            sum_joint(view, pass, body,
                      name_of(view, lane_word(units.head.entry, lane) & ENTRY_UNIT),
                      lane_word(units.head.detail, lane), lane_is_set(units.is_b, lane), &sum);
    }
    return sum;
}

MATH void merge_sums(velocity_sum *sum, velocity_sum other)
{
    UNROLL
    for (u32 i = 0; i < 6; i++)
        sum->parts[i] = exact_merge(sum->parts[i], other.parts[i]);
}

/* Leaves work-item 0 with the sum over the first `holders`. `partial` has room for half the group.
 */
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
