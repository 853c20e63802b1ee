/* Quaternions and angles, from operations that round exactly. */
#ifndef B3SOLVER_PHYSICS_ROTATION_H
#define B3SOLVER_PHYSICS_ROTATION_H

#include "lanes/vector.h"

#define HALF_TURN 3.14159265f

typedef struct quaternion {
    vec3 axis;
    float w;
} quaternion;

/* The rotation by a rotation vector. The angle is halved until
 * a short series is exact, and the result squared as often. */
MATH quaternion rotation_by(vec3 turned)
{
    vec3 half_turn = vec3_scale(turned, 0.5f);
    int halvings = 0;
    for (; halvings < 128 && vec3_dot(half_turn, half_turn) > 0.0625f; halvings++)
        half_turn = vec3_scale(half_turn, 0.5f);
    float x = vec3_dot(half_turn, half_turn);
    float sine = FMA(x, FMA(x, FMA(x, -1.0f / 5040.0f, 1.0f / 120.0f), -1.0f / 6.0f), 1.0f);
    float cosine = FMA(x, FMA(x, FMA(x, -1.0f / 720.0f, 1.0f / 24.0f), -0.5f), 1.0f);
    quaternion q = {vec3_scale(half_turn, sine), cosine};
    for (; halvings > 0; halvings--) {
        float across = vec3_dot(q.axis, q.axis);
        float unit = 1.0f / FMA(q.w, q.w, across);
        q.axis = vec3_scale(q.axis, 2.0f * q.w * unit);
        q.w = FMA(q.w, q.w, -across) * unit;
    }
    return q;
}

MATH quaternion quaternion_times(quaternion p, quaternion q)
{
    quaternion product = {
        vec3_add_cross(vec3_add_scaled(vec3_scale(p.axis, q.w), q.axis, p.w), p.axis, q.axis),
        FMA(p.w, q.w, -vec3_dot(p.axis, q.axis))};
    return product;
}

MATH quaternion inverse_rotation(quaternion q)
{
    quaternion back = {vec3_neg(q.axis), q.w};
    return back;
}

MATH float quaternion_square(quaternion q)
{
    return FMA(q.w, q.w, vec3_dot(q.axis, q.axis));
}

MATH quaternion unit_quaternion(quaternion q)
{
    float scale = inverse_or_zero(SQRT(quaternion_square(q)));
    quaternion unit = {vec3_scale(q.axis, scale), q.w * scale};
    return unit;
}

/* What a rotation adds to a vector. It is as exact as the rotation is small. */
MATH vec3 swept_by(quaternion q, vec3 v)
{
    vec3 across = vec3_scale(vec3_cross(q.axis, v), 2.0f);
    return vec3_add_cross(vec3_scale(across, q.w), q.axis, across);
}

MATH vec3 rotated(quaternion q, vec3 v)
{
    return vec3_add(v, swept_by(q, v));
}

/* Where a rotation takes x, y and z. */
typedef struct basis {
    vec3 x, y, z;
} basis;

MATH basis basis_of(quaternion q)
{
    vec3 u = q.axis, twice = vec3_scale(u, 2.0f), spun = vec3_scale(twice, q.w);
    vec3 square = vec3_mul(u, twice);
    basis made = {vec3_make(1.0f - square.y - square.z, FMA(u.x, twice.y, spun.z),
                            FMA(u.x, twice.z, -spun.y)),
                  vec3_make(FMA(u.x, twice.y, -spun.z), 1.0f - square.x - square.z,
                            FMA(u.y, twice.z, spun.x)),
                  vec3_make(FMA(u.x, twice.z, spun.y), FMA(u.y, twice.z, -spun.x),
                            1.0f - square.x - square.y)};
    return made;
}

MATH vec3 into_basis(basis axes, vec3 v)
{
    return vec3_make(vec3_dot(axes.x, v), vec3_dot(axes.y, v), vec3_dot(axes.z, v));
}

MATH vec3 out_of_basis(basis axes, vec3 v)
{
    return vec3_add_scaled(vec3_add_scaled(vec3_scale(axes.x, v.x), axes.y, v.y), axes.z, v.z);
}

MATH float vec3_length(vec3 v)
{
    return SQRT(vec3_dot(v, v));
}

/* atan2. The point is brought within a sixteenth of a turn of the x axis, where Gregory's series is
 * short. */
MATH float angle_of(float y, float x)
{
    float low = lesser(ABS(x), ABS(y)), high = greater(ABS(x), ABS(y));
    bool past = low > 0.41421356f * high;
    float t = (past ? low - high : low) * inverse_or_zero(past ? low + high : high);
    float s = -t * t, sum = FMA(s, FMA(s, 1.0f / 15.0f, 1.0f / 13.0f), 1.0f / 11.0f);
    sum = FMA(s, FMA(s, FMA(s, FMA(s, sum, 1.0f / 9.0f), 1.0f / 7.0f), 0.2f), 1.0f / 3.0f);
    float angle = FMA(t * s, sum, t) + (past ? 0.25f * HALF_TURN : 0.0f);
    angle = ABS(y) > ABS(x) ? 0.5f * HALF_TURN - angle : angle;
    angle = x < 0.0f ? HALF_TURN - angle : angle;
    return y < 0.0f ? -angle : angle;
}

/* The angle, with the whole turns that bring it nearest to another. */
MATH float angle_near(float angle, float other)
{
    float turns = clamped((other - angle) * (0.5f / HALF_TURN), -0x1p22f, 0x1p22f);
    return FMA((float)(i32)(turns + (turns < 0.0f ? -0.5f : 0.5f)), 2.0f * HALF_TURN, angle);
}

#endif
