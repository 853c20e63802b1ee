/* The warm-start cache's work on one record, for the host and for devices.
 *
 * The last solve's manifolds lie in an array of entries. A hash table has one slot for each key,
 * from which a list links the entries with that key. Atomics decide the order of slots and lists,
 * so nothing here depends on either order. */
#ifndef B3SOLVER_CACHE_MATCHING_H
#define B3SOLVER_CACHE_MATCHING_H

#include "work/view.h"

#define NO_ENTRY 0xFFFFFFFFu
#define MAX_ENTRIES_PER_KEY 64 /* beyond this, searching a key's list would be quadratic */
#define MIN_NORMAL_COSINE 0.9f
#define ENTRY_WORDS 40

/* The layout of b3solver_warm_start. */
typedef struct cached_forces {
    float normal[4], friction[3], twist, rolling[3], internal[5];
} cached_forces;

/* A manifold as seen with its lower body index first. Saved caches hold these: see docs/capture.md.
 */
typedef struct cache_entry {
    u32 key[4]; /* the two bodies, then their child shapes */
    vec3 normal;
    u32 point_count; /* 0 if it can match nothing */
    vec3 centre;     /* of the points */
    u32 swapped;     /* 1 if the caller had the higher index first */
    /* From the lighter body's centre, since that is the body which the points move with. */
    vec3 points[4];
    cached_forces forces; /* as the caller's order of the bodies had them */
} cache_entry;

typedef union entry_words {
    cache_entry entry;
    u32 words[ENTRY_WORDS];
} entry_words;

/* A power of two, so that the table is at most half full. */
MATH u32 cache_slot_count(u32 entry_count)
{
    u32 slots = 2;
    while (slots < 2 * entry_count)
        slots *= 2;
    return slots;
}

/* The index is one array of words: the slots, then for each entry its link and its number of heirs,
 * then for each new manifold the entry that it chose. */
typedef struct cache_index {
    u32 slot_mask;
    GLOBAL u32 *slots, *links, *heirs, *choices;
} cache_index;

/* The kernels' value is the number of entries. */
MATH cache_index index_of_cache(const solve_view *view)
{
    u32 entries = view->value, slots = cache_slot_count(entries);
    GLOBAL u32 *links = view->cache_index + slots;
    cache_index index = {slots - 1, view->cache_index, links, links + entries,
                         links + entries + entries};
    return index;
}

/* ---- Entries --------------------------------------------------------------------------------- */

MATH float squared_distance(vec3 a, vec3 b)
{
    vec3 gap = vec3_sub(a, b);
    return vec3_dot(gap, gap);
}

MATH u32 unsigned_body_index(u32 word)
{
    return fewer(word, 0u - word);
}

/* Bullet3's manifold `which`, with no forces. One that is unfit to be matched has no points. Large
 * results go through pointers here: Oclgrind cannot run what LLVM makes of returning them. */
MATH void describe_manifold(const solve_view *view, u32 which, cache_entry *entry)
{
    GLOBAL const u32 *contact = manifold_words(&view->caller, which);
    manifold_layout at = BULLET3_LAYOUT;
    u32 body_count = view->setup->count.bodies;
    const cache_entry zeros = {0};
    *entry = zeros;
    fquad normal = load_quad(contact, at.normal / 4);
    u32 a = unsigned_body_index(load_word(contact, at.bodies));
    u32 b = unsigned_body_index(load_word(contact, at.bodies + 1));
    if (a >= body_count || b >= body_count || a == b || !(normal.w >= 1.0f && normal.w <= 4.0f))
        return;
    entry->swapped = a > b;
    entry->key[0] = entry->swapped ? b : a;
    entry->key[1] = entry->swapped ? a : b;
    entry->key[2] = load_word(contact, at.children + entry->swapped);
    entry->key[3] = load_word(contact, at.children + 1 - entry->swapped);
    entry->normal = vec3_scale(quad_xyz(normal), entry->swapped ? -1.0f : 1.0f);
    entry->point_count = (u32)normal.w;

    GLOBAL const u32 *low = body_words(&view->caller, entry->key[0]);
    GLOBAL const u32 *high = body_words(&view->caller, entry->key[1]);
    bool high_is_lighter = bits_float(load_word(high, BULLET3_INVERSE_MASS_WORD)) >
                           bits_float(load_word(low, BULLET3_INVERSE_MASS_WORD));
    vec3 origin = quad_xyz(load_quad(high_is_lighter ? high : low, 0));
    float share = 1.0f / (float)entry->point_count;
    for (u32 i = 0; i < entry->point_count; i++) {
        entry->points[i] = vec3_sub(quad_xyz(load_quad(contact, i)), origin);
        entry->centre = vec3_add_scaled(entry->centre, entry->points[i], share);
    }
    /* A point that is not finite makes the centre so. */
    if (!vec3_is_finite(entry->centre) || !vec3_is_finite(entry->normal))
        entry->point_count = 0;
}

/* ---- The table ------------------------------------------------------------------------------- */

MATH u32 hash_cache_key(const u32 key[4])
{
    return mixed(mixed(mixed(mixed(0, key[0]), key[1]), key[2]), key[3]);
}

MATH bool has_cache_key(GLOBAL const cache_entry *entry, const u32 key[4])
{
    return entry->key[0] == key[0] && entry->key[1] == key[1] && entry->key[2] == key[2] &&
           entry->key[3] == key[3];
}

/* The slots start as NO_ENTRY. Once claimed, a slot holds only entries with the same key. */
MATH void index_entry(cache_index index, GLOBAL const cache_entry *entries, u32 which)
{
    index.heirs[which] = 0;
    if (entries[which].point_count == 0)
        return;
    GLOBAL const u32 *own = entries[which].key;
    const u32 key[4] = {own[0], own[1], own[2], own[3]};
    for (u32 slot = hash_cache_key(key);; slot++) {
        GLOBAL u32 *head = &index.slots[slot & index.slot_mask];
        u32 holder = shared_compare_swap(head, NO_ENTRY, which);
        if (holder == NO_ENTRY || has_cache_key(&entries[holder], key)) {
            index.links[which] = holder == NO_ENTRY ? NO_ENTRY : shared_swap(head, which);
            return;
        }
    }
}

MATH u32 first_with_key(cache_index index, GLOBAL const cache_entry *entries, const u32 key[4])
{
    for (u32 slot = hash_cache_key(key);; slot++) {
        u32 holder = index.slots[slot & index.slot_mask];
        if (holder == NO_ENTRY || has_cache_key(&entries[holder], key))
            return holder;
    }
}

/* Breaks ties by content. Of two copies of a manifold, the one that was solved wins. */
MATH bool outranks(GLOBAL const cache_entry *one, GLOBAL const cache_entry *other)
{
    entry_words a, b;
    a.entry = *one;
    b.entry = *other;
    int i = 0;
    while (i < ENTRY_WORDS - 1 && a.words[i] == b.words[i])
        i++;
    return a.words[i] > b.words[i];
}

MATH u32 nearest_entry(cache_index index, GLOBAL const cache_entry *entries,
                       const cache_entry *fresh)
{
    u32 best = NO_ENTRY, visited = 0;
    float nearest = 0.0f;
    for (u32 i = first_with_key(index, entries, fresh->key); i != NO_ENTRY; i = index.links[i]) {
        if (++visited > MAX_ENTRIES_PER_KEY)
            return NO_ENTRY;
        if (!(vec3_dot(entries[i].normal, fresh->normal) >= MIN_NORMAL_COSINE))
            continue;
        float distance = squared_distance(entries[i].centre, fresh->centre);
        if (best == NO_ENTRY || distance < nearest ||
            (distance == nearest && outranks(&entries[i], &entries[best]))) {
            best = i;
            nearest = distance;
        }
    }
    return best;
}

/* ---- Inheriting ------------------------------------------------------------------------------ */

/* Pairs points off, the nearest pair first, and returns whether any paired. A point may have moved
 * by half its distance from the body's centre, which suits bodies of every size. */
MATH bool inherit_points(const cache_entry *old, const cache_entry *fresh, cached_forces *forces)
{
    u32 old_left = (1u << old->point_count) - 1, fresh_left = (1u << fresh->point_count) - 1;
    bool paired = false;
    while (old_left != 0 && fresh_left != 0) {
        u32 best = NO_ENTRY;
        float nearest = FLT_MAX;
        for (u32 pair = 0; pair < 16; pair++) {
            u32 from = pair / 4, to = pair % 4;
            if (!((old_left >> from) & (fresh_left >> to) & 1))
                continue;
            float distance = squared_distance(old->points[from], fresh->points[to]);
            float reach = 0.25f * vec3_dot(fresh->points[to], fresh->points[to]);
            if (distance < nearest && distance <= reach) {
                best = pair;
                nearest = distance;
            }
        }
        if (best == NO_ENTRY)
            break;
        forces->normal[best % 4] = old->forces.normal[best / 4];
        old_left &= ~(1u << (best / 4));
        fresh_left &= ~(1u << (best % 4));
        paired = true;
    }
    return paired;
}

/* Swapping the bodies reverses the normal too, so normal force and twist keep their signs. */
MATH void inherit_patch(const cache_entry *old, const cache_entry *fresh, cached_forces *forces)
{
    bool same_order = old->swapped == fresh->swapped;
    for (int i = 0; i < 3; i++) {
        forces->friction[i] = same_order ? old->forces.friction[i] : -old->forces.friction[i];
        forces->rolling[i] = same_order ? old->forces.rolling[i] : -old->forces.rolling[i];
    }
    forces->twist = old->forces.twist;
    for (int i = 0; i < 5; i++)
        forces->internal[i] = same_order ? old->forces.internal[i] : 0.0f;
}

/* Writes the warm start of new manifold `which`, and notes whose heir it is. */
MATH void match_manifold(cache_index index, GLOBAL const cache_entry *entries,
                         const cache_entry *fresh, u32 which, GLOBAL cached_forces *warm_start)
{
    cached_forces forces = {0};
    u32 choice = fresh->point_count > 0 ? nearest_entry(index, entries, fresh) : NO_ENTRY;
    index.choices[which] = NO_ENTRY;
    if (choice != NO_ENTRY) {
        cache_entry old = entries[choice];
        if (inherit_points(&old, fresh, &forces)) {
            inherit_patch(&old, fresh, &forces);
            index.choices[which] = choice;
            shared_add(&index.heirs[choice], 1u);
        }
    }
    *warm_start = forces;
}

/* When one manifold becomes several, each taking all of its force would launch the body. */
MATH void share_inheritance(cache_index index, GLOBAL cached_forces *forces, u32 which)
{
    u32 choice = index.choices[which];
    if (choice == NO_ENTRY || index.heirs[choice] == 1)
        return;
    float share = 1.0f / (float)index.heirs[choice];
    for (int i = 0; i < 4; i++)
        forces->normal[i] *= share;
    for (int i = 0; i < 3; i++) {
        forces->friction[i] *= share;
        forces->rolling[i] *= share;
    }
    forces->twist *= share;
    for (int i = 0; i < 5; i++)
        forces->internal[i] = 0.0f;
}

MATH bool is_sound_entry(const cache_entry *entry)
{
    entry_words all;
    all.entry = *entry;
    bool sound = entry->point_count <= 4 && entry->swapped <= 1;
    for (int i = 4; i < ENTRY_WORDS; i++) /* the two counts pass as small floats */
        sound = sound && is_finite(bits_float(all.words[i]));
    return sound;
}

/* Keeps a manifold after the solve, or zeros if it is unfit to be matched. */
MATH void remember_manifold(cache_entry *entry, GLOBAL const cached_forces *forces,
                            GLOBAL cache_entry *kept)
{
    const cache_entry zeros = {0};
    entry->forces = *forces;
    if (entry->point_count == 0 || !is_sound_entry(entry))
        *entry = zeros;
    *kept = *entry;
}

#define ENTRIES(view) ((GLOBAL cache_entry *)(view)->cache_entries)
#define FORCES(view) ((GLOBAL cached_forces *)(view)->caller.warm_starts)

KERNEL(cache_index_entries)
{
    cache_index index = index_of_cache(view);
    FOR_EACH (view, i, view->value)
        index_entry(index, ENTRIES(view), i);
}

KERNEL(cache_match)
{
    cache_index index = index_of_cache(view);
    FOR_EACH (view, i, view->setup->count.contacts) {
        cache_entry fresh;
        describe_manifold(view, i, &fresh);
        match_manifold(index, ENTRIES(view), &fresh, i, FORCES(view) + i);
    }
}

KERNEL(cache_share)
{
    cache_index index = index_of_cache(view);
    FOR_EACH (view, i, view->setup->count.contacts)
        share_inheritance(index, FORCES(view) + i, i);
}

KERNEL(cache_store)
{
    FOR_EACH (view, i, view->setup->count.contacts) {
        cache_entry fresh;
        describe_manifold(view, i, &fresh);
        remember_manifold(&fresh, FORCES(view) + i, ENTRIES(view) + i);
    }
}

#endif
