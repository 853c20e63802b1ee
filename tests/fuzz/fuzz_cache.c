/* Restores saved warm-start caches, and solves a stack with those that open. */
#include "fuzzing.h"

#include "scenes/scenes.h"
#include "storage/container.h"

#include <math.h>
#include <string.h>

typedef struct cache_kind {
    b3solver_status (*restore)(b3solver *solver, const void *data, size_t bytes);
    b3solver_status (*save)(b3solver *solver, void *data, size_t capacity, size_t *bytes);
    void (*solve_stack)(b3solver *solver);
} cache_kind;

static void solve_native_stack(b3solver *solver)
{
    b3solver_scene scene;
    REQUIRE(b3solver_scene_create("stacks", 1, 1, 0, &scene) == B3SOLVER_OK);
    const b3solver_problem problem = b3solver_scene_problem(&scene);
    b3solver_status status = b3solver_solve_contacts(solver, NULL, &problem);
    REQUIRE(status == B3SOLVER_OK || status == B3SOLVER_ERROR_BAD_RECORDS);
    for (uint32_t i = 0; i < problem.body_count; i++)
        REQUIRE(isfinite(scene.velocities[i].linear[1]));
    b3solver_scene_destroy(&scene);
}

static void solve_bullet3_stack(b3solver *solver)
{
    b3solver_scene scene;
    b3solver_scene_bullet3 stack;
    REQUIRE(b3solver_scene_create("stacks", 1, 1, 0, &scene) == B3SOLVER_OK);
    REQUIRE(b3solver_scene_to_bullet3(&scene, 1.0f / 60.0f, &stack) == B3SOLVER_OK);
    b3solver_status status = b3solver_solve_contacts_bullet3_host(
        solver, NULL, stack.body_count, stack.bodies, stack.inertias, stack.contact_count,
        stack.contacts, 0);
    REQUIRE(status == B3SOLVER_OK || status == B3SOLVER_ERROR_BAD_RECORDS);
    for (uint32_t i = 0; i < stack.body_count; i++)
        REQUIRE(isfinite(stack.bodies[i].linear_velocity[1]));
    b3solver_scene_bullet3_destroy(&stack);
    b3solver_scene_destroy(&scene);
}

/* Returns what the solver saves after it has restored `data`, or NULL if that was refused. */
static void *restore_and_save(b3solver *solver, const cache_kind *kind, const void *data,
                              size_t bytes)
{
    b3solver_status status = kind->restore(solver, data, bytes);
    REQUIRE(status == B3SOLVER_OK || status == B3SOLVER_ERROR_FORMAT);
    if (status != B3SOLVER_OK)
        return NULL;
    size_t saved_bytes = 0;
    void *saved = malloc(bytes);
    REQUIRE(saved && kind->save(solver, saved, bytes, &saved_bytes) == B3SOLVER_OK);
    REQUIRE(saved_bytes == bytes);
    return saved;
}

static void try_kind(b3solver *solver, const cache_kind *kind, const void *data, size_t bytes)
{
    void *saved = restore_and_save(solver, kind, data, bytes);
    if (!saved)
        return;
    /* Only an older version may be saved as other bytes, and those must then stay as they are. */
    container_header header;
    memcpy(&header, data, sizeof header);
    REQUIRE(header.version < CONTAINER_VERSION || memcmp(saved, data, bytes) == 0);
    void *again = restore_and_save(solver, kind, saved, bytes);
    REQUIRE(again && memcmp(again, saved, bytes) == 0);
    free(again);
    free(saved);
    kind->solve_stack(solver);
}

void try_bytes(b3solver *solver, const unsigned char *data, size_t bytes)
{
    const cache_kind native = {b3solver_restore_cache, b3solver_save_cache, solve_native_stack};
    const cache_kind bullet3 = {b3solver_restore_bullet3_cache, b3solver_save_bullet3_cache,
                                solve_bullet3_stack};
    try_kind(solver, &native, data, bytes);
    try_kind(solver, &bullet3, data, bytes);
}
