/* Solves a manifold's near points together, as two steps of an active-set method.
 *
 * The first step makes all of them hold, or goes as far as it can before one would pull. The second
 * lets that one go and makes the rest hold. Each lowers the energy of the error, so a visit is safe
 * wherever they stop. `slack` is how much faster than it must each point opens. */
#ifndef B3SOLVER_PHYSICS_CONTACT_BLOCK_H
#define B3SOLVER_PHYSICS_CONTACT_BLOCK_H

#include "physics/contact_frame.h"

MATH mask is_near(const contact_fixed *c, int i)
{
    return has_marks(c->near, 1u << i);
}

#define NEAR_BITS 0xFu

MATH real cushion_of(const contact_fixed *c)
{
    return bits_real(real_bits(c->near) & ~NEAR_BITS);
}

/* The least impulses at the near points that would give them these speeds, whose patch_sum is
 * `speeds`. */
MATH void block_impulses(const contact_fixed *c, wvec3 speeds, real impulses[POINTS])
{
    real zero = WIDE(0.0f);
    wvec3 plane = wsym3_times(c->block, speeds);
    EACH_POINT (i)
        impulses[i] = PICK(is_near(c, i), at_point(c, i, plane), zero);
}

/* The share of `excess` that can be taken from the impulses before one runs out. `limit` receives
 * that point's index, or -1 if all can be taken. */
MATH real feasible_share(const real impulse[POINTS], const real excess[POINTS], real *limit)
{
    /* Held as a fraction, to divide only once. */
    real has = WIDE(1.0f), needs = WIDE(1.0f);
    *limit = WIDE(-1.0f);
    EACH_POINT (i) {
        real index = WIDE((float)i);
        mask limits = impulse[i] * needs < has * excess[i];
        has = PICK(limits, impulse[i], has);
        needs = PICK(limits, excess[i], needs);
        *limit = PICK(limits, index, *limit);
    }
    real whole = WIDE(1.0f);
    return PICK(*limit < 0.0f, whole, has * wquick_inverse_or_zero(needs));
}

MATH real point_value(const real values[POINTS], real index)
{
    real low = PICK(index == 0.0f, values[0], values[1]),
         high = PICK(index == 2.0f, values[2], values[3]);
    return PICK(index < 2.0f, low, high);
}

/* Four impulses that add up to no push and no torque: each is the signed area between the other
 * three points. */
MATH void idle_impulses(const contact_fixed *c, real idle[POINTS])
{
    real u1 = c->arm_u[1] - c->arm_u[0], v1 = c->arm_v[1] - c->arm_v[0];
    real u2 = c->arm_u[2] - c->arm_u[0], v2 = c->arm_v[2] - c->arm_v[0];
    real u3 = c->arm_u[3] - c->arm_u[0], v3 = c->arm_v[3] - c->arm_v[0];
    idle[1] = FMA(u2, v3, -(u3 * v2));
    idle[2] = FMA(u3, v1, -(u1 * v3));
    idle[3] = FMA(u1, v2, -(u2 * v1));
    idle[0] = -(idle[1] + idle[2] + idle[3]);
}

/* Changes `excess` into that of the same problem without point `gone`. Where three points remain
 * that span the patch, they take over its share through the idle impulses. Otherwise the patch
 * loses a degree of freedom, and the change is a Schur complement. */
MATH void release_point(const contact_fixed *c, const real slack[POINTS], real gone,
                        real excess[POINTS])
{
    real zero = WIDE(0.0f), column[POINTS], idle[POINTS], warp = zero, size = zero;
    block_impulses(c,
                   wvec3_make(WIDE(1.0f), point_value(c->arm_u, gone), point_value(c->arm_v, gone)),
                   column);
    idle_impulses(c, idle);
    EACH_POINT (i) {
        warp = FMA(idle[i], slack[i], warp);
        size = FMA(c->arm_u[i], c->arm_u[i], FMA(c->arm_v[i], c->arm_v[i], size));
    }
    real own_idle = point_value(idle, gone), own_column = point_value(column, gone);
    real own_excess = point_value(excess, gone);
    mask spanned = is_near(c, 0) and is_near(c, 1) and is_near(c, 2) and is_near(c, 3) and
                   ABS(own_idle) > 0x1p-6f * size;
    real scale = wquick_inverse_or_zero(PICK(spanned, ABS(own_idle), own_column));
    scale = PICK(spanned and own_idle < 0.0f, -scale, scale);
    real columns = PICK(spanned, warp, own_excess) * scale;
    real idles = PICK(spanned, FMA(-columns, own_column, own_excess) * scale, zero);
    EACH_POINT (i) {
        real rest = FMA(-idles, idle[i], FMA(-columns, column[i], excess[i]));
        excess[i] = PICK(gone == (float)i, zero, rest);
    }
}

/* Returns the change in the patch's motion. Without `thorough` it takes only the first step. */
MATH wvec3 solve_block(const contact_fixed *c, const real slack[POINTS], real impulse[POINTS],
                       bool thorough)
{
    real zero = WIDE(0.0f), near_slack[POINTS], excess[POINTS], change[POINTS], limit;
    EACH_POINT (i)
        near_slack[i] = PICK(is_near(c, i), slack[i], zero);
    block_impulses(c, patch_sum(c, near_slack), excess);
    real share = feasible_share(impulse, excess, &limit);
    EACH_POINT (i)
        change[i] = -share * excess[i];

    /* A lone point has no block to tilt, and nothing left to solve. */
    mask again = limit >= 0.0f and c->block.yy + c->block.zz > 0.0f;
    if (thorough && ANY(again)) {
        real left[POINTS];
        EACH_POINT (i) {
            left[i] = wgreater(impulse[i] + change[i], zero);
            excess[i] += change[i];
        }
        release_point(c, near_slack, limit, excess);
        share = feasible_share(left, excess, &limit);
        EACH_POINT (i)
            change[i] = PICK(again, FMA(-share, excess[i], change[i]), change[i]);
    }
    EACH_POINT (i)
        impulse[i] += change[i];
    return wsym3_times(c->response, patch_sum(c, change));
}

#endif
