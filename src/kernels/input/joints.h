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

MATH row_input read_row(const caller_view *caller, u32 row)
{
    union {
        row_input input;
        fquad quads[NATIVE_ROW_QUADS];
    } words;
    UNROLL
    for (u32 i = 0; i < NATIVE_ROW_QUADS; i++)
        words.quads[i] = load_quad(caller->rows, (size_t)row * NATIVE_ROW_QUADS + i);
    return words.input;
}

MATH fquad row_warm_words(const caller_view *caller, u32 row)
{
    fquad none = {0.0f, 0.0f, 0.0f, 0.0f};
    return caller->row_warm_starts ? load_quad(caller->row_warm_starts, row) : none;
}

MATH row_warm read_row_warm(const caller_view *caller, u32 row)
{
    fquad words = row_warm_words(caller, row);
    row_warm warm = {words.x, words.y, words.z, words.w};
    return warm;
}

/* Returns why the row's joint must be left out, or 0. */
MATH u32 row_cause(const caller_view *caller, u32 row)
{
    row_input in = read_row(caller, row);
    if (!quad_is_finite(quad_make(in.linear_a, in.target_velocity)) ||
        !quad_is_finite(quad_make(in.angular_a, in.position_error)) ||
        !quad_is_finite(quad_make(in.linear_b, in.stiffness)) ||
        !quad_is_finite(quad_make(in.angular_b, in.damping)) ||
        !quad_is_finite(row_warm_words(caller, row)) ||
        !(in.lower_impulse <= FLT_MAX && in.upper_impulse >= -FLT_MAX))
        return CAUSE_NOT_FINITE;
    bool sound = in.lower_impulse <= in.upper_impulse && in.stiffness >= 0.0f &&
                 in.damping >= 0.0f && (in.flags & ~ROW_VELOCITY_ONLY) == 0 && in.reserved == 0;
    return sound ? 0 : CAUSE_ROW_VALUE;
}

#endif
