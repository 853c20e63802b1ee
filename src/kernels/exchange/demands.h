/* What units ask of their islands as they are converted. */
#ifndef B3SOLVER_EXCHANGE_DEMANDS_H
#define B3SOLVER_EXCHANGE_DEMANDS_H

#include "physics/row_prepare.h"
#include "sweep/islands.h"

/* Raises the islands' demands, in the given lanes. */
MATH void make_demand(const solve_view *view, wu32 islands, mask lanes, demand asked)
{
    FOR_EACH_LANE (lane, lanes) {
        GLOBAL island *own = island_of(view, lane_word(islands, lane));
        if (lane_float(asked.needed, lane) > 0.0f)
            shared_raise(&own->needed, lane_word(real_bits(asked.needed), lane));
        if (lane_float(asked.remembered, lane) > 0.0f)
            shared_raise(&own->remembered, lane_word(real_bits(asked.remembered), lane));
        if (lane_is_set(asked.struck, lane))
            shared_raise(&own->struck, impact_name(0, 0));
    }
}

MATH real gather_degree(const solve_view *view, wu32 links)
{
    if (!moves_bodies(view))
        return WIDE(0.0f);
    return words_to_real(gather_byte(SCRATCH(view, u8, degrees), links & LINK_BODY));
}

MATH row_drive drive_of_end(const solve_view *view, u32 link)
{
    row_drive drive = {load_body(view, link & LINK_BODY),
                       {vec3_zero(), vec3_zero()},
                       lane_float(gather_degree(view, WIDE_WORD(link)), 0)};
    if (!(link & LINK_FIXED))
        drive.acceleration = acceleration_of(view, link & LINK_BODY, &drive.whole);
    return drive;
}

MATH void mark_turning(const solve_view *view, unit_links links, u32 reference)
{
    shared_raise(&turning_of(view, reference)->in_island, 1);
    if (is_owned(links.a))
        shared_add(&turning_of(view, links.a)->joints, 1);
    if (is_owned(links.b))
        shared_add(&turning_of(view, links.b)->joints, 1);
}

/* Once all have asked. */
MATH float wanted_by_island(const solve_view *view, GLOBAL const island *own)
{
    return lane_float(wanted_substeps(&view->setup->step, WIDE(bits_float(own->needed)),
                                      WIDE(bits_float(own->remembered))),
                      0);
}

#endif
