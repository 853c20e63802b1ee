/* Guesses whether a crowded body's manifold will push in this step. The guess only weights the
 * split of the body's mass: a wrong one slows convergence, and nothing else. */
#ifndef B3SOLVER_STAGES_IDLE_H
#define B3SOLVER_STAGES_IDLE_H

#include "common/bodies.h"

typedef struct manifold_point {
    vec3 anchor_a, anchor_b;
    float separation;
} manifold_point;

MATH vec3 link_position(const solve_view *view, u32 link)
{
    return link == world_link(view) ? vec3_zero() : body_position(view, link & LINK_BODY);
}

/* One of the caller's manifolds, whose count is valid and whose values are not yet checked. */
typedef struct manifold_source {
    GLOBAL const u32 *words;
    bool bullet3;
    u32 count;
    vec3 normal;
    vec3 position_a, position_b; /* for Bullet3's records */
} manifold_source;

MATH manifold_source source_of(const solve_view *view, u32 unit, unit_links links)
{
    bool bullet3 = has_flag(view, SETUP_BULLET3);
    GLOBAL const u32 *words = view->caller.contacts + (size_t)unit * 4 * contact_stride(view);
    quad normal = load_quad(words, bullet3 ? 4 : 1);
    manifold_source source = {words,
                              bullet3,
                              bullet3 ? (u32)normal.w : float_bits(normal.w),
                              quad_xyz(normal),
                              link_position(view, links.a),
                              link_position(view, links.b)};
    return source;
}

MATH manifold_point read_point(const manifold_source *source, u32 i)
{
    if (source->bullet3) {
        quad on_b = load_quad(source->words, i);
        manifold_point point = {vec3_sub(quad_xyz(on_b), source->position_a),
                                vec3_sub(quad_xyz(on_b), source->position_b), on_b.w};
        return point;
    }
    quad from_a = load_quad(source->words, 3 + 2 * i);
    manifold_point point = {quad_xyz(from_a), quad_xyz(load_quad(source->words, 4 + 2 * i)),
                            from_a.w};
    return point;
}

MATH bool unit_is_idle(const solve_view *view, u32 unit, unit_links links)
{
    if (unit >= view->setup->contact_count)
        return false;
    manifold_source source = source_of(view, unit, links);
    body_state a = load_body(view, links.a & LINK_BODY, false);
    body_state b = load_body(view, links.b & LINK_BODY, false);
    for (u32 i = 0; i < source.count; i++) {
        manifold_point point = read_point(&source, i);
        vec3 velocity = vec3_sub(vec3_add_cross(a.linear, a.angular, point.anchor_a),
                                 vec3_add_cross(b.linear, b.angular, point.anchor_b));
        float closing = lesser(vec3_dot(velocity, source.normal), 0.0f);
        if (FMA(closing, view->setup->dt, point.separation) <= 0.0f)
            return false;
        GLOBAL const u32 *warm = view->caller.warm_starts;
        if (warm && bits_float(load_word(warm, (size_t)unit * 4 * NATIVE_WARM_QUADS + i)) > 0.0f)
            return false;
    }
    return true;
}

#endif
