/* The records of a manifold, in lanes. Every field is a `real` or is made of them, so a driver may
 * copy a record as an array. A prepared manifold that is all zero does nothing. */
#ifndef B3SOLVER_PHYSICS_CONTACT_RECORDS_H
#define B3SOLVER_PHYSICS_CONTACT_RECORDS_H

#include "lanes/vector.h"

#define POINTS 4
/* The gap of a point that is not in use: it never closes, and stays finite as a speed. */
#define NO_POINT 0x1p80f
/* NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name to declare */
#define EACH_POINT(i)                                                                              \
    UNROLL                                                                                         \
    for (int i = 0; i < POINTS; i++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* ---- What the driver fills in and reads out -------------------------------------------------- */

/* body_state, in lanes. */
typedef struct contact_body {
    wvec3 linear, angular;
    wvec3 inverse_mass;
    wsym3 inverse_inertia;
    wvec3 moved, turned; /* read only by sweeps with SWEEP_MOVED, and by contact_residual */
    mask is_piece;       /* of a crowded body: its mass is at the manifold's centre */
} contact_body;

/* A piece's inverse inertia is split this much more than its inverse mass. */
#define PIECE_TURNING 16.0f

/* body_start, in lanes. In Bullet3's mode: the velocity and no burden. */
typedef struct contact_body_start {
    wvec3 linear;
    real burden;
    wvec3 angular;
    real height;
} contact_body_start;

/* b3solver_contact, valid, with its unused points zeroed. */
typedef struct contact_input {
    wvec3 normal;
    real point_count;
    real friction, restitution;
    wvec3 anchor_a[POINTS], anchor_b[POINTS];
    real separation[POINTS];
} contact_input;

/* b3solver_surface */
typedef struct contact_surface {
    wvec3 velocity;
    real spin_friction, rolling_friction;
} contact_surface;

/* b3solver_warm_start, field for field. Zero when the call has none. */
typedef struct contact_warm {
    real normal[POINTS];
    wvec3 friction;
    real twist;
    wvec3 rolling;
    real internal[5];
} contact_warm;

/* b3solver_impulse, field for field. */
typedef struct contact_totals {
    real normal[POINTS];
    wvec3 friction;
    real twist;
    wvec3 rolling;
    real approach_speed;
} contact_totals;

/* ---- A prepared manifold --------------------------------------------------------------------- */

/* A symmetric 2 x 2 matrix over the two tangents. */
typedef struct wsym2 {
    real uu, vv, uv;
} wsym2;

typedef struct wvec2 {
    real u, v;
} wvec2;

/* Read by every pass. 40 reals.
 *
 * The points move as a rigid patch, so their normal speeds follow from three numbers, held in a
 * wvec3: the speed at the centre, and the rates of tilt about the two tangents. Likewise their
 * impulses add up to a push and two torques. */
typedef struct contact_fixed {
    wvec3 normal;
    real friction;
    wvec3 centre_a; /* the mean of the near points, from A's centre of mass */
    real twist_arm; /* greatest twist per unit of normal impulse */
    wvec3 centre_b;
    real keep;                         /* softness.keep, for this manifold */
    real arm_u[POINTS], arm_v[POINTS]; /* each point's lever about the two tangents */
    /* In Bullet3's mode, the speed at which the point may close; otherwise its separation. */
    real gap[POINTS];
    wsym3 response; /* the patch's motion per unit of push and torques */
    wsym3 block;    /* solves the near points together: see contact_block.h */
    wsym2 slide_mass;
    real near; /* a point is near if its `gap` is at most this */
} contact_fixed;

/* Read and written by every sweep: the impulses of the current substep. 8 reals. */
typedef struct contact_state {
    real normal[POINTS];
    wvec2 friction;
    real twist;
    real pressed; /* the normal impulse of the finished substeps; -1 after a bounce */
} contact_state;

/* Read and written by every pass, but only in a call with surfaces. 8 reals. */
typedef struct contact_extra {
    wvec2 belt;
    wvec2 rolling; /* impulse of the current substep */
    wsym2 rolling_mass;
    real rolling_arm;
} contact_extra;

/* Read only by the sweep with SWEEP_BOUNCE. Not needed in Bullet3's mode. 4 reals. */
typedef struct contact_bounce {
    wvec3 motion;     /* of the patch before the step */
    real restitution; /* 0 if the impact is too slow to bounce */
} contact_bounce;

/* Read only by contact_warm_out and contact_tally. 4 reals. */
typedef struct contact_note {
    real approach_speed;
    real burden, force;   /* see KEPT_* in ballast.h */
    real pace_and_height; /* 16 bits each */
} contact_note;

/* A driver loads and stores only the parts that a pass uses. */
typedef struct contact {
    contact_fixed fixed;
    contact_state state;
    contact_extra extra;
    contact_bounce bounce;
    contact_note note;
} contact;

#endif
