/* What a body with an orientation does by itself in a substep: damping and gyroscopic motion. */
#ifndef B3SOLVER_SWEEP_SPIN_BODIES_H
#define B3SOLVER_SWEEP_SPIN_BODIES_H

#include "work/bodies.h"

MATH basis axes_in_substep(const solve_view *view, u32 body, const body_spin *spin, bool first)
{
    return principal_axes(spin, first ? no_change().rotation : load_pose(view, body).rotation);
}

/* What a body does by itself as a substep begins. It comes before the history is noted, so that
 * body_restart does not repeat it. Manifolds and fixed rows have their masses for the whole step,
 * so the inertia of their bodies stays. */
MATH void begin_spin(const solve_view *view, u32 body, body_state *state, bool first, float h)
{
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

MATH void correct_spin(const solve_view *view, u32 body, bool first, float h)
{
    body_spin spin = read_spin(&view->caller, body);
    if (!is_gyroscopic(&spin))
        return;
    body_state state = load_body(view, body);
    motion history = load_history(view, body);
    vec3 change = gyroscopic_correction(&spin, axes_in_substep(view, body, &spin, first),
                                        quad_xyz(load_quad(SCRATCH(view, u32, spins), body)),
                                        state.angular, h);
    state.angular = vec3_add(state.angular, change);
    history.angular = vec3_add(history.angular, change);
    store_history(view, body, history);
    store_velocity(view, body, &state, state.inverse_mass);
}

#endif
