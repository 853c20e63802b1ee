/* The one program that holds every kernel. The host builds it with two defines:
 *   LANES        8 or 16 under CPU tuning, else 1
 *   GROUP_LIMIT  a power of two that no work-group exceeds; 1 under CPU tuning */
#include "pipeline.h"

#include "primitives/bounds.cl"
#include "primitives/fill.cl"
#include "primitives/scan.cl"
#include "primitives/sort.cl"

#if GROUP_LIMIT > 1
#include "schedule/wide_batch.cl"
#endif
