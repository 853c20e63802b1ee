/* The records that a solve reads and writes.
 *
 * Their sizes and layouts never change, hold no padding, and are the same in host arrays and in
 * device buffers. Vectors are in world axes. Units are written as SI, but any consistent set works
 * once the speeds and lengths in b3solver_params are scaled to match.
 *
 * A field named `user` is the caller's: the solver neither reads nor changes it. A field named
 * `reserved` is set to zero by whoever creates the record. */
#ifndef B3SOLVER_RECORDS_H
#define B3SOLVER_RECORDS_H

#include <stdint.h>

/* As a body index: the fixed world, which needs no record of its own. */
#define B3SOLVER_NO_BODY 0xFFFFFFFFu
#define B3SOLVER_MAX_POINTS 4
#define B3SOLVER_MAX_JOINT_ROWS 64

/* Where a body is and how it resists impulses. 48 bytes.
 *
 * A body whose inverse mass and inverse inertia are all zero is fixed, or kinematic if it has a
 * velocity. It may touch any number of others, and its velocity is never changed. */
typedef struct b3solver_body {
    /* Centre of mass, m. Typed joints are measured from it. Otherwise it steers only the order
     * and grouping of the work, so an imprecise one costs at most speed. Must be finite. */
    float position[3];
    /* 1/kg along x, y and z: three equal values, or 0 to lock an axis. */
    float inverse_mass[3];
    /* 1/(kg m^2), in world axes: xx, yy, zz, xy, xz, yz. Positive semi-definite; a zero row and
     * column locks an axis. */
    float inverse_inertia[6];
} b3solver_body;

/* The body's inertia turns with it, but gives it no gyroscopic motion. */
#define B3SOLVER_ORIENTATION_NO_GYROSCOPIC 0x1u

/* How a body is turned, and what follows from that. 48 bytes. */
typedef struct b3solver_orientation {
    float rotation[4]; /* unit quaternion x, y, z, w, from the body's own axes to the world's */
    /* 1/(kg m^2) about the body's own axes, which are then its principal ones. It replaces
     * b3solver_body.inverse_inertia and turns within the step, and the solver adds the gyroscopic
     * motion, unless one value is 0. All zero leaves the body's record in force, and
     * adds nothing. */
    float inverse_inertia[3];
    uint32_t flags; /* B3SOLVER_ORIENTATION_* */
    /* 1/s: left alone, a velocity falls as exp(-damping * time). */
    float linear_damping, angular_damping;
    uint32_t reserved[2];
} b3solver_orientation;

/* A velocity (m/s, rad/s) or an acceleration (m/s^2, rad/s^2). 32 bytes. */
typedef struct b3solver_motion {
    float linear[3];
    uint32_t user0;
    float angular[3];
    uint32_t user1;
} b3solver_motion;

/* How a body moved during the step. With substeps this is not the final velocity times dt. Apply it
 * as position += translation; orientation = normalize(rotation * orientation). 32 bytes. */
typedef struct b3solver_pose_change {
    float translation[3]; /* m */
    uint32_t reserved;
    float rotation[4]; /* unit quaternion: x, y, z, w */
} b3solver_pose_change;

/* In b3solver_body_status.flags. The solver writes these four. */
#define B3SOLVER_BODY_AT_REST 0x1u   /* its whole island has been still for params.rest_time */
#define B3SOLVER_BODY_LEFT_OUT 0x2u  /* `cause` says why */
#define B3SOLVER_BODY_BAD_LINK 0x4u  /* it moves, and a manifold or joint of its is left out */
#define B3SOLVER_BODY_BAD_WORLD 0x8u /* a body of its world has one of those two */
/* Set this one after putting the body somewhere else. The solver then gives it nothing from the
 * cache, starts its still time anew, and clears the flag. */
#define B3SOLVER_BODY_RESET 0x10u

/* How a body fared in a step. Zero it for a new body; otherwise pass back what the last step wrote.
 * A count past its capacity makes every world bad. 16 bytes. */
typedef struct b3solver_body_status {
    uint32_t flags; /* B3SOLVER_BODY_* */
    /* The index of one body of its island, the same for all of them. B3SOLVER_NO_BODY if it is
     * fixed, kinematic or left out. */
    uint32_t island;
    float still_time; /* s for which it has been slower than params.rest_speed */
    uint32_t cause;   /* B3SOLVER_CAUSE_* */
} b3solver_body_status;

/* One point of a manifold. The two anchors name one place, or two places along the normal. The
 * anchor of a fixed body that does not rotate has no effect. 32 bytes. */
typedef struct b3solver_point {
    float anchor_a[3]; /* from A's centre of mass, m */
    float separation;  /* m; negative when overlapping, positive across a gap */
    float anchor_b[3]; /* from B's centre of mass, m */
    uint32_t user;
} b3solver_point;

/* A contact manifold: up to four points that share a normal. 176 bytes.
 *
 * Two bodies may have any number of manifolds. Child indices name the parts of compounds and
 * meshes. They keep the order of solving steady from step to step, and tell manifolds apart in the
 * cache. */
typedef struct b3solver_contact {
    uint32_t body_a, body_b; /* indices, or B3SOLVER_NO_BODY */
    uint32_t child_a, child_b;
    float normal[3];      /* unit length, from B to A */
    uint32_t point_count; /* 0 to 4; later points are never used */
    float friction;       /* Coulomb coefficient of the pair, 0 or more; may exceed 1 */
    float restitution;    /* of the pair, 0 to 1 */
    uint32_t user[2];
    b3solver_point points[B3SOLVER_MAX_POINTS];
} b3solver_contact;

/* The less common properties of a manifold. All zero has no effect. 32 bytes. */
typedef struct b3solver_surface {
    /* The velocity of B's surface less that of A's, beyond the bodies' own motion, m/s: a conveyor
     * that is body B gives its belt's velocity, and one that is body A the negative. */
    float velocity[3];
    float spin_friction;    /* m: greatest torque about the normal per unit of normal force */
    float rolling_friction; /* m: greatest torque across the normal per unit of normal force */
    uint32_t reserved[3];
} b3solver_surface;

/* How a manifold departs from a rigid contact with Coulomb's friction. All zero has no effect, and
 * no value may be negative but those of the direction. 48 bytes. */
typedef struct b3solver_material {
    /* Unless this is zero or along the normal, `friction_along` is the coefficient in this
     * direction and the manifold's `friction` the one across it. Each limits the force in its own
     * direction. */
    float friction_direction[3];
    float friction_along;
    /* N/m and N s/m, of each point: it pushes with stiffness * overlap + damping * closing speed,
     * and restitution has no effect. Both 0 make it rigid. */
    float stiffness, damping;
    /* To this manifold the body is so many times as heavy, in inertia too, so momentum is not kept.
     * 0 stands for 1, and INFINITY lets the body push without being pushed. From 1e-6 up. */
    float mass_scale_a, mass_scale_b;
    /* N s: the most that the points give together along the normal in a step. 0 for no limit. */
    float max_impulse;
    uint32_t reserved[3];
} b3solver_material;

/* What a manifold carries from one step to the next. Zero it for a new manifold; otherwise pass
 * back what the last step wrote, moving `normal` entries along with their points. It holds forces
 * on A rather than impulses, so it needs no scaling when dt or the substep count changes.
 * 64 bytes. */
typedef struct b3solver_warm_start {
    float normal[B3SOLVER_MAX_POINTS]; /* N */
    float friction[3];                 /* N */
    float twist;                       /* N m, about the normal */
    float rolling[3];                  /* N m */
    float internal[5];                 /* the solver's own: keep with the manifold */
} b3solver_warm_start;

/* What a manifold did to A over the whole step; B received the opposite. 48 bytes. */
typedef struct b3solver_impulse {
    float normal[B3SOLVER_MAX_POINTS]; /* N s along the normal, at each point */
    float friction[3];                 /* N s, at the mean of the points */
    float twist;                       /* N m s, about the normal */
    float rolling[3];                  /* N m s */
    float approach_speed; /* m/s of the fastest closing point before the step; 0 if none closes */
} b3solver_impulse;

/* A joint of general rows, for what joints.h lacks: consecutive rows between two bodies. No row may
 * belong to two joints. 16 bytes. */
typedef struct b3solver_joint {
    uint32_t body_a, body_b; /* indices, or B3SOLVER_NO_BODY */
    uint32_t first_row;
    uint32_t row_count; /* 0 to B3SOLVER_MAX_JOINT_ROWS */
} b3solver_joint;

/* The row holds a velocity and no position, as a motor or joint friction does. `position_error` and
 * `stiffness` have no effect. */
#define B3SOLVER_ROW_VELOCITY_ONLY 0x1u

/* One scalar constraint. 80 bytes.
 *
 * Its rate is linear_a.vA + angular_a.wA + linear_b.vB + angular_b.wB. The solver drives the rate
 * to `target_velocity` and the error to zero; within the step the error grows by the rate less the
 * target. A positive impulse raises the rate. A row bounded to one sign is a limit: an error on its
 * free side is a gap, which may close before the row acts. */
typedef struct b3solver_row {
    float linear_a[3];
    float target_velocity; /* m/s for a unit linear_a; rad/s for a unit angular_a alone */
    float angular_a[3];
    float position_error; /* m or rad, likewise */
    float linear_b[3];
    float lower_impulse; /* over the whole step; may be -INFINITY */
    float angular_b[3];
    float upper_impulse; /* over the whole step; may be INFINITY */
    /* Softness: force = -stiffness * error - damping * (rate - target). Both 0 make the row rigid.
     * From ODE's terms: stiffness = ERP / (dt * CFM), damping = (1 - ERP) / CFM. */
    float stiffness;
    float damping;
    uint32_t flags; /* B3SOLVER_ROW_* */
    uint32_t reserved;
} b3solver_row;

/* What a row carries from one step to the next. Zero it for a new row; otherwise pass back what the
 * last step wrote. 16 bytes. */
typedef struct b3solver_row_warm_start {
    float force;       /* N, or N m; a very short step moves it only a little */
    float internal[3]; /* the solver's own: keep with the row */
} b3solver_row_warm_start;

/* How many records of each kind a problem has, for a caller whose kernels decide that. 32 bytes. */
typedef struct b3solver_counts {
    uint32_t body_count, contact_count, joint_count, row_count, typed_joint_count;
    uint32_t user[3];
} b3solver_counts;

#endif
