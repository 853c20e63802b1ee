/* We stand, keep still, and sink no further than Box3D or release 1.0, at our default and at 16
 * substeps. With the argument "large" it runs the scenes of over 1,000 cubes, and otherwise the
 * rest. */
#include "stacks/stacks.h"

#include <cstring>

#include "support.h"

namespace
{

bool large;

/* By stack case, at the default and at 16 substeps, m. */
const double release_sinks[][2] = {{0.0621, 0.0039}, {0.1887, 0.0118}, {}, {}, {},
                                   {0.0221, 0.0017}, {0.0990, 0.0067}};
const double ratio_limit = 0.01;   /* m; 1.0 held these with false inertia */
const double jitter_limit = 0.005; /* m/s */

bool holds(const b3solver_stack_case &item, const b3solver_params &params, double sink_limit)
{
    const b3solver_options options = test_options();
    b3solver_stack_run run = {};
    run.scene = item.scene;
    run.size = item.size;
    run.options = &options;
    run.params = &params;
    b3solver_stack_result result;
    if (b3solver_simulate_stack(&run, &result) != B3SOLVER_OK)
        fail_msg("%s", result.error);
    /* Bricks in a bond do not buckle as a column would, and are not paid for as one. */
    const bool is_cheap =
        std::strcmp(item.scene, "pyramid") != 0 || result.mean_substeps < 10 * params.substeps;
    const bool passed = result.stands && result.sink <= sink_limit && is_cheap &&
                        result.drift < item.drift_limit && result.jitter < jitter_limit;
    print_message("%s %u on %s: sinks %.4f (at most %.4f), drifts %.4f, jitter %.1e%s\n",
                  item.scene, item.size, result.device, result.sink, sink_limit, result.drift,
                  result.jitter, passed ? "" : " WRONG");
    return passed;
}

void check_table(const b3solver_params &params, bool stiffest)
{
    int failures = 0, runs = 0;
    for (uint32_t i = 0; const b3solver_stack_case *item = b3solver_get_stack_case(i); i++) {
        const bool is_large = std::strcmp(item->scene, "pyramid") == 0 && item->size > 44;
        assert_true(i < COUNT_OF(release_sinks));
        const double box3d = stiffest ? item->box3d_stiffest : item->box3d_default;
        const double release =
            std::strcmp(item->scene, "ratio") == 0 ? ratio_limit : release_sinks[i][stiffest];
        if (is_large == large) {
            failures += !holds(*item, params, box3d > 0 && box3d < release ? box3d : release);
            runs++;
        }
    }
    assert_true(runs > 0);
    assert_int_equal(failures, 0);
}

void at_the_default(void **)
{
    const b3solver_params params = B3SOLVER_PARAMS_INIT;
    assert_true(params.substeps <= 4);
    check_table(params, false);
}

void at_16_substeps(void **)
{
    b3solver_params params = B3SOLVER_PARAMS_INIT;
    params.substeps = 16;
    check_table(params, true);
}

} // namespace

int main(int argc, char **argv)
{
    large = argc > 1 && std::strcmp(argv[1], "large") == 0;
    const CMUnitTest tests[] = {cmocka_unit_test(at_the_default), cmocka_unit_test(at_16_substeps)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
