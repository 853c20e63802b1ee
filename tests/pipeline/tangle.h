/* Seeded random problems that reach every part of the schedule. They make no physical sense, so
 * nearly any change in the order of solving changes their results. */
#ifndef B3SOLVER_TESTS_TANGLE_H
#define B3SOLVER_TESTS_TANGLE_H

#include "trial.h"

/* Bodies are linked as if they stood on a lattice of 1 m. This decides what the solver is told. */
typedef enum placing {
    PLACED_TRULY,
    PLACED_AT_RANDOM,
    PLACED_EQUALLY,
    PLACED_ABSURDLY, /* on the borders of cells, and out to the largest floats */
    PLACING_COUNT
} placing;

/* Body 0 is the ground, and some others are fixed or kinematic. One unit in eight joins distant
 * bodies, and one manifold in eight has the bodies and children of the one before it. */
typedef struct tangle {
    uint64_t seed;
    uint32_t bodies, contacts, joints;
    uint32_t typed_joints; /* with any, the bodies have orientations */
    /* Bodies 1 to `hubs` get HUB_CONTACTS of the manifolds each: with each other, with the ground
     * and with the rest. That makes them crowded. */
    uint32_t hubs;
    uint32_t worlds; /* equal runs of the bodies, which share only the ground; 0 for no ids */
    placing placing;
    bool bullet3; /* has no joints */
    bool plain;   /* has no surfaces */
    bool rich;    /* has materials and statuses, and its bodies are moved */
} tangle;

enum { HUB_CONTACTS = 48 };

/* A native one has every optional array that its shape allows, and the warm starts of a step
 * before. */
trial tangle_trial(tangle shape);

/* Makes an optional array absent. */
void drop_array(trial *t, caller_array array);

/* How many typed joints were last solved as parts of trees. */
uint32_t count_tree_joints(const trial *t);

/* The most bodies, or manifolds, for which this solver runs the whole step in one launch. A
 * solver that never does gives the size at which its buckets start to divide. */
uint32_t most_for_one_group(const b3solver *solver, job_count kind);

/* Solves a copy, fails the test unless it has the bits of `expected`, and returns the report. */
b3solver_report expect_solution(b3solver *solver, const trial *input, const trial *expected,
                                bool in_buffers);

/* The same, against the host back end. */
b3solver_report expect_hosts_solution(b3solver *solver, const trial *input);

#endif
