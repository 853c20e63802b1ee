#define _POSIX_C_SOURCE 200809L /* NOLINT(bugprone-reserved-identifier) */

#include "captures.h"

#include "storage/file.h"
#include "support/clock.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static b3solver_capture *solve_and_take(b3solver *solver, const trial *input, bool in_buffers)
{
    trial t = trial_copy(input);
    trial_solve(solver, &t, in_buffers, NULL);
    trial_free(&t);
    b3solver_capture *capture = NULL;
    assert_ok(solver, b3solver_take_capture(solver, &capture));
    return capture;
}

b3solver_capture *capture_solve(b3solver *solver, const trial *input, bool in_buffers)
{
    assert_ok(solver, b3solver_capture_next_solve(solver));
    return solve_and_take(solver, input, in_buffers);
}

b3solver_capture *capture_launch(b3solver *solver, const trial *input, const char *kernel,
                                 uint32_t skip)
{
    assert_ok(solver, b3solver_capture_next_launch(solver, kernel, skip));
    return solve_and_take(solver, input, true);
}

b3solver_capture_info describe(const b3solver_capture *capture)
{
    b3solver_capture_info info = B3SOLVER_CAPTURE_INFO_INIT;
    assert_int_equal(b3solver_describe_capture(capture, &info), B3SOLVER_OK);
    return info;
}

b3solver_capture_item item_of(const b3solver_capture *capture, uint32_t index)
{
    b3solver_capture_item item = B3SOLVER_CAPTURE_ITEM_INIT;
    assert_int_equal(b3solver_get_capture_item(capture, index, &item), B3SOLVER_OK);
    return item;
}

unsigned char *copy_bytes(const b3solver_capture *capture)
{
    b3solver_capture_info info = describe(capture);
    return memcpy(test_array(info.bytes, 1), info.data, info.bytes);
}

b3solver_capture *altered(b3solver *solver, const b3solver_capture *capture, const void *place)
{
    b3solver_capture_info info = describe(capture);
    unsigned char *bytes = copy_bytes(capture);
    bytes[(const char *)place - (const char *)info.data] ^= 1;
    reseal(bytes, info.bytes);
    b3solver_capture *copy = NULL;
    assert_ok(solver, b3solver_decode_capture(solver, bytes, info.bytes, &copy));
    free(bytes);
    return copy;
}

static char folder[64], path[96];

int make_scratch(void **state)
{
    (void)state;
    snprintf(folder, sizeof folder, "capture-test-%ld-%" PRIu64, (long)getpid(),
             b3solver_clock_ns());
    diagnostics errors = {0};
    assert_int_equal(b3solver_make_folder(&errors, folder), B3SOLVER_OK);
    snprintf(path, sizeof path, "%s/step.b3c", folder);
    return 0;
}

int remove_scratch(void **state)
{
    (void)state;
    remove(path);
    return rmdir(folder);
}

const char *scratch_folder(void)
{
    return folder;
}

const char *scratch_path(void)
{
    return path;
}
