/* A pass's visit to one typed joint. */
#ifndef B3SOLVER_SWEEP_VISIT_TYPED_JOINTS_H
#define B3SOLVER_SWEEP_VISIT_TYPED_JOINTS_H

#include "physics/joint.h"
#include "physics/joint_place.h"
#include "sweep/crowd_shares.h"

MATH GLOBAL typed_joint *typed_joint_of(const solve_view *view, u32 index)
{
    return SCRATCH(view, typed_joint, typed_joints) + index;
}

SHARED_CODE joint_news visit_typed_joint(const solve_view *view, step_pass pass,
                                         const row_time *time, unit_links links, u32 index,
                                         body_state *a, body_state *b)
{
    const step_constants *k = &view->setup->step;
    GLOBAL typed_joint *joint = typed_joint_of(view, index);
    joint_news news = {0.0f, false};
    if (joint->marks & MARK_BROKEN)
        return news;
    joint_jacobian jacobian = joint->jacobian;
    if ((pass.flags & SWEEP_FOLLOWS) && (joint->marks & MARK_MOVED))
        joint_follow(k, time, joint, &jacobian, load_move(view, links.a, a, time->h),
                     load_move(view, links.b, b, time->h));
    if (pass.kind == PASS_WARM) {
        joint_open_substep(joint, &jacobian, time);
        joint_end end_a = end_in_substep(view, links.a, a, pass.substep, time->h);
        joint_end end_b = end_in_substep(view, links.b, b, pass.substep, time->h);
        place_joint(k, joint, time, pass.substep == 0 ? time->kept * time->h : time->kept,
                    pass.substep == 0 ? 0.0f : time->h, &end_a, a, &end_b, b);
        jacobian = joint->jacobian;
        axis_values carried = joint->impulse.axes;
        joint_push(&jacobian, &carried, 1.0f, a, b);
    } else if (pass.kind == PASS_LOOK) {
        news = joint_begin_impact(k, pass, time, joint, &jacobian, a, b);
    } else if (aims_rebound(pass)) {
        news.bounces = joint_aim_rebound(joint);
    } else {
        news.speed = joint_solve(k, pass, time, joint, &jacobian, a, b);
    }
    return news;
}

#endif
