/* The solver's copy of the bodies, read and written one at a time or a body a lane.
 *
 * A motion is four quads: linear velocity, angular velocity, the inertia's diagonal and the rest of
 * it. The fourth words of the first three hold the inverse mass.
 */
#ifndef B3SOLVER_WORK_BODIES_H
#define B3SOLVER_WORK_BODIES_H

#include "lanes/words.h"
#include "physics/body.h"
#include "physics/contact_records.h"
#include "work/view.h"

MATH body_state load_body(const solve_view *view, u32 body)
{
    GLOBAL const u32 *words = SCRATCH(view, u32, motions) + (size_t)body * 4 * BODY_QUADS;
    fquad linear = load_quad(words, 0), angular = load_quad(words, 1);
    fquad diagonal = load_quad(words, 2), rest = load_quad(words, 3);
    body_state state = {quad_xyz(linear),
                        quad_xyz(angular),
                        vec3_make(linear.w, angular.w, diagonal.w),
                        {diagonal.x, diagonal.y, diagonal.z, rest.x, rest.y, rest.z}};
    return state;
}

/* `inverse_mass` is the body's own, never a split one. */
MATH void store_velocity(const solve_view *view, u32 body, const body_state *state,
                         vec3 inverse_mass)
{
    GLOBAL u32 *words = SCRATCH(view, u32, motions) + (size_t)body * 4 * BODY_QUADS;
    store_quad(words, 0, quad_make(state->linear, inverse_mass.x));
    store_quad(words, 1, quad_make(state->angular, inverse_mass.y));
}

MATH void store_motion(const solve_view *view, u32 body, const body_state *state)
{
    GLOBAL u32 *words = SCRATCH(view, u32, motions) + (size_t)body * 4 * BODY_QUADS;
    sym3 inertia = state->inverse_inertia;
    store_velocity(view, body, state, state->inverse_mass);
    store_quad(words, 2,
               quad_make(vec3_make(inertia.xx, inertia.yy, inertia.zz), state->inverse_mass.z));
    store_quad(words, 3, quad_make(vec3_make(inertia.xy, inertia.xz, inertia.yz), 0.0f));
}

MATH pose_change load_pose(const solve_view *view, u32 body)
{
    fquad rotation = load_quad(SCRATCH(view, u32, poses), (size_t)body * POSE_QUADS + 1);
    pose_change pose = {quad_xyz(load_quad(SCRATCH(view, u32, poses), (size_t)body * POSE_QUADS)),
                        {quad_xyz(rotation), rotation.w}};
    return pose;
}

MATH void store_pose(const solve_view *view, u32 body, pose_change pose)
{
    store_quad(SCRATCH(view, u32, poses), (size_t)body * POSE_QUADS,
               quad_make(pose.translation, 0.0f));
    store_quad(SCRATCH(view, u32, poses), (size_t)body * POSE_QUADS + 1,
               quad_make(pose.rotation.axis, pose.rotation.w));
}

/* The velocity before the substep began; after PASS_SAVE, what the substep added to that. */
MATH motion load_history(const solve_view *view, u32 body)
{
    fquad start = load_quad(SCRATCH(view, u32, histories), body);
    GLOBAL const u32 *end = SCRATCH(view, u32, history_ends) + 2 * (size_t)body;
    motion history = {quad_xyz(start), {start.w, bits_float(end[0]), bits_float(end[1])}};
    return history;
}

MATH wmotion gather_history(const solve_view *view, wu32 bodies)
{
    wquad start = gather_quad(SCRATCH(view, u32, histories), bodies, 0);
    GLOBAL const u32 *ends = SCRATCH(view, u32, history_ends);
    wmotion history = {wquad_xyz(start),
                       {start.w, bits_real(gather_word(ends, 2 * bodies)),
                        bits_real(gather_word(ends + 1, 2 * bodies))}};
    return history;
}

MATH void scatter_history(const solve_view *view, wu32 bodies, mask lanes, wmotion history)
{
    GLOBAL u32 *ends = SCRATCH(view, u32, history_ends);
    scatter_quad(SCRATCH(view, u32, histories), bodies, 0, lanes,
                 wquad_make(history.linear, history.angular.x));
    write_word(ends, 2, bodies, lanes, real_bits(history.angular.y));
    write_word(ends + 1, 2, bodies, lanes, real_bits(history.angular.z));
}

MATH motion acceleration_of(const solve_view *view, u32 body, const body_state *state)
{
    motion own = {read_motion(view->caller.accelerations, body, 0),
                  read_motion(view->caller.accelerations, body, 1)};
    return body_acceleration(&view->setup->step, state, own);
}

MATH bool is_at_rest(const body_state *state)
{
    vec3 v = state->linear, w = state->angular;
    return ABS(v.x) + ABS(v.y) + ABS(v.z) + ABS(w.x) + ABS(w.y) + ABS(w.z) == 0.0f;
}

MATH contact_body gather_body(const solve_view *view, wu32 links)
{
    real words[4 * BODY_QUADS];
    gather_quads(SCRATCH(view, u32, motions), (links & LINK_BODY) * BODY_QUADS, BODY_QUADS, words);
    wquad linear = quad_at(words, 0), angular = quad_at(words, 1);
    wquad diagonal = quad_at(words, 2), rest = quad_at(words, 3);
    contact_body state = {wquad_xyz(linear),
                          wquad_xyz(angular),
                          wvec3_make(linear.w, angular.w, diagonal.w),
                          {diagonal.x, diagonal.y, diagonal.z, rest.x, rest.y, rest.z},
                          wvec3_zero(),
                          wvec3_zero(),
                          NO_LANE};
    return state;
}

/* These two serve any array with MOTION_QUADS a body. */
MATH wmotion gather_motion(GLOBAL const u32 *motions, wu32 links)
{
    real words[4 * MOTION_QUADS];
    gather_quads(motions, (links & LINK_BODY) * MOTION_QUADS, MOTION_QUADS, words);
    wmotion found = {wquad_xyz(quad_at(words, 0)), wquad_xyz(quad_at(words, 1))};
    return found;
}

MATH void scatter_motion(GLOBAL u32 *motions, wu32 bodies, mask lanes, wmotion m)
{
    scatter_pair(motions, bodies * MOTION_QUADS, lanes, wquad_make(m.linear, WIDE(0.0f)),
                 wquad_make(m.angular, WIDE(0.0f)));
}

MATH wmotion gather_acceleration(const solve_view *view, wu32 bodies, const contact_body *state)
{
    wmotion own = {wvec3_zero(), wvec3_zero()};
    if (view->caller.accelerations)
        own = gather_motion(view->caller.accelerations, bodies);
    return wbody_acceleration(&view->setup->step, state, own);
}

MATH wpose_change gather_pose(const solve_view *view, wu32 links)
{
    real words[4 * POSE_QUADS];
    gather_quads(SCRATCH(view, u32, poses), (links & LINK_BODY) * POSE_QUADS, POSE_QUADS, words);
    wquad rotation = quad_at(words, 1);
    wpose_change pose = {wquad_xyz(quad_at(words, 0)), {wquad_xyz(rotation), rotation.w}};
    return pose;
}

MATH void scatter_pose(const solve_view *view, wu32 bodies, mask lanes, wpose_change pose)
{
    scatter_pair(SCRATCH(view, u32, poses), bodies * POSE_QUADS, lanes,
                 wquad_make(pose.translation, WIDE(0.0f)),
                 wquad_make(pose.rotation.axis, pose.rotation.w));
}

/* A fixed body may be in islands with different substeps, so it keeps no move of its own. */
MATH void gather_move(const solve_view *view, wu32 links, real h, contact_body *body)
{
    wmotion move = gather_motion(SCRATCH(view, u32, moves), links);
    mask fixed = (links & LINK_FIXED) != 0;
    body->moved = wvec3_select(fixed, wvec3_scale(body->linear, h), move.linear);
    body->turned = wvec3_select(fixed, wvec3_scale(body->angular, h), move.angular);
}

MATH void scatter_owned(const solve_view *view, wu32 bodies, mask lanes, const contact_body *state)
{
    scatter_pair(SCRATCH(view, u32, motions), bodies * BODY_QUADS, lanes,
                 wquad_make(state->linear, state->inverse_mass.x),
                 wquad_make(state->angular, state->inverse_mass.y));
}

MATH void scatter_inertia(const solve_view *view, wu32 bodies, mask lanes, wvec3 inverse_mass,
                          wsym3 m)
{
    scatter_pair(SCRATCH(view, u32, motions) + 8, bodies * BODY_QUADS, lanes,
                 wquad_make(wvec3_make(m.xx, m.yy, m.zz), inverse_mass.z),
                 wquad_make(wvec3_make(m.xy, m.xz, m.yz), WIDE(0.0f)));
}

/* Writes the lanes that own their body. That is usually all of them, and OpenCL's vectors then need
 * no branch for each. */
MATH void scatter_velocity(const solve_view *view, wu32 links, mask lanes,
                           const contact_body *state)
{
    mask owned = lanes and (links & LINK_NOT_OWNED) == 0;
#if LANES > 1 && defined(__OPENCL_C_VERSION__)
    if (ALL(owned)) {
        scatter_owned(view, links, EVERY_LANE, state);
        return;
    }
#endif
    scatter_owned(view, links, owned, state);
}

#endif
