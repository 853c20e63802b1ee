#include "stages/solve.h"

/* Each run of `parts` groups shares `key_count` keys, from `first_key` on. */
#define SWEEP_ARGUMENTS                                                                            \
    WORK_ARGUMENTS, __global u32 *order, __global const u32 *starts, const step_pass pass,         \
        u32 first_key, u32 key_count, u32 parts

MATH void sweep_own_keys(const solve_view *view, sweep s, u32 first_key, u32 key_count, u32 parts)
{
    u32 group = get_group_id(0);
    u32 key = first_key + group / parts * key_count;
    sweep_keys(view, s, key, key + key_count, group % parts, parts);
}

/* The sweeps of Bullet3's mode. */
__kernel void sweep_rigid(SWEEP_ARGUMENTS)
{
    const solve_view view = WORK_VIEW(0, order, starts);
    sweep_own_keys(&view, rigid_sweep(pass), first_key, key_count, parts);
}

/* These two serve calls that have no surfaces and no joints. */
__kernel void sweep_warm(SWEEP_ARGUMENTS)
{
    const solve_view view = WORK_VIEW(0, order, starts);
    const sweep s = {{OP_WARM, 0, 0.0f}, false, false};
    sweep_own_keys(&view, s, first_key, key_count, parts);
}

__kernel void sweep_plain(SWEEP_ARGUMENTS)
{
    const solve_view view = WORK_VIEW(0, order, starts);
    const sweep s = {{OP_SWEEP, pass.flags, pass.elapsed}, false, false};
    sweep_own_keys(&view, s, first_key, key_count, parts);
}

__kernel void sweep_full(SWEEP_ARGUMENTS)
{
    const solve_view view = WORK_VIEW(0, order, starts);
    sweep_own_keys(&view, full_sweep(&view, pass), first_key, key_count, parts);
}

__kernel void sum_crowds(WORK_ARGUMENTS, const step_pass pass)
{
    const solve_view view = WORK_VIEW(0, 0, 0);
    __local velocity_sum partial[(GROUP_LIMIT + 1) / 2];
    solve_crowds(&view, pass, get_group_id(0), get_num_groups(0), partial);
}

/* One group ends a pass and begins the next. */
__kernel void between_sweeps(WORK_ARGUMENTS, __global u32 *order, __global const u32 *starts,
                             const step_pass pass, const step_pass next)
{
    const solve_view view = WORK_VIEW(0, order, starts);
    __local velocity_sum partial[(GROUP_LIMIT + 1) / 2];
    solve_crowds(&view, pass, 0, 1, partial);
    sweep_keys(&view, full_sweep(&view, next), 0, MAX_BATCHES, 0, 1);
}

__kernel void advance_bodies(WORK_ARGUMENTS, u32 flags)
{
    const solve_view view = WORK_VIEW(0, 0, 0);
    advance_stage(&view, flags);
}

__kernel void tally_impulses(WORK_ARGUMENTS, CALLER_ARGUMENTS, u32 first)
{
    const solve_view view = CALLER_VIEW(0, 0, 0);
    tally_stage(&view, first);
}

/* The whole step in one launch of one group, for problems so small that launches are the cost. */
__kernel void solve_alone(WORK_ARGUMENTS, CALLER_ARGUMENTS, __global u32 *order,
                          __global const u32 *starts)
{
    const solve_view view = CALLER_VIEW(0, order, starts);
    __local velocity_sum partial[(GROUP_LIMIT + 1) / 2];
    solve_step(&view, false, partial);
}

__kernel void solve_rigid_alone(WORK_ARGUMENTS, __global u32 *order, __global const u32 *starts)
{
    const solve_view view = WORK_VIEW(0, order, starts);
    __local velocity_sum partial[(GROUP_LIMIT + 1) / 2];
    solve_step(&view, true, partial);
}
