/* The cell index: gives each unit the key by which it is grouped.
 *
 * Four grids, each shifted by a further quarter cell along the diagonal, lie over the bodies. A
 * unit goes to the first grid in which its bodies share a cell that is not overfull, and failing
 * that to the global batches. Within a grid a body is in one cell, so cells cannot race. Cells are
 * then packed into buckets, one a work-group; how they are numbered and packed changes no result.
 */
#ifndef B3SOLVER_STAGES_CELLS_H
#define B3SOLVER_STAGES_CELLS_H

#include "stages/cell_size.h"
#include "stages/global_batches.h"
#include "stages/idle.h"
#include "stages/load.h"

/* A body's place in quarter cells, moved to be positive. */
typedef struct grid_place {
    u32 x, y, z, world;
} grid_place;

MATH u32 quarter_cells(float coordinate, float per_metre)
{
    float scaled = clamped(coordinate * per_metre, -0x1p30f, 0x1p30f);
    i32 whole = (i32)scaled;
    return (u32)(whole - ((float)whole > scaled)) + 0x80000000u;
}

MATH grid_place place_of_body(const solve_view *view, u32 body, float cell_size)
{
    vec3 p = body_position(view, body);
    float per_metre = GRID_COUNT / cell_size;
    grid_place place = {quarter_cells(p.x, per_metre), quarter_cells(p.y, per_metre),
                        quarter_cells(p.z, per_metre), body_world(view, body)};
    return place;
}

/* The origin is inside a cell of the first grid, so that a huge cell holds everything. */
MATH grid_place cell_in_grid(grid_place place, u32 grid)
{
    u32 shift = grid + 1;
    grid_place found = {(place.x + shift) / GRID_COUNT, (place.y + shift) / GRID_COUNT,
                        (place.z + shift) / GRID_COUNT, place.world};
    return found;
}

/* The body that stands for this one's cell: whichever of them reached the hash table first. */
MATH u32 claim_cell(const solve_view *view, u32 body, grid_place own, u32 grid, float cell_size,
                    bool alone)
{
    u32 size = view->setup->table_size;
    GLOBAL u32 *table = POOL(view, u32, cell_table) + (size_t)grid * size;
    u32 sum =
        own.x * 0x8DA6B343u + own.y * 0xD8163841u + own.z * 0xCB1AB31Fu + own.world * 0x165667B1u;
    u32 at = hash_below(mixed(0, sum), size);
    for (;; at = at + 1 == size ? 0 : at + 1) {
        u32 owner =
            alone && table[at] != NONE ? table[at] : shared_compare_swap(table + at, NONE, body);
        if (owner == NONE)
            return body;
        grid_place other = cell_in_grid(place_of_body(view, owner, cell_size), grid);
        if (other.x == own.x && other.y == own.y && other.z == own.z && other.world == own.world)
            return owner;
    }
}

MATH void open_crowd(const solve_view *view, u32 body, u32 degree)
{
    u32 number = shared_add(&STATUS(view)->crowd_count, 1);
    crowd opened = {body, shared_add(&STATUS(view)->crowd_entries, degree), degree, {0}, {0}, {0},
                    {{0}}};
    SCRATCH(view, crowd, crowds)[number] = opened;
    SCRATCH(view, u32, kinds)[body] = KIND_CROWDED | number << CAUSE_BITS;
}

MATH GLOBAL cell *cell_of_owner(const solve_view *view, u32 owner, u32 grid)
{
    return POOL(view, cell, cells) + (size_t)owner * GRID_COUNT + grid;
}

/* Returns a bit for each grid in which the body stands for its cell, which then needs a number. A
 * thread that is `alone` in its launch saves the atomics. */
MATH u32 place_body(const solve_view *view, u32 body, float cell_size, bool alone)
{
    if (body == 0)
        STATUS(view)->cell_size = cell_size;
    u32 degree = POOL(view, u32, degrees)[body];
    if (SCRATCH(view, u32, kinds)[body] != 0 || degree == 0)
        return 0;
    if (degree > MAX_DEGREE)
        open_crowd(view, body, degree);
    if (degree > MAX_DEGREE || has_flag(view, SETUP_GLOBAL_BATCHES))
        return 0;
    grid_place place = place_of_body(view, body, cell_size);
    u32 owned = 0;
    UNROLL
    for (u32 grid = 0; grid < GRID_COUNT; grid++) {
        u32 owner = claim_cell(view, body, cell_in_grid(place, grid), grid, cell_size, alone);
        POOL(view, u32, cell_owners)[(size_t)body * GRID_COUNT + grid] = owner;
        if (alone)
            cell_of_owner(view, owner, grid)->load += degree;
        else
            shared_add(&cell_of_owner(view, owner, grid)->load, degree);
        owned |= (u32)(owner == body) << grid;
    }
    return owned;
}

/* For a work-item that is alone in its group. */
MATH void place_bodies_serially(const solve_view *view)
{
    float cell_size = chosen_cell_size(view);
    FOR_EACH (body, view->setup->body_count) {
        begin_body(view, body);
        u32 owned = place_body(view, body, cell_size, LAUNCH_SIZE == 1);
        for (u32 grid = 0; owned >> grid != 0; grid++)
            if (owned >> grid & 1)
                cell_of_owner(view, body, grid)->number =
                    shared_add(STATUS(view)->cell_counts + grid, 1);
    }
}

/* NONE if the cell is overfull. */
MATH u32 key_of_cell(const solve_view *view, u32 owner, u32 grid)
{
    cell found = *cell_of_owner(view, owner, grid);
    if (found.load > MAX_CELL_LOAD)
        return NONE;
    u32 buckets = phase_buckets(view->setup, PHASE_FIRST_GRID + grid);
    float share = (float)found.number / (float)STATUS(view)->cell_counts[grid];
    return phase_first_key(view->setup, PHASE_FIRST_GRID + grid) +
           fewer((u32)(share * (float)buckets), buckets - 1);
}

MATH u32 key_of_pair(const solve_view *view, unit_links links)
{
    GLOBAL const u32 *of_a = POOL(view, u32, cell_owners) + (size_t)links.a * GRID_COUNT;
    GLOBAL const u32 *of_b = POOL(view, u32, cell_owners) + (size_t)links.b * GRID_COUNT;
    u32 key = NONE;
    for (u32 grid = 0; grid < GRID_COUNT && key == NONE; grid++)
        if (of_a[grid] == of_b[grid])
            key = key_of_cell(view, of_a[grid], grid);
    return key;
}

/* A unit with one body of its own goes to the last grid, so that the ground has the last word. An
 * overfull cell holds no pair, so its bodies can be spread over the buckets. */
MATH u32 key_of_single(const solve_view *view, u32 body)
{
    u32 grid = GRID_COUNT - 1;
    u32 key =
        key_of_cell(view, POOL(view, u32, cell_owners)[(size_t)body * GRID_COUNT + grid], grid);
    if (key != NONE)
        return key;
    return phase_first_key(view->setup, PHASE_LAST_GRID) +
           hash_below(mixed(0, body), view->setup->later_buckets);
}

/* NONE for the global batches. */
MATH u32 key_of_unit(const solve_view *view, u32 unit, unit_links links)
{
    const solve_setup *setup = view->setup;
    if (is_owned(links.a) || is_owned(links.b)) {
        if (has_flag(view, SETUP_GLOBAL_BATCHES))
            return NONE;
        if (is_owned(links.a | links.b))
            return key_of_pair(view, links);
        return key_of_single(view, is_owned(links.a) ? links.a : links.b);
    }
    if (links.a & links.b & LINK_FIXED)
        return phase_first_key(setup, PHASE_UNUSED);
    u32 digest = unit_digest(view, unit);
    if ((links.a | links.b) & LINK_FIXED)
        return phase_first_key(setup, PHASE_ANCHORED) + hash_below(digest, setup->later_buckets);
    return phase_first_key(setup, PHASE_LAST_GRID) + hash_below(digest, setup->later_buckets);
}

MATH unit_links mark_crowded_links(const solve_view *view, u32 unit, unit_links links)
{
    u32 crowded_a = SCRATCH(view, u32, kinds)[links.a & LINK_BODY] & KIND_CROWDED;
    u32 crowded_b = SCRATCH(view, u32, kinds)[links.b & LINK_BODY] & KIND_CROWDED;
    if (crowded_a | crowded_b) {
        u32 idle = unit_is_idle(view, unit, links) ? LINK_IDLE : 0;
        links.a |= crowded_a ? LINK_CROWDED | idle : 0;
        links.b |= crowded_b ? LINK_CROWDED | idle : 0;
        POOL(view, unit_links, links)[unit] = links;
        count_crowd_shares(view, links, 1);
    }
    return links;
}

MATH void index_unit(const solve_view *view, u32 unit)
{
    unit_links links = POOL(view, unit_links, links)[unit];
    if (STATUS(view)->crowd_count > 0)
        links = mark_crowded_links(view, unit, links);
    u32 key = key_of_unit(view, unit, links);
    view->keys[unit] = key;
    if (key == NONE)
        list_global_unit(view, unit, links);
}

#endif
