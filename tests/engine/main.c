#include "engine.h"

int main(int argc, char **argv)
{
    void *pair = NULL;
    if (argc > 1 || test_is_small())
        cmocka_set_test_filter(argc > 1 ? argv[1] : "*anywhere*");
    trial_setup_pair(&pair);
    int failed = run_count_tests(pair) + run_status_tests(pair) + run_persistence_tests(pair) +
                 run_manifold_tests(pair) + run_host_tests(pair);
    trial_teardown_pair(&pair);
    return failed != 0;
}
