/* Typed joints and orientations, on the device under test. An argument selects tests by name, with
 * * and ? as wildcards. */
#include "machine.h"

int main(int argc, char **argv)
{
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    b3solver *solver = test_create_solver(NULL);
    int failed = run_spin_tests(solver) + run_typed_joint_tests(solver) +
                 run_mechanism_tests(solver) + run_tree_tests(solver) + run_vehicle_tests(solver) +
                 run_random_machine_tests(solver);
    b3solver_destroy(solver);
    return failed != 0;
}
