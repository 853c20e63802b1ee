/* Gives each crowded body the impulses of its units, which sweeps cannot do without racing.
 *
 * Its contacts with fixed bodies are solved here too, after the others are summed, so that the
 * ground meets the body's whole load. Sums are exact, so the order of its list does not matter. */
#ifndef B3SOLVER_STAGES_CROWDS_H
#define B3SOLVER_STAGES_CROWDS_H

#include "common/exact_sum.h"
#include "stages/sweep.h"

/* Split contacts with the ground converge slowly, and are repeated up to this often a sweep. */
#define ANCHORED_ROUNDS 4

typedef struct velocity_sum {
    exact_sum parts[6];
} velocity_sum;

MATH void add_velocity(velocity_sum *sum, vec3 linear, vec3 angular)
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

MATH void sum_contacts(const solve_view *view, sweep s, u32 body, const contact *c, mask lanes,
                       mask is_b, velocity_sum *sum)
{
    contact_body a = gather_body(view, body, false);
    a.linear = a.angular = wvec3_zero();
    contact_body b = a;
    contact_apply(c, s.surfaces, &a, &b);
    wvec3 linear = wvec3_select(is_b, b.linear, a.linear);
    wvec3 angular = wvec3_select(is_b, b.angular, a.angular);
    FOR_EACH_LANE (lane, lanes)
        add_velocity(sum, lane_vec3(linear, lane), lane_vec3(angular, lane));
}

MATH void sum_joint(const solve_view *view, u32 body, row_range rows, bool is_b, velocity_sum *sum)
{
    body_state a = load_body(view, body, false);
    a.linear = a.angular = vec3_zero();
    body_state b = a;
    for (u32 row = rows.first; row < rows.first + rows.count; row++) {
        joint_row loaded = load_row(view, row);
        row_apply(&loaded, &a, &b);
    }
    add_velocity(sum, is_b ? b.linear : a.linear, is_b ? b.angular : a.angular);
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

MATH listed_units read_list(const solve_view *view, sweep s, crowd_list list, u32 first)
{
    mask used = first + LANE_NUMBERS < list.count;
    wu32 entries = gather_word(list.entries, used ? first + LANE_NUMBERS : (wu32)first);
    listed_units units;
    units.at.slots = entries / 2;
    units.at.tiled = false;
    units.head = load_head(view, units.at);
    units.contacts = s.joints ? used && is_contact(view, units.head.entry) : used;
    units.joints = used && !units.contacts;
    units.is_b = entries % 2 != 0;
    return units;
}

MATH void solve_list(const solve_view *view, sweep s, crowd_list list)
{
    for (u32 first = LOCAL_ID * LANES; first < list.count; first += LOCAL_SIZE * LANES) {
        listed_units units = read_list(view, s, list, first);
        if (ANY(units.contacts)) {
            contact c = {0};
            load_for_sweep(view, s, units.at, units.at, &c);
            visit_contacts(view, s, units.at, &units.head, units.contacts, &c);
        }
        if (s.joints)
            visit_joints(view, s.pass, &units.head, units.joints);
    }
}

/* This work-item's part of what a list's impulses do to the body. */
MATH velocity_sum sum_list(const solve_view *view, sweep s, u32 body, crowd_list list)
{
    velocity_sum sum = {{{0, 0, 0}}};
    for (u32 first = LOCAL_ID * LANES; first < list.count; first += LOCAL_SIZE * LANES) {
        listed_units units = read_list(view, s, list, first);
        if (ANY(units.contacts)) {
            contact c = {0};
            load_contact(view, units.at, units.at, s.surfaces, &c);
            sum_contacts(view, s, body, &c, units.contacts, units.is_b, &sum);
        }
        FOR_EACH_LANE (lane, units.joints)
            sum_joint(view, body, unpack_rows(lane_word(units.head.detail, lane)),
                      lane_is_set(units.is_b, lane), &sum);
    }
    return sum;
}

/* Merges the sums of the first `holders` work-items, and gives the body what it has not yet had. */
MATH void apply_sum(const solve_view *view, GLOBAL crowd *shared, u32 side, const velocity_sum *sum,
                    u32 holders, LOCAL velocity_sum *partial)
{
    u32 half_size = LOCAL_SIZE / 2;
    velocity_sum total = *sum;
    for (; half_size > 0; half_size /= 2) {
        if (LOCAL_ID >= half_size && LOCAL_ID < fewer(2 * half_size, holders))
            partial[LOCAL_ID - half_size] = total;
        GROUP_BARRIER();
        if (LOCAL_ID < half_size && LOCAL_ID + half_size < holders) {
            UNROLL
            for (u32 i = 0; i < 6; i++)
                total.parts[i] = exact_merge(total.parts[i], partial[LOCAL_ID].parts[i]);
        }
        GROUP_BARRIER();
    }
    if (LOCAL_ID == 0) {
        float change[6];
        UNROLL
        for (u32 i = 0; i < 6; i++) {
            float now = exact_value(total.parts[i]);
            change[i] = now - shared->applied[side][i];
            shared->applied[side][i] = now;
        }
        body_state state = load_body(view, shared->body, false);
        state.linear = vec3_add(state.linear, vec3_make(change[0], change[1], change[2]));
        state.angular = vec3_add(state.angular, vec3_make(change[3], change[4], change[5]));
        store_velocity(view, shared->body, &state, state.inverse_mass);
    }
    GROUP_BARRIER();
}

/* For a whole group. `partial` has room for half its work-items. */
MATH void solve_crowd(const solve_view *view, step_pass pass, u32 number,
                      LOCAL velocity_sum *partial)
{
    GLOBAL crowd *shared = SCRATCH(view, crowd, crowds) + number;
    bool sweeps = pass.kind == OP_SWEEP;
    bool ends_rigid_step = has_flag(view, SETUP_BULLET3) && (pass.flags & SWEEP_CLOSES);
    u32 last_round = fewer(shared->filled[1], ends_rigid_step ? 0 : sweeps ? ANCHORED_ROUNDS : 1);
    pass.flags &= ~SWEEP_OVER;
    for (u32 round = shared->filled[0] == 0 || (pass.flags & SWEEP_GROUND); round <= last_round;
         round++) {
        u32 side = round > 0;
        u32 count = shared->filled[side];
        crowd_list list = {SCRATCH(view, u32, crowd_entries) + shared->first_entry +
                               (side ? shared->entry_count - count : 0),
                           count};
        sweep s = full_sweep(view, pass);
        if (side == 0 || round < last_round)
            s.pass.flags &= ~(SWEEP_CLOSES | SWEEP_BOUNCE);
        if (side && sweeps)
            solve_list(view, s, list);
        velocity_sum sum = sum_list(view, s, shared->body, list);
        apply_sum(view, shared, side, &sum, count, partial);
    }
}

/* Each of `groups` groups takes its turn of the crowded bodies that are among `bodies`. */
MATH void solve_crowds(const solve_view *view, step_pass pass, u32 group, u32 groups,
                       body_range bodies, LOCAL velocity_sum *partial)
{
    for (u32 number = group; number < STATUS(view)->crowd_count; number += groups)
        if (SCRATCH(view, crowd, crowds)[number].body - bodies.first < bodies.count)
            solve_crowd(view, pass, number, partial);
}

#endif
