/* What the radix sort's kernels and their host code agree on. */
#ifndef B3SOLVER_PRIMITIVES_SORT_LIMITS_H
#define B3SOLVER_PRIMITIVES_SORT_LIMITS_H

#define SORT_DIGIT_BITS 10 /* at most, in one pass */
#define SORT_DIGITS (1 << SORT_DIGIT_BITS)

/* Counts move four at a time, so a row of the table has at least four. */
#define SORT_QUADS(bits) (((1u << (bits)) + 3) / 4)

#endif
