/* The arguments of the pipeline's kernels. */
#include "common/constraints.h"

/* Every kernel starts with the first of these, and makes its view from them. */
#define WORK_ARGUMENTS                                                                             \
    const solve_setup setup, __global u32 *scratch, __global u32 *pool, __global u32 *keys,        \
        __global u32 *spare_keys, __global u32 *order, __global u32 *spare_order,                  \
        __global const u32 *starts
#define CALLER_ARGUMENTS                                                                           \
    __global u32 *bodies, __global const u32 *inertias, __global u32 *velocities,                  \
        __global const u32 *accelerations, __global const u32 *world_ids,                          \
        __global u32 *pose_changes, __global const u32 *contacts, __global const u32 *surfaces,    \
        __global u32 *warm_starts, __global u32 *impulses, __global const u32 *joints,             \
        __global const u32 *rows, __global u32 *row_warm_starts, __global u32 *row_impulses

/* clang-format off */
#define WORK_VIEW {&setup, scratch, pool, keys, spare_keys, order, spare_order, starts, {0}}
#define CALLER_VIEW CALLER_VIEW_OF(setup)
#define CALLER_VIEW_OF(setup)                                                                      \
    {&setup, scratch, pool, keys, spare_keys, order, spare_order, starts,                          \
     {bodies, inertias, velocities, accelerations, world_ids, pose_changes, contacts, surfaces,    \
      warm_starts, impulses, joints, rows, row_warm_starts, row_impulses}}
/* clang-format on */

/* A kernel that serves only some calls points its view at a copy of the setup in which what it
 * knows of them is constant. The compiler then sheds the code for the rest. */
MATH solve_setup plain_setup(const solve_setup *setup)
{
    solve_setup known = *setup;
    known.flags &= ~(SETUP_SURFACES | SETUP_JOINTS);
    return known;
}

/* Bullet3's mode with no warm start. */
MATH solve_setup rigid_setup(const solve_setup *setup)
{
    solve_setup known = plain_setup(setup);
    known.flags = (known.flags | SETUP_BULLET3) & ~(SETUP_TRAVEL | SETUP_NOTES);
    known.step.bullet3 = 1;
    known.step.warm = 0;
    known.record_quads = PART_BOUNCE;
    return known;
}
