/* The rounds in which a bucket's trees are solved, once their links have rows.
 *
 * A group of one work-item takes each tree through all its rounds, while it is in the cache. A wide
 * group takes them all through each round together, a level at a time. A body meets its links in
 * the same order either way. */
#ifndef B3SOLVER_TREES_ROUNDS_H
#define B3SOLVER_TREES_ROUNDS_H

#include "physics/passes.h"
#include "trees/friction.h"
#include "trees/memory.h"
#include "work/bodies.h"

/* The last has only the rows with no bounds left, so the joints hold whatever is unsettled. */
#define MOST_TREE_ROUNDS 32

/* What a group does between two barriers. */
#define STAGE_FIND 0u /* which trees are due */
#define STAGE_GIVE 1u
#define STAGE_UP 2u /* these five are a round */
#define STAGE_DOWN 3u
#define STAGE_BODIES 4u
#define STAGE_ROWS 5u
#define STAGE_DECIDE 6u
#define STAGE_TAKE 7u
#define STAGE_END 8u

typedef struct tree_stage {
    u32 kind, round, level;
} tree_stage;

MATH u32 name_of_round(step_pass pass, u32 round)
{
    return pass.number * (MOST_TREE_ROUNDS + 1) + round;
}

MATH bool closes_bounds(u32 round)
{
    return round + 2 == MOST_TREE_ROUNDS;
}

MATH void ask_for_round(GLOBAL tree_bucket *bucket, GLOBAL tree_link *links, step_pass pass,
                        u32 round)
{
    const tree_impulse none = {six_zero(), {0.0f, 0.0f}};
    links->impulse = none;
    links->share = float_bits(1.0f);
    links->again = closes_bounds(round);
    links->is_going = 1;
    shared_poke(&bucket->round, name_of_round(pass, round));
}

MATH void end_round(GLOBAL tree_bucket *bucket, GLOBAL tree_link *links, step_pass pass, u32 round)
{
    links->is_going = 0;
    if ((links->again || bits_float(links->share) < 1.0f) && round + 1 < MOST_TREE_ROUNDS)
        ask_for_round(bucket, links, pass, round + 1);
}

/* Gives the link's child its share of the step, and starts its node again. */
MATH void advance_child(const solve_view *view, GLOBAL tree_link *link, float share)
{
    u32 child = link->ends.child;
    if (!is_owned(child))
        return;
    body_state body = load_body(view, child);
    six impulse = six_scale(link->impulse.sum, share);
    body.linear = vec3_add_mul(body.linear, body.inverse_mass, linear_part(impulse));
    body.angular = sym3_add_times(body.angular, body.inverse_inertia, angular_part(impulse));
    store_velocity(view, child, &body, body.inverse_mass);
    link->node = node_of_body(&body);
}

/* Returns whether it needs another round. */
MATH bool advance_link(GLOBAL tree_link *link, GLOBAL const tree_link *parent, float share,
                       bool closes)
{
    link_ends ends = link->ends;
    six speeds = between_ends(&ends, link->node.velocity, parent->node.velocity);
    bool reviews = share == 1.0f && !closes, again = false;
    if (!ends.is_contact)
        again = advance_rows(link, 0, ends.row_count, speeds, share, reviews);
    else if (ends.row_count > 0)
        again = advance_contact(link, &ends, speeds, share, reviews);
    if (closes)
        close_link(link);
    return again;
}

/* For a link other than the root. A share is never negative, so its bits are in order. */
SHARED_CODE void work_on_link(const solve_view *view, GLOBAL tree_link *links,
                              GLOBAL tree_link *link, u32 kind, u32 round)
{
    GLOBAL tree_link *parent = links + link->ends.parent;
    if (kind == STAGE_UP) {
        eliminate_link(link, &parent->node);
    } else if (kind == STAGE_DOWN) {
        float share = substitute_link(link, &parent->impulse);
        share = lesser(share_within_cone(link), share);
        if (share < 1.0f)
            shared_min(&links->share, float_bits(ABS(share)));
    } else if (kind == STAGE_BODIES) {
        advance_child(view, link, bits_float(links->share));
    } else if (advance_link(link, parent, bits_float(links->share), closes_bounds(round))) {
        shared_poke(&links->again, 1);
    }
}

#ifdef WIDE_GROUPS

MATH void work_on_trees(const solve_view *view, step_pass pass, GLOBAL tree_bucket *bucket,
                        slot_range slots, tree_stage at)
{
    bool on_roots = at.kind == STAGE_BODIES || at.kind == STAGE_DECIDE;
    FOR_EACH_TREE (view, tree, on_roots ? bucket->first_tree : 0) {
        GLOBAL tree_link *links = tree_link_at(view, tree - 1);
        if (links->is_going && at.kind == STAGE_BODIES)
            advance_child(view, links, bits_float(links->share));
        else if (links->is_going)
            end_round(bucket, links, pass, at.round);
    }
    FOR_EACH_IN_GROUP (i, at.kind == STAGE_DECIDE ? 0 : slots.end - slots.first) {
        u32 place = SCRATCH(view, u32, slot_links)[slots.first + i];
        if (place == 0)
            continue;
        GLOBAL tree_link *link = tree_link_at(view, place), *links = tree_link_at(view, link->root);
        if ((at.kind >= STAGE_BODIES || link->level == at.level) && links->is_going)
            work_on_link(view, links, link, at.kind, at.round);
    }
}

#else

MATH void work_on_trees(const solve_view *view, step_pass pass, GLOBAL tree_bucket *bucket,
                        slot_range slots MAYBE_UNUSED, tree_stage at MAYBE_UNUSED)
{
    FOR_EACH_TREE (view, tree, bucket->first_tree) {
        GLOBAL tree_link *links = tree_link_at(view, tree - 1);
        for (u32 round = 0, count = links->link_count; links->is_going; round++) {
            for (u32 kind = STAGE_UP; kind < STAGE_DECIDE; kind++) {
                if (kind == STAGE_BODIES)
                    advance_child(view, links, bits_float(links->share));
                for (u32 i = 1; i < count; i++)
                    work_on_link(view, links, links + (kind == STAGE_UP ? count - i : i), kind,
                                 round);
            }
            end_round(bucket, links, pass, round);
        }
    }
}

#endif

/* It is the same for the whole group, since the stage after one that asks for a round does not. */
MATH tree_stage next_stage(GLOBAL tree_bucket *bucket, step_pass pass, tree_stage at)
{
    if (at.kind == STAGE_FIND) {
        at.kind = shared_peek(&bucket->round) == name_of_round(pass, 0) ? STAGE_GIVE : STAGE_TAKE;
#ifndef WIDE_GROUPS
    } else if (at.kind == STAGE_UP) {
        at.kind = STAGE_TAKE;
#endif
    } else if (at.kind == STAGE_UP && at.level + 1 < bucket->levels) {
        at.level++;
    } else if (at.kind == STAGE_DOWN && at.level > 0) {
        at.level--;
    } else if (at.kind == STAGE_DECIDE) {
        at.round++;
        at.kind =
            shared_peek(&bucket->round) == name_of_round(pass, at.round) ? STAGE_UP : STAGE_TAKE;
    } else {
        at.kind++;
    }
    return at;
}

#endif
