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
    axis_values rows[JOINT_AXES];
} joint_block;

MATH bool moves_every_way(const body_state *body)
{
    vec3 m = body->inverse_mass;
    sym3 w = sym3_scale(body->inverse_inertia, inverse_or_zero(sym3_trace(body->inverse_inertia)));
    vec3 across = vec3_cross(vec3_make(w.xx, w.xy, w.xz), vec3_make(w.xy, w.yy, w.yz));
    return lesser(m.x, lesser(m.y, m.z)) > 0.0f &&
           vec3_dot(across, vec3_make(w.xz, w.yz, w.zz)) > 0x1p-22f;
}

/* What a unit impulse on each axis does to the rate of each. */
MATH joint_block joint_response(const joint_jacobian *j, const body_state *a, const body_state *b)
{
    joint_block made;
    EACH_AXIS (i) {
        axis_values unit;
        EACH_AXIS (n)
            unit.of[n] = n == i ? 1.0f : 0.0f;
        body_state of_a = *a, of_b = *b;
        of_a.linear = of_a.angular = of_b.linear = of_b.angular = vec3_zero();
        joint_push(j, &unit, 1.0f, &of_a, &of_b);
        axis_values rates = joint_rates(j, velocity_of(&of_a), velocity_of(&of_b));
        EACH_AXIS (n)
            if (n <= i)
                made.rows[i].of[n] = made.rows[n].of[i] = rates.of[n];
    }
    return made;
}

/* Gauss-Jordan on one axis. An `inverse` of 0 takes the axis out. */
MATH void eliminate(joint_block *block, u32 axis, float inverse)
{
    axis_values pivot = block->rows[axis];
    EACH_AXIS (i) {
        float factor = -pivot.of[i] * inverse;
        EACH_AXIS (n)
            if (n <= i)
                block->rows[i].of[n] = block->rows[n].of[i] =
                    FMA(factor, pivot.of[n], block->rows[i].of[n]);
    }
    EACH_AXIS (i)
        block->rows[i].of[axis] = block->rows[axis].of[i] = -pivot.of[i] * inverse;
    block->rows[axis].of[axis] = -inverse;
}

/* `locked` has a bit an axis. Bodies with locked axes of their own may leave some of the joint's
 * nothing to do. Otherwise a tiny pivot is that of a small body on a long arm, and is rounded up.
 */
MATH joint_block joint_block_of(const joint_jacobian *j, u32 locked, const body_state *a,
                                const body_state *b)
{
    joint_block block = joint_response(j, a, b);
    bool whole = moves_every_way(a) || moves_every_way(b);
    axis_values own, least;
    EACH_AXIS (i)
        own.of[i] = block.rows[i].of[i];
    EACH_AXIS (i) {
        u32 first = i < FIRST_ANGLE ? 0 : FIRST_ANGLE;
        least.of[i] = greater(LEAST_JOINT_PIVOT * own.of[i],
                              0x1p-32f * (own.of[first] + own.of[first + 1] + own.of[first + 2]));
    }
    EACH_AXIS (n) {
        u32 i = JOINT_AXES - 1 - n;
        float pivot = block.rows[i].of[i];
        bool acts = pivot > least.of[i] || (whole && own.of[i] > 0.0f);
        if (locked >> i & 1)
            eliminate(&block, i, acts ? inverse_or_zero(greater(pivot, least.of[i])) : 0.0f);
    }
    EACH_AXIS (i) {
        float left = block.rows[i].of[i];
        if (!(locked >> i & 1) && !(left > least.of[i]))
            block.rows[i].of[i] = whole && own.of[i] > 0.0f ? least.of[i] : 0.0f;
    }
    return block;
}

#endif
