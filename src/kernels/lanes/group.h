/* Loops over a launch and over a work-group. On the host a group has one work-item. */
#ifndef B3SOLVER_LANES_GROUP_H
#define B3SOLVER_LANES_GROUP_H

#include "lanes/portable.h"

#if defined(__OPENCL_C_VERSION__) && GROUP_LIMIT > 1
#define WIDE_GROUPS
#define GROUP_BARRIER() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define LOCAL_ID ((u32)get_local_id(0))
#define LOCAL_SIZE ((u32)get_local_size(0))
#else
#define GROUP_BARRIER() ((void)0)
#define LOCAL_ID 0u
#define LOCAL_SIZE 1u
#endif

#if LANES > 1 && defined(__OPENCL_C_VERSION__)
/* The hint keeps Intel's driver from vectorising these again, which takes it minutes. */
#define DEVICE_KERNEL __kernel __attribute__((vec_type_hint(real))) void
#else
#define DEVICE_KERNEL __kernel void
#endif

/* PoCL 7 runs parts of a group of one twice, the second time as work-item 1. */
#ifdef WIDE_GROUPS
#define BEGIN_KERNEL() ((void)0)
#else
#define BEGIN_KERNEL()                                                                             \
    if (get_local_id(0) != 0)                                                                      \
    return
#endif

#ifdef __OPENCL_C_VERSION__
#define LOCAL __local
#else
#define LOCAL
#endif

MATH u32 stretch_start(u32 count, u32 group, u32 groups)
{
    return (u32)((u64)count * group / groups);
}

/* Shares out 0 to count - 1 between a launch's work-items: interleaved on a GPU, which suits its
 * memory, and in stretches on a CPU, which suits its caches. `view` has `group` and `groups`. */
/* NOLINTBEGIN(bugprone-macro-parentheses): `i` is a name to declare */
#ifdef WIDE_GROUPS
#define FOR_EACH(view, i, count)                                                                   \
    for (u32 i = get_global_id(0); i < (count); i += get_global_size(0))
#else
#define FOR_EACH(view, i, count)                                                                   \
    for (u32 i = stretch_start(count, (view)->group, (view)->groups),                              \
             end_of_##i = stretch_start(count, (view)->group + 1, (view)->groups);                 \
         i < end_of_##i; i++)
#endif

#define FOR_EACH_IN_GROUP(i, count) for (u32 i = LOCAL_ID; i < (count); i += LOCAL_SIZE)
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
