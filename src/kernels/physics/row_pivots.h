/* Turns the levers of general rows with their bodies.
 *
 * A force through a pivot resists turning the body, as tension straightens a chain. Rows that
 * stayed fixed would feel that a whole step late, and a light link would shake ever harder. So
 * where a joint's rows all push a body at one point, that point is found, and is taken to be part
 * of the body. Their directions stay fixed. But a caller whose rows have the very levers of the
 * last step does not turn them, and then neither does the solver. */
#ifndef B3SOLVER_PHYSICS_ROW_PIVOTS_H
#define B3SOLVER_PHYSICS_ROW_PIVOTS_H

#include "physics/row.h"

/* From the centres of mass; 0 where there is none. */
typedef struct row_pivots {
    wvec3 a, b;
} row_pivots;

/* The normal equations for the r at which r x linear = angular in every row that has a force. */
typedef struct pivot_fit {
    wsym3 spread;
    wvec3 moment;
    real square;
} pivot_fit;

/* A row of zeros adds nothing. */
MATH void add_to_fit(pivot_fit *fit, wvec3 linear, wvec3 angular)
{
    real scale = winverse_or_zero(wvec3_length(linear));
    wvec3 n = wvec3_scale(linear, scale), turn = wvec3_scale(angular, scale),
          square = wvec3_mul(n, n);
    wsym3 old = fit->spread;
    wsym3 spread = {old.xx + square.y + square.z, old.yy + square.x + square.z,
                    old.zz + square.x + square.y, FMA(-n.x, n.y, old.xy),
                    FMA(-n.x, n.z, old.xz),       FMA(-n.y, n.z, old.yz)};
    fit->spread = spread;
    fit->moment = wvec3_add_cross(fit->moment, n, turn);
    fit->square = wvec3_add_dot(fit->square, turn, turn);
}

/* Rows of one direction do not tell where along it the point lies. */
MATH wvec3 fitted_pivot(const pivot_fit *fit)
{
    wsym3 s = fit->spread;
    wvec3 x = wvec3_make(s.xx, s.xy, s.xz), y = wvec3_make(s.xy, s.yy, s.yz),
          z = wvec3_make(s.xz, s.yz, s.zz);
    wbasis inverse = {wvec3_cross(y, z), wvec3_cross(z, x), wvec3_cross(x, y)};
    real determinant = wvec3_dot(x, inverse.x), trace = wsym3_trace(s);
    wvec3 pivot = wvec3_scale(winto_basis(inverse, fit->moment), winverse_or_zero(determinant));
    mask fits = determinant > 0x1p-10f * trace * trace * trace and
                wvec3_dot(pivot, fit->moment) >= (1.0f - 0x1p-10f) * fit->square;
    return wvec3_select(fits, pivot, wvec3_zero());
}

/* From 1 to 2. */
MATH real mark_of_levers(const row_input *in, mask lanes)
{
    wu32 hashes = WIDE_WORD(0);
    FOR_EACH_LANE (lane, lanes) {
        vec3 a = lane_vec3(in->angular_a, lane), b = lane_vec3(in->angular_b, lane);
        u32 hash = mixed(mixed(mixed(0, float_bits(a.x)), float_bits(a.y)), float_bits(a.z));
        hash = mixed(mixed(mixed(hash, float_bits(b.x)), float_bits(b.y)), float_bits(b.z));
        hashes = with_lane(hashes, lane, hash);
    }
    return bits_real(float_bits(1.0f) | hashes >> 9);
}

MATH mask has_pivots(row_pivots pivots)
{
    return wvec3_add_dot(wvec3_dot(pivots.a, pivots.a), pivots.b, pivots.b) > 0.0f;
}

/* The mean velocity of a pivot that goes round for a time, less that at the start. */
MATH wvec3 pivot_bend(wvec3 pivot, wvec3 spin, real h)
{
    return wvec3_add_cross(
        wvec3_scale(wswept_by(wrotation_by(wvec3_scale(spin, h)), pivot), 1.0f / h), pivot, spin);
}

/* A joint's pivots as a substep begins, which all its rows share. */
typedef struct turned_pivots {
    row_pivots swept; /* since the step began */
    row_pivots bend;
} turned_pivots;

MATH real row_bend(const row_input *in, row_pivots bend)
{
    return wvec3_add_dot(wvec3_dot(in->linear_a, bend.a), in->linear_b, bend.b);
}

MATH void turn_pivot(wvec3 first, const joint_end *end, real h, wvec3 *swept, wvec3 *bend)
{
    *swept = wswept_by(end->pose.rotation, first);
    *bend = pivot_bend(wvec3_add(first, *swept), end->velocity.angular, h);
}

/* `a` and `b` give the masses. */
MATH void turn_row(joint_row *row, mask lanes, const row_input *in, const turned_pivots *pivots,
                   const contact_body *a, const contact_body *b)
{
    row_jacobian *j = &row->jacobian;
    row_fixed *fixed = &row->law.fixed;
    j->angular_a = wvec3_select(
        lanes, wvec3_add_cross(in->angular_a, pivots->swept.a, in->linear_a), j->angular_a);
    j->angular_b = wvec3_select(
        lanes, wvec3_add_cross(in->angular_b, pivots->swept.b, in->linear_b), j->angular_b);
    fixed->target = PICK(lanes, in->target_velocity - row_bend(in, pivots->bend), fixed->target);
    fixed->response = PICK(lanes and fixed->response > 0.0f,
                           row_response(a, j->linear_a, j->angular_a) +
                               row_response(b, j->linear_b, j->angular_b),
                           fixed->response);
}

#endif
