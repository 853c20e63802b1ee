/* The solver's copy of the bodies, read and written one at a time or a body a lane.
 *
 * A motion is four quads: linear velocity, angular velocity, the inertia's diagonal and the rest of
 * it. The fourth words of the first three hold the inverse mass.
 *
 * Until a body first moves, the place of its travel holds its body_start. A fixed body at rest
 * never moves, and has zeros for both. */
#ifndef B3SOLVER_SWEEP_BODIES_H
#define B3SOLVER_SWEEP_BODIES_H

#include "physics/body.h"
#include "physics/contact_records.h"
#include "work/view.h"

MATH body_state load_body(const solve_view *view, u32 body, bool travelled)
{
    GLOBAL const u32 *motion = SCRATCH(view, u32, motions) + (size_t)body * 4 * BODY_QUADS;
    fquad linear = load_quad(motion, 0), angular = load_quad(motion, 1);
    fquad diagonal = load_quad(motion, 2), rest = load_quad(motion, 3);
    body_state state = {quad_xyz(linear),
                        quad_xyz(angular),
                        vec3_make(linear.w, angular.w, diagonal.w),
                        {diagonal.x, diagonal.y, diagonal.z, rest.x, rest.y, rest.z},
                        vec3_zero(),
                        vec3_zero()};
    if (travelled) {
        state.moved = quad_xyz(load_quad(SCRATCH(view, u32, travels), (size_t)body * TRAVEL_QUADS));
        state.turned =
            quad_xyz(load_quad(SCRATCH(view, u32, travels), (size_t)body * TRAVEL_QUADS + 1));
    }
    return state;
}

/* `inverse_mass` is the body's own, never a split one. */
MATH void store_velocity(const solve_view *view, u32 body, const body_state *state,
                         vec3 inverse_mass)
{
    GLOBAL u32 *motion = SCRATCH(view, u32, motions) + (size_t)body * 4 * BODY_QUADS;
    store_quad(motion, 0, quad_make(state->linear, inverse_mass.x));
    store_quad(motion, 1, quad_make(state->angular, inverse_mass.y));
}

MATH void store_motion(const solve_view *view, u32 body, const body_state *state)
{
    GLOBAL u32 *motion = SCRATCH(view, u32, motions) + (size_t)body * 4 * BODY_QUADS;
    sym3 inertia = state->inverse_inertia;
    store_velocity(view, body, state, state->inverse_mass);
    store_quad(motion, 2,
               quad_make(vec3_make(inertia.xx, inertia.yy, inertia.zz), state->inverse_mass.z));
    store_quad(motion, 3, quad_make(vec3_make(inertia.xy, inertia.xz, inertia.yz), 0.0f));
}

MATH void store_travel(const solve_view *view, u32 body, const body_state *state)
{
    GLOBAL u32 *travel = SCRATCH(view, u32, travels) + (size_t)body * 4 * TRAVEL_QUADS;
    store_quad(travel, 0, quad_make(state->moved, 0.0f));
    store_quad(travel, 1, quad_make(state->turned, 0.0f));
}

MATH void store_start(const solve_view *view, u32 body, const body_start *start)
{
    GLOBAL u32 *travel = SCRATCH(view, u32, travels) + (size_t)body * 4 * TRAVEL_QUADS;
    store_quad(travel, 0, quad_make(start->linear, start->burden));
    store_quad(travel, 1, quad_make(start->angular, start->height));
}

MATH body_memory load_history(const solve_view *view, u32 body)
{
    GLOBAL const float *words = SCRATCH(view, float, histories) + (size_t)body * HISTORY_WORDS;
    body_memory memory = {vec3_make(words[0], words[1], words[2]),
                          vec3_make(words[3], words[4], words[5])};
    return memory;
}

MATH void store_history(const solve_view *view, u32 body, body_memory memory)
{
    GLOBAL float *words = SCRATCH(view, float, histories) + (size_t)body * HISTORY_WORDS;
    words[0] = memory.linear.x;
    words[1] = memory.linear.y;
    words[2] = memory.linear.z;
    words[3] = memory.angular.x;
    words[4] = memory.angular.y;
    words[5] = memory.angular.z;
}

MATH bool is_at_rest(const body_state *state)
{
    vec3 v = state->linear, w = state->angular;
    return ABS(v.x) + ABS(v.y) + ABS(v.z) + ABS(w.x) + ABS(w.y) + ABS(w.z) == 0.0f;
}

MATH contact_body gather_body(const solve_view *view, wu32 links, bool travelled)
{
    GLOBAL const u32 *motions = SCRATCH(view, u32, motions);
    wu32 body = links & LINK_BODY, first = body * BODY_QUADS;
    wquad linear = gather_quad(motions, first, 0), angular = gather_quad(motions, first, 1);
    wquad diagonal = gather_quad(motions, first, 2), rest = gather_quad(motions, first, 3);
    contact_body state = {wquad_xyz(linear),
                          wquad_xyz(angular),
                          wvec3_make(linear.w, angular.w, diagonal.w),
                          {diagonal.x, diagonal.y, diagonal.z, rest.x, rest.y, rest.z},
                          wvec3_zero(),
                          wvec3_zero(),
                          0};
    if (travelled) {
        state.moved = wquad_xyz(gather_quad(SCRATCH(view, u32, travels), body * TRAVEL_QUADS, 0));
        state.turned = wquad_xyz(gather_quad(SCRATCH(view, u32, travels), body * TRAVEL_QUADS, 1));
    }
    return state;
}

MATH void scatter_owned(const solve_view *view, wu32 bodies, mask lanes, const contact_body *state)
{
    GLOBAL u32 *motions = SCRATCH(view, u32, motions);
    scatter_quad(motions, bodies * BODY_QUADS, 0, lanes,
                 wquad_make(state->linear, state->inverse_mass.x));
    scatter_quad(motions, bodies * BODY_QUADS, 1, lanes,
                 wquad_make(state->angular, state->inverse_mass.y));
}

/* Writes the lanes that own their body. That is usually all of them, which needs no test for each.
 */
MATH void scatter_velocity(const solve_view *view, wu32 links, mask lanes,
                           const contact_body *state)
{
    mask owned = lanes && (links & LINK_NOT_OWNED) == 0;
    if (LANES > 1 && ALL(owned))
        scatter_owned(view, links, EVERY_LANE, state);
    else
        scatter_owned(view, links, owned, state);
}

MATH contact_body_start gather_start(const solve_view *view, wu32 links, const contact_body *now)
{
    contact_body_start start = {now->linear, 0.0f, now->angular, 0.0f};
    if (moves_bodies(view)) {
        wu32 first = (links & LINK_BODY) * TRAVEL_QUADS;
        wquad linear = gather_quad(SCRATCH(view, u32, travels), first, 0);
        start.linear = wquad_xyz(linear);
        start.burden = linear.w;
        wquad angular = gather_quad(SCRATCH(view, u32, travels), first, 1);
        start.angular = wquad_xyz(angular);
        start.height = angular.w;
    }
    return start;
}

#endif
