/* The cell index: gives each unit the key by which it is grouped.
 *
 * A small island's units go to its bucket. Any other unit goes to the first grid in which its
 * bodies share a cell that is not overfull, and failing that to the global batches. Within a grid a
 * body is in one cell, so cells cannot race. Cells are packed into buckets, one a work-group; how
 * they are packed changes no result. */
#ifndef B3SOLVER_SCHEDULE_KEYS_H
#define B3SOLVER_SCHEDULE_KEYS_H

#include "schedule/cells.h"
#include "schedule/global_batches.h"

#ifdef WIDE_GROUPS
#define DEALT_BODIES 32
#else
#define DEALT_BODIES 512
#endif

/* A GPU gains a little if a bucket's cells are neighbours. A CPU's threads take long stretches of
 * buckets, which have about the same work if cells are dealt out in turn. */
MATH u32 bucket_of_cell(const solve_view *view, u32 number, u32 grid)
{
    u32 buckets = level_buckets(view->setup, LEVEL_FIRST_GRID + grid);
#ifdef WIDE_GROUPS
    float share = (float)number / (float)STATUS(view)->cell_counts[grid];
    return fewer((u32)(share * (float)buckets), buckets - 1);
#else
    return number % buckets;
#endif
}

/* NONE if the cell is overfull. */
MATH u32 key_of_cell(const solve_view *view, u32 owner, u32 grid)
{
    cell found = *cell_of_owner(view, owner, grid);
    if (found.load > MAX_CELL_LOAD)
        return NONE;
    return level_first_key(view->setup, LEVEL_FIRST_GRID + grid) +
           bucket_of_cell(view, found.number, grid);
}

MATH u32 key_of_pair(const solve_view *view, unit_links links)
{
    u32 key = NONE;
    for (u32 grid = 0; grid < GRID_COUNT && key == NONE; grid++) {
        u32 owner = *owner_of_body(view, links.a, grid);
        if (owner == *owner_of_body(view, links.b, grid))
            key = key_of_cell(view, owner, grid);
    }
    return key;
}

MATH u32 scattered_key(const solve_view *view, u32 level, u32 hash)
{
    return level_first_key(view->setup, level) + hash_below(hash, view->setup->later_buckets);
}

/* A unit with one body of its own goes to the last grid, where a sweep starts and ends. An overfull
 * cell holds no pair, so its bodies can be dealt out to the buckets. They go in runs: a hub's
 * spokes would otherwise be met in no order, and each visit would miss the cache. */
MATH u32 key_of_single(const solve_view *view, u32 body)
{
    u32 key = key_of_cell(view, *owner_of_body(view, body, GRID_COUNT - 1), GRID_COUNT - 1);
    if (key != NONE)
        return key;
    return level_first_key(view->setup, LEVEL_LAST_GRID) +
           body / DEALT_BODIES % view->setup->later_buckets;
}

/* For a unit that has a moving body. NONE stands for the global batches. */
MATH u32 key_of_unit(const solve_view *view, u32 unit, unit_links links)
{
    u32 either = links.a | links.b, body = (links.a & LINK_FIXED ? links.b : links.a) & LINK_BODY;
    if ((either & LINK_FIXED) && (either & LINK_CROWDED))
        return scattered_key(view, LEVEL_ANCHORED, unit_digest(view, unit));
    if (is_in_bucket(view, body))
        return level_first_key(view->setup, LEVEL_ISLANDS) + bucket_of_body(view, body);
    if (links.a & links.b & LINK_CROWDED)
        return scattered_key(view, LEVEL_LAST_GRID, unit_digest(view, unit));
    if (has_flag(view, SETUP_GLOBAL_BATCHES))
        return NONE;
    return is_owned(either) ? key_of_pair(view, links)
                            : key_of_single(view, is_owned(links.a) ? links.a : links.b);
}

MATH unit_links mark_crowded_links(const solve_view *view, u32 unit, unit_links links)
{
    u32 crowded_a = SCRATCH(view, u32, kinds)[links.a & LINK_BODY] & KIND_CROWDED;
    u32 crowded_b = SCRATCH(view, u32, kinds)[links.b & LINK_BODY] & KIND_CROWDED;
    if (crowded_a | crowded_b) {
        links.a |= crowded_a;
        links.b |= crowded_b;
        POOL(view, unit_links, links)[unit] = links;
    }
    return links;
}

MATH void index_unit(const solve_view *view, u32 unit)
{
    unit_links links = POOL(view, unit_links, links)[unit];
    u32 key = level_first_key(view->setup, LEVEL_UNUSED) + unit % UNUSED_KEYS;
    if (!(links.a & links.b & LINK_FIXED)) {
        if (STATUS(view)->crowd_count > 0)
            links = mark_crowded_links(view, unit, links);
        key = key_of_unit(view, unit, links);
    }
    if (key == NONE)
        list_global_unit(view, unit, links);
    else
        give_key(view, unit, key);
}

KERNEL(index_units)
{
    u32 units = counts_of(view).units;
    FOR_EACH (view, unit, units)
        index_unit(view, unit);
    /* A sort takes the spare room too, and must leave it last. */
    FOR_EACH (view, spare, counts_keys(view) ? 0 : view->setup->capacity.units - units)
        view->keys[units + spare] = count_of_keys(view->setup) - 1;
    FOR_EACH (view, body, moves_bodies(view) ? counts_of(view).bodies : 0)
        seat_body(view, body);
}

#endif
