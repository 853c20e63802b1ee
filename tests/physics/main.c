/* Cases whose answers follow from mechanics, on the device under test. */
#include "rig.h"

int main(int argc, char **argv)
{
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    b3solver *solver = test_create_solver(NULL);
    int failed = run_impact_tests(solver) + run_friction_tests(solver) +
                 run_material_tests(solver) + run_load_tests(solver) + run_crowd_tests(solver) +
                 run_body_tests(solver) + run_joint_tests(solver) + run_convergence_tests(solver) +
                 run_substep_tests(solver) + run_heap_tests(solver) + run_energy_tests(solver);
    b3solver_destroy(solver);
    return failed != 0;
}
