/* Guesses whether a crowded body's manifold will push in this step. The guess only weights the
 * split of the body's mass: a wrong one slows convergence, and nothing else. */
#ifndef B3SOLVER_SWEEP_IDLE_H
#define B3SOLVER_SWEEP_IDLE_H

#include "work/bodies.h"

MATH vec3 link_position(const solve_view *view, u32 link)
{
    return link == world_link(view) ? vec3_zero() : body_position(&view->caller, link & LINK_BODY);
}

MATH manifold_source linked_source(const solve_view *view, u32 index, unit_links links)
{
    return source_of(&view->caller, index, link_position(view, links.a),
                     link_position(view, links.b));
}

MATH bool manifold_is_idle(const solve_view *view, u32 unit, unit_links links)
{
    manifold_source source = linked_source(view, unit, links);
    body_state a = load_body(view, links.a & LINK_BODY);
    body_state b = load_body(view, links.b & LINK_BODY);
    const step_constants *k = &view->setup->step;
    float fall = k->dt * (ABS(k->gravity[0]) + ABS(k->gravity[1]) + ABS(k->gravity[2]));
    for (u32 i = 0; i < source.count; i++) {
        manifold_point point = read_point(&source, i);
        vec3 velocity = vec3_sub(vec3_add_cross(a.linear, a.angular, point.anchor_a),
                                 vec3_add_cross(b.linear, b.angular, point.anchor_b));
        float closing = lesser(vec3_dot(velocity, source.normal), 0.0f) - fall;
        if (FMA(closing, k->dt, point.separation) <= 0.0f)
            return false;
        GLOBAL const u32 *warm = view->caller.warm_starts;
        if (warm && bits_float(load_word(warm, (size_t)unit * 4 * NATIVE_WARM_QUADS + i)) > 0.0f)
            return false;
    }
    return true;
}

#endif
