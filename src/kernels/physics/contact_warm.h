/* What a manifold carries from one step to the next, besides its forces, and how that fits the five
 * internal words of its warm start:
 *
 *     0, 2, 3  the drift, as one vector: the slide across the normal and the twist along it
 *     1        a set sign bit, then the pace and a small number
 *     4        two more small numbers
 *
 * The small numbers are a vector too: the spring's stretch, or with no spring the rolling drift.
 * Without the sign bit the words are ignored. They are then zero, or from format version 1. */
#ifndef B3SOLVER_PHYSICS_CONTACT_WARM_H
#define B3SOLVER_PHYSICS_CONTACT_WARM_H

#include "physics/contact.h"
#include "physics/substeps.h"

#define HAS_MEMORY 0x80000000u

/* A small number has a sign, 6 bits of exponent from 2^-42 on, and 9 of mantissa. The exponent is
 * never all ones, so a word that starts with one is a finite float. */
#define SMALL_SHIFT 14
#define SMALL_ZERO ((127u - 42u) << 9)

MATH wu32 to_small(real value)
{
    wu32 bits =
        (real_bits(wlesser(ABS(value), WIDE(0x1p19f))) + (1u << (SMALL_SHIFT - 1))) >> SMALL_SHIFT;
    wu32 with_sign = (bits - SMALL_ZERO) | (real_bits(value) >> 16 & 0x8000u);
    return PICK(bits > SMALL_ZERO, with_sign, WIDE_WORD(0));
}

MATH real from_small(wu32 small)
{
    wu32 size = small & 0x7FFFu, bits = (size + SMALL_ZERO) << SMALL_SHIFT | (small & 0x8000u)
                                                                                 << 16;
    return bits_real(PICK(size != 0, bits, WIDE_WORD(0)));
}

/* Of a word with a small number `shift` bits up. */
MATH u32 with_small_negated(u32 word, u32 shift)
{
    return word >> shift & 0x7FFFu ? word ^ 0x8000u << shift : word;
}

MATH mask has_memory(const contact_warm *warm)
{
    return has_marks(warm->internal[1], HAS_MEMORY);
}

/* 0 if there is none. */
MATH real pace_of(const contact_warm *warm)
{
    return from_small(
        PICK(has_memory(warm), real_bits(warm->internal[1]) >> 16 & 0x7FFFu, WIDE_WORD(0)));
}

/* Gives the tilts of a stretch the unit of its push. */
MATH real patch_radius(const contact_fixed *c)
{
    real squares[POINTS];
    EACH_POINT (i)
        squares[i] = FMA(c->arm_u[i], c->arm_u[i], c->arm_v[i] * c->arm_v[i]);
    return SQRT(point_most(squares));
}

/* A new soft contact starts with its overlap in the spring, which then sets the rate of
 * the push. */
MATH wvec3 recalled_stretch(const contact *c, const contact_frame *frame, mask known, wvec3 kept)
{
    real zero = WIDE(0.0f);
    wvec2 tilt = to_tangents(frame, wvec3_scale(kept, winverse_or_zero(patch_radius(&c->fixed))));
    return wvec3_select(known, wvec3_make(wvec3_dot(kept, frame->normal), tilt.u, tilt.v),
                        wvec3_make(wlesser(point_least(c->gap), zero), zero, zero));
}

/* Fills in the forces and all else that is carried. A manifold that bore nothing has
 * no friction. */
MATH void recall_contact(const step_constants *k, contact *c, contact_uses uses,
                         const contact_frame *frame, const contact_warm *warm)
{
    real zero = WIDE(0.0f), share = recall_pace(k, pace_of(warm)).force_share;
    EACH_POINT (i)
        c->state.normal[i] =
            PICK(c->gap[i] < NO_POINT and warm->normal[i] > 0.0f, share * warm->normal[i], zero);
    mask loaded = point_sum(c->state.normal) > 0.0f, known = loaded and has_memory(warm);
    c->state.friction =
        to_tangents(frame, wvec3_select(loaded, wvec3_scale(warm->friction, share), wvec3_zero()));
    c->state.twist = PICK(loaded, share * warm->twist, zero);
    c->state.marks = zero;
    const real *words = warm->internal;
    wvec3 drift = wvec3_select(known, wvec3_make(words[0], words[2], words[3]), wvec3_zero());
    c->drift.slide = to_tangents(frame, drift);
    c->drift.twist = wvec3_dot(drift, frame->normal);
    wvec3 small = wvec3_make(from_small(real_bits(words[4]) >> 16), from_small(real_bits(words[4])),
                             from_small(real_bits(words[1])));
    if (uses.spring)
        c->spring.stretch = recalled_stretch(c, frame, known, small);
    if (uses.surfaces) {
        c->extra.rolling = to_tangents(
            frame, wvec3_select(loaded, wvec3_scale(warm->rolling, share), wvec3_zero()));
        c->extra.rolling_drift =
            to_tangents(frame, wvec3_select(uses.spring ? NO_LANE : known, small, wvec3_zero()));
    }
}

/* `t` is the last substep, and `wanted` is from wanted_substeps. */
MATH contact_warm remember_contact(const step_constants *k, const substep *t, const contact *c,
                                   contact_uses uses, real wanted)
{
    contact_frame frame = frame_of(c->fixed.normal);
    contact_warm warm;
    EACH_POINT (i)
        warm.normal[i] = c->state.normal[i] * t->inverse_h;
    warm.friction = wvec3_scale(from_tangents(&frame, c->state.friction), t->inverse_h);
    warm.twist = c->state.twist * t->inverse_h;
    wvec3 small = warm.rolling = wvec3_zero();
    if (uses.surfaces) {
        warm.rolling = wvec3_scale(from_tangents(&frame, c->extra.rolling), t->inverse_h);
        small = from_tangents(&frame, c->extra.rolling_drift);
    }
    if (uses.spring) {
        wvec3 s = c->spring.stretch;
        small =
            wvec3_add_scaled(wvec3_scale(frame.normal, s.x),
                             from_tangents(&frame, wvec2_make(s.y, s.z)), patch_radius(&c->fixed));
    }
    wvec3 drift =
        wvec3_add_scaled(from_tangents(&frame, c->drift.slide), frame.normal, c->drift.twist);
    wu32 pace = to_small(k->dt * winverse_or_zero(wanted));
    warm.internal[0] = drift.x;
    warm.internal[1] = bits_real(HAS_MEMORY | pace << 16 | to_small(small.z));
    warm.internal[2] = drift.y;
    warm.internal[3] = drift.z;
    warm.internal[4] = bits_real(to_small(small.x) << 16 | to_small(small.y));
    return warm;
}

/* See share_of_new_force. The forces are the words before `internal`. */
MATH void blend_forces(contact_warm *warm, const contact_warm *before, real share)
{
    real *now = (real *)warm;
    const real *old = (const real *)before;
    UNROLL
    for (u32 i = 0; i < (sizeof *warm - sizeof warm->internal) / sizeof *now; i++)
        now[i] = PICK(share < 1.0f and old[i] * 0.0f == 0.0f, FMA(share, now[i] - old[i], old[i]),
                      now[i]);
}

/* The whole step's impulses: the totals, and what is not in them yet. */
MATH contact_totals contact_totals_out(contact *c, bool surfaces)
{
    contact_frame frame = frame_of(c->fixed.normal);
    tally(c, surfaces, &c->impact, c->extra.impact_rolling, has_marks(c->state.marks, MARK_IMPACT));
    tally(c, surfaces, &c->state, c->extra.rolling, EVERY_LANE);
    contact_totals totals;
    EACH_POINT (i)
        totals.normal[i] = c->totals.normal[i];
    totals.friction = from_tangents(&frame, c->totals.friction);
    totals.twist = c->totals.twist;
    totals.rolling = surfaces ? from_tangents(&frame, c->extra.total_rolling) : wvec3_zero();
    totals.approach_speed = c->totals.marks;
    return totals;
}

#endif
