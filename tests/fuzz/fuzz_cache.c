/* Restores saved warm-start caches, and solves a stack with those that open. */
#include "fuzzing.h"

#include "scenes/scenes.h"

#include <math.h>
#include <string.h>

static void solve_stack(b3solver *solver)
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

void try_bytes(b3solver *solver, const unsigned char *data, size_t bytes)
{
    b3solver_status status = b3solver_restore_bullet3_cache(solver, data, bytes);
    REQUIRE(status == B3SOLVER_OK || status == B3SOLVER_ERROR_FORMAT);
    if (status != B3SOLVER_OK)
        return;
    size_t saved_bytes = 0;
    void *saved = malloc(bytes);
    REQUIRE(saved &&
            b3solver_save_bullet3_cache(solver, saved, bytes, &saved_bytes) == B3SOLVER_OK);
    REQUIRE(saved_bytes == bytes && memcmp(saved, data, bytes) == 0);
    free(saved);
    solve_stack(solver);
}
