/* Finds the islands: the sets of moving bodies that units join.
 *
 * A union-find always hangs the root of greater rank under the other, so whatever the order of
 * atomics an island's root ends up as its body of least rank. Ranks are scrambled indices, which
 * keeps the trees shallow however the bodies are numbered.
 *
 * A small island is solved whole by one group. It takes a run of places, about one a unit, and
 * lists its bodies there; the islands that start within `bucket_places` of each other share a
 * bucket. Like any packing, that changes no result. */
#ifndef B3SOLVER_SCHEDULE_ISLANDS_H
#define B3SOLVER_SCHEDULE_ISLANDS_H

#include "work/view.h"

MATH u32 rank_of_body(u32 body)
{
    body *= 0x9E3779B1u;
    return (body ^ body >> 15) * 0x85EBCA6Bu;
}

/* An ancestor, which is the root unless others are joining islands. A CPU shortens the path for the
 * next time. On a GPU that store costs more than it saves. */
MATH u32 find_root(GLOBAL u32 *parents, u32 body)
{
    u32 parent = shared_glance(parents + body), root = parent;
    for (u32 below = body; root != below; root = shared_glance(parents + root))
        below = root;
#ifndef WIDE_GROUPS
    if (root != parent)
        shared_poke(parents + body, root);
#endif
    return root;
}

/* Ancestors of both, which are the same or were roots. A GPU waits for both paths' loads at once.
 */
MATH unit_links find_roots(GLOBAL u32 *parents, unit_links ends)
{
#ifdef WIDE_GROUPS
    for (bool climbs = true; climbs;) {
        unit_links above = {shared_glance(parents + ends.a), shared_glance(parents + ends.b)};
        climbs = above.a != above.b && (above.a != ends.a || above.b != ends.b);
        ends = above;
    }
    return ends;
#else
    u32 parent = shared_glance(parents + ends.a);
    unit_links found = {parent, parent};
    if (parent != shared_glance(parents + ends.b)) {
        found.a = find_root(parents, ends.a);
        found.b = find_root(parents, ends.b);
    }
    return found;
#endif
}

/* A `single` thread needs no atomics. Among others, a body may turn out to be no root any more, and
 * its parent then takes its place. */
MATH void join_bodies(const solve_view *view, unit_links links, bool single)
{
    GLOBAL u32 *parents = POOL(view, u32, parents);
    if (!moves_bodies(view) || !is_owned(links.a | links.b))
        return;
    for (unit_links ends = find_roots(parents, links); ends.a != ends.b;) {
        u32 low = rank_of_body(ends.a) < rank_of_body(ends.b) ? ends.a : ends.b;
        u32 high = ends.a + ends.b - low;
        if (single)
            parents[high] = low;
        u32 found = single ? high : shared_compare_swap(parents + high, high, low);
        ends.a = low;
        ends.b = found == high ? low : found;
    }
}

MATH bool is_in_island(const solve_view *view, u32 body)
{
    return moves_bodies(view) && POOL(view, u32, roots)[body] != NONE;
}

MATH GLOBAL island_size *size_of_island(const solve_view *view, u32 body)
{
    return POOL(view, island_size, island_sizes) + POOL(view, u32, roots)[body];
}

/* Counting stops once an island is large, or all its bodies would queue at one word. */
KERNEL(size_islands)
{
    FOR_EACH (view, body, counts_of(view).bodies) {
        u32 degree = SCRATCH(view, u32, kinds)[body] == 0 ? POOL(view, u32, degrees)[body] : 0;
        POOL(view, u32, roots)
        [body] = degree > 0 ? find_root(POOL(view, u32, parents), body) : NONE;
        if (degree == 0)
            continue;
        SCRATCH(view, u8, degrees)[body] = (u8)(degree > MAX_DEGREE ? 0 : degree);
        GLOBAL island_size *size = size_of_island(view, body);
        if (shared_peek(&size->load) <= SMALL_ISLAND_LOAD &&
            shared_add(&size->load, degree) <= SMALL_ISLAND_LOAD)
            POOL(view, u32, ranks)[body] = shared_add(&size->bodies, 1);
    }
}

/* For a body that is_in_island. */
MATH bool has_small_island(const solve_view *view, u32 body)
{
    return size_of_island(view, body)->load <= SMALL_ISLAND_LOAD;
}

/* Whether the body's units are solved in a bucket of islands, and not by cells. */
MATH bool is_in_bucket(const solve_view *view, u32 body)
{
    return is_in_island(view, body) && has_small_island(view, body) &&
           !has_flag(view, SETUP_GLOBAL_BATCHES);
}

MATH void open_island(const solve_view *view, u32 body)
{
    if (!moves_bodies(view) || POOL(view, u32, roots)[body] != body)
        return;
    GLOBAL island_size *size = size_of_island(view, body);
    island empty = {{{0.0f, 0.0f, 0.0f, 0}}, 0, 0, 0, 0};
    empty.is.seat.bodies = has_small_island(view, body) ? size->bodies : NONE;
    *island_of(view, body) = empty;
    if (!is_in_bucket(view, body)) {
        shared_add(&STATUS(view)->large_islands, 1);
        return;
    }
    u32 places = size->load / 2 + 1, each = view->setup->bucket_places;
    u32 first = size->first_place = shared_add(&STATUS(view)->island_places, places);
    u32 last_bucket = (first + places + each - 1) / each;
    for (u32 bucket = first / each + 1; bucket <= last_bucket; bucket++)
        shared_max(&SCRATCH(view, island_bucket, island_buckets)[bucket].first_place,
                   first + places);
    for (u32 place = first + size->bodies; place < first + places; place++)
        SCRATCH(view, u32, members)[place] = NONE;
}

/* For a body that is_in_bucket. */
MATH u32 bucket_of_body(const solve_view *view, u32 body)
{
    return size_of_island(view, body)->first_place / view->setup->bucket_places;
}

MATH bool is_in_heap(const solve_view *view, u32 body)
{
    return is_in_island(view, body) &&
           (!has_small_island(view, body) || size_of_island(view, body)->bodies > HEAP_BODIES);
}

/* Once every island is open. */
MATH void seat_body(const solve_view *view, u32 body)
{
    u32 root = POOL(view, u32, roots)[body], kind = SCRATCH(view, u32, kinds)[body];
    bool in_bucket = is_in_bucket(view, body);
    SCRATCH(view, u32, body_islands)
    [body] = root | (in_bucket ? 0 : ISLAND_LARGE) | (is_in_heap(view, body) ? ISLAND_HEAP : 0);
    if (!in_bucket)
        return;
    u32 bucket = bucket_of_body(view, body);
    SCRATCH(view, u32, members)
    [size_of_island(view, body)->first_place + POOL(view, u32, ranks)[body]] = body;
    if (root == body)
        island_of(view, root)->is.seat.bucket = bucket;
    if (kind & KIND_CROWDED) {
        u32 number = crowd_number_of_kind(kind);
        SCRATCH(view, crowd, crowds)
        [number].next = shared_swap(
            &SCRATCH(view, island_bucket, island_buckets)[bucket].first_crowd, number + 1);
    }
}

#endif
