#ifndef B3SOLVER_SUPPORT_CLOCK_H
#define B3SOLVER_SUPPORT_CLOCK_H

#include <stdint.h>

/* Monotonic time from an arbitrary origin. */
uint64_t b3solver_clock_ns(void);

#endif
