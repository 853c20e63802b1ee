/* Every kernel, by the program that holds it. A row gives KERNEL_X for the function `name`.
 *
 * A device builds a program when a call first needs it. Where a group has one work-item, a call
 * needs nearly every kernel, so there the common program has all but the optional ones. */
#ifndef B3SOLVER_KERNEL_LIST_H
#define B3SOLVER_KERNEL_LIST_H

#define PROGRAM_COMMON 0
#define PROGRAM_GENERAL 1
#define PROGRAM_PLAIN 2
#define PROGRAM_BULLET3 3
#define PROGRAM_OPTIONAL 4
#define PROGRAM_COUNT 5

/* clang-format off */
/* These are in the common program. They have parameters of their own, and the host has other code
 * for them. */
#define PRIMITIVE_KERNELS(ROW)                                                                     \
    ROW(FILL, fill_words)                                                                          \
    ROW(FIND_BOUNDS, find_bounds)                                                                  \
    ROW(SCAN_SUM, scan_sum)                                                                        \
    ROW(SCAN_WRITE, scan_write)                                                                    \
    ROW(SORT_ALONE, sort_alone)                                                                    \
    ROW(SORT_COUNT, sort_count)                                                                    \
    ROW(SORT_SCAN_TABLE, sort_scan_table)                                                          \
    ROW(SORT_SCATTER, sort_scatter)

/* Likewise, but in the optional program. */
#define MANIFOLD_KERNELS(ROW) ROW(BUILD_MANIFOLDS, build_manifolds)

/* All the others are defined with KERNEL(name). */
#define OPTIONAL_KERNELS(ROW)                                                                      \
    ROW(CACHE_INDEX, cache_index_entries)                                                          \
    ROW(CACHE_MATCH, cache_match)                                                                  \
    ROW(CACHE_SHARE, cache_share)                                                                  \
    ROW(CACHE_STORE, cache_store)                                                                  \
    ROW(CACHE_FORGET, cache_forget_world)                                                          \
    ROW(FINISH_BODIES, finish_bodies)

#define COMMON_KERNELS(ROW)                                                                        \
    ROW(LOAD_BODIES, load_bodies)                                                                  \
    ROW(LINK_UNITS, link_units)                                                                    \
    ROW(COUNT_UNITS, count_units)                                                                  \
    ROW(SIZE_ISLANDS, size_islands)                                                                \
    ROW(PLACE_BODIES, place_bodies)                                                                \
    ROW(INDEX_UNITS, index_units)                                                                  \
    ROW(RANK_GLOBAL_UNITS, rank_global_units)                                                      \
    ROW(BATCH_GLOBAL_ROUND, batch_global_round)                                                    \
    ROW(FINISH_GLOBAL_BATCHES, finish_global_batches)                                              \
    ROW(BATCH_BUCKETS, batch_buckets)                                                              \
    ROW(SHARE_CROWDS, share_crowds)                                                                \
    ROW(PLACE_JOINT_TILES, place_joint_tiles)                                                      \
    ROW(BEGIN_BODIES, begin_bodies)                                                                \
    ROW(MEASURE_RESIDUAL, measure_residual)

/* In the common program, but only for wide groups. */
#define WIDE_KERNELS(ROW)                                                                          \
    ROW(CLOSE_KEYS, close_keys)                                                                    \
    ROW(PLACE_UNITS, place_units)                                                                  \
    ROW(INDEX_AND_CLOSE_KEYS, index_and_close_keys)                                                \
    ROW(BATCH_AND_SHARE, batch_and_share)

/* These serve any call. The next two lists have copies for some calls, which need fewer
 * registers. */
#define GENERAL_KERNELS(ROW)                                                                       \
    ROW(CONVERT_UNITS, convert_units)                                                              \
    ROW(LIST_TREE_UNITS, list_tree_units)                                                          \
    ROW(PLANT_TREES, plant_trees)                                                                  \
    ROW(SOLVE_STEP, solve_step)                                                                    \
    ROW(STORE_RESULTS, store_results)

/* In the general program, but only for wide groups. */
#define HELD_JOINT_KERNELS(ROW) ROW(SOLVE_HELD_JOINTS, solve_held_joints)

#define BULLET3_KERNELS(ROW)                                                                       \
    ROW(CONVERT_COLD_BULLET3, convert_cold_bullet3)                                                \
    ROW(SOLVE_COLD_BULLET3, solve_cold_bullet3)                                                    \
    ROW(SOLVE_QUIET_BULLET3, solve_quiet_bullet3)                                                  \
    ROW(STORE_BULLET3_RESULTS, store_bullet3_results)

#define PLAIN_KERNELS(ROW)                                                                         \
    ROW(CONVERT_PLAIN_UNITS, convert_plain_units)                                                  \
    ROW(SOLVE_HELD_ISLANDS, solve_held_islands)                                                    \
    ROW(SOLVE_PLAIN_STEP, solve_plain_step)                                                        \
    ROW(STORE_PLAIN_RESULTS, store_plain_results)
/* clang-format on */

#define HOST_KERNELS(ROW) OPTIONAL_KERNELS(ROW) COMMON_KERNELS(ROW) GENERAL_KERNELS(ROW)
#define EVERY_KERNEL(ROW)                                                                          \
    PRIMITIVE_KERNELS(ROW)                                                                         \
    MANIFOLD_KERNELS(ROW)                                                                          \
    HOST_KERNELS(ROW)                                                                              \
    BULLET3_KERNELS(ROW) PLAIN_KERNELS(ROW) HELD_JOINT_KERNELS(ROW) WIDE_KERNELS(ROW)

#endif
