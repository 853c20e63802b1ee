/* The constants of a step, and the order of its passes.
 *
 * A driver calls body_begin and prepares every constraint, runs step_op 0 to step_op_count - 1,
 * then reads the results. The method is Catto's soft step: a substep solves with a soft push
 * against overlap, moves the bodies, and solves again without the push. */
#ifndef B3SOLVER_PHYSICS_STEP_H
#define B3SOLVER_PHYSICS_STEP_H

#include "lanes/portable.h"

/* A damped spring, in terms that do not depend on mass. */
typedef struct softness {
    float rate;   /* speed asked for per unit of error, 1/s */
    u32 is_rigid; /* 1 if there is no spring */
    float keep;   /* the share of the rigid answer's impulse that is applied */
} softness;

/* An implicit Euler step of a spring that turns through `angle` in the substep `h`, arranged to
 * stay finite at any frequency. */
MATH softness softness_of(float angle, float damping_ratio, float h)
{
    softness soft = {1.0f / (h * (1.0f + 2.0f * (damping_ratio / angle))), 0,
                     1.0f / (1.0f + 1.0f / (angle * (2.0f * damping_ratio + angle)))};
    return soft;
}

/* A step much shorter than the recent ones would meet their errors with far stiffer springs, and it
 * stops leftover speeds in very little time. Either gives huge forces, which would throw the bodies
 * apart as the warm start of the next long step. So a manifold or row remembers its longest recent
 * substep, its pace, which fades by this factor a step. The default stiffness follows the pace, and
 * a shorter step changes the force that is carried over only in proportion to its length. */
#define PACE_FADE 0.9f

/* How a step is taken. */
#define INTEGRATE_NOTHING 0u  /* a step of no time */
#define INTEGRATE_SUBSTEPS 1u /* accelerates and moves the bodies */
#define INTEGRATE_VELOCITIES                                                                       \
    2u /* one solve of velocities: the caller does the rest, as in Bullet3 */

typedef struct step_constants {
    u32 integrator; /* INTEGRATE_* */
    u32 warm;       /* 1: there are warm starts to apply */
    u32 ballast;    /* 1: loads are gathered for body_begin; see ballast.h */
    u32 paced;      /* 1: the contacts' stiffness follows the substep rate */
    u32 substeps;
    u32 iterations; /* sweeps before the bodies move, and again after */
    float h;        /* the substep, s */
    float inverse_h;
    float inverse_substeps;
    float gravity[3];
    float max_push_speed;
    float bounce_threshold;
    softness contact;
    softness joint;
    float joint_angle, joint_damping_ratio; /* of the default stiffness, or 0 if there is none */
} step_constants;

/* Kinds of pass. */
#define OP_WARM 0u   /* contact_apply and row_apply on every constraint */
#define OP_SWEEP 1u  /* contact_solve and row_solve on every constraint */
#define OP_BODIES 2u /* body_move or body_restart on every body, kinematic ones included */

/* Flags of a sweep. With neither of the first two, it is a sweep of Bullet3's mode. */
#define SWEEP_PUSH 0x1u    /* before the bodies move: overlap is pushed out */
#define SWEEP_RELAX 0x2u   /* after they move: the speed of that push is taken back */
#define SWEEP_MOVED 0x4u   /* reads `moved` and `turned`, which are zero until then */
#define SWEEP_CLOSES 0x8u  /* leaves the substep's impulses final: tally them after it */
#define SWEEP_BOUNCE 0x10u /* reads contact_bounce; the last sweep of a native step */

#define SWEEP_OVER 0x80u    /* over-relaxes the normals */
#define SWEEP_GROUND 0x100u /* visits only the contacts between crowded and fixed bodies */
#define SWEEP_COLD 0x800u   /* the impulses are zero, and need not be read */
#define SWEEP_SPENT 0x1000u /* nothing reads the impulses afterwards but a crowded body's sum */
#define SWEEP_PARTED 0x400u /* set by a driver that has summed the crowded bodies' parts */

#define OVER_RELAXATION 1.45f

/* Flags of a body pass. */
#define BODIES_MOVE 0x20u    /* reads velocities; changes `moved` and `turned` */
#define BODIES_RESTART 0x40u /* changes velocities and body_memory */
#define BODIES_FIRST 0x200u  /* the first move, which also starts body_memory */

typedef struct step_pass {
    u32 kind;
    u32 flags;
    float elapsed; /* how long the bodies have moved for, s */
} step_pass;

MATH u32 step_op_count(const step_constants *k)
{
    return k->warm + (k->integrator == INTEGRATE_VELOCITIES
                          ? 1 + k->iterations
                          : k->substeps * (2 * k->iterations + 2) - 1);
}

MATH step_pass substep_op(const step_constants *k, u32 substep, u32 place)
{
    u32 sweeps = k->iterations;
    u32 moves = place > sweeps ? substep + 1 : substep;
    step_pass pass = {OP_SWEEP, moves > 0 ? SWEEP_MOVED : 0, (float)moves * k->h};
    if (place < sweeps) {
        pass.flags |= SWEEP_PUSH;
    } else if (place == sweeps || place > 2 * sweeps) {
        pass.kind = OP_BODIES;
        pass.flags =
            place > sweeps ? BODIES_RESTART : BODIES_MOVE | (substep == 0 ? BODIES_FIRST : 0);
    } else if (place < 2 * sweeps) {
        pass.flags |= SWEEP_RELAX;
    } else {
        pass.flags |= SWEEP_RELAX | SWEEP_CLOSES | (moves == k->substeps ? SWEEP_BOUNCE : 0);
    }
    return pass;
}

/* Bullet3's mode starts cold and has few sweeps, so each meets the ground first: nothing else has
 * anything to do until then. Every sweep but the last overshoots, which spreads loads faster; the
 * last leaves a lone contact exact. */
MATH step_pass rigid_op(const step_constants *k, u32 place)
{
    step_pass pass = {OP_SWEEP,
                      place == 0              ? SWEEP_GROUND
                      : place < k->iterations ? SWEEP_OVER
                                              : SWEEP_CLOSES,
                      0.0f};
    if (!k->warm)
        pass.flags |= (place == 1 ? SWEEP_COLD : 0) | (place == k->iterations ? SWEEP_SPENT : 0);
    return pass;
}

MATH step_pass step_op(const step_constants *k, u32 index)
{
    if (index < k->warm) {
        step_pass warm = {OP_WARM, 0, 0.0f};
        return warm;
    }
    index -= k->warm;
    if (k->integrator == INTEGRATE_VELOCITIES)
        return rigid_op(k, index);
    u32 length = 2 * k->iterations + 2;
    return substep_op(k, index / length, index % length);
}

#endif
