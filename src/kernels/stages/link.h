/* Finds each unit's two bodies, refusing units whose indices or counts are bad. */
#ifndef B3SOLVER_STAGES_LINK_H
#define B3SOLVER_STAGES_LINK_H

#include "math/ballast.h"
#include "stages/cell_size.h"

#define MAX_JOINT_ROWS 64u

typedef struct unit_head {
    u32 a, b; /* as the caller wrote them */
    u32 cause;
    bool empty;
} unit_head;

MATH unit_head native_contact_head(const solve_view *view, u32 unit)
{
    size_t first = (size_t)unit * NATIVE_CONTACT_QUADS;
    quad indices = load_quad(view->caller.contacts, first);
    u32 count = load_word(view->caller.contacts, 4 * first + 7);
    unit_head head = {float_bits(indices.x), float_bits(indices.y),
                      count > 4 ? CAUSE_POINT_COUNT : 0, count == 0};
    return head;
}

MATH unit_head bullet3_contact_head(const solve_view *view, u32 unit)
{
    size_t first = (size_t)unit * BULLET3_CONTACT_QUADS;
    quad indices = load_quad(view->caller.contacts, first + 5);
    float count = bits_float(load_word(view->caller.contacts, 4 * first + 19));
    bool whole = count >= 0.0f && count <= 4.0f && count == (float)(i32)count;
    unit_head head = {float_bits(indices.z), float_bits(indices.w), whole ? 0 : CAUSE_POINT_COUNT,
                      count == 0.0f};
    return head;
}

MATH unit_head joint_head(const solve_view *view, u32 unit)
{
    quad joint = load_quad(view->caller.joints, unit - view->setup->contact_count);
    row_range rows = joint_rows(view, unit);
    u32 total = view->setup->row_count;
    bool fits =
        rows.count <= MAX_JOINT_ROWS && rows.first <= total && rows.count <= total - rows.first;
    unit_head head = {float_bits(joint.x), float_bits(joint.y), fits ? 0 : CAUSE_ROW_RANGE,
                      rows.count == 0};
    for (u32 i = 0; fits && i < rows.count; i++)
        shared_add(SCRATCH(view, u32, row_claims) + rows.first + i, 1);
    return head;
}

/* The link for an index of the caller's. Sets `cause` if there is none. */
MATH u32 link_to(const solve_view *view, u32 index, u32 *cause)
{
    bool marked_fixed = has_flag(view, SETUP_BULLET3) && index >> 31;
    u32 body = marked_fixed ? 0u - index : index;
    if (body >= view->setup->body_count) {
        if (index != NONE)
            *cause = CAUSE_BODY_INDEX;
        return world_link(view);
    }
    u32 kind = SCRATCH(view, u32, kinds)[body];
    /* Other units write a moving body, so here it cannot be read as a fixed one. */
    if (marked_fixed && kind != KIND_FIXED && ((kind & KIND_CAUSE) == 0 || index == NONE))
        return world_link(view);
    if (kind & KIND_CAUSE)
        *cause = CAUSE_BAD_BODY;
    return body | (kind & KIND_FIXED);
}

/* A unit that is not to be solved gets the world at both ends. */
MATH unit_links link_unit(const solve_view *view, u32 unit)
{
    unit_head head = unit >= view->setup->contact_count ? joint_head(view, unit)
                     : has_flag(view, SETUP_BULLET3)    ? bullet3_contact_head(view, unit)
                                                        : native_contact_head(view, unit);
    u32 cause = head.cause;
    unit_links links = {link_to(view, head.a, &cause), link_to(view, head.b, &cause)};
    if (cause == 0 && links.a == links.b && links.a != world_link(view))
        cause = CAUSE_SAME_BODY;
    if (head.empty)
        cause = 0;
    if (cause != 0 || head.empty || (links.a & links.b & LINK_FIXED))
        links.a = links.b = world_link(view);
    SCRATCH(view, u8, causes)[unit] = (u8)cause;
    POOL(view, unit_links, links)[unit] = links;
    sample_size(view, unit, links);
    return links;
}

MATH void raise_word(GLOBAL u32 *word, u32 value, bool alone)
{
    if (alone)
        *word = value > *word ? value : *word;
    else if (value != 0)
        shared_max(word, value);
}

MATH void raise_load(const solve_view *view, u32 link, body_load load, bool alone)
{
    GLOBAL body_load *of_body = POOL(view, body_load, loads) + (link & LINK_BODY);
    if (is_owned(link)) {
        raise_word(&of_body->above, load.above, alone);
        raise_word(&of_body->below, load.below, alone);
    }
}

/* Adds a unit to its bodies' degrees and loads. On a CPU one thread `alone` does this much faster
 * than several can with atomics on shared cache lines. */
MATH void count_unit(const solve_view *view, u32 unit, unit_links links, bool alone)
{
    GLOBAL u32 *degrees = POOL(view, u32, degrees);
    if (alone) {
        degrees[links.a & LINK_BODY]++;
        degrees[links.b & LINK_BODY]++;
    } else {
        if (is_owned(links.a))
            shared_add(degrees + links.a, 1);
        if (is_owned(links.b))
            shared_add(degrees + links.b, 1);
    }
    if (!view->setup->step.ballast || !view->caller.warm_starts ||
        unit >= view->setup->contact_count)
        return;
    size_t first = (size_t)unit * NATIVE_WARM_QUADS;
    quad last = load_quad(view->caller.warm_starts, first + 3);
    float internal[5] = {load_quad(view->caller.warm_starts, first + 2).w, last.x, last.y, last.z,
                         last.w};
    if (!is_finite(internal[0]) || !quad_is_finite(last))
        return;
    body_load on_a, on_b;
    manifold_loads(internal, &on_a, &on_b);
    raise_load(view, links.a, on_a, alone);
    raise_load(view, links.b, on_b, alone);
}

#endif
