/* The cell size that the solver chooses. */
#include "suites.h"

/* Frees the input. */
static b3solver_report report_of(const solver_pair *pair, trial input)
{
    input.params.substeps = input.params.iterations = 1;
    b3solver_report report = expect_hosts_solution(pair->device, &input);
    assert_true(expect_hosts_solution(pair->host, &input).cell_size == report.cell_size);
    trial_free(&input);
    return report;
}

static void cells_follow_the_size_of_the_bodies(void **state)
{
    static const struct {
        const char *scene;
        float side;
    } cases[] = {{"grains", 0.01f}, {"bricks", 2.0f}, {"rocks", 50.0f}, {"far", 2.0f}};
    for (size_t i = 0; i < 2 * COUNT_OF(cases); i++) {
        const char *scene = cases[i / 2].scene;
        b3solver_report report =
            report_of(*state, i % 2 ? trial_bullet3(scene, 8) : trial_native(scene, 8));
        float sides = report.cell_size / cases[i / 2].side;
        assert_true(sides >= 3.9f && sides <= 6.0f);
        assert_int_equal(report.global_count, 0);
    }
}

static void a_huge_body_does_not_swell_them(void **state)
{
    b3solver_report report = report_of(*state, trial_native("tray", 40));
    assert_true(report.cell_size == report_of(*state, trial_native("tray", 80)).cell_size);
    assert_int_equal(report.crowded_bodies, 1);
    assert_int_equal(report.global_count, 0);
}

static void a_small_problem_is_one_cell(void **state)
{
    tangle shape = {.bodies = 500, .contacts = ONE_CELL_UNITS, .placing = PLACED_AT_RANDOM};
    b3solver_report report = report_of(*state, tangle_trial(shape));
    assert_true(report.cell_size == ONE_CELL_SIZE);
    assert_int_equal(report.global_count, 0);
}

static void positions_that_say_nothing_still_give_a_size(void **state)
{
    b3solver_report report = report_of(*state, trial_native("equal", 8));
    assert_true(report.cell_size > 0.0f && report.cell_size < ONE_CELL_SIZE);
    assert_true(report.global_count > 0);
}

static void the_reported_size_gives_the_same_bits_when_fixed(void **state)
{
    solver_pair *pair = *state;
    trial input = trial_native("pile", 10), chosen = trial_solved(&input);
    input.params.cell_size = expect_solution(pair->device, &input, &chosen, false).cell_size;
    assert_true(input.params.cell_size < ONE_CELL_SIZE);
    b3solver_report report = expect_solution(pair->device, &input, &chosen, false);
    assert_true(report.cell_size == input.params.cell_size);
    trial_free(&input);
    trial_free(&chosen);
}

int run_cell_size_tests(solver_pair *pair)
{
    const struct CMUnitTest cell_size[] = {
        cmocka_unit_test_prestate(cells_follow_the_size_of_the_bodies, pair),
        cmocka_unit_test_prestate(a_huge_body_does_not_swell_them, pair),
        cmocka_unit_test_prestate(a_small_problem_is_one_cell, pair),
        cmocka_unit_test_prestate(positions_that_say_nothing_still_give_a_size, pair),
        cmocka_unit_test_prestate(the_reported_size_gives_the_same_bits_when_fixed, pair),
    };
    return cmocka_run_group_tests(cell_size, NULL, NULL);
}
