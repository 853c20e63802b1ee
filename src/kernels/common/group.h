/* Loops over a launch and over a work-group. The host is one launch of one group of one. */
#ifndef B3SOLVER_COMMON_GROUP_H
#define B3SOLVER_COMMON_GROUP_H

#include "math/portable.h"

/* FOR_EACH shares out 0 to count - 1 between the launch's work-items: in runs on a CPU, which suits
 * its caches, and interleaved on a GPU, which suits its memory. */
#ifndef __OPENCL_C_VERSION__
#define LOCAL
#define FOR_EACH(i, count) for (u32 i = 0; (i) < (count); (i)++)
#elif GROUP_LIMIT == 1
#define LOCAL __local
#define FOR_EACH(i, count)                                                                         \
    for (u32 i = run_start(count, get_global_id(0)),                                               \
             end_of_##i = run_start(count, get_global_id(0) + 1);                                  \
         i < end_of_##i; i++)
MATH u32 run_start(u32 count, size_t item)
{
    return (u32)((u64)count * item / get_global_size(0));
}
#else
#define LOCAL __local
#define FOR_EACH(i, count) for (u32 i = get_global_id(0); i < (count); i += get_global_size(0))
#define WIDE_GROUPS
#endif

#ifdef __OPENCL_C_VERSION__
#define LAUNCH_SIZE get_global_size(0)
#else
#define LAUNCH_SIZE 1u
#endif

#ifdef WIDE_GROUPS
#define GROUP_BARRIER() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define LOCAL_ID ((u32)get_local_id(0))
#define LOCAL_SIZE ((u32)get_local_size(0))
#else
#define GROUP_BARRIER() ((void)0)
#define LOCAL_ID 0u
#define LOCAL_SIZE 1u
#endif

#define FOR_EACH_IN_GROUP(i, count) for (u32 i = LOCAL_ID; (i) < (count); (i) += LOCAL_SIZE)

#endif
