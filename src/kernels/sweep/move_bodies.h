/* The passes over the bodies. */
#ifndef B3SOLVER_SWEEP_MOVE_BODIES_H
#define B3SOLVER_SWEEP_MOVE_BODIES_H

#include "physics/passes.h"
#include "sweep/crowd_shares.h"

MATH basis axes_in_substep(const solve_view *view, u32 body, const body_spin *spin, bool first)
{
    return principal_axes(spin, first ? no_change().rotation : load_pose(view, body).rotation);
}

/* What a body does by itself as a substep begins. It comes before the history is noted, so that
 * body_restart does not repeat it. Manifolds and fixed rows have their masses for the whole step,
 * so the inertia of their bodies stays. */
MATH void begin_spin(const solve_view *view, u32 body, body_state *state, bool first, float h)
{
    if (!has_flag(view, SETUP_ORIENTATIONS))
        return;
    body_spin spin = read_spin(&view->caller, body);
    damp(&spin, state, h);
    store_quad(SCRATCH(view, u32, spins), body, quad_make(state->angular, 0.0f));
    if (!has_own_inertia(&spin))
        return;
    basis axes = axes_in_substep(view, body, &spin, first);
    u32 degree = SCRATCH(view, u8, degrees)[body];
    if (!first && has_flag(view, SETUP_JOINTS) && degree > 0 &&
        turning_of(view, body)->joints == degree) {
        state->inverse_inertia = inertia_in_world(&spin, axes);
        store_motion(view, body, state);
    }
    if (is_gyroscopic(&spin))
        state->angular = vec3_add(state->angular, gyroscopic_guess(&spin, axes, state->angular, h));
}

MATH void correct_spin(const solve_view *view, u32 body, body_state *state, bool first, float h)
{
    if (!has_flag(view, SETUP_ORIENTATIONS))
        return;
    body_spin spin = read_spin(&view->caller, body);
    if (!is_gyroscopic(&spin))
        return;
    vec3 change = gyroscopic_correction(&spin, axes_in_substep(view, body, &spin, first),
                                        quad_xyz(load_quad(SCRATCH(view, u32, spins), body)),
                                        state->angular, h);
    state->angular = vec3_add(state->angular, change);
    history_of(view, body)->angular = vec3_add(history_of(view, body)->angular, change);
    store_velocity(view, body, state, state->inverse_mass);
}

MATH void begin_first_substep(const solve_view *view, u32 body, body_state *state, float h)
{
    begin_spin(view, body, state, true, h);
    *history_of(view, body) = velocity_of(state);
    add_velocity(state, acceleration_of(view, body, state), h);
    store_velocity(view, body, state, state->inverse_mass);
}

MATH void begin_later_substep(const solve_view *view, step_pass pass, u32 body, body_state *state,
                              float h, float kept)
{
    motion history = *history_of(view, body);
    motion gained = pass.flags & RESTART_SAVED ? history : velocity_gained(state, history);
    begin_spin(view, body, state, false, h);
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
MATH u32 move_body(const solve_view *view, step_pass pass, u32 body, body_state *state, float h,
                   GLOBAL const island *own)
{
    bool is_last = pass.substep + 1 == own->is.step.substeps;
    bool calm = own->is.step.substeps == view->setup->step.least_substeps && own->remembered != 0;
    correct_spin(view, body, state, pass.substep == 0, h);
    motion move = motion_scale(velocity_of(state), h);
    store_move(view, body, move);
    if (view->caller.pose_changes || view->caller.body_statuses ||
        has_flag(view, SETUP_JOINTS | SETUP_ORIENTATIONS | SETUP_MOVES_BODIES))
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
    bool warms = has_warm_pass(pass.substep) ||
                 (has_flag(view, SETUP_JOINTS) && turning_of(view, reference)->in_island);
    if (pass.kind == PASS_SAVE)
        *history_of(view, body) = velocity_gained(&state, *history_of(view, body));
    else if (pass.substep > 0)
        begin_later_substep(view, pass, body, &state, h,
                            warms ? 0.0f : 1.0f - lane_float(fade_of(WIDE((float)substeps)), 0));
    else if (own->struck != 0) /* the begin stage has done the others */
        begin_first_substep(view, body, &state, h);
    return 0;
}

#endif
