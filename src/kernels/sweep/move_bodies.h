/* The passes over the bodies, one a lane. */
#ifndef B3SOLVER_SWEEP_MOVE_BODIES_H
#define B3SOLVER_SWEEP_MOVE_BODIES_H

#include "sweep/islands.h"
#include "sweep/spin_bodies.h"

/* Every lane has a body that is in an island, but only those that are `due` take part. */
typedef struct body_lanes {
    wu32 bodies, islands;
    mask due;
    contact_body state;
    wmotion history;
    substep time;
    wu32 substeps;
} body_lanes;

MATH void begin_first_substep(const solve_view *view, u32 body, float h)
{
    body_state state = load_body(view, body);
    if (has_flag(view, SETUP_ORIENTATIONS))
        begin_spin(view, body, &state, true, h);
    store_history(view, body, velocity_of(&state));
    add_velocity(&state, acceleration_of(view, body, &state), h);
    store_velocity(view, body, &state, state.inverse_mass);
}

MATH void begin_later_spins(const solve_view *view, body_lanes *b)
{
    FOR_EACH_LANE (lane, b->due) {
        u32 body = lane_word(b->bodies, lane);
        body_state state = load_body(view, body);
        begin_spin(view, body, &state, false, lane_float(b->time.h, lane));
        store_velocity(view, body, &state, state.inverse_mass);
    }
    b->state = gather_body(view, b->bodies);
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

MATH void begin_later_substeps(const solve_view *view, step_pass pass, body_lanes *b,
                               bool has_crowds)
{
    mask warms = lanes_if(has_warm_pass(pass.substep)) or has_turning_joints(view, b->islands);
    real kept = PICK(warms, WIDE(0.0f), b->time.kept);
    wmotion gained =
        pass.flags & RESTART_SAVED ? b->history : velocity_gained(&b->state, b->history);
    if (has_flag(view, SETUP_ORIENTATIONS))
        begin_later_spins(view, b);
    scatter_motion(SCRATCH(view, u32, histories), b->bodies, b->due, wvelocity_of(&b->state));
    body_restart(&b->state, gained, gather_acceleration(view, b->bodies, &b->state), b->time.h,
                 kept);
    scatter_owned(view, b->bodies, b->due, &b->state);
    if (has_crowds)
        fade_crowds(view, b, kept);
}

MATH bool keeps_poses(const solve_view *view)
{
    return view->caller.pose_changes || view->caller.body_statuses ||
           has_flag(view, SETUP_JOINTS | SETUP_ORIENTATIONS | SETUP_MOVES_BODIES);
}

MATH void correct_spins(const solve_view *view, step_pass pass, body_lanes *b)
{
    FOR_EACH_LANE (lane, b->due)
        correct_spin(view, lane_word(b->bodies, lane), pass.substep == 0,
                     lane_float(b->time.h, lane));
    b->state = gather_body(view, b->bodies);
    b->history = gather_motion(SCRATCH(view, u32, histories), b->bodies);
}

/* The last substep relaxes everywhere, so that the step leaves none of its push behind. */
MATH u32 move_bodies(const solve_view *view, step_pass pass, body_lanes *b)
{
    if (has_flag(view, SETUP_ORIENTATIONS))
        correct_spins(view, pass, b);
    mask is_last = b->substeps == pass.substep + 1;
    mask calm = b->substeps == view->setup->step.least_substeps and
                gather_island_word(view, b->islands, REMEMBERED_WORD) != 0;
    wmotion pull = gather_acceleration(view, b->bodies, &b->state);
    wmotion move = wmotion_scale(wvelocity_of(&b->state), b->time.h);
    if (keeps_poses(view))
        scatter_pose(view, b->bodies, b->due,
                     pass.substep == 0 ? wpose_change_of(move)
                                       : wmoved_further(gather_pose(view, b->bodies), move));
    scatter_motion(SCRATCH(view, u32, moves), b->bodies, b->due, move);
    mask stirred =
        b->due and (is_last or is_stirred(&b->state, velocity_gained(&b->state, b->history), pull,
                                          b->time.h, calm));
    FOR_EACH_LANE (lane, stirred)
        SCRATCH(view, u32, stamps)[lane_word(b->bodies, lane)] = pass.number;
    return (ANY(stirred) ? SIGNAL_STIRRED : 0) | (ANY(b->due and not is_last) ? SIGNAL_MORE : 0);
}

/* For bodies that are in islands, of which there must be one. Returns the signals that it gives. */
MATH u32 visit_bodies(const solve_view *view, step_pass pass, wu32 bodies, wu32 references,
                      mask lanes, bool has_crowds)
{
    body_lanes b;
    b.bodies = PICK(lanes, bodies, WIDE_WORD(first_set_word(bodies, lanes)));
    b.islands = PICK(lanes, references, WIDE_WORD(first_set_word(references, lanes)));
    island_lanes islands = gather_islands(view, pass, b.islands);
    b.time = islands.time;
    b.substeps = islands.substeps;
    b.due = lanes and b.substeps > pass.substep;
    if (pass.kind == PASS_RESTART && pass.substep == 0) { /* the begin stage has done the others */
        FOR_EACH_LANE (lane, lanes and gather_island_word(view, b.islands, STRUCK_WORD) != 0)
            begin_first_substep(view, lane_word(bodies, lane), lane_float(b.time.h, lane));
        return 0;
    }
    if (!ANY(b.due))
        return 0;
    b.state = gather_body(view, b.bodies);
    b.history = gather_motion(SCRATCH(view, u32, histories), b.bodies);
    if (pass.kind == PASS_MOVE)
        return move_bodies(view, pass, &b);
    if (pass.kind == PASS_SAVE)
        scatter_motion(SCRATCH(view, u32, histories), b.bodies, b.due,
                       velocity_gained(&b.state, b.history));
    else
        begin_later_substeps(view, pass, &b, has_crowds);
    return 0;
}

#endif
