/* Finds the small islands that are trees, and lists their links.
 *
 * An island is one if its typed joints form no loop, at most one of them has a fixed body, and all
 * its other units are plain manifolds with fixed bodies. The root is its first body, and a body's
 * links are in the order of their batches, so the order of atomics changes only where they lie. */
#ifndef B3SOLVER_TREES_PLANT_H
#define B3SOLVER_TREES_PLANT_H

#include "trees/choose.h"
#include "trees/friction.h"

MATH bool contact_fits_tree(const solve_view *view, u32 slot)
{
    contact c = {0};
    load_contact(view, one_slot(slot), one_slot(slot), NONE, &c);
    const contact_law *law = &c.law;
    bool has_law = has_flag(view, SETUP_MATERIALS) &&
                   ANY(is_soft(law) or has_grain(law) or law->scale_a != 1.0f or
                       law->scale_b != 1.0f or law->most_force <= FLT_MAX);
    return !has_flag(view, SETUP_SPRING) && !has_law && !ANY(c.extra.rolling_arm > 0.0f);
}

MATH bool joint_fits_tree(const solve_view *view, u32 slot)
{
    joint_header header;
    LOAD_JOINT(one_joint(view, slot), JOINT_HEADER, header);
    u32 traits = lane_word(real_bits(header.traits), 0);
    u32 rows = COUNT_ONES(traits & TRAITS_LOCKED) + lane_word(real_bits(header.element_count), 0);
    return !ANY(has_marks(header.marks, MARK_BROKEN)) && rows <= MOST_LINK_ROWS &&
           !(traits & (TRAIT_BREAKS | TRAIT_OF(GEOMETRY_GEAR)));
}

MATH bool unit_fits_tree(const solve_view *view, u32 slot, unit_name name, unit_links links)
{
    if ((links.a | links.b) & LINK_CROWDED)
        return false;
    if (name.kind == UNIT_CONTACT)
        return !is_owned(links.a | links.b) && contact_fits_tree(view, slot);
    return name.kind == UNIT_TYPED_JOINT && joint_fits_tree(view, slot);
}

MATH void list_end(const solve_view *view, u32 link, u32 slot, u32 end, GLOBAL tree_body *census)
{
    if (!is_owned(link))
        return;
    SCRATCH(view, u32, next_ends)
    [2 * slot + end] = shared_swap(&tree_body_of(view, link)->first_end, 2 * slot + end + 1);
    shared_raise(&census->least_body_complement, ~link);
}

/* A unit that does not fit counts as too many. */
KERNEL(list_tree_units)
{
    FOR_EACH (view, slot, counts_of(view).units) {
        SCRATCH(view, u32, slot_links)[slot] = 0;
        unit_links links = {view->keys[slot], view->spare_keys[slot]};
        u32 reference = SCRATCH(view, u32, slot_islands)[slot];
        if ((links.a & links.b & LINK_FIXED) || (reference & ISLAND_LARGE) ||
            !turning_of(view, reference)->in_island)
            continue;
        unit_name name = name_of(view, view->order[slot] & ENTRY_UNIT);
        GLOBAL tree_body *census = tree_body_of(view, reference);
        shared_add(&census->units, unit_fits_tree(view, slot, name, links) ? 1 : MOST_TREE_LINKS);
        if (name.kind == UNIT_TYPED_JOINT)
            shared_add(&census->joints, 1);
        list_end(view, links.a, slot, 0, census);
        list_end(view, links.b, slot, 1, census);
    }
}

MATH u32 batch_of_slot(const solve_view *view, u32 slot)
{
    return view->order[slot] >> ENTRY_BATCH_SHIFT;
}

MATH void start_link(const solve_view *view, u32 root, u32 index, u32 slot, u32 child, u32 parent)
{
    GLOBAL tree_link *link = tree_link_at(view, root + index);
    bool of_contact = index > 0 && (view->order[slot] & ENTRY_UNIT) < counts_of(view).contacts;
    const link_ends ends = {vec3_zero(), child, vec3_zero(), parent, 0, of_contact, 0.0f, 0.0f};
    link->ends = ends;
    link->slip = no_slip();
    link->root = root;
    link->slot = slot;
}

/* Appends the links of one body. Returns the new count, which is past `room` if they did
 * not fit. */
MATH u32 add_children(const solve_view *view, u32 root, u32 parent, u32 count, u32 room)
{
    GLOBAL tree_link *links = tree_link_at(view, root);
    u32 first = count;
    for (u32 entry = tree_body_of(view, links[parent].ends.child)->first_end; entry != 0;) {
        u32 slot = (entry - 1) / 2, end = (entry - 1) % 2;
        entry = SCRATCH(view, u32, next_ends)[2 * slot + end];
        if (slot == links[parent].slot)
            continue;
        if (count == room)
            return room + 1;
        u32 place = count++;
        for (; place > first &&
               batch_of_slot(view, links[place - 1].slot) > batch_of_slot(view, slot);
             place--)
            start_link(view, root, place, links[place - 1].slot, links[place - 1].ends.child,
                       parent);
        start_link(view, root, place, slot, end ? view->keys[slot] : view->spare_keys[slot],
                   parent);
    }
    return count;
}

/* Lists the links breadth first. A loop would list them for ever. Returns whether it is a tree. */
MATH bool grow_tree(const solve_view *view, u32 root, const tree_body *census, u32 bodies)
{
    GLOBAL tree_link *links = tree_link_at(view, root);
    u32 count = 1, room = census->units + 1, moving = 0;
    start_link(view, root, 0, NONE, ~census->least_body_complement, 0);
    for (u32 i = 0; i < count && count <= room; i++) {
        if (!is_owned(links[i].ends.child))
            continue;
        contact_body body = gather_body(view, WIDE_WORD(links[i].ends.child));
        if (!ANY(moves_every_way(&body)))
            return false;
        count = add_children(view, root, i, count, room);
        moving++;
    }
    links->link_count = count;
    return count == room && moving == bodies;
}

/* The links are eliminated from the last to the first. Returns the number of levels. */
MATH u32 level_links(GLOBAL tree_link *links)
{
    for (u32 i = 0; i < links->link_count; i++)
        links[i].level = 0;
    for (u32 i = links->link_count; i-- > 1;) {
        GLOBAL u32 *next_of_parent = &links[links[i].ends.parent].level;
        links[i].level = links[i].level > *next_of_parent ? links[i].level : *next_of_parent;
        *next_of_parent = links[i].level + 1;
    }
    return links->level;
}

MATH void plant_tree(const solve_view *view, u32 reference)
{
    tree_body census = *tree_body_of(view, reference);
    GLOBAL island *own = island_of(view, reference);
    if (census.units < 2 || census.units >= fewer(LINKS_A_JOINT * census.joints, MOST_TREE_LINKS) ||
        census.joints > own->is.seat.bodies)
        return;
    u32 root = shared_add(&STATUS(view)->tree_links, census.units + 1);
    GLOBAL tree_link *links = tree_link_at(view, root);
    if (!grow_tree(view, root, &census, own->is.seat.bodies) || !choose_tree(view, links, own))
        return;
    turning_of(view, reference)->in_island = ISLAND_IS_TREE;
    for (u32 i = 1; i < links->link_count; i++)
        SCRATCH(view, u32, slot_links)[links[i].slot] = root + i;
    GLOBAL tree_bucket *bucket = SCRATCH(view, tree_bucket, bucket_trees) + own->is.seat.bucket;
    links->next_tree = shared_swap(&bucket->first_tree, root + 1);
    shared_add(&bucket->units, census.units);
    shared_raise(&bucket->levels, level_links(links));
}

KERNEL(plant_trees)
{
    FOR_EACH (view, body, counts_of(view).bodies)
        if ((SCRATCH(view, u32, body_islands)[body] & ~ISLAND_HEAP) == body)
            plant_tree(view, body);
}

#endif
