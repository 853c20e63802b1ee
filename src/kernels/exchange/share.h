/* Shares out the mass of crowded bodies. The first part weighs their units, and leaves the weights
 * in the slots' heads; the second marks and samples the pieces. Convert then packs the splits. */
#ifndef B3SOLVER_EXCHANGE_SHARE_H
#define B3SOLVER_EXCHANGE_SHARE_H

#include "sweep/crowd_pieces.h"

#define SHARE_WEIGH 0x1u
#define SHARE_SAMPLE 0x2u

MATH void share_slot(const solve_view *view, u32 slot, bool weighs)
{
    unit_links links = {view->keys[slot], view->spare_keys[slot]};
    u32 unit = view->order[slot] & ENTRY_UNIT;
    if (!((links.a | links.b) & LINK_CROWDED) || SCRATCH(view, u8, causes)[unit] != 0)
        return;
    unit_name name = name_of(view, unit);
    if (weighs) {
        body_state a = load_body(view, links.a & LINK_BODY),
                   b = load_body(view, links.b & LINK_BODY);
        bool idle = name.kind == UNIT_CONTACT && manifold_is_idle(view, name.index, links);
        u32 weights = view->spare_order[slot] =
            idle ? 0 : weight_at(&a, &b) | weight_at(&b, &a) << 16;
        add_weight(view, links.a, links.b, weights & FULL_WEIGHT);
        add_weight(view, links.b, links.a, weights >> 16);
    } else if (name.kind == UNIT_CONTACT) {
        store_links(view, slot, mark_pieces(view, name.index, links, view->spare_order[slot]));
    }
}

/* The value has the parts to do. Only a single group can do both. */
KERNEL(share_crowds)
{
    u32 count = STATUS(view)->crowd_count > 0 ? counts_of(view).units : 0;
    for (u32 part = SHARE_WEIGH; part <= SHARE_SAMPLE; part++) {
        FOR_EACH (view, slot, view->value & part ? count : 0)
            share_slot(view, slot, part == SHARE_WEIGH);
        GROUP_BARRIER();
    }
}

MATH u32 packed_split(const solve_view *view, u32 link, u32 other_link, u32 weight)
{
    float piece = link & LINK_PIECE ? piece_factor(crowd_of(view, link)) : 0.0f;
    float split =
        inverse_or_zero(share_of_end(view, link, other_link, weight)) * greater(piece, 1.0f);
    u32 bits = float_bits(clamped(split, 1.0f, 0x1p31f));
    return (bits - BITS_OF_ONE + (1u << SPLIT_SHIFT) - 1) >> SPLIT_SHIFT |
           (piece > 0.0f ? SPLIT_PIECE : 0);
}

MATH u32 packed_splits(const solve_view *view, u32 a, u32 b, u32 weights)
{
    return packed_split(view, a, b, weights & FULL_WEIGHT) | packed_split(view, b, a, weights >> 16)
                                                                 << 16;
}

#endif
