/* The sum that gives crowded bodies the same bits in any order. */
#include "primitives/exact_sum.h"

#include "suites.h"

#include <float.h>
#include <math.h>

enum { TERMS = 500, ROUNDS = 200 };

/* Of either sign, over a random span of exponents. */
static void draw_terms(test_rng *rng, float terms[TERMS])
{
    uint32_t span = 1 + test_random_below(rng, 100);
    int lowest = (int)test_random_below(rng, 210 - span) - 100;
    for (int i = 0; i < TERMS; i++) {
        int exponent = lowest + (int)test_random_below(rng, span);
        terms[i] = ldexpf(test_random_between(rng, -1.0f, 1.0f), exponent);
    }
}

/* Deals the terms out to `parts` sums, as a work-group would, and merges those. */
static float sum_in_parts(const float *terms, int count, int parts)
{
    exact_sum total = {0, 0, 0};
    for (int part = 0; part < parts; part++) {
        exact_sum own = {0, 0, 0};
        for (int i = part; i < count; i += parts)
            own = exact_add(own, terms[i]);
        total = part % 2 ? exact_merge(total, own) : exact_merge(own, total);
    }
    return exact_value(total);
}

static void any_order_and_grouping_gives_the_same_bits(void **state)
{
    (void)state;
    test_rng rng = {1};
    for (int round = 0; round < ROUNDS; round++) {
        float terms[TERMS];
        draw_terms(&rng, terms);
        uint32_t expected = float_bits(sum_in_parts(terms, TERMS, 1));
        for (int parts = 1; parts < 2 * TERMS; parts *= 3) {
            test_shuffle(&rng, terms, TERMS, sizeof *terms);
            assert_int_equal(float_bits(sum_in_parts(terms, TERMS, parts)), expected);
        }
    }
}

static void the_error_is_within_its_bound(void **state)
{
    (void)state;
    test_rng rng = {2};
    for (int round = 0; round < ROUNDS; round++) {
        float terms[TERMS];
        draw_terms(&rng, terms);
        double sum = 0.0, largest = 0.0;
        for (int i = 0; i < TERMS; i++) {
            sum += (double)terms[i];
            largest = fmax(largest, fabs((double)terms[i]));
        }
        double error = fabs((double)sum_in_parts(terms, TERMS, 7) - sum);
        assert_true(error <= TERMS * 0x1p-32 * largest + 0x1p-23 * fabs(sum));
    }
}

static void one_term_is_kept_exactly_and_opposites_cancel(void **state)
{
    (void)state;
    assert_true(sum_in_parts(NULL, 0, 1) == 0.0f);
    for (int exponent = FLT_MIN_EXP; exponent <= FLT_MAX_EXP; exponent++) {
        float term = ldexpf(1.0f - 0x1p-24f, exponent);
        const float terms[] = {term, term, -term, -term};
        assert_true(sum_in_parts(terms, 1, 1) == term);
        assert_true(sum_in_parts(terms, 3, 1) == term);
        assert_true(sum_in_parts(terms, 4, 2) == 0.0f);
    }
}

int run_exact_sum_tests(void)
{
    const struct CMUnitTest exact_sums[] = {
        cmocka_unit_test(any_order_and_grouping_gives_the_same_bits),
        cmocka_unit_test(the_error_is_within_its_bound),
        cmocka_unit_test(one_term_is_kept_exactly_and_opposites_cancel),
    };
    return cmocka_run_group_tests(exact_sums, NULL, NULL);
}
