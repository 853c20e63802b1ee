/* Quaternions and angles, from operations that round exactly. */
#ifndef B3SOLVER_PHYSICS_ROTATION_H
#define B3SOLVER_PHYSICS_ROTATION_H

#include "lanes/lanes.h"

#define HALF_TURN 3.14159265f

#include "lanes/of_floats.h"
#include "physics/rotation_template.h"

#include "lanes/of_lanes.h"
#include "physics/rotation_template.h" /* NOLINT(readability-duplicate-include) */

/* atan2. The point is brought within a sixteenth of a turn of the x axis, where Gregory's series is
 * short. */
MATH real angle_of(real y, real x)
{
    real low = wlesser(ABS(x), ABS(y)), high = wgreater(ABS(x), ABS(y));
    mask past = low > 0.41421356f * high;
    real t = PICK(past, low - high, low) * winverse_or_zero(PICK(past, low + high, high));
    real s = -t * t;
    real sum = FMA(s, FMA(s, WIDE(1.0f / 15.0f), WIDE(1.0f / 13.0f)), WIDE(1.0f / 11.0f));
    sum = FMA(s, FMA(s, sum, WIDE(1.0f / 9.0f)), WIDE(1.0f / 7.0f));
    sum = FMA(s, FMA(s, sum, WIDE(0.2f)), WIDE(1.0f / 3.0f));
    real angle = FMA(t * s, sum, t) + PICK(past, WIDE(0.25f * HALF_TURN), WIDE(0.0f));
    angle = PICK(ABS(y) > ABS(x), 0.5f * HALF_TURN - angle, angle);
    angle = PICK(x < 0.0f, HALF_TURN - angle, angle);
    return PICK(y < 0.0f, -angle, angle);
}

/* The angle, with the whole turns that bring it nearest to another. */
MATH real angle_near(real angle, real other)
{
    real turns = wclamped((other - angle) * (0.5f / HALF_TURN), WIDE(-0x1p22f), WIDE(0x1p22f));
    return FMA(truncated(turns + PICK(turns < 0.0f, WIDE(-0.5f), WIDE(0.5f))),
               WIDE(2.0f * HALF_TURN), angle);
}

#endif
