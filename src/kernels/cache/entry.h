/* What the warm-start cache keeps of a manifold. */
#ifndef B3SOLVER_CACHE_ENTRY_H
#define B3SOLVER_CACHE_ENTRY_H

#include "physics/contact_warm.h"
#include "work/view.h"

#define ENTRY_WORDS 40

/* The layout of b3solver_warm_start. */
typedef struct QUAD_ALIGNED cached_forces {
    float normal[4], friction[3], twist, rolling[3], internal[5];
} cached_forces;

/* A manifold as seen with its lower id as A. Saved caches hold these: see docs/capture.md. */
typedef struct cache_entry {
    u32 key[4]; /* the two bodies' ids, then their children */
    vec3 normal;
    u32 point_count; /* 0 if it can match nothing */
    vec3 centre;     /* of the points */
    u32 world;
    /* From the lighter body's centre, since that is the body which the points move with. */
    vec3 points[4];
    cached_forces forces;
} cache_entry;

typedef union entry_words {
    cache_entry entry;
    u32 words[ENTRY_WORDS];
} entry_words;

/* One of the caller's manifolds. */
typedef struct fresh_manifold {
    cache_entry entry; /* with no forces */
    u32 touching;      /* a bit a point */
    bool is_reversed;  /* the caller has the higher id as A */
    bool is_reset;
} fresh_manifold;

MATH float negated(float value)
{
    return 0.0f - value; /* never -0 */
}

/* Makes A into B. The normal turns round too, so normal force and twist keep their signs. */
MATH void reverse_forces(cached_forces *forces)
{
    for (int i = 0; i < 3; i++) {
        forces->friction[i] = negated(forces->friction[i]);
        forces->rolling[i] = negated(forces->rolling[i]);
    }
    float *words = forces->internal;
    words[0] = negated(words[0]);
    words[1] = bits_float(with_small_negated(float_bits(words[1]), 0));
    words[2] = negated(words[2]);
    words[3] = negated(words[3]);
    words[4] = bits_float(with_small_negated(with_small_negated(float_bits(words[4]), 0), 16));
}

/* ---- Reading the caller's -------------------------------------------------------------------- */

typedef struct manifold_end {
    u32 id, world;
    vec3 position;
    float inverse_mass;
    bool is_valid, can_move, is_reset;
} manifold_end;

MATH manifold_end describe_end(const solve_view *view, u32 word)
{
    const caller_view *caller = &view->caller;
    u32 body = is_bullet3(caller) ? fewer(word, 0u - word) : word;
    manifold_end end = {NONE,  0,    vec3_zero(), 0.0f, !is_bullet3(caller) && body == NONE,
                        false, false};
    if (body >= counts_of(view).bodies)
        return end;
    GLOBAL const u32 *words = body_words(caller, body);
    fquad first = load_quad(words, 0);
    end.id = caller->body_ids ? caller->body_ids[body] : body;
    end.world = body_world(caller, body);
    end.position = quad_xyz(first);
    end.is_valid = true;
    if (is_bullet3(caller)) {
        end.inverse_mass = bits_float(load_word(words, BULLET3_INVERSE_MASS_WORD));
        return end;
    }
    fquad middle = load_quad(words, 1);
    end.inverse_mass = first.w + middle.x + middle.y;
    end.can_move = end.inverse_mass > 0.0f || middle.z + middle.w + load_quad(words, 2).x > 0.0f;
    end.is_reset =
        caller->body_statuses && (load_word(caller->body_statuses, 4 * (size_t)body) & BODY_RESET);
    return end;
}

/* One that is unfit to be matched has no points. Large results go through pointers here: Oclgrind
 * cannot run what LLVM makes of returning them. */
MATH void describe_manifold(const solve_view *view, u32 which, fresh_manifold *fresh)
{
    const fresh_manifold zeros = {0};
    cache_entry *entry = &fresh->entry;
    *fresh = zeros;
    unit_ends ends = manifold_ends(&view->caller, which);
    manifold_end a = describe_end(view, ends.a), b = describe_end(view, ends.b);
    if (ends.cause != 0 || !a.is_valid || !b.is_valid)
        return;
    manifold_source source = source_of(&view->caller, which, a.position, b.position);
    u32 children = layout_of(source.format).children;
    bool reversed = fresh->is_reversed = a.id > b.id;
    bool from_a = a.inverse_mass != b.inverse_mass ? a.inverse_mass > b.inverse_mass
                  : a.can_move != b.can_move       ? a.can_move
                                                   : !reversed;
    fresh->is_reset = a.is_reset || b.is_reset;
    entry->key[0] = reversed ? b.id : a.id;
    entry->key[1] = reversed ? a.id : b.id;
    entry->key[2] = load_word(source.words, children + reversed);
    entry->key[3] = load_word(source.words, children + !reversed);
    entry->normal = vec3_add(vec3_scale(source.normal, reversed ? -1.0f : 1.0f), vec3_zero());
    entry->point_count = source.count;
    entry->world = from_a ? a.world : b.world;
    float share = inverse_or_zero((float)source.count);
    UNROLL
    for (u32 i = 0; i < POINTS; i++) {
        if (i >= source.count)
            continue;
        manifold_point point = read_point(&source, i);
        vec3 place = entry->points[i] = from_a ? point.anchor_a : point.anchor_b;
        entry->centre = vec3_add_scaled(entry->centre, place, share);
        fresh->touching |= point.separation <= CUSHION_SHARE * vec3_length(place) ? 1u << i : 0;
    }
    /* A point that is not finite makes the centre so. */
    if (!vec3_is_finite(entry->centre) || !vec3_is_finite(entry->normal))
        entry->point_count = 0;
}

MATH bool is_sound_entry(const cache_entry *entry)
{
    entry_words all;
    all.entry = *entry;
    all.entry.world = 0;
    bool sound = entry->point_count <= POINTS;
    UNROLL
    for (int i = 4; i < ENTRY_WORDS; i++) /* the count passes as a small float */
        sound = sound && is_finite(bits_float(all.words[i]));
    return sound;
}

#endif
