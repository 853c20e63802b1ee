#ifndef B3SOLVER_TESTS_RESEAL_H
#define B3SOLVER_TESTS_RESEAL_H

#include "storage/container.h"

/* Recomputes every checksum of saved data that lies within its `bytes`, so that an alteration gets
 * past them to the checks behind. It takes any bytes at all. */
void reseal(unsigned char *data, size_t bytes);

/* Where a section of intact data starts. */
size_t section_offset(const unsigned char *data, uint32_t index);

#endif
