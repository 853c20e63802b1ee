/* The order in which units are batched. It depends on their contents alone, never on their place in
 * the input, and a world keeps its order wherever its bodies and the fixed ones are numbered. */
#ifndef B3SOLVER_SCHEDULE_ORDER_H
#define B3SOLVER_SCHEDULE_ORDER_H

#include "work/view.h"

/* A sweep ends with a body's contacts with what is at rest, after those with kinematic bodies.
 * Caught between the two, the body is then held by the ground, and not thrown after a press that
 * draws back. */
MATH sort_entry entry_of_unit(const solve_view *view, u32 unit)
{
    unit_links links = POOL(view, unit_links, links)[unit];
    sort_entry entry = {links.a & LINK_FIXED ? NONE : links.a & LINK_BODY,
                        links.b & LINK_FIXED ? NONE : links.b & LINK_BODY, unit};
    if ((links.a | links.b) & LINK_FIXED) {
        bool is_kinematic = (links.a | links.b) & LINK_KINEMATIC,
             ends_backwards = has_flag(view, SETUP_DRIFT);
        entry.a = fewer(entry.a, entry.b);
        entry.b = is_kinematic == ends_backwards ? NONE : NONE - 1;
    }
    return entry;
}

/* Orders two units of the same moving bodies. 0 means that one is a duplicate of the other. */
MATH int compare_contents(const solve_view *view, u32 x, u32 y)
{
    unit_name of_x = name_of(view, x), of_y = name_of(view, y);
    if (of_x.kind != UNIT_CONTACT || of_y.kind != UNIT_CONTACT || !has_flag(view, SETUP_SORT))
        return x < y ? -1 : 1;
    return compare_manifolds(&view->caller, of_x.index, of_y.index);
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
}

/* A hash that duplicates share. */
MATH u32 unit_digest(const solve_view *view, u32 unit)
{
    unit_name name = name_of(view, unit);
    if (name.kind != UNIT_CONTACT)
        return mixed(0, unit);
    sort_entry entry = entry_of_unit(view, unit);
    return mixed_with_contents(&view->caller, mixed(mixed(0, entry.a), entry.b), name.index);
}

#endif
