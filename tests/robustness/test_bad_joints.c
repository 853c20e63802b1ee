/* Bad typed joints and orientations are left out and named, with equal bits on the host back end
 * and on the device. The problem is two robots, and the first is damaged. */
#include "trial.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum { ROBOT_BODIES = 13, BODY = 3, JOINT = 2 };

static trial two_robots(void)
{
    trial t = trial_native("robots", 2);
    t.params.max_substeps = 4;
    return t;
}

static b3solver_report solve_on_both(const solver_pair *pair, trial *t)
{
    b3solver_report report = B3SOLVER_REPORT_INIT, same = B3SOLVER_REPORT_INIT;
    trial other = trial_copy(t);
    b3solver_status status = trial_solve(pair->host, t, false, &report);
    assert_int_equal(status, report.first_bad_kind ? B3SOLVER_ERROR_BAD_RECORDS : B3SOLVER_OK);
    assert_status(pair->device, trial_solve(pair->device, &other, true, &same), status);
    assert_trials_equal(&other, t);
    assert_memory_equal(&same, &report, offsetof(b3solver_report, residual));
    trial_free(&other);
    return report;
}

static void expect_second_robot_clean(const trial *t)
{
    trial clean = two_robots(), solved = trial_solved(&clean);
    assert_memory_equal(VELOCITIES(t) + 1 + ROBOT_BODIES, VELOCITIES(&solved) + 1 + ROBOT_BODIES,
                        ROBOT_BODIES * sizeof(b3solver_motion));
    trial_free(&clean);
    trial_free(&solved);
}

/* Frees the trial. */
static void expect_left_out(void **state, trial *t, uint32_t kind, uint32_t cause,
                            const char *words)
{
    const solver_pair *pair = *state;
    static const b3solver_joint_state zeros;
    JOINT_STATES(t)[JOINT].force[0] = 7;
    b3solver_report report = solve_on_both(pair, t);
    assert_int_equal(report.first_bad_kind, kind);
    assert_int_equal(report.first_bad_index, kind == B3SOLVER_RECORD_BODY ? BODY : JOINT);
    assert_int_equal(report.first_bad_cause, cause);
    assert_int_equal(report.bad_joints, kind == B3SOLVER_RECORD_BODY ? 2 : 1);
    assert_non_null(strstr(b3solver_last_error(pair->host), words));
    assert_memory_equal(&JOINT_STATES(t)[JOINT], &zeros, sizeof zeros);
    expect_second_robot_clean(t);
    trial_free(t);
}

#define EXPECT(damage, kind, cause, words)                                                         \
    do {                                                                                           \
        trial t = two_robots();                                                                    \
        damage;                                                                                    \
        expect_left_out(state, &t, B3SOLVER_RECORD_##kind, B3SOLVER_CAUSE_##cause, words);         \
    } while (0)
#define BAD_JOINT(damage, cause, words)                                                            \
    EXPECT(TYPED_JOINTS(&t)[JOINT].damage, TYPED_JOINT, cause, "typed joint 2 " words)
#define BAD_BODY(damage, cause, words)                                                             \
    EXPECT(ORIENTATIONS(&t)[BODY].damage, BODY, cause, "body 3 " words)

static void faults_of_typed_joints(void **state)
{
    BAD_JOINT(body_a = 999, BODY_INDEX, "has a body index");
    BAD_JOINT(body_b = BODY, SAME_BODY, "has the same body");
    BAD_JOINT(frame_a.rotation[3] = 0, ROTATION, "has a rotation that is not");
    BAD_JOINT(frame_b.rotation[0] = 0.3f, ROTATION, "has a rotation that is not");
    BAD_JOINT(axes[3].lower = 2, LIMITS, "has a lower limit above");
    BAD_JOINT(cone[1] = 1, LIMITS, "has a lower limit above its upper one, or a cone");
    BAD_JOINT(axes[0].lower = INFINITY, NOT_FINITE, "holds a value");
    BAD_JOINT(axes[3].stiffness = -1, VALUE, "has a negative");
    BAD_JOINT(axes[3].bounce = 2, VALUE, "has a negative");
    BAD_JOINT(break_torque = -1, VALUE, "has a negative");
    BAD_JOINT(geometry = 4, VALUE, "has a negative");
    BAD_JOINT(substeps = B3SOLVER_MAX_SUBSTEPS + 1, VALUE, "has a negative");
    EXPECT(JOINT_STATES(&t)[JOINT].internal[31] = NAN, TYPED_JOINT, NOT_FINITE, "holds a value");
}

static void nan_in_every_float_of_a_typed_joint(void **state)
{
    for (size_t word = offsetof(b3solver_typed_joint, frame_a) / sizeof(float);
         word < sizeof(b3solver_typed_joint) / sizeof(float); word++)
        EXPECT(((float *)&TYPED_JOINTS(&t)[JOINT])[word] = NAN, TYPED_JOINT, NOT_FINITE, "NaN");
}

static void faults_of_orientations(void **state)
{
    BAD_BODY(rotation[3] = 0, ROTATION, "has a rotation that is not");
    BAD_BODY(rotation[1] = NAN, NOT_FINITE, "holds a value");
    BAD_BODY(angular_damping = INFINITY, NOT_FINITE, "holds a value");
    BAD_BODY(inverse_inertia[2] = -1, NEGATIVE_MASS, "has a negative inverse");
    BAD_BODY(linear_damping = -1, VALUE, "has a negative damping");
    BAD_BODY(flags = 2, VALUE, "has a negative damping");
    BAD_BODY(reserved[1] = 1, VALUE, "has a negative damping");
}

static void absurd_values_stay_in_their_island(void **state)
{
    static const float values[] = {0, FLT_MIN, 1e-30f, 1e-9f, 3, -3, 1e9f, -1e9f, 1e30f, FLT_MAX};
    static const caller_array arrays[] = {ARRAY_TYPED_JOINTS, ARRAY_JOINT_STATES,
                                          ARRAY_ORIENTATIONS};
    test_rng rng = {3};
    for (int round = 0; round < 300; round++) {
        trial t = two_robots();
        for (int i = 0; i < 1 + round % 8; i++) {
            caller_array array = arrays[test_random_below(&rng, COUNT_OF(arrays))];
            uint32_t first = array == ARRAY_TYPED_JOINTS ? 4 : 0;
            uint32_t words = b3solver_array_kinds[array].record_bytes / sizeof(float);
            float *record = trial_record(&t, array, 1 + test_random_below(&rng, 11));
            record[first + test_random_below(&rng, words - first)] =
                values[test_random_below(&rng, COUNT_OF(values))];
        }
        solve_on_both(*state, &t);
        expect_second_robot_clean(&t);
        const float *out = t.host[ARRAY_JOINT_STATES];
        for (size_t i = 0; i < job_array_bytes(&t, ARRAY_JOINT_STATES) / sizeof *out; i++)
            assert_true(isfinite(out[i]));
        trial_free(&t);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(faults_of_typed_joints),
        cmocka_unit_test(nan_in_every_float_of_a_typed_joint),
        cmocka_unit_test(faults_of_orientations),
        cmocka_unit_test(absurd_values_stay_in_their_island),
    };
    return cmocka_run_group_tests(tests, trial_setup_pair, trial_teardown_pair);
}
