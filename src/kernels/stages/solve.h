/* The passes of a step other than sweeps, and the whole step as one group runs it. */
#ifndef B3SOLVER_STAGES_SOLVE_H
#define B3SOLVER_STAGES_SOLVE_H

#include "stages/crowds.h"
#include "stages/tally.h"
#include "stages/worlds.h"

MATH void advance_body(const solve_view *view, u32 body, u32 flags)
{
    body_state state = load_body(view, body, flags & BODIES_MOVE);
    body_memory memory = {state.moved, state.turned}; /* at the first move, from its body_start */
    if (flags & BODIES_RESTART) /* before the test, so that all the loads are in flight together */
        memory = load_history(view, body);
    if (SCRATCH(view, u32, kinds)[body] == KIND_FIXED && is_at_rest(&state))
        return;
    if (flags & BODIES_FIRST) {
        store_history(view, body, memory);
        state.moved = state.turned = vec3_zero();
    }
    if (flags & BODIES_MOVE) {
        body_move(&view->setup->step, &state);
        store_travel(view, body, &state);
    } else {
        body_restart(&state, &memory);
        store_velocity(view, body, &state, state.inverse_mass);
        store_history(view, body, memory);
    }
}

/* The phase that a pass takes at a `place` from 0 to PHASE_LAST_GRID. The last grid has the
 * contacts with fixed bodies, which Bullet3's mode takes first. */
MATH u32 phase_at(const solve_setup *setup, u32 place)
{
    if (!(setup->flags & SETUP_BULLET3) || place == PHASE_GLOBAL)
        return place;
    return place == PHASE_FIRST_GRID ? PHASE_LAST_GRID : place - 1;
}

MATH bool visits_phases(step_pass pass)
{
    return pass.kind != OP_BODIES && !(pass.flags & SWEEP_GROUND);
}

/* What a launch that runs a whole step is for. */
#define TASK_WHOLE 0u          /* one group has a problem so small that launches are the cost */
#define TASK_OWN_WORLDS 1u     /* each group has a bucket of worlds, unless they are crossed */
#define TASK_CROSSED_WORLDS 2u /* one group does all, if they are */

/* What one group takes through a whole step: everything, or one bucket of each phase and the bodies
 * that go with it. */
typedef struct step_share {
    body_range bodies;
    u32 bucket; /* NONE for all */
} step_share;

MATH step_share whole_step(void)
{
    step_share all = {every_body(), NONE};
    return all;
}

MATH u32 first_key_of(const solve_setup *setup, step_share share, u32 phase)
{
    return phase_first_key(setup, phase) +
           (share.bucket == NONE || phase == PHASE_GLOBAL ? 0 : share.bucket);
}

MATH u32 end_key_of(const solve_setup *setup, step_share share, u32 phase)
{
    return share.bucket == NONE || phase == PHASE_GLOBAL ? phase_first_key(setup, phase + 1)
                                                         : first_key_of(setup, share, phase) + 1;
}

/* For one group, or the host. `rigid` promises Bullet3's mode with no warm start. */
MATH void solve_step(const solve_view *view, step_share share, bool rigid,
                     LOCAL velocity_sum *partial)
{
    const solve_setup *setup = view->setup;
    bool tallies = !rigid && (view->caller.impulses || view->caller.row_impulses), first = true;
    for (u32 op = 0; op < step_op_count(&setup->step); op++) {
        step_pass pass = step_op(&setup->step, op);
        bool bodies = !rigid && pass.kind == OP_BODIES;
        FOR_EACH_IN_GROUP (i, bodies ? fewer(share.bodies.count, setup->body_count) : 0)
            advance_body(view, share.bodies.first + i, pass.flags);
        for (u32 place = visits_phases(pass) ? 0 : NONE; place <= PHASE_LAST_GRID; place++) {
            u32 phase = phase_at(setup, place);
            u32 key = first_key_of(setup, share, phase), end_key = end_key_of(setup, share, phase);
            if (rigid)
                sweep_keys(view, rigid_sweep(pass), key, end_key, 0, 1, share.bodies);
            else
                sweep_keys_in_full(*view, *setup, pass, key, end_key, 0, 1, share.bodies);
        }
        solve_crowds(view, pass, bodies ? NONE : 0, 1, share.bodies, partial);
        if (tallies && (pass.flags & SWEEP_CLOSES)) {
            for (u32 phase = PHASE_GLOBAL; phase <= PHASE_ANCHORED; phase++)
                tally_keys(view, first_key_of(setup, share, phase), end_key_of(setup, share, phase),
                           share.bodies, first);
            first = false;
        }
        GROUP_BARRIER();
    }
}

#endif
