/* What the libFuzzer targets share. Each defines try_bytes. */
#ifndef B3SOLVER_TESTS_FUZZING_H
#define B3SOLVER_TESTS_FUZZING_H

#include <b3solver/b3solver.h>

#include <stdlib.h>

#define REQUIRE(condition) ((condition) ? (void)0 : abort())

/* `solver` is a new one on the host back end. */
void try_bytes(b3solver *solver, const unsigned char *data, size_t bytes);

#endif
