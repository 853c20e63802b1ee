/* Turns each slot's unit into the constraint that the sweeps solve. */
#ifndef B3SOLVER_EXCHANGE_CONVERT_H
#define B3SOLVER_EXCHANGE_CONVERT_H

#include "exchange/rows.h"
#include "exchange/share.h"
#include "exchange/typed_joints.h"
#include "input/manifolds.h"
#include "sweep/islands.h"
#include "sweep/prefetch.h"
#include "sweep/relay_routes.h"

#define PREFETCH_SLOTS 16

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
    wu32 body = PICK(links == world_link(view), other_links, links) & LINK_BODY;
    return PICK(body < view->setup->capacity.bodies, body, WIDE_WORD(0));
}

/* With the body's whole mass. */
MATH contact_drive gather_drive(const solve_view *view, wu32 links, const contact_body *body)
{
    wvec3 m = body->inverse_mass;
    contact_drive drive = {gather_end_acceleration(view, links, body).linear,
                           wquick_inverse_or_zero(wgreater(m.x, wgreater(m.y, m.z))),
                           gather_degree(view, links)};
    return drive;
}

/* Returns why each of the `wanted` lanes must be left out, or 0. */
MATH wu32 convert_contacts(const solve_view *view, slot_lanes at, const record_head *head,
                           mask wanted)
{
    contact_uses uses = uses_of(view);
    manifold m = {0};
    u32 ahead = tile_of(view, lane_word(at.slots, 0) + PREFETCH_SLOTS);
    prefetch_manifold_part(view, ahead, 0);
    wu32 cause =
        read_manifold(&view->caller, PICK(wanted, head->entry & ENTRY_UNIT, WIDE_WORD(0)),
                      centre_body(view, head->a, head->b), centre_body(view, head->b, head->a), &m);
    prefetch_manifold_part(view, ahead, 1);
    contact_body a = gather_body(view, head->a), b = gather_body(view, head->b);
    contact_drive drive_a = gather_drive(view, head->a, &a),
                  drive_b = gather_drive(view, head->b, &b);
    if (ANY(head->detail != 0))
        split_masses(&a, &b, head->detail);
    real island_bodies = WIDE(0.0f);
    if (moves_bodies(view))
        island_bodies = words_to_real(gather_island_word(view, head->island, 0) & LINK_BODY);
    contact c = {0};
    if (uses.materials) {
        start_law(&view->setup->step, &c.law, &m.material);
        scale_masses(&c.law, &a, &b);
    }
    prefetch_manifold_part(view, ahead, 2);
    demand asked =
        contact_prepare(&view->setup->step, view->integrator, uses, &c, &m.input, &m.warm,
                        &m.surface, &m.material, island_bodies, &a, &drive_a, &b, &drive_b);

    prefetch_manifold_part(view, ahead, 3);
    mask sound = wanted and cause == 0;
    make_demand(view, head->island, moves_bodies(view) ? sound : sound and asked.struck, asked);
    if (!moves_bodies(view) && ANY(sound and c.fixed.restitution > 0.0f)) {
        shared_raise(&STATUS(view)->has_bounces, 1);
        shared_raise(&STATUS(view)->began_struck, ANY(sound and asked.struck));
    }
    STORE_NEW_PART(view, at, sound, PART_STATE, c.state);
    STORE_NEW_PART(view, at, sound, PART_FIXED, c.fixed);
    STORE_NEW_PART(view, at, sound, PART_GAP, c.gap);
    if (uses.drift)
        STORE_NEW_PART(view, at, sound, PART_DRIFT, c.drift);
    if (uses.totals)
        STORE_NEW_PART(view, at, sound, PART_TOTALS, c.totals);
    if (uses.spring)
        STORE_NEW_PART(view, at, sound, PART_SPRING, c.spring);
    if (uses.surfaces)
        STORE_NEW_PART(view, at, sound, PART_EXTRA, c.extra);
    if (uses.materials)
        STORE_NEW_PART(view, at, sound, PART_LAW, c.law);
    return PICK(wanted, cause, WIDE_WORD(0));
}

/* Likewise. */
MATH wu32 convert_joints(const solve_view *view, slot_lanes at, record_head *head, mask wanted)
{
    record_head own = *head;
    wu32 cause = WIDE_WORD(0);
    mask typed = wanted and is_typed(view, own.entry), of_rows = wanted and not typed;
    if (ANY(of_rows))
        convert_rows(view, &own, &of_rows, &cause);
    while (ANY(typed)) {
        joint_lanes joints = take_joints(view, at.slots, &typed);
        convert_typed_joints(view, &own, &joints, &cause);
    }
    head->detail = own.detail;
    return cause;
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

MATH void convert_tile(const solve_view *view, u32 first_slot)
{
    slot_lanes at = tile_slots(first_slot);
    record_head head = load_head(view, at);
    mask used = at.slots < counts_of(view).units;
    wu32 units = PICK(used, head.entry, WIDE_WORD(lane_word(head.entry, 0))) & ENTRY_UNIT;
    mask wanted = is_solved(&head) and gather_byte(SCRATCH(view, u8, causes), units) == 0;
    mask contacts = is_contact(view, head.entry), joints = wanted and not contacts;

    mask crowded = ((head.a | head.b) & LINK_CROWDED) != 0;
    head.detail = PICK(crowded and wanted, head.detail, WIDE_WORD(0));
    FOR_EACH_LANE (lane, crowded and wanted)
        head.detail =
            with_lane(head.detail, lane,
                      packed_splits(view, lane_word(head.a, lane), lane_word(head.b, lane),
                                    lane_word(head.detail, lane)));
    if (moves_bodies(view)) {
        wu32 body = PICK((head.a & LINK_FIXED) != 0, head.b, head.a) & LINK_BODY;
        head.island = PICK(
            wanted, gather_word(SCRATCH(view, u32, body_islands), PICK(wanted, body, WIDE_WORD(0))),
            WIDE_WORD(0));
        store_tile_words(SCRATCH(view, u32, slot_islands), first_slot, head.island);
    }
    wu32 cause = WIDE_WORD(0);
    if (ANY(contacts))
        cause = convert_contacts(view, at, &head, wanted and contacts);
    if (ANY(joints))
        cause |= convert_joints(view, at, &head, joints);
    store_tile_words(view->spare_order, first_slot, head.detail);

    mask left_out = used and (not wanted or cause != 0);
    FOR_EACH_LANE (lane, left_out) {
        store_links(view, first_slot + lane, no_links(view));
        if (lane_word(cause, lane) != 0)
            SCRATCH(view, u8, causes)[lane_word(units, lane)] = (u8)lane_word(cause, lane);
    }
#ifdef RELAYS
    if (has_flag(view, SETUP_RELAY) && used && !left_out)
        list_stops(view, first_slot, &head);
#endif
    crowded = crowded and not left_out;
    FOR_EACH_LANE (lane, crowded) {
        u32 a = lane_word(head.a, lane), b = lane_word(head.b, lane);
        list_in_crowd(view, a, b, 2 * (first_slot + lane));
        list_in_crowd(view, b, a, 2 * (first_slot + lane) + 1);
    }
}

MATH void convert_slots(const solve_view *view)
{
    FOR_EACH (view, tile, tile_count(view)) {
#if LANES > 1
        if (tile + 1 < end_of_tile) /* another thread may be changing later heads */
            prefetch_both_bodies(view, (tile + 1) * LANES);
#endif
        convert_tile(view, tile * LANES);
    }
}

KERNEL(convert_units)
{
    convert_slots(view);
}

KERNEL(convert_plain_units)
{
    assume_plain(view);
    convert_slots(view);
}

KERNEL(convert_cold_bullet3)
{
    assume_cold_bullet3(view);
    convert_slots(view);
}

#endif
