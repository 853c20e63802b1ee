/* Turns the levers of general rows with their bodies.
 *
 * A force through a pivot resists turning the body, as tension straightens a chain. Rows that
 * stayed fixed would feel that a whole step late, and a light link would shake ever harder. So
 * where a joint's rows all push a body at one point, that point is found, and is taken to be part
 * of the body. Their directions stay fixed. But a caller whose rows have the very levers of the
 * last step does not turn them, and then neither does the solver. */
#ifndef B3SOLVER_PHYSICS_ROW_PIVOTS_H
#define B3SOLVER_PHYSICS_ROW_PIVOTS_H

#include "lanes/memory.h"
#include "physics/row.h"

/* From the centres of mass; 0 where there is none. */
typedef struct row_pivots {
    vec3 a, b;
} row_pivots;

/* The normal equations for the r at which r x linear = angular in every row that has a force. */
typedef struct pivot_fit {
    sym3 spread;
    vec3 moment;
    float square;
} pivot_fit;

MATH void add_to_fit(pivot_fit *fit, vec3 linear, vec3 angular)
{
    float scale = inverse_or_zero(vec3_length(linear));
    vec3 n = vec3_scale(linear, scale), turn = vec3_scale(angular, scale), square = vec3_mul(n, n);
    sym3 old = fit->spread;
    sym3 spread = {old.xx + square.y + square.z, old.yy + square.x + square.z,
                   old.zz + square.x + square.y, FMA(-n.x, n.y, old.xy),
                   FMA(-n.x, n.z, old.xz),       FMA(-n.y, n.z, old.yz)};
    fit->spread = spread;
    fit->moment = vec3_add_cross(fit->moment, n, turn);
    fit->square = vec3_add_dot(fit->square, turn, turn);
}

/* Rows of one direction do not tell where along it the point lies. */
MATH vec3 fitted_pivot(const pivot_fit *fit)
{
    sym3 s = fit->spread;
    vec3 x = vec3_make(s.xx, s.xy, s.xz), y = vec3_make(s.xy, s.yy, s.yz),
         z = vec3_make(s.xz, s.yz, s.zz);
    basis inverse = {vec3_cross(y, z), vec3_cross(z, x), vec3_cross(x, y)};
    float determinant = vec3_dot(x, inverse.x), trace = sym3_trace(s);
    vec3 pivot = vec3_scale(into_basis(inverse, fit->moment), inverse_or_zero(determinant));
    bool fits = determinant > 0x1p-10f * trace * trace * trace &&
                vec3_dot(pivot, fit->moment) >= (1.0f - 0x1p-10f) * fit->square;
    return fits ? pivot : vec3_zero();
}

/* From 1 to 2. */
MATH float mark_of_levers(const row_input *in)
{
    vec3 a = in->angular_a, b = in->angular_b;
    u32 hash = mixed(mixed(mixed(0, float_bits(a.x)), float_bits(a.y)), float_bits(a.z));
    hash = mixed(mixed(mixed(hash, float_bits(b.x)), float_bits(b.y)), float_bits(b.z));
    return bits_float(float_bits(1.0f) | hash >> 9);
}

MATH bool has_pivots(row_pivots pivots)
{
    return vec3_add_dot(vec3_dot(pivots.a, pivots.a), pivots.b, pivots.b) > 0.0f;
}

/* The mean velocity of a pivot that goes round for a time, less that at the start. */
MATH vec3 pivot_bend(vec3 pivot, vec3 spin, float h)
{
    return vec3_add_cross(vec3_scale(swept_by(rotation_by(vec3_scale(spin, h)), pivot), 1.0f / h),
                          pivot, spin);
}

MATH float row_bend(const row_input *in, row_pivots now, vec3 spin_a, vec3 spin_b, float h)
{
    return vec3_add_dot(vec3_dot(in->linear_a, pivot_bend(now.a, spin_a, h)), in->linear_b,
                        pivot_bend(now.b, spin_b, h));
}

/* As a substep begins. `a` and `b` give the masses. */
MATH void turn_row(joint_row *row, const row_input *in, row_pivots first, float h,
                   const joint_end *end_a, const body_state *a, const joint_end *end_b,
                   const body_state *b)
{
    vec3 swept_a = swept_by(end_a->pose.rotation, first.a),
         swept_b = swept_by(end_b->pose.rotation, first.b);
    row_pivots now = {vec3_add(first.a, swept_a), vec3_add(first.b, swept_b)};
    row_jacobian *j = &row->jacobian;
    row_fixed *fixed = &row->law.fixed;
    j->angular_a = vec3_add_cross(in->angular_a, swept_a, in->linear_a);
    j->angular_b = vec3_add_cross(in->angular_b, swept_b, in->linear_b);
    fixed->target = in->target_velocity -
                    row_bend(in, now, end_a->velocity.angular, end_b->velocity.angular, h);
    if (fixed->response > 0.0f)
        fixed->response =
            row_response(a, j->linear_a, j->angular_a) + row_response(b, j->linear_b, j->angular_b);
}

#endif
