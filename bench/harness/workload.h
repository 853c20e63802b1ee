/* A scene laid out for one entry point and one kind of memory, to be solved again and again. */
#ifndef B3SOLVER_BENCH_WORKLOAD_H
#define B3SOLVER_BENCH_WORKLOAD_H

#include "harness/timing.h"
#include "scenes/scenes.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum bench_api { API_BULLET3, API_NATIVE } bench_api;
typedef enum bench_memory { MEMORY_DEVICE, MEMORY_STAGING, MEMORY_MALLOC } bench_memory;

const char *bench_memory_name(bench_memory memory);

typedef enum workload_slot {
    SLOT_BODIES,
    SLOT_INERTIAS,
    SLOT_VELOCITIES,
    SLOT_WORLD_IDS,
    SLOT_POSE_CHANGES,
    SLOT_CONTACTS,
    SLOT_WARM_STARTS,
    SLOT_JOINTS,
    SLOT_ROWS,
    SLOT_ROW_WARM_STARTS,
    SLOT_ORIENTATIONS,
    SLOT_TYPED_JOINTS,
    SLOT_JOINT_STATES,
    SLOT_COUNTS,
    SLOT_COUNT
} workload_slot;

/* One array, in host memory or in a buffer, with a copy if it is restored before each solve. */
typedef struct workload_array {
    size_t bytes;
    void *host, *saved_host;
    cl_mem buffer, saved_buffer;
} workload_array;

typedef struct bench_workload {
    /* Set by the caller, with the rest zero. */
    bench_api api;
    bench_memory memory;
    b3solver_params params;
    uint32_t
        capacity; /* unless 0, native arrays have so many times the room, and counts are passed */
    b3solver *solver;       /* may be swapped for another of its context, until the release */
    bool restores_contacts; /* for Bullet3's solver, which reorders them */

    b3solver_scene *scene;
    double *heights;  /* of a native one: how far each body has risen in the warm steps */
    double joint_gap; /* the widest after any of those */
    b3solver_scene_bullet3 records;
    workload_array arrays[SLOT_COUNT];
} bench_workload;

/* Prints its own failure, as all of these do. */
bool bench_create_scene(const char *name, uint32_t size, uint32_t seed, uint32_t shuffle_seed,
                        b3solver_scene *scene);

/* The scene must outlast the workload, which is released whether or not it loaded. One
 * that has a collider is given no warm starts, so turn the solver's cache on. */
bool bench_load_workload(bench_workload *work, b3solver_scene *scene);
void bench_release_workload(bench_workload *work);

/* Restores the inputs and solves them. */
bench_task bench_workload_task(bench_workload *work, const char *label);

/* Makes the latest outputs of a native workload the inputs of later solves, as the next step of a
 * game would have, and moves the scene's separations along, or finds its manifolds anew. */
bool bench_advance_workload(bench_workload *work);

/* The furthest that any body has dropped over those steps, m. Negative if all have risen. */
double bench_workload_sink(const bench_workload *work);

/* Judges the latest outputs. */
bool bench_measure_workload(const bench_workload *work, b3solver_scene_result *result);

#ifdef __cplusplus
}
#endif

#endif
