/* The stages of a solve. Each launches its kernels on a target, whichever that is, and has a check
 * that compares what the two targets are left with. */
#ifndef B3SOLVER_PIPELINE_STAGE_H
#define B3SOLVER_PIPELINE_STAGE_H

#include "pipeline/plan.h"

typedef struct solve_run {
    runtime *rt;
    pipeline *work;
    const solve_job *job;
    solve_plan plan;
    const solve_status *earlier; /* the counters of an earlier solve, or NULL */
    target device, host;
} solve_run;

typedef void stage_launch(const solve_run *run, target *on);
typedef void stage_check(solve_run *run);

/* For a kernel that mostly has nothing to do, or whose work-items queue at one word. */
enum { FEW_ITEMS = 32768 };

/* How many groups to give the buckets of small islands. Going by an earlier solve, but any number
 * gets through them. */
uint32_t b3solver_island_groups(const solve_run *run, const target *on);

/* The leanest kernel that can take this call's step. */
kernel_id b3solver_team_kernel(const target *on);

/* Builds the program that has the step's kernels, if that is still to do. */
void b3solver_build_step(const target *on);

/* In schedule.c. */
stage_launch b3solver_link, b3solver_find_islands, b3solver_find_cells, b3solver_batch_globally,
    b3solver_group, b3solver_batch, b3solver_share;

/* In step.c. */
stage_launch b3solver_load, b3solver_begin, b3solver_convert, b3solver_store;

/* In teams.c. */
stage_launch b3solver_solve;

/* In check.c. */
stage_check b3solver_check_load, b3solver_check_link, b3solver_check_islands, b3solver_check_begin,
    b3solver_check_cells, b3solver_check_global, b3solver_check_group, b3solver_check_batch,
    b3solver_check_share, b3solver_check_convert, b3solver_check_solve, b3solver_check_store;

#endif
