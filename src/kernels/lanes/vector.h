/* Vectors and symmetric matrices, of floats (vec3, vec3_dot, ...) and of lanes (wvec3, wvec3_dot,
 * ...). */
#ifndef B3SOLVER_LANES_VECTOR_H
#define B3SOLVER_LANES_VECTOR_H

#include "lanes/portable.h"

#include "lanes/of_floats.h"
#include "lanes/vector_template.h"

#include "lanes/of_lanes.h"
#include "lanes/vector_template.h" /* NOLINT(readability-duplicate-include) */

MATH wvec3 wvec3_select(mask which, wvec3 yes, wvec3 no)
{
    return wvec3_make(PICK(which, yes.x, no.x), PICK(which, yes.y, no.y), PICK(which, yes.z, no.z));
}

#endif
