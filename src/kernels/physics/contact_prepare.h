/* Turns a manifold into the constraint that the sweeps solve. */
#ifndef B3SOLVER_PHYSICS_CONTACT_PREPARE_H
#define B3SOLVER_PHYSICS_CONTACT_PREPARE_H

#include "physics/contact_demand.h"

/* The overlap that is left alone, so that collision detection keeps a resting contact. */
#define BULLET3_SLOP 0.005f /* m */
#define SLOP_SHARE 0.0002f  /* of the manifold's size, up to the usual size */
/* A point is near if the patch must tilt by less than about this angle for it to touch. */
#define NEAR_ANGLE 0.05f
/* A pivot below this share of its diagonal entry is mostly rounding. */
#define LEAST_PIVOT 0x1p-13f
/* A response below this share of the bodies' greatest is what rounding leaves of a locked axis. */
#define LEAST_RESPONSE 0x1p-32f

MATH real mobility(const contact_body *body, wvec3 centre)
{
    wvec3 m = body->inverse_mass;
    return FMA(wsym3_trace(body->inverse_inertia), wvec3_dot(centre, centre), m.x + m.y + m.z);
}

/* Sets the centres and arms. Points that cannot touch soon are kept out of the centre, where
 * friction acts: a leaning rod must grip at its foot. `near` receives 1 or 0 for each point. */
MATH void place_points(contact_fixed *c, real gap[POINTS], const contact_frame *frame,
                       const contact_input *in, mask a_moves, real near[POINTS])
{
    real zero = WIDE(0.0f), one = WIDE(1.0f), none = WIDE(NO_POINT);
    /* A fixed body's anchors need not mean anything, so the shape comes from one that moves. */
    wvec3 first = wvec3_select(a_moves, in->anchor_a[0], in->anchor_b[0]);
    real extent = zero, least = none;
    EACH_POINT (i) {
        mask used = in->point_count > (float)i;
        wvec3 anchor = wvec3_select(a_moves, in->anchor_a[i], in->anchor_b[i]);
        wvec2 offset = to_tangents(frame, wvec3_sub(anchor, first));
        c->arm_u[i] = PICK(used, offset.v, zero);
        c->arm_v[i] = PICK(used, -offset.u, zero);
        gap[i] = PICK(used, wlesser(in->separation[i], none), none);
        extent = wgreater(extent, FMA(c->arm_u[i], c->arm_u[i], c->arm_v[i] * c->arm_v[i]));
        least = wlesser(least, gap[i]);
    }
    real reach = wlesser(FMA(WIDE(NEAR_ANGLE), SQRT(extent), wgreater(least, zero)), 0.5f * none);
    c->centre_a = c->centre_b = wvec3_zero();
    c->near = zero;
    EACH_POINT (i) {
        near[i] = PICK(gap[i] <= reach, one, zero);
        c->near = with_marks(c->near, 1u << i, gap[i] <= reach);
        c->centre_a = wvec3_add_scaled(c->centre_a, in->anchor_a[i], near[i]);
        c->centre_b = wvec3_add_scaled(c->centre_b, in->anchor_b[i], near[i]);
    }
    wvec3 sum = patch_sum(c, near);
    real share = winverse_or_zero(sum.x), radius = zero;
    c->centre_a = wvec3_scale(c->centre_a, share);
    c->centre_b = wvec3_scale(c->centre_b, share);
    EACH_POINT (i) {
        c->arm_u[i] = FMA(-share, sum.y, c->arm_u[i]);
        c->arm_v[i] = FMA(-share, sum.z, c->arm_v[i]);
        radius = FMA(near[i], FMA(c->arm_u[i], c->arm_u[i], c->arm_v[i] * c->arm_v[i]), radius);
    }
    c->twist_arm = in->friction * SQRT(radius * share);
}

/* How the bodies' relative motion answers impulses along and about the manifold's axes. */
typedef struct contact_response {
    wsym3 patch;
    wsym2 slide;
} contact_response;

MATH void add_response(contact_response *sum, const contact_frame *frame, const contact_body *body,
                       wvec3 centre)
{
    wvec3 n = frame->normal, u = frame->u, v = frame->v, m = body->inverse_mass;
    wsym3 inertia = body->inverse_inertia;
    wvec3 arm_n = wvec3_cross(centre, n);
    wvec3 arm_u = wvec3_cross(centre, u), arm_v = wvec3_cross(centre, v);
    wvec3 about_u = wsym3_times(inertia, u), about_v = wsym3_times(inertia, v);
    wvec3 along_u = wsym3_times(inertia, arm_u), moved_u = wvec3_mul(m, u);
    wsym3 *patch = &sum->patch;
    wsym2 *slide = &sum->slide;
    patch->xx = wvec3_add_dot(wvec3_add_dot(patch->xx, n, wvec3_mul(m, n)), arm_n,
                              wsym3_times(inertia, arm_n));
    patch->xy = wvec3_add_dot(patch->xy, arm_n, about_u);
    patch->xz = wvec3_add_dot(patch->xz, arm_n, about_v);
    patch->yy = wvec3_add_dot(patch->yy, u, about_u);
    patch->yz = wvec3_add_dot(patch->yz, v, about_u);
    patch->zz = wvec3_add_dot(patch->zz, v, about_v);
    slide->uu = wvec3_add_dot(wvec3_add_dot(slide->uu, u, moved_u), arm_u, along_u);
    slide->uv = wvec3_add_dot(wvec3_add_dot(slide->uv, v, moved_u), arm_v, along_u);
    slide->vv = wvec3_add_dot(wvec3_add_dot(slide->vv, v, wvec3_mul(m, v)), arm_v,
                              wsym3_times(inertia, arm_v));
}

MATH real inverse_above(real value, real least)
{
    real zero = WIDE(0.0f);
    return PICK(value > least, winverse_or_zero(value), zero);
}

/* The inverse of a response. A locked direction gets a large, finite mass; with both locked, the
 * result is zero. */
MATH wsym2 tangent_mass(wsym2 response, real least)
{
    real scale = inverse_above(response.uu + response.vv, least);
    real uu = response.uu * scale, vv = response.vv * scale, uv = response.uv * scale;
    real lift = wgreater(0x1p-10f - FMA(uu, vv, -(uv * uv)), WIDE(0.0f));
    uu += lift;
    vv += lift;
    scale *= winverse_or_zero(FMA(uu, vv, -(uv * uv)));
    wsym2 mass = {vv * scale, uu * scale, -uv * scale};
    return mass;
}

/* Inverts by LDL^T, leaving out each direction that depends on those before it, as happens with
 * fewer than three points, with points in a line, and with locked axes. */
MATH wsym3 inverse_where_regular(wsym3 m, real least_first, real least_tilt)
{
    real d0 = inverse_above(m.xx, least_first);
    real l10 = m.xy * d0, l20 = m.xz * d0;
    real d1 = inverse_above(FMA(-l10, m.xy, m.yy), FMA(WIDE(LEAST_PIVOT), m.yy, least_tilt));
    real across = FMA(-l20, m.xy, m.yz), l21 = across * d1;
    real d2 = inverse_above(FMA(-l21, across, FMA(-l20, m.xz, m.zz)),
                            FMA(WIDE(LEAST_PIVOT), m.zz, least_tilt));
    real corner = FMA(l10, l21, -l20);
    wsym3 inverse;
    inverse.zz = d2;
    inverse.yz = -l21 * d2;
    inverse.xz = corner * d2;
    inverse.yy = FMA(-l21, inverse.yz, d1);
    inverse.xy = FMA(corner, inverse.yz, -l10 * d1);
    inverse.xx = FMA(corner, inverse.xz, FMA(l10 * l10, d1, d0));
    return inverse;
}

/* With P the near points' rows (1, arm_u, arm_v) and S = P^T P, this is the inverse of
 * S response S. The arms are centred, so S has no terms between the push and the tilts. */
MATH wsym3 block_of(const contact_fixed *c, const real near[POINTS], real least)
{
    real count = point_sum(near), uu = WIDE(0.0f), vv = WIDE(0.0f), uv = WIDE(0.0f);
    EACH_POINT (i) {
        real u = near[i] * c->arm_u[i], v = near[i] * c->arm_v[i];
        uu = FMA(u, u, uu);
        vv = FMA(v, v, vv);
        uv = FMA(u, v, uv);
    }
    wsym3 k = c->response, m;
    wvec2 first = wvec2_make(FMA(k.yy, uu, k.yz * uv), FMA(k.yz, uu, k.zz * uv));
    wvec2 second = wvec2_make(FMA(k.yy, uv, k.yz * vv), FMA(k.yz, uv, k.zz * vv));
    m.xx = count * count * k.xx;
    m.xy = count * FMA(k.xy, uu, k.xz * uv);
    m.xz = count * FMA(k.xy, uv, k.xz * vv);
    m.yy = FMA(uu, first.u, uv * first.v);
    m.yz = FMA(uv, first.u, vv * first.v);
    m.zz = FMA(uv, second.u, vv * second.v);
    real least_tilt = FMA(least * count, uu + vv, 0x1p-20f * (m.yy + m.zz));
    return inverse_where_regular(m, least * count * count, least_tilt);
}

MATH void prepare_masses(contact_fixed *c, real gap[POINTS], const contact_frame *frame,
                         const contact_body *a, const contact_body *b, const real near[POINTS])
{
    real zero = WIDE(0.0f);
    contact_response response = {{zero, zero, zero, zero, zero, zero}, {zero, zero, zero}};
    add_response(&response, frame, a, lever_of(a, c->centre_a));
    add_response(&response, frame, b, lever_of(b, c->centre_b));
    real least = LEAST_RESPONSE * (mobility(a, c->centre_a) + mobility(b, c->centre_b));
    c->response = response.patch;
    c->block = block_of(c, near, least);
    c->slide_mass = tangent_mass(response.slide, least);

    /* A patch that no impulse can open is dropped. */
    real greatest = zero;
    EACH_POINT (i)
        greatest = wgreater(greatest, at_point(c, i, point_response(c, i)));
    real none = WIDE(NO_POINT);
    EACH_POINT (i)
        gap[i] = PICK(greatest > least, gap[i], none);
    c->near = PICK(greatest > least, c->near, zero);
}

MATH void prepare_surface(contact *c, const contact_frame *frame, const contact_surface *surface,
                          real turning)
{
    wsym3 patch = c->fixed.response;
    wsym2 tilt = {patch.yy, patch.zz, patch.yz};
    c->fixed.twist_arm += surface->spin_friction;
    c->extra.belt = to_tangents(frame, surface->velocity);
    c->extra.rolling_mass = tangent_mass(tilt, LEAST_RESPONSE * turning);
    c->extra.rolling_arm = surface->rolling_friction;
}

/* The square of the distance from a body's centre to the contact, or of the body's radius if the
 * contact is at its centre. NO_POINT if the body is fixed, or gives neither. */
MATH real squared_reach(const contact_body *body, wvec3 centre, wvec3 normal)
{
    real none = WIDE(NO_POINT), reach = wvec3_dot(centre, centre);
    real radius = squared_radius(body->inverse_mass, body->inverse_inertia);
    reach = PICK(reach > 0x1p-20f * radius, reach, radius);
    return PICK(mobility(body, normal) > 0.0f and reach > 0.0f, reach, none);
}

/* The length that a manifold's errors are measured against. */
MATH real size_of_contact(const step_constants *k, const contact_fixed *c, const contact_body *a,
                          const contact_body *b)
{
    real reach =
        wlesser(squared_reach(a, c->centre_a, c->normal), squared_reach(b, c->centre_b, c->normal));
    real usual = WIDE(usual_size(k));
    return PICK(reach < NO_POINT, SQRT(reach), usual);
}

/* A manifold that bears a load settles to the slop. Any other is not pushed out of it. */
MATH void leave_slop(contact *c, real slop)
{
    mask loaded = point_sum(c->state.normal) > 0.0f;
    EACH_POINT (i)
        c->gap[i] = PICK(loaded, c->gap[i] + slop,
                         wlesser(c->gap[i] + slop, wgreater(c->gap[i], WIDE(0.0f))));
}

/* Gives each point its one target in a solve of velocities. The speed of a push stays in the
 * bodies, so a step shorter than the pace pushes no faster, and a manifold that bounces does not
 * push at all. */
MATH void gaps_to_speeds(const step_constants *k, contact_uses uses, contact *c, real pace,
                         real slop, mask bounces)
{
    real zero = WIDE(0.0f), share = wlesser(recall_pace(k, pace).substeps, WIDE(1.0f)),
         whole = WIDE(1.0f);
    real rate = c->drift.own.push_rate =
        k->push_share * MOST_FADE * k->inverse_dt * PICK(share > 0.0f, share * share, whole);
    substep t = {WIDE(k->dt), WIDE(k->inverse_dt), zero, rate, zero};
    EACH_POINT (i) {
        real gap = c->gap[i];
        real push = wclamped((gap + BULLET3_SLOP) * rate, WIDE(-k->max_push_speed), zero);
        real allowed = PICK(gap > 0.0f, gap * k->inverse_dt, push);
        if (uses.drift) /* a carried force fades, and would let it creep through Bullet3's slop */
            allowed =
                PICK(cushion_of(&c->fixed) > 0.0f, push_speed(k, &t, c, gap + slop, zero), allowed);
        allowed = PICK(bounces, wgreater(allowed, zero), allowed);
        c->gap[i] = PICK(gap < NO_POINT, allowed, gap);
    }
}

/* `a` and `b` have any split of their mass applied. Returns the manifold's size. */
MATH real prepare_geometry(const step_constants *k, contact *c, const contact_input *in,
                           contact_frame *frame, const contact_body *a, const contact_body *b)
{
    real length = SQRT(wvec3_dot(in->normal, in->normal)), near[POINTS];
    *frame = frame_of(wvec3_scale(in->normal, winverse_or_zero(length)));
    c->fixed.normal = frame->normal;
    c->fixed.friction = in->friction;
    c->fixed.restitution = in->restitution;
    place_points(&c->fixed, c->gap, frame, in, mobility(a, frame->normal) > 0.0f, near);
    prepare_masses(&c->fixed, c->gap, frame, a, b, near);
    return size_of_contact(k, &c->fixed, a, b);
}

/* `c` starts as zeros, but for start_law. With INTEGRATE_VELOCITIES it can demand only
 * an impact. */
MATH demand contact_prepare(const step_constants *k, u32 integrator, contact_uses uses, contact *c,
                            const contact_input *in, const contact_warm *warm,
                            const contact_surface *surface, const contact_material *material,
                            real island_bodies, const contact_body *a, const contact_drive *drive_a,
                            const contact_body *b, const contact_drive *drive_b)
{
    contact_frame frame;
    real zero = WIDE(0.0f), size = prepare_geometry(k, c, in, &frame, a, b);
    if (uses.surfaces)
        prepare_surface(c, &frame, surface,
                        wsym3_trace(a->inverse_inertia) + wsym3_trace(b->inverse_inertia));
    wvec3 speeds = patch_motion(&frame, velocity_between(&c->fixed, a, b));
    real closing[POINTS];
    EACH_POINT (i)
        closing[i] = PICK(c->gap[i] < NO_POINT, -at_point(&c->fixed, i, speeds), zero);
    c->totals.marks = wgreater(point_most(closing), zero);
    if (uses.drift)
        recall_contact(k, c, uses, &frame, warm);
    real slop = SLOP_SHARE / (k->fineness * k->fineness) * wlesser(size, WIDE(usual_size(k)));
    if (uses.materials) {
        prepare_grain(c, &frame, material);
        recall_stretches(k, c, speeds);
        slop = PICK(is_soft(&c->law), zero, slop);
        c->fixed.restitution = PICK(is_soft(&c->law), zero, c->fixed.restitution);
    }
    if (integrator == INTEGRATE_SUBSTEPS && !uses.spring)
        leave_slop(c, slop);
    real cushion = PICK(point_sum(c->state.normal) > 0.0f, CUSHION_SHARE * size, zero);
    c->fixed.near = bits_real(real_bits(c->fixed.near) | (real_bits(cushion) & ~NEAR_BITS));
    if (integrator == INTEGRATE_SUBSTEPS)
        return contact_demand(k, c, warm, speeds, size, island_bodies, drive_a, drive_b);
    gaps_to_speeds(k, uses, c, pace_of(warm), slop, would_bounce(k, c, c->totals.marks));
    demand bounce = {zero, zero, would_bounce(k, c, arrival_speed(c, speeds, WIDE(1.0f)))};
    return bounce;
}

#endif
