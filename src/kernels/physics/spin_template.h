/* The part of spin.h that it includes for floats and for lanes. BODY names the type of a body. It
 * has no include guard. */

#define VEC3 NAMED(vec3)
#define SYM3 NAMED(sym3)
#define BASIS NAMED(basis)
#define QUATERNION NAMED(quaternion)
#define SPIN NAMED(body_spin)

/* b3solver_orientation, field for field. */
typedef struct SPIN {
    QUATERNION rotation;
    VEC3 inverse_inertia;
    NUMBER flags; /* bits, as are the reserved words */
    NUMBER linear_damping, angular_damping;
    NUMBER reserved[2];
} SPIN;

MATH CONDITION NAMED(has_own_inertia)(const SPIN *spin)
{
    return spin->inverse_inertia.x + spin->inverse_inertia.y + spin->inverse_inertia.z > 0.0f;
}

MATH CONDITION NAMED(is_gyroscopic)(const SPIN *spin)
{
    VEC3 w = spin->inverse_inertia;
    CONDITION allowed = (BITS_OF(spin->flags) & SPIN_NO_GYROSCOPIC) == 0;
    return allowed and NAMED(lesser)(w.x, NAMED(lesser)(w.y, w.z)) >= 0x1p-100f and
           (w.x != w.y or w.x != w.z);
}

MATH BASIS NAMED(principal_axes)(const SPIN *spin, QUATERNION turned)
{
    return NAMED(basis_of)(NAMED(quaternion_times)(turned, spin->rotation));
}

MATH SYM3 NAMED(inertia_in_world)(const SPIN *spin, BASIS axes)
{
    VEC3 w = spin->inverse_inertia, x = NAMED(vec3_make)(axes.x.x, axes.y.x, axes.z.x);
    VEC3 y = NAMED(vec3_make)(axes.x.y, axes.y.y, axes.z.y),
         z = NAMED(vec3_make)(axes.x.z, axes.y.z, axes.z.z);
    VEC3 of_x = NAMED(vec3_mul)(w, x), of_y = NAMED(vec3_mul)(w, y);
    SYM3 made = {NAMED(vec3_dot)(x, of_x),
                 NAMED(vec3_dot)(y, of_y),
                 NAMED(vec3_dot)(z, NAMED(vec3_mul)(w, z)),
                 NAMED(vec3_dot)(y, of_x),
                 NAMED(vec3_dot)(z, of_x),
                 NAMED(vec3_dot)(z, of_y)};
    return made;
}

/* exp(-x), within 2% of x up to 0.3, and never below 0. */
MATH NUMBER NAMED(decay)(NUMBER x)
{
    return NAMED(inverse_or_zero)(
        FMA(x, FMA(x, TO_NUMBER(0.5f), TO_NUMBER(1.0f)), TO_NUMBER(1.0f)));
}

MATH void NAMED(damp)(const SPIN *spin, BODY *body, NUMBER h)
{
    body->linear = NAMED(vec3_scale)(body->linear, NAMED(decay)(h * spin->linear_damping));
    body->angular = NAMED(vec3_scale)(body->angular, NAMED(decay)(h * spin->angular_damping));
}

/* The midpoint rule turns the momentum through a little less than the body turns, and this makes up
 * for that. Where the cap leaves a substep too long to follow the spin, only a part of it
 * is taken. */
MATH NUMBER NAMED(gyroscopic_time)(VEC3 angular, NUMBER h)
{
    NUMBER turn = h * NAMED(vec3_length)(angular);
    return CHOSEN(turn < 0.5f, FMA(h, turn * turn * (1.0f / 12.0f), h), 0.5f * h / turn);
}

MATH VEC3 NAMED(principal_inertia)(const SPIN *spin)
{
    VEC3 w = spin->inverse_inertia;
    return NAMED(vec3_make)(1.0f / w.x, 1.0f / w.y, 1.0f / w.z);
}

/* The guess at what a substep adds to an angular velocity. */
MATH VEC3 NAMED(gyroscopic_guess)(const SPIN *spin, BASIS axes, VEC3 angular, NUMBER h)
{
    VEC3 w = NAMED(into_basis)(axes, angular);
    VEC3 impulse = NAMED(vec3_cross)(NAMED(vec3_mul)(NAMED(principal_inertia)(spin), w),
                                     NAMED(vec3_scale)(w, NAMED(gyroscopic_time)(w, h)));
    return NAMED(out_of_basis)(axes, NAMED(vec3_mul)(spin->inverse_inertia, impulse));
}

/* What to add to the angular velocity `now`, which has had the guess for `before`. Each round turns
 * the momentum and keeps its length, so it cannot run away. */
MATH VEC3 NAMED(gyroscopic_correction)(const SPIN *spin, BASIS axes, VEC3 before, VEC3 now,
                                       NUMBER h)
{
    VEC3 inertia = NAMED(principal_inertia)(spin), first = NAMED(into_basis)(axes, before);
    VEC3 both = NAMED(vec3_add)(first, NAMED(into_basis)(axes, now)), change = NAMED(vec3_zero)();
    NUMBER time = NAMED(gyroscopic_time)(first, h);
    VEC3 guess = NAMED(vec3_cross)(NAMED(vec3_mul)(inertia, first), NAMED(vec3_scale)(first, time));
    for (int round = 0; round < 4; round++) {
        VEC3 u = NAMED(vec3_scale)(NAMED(vec3_add)(both, change), 0.25f * time);
        VEC3 owed =
            NAMED(vec3_add_cross)(NAMED(vec3_neg)(guess), NAMED(vec3_mul)(inertia, both), u);
        VEC3 impulse = NAMED(vec3_add_scaled)(NAMED(vec3_add_cross)(owed, owed, u), u,
                                              NAMED(vec3_dot)(u, owed));
        change = NAMED(vec3_mul)(
            spin->inverse_inertia,
            NAMED(vec3_scale)(impulse, NAMED(inverse_or_zero)(1.0f + NAMED(vec3_dot)(u, u))));
    }
    return NAMED(out_of_basis)(axes, change);
}

#undef BODY
#undef VEC3
#undef SYM3
#undef BASIS
#undef QUATERNION
#undef SPIN
