/* Reads the caller's bodies, and checks their values. */
#ifndef B3SOLVER_INPUT_BODIES_H
#define B3SOLVER_INPUT_BODIES_H

#include "input/records.h"
#include "physics/spin.h"

MATH vec3 body_position(const caller_view *caller, u32 body)
{
    return quad_xyz(load_quad(body_words(caller, body), 0));
}

MATH u32 body_world(const caller_view *caller, u32 body)
{
    return caller->world_ids ? caller->world_ids[body] : 0;
}

/* Sylvester's test, with a thousandth of the trace allowed for rounding. */
MATH bool is_semi_definite(sym3 m)
{
    float trace = sym3_trace(m);
    if (!(trace > 0.0f))
        return m.xx == 0.0f && m.yy == 0.0f && m.zz == 0.0f && m.xy == 0.0f && m.xz == 0.0f &&
               m.yz == 0.0f;
    m = sym3_scale(m, trace < 0x1p-64f ? 0x1p64f : 1.0f);
    float lift = 0x1p-10f;
    m = sym3_scale(m, 1.0f / sym3_trace(m));
    vec3 x = vec3_make(m.xx + lift, m.xy, m.xz);
    vec3 across = vec3_cross(x, vec3_make(m.xy, m.yy + lift, m.yz));
    return x.x > 0.0f && across.z > 0.0f &&
           vec3_dot(across, vec3_make(m.xz, m.yz, m.zz + lift)) > 0.0f;
}

/* R m R^T, for the rotation R of a quaternion of any length. */
MATH sym3 turned_inertia(fquad q, vec3 row_x, vec3 row_y, vec3 row_z)
{
    float s = 2.0f * inverse_or_zero(FMA(q.w, q.w, vec3_dot(quad_xyz(q), quad_xyz(q))));
    vec3 x = vec3_make(1.0f - s * FMA(q.y, q.y, q.z * q.z), s * FMA(q.x, q.y, -q.z * q.w),
                       s * FMA(q.x, q.z, q.y * q.w));
    vec3 y = vec3_make(s * FMA(q.x, q.y, q.z * q.w), 1.0f - s * FMA(q.x, q.x, q.z * q.z),
                       s * FMA(q.y, q.z, -q.x * q.w));
    vec3 z = vec3_make(s * FMA(q.x, q.z, -q.y * q.w), s * FMA(q.y, q.z, q.x * q.w),
                       1.0f - s * FMA(q.x, q.x, q.y * q.y));
    sym3 local_axes = {row_x.x,
                       row_y.y,
                       row_z.z,
                       0.5f * (row_x.y + row_y.x),
                       0.5f * (row_x.z + row_z.x),
                       0.5f * (row_y.z + row_z.y)};
    vec3 of_x = sym3_times(local_axes, x), of_y = sym3_times(local_axes, y);
    sym3 turned = {vec3_dot(x, of_x), vec3_dot(y, of_y), vec3_dot(z, sym3_times(local_axes, z)),
                   vec3_dot(y, of_x), vec3_dot(z, of_x), vec3_dot(z, of_y)};
    return turned;
}

/* These two fill in `state`, which starts as zeros, and return whether what else they read is
 * finite. */
MATH bool read_bullet3_body(const caller_view *caller, u32 body, bool is_static, body_state *state)
{
    GLOBAL const u32 *words = body_words(caller, body);
    fquad orientation = load_quad(words, 1);
    float inverse_mass = bits_float(load_word(words, BULLET3_INVERSE_MASS_WORD));
    state->linear = quad_xyz(load_quad(words, 2));
    state->angular = quad_xyz(load_quad(words, 3));
    if (inverse_mass == 0.0f || is_static)
        return true;
    GLOBAL const u32 *inertia = caller->bullet3_inertias + (size_t)body * 4 * BULLET3_INERTIA_QUADS;
    state->inverse_mass = vec3_make(inverse_mass, inverse_mass, inverse_mass);
    state->inverse_inertia =
        turned_inertia(orientation, quad_xyz(load_quad(inertia, 3)),
                       quad_xyz(load_quad(inertia, 4)), quad_xyz(load_quad(inertia, 5)));
    return quad_is_finite(orientation);
}

MATH vec3 read_motion(GLOBAL const u32 *motions, u32 body, u32 part)
{
    return motions ? quad_xyz(load_quad(motions, (size_t)body * NATIVE_MOTION_QUADS + part))
                   : vec3_zero();
}

MATH bool read_native_body(const caller_view *caller, u32 body, body_state *state)
{
    GLOBAL const u32 *words = body_words(caller, body);
    fquad middle = load_quad(words, 1), last = load_quad(words, 2);
    sym3 inertia = {middle.z, middle.w, last.x, last.y, last.z, last.w};
    state->inverse_mass = vec3_make(load_quad(words, 0).w, middle.x, middle.y);
    state->inverse_inertia = inertia;
    state->linear = read_motion(caller->velocities, body, 0);
    state->angular = read_motion(caller->velocities, body, 1);
    return vec3_is_finite(read_motion(caller->accelerations, body, 0)) &&
           vec3_is_finite(read_motion(caller->accelerations, body, 1));
}

MATH body_spin spin_as_given(const caller_view *caller, u32 body)
{
    union {
        body_spin spin;
        fquad quads[NATIVE_ORIENTATION_QUADS];
    } words;
    UNROLL
    for (u32 i = 0; i < NATIVE_ORIENTATION_QUADS; i++)
        words.quads[i] =
            load_quad(caller->orientations, (size_t)body * NATIVE_ORIENTATION_QUADS + i);
    return words.spin;
}

MATH body_spin read_spin(const caller_view *caller, u32 body)
{
    body_spin spin = spin_as_given(caller, body);
    spin.rotation = unit_quaternion(spin.rotation);
    return spin;
}

MATH wbody_spin gather_spin(const caller_view *caller, wu32 bodies)
{
    wbody_spin spin;
    gather_quads(caller->orientations, bodies * NATIVE_ORIENTATION_QUADS, NATIVE_ORIENTATION_QUADS,
                 (real *)&spin);
    spin.rotation = wunit_quaternion(spin.rotation);
    return spin;
}

/* Gives the body any principal inertia. Returns why it must be left out, or 0. */
MATH u32 read_orientation(const caller_view *caller, u32 body, body_state *state)
{
    body_spin spin = spin_as_given(caller, body);
    vec3 w = spin.inverse_inertia;
    if (!quad_is_finite(quad_make(spin.rotation.axis, spin.rotation.w)) ||
        !quad_is_finite(quad_make(w, spin.linear_damping + spin.angular_damping)))
        return CAUSE_NOT_FINITE;
    if (!is_rotation(spin.rotation))
        return CAUSE_ROTATION;
    if (w.x < 0.0f || w.y < 0.0f || w.z < 0.0f)
        return CAUSE_NEGATIVE_MASS;
    if (spin.linear_damping < 0.0f || spin.angular_damping < 0.0f ||
        ((float_bits(spin.flags) & ~SPIN_NO_GYROSCOPIC) | float_bits(spin.reserved[0]) |
         float_bits(spin.reserved[1])) != 0)
        return CAUSE_VALUE;
    if (has_own_inertia(&spin))
        state->inverse_inertia = inertia_in_world(&spin, basis_of(unit_quaternion(spin.rotation)));
    return 0;
}

/* Returns why the body must be left out, or 0. */
MATH u32 read_body(const caller_view *caller, u32 body, bool is_static, body_state *state)
{
    bool finite = is_bullet3(caller) ? read_bullet3_body(caller, body, is_static, state)
                                     : read_native_body(caller, body, state);
    u32 cause = caller->orientations ? read_orientation(caller, body, state) : 0;
    if (cause != 0)
        return cause;
    vec3 m = state->inverse_mass;
    sym3 inertia = state->inverse_inertia;
    if (!finite || !vec3_is_finite(body_position(caller, body)) || !vec3_is_finite(state->linear) ||
        !vec3_is_finite(state->angular) || !vec3_is_finite(m) || !is_finite(sym3_trace(inertia)) ||
        !vec3_is_finite(vec3_make(inertia.xy, inertia.xz, inertia.yz)))
        return CAUSE_NOT_FINITE;
    if (m.x < 0.0f || m.y < 0.0f || m.z < 0.0f || !is_semi_definite(inertia))
        return CAUSE_NEGATIVE_MASS;
    return 0;
}

#endif
