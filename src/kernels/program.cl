/* The one program that holds every kernel. The host builds it with two defines:
 *   LANES        8 or 16 under CPU tuning, else 1
 *   GROUP_LIMIT  a power of two that no work-group exceeds; 1 under CPU tuning */
#include "prelude.cl"

#include "primitives/bounds.cl"
#include "primitives/fill.cl"
#include "primitives/scan.cl"
#include "primitives/sort.cl"

#include "view.cl"

/* clang-format off */
#include "load.cl"
#include "link.cl"
#include "cells.cl"
#include "global_batches.cl"
#include "batch.cl"
#include "convert.cl"
#include "solve.cl"
#include "store.cl"
/* clang-format on */

#include "cache/cache.cl"
