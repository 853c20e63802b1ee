/* The source of every program. The host builds it with three defines:
 *   PROGRAM      which one: see kernel_list.h
 *   LANES        8 or 16 under CPU tuning, else 1
 *   GROUP_LIMIT  a power of two that no work-group exceeds; 1 under CPU tuning
 * and the plain program with RELAYS too, if the device can: see sweep/relay.h. */
#include "kernel_list.h"
#include "manifolds/build.h"
#include "pipeline.h"

#define WORK_PARAMETER(id, field) __global u32 *field,
#define ARRAY_PARAMETER(id, field, name, record, per, uses) __global u32 *field,
#define WORK_VALUE(id, field) field,
#define ARRAY_VALUE(id, field, name, record, per, uses) field + setup.offsets[ARRAY_##id],
#define ENTRY(id, name)                                                                            \
    DEVICE_KERNEL name(const solve_setup setup, u32 value,                                         \
                       WORK_BUFFERS(WORK_PARAMETER) EVERY_CALLER_ARRAY(ARRAY_PARAMETER)            \
                           __local u64 *shared)                                                    \
    {                                                                                              \
        BEGIN_KERNEL();                                                                            \
        solve_view view = {                                                                        \
            &setup,                                                                                \
            get_group_id(0),                                                                       \
            get_num_groups(0),                                                                     \
            value,                                                                                 \
            setup.flags,                                                                           \
            setup.step.integrator,                                                                 \
            true,                                                                                  \
            false,                                                                                 \
            false,                                                                                 \
            false,                                                                                 \
            WORK_BUFFERS(WORK_VALUE){setup.format, EVERY_CALLER_ARRAY(ARRAY_VALUE)}                \
        };                                                                                         \
        name##_body(&view, shared);                                                                \
    }

#if PROGRAM == PROGRAM_OPTIONAL
#include "manifolds/build.cl"
OPTIONAL_KERNELS(ENTRY)
#elif PROGRAM == PROGRAM_GENERAL
GENERAL_KERNELS(ENTRY)
HELD_JOINT_KERNELS(ENTRY)
#elif PROGRAM == PROGRAM_PLAIN
PLAIN_KERNELS(ENTRY)
#elif PROGRAM == PROGRAM_BULLET3
BULLET3_KERNELS(ENTRY)
#else

#include "primitives/bounds.cl"
#include "primitives/fill.cl"
#include "primitives/scan.cl"
#include "primitives/sort.cl"

#ifdef WIDE_GROUPS
#include "schedule/chains.cl"
WIDE_KERNELS(ENTRY)
#else
GENERAL_KERNELS(ENTRY)
ENTRY(CONVERT_COLD_BULLET3, convert_cold_bullet3)
#endif
COMMON_KERNELS(ENTRY)

#endif
