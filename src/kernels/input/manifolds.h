/* Reads the caller's manifolds, one a lane, and checks their values. */
#ifndef B3SOLVER_INPUT_MANIFOLDS_H
#define B3SOLVER_INPUT_MANIFOLDS_H

#include "input/records.h"
#include "physics/contact_material.h"

typedef struct manifold {
    contact_input input;
    contact_warm warm;
    contact_surface surface;
    contact_material material; /* only if the call has them */
    real poison;               /* NaN if a value in use is not finite */
} manifold;

MATH void set_point(manifold *m, int i, wquad from_a, wquad from_b)
{
    mask used = m->input.point_count > (float)i;
    from_a = wquad_keep(used, from_a);
    from_b = wquad_keep(used, wquad_make(wquad_xyz(from_b), WIDE(0.0f)));
    m->input.anchor_a[i] = wquad_xyz(from_a);
    m->input.anchor_b[i] = wquad_xyz(from_b);
    m->input.separation[i] = from_a.w;
    m->poison = poison(poison(m->poison, from_a), from_b);
}

MATH void read_native_manifold(const caller_view *caller, wu32 units, manifold *m)
{
    real words[4 * (NATIVE_CONTACT_QUADS - 1)]; /* all but the bodies and children */
    gather_quads(caller->contacts + 4, units * NATIVE_CONTACT_QUADS, NATIVE_CONTACT_QUADS - 1,
                 words);
    wquad normal = quad_at(words, 0), material = quad_at(words, 1);
    m->input.normal = wquad_xyz(normal);
    m->input.point_count = words_to_real(real_bits(normal.w));
    m->input.friction = material.x;
    m->input.restitution = material.y;
    EACH_POINT (i)
        set_point(m, i, quad_at(words, 2 + 2 * i), quad_at(words, 3 + 2 * i));
}

MATH void read_bullet3_manifold(const caller_view *caller, wu32 units, wu32 body_a, wu32 body_b,
                                manifold *m)
{
    GLOBAL const u32 *contacts = caller->bullet3_contacts;
    wu32 first = units * BULLET3_CONTACT_QUADS;
    wquad normal = gather_quad(contacts, first, 4);
    wu32 material = real_bits(gather_quad(contacts, first, 5).x);
    wvec3 a = wquad_xyz(gather_quad(caller->bullet3_bodies, body_a * BULLET3_BODY_QUADS, 0));
    wvec3 b = wquad_xyz(gather_quad(caller->bullet3_bodies, body_b * BULLET3_BODY_QUADS, 0));
    m->input.normal = wquad_xyz(normal);
    m->input.point_count = normal.w;
    m->input.friction = words_to_real(material >> 16) / 65535.0f;
    m->input.restitution = words_to_real(material & 0xFFFFu) / 65535.0f;
    EACH_POINT (i) {
        wquad point = gather_quad(contacts, first, i);
        set_point(m, i, wquad_make(wvec3_sub(wquad_xyz(point), a), point.w),
                  wquad_make(wvec3_sub(wquad_xyz(point), b), WIDE(0.0f)));
    }
}

MATH void read_warm_start(const caller_view *caller, wu32 units, manifold *m)
{
    real zero = WIDE(0.0f);
    if (caller->warm_starts) {
        gather_quads(caller->warm_starts, units * NATIVE_WARM_QUADS, NATIVE_WARM_QUADS,
                     (real *)&m->warm);
        EACH_POINT (i)
            m->warm.normal[i] = PICK(m->input.point_count > (float)i, m->warm.normal[i], zero);
        UNROLL
        for (u32 i = 0; i < NATIVE_WARM_QUADS; i++)
            m->poison = poison(m->poison, quad_at((const real *)&m->warm, i));
    }
}

/* Returns whether the reserved words are zero. */
MATH mask read_surface(const caller_view *caller, wu32 units, manifold *m)
{
    wquad belt = wquad_make(wvec3_zero(), WIDE(0.0f)), rest = belt;
    if (caller->surfaces) {
        belt = gather_quad(caller->surfaces, units * NATIVE_SURFACE_QUADS, 0);
        rest = gather_quad(caller->surfaces, units * NATIVE_SURFACE_QUADS, 1);
        m->poison = FMA(rest.x, WIDE(0.0f), poison(m->poison, belt));
    }
    m->surface.velocity = wquad_xyz(belt);
    m->surface.spin_friction = belt.w;
    m->surface.rolling_friction = rest.x;
    return (real_bits(rest.y) | real_bits(rest.z) | real_bits(rest.w)) == 0;
}

MATH mask is_mass_scale(real value)
{
    return value == 0.0f or value >= LEAST_MASS_SCALE;
}

/* Returns whether its values are in range. */
MATH mask read_material(const caller_view *caller, wu32 units, manifold *m)
{
    if (!caller->materials)
        return EVERY_LANE;
    contact_material *in = &m->material;
    gather_quads(caller->materials, units * NATIVE_MATERIAL_QUADS, NATIVE_MATERIAL_QUADS,
                 (real *)in);
    real may_be_endless =
        wlesser(WIDE(1.0f), ABS(in->mass_scale_a) + ABS(in->mass_scale_b) + ABS(in->max_impulse));
    m->poison =
        poison(poison(m->poison, wquad_make(in->friction_direction, in->friction_along)),
               wquad_make(wvec3_make(in->stiffness, in->damping, may_be_endless), WIDE(0.0f)));
    return in->friction_along >= 0.0f and in->stiffness >= 0.0f and in->damping >= 0.0f and
           is_mass_scale(in->mass_scale_a) and is_mass_scale(in->mass_scale_b) and
           in->max_impulse >= 0.0f and
           (real_bits(in->reserved[0]) | real_bits(in->reserved[1]) | real_bits(in->reserved[2])) ==
               0;
}

/* Returns why each lane's manifold must be left out, or 0. The bodies are those that Bullet3's
 * points are measured from. `m` starts as zeros. */
MATH wu32 read_manifold(const caller_view *caller, wu32 units, wu32 body_a, wu32 body_b,
                        manifold *m)
{
    const contact_input *in = &m->input;
    m->poison = WIDE(0.0f);
    if (is_bullet3(caller))
        read_bullet3_manifold(caller, units, body_a, body_b, m);
    else
        read_native_manifold(caller, units, m);
    read_warm_start(caller, units, m);
    mask known = read_surface(caller, units, m), in_range = read_material(caller, units, m);
    m->poison =
        FMA(in->restitution, WIDE(0.0f), poison(m->poison, wquad_make(in->normal, in->friction)));

    real square = wvec3_dot(in->normal, in->normal);
    mask material = in->friction >= 0.0f and in->restitution >= 0.0f and in->restitution <= 1.0f and
                    m->surface.spin_friction >= 0.0f and m->surface.rolling_friction >= 0.0f;
    wu32 cause = PICK(material and known and in_range, WIDE_WORD(0), WIDE_WORD(CAUSE_MATERIAL));
    cause = PICK(square >= 0.25f and square <= 4.0f, cause, WIDE_WORD(CAUSE_NORMAL));
    return PICK(m->poison == 0.0f, cause, WIDE_WORD(CAUSE_NOT_FINITE));
}

#endif
