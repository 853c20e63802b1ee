/* Bad records are left out, counted and named, and harm nothing that is not connected to them. Each
 * case runs on the host back end, in host arrays on the device, and in buffers. */
#include "trial.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { GROUND = 0 };

#define ISLANDS (test_is_small() ? 1 : 3)

#define NAN_BITS 0x7FC00000u
#define INFINITY_BITS 0x7F800000u
#define MINUS_INFINITY_BITS 0xFF800000u

/* A clean problem with its answer, and the records of its first island that get damaged. */
typedef struct ward {
    const solver_pair *solvers;
    trial clean, solved;
    uint32_t island_bodies;        /* the first island is bodies 1 to this */
    uint32_t victims[COUNT_KINDS]; /* by job_count */
} ward;

static void contact_bodies(const trial *t, uint32_t index, uint32_t bodies[2])
{
    bodies[0] =
        t->bullet3 ? (uint32_t)abs(BULLET3_CONTACTS(t)[index].body_a) : CONTACTS(t)[index].body_a;
    bodies[1] =
        t->bullet3 ? (uint32_t)abs(BULLET3_CONTACTS(t)[index].body_b) : CONTACTS(t)[index].body_b;
}

static ward open_ward(void **state, bool bullet3)
{
    ward w = {.solvers = *state, .clean = trial_islands(bullet3, ISLANDS)};
    if (test_is_small()) {
        w.clean.params.substeps = 2;
        w.clean.params.max_substeps = 3;
        w.clean.params.iterations = 1;
    }
    w.island_bodies = (w.clean.counts[PER_BODY] - 1) / ISLANDS;
    uint32_t bodies[2];
    for (uint32_t *i = &w.victims[PER_CONTACT];; ++*i) {
        contact_bodies(&w.clean, *i, bodies);
        if (bodies[0] <= w.island_bodies && bodies[1] != GROUND)
            break;
    }
    w.victims[PER_BODY] = bodies[0];
    if (!bullet3) {
        w.victims[PER_JOINT] = 1;
        w.victims[PER_ROW] = JOINTS(&w.clean)[1].first_row + 1;
    }
    w.solved = trial_solved(&w.clean);
    return w;
}

static void close_ward(ward *w)
{
    trial_free(&w->clean);
    trial_free(&w->solved);
}

static void *victim(const ward *w, const trial *t, caller_array array)
{
    return trial_record(t, array, w->victims[b3solver_array_kinds[array].per]);
}

static void set_word(void *record, size_t word, uint32_t bits)
{
    memcpy((char *)record + 4 * word, &bits, sizeof bits);
}

/* Solves in all three ways, which must agree in every bit. */
static b3solver_status solve_everywhere(const solver_pair *solvers, trial *t,
                                        b3solver_report *report)
{
    trial input = trial_copy(t);
    b3solver_status status = trial_solve(solvers->host, t, false, report);
    for (int in_buffers = test_is_small(); in_buffers < 2; in_buffers++) {
        trial other = trial_copy(&input);
        b3solver_report same = B3SOLVER_REPORT_INIT;
        assert_status(solvers->device, trial_solve(solvers->device, &other, in_buffers, &same),
                      status);
        assert_trials_equal(&other, t);
        assert_memory_equal(&same, report, offsetof(b3solver_report, residual));
        trial_free(&other);
    }
    trial_free(&input);
    return status;
}

static bool is_zero(const trial *t, caller_array array, uint32_t index)
{
    static const char zeros[sizeof(b3solver_warm_start)];
    return !t->host[array] || memcmp(trial_record(t, array, index), zeros,
                                     b3solver_array_kinds[array].record_bytes) == 0;
}

static bool same_record(const trial *a, const trial *b, caller_array array, uint32_t index)
{
    return !a->host[array] || memcmp(trial_record(a, array, index), trial_record(b, array, index),
                                     b3solver_array_kinds[array].record_bytes) == 0;
}

static caller_array moving_array(const trial *t)
{
    return t->bullet3 ? ARRAY_BULLET3_BODIES : ARRAY_VELOCITIES;
}

static bool has_finite_velocity(const trial *t, uint32_t body)
{
    const float *linear =
        t->bullet3 ? BULLET3_BODIES(t)[body].linear_velocity : VELOCITIES(t)[body].linear;
    const float *angular =
        t->bullet3 ? BULLET3_BODIES(t)[body].angular_velocity : VELOCITIES(t)[body].angular;
    return isfinite(linear[0]) && isfinite(linear[1]) && isfinite(linear[2]) &&
           isfinite(angular[0]) && isfinite(angular[1]) && isfinite(angular[2]);
}

/* Nothing that was finite going in is otherwise coming out. */
static void expect_no_spread(const trial *input, const trial *t)
{
    for (uint32_t i = 0; i < t->counts[PER_BODY]; i++)
        assert_true(has_finite_velocity(t, i) || same_record(t, input, moving_array(t), i));
    const caller_array outputs[] = {ARRAY_POSE_CHANGES, ARRAY_WARM_STARTS, ARRAY_IMPULSES,
                                    ARRAY_ROW_IMPULSES};
    for (size_t k = 0; k < COUNT_OF(outputs); k++) {
        const float *values = t->host[outputs[k]];
        for (size_t i = 0; values && i < job_array_bytes(t, outputs[k]) / sizeof *values; i++) {
            if (!isfinite(values[i]))
                fail_msg("word %u of %s is not finite", (unsigned)i,
                         b3solver_array_kinds[outputs[k]].name);
        }
    }
}

static void expect_bystanders_clean(const ward *w, const trial *t)
{
    for (uint32_t i = 0; i < t->counts[PER_BODY]; i++) {
        if (i == GROUND || i > w->island_bodies)
            assert_true(same_record(t, &w->solved, moving_array(t), i) &&
                        same_record(t, &w->solved, ARRAY_POSE_CHANGES, i));
    }
}

static uint32_t record_kind(job_count per)
{
    return per == PER_BODY      ? B3SOLVER_RECORD_BODY
           : per == PER_CONTACT ? B3SOLVER_RECORD_CONTACT
                                : B3SOLVER_RECORD_JOINT;
}

/* Solves `t`, whose victim of kind `per` is damaged, and frees it. */
static void expect_left_out(const ward *w, trial *t, job_count per, uint32_t cause)
{
    uint32_t index = w->victims[per == PER_ROW ? PER_JOINT : per];
    trial input = trial_copy(t);
    b3solver_report report = B3SOLVER_REPORT_INIT;
    assert_int_equal(solve_everywhere(w->solvers, t, &report), B3SOLVER_ERROR_BAD_RECORDS);
    assert_int_equal(report.first_bad_kind, record_kind(per));
    assert_int_equal(report.first_bad_index, index);
    assert_int_equal(report.first_bad_cause, cause);
    char number[16];
    snprintf(number, sizeof number, "%u", (unsigned)index);
    assert_non_null(strstr(b3solver_last_error(w->solvers->device), number));

    assert_int_equal(report.bad_bodies, per == PER_BODY);
    if (per == PER_BODY) {
        assert_true(report.bad_contacts >= 1);
        assert_true(same_record(t, &input, moving_array(t), index));
    } else if (per == PER_CONTACT) {
        assert_int_equal(report.bad_contacts + 2 * report.bad_joints, 1);
        assert_true(is_zero(t, ARRAY_IMPULSES, index) && is_zero(t, ARRAY_WARM_STARTS, index));
    } else {
        assert_int_equal(report.bad_joints + 2 * report.bad_contacts, 1);
        assert_true(is_zero(t, ARRAY_ROW_IMPULSES, w->victims[PER_ROW]));
    }
    expect_no_spread(&input, t);
    expect_bystanders_clean(w, t);
    trial_free(&input);
    trial_free(t);
}

/* ---- Every word ------------------------------------------------------------------------------ */

/* A letter for each word of a record: f a float, . never used, i a body index, n a point count,
 * r a row index or count, x flags or reserved, z a surface's reserved, l and u the bounds of a row,
 * and ? an integer of any value. */
static const char *const word_meanings[ARRAY_COUNT] = {
    [ARRAY_BODIES] = "ffffffffffff",
    [ARRAY_VELOCITIES] = "fff.fff.",
    [ARRAY_ACCELERATIONS] = "fff.fff.",
    [ARRAY_WORLD_IDS] = "?",
    [ARRAY_CONTACTS] = "ii??fffnff..fffffff.fffffff.fffffff.fffffff.",
    [ARRAY_SURFACES] = "fffffzzz",
    [ARRAY_WARM_STARTS] = "ffffffffffffffff",
    [ARRAY_JOINTS] = "iirr",
    [ARRAY_ROWS] = "ffffffffffflfffuffxx",
    [ARRAY_ROW_WARM_STARTS] = "ffff",
    [ARRAY_BULLET3_BODIES] = "fff.fffffff.fff..f..",
    [ARRAY_BULLET3_INERTIAS] = "............fff.fff.fff.",
    [ARRAY_BULLET3_CONTACTS] = "fffffffffffffffffffn?.ii??..",
};

static uint32_t cause_of(char meaning, uint32_t bits)
{
    switch (meaning) {
    case 'f':
        return B3SOLVER_CAUSE_NOT_FINITE;
    case 'i':
        return B3SOLVER_CAUSE_BODY_INDEX;
    case 'n':
        return B3SOLVER_CAUSE_POINT_COUNT;
    case 'r':
        return B3SOLVER_CAUSE_ROW_RANGE;
    case 'x':
        return B3SOLVER_CAUSE_ROW_VALUE;
    case 'z':
        return B3SOLVER_CAUSE_MATERIAL;
    case 'l':
    case 'u':
        if (bits == (meaning == 'l' ? MINUS_INFINITY_BITS : INFINITY_BITS))
            return B3SOLVER_CAUSE_NONE;
        return B3SOLVER_CAUSE_NOT_FINITE;
    default:
        return B3SOLVER_CAUSE_NONE;
    }
}

static char current_case[64];

static void damage_word(const ward *w, caller_array array, size_t word, uint32_t bits)
{
    snprintf(current_case, sizeof current_case, "0x%08X in word %u of %s", (unsigned)bits,
             (unsigned)word, b3solver_array_kinds[array].name);
    char meaning = word_meanings[array][word];
    trial t = trial_copy(&w->clean);
    set_word(victim(w, &t, array), word, bits);
    if (cause_of(meaning, bits) != B3SOLVER_CAUSE_NONE) {
        expect_left_out(w, &t, b3solver_array_kinds[array].per, cause_of(meaning, bits));
        return;
    }
    b3solver_report report = B3SOLVER_REPORT_INIT;
    assert_int_equal(solve_everywhere(w->solvers, &t, &report), B3SOLVER_OK);
    expect_bystanders_clean(w, &t);
    if (meaning == '.') {
        trial expected = trial_copy(&w->solved);
        set_word(victim(w, &expected, array), word, bits);
        assert_trials_equal(&t, &expected);
        trial_free(&expected);
    }
    trial_free(&t);
}

static void nan_and_infinity_in_every_word(void **state)
{
    const uint32_t values[] = {NAN_BITS, INFINITY_BITS, MINUS_INFINITY_BITS};
    for (caller_array array = 0; array < ARRAY_COUNT; array++) {
        if (!b3solver_array_kinds[array].read || array >= ARRAY_ORIENTATIONS)
            continue; /* test_bad_joints.c has those */
        size_t words = strlen(word_meanings[array]);
        assert_int_equal(4 * words, b3solver_array_kinds[array].record_bytes);
        ward w = open_ward(state, !b3solver_array_kinds[array].native);
        for (size_t i = 0; i < words * COUNT_OF(values); i++)
            damage_word(&w, array, i / COUNT_OF(values), values[i % COUNT_OF(values)]);
        close_ward(&w);
    }
    current_case[0] = '\0';
}

static int name_failed_case(void **state)
{
    (void)state;
    if (current_case[0])
        print_error("the case was %s\n", current_case);
    current_case[0] = '\0';
    return 0;
}

/* ---- Finite faults --------------------------------------------------------------------------- */

/* `change` damages `it`, the victim in `array`. */
#define DAMAGE(array, type, change, cause)                                                         \
    do {                                                                                           \
        trial t = trial_copy(&w.clean);                                                            \
        type *it = victim(&w, &t, array); /* NOLINT(bugprone-macro-parentheses) */                 \
        (change);                                                                                  \
        snprintf(current_case, sizeof current_case, "%.63s", #change);                             \
        expect_left_out(&w, &t, b3solver_array_kinds[array].per, B3SOLVER_CAUSE_##cause);          \
        current_case[0] = '\0';                                                                    \
    } while (0)

static void faults_of_bodies(void **state)
{
    ward w = open_ward(state, false);
    DAMAGE(ARRAY_BODIES, b3solver_body, it->inverse_mass[1] = -1, NEGATIVE_MASS);
    DAMAGE(ARRAY_BODIES, b3solver_body, it->inverse_inertia[2] = -1, NEGATIVE_MASS);
    DAMAGE(ARRAY_BODIES, b3solver_body, it->inverse_inertia[3] = 100, NEGATIVE_MASS);
    close_ward(&w);
    w = open_ward(state, true);
    DAMAGE(ARRAY_BULLET3_BODIES, b3solver_bullet3_body, it->inverse_mass = -1, NEGATIVE_MASS);
    DAMAGE(ARRAY_BULLET3_INERTIAS, b3solver_bullet3_inertia, it->local_inverse[1][1] = -1,
           NEGATIVE_MASS);
    close_ward(&w);
}

static void faults_of_manifolds(void **state)
{
    ward w = open_ward(state, false);
#define DAMAGE_CONTACT(change, cause) DAMAGE(ARRAY_CONTACTS, b3solver_contact, change, cause)
    DAMAGE_CONTACT(it->body_a = t.counts[PER_BODY], BODY_INDEX);
    DAMAGE_CONTACT(it->body_b = B3SOLVER_NO_BODY - 1, BODY_INDEX);
    DAMAGE_CONTACT(it->body_b = it->body_a, SAME_BODY);
    DAMAGE_CONTACT(it->point_count = 5, POINT_COUNT);
    DAMAGE_CONTACT(it->point_count = UINT32_MAX, POINT_COUNT);
    DAMAGE_CONTACT(memset(it->normal, 0, sizeof it->normal), NORMAL);
    DAMAGE_CONTACT(it->normal[0] = 1e30f, NORMAL);
    DAMAGE_CONTACT(it->friction = -0.1f, MATERIAL);
    DAMAGE_CONTACT(it->restitution = -0.1f, MATERIAL);
    DAMAGE_CONTACT(it->restitution = 1.1f, MATERIAL);
    DAMAGE(ARRAY_SURFACES, b3solver_surface, it->spin_friction = -1, MATERIAL);
    DAMAGE(ARRAY_SURFACES, b3solver_surface, it->rolling_friction = -1, MATERIAL);
    close_ward(&w);
}

static void faults_of_bullet3_manifolds(void **state)
{
    ward w = open_ward(state, true);
#define DAMAGE_BULLET3(change, cause)                                                              \
    DAMAGE(ARRAY_BULLET3_CONTACTS, b3solver_bullet3_contact, change, cause)
    DAMAGE_BULLET3(it->body_a = (int32_t)t.counts[PER_BODY], BODY_INDEX);
    DAMAGE_BULLET3(it->body_b = -(int32_t)t.counts[PER_BODY], BODY_INDEX);
    DAMAGE_BULLET3(it->body_b = INT32_MIN, BODY_INDEX);
    DAMAGE_BULLET3(it->body_b = it->body_a, SAME_BODY);
    DAMAGE_BULLET3(it->normal[3] = 5, POINT_COUNT);
    DAMAGE_BULLET3(it->normal[3] = -1, POINT_COUNT);
    DAMAGE_BULLET3(it->normal[3] = 2.5f, POINT_COUNT);
    DAMAGE_BULLET3(memset(it->normal, 0, 3 * sizeof(float)), NORMAL);
    close_ward(&w);
}

static void faults_of_joints(void **state)
{
    ward w = open_ward(state, false);
    DAMAGE(ARRAY_JOINTS, b3solver_joint, it->body_b = it->body_a, SAME_BODY);
    DAMAGE(ARRAY_JOINTS, b3solver_joint, it->first_row = t.counts[PER_ROW] - 1, ROW_RANGE);
    DAMAGE(ARRAY_JOINTS, b3solver_joint, it->first_row = UINT32_MAX, ROW_RANGE);
    DAMAGE(ARRAY_JOINTS, b3solver_joint, it->row_count = B3SOLVER_MAX_JOINT_ROWS + 1, ROW_RANGE);
    DAMAGE(ARRAY_ROWS, b3solver_row, (it->lower_impulse = 1, it->upper_impulse = -1), ROW_VALUE);
    DAMAGE(ARRAY_ROWS, b3solver_row, it->stiffness = -1, ROW_VALUE);
    DAMAGE(ARRAY_ROWS, b3solver_row, it->damping = -1, ROW_VALUE);

    trial t = trial_copy(&w.clean);
    JOINTS(&t)[2].first_row--;
    b3solver_report report = B3SOLVER_REPORT_INIT;
    assert_int_equal(solve_everywhere(w.solvers, &t, &report), B3SOLVER_ERROR_BAD_RECORDS);
    assert_int_equal(report.bad_joints, 2);
    assert_int_equal(report.first_bad_cause, B3SOLVER_CAUSE_ROW_RANGE);
    expect_bystanders_clean(&w, &t);
    trial_free(&t);
    close_ward(&w);
}

static void append_copies(trial *t, uint32_t original, uint32_t copies)
{
    trial longer = *t;
    longer.counts[PER_CONTACT] += copies;
    for (caller_array array = 0; array < ARRAY_COUNT; array++) {
        const array_kind *kind = &b3solver_array_kinds[array];
        if (!t->host[array] || kind->per != PER_CONTACT)
            continue;
        longer.host[array] = test_array(longer.counts[PER_CONTACT], kind->record_bytes);
        for (uint32_t i = 0; i < longer.counts[PER_CONTACT]; i++)
            memcpy(trial_record(&longer, array, i),
                   trial_record(t, array, i < t->counts[PER_CONTACT] ? i : original),
                   kind->record_bytes);
        free(t->host[array]);
    }
    *t = longer;
}

static void duplicates_are_solved_once(void **state)
{
    const uint32_t copies[] = {1, 20000};
    for (size_t i = 0; i < 2 * COUNT_OF(copies); i++) {
        ward w = open_ward(state, i % 2);
        if (copies[i / 2] > 1) { /* so many could change the cell size that is chosen */
            trial_free(&w.solved);
            w.clean.params.cell_size = 4.0f;
            w.solved = trial_solved(&w.clean);
        }
        trial t = trial_copy(&w.clean);
        append_copies(&t, w.victims[PER_CONTACT], copies[i / 2]);
        b3solver_report report = B3SOLVER_REPORT_INIT;
        assert_int_equal(solve_everywhere(w.solvers, &t, &report), B3SOLVER_ERROR_BAD_RECORDS);
        assert_int_equal(report.bad_contacts, copies[i / 2]);
        assert_int_equal(report.first_bad_index, w.clean.counts[PER_CONTACT]);
        assert_int_equal(report.first_bad_cause, B3SOLVER_CAUSE_DUPLICATE);
        expect_bystanders_clean(&w, &t);
        trial_free(&t);
        close_ward(&w);
    }
}

static void unused_points_may_hold_anything(void **state)
{
    for (uint32_t i = 0; i < 8; i++) {
        uint32_t used = 3 - i / 2;
        ward w = open_ward(state, i % 2);
        caller_array array = w.clean.bullet3 ? ARRAY_BULLET3_CONTACTS : ARRAY_CONTACTS;
        b3solver_contact *native = victim(&w, &w.clean, array);
        b3solver_bullet3_contact *bullet3 = victim(&w, &w.clean, array);
        if (w.clean.bullet3)
            bullet3->normal[3] = (float)used;
        else
            native->point_count = used;
        trial expected = trial_solved(&w.clean);
        if (w.clean.bullet3)
            memset(bullet3->points[used], 0xFF, (4 - used) * sizeof bullet3->points[0]);
        else
            memset(&native->points[used], 0xFF, (4 - used) * sizeof native->points[0]);
        b3solver_report report = B3SOLVER_REPORT_INIT;
        assert_int_equal(solve_everywhere(w.solvers, &w.clean, &report), B3SOLVER_OK);
        memcpy(victim(&w, &expected, array), native, b3solver_array_kinds[array].record_bytes);
        assert_trials_equal(&w.clean, &expected);
        trial_free(&expected);
        close_ward(&w);
    }
}

static void overflow_is_reported_and_contained(void **state)
{
    ward w = open_ward(state, false);
    trial t = trial_copy(&w.clean);
    b3solver_motion *velocity = victim(&w, &t, ARRAY_VELOCITIES);
    b3solver_motion *acceleration = victim(&w, &t, ARRAY_ACCELERATIONS);
    velocity->linear[1] = acceleration->linear[1] = FLT_MAX;
    trial input = trial_copy(&t);
    b3solver_report report = B3SOLVER_REPORT_INIT;
    assert_int_equal(solve_everywhere(w.solvers, &t, &report), B3SOLVER_ERROR_BAD_RECORDS);
    assert_int_equal(report.first_bad_cause, B3SOLVER_CAUSE_OVERFLOW);
    expect_no_spread(&input, &t);
    expect_bystanders_clean(&w, &t);
    trial_free(&input);
    trial_free(&t);
    close_ward(&w);
}

/* ---- Garbage --------------------------------------------------------------------------------- */

static uint32_t garbage_word(test_rng *rng)
{
    static const uint32_t edges[] = {0,          0x80000000, 0xFFFFFFFF, 0x7F7FFFFF,   0xFF7FFFFF,
                                     0x00800000, 0x3F800000, NAN_BITS,   INFINITY_BITS};
    uint32_t choice = test_random_below(rng, 3);
    return choice == 0   ? edges[test_random_below(rng, COUNT_OF(edges))]
           : choice == 1 ? test_random_below(rng, 70)
                         : test_random(rng);
}

static void scribble(test_rng *rng, trial *t, uint32_t one_in)
{
    for (caller_array array = 0; array < ARRAY_COUNT; array++) {
        if (!t->host[array] || !b3solver_array_kinds[array].read)
            continue;
        for (size_t word = 0; word < job_array_bytes(t, array) / 4; word++) {
            if (test_random_below(rng, one_in) == 0)
                set_word(t->host[array], word, garbage_word(rng));
        }
    }
}

static void garbage_is_survived_and_the_next_solve_is_clean(void **state)
{
    static const uint32_t rarities[] = {100, 30, 300, 1, 5};
    test_rng rng = {11};
    ward wards[] = {open_ward(state, false), open_ward(state, true)};
    for (uint32_t round = 0; round < (test_is_small() ? 2 : 300); round++) {
        const ward *w = &wards[round % 2];
        snprintf(current_case, sizeof current_case, "round %u", (unsigned)round);
        trial t = trial_copy(&w->clean);
        t.params.flags = test_random_below(&rng, 8);
        scribble(&rng, &t, rarities[round % COUNT_OF(rarities)]);
        trial input = trial_copy(&t), next = trial_copy(&w->clean);
        b3solver_report report = B3SOLVER_REPORT_INIT;
        b3solver_status status = solve_everywhere(w->solvers, &t, &report);
        assert_int_equal(status, report.first_bad_kind ? B3SOLVER_ERROR_BAD_RECORDS : B3SOLVER_OK);
        expect_no_spread(&input, &t);
        assert_int_equal(solve_everywhere(w->solvers, &next, &report), B3SOLVER_OK);
        assert_trials_equal(&next, &w->solved);
        trial_free(&t);
        trial_free(&input);
        trial_free(&next);
    }
    current_case[0] = '\0';
    close_ward(&wards[0]);
    close_ward(&wards[1]);
}

int main(void)
{
#define TEST(name) cmocka_unit_test_teardown(name, name_failed_case)
    const struct CMUnitTest tests[] = {
        TEST(nan_and_infinity_in_every_word),
        TEST(faults_of_bodies),
        TEST(faults_of_manifolds),
        TEST(faults_of_bullet3_manifolds),
        TEST(faults_of_joints),
        TEST(duplicates_are_solved_once),
        TEST(unused_points_may_hold_anything),
        TEST(overflow_is_reported_and_contained),
        TEST(garbage_is_survived_and_the_next_solve_is_clean),
    };
    if (test_is_small())
        cmocka_set_test_filter("garbage*");
    return cmocka_run_group_tests(tests, trial_setup_pair, trial_teardown_pair);
}
