/* Cuts the points of one pair into patches, and chooses the four of each that matter.
 *
 * The first is the deepest, the second the farthest from it, and the others add the most area. A
 * point counts for less the further it is from touching. */
#ifndef B3SOLVER_MANIFOLDS_REDUCE_H
#define B3SOLVER_MANIFOLDS_REDUCE_H

#include "manifolds/points.h"
#include "physics/contact_prepare.h"
#include "physics/rotation.h"

#define PATCH_COSINE 0.998f /* 3.6 degrees */
#define MAX_PATCHES 32      /* of a pair, the deepest first; it bounds the work */
#define SAME_PLACE 0x1p-10f /* of a patch's extent */

/* A list, in no particular order. */
typedef struct pair_points {
    GLOBAL const u32 *points, *links;
    GLOBAL u32 *leaders; /* a word a point: the deepest point of its patch, or NONE */
    u32 first;
} pair_points;

#define EACH_OF_PAIR(i, pair)                                                                      \
    for (u32 i = (pair)->first; (i) != NONE;                                                       \
         (i) = (pair)->links[i]) /* NOLINT(bugprone-macro-parentheses) */

MATH bool share_a_patch(const raw_point *p, const raw_point *q)
{
    float lengths = SQRT(vec3_dot(p->normal, p->normal) * vec3_dot(q->normal, q->normal));
    return vec3_dot(p->normal, q->normal) >= PATCH_COSINE * lengths && p->friction == q->friction &&
           p->restitution == q->restitution;
}

/* Gathers a patch about the deepest point that is in none yet. Returns that point, or NONE. */
MATH u32 next_patch(const pair_points *pair)
{
    u32 leader = NONE;
    raw_words deepest = {{{0}, {0.0f, 0.0f, 0.0f}, 0.0f, {0.0f, 0.0f, 0.0f}, 0, 0.0f, 0.0f, {0}}},
              other;
    EACH_OF_PAIR (i, pair) {
        if (pair->leaders[i] != NONE)
            continue;
        read_raw_point(pair->points, i, &other);
        if (leader == NONE || is_deeper(&other, &deepest)) {
            deepest = other;
            leader = i;
        }
    }
    EACH_OF_PAIR (i, pair) {
        if (pair->leaders[i] != NONE)
            continue;
        read_raw_point(pair->points, i, &other);
        if (i == leader || share_a_patch(&deepest.point, &other.point))
            pair->leaders[i] = leader;
    }
    return leader;
}

/* Places are from the deepest point, across its normal. */
typedef struct patch_choice {
    raw_point leader;
    vec3 u, v;
    float extent;
    u32 count, points[POINTS];
    float x[POINTS], y[POINTS];
} patch_choice;

MATH float twice_area(const patch_choice *c, u32 from, u32 to, float x, float y)
{
    return (c->x[to] - c->x[from]) * (y - c->y[from]) - (c->y[to] - c->y[from]) * (x - c->x[from]);
}

/* What a point adds to those that are chosen; negative if it lies on one of them. */
MATH float worth_of_place(const patch_choice *c, float x, float y)
{
    float nearest = FLT_MAX;
    for (u32 i = 0; i < c->count; i++)
        nearest = lesser(nearest, greater(ABS(x - c->x[i]), ABS(y - c->y[i])));
    if (!(nearest > SAME_PLACE * c->extent))
        return -1.0f;
    if (c->count == 1)
        return SQRT(FMA(x, x, y * y));
    if (c->count == 2)
        return ABS(twice_area(c, 0, 1, x, y));
    float outward = twice_area(c, 0, 1, c->x[2], c->y[2]) > 0.0f ? -1.0f : 1.0f, added = 0.0f;
    for (u32 i = 0; i < 3; i++)
        added += greater(outward * twice_area(c, i, (i + 1) % 3, x, y), 0.0f);
    return added;
}

/* Adds the point of most worth, and returns whether there was one. */
MATH bool choose_point(const pair_points *pair, patch_choice *c)
{
    u32 best = NONE;
    float most = 0.0f;
    raw_words held, other;
    held.point = c->leader;
    EACH_OF_PAIR (i, pair) {
        if (pair->leaders[i] != c->points[0])
            continue;
        read_raw_point(pair->points, i, &other);
        vec3 offset = vec3_sub(other.point.position, c->leader.position);
        float x = vec3_dot(offset, c->u), y = vec3_dot(offset, c->v),
              worth = worth_of_place(c, x, y);
        float gap = other.point.separation - greater(c->leader.separation, 0.0f);
        float lift = greater(gap, 0.0f) * inverse_or_zero(NEAR_ANGLE * c->extent);
        if (!(worth >= 0.0f))
            continue;
        worth *= inverse_or_zero(1.0f + lift);
        if (best == NONE || worth > most || (worth == most && is_deeper(&other, &held))) {
            held = other;
            most = worth;
            best = c->points[c->count] = i;
            c->x[c->count] = x;
            c->y[c->count] = y;
        }
    }
    c->count += best != NONE;
    return best != NONE;
}

MATH void choose_points(const pair_points *pair, u32 leader, patch_choice *c)
{
    raw_words read;
    read_raw_point(pair->points, leader, &read);
    c->leader = read.point;
    c->count = 1;
    c->points[0] = leader;
    c->extent = c->x[0] = c->y[0] = 0.0f;
    if (!is_sound_point(&c->leader))
        return;
    vec3_tangents(vec3_scale(c->leader.normal, 1.0f / vec3_length(c->leader.normal)), &c->u, &c->v);
    EACH_OF_PAIR (i, pair) {
        vec3 offset = vec3_sub(quad_xyz(load_quad(pair->points, (size_t)i * RAW_POINT_QUADS + 1)),
                               c->leader.position);
        if (pair->leaders[i] == leader)
            c->extent = greater(c->extent, vec3_length(offset));
    }
    for (bool found = c->extent > 0.0f; found && c->count < POINTS;)
        found = choose_point(pair, c);
}

#endif
