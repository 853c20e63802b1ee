/* Turns a manifold into the constraint that the sweeps solve. */
#ifndef B3SOLVER_PHYSICS_CONTACT_PREPARE_H
#define B3SOLVER_PHYSICS_CONTACT_PREPARE_H

#include "physics/contact_block.h"
#include "physics/contact_burden.h"
#include "physics/step.h"

/* The overlap that Bullet3's mode leaves alone, m. */
#define BULLET3_SLOP 0.005f
#define RIGID_SLOP_SHARE 0.01f
/* A point is near if the patch must tilt by less than about this angle for it to touch. */
#define NEAR_ANGLE 0.05f
/* A pivot below this share of its diagonal entry is mostly rounding. */
#define LEAST_PIVOT 0x1p-13f
/* A response below this share of the bodies' greatest is what rounding leaves of a locked axis. */
#define LEAST_RESPONSE 0x1p-32f

/* By cover_of, a patch is a tile, is fully stiff, and carries a column from these sizes up. */
#define TILE_COVER 0.03f
#define STIFF_COVER 0.7f
#define COLUMN_COVER 1.2f
/* The least area of a tile, where a square has 8. */
#define TILE_AREA 6.0f
/* The least share of the full stiffness that a tile has. */
#define LEAST_STIFFNESS 0.2f

MATH real mobility(const contact_body *body, wvec3 centre)
{
    wvec3 m = body->inverse_mass;
    return FMA(wsym3_trace(body->inverse_inertia), wvec3_dot(centre, centre), m.x + m.y + m.z);
}

/* Sets the centres and arms. Points that cannot touch soon are kept out of the centre, where
 * friction acts: a leaning rod must grip at its foot. `near` receives 1 or 0 for each point.
 * Returns their mean squared distance from the centre. */
MATH real place_points(contact_fixed *c, const contact_frame *frame, const contact_input *in,
                       mask a_moves, real near[POINTS])
{
    real zero = 0.0f, one = 1.0f, none = NO_POINT;
    /* A fixed body's anchors need not mean anything, so the shape comes from one that moves. */
    wvec3 first = wvec3_select(a_moves, in->anchor_a[0], in->anchor_b[0]);
    real extent = zero, least = none;
    EACH_POINT (i) {
        mask used = in->point_count > (float)i;
        wvec3 anchor = wvec3_select(a_moves, in->anchor_a[i], in->anchor_b[i]);
        wvec2 offset = to_tangents(frame, wvec3_sub(anchor, first));
        c->arm_u[i] = used ? offset.v : zero;
        c->arm_v[i] = used ? -offset.u : zero;
        c->gap[i] = used ? wlesser(in->separation[i], none) : none;
        extent = wgreater(extent, FMA(c->arm_u[i], c->arm_u[i], c->arm_v[i] * c->arm_v[i]));
        least = wlesser(least, c->gap[i]);
    }
    c->near = wlesser(wfused(NEAR_ANGLE, SQRT(extent), wgreater(least, zero)), 0.5f * none);
    c->centre_a = c->centre_b = wvec3_zero();
    EACH_POINT (i) {
        near[i] = c->gap[i] <= c->near ? one : zero;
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
    return radius * share;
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
    real zero = 0.0f;
    return value > least ? winverse_or_zero(value) : zero;
}

/* The inverse of a response. A locked direction gets a large, finite mass; with both locked, the
 * result is zero. */
MATH wsym2 tangent_mass(wsym2 response, real least)
{
    real scale = inverse_above(response.uu + response.vv, least);
    real uu = response.uu * scale, vv = response.vv * scale, uv = response.uv * scale;
    real lift = wgreater(0x1p-10f - FMA(uu, vv, -(uv * uv)), 0.0f);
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
    real d1 = inverse_above(FMA(-l10, m.xy, m.yy), wfused(LEAST_PIVOT, m.yy, least_tilt));
    real across = FMA(-l20, m.xy, m.yz), l21 = across * d1;
    real d2 = inverse_above(FMA(-l21, across, FMA(-l20, m.xz, m.zz)),
                            wfused(LEAST_PIVOT, m.zz, least_tilt));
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
    real count = point_sum(near), uu = 0.0f, vv = 0.0f, uv = 0.0f;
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

MATH void prepare_masses(contact_fixed *c, const contact_frame *frame, const contact_body *a,
                         const contact_body *b, const real near[POINTS])
{
    real zero = 0.0f;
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
    real none = NO_POINT;
    EACH_POINT (i)
        c->gap[i] = greatest > least ? c->gap[i] : none;
}

/* How much of a body's cross-section a patch spans: its spread over the body's squared radius of
 * gyration. A cube's whole face gives 3. A body that cannot twist counts as covered. */
MATH real cover_of(const contact_body *body, wvec3 normal, real spread)
{
    wvec3 m = body->inverse_mass;
    real twist = wvec3_dot(normal, wsym3_times(body->inverse_inertia, normal));
    real inverse_mass = wgreater(m.x, wgreater(m.y, m.z)), whole = 3.0f;
    mask locked = twist <= 0x1p-10f * wsym3_trace(body->inverse_inertia) && inverse_mass > 0.0f;
    twist = body->is_piece ? twist * (1.0f / PIECE_TURNING) : twist;
    return locked ? whole : spread * twist * winverse_or_zero(inverse_mass);
}

/* Whether the four points span an area: not a sliver, as along an edge, and not a cluster, as
 * around a corner. */
MATH mask is_tile(const contact_fixed *c, const real near[POINTS], real spread, real cover)
{
    real idle[POINTS];
    idle_impulses(c, idle);
    real area = (ABS(idle[0]) + ABS(idle[1])) + (ABS(idle[2]) + ABS(idle[3]));
    return point_sum(near) == 4.0f && area > TILE_AREA * spread && cover > TILE_COVER;
}

/* A small tile is most often one of many side by side, as between compounds. Their springs add up,
 * and a stack on springs stiffer than the sweeps can follow starts to hop, so they are softened. */
MATH real keep_of(const step_constants *k, mask tile, real cover, real pace)
{
    real whole = 1.0f, keep = k->contact.keep;
    real share = tile ? wclamped(cover * (1.0f / STIFF_COVER), LEAST_STIFFNESS, whole) : whole;
    if (k->paced)
        share *= (k->h / pace) * (k->h / pace);
    return keep * share / FMA(keep, share, whole - keep);
}

MATH void prepare_bounce(const step_constants *k, contact *c, wvec3 motion, real restitution)
{
    real zero = 0.0f, approach = zero;
    EACH_POINT (i) {
        real closing = c->fixed.gap[i] < NO_POINT ? -at_point(&c->fixed, i, motion) : zero;
        approach = wgreater(closing, approach);
    }
    c->note.approach_speed = approach;
    c->bounce.motion = motion;
    c->bounce.restitution = approach > k->bounce_threshold ? restitution : zero;
}

/* A bounce clears overlap by itself. Pushing as well would lift the body for free. */
MATH void forgive_overlap(contact *c, real slop)
{
    real zero = 0.0f;
    EACH_POINT (i) {
        real gap = c->fixed.gap[i];
        real overlap = c->bounce.restitution > 0.0f ? zero : wlesser(gap + slop, zero);
        c->fixed.gap[i] = gap > 0.0f ? gap : overlap;
    }
}

/* A rigid contact has no spring to settle into. If it chased the last of an overlap, its warm start
 * would wind up and a stack would hop, so it leaves a share of the nearer centre's distance. */
MATH real rigid_slop(const contact_fixed *c, const contact_body *a, const contact_body *b)
{
    real none = NO_POINT;
    real reach_a = mobility(a, c->normal) > 0.0f ? wvec3_dot(c->centre_a, c->centre_a) : none;
    real reach_b = mobility(b, c->normal) > 0.0f ? wvec3_dot(c->centre_b, c->centre_b) : none;
    return RIGID_SLOP_SHARE * SQRT(wlesser(reach_a, reach_b));
}

/* Bullet3's mode has one target a point for the whole solve. */
MATH void gaps_to_speeds(const step_constants *k, contact *c)
{
    contact_fixed *fixed = &c->fixed;
    fixed->near *= k->inverse_h;
    EACH_POINT (i) {
        real gap = fixed->gap[i], speed = at_point(fixed, i, c->bounce.motion);
        real push = wclamped((gap + BULLET3_SLOP) * k->contact.rate, -k->max_push_speed, 0.0f);
        real allowed = gap > 0.0f ? gap * k->inverse_h : push;
        real rebound = c->bounce.restitution * speed;
        mask bounces = rebound < 0.0f && gap * k->inverse_h <= wlesser(-speed, fixed->near);
        fixed->gap[i] = bounces ? wlesser(allowed, rebound) : allowed;
    }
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

MATH void prepare_impulses(const step_constants *k, contact *c, const contact_frame *frame,
                           const contact_warm *warm, bool surfaces)
{
    real zero = 0.0f, h = k->h * trusted_share(warm);
    EACH_POINT (i) {
        mask pushes = c->fixed.gap[i] < NO_POINT && warm->normal[i] > 0.0f;
        c->state.normal[i] = pushes ? warm->normal[i] * h : zero;
    }
    h = point_sum(c->state.normal) > 0.0f ? h : zero;
    c->state.friction = to_tangents(frame, wvec3_scale(warm->friction, h));
    c->state.twist = warm->twist * h;
    c->state.pressed = zero;
    if (surfaces)
        c->extra.rolling = to_tangents(frame, wvec3_scale(warm->rolling, h));
}

/* `a` and `b` are as body_begin left them, with any mass splitting applied. `surface` is read, and
 * c->extra written, only if `surfaces` is set. */
MATH void contact_prepare(const step_constants *k, contact *c, const contact_input *in,
                          const contact_warm *warm, const contact_surface *surface, bool surfaces,
                          const contact_body *a, const contact_body_start *start_a,
                          const contact_body *b, const contact_body_start *start_b)
{
    contact_fixed *fixed = &c->fixed;
    real length = SQRT(wvec3_dot(in->normal, in->normal)), near[POINTS];
    contact_frame frame = frame_of(wvec3_scale(in->normal, winverse_or_zero(length)));
    fixed->normal = frame.normal;
    fixed->friction = in->friction;
    real spread = place_points(fixed, &frame, in, mobility(a, frame.normal) > 0.0f, near);
    prepare_masses(fixed, &frame, a, b, near);
    if (surfaces)
        prepare_surface(c, &frame, surface,
                        wsym3_trace(a->inverse_inertia) + wsym3_trace(b->inverse_inertia));
    prepare_impulses(k, c, &frame, warm, surfaces);

    relative_motion before =
        motion_between(fixed, start_a->linear, start_a->angular, start_b->linear, start_b->angular);
    prepare_bounce(k, c, patch_motion(&frame, before), in->restitution);
    if (k->integrator == INTEGRATE_VELOCITIES)
        gaps_to_speeds(k, c);
    else if (k->contact.is_rigid)
        forgive_overlap(c, rigid_slop(fixed, a, b));
    else
        forgive_overlap(c, 0.0f);
    real pace = pace_of(k, warm);
    mask face = point_sum(near) >= 3.0f;
    real cover = wgreater(cover_of(a, frame.normal, spread), cover_of(b, frame.normal, spread));
    fixed->keep = keep_of(k, is_tile(fixed, near, spread, cover), cover, pace);
    note_burden(c, warm, face && cover > COLUMN_COVER, pace, a, start_a, b, start_b);
}

#endif
