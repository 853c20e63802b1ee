/* The bodies of a bucket of small islands, held in a wide group's local memory: see held_islands.h.
 * Their passes must do just what move_bodies.h does without orientations or impacts. */
#ifndef B3SOLVER_SWEEP_HELD_BODIES_H
#define B3SOLVER_SWEEP_HELD_BODIES_H

#include "sweep/move_bodies.h"

/* What a manifold sees of a body. An odd number of words keeps neighbours in different banks. */
typedef struct held_end {
    contact_body state;
    u32 stamp;
} held_end;

/* The rest of a moving one. */
typedef struct held_body {
    wmotion history, pull;
    wpose_change pose;
    real h, kept;
    wu32 substeps;
    mask calm;
} held_body;

#ifdef WIDE_GROUPS

MATH void hold_body(const solve_view *view, u32 body, LOCAL held_end *end, LOCAL held_body *rest)
{
    const step_pass start = {0};
    u32 reference = SCRATCH(view, u32, body_islands)[body];
    island_lanes islands = gather_islands(view, start, reference);
    held_end seen = {gather_body(view, body), 0};
    held_body own = {gather_history(view, body),
                     gather_acceleration(view, body, &seen.state),
                     wno_change(),
                     islands.time.h,
                     has_turning_joints(view, reference) ? 0.0f : islands.time.kept,
                     islands.substeps,
                     is_calm(view, reference, islands.substeps)};
    *end = seen;
    *rest = own;
}

/* After at least one move. */
MATH void release_body(const solve_view *view, u32 body, LOCAL const held_end *end,
                       LOCAL const held_body *rest)
{
    contact_body state = end->state;
    wmotion move = {state.moved, state.turned};
    scatter_owned(view, body, EVERY_LANE, &state);
    scatter_motion(SCRATCH(view, u32, moves), body, EVERY_LANE, move);
    scatter_history(view, body, EVERY_LANE, rest->history);
    if (keeps_poses(view))
        scatter_pose(view, body, EVERY_LANE, rest->pose);
    SCRATCH(view, u32, stamps)[body] = end->stamp;
}

MATH void keep_velocity(LOCAL held_end *end, const contact_body *state)
{
    end->state.linear = state->linear;
    end->state.angular = state->angular;
}

/* Returns the signals that it gives. */
MATH u32 visit_held_body(const solve_view *view, step_pass pass, LOCAL held_end *end,
                         LOCAL held_body *rest)
{
    if (pass.substep >= rest->substeps)
        return 0;
    contact_body state = end->state;
    if (pass.kind == PASS_RESTART) {
        wmotion gained = velocity_gained(&state, rest->history);
        rest->history = wvelocity_of(&state);
        body_restart(&state, gained, rest->pull, rest->h,
                     has_warm_pass(pass.substep) ? 0.0f : rest->kept);
        keep_velocity(end, &state);
        return 0;
    }
    wmotion move = wmotion_scale(wvelocity_of(&state), rest->h);
    end->state.moved = move.linear;
    end->state.turned = move.angular;
    if (keeps_poses(view))
        rest->pose = pass.substep == 0 ? wpose_change_of(move) : wmoved_further(rest->pose, move);
    bool is_last = rest->substeps == pass.substep + 1;
    bool stirred = is_stirred(&state, rest->history, rest->pull, rest->h, rest->calm, is_last);
    if (stirred)
        end->stamp = pass.number;
    return signals_of_move(EVERY_LANE, stirred, is_last);
}

#endif

#endif
