/* Hands an old manifold's forces on to a new one. */
#ifndef B3SOLVER_CACHE_INHERIT_H
#define B3SOLVER_CACHE_INHERIT_H

#include "cache/entry.h"

/* A point may have moved by half its distance from the body's centre, which suits bodies of every
 * size. One that has moved by a tenth of that is another point. These are the squares. */
#define MOST_POINT_MOVE 0.25f
#define SAME_POINT_MOVE 0.0025f

MATH float squared_distance(vec3 a, vec3 b)
{
    vec3 gap = vec3_sub(a, b);
    return vec3_dot(gap, gap);
}

typedef struct pairing {
    u32 old_left, fresh_left; /* a bit for each point that found no partner */
    bool has_strays;          /* some are not the same point */
} pairing;

/* Pairs points off, the nearest pair first. */
MATH pairing pair_off(const cache_entry *old, const cache_entry *fresh, float forces[POINTS])
{
    pairing made = {(1u << old->point_count) - 1, (1u << fresh->point_count) - 1, false};
    while (made.old_left != 0 && made.fresh_left != 0) {
        u32 best = NONE;
        float nearest = FLT_MAX, force = 0.0f, its_reach = 0.0f;
        UNROLL
        for (u32 pair = 0; pair < POINTS * POINTS; pair++) {
            u32 from = pair / POINTS, to = pair % POINTS;
            if (!((made.old_left >> from) & (made.fresh_left >> to) & 1))
                continue;
            float distance = squared_distance(old->points[from], fresh->points[to]);
            float reach = vec3_dot(fresh->points[to], fresh->points[to]);
            if (distance < nearest && distance <= MOST_POINT_MOVE * reach) {
                best = pair;
                nearest = distance;
                force = old->forces.normal[from];
                its_reach = reach;
            }
        }
        if (best == NONE)
            break;
        EACH_POINT (i)
            forces[i] = best % POINTS == (u32)i ? force : forces[i];
        made.old_left &= ~(1u << best / POINTS);
        made.fresh_left &= ~(1u << best % POINTS);
        made.has_strays = made.has_strays || nearest > SAME_POINT_MOVE * its_reach;
    }
    return made;
}

/* Moves force between touching points until the centre of pressure is about where it was. */
MATH void restore_centre_of_pressure(const cache_entry *old, const fresh_manifold *fresh,
                                     float forces[POINTS])
{
    const vec3 *points = fresh->entry.points;
    vec3 lacking = vec3_zero();
    EACH_POINT (i) {
        lacking =
            vec3_add_scaled(lacking, vec3_sub(old->points[i], old->centre), old->forces.normal[i]);
        lacking = vec3_add_scaled(lacking, vec3_sub(points[i], old->centre), -forces[i]);
    }
    for (int sweep = 0; sweep < 2; sweep++) {
        UNROLL
        for (u32 pair = 0; pair < POINTS * POINTS; pair++) {
            u32 i = pair / POINTS, j = pair % POINTS;
            if (j <= i || !((fresh->touching >> i) & (fresh->touching >> j) & 1))
                continue;
            vec3 apart = vec3_sub(points[i], points[j]);
            float moved =
                clamped(vec3_dot(lacking, apart) * inverse_or_zero(vec3_dot(apart, apart)),
                        -forces[i], forces[j]);
            forces[i] += moved;
            forces[j] -= moved;
            lacking = vec3_add_scaled(lacking, apart, -moved);
        }
    }
}

/* Returns whether there is anything to inherit. Colliders swap a loaded point for another one
 * elsewhere, so new points that touch share the force that has lost its point. */
MATH bool inherit_forces(const cache_entry *old, const fresh_manifold *fresh, cached_forces *forces)
{
    float normal[POINTS] = {0.0f, 0.0f, 0.0f, 0.0f}, lost = 0.0f;
    pairing paired = pair_off(old, &fresh->entry, normal);
    u32 heirs = paired.fresh_left & fresh->touching;
    if (paired.old_left == (1u << old->point_count) - 1 && (heirs == 0 || old->point_count == 1))
        return false;
    EACH_POINT (i)
        lost += paired.old_left >> i & 1 ? old->forces.normal[i] : 0.0f;
    EACH_POINT (i)
        normal[i] = heirs >> i & 1 ? lost / (float)COUNT_ONES(heirs) : normal[i];
    if (paired.has_strays || (heirs != 0 && lost > 0.0f))
        restore_centre_of_pressure(old, fresh, normal);
    *forces = old->forces;
    EACH_POINT (i)
        forces->normal[i] = bits_float(finite_bits(normal[i]));
    if (fresh->is_reversed)
        reverse_forces(forces);
    return true;
}

/* When one manifold becomes several, each taking all of its force would launch the body. */
MATH void divide_forces(GLOBAL cached_forces *forces, u32 heirs)
{
    float share = 1.0f / (float)heirs;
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

#endif
