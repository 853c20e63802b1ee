/* Gives each crowded body the impulses of its units, which sweeps cannot do without racing.
 *
 * Its contacts with fixed bodies are solved here too, after the others are summed, so that the
 * ground meets the body's whole load. */
#ifndef B3SOLVER_SWEEP_CROWDS_H
#define B3SOLVER_SWEEP_CROWDS_H

#include "sweep/crowd_sums.h"

/* Split contacts with the ground converge slowly, and are repeated up to this often a sweep. */
#define ANCHORED_ROUNDS 4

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

/* Gives the body what it has not yet had of work-item 0's sum. */
MATH void apply_sum(const solve_view *view, GLOBAL crowd *shared, u32 side, const velocity_sum *sum)
{
    if (LOCAL_ID == 0) {
        float change[6];
        UNROLL
        for (u32 i = 0; i < 6; i++) {
            float now = exact_value(sum->parts[i]);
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
SHARED_CODE void solve_crowd(solve_view own_view, solve_setup setup, step_pass pass, u32 number,
                             LOCAL velocity_sum *partial)
{
    const solve_view *view = &own_view;
    own_view.setup = &setup;
    GLOBAL crowd *shared = SCRATCH(view, crowd, crowds) + number;
    bool sweeps = pass.kind == OP_SWEEP;
    bool ends_rigid_step = !moves_bodies(view) && (pass.flags & SWEEP_CLOSES);
    u32 last_round = fewer(shared->filled[1], ends_rigid_step ? 0 : sweeps ? ANCHORED_ROUNDS : 1);
    pass.flags &= ~(SWEEP_OVER | SWEEP_COLD);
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
        u32 parts = !side && (pass.flags & SWEEP_PARTED)
                        ? crowd_part_count(view->setup, shared->entry_count)
                        : 0;
        list.count = parts > 0 ? 0 : count;
        velocity_sum sum = sum_list(view, s, shared->body, list);
        add_parts(view, shared->first_part, parts, &sum);
        merge_in_group(&sum, list.count + parts, partial);
        apply_sum(view, shared, side, &sum);
    }
}

#endif
