/* Where trees are in the scratch. */
#ifndef B3SOLVER_TREES_MEMORY_H
#define B3SOLVER_TREES_MEMORY_H

#include "trees/eliminate.h"
#include "work/heads.h"

/* A tree may have so many links for each of its joints. That bounds the memory, whatever else the
 * call holds. */
#define LINKS_A_JOINT 3
#define LINK_QUADS (WORDS_OF(tree_link) / 4)

/* These two start as zeros. */
typedef struct tree_body {
    u32 first_end; /* of a list of its units, each as slot * 2 + end + 1 */
    /* At an island's root. */
    u32 units, joints;
    u32 least_body_complement;
} tree_body;

typedef struct tree_bucket {
    u32 first_tree; /* its place, plus 1 */
    u32 units;      /* that are in trees */
    u32 levels;     /* the most that one has */
    u32 round;      /* the name of the latest that a tree has asked for: see rounds.h */
} tree_bucket;

MATH GLOBAL tree_body *tree_body_of(const solve_view *view, u32 link)
{
    return SCRATCH(view, tree_body, tree_bodies) + (link & LINK_BODY);
}

MATH GLOBAL tree_link *tree_link_at(const solve_view *view, u32 place)
{
    return SCRATCH(view, tree_link, tree_links) + place;
}

MATH GLOBAL tree_link *link_in_lane(const solve_view *view, wu32 quads, u32 lane)
{
    return (GLOBAL tree_link *)(SCRATCH(view, u32, tree_links) +
                                4 * (size_t)lane_word(quads, lane));
}

MATH u32 trees_further(const solve_view *view, u32 tree, u32 count)
{
    for (; count > 0 && tree != 0; count--)
        tree = tree_link_at(view, tree - 1)->next_tree;
    return tree;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): `tree` is a name to declare */
#define FOR_EACH_TREE(view, tree, first)                                                           \
    for (u32 tree = trees_further(view, first, LOCAL_ID); tree != 0;                               \
         tree = trees_further(view, tree, LOCAL_SIZE))
/* NOLINTEND(bugprone-macro-parentheses) */

MATH vec3 vector_in_lane(wvec3 v, u32 lane)
{
    return vec3_make(lane_float(v.x, lane), lane_float(v.y, lane), lane_float(v.z, lane));
}

#endif
