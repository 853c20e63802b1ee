/* Solves a typed joint's locked axes together, and tells the other axes what is left to move. */
#ifndef B3SOLVER_PHYSICS_JOINT_BLOCK_H
#define B3SOLVER_PHYSICS_JOINT_BLOCK_H

#include "physics/joint_frames.h"

/* What elimination leaves of an axis's response is rounding below this share of it. */
#define LEAST_JOINT_PIVOT 0x1p-18f

/* The joint's response with its locked axes eliminated. It is symmetric. It takes the locked axes'
 * speeds and the others' impulses, and gives the impulses that hold the locked ones and the speeds
 * that the others gain. */
typedef struct joint_block {
    real lower[JOINT_AXES * (JOINT_AXES + 1) / 2]; /* see in_block */
} joint_block;

MATH u32 in_block(u32 row, u32 column)
{
    return row >= column ? row * (row + 1) / 2 + column : column * (column + 1) / 2 + row;
}

MATH axis_values block_row(const joint_block *block, u32 axis)
{
    axis_values row;
    EACH_AXIS (i)
        row.of[i] = block->lower[in_block(axis, i)];
    return row;
}

MATH mask moves_every_way(const contact_body *body)
{
    wvec3 m = body->inverse_mass;
    wsym3 w =
        wsym3_scale(body->inverse_inertia, winverse_or_zero(wsym3_trace(body->inverse_inertia)));
    wvec3 across = wvec3_cross(wvec3_make(w.xx, w.xy, w.xz), wvec3_make(w.xy, w.yy, w.yz));
    return wlesser(m.x, wlesser(m.y, m.z)) > 0.0f and
           wvec3_dot(across, wvec3_make(w.xz, w.yz, w.zz)) > 0x1p-22f;
}

MATH wmotion response_to_force(const contact_body *body, wvec3 lever, wvec3 force)
{
    wmotion made = {wvec3_mul(body->inverse_mass, force),
                    wsym3_times(body->inverse_inertia, wvec3_cross(lever, force))};
    return made;
}

MATH wmotion response_to_torque(const contact_body *body, wvec3 torque)
{
    wmotion made = {wvec3_zero(), wsym3_times(body->inverse_inertia, torque)};
    return made;
}

/* What a unit impulse on each axis does to the rate of each. */
MATH joint_block joint_response(const joint_jacobian *j, const contact_body *a,
                                const contact_body *b)
{
    const wvec3 axes[JOINT_AXES] = {j->along.x, j->along.y, j->along.z,
                                    j->about.x, j->about.y, j->about.z};
    joint_block made;
    EACH_AXIS (i) {
        wvec3 back = i == FIRST_ANGLE ? wvec3_sub(j->skew, axes[i]) : wvec3_neg(axes[i]);
        axis_values rates = i < FIRST_ANGLE ? joint_rates(j, response_to_force(a, j->lever_a, back),
                                                          response_to_force(b, j->lever_b, axes[i]))
                                            : joint_rates(j, response_to_torque(a, back),
                                                          response_to_torque(b, axes[i]));
        EACH_AXIS (n)
            if (n <= i)
                made.lower[in_block(i, n)] = rates.of[n];
    }
    return made;
}

/* Gauss-Jordan on one axis. An `inverse` of 0 takes the axis out. */
MATH void eliminate(joint_block *block, mask lanes, u32 axis, real inverse)
{
    axis_values pivot = block_row(block, axis);
    EACH_AXIS (i) {
        real factor = -pivot.of[i] * inverse;
        EACH_AXIS (n) {
            real old = block->lower[in_block(i, n)];
            if (n <= i && n != axis && i != axis)
                block->lower[in_block(i, n)] = PICK(lanes, FMA(factor, pivot.of[n], old), old);
        }
        block->lower[in_block(i, axis)] = PICK(lanes, i == axis ? -inverse : factor, pivot.of[i]);
    }
}

/* Bodies with locked axes of their own may leave some of the joint's nothing to do. Otherwise a
 * tiny pivot is that of a small body on a long arm, and is rounded up. */
MATH joint_block joint_block_of(const joint_jacobian *j, real traits, const contact_body *a,
                                const contact_body *b)
{
    joint_block block = joint_response(j, a, b);
    mask whole = moves_every_way(a) or moves_every_way(b);
    axis_values own, least;
    EACH_AXIS (i)
        own.of[i] = block.lower[in_block(i, i)];
    EACH_AXIS (i) {
        u32 first = i < FIRST_ANGLE ? 0 : FIRST_ANGLE;
        least.of[i] = wgreater(LEAST_JOINT_PIVOT * own.of[i],
                               0x1p-32f * (own.of[first] + own.of[first + 1] + own.of[first + 2]));
    }
    EACH_AXIS (n) {
        u32 i = JOINT_AXES - 1 - n;
        real pivot = block.lower[in_block(i, i)];
        mask acts = pivot > least.of[i] or (whole and own.of[i] > 0.0f);
        if (ANY(is_locked(traits, i)))
            eliminate(&block, is_locked(traits, i), i,
                      only_in(acts, winverse_or_zero(wgreater(pivot, least.of[i]))));
    }
    EACH_AXIS (i) {
        real left = block.lower[in_block(i, i)];
        block.lower[in_block(i, i)] = PICK(is_locked(traits, i) or left > least.of[i], left,
                                           only_in(whole and own.of[i] > 0.0f, least.of[i]));
    }
    return block;
}

#endif
