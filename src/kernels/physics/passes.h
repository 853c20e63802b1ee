/* The passes of a step, and which follows which.
 *
 *     impacts, warm start, and then for each substep:  push, move, relax, impacts, restart
 *
 * Islands that are solved together go through the same passes, and each sits out those that it does
 * not need. So an island's result does not depend on its company. */
#ifndef B3SOLVER_PHYSICS_PASSES_H
#define B3SOLVER_PHYSICS_PASSES_H

#include "physics/step.h"

#define PASS_START 0u
/* Over the constraints. */
#define PASS_WARM 1u   /* applies the carried forces */
#define PASS_PUSH 2u   /* solves, pushing errors out */
#define PASS_RELAX 3u  /* solves again after the move, which takes the speed of that push back */
#define PASS_LOOK 4u   /* finds who takes part in an impact */
#define PASS_IMPACT 5u /* solves the impact */
#define PASS_SOLVE 6u  /* the only sweep of INTEGRATE_VELOCITIES */
/* Over the bodies. */
#define PASS_MOVE 7u
#define PASS_SAVE 8u    /* notes what the substep did to each body, before an impact adds to it */
#define PASS_RESTART 9u /* begins a substep */
#define PASS_END 10u

#define SWEEP_THERE 0x1u /* the next pass is the same, backwards */
#define SWEEP_BACK 0x2u
#define SWEEP_OPENS 0x4u    /* the first of a substep */
#define SWEEP_CLOSES 0x8u   /* the last before the move */
#define SWEEP_FOLLOWS 0x10u /* may be the first since the move */
#define SWEEP_REBOUND 0x20u /* of the second half of an impact */
#define SWEEP_COLD 0x40u    /* the impulses are zero, and need not be read */
#define SWEEP_SPENT 0x80u   /* nothing reads the impulses afterwards but a crowded body's sum */
/* When the contacts between crowded and fixed bodies are solved. */
#define SWEEP_ANCHORS_FIRST 0x100u
#define SWEEP_ANCHORS_LAST 0x200u
#define SWEEP_EXACT 0x400u   /* no over-relaxation */
#define RESTART_SAVED 0x800u /* follows PASS_SAVE */

/* What a pass tells those that follow. */
#define SIGNAL_STRUCK 0x1u  /* an impact is due */
#define SIGNAL_STIRRED 0x2u /* a body's velocity has changed enough to matter */
#define SIGNAL_BOUNCES 0x4u
#define SIGNAL_MORE 0x8u /* an island has substeps left */

/* All zero is the start. */
typedef struct step_pass {
    u32 kind, flags;
    u32 substep, round, iteration;
    u32 number;  /* counted from 1 */
    u32 since;   /* it visits only near bodies that were stirred in this pass or a later one */
    u32 signals; /* those of earlier passes that still matter */
} step_pass;

#define ROUND_BITS 10

MATH bool visits_bodies(step_pass pass)
{
    return pass.kind >= PASS_MOVE;
}

MATH bool is_of_impact(step_pass pass)
{
    return pass.kind == PASS_LOOK || pass.kind == PASS_IMPACT;
}

/* A pass that changes no velocity may visit the units in any order. */
MATH bool keeps_velocities(step_pass pass)
{
    return pass.kind == PASS_LOOK;
}

/* Whether the next pass depends on this one's signals. */
MATH bool gives_signals(step_pass pass)
{
    return pass.kind == PASS_START || is_of_impact(pass) || pass.kind == PASS_MOVE;
}

/* Names a moment at which an impact can happen. Later ones have greater names, and none has 0. */
MATH u32 impact_name(u32 substep_number, u32 round)
{
    return (substep_number << ROUND_BITS) + round + 1;
}

/* The first sweep of a rebound moves nothing, and sets the impulses that the others must reach. */
MATH bool aims_rebound(step_pass pass)
{
    return (pass.flags & SWEEP_REBOUND) && pass.iteration == 0;
}

/* The most sweeps of either half of an impact. What is still bouncing after many rounds is wedged,
 * so they get ever fewer. The last round, which has no bounces, gets all again. */
MATH u32 sweeps_of_round(const step_constants *k, u32 round)
{
    u32 sweeps = k->impact_sweeps / (round + 1 < k->impact_rounds ? round + 1 : 1);
    u32 least = k->impact_sweeps < 8 ? k->impact_sweeps : 8;
    return sweeps > least ? sweeps : least;
}

/* The most passes that a step has left with so many substeps to go, if each impact ends at once. */
MATH u32 quiet_passes(const step_constants *k, u32 substeps)
{
    const u32 to_end_impact = 4;
    return to_end_impact + (k->integrator == INTEGRATE_SUBSTEPS
                                ? substeps * (4 * k->iterations + 5) + 2
                                : k->iterations + 2);
}

/* Sweeps of velocities overshoot, which spreads a load faster and still lowers the energy at
 * each visit. The last does not, which leaves a lone contact exact, nor its mirror image the first.
 * Nor does friction, which would cycle between stick and slip.
 *
 * An impact overshoots more and more: the longer it takes, the slower the motions that are left.
 * But that chases a load round the redundant contacts of one body, so it pauses twice, and at the
 * end. */
MATH float over_relaxation(const step_constants *k, step_pass pass)
{
    const u32 pause = 24, i = pass.iteration;
    if (pass.flags & SWEEP_EXACT)
        return 1.0f;
    if (pass.kind == PASS_SOLVE)
        return i + 1 < k->iterations && (i > 0 || !k->warm) ? 1.45f : 1.0f;
    if (pass.kind != PASS_IMPACT || i < 4 || i - 12 < pause || i - 96 < pause ||
        i + pause / 2 >= sweeps_of_round(k, pass.round))
        return 1.0f;
    return 2.0f - 8.0f * quick_inverse((float)i + 5.0f);
}

MATH step_pass as_kind(step_pass p, u32 kind, u32 flags)
{
    p.kind = kind;
    p.flags = flags;
    p.iteration = 0;
    return p;
}

MATH step_pass there(step_pass p, u32 kind, u32 flags)
{
    return as_kind(p, kind, flags | SWEEP_THERE | SWEEP_ANCHORS_FIRST);
}

MATH step_pass and_back(const step_constants *k, step_pass p)
{
    bool closes = p.kind == PASS_PUSH && p.iteration + 1 == k->iterations;
    p.flags = SWEEP_BACK | SWEEP_ANCHORS_LAST | (closes ? SWEEP_CLOSES : 0);
    p.number++;
    return p;
}

/* With a warm start an iteration is still one sweep. Half of them go there and as many back. */
MATH step_pass next_velocity_pass(const step_constants *k, step_pass p)
{
    if (p.kind != PASS_WARM && p.kind != PASS_SOLVE && k->warm)
        return as_kind(p, PASS_WARM, SWEEP_ANCHORS_LAST);
    u32 done = p.kind == PASS_SOLVE ? p.iteration + 1 : 0, flags;
    if (done >= k->iterations)
        return as_kind(p, PASS_END, 0);
    if (k->warm)
        flags = 2 * done < k->iterations ? SWEEP_ANCHORS_FIRST : SWEEP_BACK | SWEEP_ANCHORS_LAST;
    else
        flags = (done == 0 ? SWEEP_COLD | SWEEP_ANCHORS_FIRST : 0) |
                (done + 1 == k->iterations ? SWEEP_SPENT : SWEEP_ANCHORS_LAST);
    p = as_kind(p, PASS_SOLVE, flags);
    p.iteration = done;
    return p;
}

/* Most substeps take the carried forces from body_restart, whose rounding would build up. An
 * island with joints that turn cannot, and has the pass in every substep. */
MATH bool has_warm_pass(u32 substep_number)
{
    return substep_number % 16 == 0;
}

MATH step_pass first_push(const step_constants *k, step_pass p)
{
    u32 flags = SWEEP_OPENS | (p.substep > 0 ? SWEEP_FOLLOWS : 0);
    bool warms = k->turns_joints || (has_warm_pass(p.substep) && (k->warm || p.substep > 0));
    if (warms && p.kind != PASS_WARM)
        return as_kind(p, PASS_WARM, flags | SWEEP_ANCHORS_LAST);
    p.signals = 0;
    return there(p, PASS_PUSH, flags);
}

MATH step_pass look(step_pass p, u32 round)
{
    p.round = round;
    return as_kind(p, PASS_LOOK, SWEEP_ANCHORS_LAST | (p.substep > 0 ? SWEEP_FOLLOWS : 0));
}

MATH step_pass after_impacts(step_pass p, u32 flags)
{
    return as_kind(p, p.substep == 0 || (p.signals & SIGNAL_MORE) ? PASS_RESTART : PASS_END, flags);
}

MATH step_pass after_relaxing(step_pass p)
{
    p.substep++;
    return p.signals & SIGNAL_STRUCK ? as_kind(p, PASS_SAVE, 0) : after_impacts(p, 0);
}

/* An impact stops whatever is closing. If anything bounces it then rebounds, and looks again. */
MATH step_pass next_impact_pass(const step_constants *k, step_pass p, u32 signals)
{
    p.since = p.number - 1;
    if (p.kind == PASS_LOOK) {
        p.signals = (p.signals & ~SIGNAL_BOUNCES) | (signals & SIGNAL_BOUNCES);
        if (signals & SIGNAL_STIRRED)
            return as_kind(p, PASS_IMPACT, SWEEP_ANCHORS_LAST);
    } else if ((signals & SIGNAL_STIRRED) && p.iteration + 1 < sweeps_of_round(k, p.round)) {
        p.iteration++;
        return p;
    } else if (p.flags & SWEEP_REBOUND) {
        return look(p, p.round + 1);
    } else if (p.signals & SIGNAL_BOUNCES) {
        return as_kind(p, PASS_IMPACT, SWEEP_ANCHORS_LAST | SWEEP_REBOUND);
    }
    return after_impacts(p, RESTART_SAVED);
}

/* `signals` are all that were given since the last pass that gives_signals. */
MATH step_pass next_pass(const step_constants *k, u32 integrator, step_pass p, u32 signals)
{
    if (p.flags & SWEEP_THERE)
        return and_back(k, p);
    p.number++;
    if (p.kind == PASS_START && (signals & SIGNAL_STRUCK))
        return look(p, 0);
    if (is_of_impact(p)) {
        p = next_impact_pass(k, p, signals);
        if (integrator == INTEGRATE_SUBSTEPS || p.kind != PASS_RESTART)
            return p;
    }
    if (integrator == INTEGRATE_VELOCITIES)
        return next_velocity_pass(k, p);
    if ((p.flags & SWEEP_BACK) && p.iteration + 1 < k->iterations) {
        p.flags = SWEEP_THERE | SWEEP_ANCHORS_FIRST;
        p.iteration++;
        return p;
    }
    switch (p.kind) {
    case PASS_PUSH:
        return as_kind(p, PASS_MOVE, 0);
    case PASS_MOVE:
        p.signals = signals;
        p.since = p.number - 1;
        return signals & SIGNAL_STIRRED ? there(p, PASS_RELAX, SWEEP_FOLLOWS) : after_relaxing(p);
    case PASS_RELAX:
        return after_relaxing(p);
    case PASS_SAVE:
        return look(p, 0);
    default:
        return first_push(k, p);
    }
}

#endif
