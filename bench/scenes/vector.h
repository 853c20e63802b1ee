/* The scenes' own vectors, in double precision. They use no function that differs between C
 * libraries, so a scene has the same bits everywhere. */
#ifndef B3SOLVER_BENCH_VECTOR_H
#define B3SOLVER_BENCH_VECTOR_H

#include <math.h>

typedef struct vector {
    double x, y, z;
} vector;

static inline vector vec(double x, double y, double z)
{
    return (vector){x, y, z};
}

static inline vector vec_load(const float *from)
{
    return vec(from[0], from[1], from[2]);
}

static inline void vec_store(float *to, vector v)
{
    to[0] = (float)v.x;
    to[1] = (float)v.y;
    to[2] = (float)v.z;
}

static inline vector vec_add(vector a, vector b)
{
    return vec(a.x + b.x, a.y + b.y, a.z + b.z);
}

static inline vector vec_sub(vector a, vector b)
{
    return vec(a.x - b.x, a.y - b.y, a.z - b.z);
}

static inline vector vec_scale(vector v, double factor)
{
    return vec(v.x * factor, v.y * factor, v.z * factor);
}

static inline double vec_dot(vector a, vector b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline vector vec_cross(vector a, vector b)
{
    return vec(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

static inline double vec_length(vector v)
{
    return sqrt(vec_dot(v, v));
}

/* Axis 0, 1 or 2; larger numbers wrap around. */
static inline vector vec_axis(unsigned axis)
{
    return vec(axis % 3 == 0, axis % 3 == 1, axis % 3 == 2);
}

/* Turns `v` by the unit quaternion (x, y, z, w). */
static inline vector vec_rotate(const float *quaternion, vector v)
{
    vector axis = vec_load(quaternion);
    vector twice = vec_scale(vec_cross(axis, v), 2.0);
    return vec_add(vec_add(v, vec_scale(twice, quaternion[3])), vec_cross(axis, twice));
}

/* Turns an orientation further, by a rotation in world axes. */
static inline void turn_quaternion(float *quaternion, const float *by)
{
    vector p = vec_load(by), q = vec_load(quaternion);
    vector axis =
        vec_add(vec_add(vec_scale(p, quaternion[3]), vec_scale(q, by[3])), vec_cross(p, q));
    double w = (double)by[3] * (double)quaternion[3] - vec_dot(p, q);
    double scale = 1 / sqrt(w * w + vec_dot(axis, axis));
    vec_store(quaternion, vec_scale(axis, scale));
    quaternion[3] = (float)(w * scale);
}

static inline void store_world_inertia(float *inverse_inertia, const float *quaternion,
                                       const float *principal)
{
    vector diagonal = {0, 0, 0}, off_diagonal = {0, 0, 0};
    for (unsigned axis = 0; axis < 3; axis++) {
        vector u = vec_rotate(quaternion, vec_axis(axis));
        vector w = vec_scale(u, principal[axis]);
        diagonal = vec_add(diagonal, vec(w.x * u.x, w.y * u.y, w.z * u.z));
        off_diagonal = vec_add(off_diagonal, vec(w.x * u.y, w.x * u.z, w.y * u.z));
    }
    vec_store(inverse_inertia, diagonal);
    vec_store(inverse_inertia + 3, off_diagonal);
}

#endif
