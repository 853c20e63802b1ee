/* Ballast: extra inertia for a body that is squeezed by far more than its own weight.
 *
 * A visit passes on no more impulse than the lighter body can take, so that body acts as a weak
 * spring: a heavy load crushes it, and a tall column of such springs buckles. Ballast stiffens the
 * spring. It adds no weight, so it changes no force in a scene at rest, and it is a small share of
 * the inertia of the load that the body really carries, so it changes motion little.
 *
 * Each step leaves in a manifold's warm start what its upper body rests on its lower one. The next
 * step takes each body's greatest load and greatest support. So a load is known one layer further
 * down after each step. */
#ifndef B3SOLVER_PHYSICS_BALLAST_H
#define B3SOLVER_PHYSICS_BALLAST_H

#include "lanes/vector.h"
#include "physics/step.h"

/* Places in b3solver_warm_start.internal. */
#define KEPT_BURDEN 0 /* N that A can rest on B, or minus what B can rest on A */
#define KEPT_FORCE 1  /* the recent peak of the normal force, N */
#define KEPT_HEIGHT 2 /* m from the lower body's centre to that of the top of the column */
#define KEPT_LEVER 3  /* m from the patch to the upper body's centre */

/* The longest recent substep, s; negative if the latest was shorter. See PACE_FADE. */
#define KEPT_PACE 4

/* A body has at least this share of the mass that it carries. */
#define BALLAST_MASS_SHARE (1.0f / 20.0f)
/* The tilt inertia that keeps a column from buckling, in units of load * height^2 * h^2 / lever. */
#define BALLAST_TILT_FACTOR 4.0f
/* The most that this may be of load's mass * height^2. */
#define BALLAST_TILT_SHARE (1.0f / 64.0f)
/* How far the force may fall short of the weight above before the load counts for less. It keeps
 * the ballast steady while the force swings, and allows for a body on several supports. */
#define BALLAST_HEADROOM 6.0f
#define BALLAST_MOST 0x1p20f

/* Each word has a force in its upper bits, and in its lower bits a length, which is 0 unless the
 * manifold is a face. A driver starts each body's at zero and takes the greatest of each word, as
 * an integer, over the body's manifolds. Zero words can be skipped. */
typedef struct body_load {
    u32 above; /* the load and the height of its column */
    u32 below; /* the support and its lever */
} body_load;

#define LENGTH_BITS 15

MATH u32 pack_load(float force, float length)
{
    u32 force_bits = float_bits(lesser(ABS(force), 0x1p100f));
    u32 length_bits = float_bits(lesser(ABS(length), 0x1p100f));
    u32 upper = (force_bits + (1u << (LENGTH_BITS - 2))) >> (LENGTH_BITS - 1);
    u32 lower = (length_bits + (1u << (30 - LENGTH_BITS))) >> (31 - LENGTH_BITS);
    return upper ? upper << LENGTH_BITS | lower : 0;
}

MATH float word_force(u32 word)
{
    return bits_float(word >> LENGTH_BITS << (LENGTH_BITS - 1));
}

MATH float word_length(u32 word)
{
    return bits_float(word << (32 - LENGTH_BITS) >> 1);
}

/* `internal` is that of the manifold's b3solver_warm_start, and is finite. */
MATH void manifold_loads(const float internal[5], body_load *a, body_load *b)
{
    float burden = internal[KEPT_BURDEN];
    float force = burden != 0.0f ? BALLAST_HEADROOM * ABS(internal[KEPT_FORCE]) : 0.0f;
    u32 load = pack_load(lesser(ABS(burden), force), internal[KEPT_HEIGHT]);
    u32 support = pack_load(force, internal[KEPT_LEVER]);
    bool a_is_upper = burden > 0.0f;
    a->above = a_is_upper ? 0 : load;
    a->below = a_is_upper ? support : 0;
    b->above = a_is_upper ? load : 0;
    b->below = a_is_upper ? 0 : support;
}

/* A body's inverse masses, and the accelerations that its forces give it with them. */
typedef struct body_drive {
    vec3 inverse_mass;
    sym3 inverse_inertia;
    vec3 linear, angular;
} body_drive;

MATH void multiply_mass(body_drive *body, float factor)
{
    float share = 1.0f / factor;
    body->inverse_mass = vec3_scale(body->inverse_mass, share);
    body->inverse_inertia = sym3_scale(body->inverse_inertia, share);
    body->linear = vec3_scale(body->linear, share);
    body->angular = vec3_scale(body->angular, share);
}

/* Raises the inertia about a unit axis to `inertia`, by Sherman and Morrison's formula, which
 * leaves locked axes locked. The subtraction keeps ten bits or more of what remains. */
MATH void raise_inertia(body_drive *body, vec3 axis, float inertia)
{
    vec3 answer = sym3_times(body->inverse_inertia, axis);
    float response = vec3_dot(axis, answer), factor = lesser(inertia * response, 0x1p12f);
    if (!(factor > 1.0f))
        return;
    vec3 lost = vec3_scale(answer, (1.0f / factor - 1.0f) * inverse_or_zero(response));
    sym3 m = body->inverse_inertia;
    sym3 raised = {FMA(lost.x, answer.x, m.xx), FMA(lost.y, answer.y, m.yy),
                   FMA(lost.z, answer.z, m.zz), FMA(lost.x, answer.y, m.xy),
                   FMA(lost.x, answer.z, m.xz), FMA(lost.y, answer.z, m.yz)};
    body->inverse_inertia = raised;
    body->angular = vec3_add_scaled(body->angular, lost, vec3_dot(axis, body->angular));
}

/* Returns the body's weight. Only a body between two faces gets tilt inertia: it cannot turn
 * without its load, whereas a roller can. */
MATH float add_ballast(const step_constants *k, body_drive *body, body_load load)
{
    vec3 m = body->inverse_mass, down = body->linear;
    float pull = SQRT(vec3_dot(down, down)), per_pull = inverse_or_zero(pull);
    float weight = pull * inverse_or_zero(greater(m.x, greater(m.y, m.z)));
    float squeeze = lesser(word_force(load.above), word_force(load.below));
    if (!(squeeze > 0.0f && weight > 0.0f))
        return weight;

    float factor = BALLAST_MASS_SHARE * squeeze * inverse_or_zero(weight);
    if (factor > 1.0f)
        multiply_mass(body, lesser(factor, BALLAST_MOST));

    float height = word_length(load.above), lever = word_length(load.below);
    float inertia = squeeze * height * height *
                    lesser(BALLAST_TILT_FACTOR * k->h * k->h * inverse_or_zero(lever),
                           BALLAST_TILT_SHARE * per_pull);
    if (inertia * sym3_trace(body->inverse_inertia) > 1.0f) {
        vec3 u, v;
        vec3_tangents(vec3_scale(down, per_pull), &u, &v);
        raise_inertia(body, u, inertia);
        raise_inertia(body, v, inertia);
    }
    return weight;
}

#endif
