/* The schedule and the determinism contract. Every device, tuning and group size is compared with
 * the host back end, and so with every other. */
#include "suites.h"

int main(int argc, char **argv)
{
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    solver_pair pair = {test_create_solver(NULL), test_create_host_solver()};
    build_relay_where_possible(pair.device);
    int failed = run_exact_sum_tests() + run_fused_tests() + run_cell_size_tests(&pair) +
                 run_batch_tests(&pair) + run_check_tests(&pair) + run_same_bits_tests(&pair) +
                 run_world_tests(&pair) + run_island_tests(&pair) + run_slice_tests(&pair) +
                 run_tree_tests(&pair) + run_held_tests(&pair) + run_relay_tests(&pair) +
                 run_chain_tests(&pair);
    b3solver_destroy(pair.device);
    b3solver_destroy(pair.host);
    return failed != 0;
}
