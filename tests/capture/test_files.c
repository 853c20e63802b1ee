/* The file format: what must open for good, and what must be refused. Its argument is the folder
 * with the version 1 files. */
#include "capture/capture.h"
#include "captures.h"
#include "storage/checksum.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *kept_folder = "tests/capture/version1";
static counted_memory memory;

static int create_counted_solver(void **state)
{
    b3solver_options options = B3SOLVER_OPTIONS_INIT;
    options.device = "host";
    trial_count_memory(&options, &memory);
    *state = test_create_solver(&options);
    return 0;
}

static const char *kept_path(const char *name)
{
    static char path[4096];
    snprintf(path, sizeof path, "%s/%s", kept_folder, name);
    return path;
}

static b3solver_capture *load_kept(b3solver *solver, const char *name)
{
    b3solver_capture *capture = NULL;
    assert_ok(solver, b3solver_load_capture(solver, kept_path(name), &capture));
    return capture;
}

static void the_checksum_is_zlibs(void **state)
{
    (void)state;
    checksum_tables tables;
    b3solver_make_checksum_tables(&tables);
    assert_int_equal(b3solver_checksum(&tables, 0, "123456789", 9), 0xCBF43926);
    assert_int_equal(
        b3solver_checksum(&tables, b3solver_checksum(&tables, 0, "12", 2), "3456789", 7),
        0xCBF43926);
}

/* ---- Version 1 ------------------------------------------------------------------------------- */

/* A later release may correct the maths, so a replay may differ; it must still run. */
static void expect_to_run(b3solver *solver, const b3solver_capture *capture)
{
    b3solver_capture *outcome = NULL;
    b3solver_status status = b3solver_replay(solver, capture, 0, NULL, &outcome);
    if (status != B3SOLVER_ERROR_MISMATCH)
        assert_ok(solver, status);
    assert_int_equal(describe(outcome).status, describe(capture).status);
    b3solver_free_capture(outcome);
}

static void version_1_solves_open(void **state)
{
    b3solver_capture *native = load_kept(*state, "solve.b3c");
    b3solver_capture_info info = describe(native);
    assert_string_equal(info.version, "1.0.0");
    assert_int_equal(info.item_count, 13);
    assert_true(info.body_count == 21 && info.contact_count == 15 && info.joint_count == 10);
    b3solver_params params = B3SOLVER_PARAMS_INIT;
    assert_int_equal(b3solver_get_capture_params(native, &params), B3SOLVER_OK);
    assert_true(params.dt == 1.0f / 60.0f && params.substeps == 4);
    assert_string_equal(item_of(native, 5).name, "contacts");
    assert_true(((const b3solver_contact *)item_of(native, 5).before)[14].normal[1] == 1.0f);
    expect_to_run(*state, native);

    b3solver_capture *bullet3 = load_kept(*state, "bullet3.b3c");
    info = describe(bullet3);
    assert_true(info.bullet3 && info.on_device && info.item_count == 4 && info.contact_count == 5);
    assert_int_equal(info.status, B3SOLVER_ERROR_BAD_RECORDS);
    expect_to_run(*state, bullet3);
    b3solver_free_capture(native);
    b3solver_free_capture(bullet3);
}

static void a_version_1_launch_opens(void **state)
{
    b3solver_capture *capture = load_kept(*state, "launch.b3c");
    assert_string_equal(describe(capture).kernel, "fill_words");
    b3solver_capture_item buffer = item_of(capture, 0);
    assert_int_equal(buffer.bytes, 400);
    assert_int_equal(((const uint32_t *)buffer.before)[99], 1);
    assert_int_equal(((const uint32_t *)buffer.after)[99], 2);
    b3solver_free_capture(capture);
}

static void a_version_1_cache_opens(void **state)
{
    b3solver *solver = *state;
    unsigned char data[2048];
    FILE *file = fopen(kept_path("cache.b3w"), "rb");
    assert_non_null(file);
    size_t bytes = fread(data, 1, sizeof data, file);
    fclose(file);
    assert_ok(solver, b3solver_restore_bullet3_cache(solver, data, bytes));

    /* It holds a stack of five at rest, whose manifolds carry 1 + 2 + 3 + 4 + 5 weights. */
    trial t = trial_islands(true, 1);
    b3solver_capture *capture = capture_solve(solver, &t, false);
    const b3solver_warm_start *forces = item_of(capture, 0).before;
    float total = 0.0f;
    for (int i = 0; i < 5 * 4; i++)
        total += forces[i / 4].normal[i % 4];
    assert_float_equal(total, 15 * 9.8f, 1.0f);
    assert_ok(solver, b3solver_enable_bullet3_cache(solver, 0));
    b3solver_free_capture(capture);
    trial_free(&t);
}

/* ---- Refusals -------------------------------------------------------------------------------- */

static void expect_refusal(b3solver *solver, const void *data, size_t bytes, const char *words)
{
    uint64_t allocations = memory.calls;
    b3solver_capture *capture = NULL;
    assert_refused(solver, b3solver_decode_capture(solver, data, bytes, &capture),
                   B3SOLVER_ERROR_FORMAT, words);
    assert_null(capture);
    assert_int_equal(memory.calls, allocations);
}

static void every_cut_and_every_altered_byte_is_refused(void **state)
{
    const char *names[] = {"bullet3.b3c", "launch.b3c"};
    for (size_t k = 0; k < COUNT_OF(names); k++) {
        b3solver_capture *capture = load_kept(*state, names[k]);
        unsigned char *data = copy_bytes(capture);
        size_t bytes = describe(capture).bytes;
        for (size_t i = 0; i < bytes; i++) {
            expect_refusal(*state, data, i, "cut short");
            data[i] ^= 1 << i % 8;
            expect_refusal(*state, data, bytes, i < 8 ? "not saved by b3solver" : "altered");
            data[i] ^= 1 << i % 8;
        }
        free(data);
        b3solver_free_capture(capture);
    }
}

static void absurd_contents_under_right_checksums_are_refused(void **state)
{
#define HEADER(field) false, offsetof(container_header, field)
#define TABLE(index, field)                                                                        \
    false, sizeof(container_header) + (index) * sizeof(section) + offsetof(section, field)
#define DESCRIPTION(field) true, offsetof(capture_description, field)
    static const struct {
        const char *file;
        bool in_description;
        size_t offset;
        uint32_t value;
        const char *words;
    } cases[] = {
        {"solve.b3c", HEADER(version), 3, "is from a newer release"},
        {"solve.b3c", HEADER(version), 2, "inconsistent"},
        {"solve.b3c", HEADER(version), 0, "inconsistent"},
        {"solve.b3c", HEADER(kind), 9, "not a capture"},
        {"solve.b3c", HEADER(kind), HOLDS_LAUNCH, "description"},
        {"solve.b3c", HEADER(total_bytes) + 4, 1000, "cut short"},
        {"solve.b3c", HEADER(section_count), UINT32_MAX, "sections"},
        {"solve.b3c", TABLE(0, offset) + 4, UINT32_MAX, "past its end"},
        {"solve.b3c", TABLE(1, bytes) + 4, UINT32_MAX, "sections"},
        {"solve.b3c", TABLE(2, offset), 0, "sections"},
        {"solve.b3c", DESCRIPTION(solve.counts[PER_BODY]), UINT32_MAX, "limits"},
        {"solve.b3c", DESCRIPTION(solve.counts[PER_CONTACT]), 60000000, "call for"},
        {"solve.b3c", DESCRIPTION(solve.arrays), 0, "arrays"},
        {"solve.b3c", DESCRIPTION(solve.arrays), UINT32_MAX, "unknown values"},
        {"solve.b3c", DESCRIPTION(solve.params), 4000, "unknown values"},
        {"bullet3.b3c", DESCRIPTION(solve.counts[PER_JOINT]), 60000000, "joints"},
        {"launch.b3c", DESCRIPTION(launch.argument_count), 65, "too many"},
        {"launch.b3c", DESCRIPTION(launch.group_size), 0, "sizes"},
        {"launch.b3c", DESCRIPTION(launch.arguments[0].bytes) + 4, 255, "call for"},
        {"launch.b3c", DESCRIPTION(launch.arguments[0].bytes) + 4, UINT32_MAX, "impossible"},
        {"launch.b3c", DESCRIPTION(launch.arguments[0].kind), SAVED_ALIAS, "impossible"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        b3solver_capture *capture = load_kept(*state, cases[i].file);
        unsigned char *data = copy_bytes(capture);
        size_t start = cases[i].in_description ? section_offset(data, 0) : 0;
        memcpy(data + start + cases[i].offset, &cases[i].value, sizeof cases[i].value);
        reseal(data, describe(capture).bytes);
        expect_refusal(*state, data, describe(capture).bytes, cases[i].words);
        free(data);
        b3solver_free_capture(capture);
    }
}

int main(int argc, char **argv)
{
    kept_folder = argc > 1 ? argv[1] : kept_folder;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_checksum_is_zlibs),
        cmocka_unit_test(version_1_solves_open),
        cmocka_unit_test(a_version_1_launch_opens),
        cmocka_unit_test(a_version_1_cache_opens),
        cmocka_unit_test(every_cut_and_every_altered_byte_is_refused),
        cmocka_unit_test(absurd_contents_under_right_checksums_are_refused),
    };
    return cmocka_run_group_tests(tests, create_counted_solver, test_teardown_solver);
}
