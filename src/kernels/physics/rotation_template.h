/* The part of rotation.h that it includes for floats and for lanes. It has no include guard. */

#define VEC3 NAMED(vec3)
#define QUATERNION NAMED(quaternion)
#define BASIS NAMED(basis)

typedef struct QUATERNION {
    VEC3 axis;
    NUMBER w;
} QUATERNION;

/* The rotation by a rotation vector. The angle is halved until a short series is exact, and the
 * result squared as often. */
MATH QUATERNION NAMED(rotation_by)(VEC3 turned)
{
    NUMBER one = TO_NUMBER(1.0f), halvings = TO_NUMBER(0.0f);
    VEC3 half_turn = NAMED(vec3_scale)(turned, TO_NUMBER(0.5f));
    NUMBER x = NAMED(vec3_dot)(half_turn, half_turn);
    for (int i = 0; i < 128 && SOME(x > 0.0625f); i++) {
        half_turn = NAMED(vec3_scale)(half_turn, CHOSEN(x > 0.0625f, TO_NUMBER(0.5f), one));
        halvings = CHOSEN(x > 0.0625f, halvings + 1.0f, halvings);
        x = NAMED(vec3_dot)(half_turn, half_turn);
    }
    NUMBER sine = FMA(x, TO_NUMBER(-1.0f / 5040.0f), TO_NUMBER(1.0f / 120.0f));
    NUMBER cosine = FMA(x, TO_NUMBER(-1.0f / 720.0f), TO_NUMBER(1.0f / 24.0f));
    sine = FMA(x, FMA(x, sine, TO_NUMBER(-1.0f / 6.0f)), one);
    cosine = FMA(x, FMA(x, cosine, TO_NUMBER(-0.5f)), one);
    QUATERNION q = {NAMED(vec3_scale)(half_turn, sine), cosine};
    while (SOME(halvings > 0.0f)) {
        NUMBER across = NAMED(vec3_dot)(q.axis, q.axis);
        NUMBER unit = 1.0f / FMA(q.w, q.w, across);
        q.axis = NAMED(vec3_scale)(q.axis, CHOSEN(halvings > 0.0f, 2.0f * q.w * unit, one));
        q.w = CHOSEN(halvings > 0.0f, FMA(q.w, q.w, -across) * unit, q.w);
        halvings -= 1.0f;
    }
    return q;
}

MATH QUATERNION NAMED(quaternion_times)(QUATERNION p, QUATERNION q)
{
    QUATERNION product = {
        NAMED(vec3_add_cross)(NAMED(vec3_add_scaled)(NAMED(vec3_scale)(p.axis, q.w), q.axis, p.w),
                              p.axis, q.axis),
        FMA(p.w, q.w, -NAMED(vec3_dot)(p.axis, q.axis))};
    return product;
}

MATH QUATERNION NAMED(inverse_rotation)(QUATERNION q)
{
    QUATERNION back = {NAMED(vec3_neg)(q.axis), q.w};
    return back;
}

MATH NUMBER NAMED(quaternion_square)(QUATERNION q)
{
    return FMA(q.w, q.w, NAMED(vec3_dot)(q.axis, q.axis));
}

MATH CONDITION NAMED(is_rotation)(QUATERNION q)
{
    return ABS(NAMED(quaternion_square)(q) - 1.0f) <= 0.02f;
}

MATH QUATERNION NAMED(unit_quaternion)(QUATERNION q)
{
    NUMBER scale = NAMED(inverse_or_zero)(SQRT(NAMED(quaternion_square)(q)));
    QUATERNION unit = {NAMED(vec3_scale)(q.axis, scale), q.w * scale};
    return unit;
}

/* What a rotation adds to a vector. It is as exact as the rotation is small. */
MATH VEC3 NAMED(swept_by)(QUATERNION q, VEC3 v)
{
    VEC3 across = NAMED(vec3_scale)(NAMED(vec3_cross)(q.axis, v), TO_NUMBER(2.0f));
    return NAMED(vec3_add_cross)(NAMED(vec3_scale)(across, q.w), q.axis, across);
}

MATH VEC3 NAMED(rotated)(QUATERNION q, VEC3 v)
{
    return NAMED(vec3_add)(v, NAMED(swept_by)(q, v));
}

/* Where a rotation takes x, y and z. */
typedef struct BASIS {
    VEC3 x, y, z;
} BASIS;

MATH BASIS NAMED(basis_of)(QUATERNION q)
{
    VEC3 u = q.axis, twice = NAMED(vec3_scale)(u, TO_NUMBER(2.0f)),
         spun = NAMED(vec3_scale)(twice, q.w);
    VEC3 square = NAMED(vec3_mul)(u, twice);
    BASIS made = {NAMED(vec3_make)(1.0f - square.y - square.z, FMA(u.x, twice.y, spun.z),
                                   FMA(u.x, twice.z, -spun.y)),
                  NAMED(vec3_make)(FMA(u.x, twice.y, -spun.z), 1.0f - square.x - square.z,
                                   FMA(u.y, twice.z, spun.x)),
                  NAMED(vec3_make)(FMA(u.x, twice.z, spun.y), FMA(u.y, twice.z, -spun.x),
                                   1.0f - square.x - square.y)};
    return made;
}

MATH VEC3 NAMED(into_basis)(BASIS axes, VEC3 v)
{
    return NAMED(vec3_make)(NAMED(vec3_dot)(axes.x, v), NAMED(vec3_dot)(axes.y, v),
                            NAMED(vec3_dot)(axes.z, v));
}

MATH VEC3 NAMED(out_of_basis)(BASIS axes, VEC3 v)
{
    return NAMED(vec3_add_scaled)(
        NAMED(vec3_add_scaled)(NAMED(vec3_scale)(axes.x, v.x), axes.y, v.y), axes.z, v.z);
}

MATH NUMBER NAMED(vec3_length)(VEC3 v)
{
    return SQRT(NAMED(vec3_dot)(v, v));
}

#undef VEC3
#undef QUATERNION
#undef BASIS
