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
    if (body < view->setup->capacity.bodies)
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
        if (has_flag(view, SETUP_RELAY))
            SCRATCH(view, u32, first_stops)[body] = NONE;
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

MATH void start_status(const solve_view *view, bool has_unreported)
{
    const fault_list none = {0};
    GLOBAL fault_list *lasting = (GLOBAL fault_list *)view->faults;
    for (u32 i = 0; i < WORDS_OF(solve_status); i++)
        view->scratch[i] = 0;
    if (has_unreported)
        STATUS(view)->earlier_faults = *lasting;
    else
        *lasting = none;
    STATUS(view)->units = counts_of(view).units;
}

/* The value is 1 if the caller has yet to hear how earlier solves went. */
KERNEL(load_bodies)
{
    const solve_setup *setup = view->setup;
    problem_size count = counts_of(view);
    if (view->group == 0 && LOCAL_ID == 0)
        start_status(view, view->value);
    FOR_EACH (view, body, count.bodies + 1)
        load_caller_body(view, body < count.bodies ? body : setup->capacity.bodies);
    FOR_EACH (view, row, count.rows)
        SCRATCH(view, u32, row_claims)[row] = 0;
    fill_quads(view, SCRATCH(view, u32, progress), setup->scratch.members - setup->scratch.progress,
               0);
    fill_quads(view, view->pool, setup->pool.cell_table, 0);
    fill_quads(view, POOL(view, u32, cell_table), setup->pool.links - setup->pool.cell_table, NONE);
}

#endif
