/* Counts the records that were left out. */
#ifndef B3SOLVER_EXCHANGE_FAULTS_H
#define B3SOLVER_EXCHANGE_FAULTS_H

#include "work/bodies.h"

MATH void add_fault(GLOBAL fault_list *list, u32 kind, u32 first, u32 count)
{
    shared_raise(&list->any, 1);
    shared_add(list->counts + kind, count);
    shared_max(list->first + kind, first);
}

/* `count` records from `index` on. The first bad solve also keeps them for those that follow. */
MATH void report_bad(const solve_view *view, u32 kind, u32 index, u32 cause, u32 count)
{
    u32 first = ~(index << CAUSE_BITS | cause);
    if (count > 0)
        add_fault(&STATUS(view)->faults, kind, first, count);
    if (count > 0 && !STATUS(view)->earlier_faults.any)
        add_fault((GLOBAL fault_list *)view->faults, kind, first, count);
}

MATH u32 room_for(const solve_view *view, u32 kind)
{
    problem_size room = view->setup->capacity;
    return kind == BAD_BODIES     ? room.bodies
           : kind == BAD_CONTACTS ? room.contacts
           : kind == BAD_JOINTS   ? room.units - room.contacts - room.typed_joints
           : kind == BAD_ROWS     ? room.rows
                                  : room.typed_joints;
}

/* Few enough that sums cannot wrap. A step of no time has only bodies. */
MATH u32 records_past_capacity(const solve_view *view, u32 kind)
{
    if (!view->caller.counts || (kind != BAD_BODIES && !moves_bodies(view)))
        return 0;
    u32 word = kind == BAD_ROWS           ? COUNT_OF_ROWS
               : kind == BAD_TYPED_JOINTS ? COUNT_OF_TYPED_JOINTS
                                          : kind;
    u32 given = load_word(view->caller.counts, word);
    return fewer(given - fewer(given, room_for(view, kind)), 1u << 30);
}

/* After the step: why the body is left out, or 0. */
MATH u32 cause_of_body(const solve_view *view, u32 body, const body_state *state)
{
    u32 cause = SCRATCH(view, u32, kinds)[body] & KIND_CAUSE;
    bool is_sound = vec3_is_finite(state->linear) && vec3_is_finite(state->angular);
    return cause != 0 || is_sound ? cause : CAUSE_OVERFLOW;
}

MATH pose_change pose_change_out(const solve_view *view, u32 body, u32 cause)
{
    pose_change pose = cause == 0 && moves_bodies(view) ? load_pose(view, body) : no_change();
    if (!vec3_is_finite(pose.translation) ||
        !quad_is_finite(quad_make(pose.rotation.axis, pose.rotation.w)))
        pose = no_change();
    return pose;
}

#endif
