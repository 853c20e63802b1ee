/* Finds each manifold's forerunner in the warm-start cache.
 *
 * The last solve's manifolds lie in an array of entries. A hash table has one slot for each key,
 * from which a list links the entries with that key. Atomics decide the order of slots and lists,
 * so nothing here depends on either order. */
#ifndef B3SOLVER_CACHE_MATCHING_H
#define B3SOLVER_CACHE_MATCHING_H

#include "cache/inherit.h"

#define NO_ENTRY 0xFFFFFFFFu
#define MAX_ENTRIES_PER_KEY 64 /* beyond this, searching a key's list would be quadratic */
#define MIN_NORMAL_COSINE 0.9f

/* The entries follow a quad that starts with their number, which only kernels may know. */
#define CACHE_HEAD_WORDS 4
#define ENTRIES(view) ((GLOBAL cache_entry *)((view)->cache_entries + CACHE_HEAD_WORDS))
#define FORCES(view) ((GLOBAL cached_forces *)(view)->caller.warm_starts)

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

/* The kernels' value is the most entries that there can be. */
MATH cache_index index_of_cache(const solve_view *view)
{
    u32 entries = view->value, slots = cache_slot_count(entries);
    GLOBAL u32 *links = view->cache_index + slots;
    cache_index index = {slots - 1, view->cache_index, links, links + entries,
                         links + entries + entries};
    return index;
}

MATH u32 entry_count_of(const solve_view *view)
{
    return view->value > 0 ? fewer(view->cache_entries[0], view->value) : 0;
}

/* ---- The table ------------------------------------------------------------------------------- */

typedef struct cache_key {
    u32 words[4], world;
} cache_key;

#define KEY_OF(entry)                                                                              \
    {                                                                                              \
        {(entry)->key[0], (entry)->key[1], (entry)->key[2], (entry)->key[3]}, (entry)->world       \
    }

MATH u32 hash_cache_key(const cache_key *key)
{
    const u32 *words = key->words;
    return mixed(mixed(mixed(mixed(mixed(0, key->world), words[0]), words[1]), words[2]), words[3]);
}

MATH bool has_cache_key(GLOBAL const cache_entry *entry, const cache_key *key)
{
    return entry->key[0] == key->words[0] && entry->key[1] == key->words[1] &&
           entry->key[2] == key->words[2] && entry->key[3] == key->words[3] &&
           entry->world == key->world;
}

/* The slots start as NO_ENTRY. Once claimed, a slot holds only entries with the same key. */
MATH void index_entry(cache_index index, GLOBAL const cache_entry *entries, u32 which)
{
    index.heirs[which] = 0;
    if (entries[which].point_count == 0)
        return;
    const cache_key key = KEY_OF(entries + which);
    for (u32 slot = hash_cache_key(&key);; slot++) {
        GLOBAL u32 *head = &index.slots[slot & index.slot_mask];
        u32 holder = shared_compare_swap(head, NO_ENTRY, which);
        if (holder == NO_ENTRY || has_cache_key(&entries[holder], &key)) {
            index.links[which] = holder == NO_ENTRY ? NO_ENTRY : shared_swap(head, which);
            return;
        }
    }
}

MATH u32 first_with_key(cache_index index, GLOBAL const cache_entry *entries, const cache_key *key)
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
    const cache_key key = KEY_OF(fresh);
    for (u32 i = first_with_key(index, entries, &key); i != NO_ENTRY; i = index.links[i]) {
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

/* ---- Kernels --------------------------------------------------------------------------------- */

/* Writes the warm start of manifold `which`, and notes whose heir it is. */
MATH void match_manifold(const solve_view *view, cache_index index, u32 which)
{
    fresh_manifold fresh;
    describe_manifold(view, which, &fresh);
    cached_forces forces = {0};
    u32 choice = fresh.entry.point_count > 0 && !fresh.is_reset
                     ? nearest_entry(index, ENTRIES(view), &fresh.entry)
                     : NO_ENTRY;
    if (choice != NO_ENTRY) {
        cache_entry old = ENTRIES(view)[choice];
        if (inherit_forces(&old, &fresh, &forces))
            shared_add(&index.heirs[choice], 1u);
        else
            choice = NO_ENTRY;
    }
    index.choices[which] = choice;
    FORCES(view)[which] = forces;
}

/* Keeps a manifold after the solve, or zeros if it is unfit to be matched. */
MATH void remember_manifold(const solve_view *view, u32 which)
{
    const cache_entry zeros = {0};
    fresh_manifold fresh;
    describe_manifold(view, which, &fresh);
    fresh.entry.forces = FORCES(view)[which];
    if (fresh.is_reversed)
        reverse_forces(&fresh.entry.forces);
    if (fresh.entry.point_count == 0 || !is_sound_entry(&fresh.entry))
        fresh.entry = zeros;
    ENTRIES(view)[which] = fresh.entry;
}

KERNEL(cache_index_entries)
{
    cache_index index = index_of_cache(view);
    FOR_EACH (view, i, entry_count_of(view))
        index_entry(index, ENTRIES(view), i);
}

KERNEL(cache_match)
{
    cache_index index = index_of_cache(view);
    FOR_EACH (view, i, counts_of(view).contacts)
        match_manifold(view, index, i);
}

KERNEL(cache_share)
{
    cache_index index = index_of_cache(view);
    FOR_EACH (view, i, counts_of(view).contacts)
        if (index.choices[i] != NO_ENTRY && index.heirs[index.choices[i]] > 1)
            divide_forces(FORCES(view) + i, index.heirs[index.choices[i]]);
}

KERNEL(cache_store)
{
    u32 count = counts_of(view).contacts;
    if (view->group == 0 && LOCAL_ID == 0)
        view->cache_entries[0] = count;
    FOR_EACH (view, i, count)
        remember_manifold(view, i);
}

/* The value is the world. */
KERNEL(cache_forget_world)
{
    const cache_entry zeros = {0};
    FOR_EACH (view, i, view->cache_entries[0])
        if (ENTRIES(view)[i].world == view->value)
            ENTRIES(view)[i] = zeros;
}

#endif
