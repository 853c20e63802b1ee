/* Checks and copies the caller's bodies, and clears what later stages count in. */
#ifndef B3SOLVER_EXCHANGE_LOAD_H
#define B3SOLVER_EXCHANGE_LOAD_H

#include "sweep/constraints.h"
#include "work/bodies.h"

/* The body after the last is the world. It, and a body that is left out, are all zeros. */
MATH void load_caller_body(const solve_view *view, u32 body)
{
    const body_state zeros = {
        vec3_zero(), vec3_zero(), vec3_zero(), {0.0f, 0.0f, 0.0f, 0.0f, 0.0f, 0.0f}};
    body_state state = zeros;
    u32 kind = 0;
    if (body < view->setup->count.bodies)
        kind = read_body(&view->caller, body, body == view->setup->static_index, &state);
    vec3 m = state.inverse_mass;
    if (kind != 0)
        state = zeros;
    else if (m.x + m.y + m.z + sym3_trace(state.inverse_inertia) == 0.0f)
        kind = is_at_rest(&state) ? KIND_FIXED : KIND_FIXED | KIND_KINEMATIC;
    store_motion(view, body, &state);
    SCRATCH(view, u32, kinds)[body] = kind;
    SCRATCH(view, u32, stamps)[body] = 0;
    if (moves_bodies(view)) {
        SCRATCH(view, u8, degrees)[body] = 0;
        POOL(view, u32, parents)[body] = body;
        if (has_flag(view, SETUP_JOINTS))
            turning_of(view, body)->joints = turning_of(view, body)->in_island = 0;
    }
}

MATH void fill_quads(const solve_view *view, GLOBAL u32 *words, u32 count, u32 word)
{
    float value = bits_float(word);
    fquad filler = {value, value, value, value};
    FOR_EACH (view, i, count)
        store_quad(words, i, filler);
}

KERNEL(load_bodies)
{
    const solve_setup *setup = view->setup;
    FOR_EACH (view, body, setup->count.bodies + 1)
        load_caller_body(view, body);
    FOR_EACH (view, row, setup->count.rows)
        SCRATCH(view, u32, row_claims)[row] = 0;
    fill_quads(view, view->scratch, setup->scratch.members, 0);
    fill_quads(view, view->pool, setup->pool.cell_table, 0);
    fill_quads(view, POOL(view, u32, cell_table), setup->pool.links - setup->pool.cell_table, NONE);
}

#endif
