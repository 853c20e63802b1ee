/* All the memory that a stage's shared code works on. */
#ifndef B3SOLVER_COMMON_VIEW_H
#define B3SOLVER_COMMON_VIEW_H

#include "common/group.h"
#include "common/lanes.h"
#include "common/layout.h"

/* The caller's arrays, as words; null where absent. Bullet3's bodies and contacts take the place of
 * the native ones. */
typedef struct caller_arrays {
    GLOBAL u32 *bodies;
    GLOBAL const u32 *inertias;
    GLOBAL u32 *velocities;
    GLOBAL const u32 *accelerations;
    GLOBAL const u32 *world_ids;
    GLOBAL u32 *pose_changes;
    GLOBAL const u32 *contacts;
    GLOBAL const u32 *surfaces;
    GLOBAL u32 *warm_starts;
    GLOBAL u32 *impulses;
    GLOBAL const u32 *joints;
    GLOBAL const u32 *rows;
    GLOBAL u32 *row_warm_starts;
    GLOBAL u32 *row_impulses;
} caller_arrays;

typedef struct solve_view {
    const solve_setup *setup;
    GLOBAL u32 *scratch;
    GLOBAL u32 *pool;
    /* The four sides of the radix sort. `keys` has each unit's key until the units are grouped.
     * After that the four hold the slots' heads: see heads.h. */
    GLOBAL u32 *keys, *spare_keys, *order, *spare_order;
    GLOBAL const u32 *starts; /* a key's first slot, once grouped */
    caller_arrays caller;
} solve_view;

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define SCRATCH(view, type, name)                                                                  \
    ((GLOBAL type *)((view)->scratch + 4 * (size_t)(view)->setup->scratch.name))
#define POOL(view, type, name)                                                                     \
    ((GLOBAL type *)((view)->pool + 4 * (size_t)(view)->setup->pool.name))
/* NOLINTEND(bugprone-macro-parentheses) */
#define STATUS(view) ((GLOBAL solve_status *)(view)->scratch)

/* Sizes of the caller's records, in quads. */
#define NATIVE_BODY_QUADS 3
#define NATIVE_MOTION_QUADS 2
#define NATIVE_CONTACT_QUADS 11
#define NATIVE_SURFACE_QUADS 2
#define NATIVE_WARM_QUADS 4
#define NATIVE_IMPULSE_QUADS 3
#define NATIVE_ROW_QUADS 5
#define BULLET3_BODY_QUADS 5
#define BULLET3_INERTIA_QUADS 6
#define BULLET3_CONTACT_QUADS 7

MATH bool has_flag(const solve_view *view, u32 flag)
{
    return (view->setup->flags & flag) != 0;
}

MATH bool is_owned(u32 link)
{
    return (link & LINK_NOT_OWNED) == 0;
}

/* The link to the body of zeros that stands for the world. */
MATH u32 world_link(const solve_view *view)
{
    return view->setup->body_count | LINK_FIXED;
}

MATH slot_range slots_of_keys(const solve_view *view, u32 key, u32 end_key)
{
    slot_range range = {view->starts[key], view->starts[end_key]};
    return range;
}

MATH u32 body_stride(const solve_view *view)
{
    return has_flag(view, SETUP_BULLET3) ? BULLET3_BODY_QUADS : NATIVE_BODY_QUADS;
}

MATH u32 contact_stride(const solve_view *view)
{
    return has_flag(view, SETUP_BULLET3) ? BULLET3_CONTACT_QUADS : NATIVE_CONTACT_QUADS;
}

MATH vec3 body_position(const solve_view *view, u32 body)
{
    return quad_xyz(load_quad(view->caller.bodies, (size_t)body * body_stride(view)));
}

MATH u32 body_world(const solve_view *view, u32 body)
{
    return view->caller.world_ids ? view->caller.world_ids[body] : 0;
}

/* The rows of the joint that is this unit. */
typedef struct row_range {
    u32 first, count;
} row_range;

MATH row_range joint_rows(const solve_view *view, u32 unit)
{
    quad joint = load_quad(view->caller.joints, unit - view->setup->contact_count);
    row_range range = {float_bits(joint.z), float_bits(joint.w)};
    return range;
}

#endif
