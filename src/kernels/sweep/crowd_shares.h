/* Splits a crowded body's mass between its units (Tonge, Benevolenski and Voroshilov, 2012).
 *
 * A side's shares add up to at most 1, which keeps the sum of its impulses from overshooting. Idle
 * units together get a ninth, so that many open gaps do not slow the few contacts that push. */
#ifndef B3SOLVER_SWEEP_CROWD_SHARES_H
#define B3SOLVER_SWEEP_CROWD_SHARES_H

#include "sweep/bodies.h"

MATH u32 crowd_number(const solve_view *view, u32 link)
{
    return (SCRATCH(view, u32, kinds)[link & LINK_BODY] & ~KIND_CROWDED) >> CAUSE_BITS;
}

MATH GLOBAL crowd *crowd_of(const solve_view *view, u32 link)
{
    return SCRATCH(view, crowd, crowds) + crowd_number(view, link);
}

MATH u32 crowd_side(u32 other_link)
{
    return (other_link & LINK_FIXED) != 0;
}

MATH void count_crowd_share(const solve_view *view, u32 link, u32 other_link)
{
    if (link & LINK_CROWDED) {
        GLOBAL crowd *shared = crowd_of(view, link);
        shared_add((link & LINK_IDLE ? shared->idle : shared->active) + crowd_side(other_link), 1);
    }
}

/* What a unit multiplies this end's inverse mass and inertia by. */
MATH float mass_split(const solve_view *view, u32 link, u32 other_link)
{
    if (!(link & LINK_CROWDED))
        return 1.0f;
    GLOBAL const crowd *shared = crowd_of(view, link);
    u32 active = shared->active[crowd_side(other_link)];
    u32 idle = shared->idle[crowd_side(other_link)];
    if (link & LINK_IDLE)
        return (float)idle * (active > 0 ? 9.0f : 1.0f);
    return (float)active * (idle > 0 ? 1.125f : 1.0f);
}

MATH body_state load_split_body(const solve_view *view, u32 link, u32 other_link, bool travelled)
{
    body_state body = load_body(view, link & LINK_BODY, travelled);
    float split = mass_split(view, link, other_link);
    body.inverse_mass = vec3_scale(body.inverse_mass, split);
    body.inverse_inertia = sym3_scale(body.inverse_inertia, split);
    return body;
}

/* A manifold's head keeps each end's split in 16 bits, so that sweeps need not look at the crowd.
 * Below the flag they are the middle of a float, rounded up, and 0 stands for 1. */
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
        wsym3_scale(body->inverse_inertia, body->is_piece ? split * PIECE_TURNING : split);
}

MATH void split_masses(contact_body *a, contact_body *b, wu32 packed)
{
    split_mass(a, packed);
    split_mass(b, packed >> 16);
}

#endif
