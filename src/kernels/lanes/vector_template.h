/* The body of vector.h, which includes it for floats and for lanes. It has no include guard. */

#define VEC3 NAMED(vec3)
#define SYM3 NAMED(sym3)

typedef struct VEC3 {
    NUMBER x, y, z;
} VEC3;

typedef struct SYM3 {
    NUMBER xx, yy, zz, xy, xz, yz;
} SYM3;

MATH NUMBER NAMED(lesser)(NUMBER a, NUMBER b)
{
    return LESSER(a, b);
}

MATH NUMBER NAMED(greater)(NUMBER a, NUMBER b)
{
    return GREATER(a, b);
}

MATH NUMBER NAMED(clamped)(NUMBER value, NUMBER low, NUMBER high)
{
    return NAMED(lesser)(NAMED(greater)(value, low), high);
}

/* 1 / value, or 0 where that would be negative or leave no room below the largest float. */
MATH NUMBER NAMED(inverse_or_zero)(NUMBER value)
{
    NUMBER zero = TO_NUMBER(0.0f);
    return CHOSEN(value >= 0x1p-100f, 1.0f / value, zero);
}

/* 1 / value to within a unit in the last place, for a value from 2^-100 to 2^124. An exact division
 * has branches on a GPU, and this has none: it negates the exponent for a guess within 5%, and
 * takes a cubic and a quadratic step of Newton's method. */
MATH NUMBER NAMED(quick_inverse)(NUMBER value)
{
    NUMBER guess = OF_BITS(0x7EF311C7u - BITS_OF(value));
    NUMBER error = FMA(-value, guess, TO_NUMBER(1.0f));
    guess = FMA(guess, FMA(error, error, error), guess);
    return FMA(guess, FMA(-value, guess, TO_NUMBER(1.0f)), guess);
}

MATH NUMBER NAMED(quick_inverse_or_zero)(NUMBER value)
{
    NUMBER zero = TO_NUMBER(0.0f);
    return CHOSEN(value >= 0x1p-100f and value <= 0x1p124f, NAMED(quick_inverse)(value), zero);
}

MATH VEC3 NAMED(vec3_make)(NUMBER x, NUMBER y, NUMBER z)
{
    VEC3 made = {x, y, z};
    return made;
}

MATH VEC3 NAMED(vec3_zero)(void)
{
    return NAMED(vec3_make)(TO_NUMBER(0.0f), TO_NUMBER(0.0f), TO_NUMBER(0.0f));
}

MATH VEC3 NAMED(vec3_add)(VEC3 a, VEC3 b)
{
    return NAMED(vec3_make)(a.x + b.x, a.y + b.y, a.z + b.z);
}

MATH VEC3 NAMED(vec3_sub)(VEC3 a, VEC3 b)
{
    return NAMED(vec3_make)(a.x - b.x, a.y - b.y, a.z - b.z);
}

MATH VEC3 NAMED(vec3_neg)(VEC3 a)
{
    return NAMED(vec3_make)(-a.x, -a.y, -a.z);
}

MATH VEC3 NAMED(vec3_scale)(VEC3 a, NUMBER factor)
{
    return NAMED(vec3_make)(a.x * factor, a.y * factor, a.z * factor);
}

/* Component by component. */
MATH VEC3 NAMED(vec3_mul)(VEC3 a, VEC3 b)
{
    return NAMED(vec3_make)(a.x * b.x, a.y * b.y, a.z * b.z);
}

/* base + a * factor */
MATH VEC3 NAMED(vec3_add_scaled)(VEC3 base, VEC3 a, NUMBER factor)
{
    return NAMED(vec3_make)(FMA(a.x, factor, base.x), FMA(a.y, factor, base.y),
                            FMA(a.z, factor, base.z));
}

/* base + a * b, component by component. */
MATH VEC3 NAMED(vec3_add_mul)(VEC3 base, VEC3 a, VEC3 b)
{
    return NAMED(vec3_make)(FMA(a.x, b.x, base.x), FMA(a.y, b.y, base.y), FMA(a.z, b.z, base.z));
}

MATH NUMBER NAMED(vec3_dot)(VEC3 a, VEC3 b)
{
    return FMA(a.z, b.z, FMA(a.y, b.y, a.x * b.x));
}

/* base + a . b */
MATH NUMBER NAMED(vec3_add_dot)(NUMBER base, VEC3 a, VEC3 b)
{
    return FMA(a.z, b.z, FMA(a.y, b.y, FMA(a.x, b.x, base)));
}

MATH VEC3 NAMED(vec3_cross)(VEC3 a, VEC3 b)
{
    return NAMED(vec3_make)(FMA(a.y, b.z, -(a.z * b.y)), FMA(a.z, b.x, -(a.x * b.z)),
                            FMA(a.x, b.y, -(a.y * b.x)));
}

/* base + a x b */
MATH VEC3 NAMED(vec3_add_cross)(VEC3 base, VEC3 a, VEC3 b)
{
    return NAMED(vec3_make)(FMA(a.y, b.z, FMA(-a.z, b.y, base.x)),
                            FMA(a.z, b.x, FMA(-a.x, b.z, base.y)),
                            FMA(a.x, b.y, FMA(-a.y, b.x, base.z)));
}

/* Two unit vectors with u x v = n, for a unit n: Frisvad's basis, with the sign of Duff et al. */
MATH void NAMED(vec3_tangents)(VEC3 n, VEC3 *u, VEC3 *v)
{
    NUMBER one = TO_NUMBER(1.0f);
    NUMBER side = CHOSEN(n.z < 0.0f, -one, one);
    NUMBER scale = -side * NAMED(quick_inverse)(one + ABS(n.z));
    NUMBER x = n.x * scale, xy = x * n.y;
    *u = NAMED(vec3_make)(FMA(side * n.x, x, one), side * xy, -side * n.x);
    *v = NAMED(vec3_make)(xy, FMA(n.y * scale, n.y, side), -n.y);
}

/* base + m v */
MATH VEC3 NAMED(sym3_add_times)(VEC3 base, SYM3 m, VEC3 v)
{
    return NAMED(vec3_make)(FMA(m.xz, v.z, FMA(m.xy, v.y, FMA(m.xx, v.x, base.x))),
                            FMA(m.yz, v.z, FMA(m.yy, v.y, FMA(m.xy, v.x, base.y))),
                            FMA(m.zz, v.z, FMA(m.yz, v.y, FMA(m.xz, v.x, base.z))));
}

MATH VEC3 NAMED(sym3_times)(SYM3 m, VEC3 v)
{
    return NAMED(vec3_make)(FMA(m.xz, v.z, FMA(m.xy, v.y, m.xx * v.x)),
                            FMA(m.yz, v.z, FMA(m.yy, v.y, m.xy * v.x)),
                            FMA(m.zz, v.z, FMA(m.yz, v.y, m.xz * v.x)));
}

MATH NUMBER NAMED(sym3_trace)(SYM3 m)
{
    return m.xx + m.yy + m.zz;
}

MATH SYM3 NAMED(sym3_scale)(SYM3 m, NUMBER factor)
{
    SYM3 scaled = {m.xx * factor, m.yy * factor, m.zz * factor,
                   m.xy * factor, m.xz * factor, m.yz * factor};
    return scaled;
}

#undef VEC3
#undef SYM3
