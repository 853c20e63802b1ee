/* A replacement for Bullet3's b3GpuPgsContactSolver that takes its buffers byte for byte. */
#ifndef B3SOLVER_BULLET3_H
#define B3SOLVER_BULLET3_H

#include <b3solver/b3solver.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The layout of b3RigidBodyData. 80 bytes. A body with no inverse mass is fixed or kinematic. */
typedef struct b3solver_bullet3_body {
    float position[4];
    float orientation[4]; /* x, y, z, w */
    float linear_velocity[4];
    float angular_velocity[4];
    int32_t shape;
    float inverse_mass;
    float restitution; /* not read: the manifold has the pair's */
    float friction;    /* not read */
} b3solver_bullet3_body;

/* The layout of b3InertiaData. 96 bytes. */
typedef struct b3solver_bullet3_inertia {
    float world_inverse[3][4]; /* not read, since Bullet3 does not keep it current */
    float local_inverse[3][4];
} b3solver_bullet3_inertia;

/* The layout of b3Contact4Data. 112 bytes. */
typedef struct b3solver_bullet3_contact {
    float points[4][4];   /* world points on B; the fourth value is the signed distance */
    float normal[4];      /* from B to A; the fourth value is the number of points */
    uint16_t restitution; /* 65535 is 1 */
    uint16_t friction;    /* 65535 is 1 */
    int32_t batch;        /* not read */
    int32_t body_a;       /* a negative index is fixed body -index */
    int32_t body_b;
    int32_t child_a;
    int32_t child_b;
    int32_t unused[2];
} b3solver_bullet3_contact;

/* Solves one rigid step, changing only the velocities in `bodies`. The caller has already added
 * forces and integrates positions afterwards, so overlap deeper than 0.005 m is pushed out through
 * the velocity: a fifth of it a step, at no more than max_push_speed.
 *
 * Of `params` it uses flags, dt, iterations, max_push_speed, bounce_threshold and cell_size. NULL
 * means dt 1/60 and 4 iterations. The other fields have no effect, but must be valid.
 * `static_index` names one more fixed body; negative for none.
 *
 * The work is enqueued after all that is on the solver's queue and before all that follows, and the
 * call does not wait for it. Bad arguments are refused at once; bad records are left out and
 * reported by b3solver_wait. */
B3SOLVER_API b3solver_status b3solver_solve_contacts_bullet3(
    b3solver *solver, const b3solver_params *params, uint32_t body_count, cl_mem bodies,
    cl_mem inertias, uint32_t contact_count, cl_mem contacts, int32_t static_index);

/* The same on host arrays, on any back end. It waits, and returns what b3solver_wait would. */
B3SOLVER_API b3solver_status b3solver_solve_contacts_bullet3_host(
    b3solver *solver, const b3solver_params *params, uint32_t body_count,
    b3solver_bullet3_body *bodies, const b3solver_bullet3_inertia *inertias, uint32_t contact_count,
    const b3solver_bullet3_contact *contacts, int32_t static_index);

/* ---- Warm-start cache ------------------------------------------------------------------------ */

/* Bullet3 keeps no contacts between frames, so the solver can keep their forces instead, and a
 * stack then comes to rest in far fewer iterations. The two calls above have a cache of their own,
 * and these do for it what b3solver_enable_cache and the calls after it do for the native one. A
 * body's id is its index, so clear the cache when bodies are renumbered. */
B3SOLVER_API b3solver_status b3solver_enable_bullet3_cache(b3solver *solver, int enabled);
B3SOLVER_API b3solver_status b3solver_clear_bullet3_cache(b3solver *solver);
B3SOLVER_API b3solver_status b3solver_save_bullet3_cache(b3solver *solver, void *data,
                                                         size_t capacity, size_t *bytes);
B3SOLVER_API b3solver_status b3solver_restore_bullet3_cache(b3solver *solver, const void *data,
                                                            size_t bytes);

#ifdef __cplusplus
}
#endif

#endif
