#include "fuzzing.h"

#include "reseal.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes);

/* Few mutations pass a checksum, so each input is also tried with its checksums mended. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes)
{
    b3solver_options options = B3SOLVER_OPTIONS_INIT;
    options.device = "host";
    b3solver *solver = NULL;
    unsigned char *mended = malloc(bytes);
    REQUIRE(mended && b3solver_create(&options, &solver) == B3SOLVER_OK);
    memcpy(mended, data, bytes);
    reseal(mended, bytes);
    if (memcmp(mended, data, bytes) != 0)
        try_bytes(solver, data, bytes);
    try_bytes(solver, mended, bytes);
    b3solver_destroy(solver);
    free(mended);
    return 0;
}
