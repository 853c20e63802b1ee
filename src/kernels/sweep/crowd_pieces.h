/* Splits a wide crowded body into pieces, where that converges faster than copies.
 *
 * A manifold usually sees a scaled copy of the whole body. Far from the centre of mass that copy
 * turns away easily: at a tray's corner it seems seven times too light. A piece is instead a share
 * of the mass at the manifold itself, with very little inertia. That is safe if, under any motion
 * of the body, the pieces together have no more kinetic energy than the body has. The factor by
 * which they would exceed it follows from the first two moments of their places, and their masses
 * are cut by as much. It is 1 for a tray that is evenly loaded. */
#ifndef B3SOLVER_SWEEP_CROWD_PIECES_H
#define B3SOLVER_SWEEP_CROWD_PIECES_H

#include "physics/contact_prepare.h"
#include "sweep/crowd_shares.h"
#include "sweep/idle.h"
#include "work/heads.h"

/* Places in crowd.shape. With L the leverage below, they sum 1, |L n|^2, L and L L^T. */
#define SHAPE_COUNT 0
#define SHAPE_NORMAL 1
#define SHAPE_FIRST 2
#define SHAPE_SECOND 11

/* The sums are integers, so that their order is free. These limits keep them in 31 bits. */
#define SHAPE_SCALE 0x1p24f
#define SHAPE_COUNT_SCALE 0x1p18f
#define MOST_LEVERAGE 16.0f /* the sum of L's squares; 9 at a tray's corner */
#define MOST_SAMPLED 4.0f

/* A manifold with less of the body than this is sampled, and then stands for this much. */
#define SAMPLED_SHARE 0x1p-10f
/* One with more than this gains little, and would miss the inertia. Pieces that together have less
 * are not worth it. */
#define LARGE_SHARE 0x1p-4f
#define PIECE_GAIN 0.9f /* pieces must seem at most this mobile, beside copies */

/* L turns a push at a place on a body into the spin that it gives, in units such that the body's
 * mobility there is (1 + L^T L) over its mass. */
typedef struct leverage {
    vec3 rows[3];
} leverage;

/* The rows of C^T, where C C^T is the inverse inertia times the mass, each crossed with `place`. */
MATH leverage leverage_at(const body_state *body, vec3 place)
{
    sym3 w = sym3_scale(body->inverse_inertia, inverse_or_zero(body->inverse_mass.x));
    vec3 first =
        vec3_scale(vec3_make(w.xx, w.xy, w.xz), inverse_or_zero(SQRT(greater(w.xx, 0.0f))));
    float yy = greater(FMA(-first.y, first.y, w.yy), 0.0f);
    vec3 second =
        vec3_scale(vec3_make(0.0f, yy, FMA(-first.y, first.z, w.yz)), inverse_or_zero(SQRT(yy)));
    float zz = greater(FMA(-second.z, second.z, FMA(-first.z, first.z, w.zz)), 0.0f);
    leverage made = {{vec3_cross(first, place), vec3_cross(second, place),
                      vec3_cross(vec3_make(0.0f, 0.0f, SQRT(zz)), place)}};
    return made;
}

MATH sym3 leverage_squared(const leverage *l)
{
    const vec3 *r = l->rows;
    sym3 product = {vec3_dot(r[0], r[0]), vec3_dot(r[1], r[1]), vec3_dot(r[2], r[2]),
                    vec3_dot(r[0], r[1]), vec3_dot(r[0], r[2]), vec3_dot(r[1], r[2])};
    return product;
}

MATH void add_to_shape(GLOBAL u32 *shape, const leverage *l, vec3 normal, float share)
{
    const vec3 *r = l->rows;
    vec3 pushed = vec3_make(vec3_dot(r[0], normal), vec3_dot(r[1], normal), vec3_dot(r[2], normal));
    sym3 s = leverage_squared(l);
    const float terms[SHAPE_WORDS] = {1.0f,   lesser(vec3_dot(pushed, pushed), MOST_LEVERAGE),
                                      r[0].x, r[0].y,
                                      r[0].z, r[1].x,
                                      r[1].y, r[1].z,
                                      r[2].x, r[2].y,
                                      r[2].z, s.xx,
                                      s.yy,   s.zz,
                                      s.xy,   s.xz,
                                      s.yz};
    UNROLL
    for (u32 i = 0; i < SHAPE_WORDS; i++)
        shared_add(shape + i, (u32)(i32)(terms[i] * share *
                                         (i == SHAPE_COUNT ? SHAPE_COUNT_SCALE : SHAPE_SCALE)));
}

/* Returns the link, marked if a manifold at `place` may see a piece. A body with a locked axis has
 * no pieces: they would be locked too, at places that can move. */
MATH u32 mark_piece(const solve_view *view, u32 link, vec3 place, vec3 normal, float share,
                    u32 draw)
{
    if (share > LARGE_SHARE)
        return link;
    body_state body = load_body(view, link & LINK_BODY);
    vec3 m = body.inverse_mass;
    leverage l = leverage_at(&body, place);
    if (!(m.x >= 0x1p-100f && m.x == m.y && m.x == m.z &&
          sym3_trace(leverage_squared(&l)) <= MOST_LEVERAGE))
        return link;
    u32 hash = mixed(mixed(mixed(draw, float_bits(place.x + 0.0f)), float_bits(place.y + 0.0f)),
                     float_bits(place.z + 0.0f));
    if ((float)(hash >> 8) * (0x1p-24f * SAMPLED_SHARE) < share)
        add_to_shape(crowd_of(view, link)->shape, &l, normal, greater(share, SAMPLED_SHARE));
    return link | LINK_PIECE;
}

/* The mean of the near points, much as place_points will find it. */
MATH manifold_point near_centre(const manifold_source *source)
{
    manifold_point first = read_point(source, 0), sum = {vec3_zero(), vec3_zero(), 0.0f};
    float extent = 0.0f, least = first.separation, count = 0.0f;
    for (u32 i = 1; i < source->count; i++) {
        manifold_point point = read_point(source, i);
        vec3 offset = vec3_sub(point.anchor_a, first.anchor_a);
        extent = greater(extent, vec3_dot(offset, offset));
        least = lesser(least, point.separation);
    }
    float near = FMA(NEAR_ANGLE, SQRT(extent), greater(least, 0.0f));
    for (u32 i = 0; i < source->count; i++) {
        manifold_point point = read_point(source, i);
        float weight = point.separation <= near ? 1.0f : 0.0f;
        sum.anchor_a = vec3_add_scaled(sum.anchor_a, point.anchor_a, weight);
        sum.anchor_b = vec3_add_scaled(sum.anchor_b, point.anchor_b, weight);
        count += weight;
    }
    sum.anchor_a = vec3_scale(sum.anchor_a, 1.0f / count);
    sum.anchor_b = vec3_scale(sum.anchor_b, 1.0f / count);
    return sum;
}

/* Tells apart manifolds at one place, which would otherwise be sampled all or none. */
MATH u32 sample_draw(const solve_view *view, u32 index, unit_links links)
{
    u32 hash = mixed(mixed(0, index_in_world(view, links.a)), index_in_world(view, links.b));
    return mixed_with_children(&view->caller, hash, index);
}

/* Only manifolds that push between two moving bodies may see pieces. */
MATH unit_links mark_pieces(const solve_view *view, u32 index, unit_links links, u32 weights)
{
    if (((links.a | links.b) & LINK_FIXED) || weights == 0)
        return links;
    manifold_source source = linked_source(view, index, links);
    manifold_point centre = near_centre(&source);
    u32 draw = sample_draw(view, index, links);
    links.a = mark_piece(view, links.a, centre.anchor_a, source.normal,
                         share_of_end(view, links.a, links.b, weights & FULL_WEIGHT), draw);
    links.b = mark_piece(view, links.b, centre.anchor_b, source.normal,
                         share_of_end(view, links.b, links.a, weights >> 16), draw);
    return links;
}

/* A bound on the greatest eigenvalue, from their mean and spread (Laguerre and Samuelson). */
MATH float eigenvalue_bound(sym3 m)
{
    float mean = sym3_trace(m) * (1.0f / 3.0f);
    vec3 along = vec3_make(m.xx - mean, m.yy - mean, m.zz - mean),
         across = vec3_make(m.xy, m.xz, m.yz);
    return mean + SQRT(FMA(2.0f, vec3_dot(across, across), vec3_dot(along, along)) * (2.0f / 3.0f));
}

/* What a piece's split is multiplied by, once all the body's manifolds are marked; 0 for
 * no pieces. */
MATH float piece_factor(GLOBAL const crowd *shared)
{
    GLOBAL const u32 *sums = shared->shape;
    float sampled = (float)sums[SHAPE_COUNT] * (1.0f / SHAPE_COUNT_SCALE);
    if (sampled < LARGE_SHARE || sampled > MOST_SAMPLED)
        return 0.0f;
    float scale = 1.0f / (sampled * SHAPE_SCALE), means[SHAPE_WORDS];
    UNROLL
    for (u32 i = 0; i < SHAPE_WORDS; i++)
        means[i] = (float)(i32)sums[i] * scale;
    const float *f = means + SHAPE_FIRST, *s = means + SHAPE_SECOND;
    leverage offset = {
        {vec3_make(f[0], f[1], f[2]), vec3_make(f[3], f[4], f[5]), vec3_make(f[6], f[7], f[8])}};
    sym3 second = {s[0], s[1], s[2], s[3], s[4], s[5]};
    /* The greater eigenvalue of the 2 x 2 matrix that bounds sliding, turning and
     * their coupling. */
    float lean = 0.5f * (eigenvalue_bound(second) - 1.0f);
    float excess = 1.0f + lean + SQRT(FMA(lean, lean, eigenvalue_bound(leverage_squared(&offset))));
    float piece = excess + 1.0f / PIECE_TURNING;
    return piece < PIECE_GAIN * (1.0f + means[SHAPE_NORMAL]) ? piece : 0.0f;
}

#endif
