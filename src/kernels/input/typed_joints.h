/* Reads the caller's typed joints and their states, one a lane, and checks their values. */
#ifndef B3SOLVER_INPUT_TYPED_JOINTS_H
#define B3SOLVER_INPUT_TYPED_JOINTS_H

#include "input/bodies.h"
#include "lanes/words.h"
#include "physics/joint_records.h"

#define TYPED_JOINT_WORDS (4 * NATIVE_TYPED_JOINT_QUADS)
#define JOINT_STATE_WORDS (4 * NATIVE_JOINT_STATE_QUADS)

/* Some of the caller's joints. The other lanes read as zeros. */
typedef struct given_joints {
    wu32 index;
    mask lanes;
} given_joints;

MATH GLOBAL const u32 *typed_joint_words(const caller_view *caller, u32 joint)
{
    return caller->typed_joints + (size_t)joint * TYPED_JOINT_WORDS;
}

MATH joint_input read_typed_joint(const caller_view *caller, given_joints joints)
{
    joint_input in;
    read_words(caller->typed_joints, TYPED_JOINT_WORDS, joints.index, joints.lanes, REALS_OF(in),
               (real *)&in);
    return in;
}

MATH axis_input read_axis(const caller_view *caller, given_joints joints, u32 axis)
{
    axis_input in;
    read_words(caller->typed_joints + REALS_OF(joint_input) + axis * REALS_OF(in),
               TYPED_JOINT_WORDS, joints.index, joints.lanes, REALS_OF(in), (real *)&in);
    return in;
}

/* These two give zeros if the call has no states. */
MATH joint_report read_joint_report(const caller_view *caller, given_joints joints)
{
    joint_report report = {0};
    if (caller->joint_states)
        read_words(caller->joint_states, JOINT_STATE_WORDS, joints.index, joints.lanes,
                   REALS_OF(report), (real *)&report);
    return report;
}

MATH real read_kept(const caller_view *caller, given_joints joints, u32 word)
{
    if (!caller->joint_states)
        return WIDE(0.0f);
    return read_word(caller->joint_states + REALS_OF(joint_report) + word, JOINT_STATE_WORDS,
                     joints.index, joints.lanes);
}

MATH wu32 axis_cause(const axis_input *in)
{
    wquad middle = {in->bounce, in->friction, in->target_position, in->target_velocity};
    mask finite = poison(WIDE(0.0f), middle) == 0.0f and finite_lanes(in->stiffness) and
                  finite_lanes(in->damping) and in->lower <= FLT_MAX and in->upper >= -FLT_MAX and
                  in->max_force >= -FLT_MAX;
    mask sound = in->bounce >= 0.0f and in->bounce <= 1.0f and in->friction >= 0.0f and
                 in->stiffness >= 0.0f and in->damping >= 0.0f and in->max_force >= 0.0f;
    wu32 cause = cause_unless(WIDE_WORD(0), finite, CAUSE_NOT_FINITE);
    return cause_unless(cause_unless(cause, in->lower <= in->upper, CAUSE_LIMITS), sound,
                        CAUSE_VALUE);
}

MATH real poison_of_frame(real sum, joint_frame frame, real other)
{
    return poison(poison(sum, wquad_make(frame.lever, other)),
                  wquad_make(frame.rotation.axis, frame.rotation.w));
}

/* Returns why each joint must be left out, or 0. */
MATH wu32 typed_joint_cause(const caller_view *caller, given_joints joints, const joint_input *in,
                            const joint_report *last)
{
    real sum = poison_of_frame(WIDE(0.0f), in->frame_a, in->cone[0]);
    sum = poison_of_frame(sum, in->frame_b, in->cone[1]);
    sum = poison(sum, wquad_make(in->gap_correction, in->gear_ratio));
    sum = poison(sum, wquad_make(angles_of(&last->position), WIDE(0.0f)));
    for (u32 i = 0; i < KEPT_WORDS; i++)
        sum = FMA(read_kept(caller, joints, i), WIDE(0.0f), sum);
    wu32 cause = cause_unless(
        WIDE_WORD(0), sum == 0.0f and in->break_force >= -FLT_MAX and in->break_torque >= -FLT_MAX,
        CAUSE_NOT_FINITE);
    cause = cause_unless(cause,
                         wis_rotation(in->frame_a.rotation) and wis_rotation(in->frame_b.rotation),
                         CAUSE_ROTATION);
    for (u32 axis = 0; axis < JOINT_AXES; axis++) {
        axis_input own = read_axis(caller, joints, axis);
        cause = PICK(cause != 0, cause, axis_cause(&own));
    }
    wu32 geometry = real_bits(in->geometry);
    mask swings = geometry != GEOMETRY_EULER and geometry != GEOMETRY_GEAR;
    mask no_cone = in->cone[0] == 0.0f and in->cone[1] == 0.0f;
    cause = cause_unless(
        cause, no_cone or (swings and wlesser(in->cone[0], in->cone[1]) >= 0x1p-20f), CAUSE_LIMITS);
    mask sound = geometry <= GEOMETRY_GEAR and real_bits(in->substeps) <= MAX_SUBSTEPS and
                 in->break_force >= 0.0f and in->break_torque >= 0.0f;
    return PICK(joints.lanes, cause_unless(cause, sound, CAUSE_VALUE), WIDE_WORD(0));
}

#endif
