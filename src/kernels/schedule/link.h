/* Finds each unit's two bodies, refusing units whose indices or counts are bad. */
#ifndef B3SOLVER_SCHEDULE_LINK_H
#define B3SOLVER_SCHEDULE_LINK_H

#include "schedule/cell_size.h"
#include "schedule/islands.h"

#define LINK_AHEAD 16 /* manifolds that a CPU asks for early */

/* The value of either kernel: the duties that fall to it. */
#define LINK_JOINS 0x1u  /* the islands */
#define LINK_COUNTS 0x2u /* each body's units */

/* Counts a joint's claim on each of its rows, so that shared ones are found. */
MATH void claim_rows(const solve_view *view, u32 joint)
{
    row_range rows = joint_rows(&view->caller, joint);
    for (u32 i = 0; i < rows.count; i++)
        shared_add(SCRATCH(view, u32, row_claims) + rows.first + i, 1);
}

/* The link for an index of the caller's. Sets `cause` if there is none. */
MATH u32 link_to(const solve_view *view, u32 index, u32 *cause)
{
    bool marked_fixed = is_bullet3(&view->caller) && index >> 31;
    u32 body = marked_fixed ? 0u - index : index;
    if (body >= counts_of(view).bodies) {
        if (index != NONE)
            *cause = CAUSE_BODY_INDEX;
        return world_link(view);
    }
    u32 kind = SCRATCH(view, u32, kinds)[body];
    /* Other units write a moving body, so here it cannot be read as a fixed one. */
    if (marked_fixed && !(kind & KIND_FIXED) && ((kind & KIND_CAUSE) == 0 || index == NONE))
        return world_link(view);
    if (kind & KIND_CAUSE)
        *cause = CAUSE_BAD_BODY;
    return body | (kind & (KIND_FIXED | KIND_KINEMATIC));
}

/* A unit that is not to be solved gets the world at both ends. */
MATH unit_links link_unit(const solve_view *view, u32 unit)
{
    unit_name name = name_of(view, unit);
    unit_ends ends = ends_of_unit(&view->caller, name, counts_of(view).rows);
    if (name.kind == UNIT_JOINT && ends.cause == 0)
        claim_rows(view, name.index);
    u32 cause = ends.cause;
    unit_links links = {link_to(view, ends.a, &cause), link_to(view, ends.b, &cause)};
    if (cause == 0 && links.a == links.b && links.a != world_link(view))
        cause = CAUSE_SAME_BODY;
    if (ends.empty)
        cause = 0;
    if (cause != 0 || ends.empty || (links.a & links.b & LINK_FIXED))
        links.a = links.b = world_link(view);
    SCRATCH(view, u8, causes)[unit] = (u8)cause;
    POOL(view, unit_links, links)[unit] = links;
    sample_size(view, unit, links);
    return links;
}

/* On a CPU a `single` thread does this much faster than several can with atomics on shared cache
 * lines. */
MATH void count_unit(const solve_view *view, unit_links links, bool single)
{
    GLOBAL u32 *degrees = POOL(view, u32, degrees);
    if (single) {
        degrees[links.a & LINK_BODY]++;
        degrees[links.b & LINK_BODY]++;
    } else {
        if (is_owned(links.a))
            shared_add(degrees + links.a, 1);
        if (is_owned(links.b))
            shared_add(degrees + links.b, 1);
    }
}

KERNEL(link_units)
{
    bool single = view->groups * LOCAL_SIZE == 1;
    FOR_EACH (view, unit, counts_of(view).units) {
#ifndef WIDE_GROUPS
        if (unit + LINK_AHEAD < counts_of(view).contacts)
            PREFETCH(manifold_words(&view->caller, unit + LINK_AHEAD) +
                     layout_of(view->caller.format).bodies);
#endif
        unit_links links = link_unit(view, unit);
        if (view->value & LINK_JOINS)
            join_bodies(view, links, single);
        if (view->value & LINK_COUNTS)
            count_unit(view, links, single);
    }
}

/* For groups of one. The last always counts, while the first may join. */
KERNEL(count_units)
{
    u32 units = counts_of(view).units;
    for (u32 unit = 0; (view->value & LINK_JOINS) && view->group == 0 && unit < units; unit++)
        join_bodies(view, POOL(view, unit_links, links)[unit], true);
    for (u32 unit = 0; view->group + 1 == view->groups && unit < units; unit++)
        count_unit(view, POOL(view, unit_links, links)[unit], true);
}

#endif
