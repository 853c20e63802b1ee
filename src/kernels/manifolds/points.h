/* Reads a collider's raw points. */
#ifndef B3SOLVER_MANIFOLDS_POINTS_H
#define B3SOLVER_MANIFOLDS_POINTS_H

#include "input/records.h"

#define RAW_POINT_QUADS 4
#define RAW_POINT_WORDS 16

/* b3solver_raw_point, field for field. */
typedef struct raw_point {
    u32 key[4]; /* the bodies, then their children */
    vec3 position;
    float separation;
    vec3 normal;
    u32 user;
    float friction, restitution;
    u32 reserved[2];
} raw_point;

typedef union raw_words {
    raw_point point;
    fquad quads[RAW_POINT_QUADS];
    u32 words[RAW_POINT_WORDS];
} raw_words;

/* With the lower body index as A. */
MATH void read_raw_point(GLOBAL const u32 *points, u32 index, raw_words *out)
{
    UNROLL
    for (u32 i = 0; i < RAW_POINT_QUADS; i++)
        out->quads[i] = load_quad(points, (size_t)index * RAW_POINT_QUADS + i);
    raw_point *p = &out->point, given = *p;
    bool reversed = given.key[0] > given.key[1];
    UNROLL
    for (u32 i = 0; i < 4; i++)
        p->key[i] = reversed ? given.key[i ^ 1] : given.key[i];
    if (vec3_is_finite(given.normal))
        p->normal = vec3_add(reversed ? vec3_neg(given.normal) : given.normal, vec3_zero());
}

/* Whether it can be compared with others. The solver judges the rest. */
MATH bool is_sound_point(const raw_point *p)
{
    float square = vec3_dot(p->normal, p->normal);
    return quad_is_finite(quad_make(p->position, p->separation)) && square >= 0.25f &&
           square <= 4.0f && is_finite(p->friction) && is_finite(p->restitution) &&
           (p->reserved[0] | p->reserved[1]) == 0;
}

MATH bool has_same_pair(const raw_point *p, const raw_point *q)
{
    return p->key[0] == q->key[0] && p->key[1] == q->key[1] && p->key[2] == q->key[2] &&
           p->key[3] == q->key[3];
}

/* The deeper first, and then by content, so that the collider's order decides nothing. */
MATH bool is_deeper(const raw_words *p, const raw_words *q)
{
    bool before = false;
    UNROLL
    for (int i = RAW_POINT_WORDS - 1; i >= 4; i--)
        before = p->words[i] == q->words[i] ? before : p->words[i] < q->words[i];
    return p->point.separation == q->point.separation ? before
                                                      : p->point.separation < q->point.separation;
}

#endif
