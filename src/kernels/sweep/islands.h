/* What a visit asks of its island, and tells it: which passes it takes part in, with what substep,
 * and how its impacts go. */
#ifndef B3SOLVER_SWEEP_ISLANDS_H
#define B3SOLVER_SWEEP_ISLANDS_H

#include "physics/passes.h"
#include "sweep/crowd_shares.h"
#include "work/heads.h"

/* island.impact has the impact's name, whether anything bounces, and the leading bits of the
 * greatest speed. An atomic maximum keeps all three. */
#define IMPACT_NAME_SHIFT 11
#define IMPACT_HAS_BOUNCE 0x400u
#define IMPACT_SPEED_SHIFT 21

/* An impact is over once no visit changes a speed by this share of the greatest. A heap settles
 * for less at first, since something is landing in it all the time. An impact that outlasts those
 * sweeps reaches far, and its small changes add up. See also harmless_change. */
#define QUIET_SHARE 0x1p-16f
#define HEAP_QUIET_SHARE 0x1p-7f
#define LOCAL_SWEEPS 24.0f

/* After an island's last substep only what touches can collide, as if a very short one were to
 * come. */
#define LAST_MOMENT 0x1p-10f

#define ISLAND_WORDS WORDS_OF(island)
#define NEEDED_WORD (ISLAND_WORDS - 4)
#define REMEMBERED_WORD (ISLAND_WORDS - 3)
#define STRUCK_WORD (ISLAND_WORDS - 2)
#define IMPACT_WORD (ISLAND_WORDS - 1)

typedef struct island_lanes {
    substep time;
    wu32 substeps;
    wu32 impact; /* in PASS_IMPACT */
} island_lanes;

MATH wu32 gather_island_word(const solve_view *view, wu32 references, u32 word)
{
    GLOBAL const u32 *words = SCRATCH(view, u32, islands) + word;
    wu32 first = (references & LINK_BODY) * ISLAND_WORDS;
    if (LANES > 1 && ALL(first == lane_word(first, 0)))
        return WIDE_WORD(load_word(words, lane_word(first, 0)));
    return gather_word(words, first);
}

MATH island_lanes gather_islands(const solve_view *view, step_pass pass, wu32 references)
{
    const step_constants *k = &view->setup->step;
    island_lanes made = {
        {WIDE(k->dt), WIDE(k->inverse_dt), WIDE(1.0f - MOST_FADE), WIDE(0.0f), WIDE(0.0f)},
        WIDE_WORD(1),
        WIDE_WORD(0)};
    if (pass.kind == PASS_IMPACT)
        made.impact = gather_island_word(view, references, IMPACT_WORD);
    if (!moves_bodies(view)) {
        if (is_of_impact(pass)) /* the gaps are speeds already */
            made.time.h = made.time.inverse_h = WIDE(1.0f);
        return made;
    }
    wquad step = gather_often_equal(SCRATCH(view, u32, islands),
                                    (references & LINK_BODY) * (ISLAND_WORDS / 4));
    made.substeps = real_bits(step.w);
    made.time.inverse_h =
        PICK(made.substeps == pass.substep, step.x * (1.0f / LAST_MOMENT), step.x);
    made.time.h = wquick_inverse(made.time.inverse_h);
    made.time.kept = 1.0f - fade_of(words_to_real(made.substeps));
    made.time.push_rate = step.y;
    made.time.least_frequency = step.z;
    return made;
}

MATH wu32 gather_turning(const solve_view *view, wu32 references)
{
    return gather_word(&turning_of(view, 0)->in_island,
                       (references & LINK_BODY) * WORDS_OF(turn_count));
}

MATH mask has_turning_joints(const solve_view *view, wu32 references)
{
    return has_flag(view, SETUP_JOINTS) ? gather_turning(view, references) != 0 : NO_LANE;
}

/* Whether the islands take any part in the pass. */
MATH mask takes_part(const solve_view *view, step_pass pass, wu32 references,
                     const island_lanes *islands)
{
    u32 name = impact_name(pass.substep, pass.round);
    if (pass.kind == PASS_LOOK)
        return gather_island_word(view, references, STRUCK_WORD) == name;
    if (pass.kind == PASS_WARM && has_flag(view, SETUP_JOINTS) && !has_warm_pass(pass.substep))
        return islands->substeps > pass.substep and has_turning_joints(view, references);
    if (pass.kind != PASS_IMPACT)
        return islands->substeps > pass.substep;
    u32 needed = pass.flags & SWEEP_REBOUND ? IMPACT_HAS_BOUNCE : 0;
    return islands->impact >> IMPACT_NAME_SHIFT == name and (islands->impact & needed) == needed;
}

MATH mask is_tree(const solve_view *view, wu32 references)
{
    if (!has_flag(view, SETUP_TYPED_JOINTS))
        return NO_LANE;
    return gather_turning(view, references) == ISLAND_IS_TREE;
}

/* A tree's direct solve takes the place of these sweeps. */
MATH bool is_left_to_trees(step_pass pass)
{
    return pass.kind == PASS_PUSH || pass.kind == PASS_RELAX;
}

/* Relaxing and impacts reach only the units of bodies that have been stirred. An island's last
 * substep stirs them all. */
MATH bool is_sparse(step_pass pass)
{
    return pass.kind == PASS_RELAX ? (pass.signals & SIGNAL_MORE) != 0
                                   : pass.kind == PASS_IMPACT && !aims_rebound(pass);
}

MATH mask is_reached(const solve_view *view, step_pass pass, const record_head *head)
{
    if (!view->has_impacts || !is_sparse(pass))
        return EVERY_LANE;
    GLOBAL const u32 *stamps = SCRATCH(view, u32, stamps);
    return gather_word(stamps, head->a & LINK_BODY) >= pass.since or
           gather_word(stamps, head->b & LINK_BODY) >= pass.since;
}

/* Of units that the pass reaches. */
MATH mask is_due(const solve_view *view, step_pass pass, const record_head *head,
                 const island_lanes *islands)
{
    mask due = takes_part(view, pass, head->island, islands);
    return is_left_to_trees(pass) ? due and not is_tree(view, head->island) : due;
}

MATH void stir_end(const solve_view *view, step_pass pass, u32 link)
{
    if (is_owned(link))
        shared_poke(SCRATCH(view, u32, stamps) + link, pass.number);
    else if (link & LINK_CROWDED)
        shared_raise(&crowd_of(view, link)->stirred, pass.number);
}

/* These return the signals that they give. */
MATH u32 stir(const solve_view *view, step_pass pass, const record_head *head, mask lanes)
{
    FOR_EACH_LANE (lane, lanes) {
        stir_end(view, pass, lane_word(head->a, lane));
        stir_end(view, pass, lane_word(head->b, lane));
    }
    return ANY(lanes) ? SIGNAL_STIRRED : 0;
}

MATH u32 call_for_impact(const solve_view *view, const record_head *head, mask lanes, u32 name)
{
    FOR_EACH_LANE (lane, lanes)
        shared_raise(&island_of(view, lane_word(head->island, lane))->struck, name);
    return ANY(lanes) ? SIGNAL_STRUCK : 0;
}

MATH u32 begin_impact(const solve_view *view, step_pass pass, const record_head *head, mask lanes,
                      mask bounces, real speed)
{
    wu32 words = impact_name(pass.substep, pass.round) << IMPACT_NAME_SHIFT |
                 PICK(bounces, WIDE_WORD(IMPACT_HAS_BOUNCE), WIDE_WORD(0)) |
                 real_bits(ABS(speed)) >> IMPACT_SPEED_SHIFT;
    FOR_EACH_LANE (lane, lanes)
        shared_raise(&island_of(view, lane_word(head->island, lane))->impact,
                     lane_word(words, lane));
    return stir(view, pass, head, lanes) | (ANY(lanes and bounces) ? SIGNAL_BOUNCES : 0);
}

MATH mask is_of_heap(const record_head *head)
{
    return (head->island & ISLAND_HEAP) != 0;
}

MATH real quiet_speed(step_pass pass, const record_head *head, const island_lanes *islands)
{
    float early = lesser(LOCAL_SWEEPS * quick_inverse((float)pass.iteration + 1.0f), 1.0f);
    real exact = WIDE(QUIET_SHARE),
         rough = WIDE(greater(HEAP_QUIET_SHARE * early * early * early, QUIET_SHARE));
    return bits_real((islands->impact & (IMPACT_HAS_BOUNCE - 1)) << IMPACT_SPEED_SHIFT) *
           PICK(is_of_heap(head), rough, exact);
}

#endif
