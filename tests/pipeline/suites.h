/* The parts of test_pipeline. They share one pair of solvers, since building kernels is slow. */
#ifndef B3SOLVER_TESTS_SUITES_H
#define B3SOLVER_TESTS_SUITES_H

#include "api/solver.h"
#include "backend/launcher.h"
#include "pipeline/plan.h"
#include "tangle.h"

/* Each returns how many of its tests failed. */
int run_same_bits_tests(solver_pair *pair);
int run_world_tests(solver_pair *pair);
int run_held_tests(solver_pair *pair);
int run_relay_tests(solver_pair *pair);
int run_chain_tests(solver_pair *pair);
int run_island_tests(solver_pair *pair);
int run_slice_tests(solver_pair *pair);
int run_tree_tests(solver_pair *pair);
int run_cell_size_tests(solver_pair *pair);
int run_batch_tests(solver_pair *pair);
int run_check_tests(solver_pair *pair);
int run_exact_sum_tests(void);
int run_fused_tests(void);

/* Before the first solve, so that a slow compiler builds the plain kernels only once. */
void build_relay_where_possible(b3solver *solver);

/* The side of the sort that a launch was given as the order, or NULL. */
static inline const device_buffer *order_argument(const b3solver *solver, const launch *work)
{
    const work_memory *buffers = solver->pipeline.work;
    for (uint32_t i = 0; i < work->argument_count; i++) {
        const void *data = work->arguments[i].data;
        if (data == &buffers[WORK_ORDER].device || data == &buffers[WORK_SPARE_ORDER].device)
            return data;
    }
    return NULL;
}

#endif
