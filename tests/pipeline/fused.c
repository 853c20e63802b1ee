/* The fused multiply-add for a C library whose own is not exact. */
#include "lanes/c_fused.h"
#include "suites.h"

#include <float.h>

/* Each product lies half-way between two floats, and the term is too small to show in a double. */
static void a_tiny_term_breaks_a_tie(void **state)
{
    (void)state;
    for (int sign = -1; sign <= 1; sign += 2) {
        const float s = (float)sign, a = s * 4097.0f, tiny = s * 0x1p-60f;
        assert_true(fused_in_doubles(a, 4097.0f, 0.0f) == s * 16785408.0f);
        assert_true(fused_in_doubles(a, 4097.0f, tiny) == s * 16785410.0f);
        assert_true(fused_in_doubles(a, 4099.0f, 0.0f) == s * 16793604.0f);
        assert_true(fused_in_doubles(a, 4099.0f, -tiny) == s * 16793602.0f);
    }
}

static void the_ends_of_the_range_are_kept(void **state)
{
    (void)state;
    assert_true(fused_in_doubles(FLT_MAX, 2.0f, -FLT_MAX) == FLT_MAX);
    assert_true(fused_in_doubles(FLT_MAX, -2.0f, 1.0f) == -INFINITY);
    assert_true(fused_in_doubles(INFINITY, 1.0f, 1.0f) == INFINITY);
    assert_true(isnan(fused_in_doubles(INFINITY, 0.0f, 1.0f)));
    assert_true(fused_in_doubles(0x1p-100f, 0x1p-50f, 0x1p-149f) == 0x1p-148f);
    assert_true(signbit(fused_in_doubles(-0.0f, 1.0f, -0.0f)));
}

int run_fused_tests(void)
{
    const struct CMUnitTest fused[] = {cmocka_unit_test(a_tiny_term_breaks_a_tie),
                                       cmocka_unit_test(the_ends_of_the_range_are_kept)};
    return cmocka_run_group_tests(fused, NULL, NULL);
}
