/* The constants of a step. docs/physics.md explains the model.
 *
 * A warm start and an unconverged sweep act together as a spring between bodies. That spring cannot
 * feed a motion if the sweep goes there and back, which makes it symmetric, and if every row's
 * carried force fades at least as fast as its error is pushed out. So all rows, friction included,
 * share one rate of each. */
#ifndef B3SOLVER_PHYSICS_STEP_H
#define B3SOLVER_PHYSICS_STEP_H

#include "lanes/lanes.h"

/* The share of a carried force that fades in a step, and the most that does in one substep. The
 * slower the fade, the more a slow sway is damped, and the less a quick one. */
#define FADE 0.4f
#define MOST_FADE 0.2f
/* Errors are pushed out at this share of that rate. What is left over damps. A step that is not cut
 * into substeps has no stiffness to spare, and pushes at the whole rate; or nearly, if it carries
 * forces and does not relax, which would damp too. */
#define PUSH_SHARE 0.5f
#define UNRELAXED_PUSH_SHARE 0.75f

/* A caller who asks for more than these wants less give, also where the loads set the count. */
#define USUAL_SUBSTEPS 4.0f

/* A force holds while it is below this share of its limit. */
#define HOLDING_SHARE 0.99f

/* Points that would arrive within this many substeps join an impact that another one has begun, so
 * that rounding cannot part a flat landing. */
#define JOINING_SUBSTEPS 1.25f

/* How a step is taken. */
#define INTEGRATE_NOTHING 0u  /* a step of no time */
#define INTEGRATE_SUBSTEPS 1u /* accelerates and moves the bodies */
#define INTEGRATE_VELOCITIES                                                                       \
    2u /* solves velocities once: the caller does the rest, as in Bullet3 */

/* A spring and damper for each unit of mass. No frequency stands for rigid. */
typedef struct spring {
    float frequency; /* rad/s */
    float damping_ratio;
} spring;

typedef struct step_constants {
    u32 integrator;   /* INTEGRATE_* */
    u32 warm;         /* 1 if there are warm starts to apply */
    u32 turns_joints; /* 1 if some joints take their Jacobians anew in every substep */
    u32 least_substeps, most_substeps;
    u32 iterations;
    u32 absorbs;       /* 1 if impacts that do not bounce are solved apart too */
    u32 impact_sweeps; /* the most that either half of an impact gets */
    u32 impact_rounds; /* the most impacts that follow each other at one moment */
    float dt, inverse_dt;
    float push_share;
    float fineness; /* 1 or more: gives are divided by its square */
    float gravity[3];
    float max_push_speed;
    float bounce_threshold;
    spring contact, joint;
} step_constants;

/* An island's substep, in lanes. */
typedef struct substep {
    real h, inverse_h;
    real kept;            /* the share of a carried force that outlasts it */
    real push_rate;       /* the speed asked for per unit of error, 1/s */
    real least_frequency; /* of its soft contacts, rad/s: see substeps.h */
} substep;

MATH real fade_of(real substeps)
{
    return wlesser(FADE * wquick_inverse(substeps), WIDE(MOST_FADE));
}

/* The speed that an error asks for. Overlap is pushed out, and a gap may close within the substep.
 * But the give of a loaded contact or limit can lie on either side of 0, and has to be pushed like
 * all others. So the first `cushion` of its gap counts as an error too. */
#define ERROR_SPEED(t, error, cushion)                                                             \
    PICK((error) > (cushion),                                                                      \
         FMA((error) - (cushion), (t)->inverse_h, (cushion) * (t)->push_rate),                     \
         (error) * (t)->push_rate)

/* Bits of a constraint's `marks`. */
#define MARK_MOVED 0x1u  /* the bodies have moved, and it has not followed yet */
#define MARK_CLOSED 0x2u /* its impulses are those of a finished substep */
#define MARK_STRUCK 0x4u /* it is about to take an impact, so relaxing leaves it alone */
#define MARK_IMPACT 0x8u /* it holds an impact's impulses that are not in its totals yet */

MATH mask has_marks(real marks, u32 bits)
{
    return (real_bits(marks) & bits) != 0;
}

MATH real with_marks(real marks, u32 bits, mask set)
{
    return bits_real(PICK(set, real_bits(marks) | bits, real_bits(marks) & ~bits));
}

#endif
