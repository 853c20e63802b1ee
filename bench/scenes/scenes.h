/* Generated problems, shared by the bench and the tests, and the measures of a solver's answer.
 *
 * A scene takes time linear in its records and has the same bits on every machine. */
#ifndef B3SOLVER_BENCH_SCENES_H
#define B3SOLVER_BENCH_SCENES_H

#include <b3solver/bullet3.h>

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SCENE_FRICTION 0.7f

/* What Bullet3's records need of a body beyond b3solver_body. */
typedef struct b3solver_scene_frame {
    float orientation[4];
    float local_inverse_inertia[3];
} b3solver_scene_frame;

typedef struct b3solver_scene {
    uint32_t body_count, contact_count, joint_count, row_count, typed_joint_count;
    float gravity[3];
    b3solver_body *bodies;
    b3solver_scene_frame *frames;
    b3solver_motion *velocities; /* before gravity */
    uint32_t *world_ids;         /* NULL in a scene of one world */
    b3solver_contact *contacts;
    b3solver_joint *joints;
    b3solver_row *rows;
    b3solver_typed_joint *typed_joints;
    b3solver_orientation *orientations;        /* NULL in a scene with no typed joints */
    double time;                               /* that it has been followed for */
    void (*steer)(struct b3solver_scene *own); /* sets its drives for that time; may be NULL */
    float *radii;                              /* one a body, in a scene of balls; otherwise NULL */
    float pen;                                 /* which has walls at 0 and here, along x and z */
    struct b3solver_scene_collider *collider;  /* NULL unless one was added */
    uint32_t contact_room;                     /* the most manifolds that it may find */
} b3solver_scene;

struct b3solver_scene_builder;

/* Whether a scene can take a collider, and whether it has any point without one. */
typedef enum scene_motion { SCENE_STILL, SCENE_MAY_MOVE, SCENE_MOVES } scene_motion;

typedef struct b3solver_scene_kind {
    const char *name;
    const char *summary;
    uint32_t default_size; /* gives about 100,000 manifolds, except for the tray and the worlds */
    uint32_t max_size;     /* stays within the library's limits */
    bool native_only;      /* has joints or world ids, which Bullet3's records cannot hold */
    scene_motion motion;
    void (*build)(struct b3solver_scene_builder *builder, uint32_t size);
} b3solver_scene_kind;

/* NULL past the last one, or for an unknown name. */
const b3solver_scene_kind *b3solver_scene_kind_at(uint32_t index);
const b3solver_scene_kind *b3solver_scene_kind_named(const char *name);

/* `seed` decides whatever is random in the scene. `shuffle_seed` decides only the order of the
 * manifolds; 0 leaves them as generated. Fails with B3SOLVER_ERROR_INVALID_ARGUMENT for an unknown
 * name or a size outside 1 to max_size, or with B3SOLVER_ERROR_OUT_OF_MEMORY, and then leaves the
 * scene empty. */
b3solver_status b3solver_scene_create(const char *name, uint32_t size, uint32_t seed,
                                      uint32_t shuffle_seed, b3solver_scene *scene);
void b3solver_scene_destroy(b3solver_scene *scene);

/* The scene's own arrays as a problem, so solving it overwrites scene->velocities. */
b3solver_problem b3solver_scene_problem(const b3solver_scene *scene);

/* The default parameters with the scene's gravity. */
b3solver_params b3solver_scene_params(const b3solver_scene *scene);

/* Moves the separations and the rows' errors by a step's changes of pose. Normals and Jacobians
 * stay as they are. So do poses and anchors, unless the scene has typed joints. */
void b3solver_scene_follow(b3solver_scene *scene, const b3solver_pose_change *changes, float dt);

/* Moves the bodies of a scene that has typed joints or balls, and sets its drives. */
void b3solver_scene_move(b3solver_scene *scene, const b3solver_pose_change *changes, float dt);

/* For a new scene of a kind that moves. It has no manifolds until b3solver_scene_collide. */
b3solver_status b3solver_scene_add_collider(b3solver_scene *scene);
void b3solver_scene_destroy_collider(struct b3solver_scene_collider *own);

/* Replaces the manifolds with those that touch, or at their velocities could within `dt`. False if
 * they pass the room. */
bool b3solver_scene_collide(b3solver_scene *scene, float dt);

/* The deepest overlap of any manifold, m. */
double b3solver_scene_overlap(const b3solver_scene *scene);

/* The widest gap between the frames of any typed joint, m. */
double b3solver_scene_joint_gap(const b3solver_scene *scene);

typedef struct b3solver_scene_bullet3 {
    uint32_t body_count, contact_count;
    int32_t static_index;
    b3solver_bullet3_body *bodies;
    b3solver_bullet3_inertia *inertias;
    b3solver_bullet3_contact *contacts;
} b3solver_scene_bullet3;

/* The same bodies and manifolds in the same order, with `dt` of gravity in the velocities. */
b3solver_status b3solver_scene_to_bullet3(const b3solver_scene *scene, float dt,
                                          b3solver_scene_bullet3 *records);
void b3solver_scene_bullet3_destroy(b3solver_scene_bullet3 *records);

/* How good an answer is, computed in double precision with none of the library's maths. A velocity
 * that is not finite makes the figures NaN or infinite. */
typedef struct b3solver_scene_result {
    /* The speed at which a point closes faster than its gap allows, or by which a joint's unbounded
     * row misses its target, m/s, over all points and such rows. */
    double residual_rms, residual_max;
    /* Of the moving bodies' centres, m/s. It is 0 in the exact answer for a scene at rest. */
    double speed_rms;
    uint64_t hash;
} b3solver_scene_result;

b3solver_scene_result b3solver_scene_measure(const b3solver_scene *scene,
                                             const b3solver_motion *solved, float dt);
b3solver_scene_result b3solver_scene_measure_bullet3(const b3solver_scene_bullet3 *records,
                                                     const b3solver_bullet3_body *solved, float dt);

/* Of the bits of every body's velocity, whatever the order of the bodies. */
uint64_t b3solver_scene_hash(const b3solver_motion *velocities, uint32_t count);
uint64_t b3solver_scene_hash_bullet3(const b3solver_bullet3_body *bodies, uint32_t count);

#ifdef __cplusplus
}
#endif

#endif
