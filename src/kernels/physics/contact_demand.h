/* What a manifold asks of its island: see substeps.h. */
#ifndef B3SOLVER_PHYSICS_CONTACT_DEMAND_H
#define B3SOLVER_PHYSICS_CONTACT_DEMAND_H

#include "physics/contact_warm.h"

/* What drives a body, apart from any split of its mass. */
typedef struct contact_drive {
    wvec3 acceleration;
    real mass;
    real degree; /* 0 if it is crowded, since the split then counts for that */
} contact_drive;

MATH mask is_centred(wvec3 centre, wvec3 normal, real radius)
{
    wvec3 aside = wvec3_cross(centre, normal);
    return wvec3_dot(aside, aside) < COLUMN_OFFSET * COLUMN_OFFSET * radius * radius;
}

/* Whether three points or more are near. */
MATH mask is_face(const contact_fixed *c)
{
    wu32 near = real_bits(c->near) & NEAR_BITS;
    near &= near - 1;
    return (near & (near - 1)) != 0;
}

/* What to multiply the substeps by, for a face between two bodies that move. Its column is as many
 * bodies like the heavier one as the force could be the weight of. */
MATH real column_factor(const contact *c, real force, real pull, real island_bodies,
                        const contact_drive *a, const contact_drive *b)
{
    const contact_fixed *fixed = &c->fixed;
    mask in_column = is_face(fixed) and wlesser(a->mass, b->mass) > 0.0f;
    real one = WIDE(1.0f), radius = patch_radius(fixed);
    real height =
        wlesser(force * winverse_or_zero(pull * wgreater(a->mass, b->mass)), island_bodies);
    real factor = PICK(in_column, wgreater(height * (1.0f / STOUT_COLUMN), one), one);
    mask is_square = is_centred(fixed->centre_a, fixed->normal, radius) and
                     is_centred(fixed->centre_b, fixed->normal, radius);
    return PICK(is_square, factor, wlesser(factor, WIDE(MOST_BOND_FACTOR)));
}

/* A manifold that has borne nothing yet is expected to bear what its bodies press on it with. A
 * face's force is believed at once, since what stands on faces sways and rings on their gives. */
MATH demand contact_demand(const step_constants *k, contact *c, const contact_warm *warm,
                           wvec3 speeds, real size, real island_bodies, const contact_drive *a,
                           const contact_drive *b)
{
    real zero = WIDE(0.0f), force = point_sum(c->state.normal);
    real towards_b = -wvec3_dot(a->acceleration, c->fixed.normal);
    real towards_a = wvec3_dot(b->acceleration, c->fixed.normal);
    real pull = SQRT(wgreater(wvec3_dot(a->acceleration, a->acceleration),
                              wvec3_dot(b->acceleration, b->acceleration)));
    wvec3 later = wvec3_make(FMA(WIDE(-k->dt), pull, speeds.x), speeds.y, speeds.z);
    real expected = wgreater(wgreater(towards_b * a->mass, towards_a * b->mass), zero);
    force = PICK(force > 0.0f or arrival_speed(c, later, WIDE(k->dt)) == 0.0f, force, expected);
    real never = WIDE(NO_IMPACT);
    c->drift.own.impact_speed = PICK(is_soft(&c->law), never, impact_speed(k, pull, size));
    real longest = WIDE(JOINING_SUBSTEPS * k->dt / (float)k->least_substeps);
    real load =
        force * c->fixed.response.xx *
        crowding(a->degree, winverse_or_zero(a->mass), b->degree, winverse_or_zero(b->mass));
    real needed =
        substeps_for_load(k, load, size) * column_factor(c, force, pull, island_bodies, a, b);
    real remembered = recall_pace(k, pace_of(warm)).substeps;
    real borne_out = substeps_borne_out(k, remembered, wgreater(-point_least(c->gap), zero), size);
    mask doubted =
        point_sum(c->state.normal) > 0.0f and remembered > 0.0f and not is_face(&c->fixed);
    demand made = {PICK(doubted, wlesser(needed, borne_out), needed), remembered,
                   is_impact(k, c, arrival_speed(c, speeds, longest))};
    return made;
}

#endif
