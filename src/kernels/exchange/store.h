/* Writes the results in the caller's order, and counts the records that were left out. */
#ifndef B3SOLVER_EXCHANGE_STORE_H
#define B3SOLVER_EXCHANGE_STORE_H

#include "physics/contact.h"
#include "sweep/bodies.h"
#include "sweep/constraints.h"

/* Results that have overflowed are written as zeros, so that they cannot spoil the next step.
 *
 * Every result has 0 added, which turns -0 into 0. Compilers fold a negation into a fused
 * multiply-add in ways that change the sign of a zero, and nothing else. */
MATH u32 finite_bits(float value)
{
    return is_finite(value) ? float_bits(value + 0.0f) : 0;
}

MATH void scatter_finite(GLOBAL u32 *records, wu32 first, mask lanes, u32 quads, const real *words)
{
    real sum = 0.0f;
    UNROLL
    for (u32 i = 0; i < quads; i++)
        sum = poison(sum, quad_at(words, i));
    UNROLL
    for (u32 i = 0; i < quads; i++) {
        wquad q = wquad_keep(sum == 0.0f, quad_at(words, i));
        scatter_quad(records, first, i, lanes,
                     wquad_make(wvec3_add(wquad_xyz(q), wvec3_zero()), q.w + 0.0f));
    }
}

MATH void report_bad(const solve_view *view, u32 kind, u32 index, u32 cause)
{
    shared_add(STATUS(view)->bad_counts + kind, 1);
    shared_max(STATUS(view)->first_bad + kind, ~(index << CAUSE_BITS | cause));
}

MATH float replacement(float old, float value)
{
    return value == old ? old : value + 0.0f;
}

/* A value that has not changed keeps its bits, and the fourth word is the caller's. */
MATH void replace_xyz(GLOBAL u32 *words, size_t index, vec3 xyz)
{
    fquad old = load_quad(words, index);
    fquad next = {replacement(old.x, xyz.x), replacement(old.y, xyz.y), replacement(old.z, xyz.z),
                  old.w};
    store_quad(words, index, next);
}

MATH void store_caller_body(const solve_view *view, u32 body)
{
    u32 kind = SCRATCH(view, u32, kinds)[body];
    u32 cause = kind & KIND_CAUSE;
    body_state state = load_body(view, body, moves_bodies(view));
    if (cause == 0 && !(vec3_is_finite(state.linear) && vec3_is_finite(state.angular) &&
                        vec3_is_finite(state.moved) && vec3_is_finite(state.turned)))
        cause = CAUSE_OVERFLOW;
    if (cause != 0) {
        report_bad(view, BAD_BODIES, body, cause);
        state.moved = state.turned = vec3_zero();
    } else if (!(kind & KIND_FIXED)) {
        GLOBAL u32 *words = is_bullet3(&view->caller)
                                ? body_words(&view->caller, body) + BULLET3_VELOCITY_WORD
                                : view->caller.velocities + (size_t)body * 4 * NATIVE_MOTION_QUADS;
        replace_xyz(words, 0, state.linear);
        replace_xyz(words, 1, state.angular);
    }
    if (view->caller.pose_changes) {
        quaternion rotation = body_rotation(state.turned);
        store_quad(view->caller.pose_changes, 2 * (size_t)body,
                   quad_make(vec3_add(state.moved, vec3_zero()), 0.0f));
        store_quad(view->caller.pose_changes, 2 * (size_t)body + 1,
                   quad_make(vec3_add(rotation.axis, vec3_zero()), rotation.w + 0.0f));
    }
}

MATH void store_warm_tile(const solve_view *view, slot_lanes at)
{
    record_head head = load_head(view, at);
    mask lanes = at.slots < view->setup->count.units && is_contact(view, head.entry);
    if (!ANY(lanes))
        return;
    bool surfaces = has_flag(view, SETUP_SURFACES);
    contact c = {0};
    load_contact(view, at, at, surfaces, &c);
    LOAD_PART(view, at, PART_NOTE, c.note);
    contact_warm warm = contact_warm_out(&view->setup->step, &c, surfaces);
    UNROLL
    for (u32 i = 0; i < NATIVE_WARM_QUADS; i++)
        set_quad_at((real *)&warm, i,
                    wquad_keep(is_solved(&head), quad_at((const real *)&warm, i)));
    scatter_finite(view->caller.warm_starts, (head.entry & ENTRY_UNIT) * NATIVE_WARM_QUADS, lanes,
                   NATIVE_WARM_QUADS, (const real *)&warm);
}

KERNEL(store_results)
{
    const solve_setup *setup = view->setup;
    FOR_EACH (view, body, setup->count.bodies)
        store_caller_body(view, body);
    FOR_EACH (view, tile, view->caller.warm_starts ? tile_count(view) : 0)
        store_warm_tile(view, tile_slots(tile * LANES));
    FOR_EACH (view, row, view->caller.row_warm_starts ? setup->count.rows : 0) {
        row_warm warm = row_warm_out(&setup->step, load_row_state(view, row),
                                     read_row_warm(&view->caller, row));
        fquad words = {bits_float(finite_bits(warm.force)), warm.pace, warm.unused[0],
                       warm.unused[1]};
        store_quad(view->caller.row_warm_starts, row, words);
    }
    FOR_EACH (view, unit, setup->count.units) {
        u32 cause = SCRATCH(view, u8, causes)[unit];
        unit_name name = name_of(view, unit);
        if (cause != 0)
            report_bad(view, BAD_CONTACTS + name.kind, name.index, cause);
    }
    FOR_EACH (view, batch, setup->count.units > 0 ? MAX_BATCHES : 0)
        STATUS(view)->global_ends[batch] = view->starts[batch + 1];
}

KERNEL(measure_residual)
{
    u32 worst = 0; /* the bits of floats that are not negative order as the floats do */
    FOR_EACH (view, tile, tile_count(view)) {
        slot_lanes at = tile_slots(tile * LANES);
        record_head head = load_head(view, at);
        mask lanes = is_solved(&head) && is_contact(view, head.entry);
        if (!ANY(lanes))
            continue;
        contact c = {0};
        load_contact(view, at, at, false, &c);
        contact_body a = gather_body(view, head.a, moves_bodies(view));
        contact_body b = gather_body(view, head.b, moves_bodies(view));
        real residual = contact_residual(&view->setup->step, &c, &a, &b);
        FOR_EACH_LANE (lane, lanes) {
            u32 bits = finite_bits(ABS(lane_float(residual, lane)));
            worst = bits > worst ? bits : worst;
        }
    }
    if (worst != 0)
        shared_max(&STATUS(view)->residual_bits, worst);
}

#endif
