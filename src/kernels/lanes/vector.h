/* Vectors and symmetric matrices, of floats (vec3, vec3_dot, ...) and of lanes (wvec3, wvec3_dot,
 * ...). */
#ifndef B3SOLVER_LANES_VECTOR_H
#define B3SOLVER_LANES_VECTOR_H

#include "lanes/portable.h"

#define NUMBER float
#define NAMED(name) name
#define BITS_OF float_bits
#define OF_BITS bits_float
#define TO_NUMBER(value) (value)
#define CHOSEN PICK_ONE
#include "lanes/vector_template.h"
#undef NUMBER
#undef NAMED
#undef BITS_OF
#undef OF_BITS
#undef TO_NUMBER
#undef CHOSEN

#define NUMBER real
#define NAMED(name) w##name
#define BITS_OF REAL_BITS
#define OF_BITS BITS_REAL
#define TO_NUMBER WIDE
#define CHOSEN PICK
#include "lanes/vector_template.h"
#undef NUMBER
#undef NAMED
#undef BITS_OF
#undef OF_BITS
#undef TO_NUMBER
#undef CHOSEN

MATH wvec3 wvec3_select(mask which, wvec3 yes, wvec3 no)
{
    return wvec3_make(PICK(which, yes.x, no.x), PICK(which, yes.y, no.y), PICK(which, yes.z, no.z));
}

#endif
