#include "stages/solve.h"

/* Each run of `parts` groups shares `key_count` keys, from `first_key` on. */
#define SWEEP_ARGUMENTS                                                                            \
    WORK_ARGUMENTS, const step_pass pass, u32 first_key, u32 key_count, u32 parts

MATH u32 own_first_key(u32 first_key, u32 key_count, u32 parts)
{
    return first_key + (u32)get_group_id(0) / parts * key_count;
}

MATH void sweep_own_keys(const solve_view *view, sweep s, u32 first_key, u32 key_count, u32 parts)
{
    u32 key = own_first_key(first_key, key_count, parts);
    sweep_keys(view, s, key, key + key_count, (u32)get_group_id(0) % parts, parts, every_body());
}

/* The sweeps of Bullet3's mode. */
__kernel void sweep_rigid(SWEEP_ARGUMENTS)
{
    const solve_view view = WORK_VIEW;
    sweep_own_keys(&view, rigid_sweep(pass), first_key, key_count, parts);
}

/* These two serve calls that have no surfaces and no joints. */
__kernel void sweep_warm(SWEEP_ARGUMENTS)
{
    const solve_view view = WORK_VIEW;
    const sweep s = {{OP_WARM, 0, 0.0f}, false, false};
    sweep_own_keys(&view, s, first_key, key_count, parts);
}

__kernel void sweep_plain(SWEEP_ARGUMENTS)
{
    const solve_view view = WORK_VIEW;
    const sweep s = {{OP_SWEEP, pass.flags, pass.elapsed}, false, false};
    sweep_own_keys(&view, s, first_key, key_count, parts);
}

__kernel void sweep_full(SWEEP_ARGUMENTS)
{
    const solve_view view = WORK_VIEW;
    u32 key = own_first_key(first_key, key_count, parts);
    sweep_keys_in_full(view, setup, pass, key, key + key_count, (u32)get_group_id(0) % parts, parts,
                       every_body());
}

__kernel void sum_crowd_parts(WORK_ARGUMENTS, const step_pass pass)
{
    const solve_view view = WORK_VIEW;
    __local velocity_sum partial[(GROUP_LIMIT + 1) / 2];
    for (u32 part = get_group_id(0); part < STATUS(&view)->crowd_parts; part += get_num_groups(0))
        sum_part(&view, pass, part, partial);
}

__kernel void sum_crowds(WORK_ARGUMENTS, const step_pass pass)
{
    const solve_view view = WORK_VIEW;
    __local velocity_sum partial[(GROUP_LIMIT + 1) / 2];
    solve_crowds(&view, pass, get_group_id(0), get_num_groups(0), every_body(), partial);
}

/* One group ends a pass and begins the next. */
__kernel void between_sweeps(WORK_ARGUMENTS, const step_pass pass, const step_pass next)
{
    const solve_view view = WORK_VIEW;
    __local velocity_sum partial[(GROUP_LIMIT + 1) / 2];
    solve_crowds(&view, pass, 0, 1, every_body(), partial);
    sweep_keys_in_full(view, setup, next, 0, MAX_BATCHES, 0, 1, every_body());
}

__kernel void advance_bodies(WORK_ARGUMENTS, u32 flags)
{
    const solve_view view = WORK_VIEW;
    FOR_EACH (body, setup.body_count)
        advance_body(&view, body, flags);
}

__kernel void tally_impulses(WORK_ARGUMENTS, CALLER_ARGUMENTS, u32 first)
{
    const solve_view view = CALLER_VIEW;
    tally_stage(&view, first);
}

/* A whole step in one launch: see TASK_WHOLE and its kin. */
MATH void do_task(const solve_view *view, u32 task, __local velocity_sum *partial)
{
    bool crossed = STATUS(view)->world_faults & WORLDS_CROSSED;
    step_share share = whole_step();
    if (task == TASK_OWN_WORLDS && !crossed) {
        share.bucket = get_group_id(0);
        share.bodies = bodies_of_bucket(view, share.bucket);
    }
    if (share.bodies.count > 0 && task != (crossed ? TASK_OWN_WORLDS : TASK_CROSSED_WORLDS))
        solve_step(view, share, false, partial);
}

__kernel void solve_alone(WORK_ARGUMENTS, CALLER_ARGUMENTS, u32 task, __local velocity_sum *partial)
{
    const solve_view view = CALLER_VIEW;
    do_task(&view, task, partial);
}

__kernel void solve_plain_alone(WORK_ARGUMENTS, CALLER_ARGUMENTS, u32 task,
                                __local velocity_sum *partial)
{
    const solve_setup known = plain_setup(&setup);
    const solve_view view = CALLER_VIEW_OF(known);
    do_task(&view, task, partial);
}

__kernel void solve_rigid_alone(WORK_ARGUMENTS)
{
    const solve_setup known = rigid_setup(&setup);
    solve_view view = WORK_VIEW;
    view.setup = &known;
    __local velocity_sum partial[(GROUP_LIMIT + 1) / 2];
    solve_step(&view, whole_step(), true, partial);
}
