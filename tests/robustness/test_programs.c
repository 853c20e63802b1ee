/* When programs are built, and the folder that keeps them. Most of these build a
 * stand-in source. */
#define _XOPEN_SOURCE 700 /* NOLINT(bugprone-reserved-identifier) */

#include "api/solver.h"
#include "backend/program.h"
#include "shim.h"
#include "trial.h"

#include <ftw.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static char root[64], folder[96];
static kept_log told;

static int make_root(void **state)
{
    (void)state;
    snprintf(root, sizeof root, "programs-XXXXXX");
    assert_non_null(mkdtemp(root));
    snprintf(folder, sizeof folder, "%s/not/yet made/", root);
    shim.source = STAND_IN_SOURCE;
    return 0;
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *place)
{
    (void)facts, (void)kind, (void)place;
    return remove(path);
}

static int remove_root(void **state)
{
    (void)state;
    shim_reset();
    return nftw(root, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static b3solver *create_with_folder(uint32_t shape)
{
    b3solver_options options = test_options();
    options.tuning = shape;
    options.program_folder = folder;
    trial_keep_log(&options, &told);
    return test_create_solver(&options);
}

static bool create_compiles(void)
{
    uint64_t before = shim.sources_built;
    b3solver_destroy(create_with_folder(B3SOLVER_TUNING_CPU));
    assert_int_equal(shim.sources_built > before, strstr(told.text, "compiling") != NULL);
    return shim.sources_built > before;
}

/* Returns how many files there are, and gives the path of the first. */
static size_t list_folder(char path[256])
{
    glob_t found;
    snprintf(path, 256, "%s*", folder);
    assert_int_equal(glob(path, 0, NULL, &found), 0);
    size_t count = found.gl_pathc;
    snprintf(path, 256, "%s", found.gl_pathv[0]);
    globfree(&found);
    return count;
}

static void a_second_create_compiles_nothing(void **state)
{
    (void)state;
    char path[256];
    assert_true(create_compiles());
    assert_false(create_compiles());
    assert_int_equal(list_folder(path), 1);
}

static void another_driver_or_tuning_gets_a_file_of_its_own(void **state)
{
    (void)state;
    char path[256];
    assert_true(create_compiles());
    shim.driver = "99.1";
    assert_true(create_compiles());
    b3solver_destroy(create_with_folder(B3SOLVER_TUNING_GPU));
    shim.driver = NULL;
    assert_false(create_compiles());
    assert_int_equal(list_folder(path), 3);
}

static void flip_byte(const char *path, long offset)
{
    FILE *file = fopen(path, "r+b");
    assert_non_null(file);
    assert_int_equal(fseek(file, offset, SEEK_SET), 0);
    int byte = fgetc(file);
    assert_int_equal(fseek(file, offset, SEEK_SET), 0);
    assert_int_not_equal(fputc(byte ^ 0x10, file), EOF);
    assert_int_equal(fclose(file), 0);
}

static void a_damaged_file_never_reaches_the_driver_and_is_replaced(void **state)
{
    (void)state;
    char path[256];
    struct stat facts;
    assert_true(create_compiles());
    list_folder(path);
    for (int damage = 0; damage < 7; damage++) {
        assert_int_equal(stat(path, &facts), 0);
        const long places[] = {0, 60, 200, facts.st_size / 2, facts.st_size - 1};
        if (damage < 5)
            flip_byte(path, places[damage]);
        else
            assert_int_equal(truncate(path, damage == 5 ? facts.st_size / 2 : 0), 0);
        uint64_t binaries = shim.binaries_given;
        assert_true(create_compiles());
        assert_int_equal(shim.binaries_given, binaries);
        assert_non_null(strstr(told.text, strrchr(path, '/')));
        assert_false(create_compiles());
    }
}

static void a_binary_that_the_driver_refuses_is_compiled_again(void **state)
{
    (void)state;
    assert_true(create_compiles());
    shim.refuse_binaries = true;
    assert_true(create_compiles());
    assert_non_null(strstr(told.text, "CL_INVALID_BINARY"));
}

static void a_folder_that_cannot_be_made_costs_a_warning(void **state)
{
    (void)state;
    snprintf(folder, sizeof folder, "/dev/null/programs");
    assert_true(create_compiles());
    assert_non_null(strstr(told.text, "was not kept"));
    assert_non_null(strstr(told.text, folder));
}

static void expect_programs(const b3solver *solver, unsigned bits)
{
    for (unsigned i = 0; i < PROGRAM_COUNT; i++)
        assert_int_equal(solver->rt.programs[i] != NULL, bits >> i & 1);
}

static void wide_programs_are_built_when_they_are_needed(void **state)
{
    (void)state;
    shim.source = NULL;
    b3solver_options options = test_options();
    options.tuning = B3SOLVER_TUNING_GPU;
    b3solver *solver = test_create_solver(&options);
    unsigned built = 1 << PROGRAM_COMMON;
    expect_programs(solver, built);
    b3solver_capacity capacity = B3SOLVER_CAPACITY_INIT;
    capacity.body_count = capacity.contact_count = 10;
    assert_ok(solver, b3solver_reserve(solver, &capacity));
    expect_programs(solver, built |= 1 << PROGRAM_PLAIN);

    /* A build that fails in a solve comes before any launch, and is tried again. */
    shim.source = "misspelt";
    trial t = trial_islands(true, 1);
    assert_refused(solver, trial_call(solver, &t), B3SOLVER_ERROR_BUILD, "misspelt");
    assert_int_equal(solver->rt.launches, 0);
    trial_free(&t);
    shim.source = NULL;
    capacity.uses = B3SOLVER_USE_BULLET3;
    assert_ok(solver, b3solver_reserve(solver, &capacity));
    expect_programs(solver, built | 1 << PROGRAM_BULLET3);
    b3solver_destroy(solver);
}

int main(void)
{
    test_program_needs_device();
#define TEST(name) cmocka_unit_test_setup_teardown(name, make_root, remove_root)
    const struct CMUnitTest tests[] = {
        TEST(a_second_create_compiles_nothing),
        TEST(another_driver_or_tuning_gets_a_file_of_its_own),
        TEST(a_damaged_file_never_reaches_the_driver_and_is_replaced),
        TEST(a_binary_that_the_driver_refuses_is_compiled_again),
        TEST(a_folder_that_cannot_be_made_costs_a_warning),
        TEST(wide_programs_are_built_when_they_are_needed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
