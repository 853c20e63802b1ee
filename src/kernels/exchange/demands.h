/* What units ask of their islands as they are converted. */
#ifndef B3SOLVER_EXCHANGE_DEMANDS_H
#define B3SOLVER_EXCHANGE_DEMANDS_H

#include "physics/row_prepare.h"
#include "sweep/islands.h"

/* Lanes often have one island, and seldom raise its word. */
MATH void raise_island_word(const solve_view *view, wu32 islands, mask lanes, u32 word, wu32 values)
{
    if (LANES > 1 && ANY(lanes)) {
        u32 first = first_set_word(islands, lanes);
        u32 now = shared_peek((GLOBAL u32 *)island_of(view, first) + word);
        lanes = lanes and (islands != first or values > now);
    }
    FOR_EACH_LANE (lane, lanes)
        shared_raise((GLOBAL u32 *)island_of(view, lane_word(islands, lane)) + word,
                     lane_word(values, lane));
}

/* Raises the islands' demands, in the given lanes. */
MATH void make_demand(const solve_view *view, wu32 islands, mask lanes, demand asked)
{
    raise_island_word(view, islands, lanes and asked.needed > 0.0f, NEEDED_WORD,
                      real_bits(asked.needed));
    raise_island_word(view, islands, lanes and asked.remembered > 0.0f, REMEMBERED_WORD,
                      real_bits(asked.remembered));
    raise_island_word(view, islands, lanes and asked.struck, STRUCK_WORD,
                      WIDE_WORD(impact_name(0, 0)));
}

MATH real gather_degree(const solve_view *view, wu32 links)
{
    if (!moves_bodies(view))
        return WIDE(0.0f);
    return words_to_real(gather_byte(SCRATCH(view, u8, degrees), links & LINK_BODY));
}

/* The caller has no record for the world. A fixed body has no free axis, so any record serves. */
MATH wmotion gather_end_acceleration(const solve_view *view, wu32 links, const contact_body *body)
{
    return gather_acceleration(view, PICK((links & LINK_FIXED) != 0, WIDE_WORD(0), links), body);
}

SHARED_CODE void gather_joint_drive(const solve_view *view, const wu32 *links, const mask *lanes,
                                    row_drive *drive)
{
    contact_body body = gather_body(view, *links);
    real spin = WIDE(0.0f);
    FOR_EACH_LANE (lane, *lanes)
        spin = with_lane_float(
            spin, lane, substeps_for_spin(&view->setup->step, lane_vec3(body.angular, lane)));
    row_drive made = {body, gather_end_acceleration(view, *links, &body),
                      gather_degree(view, *links), spin};
    *drive = made;
}

/* last_substep_of, in the given lanes. */
MATH real last_substeps_of(const step_constants *k, real remembered, mask lanes)
{
    real h = WIDE(k->dt);
    FOR_EACH_LANE (lane, lanes)
        h = with_lane_float(h, lane, last_substep_of(k, lane_float(remembered, lane)));
    return h;
}

MATH void mark_turning(const solve_view *view, const record_head *head, mask lanes)
{
    FOR_EACH_LANE (lane, lanes) {
        u32 a = lane_word(head->a, lane), b = lane_word(head->b, lane);
        shared_raise(&turning_of(view, lane_word(head->island, lane))->in_island, 1);
        if (is_owned(a))
            shared_add(&turning_of(view, a)->joints, 1);
        if (is_owned(b))
            shared_add(&turning_of(view, b)->joints, 1);
    }
}

/* Once all have asked. */
MATH float wanted_by_island(const solve_view *view, GLOBAL const island *own)
{
    return lane_float(wanted_substeps(&view->setup->step, WIDE(bits_float(own->needed)),
                                      WIDE(bits_float(own->remembered))),
                      0);
}

/* The same, of an island a lane. */
MATH real gather_wanted(const solve_view *view, wu32 islands)
{
    return wanted_substeps(&view->setup->step,
                           bits_real(gather_island_word(view, islands, NEEDED_WORD)),
                           bits_real(gather_island_word(view, islands, REMEMBERED_WORD)));
}

/* From the begin stage on. */
MATH real gather_inverse_h(const solve_view *view, wu32 islands)
{
    return bits_real(gather_island_word(view, islands, 0));
}

#endif
