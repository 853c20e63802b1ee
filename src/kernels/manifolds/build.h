/* Makes manifolds of raw points, for the host and for devices.
 *
 * A hash table links the points of each pair. Atomics decide the order of those lists, so nothing
 * depends on it. A pair's work falls to its point of least index, which also orders the output. */
#ifndef B3SOLVER_MANIFOLDS_BUILD_H
#define B3SOLVER_MANIFOLDS_BUILD_H

#include "lanes/group.h"
#include "manifolds/reduce.h"

/* The launches, in order. `places` is scanned before the last. */
#define BUILD_CLEAR 0u
#define BUILD_LINK 1u
#define BUILD_COUNT 2u
#define BUILD_WRITE 3u

typedef struct manifold_build {
    u32 group, groups, part;
    u32 body_count, point_capacity, contact_capacity;
    GLOBAL const u32 *bodies, *points;
    GLOBAL const u32 *point_count; /* or null */
    GLOBAL u32 *contacts, *contact_count;
    GLOBAL u32 *work;   /* BUILD_WORK_WORDS for each point of the capacity */
    GLOBAL u32 *places; /* a word for each, and one more */
} manifold_build;

/* Two slots, each with its list's first point and its least; and a link, a leader and a slot. */
#define BUILD_WORK_WORDS 7

typedef struct point_index {
    u32 slot_count;
    GLOBAL u32 *firsts, *leasts, *links, *leaders, *slots;
} point_index;

MATH u32 points_given(const manifold_build *b)
{
    return b->point_count ? load_word(b->point_count, 0) : b->point_capacity;
}

MATH point_index index_of_points(const manifold_build *b, u32 count)
{
    size_t n = count;
    point_index index = {2 * count,       b->work,         b->work + 2 * n,
                         b->work + 4 * n, b->work + 5 * n, b->work + 6 * n};
    return index;
}

/* A point that is not sound stays alone, and becomes a manifold that the solver will name. */
MATH void link_point(const manifold_build *b, point_index index, u32 which)
{
    raw_words own, other;
    read_raw_point(b->points, which, &own);
    const u32 *key = own.point.key;
    index.links[which] = index.leaders[which] = index.slots[which] = NONE;
    if (!is_sound_point(&own.point))
        return;
    u32 hash = mixed(mixed(mixed(mixed(0, key[0]), key[1]), key[2]), key[3]);
    for (u32 slot = hash_below(hash, index.slot_count);;
         slot = slot + 1 == index.slot_count ? 0 : slot + 1) {
        u32 holder = shared_compare_swap(index.firsts + slot, NONE, which);
        if (holder != NONE) {
            read_raw_point(b->points, holder, &other);
            if (!has_same_pair(&own.point, &other.point))
                continue;
            index.links[which] = shared_swap(index.firsts + slot, which);
        }
        shared_min(index.leasts + slot, which);
        index.slots[which] = slot;
        return;
    }
}

/* The list is empty unless this is the point that does the pair's work. */
MATH pair_points pair_of_point(const manifold_build *b, point_index index, u32 which)
{
    u32 slot = index.slots[which];
    pair_points pair = {b->points, index.links, index.leaders,
                        slot == NONE                  ? which
                        : index.leasts[slot] == which ? index.firsts[slot]
                                                      : NONE};
    return pair;
}

MATH u32 count_patches(const pair_points *pair)
{
    u32 count = 0;
    while (count < MAX_PATCHES && next_patch(pair) != NONE)
        count++;
    return count;
}

MATH vec3 anchor_from(const manifold_build *b, u32 body, vec3 position)
{
    if (body >= b->body_count)
        return vec3_zero();
    return vec3_sub(position, quad_xyz(load_quad(b->bodies, (size_t)body * NATIVE_BODY_QUADS)));
}

MATH fquad quad_of_words(u32 x, u32 y, u32 z, u32 w)
{
    fquad made = {bits_float(x), bits_float(y), bits_float(z), bits_float(w)};
    return made;
}

MATH void write_manifold(const manifold_build *b, const patch_choice *c, u32 place)
{
    GLOBAL u32 *out = b->contacts + (size_t)place * 4 * NATIVE_CONTACT_QUADS;
    const raw_point *leader = &c->leader;
    const u32 *key = leader->key;
    vec3 normal = vec3_zero();
    for (u32 i = 0; i < POINTS; i++) {
        fquad from_a = quad_of_words(0, 0, 0, 0), from_b = from_a;
        if (i < c->count) {
            raw_words read;
            read_raw_point(b->points, c->points[i], &read);
            const raw_point *p = &read.point;
            from_a = quad_make(anchor_from(b, key[0], p->position), p->separation);
            from_b = quad_make(anchor_from(b, key[1], p->position), bits_float(p->user));
            normal = vec3_add(normal, p->normal);
        }
        store_quad(out, 3 + 2 * i, from_a);
        store_quad(out, 4 + 2 * i, from_b);
    }
    if (c->count > 1)
        normal = vec3_scale(normal, 1.0f / vec3_length(normal));
    /* A manifold has no reserved word to be refused for. */
    float friction = leader->reserved[0] | leader->reserved[1] ? -1.0f : leader->friction;
    fquad material = {friction, leader->restitution, bits_float(leader->user), 0.0f};
    store_quad(out, 0, quad_of_words(key[0], key[1], key[2], key[3]));
    store_quad(out, 1, quad_make(normal, bits_float(c->count)));
    store_quad(out, 2, material);
}

MATH void write_patches(const manifold_build *b, const pair_points *pair, u32 place, u32 end)
{
    EACH_OF_PAIR (i, pair)
        pair->leaders[i] = NONE;
    for (; place < fewer(end, b->contact_capacity); place++) {
        patch_choice choice;
        choose_points(pair, next_patch(pair), &choice);
        write_manifold(b, &choice, place);
    }
}

/* Points past their capacity are passed on as manifolds past theirs, so that the solve reports
 * them. The manifolds between are empty. */
MATH void write_count(const manifold_build *b, u32 count)
{
    u32 made = b->places[b->point_capacity], lost = fewer(points_given(b) - count, 1u << 30);
    u32 spare = lost > 0 && made < b->contact_capacity ? b->contact_capacity - made : 0;
    if (b->group == 0 && LOCAL_ID == 0)
        store_word(b->contact_count, 0, made + spare + lost);
    FOR_EACH (b, i, spare * NATIVE_CONTACT_QUADS)
        store_quad(b->contacts, (size_t)made * NATIVE_CONTACT_QUADS + i, quad_of_words(0, 0, 0, 0));
}

MATH void build_part(const manifold_build *b)
{
    u32 count = fewer(points_given(b), b->point_capacity);
    point_index index = index_of_points(b, count);
    if (b->part == BUILD_CLEAR) {
        FOR_EACH (b, i, 2 * index.slot_count)
            b->work[i] = NONE;
        FOR_EACH (b, i, b->point_capacity + 1 - count)
            b->places[count + i] = 0;
        return;
    }
    FOR_EACH (b, i, count) {
        if (b->part == BUILD_LINK) {
            link_point(b, index, i);
            continue;
        }
        pair_points pair = pair_of_point(b, index, i);
        if (b->part == BUILD_COUNT)
            b->places[i] = count_patches(&pair);
        else
            write_patches(b, &pair, b->places[i], b->places[i + 1]);
    }
    if (b->part == BUILD_WRITE)
        write_count(b, count);
}

#endif
