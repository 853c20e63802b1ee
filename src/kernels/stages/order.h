/* The order in which units are batched. It depends on their contents alone, never on their place in
 * the input, and a world keeps its order wherever its bodies and the fixed ones are numbered. */
#ifndef B3SOLVER_STAGES_ORDER_H
#define B3SOLVER_STAGES_ORDER_H

#include "stages/crowd_shares.h"

MATH bool is_kinematic(const solve_view *view, u32 link)
{
    if (!(link & LINK_FIXED))
        return false;
    body_state body = load_body(view, link & LINK_BODY, false);
    return vec3_dot(body.linear, body.linear) + vec3_dot(body.angular, body.angular) > 0.0f;
}

/* A body meets kinematic bodies before those at rest. Caught between the two, it then ends the
 * step held by the ground, and is not thrown after a press that draws back. */
MATH sort_entry entry_of_unit(const solve_view *view, u32 unit)
{
    unit_links links = POOL(view, unit_links, links)[unit];
    sort_entry entry = {links.a & LINK_FIXED ? NONE : links.a & LINK_BODY,
                        links.b & LINK_FIXED ? NONE : links.b & LINK_BODY, unit};
    if (is_kinematic(view, links.a) || is_kinematic(view, links.b)) {
        entry.a = fewer(entry.a, entry.b);
        entry.b = NONE - 1;
    }
    return entry;
}

MATH int compare_words(GLOBAL const u32 *x, GLOBAL const u32 *y, u32 first, u32 count)
{
    for (u32 i = first; i < first + count; i++) {
        u32 of_x = load_word(x, i);
        u32 of_y = load_word(y, i);
        if (of_x != of_y)
            return of_x < of_y ? -1 : 1;
    }
    return 0;
}

/* Children; normal, count and materials; the points in use; the surface; the bodies. */
OUTLINED int compare_native(GLOBAL const u32 *contacts, GLOBAL const u32 *surfaces, u32 unit_x,
                            u32 unit_y)
{
    GLOBAL const u32 *x = contacts + (size_t)unit_x * 4 * NATIVE_CONTACT_QUADS;
    GLOBAL const u32 *y = contacts + (size_t)unit_y * 4 * NATIVE_CONTACT_QUADS;
    int order = compare_words(x, y, 2, 8);
    for (u32 point = 0; order == 0 && point < load_word(x, 7); point++)
        order = compare_words(x, y, 12 + 8 * point, 7);
    if (order == 0 && surfaces)
        order = compare_words(surfaces + (size_t)unit_x * 4 * NATIVE_SURFACE_QUADS,
                              surfaces + (size_t)unit_y * 4 * NATIVE_SURFACE_QUADS, 0, 5);
    return order != 0 ? order : compare_words(x, y, 0, 2);
}

OUTLINED int compare_bullet3(GLOBAL const u32 *contacts, u32 unit_x, u32 unit_y)
{
    GLOBAL const u32 *x = contacts + (size_t)unit_x * 4 * BULLET3_CONTACT_QUADS;
    GLOBAL const u32 *y = contacts + (size_t)unit_y * 4 * BULLET3_CONTACT_QUADS;
    int order = compare_words(x, y, 24, 2);
    if (order == 0)
        order = compare_words(x, y, 16, 5);
    if (order == 0)
        order = compare_words(x, y, 0, 4 * (u32)bits_float(load_word(x, 19)));
    return order != 0 ? order : compare_words(x, y, 22, 2);
}

/* Orders two units of the same moving bodies. 0 means that one is a duplicate of the other. */
MATH int compare_contents(const solve_view *view, u32 x, u32 y)
{
    u32 contact_count = view->setup->contact_count;
    if (x >= contact_count || y >= contact_count || !has_flag(view, SETUP_SORT))
        return x < y ? -1 : 1;
    if (has_flag(view, SETUP_BULLET3))
        return compare_bullet3(view->caller.contacts, x, y);
    return compare_native(view->caller.contacts, view->caller.surfaces, x, y);
}

MATH bool same_bodies(sort_entry x, sort_entry y)
{
    return x.a == y.a && x.b == y.b;
}

MATH bool comes_before(const solve_view *view, sort_entry x, sort_entry y)
{
    u64 key_x = (u64)x.a << 32 | x.b;
    u64 key_y = (u64)y.a << 32 | y.b;
    if (key_x != key_y)
        return key_x < key_y;
    int order = compare_contents(view, x.unit, y.unit);
    return order != 0 ? order < 0 : x.unit < y.unit;
}

MATH bool is_duplicate(const solve_view *view, sort_entry earlier, sort_entry later)
{
    return same_bodies(earlier, later) && compare_contents(view, earlier.unit, later.unit) == 0;
}

/* It keeps its batch and slot, and is converted to a constraint that does nothing. */
MATH void leave_out_duplicate(const solve_view *view, u32 unit)
{
    SCRATCH(view, u8, causes)[unit] = CAUSE_DUPLICATE;
    count_crowd_shares(view, POOL(view, unit_links, links)[unit], NONE);
}

/* A hash that duplicates share. */
MATH u32 unit_digest(const solve_view *view, u32 unit)
{
    if (unit >= view->setup->contact_count)
        return mixed(0, unit);
    bool bullet3 = has_flag(view, SETUP_BULLET3);
    size_t first = (size_t)unit * contact_stride(view);
    quad point = load_quad(view->caller.contacts, first + (bullet3 ? 0 : 3));
    size_t children = 4 * first + (bullet3 ? 24 : 2);
    sort_entry entry = entry_of_unit(view, unit);
    u32 hash = mixed(mixed(0, entry.a), entry.b);
    hash = mixed(mixed(hash, load_word(view->caller.contacts, children)),
                 load_word(view->caller.contacts, children + 1));
    return mixed(mixed(mixed(hash, float_bits(point.x)), float_bits(point.y)), float_bits(point.z));
}

#endif
