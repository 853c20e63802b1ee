/* The bench's check of its files, alone, so that it also runs where the bench cannot be linked. */
#include "cli/files.h"
#include "support.h"

static bool allows(const char *replay, const char *trace)
{
    const bench_settings settings = {.replay_path = replay, .trace_path = trace};
    return bench_check_files(&settings);
}

static void one_file_is_known_under_two_spellings(void **state)
{
    (void)state;
    assert_true(allows("step.b3c", "trace.json"));
    assert_false(allows("step.b3c", "step.b3c"));
    assert_false(allows("step.b3c", "./step.b3c"));
#ifdef _WIN32
    assert_false(allows("step.b3c", ".\\STEP.B3C"));
#endif
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(one_file_is_known_under_two_spellings)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
