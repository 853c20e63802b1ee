/* Gives each crowded body the impulses of its units, which sweeps cannot do without racing.
 *
 * Its contacts with fixed bodies are solved here too, apart from the others, so that the ground
 * meets the body's whole load. */
#ifndef B3SOLVER_SWEEP_CROWDS_H
#define B3SOLVER_SWEEP_CROWDS_H

#include "sweep/crowd_sums.h"

/* Split contacts with the ground converge slowly, and are repeated up to this often a sweep. */
#define ANCHORED_ROUNDS 4

/* What to do for a crowded body. */
#define CROWD_SUMS 0x1u    /* sums its units with moving bodies */
#define CROWD_PARTED 0x2u  /* whose parts are summed already */
#define CROWD_ANCHORS 0x4u /* then solves and sums those with fixed bodies */

MATH u32 solve_list(const solve_view *view, step_pass pass, crowd_list list)
{
    u32 signals = 0;
    for (u32 first = LOCAL_ID * LANES; first < list.count; first += LOCAL_SIZE * LANES) {
        listed_units units = read_list(view, list, first);
        window w = {units.head, units.contacts or units.joints, units.at, units.at, 0};
        if (reach_window(view, pass, &w))
            signals |= visit_window(view, pass, &w);
    }
    return signals;
}

/* Gives the body what it has not yet had of the sum. */
MATH void apply_sum(const solve_view *view, GLOBAL float *applied, u32 body,
                    const velocity_sum *sum)
{
    float change[6];
    UNROLL
    for (u32 i = 0; i < 6; i++) {
        float now = exact_value(sum->parts[i]);
        change[i] = now - applied[i];
        applied[i] = now;
    }
    body_state state = load_body(view, body);
    state.linear = vec3_add(state.linear, vec3_make(change[0], change[1], change[2]));
    state.angular = vec3_add(state.angular, vec3_make(change[3], change[4], change[5]));
    store_velocity(view, body, &state, state.inverse_mass);
}

MATH void end_crowd_round(const solve_view *view, step_pass pass, GLOBAL crowd *shared, u32 side,
                          const velocity_sum *sum)
{
    if (pass.kind == PASS_LOOK) {
        for (u32 i = 0; i < 6; i++)
            shared->applied[1][side][i] = 0.0f;
    } else {
        apply_sum(view, shared->applied[pass.kind == PASS_IMPACT][side], shared->body, sum);
    }
    if (pass.kind == PASS_LOOK || pass.kind == PASS_IMPACT)
        SCRATCH(view, u32, stamps)[shared->body] = shared_peek(&shared->stirred);
}

/* For a whole group; returns this work-item's signals. `partial` has room for half the group. */
MATH u32 solve_crowd(const solve_view *view, step_pass pass, u32 number, u32 duties,
                     LOCAL velocity_sum *partial)
{
    GLOBAL crowd *shared = SCRATCH(view, crowd, crowds) + number;
    pass.flags = (pass.flags & ~SWEEP_COLD) | SWEEP_EXACT;
    bool repeats = pass.kind != PASS_WARM && pass.kind != PASS_LOOK && !aims_rebound(pass);
    u32 rounds =
        duties & CROWD_ANCHORS ? fewer(shared->filled[1], repeats ? ANCHORED_ROUNDS : 1) : 0;
    u32 end = crowd_takes_part(view, pass, shared) ? rounds + 1 : 0, signals = 0;
    for (u32 round = shared->filled[0] == 0 || !(duties & CROWD_SUMS); round < end; round++) {
        u32 side = round > 0, count = shared->filled[side];
        crowd_list list = {SCRATCH(view, u32, crowd_entries) + shared->first_entry +
                               (side ? shared->entry_count - count : 0),
                           count};
        if (side)
            signals |= solve_list(view, pass, list);
        u32 parts = !side && (duties & CROWD_PARTED)
                        ? crowd_part_count(view->setup, shared->entry_count)
                        : 0;
        list.count = parts > 0 || pass.kind == PASS_LOOK ? 0 : count;
        velocity_sum sum = sum_list(view, pass, shared->body, list);
        add_parts(view, shared->first_part, parts, &sum);
        merge_in_group(&sum, list.count + parts, partial);
        if (LOCAL_ID == 0)
            end_crowd_round(view, pass, shared, side, &sum);
        GROUP_BARRIER();
    }
    return signals;
}

#endif
