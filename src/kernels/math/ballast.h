/* Ballast: extra inertia for a body that is squeezed by far more than its own weight.
 *
 * A sweep passes on an impulse no larger than the lighter body can take, so a light body under a
 * heavy one acts as a weak spring. Ballast stiffens that spring. It adds no weight, so it changes
 * no force in a scene at rest.
 *
 * Each step leaves in a manifold's warm start the load that its upper body puts on its lower one.
 * The next step takes the greatest load on each body, and the greatest support under it. */
#ifndef B3SOLVER_MATH_BALLAST_H
#define B3SOLVER_MATH_BALLAST_H

#include "math/vector.h"

/* The bits of two floats that are not negative. A driver starts each body's at zero and takes the
 * greatest of each word, as an integer, over the body's manifolds. Zero words can be skipped. */
typedef struct body_load {
    u32 above; /* N */
    u32 below; /* N */
} body_load;

/* The factors by which a body's mass and inertia grow. */
typedef struct ballast {
    float mass, inertia;
} ballast;

/* `internal` is that of the manifold's b3solver_warm_start, and is finite. */
MATH void manifold_loads(const float internal[5], body_load *a, body_load *b)
{
    u32 load = float_bits(ABS(internal[0]));
    u32 support = float_bits(ABS(internal[1]));
    bool a_is_upper = internal[0] > 0.0f;
    a->above = a_is_upper ? 0 : load;
    a->below = a_is_upper ? support : 0;
    b->above = a_is_upper ? load : 0;
    b->below = a_is_upper ? 0 : support;
}

MATH ballast ballast_of(body_load load, float weight)
{
    float squeeze = lesser(bits_float(load.above), 4.0f * bits_float(load.below));
    float ratio = lesser(squeeze * inverse_or_zero(weight), 0x1p24f);
    float mass = greater(1.0f, ratio * (1.0f / 32.0f));
    ballast extra = {mass, mass};
    return extra;
}

#endif
