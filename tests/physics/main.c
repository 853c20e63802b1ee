/* Cases whose answers follow from mechanics, on the host back end and on the device under test. */
#include "rig.h"

static int run_all(b3solver *solver)
{
    int failed = run_impact_tests(solver) + run_friction_tests(solver) + run_load_tests(solver) +
                 run_crowd_tests(solver) + run_body_tests(solver) + run_joint_tests(solver) +
                 run_convergence_tests(solver) + run_substep_tests(solver) +
                 run_energy_tests(solver);
    b3solver_destroy(solver);
    return failed;
}

int main(void)
{
    int failed = run_all(test_create_host_solver());
    failed += run_all(test_create_solver(NULL));
    return failed != 0;
}
