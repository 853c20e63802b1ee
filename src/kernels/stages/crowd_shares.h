/* Splits a crowded body's mass between its units (Tonge, Benevolenski and Voroshilov, 2012).
 *
 * A side's shares add up to at most 1, which keeps the sum of its impulses from overshooting. Idle
 * units together get a ninth, so that many open gaps do not slow the few contacts that push. */
#ifndef B3SOLVER_STAGES_CROWD_SHARES_H
#define B3SOLVER_STAGES_CROWD_SHARES_H

#include "common/bodies.h"

MATH GLOBAL crowd *crowd_of(const solve_view *view, u32 link)
{
    return SCRATCH(view, crowd, crowds) + SCRATCH(view, u32, crowd_numbers)[link & LINK_BODY];
}

MATH u32 crowd_side(u32 other_link)
{
    return (other_link & LINK_FIXED) != 0;
}

MATH void count_crowd_share(const solve_view *view, u32 link, u32 other_link, u32 change)
{
    if (!(link & LINK_CROWDED))
        return;
    GLOBAL crowd *shared = crowd_of(view, link);
    shared_add((link & LINK_IDLE ? shared->idle : shared->active) + crowd_side(other_link), change);
}

/* `change` is 1 to count a unit, or NONE, which is -1, to take it back. */
MATH void count_crowd_shares(const solve_view *view, unit_links links, u32 change)
{
    count_crowd_share(view, links.a, links.b, change);
    count_crowd_share(view, links.b, links.a, change);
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

MATH contact_body gather_split_body(const solve_view *view, wu32 links, wu32 other_links,
                                    bool travelled)
{
    contact_body body = gather_body(view, links, travelled);
    mask crowded = (links & LINK_CROWDED) != 0;
    if (ANY(crowded)) {
        real split = 1.0f;
        FOR_EACH_LANE (lane, crowded) {
            real of_lane = mass_split(view, lane_word(links, lane), lane_word(other_links, lane));
            split = LANE_NUMBERS == lane ? of_lane : split;
        }
        body.inverse_mass = wvec3_scale(body.inverse_mass, split);
        body.inverse_inertia = wsym3_scale(body.inverse_inertia, split);
    }
    return body;
}

#endif
