/* Puts each body in a cell of each grid.
 *
 * Four grids, each shifted by a further quarter cell along the diagonal, lie over the bodies. A
 * cell is known by its owner: whichever of its bodies reached the grid's hash table first. Who that
 * is, and how cells are numbered, changes no result. */
#ifndef B3SOLVER_SCHEDULE_CELLS_H
#define B3SOLVER_SCHEDULE_CELLS_H

#include "schedule/cell_size.h"
#include "schedule/islands.h"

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
    vec3 p = body_position(&view->caller, body);
    float per_metre = GRID_COUNT / cell_size;
    grid_place place = {quarter_cells(p.x, per_metre), quarter_cells(p.y, per_metre),
                        quarter_cells(p.z, per_metre), body_world(&view->caller, body)};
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

MATH bool same_cell(grid_place a, grid_place b)
{
    return a.x == b.x && a.y == b.y && a.z == b.z && a.world == b.world;
}

/* A GPU reads a body's four grids together; on a CPU each grid has a thread of its own. */
MATH size_t grid_index(const solve_view *view, u32 body, u32 grid)
{
#ifdef WIDE_GROUPS
    (void)view;
    return (size_t)body * GRID_COUNT + grid;
#else
    return (size_t)grid * view->setup->capacity.bodies + body;
#endif
}

MATH GLOBAL u32 *owner_of_body(const solve_view *view, u32 body, u32 grid)
{
    return POOL(view, u32, cell_owners) + grid_index(view, body, grid);
}

MATH GLOBAL cell *cell_of_owner(const solve_view *view, u32 owner, u32 grid)
{
    return POOL(view, cell, cells) + grid_index(view, owner, grid);
}

/* Takes a place in a grid's table if it is free, and returns the body that has it. */
MATH u32 probe(GLOBAL u32 *place, u32 body)
{
#ifdef WIDE_GROUPS
    u32 found = shared_compare_swap(place, NONE, body);
#else
    u32 found = *place;
    if (found == NONE)
        *place = body;
#endif
    return found == NONE ? body : found;
}

MATH u32 find_owner(const solve_view *view, u32 body, grid_place own, u32 grid, float cell_size)
{
    u32 size = view->setup->table_size;
    GLOBAL u32 *table = POOL(view, u32, cell_table) + (size_t)grid * size;
    u32 sum =
        own.x * 0x8DA6B343u + own.y * 0xD8163841u + own.z * 0xCB1AB31Fu + own.world * 0x165667B1u;
    for (u32 at = hash_below(mixed(0, sum), size);; at = at + 1 == size ? 0 : at + 1) {
        u32 found = probe(table + at, body);
        if (found == body ||
            same_cell(own, cell_in_grid(place_of_body(view, found, cell_size), grid)))
            return found;
    }
}

MATH void add_cell_load(const solve_view *view, u32 owner, u32 grid, u32 load)
{
    if (load == 0)
        return;
#ifdef WIDE_GROUPS
    shared_add(&cell_of_owner(view, owner, grid)->load, load);
#else
    cell_of_owner(view, owner, grid)->load += load;
#endif
}

MATH void open_crowd(const solve_view *view, u32 body, u32 degree)
{
    u32 number = shared_add(&STATUS(view)->crowd_count, 1);
    u32 parts = crowd_part_count(view->setup, degree);
    crowd opened = {.body = body, .entry_count = degree};
    opened.first_entry = shared_add(&STATUS(view)->crowd_entries, degree);
    opened.first_part = parts > 0 ? shared_add(&STATUS(view)->crowd_parts, parts) : 0;
    for (u32 i = 0; i < parts; i++)
        SCRATCH(view, u32, part_crowds)[opened.first_part + i] = number;
    SCRATCH(view, crowd, crowds)[number] = opened;
    SCRATCH(view, u32, kinds)[body] = KIND_CROWDED | number << CAUSE_BITS;
}

/* All that this stage does to a body but for its cells. */
MATH void prepare_body(const solve_view *view, u32 body, float cell_size)
{
    if (body == 0)
        STATUS(view)->cell_size = cell_size;
    open_island(view, body);
    u32 degree = POOL(view, u32, degrees)[body];
    if (degree > MAX_DEGREE && SCRATCH(view, u32, kinds)[body] == 0)
        open_crowd(view, body, degree);
}

/* The load that a body adds to its cells, or 0 if it needs none. */
MATH u32 cell_load_of(const solve_view *view, u32 body)
{
    u32 degree = POOL(view, u32, degrees)[body];
    if (degree > MAX_DEGREE || has_flag(view, SETUP_GLOBAL_BATCHES) || is_in_bucket(view, body))
        return 0;
    return SCRATCH(view, u32, kinds)[body] == 0 ? degree : 0;
}

/* Puts some bodies in one grid, and returns how many cells they own, which it numbers from 0.
 * Neighbours in the array often share a cell, and then share one visit to the table. */
MATH u32 fill_cells(const solve_view *view, body_range bodies, u32 grid, float cell_size)
{
    u32 count = 0, owner = NONE, pending = 0;
    grid_place last = {0, 0, 0, 0};
    for (u32 body = bodies.first; body < bodies.first + bodies.count; body++) {
        u32 load = cell_load_of(view, body);
        if (load == 0)
            continue;
        grid_place own = cell_in_grid(place_of_body(view, body, cell_size), grid);
        if (owner == NONE || !same_cell(own, last)) {
            add_cell_load(view, owner, grid, pending);
            owner = find_owner(view, body, own, grid, cell_size);
            last = own;
            pending = 0;
        }
        *owner_of_body(view, body, grid) = owner;
        pending += load;
        if (owner == body)
            cell_of_owner(view, body, grid)->number = count++;
    }
    add_cell_load(view, owner, grid, pending);
    return count;
}

#ifdef WIDE_GROUPS

/* Each work-item puts as many bodies as the value says in one grid. The group takes its cells'
 * numbers from the shared counters in one go: an atomic for each cell would take longer than all
 * the rest. Local memory has a word a grid. */
KERNEL(place_bodies)
{
    __local u32 *counts = shared;
    u32 bodies = counts_of(view).bodies, span = view->value;
    float cell_size = chosen_cell_size(view);
    FOR_EACH_IN_GROUP (grid, GRID_COUNT)
        counts[grid] = 0;
    FOR_EACH (view, body, bodies)
        prepare_body(view, body, cell_size);
    u32 grid = get_global_id(0) % GRID_COUNT;
    u32 first = fewer(get_global_id(0) / GRID_COUNT * span, bodies);
    body_range own = {first, fewer(span, bodies - first)};
    u32 owned = fill_cells(view, own, grid, cell_size);
    barrier(CLK_LOCAL_MEM_FENCE);
    u32 place = owned > 0 ? atomic_add(counts + grid, owned) : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    FOR_EACH_IN_GROUP (each, GRID_COUNT)
        counts[each] = atomic_add(STATUS(view)->cell_counts + each, counts[each]);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (u32 body = first; owned > 0 && body < first + own.count; body++)
        if (cell_load_of(view, body) > 0 && *owner_of_body(view, body, grid) == body)
            cell_of_owner(view, body, grid)->number += counts[grid] + place;
}

#else

/* A grid goes to one group, which then needs no atomics. Those groups are far apart, since drivers
 * deal groups to their threads in stretches. */
KERNEL(place_bodies)
{
    float cell_size = chosen_cell_size(view);
    FOR_EACH (view, body, counts_of(view).bodies)
        prepare_body(view, body, cell_size);
    body_range all = {0, counts_of(view).bodies};
    for (u32 grid = 0; grid < GRID_COUNT; grid++)
        if (((grid + 1) * view->groups - 1) / GRID_COUNT == view->group)
            STATUS(view)->cell_counts[grid] = fill_cells(view, all, grid, cell_size);
}

#endif

#endif
