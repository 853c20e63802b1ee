/* The cell index: gives each unit the key by which it is grouped.
 *
 * A unit goes to the first grid in which its bodies share a cell that is not overfull, and failing
 * that to the global batches. Within a grid a body is in one cell, so cells cannot race. Cells are
 * packed into buckets, one a work-group; how they are packed changes no result. */
#ifndef B3SOLVER_SCHEDULE_KEYS_H
#define B3SOLVER_SCHEDULE_KEYS_H

#include "schedule/cells.h"
#include "schedule/global_batches.h"

/* A unit's key, which is NONE for the global batches, and a moving body that stands for it. */
typedef struct keyed {
    u32 key, keeper;
} keyed;

/* In bucket `spread` of a level, unless worlds are kept apart. */
MATH keyed keyed_in(const solve_view *view, u32 level, u32 spread, u32 keeper)
{
    u32 bucket = has_flag(view, SETUP_APART) ? bucket_of_link(view, keeper) : spread;
    keyed made = {level_first_key(view->setup, level) + bucket, keeper};
    return made;
}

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

/* The key is NONE if the cell is overfull. */
MATH keyed key_of_cell(const solve_view *view, u32 owner, u32 grid)
{
    cell found = *cell_of_owner(view, owner, grid);
    keyed made =
        keyed_in(view, LEVEL_FIRST_GRID + grid, bucket_of_cell(view, found.number, grid), owner);
    made.key = found.load > MAX_CELL_LOAD ? NONE : made.key;
    return made;
}

MATH keyed key_of_pair(const solve_view *view, unit_links links)
{
    keyed found = {NONE, links.a};
    for (u32 grid = 0; grid < GRID_COUNT && found.key == NONE; grid++) {
        u32 owner = *owner_of_body(view, links.a, grid);
        if (owner == *owner_of_body(view, links.b, grid))
            found = key_of_cell(view, owner, grid);
    }
    return found;
}

/* A unit with one body of its own goes to the last grid, so that the ground has the last word. An
 * overfull cell holds no pair, so its bodies can be spread over the buckets. */
MATH keyed key_of_single(const solve_view *view, u32 body)
{
    u32 grid = GRID_COUNT - 1;
    keyed found = key_of_cell(view, *owner_of_body(view, body, grid), grid);
    if (found.key != NONE)
        return found;
    return keyed_in(view, LEVEL_LAST_GRID, hash_below(mixed(0, body), view->setup->later_buckets),
                    body);
}

/* For a unit that has a moving body. */
MATH keyed key_of_unit(const solve_view *view, u32 unit, unit_links links)
{
    keyed unkeyed = {NONE, is_owned(links.a) ? links.a : links.b};
    if (is_owned(unkeyed.keeper)) {
        if (has_flag(view, SETUP_GLOBAL_BATCHES))
            return unkeyed;
        if (is_owned(links.a | links.b))
            return key_of_pair(view, links);
        return key_of_single(view, unkeyed.keeper);
    }
    return keyed_in(view, (links.a | links.b) & LINK_FIXED ? LEVEL_ANCHORED : LEVEL_LAST_GRID,
                    hash_below(unit_digest(view, unit), view->setup->later_buckets),
                    links.a & LINK_FIXED ? links.b : links.a);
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
    if (links.a & links.b & LINK_FIXED) {
        view->keys[unit] = level_first_key(view->setup, LEVEL_UNUSED);
        return;
    }
    if (STATUS(view)->crowd_count > 0)
        links = mark_crowded_links(view, unit, links);
    keyed found = key_of_unit(view, unit, links);
    check_unit_stays(view, links, found.keeper);
    view->keys[unit] = found.key;
    if (found.key == NONE)
        list_global_unit(view, unit, links);
}

KERNEL(index_units)
{
    FOR_EACH (view, unit, view->setup->count.units)
        index_unit(view, unit);
}

#endif
