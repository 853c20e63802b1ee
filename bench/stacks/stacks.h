/* Towers, mass ratios and pyramids of unit cubes, simulated with Bullet's collision detection:
 * mass 1, friction 0.7, g = 9.81, steps of 1/60 s, no sleeping. */
#ifndef B3SOLVER_BENCH_STACKS_H
#define B3SOLVER_BENCH_STACKS_H

#include <b3solver/b3solver.h>

#ifdef __cplusplus
extern "C" {
#endif

#define B3SOLVER_STACK_STEPS 600u

typedef struct b3solver_stack_run {
    /* "tower": `size` cubes, each up to 1 cm off centre. "ratio": a cube of mass `size` on one of
     * mass 1. "pyramid": `size` cubes along the base, one deep, at a pitch of 1.05. */
    const char *scene;
    uint32_t size;
    uint32_t steps;                  /* 0 for B3SOLVER_STACK_STEPS */
    const b3solver_options *options; /* NULL for the defaults */
    const b3solver_params *params;   /* NULL for the defaults */
    int use_bullet_solver;           /* btSequentialImpulseConstraintSolver in place of ours */
    void (*progress)(void *user, uint32_t done, uint32_t steps); /* optional */
    void *progress_user;
} b3solver_stack_run;

typedef struct b3solver_stack_result {
    uint32_t cubes;
    /* 0 if a cube dropped by over three quarters of its side, which ends the run early. */
    int stands;
    double sink;          /* m that the top cube ends below its start */
    double drift;         /* m: the furthest that any cube ends from its start, sideways */
    double jitter;        /* m/s: the greatest speed of any cube in the last second */
    double mean_substeps; /* 0 with Bullet's solver */
    double solve_ms;      /* mean of b3solver_solve_contacts; 0 with Bullet's solver */
    char device[256];
    char error[512]; /* the cause of a failure */
} b3solver_stack_result;

b3solver_status b3solver_simulate_stack(const b3solver_stack_run *run,
                                        b3solver_stack_result *result);

/* The standard scenes, with how far Box3D's top cube sinks in each, m; 0 where it falls. */
typedef struct b3solver_stack_case {
    const char *scene;
    uint32_t size;
    double box3d_default;  /* 4 substeps */
    double box3d_stiffest; /* 16 substeps */
    double drift_limit;
} b3solver_stack_case;

/* NULL past the last. */
const b3solver_stack_case *b3solver_get_stack_case(uint32_t index);

#ifdef __cplusplus
}
#endif

#endif
