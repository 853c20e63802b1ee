/* The two bodies of joints, a joint a lane. */
#ifndef B3SOLVER_SWEEP_JOINT_ENDS_H
#define B3SOLVER_SWEEP_JOINT_ENDS_H

#include "lanes/words.h"
#include "physics/row_law.h"
#include "sweep/islands.h"

MATH void gather_split_bodies(const solve_view *view, const record_head *head, wu32 splits,
                              contact_body *a, contact_body *b)
{
    *a = gather_body(view, head->a);
    *b = gather_body(view, head->b);
    if (ANY(splits != 0))
        split_masses(a, b, splits);
}

/* As a substep begins. A fixed body may be in islands with different substeps, and keeps
 * no pose. */
SHARED_CODE void gather_end(const solve_view *view, const wu32 *links, u32 substep_number,
                            const row_time *t, joint_end *end)
{
    wu32 body = *links & LINK_BODY;
    mask fixed = (*links & LINK_FIXED) != 0, kinematic = (*links & LINK_KINEMATIC) != 0;
    wmotion before = gather_history(view, body);
    if (has_flag(view, SETUP_ORIENTATIONS)) /* a joint may undo the gyroscopic guess */
        before.angular = wquad_xyz(gather_quad(SCRATCH(view, u32, spins), body, 0));
    wmotion velocity = {wvec3_select(fixed, wvec3_zero(), before.linear),
                        wvec3_select(fixed, wvec3_zero(), before.angular)};
    wpose_change pose = wno_change();
    if (substep_number > 0)
        pose = pose_select(fixed, pose, gather_pose(view, *links));
    if (ANY(kinematic)) {
        contact_body own = gather_body(view, *links);
        velocity.linear = wvec3_select(kinematic, own.linear, velocity.linear);
        velocity.angular = wvec3_select(kinematic, own.angular, velocity.angular);
        pose = pose_select(kinematic,
                           wpose_change_of(wmotion_scale(velocity, (float)substep_number * t->h)),
                           pose);
    }
    end->pose = pose;
    end->velocity = velocity;
}

/* Writes the velocities back. In PASS_IMPACT it takes their rounding off `speed`. */
MATH void leave_bodies(const solve_view *view, step_pass pass, const record_head *head, mask lanes,
                       const contact_body *a, const contact_body *b, real *speed)
{
    if (keeps_velocities(pass))
        return;
    scatter_velocity(view, head->a, lanes, a);
    scatter_velocity(view, head->b, lanes, b);
    if (pass.kind == PASS_IMPACT)
        *speed -= 0x1p-20f * (ABS(a->linear.x) + ABS(a->linear.y) + ABS(a->linear.z));
}

#endif
