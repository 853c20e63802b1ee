/* Batches the units that fit no cell: first fit, in an order scrambled by a hash.
 *
 * A unit can take its batch once the earlier units of both its bodies have theirs, which it learns
 * by counting the bits in the bodies' masks. The result is that of one serial pass however the
 * threads interleave, and the scrambling keeps the chains of waiting short (Jones
 * and Plassmann). */
#ifndef B3SOLVER_SCHEDULE_GLOBAL_BATCHES_H
#define B3SOLVER_SCHEDULE_GLOBAL_BATCHES_H

#include "schedule/key_counts.h"
#include "schedule/order.h"

/* The value of the stage's last kernel. */
#define GLOBAL_RANKED 0x1u /* the launches before it have ranked the units */
#define GLOBAL_PLACES 0x2u /* see wide_group.cl */

/* Until it has a batch, the unit's key is its priority. */
MATH void list_global_unit(const solve_view *view, u32 unit, unit_links links)
{
    view->keys[unit] =
        mixed(mixed(1, index_in_world(view, links.a)), index_in_world(view, links.b));
    POOL(view, u32, global_units)[shared_add(&STATUS(view)->global_count, 1)] = unit;
    GLOBAL u32 *heads = POOL(view, u32, list_heads);
    GLOBAL u32 *next = POOL(view, u32, list_next);
    if (is_owned(links.a))
        next[2 * unit] = shared_swap(heads + links.a, 2 * unit);
    if (is_owned(links.b))
        next[2 * unit + 1] = shared_swap(heads + links.b, 2 * unit + 1);
}

/* How many of the body's global units come before this one. */
MATH u32 rank_at_body(const solve_view *view, u32 unit, u32 link, bool *duplicate)
{
    u32 rank = 0;
    u32 priority = view->keys[unit];
    u32 end = is_owned(link) ? POOL(view, u32, list_heads)[link] : NONE;
    for (; end != NONE; end = POOL(view, u32, list_next)[end]) {
        u32 other = end / 2;
        if (view->keys[other] != priority || other == unit) {
            rank += view->keys[other] < priority;
        } else if (comes_before(view, entry_of_unit(view, other), entry_of_unit(view, unit))) {
            rank++;
            *duplicate |= is_duplicate(view, entry_of_unit(view, other), entry_of_unit(view, unit));
        }
    }
    return rank;
}

/* `at` is a place in the list of global units, here and below. */
MATH void rank_global_unit(const solve_view *view, u32 at)
{
    u32 unit = POOL(view, u32, global_units)[at];
    unit_links links = POOL(view, unit_links, links)[unit];
    bool duplicate = false;
    u32 rank_a = rank_at_body(view, unit, links.a, &duplicate);
    u32 rank_b = rank_at_body(view, unit, links.b, &duplicate);
    POOL(view, u32, global_ranks)[at] = rank_a | rank_b << 8;
    if (duplicate)
        leave_out_duplicate(view, unit);
}

/* Adds the body's batches to `taken`, and returns whether they are all those before this rank. */
MATH bool is_next_at_body(const solve_view *view, u32 link, u32 rank, u64 *taken)
{
    if (!is_owned(link) || rank == 0)
        return true;
    GLOBAL u32 *words = POOL(view, u32, global_masks) + 2 * (size_t)link;
    u32 low = shared_or(words, 0);
    u32 high = COUNT_ONES(low) == rank ? 0 : shared_or(words + 1, 0);
    *taken |= (u64)high << 32 | low;
    return COUNT_ONES(low) + COUNT_ONES(high) == rank;
}

MATH u32 first_free_batch(u64 taken)
{
    u64 lowest = ~taken & (taken + 1);
    return (u32)lowest != 0 ? 31 - LEADING_ZEROS((u32)lowest)
                            : 63 - LEADING_ZEROS((u32)(lowest >> 32));
}

/* Returns whether the unit has its batch now. */
MATH bool try_global_unit(const solve_view *view, u32 at)
{
    u32 ranks = POOL(view, u32, global_ranks)[at];
    if (ranks == NONE)
        return true;
    u32 unit = POOL(view, u32, global_units)[at];
    unit_links links = POOL(view, unit_links, links)[unit];
    u64 taken = 0;
    if (!is_next_at_body(view, links.a, ranks & 0xFFu, &taken) ||
        !is_next_at_body(view, links.b, ranks >> 8, &taken))
        return false;
    u32 batch = first_free_batch(taken);
    GLOBAL u32 *words = POOL(view, u32, global_masks) + batch / 32;
    if (is_owned(links.a))
        shared_or(words + 2 * (size_t)links.a, 1u << batch % 32);
    if (is_owned(links.b))
        shared_or(words + 2 * (size_t)links.b, 1u << batch % 32);
    give_key(view, unit, batch);
    POOL(view, u32, global_ranks)[at] = NONE;
    return true;
}

KERNEL(rank_global_units)
{
    FOR_EACH (view, at, STATUS(view)->global_count)
        rank_global_unit(view, at);
}

KERNEL(batch_global_round)
{
    FOR_EACH (view, at, STATUS(view)->global_count)
        try_global_unit(view, at);
}

/* One group does whatever the launches before it left undone. */
MATH void finish_batching(const solve_view *view, u32 count, bool ranked,
                          LOCAL u32 *last_waiting_round)
{
    u32 round = 0;
    if (LOCAL_ID == 0)
        *last_waiting_round = 0;
    FOR_EACH_IN_GROUP (at, ranked ? 0 : count)
        rank_global_unit(view, at);
    do {
        round++;
        GROUP_BARRIER();
        bool waiting = false;
        FOR_EACH_IN_GROUP (at, count)
            waiting |= !try_global_unit(view, at);
        if (waiting)
            shared_swap(last_waiting_round, round);
        GROUP_BARRIER();
    } while (*last_waiting_round == round);
}

/* Local memory has one word. */
KERNEL(finish_global_batches)
{
    finish_batching(view, STATUS(view)->global_count, view->value & GLOBAL_RANKED, shared);
}

#endif
