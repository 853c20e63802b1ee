/* Writes the results in the caller's order, and counts the records that were left out. */
#ifndef B3SOLVER_EXCHANGE_STORE_H
#define B3SOLVER_EXCHANGE_STORE_H

#include "exchange/begin.h"
#include "exchange/faults.h"
#include "exchange/joint_states.h"
#include "exchange/rows.h"
#include "physics/contact_warm.h"
#include "sweep/prefetch.h"

MATH void scatter_finite(GLOBAL u32 *records, wu32 first, mask lanes, mask solved, u32 quads,
                         real *words)
{
    real sum = WIDE(0.0f);
    UNROLL
    for (u32 i = 0; i < quads; i++)
        sum = poison(sum, quad_at(words, i));
    UNROLL
    for (u32 i = 0; i < 4 * quads; i++)
        words[i] = PICK(solved and sum == 0.0f, words[i] + 0.0f, WIDE(0.0f));
    scatter_quads(records, first, lanes, quads, words);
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
    body_state state = load_body(view, body);
    u32 cause = cause_of_body(view, body, &state);
    if (cause != 0) {
        report_bad(view, BAD_BODIES, body, cause, 1);
    } else if (!(kind & KIND_FIXED)) {
        GLOBAL u32 *words = is_bullet3(&view->caller)
                                ? body_words(&view->caller, body) + BULLET3_VELOCITY_WORD
                                : view->caller.velocities + (size_t)body * 4 * NATIVE_MOTION_QUADS;
        replace_xyz(words, 0, state.linear);
        replace_xyz(words, 1, state.angular);
    }
    if (view->caller.pose_changes) {
        pose_change pose = pose_change_out(view, body, cause);
        store_quad(view->caller.pose_changes, 2 * (size_t)body,
                   quad_make(vec3_add(pose.translation, vec3_zero()), 0.0f));
        store_quad(view->caller.pose_changes, 2 * (size_t)body + 1,
                   quad_make(vec3_add(pose.rotation.axis, vec3_zero()), pose.rotation.w + 0.0f));
    }
}

/* With INTEGRATE_VELOCITIES the caller moves the bodies, by their velocities. */
MATH void end_velocity_step(const solve_view *view, const record_head *head, const substep *t,
                            contact *c)
{
    float dt = view->setup->step.dt;
    contact_body a = gather_body(view, head->a), b = gather_body(view, head->b);
    contact_frame frame = frame_of(c->fixed.normal);
    relative_motion speeds = velocity_between(&c->fixed, &a, &b);
    relative_motion move = {wvec3_scale(speeds.linear, WIDE(dt)),
                            wvec3_scale(speeds.angular, WIDE(dt))};
    const contact_uses plain = {true, false, false, false, false};
    add_drift(c, plain, &frame, move, t);
}

MATH contact_warm warm_start_out(const solve_view *view, const record_head *head, wu32 first,
                                 contact *c)
{
    const step_constants *k = &view->setup->step;
    const step_pass start = {0};
    island_lanes islands = gather_islands(view, start, head->island);
    contact_warm before = {0};
    real wanted = WIDE(0.0f);
    if (moves_bodies(view))
        wanted = gather_wanted(view, head->island);
    if (ANY(share_of_new_force(k, wanted) < 1.0f))
        gather_quads(view->caller.warm_starts, first, NATIVE_WARM_QUADS, (real *)&before);
    if (!moves_bodies(view)) {
        wanted = wanted_substeps(k, WIDE(0.0f), recall_pace(k, pace_of(&before)).substeps);
        end_velocity_step(view, head, &islands.time, c);
    }
    contact_warm warm = remember_contact(k, &islands.time, c, uses_of(view), wanted);
    blend_forces(&warm, &before, share_of_new_force(k, wanted));
    return warm;
}

/* Of the parts of a record that no sweep writes. The normal comes first in them. */
MATH bool needs_only_normal(const solve_view *view)
{
    return moves_bodies(view) && !has_flag(view, SETUP_SPRING | SETUP_SURFACES);
}

MATH void prefetch_results(const solve_view *view, u32 tile)
{
    GLOBAL const u32 *records = records_of_tile(view, tile);
    prefetch_words(records, 4 * PART_STATE * LANES, 4 * (PART_FIXED + 1) * LANES);
    prefetch_words(records, 4 * PART_DRIFT * LANES, 4 * PART_IMPACT * LANES);
    for (u32 lane = 0; lane < LANES; lane++)
        if ((view->order[tile + lane] & ENTRY_UNIT) < counts_of(view).contacts)
            prefetch_warm_start(view, view->order[tile + lane] & ENTRY_UNIT);
}

/* A manifold that was left out gets zeros. */
MATH void store_contact_tile(const solve_view *view, slot_lanes at)
{
    record_head head = load_head(view, at);
    mask lanes = at.slots < counts_of(view).units and is_contact(view, head.entry);
    if (!ANY(lanes))
        return;
    wu32 units = safe_indices(head.entry, lanes) & ENTRY_UNIT;
    contact_uses uses = uses_of(view);
    contact c = {0};
    if (needs_only_normal(view)) {
        LOAD_PART(view, at, PART_STATE, c.state);
        load_part(view, at, PART_FIXED, 1, (real *)&c.fixed);
    } else {
        load_contact(view, at, at, PART_STATE, &c);
    }
    if (view->caller.warm_starts) {
        LOAD_PART(view, at, PART_DRIFT, c.drift);
        if (uses.spring)
            LOAD_PART(view, at, PART_SPRING, c.spring);
        contact_warm warm = warm_start_out(view, &head, units * NATIVE_WARM_QUADS, &c);
        scatter_finite(view->caller.warm_starts, units * NATIVE_WARM_QUADS, lanes, is_solved(&head),
                       NATIVE_WARM_QUADS, (real *)&warm);
    }
    if (uses.totals) {
        LOAD_PART(view, at, PART_TOTALS, c.totals);
        if (ANY(has_marks(c.state.marks, MARK_IMPACT)))
            LOAD_PART(view, at, PART_IMPACT, c.impact);
        contact_totals totals = contact_totals_out(&c, uses.surfaces);
        scatter_finite(view->caller.impulses, units * NATIVE_IMPULSE_QUADS, lanes, is_solved(&head),
                       NATIVE_IMPULSE_QUADS, (real *)&totals);
    }
}

MATH void store_all(const solve_view *view)
{
    problem_size count = counts_of(view);
    FOR_EACH (view, kind, view->caller.counts ? BAD_KINDS : 0)
        report_bad(view, kind, room_for(view, kind), 0, records_past_capacity(view, kind));
    FOR_EACH (view, body, count.bodies)
        store_caller_body(view, body);
    FOR_EACH (view, tile,
              view->caller.warm_starts || view->caller.impulses ? tile_count(view) : 0) {
#if LANES > 1
        prefetch_results(view, tile_of(view, (tile + 1) * LANES));
#endif
        store_contact_tile(view, tile_slots(tile * LANES));
    }
    FOR_EACH (view, tile, view->caller.joint_states ? tile_count(view) : 0)
        store_typed_tile(view, tile_slots(tile * LANES));
    FOR_EACH (view, tile, (count.rows + LANES - 1) / LANES)
        store_caller_rows(view, tile * LANES);
    FOR_EACH (view, unit, count.units) {
        u32 cause = SCRATCH(view, u8, causes)[unit];
        unit_name name = name_of(view, unit);
        if (cause != 0)
            report_bad(view, BAD_CONTACTS + name.kind, name.index, cause, 1);
    }
    FOR_EACH (view, batch, count.units > 0 ? MAX_BATCHES : 0)
        STATUS(view)->global_ends[batch] = view->starts[batch + 1];
}

KERNEL(store_results)
{
    store_all(view);
}

KERNEL(store_plain_results)
{
    assume_plain(view);
    store_all(view);
}

KERNEL(store_bullet3_results)
{
    assume_plain(view);
    view->caller.format = FORMAT_BULLET3;
    store_all(view);
}

KERNEL(measure_residual)
{
    const step_pass start = {0};
    u32 worst = 0; /* the bits of floats that are not negative order as the floats do */
    FOR_EACH (view, tile, tile_count(view)) {
        slot_lanes at = tile_slots(tile * LANES);
        record_head head = load_head(view, at);
        mask lanes = is_solved(&head) and is_contact(view, head.entry);
        if (!ANY(lanes))
            continue;
        contact c = {0};
        load_contact(view, at, at, PART_STATE, &c);
        contact_body a = gather_body(view, head.a), b = gather_body(view, head.b);
        island_lanes islands = gather_islands(view, start, head.island);
        real residual = contact_residual(view->integrator, &islands.time, &c, &a, &b);
        FOR_EACH_LANE (lane, lanes and not is_soft(&c.law)) {
            u32 bits = finite_bits(ABS(lane_float(residual, lane)));
            worst = bits > worst ? bits : worst;
        }
    }
    if (worst != 0)
        shared_max(&STATUS(view)->residual_bits, worst);
}

#endif
