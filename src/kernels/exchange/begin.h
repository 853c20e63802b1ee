/* Starts the first substep: finds the loads on the bodies, and gives them gravity and their own
 * accelerations. */
#ifndef B3SOLVER_EXCHANGE_BEGIN_H
#define B3SOLVER_EXCHANGE_BEGIN_H

#include "sweep/bodies.h"

MATH void raise_word(GLOBAL u32 *word, u32 value, bool single)
{
    if (single)
        *word = value > *word ? value : *word;
    else if (value != 0)
        shared_max(word, value);
}

MATH void raise_load(const solve_view *view, u32 link, body_load load, bool single)
{
    GLOBAL body_load *of_body = POOL(view, body_load, loads) + (link & LINK_BODY);
    if (is_owned(link)) {
        raise_word(&of_body->above, load.above, single);
        raise_word(&of_body->below, load.below, single);
    }
}

MATH void note_loads(const solve_view *view, u32 unit, unit_links links, bool single)
{
    size_t first = (size_t)unit * NATIVE_WARM_QUADS;
    fquad last = load_quad(view->caller.warm_starts, first + 3);
    float internal[5] = {load_quad(view->caller.warm_starts, first + 2).w, last.x, last.y, last.z,
                         last.w};
    if (!is_finite(internal[0]) || !quad_is_finite(last))
        return;
    body_load on_a, on_b;
    manifold_loads(internal, &on_a, &on_b);
    raise_load(view, links.a, on_a, single);
    raise_load(view, links.b, on_b, single);
}

KERNEL(gather_loads)
{
    FOR_EACH (view, unit, view->setup->count.contacts)
        note_loads(view, unit, POOL(view, unit_links, links)[unit], view->groups * LOCAL_SIZE == 1);
}

/* Starts the first substep, once the loads on the body are known. */
MATH void begin_body(const solve_view *view, u32 body)
{
    const step_constants *k = &view->setup->step;
    body_state state = load_body(view, body, false);
    body_load load = {0, 0};
    if (k->ballast)
        load = POOL(view, body_load, loads)[body];
    GLOBAL const u32 *accelerations = view->caller.accelerations;
    body_start start = body_begin(k, &state, read_motion(accelerations, body, 0),
                                  read_motion(accelerations, body, 1), load);
    store_motion(view, body, &state);
    store_start(view, body, &start);
}

KERNEL(begin_bodies)
{
    FOR_EACH (view, body, view->setup->count.bodies)
        begin_body(view, body);
}

#endif
