/* Checks and copies the caller's bodies, and clears what later stages count in. */
#ifndef B3SOLVER_STAGES_LOAD_H
#define B3SOLVER_STAGES_LOAD_H

#include "common/bodies.h"
#include "common/constraints.h"
#include "stages/worlds.h"

/* Sylvester's test, with a thousandth of the trace allowed for rounding. */
MATH bool is_semi_definite(sym3 m)
{
    float trace = sym3_trace(m);
    if (!(trace > 0.0f))
        return m.xx == 0.0f && m.yy == 0.0f && m.zz == 0.0f && m.xy == 0.0f && m.xz == 0.0f &&
               m.yz == 0.0f;
    m = sym3_scale(m, trace < 0x1p-64f ? 0x1p64f : 1.0f);
    float lift = 0x1p-10f;
    m = sym3_scale(m, 1.0f / sym3_trace(m));
    vec3 x = vec3_make(m.xx + lift, m.xy, m.xz);
    vec3 across = vec3_cross(x, vec3_make(m.xy, m.yy + lift, m.yz));
    return x.x > 0.0f && across.z > 0.0f &&
           vec3_dot(across, vec3_make(m.xz, m.yz, m.zz + lift)) > 0.0f;
}

/* R m R^T, for the rotation R of a quaternion of any length. */
MATH sym3 turned_inertia(quad q, vec3 row_x, vec3 row_y, vec3 row_z)
{
    float s = 2.0f * inverse_or_zero(FMA(q.w, q.w, vec3_dot(quad_xyz(q), quad_xyz(q))));
    vec3 x = vec3_make(1.0f - s * FMA(q.y, q.y, q.z * q.z), s * FMA(q.x, q.y, -q.z * q.w),
                       s * FMA(q.x, q.z, q.y * q.w));
    vec3 y = vec3_make(s * FMA(q.x, q.y, q.z * q.w), 1.0f - s * FMA(q.x, q.x, q.z * q.z),
                       s * FMA(q.y, q.z, -q.x * q.w));
    vec3 z = vec3_make(s * FMA(q.x, q.z, -q.y * q.w), s * FMA(q.y, q.z, q.x * q.w),
                       1.0f - s * FMA(q.x, q.x, q.y * q.y));
    sym3 local_axes = {row_x.x,
                       row_y.y,
                       row_z.z,
                       0.5f * (row_x.y + row_y.x),
                       0.5f * (row_x.z + row_z.x),
                       0.5f * (row_y.z + row_z.y)};
    vec3 of_x = sym3_times(local_axes, x), of_y = sym3_times(local_axes, y);
    sym3 turned = {vec3_dot(x, of_x), vec3_dot(y, of_y), vec3_dot(z, sym3_times(local_axes, z)),
                   vec3_dot(y, of_x), vec3_dot(z, of_x), vec3_dot(z, of_y)};
    return turned;
}

/* These two fill in `state`, which starts as zeros, and return whether what else they read is
 * finite. */
MATH bool read_bullet3_body(const solve_view *view, u32 body, body_state *state)
{
    GLOBAL const u32 *words = view->caller.bodies + (size_t)body * 4 * BULLET3_BODY_QUADS;
    quad orientation = load_quad(words, 1);
    float inverse_mass = load_quad(words, 4).y;
    state->linear = quad_xyz(load_quad(words, 2));
    state->angular = quad_xyz(load_quad(words, 3));
    if (inverse_mass == 0.0f || body == view->setup->static_index)
        return true;
    GLOBAL const u32 *inertia = view->caller.inertias + (size_t)body * 4 * BULLET3_INERTIA_QUADS;
    state->inverse_mass = vec3_make(inverse_mass, inverse_mass, inverse_mass);
    state->inverse_inertia =
        turned_inertia(orientation, quad_xyz(load_quad(inertia, 3)),
                       quad_xyz(load_quad(inertia, 4)), quad_xyz(load_quad(inertia, 5)));
    return quad_is_finite(orientation);
}

MATH vec3 read_motion(GLOBAL const u32 *motions, u32 body, u32 part)
{
    return motions ? quad_xyz(load_quad(motions, (size_t)body * NATIVE_MOTION_QUADS + part))
                   : vec3_zero();
}

MATH bool read_native_body(const solve_view *view, u32 body, body_state *state)
{
    GLOBAL const u32 *words = view->caller.bodies + (size_t)body * 4 * NATIVE_BODY_QUADS;
    quad middle = load_quad(words, 1), last = load_quad(words, 2);
    sym3 inertia = {middle.z, middle.w, last.x, last.y, last.z, last.w};
    state->inverse_mass = vec3_make(load_quad(words, 0).w, middle.x, middle.y);
    state->inverse_inertia = inertia;
    state->linear = read_motion(view->caller.velocities, body, 0);
    state->angular = read_motion(view->caller.velocities, body, 1);
    return vec3_is_finite(read_motion(view->caller.accelerations, body, 0)) &&
           vec3_is_finite(read_motion(view->caller.accelerations, body, 1));
}

MATH u32 read_body(const solve_view *view, u32 body, body_state *state)
{
    bool finite = has_flag(view, SETUP_BULLET3) ? read_bullet3_body(view, body, state)
                                                : read_native_body(view, body, state);
    vec3 m = state->inverse_mass;
    sym3 inertia = state->inverse_inertia;
    if (!finite || !vec3_is_finite(body_position(view, body)) || !vec3_is_finite(state->linear) ||
        !vec3_is_finite(state->angular) || !vec3_is_finite(m) || !is_finite(sym3_trace(inertia)) ||
        !vec3_is_finite(vec3_make(inertia.xy, inertia.xz, inertia.yz)))
        return CAUSE_NOT_FINITE;
    if (m.x < 0.0f || m.y < 0.0f || m.z < 0.0f || !is_semi_definite(inertia))
        return CAUSE_NEGATIVE_MASS;
    return m.x + m.y + m.z + sym3_trace(inertia) == 0.0f ? KIND_FIXED : 0;
}

/* The body after the last is the world. It, and a body that is left out, are all zeros. */
MATH void load_caller_body(const solve_view *view, u32 body)
{
    const body_state zeros = {vec3_zero(), vec3_zero(),
                              vec3_zero(), {0.0f, 0.0f, 0.0f, 0.0f, 0.0f, 0.0f},
                              vec3_zero(), vec3_zero()};
    body_state state = zeros;
    u32 kind = body < view->setup->body_count ? read_body(view, body, &state) : KIND_FIXED;
    if (kind & KIND_CAUSE)
        state = zeros;
    store_motion(view, body, &state);
    SCRATCH(view, u32, kinds)[body] = kind;
    if (has_flag(view, SETUP_TRAVEL) && body == view->setup->body_count)
        store_travel(view, body, &state);
}

MATH void fill_quads(GLOBAL u32 *words, u32 count, u32 word)
{
    float value = bits_float(word);
    quad filler = {value, value, value, value};
    FOR_EACH (i, count)
        store_quad(words, i, filler);
}

MATH void load_stage(const solve_view *view)
{
    const solve_setup *setup = view->setup;
    const row_state unloaded = {0.0f, 0.0f, 0.0f};
    FOR_EACH (body, setup->body_count + 1)
        load_caller_body(view, body);
    FOR_EACH (row, setup->row_count) {
        SCRATCH(view, u32, row_claims)[row] = 0;
        store_row_state(view, row, unloaded);
        if (view->caller.row_impulses)
            store_word(view->caller.row_impulses, row, 0);
    }
    FOR_EACH (bucket, world_bucket_count(setup))
        find_world_start(view, bucket);
    fill_quads(view->scratch, sizeof(solve_status) / sizeof(quad), 0);
    fill_quads(view->pool, setup->pool.cell_table, 0);
    fill_quads(POOL(view, u32, cell_table), setup->pool.links - setup->pool.cell_table, NONE);
}

/* Starts the first substep, once the loads on the body are known. */
MATH void begin_body(const solve_view *view, u32 body)
{
    if (!has_flag(view, SETUP_TRAVEL))
        return;
    const step_constants *k = &view->setup->step;
    body_state state = load_body(view, body, false);
    body_load load = {0, 0};
    if (k->ballast)
        load = POOL(view, body_load, loads)[body];
    GLOBAL const u32 *accelerations = view->caller.accelerations;
    body_start start = body_begin(k, &state, read_motion(accelerations, body, 0),
                                  read_motion(accelerations, body, 1), load);
    store_motion(view, body, &state);
    store_start(view, body, &start);
}

#endif
