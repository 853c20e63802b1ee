/* Runs every scenario with Bullet's solver and with ours, and prints both sets of figures. An
 * argument selects scenarios by name, with * and ? as wildcards. */
#include "scenario.hpp"

#include <b3solver/bullet.hpp>

#include <cmath>

#include "support.h"

namespace
{

b3solver::BulletSolver *ours;

Log run(const Scenario &scenario, btConstraintSolver &solver)
{
    World world(solver, g);
    Log log;
    solver.reset();
    scenario.run(world, log);
    return log;
}

bool passes(const Log::Record &record, double bullet)
{
    if (record.rule == Log::SMALL)
        return record.value <= std::fmax(bullet, record.tolerance);
    const double answer = record.rule == Log::SAME ? bullet : record.answer;
    return std::fabs(record.value - answer) <= record.tolerance;
}

int count_failures(const Scenario &scenario)
{
    btSequentialImpulseConstraintSolver bullet;
    const Log theirs = run(scenario, bullet), mine = run(scenario, *ours);
    int failures = mine.records.empty() || mine.records.size() != theirs.records.size();
    for (size_t i = 0; i < mine.records.size() && i < theirs.records.size(); i++) {
        const Log::Record &record = mine.records[i];
        const bool passed = passes(record, theirs.records[i].value);
        print_message("  %-44s Bullet %-11.5g ours %-11.5g", record.what.c_str(),
                      theirs.records[i].value, record.value);
        if (record.rule == Log::ANSWER)
            print_message(" answer %.5g", record.answer);
        print_message("%s\n", passed ? "" : " WRONG");
        failures += !passed;
    }
    return failures;
}

void compare(void **state)
{
    ours->clearError();
    const int failures = count_failures(*static_cast<const Scenario *>(*state));
    assert_string_equal(ours->getError().message.c_str(), "");
    assert_int_equal(failures, 0);
}

} // namespace

int main(int argc, char **argv)
{
    b3solver::BulletSolver solver(test_options());
    b3solver_device_info device = B3SOLVER_DEVICE_INFO_INIT;
    if (solver.getStatus() != B3SOLVER_OK) {
        print_error("%s\n", solver.getError().message.c_str());
        return 1;
    }
    b3solver_get_device(solver.getHandle(), &device);
    print_message("device: %s\n", device.name);
    ours = &solver;

    std::vector<Scenario> scenarios;
    for (const auto &group :
         {body_scenarios(), contact_scenarios(), joint_scenarios(), mapping_scenarios(),
          machine_scenarios(), load_scenarios(), pile_scenarios()})
        scenarios.insert(scenarios.end(), group.begin(), group.end());
    std::vector<CMUnitTest> tests(scenarios.size());
    for (size_t i = 0; i < tests.size(); i++)
        tests[i] = {scenarios[i].name, compare, nullptr, nullptr, &scenarios[i]};
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    const int failed =
        _cmocka_run_group_tests("bullet", tests.data(), tests.size(), nullptr, nullptr);
    ours = nullptr;
    return failed;
}
