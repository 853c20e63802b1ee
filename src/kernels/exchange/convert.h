/* Turns each slot's unit into the constraint that the sweeps solve. */
#ifndef B3SOLVER_EXCHANGE_CONVERT_H
#define B3SOLVER_EXCHANGE_CONVERT_H

#include "input/joints.h"
#include "input/manifolds.h"
#include "physics/contact.h"
#include "sweep/crowd_pieces.h"
#include "sweep/prefetch.h"

#define PREFETCH_SLOTS 16

/* Returns why the joint must be left out, or 0. */
MATH u32 convert_joint(const solve_view *view, row_range rows, u32 link_a, u32 link_b)
{
    for (u32 row = rows.first; row < rows.first + rows.count; row++) {
        bool claimed = SCRATCH(view, u32, row_claims)[row] == 1;
        u32 cause = claimed ? row_cause(&view->caller, row) : CAUSE_ROW_RANGE;
        if (cause != 0)
            return cause;
    }
    body_state a = load_split_body(view, link_a, link_b, false);
    body_state b = load_split_body(view, link_b, link_a, false);
    for (u32 row = rows.first; row < rows.first + rows.count; row++) {
        row_input in = read_row(&view->caller, row);
        joint_row prepared =
            row_prepare(&view->setup->step, &in, read_row_warm(&view->caller, row), &a, &b);
        store_row(view, row, &prepared);
    }
    return 0;
}

/* Writes every lane: zeros for those that are not `sound`. */
MATH void store_new_part(const solve_view *view, slot_lanes at, mask sound, u32 part, u32 quads,
                         real *words)
{
    if (!ALL(sound)) {
        UNROLL
        for (u32 i = 0; i < quads; i++)
            set_quad_at(words, i, wquad_keep(sound, quad_at(words, i)));
    }
    store_part(view, at, EVERY_LANE, part, quads, words);
}

#define STORE_NEW_PART(view, at, sound, part, field)                                               \
    store_new_part(view, at, sound, part, QUADS_OF(field), (real *)&(field))

/* The body that an end's anchors are measured from. The world has no position, and needs none: it
 * does not turn. */
MATH wu32 centre_body(const solve_view *view, wu32 links, wu32 other_links)
{
    wu32 body = (links == world_link(view) ? other_links : links) & LINK_BODY;
    return body < view->setup->count.bodies ? body : (wu32)0;
}

/* Returns why each of the `wanted` lanes must be left out, or 0. */
MATH wu32 convert_contacts(const solve_view *view, slot_lanes at, const record_head *head,
                           mask wanted)
{
    bool surfaces = has_flag(view, SETUP_SURFACES);
    manifold m;
    wu32 cause =
        read_manifold(&view->caller, wanted ? head->entry & ENTRY_UNIT : (wu32)0,
                      centre_body(view, head->a, head->b), centre_body(view, head->b, head->a), &m);
    contact_body a = gather_body(view, head->a, false), b = gather_body(view, head->b, false);
    if (ANY(head->detail != 0))
        split_masses(&a, &b, head->detail);
    contact_body_start start_a = gather_start(view, head->a, &a);
    contact_body_start start_b = gather_start(view, head->b, &b);
    contact c = {0};
    step_constants step = view->setup->step;
    step.integrator = view->integrator;
    contact_prepare(&step, &c, &m.input, &m.warm, &m.surface, surfaces, &a, &start_a, &b, &start_b);

    mask sound = wanted && cause == 0;
    STORE_NEW_PART(view, at, sound, PART_STATE, c.state);
    STORE_NEW_PART(view, at, sound, PART_FIXED, c.fixed);
    if (has_flag(view, SETUP_NOTES)) {
        STORE_NEW_PART(view, at, sound, PART_BOUNCE, c.bounce);
        STORE_NEW_PART(view, at, sound, PART_NOTE, c.note);
    }
    if (surfaces)
        STORE_NEW_PART(view, at, sound, PART_EXTRA, c.extra);
    return wanted ? cause : (wu32)0;
}

MATH void list_in_crowd(const solve_view *view, u32 link, u32 other_link, u32 entry)
{
    if (!(link & LINK_CROWDED))
        return;
    GLOBAL crowd *shared = crowd_of(view, link);
    u32 side = crowd_side(other_link);
    u32 place = shared_add(shared->filled + side, 1);
    SCRATCH(view, u32, crowd_entries)
    [shared->first_entry + (side ? shared->entry_count - 1 - place : place)] = entry;
}

/* No sweep will write the impulses of these lanes' manifolds. */
MATH void clear_impulses(const solve_view *view, wu32 units, mask lanes)
{
    UNROLL
    for (u32 i = 0; i < NATIVE_IMPULSE_QUADS; i++)
        scatter_quad(view->caller.impulses, units * NATIVE_IMPULSE_QUADS, i, lanes,
                     wquad_make(wvec3_zero(), 0.0f));
}

MATH void convert_tile(const solve_view *view, u32 first_slot)
{
    slot_lanes at = tile_slots(first_slot);
    record_head head = load_head(view, at);
    mask used = at.slots < view->setup->count.units;
    wu32 units = (used ? head.entry : (wu32)lane_word(head.entry, 0)) & ENTRY_UNIT;
    mask wanted = is_solved(&head) && gather_byte(SCRATCH(view, u8, causes), units) == 0;
    mask contacts = is_contact(view, head.entry), joints = wanted && !contacts;

    mask crowded = ((head.a | head.b) & LINK_CROWDED) != 0;
    head.detail = 0;
    FOR_EACH_LANE (lane, crowded)
        head.detail =
            with_lane(head.detail, lane,
                      packed_splits(view, lane_word(head.a, lane), lane_word(head.b, lane)));
    wu32 cause = 0;
    if (ANY(contacts))
        cause = convert_contacts(view, at, &head, wanted && contacts);
    FOR_EACH_LANE (lane, joints) {
        row_range rows = joint_rows(&view->caller, name_of(view, lane_word(units, lane)).index);
        cause =
            with_lane(cause, lane,
                      convert_joint(view, rows, lane_word(head.a, lane), lane_word(head.b, lane)));
        head.detail =
            with_lane(head.detail, lane, rows.first | (rows.count - 1) << ENTRY_BATCH_SHIFT);
    }
    store_details(view, first_slot, head.detail);

    mask left_out = used && (!wanted || cause != 0);
    FOR_EACH_LANE (lane, left_out) {
        store_links(view, first_slot + lane, no_links(view));
        if (lane_word(cause, lane) != 0)
            SCRATCH(view, u8, causes)[lane_word(units, lane)] = (u8)lane_word(cause, lane);
    }
    if (view->caller.impulses && ANY(left_out))
        clear_impulses(view, units, left_out && contacts);
    crowded = crowded && !left_out;
    FOR_EACH_LANE (lane, crowded) {
        u32 a = lane_word(head.a, lane), b = lane_word(head.b, lane);
        list_in_crowd(view, a, b, 2 * (first_slot + lane));
        list_in_crowd(view, b, a, 2 * (first_slot + lane) + 1);
    }
}

MATH void convert_slots(const solve_view *view)
{
    FOR_EACH (view, tile, tile_count(view)) {
#ifndef WIDE_GROUPS
        prefetch_manifolds(view, tile * LANES + PREFETCH_SLOTS);
#endif
#if LANES > 1
        if (tile + 1 < end_of_tile) /* another thread may be changing later heads */
            prefetch_bodies(view, (tile + 1) * LANES, moves_bodies(view),
                            is_bullet3(&view->caller));
#endif
        convert_tile(view, tile * LANES);
    }
}

KERNEL(convert_units)
{
    convert_slots(view);
}

#ifdef __OPENCL_C_VERSION__
KERNEL(convert_cold_bullet3)
{
    assume_cold_bullet3(view);
    convert_slots(view);
}
#endif

#endif
