/* Reads the caller's typed joints and their states, and checks their values. */
#ifndef B3SOLVER_INPUT_TYPED_JOINTS_H
#define B3SOLVER_INPUT_TYPED_JOINTS_H

#include "input/bodies.h"
#include "physics/joint_records.h"

MATH GLOBAL const u32 *typed_joint_words(const caller_view *caller, u32 joint)
{
    return caller->typed_joints + (size_t)joint * 4 * NATIVE_TYPED_JOINT_QUADS;
}

MATH joint_input read_typed_joint(const caller_view *caller, u32 joint)
{
    union {
        joint_input input;
        u32 words[WORDS_OF(joint_input)];
    } record;
    read_words(record.words, typed_joint_words(caller, joint), WORDS_OF(joint_input));
    return record.input;
}

MATH axis_input read_axis(const caller_view *caller, u32 joint, u32 axis)
{
    union {
        axis_input input;
        u32 words[WORDS_OF(axis_input)];
    } record;
    read_words(record.words,
               typed_joint_words(caller, joint) + WORDS_OF(joint_input) +
                   (size_t)axis * WORDS_OF(axis_input),
               WORDS_OF(axis_input));
    return record.input;
}

MATH GLOBAL u32 *joint_state_words(const caller_view *caller, u32 joint)
{
    return caller->joint_states + (size_t)joint * 4 * NATIVE_JOINT_STATE_QUADS;
}

typedef union report_words {
    joint_report report;
    u32 words[WORDS_OF(joint_report)];
} report_words;

/* These two give zeros if the call has no states. */
MATH joint_report read_joint_report(const caller_view *caller, u32 joint)
{
    report_words record = {0};
    if (caller->joint_states)
        read_words(record.words, joint_state_words(caller, joint), WORDS_OF(joint_report));
    return record.report;
}

MATH float read_kept(const caller_view *caller, u32 joint, u32 word)
{
    return caller->joint_states ? bits_float(load_word(joint_state_words(caller, joint),
                                                       WORDS_OF(joint_report) + word))
                                : 0.0f;
}

MATH u32 axis_cause(const axis_input *in)
{
    fquad middle = {in->bounce, in->friction, in->target_position, in->target_velocity};
    if (!quad_is_finite(middle) || !is_finite(in->stiffness) || !is_finite(in->damping) ||
        !(in->lower <= FLT_MAX && in->upper >= -FLT_MAX && in->max_force >= -FLT_MAX))
        return CAUSE_NOT_FINITE;
    if (in->lower > in->upper)
        return CAUSE_LIMITS;
    bool sound = in->bounce >= 0.0f && in->bounce <= 1.0f && in->friction >= 0.0f &&
                 in->stiffness >= 0.0f && in->damping >= 0.0f && in->max_force >= 0.0f;
    return sound ? 0 : CAUSE_VALUE;
}

MATH bool frame_is_finite(joint_frame frame)
{
    return vec3_is_finite(frame.lever) &&
           quad_is_finite(quad_make(frame.rotation.axis, frame.rotation.w));
}

/* Returns why the joint must be left out, or 0. */
MATH u32 typed_joint_cause(const caller_view *caller, u32 joint, const joint_input *in,
                           const joint_report *last)
{
    fquad rest = {in->cone[0], in->cone[1], in->gear_ratio, 0.0f};
    bool finite = frame_is_finite(in->frame_a) && frame_is_finite(in->frame_b) &&
                  quad_is_finite(rest) && vec3_is_finite(in->gap_correction) &&
                  in->break_force >= -FLT_MAX && in->break_torque >= -FLT_MAX &&
                  vec3_is_finite(angles_of(&last->position));
    for (u32 i = 0; i < KEPT_WORDS; i++)
        finite = finite && is_finite(read_kept(caller, joint, i));
    if (!finite)
        return CAUSE_NOT_FINITE;
    if (!is_rotation(in->frame_a.rotation) || !is_rotation(in->frame_b.rotation))
        return CAUSE_ROTATION;
    for (u32 axis = 0; axis < JOINT_AXES; axis++) {
        axis_input own = read_axis(caller, joint, axis);
        u32 cause = axis_cause(&own);
        if (cause != 0)
            return cause;
    }
    float narrow = lesser(in->cone[0], in->cone[1]);
    if ((in->cone[0] != 0.0f || in->cone[1] != 0.0f) &&
        (narrow < 0x1p-20f || in->geometry == GEOMETRY_EULER || in->geometry == GEOMETRY_GEAR))
        return CAUSE_LIMITS;
    bool sound = in->geometry <= GEOMETRY_GEAR && in->substeps <= MAX_SUBSTEPS &&
                 in->break_force >= 0.0f && in->break_torque >= 0.0f;
    return sound ? 0 : CAUSE_VALUE;
}

#endif
