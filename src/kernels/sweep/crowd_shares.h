/* Splits a crowded body's mass between its units (Tonge, Benevolenski and Voroshilov, 2012).
 *
 * A side's shares add up to 1, which keeps the sum of its impulses from overshooting. */
#ifndef B3SOLVER_SWEEP_CROWD_SHARES_H
#define B3SOLVER_SWEEP_CROWD_SHARES_H

#include "work/bodies.h"

MATH u32 crowd_number(const solve_view *view, u32 link)
{
    return crowd_number_of_kind(SCRATCH(view, u32, kinds)[link & LINK_BODY]);
}

MATH GLOBAL crowd *crowd_of(const solve_view *view, u32 link)
{
    return SCRATCH(view, crowd, crowds) + crowd_number(view, link);
}

MATH u32 crowd_side(u32 other_link)
{
    return (other_link & LINK_FIXED) != 0;
}

/* A unit's weight at a body is what it can pass on: nothing if it is not expected to push, and the
 * less the lighter its other body is. So dust on a slab takes none of the slab from a load. */
#define FULL_WEIGHT 0xFFFFu

/* This much of a body is shared out equally, so that no unit is left with none. */
#define EQUAL_SHARE 0.125f

MATH u32 weight_at(const body_state *body, const body_state *other)
{
    float own = body->inverse_mass.x + body->inverse_mass.y + body->inverse_mass.z;
    float theirs = other->inverse_mass.x + other->inverse_mass.y + other->inverse_mass.z;
    if (own == 0.0f) {
        own = sym3_trace(body->inverse_inertia);
        theirs = sym3_trace(other->inverse_inertia);
    }
    return 1 + (u32)((float)(FULL_WEIGHT - 1) * lesser(own * inverse_or_zero(own + theirs), 1.0f));
}

MATH void add_weight(const solve_view *view, u32 link, u32 other_link, u32 weight)
{
    if (!(link & LINK_CROWDED))
        return;
    GLOBAL crowd *shared = crowd_of(view, link);
    u32 side = crowd_side(other_link);
    shared_add(shared->counts + side, 1);
    if (shared_add(&shared->weights[side][0], weight) > ~weight)
        shared_add(&shared->weights[side][1], 1);
}

/* Once all the body's weights are added. */
MATH float share_of_end(const solve_view *view, u32 link, u32 other_link, u32 weight)
{
    if (!(link & LINK_CROWDED))
        return 1.0f;
    GLOBAL const crowd *shared = crowd_of(view, link);
    u32 side = crowd_side(other_link);
    float total = FMA((float)shared->weights[side][1], 0x1p32f, (float)shared->weights[side][0]);
    float equal = inverse_or_zero((float)shared->counts[side]);
    return total > 0.0f ? FMA(EQUAL_SHARE, equal, (1.0f - EQUAL_SHARE) * (float)weight / total)
                        : equal;
}

/* A unit keeps each end's split, the inverse of its share, in 16 bits, so that sweeps need not look
 * at the crowd. Below the flag they are the middle of a float, rounded up, and 0 stands for 1. */
#define SPLIT_PIECE 0x8000u
#define SPLIT_SHIFT 13
#define SPLIT_VALUE 0x7FFFu
#define BITS_OF_ONE 0x3F800000u

MATH void split_mass(contact_body *body, wu32 packed)
{
    real split = bits_real(((packed & SPLIT_VALUE) << SPLIT_SHIFT) + BITS_OF_ONE);
    body->inverse_mass = wvec3_scale(body->inverse_mass, split);
    body->is_piece = (packed & SPLIT_PIECE) != 0;
    body->inverse_inertia =
        wsym3_scale(body->inverse_inertia, PICK(body->is_piece, split * PIECE_TURNING, split));
}

MATH void split_masses(contact_body *a, contact_body *b, wu32 packed)
{
    split_mass(a, packed);
    split_mass(b, packed >> 16);
}

#endif
