/* Vectors and symmetric matrices, of floats (vec3, vec3_dot, ...) and of lanes (wvec3, wvec3_dot,
 * ...). */
#ifndef B3SOLVER_MATH_VECTOR_H
#define B3SOLVER_MATH_VECTOR_H

#include "math/portable.h"

#define NUMBER float
#define NAMED(name) name
#include "math/vector_template.h"
#undef NUMBER
#undef NAMED

#define NUMBER real
#define NAMED(name) w##name
#include "math/vector_template.h"
#undef NUMBER
#undef NAMED

MATH wvec3 wvec3_select(mask which, wvec3 yes, wvec3 no)
{
    return wvec3_make(which ? yes.x : no.x, which ? yes.y : no.y, which ? yes.z : no.z);
}

#endif
