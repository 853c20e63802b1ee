/* The passes over the bodies. */
#ifndef B3SOLVER_SWEEP_MOVE_BODIES_H
#define B3SOLVER_SWEEP_MOVE_BODIES_H

#include "physics/passes.h"
#include "sweep/crowd_shares.h"

MATH void begin_first_substep(const solve_view *view, u32 body, body_state *state, float h)
{
    *history_of(view, body) = velocity_of(state);
    add_velocity(state, acceleration_of(view, body, state), h);
    store_velocity(view, body, state, state->inverse_mass);
}

MATH void begin_later_substep(const solve_view *view, step_pass pass, u32 body, body_state *state,
                              float h, float kept)
{
    motion history = *history_of(view, body);
    motion gained = pass.flags & RESTART_SAVED ? history : velocity_gained(state, history);
    *history_of(view, body) = velocity_of(state);
    body_restart(state, gained, acceleration_of(view, body, state), h, kept);
    store_velocity(view, body, state, state->inverse_mass);
    if (SCRATCH(view, u32, kinds)[body] & KIND_CROWDED) {
        GLOBAL float *applied = &crowd_of(view, body)->applied[0][0][0];
        for (u32 i = 0; i < 12; i++)
            applied[i] *= kept;
    }
}

/* The last substep relaxes everywhere, so that the step leaves none of its push behind. */
MATH u32 move_body(const solve_view *view, step_pass pass, u32 body, const body_state *state,
                   float h, GLOBAL const island *own)
{
    bool is_last = pass.substep + 1 == own->is.step.substeps;
    bool calm = own->is.step.substeps == view->setup->step.least_substeps && own->remembered != 0;
    motion move = motion_scale(velocity_of(state), h);
    store_move(view, body, move);
    if (view->caller.pose_changes)
        store_pose(view, body,
                   pass.substep == 0 ? pose_change_of(move)
                                     : moved_further(load_pose(view, body), move));
    bool stirred = is_last || is_stirred(state, velocity_gained(state, *history_of(view, body)),
                                         acceleration_of(view, body, state), h, calm);
    if (stirred)
        SCRATCH(view, u32, stamps)[body] = pass.number;
    return (stirred ? SIGNAL_STIRRED : 0) | (is_last ? 0 : SIGNAL_MORE);
}

/* For a body that is in an island. Returns the signals that it gives. */
MATH u32 visit_body(const solve_view *view, step_pass pass, u32 body, u32 reference)
{
    GLOBAL const island *own = island_of(view, reference);
    u32 substeps = own->is.step.substeps;
    if (pass.substep >= substeps)
        return 0;
    float h = quick_inverse(own->is.step.inverse_h);
    body_state state = load_body(view, body);
    if (pass.kind == PASS_MOVE)
        return move_body(view, pass, body, &state, h, own);
    if (pass.kind == PASS_SAVE)
        *history_of(view, body) = velocity_gained(&state, *history_of(view, body));
    else if (pass.substep > 0)
        begin_later_substep(
            view, pass, body, &state, h,
            has_warm_pass(pass.substep) ? 0.0f : 1.0f - lane_float(fade_of((float)substeps), 0));
    else if (own->struck != 0) /* the begin stage has done the others */
        begin_first_substep(view, body, &state, h);
    return 0;
}

#endif
