/* What bodies with orientations do by themselves in a substep: damping and gyroscopic motion. */
#ifndef B3SOLVER_SWEEP_SPIN_BODIES_H
#define B3SOLVER_SWEEP_SPIN_BODIES_H

#include "work/bodies.h"

/* Every lane has a body that is in an island, but only those that are `due` take part. */
typedef struct body_lanes {
    wu32 bodies, islands;
    mask due;
    contact_body state;
    wmotion history;
    real h;
} body_lanes;

MATH wbasis axes_in_substep(const solve_view *view, wu32 bodies, const wbody_spin *spin, bool first)
{
    return wprincipal_axes(spin,
                           first ? wno_change().rotation : gather_pose(view, bodies).rotation);
}

/* Manifolds and fixed rows have their masses for the whole step, so the inertia of their bodies
 * stays. */
MATH void turn_inertias(const solve_view *view, const body_lanes *b, const wbody_spin *spin,
                        wbasis axes)
{
    wu32 degree = gather_byte(SCRATCH(view, u8, degrees), b->bodies);
    wu32 joints = gather_word(&turning_of(view, 0)->joints, b->bodies * WORDS_OF(turn_count));
    mask turns = b->due and whas_own_inertia(spin) and degree != 0 and joints == degree;
    if (ANY(turns))
        scatter_inertia(view, b->bodies, turns, b->state.inverse_mass,
                        winertia_in_world(spin, axes));
}

/* As a substep begins. It comes before the history is noted, so that body_restart does not repeat
 * it. */
MATH void begin_spins(const solve_view *view, body_lanes *b, bool first)
{
    wbody_spin spin = gather_spin(&view->caller, b->bodies);
    wdamp(&spin, &b->state, b->h);
    wvec3 angular = b->state.angular;
    scatter_quad(SCRATCH(view, u32, spins), b->bodies, 0, b->due, wquad_make(angular, WIDE(0.0f)));
    wbasis axes = axes_in_substep(view, b->bodies, &spin, first);
    if (!first && has_flag(view, SETUP_JOINTS))
        turn_inertias(view, b, &spin, axes);
    mask gyroscopic = wis_gyroscopic(&spin);
    if (ANY(gyroscopic))
        b->state.angular = wvec3_select(
            gyroscopic, wvec3_add(angular, wgyroscopic_guess(&spin, axes, angular, b->h)), angular);
}

/* Before the move. */
MATH void correct_spins(const solve_view *view, body_lanes *b, bool first)
{
    wbody_spin spin = gather_spin(&view->caller, b->bodies);
    mask lanes = b->due and wis_gyroscopic(&spin);
    if (!ANY(lanes))
        return;
    wvec3 before = wquad_xyz(gather_quad(SCRATCH(view, u32, spins), b->bodies, 0));
    wvec3 change = wgyroscopic_correction(&spin, axes_in_substep(view, b->bodies, &spin, first),
                                          before, b->state.angular, b->h);
    b->state.angular = wvec3_select(lanes, wvec3_add(b->state.angular, change), b->state.angular);
    b->history.angular =
        wvec3_select(lanes, wvec3_add(b->history.angular, change), b->history.angular);
    scatter_history(view, b->bodies, lanes, b->history);
    scatter_owned(view, b->bodies, lanes, &b->state);
}

#endif
