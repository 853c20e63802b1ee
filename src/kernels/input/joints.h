/* Reads the caller's joints and rows, and checks their values. */
#ifndef B3SOLVER_INPUT_JOINTS_H
#define B3SOLVER_INPUT_JOINTS_H

#include "input/records.h"
#include "physics/row.h"

typedef struct row_range {
    u32 first, count;
} row_range;

MATH row_range joint_rows(const caller_view *caller, u32 joint)
{
    fquad words = load_quad(caller->joints, joint);
    row_range range = {float_bits(words.z), float_bits(words.w)};
    return range;
}

/* These read a row a lane. */
MATH row_input read_row(const caller_view *caller, wu32 rows)
{
    row_input in;
    gather_quads(caller->rows, rows * NATIVE_ROW_QUADS, NATIVE_ROW_QUADS, (real *)&in);
    return in;
}

MATH row_warm read_row_warm(const caller_view *caller, wu32 rows)
{
    row_warm warm = {0};
    if (caller->row_warm_starts)
        set_quad_at((real *)&warm, 0, gather_quad(caller->row_warm_starts, rows, 0));
    return warm;
}

/* Returns why the row's joint must be left out, or 0. */
MATH wu32 row_cause(const row_input *in, row_warm warm)
{
    real sum = poison(WIDE(0.0f), quad_at((const real *)&warm, 0));
    sum = poison(sum, wquad_make(in->linear_a, in->target_velocity));
    sum = poison(sum, wquad_make(in->angular_a, in->position_error));
    sum = poison(sum, wquad_make(in->linear_b, in->stiffness));
    sum = poison(sum, wquad_make(in->angular_b, in->damping));
    mask finite = sum == 0.0f and in->lower_impulse <= FLT_MAX and in->upper_impulse >= -FLT_MAX;
    mask sound = in->lower_impulse <= in->upper_impulse and in->stiffness >= 0.0f and
                 in->damping >= 0.0f and not has_marks(in->flags, ~ROW_VELOCITY_ONLY) and
                 real_bits(in->reserved) == 0;
    return cause_unless(cause_unless(WIDE_WORD(0), finite, CAUSE_NOT_FINITE), sound,
                        CAUSE_ROW_VALUE);
}

#endif
