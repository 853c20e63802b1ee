/* The passes over the bodies, one a lane. */
#ifndef B3SOLVER_SWEEP_MOVE_BODIES_H
#define B3SOLVER_SWEEP_MOVE_BODIES_H

#include "sweep/islands.h"
#include "sweep/spin_bodies.h"

/* `lanes` must have one. */
MATH body_lanes take_bodies(wu32 bodies, wu32 references, mask lanes)
{
    body_lanes b = {0};
    b.bodies = safe_indices(bodies, lanes);
    b.islands = safe_indices(references, lanes);
    b.due = lanes;
    return b;
}

/* `gained` is what the last substep added to the velocities, of which the share `kept` is repeated.
 * The first has none. */
MATH void begin_substeps(const solve_view *view, body_lanes *b, bool first, wmotion gained,
                         real kept)
{
    if (has_flag(view, SETUP_ORIENTATIONS))
        begin_spins(view, b, first);
    scatter_history(view, b->bodies, b->due, wvelocity_of(&b->state));
    wmotion pull = gather_acceleration(view, b->bodies, &b->state);
    if (first)
        wadd_velocity(&b->state, pull, b->h);
    else
        body_restart(&b->state, gained, pull, b->h, kept);
    scatter_owned(view, b->bodies, b->due, &b->state);
}

MATH void fade_crowds(const solve_view *view, const body_lanes *b, real kept)
{
    wu32 kinds = gather_word(SCRATCH(view, u32, kinds), b->bodies);
    FOR_EACH_LANE (lane, b->due and (kinds & KIND_CROWDED) != 0) {
        GLOBAL float *applied = &crowd_of(view, lane_word(b->bodies, lane))->applied[0][0][0];
        for (u32 i = 0; i < 12; i++)
            applied[i] *= lane_float(kept, lane);
    }
}

MATH void restart_bodies(const solve_view *view, step_pass pass, body_lanes *b, real kept,
                         bool has_crowds)
{
    mask warms = lanes_if(has_warm_pass(pass.substep)) or has_turning_joints(view, b->islands);
    kept = PICK(warms, WIDE(0.0f), kept);
    begin_substeps(view, b, pass.substep == 0,
                   pass.flags & RESTART_SAVED ? b->history : velocity_gained(&b->state, b->history),
                   kept);
    if (has_crowds && pass.substep > 0)
        fade_crowds(view, b, kept);
}

MATH bool keeps_poses(const solve_view *view)
{
    return view->caller.pose_changes || view->caller.body_statuses ||
           has_flag(view, SETUP_JOINTS | SETUP_ORIENTATIONS | SETUP_MOVES_BODIES);
}

MATH mask is_calm(const solve_view *view, wu32 islands, wu32 substeps)
{
    return substeps == view->setup->step.least_substeps and
           gather_island_word(view, islands, REMEMBERED_WORD) != 0;
}

MATH u32 signals_of_move(mask due, mask stirred, mask is_last)
{
    return (ANY(stirred) ? SIGNAL_STIRRED : 0) | (ANY(due and not is_last) ? SIGNAL_MORE : 0);
}

MATH u32 move_bodies(const solve_view *view, step_pass pass, body_lanes *b, wu32 substeps)
{
    if (has_flag(view, SETUP_ORIENTATIONS))
        correct_spins(view, b, pass.substep == 0);
    mask is_last = substeps == pass.substep + 1;
    mask calm = is_calm(view, b->islands, substeps);
    wmotion pull = gather_acceleration(view, b->bodies, &b->state);
    wmotion move = wmotion_scale(wvelocity_of(&b->state), b->h);
    if (keeps_poses(view))
        scatter_pose(view, b->bodies, b->due,
                     pass.substep == 0 ? wpose_change_of(move)
                                       : wmoved_further(gather_pose(view, b->bodies), move));
    scatter_motion(SCRATCH(view, u32, moves), b->bodies, b->due, move);
    mask stirred = b->due and is_stirred(&b->state, b->history, pull, b->h, calm, is_last);
    FOR_EACH_LANE (lane, stirred)
        SCRATCH(view, u32, stamps)[lane_word(b->bodies, lane)] = pass.number;
    return signals_of_move(b->due, stirred, is_last);
}

/* Returns the signals that it gives. */
MATH u32 visit_bodies(const solve_view *view, step_pass pass, body_lanes b, bool has_crowds)
{
    island_lanes islands = gather_islands(view, pass, b.islands);
    bool starts = pass.kind == PASS_RESTART && pass.substep == 0;
    b.h = islands.time.h;
    b.due = b.due and islands.substeps > pass.substep;
    if (starts) /* the begin stage has done the others */
        b.due = b.due and gather_island_word(view, b.islands, STRUCK_WORD) != 0;
    if (!ANY(b.due))
        return 0;
    b.state = gather_body(view, b.bodies);
    if (!starts)
        b.history = gather_history(view, b.bodies);
    if (pass.kind == PASS_MOVE)
        return move_bodies(view, pass, &b, islands.substeps);
    if (pass.kind == PASS_SAVE)
        scatter_history(view, b.bodies, b.due, velocity_gained(&b.state, b.history));
    else
        restart_bodies(view, pass, &b, islands.time.kept, has_crowds);
    return 0;
}

#endif
