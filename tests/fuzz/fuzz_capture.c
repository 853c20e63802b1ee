/* Reads captures from memory and from a file, and solves those that open. */
#define _POSIX_C_SOURCE 200809L /* NOLINT(bugprone-reserved-identifier) */

#include "fuzzing.h"

#include <b3solver/capture.h>

#include <stdio.h>

static b3solver_status load_from_file(b3solver *solver, const unsigned char *data, size_t bytes,
                                      b3solver_capture **capture)
{
    FILE *file = tmpfile();
    REQUIRE(file && fwrite(data, 1, bytes, file) == bytes && fflush(file) == 0);
    char path[32];
    snprintf(path, sizeof path, "/dev/fd/%d", fileno(file));
    b3solver_status status = b3solver_load_capture(solver, path, capture);
    fclose(file);
    return status;
}

/* Whatever the records hold, solving them twice gives the same bits. */
static void replay_twice(b3solver *solver, const b3solver_capture *capture)
{
    b3solver_params params = B3SOLVER_PARAMS_INIT;
    if (b3solver_get_capture_params(capture, &params) == B3SOLVER_OK &&
        (params.substeps > 8 || params.iterations > 8))
        return; /* slow by request */
    b3solver_capture *outcome = NULL;
    b3solver_replay(solver, capture, B3SOLVER_REPLAY_AS_CAPTURED, NULL, &outcome);
    REQUIRE(!outcome || b3solver_replay(solver, outcome, 0, NULL, NULL) == B3SOLVER_OK);
    b3solver_free_capture(outcome);
}

void try_bytes(b3solver *solver, const unsigned char *data, size_t bytes)
{
    b3solver_capture *decoded = NULL, *loaded = NULL;
    b3solver_status status = b3solver_decode_capture(solver, data, bytes, &decoded);
    REQUIRE(status == (decoded ? B3SOLVER_OK : B3SOLVER_ERROR_FORMAT));
    REQUIRE(load_from_file(solver, data, bytes, &loaded) == status);
    if (decoded) {
        REQUIRE(b3solver_compare_captures(solver, decoded, loaded) == B3SOLVER_OK);
        replay_twice(solver, decoded);
    }
    b3solver_free_capture(decoded);
    b3solver_free_capture(loaded);
}
