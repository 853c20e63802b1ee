/* What an engine uses around a solve. Each function runs one file's tests on a solver_pair, and
 * returns how many failed. Those with "anywhere" in their name are small enough for a simulator. */
#ifndef B3SOLVER_TESTS_ENGINE_H
#define B3SOLVER_TESTS_ENGINE_H

#include "tangle.h"

int run_count_tests(solver_pair *pair);
int run_host_tests(solver_pair *pair);
int run_manifold_tests(solver_pair *pair);
int run_persistence_tests(solver_pair *pair);
int run_status_tests(solver_pair *pair);

#define CASE(test) cmocka_unit_test_prestate(test, pair)
#define DEVICE(state) (((solver_pair *)*(state))->device)
#define HOST(state) (((solver_pair *)*(state))->host)

#endif
