/* The records of a manifold, in lanes. Every field is a `real` or is made of them, so a driver may
 * copy a record as an array. A prepared manifold that is all zero does nothing. */
#ifndef B3SOLVER_PHYSICS_CONTACT_RECORDS_H
#define B3SOLVER_PHYSICS_CONTACT_RECORDS_H

#include "physics/body.h"

#define POINTS 4
/* The gap of a point that is not in use: it never closes, and stays finite as a speed. */
#define NO_POINT 0x1p80f
/* NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name to declare */
#define EACH_POINT(i)                                                                              \
    UNROLL                                                                                         \
    for (int i = 0; i < POINTS; i++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* ---- What the driver fills in and reads out -------------------------------------------------- */

/* A piece's inverse inertia is split this much more than its inverse mass. */
#define PIECE_TURNING 16.0f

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

/* b3solver_material, field for field. */
typedef struct contact_material {
    wvec3 friction_direction;
    real friction_along;
    real stiffness, damping;
    real mass_scale_a, mass_scale_b;
    real max_impulse;
    real reserved[3];
} contact_material;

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

/* Read by every visit.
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
    /* Bit i is set if point i is one of those that are solved together. As a float it is the
     * cushion: see ERROR_SPEED. */
    real near;
    real arm_u[POINTS], arm_v[POINTS]; /* each point's lever about the two tangents */
    wsym3 response;                    /* the patch's motion per unit of push and torques */
    wsym3 block;                       /* solves the near points together: see contact_block.h */
    wsym2 slide_mass;
    real restitution;
} contact_fixed;

/* Read and written by every visit. Until PASS_WARM they are forces. */
typedef struct contact_impulses {
    real normal[POINTS];
    wvec2 friction;
    real twist;
    real marks; /* bits: MARK_*, or in an impact IMPACT_*; in the totals, the approach speed */
} contact_impulses;

/* How far friction has let the bodies slip while it held. It is pushed out as overlap is. */
typedef struct contact_drift {
    wvec2 slide;
    real twist;
    union {
        real impact_speed; /* with INTEGRATE_SUBSTEPS */
        real push_rate;    /* otherwise, since there is no island to have one */
    } own;
} contact_drift;

/* Only with contact_hertz: the spring that lies in series with the rigid contact. */
typedef struct contact_spring {
    wvec3 stretch; /* as a motion of the patch */
    real unused;
} contact_spring;

/* Only with surfaces. */
typedef struct contact_extra {
    wvec2 belt;
    wsym2 rolling_mass;
    real rolling_arm;
    wvec2 rolling, rolling_drift;
    wvec2 impact_rolling, total_rolling;
    real unused[2];
} contact_extra;

/* Only with materials: see contact_material.h. */
typedef struct contact_law {
    real stiffness, damping;
    real scale_a, scale_b; /* of the inverse masses */
    real stretch[POINTS];  /* of each point's spring; negative under load */
    wvec2 along;           /* a unit vector, or zero if friction is the same in all directions */
    real friction_along;
    real cross_response; /* the speed across that an impulse along gives */
    real mass_along, mass_across;
    real most_force, impulse_left; /* infinite where there is no cap */
} contact_law;

/* A driver loads and stores only the parts that a pass uses. In PASS_IMPACT it puts the record's
 * `impact` in `state`, so that one solver serves both. */
typedef struct contact {
    contact_impulses state; /* of the current substep */
    contact_fixed fixed;
    real gap[POINTS]; /* the separations; with INTEGRATE_VELOCITIES, the speeds that may close them
                       */
    contact_drift drift;
    contact_impulses impact;
    real least[POINTS]; /* the normal impulses that a rebound must reach */
    contact_impulses totals;
    contact_spring spring;
    contact_extra extra;
    contact_law law;
} contact;

/* What a call uses. Where these are constants, the code for the rest drops out. */
typedef struct contact_uses {
    bool drift, totals, spring, surfaces, materials;
} contact_uses;

#endif
